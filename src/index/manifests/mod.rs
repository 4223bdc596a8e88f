//! What the project says about itself: its name, commands, dependencies and members.
//!
//! Every format is read into one [`Manifest`], so rendering knows no ecosystem. A manifest that is
//! malformed, or of a format with no reader here, is still named.

mod dart;
mod elixir;
mod go;
mod haskell;
mod javascript;
mod jvm;
mod manifest;
mod ocaml;
mod php;
mod python;
pub mod readme;
mod rust;
mod tasks;
mod terraform;
mod zig;

use std::path::Path;
use std::sync::LazyLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::deadline::{Deadline, Step};
use super::entry::Entry;
use super::file::{File, join};
use super::role::{self, Role};
use crate::base::listing::patterns;
pub use manifest::Manifest;
use manifest::Source;

const MAX_MANIFESTS: usize = 4000;

type Reader = fn(&Source) -> Option<Manifest>;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Package,
    Tool,
    Settings,
}
use Sort::{Package, Settings, Tool};

/// The names of a format's files (`*.x` for an extension), its family of languages, its sort and its
/// reader. They are in the order in which they may name the project.
const FORMATS: &[(&str, &str, Sort, Option<Reader>)] = &[
    ("Cargo.toml", "rust", Package, Some(rust::cargo)),
    ("pyproject.toml", "python", Package, Some(python::pyproject)),
    ("go.mod", "go", Package, Some(go::go_mod)),
    ("composer.json", "php", Package, Some(php::composer)),
    ("pom.xml", "jvm", Package, Some(jvm::pom)),
    ("build.sbt", "jvm", Package, Some(jvm::sbt)),
    ("mix.exs", "elixir", Package, Some(elixir::mix)),
    ("pubspec.yaml", "dart", Package, Some(dart::pubspec)),
    ("build.zig", "zig", Package, Some(zig::build)),
    ("*.cabal", "haskell", Package, Some(haskell::cabal)),
    ("package.yaml", "haskell", Tool, Some(haskell::hpack)),
    ("dune-project", "ocaml", Package, Some(ocaml::dune_project)),
    ("package.json", "js", Package, Some(javascript::package)),
    ("deno.json deno.jsonc", "js", Package, Some(javascript::deno)),
    ("main.tf", "hcl", Tool, Some(terraform::module)),
    ("Makefile makefile GNUmakefile", "", Tool, Some(tasks::makefile)),
    ("justfile Justfile .justfile", "", Tool, Some(tasks::justfile)),
    ("build.gradle build.gradle.kts", "jvm", Package, Some(jvm::gradle)),
    ("Package.swift", "swift", Package, Some(|_| Some(Manifest::running("swift", ["build", "test"])))),
    ("*.sln *.slnx", "dotnet", Tool, Some(|_| Some(Manifest::running("dotnet", ["build", "test"])))),
    ("CMakeLists.txt", "", Tool, Some(|_| Some(Manifest::running("cmake", ["-B build", "--build build"])))),
    ("pnpm-workspace.yaml", "js", Settings, Some(javascript::pnpm_workspace)),
    (
        "tsconfig.json jsconfig.json tsconfig.app.json tsconfig.base.json",
        "js",
        Settings,
        Some(javascript::tsconfig),
    ),
    ("setup.py *.csproj *.fsproj *.gemspec", "", Package, None),
    (
        "meson.build configure.ac MODULE.bazel WORKSPACE Gemfile Rakefile requirements.txt Pipfile rebar.config \
         deps.edn project.clj stack.yaml cabal.project Project.toml DESCRIPTION flake.nix go.work Taskfile.yml \
         Dockerfile *.rockspec *.podspec *.nimble *.opam",
        "",
        Tool,
        None,
    ),
];

/// The place in [`FORMATS`] of the format of `file`.
fn format_of(file: &File) -> Option<usize> {
    static PLACES: LazyLock<FxHashMap<(bool, &str), usize>> = LazyLock::new(|| {
        let key = |name: &'static str| name.strip_prefix("*.").map_or((false, name), |it| (true, it));
        let names =
            |(place, names): (usize, &'static str)| names.split_whitespace().map(move |it| (key(it), place));
        FORMATS.iter().map(|format| format.0).enumerate().flat_map(names).collect()
    });
    PLACES.get(&(false, file.name())).or_else(|| PLACES.get(&(true, file.extension()))).copied()
}

pub fn read(root: &Path, entries: &[Entry], deadline: &Deadline) -> Vec<Manifest> {
    let candidates = entries.par_iter().enumerate().filter(|(_, entry)| entry.role < Role::Vendored);
    let candidates = candidates.filter_map(|(index, Entry { file, .. })| {
        let format = format_of(file)?;
        Some((file.path.matches('/').count(), file.folder(), format, index))
    });
    let mut candidates: Vec<_> = candidates.collect();
    candidates.sort_unstable();
    candidates.truncate(MAX_MANIFESTS);

    let read = |(depth, folder, format, entry): (usize, &str, usize, usize)| {
        let (_, family, sort, reader) = FORMATS[format];
        let is_needed = (sort != Tool || depth <= 1) && (depth == 0 || !deadline.passed(Step::Parse));
        let reader = reader.filter(|_| is_needed);
        let said = reader
            .and_then(|read| read(&Source { text: entries[entry].file.read(root)?, folder, root, entries }));
        let is_unreadable = reader.is_some() && said.is_none();
        let (is_package, is_settings) = (sort == Package, sort == Settings && !is_unreadable);
        let folder = folder.into();
        Manifest { entry, folder, family, is_package, is_settings, is_unreadable, ..said.unwrap_or_default() }
    };
    let mut manifests: Vec<_> = candidates.into_par_iter().map(read).collect();
    mark_members(&mut manifests);
    manifests
}

/// Where the root declares a workspace, that decides for the packages of its family. Otherwise every
/// package among the source is a member.
fn mark_members(manifests: &mut [Manifest]) {
    let anchored = |pattern: &String| {
        let (sign, pattern) = pattern.strip_prefix('!').map_or(("", pattern.as_str()), |rest| ("!", rest));
        Some(format!("{sign}/{}", join("", pattern)?))
    };
    // The later declaration counts, as pnpm's does over that of package.json.
    let declaring = manifests.iter().filter(|it| it.folder.is_empty() && !it.workspace.is_empty());
    let workspaces: FxHashMap<_, _> = declaring
        .map(|it| (it.family, patterns(Path::new(""), it.workspace.iter().filter_map(anchored))))
        .collect();
    for manifest in manifests.iter_mut().filter(|it| it.is_package && !it.folder.is_empty()) {
        manifest.is_member = match workspaces.get(manifest.family) {
            Some(members) => members.matched(&manifest.folder, true).is_ignore(),
            None => role::of_folder(&manifest.folder) == Role::Source,
        };
    }
}
