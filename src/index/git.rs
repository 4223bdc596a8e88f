//! Asks git about the project, without running anything that the repository's config names.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::deadline::{Deadline, Step};
use super::file::read_text;
use crate::base::process;

/// The longest that even a patient build waits for one git command.
const LIMIT: Duration = Duration::from_secs(10);

const OVERRIDES: [&str; 4] =
    ["core.fsmonitor=false", "log.showSignature=false", "log.showRoot=false", "safe.bareRepository=explicit"];

/// Set when Neovim runs as git's editor or from a hook, perhaps for another repository.
const INHERITED: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

/// The top folder of the work tree that holds `root`.
pub fn top(root: &Path) -> Option<&Path> {
    root.ancestors().find(|folder| folder.join(".git").symlink_metadata().is_ok())
}

/// The git folder that all the work trees of a repository share. Found without git, which may be absent.
pub fn common_dir(top: &Path) -> PathBuf {
    let follow = |from: &Path, file: &str| {
        let text = read_text(&from.join(file))?;
        Some(from.join(text.trim_start_matches("gitdir:").trim()))
    };
    let own = follow(top, ".git").unwrap_or_else(|| top.join(".git"));
    follow(&own, "commondir").unwrap_or(own)
}

/// What `git ARGS` prints. `None` if there is no git or no repository, or if git fails or is late.
pub fn output(root: &Path, args: &[&str], step: Step, deadline: &Deadline) -> Option<String> {
    top(root)?;
    let mut git = Command::new("git");
    git.args(["--no-pager", "--no-optional-locks", "--no-replace-objects", "-C"]).arg(root);
    git.args(OVERRIDES.iter().flat_map(|setting| ["-c", setting])).args(args);
    // A partial clone would fetch what it lacks, through a command of its own choice.
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
    for name in INHERITED {
        git.env_remove(name);
    }

    let limit = deadline.left(step).map_or(LIMIT, |left| left.min(LIMIT));
    let output = process::run(&mut git, limit, deadline.cancel).inspect_err(|_| {
        deadline.passed(step); // Marks the map as partial, if that was the cause.
    });
    let output = output.ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}
