//! Runs git so that it writes nothing and starts nothing that a repository names.
//!
//! The commands used (`ls-files`, `ls-tree`, `show` of blobs) read no file's content from the work
//! tree and run no hook or filter. What remains, a file monitor and a fetch, is turned off here.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::safe;
use crate::base::process;
use crate::base::task::Cancel;

/// Git waits for ever on a `.gitignore` that is a FIFO.
const TIME_LIMIT: Duration = Duration::from_secs(60);
const CLEANUP_TIME_LIMIT: Duration = Duration::from_secs(1);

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
        let top = folder.ancestors().find(|top| safe::is_present(&top.join(".git")))?;
        Some(Self { folder: folder.to_owned(), top: top.to_owned() })
    }

    /// Whether git has `path` in its index. No answer in time counts as no.
    pub fn tracks(&self, path: &Path) -> bool {
        let arguments = ["--literal-pathspecs", "ls-files", "--", &path.to_string_lossy()];
        self.run_within(CLEANUP_TIME_LIMIT, &arguments, &Cancel::default())
            .is_ok_and(|listed| !listed.is_empty())
    }

    pub fn run(&self, arguments: &[&str], cancel: &Cancel) -> Result<Vec<u8>> {
        self.run_within(TIME_LIMIT, arguments, cancel)
    }

    fn run_within(&self, limit: Duration, arguments: &[&str], cancel: &Cancel) -> Result<Vec<u8>> {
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

        let failed = || format!("F1 needs git for this, and it failed in {}", self.folder.display());
        let output = process::run(&mut command, limit, cancel).with_context(failed)?;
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
