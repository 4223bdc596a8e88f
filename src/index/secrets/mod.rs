//! Hides the values in a project's text that may be credentials.
//!
//! A value gives itself away by its shape, as a token or a URL's password does, or by the name that it
//! is given. Only the value is replaced, so the text keeps its lines and still reads as code.

mod names;
mod shapes;

use std::borrow::Cow;
use std::ops::Range;

pub const HIDDEN: &str = "***";

/// How to read a value that has no quotes.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// It is an expression, as in `token = next()`.
    Code,
    /// It is the value itself, as in config, shell scripts and prose.
    Plain,
    /// The same, and a variable set for the command is hidden whatever its name.
    Command,
}

/// `text` with [`HIDDEN`] in place of each credential. The time is linear in its length.
pub fn redact(text: &str, style: Style) -> Cow<'_, str> {
    let mut found: Vec<Range<usize>> = Vec::new();
    let (mut start, mut in_key) = (0, false);
    for whole in text.split_inclusive('\n') {
        let line = whole.trim_end();
        let mut hide = |range: Range<usize>| found.push(start + range.start..start + range.end);
        shapes::private_key(line, &mut in_key).into_iter().for_each(&mut hide);
        shapes::tokens(line).for_each(&mut hide);
        shapes::url_passwords(line).for_each(&mut hide);
        names::named_values(line, style).for_each(&mut hide);
        start += whole.len();
    }
    if found.is_empty() {
        return text.into();
    }
    found.sort_by_key(|range| range.start);
    let (mut safe, mut end) = (String::new(), 0);
    for range in found {
        if range.start >= end {
            safe += &text[end..range.start];
            safe += HIDDEN;
        }
        end = end.max(range.end);
    }
    (safe + &text[end..]).into()
}

/// The longest runs of `line` whose bytes all pass `is_part`, which must accept ASCII only.
fn runs(line: &str, is_part: fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + line.as_bytes()[end..].iter().position(|&byte| is_part(byte))?;
        end = start + line.as_bytes()[start..].iter().take_while(|&&byte| is_part(byte)).count();
        Some(start..end)
    })
}

/// Whether `value` only stands for one that is kept elsewhere, as `$TOKEN` and `{{ password }}` do.
fn is_placeholder(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        let is_one_case = !name.contains(char::is_lowercase) || !name.contains(char::is_uppercase);
        name.starts_with('(') || is_one_case && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    });
    // `${NAME:-default}` holds a value after all.
    let is_template = ["${", "#{", "{", "<", "%"].iter().any(|open| value.starts_with(open))
        && (value.ends_with(['}', '>', '%']) || value.len() <= 3)
        && !value.contains(":-");
    is_variable || is_template || !value.contains(char::is_alphanumeric)
}
