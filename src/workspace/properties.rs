//! What must hold of insertion and removal for any text at all.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::addition::Addition;
use super::{markdown, placement, wording};

const PIECES: [&str; 24] = [
    "\n",
    "\n",
    "\n",
    "\r\n",
    "\r",
    " ",
    "    ",
    "\t",
    "# ",
    "# Title\n",
    "===",
    "---",
    "---\n",
    "+++\n",
    "```",
    "~~~\n",
    "> ",
    "- ",
    "<!--",
    "-->",
    "<pre>",
    "\u{feff}",
    "word",
    "@AGENTS.md\n",
];

/// Arbitrary bytes, mixed with what Markdown and F1 give a meaning to.
fn text(with_f1s_lines: bool) -> impl Strategy<Value = Vec<u8>> {
    let mut pieces = PIECES.map(String::from).to_vec();
    if with_f1s_lines {
        let lines = wording::block().into_iter().chain(wording::import("AGENTS.md"));
        pieces.extend(lines.map(|line| line + "\n").chain([wording::block().join("\n")]));
    }
    let piece = prop_oneof![
        6 => prop::sample::select(pieces).prop_map(String::into_bytes),
        1 => prop::collection::vec(any::<u8>(), 0..8),
    ];
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

fn insert_block(text: &[u8]) -> Option<(Addition, Vec<u8>)> {
    let (lines, offsets) = placement::block(text)?;
    Addition::insert(text, lines, &offsets)
}

fn contains(text: &[u8], part: &str) -> bool {
    memchr::memmem::find(text, part.as_bytes()).is_some()
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_takes_the_block_once_and_gives_it_back(text in text(false)) {
        let (addition, with_block) = insert_block(&text).unwrap();
        prop_assert!(placement::block(&with_block).is_none());
        prop_assert_eq!(addition.strip(&with_block), Some(text.clone()));
        prop_assert_eq!(addition.strip(&text), None);
    }

    #[test]
    fn the_users_copies_of_f1s_lines_are_never_taken(text in text(true)) {
        let import = Addition::insert(&text, wording::import("AGENTS.md"), &[markdown::top(&text)]);
        for (addition, after) in insert_block(&text).into_iter().chain(import) {
            prop_assert_eq!(addition.strip(&after), Some(text.clone()));
            prop_assert_eq!(addition.strip(&text), None);
        }
    }

    #[test]
    fn whatever_is_written_around_the_block_is_kept(pristine in text(false), above in text(false), below in text(false)) {
        let (addition, with_block) = insert_block(&pristine).unwrap();
        let ending = if contains(&with_block, &wording::block().join("\r\n")) { "\r\n" } else { "\n" };
        let block = wording::block().join(ending) + ending;
        let edited = [&above, block.as_bytes(), &below].concat();
        // A fence closed around the block makes it the user's quotation.
        let code = markdown::code_blocks(&edited);
        let quoted = markdown::code_at(&code, above.len() + block.trim_end().len() - 1).is_some_and(|code| code.closed);
        prop_assert_eq!(addition.strip(&edited), (!quoted).then(|| [above, below].concat()));
    }

    #[test]
    fn a_text_without_f1s_mark_loses_nothing(pristine in text(true), other in text(false)) {
        if let Some((addition, _)) = insert_block(&pristine) {
            prop_assert_eq!(addition.strip(&other), None);
        }
    }
}
