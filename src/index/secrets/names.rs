//! Credentials that are known by the name of their variable, key or flag.

use std::ops::Range;

use super::{Style, is_placeholder, runs};
use crate::index::languages::lists;

const SECRET_ENDS: &str = "password passwords passwd passphrase secret secrets credential credentials apikey authtoken \
    accesstoken secretkey accesskey privatekey";
/// These name a credential only as the last word of a name.
const LAST_WORDS: &str = "token auth authorization pass pwd pw pat";
/// The kinds of key that are credentials.
const KEY_KINDS: &str =
    "api access private signing encryption license master app client auth deploy service account ssh";
/// A name with one of these after its `password` is about a credential, but holds none.
const ABOUT: &str = "type name names file path dir url uri field label id length len min max size count env var \
    header param prompt message error hint placeholder pattern regex policy reset required enabled stdin ref text title";
/// Values that say nothing, and the types that follow a colon in prose about code.
const HARMLESS: &str = "true false null nil none undefined yes no on off 0 1 string str bool boolean required optional \
    read write inherit production development test";
/// Programs that take a password after a one-letter flag.
const SHORT_FLAGS: [(&str, &str); 3] = [
    ("-p", "mysql mysqldump mysqladmin mariadb sshpass login mongo mongosh"),
    ("-a", "redis-cli"),
    ("-u", "curl"),
];
const SCHEMES: [&str; 4] = ["Bearer ", "Basic ", "Token ", "token "];
const QUOTES: [char; 3] = ['"', '\'', '`'];
/// Bounds the work for each name on a long line.
const MAX_NAME: usize = 80;
const MAX_VALUE: usize = 2000;

pub fn named_values(line: &str, style: Style) -> impl Iterator<Item = Range<usize>> {
    let mut short_flag = "";
    runs(line, |byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)).filter_map(move |word| {
        let (before, name) = (&line[..word.start], &line[word.clone()]);
        let end = (word.end..=line.len().min(word.end + MAX_VALUE)).rfind(|&it| line.is_char_boundary(it))?;
        let after = &line[word.end..end];
        if style != Style::Code
            && let Some((flag, _)) = SHORT_FLAGS.iter().find(|(_, programs)| lists(programs, name))
        {
            short_flag = flag;
        }
        let value = if !short_flag.is_empty() && (name.starts_with(short_flag) || name == "--user") {
            let attached = if name == "--user" { name.len() } else { short_flag.len() };
            literal(line[word.start + attached..end].trim_start_matches([' ', '=']), true)?
        } else if name == "Bearer" {
            literal(after.strip_prefix(' ')?, true).filter(|it| it.len() >= 8 && has_digit(it))?
        } else {
            value_of(before, name, after, style)?
        };
        let start = value.as_ptr().addr() - line.as_ptr().addr();
        let is_harmless = is_placeholder(value) || lists(HARMLESS, &value.to_ascii_lowercase());
        (!is_harmless).then_some(start..start + value.len())
    })
}

/// The value that `name` is given, if it may be a credential.
fn value_of<'a>(before: &str, name: &str, after: &'a str, style: Style) -> Option<&'a str> {
    let is_capitals = !name.contains(char::is_lowercase) && name.contains(char::is_uppercase);
    let is_flag = name.starts_with('-') && name.len() > 2;
    let is_set_for_command = style == Style::Command && is_capitals && after.starts_with('=');
    let (sign, rest) = separator(after).filter(|(sign, _)| is_flag || *sign != " ")?;
    if name.len() > MAX_NAME || !is_set_for_command && !is_secret(name, is_capitals && style != Style::Code) {
        return None;
    }
    // Code holds such text in its strings and comments: `TOKEN=abc`, `--token=abc`, `?token=abc`.
    let is_tight = after.starts_with('=') && !after.starts_with("= ");
    let is_in_text = is_tight && (is_capitals || is_flag || before.ends_with(['?', '&', ';']));
    let may_be_bare = match sign {
        "=" | ":" => style != Style::Code || is_in_text,
        ":-" => true,
        " " if is_flag && !rest.starts_with('-') => style != Style::Code,
        ">" if before.ends_with('<') => return Some(rest.split_once("</")?.0),
        " is " => return literal(rest, true).filter(|it| rest.starts_with(QUOTES) || has_digit(it)),
        // As in `getenv("TOKEN", "default")` and `setPassword("abc")`.
        "," if is_capitals && before.trim_end_matches(QUOTES).ends_with('(') => false,
        "(" if ["set", "with", "Set", "With"].iter().any(|verb| name.starts_with(verb)) => false,
        "=>" | ":=" | "||" | "??" | "?=" => style != Style::Code && sign.ends_with('='),
        _ => return None,
    };
    let value = after_type(rest).map_or_else(|| literal(rest, may_be_bare), |it| literal(it, false))?;
    let value = SCHEMES.iter().find_map(|scheme| value.strip_prefix(scheme)).unwrap_or(value);
    // "Enter your password" is a message.
    let is_message = value.contains(' ') && value.to_lowercase().contains(words(name).last()?.as_str());
    (!is_message).then_some(value)
}

