//! Finds, for each file, the cheapest place from which its exact bytes can be had again.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::blobs::Blob;
use super::copies::Copies;
use super::listing::Committed;
use super::worktree::{Current, Stamp, Worktree};
use super::{MAX_COPIED_BYTES, MAX_FILE_BYTES};
use crate::base::task::Cancel;

/// The coarsest clock of a filesystem in use, which is FAT's.
const CLOCK_TICK: Duration = Duration::from_secs(2);

pub struct Entry {
    pub stamp: Stamp,
    /// It was written so lately that another write might leave the same stamp.
    pub racy: bool,
    pub source: Source,
}

pub enum Source {
    Blob(Blob),
    /// Git checked it out with CRLF, as it does with most files on Windows.
    BlobWithCrlf(Blob),
    Copy(Range<u64>),
    Nowhere,
}

impl Source {
    pub fn blob(&self) -> Option<&Blob> {
        match self {
            Self::Blob(blob) | Self::BlobWithCrlf(blob) => Some(blob),
            Self::Copy(_) | Self::Nowhere => None,
        }
    }
}

pub fn all(
    worktree: &Worktree,
    files: HashMap<PathBuf, Option<Committed>>,
    copies: &mut Copies,
    cancel: &Cancel,
) -> Result<HashMap<PathBuf, Entry>> {
    let lately = SystemTime::now() - CLOCK_TICK;
    // A blob of these may have F1's part in it, if an agent has committed that.
    let touched = worktree.view.touched()?;
    let found = files.into_par_iter().map(|(path, committed)| {
        cancel.check()?;
        let Some(stamp) = worktree.stamp(&path) else { return Ok(None) };
        let source = match committed {
            Some(committed) if !touched.contains(&path) => find_in_git(worktree, &path, &stamp, committed)?,
            _ => Source::Nowhere,
        };
        Ok(Some((path, Entry { stamp, racy: stamp.changed.unwrap_or(stamp.modified) > lately, source })))
    });
    let found: Vec<_> = found.filter_map(Result::transpose).collect::<Result<_>>()?;

    let (mut to_copy, mut entries): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|(_, entry)| matches!(entry.source, Source::Nowhere));
    to_copy.sort_by_key(|(_, entry)| entry.stamp.size);
    for (path, mut entry) in to_copy {
        cancel.check()?;
        if copies.size() + entry.stamp.size <= MAX_COPIED_BYTES {
            let Some(Current { stamp, bytes, .. }) = worktree.read(&path)? else { continue };
            let span =
                bytes.map(|bytes| copies.add(&bytes)).transpose().context("F1 cannot save the checkpoint")?;
            entry = Entry {
                stamp,
                racy: entry.racy || stamp != entry.stamp,
                source: span.map_or(Source::Nowhere, Source::Copy),
            };
        }
        entries.push((path, entry));
    }
    Ok(entries.into_iter().collect())
}

fn find_in_git(worktree: &Worktree, path: &Path, stamp: &Stamp, committed: Committed) -> Result<Source> {
    let Committed { blob, matched_at } = committed;
    let as_git_saw_it = matched_at.is_some_and(|(modified, changed)| {
        modified == stamp.modified && stamp.changed.is_none_or(|ours| ours == changed)
    });
    // Git's "matches" allows for other line endings, but those would show in the size.
    if as_git_saw_it && stamp.size == blob.size {
        return Ok(Source::Blob(blob));
    }
    if !(blob.size..=MAX_FILE_BYTES).contains(&stamp.size) {
        return Ok(Source::Nowhere);
    }

    let Some(bytes) = worktree.read(path)?.and_then(|current| current.bytes) else {
        return Ok(Source::Nowhere);
    };
    if blob.holds(&bytes) {
        return Ok(Source::Blob(blob));
    }
    let with_lf = replace_endings(&bytes, b"\r\n", b"\n");
    Ok(if blob.holds(&with_lf) && with_crlf(&with_lf) == bytes {
        Source::BlobWithCrlf(blob)
    } else {
        Source::Nowhere
    })
}

pub fn with_crlf(bytes: &[u8]) -> Vec<u8> {
    replace_endings(bytes, b"\n", b"\r\n")
}

fn replace_endings(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    let parts = lines.flat_map(|line| line.strip_suffix(old).map_or([line, &[]], |text| [text, new]));
    parts.collect::<Vec<_>>().concat()
}
