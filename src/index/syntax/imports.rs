//! Reads what an import statement names, from its text.
//!
//! The grammars give imports dozens of shapes, but as text there are two: a quoted path, and a list of
//! dotted names.

use super::outline::{Brings, Import};
use super::words::{QUOTES, is_word, lists};

const KEYWORDS: &str = "use mod import from using package namespace";
const MODIFIERS: &str = "static function const class struct func";

/// The first quoted text in `code`.
pub fn quoted(code: &str) -> Option<&str> {
    code.split(QUOTES).nth(1)
}

/// The path in `call`, if that is a call of `function` whose last argument is one plain string. A computed
/// path could lead anywhere.
pub fn path_in_call<'a>(call: &'a str, function: &str) -> Option<&'a str> {
    const MAX_CALL: usize = 300;
    let arguments =
        call.strip_prefix(function).filter(|it| it.len() < MAX_CALL && !it.starts_with(is_word))?;
    let mut parts = arguments.splitn(3, QUOTES);
    let (before, path, after) = (parts.next()?, parts.next()?, parts.next()?);
    let is_literal = matches!(before.trim(), "" | "(") || before.trim_end().ends_with(',');
    (is_literal && matches!(after.trim(), "" | ")")).then_some(path)
}

/// Expands `a.b as c`, `a::{b, c::d}`, `a.{b => c}` and `from .a import (b, c)` into whole paths.
pub fn dotted(text: &str) -> Vec<Import> {
    let code =
        text.lines().map(|line| line.split('#').next().and_then(|it| it.split("//").next()).unwrap_or(""));
    let mut tokens = code.flat_map(tokens).skip_while(|token| !lists(KEYWORDS, token)).skip(1);
    let (mut imports, mut groups) = (Vec::new(), Vec::new());
    let (mut path, mut alias) = (Vec::new(), None);
    loop {
        let token = tokens.next();
        let base = groups.last().copied().unwrap_or(0);
        match token {
            Some("{" | "import") => groups.push(path.len()),
            Some("as") => alias = tokens.next(),
            Some("=") if !groups.is_empty() => alias = tokens.nth(1),
            Some("=") => (alias, path) = (path.pop(), Vec::new()),
            Some(".") if path.iter().all(|part| matches!(*part, "." | "..")) => {
                path.push(if path.is_empty() { "." } else { ".." });
            }
            Some("," | "}" | ";") | None => {
                if path.len() > base {
                    let is_wildcard = path.pop_if(|last| matches!(*last, "*" | "_")).is_some();
                    let brings = if is_wildcard { Brings::Contents } else { Brings::Itself };
                    imports.push(Import { brings, ..Import::new(path.join("/"), alias.take()) });
                }
                if token == Some("}") {
                    groups.pop();
                }
                path.truncate(groups.last().copied().unwrap_or(0));
            }
            Some(word) if path.is_empty() && lists(MODIFIERS, word) => {}
            Some(word) if word == "*" || word.starts_with(is_word) => path.push(word),
            Some(_) => {}
        }
        // No real import is this deep, and each one copies its path.
        if token.is_none() || path.len() > 32 {
            return imports;
        }
    }
}

/// Words, and each other character alone.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let first = text.chars().next()?;
        let end =
            if is_word(first) { text.find(|c| !is_word(c)).unwrap_or(text.len()) } else { first.len_utf8() };
        let token;
        (token, text) = text.split_at(end);
        Some(token)
    })
}
