//! The lines that F1 puts into files. The journal keeps a copy of them, so a later release may
//! reword them and still take out what this one wrote.

/// In every line that marks its neighbours as F1's.
pub const MARK: &str = "F1-MEMORY";

pub const BLOCK_START: &str = "<!-- F1-MEMORY:START -->";
pub const BLOCK_END: &str = "<!-- F1-MEMORY:END -->";
const BLOCK_BODY: [&str; 5] = [
    "## Project context (F1 Smart + Skills)",
    "",
    "Before scanning files, read these first — they define how to work here and save tokens:",
    "- `./.f1/smart-rules.md` — working rules: how to behave in this project.",
    "- `./.f1/project-map.md` — a prebuilt structural map of the project.",
];

pub fn block_body() -> Vec<String> {
    BLOCK_BODY.map(String::from).to_vec()
}

pub fn block() -> Vec<String> {
    [vec![BLOCK_START.to_owned()], block_body(), vec![BLOCK_END.to_owned()]].concat()
}

/// Many people write `@AGENTS.md` themselves. Without the mark, cleanup after a switch of branch
/// would take their line for F1's.
pub fn import(target: &str) -> Vec<String> {
    vec![format!("@{target}"), format!("<!-- {MARK}:IMPORT {target} -->")]
}

pub fn ignore(patterns: &[String]) -> Vec<String> {
    let header = format!("# {MARK}: F1 takes these lines out again when it cleans up.");
    [&[header], patterns].concat()
}

/// Several projects may share git's private list, so the lines of each start differently.
pub fn exclusion(token: &str, patterns: &[String]) -> Vec<String> {
    let header = format!("# {MARK} {token}: F1 takes these lines out again when it cleans up.");
    [&[header], patterns].concat()
}

/// The targets of the imports that `text` marks as F1's.
pub fn imported_targets(text: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(text);
    let start = format!("{MARK}:IMPORT");
    text.split(&start).skip(1).filter_map(|rest| rest.split_whitespace().next().map(String::from)).collect()
}
