//! The code graph in a few lines: which parts use which, and the files that most others rely on.

use std::cmp::Reverse;

use super::layout::folder_label;
use super::text::Text;
use crate::map::file::ancestors;
use crate::map::graph::{Graph, parts};
use crate::map::project::Project;
use crate::map::role::Role;

/// A project with fewer lines than this about its parts also gets lines about its files.
const MIN_LINES: usize = 3;
const MAX_LINES: usize = 16;
const MAX_FILE_LINES: usize = 6;
const MAX_HUBS: usize = 8;

pub fn relations<'a>(project: &Project, graph: &Graph, room: usize) -> Text<'a> {
    let arrow = |from: Text<'a>, to: Vec<Text<'a>>| {
        Some(Text::of("- ").then(from).and(" → ").then(Text::list(to, room / 2)?).end_line())
    };
    let file = |index: usize| Text::file(&project.entries[index].file.path, index);
    let by = |key: &dyn Fn(usize) -> usize, mut files: Vec<usize>| {
        files.retain(|&index| project.entries[index].role == Role::Source && key(index) > 0);
        files.sort_by_key(|&index| Reverse(key(index)));
        files
    };
    let all = || (0..project.entries.len()).collect();

    let mut dependencies = parts::dependencies(project, graph);
    dependencies.truncate(MAX_LINES);
    let shown: Vec<&str> =
        dependencies.iter().flat_map(|(from, to)| to.iter().take(MAX_LINES).chain([from])).copied().collect();
    let part = |folder: &&str| Text::of(&folder_label(short_name(folder, &shown)));
    let mut lines: Vec<_> = dependencies
        .iter()
        .filter_map(|(from, to)| arrow(part(from), to.iter().map(part).collect()))
        .collect();
    if lines.len() < MIN_LINES {
        let busiest = by(&|index| graph.uses[index].len(), all()).into_iter().take(MAX_FILE_LINES);
        let used = |from: usize| {
            by(&|index| graph.users[index], graph.uses[from].clone()).into_iter().map(file).collect()
        };
        lines.extend(busiest.filter_map(|from| arrow(file(from), used(from))));
    }

    let hubs = by(&|index| graph.users[index], all()).into_iter().take(MAX_HUBS);
    let hubs = hubs.map(|index| file(index).and(&format!(" ({})", graph.users[index])));
    let hubs = Text::bullet(
        Text::of("Used by most files"),
        Some(Text::join(within(hubs, room), ", ")).filter(|it| it.size() > 0),
    );
    Text::section("Code graph (a → b: a uses b)", within(lines, room * 3).chain(hubs))
}

/// Those of `items` that start within `room`.
fn within<'a>(items: impl IntoIterator<Item = Text<'a>>, room: usize) -> impl Iterator<Item = Text<'a>> {
    let mut used = 0;
    items.into_iter().take_while(move |item| {
        used += item.size();
        used - item.size() < room
    })
}

/// The shortest end of `folder` that tells it from the `others`.
fn short_name<'f>(folder: &'f str, others: &[&str]) -> &'f str {
    let mut ends = ancestors(folder).skip(1).map(|above| folder[above.len()..].trim_start_matches('/'));
    let is_end_of = |other: &str, end: &str| {
        other.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    ends.find(|end| others.iter().all(|other| *other == folder || !is_end_of(other, end))).unwrap_or(folder)
}
