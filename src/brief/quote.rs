//! Reads the lines that are quoted, and makes them safe to hand on.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::view::View;
use crate::index::languages::Language;
use crate::index::prose::harmless;
use crate::index::secrets::{Style, redact};

/// A longer line is data, and is cut.
const MAX_LINE: usize = 400;

/// The text of files as it is on the disk now, each read once.
pub struct Texts<'a> {
    view: &'a View<'a>,
    files: FxHashMap<usize, Text>,
}

pub struct Text {
    text: String,
    /// Where each line starts, and then where the text ends.
    starts: Vec<usize>,
    style: Style,
}

impl<'a> Texts<'a> {
    pub fn new(view: &'a View<'a>) -> Self {
        Self { view, files: FxHashMap::default() }
    }

    /// Empty if the file has just gone.
    pub fn of(&mut self, file: usize) -> &Text {
        self.files.entry(file).or_insert_with(|| {
            let source = &self.view.sources[file];
            let style = style_of(&source.file.path);
            let mut text = source.file.read(&self.view.index.root).unwrap_or_default();
            // The lines of a key can't be told from other data without the line that opens it.
            if memchr::memmem::find(text.as_bytes(), b"PRIVATE KEY").is_some() {
                text = redact(&text, style).into_owned();
            }
            let ends =
                memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).filter(|at| *at < text.len());
            let starts = [0].into_iter().chain(ends).chain([text.len()]).collect();
            Text { text, starts, style }
        })
    }

    pub fn count(&self) -> usize {
        self.files.len()
    }
}

impl Text {
    /// The lines as they are, which must not be shown.
    pub fn raw(&self, lines: RangeInclusive<u32>) -> &str {
        let start =
            |line: u32| self.starts.get((line as usize).saturating_sub(1)).map_or(self.text.len(), |it| *it);
        self.text.get(start(*lines.start())..start(lines.end().saturating_add(1))).unwrap_or_default()
    }

    /// A line without credentials or control characters. The line above it may name a credential in it.
    pub fn line(&self, line: u32) -> String {
        let redacted = redact(self.raw(line.saturating_sub(1).max(1)..=line), self.style);
        let own = if line > 1 { redacted.split_once('\n').map_or("", |(_, own)| own) } else { &redacted };
        safe_line(own)
    }
}

/// Every quoted line starts with its number, so none can pass for the brief's own words.
pub fn numbered(line: u32, code: &str) -> String {
    if code.is_empty() { format!("{line}\n") } else { format!("{line}\t{code}\n") }
}

/// How to look for credentials in the file at `path`.
pub fn style_of(path: &str) -> Style {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_code = Language::of_extension(extension).is_some() && !matches!(extension, "sh" | "bash" | "zsh");
    if is_code { Style::Code } else { Style::Plain }
}

/// `text` on one line of a bounded length, with its tabs but no other control character.
pub fn safe_line(text: &str) -> String {
    let text = text.trim_end();
    let end = (0..=text.len().min(MAX_LINE)).rfind(|end| text.is_char_boundary(*end)).unwrap_or_default();
    let parts: Vec<_> = text[..end].split('\t').map(harmless).collect();
    parts.join("\t") + if end < text.len() { "…" } else { "" }
}

/// Where `name` is in `text` as a whole word.
pub fn occurrences<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = usize> {
    let is_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let is_whole =
        move |at: &usize| !text[..*at].ends_with(is_word) && !text[at + name.len()..].starts_with(is_word);
    text.match_indices(name).map(|(at, _)| at).filter(is_whole)
}
