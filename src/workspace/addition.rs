//! Puts F1's lines into a text, and takes them out of whatever that text has become.
//!
//! Removal never consults a backup, so it cannot overwrite newer text, and it serves an editor's
//! buffer as well as a file. It tells F1's lines from the user's by counting: only those beyond what
//! the text had before are F1's, and never those quoted in a block of code.

use std::ops::Range;
use std::path::PathBuf;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::markdown::{self, CodeBlock, Line};
use super::wording::MARK;

/// Lines that F1 added to one text.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Addition {
    lines: Vec<String>,
    /// How often the text had all the lines in a row before.
    had_whole: usize,
    /// How often it had each of them.
    had_each: Vec<usize>,
}

impl Addition {
    /// Inserts `lines` at the first of `offsets` from which they provably come out again.
    pub fn insert(text: &[u8], lines: Vec<String>, offsets: &[usize]) -> Option<(Self, Vec<u8>)> {
        let before = Scan::new(text);
        let had_each = lines.iter().map(|line| before.lines_like(line).len()).collect();
        let addition = Self { had_whole: before.copies(&lines).len(), had_each, lines };
        let mut candidates = offsets.iter().map(|&at| addition.splice(text, at));
        let after = candidates.find(|after| addition.strip(after).as_deref() == Some(text))?;
        Some((addition, after))
    }

    fn splice(&self, text: &[u8], at: usize) -> Vec<u8> {
        let first_line = markdown::lines(text).next().map_or(&[][..], |line| &text[line.range]);
        let ending = if first_line.ends_with(b"\r\n") { "\r\n" } else { "\n" };
        let joined = self.lines.join(ending);
        // A text that ends without a newline still does so afterwards, which tells `strip` to take
        // the newline in front.
        let starts_line = at == markdown::start_of_text(text) || text[..at].ends_with(b"\n");
        let inserted = if starts_line { joined + ending } else { format!("{ending}{joined}") };
        [&text[..at], inserted.as_bytes(), &text[at..]].concat()
    }

    /// `text` without these lines, or `None` if they are not in it.
    pub fn strip(&self, text: &[u8]) -> Option<Vec<u8>> {
        let scan = Scan::new(text);
        let copies = scan.copies(&self.lines);
        let cuts =
            if copies.len() > self.had_whole { vec![copies[0].clone()] } else { self.scattered(&scan)? };
        let starts = [0].into_iter().chain(cuts.iter().map(|cut| cut.end));
        let ends = cuts.iter().map(|cut| cut.start).chain([text.len()]);
        Some(starts.zip(ends).map(|(start, end)| &text[start..end]).collect::<Vec<_>>().concat())
    }

    /// The lines one by one, in order, after someone has typed between them or reformatted them.
    fn scattered(&self, scan: &Scan) -> Option<Vec<Range<usize>>> {
        let surplus: Vec<(&String, Vec<usize>)> = (self.lines.iter().zip(&self.had_each))
            .map(|(line, &had)| (line, scan.lines_like(line), had))
            .filter_map(|(line, found, had)| (found.len() > had).then_some((line, found)))
            .collect();
        // With no mark left, the user has made the rest their own.
        let anchor = surplus.iter().find(|(line, _)| line.contains(MARK))?.1[0];
        let nearest = |found: &[usize]| found.iter().copied().min_by_key(|index| index.abs_diff(anchor));
        let mut ours: Vec<usize> = surplus.iter().filter_map(|(_, found)| nearest(found)).collect();
        ours.sort_unstable();
        ours.dedup();

        let gaps = ours.windows(2).map(|pair| pair[0] + 1..pair[1]);
        let padding = gaps.filter(|gap| scan.lines[gap.clone()].iter().all(|line| line.text.is_empty()));
        let mut all: Vec<usize> = padding.flatten().chain(ours.iter().copied()).collect();
        all.sort_unstable();
        Some(all.into_iter().map(|index| scan.lines[index].range.clone()).collect())
    }
}

/// A text, with the parts that only quote.
struct Scan<'a> {
    text: &'a [u8],
    lines: Vec<Line<'a>>,
    code: Vec<CodeBlock>,
}

impl<'a> Scan<'a> {
    fn new(text: &'a [u8]) -> Self {
        Self { text, lines: markdown::lines(text).collect(), code: markdown::code_blocks(text) }
    }

    /// A fence that was opened above F1's lines and never closed is not a quotation of them.
    fn is_quoted(&self, offset: usize) -> bool {
        markdown::code_at(&self.code, offset).is_some_and(|code| code.closed)
    }

    /// Where `lines` stand in a row, each copy with one line ending.
    fn copies(&self, lines: &[String]) -> Vec<Range<usize>> {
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

    /// The indexes of the lines that say `wanted`, whatever bullet a formatter gave them.
    fn lines_like(&self, wanted: &str) -> Vec<usize> {
        fn without_bullet(line: &[u8]) -> &[u8] {
            match line {
                [b'-' | b'*' | b'+', b' ', rest @ ..] => rest.trim_ascii_start(),
                _ => line,
            }
        }
        let wanted = without_bullet(wanted.as_bytes());
        let says_it =
            |line: &Line| without_bullet(line.text) == wanted && !self.is_quoted(line.range.end - 1);
        (0..self.lines.len()).filter(|&index| !wanted.is_empty() && says_it(&self.lines[index])).collect()
    }
}

/// All that F1 put into one file.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Insertion {
    /// Absolute, with links resolved.
    pub path: PathBuf,
    /// F1 made the file, so it goes if nothing else is in it.
    pub created: bool,
    pub(super) additions: Vec<Addition>,
}

impl Insertion {
    /// `text` without F1's lines, or `None` if it has none. Touches no file.
    pub fn strip(&self, text: &[u8]) -> Option<Vec<u8>> {
        let newest_first = self.additions.iter().rev();
        newest_first.fold(None, |rest, addition| addition.strip(rest.as_deref().unwrap_or(text)).or(rest))
    }
}