/// The sign between a name and its value, and what follows it.
fn separator(after: &str) -> Option<(&'static str, &str)> {
    const SIGNS: [&str; 14] =
        ["==", "::", "=>", ":=", ":-", "?=", "||", "??", "=", ":", ">", ",", "(", "is "];
    let rest = after.trim_start_matches(['"', '\'', '\\', ']']).trim_start();
    match SIGNS.iter().find_map(|sign| Some((*sign, rest.strip_prefix(sign)?))) {
        Some(("is ", rest)) => Some((" is ", rest)),
        // An empty value is followed by the next word of the command.
        Some(("=", rest)) if after.starts_with("= ") && !rest.trim_start().starts_with(QUOTES) => None,
        Some((sign, rest)) => Some((sign, rest.trim_start())),
        // Go puts a type here: `token string = "abc"`.
        None if rest.starts_with("string = ") => Some(("=", &rest["string = ".len()..])),
        None => after.starts_with(' ').then_some((" ", after.trim_start())),
    }
}

/// What follows the type in `password: str = "abc"`.
fn after_type(rest: &str) -> Option<&str> {
    let (kind, value) = rest.split_once('=')?;
    let is_type = kind.chars().all(|c| c.is_alphanumeric() || " &|?[]<>._".contains(c));
    let is_quoted = value.trim_start().starts_with(QUOTES);
    ((is_type || kind.starts_with("&'static")) && is_quoted && kind.ends_with(' '))
        .then(|| value.trim_start())
}

/// The text inside the quotes that `rest` starts with, or else its first word if that `may_be_bare`.
fn literal(rest: &str, may_be_bare: bool) -> Option<&str> {
    // A string may have a letter before it, as `b"abc"` has, or lie within another string.
    let quoted =
        rest.strip_prefix(['b', 'r', 'u', '@', '\\']).filter(|it| it.starts_with(QUOTES)).unwrap_or(rest);
    if let Some(quote) = quoted.chars().next().filter(|it| QUOTES.contains(it)) {
        let marks = if quoted.bytes().take(3).eq([quote as u8; 3]) { 3 } else { 1 };
        let inside = &quoted[marks..];
        let is_end = |&at: &usize| rest.starts_with('\\') || !inside[..at].ends_with('\\');
        let end = inside.match_indices(quote).map(|(at, _)| at).find(is_end).unwrap_or(inside.len());
        return Some(inside[..end].trim_end_matches('\\'));
    }
    let scheme = SCHEMES.iter().find(|it| rest.starts_with(**it)).map_or(0, |it| it.len());
    let is_end = |c: char| c.is_whitespace() || QUOTES.contains(&c);
    let word = rest[scheme..].split(is_end).next()?.trim_end_matches([',', ';', ')']);
    may_be_bare.then_some(word)
}

/// With `any_key`, a name that ends in `key` is enough.
fn is_secret(name: &str, any_key: bool) -> bool {
    let words = words(name);
    let secret =
        words.iter().rposition(|word| SECRET_ENDS.split_ascii_whitespace().any(|end| word.ends_with(end)));
    match (secret, &words[..]) {
        (Some(at), _) => !words[at + 1..].iter().any(|word| lists(ABOUT, word)),
        (_, [.., kind, key]) if key == "key" => any_key || lists(KEY_KINDS, kind),
        (_, [only]) if only == "cookie" => true,
        (_, [.., last]) => lists(LAST_WORDS, last),
        _ => false,
    }
}

/// The words of `dbPassword2` or `--db-password`, in small letters.
fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut previous = ' ';
    for c in name.chars() {
        if !c.is_alphabetic() || c.is_uppercase() && previous.is_lowercase() {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| c.is_alphabetic()) {
            word.push(c.to_ascii_lowercase());
        }
        previous = c;
    }
    words.retain(|word| !word.is_empty());
    words
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}
