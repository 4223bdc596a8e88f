//! What a file is to the project, judged by the naming habits of each ecosystem.
//!
//! The role decides whether a file is parsed and how much it weighs, so that tests and other
//! people's code don't crowd out the source.

use std::path::Path;

use ignore::gitignore::Gitignore;
use rayon::prelude::*;

use super::file::File;
use super::languages::{Language, lists};
use crate::base::listing::patterns;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Source,
    /// Code around the product: examples, benchmarks, tooling.
    Aside,
    /// Documentation, configuration and data.
    Other,
    Test,
    Vendored,
    /// Made by a program: generated, minified or binary.
    Generated,
}

const VENDORED_FOLDERS: &str = "vendor vendored _vendor third_party third-party thirdparty 3rdparty deps \
    extern bower_components pods carthage site-packages venv .venv .yarn node_modules";
const GENERATED_FOLDERS: &str = "generated __generated__ __pycache__ .next";
const TEST_FOLDERS: &str = "test tests __tests__ __test__ spec specs testdata fixtures __fixtures__ __mocks__ \
    __snapshots__ e2e unittests";
const TEST_FOLDER_ENDS: &str = "-test -tests _test _tests .Test Tests";
const TEST_FILE_ENDS: &str = "_test -test .test _tests _unittest .spec _spec Test Tests .test-d";
const ASIDE_FOLDERS: &str = "example examples sample samples demo demos bench benches benchmark benchmarks \
    doc docs fuzz playground website testing mocks migrations dist";
const ASIDE_TOP_FOLDERS: &str = "script scripts hack ci contrib";
const GENERATED_ENDS: &str = ".min.js .min.css .bundle.js .map .pb.go .pb.cc .pb.h _pb2.py _pb2_grpc.py .g.cs \
    .Designer.cs .g.dart _generated.go .gen.go .gen.ts .generated.ts .lock -lock.json -lock.yaml go.sum .snap \
    .lock.hcl gradlew mvnw";
const BINARY_EXTENSIONS: &str = "png jpg jpeg gif webp avif ico icns bmp svg pdf mp3 mp4 mov wav ogg webm woff \
    woff2 ttf otf eot zip gz tgz bz2 xz zst tar jar class o a so dylib dll exe wasm pyc bin db sqlite snk";

pub struct Roles {
    /// What `.gitattributes` marks for GitHub's Linguist.
    marked: [(Role, Gitignore); 2],
}

impl Roles {
    /// `attributes` is the text of the project's `.gitattributes`.
    pub fn new(attributes: &str) -> Self {
        let marked = |mark: &str| {
            let lines = attributes.lines().filter_map(|line| {
                let mut words = line.split_whitespace();
                let pattern = words.next()?;
                words.any(|word| word.trim_end_matches("=true") == mark).then_some(pattern)
            });
            patterns(Path::new(""), lines)
        };
        let marks = [(Role::Vendored, "linguist-vendored"), (Role::Generated, "linguist-generated")];
        Self { marked: marks.map(|(role, mark)| (role, marked(mark))) }
    }

    pub fn of_all(&self, files: &[File]) -> Vec<Role> {
        let neighbours = files.par_chunk_by(|a, b| a.folder() == b.folder());
        let roles = neighbours.flat_map_iter(|files| {
            let by_folder = of_folder(files[0].folder());
            files.iter().map(move |file| self.of(file, by_folder))
        });
        roles.collect()
    }

    fn of(&self, file: &File, by_folder: Role) -> Role {
        let marked = self.marked.iter().find(|(_, marks)| marks.matched(&file.native, false).is_ignore());
        match (marked, of_name(file)) {
            (Some((role, _)), _) => *role,
            (None, _) if by_folder >= Role::Test => by_folder,
            (None, by_name) => by_name.max(by_folder),
        }
    }
}

/// The role of the code in `folder`.
pub fn of_folder(folder: &str) -> Role {
    let mut role = Role::Source;
    let mut parent = "";
    for name in folder.split('/') {
        let lower = name.to_ascii_lowercase();
        // `com/example` is a package's name.
        let is_aside = lists(ASIDE_FOLDERS, &lower) && !matches!(parent, "com" | "org")
            || ends_with_any(name, "Example Examples Demo -example -examples -demo")
            || parent.is_empty() && (lists(ASIDE_TOP_FOLDERS, &lower) || name.starts_with("test-"));
        if lists(VENDORED_FOLDERS, &lower) {
            return Role::Vendored;
        } else if lists(GENERATED_FOLDERS, &lower) {
            return Role::Generated;
        } else if lists(TEST_FOLDERS, &lower)
            || ends_with_any(name, TEST_FOLDER_ENDS)
            || name.starts_with("tests-")
            || is_source_set_of_tests(parent, name)
        {
            return Role::Test;
        } else if is_aside || name.starts_with('.') {
            role = Role::Aside;
        }
        parent = name;
    }
    role
}

/// Gradle's `src/jvmTest` and the like.
fn is_source_set_of_tests(parent: &str, name: &str) -> bool {
    parent == "src" && name.ends_with("Test")
}

fn of_name(file: &File) -> Role {
    let (name, extension) = (file.name(), file.extension());
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    if ends_with_any(name, GENERATED_ENDS) || lists(BINARY_EXTENSIONS, &extension.to_ascii_lowercase()) {
        Role::Generated
    } else if Language::of_extension(extension).is_none() {
        Role::Other
    } else if test_pattern(name).is_some() {
        Role::Test
    } else if name.starts_with('.') || name == "build.rs" || ends_with_any(stem, ".config .stories .bench") {
        Role::Aside
    } else {
        Role::Source
    }
}

/// The pattern, such as `*_test.go`, that makes the file called `name` a test.
pub fn test_pattern(name: &str) -> Option<String> {
    let (stem, extension) = name.rsplit_once('.')?;
    let end = || TEST_FILE_ENDS.split(' ').find(|end| stem.ends_with(end));
    match stem {
        "tests" | "conftest" => Some(name.into()),
        _ if stem.starts_with("test_") && lists("py rb lua c cc cpp", extension) => {
            Some(format!("test_*.{extension}"))
        }
        _ => Some(format!("*{}.{extension}", end()?)),
    }
}

fn ends_with_any(name: &str, ends: &str) -> bool {
    ends.split_ascii_whitespace().any(|end| name.ends_with(end))
}

/// Whether the content gives away a file that its name didn't.
pub fn looks_generated(text: &str) -> bool {
    const LONGEST_MEAN_LINE: usize = 250;
    const MARKS: [&str; 7] = [
        "do not modify by hand",
        "@generated",
        "<auto-generated",
        "do not edit",
        "automatically generated",
        "auto-generated by",
        "autogenerated by",
    ];
    let comments = text.lines().take(10).filter(|line| line.trim_start().starts_with(['/', '#', '*', '-']));
    let is_marked = comments.map(str::to_lowercase).any(|line| MARKS.iter().any(|mark| line.contains(mark)));
    let is_minified = text.len() > LONGEST_MEAN_LINE * (text.lines().count() + 4);
    is_marked || is_minified || text.contains('\0')
}
