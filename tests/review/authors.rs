//! A review says who made each change, and says so when it can't tell.

use std::fs;
use std::time::SystemTime;

use f1_core::review::{Choice, Summary};

use crate::checkpoint::{
    Checkpoint, TEXT, agent, earlier, go, listed, repository, session, turn, wait_for_the_file_clock,
};
use crate::tree::Tree;

fn change(tree: &Tree, file: &str, word: &str) {
    tree.edit(file, |text| text.replace(word, &word.to_uppercase()));
}

#[test]
fn each_hunk_has_its_author_even_beside_anothers_and_in_another_neovim() {
    let tree = repository(&[("a", TEXT), ("b", TEXT)]);
    let (one, other) = (Checkpoint::begin(&tree, "claude"), Checkpoint::begin(&tree, "codex"));
    one.turn("claude", || change(&tree, "a", "one"));
    change(&tree, "a", "two");
    other.turn("codex", || change(&tree, "a", "three"));
    let summary = one.turn("claude", || {
        change(&tree, "a", "five");
        tree.write("c", "1\n2\n");
    });
    assert_eq!(summary, Summary { files: 2, added: 3, removed: 1, unsure: 0 });

    let all = [
        "claude: a:1 +1-1",
        "you: a:2 +1-1",
        "codex: a:3 +1-1",
        "claude: a:5 +1-1",
        "claude: c:1 added +2-0",
    ];
    for neovim in [&one, &other] {
        assert_eq!(neovim.blamed(&neovim.scope), all);
        assert_eq!(neovim.blamed(&session("claude")), [all[0], all[3], all[4]]);
        assert_eq!(neovim.blamed(&session("codex")), [all[2]]);
        assert_eq!(neovim.blamed(&turn("claude")), all[3..]);
    }
    other.review.accept(&go()).unwrap();
    for scope in [&one.scope, &session("claude"), &turn("claude")] {
        assert_eq!(one.blamed(scope), [""; 0]);
    }
}

#[test]
fn overlapping_turns_are_told_apart_by_their_edits_or_not_at_all() {
    let tree =
        repository(&[("edited", TEXT), ("seen first", TEXT), ("shell", TEXT), (".gitignore", "*.log\n")]);
    let (one, other) = (Checkpoint::begin(&tree, "claude"), Checkpoint::begin(&tree, "codex"));
    let edited = |file: &str| one.review.edited(&agent("claude"), &tree.path(file), &go()).unwrap();
    one.start("claude");
    other.start("codex");
    change(&tree, "edited", "five");
    one.review.editing(&tree.path("edited"), &go()).unwrap();
    for file in ["edited", "seen first", "shell"] {
        change(&tree, file, "one");
    }
    tree.write("ignored.log", TEXT);
    ["edited", "ignored.log", ".git/config", "../outside"].into_iter().for_each(edited);
    assert_eq!(other.end("codex"), Summary { unsure: 3, ..Summary::default() });
    edited("seen first");
    assert_eq!(one.end("claude"), Summary { files: 2, added: 2, removed: 2, unsure: 1 });

    let unsure = |place: &str| format!("can't tell: claude or codex: {place} +1-1");
    let expected =
        ["claude: edited:1 +1-1", &unsure("edited:5"), "claude: seen first:1 +1-1", &unsure("shell:1")];
    assert_eq!(one.blamed(&one.scope), expected);
    assert_eq!(one.blamed(&session("codex")), [unsure("edited:5"), unsure("shell:1")]);
    let outcome = one.reject(&turn("claude"), Choice::All).unwrap();
    assert_eq!((outcome.taken.len(), outcome.kept.len()), (2, 2));
}

#[test]
fn what_the_user_saves_during_a_turn_is_theirs() {
    let tree = repository(&[("a", TEXT), ("b", TEXT)]);
    let neovim = Checkpoint::begin(&tree, "claude");
    let save = |file: &str, meanwhile: &dyn Fn()| {
        let before = tree.read(file).into_bytes();
        change(&tree, file, "five");
        meanwhile();
        neovim.review.saved(&tree.path(file), Some(before), &go()).unwrap();
    };
    neovim.turn("claude", || {
        change(&tree, "a", "one");
        save("a", &|| {});
        save("b", &|| neovim.review.look(&go()).unwrap());
    });
    assert_eq!(neovim.blamed(&neovim.scope), ["claude: a:1 +1-1", "you: a:5 +1-1", "you: b:5 +1-1"]);
}

