//! Instruction files as people, editors and Windows save them.

use std::fs;

use f1_core::base::safe::MAX_TEXT_BYTES;

use crate::support::{BLOCK, IMPORT, START};
use crate::tree::Tree;

/// `§` marks where the block belongs, and `¶` where the import does.
const LAYOUTS: &[&str] = &[
    "¶§",
    "¶§\n\n\n",
    "¶§No title.\n",
    "¶§## Only a subtitle\n",
    "¶# Title\n§",
    "¶# Title\n§\n\n\nCafé.  \n\n\n",
    "¶\n\n# Title #\n§Text.\n# Another\n",
    "¶Title\n=====\n§Text.\n",
    "¶<!-- a comment -->\n# Title\n§",
    "---\nname: x\n# a YAML comment\n---\n¶§Text.\n",
    "---\nname: x\n---\n¶\n# Title\n§Text.\n",
    "---  \nname: x\n...\n¶§",
    "---\n---\n¶§",
    "+++\nname = 1\n# a TOML comment\n+++\n¶§Text.\n",
    "¶§---\nA rule, and no front matter.\n",
    "¶```sh\n# comment\n```\n# Title\n§Text.\n",
    "¶~~~\n# comment\n~~~\n\n    # indented\n\n> # quoted\n\n- # listed\n\n# Title\n§",
    "¶§```\n# never closed\n",
    "¶§<!--\n# hidden\n-->\n",
    "¶§#hashtag\n",
    // Found by fuzzing: these markers were taken for a block, and F1's lines went into the YAML.
    "---\n<!-- F1-MEMORY:START -->\nname: x\n<!-- F1-MEMORY:END -->\n---\n¶§",
    "¶# Title\n§Between `<!-- F1-MEMORY:START -->` and `<!-- F1-MEMORY:END -->`.\n",
    "¶# Title\n§```\n<!-- F1-MEMORY:START -->\nproject-map.md\n<!-- F1-MEMORY:END -->\n```\n",
    "¶# Title\n§<!-- F1-MEMORY:END -->\nMine.\n<!-- F1-MEMORY:START -->\n",
];

fn crlf(text: &str) -> String {
    text.replace('\n', "\r\n")
}

/// Checks both files during a launch, and that they come back exactly.
#[track_caller]
fn check(layout: &str, save: impl Fn(&str) -> Vec<u8>) {
    let [pristine, agents, claude] = [("", ""), (BLOCK, ""), ("", IMPORT)]
        .map(|(block, import)| save(&layout.replace('§', block).replace('¶', import)));
    let tree = Tree::new();
    tree.write("AGENTS.md", &pristine);
    tree.write("CLAUDE.md", &pristine);
    let notices = tree.round_trip("claude", || {
        for (name, expected) in [("AGENTS.md", agents), ("CLAUDE.md", claude)] {
            let actual = fs::read(tree.path(name)).unwrap();
            assert_eq!(actual.escape_ascii().to_string(), expected.escape_ascii().to_string());
        }
    });
    assert_eq!(notices, [""; 0]);
}

#[test]
fn with_lf() {
    LAYOUTS.iter().for_each(|layout| check(layout, |text| text.into()));
}

#[test]
fn with_crlf_and_a_bom() {
    for layout in LAYOUTS.iter().filter(|layout| layout.contains('\n')) {
        check(layout, |text| crlf(text).into());
        check(layout, |text| format!("\u{feff}{}", crlf(text)).into());
    }
    check("¶§", |text| format!("\u{feff}{text}").into());
}

#[test]
fn without_a_final_newline() {
    for layout in LAYOUTS.iter().filter(|layout| layout.contains(char::is_alphabetic)) {
        check(layout, |text| text.trim_end_matches('\n').into());
    }
    check("¶Title\n=====\n§", |text| crlf(text).trim_end().into());
}

#[test]
fn in_latin_1() {
    check("¶# Café\n§Thé.\n", |text| text.split('é').map(str::as_bytes).collect::<Vec<_>>().join(&0xE9));
}

#[test]
fn with_mixed_endings_or_only_cr() {
    check("¶# Title\n§One.\r\nTwo.\r", |text| text.into());
    check("¶§# Title\r```\r", |text| text.into());
}

#[test]
fn a_quoted_block_is_not_a_block() {
    let quoted = format!("```markdown\n{BLOCK}{IMPORT}```\n");
    check(&format!("¶# Title\n§{quoted}"), |text| text.into());
    check(&format!("¶{quoted}# Title\n§"), |text| text.into());
}

#[test]
fn a_block_from_an_earlier_run_is_not_doubled() {
    let emptied = format!("# Title\n{START}\nOther words.\n<!-- F1-MEMORY:END -->\n");
    for stale in [format!("# Title\n\n{BLOCK}\nText.\n"), crlf(BLOCK), emptied] {
        let tree = Tree::with(&[("AGENTS.md", &stale)]);
        tree.round_trip("claude", || {
            assert_eq!(tree.read("AGENTS.md").matches(START).count(), 1);
            assert_eq!(tree.read("AGENTS.md").matches("./.f1/project-map.md").count(), 1);
        });
    }
}

#[test]
fn utf_16_and_huge_files_are_left_alone_and_not_imported() {
    let utf_16: Vec<u8> = "\u{feff}# Title\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let limit = MAX_TEXT_BYTES as usize;
    let cases = [
        (utf_16, "is not saved as UTF-8"),
        (vec![b'x'; limit + 1], "is larger than 1024 KiB"),
        (vec![b'x'; limit], "would be larger than 1024 KiB"),
    ];
    for (bytes, cause) in cases {
        let tree = Tree::new();
        tree.write("AGENTS.md", bytes);
        let notices = tree.round_trip("claude", || assert!(!tree.has("CLAUDE.md")));
        assert_eq!(notices, [format!("AGENTS.md {cause}, so F1 left it alone.")]);
    }
}

#[test]
fn the_modification_time_never_changes() {
    let tree = Tree::with(&[("AGENTS.md", "# Title\n")]);
    let modified = || tree.path("AGENTS.md").metadata().unwrap().modified().unwrap();
    let before = modified();
    tree.round_trip("claude", || assert_eq!(modified(), before));
}

#[test]
fn the_projects_name_may_have_spaces_and_accents() {
    let tree = Tree::named("mon café [1] 日本");
    tree.round_trip("claude", || assert_eq!(tree.read("AGENTS.md"), BLOCK));
}
