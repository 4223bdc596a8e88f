//! A project under review, as one Neovim sees it.

use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use f1_core::base::task::Cancel;
use f1_core::review::{Agent, Choice, Entry, Name, Outcome, Review, Scope, Summary};

use crate::tree::Tree;

pub const TEXT: &str = "one\ntwo\nthree\nfour\nfive\n";

pub fn repository(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::with(files);
    tree.commit();
    tree
}

pub fn agent(name: &str) -> Agent {
    Agent { id: format!("id of {name}"), name: name.to_owned() }
}

pub fn go() -> Cancel {
    Cancel::default()
}

pub fn name(path: impl AsRef<Path>) -> Name {
    path.as_ref().as_os_str().as_encoded_bytes().into()
}

pub fn session(name: &str) -> Scope {
    Scope::Session(agent(name).id)
}

pub fn turn(name: &str) -> Scope {
    Scope::Turn(agent(name).id)
}

/// Waits until a new file's time is later than `moment`. Files get theirs from a coarser clock.
pub fn wait_for_the_file_clock(tree: &Tree, moment: SystemTime) {
    let probe = || tempfile::tempfile_in(&tree.outside).unwrap().metadata().unwrap().modified().unwrap();
    while probe() <= moment {
        std::thread::sleep(Duration::from_millis(1));
    }
}

pub struct Checkpoint {
    pub review: Review,
    /// Everybody's changes since it was taken.
    pub scope: Scope,
}

/// Begins a session with a name of its own.
pub fn take(tree: &Tree) -> Checkpoint {
    Checkpoint::begin(tree, &format!("{:?}", SystemTime::now()))
}

impl Checkpoint {
    pub fn begin(tree: &Tree, name: &str) -> Self {
        Self::begin_at(&tree.state, &tree.root, name, SystemTime::now()).unwrap()
    }

    pub fn begin_at(state: &Path, root: &Path, name: &str, moment: SystemTime) -> Result<Self> {
        let review = Review::open(state, root)?;
        review.begin(&agent(name), moment, &go())?;
        Ok(Self { review, scope: Scope::Project(vec![agent(name).id]) })
    }

    pub fn start(&self, name: &str) {
        self.review.turn_started(&agent(name), SystemTime::now(), &go()).unwrap();
    }

    pub fn end(&self, name: &str) -> Summary {
        self.review.turn_ended(&agent(name), SystemTime::now(), &go()).unwrap().unwrap()
    }

    pub fn turn(&self, name: &str, work: impl FnOnce()) -> Summary {
        self.start(name);
        work();
        self.end(name)
    }

    pub fn entries(&self, scope: &Scope) -> Vec<Entry> {
        self.review.look(&go()).unwrap();
        self.review.list(scope, &[], &go()).unwrap()
    }

    /// Each entry as `who: path:line what +added-removed`.
    pub fn blamed(&self, scope: &Scope) -> Vec<String> {
        let line = |Entry { who, path, line, what, added, removed, .. }| {
            format!("{who}: {path}:{line} {}", format!("{what} +{added}-{removed}").trim())
        };
        self.entries(scope).into_iter().map(line).collect()
    }

    pub fn reject(&self, scope: &Scope, choice: Choice) -> Result<Outcome> {
        self.review.reject(scope, &choice, &[], &go())
    }

    pub fn reject_entries(&self, entries: &[Entry]) -> Result<Outcome> {
        let chosen = entries.iter().map(|entry| (entry.path.clone(), entry.key.clone()));
        self.reject(&self.scope, Choice::Entries(chosen.collect()))
    }

    /// Rejects every change to `path`.
    pub fn restore(&self, path: &str) -> Result<Outcome> {
        let mut entries = self.entries(&self.scope);
        entries.retain(|entry| entry.path == path);
        assert_ne!(entries, []);
        self.reject_entries(&entries)
    }

    pub fn undo(&self) -> Result<Outcome> {
        self.review.undo(&[], &go())
    }
}

/// Each changed file as `path what`, then `line:+added-removed` for each of its hunks.
pub fn listed(checkpoint: &Checkpoint) -> Vec<String> {
    let entries = checkpoint.entries(&checkpoint.scope);
    let files = entries.chunk_by(|one, other| one.path == other.path).map(|entries| {
        let hunks = entries.iter().filter(|entry| entry.added + entry.removed > 0);
        let hunks = hunks.map(|hunk| format!(" {}:+{}-{}", hunk.line, hunk.added, hunk.removed));
        format!("{} {}", entries[0].path, entries[0].what).trim_end().to_owned() + &hunks.collect::<String>()
    });
    files.collect()
}

/// What the review shows beside the changed file `path`.
pub fn earlier(checkpoint: &Checkpoint, path: impl AsRef<Path>) -> String {
    checkpoint.review.look(&go()).unwrap();
    let sides = checkpoint.review.sides(&checkpoint.scope, &name(path), &go()).unwrap().unwrap();
    String::from_utf8(sides.earlier).unwrap()
}

/// The sizes of the stored copies, smallest first.
pub fn copies(tree: &Tree) -> Vec<u64> {
    let entries = walkdir::WalkDir::new(tree.state.join("review/1/objects")).into_iter().flatten();
    let mut sizes: Vec<_> = entries
        .filter(|entry| entry.file_type().is_file())
        .map(|file| file.metadata().unwrap().len())
        .collect();
    sizes.sort();
    sizes
}

/// Every entry outside `.git` with its kind, permissions and bytes: all that a rejection gives back.
pub fn contents(tree: &Tree) -> Vec<String> {
    let walk = walkdir::WalkDir::new(&tree.root).min_depth(1).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| entry.file_name() != ".git").flatten().map(|entry| {
        let (path, metadata) = (entry.path(), entry.path().symlink_metadata().unwrap());
        let bytes = if metadata.is_file() { std::fs::read(path).unwrap() } else { Vec::new() };
        format!("{path:?} {:?} {:?} {}", metadata.permissions(), path.read_link().ok(), bytes.escape_ascii())
    });
    entries.collect()
}
