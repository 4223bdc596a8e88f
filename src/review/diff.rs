//! The hunks between two versions of a file, in the form that a quickfix list needs.

use std::time::{Duration, Instant};

use serde::Serialize;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};

use crate::base::notice;

/// After this, the rest of a file is reported as fewer and larger hunks.
const TIME_LIMIT: Duration = Duration::from_secs(1);
const MAX_TEXT_CHARS: usize = 200;

#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
pub struct Hunk {
    /// From 1, in the file as it is on the disk. For a removal, the line that now follows, or the last.
    pub line: usize,
    pub added: usize,
    pub removed: usize,
    /// The first changed line that isn't blank: trimmed, shortened and printable.
    pub text: String,
}

/// `None` unless both are text. `on_disk` is `after` with F1's lines, which shift the numbers.
pub fn hunks(before: &[u8], after: &[u8], on_disk: Option<&[u8]>) -> Option<Vec<Hunk>> {
    if before.contains(&0) || after.contains(&0) {
        return None;
    }
    let (old, new) = (lines(before), lines(after));
    let shifts = on_disk.map(|on_disk| compare(&new, &lines(on_disk))).unwrap_or_default();
    let index_on_disk = |index: usize| {
        let shift = shifts.iter().find(|op| op.old_range().contains(&index));
        shift.map_or(index, |op| op.new_range().start + index - op.old_range().start)
    };

    let changed = compare(&old, &new).into_iter().filter(|op| op.tag() != DiffTag::Equal);
    let hunks = changed.map(|op| {
        let (removed, added) = (&old[op.old_range()], &new[op.new_range()]);
        let first = added.iter().chain(removed).map(|line| line.trim_ascii()).find(|line| !line.is_empty());
        let text: String =
            String::from_utf8_lossy(first.unwrap_or_default()).chars().take(MAX_TEXT_CHARS).collect();
        Hunk {
            line: index_on_disk(op.new_range().start.min(new.len().saturating_sub(1))) + 1,
            added: added.len(),
            removed: removed.len(),
            text: notice::printable(&text.replace('\t', " ")),
        }
    });
    Some(hunks.collect())
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

fn compare(old: &[&[u8]], new: &[&[u8]]) -> Vec<DiffOp> {
    capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + TIME_LIMIT))
}
