//! A cloned repository can't make F1 touch anything outside it, or hang.

use std::fs;
use std::path::Path;

use f1_core::config::Mode;
use f1_core::workspace::{Artifact, Lease, Pointers};

use crate::support::{BLOCK, REPORT};
use crate::tree::{Tree, snapshot};

fn with_secret() -> Tree {
    let tree = Tree::with(&[("README.md", "Mine.\n"), (".git/config", "[core]\n")]);
    fs::write(tree.outside.join("secret"), "Secret.\n").unwrap();
    tree
}

/// Spoils the entry of the given name.
type Trap = fn(&Tree, &str);

/// Each with what F1 says of it.
const TRAPS: [(Trap, &str); 7] = [
    (|tree, name| tree.link(name, tree.outside.join("secret")), "leads out of the project"),
    (|tree, name| tree.link(name, &tree.outside), "leads out of the project"),
    (|tree, name| tree.link(name, "/dev/zero"), "leads out of the project"),
    (|tree, name| tree.link(name, tree.outside.join("missing")), "is a broken link"),
    (|tree, name| tree.link(name, tree.path(name)), "is a broken link"),
    (|tree, name| tree.link(name, tree.path(".git/config")), "leads into .git"),
    (|tree, name| tree.fifo(name), "is not a"),
];

fn for_each_trap(name: &str, check: impl Fn(&Tree, &str)) {
    for (set, cause) in TRAPS {
        let tree = with_secret();
        set(&tree, name);
        check(&tree, cause);
    }
}

#[test]
fn a_spoilt_instruction_file_is_skipped_and_not_imported() {
    for name in ["AGENTS.md", "CLAUDE.md"] {
        for_each_trap(name, |tree, cause| {
            let notices = tree.round_trip("claude", || {
                assert!(tree.has(".f1/project-map.md"));
                assert_eq!(tree.read(".git/config"), "[core]\n");
                assert!(name == "CLAUDE.md" || !tree.has("CLAUDE.md"));
            });
            assert!(
                matches!(&notices[..], [one] if one.starts_with(&format!("{name} {cause}"))),
                "{notices:?}"
            );
        });
    }
}

#[test]
fn nothing_points_at_a_spoilt_f1_folder() {
    for name in [".f1", ".f1/smart-rules.md", ".f1/project-map.md"] {
        for_each_trap(name, |tree, _| {
            let before = tree.snapshot();
            let notices = tree.round_trip("claude", || assert_eq!(tree.snapshot(), before));
            assert!(matches!(&notices[..], [one] if one.starts_with(name)), "{notices:?}");
        });
    }
}

#[test]
fn lesser_files_cost_only_themselves() {
    for (name, count) in [(".f1/.gitignore", 1), (".f1/memory.json", 0)] {
        for_each_trap(name, |tree, _| {
            let notices = tree.round_trip("claude", || assert_eq!(tree.read("AGENTS.md"), BLOCK));
            assert!(notices.len() == count && notices.iter().all(|one| one.starts_with(name)), "{notices:?}");
        });
    }
    for_each_trap("graphify-out", |tree, _| {
        tree.round_trip("claude", || assert_eq!(tree.read(".f1/GRAPH_REPORT.md"), REPORT));
    });
}

#[test]
fn f1s_files_never_replace_another_through_a_link() {
    let tree = with_secret();
    tree.link(".f1/project-map.md", "../README.md");
    assert!(tree.lease().write(Artifact::Map, "map").is_err());
    assert_eq!(tree.read("README.md"), "Mine.\n");

    let tree = with_secret();
    tree.link("AGENTS.md", ".f1/smart-rules.md");
    let notices = tree.round_trip("kiro", || {});
    assert_eq!(notices, [".f1/smart-rules.md is in use twice, so F1 left it alone."]);
}

#[test]
fn a_hard_link_to_the_outside_is_not_written_through() {
    let tree = with_secret();
    fs::hard_link(tree.outside.join("secret"), tree.path("AGENTS.md")).unwrap();
    let notices = tree.round_trip("claude", || {});
    assert_eq!(notices, ["AGENTS.md has a hard link that may be outside the project, so F1 left it alone."]);
}

#[test]
fn cleanup_follows_no_link_that_appears_meanwhile() {
    let tree = Tree::with(&[("AGENTS.md", "Mine.\n")]);
    let lease = tree.launch("claude");
    for name in [".f1", "graphify-out", "AGENTS.md", "CLAUDE.md"] {
        fs::rename(tree.path(name), tree.outside.join(name)).unwrap();
        tree.link(name, tree.outside.join(name));
    }
    let before = (tree.snapshot(), snapshot(&tree.outside));
    assert!(lease.release().paths.is_empty());
    assert_eq!((tree.snapshot(), snapshot(&tree.outside)), before);
}

#[test]
fn an_agents_data_cannot_name_a_file_outside() {
    let tree = with_secret();
    let before = snapshot(&tree.outside);
    for name in [
        "../outside/secret",
        "../outside/new",
        "no/../../outside/new",
        tree.outside.join("new").to_str().unwrap(),
    ] {
        let lease = tree.lease();
        let prepared = lease
            .prepare(Mode::Smart, &Pointers { reads: vec![name.to_owned()], ..Pointers::default() })
            .unwrap();
        assert_eq!(prepared.notices.len(), 1);
        assert_eq!(snapshot(&tree.outside), before);
    }
}

#[test]
fn names_cannot_steer_the_terminal() {
    let tree = Tree::named("a\x1b]0;b\x07\nc\u{202e}");
    tree.fifo("AGENTS.md");
    let notices = tree.round_trip("claude", || {});
    assert!(notices[0].contains(r"a\u{1b}]0;b\u{7}\nc\u{202e}/AGENTS.md"), "{notices:?}");
}

#[test]
fn the_root_of_the_filesystem_is_refused() {
    let error = Lease::acquire(&Tree::new().state, Path::new("/")).err().unwrap();
    assert!(error.to_string().starts_with("/ is the root of the filesystem"), "{error}");
}
