//! Works out which of a file's steps are behind each of its hunks.

use std::ops::Range;

use super::text::{Edit, Text, diff};

/// `steps` are indexes: step 0 leads from the first version to the second.
#[derive(Clone, Debug)]
pub struct Hunk {
    pub edit: Edit,
    pub steps: Vec<usize>,
}

/// The hunks from the first of `versions` to the last. One that joins the work of several steps, side
/// by side, is split between them.
pub fn hunks(versions: &[Text]) -> Vec<Hunk> {
    let [first, .., last] = versions else { return Vec::new() };
    let mut traces = Vec::new();
    for (step, pair) in versions.windows(2).enumerate() {
        let edits =
            diff(&pair[0].lines, &pair[1].lines).into_iter().map(|edit| Hunk { edit, steps: vec![step] });
        traces = compose(traces, edits, first, &pair[1]);
    }
    if versions.len() == 2 {
        return traces;
    }
    // Among equal lines each step's diff may have picked another, so the direct diff has the last word.
    let hunks = diff(&first.lines, &last.lines).into_iter().flat_map(|edit| {
        let parts = explain(edit.clone(), &traces);
        // Taking back one part must not put a line after one that has no end, or mix two encodings.
        let is_open =
            |Hunk { edit, .. }: &Hunk| first.is_open_at(edit.old.end) || last.is_open_at(edit.new.end);
        if first.line_feed != last.line_feed || parts.iter().rev().skip(1).any(is_open) {
            return vec![Hunk { edit, steps: union(parts.iter()) }];
        }
        parts
    });
    hunks.collect()
}

/// Adds one step's `edits`, which lead to `next`, to the `traces` of those before it.
fn compose(traces: Vec<Hunk>, edits: impl Iterator<Item = Hunk>, first: &Text, next: &Text) -> Vec<Hunk> {
    // Both kinds are placed by their lines in the version between them.
    let traces = traces.into_iter().map(|trace| (trace.edit.new.clone(), false, trace));
    let mut all: Vec<_> = traces.chain(edits.map(|edit| (edit.edit.old.clone(), true, edit))).collect();
    all.sort_by_key(|(lines, ..)| (lines.start, lines.end));

    let mut all = all.into_iter().peekable();
    let (mut composed, mut old_shift, mut new_shift) = (Vec::new(), 0, 0);
    while let Some(head) = all.next() {
        let (mut span, mut group) = (head.0.clone(), vec![head]);
        while let Some(item) =
            all.next_if(|(lines, is_edit, _)| overlap(&span, lines) || (*is_edit && span == *lines))
        {
            span.end = span.end.max(item.0.end);
            group.push(item);
        }
        let (old_start, new_start) =
            (span.start.wrapping_add_signed(old_shift), span.start.wrapping_add_signed(new_shift));
        for (_, is_edit, Hunk { edit, .. }) in &group {
            let growth = edit.new.len().cast_signed() - edit.old.len().cast_signed();
            if *is_edit { new_shift += growth } else { old_shift -= growth }
        }
        let old = old_start..span.end.wrapping_add_signed(old_shift);
        let new = new_start..span.end.wrapping_add_signed(new_shift);
        let steps = union(group.iter().map(|(.., hunk)| hunk));
        if group.len() == 1 {
            composed.push(Hunk { edit: Edit { old, new }, steps });
            continue;
        }
        // The later step may have undone some of the earlier ones.
        let shift = |lines: Range<usize>, by: usize| lines.start + by..lines.end + by;
        composed.extend(diff(&first.lines[old], &next.lines[new]).into_iter().map(|edit| Hunk {
            edit: Edit { old: shift(edit.old, old_start), new: shift(edit.new, new_start) },
            steps: steps.clone(),
        }));
    }
    composed
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

fn union<'a>(hunks: impl Iterator<Item = &'a Hunk>) -> Vec<usize> {
    let mut steps: Vec<usize> = hunks.flat_map(|hunk| &hunk.steps).copied().collect();
    steps.sort_unstable();
    steps.dedup();
    steps
}

/// The traces that make up `edit` exactly, or else `edit` with the steps of the traces at or around it.
fn explain(edit: Edit, traces: &[Hunk]) -> Vec<Hunk> {
    let from = traces.partition_point(|trace| trace.edit.new.end < edit.new.start);
    let to = traces.partition_point(|trace| trace.edit.new.start <= edit.new.end);
    let touching = &traces[from..to];
    let end = touching.iter().try_fold((edit.old.start, edit.new.start), |at, Hunk { edit, .. }| {
        (at == (edit.old.start, edit.new.start)).then_some((edit.old.end, edit.new.end))
    });
    if end == Some((edit.old.end, edit.new.end)) {
        return touching.to_vec();
    }
    let around = &traces[from.saturating_sub(1)..(to + 1).min(traces.len())];
    vec![Hunk { edit, steps: union(if touching.is_empty() { around } else { touching }.iter()) }]
}
