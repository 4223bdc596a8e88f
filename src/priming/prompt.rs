//! The words that F1 types into an agent.
//!
//! `lua/f1/launch/ready.lua` tells the reply from the echo by the "nothing else:" before the
//! ready line, so every message that asks for that line ends the same way.

pub const OPENING: &str = "Before we start";
pub const BEFORE_READY_LINE: &str = "nothing else";
pub const READY_LINE: &str = "I am ready for work ✅";

/// The one-line prompt. `report` is the path of graphify's report, from the project's root.
pub fn compose(report: Option<&str>) -> String {
    let graph =
        report.map_or(String::new(), |path| format!("and `./{path}` — a compact code-graph of it — "));
    format!(
        "{OPENING}, read `./.f1/smart-rules.md` for how I want you to work in this project, \
         and follow those rules from now on. Also read `./.f1/project-map.md` — a map of this project — \
         {graph}so you grasp the structure without scanning every file. \
         Your first reply must be ONLY this line, {BEFORE_READY_LINE}: {READY_LINE}"
    )
}

/// The rules and the map as one text, for a CLI's own channel.
pub fn instructions(rules: &str, map: &str) -> String {
    format!("{}\n\n{}\n", rules.trim(), map.trim())
}

/// A message that carries its instructions, for an agent that can't be pointed at files.
pub fn inline(instructions: &str) -> String {
    format!(
        "{OPENING}, here are my working rules and a map of this project. \
         Follow the rules from now on.\n\n{instructions}\nReply with this line and {BEFORE_READY_LINE}: {READY_LINE}"
    )
}

/// Whether an agent's hook is reporting one of the two messages above.
pub fn is_priming(message: &str) -> bool {
    message.contains(OPENING) && message.contains(&format!("{BEFORE_READY_LINE}: {READY_LINE}"))
}

/// Text that a terminal can only take as text. Control characters, which could end a paste or
/// press a key, become their pictures.
pub fn paste_safe(text: &[u8]) -> String {
    const CONTROL_PICTURES: u32 = 0x2400;
    let picture = |c: char| match c {
        '\n' | '\t' => Some(c),
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + u32::from(c)),
        _ => (!c.is_control()).then_some(c),
    };
    let text = String::from_utf8_lossy(text).replace("\r\n", "\n");
    text.chars().map(|c| picture(c).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(prompt: &str) -> Vec<&str> {
        prompt.split('`').skip(1).step_by(2).collect()
    }

    #[test]
    fn names_the_report_only_when_there_is_one() {
        assert_eq!(paths(&compose(None)), ["./.f1/smart-rules.md", "./.f1/project-map.md"]);
        assert_eq!(
            paths(&compose(Some(".f1/GRAPH_REPORT.md"))),
            ["./.f1/smart-rules.md", "./.f1/project-map.md", "./.f1/GRAPH_REPORT.md"]
        );
    }

    #[test]
    fn a_paste_holds_no_key_and_no_escape() {
        assert_eq!(paste_safe(b"a\r\n\tb\x1b[201~\r\x03\x7f\x9b\xc2\x9b\xc3\xa9"), "a\n\tb␛[201~␍␃���é");
    }

    #[test]
    fn is_one_line_that_ends_with_the_ready_line() {
        let prompt = compose(Some("graphify-out/GRAPH_REPORT.md"));
        assert!(!prompt.contains('\n'));
        assert!(
            prompt.ends_with("Your first reply must be ONLY this line, nothing else: I am ready for work ✅")
        );
    }
}
