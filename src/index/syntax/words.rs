//! Small questions about words.

pub const QUOTES: [char; 3] = ['"', '\'', '`'];

pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether `list`, whose items are separated by spaces, holds `word`.
pub fn lists(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|item| item == word)
}

/// Whether `code` holds `word` as a whole word.
pub fn has_word(code: &str, word: &str) -> bool {
    code.split(|c| !is_word(c)).any(|item| item == word)
}
