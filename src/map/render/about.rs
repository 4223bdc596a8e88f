//! The top of the map: what the project is, its commands and its dependencies.

use rustc_hash::FxHashSet;

use super::text::Text;
use crate::index::file::split;
use crate::index::manifests::{Manifest, readme};
use crate::index::project::Project;
use crate::index::prose::{clip, sentences};
use crate::index::role::{self, Role};
use crate::index::secrets::{Style, redact};

/// Scripts that a newcomer needs first, by the start of their names.
const USUAL_SCRIPTS: [&str; 11] =
    ["build", "all", "test", "lint", "check", "typecheck", "dev", "start", "run", "format", "fmt"];
/// How many scripts of a manifest are spelled out as commands.
const SPELLED_OUT: usize = 4;
/// What a script runs says nothing in fewer bytes.
const MIN_BODY: usize = 16;
const MAX_MANIFESTS: usize = 6;

pub fn title<'a>(project: &Project, room: usize) -> Text<'a> {
    let folder = project.root.file_name().unwrap_or_default().to_string_lossy();
    // A workspace may have no name of its own, and a member that bears the project's.
    let speaks = |it: &&Manifest| it.folder.is_empty() || it.is_member && it.name.as_deref() == Some(&folder);
    let speakers = || project.manifests.iter().filter(speaks);
    let named = speakers().find(|it| it.name.is_some());
    let name = named.and_then(|it| it.name.as_deref()).unwrap_or(&folder);
    let version = named.or(speakers().next()).and_then(|it| it.version.as_deref()).unwrap_or_default();
    let title = Text::of("# ").and(&clip(&format!("{name} {version}"), 100)).end_line();
    match speakers()
        .find_map(|it| it.description.clone())
        .or_else(|| readme::description(&project.root, &project.entries, name))
    {
        Some(description) => title.and(&sentences(description.trim_start_matches('#'), room)).end_line(),
        None => title,
    }
}

/// `room` is for each list.
pub fn build<'a>(project: &Project, room: usize) -> Text<'a> {
    // A project with no package at its root keeps its commands one level down.
    let has_root_package = project.manifests.iter().any(|it| it.folder.is_empty() && it.is_package);
    let is_main = |it: &&Manifest| {
        !it.is_settings && (it.folder.is_empty() || !has_root_package && is_source_at_top(&it.folder))
    };
    let (mut read, mut named): (Vec<_>, Vec<_>) =
        project.manifests.iter().filter(is_main).partition(|it| !it.scripts.is_empty());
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
        let names = project.manifests.iter().filter(is_main).flat_map(of).filter(|name| seen.insert(*name));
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
