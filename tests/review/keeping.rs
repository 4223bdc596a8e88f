//! Snapshots outlive Neovim, take room only for what has changed, and are dropped in the end.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use f1_core::review::{Choice, Limits, prune};

use crate::checkpoint::{
    Checkpoint, TEXT, agent, contents, copies, earlier, go, listed, repository, session,
};

#[test]
fn equal_content_is_stored_once_for_all_sessions_and_projects() {
    let (tree, other) = (repository(&[("clean", TEXT)]), repository(&[]));
    [&tree, &other].iter().for_each(|tree| tree.write("untracked", "12345"));
    let [neovim, ..] = ["a", "b", "c"].map(|name| Checkpoint::begin(&tree, name));
    Checkpoint::begin_at(&tree.state, &other.root, "d", SystemTime::now()).unwrap();
    neovim.turn("a", || {});
    assert_eq!(copies(&tree), [5]);
    neovim.turn("a", || tree.write("new", "12"));
    assert_eq!(copies(&tree), [2, 5]);
}

#[test]
fn sessions_are_dropped_by_age_and_size_unless_their_neovim_lives() {
    let tree = repository(&[]);
    let within = |age, bytes| prune(&tree.state, Limits { age, bytes }, &go()).unwrap();
    let version = |size| "x".repeat(size);
    tree.write("a", version(100_000));
    drop(Checkpoint::begin(&tree, "oldest"));
    tree.write("a", version(200_000));
    drop(Checkpoint::begin(&tree, "older"));
    tree.write("a", version(300_000));
    let live = Checkpoint::begin(&tree, "live");
    tree.write("a", version(1));
    live.review.look(&go()).unwrap();

    prune(&tree.state, Limits::default(), &go()).unwrap();
    assert_eq!(copies(&tree), [1, 100_000, 200_000, 300_000]);
    within(Duration::MAX, 550_000);
    assert_eq!(copies(&tree), [1, 200_000, 300_000]);
    assert!(live.review.list(&session("oldest"), &[], &go()).is_err());
    within(Duration::ZERO, 0);
    assert_eq!(copies(&tree), [1, 300_000]);
    assert!(earlier(&live, "a") == version(300_000));
    drop(live);
    within(Duration::ZERO, u64::MAX);
    assert_eq!(tree.state_files(), ["lock"]);
}

#[test]
fn a_forgotten_session_leaves_nothing_behind() {
    let tree = repository(&[]);
    tree.write("a", TEXT);
    let neovim = Checkpoint::begin(&tree, "claude");
    neovim.review.forget(&agent("claude").id, &go()).unwrap();
    prune(&tree.state, Limits::default(), &go()).unwrap();
    assert_eq!(copies(&tree), [0; 0]);
}

#[test]
fn damaged_records_cost_only_what_they_held() {
    for damaged in ["history", "table"] {
        let tree = repository(&[("a", TEXT)]);
        let first = Checkpoint::begin(&tree, "claude");
        first.turn("claude", || tree.write("b", "b\n"));
        let project = fs::read_dir(tree.state.join("review/1/projects")).unwrap().next().unwrap().unwrap();
        let file = fs::File::options().write(true).open(project.path().join(damaged)).unwrap();
        file.set_len(file.metadata().unwrap().len() - 1).unwrap();

        let resumed = Checkpoint::begin(&tree, "claude");
        tree.write("a", "");
        let kept = if damaged == "table" { &["a 1:+0-5", "b added 1:+1-0"][..] } else { &["a 1:+0-5"] };
        assert_eq!(listed(&resumed), kept);
    }
}

const FILES: usize = 12;

/// The Neovim that [`a_kill_at_any_moment_loses_no_change_and_tears_no_file`] kills.
#[test]
#[ignore = "a helper process"]
fn rejects_and_undoes_for_ever() {
    let [state, root] =
        ["STATE", "ROOT"].map(|name| std::path::PathBuf::from(std::env::var_os(name).unwrap()));
    let neovim = Checkpoint::begin_at(&state, &root, "claude", SystemTime::now()).unwrap();
    fs::write(state.join("running"), "").unwrap();
    loop {
        let entries = neovim.entries(&neovim.scope);
        neovim
            .reject(&neovim.scope, Choice::Entries(entries.into_iter().map(|it| (it.path, it.key)).collect()))
            .unwrap();
        neovim.undo().unwrap();
        prune(&state, Limits::default(), &go()).unwrap();
    }
}

#[test]
fn a_kill_at_any_moment_loses_no_change_and_tears_no_file() {
    for round in 0..12 {
        let tree = repository(&[]);
        (0..FILES).for_each(|n| tree.write(format!("old/{n}"), format!("old {n}\n").repeat(50)));
        let (neovim, before) = (Checkpoint::begin(&tree, "claude"), contents(&tree));
        neovim.turn("claude", || {
            (0..FILES).for_each(|n| {
                tree.write(format!("{}/{n}", ["old", "new"][n % 2]), format!("{n}\n").repeat(70))
            });
        });
        let changed = contents(&tree);

        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--ignored", "rejects_and_undoes_for_ever"]).stdout(Stdio::null());
        let mut child = command.envs([("STATE", &tree.state), ("ROOT", &tree.root)]).spawn().unwrap();
        while !tree.state.join("running").exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
        std::thread::sleep(Duration::from_millis(round * 13));
        assert!(child.try_wait().unwrap().is_none(), "the other Neovim has failed");
        child.kill().unwrap();
        child.wait().unwrap();

        let entries = neovim.entries(&neovim.scope);
        assert!([&before, &changed].contains(&&contents(&tree)), "{:#?}", contents(&tree));
        neovim.reject_entries(&entries).unwrap();
        assert_eq!(contents(&tree), before);
    }
}

/// The folder holds a project in which `a` went from "old" to "new" in a turn, and `b` was rejected.
#[test]
fn format_1_still_opens() {
    let tree = repository(&[]);
    tree.write("a", "old\n");
    let neovim = Checkpoint::begin(&tree, "claude");
    let project = fs::read_dir(tree.state.join("review/1/projects")).unwrap().next().unwrap().unwrap();
    let fixture = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/review/format-1");
    neovim.turn("claude", || {
        [("a", "new\n"), ("b", "b\n")].iter().for_each(|(name, text)| tree.write(name, text))
    });
    neovim.restore("b").unwrap();
    for name in ["history", "table"] {
        fs::copy(fixture.join(name), project.path().join(name)).unwrap();
    }
    assert_eq!(neovim.review.list(&session("claude"), &[], &go()).unwrap()[0].text, "new");
    assert!(neovim.review.take_news(&agent("claude").id, &go()).unwrap().unwrap().contains("- b:"));
    neovim.undo().unwrap();
    assert_eq!(tree.read("b"), "b\n");
}
