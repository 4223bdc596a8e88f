//! Loads the working rules: the built-in skill, or the user's own file.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::base::safe;
use crate::workspace::markdown;

const MAX_BYTES: u64 = 64 * 1024;

/// The phrases that the built-in rules exist for. Users are told to say some of them.
const INVARIANTS: [&str; 12] = [
    "code graph",
    "explicit authorization",
    "explicit confirmation",
    "smallest change",
    "the why",
    "te leo",
    "I read to you",
    "explain",
    "elaborate",
    "step by step",
    "walk me through",
    "file:line",
];

/// The file's text below its front matter, with LF line ends.
pub fn load(file: &Path) -> Result<String> {
    let name = file.display();
    let real = dunce::canonicalize(file).with_context(|| format!("{name} cannot be read"))?;
    let bytes = safe::read_text(&real, MAX_BYTES)?.unwrap_or_default();
    let text = str::from_utf8(&bytes).ok().with_context(|| format!("{name} is not saved as UTF-8"))?;
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let body = text[markdown::top(text.as_bytes())..].trim();
    ensure!(!body.is_empty(), "{name} holds no rules");
    Ok(format!("{body}\n"))
}

pub fn missing_invariants(rules: &str) -> Vec<&'static str> {
    INVARIANTS.into_iter().filter(|phrase| !rules.contains(phrase)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load_bytes(bytes: &[u8]) -> Result<String, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        load(file.path()).map_err(|error| error.to_string())
    }

    #[test]
    fn the_built_in_rules_have_every_invariant() {
        let rules = load_bytes(include_bytes!("../../assets/skills/default/SKILL.md")).unwrap();
        assert!(rules.starts_with("# Working rules\n"));
        assert_eq!(missing_invariants(&rules), [""; 0]);
        assert_eq!(missing_invariants(&rules.replace("te leo", "")), ["te leo"]);
    }

    #[test]
    fn a_bom_and_any_line_ending_read_like_a_clean_file() {
        let saved = "\u{feff}---\r\nname: x\r\n---\r\n\r\nSé breve.\r\nBe kind.";
        for saved in [saved.to_owned(), saved.replace('\n', "")] {
            assert_eq!(load_bytes(saved.as_bytes()).unwrap(), "Sé breve.\nBe kind.\n");
        }
    }

    #[test]
    fn a_file_that_cannot_be_used_names_the_cause() {
        assert!(load_bytes(b"S\xe9 breve").unwrap_err().ends_with("is not saved as UTF-8"));
        assert!(load_bytes(b"\xff\xfeH\0i\0").unwrap_err().ends_with("is not saved as UTF-8"));
        assert!(load_bytes(b"---\na: b\n---\n").unwrap_err().ends_with("holds no rules"));
        assert!(load_bytes(&[b'a'; 70_000]).unwrap_err().ends_with("is larger than 64 KiB"));
    }
}
