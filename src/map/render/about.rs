//! The top of the map: what the project is, its commands and its dependencies.

use rustc_hash::{FxHashMap, FxHashSet};

use super::text::Text;
use crate::index::file::{ancestors, split};
use crate::index::manifests::{Manifest, readme};
use crate::index::project::Project;
use crate::index::prose::{clip, sentences};
use crate::index::role::{self, Role};
use crate::index::secrets::{Style, redact};
use crate::map::focus::Focus;

/// Scripts that a newcomer needs first, by the start of their names.
const USUAL_SCRIPTS: [&str; 11] =
    ["build", "all", "test", "lint", "check", "typecheck", "dev", "start", "run", "format", "fmt"];
/// How many scripts of a manifest are spelled out as commands.
const SPELLED_OUT: usize = 4;
/// What a script runs says nothing in fewer bytes.
const MIN_BODY: usize = 16;
/// With fewer bytes of source than this, any manifest may speak for the project.
const MIN_SOURCE: u64 = 1000;
const MAX_MANIFESTS: usize = 6;

pub fn title<'a>(project: &Project, focus: &Focus, room: usize) -> Text<'a> {
    let folder = project.root.file_name().unwrap_or_default().to_string_lossy();
    // A workspace may have no name of its own, and a member that bears the project's.
    let speaks = |it: &&Manifest| it.folder.is_empty() || it.is_member && it.name.as_deref() == Some(&folder);
    let is_minor = minor_families(project);
    let speakers = || project.manifests.iter().filter(speaks).filter(|it| !is_minor(it.family));
    let named = speakers().find(|it| it.name.is_some());
    let name = named.and_then(|it| it.name.as_deref()).unwrap_or(&folder);
    let version = named.or(speakers().next()).and_then(|it| it.version.as_deref()).unwrap_or_default();
    let title = Text::of("# ").and(&clip(&format!("{name} {version}"), 100)).end_line();
    let description = speakers().find_map(|it| it.description.clone());
    let title = match description.or_else(|| readme::description(&project.root, &project.entries, name)) {
        Some(description) => title.and(&sentences(description.trim_start_matches('#'), room)).end_line(),
        None => title,
    };
    let Some(folder) = focus.folder() else { return title };
    let up = "../".repeat(folder.split('/').count());
    let note =
        format!("{folder}/ comes first. Paths are from the project's root, which is {up} from that folder.");
    title.and("The folder ").and(&note).end_line()
}

/// Tells the families of languages that make only a small part of the source. The package.json of a
/// project in Elixir describes its client or its tooling, and not the project.
fn minor_families(project: &Project) -> impl Fn(&str) -> bool {
    let mut bytes: FxHashMap<&str, u64> = FxHashMap::default();
    for entry in project.entries.iter().filter(|entry| entry.role == Role::Source) {
        let family = entry.syntax().map(|it| it.family).or(entry.language.map(|it| it.name));
        family.into_iter().for_each(|family| *bytes.entry(family).or_default() += entry.file.size);
    }
    let most = bytes.values().copied().max().unwrap_or_default();
    move |family| most > MIN_SOURCE && bytes.get(family).is_none_or(|own| own * 4 < most)
}

/// `room` is for each list.
pub fn build<'a>(project: &Project, focus: &Focus, room: usize) -> Text<'a> {
    // A project with no package at its root keeps its commands one level down.
    let has_root_package = project.manifests.iter().any(|it| it.folder.is_empty() && it.is_package);
    let is_main = |it: &Manifest| it.folder.is_empty() || !has_root_package && is_source_at_top(&it.folder);
    let is_around_focus =
        |it: &Manifest| focus.folder().is_some_and(|at| ancestors(at).any(|above| above == it.folder));
    let mut shown: Vec<_> = project
        .manifests
        .iter()
        .filter(|it| !it.is_settings && (is_main(it) || is_around_focus(it)))
        .collect();
    shown.sort_by_key(|it| it.folder.is_empty() || !is_around_focus(it));
    let (mut read, mut named): (Vec<&Manifest>, Vec<_>) = shown.iter().partition(|it| !it.scripts.is_empty());
    named.extend(read.drain(MAX_MANIFESTS.min(read.len())..));
    let label = |it: &Manifest| Text::file(&project.entries[it.entry].file.path, it.entry);

    let commands = read.iter().map(|it| Text::bullet(label(it), commands(it, room)));
    let heading = if read.is_empty() { "Manifests" } else { "Other manifests" };
    let others = Text::bullet(
        Text::of(heading),
        Text::list(
            named.iter().map(|it| label(it).and(if it.is_unreadable { " (unreadable)" } else { "" })),
            room,
        ),
    );
    let dependencies = |heading, of: fn(&Manifest) -> &Vec<String>, room| {
        let mut seen = FxHashSet::default();
        let names = shown.iter().flat_map(|it| of(it)).filter(|name| seen.insert(*name));
        Text::bullet(Text::of(heading), Text::list(names.map(|name| Text::of(&clip(name, 80))), room))
    };
    let lists = [
        others,
        dependencies("Dependencies", |it| &it.dependencies, room),
        dependencies("For development", |it| &it.dev_dependencies, room / 2),
    ];
    Text::section("Build", commands.chain(lists).flatten())
}

fn is_source_at_top(folder: &str) -> bool {
    split(folder).0.is_empty() && role::of_folder(folder) == Role::Source
}

fn commands<'a>(manifest: &Manifest, room: usize) -> Option<Text<'a>> {
    let mut seen = FxHashSet::default();
    let mut scripts: Vec<_> = manifest.scripts.iter().filter(|(name, _)| seen.insert(name)).collect();
    // The shortest script of each usual kind goes first: `test` before `test:watch`.
    let of_kind = |kind: &&str| {
        let names = scripts
            .iter()
            .map(|(name, _)| name)
            .filter(|name| name.split([':', '-', '_', ' ']).next() == Some(kind));
        names.min_by_key(|name| name.len())
    };
    let usual: Vec<_> = USUAL_SCRIPTS.iter().filter_map(of_kind).collect();
    scripts.sort_by_key(|(name, _)| usual.iter().position(|it| *it == name).unwrap_or(usual.len()));

    let (first, rest) = scripts.split_at(SPELLED_OUT.min(scripts.len()));
    let spelled = first.iter().map(|(name, body)| {
        let command = Text::of(&format!("`{}`", clip(&format!("{} {name}", manifest.runner), 80)));
        if body.is_empty() || room / 5 < MIN_BODY {
            command
        } else {
            command.and(&format!(" ({})", clip(&redact(body, Style::Command), room / 5)))
        }
    });
    let spelled = Text::join(spelled, ", ");
    Some(match Text::list(rest.iter().map(|(name, _)| Text::of(&clip(name, 80))), room * 2 / 3) {
        Some(rest) => spelled.and("; also ").then(rest),
        None => spelled,
    })
}
