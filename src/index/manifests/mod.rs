//! What the project says about itself: its name, commands, dependencies and members.
//!
//! Every format is read into one [`Manifest`], so rendering knows no ecosystem. A manifest that is
//! malformed, or of a format with no reader here, is still named.

mod json;
mod maven;
mod plain;
pub mod readme;
mod toml;

use std::path::Path;

use rayon::prelude::*;
use serde_json::Value;

use super::deadline::{Deadline, Step};
use super::entry::{self, Entry};
use super::file::{ancestors, join};
use super::languages::lists;
use super::role::Role;
use crate::base::listing::patterns;

const MAX_MANIFESTS: usize = 2000;

type Reader = fn(&Source) -> Option<Manifest>;

/// In the order in which they may name the project.
const READERS: [(&str, Reader); 8] = [
    ("Cargo.toml", toml::cargo),
    ("pyproject.toml", toml::pyproject),
    ("go.mod", plain::go_mod),
    ("composer.json", json::composer),
    ("pom.xml", maven::pom),
    ("package.json", json::package),
    ("Makefile makefile GNUmakefile", plain::makefile),
    ("justfile Justfile .justfile", plain::justfile),
];
/// Manifests that go unread, but whose tool has the same commands in every project.
const CONVENTIONS: [(&str, &str, &[&str]); 5] = [
    ("build.gradle build.gradle.kts", "gradle", &["build", "test"]),
    ("Package.swift", "swift", &["build", "test"]),
    ("sln slnx", "dotnet", &["build", "test"]),
    ("mix.exs", "mix", &["compile", "test"]),
    ("CMakeLists.txt", "cmake", &["-B build", "--build build"]),
];
const NAMED_FILES: &str = "build.gradle build.gradle.kts CMakeLists.txt meson.build configure.ac MODULE.bazel \
    WORKSPACE Package.swift Gemfile Rakefile setup.py requirements.txt Pipfile mix.exs rebar.config build.sbt \
    deps.edn project.clj pubspec.yaml build.zig deno.json deno.jsonc dune-project stack.yaml Project.toml \
    DESCRIPTION flake.nix go.work pnpm-workspace.yaml Taskfile.yml Dockerfile";
const NAMED_EXTENSIONS: &str = "csproj fsproj sln slnx gemspec rockspec podspec cabal nimble opam";
/// Those of the above that make their folder a package, not just a step of a build.
const PACKAGE_FILES: &str = "Cargo.toml pyproject.toml go.mod composer.json pom.xml package.json build.gradle \
    build.gradle.kts Package.swift setup.py mix.exs pubspec.yaml deno.json csproj fsproj gemspec cabal";

#[derive(Default)]
pub struct Manifest {
    pub entry: usize,
    pub folder: String,
    pub is_package: bool,
    /// Its format has a reader here, which made nothing of it.
    pub is_unreadable: bool,
    /// A package of the workspace or monorepo, below its root.
    pub is_member: bool,
    pub name: Option<String>,
    pub version: Option<String>,
    pub description: Option<String>,
    /// What comes before the name of a script on the command line.
    pub runner: &'static str,
    /// Each script's name, and what it runs where that is short to say.
    pub scripts: Vec<(String, String)>,
    pub dependencies: Vec<String>,
    pub dev_dependencies: Vec<String>,
    /// Paths from `folder`.
    pub entry_points: Vec<String>,
    /// Patterns from `folder`; those that start with `!` exclude.
    workspace: Vec<String>,
}

/// A manifest to read.
struct Source<'a> {
    text: String,
    folder: &'a str,
    entries: &'a [Entry],
}

impl Source<'_> {
    /// Whether there is a file called `name` beside the manifest or above it, as a lock file would be.
    fn sees(&self, name: &str) -> bool {
        let mut paths = ancestors(self.folder).filter_map(|folder| join(folder, name));
        paths.any(|path| entry::find(self.entries, &path).is_some())
    }
}

