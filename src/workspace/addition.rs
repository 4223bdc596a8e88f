//! Puts F1's lines into a text, and takes them out of whatever that text has become.
//!
//! Removal never consults a backup, so it cannot overwrite newer text, and it serves an editor's
//! buffer as well as a file. It tells F1's lines from the user's by counting: only those beyond what
//! the text had before are F1's, and never those quoted in a block of code.

use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::markdown;
use super::scan::Scan;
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
        let addition = Self {
            had_whole: before.copies(&lines).len().max(before.reflowed(&lines).len()),
            had_each,
            lines,
        };
        let mut candidates = offsets.iter().map(|&at| addition.splice(text, at));
        let after = candidates.find(|after| addition.strip(after).as_deref() == Some(text))?;
        Some((addition, after))
    }

    /// For lines of which every copy is F1's.
    pub fn found(lines: Vec<String>) -> Self {
        Self { had_whole: 0, had_each: vec![0; lines.len()], lines }
    }

    pub fn has_line(&self, line: &str) -> bool {
        self.lines.iter().any(|own| own == line)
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
        let cuts = self.whole(&scan).map(|cut| vec![cut]).or_else(|| self.scattered(&scan))?;
        let starts = [0].into_iter().chain(cuts.iter().map(|cut| cut.end));
        let ends = cuts.iter().map(|cut| cut.start).chain([text.len()]);
        Some(starts.zip(ends).map(|(start, end)| &text[start..end]).collect::<Vec<_>>().concat())
    }

    /// Like [`Addition::strip`], but leaves lines that someone has changed or typed between.
    pub fn strip_whole(&self, text: &[u8]) -> Option<Vec<u8>> {
        self.whole(&Scan::new(text)).map(|cut| [&text[..cut.start], &text[cut.end..]].concat())
    }

    /// All the lines in a row, as F1 wrote them or as a formatter has laid them out.
    fn whole(&self, scan: &Scan) -> Option<Range<usize>> {
        let surplus = |copies: Vec<Range<usize>>| (copies.len() > self.had_whole).then(|| copies[0].clone());
        surplus(scan.copies(&self.lines))
            .or_else(|| surplus(scan.reflowed(&self.lines)).map(|copy| scan.with_padding(copy)))
    }

    /// The lines one by one, in order, after someone has typed between them or reformatted them.
    fn scattered(&self, scan: &Scan) -> Option<Vec<Range<usize>>> {
        let surplus: Vec<(&String, Vec<Range<usize>>)> = (self.lines.iter().zip(&self.had_each))
            .map(|(line, &had)| (line, scan.lines_like(line), had))
            .filter_map(|(line, found, had)| (found.len() > had).then_some((line, found)))
            .collect();
        // With no mark left, the user has made the rest their own.
        let anchor = surplus.iter().find(|(line, _)| line.contains(MARK))?.1[0].start;
        let nearest =
            |found: &[Range<usize>]| found.iter().min_by_key(|lines| lines.start.abs_diff(anchor)).cloned();
        let mut ours: Vec<usize> = surplus.iter().filter_map(|(_, found)| nearest(found)).flatten().collect();
        ours.sort_unstable();
        ours.dedup();

        let gaps = ours.windows(2).map(|pair| pair[0] + 1..pair[1]);
        let padding = gaps.filter(|gap| scan.lines[gap.clone()].iter().all(|line| line.text.is_empty()));
        let mut all: Vec<usize> = padding.flatten().chain(ours.iter().copied()).collect();
        all.sort_unstable();
        Some(all.into_iter().map(|index| scan.lines[index].range.clone()).collect())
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
