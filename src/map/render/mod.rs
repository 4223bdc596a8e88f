//! Writes the map as Markdown, within its budget.
//!
//! The overview takes a small share, or more where the names leave room. The files get the rest.

mod about;
mod layout;
mod listing;
mod pack;
mod relations;
mod text;

use super::Map;
use super::deadline::Deadline;
use super::graph::Graph;
use super::project::Project;
use super::prose::count;
use super::rank::rank;
use super::role::Role;
use listing::Listed;
use text::Text;

/// A name is ASCII more often than not, and counting bytes never exceeds a count of characters.
const BYTES_PER_TOKEN: usize = 4;
/// No file is shown in fewer bytes, so those ranked beyond `budget / MIN_FILE_SIZE` can't be.
const MIN_FILE_SIZE: usize = 8;
/// The overview has room for about this many lists.
const LISTS: usize = 14;
const PARTIAL: &str = "This map is partial: time ran out, so it covers what matters most.";
const FILES: &str = "Files (members in braces)";

pub fn render(project: &Project, graph: &Graph, tokens: usize, deadline: &Deadline) -> Map {
    let budget = tokens.saturating_mul(BYTES_PER_TOKEN);
    let ranked = rank(project, graph, budget / MIN_FILE_SIZE);
    let mut files = listing::candidates(project, ranked);

    let spare = budget.saturating_sub(pack::full_size(&files));
    let room = spare.clamp((budget / 8).max(budget.min(3000) / 2), budget / 2) / LISTS;
    let mut partial = deadline.missed();
    let mut overview = about::title(project, room * 2);
    if partial {
        overview = overview.end_line().and(PARTIAL).end_line();
    }
    let overview = overview.then(about::build(project, room)).then(layout::layout(project, room));
    let overview = overview.then(relations::relations(project, graph, room));

    // With nothing chosen yet, the note of what is left out is at its longest.
    let frame = Text::section(FILES, [left_out(project, &files)]).size();
    let overview = overview.cut(budget.saturating_sub(frame).max(budget / 2));
    pack::pack(&mut files, budget.saturating_sub(overview.size() + frame), &project.root, deadline);
    partial |= deadline.missed();

    let files = Text::section(FILES, [left_out(project, &files), listing::listing(files)]);
    let (text, links) = overview.then(files).cut(budget).finish(project);
    Map { text, partial, files: project.entries.len(), links }
}

fn left_out<'a>(project: &Project, files: &[Listed]) -> Text<'a> {
    let shown = || files.iter().filter(|file| file.is_chosen);
    let code = project.entries.iter().filter_map(|entry| entry.parsed.as_ref());
    let names = code.map(|parsed| parsed.summary().symbols).sum::<usize>()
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
    ];
    let counts: Vec<_> = counts.into_iter().filter(|(n, _)| *n > 0).map(|(n, noun)| count(n, noun)).collect();
    let counts = if counts.is_empty() { "nothing".into() } else { counts.join(", ") };
    Text::of(&format!("Left out: {counts}.")).end_line()
}
