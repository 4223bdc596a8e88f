//! Finds the scripts in a component, so that the grammar of their own language can read them in place.

use std::borrow::Cow;
use std::ops::Range;

use super::words::QUOTES;

/// `text` with blanks in place of all but `ranges`, which are in order. Each ends its last statement.
pub fn keep_only(text: &str, ranges: impl IntoIterator<Item = Range<usize>>) -> Cow<'_, [u8]> {
    let mut kept = text.as_bytes().to_vec();
    blank(&mut kept);
    for range in ranges {
        if let Some(after) = kept.get_mut(range.end) {
            *after = b';';
        }
        kept[range.clone()].copy_from_slice(text[range].as_bytes());
    }
    kept.into()
}

/// Puts spaces in place of all but the line breaks.
pub fn blank(bytes: &mut [u8]) {
    bytes.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
}

/// The code of the `<script>` elements from the byte `at` on. Those that hold data are passed over.
pub fn scripts(text: &str, mut at: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        loop {
            at += text[at..].find('<')? + 1;
            let (before, rest) = (text[..at - 1].trim_end_matches([' ', '\t']), &text[at..]);
            // In the middle of a line the tag is more likely part of an example in a string.
            let is_element = before.is_empty() || before.ends_with(['\n', '>']);
            if rest.starts_with("!--") {
                at += rest.find("-->")?;
            } else if is_element
                && rest.strip_prefix("script").is_some_and(|it| it.starts_with([' ', '\t', '\r', '\n', '>']))
            {
                let tag = &rest[..end_of_tag(rest)?];
                let start = at + tag.len() + 1;
                at = if tag.ends_with('/') { start } else { start + text[start..].find("</script")? };
                if at > start && !tag.contains("json") && !tag.contains("importmap") {
                    return Some(start..at);
                }
            }
        }
    })
}

/// An attribute may hold a `>`, as `generic="T extends List<U>"` and `vars={{ f: () => 1 }}` do.
fn end_of_tag(tag: &str) -> Option<usize> {
    let (mut quote, mut braces) = (None, 0);
    tag.find(|c| {
        match (quote, c) {
            (Some(open), _) if open == c => quote = None,
            (None, _) if QUOTES.contains(&c) => quote = Some(c),
            (None, '{' | '}') => braces += if c == '{' { 1 } else { -1 },
            _ => {}
        }
        c == '>' && quote.is_none() && braces == 0
    })
}
