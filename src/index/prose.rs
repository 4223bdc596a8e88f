//! Makes text from the project fit for one line of the map.

use std::borrow::Cow;

use super::secrets::{Style, redact};

const MAX_SENTENCE: usize = 120;

/// `text` with control characters, and those that reorder or hide text, written as escapes.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let is_harmful = |c: char| {
        let hides = matches!(c, '\u{200b}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}');
        let reorders =
            matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        c.is_control() || hides || reorders
    };
    if !text.contains(is_harmful) {
        return text.into();
    }
    text.chars().map(|c| if is_harmful(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// [`harmless`] text in which no `@` starts a word. In a file of instructions, Gemini CLI and Claude Code
/// would take that word for a file to import.
pub fn inert(text: &str) -> Cow<'_, str> {
    let text = harmless(text);
    if !text.contains('@') {
        return text;
    }
    let mut safe = String::new();
    for c in text.chars() {
        let is_escaped = || (safe.len() - safe.trim_end_matches('\\').len()) % 2 == 1;
        if c == '@' && !safe.ends_with(|it: char| it.is_alphanumeric() || it == '/') && !is_escaped() {
            safe.push('\\');
        }
        safe.push(c);
    }
    safe.into()
}

/// `text` on one line of about `max` bytes at most, cut at a word where there is one.
pub fn clip(text: &str, max: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.len() <= max {
        return line;
    }
    let head = (0..=max).rev().find_map(|end| line.get(..end)).unwrap_or_default();
    format!("{}…", head.rsplit_once(' ').map_or(head, |(words, _)| words))
}

/// The first sentence of `text`, and as many more as fit in `room`, without credentials.
pub fn sentences(text: &str, room: usize) -> String {
    let text = redact(text, Style::Plain);
    let is_end = |at: &usize| !["e.g", "i.e", " vs"].iter().any(|short| text[..*at].ends_with(short));
    let mut ends =
        text.match_indices(". ").map(|(at, _)| at).filter(is_end).map(|at| at + 1).chain([text.len()]);
    let first = ends.next().unwrap_or_default();
    clip(&text[..ends.take_while(|end| *end <= room).last().unwrap_or(first)], room.max(MAX_SENTENCE))
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
