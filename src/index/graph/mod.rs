//! Which file uses which.
//!
//! A wrong edge is worse than none, so an import is resolved by its language's own rules, and one
//! that could mean two files means none. Tests and vendored code are left out.

mod modules;
mod namespaces;
pub mod parts;

use rayon::prelude::*;

use super::deadline::{Deadline, Step};
use super::entry::Entry;
use super::languages::{Lookup, Syntax};
use super::project::Project;
use super::role::Role;
use modules::Modules;
use namespaces::Namespaces;

/// Both lists have a place for each of the project's entries.
pub struct Graph {
    pub uses: Vec<Vec<usize>>,
    /// How many source files use each.
    pub users: Vec<usize>,
}

impl Graph {
    pub fn new(project: &Project, deadline: &Deadline) -> Self {
        let (modules, namespaces) =
            rayon::join(|| Modules::new(project, deadline), || Namespaces::new(project, deadline));
        let uses_of = |(index, entry): (usize, &Entry)| {
            let (syntax, parsed) = (syntax(entry)?, entry.parsed.as_ref()?);
            let outline = (!deadline.passed(Step::Graph)).then(|| parsed.outline())?;
            let mut used: Vec<usize> = if has_namespaces(syntax) {
                namespaces.resolve(entry, syntax, &outline)
            } else {
                outline
                    .imports
                    .iter()
                    .filter_map(|import| modules.resolve(entry, syntax, &import.path))
                    .collect()
            };
            used.retain(|&other| other != index && project.entries[other].is_code());
            used.sort_unstable();
            used.dedup();
            Some(used)
        };
        let uses: Vec<_> =
            project.entries.par_iter().enumerate().map(|it| uses_of(it).unwrap_or_default()).collect();
        let mut users = vec![0; uses.len()];
        let of_source = uses.iter().zip(&project.entries).filter(|(_, entry)| entry.role == Role::Source);
        for &used in of_source.flat_map(|(uses, _)| uses) {
            users[used] += 1;
        }
        Self { uses, users }
    }
}

fn syntax(entry: &Entry) -> Option<&'static Syntax> {
    entry.language?.syntax.as_ref()
}

fn has_namespaces(syntax: &Syntax) -> bool {
    matches!(syntax.lookup, Lookup::Namespace { .. } | Lookup::Package | Lookup::Target)
}

/// The item of `items`, if all are the same.
fn only<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    let first = items.next()?;
    items.all(|other| other == first).then_some(first)
}
