//! A work tree's uncommitted changes, as text.

use std::path::Path;

use anyhow::{Context, Result};

use super::git::Git;
use super::task::Cancel;

/// The patch from the last commit to the work tree, staged or not, and then the names of new files.
pub fn uncommitted(folder: &Path, cancel: &Cancel) -> Result<Vec<u8>> {
    let git = Git::at(folder).with_context(|| format!("{} is in no git repository", folder.display()))?;
    let base = git.run(&["rev-parse", "--verify", "HEAD"], cancel);
    let base = base.or_else(|_| git.run(&["hash-object", "-t", "tree", "--stdin"], cancel))?;
    let base = String::from_utf8_lossy(&base);

    // Git would run the repository's filters on each changed file, unless each is turned off by name.
    let filters =
        git.run(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."], cancel).unwrap_or_default();
    let filters = String::from_utf8_lossy(&filters);
    let blanks: Vec<_> =
        filters.split_terminator('\0').map(|key| format!("--config-env={key}=NOTHING")).collect();
    let options = [
        "-c",
        "core.quotePath=false",
        "-c",
        "diff.autoRefreshIndex=false",
        "diff",
        "--no-color",
        "--no-ext-diff",
        "--no-textconv",
    ];
    let scope = ["--ignore-submodules=dirty", "--submodule=short", base.trim(), "--"];
    let mut text = git
        .call(blanks.iter().map(String::as_str).chain(options).chain(scope))
        .env("NOTHING", "")
        .run(cancel)?;

    let others = [
        "-c",
        "core.quotePath=false",
        "ls-files",
        "--others",
        "--exclude-standard",
        "--directory",
        "--no-empty-directory",
        "--full-name",
        ":/",
    ];
    for name in git.run(&others, cancel)?.split_inclusive(|&byte| byte == b'\n') {
        text.extend([b"Untracked: ", name].concat());
    }
    Ok(text)
}
