//! Makes a worktree that holds what the user has now, staged and unstaged changes included.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::checkout::{Checkout, Read, State, settled};
use super::{Base, Worktree, commit};
use crate::base::disk::{self, Access};
use crate::base::git::Git;
use crate::base::safe;
use crate::base::task::Cancel;
use crate::review::version::{Id, Name, path_of};
use crate::workspace::FileMode;

impl Worktree {
    /// The worktree's root. It is made unless it is there. Of the files that git ignores it gets only
    /// those in `also`. With `any_branch`, a name that a branch has is no reason to refuse.
    pub fn open(&self, also: &[Name], any_branch: bool, cancel: &Cancel) -> Result<PathBuf> {
        match self.load()? {
            Some(base) if base.is_whole && self.root.is_dir() => return Ok(self.root.clone()),
            Some(base) => drop(self.discard(base)?),
            None => {}
        }
        ensure!(
            !safe::is_present(&self.root),
            "{} is in the way, and F1 didn't make it",
            self.root.display()
        );
        let (name, branch) = (self.name.clone(), self.free_branch(any_branch, cancel)?);
        let mut base = Base { name, branch, start: commit(&self.git, "HEAD", cancel)?, ..Base::default() };
        self.save(&base)?;
        if let Err(error) = self.make(&mut base, also, cancel) {
            // What can't be removed now, the next `open` removes.
            let _ = self.discard(base);
            return Err(error);
        }
        Ok(self.root.clone())
    }

    fn free_branch(&self, any_branch: bool, cancel: &Cancel) -> Result<String> {
        let (mut branch, mut number) = (self.name.clone(), 1);
        while commit(&self.git, &format!("refs/heads/{branch}"), cancel)?.is_some() {
            ensure!(
                any_branch,
                "There is already a branch named {branch}, and F1 won't touch it. Take another name"
            );
            number += 1;
            branch = format!("{}-{number}", self.name);
        }
        Ok(branch)
    }

    fn make(&self, base: &mut Base, also: &[Name], cancel: &Cancel) -> Result<()> {
        let how = if base.start.is_some() { "--no-checkout" } else { "--orphan" };
        let words = ["worktree", "add", "--quiet", how, "-b", &base.branch].map(OsStr::new);
        let start = base.start.iter().map(OsStr::new);
        self.git.call(words.into_iter().chain([self.root.as_os_str()]).chain(start)).run(cancel)?;

        let mut names = self.home.names(cancel)?;
        names.extend(also.iter().cloned());
        let committed = self.committed(base, cancel)?;
        let copy = |name: Name| {
            cancel.check()?;
            let Some(read) = self.home.read(&name)? else { return Ok(None) };
            let full = self.root.join(path_of(&name));
            write(&self.home.0.full(&name), &full, &read)
                .with_context(|| format!("F1 cannot write {}", full.display()))?;
            if !committed.contains(&read.state.id) {
                self.keep(&read.state, read.bytes.as_deref())?;
            }
            Ok(Some((name, read.state)))
        };
        base.files =
            names.into_par_iter().filter_map(|name| copy(name).transpose()).collect::<Result<_>>()?;
        self.copy_index(cancel)?;

        let own = Checkout::new(&self.state_dir, &self.root)?;
        base.files.par_iter_mut().for_each(|(name, state): (_, &mut State)| {
            state.stamp = own.0.stamp(name).as_ref().and_then(settled);
        });
        base.is_whole = true;
        self.save(base)
    }

    /// The blobs of the first commit, which the branch keeps alive. The folders of its submodules are made meanwhile.
    fn committed(&self, base: &Base, cancel: &Cancel) -> Result<FxHashSet<Id>> {
        let Some(start) = &base.start else { return Ok(FxHashSet::default()) };
        let tree = self.git.run(&["ls-tree", "-r", "-z", start], cancel)?;
        let mut ids = FxHashSet::default();
        // Each is `mode type id<tab>name`.
        for (fields, name) in tree.split_str("\0").filter_map(|record| record.split_once_str("\t")) {
            let (id, path) = (fields.rsplit_str(" ").next().unwrap_or_default(), path_of(name));
            ids.extend(id.to_str().ok().and_then(Id::parse));
            let is_folder =
                || self.home.root().join(&path).symlink_metadata().is_ok_and(|entry| entry.is_dir());
            let is_real = || safe::resolve(self.home.root(), &path).is_ok_and(|real| real == path);
            if fields.starts_with(b"160000") && safe::is_plain(&path) && is_folder() && is_real() {
                fs::create_dir_all(self.root.join(path))?;
            }
        }
        Ok(ids)
    }

    /// The index is copied, so that what is staged stays so, and a sparse checkout stays sparse.
    fn copy_index(&self, cancel: &Cancel) -> Result<()> {
        let git = Git::at(&self.root).context("git made no worktree")?;
        for entry in fs::read_dir(self.git.own_dir())?.flatten() {
            let name = entry.file_name();
            if name == "index" || name.as_encoded_bytes().starts_with(b"sharedindex.") {
                fs::copy(entry.path(), git.own_dir().join(name))?;
            }
        }
        // Git must learn the new files' times, or each `git status` would read them all. It would run
        // their filters to do so, unless each is turned off by its name.
        let keys =
            git.call(["config", "-z", "--name-only", "--get-regexp", r"^filter\."]).output(cancel)?.stdout;
        let Some(keys) = keys.to_str().ok().filter(|keys| !keys.contains('=')) else { return Ok(()) };
        let off = keys.split_terminator('\0').flat_map(|key| ["-c".to_owned(), format!("{key}=")]);
        let refresh =
            ["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"].map(String::from);
        git.call(off.chain(refresh)).output(cancel).map(drop)
    }
}

fn write(source: &Path, full: &Path, Read { state, bytes, .. }: &Read) -> io::Result<()> {
    fs::create_dir_all(full.parent().unwrap_or(full))?;
    match (state.mode, bytes) {
        (FileMode::Link, Some(target)) => crate::workspace::link(path_of(target), full),
        (_, Some(bytes)) => {
            let mut file = disk::options(Access::Usual).create_new(true).open(full)?;
            file.write_all(bytes)?;
            file.set_permissions(source.metadata()?.permissions())
        }
        (_, None) => fs::copy(source, full).map(drop),
    }
}