#[test]
fn a_session_that_wipes_out_the_users_work_has_changed_that() {
    let tree = repository(&[("a", TEXT)]);
    let neovim = Checkpoint::begin(&tree, "claude");
    change(&tree, "a", "two");
    neovim.turn("claude", || drop(tree.git("checkout -q .")));
    assert_eq!(neovim.blamed(&session("claude")), ["claude: a:2 +1-1"]);
    neovim.reject(&turn("claude"), Choice::All).unwrap();
    assert_eq!(tree.read("a"), TEXT.replace("two", "TWO"));
}

#[test]
fn a_turn_whose_neovim_has_died_ends_at_the_next_snapshot() {
    let tree = repository(&[("a", TEXT)]);
    let dying = Checkpoint::begin(&tree, "claude");
    dying.start("claude");
    change(&tree, "a", "one");
    drop(dying);
    let resumed = Checkpoint::begin(&tree, "claude");
    change(&tree, "a", "five");
    assert_eq!(resumed.blamed(&resumed.scope), ["can't tell: claude or you: a:1 +1-1", "you: a:5 +1-1"]);
}

#[test]
fn an_edit_that_beats_a_turns_snapshot_is_still_that_turns() {
    let tree = repository(&[("a", TEXT), ("b", TEXT)]);
    let neovim = Checkpoint::begin(&tree, "claude");
    change(&tree, "a", "one");
    let submitted = SystemTime::now();
    wait_for_the_file_clock(&tree, submitted);
    change(&tree, "b", "one");
    neovim.review.turn_started(&agent("claude"), submitted, &go()).unwrap();
    assert_eq!(neovim.blamed(&neovim.scope), ["you: a:1 +1-1", "claude: b:1 +1-1"]);
}

#[test]
fn an_edit_that_beats_the_starting_point_is_not_missed() {
    for has_earlier_session in [false, true] {
        let tree =
            repository(&[("dirty", TEXT), ("edited", TEXT), ("src/gone", "gone\n"), ("long gone", "x\n")]);
        tree.write("untracked", "old\n");
        drop(has_earlier_session.then(|| Checkpoint::begin(&tree, "codex")));
        change(&tree, "dirty", "one");
        fs::remove_file(tree.path("long gone")).unwrap();
        let launch = SystemTime::now();
        wait_for_the_file_clock(&tree, launch);
        change(&tree, "edited", "two");
        tree.write("untracked", "new\n");
        tree.write("added", "added\n");
        fs::remove_file(tree.path("src/gone")).unwrap();

        let neovim = Checkpoint::begin_at(&tree.state, &tree.root, "claude", launch).unwrap();
        let untracked =
            if has_earlier_session { "untracked 1:+1-1" } else { "untracked modified (F1 has no copy)" };
        assert_eq!(
            listed(&neovim),
            ["added added 1:+1-0", "edited 2:+1-1", "src/gone deleted 1:+0-1", untracked]
        );
        assert_eq!(earlier(&neovim, "edited"), TEXT);
        assert_eq!(neovim.entries(&session("claude"))[0].who, "can't tell: claude or you");
    }
}

#[test]
fn a_namesake_in_another_neovim_is_marked() {
    let tree = repository(&[("a", TEXT)]);
    let (ours, theirs) = (Checkpoint::begin(&tree, "claude"), Checkpoint::begin(&tree, "other"));
    let namesake = f1_core::review::Agent { name: "claude".into(), ..agent("other") };
    theirs.review.turn_started(&namesake, SystemTime::now(), &go()).unwrap();
    change(&tree, "a", "one");
    theirs.end("other");
    assert_eq!(ours.review.list(&ours.scope, &[agent("claude").id], &go()).unwrap()[0].who, "another claude");
}
