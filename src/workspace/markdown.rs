//! Where things are in an instruction file, as byte offsets. The file may be in any encoding that
//! extends ASCII, and is never decoded.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Parser, Tag, TagEnd, TextMergeStream};

pub const BOM: &[u8] = b"\xEF\xBB\xBF";

pub struct Line<'a> {
    /// With the line's ending.
    pub range: Range<usize>,
    /// Without the space around it.
    pub text: &'a [u8],
}

pub fn start_of_text(text: &[u8]) -> usize {
    if text.starts_with(BOM) { BOM.len() } else { 0 }
}

pub fn lines(text: &[u8]) -> impl Iterator<Item = Line<'_>> {
    let mut end = start_of_text(text);
    text[end..].split_inclusive(|&byte| byte == b'\n').map(move |line| {
        end += line.len();
        Line { range: end - line.len()..end, text: line.trim_ascii() }
    })
}

/// The offset below the BOM and the front matter.
pub fn top(text: &[u8]) -> usize {
    let mut lines = lines(text).map(|line| (text[line.range.clone()].trim_ascii_end(), line.range.end));
    let closing = match lines.next() {
        Some((b"---", _)) => lines.find(|(line, _)| matches!(*line, b"---" | b"...")),
        Some((b"+++", _)) => lines.find(|(line, _)| *line == b"+++"),
        _ => None,
    };
    closing.map_or(start_of_text(text), |(_, end)| end)
}

/// The offset below the first H1 that is not inside a quotation, a list or code.
pub fn below_title(text: &[u8]) -> Option<usize> {
    let mut depth = 0;
    let source = parsable(text);
    let (_, title) = Parser::new(&source).into_offset_iter().find(|(event, _)| {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        depth == 0 && *event == Event::End(TagEnd::Heading(HeadingLevel::H1))
    })?;
    let end = lines(text).map(|line| line.range.end).find(|&end| end >= title.end)?;
    // A lone CR ends a line for Markdown, but not for F1: more may follow the title.
    text[title.end..end].trim_ascii().is_empty().then_some(end)
}

pub struct CodeBlock {
    pub range: Range<usize>,
    /// False for a fence that is never closed, which swallows the rest of the file.
    pub closed: bool,
}

pub fn code_blocks(text: &[u8]) -> Vec<CodeBlock> {
    let source = parsable(text);
    let blocks = Parser::new(&source).into_offset_iter().filter_map(|(event, range)| match event {
        Event::Start(Tag::CodeBlock(kind)) => {
            let closed = kind == CodeBlockKind::Indented || ends_in_fence(&source[range.clone()]);
            Some(CodeBlock { range, closed })
        }
        _ => None,
    });
    blocks.collect()
}

pub fn code_at(blocks: &[CodeBlock], offset: usize) -> Option<&CodeBlock> {
    blocks
        .get(blocks.partition_point(|code| code.range.end <= offset))
        .filter(|code| code.range.contains(&offset))
}

fn ends_in_fence(code: &str) -> bool {
    let last = code.lines().skip(1).last().unwrap_or_default().trim_start_matches(['>', ' ', '\t']);
    code.trim_start().get(..3).is_some_and(|fence| last.starts_with(fence))
}

/// Whether the prose has `@target`. Agents follow no import in code or in a comment.
pub fn imports(text: &[u8], target: &str) -> bool {
    let names_target = |word: &str| {
        word.strip_prefix('@')
            .is_some_and(|path| path.trim_start_matches("./") == target.trim_start_matches("./"))
    };
    let mut in_code = false;
    TextMergeStream::new(Parser::new(&parsable(text))).any(|event| {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(prose) => return !in_code && prose.split_whitespace().any(names_target),
            _ => {}
        }
        false
    })
}

/// A stand-in with the same offsets and structure: ASCII, with blank lines down to [`top`].
fn parsable(text: &[u8]) -> String {
    let top = top(text);
    let stand_in = |(at, &byte): (usize, &u8)| match byte {
        _ if at < top => '\n',
        b'\t' | b'\n' | b'\r' | b' '..=b'~' => char::from(byte),
        _ => 'x',
    };
    text.iter().enumerate().map(stand_in).collect()
}
