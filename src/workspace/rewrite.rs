//! Changes a user's file in place, and keeps its modification time.
//!
//! Renaming a new file over it would be atomic, but would lose its hard links, owner, ACL and
//! extended attributes. In place it can be torn, so both versions are first saved in the store:
//!
//! ```text
//! rewrite.json: { "path": BYTES, "modified": TIME, "before": BYTES, "after": BYTES }
//! ```
//!
//! Whoever has the next turn finds that record and mends the file. It belongs to the journal's format.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::journal::PRIVATE_LIST;
use super::store::{REWRITE, Turn, cannot_write};
use crate::base::disk;
use crate::base::paths::{self, Bytes};
use crate::base::safe;

#[derive(Deserialize, Serialize)]
struct Rewrite {
    #[serde(with = "paths")]
    path: PathBuf,
    modified: SystemTime,
    before: Bytes,
    after: Bytes,
}

/// The error of a file that someone wrote between F1's reading and its writing. Reading again helps.
#[derive(Debug)]
pub struct Overtaken(pub PathBuf);

impl std::fmt::Display for Overtaken {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Another program keeps changing {}", self.0.display())
    }
}

impl std::error::Error for Overtaken {}

/// Repeats a read-and-rewrite that was overtaken.
pub fn retrying<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 0..4 {
        match attempt() {
            Err(error) if error.is::<Overtaken>() => {}
            outcome => return outcome,
        }
    }
    attempt()
}

/// Changes the file at `path`, in `root` unless it is absolute, from `before` to `after`.
pub fn rewrite(turn: &Turn, root: &Path, path: &Path, before: &[u8], after: &[u8]) -> Result<()> {
    if before == after {
        return Ok(());
    }
    let full = root.join(path);
    // This also shows that it may be written and its time set, before there is anything to mend.
    let modified = open(&full).and_then(|(file, _)| {
        let modified = file.metadata()?.modified()?;
        file.set_modified(modified).map(|()| modified)
    });
    let modified = modified.with_context(|| cannot_write(&full))?;
    let record =
        Rewrite { path: path.to_owned(), modified, before: Bytes(before.into()), after: Bytes(after.into()) };
    match turn.save(REWRITE, &record) {
        // A full disk must not keep F1's lines in. Taking them out needs no space.
        Err(error) if is_full_disk(&error) && after.len() < before.len() => {}
        saved => saved?,
    }

    // Saving took milliseconds, so look again. What is left of the race is microseconds.
    let unchanged = |(file, current): &(File, Vec<u8>)| {
        current == before
            && file.metadata().and_then(|file| file.modified()).is_ok_and(|time| time == modified)
    };
    let Some((file, _)) = open(&full).ok().filter(unchanged) else {
        turn.remove(REWRITE)?;
        return Err(Overtaken(full).into());
    };
    let written = disk::overwrite(&file, before.len(), after, modified);
    // If going back or removing the record fails, the next turn finds the record.
    if written.is_ok() || disk::overwrite(&file, before.len(), before, modified).is_ok() {
        let _ = turn.remove(REWRITE);
    }
    written.with_context(|| cannot_write(&full))
}

fn is_full_disk(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
    matches!(kind, Some(io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded))
}

/// Deals with a rewrite that was cut short, if there is one.
pub fn settle(turn: &Turn, root: &Path) -> Result<()> {
    let Some(json) = turn.read(REWRITE)? else { return Ok(()) };
    let record: Rewrite = serde_json::from_slice(&json)?;
    let is_private_list = record.path.is_absolute() && record.path.ends_with(PRIVATE_LIST);
    ensure!(
        is_private_list || safe::is_plain(&record.path),
        "{} is damaged",
        turn.store.path(REWRITE).display()
    );
    let full = root.join(&record.path);
    if dunce::canonicalize(&full).is_ok_and(|real| real == full) && full.is_file() {
        record.mend(&full).with_context(|| cannot_write(&full))?;
    }
    turn.remove(REWRITE)
}

impl Rewrite {
    /// Leaves the file as one of the two versions, unless someone has written something else since.
    fn mend(&self, full: &Path) -> io::Result<()> {
        let (before, after) = (&self.before.0, &self.after.0);
        let (file, current) = open(full)?;
        if current == *before || current == *after {
            disk::set_modified(&file, self.modified)
        } else if is_torn(&current, before, after) {
            disk::overwrite(&file, current.len(), before, self.modified)
        } else {
            Ok(())
        }
    }
}

/// Whether `current` may be what a write of `after` over `before` has left, cut short or not.
pub fn is_torn(current: &[u8], before: &[u8], after: &[u8]) -> bool {
    let lengths = before.len().min(after.len())..=before.len().max(after.len());
    // A power cut can leave zeros where the file had grown.
    let from_either = |(at, byte)| before.get(at) == Some(byte) || after.get(at) == Some(byte) || *byte == 0;
    lengths.contains(&current.len()) && current.iter().enumerate().all(from_either)
}

fn open(path: &Path) -> io::Result<(File, Vec<u8>)> {
    let mut file = safe::open(path, File::options().read(true).write(true))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok((file, bytes))
}
