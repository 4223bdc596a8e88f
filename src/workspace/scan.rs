//! Finds F1's lines in a text: as they were written, or after a formatter has wrapped or joined them.

use std::ops::Range;

use memchr::memmem;

use super::markdown::{self, CodeBlock, Line};

/// A text, with the parts that only quote.
pub struct Scan<'a> {
    text: &'a [u8],
    pub lines: Vec<Line<'a>>,
    code: Vec<CodeBlock>,
    words: Vec<Range<usize>>,
}

impl<'a> Scan<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self {
            text,
            lines: markdown::lines(text).collect(),
            code: markdown::code_blocks(text),
            words: words(text),
        }
    }

    /// A fence that was opened above F1's lines and never closed is not a quotation of them.
    fn is_quoted(&self, offset: usize) -> bool {
        markdown::code_at(&self.code, offset).is_some_and(|code| code.closed)
    }

    /// Where `lines` stand in a row, each copy with one line ending.
    pub fn copies(&self, lines: &[String]) -> Vec<Range<usize>> {
        let mut copies = Vec::new();
        for ending in ["\n", "\r\n"] {
            let joined = lines.join(ending);
            for start in memmem::find_iter(self.text, &joined) {
                let end = start + joined.len();
                if self.is_quoted(end - 1) {
                    continue;
                }
                copies.push(match &self.text[end..] {
                    [b'\n', ..] => start..end + 1,
                    [b'\r', b'\n', ..] => start..end + 2,
                    [] if self.text[..start].ends_with(ending.as_bytes()) => start - ending.len()..end,
                    _ => start..end,
                });
            }
        }
        copies.sort_by_key(|copy| copy.start);
        copies
    }

    /// Where the words of `lines` stand in a row, whatever space and bullets are between them.
    pub fn reflowed(&self, lines: &[String]) -> Vec<Range<usize>> {
        let joined = lines.join("\n").into_bytes();
        let wanted = words(&joined);
        let Some(last) = wanted.len().checked_sub(1) else { return Vec::new() };
        let says_it = |found: &&[Range<usize>]| {
            found.iter().zip(&wanted).all(|(word, own)| self.text[word.clone()] == joined[own.clone()])
        };
        let copies =
            self.words.windows(wanted.len()).filter(says_it).map(|found| found[0].start..found[last].end);
        copies.filter(|copy| !self.is_quoted(copy.end - 1)).collect()
    }

    /// The runs of whole lines, by index, that say `wanted` and no more.
    pub fn lines_like(&self, wanted: &str) -> Vec<Range<usize>> {
        let whole_lines = |copy: Range<usize>| {
            let (first, last) = (self.line_at(copy.start), self.line_at(copy.end - 1));
            let around = [self.lines[first].range.start..copy.start, copy.end..self.lines[last].range.end];
            around.into_iter().all(|rest| words(&self.text[rest]).is_empty()).then_some(first..last + 1)
        };
        self.reflowed(&[wanted.to_owned()]).into_iter().filter_map(whole_lines).collect()
    }

    /// `copy` with the space that a formatter has put around it.
    pub fn with_padding(&self, copy: Range<usize>) -> Range<usize> {
        let (first, last) = (self.line_at(copy.start), self.line_at(copy.end - 1));
        let (start, end) = (self.lines[first].range.start, self.lines[last].range.end);
        let (before, after) = (&self.text[start..copy.start], &self.text[copy.end..end]);
        // A formatter that joins lines may have put the user's words on the first or the last.
        if !after.trim_ascii().is_empty() {
            return copy.start..end - after.trim_ascii_start().len();
        } else if !before.trim_ascii().is_empty() {
            return start + before.trim_ascii_end().len()..copy.end;
        }
        let above = first.checked_sub(1).map(|index| &self.lines[index]);
        match (above, self.lines.get(last + 1)) {
            (Some(above), _) if !above.text.is_empty() => start..end,
            (_, Some(below)) if below.text.is_empty() => start..below.range.end,
            (Some(above), None) => above.range.start..end,
            _ => start..end,
        }
    }

    fn line_at(&self, offset: usize) -> usize {
        self.lines.partition_point(|line| line.range.end <= offset)
    }
}

/// Where the words of `text` are. A bullet is not one, since formatters choose their own.
fn words(text: &[u8]) -> Vec<Range<usize>> {
    let mut start = markdown::start_of_text(text);
    let all = text[start..].split(u8::is_ascii_whitespace).map(|word| {
        start += word.len() + 1;
        start - word.len() - 1..start - 1
    });
    all.filter(|word| !matches!(text[word.clone()], [] | [b'-' | b'*' | b'+'])).collect()
}
