//! What a project's files held at one moment, and what has changed since: the core of `:F1 review`.
//!
//! A checkpoint is a stamp of every file that git does not ignore, and a note of where its bytes can
//! be found again. For most files that is a blob of the current commit, so only changed and
//! untracked files are copied. Git is only ever asked to list and to print. It writes nothing and
//! converts nothing, so the index, refs and objects stay as they are and no filter runs. Since files
//! are compared with files, it doesn't matter what is committed, reset or checked out later.
//!
//! The copies are in one file in the state folder that has no name, so the operating system frees it
//! when the checkpoint is dropped or Neovim dies.
//!
//! Limits: a file above [`MAX_FILE_BYTES`] has no hunks. Copies stop at [`MAX_COPIED_BYTES`],
//! smallest files first. A change to a file with no copy is listed, but its earlier self is an error.
//! So is that of a file whose blob git has since pruned.

mod blobs;
mod capture;
mod copies;
mod diff;
mod listing;
mod worktree;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use serde::Serialize;

use self::blobs::{Blob, Fetched};
use self::capture::{Entry, Source};
use self::copies::Copies;
pub use self::diff::Hunk;
use self::listing::{Detail, Listing};
use self::worktree::{Current, Worktree};
use crate::base::task::Cancel;
use crate::base::workers::{self, Priority};
use crate::base::{disk, notice};
use crate::workspace::{self, Version};

pub const MAX_FILE_BYTES: u64 = 4 * 1024 * 1024;
pub const MAX_COPIED_BYTES: u64 = 256 * 1024 * 1024;
/// Files compared in one go, which bounds the memory and git's command line.
const BATCH: usize = 128;

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Added,
    Modified,
    Deleted,
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct FileChange {
    /// Relative to the root.
    pub path: PathBuf,
    pub kind: Kind,
    /// It can't be compared by lines: it is not text, is too large, or has no copy.
    pub binary: bool,
    /// Empty if it is binary, an empty file, or only changed its mode.
    pub hunks: Vec<Hunk>,
}

/// May be shared between threads.
pub struct Checkpoint {
    worktree: Worktree,
    taken: SystemTime,
    entries: HashMap<PathBuf, Entry>,
    /// The files and folders that git ignored. They don't become new by a change of `.gitignore`.
    ignored: HashSet<PathBuf>,
    copies: Copies,
}

impl Checkpoint {
    /// `state_dir` is the one that leases use: their journal says what is F1's.
    pub fn take(state_dir: &Path, root: &Path, cancel: &Cancel) -> Result<Self> {
        let take = || {
            let taken = SystemTime::now();
            let worktree = Worktree::new(state_dir, root)?;
            let listing = Listing::of(&worktree.root, Detail::Blobs, cancel)?;
            let copies = disk::create_private_folder(state_dir).and_then(|()| Copies::new(state_dir));
            let mut copies = copies.with_context(|| format!("F1 cannot write in {}", state_dir.display()))?;
            let entries = capture::all(&worktree, listing.files, &mut copies, cancel)?;
            Ok(Self { worktree, taken, entries, ignored: listing.ignored, copies })
        };
        // Not at a low priority: what changes before it is done is missing from the review.
        workers::run(Priority::Normal, take)?.map_err(notice::finish)
    }

    /// Every file that differs from the checkpoint, sorted by path.
    pub fn changes(&self, cancel: &Cancel) -> Result<Vec<FileChange>> {
        workers::run(Priority::Normal, || self.compare_all(cancel))?.map_err(notice::finish)
    }

