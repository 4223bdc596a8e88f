//! A project in a temporary folder, with a cache of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use f1_core::base::task::Cancel;
use f1_core::map::{self, Map, Request};
use tempfile::TempDir;

pub struct Project {
    pub scratch: TempDir,
    pub root: PathBuf,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let project = Self { root: scratch.path().join("shop"), scratch };
        fs::create_dir(&project.root).unwrap();
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    /// `count` Python files over ten folders, each with a class of five methods.
    pub fn generated(count: usize) -> Self {
        let project = Self::new(&[]);
        for n in 0..count {
            let methods: String =
                (0..5).map(|m| format!("    def step_{n}_{m}(self):\n        pass\n")).collect();
            project.write(format!("app/part{}/unit{n}.py", n % 10), format!("class Unit{n}:\n{methods}"));
        }
        project
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn git(&self, args: &[&str]) {
        let settings = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgSign=false"];
        let output = Command::new("git").current_dir(&self.root).args(settings).args(args).output().unwrap();
        assert!(output.status.success(), "git {args:?}: {}", String::from_utf8_lossy(&output.stderr));
    }

    pub fn commit(&self) {
        self.git(&["init"]);
        self.git(&["add", "."]);
        self.git(&["commit", "--message=change"]);
    }

    pub fn request(&self) -> Request {
        let cache_dir = self.scratch.path().join("cache");
        Request {
            root: self.root.clone(),
            cache_dir,
            tokens: 4000,
            ignore_dirs: Vec::new(),
            unlisted: ["AGENTS.md", "CLAUDE.md", "GEMINI.md"].map(Into::into).into(),
            focus: map::Focus::default(),
            deny: Vec::new(),
            patience: None,
        }
    }

    pub fn map(&self) -> Map {
        build(&self.request())
    }

    pub fn text(&self) -> String {
        self.map().text
    }

    pub fn files(&self) -> Vec<String> {
        files(&self.root, &[])
    }
}

pub fn build(request: &Request) -> Map {
    map::build(request, &Cancel::default()).unwrap()
}

pub fn files(root: &Path, ignore_dirs: &[String]) -> Vec<String> {
    let files = map::files(root, ignore_dirs, &Cancel::default()).unwrap();
    files.iter().map(|path| path.to_string_lossy().replace('\\', "/")).collect()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} is in:\n{text}");
    }
}
