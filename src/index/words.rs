//! Where each term is used in one file.
//!
//! There is no table over the whole project: a search goes through every file's terms, which takes
//! less time than looking at the files' stamps, and an edit changes only one file's bytes.

use serde::Deserialize;

use super::role::looks_generated;
use super::terms::{Term, each_term};

/// A term, and the size of its list of lines.
const ENTRY_BYTES: usize = 6;
const COMMENT: u8 = 0x80;
/// A longer line is data, and only its start is searched.
const MAX_LINE: usize = 1000;

#[derive(Clone, Copy, Deserialize)]
pub struct Words<'a> {
    /// The line at which the tests inside a source file start, or else past its end.
    pub tests_from: u32,
    /// The size of the file's text, in terms.
    pub length: u32,
    /// Sorted by term.
    entries: &'a [u8],
    /// For each entry in turn, the steps from one of its lines to the next, in LEB128.
    steps: &'a [u8],
    /// For each line, half its length, and whether it is a comment.
    shapes: &'a [u8],
}

/// The lines on which a term is, from 1, in order.
#[derive(Clone, Copy)]
pub struct Lines<'a> {
    steps: &'a [u8],
    line: u32,
}

impl Iterator for Lines<'_> {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        let step: u32;
        (step, self.steps) = postcard::take_from_bytes(self.steps).ok()?;
        self.line += step;
        Some(self.line)
    }

    fn count(self) -> usize {
        self.steps.iter().filter(|byte| **byte < 0x80).count()
    }
}

impl<'a> Words<'a> {
    pub(super) fn unpack(bytes: &'a [u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }

    /// Calls `each` with the place in `terms`, which are sorted, of each one that the file has.
    pub fn find(&self, terms: &[Term], mut each: impl FnMut(usize, Lines<'a>)) {
        let (mut place, mut start) = (0, 0);
        for &[a, b, c, d, low, high] in self.entries.as_chunks::<ENTRY_BYTES>().0 {
            let (term, end) =
                (Term::from_le_bytes([a, b, c, d]), start + usize::from(u16::from_le_bytes([low, high])));
            while place < terms.len() && terms[place] <= term {
                if terms[place] == term {
                    each(place, Lines { steps: &self.steps[start..end], line: 0 });
                }
                place += 1;
            }
            if place == terms.len() {
                return;
            }
            start = end;
        }
    }

    pub fn line_count(&self) -> u32 {
        self.shapes.len() as u32
    }

    /// About how many bytes `line` has, up to 254. Zero if it is blank.
    pub fn width(&self, line: u32) -> u32 {
        u32::from(self.shape(line) & !COMMENT) * 2
    }

    pub fn is_comment(&self, line: u32) -> bool {
        self.shape(line) & COMMENT != 0
    }

    fn shape(&self, line: u32) -> u8 {
        self.shapes.get((line as usize).wrapping_sub(1)).copied().unwrap_or_default()
    }
}

/// The bytes of the [`Words`] of `text`, which has none if it is binary or generated. `uses` is a buffer.
pub(super) fn pack(text: &str, uses: &mut Vec<u64>) -> Vec<u8> {
    let text = if looks_generated(text) { "" } else { text };
    let (mut shapes, mut tests_from, mut in_docstring) = (Vec::new(), u32::MAX, false);
    uses.clear();
    let mut previous = "";
    for (line, number) in text.lines().zip(1u32..) {
        let end = (0..=line.len().min(MAX_LINE)).rfind(|end| line.is_char_boundary(*end)).unwrap_or_default();
        let code = line[..end].trim_ascii();
        each_term(code, |term| uses.push(u64::from(term) << 32 | u64::from(number)));
        let has_quotes =
            code.starts_with("\"\"\"") || code.ends_with("\"\"\"") || code.starts_with("r\"\"\"");
        let is_comment = in_docstring || has_quotes || starts_comment(code);
        in_docstring ^= has_quotes && code.matches("\"\"\"").count() == 1;
        let width = if code.is_empty() { 0 } else { line.len().div_ceil(2).min(usize::from(!COMMENT)) as u8 };
        shapes.push(if is_comment { width | COMMENT } else { width });
        if previous.starts_with("#[cfg(")
            && previous.contains("test")
            && line.starts_with("mod ")
            && line.ends_with('{')
        {
            tests_from = tests_from.min(number - 1);
        }
        previous = line;
    }
    uses.sort_unstable();
    uses.dedup();

    let (mut entries, mut steps) = (Vec::new(), Vec::with_capacity(uses.len() * 3 / 2));
    for same in uses.chunk_by(|a, b| a >> 32 == b >> 32) {
        let (start, mut last) = (steps.len(), 0);
        for &line in &same[..same.len().min(usize::from(u16::MAX) / 3)] {
            let mut step = line as u32 - std::mem::replace(&mut last, line as u32);
            while step >= 0x80 {
                steps.push(step as u8 | 0x80);
                step >>= 7;
            }
            steps.push(step as u8);
        }
        entries.extend_from_slice(&((same[0] >> 32) as Term).to_le_bytes());
        entries.extend_from_slice(&((steps.len() - start) as u16).to_le_bytes());
    }
    let mut bytes = postcard::to_stdvec(&(tests_from, uses.len() as u32)).unwrap_or_default();
    // The same as serde would write, in one copy for each.
    for part in [entries, steps, shapes] {
        bytes.extend(postcard::to_stdvec(&part.len()).unwrap_or_default());
        bytes.extend_from_slice(&part);
    }
    bytes
}

fn starts_comment(code: &str) -> bool {
    matches!(
        code.as_bytes(),
        [b'/', b'/' | b'*', ..] | [b'*' | b'#'] | [b'*' | b'#', b' ' | b'/', ..] | [b'-', b'-', ..]
    )
}
