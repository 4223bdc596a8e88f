//! Runs git so that it writes nothing and starts nothing that a repository names.
//!
//! The commands used (`ls-files`, `ls-tree`, `show` of blobs) read no file's content from the work
//! tree and run no hook or filter. What remains, a file monitor and a fetch, is turned off here.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::process;
use crate::task::Cancel;
use crate::workspace::guard;

/// Git waits for ever on a `.gitignore` that is a FIFO.
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Neovim inherits these when git starts it as an editor, and they may name another repository.
const INHERITED: [&str; 10] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
];

/// Git, as run in one folder of a work tree. The paths that it lists are relative to that folder.
#[derive(Debug, Eq, Hash, PartialEq)]
pub struct Git {
    folder: PathBuf,
    top: PathBuf,
}

impl Git {
    /// `None` outside a repository.
    pub fn at(folder: &Path) -> Option<Self> {
        let top = folder.ancestors().find(|top| guard::is_present(&top.join(".git")))?;
        Some(Self { folder: folder.to_owned(), top: top.to_owned() })
    }

    pub fn run(&self, arguments: &[&str], cancel: &Cancel) -> Result<Vec<u8>> {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.folder).args(["--no-pager", "-c", "core.fsmonitor="]).args(arguments);
        for name in INHERITED {
            command.env_remove(name);
        }
        // The repository's `core.worktree` could name any folder.
        command.env("GIT_WORK_TREE", &self.top).envs([
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_NO_REPLACE_OBJECTS", "1"),
            ("GIT_NO_LAZY_FETCH", "1"),
            ("GIT_ALLOW_PROTOCOL", "none"),
        ]);

        let failed = || format!("Review needs git, which failed in {}", self.folder.display());
        let output = process::run(&mut command, TIME_LIMIT, cancel).with_context(failed)?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "{}: {}",
            failed(),
            complaint.lines().next().unwrap_or("no message")
        );
        Ok(output.stdout)
    }
}

#[derive(Clone)]
pub struct Blob {
    pub git: Arc<Git>,
    /// In hexadecimal.
    pub id: String,
    pub size: u64,
}

impl Blob {
    /// Always false in a SHA-256 repository, which only costs a copy.
    pub fn holds(&self, bytes: &[u8]) -> bool {
        bytes.len() as u64 == self.size && {
            let mut hash = sha1_smol::Sha1::from(format!("blob {}\0", bytes.len()));
            hash.update(bytes);
            hash.digest().to_string() == self.id
        }
    }
}

/// The bytes of blobs, by id.
pub type Fetched = HashMap<String, Vec<u8>>;

/// Leaves out the blobs that git no longer has.
pub fn print_blobs<'a>(blobs: impl Iterator<Item = &'a Blob>, cancel: &Cancel) -> Fetched {
    let mut by_repository: HashMap<&Git, HashMap<&str, &Blob>> = HashMap::new();
    for blob in blobs {
        by_repository.entry(&blob.git).or_default().insert(&blob.id, blob);
    }
    let groups = by_repository.into_values().map(|blobs| blobs.into_values().collect::<Vec<_>>());
    let printed = groups.flat_map(|group| {
        // One missing blob fails the whole command.
        let one_by_one =
            || group.iter().filter_map(|&blob| print_together(&[blob], cancel)).flatten().collect();
        print_together(&group, cancel).unwrap_or_else(one_by_one)
    });
    printed.collect()
}

/// `git show` prints blobs back to back, and their sizes tell them apart.
fn print_together(blobs: &[&Blob], cancel: &Cancel) -> Option<Fetched> {
    cancel.check().ok()?;
    let mut arguments = vec!["show", "--no-textconv", "--no-ext-diff"];
    arguments.extend(blobs.iter().map(|blob| blob.id.as_str()).chain(["--"]));
    let output = blobs.first()?.git.run(&arguments, cancel).ok()?;
    let mut rest = &output[..];
    let split =
        blobs.iter().map(|blob| Some((blob.id.clone(), rest.split_off(..blob.size as usize)?.to_vec())));
    split.collect::<Option<_>>().filter(|_| rest.is_empty())
}
