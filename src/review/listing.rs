//! The files that a review covers: those that git doesn't ignore, in the project and the repositories
//! inside it.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::blobs::{self, Blob};
use super::version::{Name, name_of, path_of, within};
use crate::base::git::Git;
use crate::base::listing::Listing;
use crate::base::safe;
use crate::base::task::Cancel;

const TIME_LIMIT: Duration = Duration::from_secs(60);

pub struct Listed {
    pub files: Vec<Name>,
    /// Each with its folder's name. The project's own is the first.
    pub repositories: Vec<(Name, Git)>,
}

pub fn repository(root: &Path) -> Result<Git> {
    Git::at(root).with_context(|| format!("Review needs git, and {} is in no repository", root.display()))
}

/// Whether a file that no snapshot has seen would be listed.
pub fn covers(root: &Path, name: &Name, cancel: &Cancel) -> bool {
    let full = root.join(path_of(name));
    let is_in_worktree = |git: &Git| git.top() != root && git.top().starts_with(root) && is_linked(git);
    let Some(git) = full.parent().and_then(Git::at).filter(|git| !is_in_worktree(git)) else { return false };
    let asked = [b"./", full.file_name().unwrap_or_default().as_encoded_bytes(), b"\0"].concat();
    let answer = git.call(["check-ignore", "-z", "--stdin"]).input(&asked).output(cancel);
    !name.split_str("/").any(|part| part == b".git")
        && answer.is_ok_and(|answer| answer.status.code() == Some(1))
}

/// A linked worktree inside the project is another checkout that happens to lie there.
fn is_linked(git: &Git) -> bool {
    git.own_dir() != git.common_dir()
}

impl Listed {
    pub fn of(root: &Path, cancel: &Cancel) -> Result<Self> {
        let mut listed = Self { files: Vec::new(), repositories: Vec::new() };
        listed.add(root, Path::new(""), repository(root)?, cancel)?;
        Ok(listed)
    }

    fn add(&mut self, root: &Path, folder: &Path, git: Git, cancel: &Cancel) -> Result<()> {
        let (listing, prefix) = (Listing::of_git(&git, TIME_LIMIT, cancel)?, name_of(folder));
        self.files.extend(listing.files.iter().map(|file| within(&prefix, &name_of(&file.path))));
        self.repositories.push((prefix, git));

        for inner in
            listing.repositories.iter().map(|inner| folder.join(inner)).filter(|inner| inner != folder)
        {
            let full = root.join(&inner);
            let is_real = safe::resolve(root, &inner).is_ok_and(|real| real == inner);
            let is_part = |git: &Git| is_real && git.top() == full && !is_linked(git);
            if let Some(git) = Git::at(&full).filter(is_part) {
                // A broken submodule costs only its own files.
                self.add(root, &inner, git, cancel).or_else(|_| cancel.check())?;
            }
        }
        Ok(())
    }

    /// The files and folders at which git's ignore rules stop.
    pub fn ignored(&self, cancel: &Cancel) -> FxHashSet<Name> {
        let arguments = ["ls-files", "-z", "--others", "--exclude-standard", "--ignored", "--directory"];
        let mut ignored = FxHashSet::default();
        for (prefix, git) in &self.repositories {
            let output = git.run(&arguments, cancel).unwrap_or_default();
            let names = output.split_str("\0").filter(|name| !name.is_empty());
            ignored.extend(names.map(|name| within(prefix, name.strip_suffix(b"/").unwrap_or(name))));
        }
        ignored
    }

    /// The blobs of the repositories from the one at `first` on.
    pub fn committed(&self, first: usize, cancel: &Cancel) -> FxHashMap<Name, Blob> {
        self.repositories[first..]
            .iter()
            .flat_map(|(prefix, git)| blobs::committed(git, prefix, cancel))
            .collect()
    }
}
