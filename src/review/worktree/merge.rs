//! Merges three versions of a text, and finds the file that another has become.

use std::fs;

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use crate::base::git::Git;
use crate::base::task::Cancel;
use crate::workspace::FileMode;

/// Git looks this far for a NUL.
const SNIFFED_BYTES: usize = 8000;
const OURS: &str = "yours";

pub fn is_text(bytes: &[u8], mode: FileMode) -> bool {
    mode != FileMode::Link && !bytes[..bytes.len().min(SNIFFED_BYTES)].contains(&0)
}

/// The merged text, with git's conflict markers in the user's own style, and the lines at which these open.
pub fn merge(
    git: &Git,
    [ours, base, theirs]: [&[u8]; 3],
    label: &str,
    cancel: &Cancel,
) -> Result<(Vec<u8>, Vec<usize>)> {
    let folder = tempfile::tempdir()?;
    let paths = ["ours", "base", "theirs"].map(|name| folder.path().join(name));
    paths.iter().zip([ours, base, theirs]).try_for_each(|(path, bytes)| fs::write(path, bytes))?;
    let words = ["merge-file", "-p", "-L", OURS, "-L", "base", "-L", label].map(AsRef::as_ref);
    let output =
        git.call(words.into_iter().chain(paths.iter().map(|path| path.as_os_str()))).output(cancel)?;
    // Its status is the number of conflicts, up to 127.
    let conflicts = output.status.code().filter(|code| (0..128).contains(code));
    ensure!(conflicts.is_some(), "git could not merge: {}", output.stderr.trim().as_bstr());
    let marker = format!("<<<<<<< {OURS}");
    let opens = |(index, line): (usize, &[u8])| {
        (conflicts != Some(0) && line == marker.as_bytes()).then_some(index + 1)
    };
    let lines = output.stdout.lines().enumerate().filter_map(opens).collect();
    Ok((output.stdout, lines))
}

/// The candidate that is most like `bytes`, if half of it is the same, which is git's rule for a rename.
pub fn most_alike<K>(bytes: &[u8], candidates: impl Iterator<Item = (K, Vec<u8>)>) -> Option<K> {
    let mut counts: FxHashMap<&[u8], usize> = FxHashMap::default();
    bytes.lines_with_terminator().for_each(|line| *counts.entry(line).or_default() += 1);
    let share = |other: &[u8]| {
        let mut seen: FxHashMap<&[u8], usize> = FxHashMap::default();
        let is_common = |line: &&[u8]| {
            let Some((line, count)) = counts.get_key_value(*line) else { return false };
            let seen = seen.entry(*line).or_default();
            *seen += 1;
            *seen <= *count
        };
        let common: usize = other.lines_with_terminator().filter(is_common).map(<[u8]>::len).sum();
        common * 100 / bytes.len().max(other.len()).max(1)
    };
    let shares = candidates.map(|(key, other)| (share(&other), key));
    shares.filter(|(share, _)| *share >= 50).max_by_key(|(share, _)| *share).map(|(_, key)| key)
}
