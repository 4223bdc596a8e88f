//! Folds the graph of files into a few parts of the project, which is what a few lines can show.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::index::file::{ancestors, split};
use crate::index::project::Project;
use crate::index::role::Role;

/// A folder is a part when it holds one in this many of the source files.
const SHARE: usize = 20;

/// Each part that uses others, with those others. The heaviest ties come first in both lists.
pub fn dependencies<'a>(project: &'a Project, uses: &[Vec<usize>]) -> Vec<(&'a str, Vec<&'a str>)> {
    let part_of_folder = parts(project);
    let part_of = |index: usize| {
        let entry = &project.entries[index];
        (entry.role == Role::Source).then(|| part_of_folder[entry.file.folder()])
    };
    let parts: Vec<_> = (0..uses.len()).map(part_of).collect();
    let mut ties: BTreeMap<&str, BTreeMap<&str, usize>> = BTreeMap::new();
    for (from, uses) in parts.iter().zip(uses) {
        for (from, to) in uses.iter().filter_map(|&to| from.zip(parts[to])).filter(|(from, to)| from != to) {
            *ties.entry(from).or_default().entry(to).or_default() += 1;
        }
    }
    let mut ties: Vec<_> = ties.into_iter().collect();
    ties.sort_by_cached_key(|(_, used)| Reverse(used.values().sum::<usize>()));
    let ordered = |used: BTreeMap<&'a str, usize>| {
        let mut parts: Vec<_> = used.keys().copied().collect();
        parts.sort_by_key(|part| Reverse(used[part]));
        parts
    };
    ties.into_iter().map(|(part, used)| (part, ordered(used))).collect()
}

/// The part that each folder of source belongs to. Members and top folders are parts, and so are
/// large folders, unless they would split a member that is one among many.
fn parts(project: &Project) -> FxHashMap<&str, &str> {
    let mut own: FxHashMap<&str, usize> = FxHashMap::default();
    for entry in project.entries.iter().filter(|entry| entry.role == Role::Source) {
        *own.entry(entry.file.folder()).or_default() += 1;
    }
    let total: usize = own.values().sum();
    let mut within: FxHashMap<&str, usize> = FxHashMap::default();
    for (folder, count) in &own {
        ancestors(folder).for_each(|above| *within.entry(above).or_default() += count);
    }
    let members: FxHashSet<&str> =
        project.manifests.iter().filter(|it| it.is_member).map(|it| it.folder.as_str()).collect();
    let in_small_member = |folder| ancestors(folder).any(|it| members.contains(it) && within[it] * 2 < total);

    // From the deepest up, so that a folder counts only the files that no part below it has taken.
    let (mut parts, mut left) = (FxHashSet::default(), own.clone());
    for &folder in within.keys().collect::<BTreeSet<_>>().into_iter().rev() {
        let (parent, count) = (split(folder).0, left.get(folder).copied().unwrap_or(0));
        if parent.is_empty() || members.contains(folder) || count * SHARE >= total && !in_small_member(folder)
        {
            parts.insert(folder);
        } else {
            *left.entry(parent).or_default() += count;
        }
    }
    own.keys()
        .map(|&folder| (folder, ancestors(folder).find(|it| parts.contains(it)).unwrap_or("")))
        .collect()
}
