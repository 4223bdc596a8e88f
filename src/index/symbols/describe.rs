//! Signatures and first doc lines, read from the text around a definition.
//!
//! A map has room for few of them, so they are fetched for those few and never cached.

use std::ops::Range;

use crate::index::prose::sentences;
use crate::index::secrets::{HIDDEN, Style, redact};

const MAX_SIGNATURE: usize = 120;
const MAX_SIGNATURE_LINES: usize = 12;
const MAX_COMMENT_LINES: usize = 80;
const COMMENT_MARKS: [&str; 5] = ["//", "/*", "*", "--", "#"];
const DOCSTRING_MARKS: [&str; 2] = ["\"\"\"", "'''"];
/// Words that give away a licence or an instruction to a tool.
const BOILERPLATE: [&str; 15] = [
    "copyright",
    "license",
    "licence",
    "spdx",
    "(c)",
    "eslint",
    "-*-",
    "frozen_string",
    "go:build",
    "shellcheck",
    "nolint",
    "resharper",
    "prettier-ignore",
    "todo",
    "type: ignore",
];
/// Says nothing that a reader of a map needs.
const MODIFIERS: [&str; 5] = ["export ", "default ", "pub(crate) ", "pub(super) ", "local "];

const XML_MARKUP: [&str; 4] = ["<see cref=\"", "<paramref name=\"", "\"/>", "\" />"];

pub struct Description {
    /// `None` when it would say no more than the name.
    pub signature: Option<String>,
    pub doc: Option<String>,
}

/// Describes the definition whose name is on `lines[at]`, and whose comment is at `comment` in them.
pub fn definition(lines: &[&str], at: usize, comment: Range<usize>) -> Description {
    let from = lines.get(at..).unwrap_or_default();
    let (signature, length) = signature(from);
    let comment = lines.get(comment).unwrap_or_default().iter().take(MAX_COMMENT_LINES);
    let comment: Vec<_> = comment.map(|line| without_marks(line)).collect();
    let doc = docstring(&from[length..]).or_else(|| summary(&comment));
    Description { signature: signature.filter(|it| it.contains('(') && it.len() <= MAX_SIGNATURE), doc }
}

/// What the comment at the top of a file says that it is for.
pub fn file(lines: &[&str]) -> Option<String> {
    let is_preamble =
        |line: &&&str| line.trim().is_empty() || line.starts_with("#!") || line.starts_with("<?php");
    let mut rest = lines;
    // The first comment may be the licence.
    for _ in 0..2 {
        rest = &rest[rest.iter().take_while(is_preamble).count()..];
        let comment: Vec<_> = rest.iter().map_while(|line| uncomment(line)).collect();
        let is_inner = rest.first().is_some_and(|line| line.starts_with("//!"));
        rest = &rest[comment.len()..];
        // A comment that touches the code below it is about that code.
        let is_apart = rest.first().is_none_or(|next| next.trim().is_empty() || next.starts_with("package "));
        if let Some(found) = docstring(rest).or_else(|| summary(&comment).filter(|_| is_apart || is_inner)) {
            return Some(found);
        }
    }
    None
}

/// The text from the start of a definition to its body, and the number of lines that it takes.
fn signature(lines: &[&str]) -> (Option<String>, usize) {
    let (mut text, mut depth) = (String::new(), 0);
    for (index, line) in lines.iter().take(MAX_SIGNATURE_LINES).enumerate() {
        let body = line.find(|c| {
            depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
            c == '{' && depth == 0
        });
        let code = [" //", " #", " --", " /*"].iter().filter_map(|mark| line.find(mark)).chain(body).min();
        text.extend(line[..code.unwrap_or(line.len())].split_whitespace().flat_map(|word| [word, " "]));
        if depth <= 0 {
            let text = text.replace("( ", "(").replace(", )", ")").replace(" )", ")");
            let text = MODIFIERS.iter().fold(text.as_str(), |text, it| text.trim_start_matches(it));
            let text = text.trim_end().trim_end_matches("=>").trim_end_matches([' ', ':', ';', '=']);
            return (Some(without_strings(&redact(text, Style::Code))), index + 1);
        }
    }
    (None, 0)
}

/// Hides the default values and arguments that are strings, since any of them may be a credential.
fn without_strings(signature: &str) -> String {
    const SHORT: usize = 3;
    let (mut safe, mut rest) = (String::new(), signature);
    while let Some(at) = rest.find(['"', '\'', '`']) {
        let (before, quote) = (&rest[..at], &rest[at..=at]);
        rest = &rest[at + 1..];
        safe.extend([before, quote]);
        // Elsewhere an apostrophe may start a lifetime or end a name, and quotes may hold a type.
        if before.trim_end_matches([' ', 'b', 'r', 'f', '@']).ends_with(['=', '(']) {
            let (value, after) = rest.split_once(quote).unwrap_or((rest, ""));
            safe.extend([if value.len() <= SHORT { value } else { HIDDEN }, quote]);
            rest = after;
        }
    }
    safe + rest
}

fn uncomment(line: &str) -> Option<&str> {
    let line = line.trim();
    // `#include` and `#[derive]` are code.
    let is_code = line.strip_prefix('#').is_some_and(|rest| rest.starts_with(|c| !matches!(c, ' ' | '#')));
    (!is_code && COMMENT_MARKS.iter().any(|mark| line.starts_with(mark))).then(|| without_marks(line))
}

/// The words in a line of a comment.
fn without_marks(line: &str) -> &str {
    let text = ["@doc", "{-", "(*"].iter().fold(line.trim(), |text, mark| text.trim_start_matches(mark));
    let text = text.trim_start_matches(['/', '*', '-', '#', '!', '=', '|', ' ', '"']).trim_end_matches("*)");
    let text = text.trim_end_matches(['/', '*', '-', '=', ' ']).trim_start_matches("<summary>");
    let text = text.trim_end_matches("</summary>");
    if line.trim_start().starts_with("@doc") { text.trim_end_matches('"') } else { text }
}

fn docstring(lines: &[&str]) -> Option<String> {
    let first = lines.first()?.trim().trim_start_matches('r');
    let (mark, first) = DOCSTRING_MARKS.iter().find_map(|mark| Some((mark, first.strip_prefix(mark)?)))?;
    let rest = lines[1..].iter().take(MAX_COMMENT_LINES).map(|line| line.trim());
    let text = std::iter::once(first).chain(rest).collect::<Vec<_>>().join("\n");
    summary(&text.split(mark).next()?.lines().collect::<Vec<_>>())
}

/// The first sentence of a comment, before its tags.
fn summary(comment: &[&str]) -> Option<String> {
    let is_prose = |line: &str| line.contains(char::is_alphabetic) && !line.starts_with(['@', '<']);
    let lines = comment.iter().skip_while(|line| line.is_empty()).take_while(|line| is_prose(line));
    let paragraph = lines.copied().collect::<Vec<_>>().join(" ");
    let paragraph = XML_MARKUP.iter().fold(paragraph, |text, markup| text.replace(markup, ""));
    let lower = paragraph.to_lowercase();
    let says_something = paragraph.contains(' ') && !BOILERPLATE.iter().any(|word| lower.contains(word));
    says_something.then(|| sentences(&paragraph, 0))
}
