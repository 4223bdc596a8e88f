//! Any change can be rejected, byte for byte, and a rejection can be undone.

use std::fs;

use f1_core::review::{Choice, Piece};

use crate::checkpoint::{Checkpoint, TEXT, agent, contents, go, listed, name, repository, take, turn};

#[test]
fn a_whole_turn_is_rejected_and_that_is_undone() {
    let files =
        [("edited", TEXT), ("old/gone", "gone\n"), ("image", "\0one"), ("x", "file\n"), ("y/a", "a\n")];
    let tree = repository(&files);
    tree.write("notes", "untracked\n");
    fs::create_dir(tree.path("empty")).unwrap();
    let (neovim, before) = (Checkpoint::begin(&tree, "claude"), contents(&tree));
    neovim.turn("claude", || {
        ["old", "y"].iter().for_each(|folder| fs::remove_dir_all(tree.path(folder)).unwrap());
        fs::remove_file(tree.path("x")).unwrap();
        fs::rename(tree.path("notes"), tree.path("empty/notes")).unwrap();
        let written =
            [("edited", "1\ntwo\n3\n"), ("image", "\0two"), ("new/deep/a", ""), ("x/b", "b\n"), ("y", "c\n")];
        written.iter().for_each(|(name, text)| tree.write(name, text));
    });
    let changed = contents(&tree);
    let blamed = neovim.blamed(&neovim.scope);
    assert_eq!(neovim.reject(&turn("claude"), Choice::All).unwrap().kept, []);
    assert_eq!(contents(&tree), before);
    assert_eq!(listed(&neovim), [""; 0]);

    neovim.undo().unwrap();
    assert_eq!(contents(&tree), changed);
    assert_eq!(neovim.blamed(&neovim.scope), blamed);
    assert_eq!(neovim.undo().unwrap_err().to_string(), "There is no rejection to undo.");
    neovim.reject(&turn("claude"), Choice::All).unwrap();
    assert_eq!(contents(&tree), before);
}

#[test]
fn rejecting_a_turn_keeps_earlier_turns_and_what_the_user_has_changed_since() {
    let tree = repository(&[("a", "1\n2\n3\n4\n5\n6\n7\n")]);
    let neovim = Checkpoint::begin(&tree, "claude");
    neovim.turn("claude", || tree.write("a", "first\n2\n3\n4\n5\n6\n7\n"));
    neovim.turn("claude", || tree.write("a", "first\n2\nagent\n4\n5\nagent too\n7\n"));
    tree.write("a", "first\n2\nagent\nmine\n5\nmine too\n7\n");
    let outcome = neovim.reject(&turn("claude"), Choice::All).unwrap();
    assert_eq!(tree.read("a"), "first\n2\n3\nmine\n5\nmine too\n7\n");
    assert_eq!((&*outcome.kept[0].who, outcome.kept[0].line), ("claude, you", 6));

    tree.edit("a", |text| text + "later\n");
    neovim.undo().unwrap();
    assert_eq!(tree.read("a"), "first\n2\nagent\nmine\n5\nmine too\n7\nlater\n");
}

#[test]
fn a_rename_is_one_entry_even_with_edits() {
    let tree = repository(&[("src/a", TEXT), ("b", "other\n")]);
    let (neovim, before) = (Checkpoint::begin(&tree, "claude"), contents(&tree));
    neovim.turn("claude", || {
        fs::remove_dir_all(tree.path("src")).unwrap();
        tree.write("lib/c", TEXT.replace("two", "2"));
        tree.git("mv b d");
    });
    assert_eq!(listed(&neovim), ["d renamed from b", "lib/c renamed from src/a 1:+1-1"]);
    neovim.reject_entries(&neovim.entries(&neovim.scope)).unwrap();
    assert_eq!(contents(&tree), before);

    neovim.undo().unwrap();
    tree.edit("lib/c", |text| text + "mine\n");
    neovim.reject(&turn("claude"), Choice::All).unwrap();
    assert_eq!((tree.read("src/a"), tree.has("lib")), (format!("{TEXT}mine\n"), false));
}

#[test]
fn lines_choose_the_hunks_that_they_touch() {
    let tree = repository(&[("a", TEXT)]);
    let neovim = take(&tree);
    tree.write("a", "1\ntwo\n3\nfour\n");
    neovim.review.look(&go()).unwrap();
    let reject = |first, last| {
        neovim.reject(&neovim.scope, Choice::Lines(name("a"), first, last)).unwrap().taken.len()
    };
    assert_eq!((reject(2, 2), reject(2, 4)), (0, 2));
    assert_eq!(tree.read("a"), TEXT.replace("one", "1"));
}

#[test]
fn a_file_with_unsaved_typing_is_left_alone_and_so_are_the_others() {
    let tree = repository(&[]);
    let neovim = Checkpoint::begin(&tree, "claude");
    neovim.turn("claude", || ["a", "b"].iter().for_each(|name| tree.write(name, name)));
    let error = neovim.review.reject(&turn("claude"), &Choice::All, &[name("b")], &go()).unwrap_err();
    assert!(error.to_string().starts_with("b has unsaved changes"), "{error}");
    assert!(tree.has("a") && tree.has("b"));
}

#[test]
fn the_agent_is_told_once_and_only_of_its_own() {
    let tree = repository(&[("a", TEXT)]);
    let (neovim, _other) = (Checkpoint::begin(&tree, "claude"), Checkpoint::begin(&tree, "codex"));
    let news = |name: &str| neovim.review.take_news(&agent(name).id, &go()).unwrap();
    neovim.turn("claude", || tree.write("a", TEXT.replace("two", "secret")));
    neovim.restore("a").unwrap();
    neovim.undo().unwrap();
    assert_eq!(news("claude"), None);

    neovim.restore("a").unwrap();
    let told = news("claude").unwrap();
    assert!(told.ends_with("\n- a, near line 2: your change (edited, +1 -1) was taken back"), "{told}");
    assert_eq!((news("claude"), news("codex")), (None, None));
    neovim.undo().unwrap();
    assert!(news("claude").unwrap().ends_with("\n- a, near line 2: put back after all"));
}

#[test]
fn f1s_own_lines_stay_until_cleanup_takes_them() {
    for by_saving in [false, true] {
        let tree = repository(&[("AGENTS.md", "# Title\nOne.\nTwo.\n")]);
        let before = contents(&tree);
        let (lease, _) = crate::support::fill_in(f1_core::workspace::Mode::Memory, tree.lease(), "codex");
        let (neovim, with_block) = (take(&tree), tree.read("AGENTS.md"));
        tree.edit("AGENTS.md", |text| text.replace("One.", "1.").replace("Title", "T") + "Three.\n");
        let entries = neovim.entries(&neovim.scope);
        if by_saving {
            let sides = neovim.review.sides(&neovim.scope, &name("AGENTS.md"), &go()).unwrap().unwrap();
            assert_eq!(sides.earlier, with_block.as_bytes());
            let pieces = [Piece::Now(1, with_block.lines().count())];
            neovim.review.save(&neovim.scope, &name("AGENTS.md"), &sides, &pieces, &go()).unwrap();
            assert_eq!(tree.read("AGENTS.md"), with_block.replace("One.", "1.").replace("Title", "T"));
            neovim.restore("AGENTS.md").unwrap();
        } else {
            neovim.reject_entries(&entries).unwrap();
        }
        assert_eq!(tree.read("AGENTS.md"), with_block);
        lease.release();
        assert_eq!(contents(&tree), before);
    }
}
