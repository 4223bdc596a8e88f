//! The folders and their languages, the members, the entry points and the tests.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::text::Text;
use crate::index::entry::Entry;
use crate::index::file::{ancestors, join, split};
use crate::index::manifests::Manifest;
use crate::index::project::Project;
use crate::index::prose::{clip, count};
use crate::index::role::{self, Role};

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

const MAX_MEMBER_LINES: usize = 3;

/// `room` is for each list.
pub fn layout<'a>(project: &Project, room: usize) -> Text<'a> {
    let line = |label, items, room| Text::bullet(Text::of(label), Text::list(items, room));
    let lines =
        [line("Folders", folders(project), room * 2)].into_iter().chain(members(project, room * 2)).chain([
            line("Entry points", entry_points(project), room * 2 / 3),
            line("Tests", tests(project), room * 2 / 3),
        ]);
    Text::section("Layout", lines.flatten())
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
        } else if languages[0].1 * 4 < entries.len() {
            format!("{}: {}", count(entries.len(), "file"), main.join(", "))
        } else {
            main.join(", ")
        };
        Text::of(&format!("{} ({content})", folder_label(folder)))
    };
    folders.into_iter().map(describe).collect()
}

/// A line for each folder that holds members, or one line of whole paths if there are many such.
fn members<'a>(project: &Project, room: usize) -> Vec<Option<Text<'a>>> {
    let mut seen = FxHashSet::default();
    let mut members: Vec<_> =
        project.manifests.iter().filter(|it| it.is_member && seen.insert(&it.folder)).collect();
    members.sort_by_cached_key(|it| role::of_folder(&it.folder));
    let mut parents = tally(members.iter().map(|it| split(&it.folder).0));
    let is_flat = parents.len() > MAX_MEMBER_LINES;
    if is_flat {
        parents = vec![("", members.len())];
    }
    let line = |(parent, count): (&str, usize)| {
        let describe = |member: &&Manifest| {
            let label = Text::file(
                &folder_label(member.folder[parent.len()..].trim_start_matches('/')),
                member.entry,
            );
            let name = member.name.as_deref().filter(|name| split(name).1 != split(&member.folder).1);
            label.and(&name.map(|name| format!(" ({})", clip(name, 80))).unwrap_or_default())
        };
        let within = members.iter().filter(|it| is_flat || split(&it.folder).0 == parent).map(describe);
        let label = if parent.is_empty() { "Members".into() } else { format!("Members in {parent}/") };
        Text::bullet(Text::of(&label), Text::list(within, room * count / members.len()))
    };
    parents.into_iter().map(line).collect()
}

/// Those of the project's own manifests, then its programs, the busiest first, then its members'.
fn entry_points<'a>(project: &Project) -> Vec<Text<'a>> {
    let entries = &project.entries;
    let within = |folder: &str, declared: &[String]| {
        let paths = declared.iter().map(String::as_str).chain(USUAL_ENTRY_POINTS);
        paths.filter_map(|path| project.find(&join(folder, path)?)).collect::<Vec<_>>()
    };
    let declared = |keep: fn(&Manifest) -> bool| {
        project
            .manifests
            .iter()
            .filter(move |it| keep(it))
            .flat_map(|it| within(&it.folder, &it.entry_points))
    };
    let busiest_first = |mut files: Vec<usize>| {
        files.retain(|&index| entries[index].role == Role::Source);
        files.sort_by(|&a, &b| entries[b].churn.total_cmp(&entries[a].churn));
        files
    };
    let programs = busiest_first((0..entries.len()).filter(|&it| starts_a_program(&entries[it])).collect());
    let of_members = busiest_first(declared(|it| it.is_member).collect());

    let mut seen = FxHashSet::default();
    let all = declared(|it| it.folder.is_empty()).chain(programs).chain(of_members);
    let all = all.filter(|&index| entries[index].is_code() && seen.insert(index));
    all.map(|index| Text::file(&entries[index].file.path, index)).collect()
}

fn starts_a_program(Entry { file, parsed, .. }: &Entry) -> bool {
    let has_main = || parsed.as_ref().is_some_and(|parsed| parsed.summary().has_main);
    match (file.folder(), file.name(), file.extension()) {
        ("bin" | "exe", ..) | ("plugin", _, "lua" | "vim") => true,
        (_, "__main__.py" | "manage.py" | "main.rs" | "main.swift" | "Program.cs", _) => true,
        // Cargo finds programs by their place.
        (folder, _, "rs") => split(folder).1 == "bin",
        _ => has_main(),
    }
}

/// The folders of tests, and the pattern of those that lie beside the code.
fn tests<'a, 'p>(project: &'p Project) -> Vec<Text<'a>> {
    let tests = project.entries.iter().filter(|entry| entry.role == Role::Test && entry.language.is_some());
    let mut places = FxHashMap::default();
    let place = |entry: &'p Entry| {
        let folder = entry.file.folder();
        let top =
            || ancestors(folder).take_while(|it| role::of_folder(it) == Role::Test).last().map(folder_label);
        let known = places.entry(folder).or_insert_with(top).clone();
        known.unwrap_or_else(|| {
            format!("`{}` beside the code", role::test_pattern(entry.file.name()).unwrap_or_default())
        })
    };
    tally(tests.map(place))
        .into_iter()
        .map(|(place, files)| Text::of(&format!("{place} ({files})")))
        .collect()
}
