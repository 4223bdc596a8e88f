//! The journal: what F1 has changed in one project, and what was there before. A change is in it,
//! on disk, before it is made; so undoing must cope with a change that never happened.
//!
//! It is one JSON object, replaced whole. Backups are inside it, so the two cannot disagree. Format 2
//! adds the exclusion, and a journal without one is still saved as format 1.
//!
//! ```text
//! { "format": 1, "root": BYTES, "token": "…", "reserved": [NAME…], "changes": [CHANGE…] }
//!
//! CHANGE, oldest first, with "path" relative to the root and free of links:
//!   { "kind": "folder", "path": BYTES }
//!   { "kind": "file",   "path": BYTES, "pristine": BYTES or null, "written": [BYTES…],
//!     "modified": TIME }
//!   { "kind": "lines",  "path": BYTES, "pristine": BYTES or null,
//!     "addition": { "lines": ["…"…], "had_whole": N, "had_each": [N…] } }
//! and with the absolute path of git's `info/exclude`:
//!   { "kind": "exclusion", "path": BYTES, "addition": {…}, "made_file": BOOL, "made_folder": BOOL }
//!
//! BYTES: a string if they are UTF-8, else a list of numbers
//! TIME:  { "secs_since_epoch": N, "nanos_since_epoch": N }
//! ```
//!
//! Every later format keeps `format` and `root`, so that this release can say what it leaves alone.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::addition::{Addition, Insertion};
use crate::base::git::Git;
use crate::base::paths::{self, Bytes};
use crate::base::safe;

const FORMAT: u32 = 2;
/// Git's list of ignored files that is never committed, from the repository's git folder.
pub const PRIVATE_LIST: &str = "info/exclude";
pub const TEMP_SUFFIX: &str = ".f1-tmp";

#[derive(Deserialize, Serialize)]
pub struct Journal {
    format: u32,
    #[serde(with = "paths")]
    pub root: PathBuf,
    /// Random, and part of temporary names, so that none is the name of a user's file.
    token: String,
    /// Names that F1 must not make, since they would hide the user's file from a running agent.
    pub reserved: Vec<String>,
    pub changes: Vec<Change>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Change {
    #[serde(with = "paths")]
    pub path: PathBuf,
    #[serde(flatten)]
    pub kind: Kind,
}

/// `pristine` is what the file held before, or `None` if F1 made it.
#[derive(Clone, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Kind {
    Folder,
    /// F1 wrote the whole file. It holds one of `written`, unless someone has changed it.
    File {
        pristine: Option<Bytes>,
        written: Vec<Bytes>,
        /// The time that F1 gave a file that it made. Any other shows that someone has written it.
        modified: SystemTime,
    },
    Lines {
        pristine: Option<Bytes>,
        addition: Addition,
    },
    /// Patterns in git's private list, which is outside the root of a subfolder or a linked work tree.
    Exclusion {
        addition: Addition,
        made_file: bool,
        made_folder: bool,
    },
}

/// The part that all formats share.
#[derive(Deserialize)]
pub struct Header {
    format: u32,
    #[serde(with = "paths")]
    pub root: PathBuf,
}

impl Journal {
    pub fn new(root: &Path) -> Self {
        let token = format!("{:016x}", RandomState::new().hash_one(root));
        Self { format: 1, root: root.to_owned(), token, reserved: Vec::new(), changes: Vec::new() }
    }

    /// `file` is where `json` came from, for the messages.
    pub fn parse(json: &[u8], file: &Path) -> Result<Self> {
        let damaged = || format!("The journal {} is damaged; delete it to go on", file.display());
        let Header { format, root } = serde_json::from_slice(json).with_context(damaged)?;
        ensure!(
            format <= FORMAT,
            "A newer F1 left changes in {} (journal format {format}), so update F1 to clean up there",
            root.display()
        );
        let journal: Self = serde_json::from_slice(json).with_context(damaged)?;
        let is_in_place = |change: &Change| match change.kind {
            Kind::Exclusion { .. } => change.path.ends_with(PRIVATE_LIST),
            _ => safe::is_plain(&change.path),
        };
        ensure!(journal.changes.iter().all(is_in_place), damaged());
        Ok(journal)
    }

    pub fn push(&mut self, change: Change) {
        if matches!(change.kind, Kind::Exclusion { .. }) {
            self.format = FORMAT;
        }
        self.changes.push(change);
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// Whether `pattern` has been added to git's private list.
    pub fn excludes(&self, pattern: &str) -> bool {
        self.changes.iter().any(
            |change| matches!(&change.kind, Kind::Exclusion { addition, .. } if addition.has_line(pattern)),
        )
    }

    /// The names under which `file` may be written before it is renamed, best first. Git never looks
    /// in its own folder, but that can be on another filesystem.
    pub fn temps_for(&self, file: &Path) -> Vec<PathBuf> {
        let name = format!(".{}{TEMP_SUFFIX}", self.token);
        let git_dir = Git::real_at(&self.root).map(|git| git.own_dir());
        git_dir.map(|dir| dir.join(&name)).into_iter().chain([file.with_file_name(&name)]).collect()
    }

    /// Absolute, each once.
    pub fn paths(&self) -> Vec<PathBuf> {
        let mut paths: Vec<_> = self.changes.iter().map(|change| self.root.join(&change.path)).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    pub fn insertions(&self) -> Vec<Insertion> {
        let mut insertions: Vec<Insertion> = Vec::new();
        for change in &self.changes {
            let Kind::Lines { pristine, addition } = &change.kind else { continue };
            let path = self.root.join(&change.path);
            match insertions.iter_mut().find(|insertion| insertion.path == path) {
                Some(insertion) => insertion.additions.push(addition.clone()),
                None => {
                    let (created, additions) = (pristine.is_none(), vec![addition.clone()]);
                    insertions.push(Insertion { path, created, additions });
                }
            }
        }
        insertions
    }
}
