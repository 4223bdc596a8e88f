//! The code graph in a few lines: which parts use which, and the files that most others rely on.

use std::cmp::Reverse;

use super::layout::folder_label;
use super::text::Text;
use crate::index::file::{ancestors, split};
use crate::index::graph::{Graph, parts};
use crate::index::project::Project;
use crate::index::role::Role;

/// A project with fewer lines than this about its parts also gets lines about its files.
const MIN_LINES: usize = 3;
const MAX_PARTS: usize = 16;
const MAX_FILES: usize = 6;

/// `room` is for each list.
pub fn relations<'a>(project: &Project, graph: &Graph, room: usize) -> Text<'a> {
    let path = |index: usize| project.entries[index].file.path.as_str();
    let top = |files: &mut dyn Iterator<Item = usize>, key: &dyn Fn(usize) -> usize| {
        let mut files: Vec<_> =
            files.filter(|&it| project.entries[it].role == Role::Source && key(it) > 0).collect();
        files.sort_by_key(|&index| Reverse(key(index)));
        files
    };
    let all = || 0..project.entries.len();

    let ties = parts::dependencies(project, &graph.uses);
    let mut lines =
        arrows(&ties[..ties.len().min(MAX_PARTS)], room, |it| it, |_, label| Text::of(&folder_label(label)));
    if lines.len() < MIN_LINES {
        let busiest = top(&mut all(), &|it| graph.uses[it].len()).into_iter().take(MAX_FILES);
        let used = |from: usize| top(&mut graph.uses[from].iter().copied(), &|it| graph.users[it]);
        let ties: Vec<_> = busiest.map(|from| (from, used(from))).collect();
        lines.extend(arrows(&ties, room, path, |index, label| Text::file(label, index)));
    }

    let hubs = top(&mut all(), &|it| graph.users[it].saturating_sub(1)).into_iter().take(MAX_FILES);
    let hubs = hubs.map(|index| Text::file(path(index), index).and(&format!(" ({})", graph.users[index])));
    let hubs = Some(Text::join(within(hubs, room), ", ")).filter(|hubs| hubs.size() > 0);
    let hubs = Text::bullet(Text::of("Used by most files"), hubs);
    Text::section("Code graph (a → b: a uses b)", within(lines, room * 3).chain(hubs))
}

/// A line for each tie, with a whole path before the arrow and short ones after it.
fn arrows<'a, 'p, T: Copy>(
    ties: &[(T, Vec<T>)],
    room: usize,
    path: impl Fn(T) -> &'p str,
    label: impl Fn(T, &str) -> Text<'a>,
) -> Vec<Text<'a>> {
    let shown = ties.iter().flat_map(|(from, to)| to.iter().take(MAX_PARTS).chain([from]));
    let shown: Vec<_> = shown.map(|&it| path(it)).collect();
    let line = |(from, to): &(T, Vec<T>)| {
        let used = Text::list(to.iter().map(|&it| label(it, short_name(path(it), &shown))), room / 2)?;
        Some(Text::of("- ").then(label(*from, path(*from))).and(" → ").then(used).end_line())
    };
    ties.iter().filter_map(line).collect()
}

/// Those of `items` that start within `room`.
fn within<'a>(items: impl IntoIterator<Item = Text<'a>>, room: usize) -> impl Iterator<Item = Text<'a>> {
    let mut used = 0;
    items.into_iter().take_while(move |item| {
        used += item.size();
        used - item.size() < room
    })
}

/// The shortest end of `path` that says something and tells it from the `others`.
fn short_name<'p>(path: &'p str, others: &[&str]) -> &'p str {
    let is_end_of = |other: &str, end: &str| other.strip_suffix(end).is_some_and(|it| split(it).1.is_empty());
    let is_telling = |end: &str| {
        let stem = end.split('.').next().unwrap_or(end);
        !matches!(stem, "src" | "lib" | "index" | "init" | "__init__" | "mod")
    };
    let mut ends = ancestors(path).skip(1).map(|above| path[above.len()..].trim_start_matches('/'));
    ends.find(|end| is_telling(end) && others.iter().all(|it| *it == path || !is_end_of(it, end)))
        .unwrap_or(path)
}
