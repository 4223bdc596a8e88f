//! Finds, for each file that may have changed, the cheapest place from which its bytes can be had again.

use anyhow::Result;
use bstr::ByteSlice;
use rayon::prelude::*;

use super::blobs::Blob;
use super::files::{Files, Stamp};
use super::version::{Id, Name, Source, Version, same};
use super::{MAX_COPIED_BYTES, MAX_FILE_BYTES};
use crate::base::task::Cancel;

pub struct Suspect<'a> {
    pub name: Name,
    pub stamp: Stamp,
    pub known: Option<Version>,
    pub blob: Option<&'a Blob>,
    /// It was written so lately that git's word on it, and its stamp, may be out of date.
    pub is_racy: bool,
}

/// A suspect with its stamp brought up to date, and its version. `None` if it is gone, or all F1's.
pub type Captured<'a> = (Suspect<'a>, Option<Version>);

pub fn all<'a>(files: &Files, suspects: Vec<Suspect<'a>>, cancel: &Cancel) -> Result<Vec<Captured<'a>>> {
    let found = suspects.into_par_iter().map(|suspect| {
        cancel.check()?;
        find_in_git(files, &suspect).map(|version| (suspect, version))
    });
    let (mut captured, mut to_copy): (Vec<_>, Vec<_>) =
        found.collect::<Result<Vec<_>>>()?.into_iter().partition(|(_, version)| version.is_some());

    // Small files are the likeliest to be edited, so they come first.
    to_copy.sort_by_key(|(suspect, _)| suspect.stamp.size);
    let totals = to_copy.iter().scan(0, |total, (suspect, _)| {
        *total += suspect.stamp.size;
        Some(*total)
    });
    let affordable = totals.take_while(|total| *total <= MAX_COPIED_BYTES).count();
    let copied = to_copy.into_par_iter().enumerate().map(|(rank, (mut suspect, _))| {
        cancel.check()?;
        let unread = suspect.stamp.unread();
        if rank >= affordable || same(suspect.known, Some(unread)) {
            return Ok((suspect, Some(unread)));
        }
        let Some(current) = files.read(&suspect.name)? else { return Ok((suspect, None)) };
        suspect.is_racy |= current.stamp != suspect.stamp;
        suspect.stamp = current.stamp;
        files.keep(&current, suspect.known).map(|version| (suspect, Some(version)))
    });
    captured.extend(copied.collect::<Result<Vec<_>>>()?);
    Ok(captured)
}

fn find_in_git(
    files: &Files,
    Suspect { name, stamp, blob, is_racy, .. }: &Suspect,
) -> Result<Option<Version>> {
    let Some(blob) = blob else { return Ok(None) };
    let version = |id, source| Some(Version { id, size: stamp.size, source, mode: stamp.mode });
    if blob.is_clean && stamp.size == blob.size && (!is_racy || stamp.size > MAX_FILE_BYTES) {
        return Ok(version(blob.id, Source::Blob));
    }
    if !(blob.size..=2 * blob.size).contains(&stamp.size) {
        return Ok(None);
    }
    let current = files.read(name)?.filter(|current| current.stamp == *stamp);
    let Some(bytes) = current.and_then(|current| current.bytes) else { return Ok(None) };
    let id = Id::of(&bytes);
    if id == blob.id {
        return Ok(version(id, Source::Blob));
    }
    let with_lf = bytes.replace("\r\n", "\n");
    let is_crlf = with_lf.len() as u64 == blob.size
        && Id::of(&with_lf) == blob.id
        && with_lf.replace("\n", "\r\n") == bytes;
    Ok(version(id, Source::BlobWithCrlf(blob.id)).filter(|_| is_crlf))
}
