//! Spots source that would take Neovim down with it.
//!
//! A grammar's scanner saves its state in 1,024 bytes. Those of Python and Ruby can overrun that, and
//! tree-sitter then aborts the process. No real file comes near, so the limits here are well short.

/// Each level of Python's indentation takes two bytes, and at least one column.
const MAX_INDENT: usize = 350;
/// Ruby keeps the word of each open heredoc, whose length must fit in a byte, and each open string.
const MAX_OPEN_BYTES: usize = 250;
const HEREDOC_BYTES: usize = 4;
const STRING_BYTES: usize = 5;

pub fn would_overrun(family: &str, text: &str) -> bool {
    match family {
        "python" => text.lines().any(|line| indent(line) > MAX_INDENT),
        "ruby" => has_too_much_open(text),
        _ => false,
    }
}

fn indent(line: &str) -> usize {
    line.bytes().take_while(u8::is_ascii_whitespace).map(|byte| if byte == b'\t' { 8 } else { 1 }).sum()
}

fn has_too_much_open(ruby: &str) -> bool {
    let (mut heredocs, mut strings) = (Vec::new(), 0_usize);
    let mut rest = ruby;
    ruby.split_inclusive('\n').any(|line| {
        heredocs.retain(|word| *word != line.trim());
        let starts = line.match_indices("<<").map(|(at, _)| rest[at + 2..].trim_start_matches(['-', '~']));
        heredocs.extend(starts.filter_map(heredoc_word).take(MAX_OPEN_BYTES));
        rest = &rest[line.len()..];
        let mut deepest = strings;
        for (at, brace) in line.match_indices(['{', '}']) {
            let opens = line[..at].ends_with('#') || strings > 0;
            strings = if brace == "}" { strings.saturating_sub(1) } else { strings + usize::from(opens) };
            deepest = deepest.max(strings);
        }
        let words: usize = heredocs.iter().map(|word| word.len() + HEREDOC_BYTES).sum();
        words + deepest * STRING_BYTES > MAX_OPEN_BYTES
    })
}

/// The word that `text`, which follows `<<`, would give a heredoc.
fn heredoc_word(text: &str) -> Option<&str> {
    let word = match text.chars().next()? {
        // The scanner reads on to the closing quote, on whichever line that is.
        quote @ ('"' | '\'' | '`') => text[1..].split(quote).next(),
        _ => text.split(|c: char| !c.is_alphanumeric() && c != '_').next(),
    };
    word.filter(|word| !word.is_empty() && *word != "self")
}
