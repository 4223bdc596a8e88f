//! Writes the map as Markdown, within its budget.
//!
//! The overview takes a small share, or more where the names leave room. The files get the rest.

mod about;
mod layout;
mod listing;
mod pack;
mod relations;
mod text;

use super::focus::Focus;
use super::output::Map;
use super::rank::rank;
use crate::index::deadline::Deadline;
use crate::index::graph::Graph;
use crate::index::project::Project;
use crate::index::prose::count;
use crate::index::role::Role;
use listing::Listed;
use text::Text;

/// A name is ASCII more often than not, and counting bytes never exceeds a count of characters.
const BYTES_PER_TOKEN: usize = 4;
/// No file is shown in fewer bytes, so those ranked beyond `budget / MIN_FILE_SIZE` can't be.
const MIN_FILE_SIZE: usize = 8;
/// More than the mean size of a name, with its share of the paths and the overview.
const LONG_NAME: usize = 22;
/// The overview has room for about this many lists.
const LISTS: usize = 14;
/// A small budget gives the overview up to half, to reach this.
const MIN_OVERVIEW: usize = 1150;
const PARTIAL: &str = "This map is partial: time ran out, so it covers what matters most.";
const CUT_SHORT: &str = " +N: more names. No colon: no names shown.";
const FILES: &str = "Files (members in braces)";

/// Whether every name of `project` is sure to fit, as far as that can be told without reading them.
pub fn has_room_for_all(project: &Project, tokens: usize) -> bool {
    names(project).saturating_mul(LONG_NAME) < tokens.saturating_mul(BYTES_PER_TOKEN)
}

fn names(project: &Project) -> usize {
    project.entries.iter().filter_map(|entry| Some(entry.parsed.as_ref()?.summary().symbols)).sum()
}

/// `weights` are those that `focus` gives the entries.
pub fn render(
    project: &Project,
    graph: &Graph,
    focus: &Focus,
    weights: &[f32],
    tokens: usize,
    deadline: &Deadline,
) -> Map {
    let budget = tokens.saturating_mul(BYTES_PER_TOKEN);
    let mut files = listing::candidates(project, rank(project, graph, weights, budget / MIN_FILE_SIZE));

    let spare = budget.saturating_sub(pack::full_size(&files));
    let least = (budget / 14).max(MIN_OVERVIEW).min(budget / 2);
    let room = spare.clamp(least, budget / 2) / LISTS;
    let title = about::title(project, focus, room * 2).cut(budget / 2);
    let sections = [
        about::build(project, focus, room),
        layout::layout(project, room),
        relations::relations(project, graph, room),
    ];

    // With nothing chosen yet, the note of what is left out is at its longest.
    let frame = Text::section(FILES, [left_out(project, &files)]).size() + warning(deadline).size();
    let left = budget.saturating_sub(title.size() + frame);
    let overview = Text::join(sections, "").cut(left * 3 / 4);
    pack::pack(&mut files, left - overview.size(), &project.root, deadline);

    let files = Text::section(FILES, [left_out(project, &files), listing::listing(files, focus)]);
    let (text, links) =
        Text::join([title, warning(deadline), overview, files], "").cut(budget).finish(project);
    Map { text, partial: deadline.missed(), files: project.entries.len(), links }
}

fn warning<'a>(deadline: &Deadline) -> Text<'a> {
    if deadline.missed() { Text::default().end_line().and(PARTIAL).end_line() } else { Text::default() }
}

fn left_out<'a>(project: &Project, files: &[Listed]) -> Text<'a> {
    let shown = || files.iter().filter(|file| file.is_chosen);
    let names = names(project)
        - shown().flat_map(|file| &file.names).filter(|name| name.is_chosen && name.is_defined).count();
    let hidden = |roles: &[Role]| {
        project.entries.iter().filter(|entry| roles.contains(&entry.role)).count()
            - shown().filter(|file| roles.contains(&file.entry.role)).count()
    };
    let counts = [
        (names, "name"),
        (hidden(&[Role::Source, Role::Aside]), "source file"),
        (hidden(&[Role::Test]), "test file"),
        (hidden(&[Role::Vendored]), "vendored file"),
        (hidden(&[Role::Generated]), "generated or binary file"),
        (hidden(&[Role::Other]), "other file"),
        (project.left_out.withheld, "withheld file"),
        (project.left_out.folders, "skipped folder"),
        (project.left_out.repositories, "nested repo"),
    ];
    let counts: Vec<_> = counts.into_iter().filter(|(n, _)| *n > 0).map(|(n, noun)| count(n, noun)).collect();
    let counts = if counts.is_empty() { "nothing".into() } else { counts.join(", ") };
    let legend = if names > 0 { CUT_SHORT } else { "" };
    Text::of(&format!("Left out: {counts}.{legend}")).end_line()
}
