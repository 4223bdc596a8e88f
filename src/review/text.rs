//! Files as lines of bytes. Nothing is decoded, so any line ends and any encoding come back as they were.

use std::ops::Range;
use std::time::{Duration, Instant};

use encoding_rs::Encoding;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::base::notice;

/// After this, the rest of a file is reported as fewer and larger hunks.
const TIME_LIMIT: Duration = Duration::from_secs(2);
const MAX_EXCERPT_CHARS: usize = 200;

/// Each byte order mark with its line feed: UTF-32, UTF-16 and UTF-8.
const MARKS: [(&[u8], &[u8]); 5] = [
    (b"\xFF\xFE\0\0", b"\n\0\0\0"),
    (b"\0\0\xFE\xFF", b"\0\0\0\n"),
    (b"\xFF\xFE", b"\n\0"),
    (b"\xFE\xFF", b"\0\n"),
    (b"\xEF\xBB\xBF", b"\n"),
];

/// Lines `old` of one text have become lines `new` of another.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Edit {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

pub struct Text<'a> {
    /// With their ends. Line 0 is the byte order mark, or empty, so the others count from 1.
    pub lines: Vec<&'a [u8]>,
    pub line_feed: &'static [u8],
}

impl<'a> Text<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let (mark, line_feed) =
            MARKS.into_iter().find(|(mark, _)| bytes.starts_with(mark)).unwrap_or((b"", b"\n"));
        let (mut lines, mut start) = (vec![&bytes[..mark.len()]], mark.len());
        let offset = memchr::memchr(b'\n', line_feed).unwrap_or_default();
        for at in memchr::memchr_iter(b'\n', bytes).filter(|at| at % line_feed.len() == offset) {
            if bytes[at - offset..].starts_with(line_feed) {
                let end = at - offset + line_feed.len();
                lines.push(&bytes[std::mem::replace(&mut start, end)..end]);
            }
        }
        lines.extend(Some(&bytes[start..]).filter(|rest| !rest.is_empty()));
        Self { lines, line_feed }
    }

    pub fn is_binary(&self) -> bool {
        self.line_feed.len() == 1 && self.lines.iter().any(|line| memchr::memchr(0, line).is_some())
    }

    /// Whether the line before `line` has no end.
    pub fn is_open_at(&self, line: usize) -> bool {
        line > 1 && !self.lines[line - 1].ends_with(self.line_feed)
    }

    /// A line for people to read, without its end.
    pub fn decode(&self, line: usize) -> String {
        let bytes = self.lines[line];
        let text = match (self.line_feed, Encoding::for_bom(self.lines[0])) {
            ([_, _], Some((encoding, _))) => encoding.decode_without_bom_handling(bytes).0,
            _ => String::from_utf8_lossy(bytes).replace('\0', "").into(),
        };
        text.trim_end_matches(['\r', '\n']).to_owned()
    }

    /// The first of `lines` that isn't blank: trimmed, shortened and printable.
    pub fn excerpt(&self, lines: &Range<usize>) -> Option<String> {
        let line = without_mark(lines).map(|line| self.decode(line)).find(|line| !line.trim().is_empty())?;
        let short: String = line.trim().chars().take(MAX_EXCERPT_CHARS).collect();
        Some(notice::printable(&short.replace('\t', " ")))
    }

    /// This text with each range, in order, replaced by other lines.
    pub fn splice<'b>(&self, changes: impl Iterator<Item = (Range<usize>, &'b [&'b [u8]])>) -> Vec<u8> {
        let (mut lines, mut next) = (Vec::new(), 0);
        for (range, others) in changes {
            lines.extend(&self.lines[next..range.start.max(next)]);
            lines.extend(others);
            next = range.end.max(next);
        }
        lines.extend(&self.lines[next..]);
        join(&lines)
    }
}

/// Joins lines, the first of which is a mark. A line that was a file's last gets an end if it needs one.
pub fn join(lines: &[&[u8]]) -> Vec<u8> {
    let mark = lines.first().copied().unwrap_or_default();
    let line_feed = Text::new(mark).line_feed;
    let carriage_return = line_feed.iter().map(|&byte| if byte == b'\n' { b'\r' } else { byte });
    let crlf: Vec<u8> = carriage_return.chain(line_feed.iter().copied()).collect();
    let end = if lines.iter().any(|line| line.ends_with(&crlf)) { &crlf[..] } else { line_feed };

    let mut bytes = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        bytes.extend(*line);
        if (1..lines.len() - 1).contains(&index) && !line.is_empty() && !line.ends_with(line_feed) {
            bytes.extend(end);
        }
    }
    bytes
}

pub fn without_mark(lines: &Range<usize>) -> Range<usize> {
    lines.start.max(1)..lines.end.max(1)
}

/// In order, and with at least one equal line between two of them.
pub fn diff(old: &[&[u8]], new: &[&[u8]]) -> Vec<Edit> {
    let (mut edits, mut at) = (Vec::<Edit>::new(), (0, 0));
    for op in capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + TIME_LIMIT)) {
        let end = (at.0 + op.old_range().len(), at.1 + op.new_range().len());
        match edits.last_mut() {
            _ if op.tag() == DiffTag::Equal => {}
            Some(last) if (last.old.end, last.new.end) == at => (last.old.end, last.new.end) = end,
            _ => edits.push(Edit { old: at.0..end.0, new: at.1..end.1 }),
        }
        at = end;
    }
    edits
}

/// Where `line` is after `edits`. Lines that were inserted just before it stay before it.
pub fn follow(edits: &[Edit], line: usize) -> usize {
    let last = edits.iter().rfind(|edit| edit.old.start <= line);
    last.map_or(
        line,
        |edit| if line < edit.old.end { edit.new.start } else { edit.new.end + line - edit.old.end },
    )
}

/// Changes `base` into `wanted` under the lines that `padded` has added to it, which are F1's own.
pub fn carry(base: &[u8], wanted: &[u8], padded: &[u8]) -> Vec<u8> {
    let (base, wanted, padded) = (Text::new(base), Text::new(wanted), Text::new(padded));
    let edits = diff(&base.lines, &wanted.lines);
    let paddings = diff(&base.lines, &padded.lines).into_iter().map(|padding| {
        let at = follow(&edits, padding.old.end - 1) + 1;
        let at = at.min(wanted.lines.len());
        // Where the last line had no end, F1 has given it one, and that is no line of its own.
        (at..at, &padded.lines[(padding.new.start + padding.old.len()).min(padding.new.end)..padding.new.end])
    });
    wanted.splice(paddings)
}

/// The inverse of [`carry`]: `text` without the lines that `padded` has added to `base`.
pub fn strip(base: &[u8], padded: &[u8], text: &[u8]) -> Vec<u8> {
    let (base, padded, text) = (Text::new(base), Text::new(padded), Text::new(text));
    let edits = diff(&padded.lines, &text.lines);
    let paddings =
        diff(&base.lines, &padded.lines).into_iter().flat_map(|padding| padding.new.skip(padding.old.len()));
    let kept = paddings
        .map(|line| (line, follow(&edits, line)))
        .filter(|&(line, at)| text.lines.get(at) == Some(&padded.lines[line]));
    text.splice(kept.map(|(_, at)| (at..at + 1, &[][..])))
}
