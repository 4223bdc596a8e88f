//! Taking back every hunk gives the earlier bytes, and taking back one changes no other byte, for any
//! line ends, byte order mark and encoding.

use std::fs;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::checkpoint::{Checkpoint, go, repository};

/// A byte order mark, how ASCII is written, and a character that is not ASCII.
type Encoding = (&'static [u8], fn(u8) -> Vec<u8>, &'static [u8]);

const ENCODINGS: [Encoding; 7] = [
    (b"", |byte| vec![byte], "é".as_bytes()),
    (b"\xEF\xBB\xBF", |byte| vec![byte], "é".as_bytes()),
    (b"", |byte| vec![byte], b"\xE9"),
    (b"", |byte| vec![byte], b"\x82\xA0"),
    // The bytes of these characters include that of a line feed.
    (b"\xFF\xFE", |byte| vec![byte, 0], b"\x0A\x01"),
    (b"\xFE\xFF", |byte| vec![0, byte], b"\x01\x0A"),
    (b"\xFF\xFE\0\0", |byte| vec![byte, 0, 0, 0], b"\x0A\x01\0\0"),
];
const ENDS: [&str; 3] = ["\n", "\r\n", "\r\r\n"];

fn line((_, ascii, other): Encoding, text: &str, end: &str) -> Vec<u8> {
    let encode = |text: &str| text.bytes().flat_map(ascii).collect::<Vec<u8>>();
    [encode(text), other.to_vec(), encode(end)].concat()
}

fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    };
    let result = TestRunner::new(config).run(&strategy, |value| {
        test(value);
        Ok(())
    });
    result.unwrap();
}

/// Each line is unique and the edits lie apart, so the bytes to expect are known without a diff.
#[test]
fn each_hunk_is_taken_back_alone_in_any_order() {
    let tree = repository(&[("a", "")]);
    let neovim = Checkpoint::begin(&tree, "claude");
    let ends = || vec(0..ENDS.len(), 0..3);
    let hunk =
        (ends(), ends(), any::<u8>()).prop_filter("a change", |(old, new, _)| old.len() + new.len() > 0);
    check(60, (0..ENCODINGS.len(), vec(hunk, 1..5), 0..=ENDS.len()), |(encoding, hunks, last_end)| {
        let encoding = ENCODINGS[encoding];
        let file = |is_new: &[bool]| {
            let mut bytes = encoding.0.to_vec();
            for (index, (old, new, _)) in hunks.iter().enumerate() {
                let (word, ends) = if is_new[index] { ("new", new) } else { ("old", old) };
                let lines = ends
                    .iter()
                    .enumerate()
                    .map(|(n, &end)| line(encoding, &format!("{word} {index} {n}"), ENDS[end]));
                bytes.extend(lines.flatten());
                let end =
                    if index + 1 < hunks.len() { ENDS[index % 2] } else { ENDS.get(last_end).unwrap_or(&"") };
                bytes.extend(line(encoding, &format!("same {index}"), end));
            }
            bytes
        };
        let mut is_new = vec![true; hunks.len()];
        tree.write("a", file(&vec![false; hunks.len()]));
        neovim.review.accept(&go()).unwrap();
        tree.write("a", file(&is_new));
        let entries = neovim.entries(&neovim.scope);
        assert_eq!(entries.len(), hunks.len());

        let mut order: Vec<usize> = (0..hunks.len()).collect();
        order.sort_by_key(|&index| hunks[index].2);
        for index in order {
            neovim.reject_entries(&entries[index..=index]).unwrap();
            is_new[index] = false;
            assert_eq!(fs::read(tree.path("a")).unwrap(), file(&is_new));
        }
    });
}

/// Few distinct lines make diffs ambiguous, and each version may have another encoding and author.
#[test]
fn any_history_is_taken_back_hunk_by_hunk_and_then_undone() {
    let tree = repository(&[("a", "")]);
    let neovim = Checkpoint::begin(&tree, "claude");
    let encoding = prop_oneof![4 => Just(0), 1 => 0..ENCODINGS.len()];
    let version =
        (encoding, vec((0..3u8, 0..2usize), 0..9), any::<bool>()).prop_map(|(encoding, lines, has_end)| {
            let (encoding, count) = (ENCODINGS[encoding], lines.len());
            let lines = lines.into_iter().enumerate().map(|(index, (word, end))| {
                line(encoding, &word.to_string(), if has_end || index + 1 < count { ENDS[end] } else { "" })
            });
            encoding.0.iter().copied().chain(lines.flatten()).collect::<Vec<u8>>()
        });
    check(60, (vec(version, 2..5), any::<usize>()), |(versions, seed)| {
        tree.write("a", &versions[0]);
        neovim.review.accept(&go()).unwrap();
        for (index, version) in versions.iter().enumerate().skip(1) {
            if index % 2 == 0 {
                tree.write("a", version)
            } else {
                neovim.turn("claude", || tree.write("a", version));
            }
        }
        let mut passed = Vec::new();
        loop {
            let entries = neovim.entries(&neovim.scope);
            let Some(index) = seed.checked_rem(entries.len()) else { break };
            passed.push(fs::read(tree.path("a")).unwrap());
            assert!(passed.len() < 30, "rejecting never ends");
            neovim.reject_entries(&entries[index..=index]).unwrap();
        }
        assert_eq!(fs::read(tree.path("a")).unwrap(), versions[0]);
        for bytes in passed.iter().rev() {
            neovim.undo().unwrap();
            assert_eq!(fs::read(tree.path("a")).unwrap(), *bytes);
        }
    });
}
