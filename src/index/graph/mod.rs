//! Which file uses which.
//!
//! A wrong edge is worse than none, so an import is resolved by its language's own rules, and one
//! that could mean two files means none. Tests and vendored code are left out.

mod families;
mod namespaces;
pub mod parts;

use rayon::prelude::*;

use super::deadline::{Deadline, Step};
use super::entry::Entry;
use super::project::Project;
use super::role::Role;
use super::syntax::Lookup;
use namespaces::Namespaces;

/// Both lists have a place for each of the project's entries.
pub struct Graph {
    pub uses: Vec<Vec<usize>>,
    /// How many source files use each.
    pub users: Vec<usize>,
}

impl Graph {
    pub fn new(project: &Project, deadline: &Deadline) -> Self {
        let families = families::families(project, deadline);
        let namespaces = Namespaces::new(project, &families, deadline);
        let uses_of = |(index, entry): (usize, &Entry)| {
            let (syntax, parsed) = (entry.syntax()?, entry.parsed.as_ref()?);
            let outline = (!deadline.passed(Step::Graph)).then(|| parsed.outline())?;
            let modules = families.get(syntax.family)?;
            let mut used: Vec<usize> = match syntax.lookup {
                Lookup::Name(lookup) => namespaces.resolve(entry, syntax.family, lookup, &outline),
                Lookup::Path(lookup) => {
                    let imports = outline.imports.iter();
                    imports.filter_map(|it| (lookup.resolve)(modules, &entry.file.path, &it.path)).collect()
                }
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
