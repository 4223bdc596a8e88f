//! The one way to run git: it starts no program that a repository's config or hooks name, and takes
//! no optional lock.
//!
//! One thing is left to callers. Git runs a repository's filters when it reads or writes the content
//! of a file in the work tree (`status`, `diff`, `add`, `checkout`), and no setting turns them all off.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::task::Cancel;
use super::{paths, process, safe};

/// Git waits for ever on a `.gitignore` that is a FIFO, so even a patient call has a limit.
const TIME_LIMIT: Duration = Duration::from_secs(60);

const OVERRIDES: [&str; 5] = [
    // Before 2.35 git took `false` for the name of a program.
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "log.showSignature=false",
    "log.showRoot=false",
    "safe.bareRepository=explicit",
];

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
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Git {
    folder: PathBuf,
    top: PathBuf,
}

impl Git {
    /// `None` outside a repository. Runs nothing, so it works where git is not installed.
    pub fn at(folder: &Path) -> Option<Self> {
        let top = folder.ancestors().find(|top| safe::is_present(&top.join(".git")))?;
        Some(Self { folder: folder.to_owned(), top: top.to_owned() })
    }

    /// Like [`Git::at`], but passes over a `.git` that is no repository, as git itself does.
    pub fn real_at(folder: &Path) -> Option<Self> {
        let mut candidates =
            folder.ancestors().map(|top| Self { folder: folder.to_owned(), top: top.to_owned() });
        candidates.find(|git| safe::is_present(&git.own_dir().join("HEAD")))
    }

    /// The top folder of the work tree.
    pub fn top(&self) -> &Path {
        &self.top
    }

    /// The git folder of this work tree alone, which holds its index.
    pub fn own_dir(&self) -> PathBuf {
        follow(&self.top, ".git").unwrap_or_else(|| self.top.join(".git"))
    }

    /// The git folder that all the work trees of the repository share.
    pub fn common_dir(&self) -> PathBuf {
        let own = self.own_dir();
        follow(&own, "commondir").unwrap_or(own)
    }

    /// What `git ARGUMENTS` prints. See [`Git::call`] for more than that.
    pub fn run(&self, arguments: &[&str], cancel: &Cancel) -> Result<Vec<u8>> {
        self.call(arguments).run(cancel)
    }

    pub fn call(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Call<'_> {
        let command = process::find("git").map(|program| {
            let mut command = Command::new(program);
            command.arg("-C").arg(&self.folder).arg("--no-pager");
            command.args(OVERRIDES.iter().flat_map(|setting| ["-c", setting])).args(arguments);
            for name in INHERITED {
                command.env_remove(name);
            }
            command.envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_NO_REPLACE_OBJECTS", "1")]);
            // The repository's `core.worktree` could name any folder.
            command.env("GIT_WORK_TREE", &self.top);
            // A partial clone would fetch what it lacks, through a command of its own choice.
            command.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "none")]);
            command
        });
        Call { folder: &self.folder, command, limit: TIME_LIMIT, input: &[] }
    }
}

/// The folder that the one-line file `name` in `folder` points at.
fn follow(folder: &Path, name: &str) -> Option<PathBuf> {
    let line = safe::read(&folder.join(name), 4096).ok()??;
    Some(folder.join(paths::from_bytes(line.strip_prefix(b"gitdir:").unwrap_or(&line).trim_ascii())))
}

/// One run of git, before it starts.
#[must_use]
pub struct Call<'a> {
    folder: &'a Path,
    command: Result<Command>,
    limit: Duration,
    input: &'a [u8],
}

impl<'a> Call<'a> {
    /// Past `limit` git is killed, and the error is a [`process::TimedOut`].
    pub fn within(self, limit: Duration) -> Self {
        Self { limit, ..self }
    }

    /// Git's standard input.
    pub fn input(self, input: &'a [u8]) -> Self {
        Self { input, ..self }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        if let Ok(command) = &mut self.command {
            command.env(name, value);
        }
        self
    }

    /// Git's output, whatever its exit status.
    pub fn output(self, cancel: &Cancel) -> Result<Output> {
        let Self { folder, command, limit, input } = self;
        let output = command.and_then(|mut command| process::feed(&mut command, input, limit, cancel));
        output.with_context(|| failed_in(folder))
    }

    /// What git prints. An exit status other than 0 is an error that quotes git's complaint.
    pub fn run(self, cancel: &Cancel) -> Result<Vec<u8>> {
        let folder = self.folder;
        let Output { status, stdout, stderr } = self.output(cancel)?;
        let complaint = String::from_utf8_lossy(&stderr);
        ensure!(
            status.success(),
            "{}: {}",
            failed_in(folder),
            complaint.lines().next().unwrap_or("no message")
        );
        Ok(stdout)
    }
}

fn failed_in(folder: &Path) -> String {
    format!("This needs git, and it failed in {}", folder.display())
}
