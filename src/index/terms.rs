//! Turns text into terms: the hashes by which code and requests are compared.
//!
//! `parseHeaders` gives a term for `parse`, one for `header` and one for the whole, which
//! `parse_headers` gives too. Scripts without spaces give a term for each pair of characters.

pub type Term = u32;

/// A longer run is a hash or encoded data.
const MAX_IDENTIFIER: usize = 64;
/// Each with the fewest letters that it must leave.
const SUFFIXES: [(&[u8], usize); 9] = [
    (b"ing", 3),
    (b"ed", 3),
    (b"ion", 4),
    (b"er", 4),
    (b"or", 5),
    (b"ly", 5),
    (b"ment", 5),
    (b"able", 4),
    (b"ity", 5),
];

/// Calls `each` with every term of `text`.
pub fn each_term(text: &str, mut each: impl FnMut(Term)) {
    each_identifier(text, |identifier| {
        let mut count = 0;
        each_part(identifier, |part| {
            count += 1;
            if part.len() > 1 {
                each(term(part));
            }
        });
        if count > 1 {
            each(term(identifier));
        }
    });
}

/// The term of a word, or of a whole identifier. Case, underscores and the ending make no difference.
pub fn term(word: &str) -> Term {
    let (mut letters, mut length) = ([0; MAX_IDENTIFIER], 0);
    let lower = (!word.is_ascii()).then(|| word.to_lowercase());
    for &byte in lower.as_deref().unwrap_or(word).as_bytes() {
        if byte != b'_' && length < MAX_IDENTIFIER {
            letters[length] = byte.to_ascii_lowercase();
            length += 1;
        }
    }
    xxhash_rust::xxh3::xxh3_64(stem(&letters[..length])) as Term
}

/// A light stemmer. It runs on every word of a project, where Snowball's would take longer than parsing.
fn stem(word: &[u8]) -> &[u8] {
    let mut word = match word {
        [.., b's' | b'u' | b'i', b's'] => word,
        [rest @ .., b's'] if rest.len() >= 3 => rest,
        _ => word,
    };
    if word.len() >= 5 && matches!(word.last(), Some(b'g' | b'd' | b'n' | b'r' | b'y' | b't' | b'e')) {
        let strip =
            |(suffix, least): &(&[u8], usize)| word.strip_suffix(*suffix).filter(|it| it.len() >= *least);
        word = SUFFIXES.iter().find_map(strip).unwrap_or(word);
    }
    while let [rest @ .., last] = word
        && rest.len() >= 3
        && (matches!(last, b'e' | b'i' | b'y') || rest.last() == Some(last) && last.is_ascii_alphabetic())
    {
        word = rest;
    }
    word
}

/// Calls `each` with every run of letters, digits and underscores, and every pair of unspaced characters.
pub fn each_identifier<'a>(text: &'a str, mut each: impl FnMut(&'a str)) {
    let (bytes, mut at) = (text.as_bytes(), 0);
    let width = |at: usize, is_wanted: fn(char) -> bool| {
        text[at..].chars().next().filter(|it| is_wanted(*it)).map(char::len_utf8)
    };
    while at < bytes.len() {
        let start = at;
        while let Some(&byte) = bytes.get(at) {
            if byte.is_ascii_alphanumeric() || byte == b'_' {
                at += 1;
            } else if !byte.is_ascii()
                && let Some(width) = width(at, |it| it.is_alphanumeric() && !is_unspaced(it))
            {
                at += width;
            } else {
                break;
            }
        }
        if at > start {
            if at - start <= MAX_IDENTIFIER {
                each(&text[start..at]);
            }
        } else if bytes[at].is_ascii() {
            at += 1;
        } else if let Some(first) = width(at, is_unspaced) {
            at += first;
            if let Some(second) = width(at, is_unspaced) {
                each(&text[start..at + second]);
            }
        } else {
            at += width(at, |_| true).unwrap_or(1);
        }
    }
}

/// Thai, Chinese, Japanese and Korean, whose words have no spaces between them or take many endings.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{2e80}'..) && letter.is_alphanumeric()
}

/// Splits at underscores, digits and changes of case: `HTTPServer2` is `HTTP`, `Server` and `2`.
pub fn each_part<'a>(identifier: &'a str, mut each: impl FnMut(&'a str)) {
    let (bytes, mut start) = (identifier.as_bytes(), 0);
    for (at, &byte) in bytes.iter().enumerate() {
        if byte == b'_' {
            if at > start {
                each(&identifier[start..at]);
            }
            start = at + 1;
        } else if at > start {
            let before = bytes[at - 1];
            let starts_word = byte.is_ascii_uppercase()
                && (!before.is_ascii_uppercase()
                    || matches!(bytes[at + 1..], [b'a'..=b'z', b'a'..=b'z', ..] | [b'a'..=b'r' | b't'..=b'z', ..]));
            if starts_word || byte.is_ascii_digit() != before.is_ascii_digit() {
                each(&identifier[start..at]);
                start = at;
            }
        }
    }
    if start < bytes.len() {
        each(&identifier[start..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_a_word_and_spellings_of_a_name_share_a_term() {
        let families = [
            "parse parser parsing parsed Parsers",
            "entry entries",
            "commit committed commits",
            "validate validation validator",
            "rateLimiter rate_limit RATE_LIMITS ratelimit",
            "größe GRÖßE",
        ];
        for family in families {
            let first = term(family.split(' ').next().unwrap());
            assert!(family.split(' ').all(|word| term(word) == first), "{family}");
        }
        assert_ne!(term("user"), term("use"));
    }

    #[test]
    fn names_are_split_and_japanese_is_paired() {
        let mut parts = Vec::new();
        each_identifier("HTTPServer2 user_IDs 請求書をsend", |it| each_part(it, |part| parts.push(part)));
        assert_eq!(parts, ["HTTP", "Server", "2", "user", "IDs", "請求", "求書", "書を", "send"]);
    }
}