    fn compare_all(&self, cancel: &Cancel) -> Result<Vec<FileChange>> {
        let listed = Listing::of(&self.worktree.root, Detail::Names, cancel)?.files;
        let new = listed.keys().filter(|path| !self.entries.contains_key(*path) && !self.was_ignored(path));
        let touched = self.entries.par_iter().filter(|(path, entry)| {
            !cancel.is_cancelled() && (entry.racy || self.worktree.stamp(path) != Some(entry.stamp))
        });
        let mut suspects: Vec<&PathBuf> = touched.map(|(path, _)| path).collect();
        suspects.extend(new);
        suspects.sort();

        let mut changes = Vec::new();
        for batch in suspects.chunks(BATCH) {
            let wanted = batch.iter().filter_map(|path| self.entries.get(*path)?.source.blob());
            let fetched = blobs::fetch(wanted.filter(|blob| blob.size <= MAX_FILE_BYTES), cancel);
            cancel.check()?;
            let compared = batch.par_iter().filter_map(|path| self.compare(path, &fetched).transpose());
            changes.extend(compared.collect::<Result<Vec<_>>>()?);
        }
        cancel.check()?;
        Ok(changes)
    }

    /// A folder is listed as ignored when all that it held was, so something new in it may not be.
    fn was_ignored(&self, path: &Path) -> bool {
        let is_old = || self.worktree.stamp(path).is_some_and(|stamp| stamp.modified < self.taken);
        self.ignored.contains(path)
            || (path.ancestors().any(|folder| self.ignored.contains(folder)) && is_old())
    }

    fn compare(&self, path: &Path, fetched: &Fetched) -> Result<Option<FileChange>> {
        let (entry, now) = (self.entries.get(path), self.worktree.read(path)?);
        let kind = match (entry, &now) {
            (None, None) => return Ok(None),
            (None, Some(_)) => Kind::Added,
            (Some(_), None) => Kind::Deleted,
            (Some(_), Some(_)) => Kind::Modified,
        };
        let before = entry.map_or(Some(Vec::new()), |entry| self.bytes_of(entry, fetched).ok());
        let (after, on_disk) = match &now {
            None => (Some(&[][..]), None),
            Some(Current { bytes, on_disk, .. }) => (bytes.as_deref(), on_disk.as_deref()),
        };
        let versions = before.as_deref().zip(after);

        if let (Some(entry), Some(now)) = (entry, &now) {
            let same_bytes = versions.map_or(entry.stamp == now.stamp, |(before, after)| before == after);
            if same_bytes && entry.stamp.is_same_kind(&now.stamp) {
                return Ok(None);
            }
        }
        let hunks = versions.and_then(|(before, after)| diff::hunks(before, after, on_disk));
        Ok(Some(FileChange {
            path: path.to_owned(),
            kind,
            binary: hunks.is_none(),
            hunks: hunks.unwrap_or_default(),
        }))
    }

    fn bytes_of(&self, entry: &Entry, fetched: &Fetched) -> Result<Vec<u8>> {
        let from_git = |blob: &Blob| fetched.get(&blob.id).context("git no longer has it");
        match &entry.source {
            Source::Blob(blob) => from_git(blob).cloned(),
            Source::BlobWithCrlf(blob) => from_git(blob).map(|bytes| capture::with_crlf(bytes)),
            Source::Copy(span) => Ok(self.copies.read(span)?),
            Source::Nowhere => bail!("it was too large to copy, or unreadable"),
        }
    }

    /// The bytes that `path` had in the work tree, without F1's, or `None` if it wasn't there.
    pub fn earlier(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        Ok(self.earlier_version(path)?.map(|version| version.bytes))
    }

    /// Like [`Checkpoint::earlier`], with the file's mode.
    pub fn earlier_version(&self, path: &Path) -> Result<Option<Version>> {
        let Some(entry) = self.entries.get(path) else { return Ok(None) };
        let fetched = blobs::fetch(entry.source.blob().into_iter(), &Cancel::default());
        let lost = || format!("F1 has no earlier version of {}", path.display());
        let bytes = self.bytes_of(entry, &fetched).with_context(lost).map_err(notice::finish)?;
        Ok(Some(Version { bytes, mode: entry.stamp.mode }))
    }

    /// Brings back the deleted file `path`.
    pub fn restore(&self, path: &Path) -> Result<()> {
        let absent = || notice::printable(&format!("{} was not there at the checkpoint.", path.display()));
        workspace::restore(&self.worktree.root, path, &self.earlier_version(path)?.with_context(absent)?)
    }
}