pub fn read(root: &Path, entries: &[Entry], deadline: &Deadline) -> Vec<Manifest> {
    let is_in = |list, entry: &Entry| lists(list, entry.file.name()) || lists(list, entry.file.extension());
    let candidates = entries.par_iter().enumerate().filter(|(_, entry)| entry.role < Role::Vendored);
    let candidates = candidates.filter_map(|(index, entry)| {
        let reader = READERS.iter().position(|(names, _)| lists(names, entry.file.name()));
        let is_named =
            || lists(NAMED_FILES, entry.file.name()) || lists(NAMED_EXTENSIONS, entry.file.extension());
        let reader = reader.or_else(|| is_named().then_some(READERS.len()))?;
        Some((entry.file.path.matches('/').count(), entry.file.folder(), reader, index))
    });
    let mut candidates: Vec<_> = candidates.collect();
    candidates.sort_unstable();
    candidates.truncate(MAX_MANIFESTS);

    let read = |(depth, folder, reader, index): (usize, &str, usize, usize)| {
        let entry = &entries[index];
        let is_package = is_in(PACKAGE_FILES, entry);
        let is_needed = (is_package || depth <= 1) && (depth == 0 || !deadline.passed(Step::Parse));
        let reader = READERS.get(reader).filter(|_| is_needed);
        let said =
            reader.and_then(|(_, read)| read(&Source { text: entry.file.read(root)?, folder, entries }));
        let is_unreadable = reader.is_some() && said.is_none();
        let usual = CONVENTIONS.iter().find(|(names, ..)| is_in(names, entry));
        let usual = usual.map(|&(_, runner, commands)| Manifest {
            runner: if runner == "gradle" && entry::find(entries, "gradlew").is_some() {
                "./gradlew"
            } else {
                runner
            },
            scripts: scripts(commands.iter().copied()),
            ..Manifest::default()
        });
        Manifest {
            entry: index,
            folder: folder.into(),
            is_package,
            is_unreadable,
            ..said.or(usual).unwrap_or_default()
        }
    };
    let mut manifests: Vec<_> = candidates.into_par_iter().map(read).collect();
    mark_members(&mut manifests, entries);
    manifests
}

/// Where the root declares a workspace, that decides for manifests of its kind. Otherwise every
/// package among the source is a member.
fn mark_members(manifests: &mut [Manifest], entries: &[Entry]) {
    let kind = |manifest: &Manifest| entries[manifest.entry].file.name();
    let anchored = |pattern: &String| {
        let (sign, pattern) = pattern.strip_prefix('!').map_or(("", pattern.as_str()), |rest| ("!", rest));
        Some(format!("{sign}/{}", join("", pattern)?))
    };
    let declaring = manifests.iter().filter(|it| it.folder.is_empty() && !it.workspace.is_empty());
    let workspaces: Vec<_> = declaring
        .map(|it| (kind(it), patterns(Path::new(""), it.workspace.iter().filter_map(anchored))))
        .collect();
    for manifest in manifests.iter_mut().filter(|it| it.is_package && !it.folder.is_empty()) {
        manifest.is_member = match workspaces.iter().find(|(name, _)| *name == kind(manifest)) {
            Some((_, members)) => members.matched(&manifest.folder, true).is_ignore(),
            None => super::role::of_folder(&manifest.folder) == Role::Source,
        };
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty()).map(Into::into)
}

/// A string, or the strings in a list or a table.
fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().filter_map(text).collect(),
        Value::Object(table) => table.values().filter_map(text).collect(),
        other => text(other).into_iter().collect(),
    }
}

fn keys(value: &Value) -> Vec<String> {
    value.as_object().into_iter().flat_map(|table| table.keys().cloned()).collect()
}

/// The name, version and description, under the keys that most formats use.
fn identity(table: &Value) -> Manifest {
    let [name, version, description] = ["name", "version", "description"].map(|key| text(&table[key]));
    Manifest { name, version, description, ..Manifest::default() }
}

fn scripts<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<(String, String)> {
    names.into_iter().map(|name| (name.into(), String::new())).collect()
}

/// Scripts from a table of names and what they run.
fn script_table(table: &Value) -> Vec<(String, String)> {
    let scripts = table.as_object().into_iter().flatten();
    scripts.map(|(name, body)| (name.clone(), texts(body).join(" && "))).collect()
}
