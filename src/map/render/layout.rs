//! The folders and their languages, the members, the entry points and the tests.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::text::Text;
use crate::map::file::{ancestors, join, split};
use crate::map::manifests::Manifest;
use crate::map::project::{Entry, Project};
use crate::map::prose::count;
use crate::map::role::{self, Role};

/// Where a package starts when its manifest doesn't say, or names a file that the build makes.
const USUAL_ENTRY_POINTS: [&str; 8] = [
    "src/index.ts",
    "src/index.tsx",
    "src/index.js",
    "src/main.ts",
    "src/main.tsx",
    "src/main.js",
    "index.js",
    "index.php",
];

/// `room` is for each list.
pub fn layout<'a>(project: &Project, room: usize) -> Text<'a> {
    let lines = [
        ("Folders", Text::list(folders(project), room * 2)),
        ("Members", Text::list(members(project), room * 2)),
        ("Entry points", Text::list(entry_points(project), room * 2 / 3)),
        ("Tests", Text::list(tests(project), room * 2 / 3)),
    ];
    Text::section("Layout", lines.into_iter().filter_map(|(label, list)| Text::bullet(Text::of(label), list)))
}

/// How a folder is written. The root is `./`.
pub fn folder_label(folder: &str) -> String {
    format!("{}/", if folder.is_empty() { "." } else { folder })
}

/// How often each key occurs, the commonest first.
fn tally<K: Ord>(keys: impl Iterator<Item = K>) -> Vec<(K, usize)> {
    let mut counts = BTreeMap::new();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts
}

/// The top folders, those with most source first.
fn folders<'a>(project: &Project) -> Vec<Text<'a>> {
    let mut folders: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
    for entry in &project.entries {
        folders.entry(entry.file.path.split_once('/').map_or("", |(top, _)| top)).or_default().push(entry);
    }
    let mut folders: Vec<_> = folders.into_iter().collect();
    folders.sort_by_cached_key(|(folder, entries)| {
        let sources = entries.iter().filter(|entry| entry.role == Role::Source).count();
        (Reverse(sources), folder.starts_with('.'), Reverse(entries.len()))
    });
    let describe = |(folder, entries): (&str, Vec<&Entry>)| {
        let languages = tally(entries.iter().filter_map(|entry| Some(entry.language?.name)));
        let main = languages.iter().take(3).filter(|(_, files)| files * 10 >= languages[0].1);
        let main: Vec<_> = main.map(|(language, files)| format!("{files} {language}")).collect();
        let content = if entries.iter().all(|entry| entry.role == Role::Vendored) {
            "vendored".into()
        } else if main.is_empty() {
            count(entries.len(), "file")
        } else {
            main.join(", ")
        };
        Text::of(&format!("{} ({content})", folder_label(folder)))
    };
    folders.into_iter().map(describe).collect()
}

fn members<'a>(project: &Project) -> Vec<Text<'a>> {
    let mut seen = FxHashSet::default();
    let mut members: Vec<_> =
        project.manifests.iter().filter(|it| it.is_member && seen.insert(&it.folder)).collect();
    members.sort_by_cached_key(|it| role::of_folder(&it.folder));
    let describe = |member: &Manifest| {
        let label = Text::file(&folder_label(&member.folder), member.entry);
        match member.name.as_deref().filter(|name| split(name).1 != split(&member.folder).1) {
            Some(name) => label.and(&format!(" ({})", crate::map::prose::clip(name, 80))),
            None => label,
        }
    };
    members.into_iter().map(describe).collect()
}

fn entry_points<'a>(project: &Project) -> Vec<Text<'a>> {
    let at_root = project.manifests.iter().filter(|it| it.folder.is_empty());
    let declared = at_root.flat_map(|it| &it.entry_points).filter_map(|path| join("", path));
    let declared = declared.chain(USUAL_ENTRY_POINTS.map(Into::into)).filter_map(|path| project.find(&path));

    let starts_a_program = |entry: &Entry| {
        let is_loaded_by_neovim =
            entry.file.folder() == "plugin" && matches!(entry.file.extension(), "lua" | "vim");
        let is_named_so =
            matches!(entry.file.name(), "__main__.py" | "manage.py" | "main.swift" | "Program.cs");
        let has_main = entry.parsed.as_ref().is_some_and(|parsed| parsed.summary().has_main);
        let is_command = matches!(entry.file.folder(), "bin" | "exe");
        is_loaded_by_neovim || is_named_so || is_command || has_main && entry.file.name() != "build.rs"
    };
    let entries = &project.entries;
    let mut programs: Vec<_> = (0..entries.len())
        .filter(|&it| entries[it].role == Role::Source && starts_a_program(&entries[it]))
        .collect();
    programs.sort_by(|&a, &b| entries[b].churn.total_cmp(&entries[a].churn));

    let mut seen = FxHashSet::default();
    let all = declared.chain(programs).filter(|&index| entries[index].is_code() && seen.insert(index));
    all.map(|index| Text::file(&entries[index].file.path, index)).collect()
}

/// The folders of tests, and the pattern of those that lie beside the code.
fn tests<'a>(project: &Project) -> Vec<Text<'a>> {
    let tests = project.entries.iter().filter(|entry| entry.role == Role::Test && entry.language.is_some());
    let mut places = rustc_hash::FxHashMap::default();
    let place = |entry: &Entry| {
        let folder = entry.file.folder();
        let top =
            || ancestors(folder).take_while(|it| role::of_folder(it) == Role::Test).last().map(folder_label);
        let known = places.entry(folder.to_owned()).or_insert_with(top).clone();
        known.unwrap_or_else(|| {
            format!("`{}` beside the code", role::test_pattern(entry.file.name()).unwrap_or_default())
        })
    };
    tally(tests.map(place))
        .into_iter()
        .map(|(place, files)| Text::of(&format!("{place} ({files})")))
        .collect()
}
