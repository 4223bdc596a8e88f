//! Where in a text each kind of F1's lines goes. `None` means that the text has them already.

use memchr::memmem;

use super::markdown;
use super::wording::{self, BLOCK_END, BLOCK_START};

/// Lines to add, and the offsets that would suit them, best first.
pub type Placement = (Vec<String>, Vec<usize>);

/// Below the title, or else at the top. A block from an earlier run is not doubled: if it doesn't
/// point at the map, F1's lines go inside it.
pub fn block(text: &[u8]) -> Option<Placement> {
    let code = markdown::code_blocks(text);
    let top = markdown::top(text);
    let mut markers = markdown::lines(text)
        .filter(|line| line.range.start >= top)
        .filter(|line| line.text == BLOCK_START.as_bytes() || line.text == BLOCK_END.as_bytes())
        .filter(|line| markdown::code_at(&code, line.range.end - 1).is_none());
    let start = markers.find(|line| line.text == BLOCK_START.as_bytes());
    match start.zip(markers.find(|line| line.text == BLOCK_END.as_bytes())) {
        Some((start, end)) => {
            let inside = &text[start.range.end..end.range.start];
            memmem::find(inside, b"project-map.md")
                .is_none()
                .then(|| (wording::block_body(), vec![start.range.end]))
        }
        None => {
            let offsets = markdown::below_title(text).into_iter().chain([top]);
            Some((wording::block(), offsets.collect()))
        }
    }
}

pub fn import(text: &[u8], target: &str) -> Option<Placement> {
    (!markdown::imports(text, target)).then(|| (wording::import(target), vec![markdown::top(text)]))
}

/// At the end of an ignore list, where patterns win over the others.
pub fn ignore(text: &[u8], patterns: &[String]) -> Option<Placement> {
    let offsets = vec![text.len(), markdown::start_of_text(text)];
    let is_listed = |pattern: &&String| markdown::lines(text).any(|line| line.text == pattern.as_bytes());
    let missing: Vec<_> = patterns.iter().filter(|pattern| !is_listed(pattern)).cloned().collect();
    (!missing.is_empty()).then(|| (wording::ignore(&missing), offsets))
}
