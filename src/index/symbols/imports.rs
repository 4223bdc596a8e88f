//! Reads what an import statement names, from its text.
//!
//! The grammars give imports fifteen shapes, but as text there are two: a quoted path, and a list of
//! dotted names.

use super::outline::Import;
use crate::index::file::split;
use crate::index::languages::{Lookup, lists};

const KEYWORDS: &str = "use mod import from using package namespace";
const MODIFIERS: &str = "static function const class struct func";
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The imports of a statement such as `import x from "y"`, `#include <y>` or `use a::{b, c}`.
pub fn of_statement(text: &str, lookup: Lookup) -> Vec<Import> {
    match lookup {
        Lookup::Include { .. } => {
            Vec::from_iter(text.split(['"', '<', '>']).nth(1).map(|it| Import::new(it, None)))
        }
        Lookup::Package => {
            let mut parts = text.split(QUOTES).map(str::trim);
            let (alias, path) = (parts.next().filter(|it| !it.is_empty()), parts.next().unwrap_or_default());
            // The package in `example.com/name/v2` is called `name`.
            let unversioned = path.rsplit_once("/v").filter(|(_, version)| version.parse::<u32>().is_ok());
            vec![Import::new(path, alias.or(unversioned.map(|(rest, _)| split(rest).1)))]
        }
        _ if text.starts_with(QUOTES) => vec![Import::new(text.trim_matches(QUOTES), None)],
        _ => dotted(text),
    }
}

/// The import of a call such as `require("a.b")`, given its function and the text after that.
pub fn of_call(function: &str, arguments: &str, family: &str) -> Option<Import> {
    let path = if family == "shell" {
        // What follows the last variable, as in `"$(dirname "$0")/lib.sh"`.
        let after =
            arguments.rfind('$').map_or(Some(arguments), |at| Some(arguments[at..].split_once('/')?.1))?;
        after.split_whitespace().next()?.replace(QUOTES, "")
    } else {
        let mut parts = arguments.splitn(3, QUOTES);
        let (before, path, after) = (parts.next()?, parts.next()?, parts.next()?);
        // A computed path could lead anywhere.
        let is_literal = matches!(before.trim(), "" | "(") || before.trim_end().ends_with(',');
        (is_literal && matches!(after.trim(), "" | ")")).then_some(())?;
        match (family, function) {
            ("lua", _) => path.replace('.', "/"),
            (_, "require_relative") => format!("./{path}"),
            _ => path.to_owned(),
        }
    };
    Some(Import::new(path, None))
}

/// Expands `a.b as c`, `a::{b, c::d}` and `from .a import (b, c)` into whole paths.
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
            Some("=") => (alias, path) = (path.pop(), Vec::new()),
            Some(".") if path.iter().all(|part| matches!(*part, "." | "..")) => {
                path.push(if path.is_empty() { "." } else { ".." });
            }
            Some("," | "}" | ";") | None => {
                if path.len() > base {
                    let is_global = text.starts_with("global ");
                    imports.push(Import { is_global, ..Import::new(path.join("/"), alias.take()) });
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

pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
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
