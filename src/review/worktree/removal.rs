//! Removes a worktree, but only one that holds nothing that would be lost with it.

use std::ffi::OsStr;
use std::fs;

use anyhow::{Context, Result};
use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

use super::{BASE, Base, Worktree, commit};
use crate::base::git::Git;
use crate::base::task::Cancel;
use crate::base::{disk, safe};
use crate::review::version::name_of;

/// Tools make these again. Others say so themselves, with a CACHEDIR.TAG.
const CACHES: [&str; 2] = ["node_modules", "__pycache__"];

#[derive(Debug, Default, Serialize)]
pub struct Removal {
    /// Ends the sentence "It stays, because".
    pub why_not: Option<String>,
    pub can_apply: bool,
    /// A branch that stays without its worktree, because it has commits.
    pub branch: Option<String>,
}

impl Worktree {
    pub fn remove(&self, cancel: &Cancel) -> Result<Removal> {
        let (base, own) = self.existing()?;
        let (why_not, can_apply) = match own.changes(&base.files, cancel)?.len() {
            0 => (self.other_work(&base, cancel)?, false),
            1 => (Some("a file has changes that are not applied".to_owned()), true),
            count => (Some(format!("{count} files have changes that are not applied")), true),
        };
        let branch = if why_not.is_none() { self.discard(base)? } else { None };
        Ok(Removal { why_not, can_apply, branch })
    }

    /// What the worktree holds that an apply doesn't bring home.
    fn other_work(&self, base: &Base, cancel: &Cancel) -> Result<Option<String>> {
        let git = Git::at(&self.root)
            .filter(|git| git.top() == self.root)
            .context("The worktree has lost its .git")?;
        let is_on_branch = git.call(["symbolic-ref", "--quiet", "HEAD"]).output(cancel)?.status.success();
        if base.had_conflicts {
            return Ok(Some(
                "its last apply had conflicts. Once they are resolved, applying it again removes it".into(),
            ));
        } else if safe::is_present(&git.own_dir().join("locked")) {
            return Ok(Some("it is locked".into()));
        } else if !is_on_branch && commit(&git, "HEAD", cancel)? != base.start {
            return Ok(Some("its commit is on no branch".into()));
        }
        let is_cache = |entry: &DirEntry| {
            let is_named = CACHES.iter().any(|name| entry.file_name() == *name);
            entry.file_type().is_dir() && (is_named || safe::is_present(&entry.path().join("CACHEDIR.TAG")))
        };
        for entry in WalkDir::new(&self.root).min_depth(1).into_iter().filter_entry(|entry| !is_cache(entry))
        {
            let entry = entry?;
            let name = name_of(entry.path().strip_prefix(&self.root)?);
            if !entry.file_type().is_dir() && name != ".git" && !base.files.contains_key(&name) {
                return Ok(Some(format!(
                    "it holds {name}, which git ignores. `git worktree remove --force` discards it"
                )));
            }
        }
        cancel.check().map(|()| None)
    }

    /// Removes the worktree whatever it holds, and its branch unless that has commits. Returns a branch
    /// that stays. Each step can be done twice, so whoever finds this cut short can finish it.
    pub(super) fn discard(&self, base: Base) -> Result<Option<String>> {
        let (base, cancel) =
            (Base { is_whole: false, files: Default::default(), ..base }, &Cancel::default());
        self.save(&base)?;
        if safe::is_present(&self.root) {
            fs::remove_dir_all(&self.root)
                .with_context(|| format!("F1 cannot remove {}", self.root.display()))?;
        }
        // It fails where git never got to know of the worktree.
        let words = ["worktree", "remove", "--force", "--force"].map(OsStr::new);
        self.git.call(words.into_iter().chain([self.root.as_os_str()])).output(cancel)?;

        let branch = format!("refs/heads/{}", base.branch);
        let is_checked_out = |list: Vec<u8>| {
            list.split(|&byte| byte == b'\n').any(|row| row == format!("branch {branch}").as_bytes())
        };
        let tip = commit(&self.git, &branch, cancel)?;
        let is_spare =
            tip == base.start && !is_checked_out(self.git.run(&["worktree", "list", "--porcelain"], cancel)?);
        if let Some(tip) = tip.as_ref().filter(|_| is_spare) {
            self.git.run(&["update-ref", "-d", &branch, tip], cancel)?;
        }
        disk::remove_file(&self.store.join(BASE))?;
        Ok((tip.is_some() && !is_spare).then_some(base.branch))
    }
}
