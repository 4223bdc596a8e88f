//! Links, modes and owners come back as they were. These pass as root and as anyone else.

use std::fs;

use f1_core::config::Mode;
use f1_core::workspace::{pending, recover};

use crate::support::{BLOCK, agent};
use crate::tree::{Tree, snapshot};

#[test]
fn two_names_for_one_file_get_one_block_and_no_import() {
    for (real, alias) in [("AGENTS.md", "CLAUDE.md"), ("CLAUDE.md", "AGENTS.md")] {
        let (soft, hard) = (Tree::with(&[(real, "Mine.\n")]), Tree::with(&[(real, "Mine.\n")]));
        soft.link(alias, real);
        fs::hard_link(hard.path(real), hard.path(alias)).unwrap();
        for tree in [soft, hard] {
            let notices =
                tree.round_trip("claude", || assert_eq!(tree.read(alias), format!("{BLOCK}Mine.\n")));
            assert_eq!(notices, [""; 0]);
        }
    }
}

#[test]
fn a_link_to_the_missing_agents_md_needs_no_import() {
    let tree = Tree::new();
    tree.link("CLAUDE.md", "AGENTS.md");
    assert_eq!(tree.round_trip("claude", || assert_eq!(tree.read("CLAUDE.md"), BLOCK)), [""; 0]);
}

#[test]
fn links_within_the_project_are_followed() {
    let tree = Tree::with(&[("docs/agents.md", "Mine.\n"), ("config/f1/config.json", "{}")]);
    tree.link("AGENTS.md", "docs/agents.md");
    tree.link("GEMINI.md", "AGENTS.md");
    tree.link(".f1", "config/f1");
    tree.round_trip("claude", || {
        drop(tree.launch("gemini"));
        assert!(tree.read("docs/agents.md").starts_with("@./.f1/smart-rules.md\n"));
        assert!(tree.read("docs/agents.md").ends_with(&format!("{BLOCK}Mine.\n")));
        assert!(tree.has("config/f1/project-map.md"));
    });
}

#[test]
fn a_file_that_is_moved_and_linked_to_meanwhile_loses_the_block() {
    let tree = Tree::with(&[("AGENTS.md", "Mine.\n")]);
    let lease = tree.launch("kiro");
    fs::rename(tree.path("AGENTS.md"), tree.path("moved.md")).unwrap();
    tree.link("AGENTS.md", "moved.md");
    lease.release();
    assert_eq!(tree.read("moved.md"), "Mine.\n");
    assert!(tree.path("AGENTS.md").is_symlink());
}

#[test]
fn modes_and_owners_never_change() {
    for mode in [0o600, 0o755, 0o666] {
        let tree = Tree::with(&[("AGENTS.md", "Mine.\n")]);
        tree.chmod("AGENTS.md", mode);
        // Only root may give a file away.
        let _ = std::os::unix::fs::chown(tree.path("AGENTS.md"), Some(12345), Some(12345));
        let permissions = || tree.path("AGENTS.md").metadata().unwrap().permissions();
        let before = permissions();
        tree.round_trip("claude", || {
            assert!(tree.read("AGENTS.md").starts_with(BLOCK));
            assert_eq!(permissions(), before);
        });
    }
}

#[test]
fn a_read_only_file_is_left_alone() {
    for name in ["AGENTS.md", "CLAUDE.md"] {
        let tree = Tree::with(&[("AGENTS.md", "Mine.\n"), ("CLAUDE.md", "Mine.\n")]);
        tree.chmod(name, 0o444);
        let notices = tree.round_trip("claude", || assert_eq!(tree.read(name), "Mine.\n"));
        assert_eq!(notices, [format!("{name} is read-only, so F1 left it alone.")]);
    }
}

#[test]
fn a_read_only_project_is_one_error_and_no_change() {
    // With a `.f1/` that can be written, the error comes late.
    for (files, failing) in
        [(&[][..], ".f1"), (&[(".f1/config.json", "{}"), ("AGENTS.md", "Mine.\n")], "CLAUDE.md")]
    {
        let tree = Tree::with(files);
        tree.chmod("", 0o555);
        let before = tree.snapshot();
        let lease = tree.lease();
        let error = lease.prepare(Mode::Smart, &agent("claude")).unwrap_err().to_string();
        assert_eq!(tree.relative(&error), format!("F1 cannot write {failing}: its folder is read-only."));
        assert_eq!(tree.snapshot(), before);
        assert!(pending(&tree.state).is_empty());
        tree.chmod("", 0o755);
    }
}

#[test]
fn a_file_that_cannot_be_cleaned_now_holds_up_no_other_and_is_cleaned_later() {
    let tree = Tree::with(&[("AGENTS.md", "Mine.\n")]);
    tree.chmod("AGENTS.md", 0o644);
    let before = tree.snapshot();
    let lease = tree.launch("claude");
    tree.chmod("AGENTS.md", 0o444);
    let notices = lease.release().notices;
    assert_eq!(tree.snapshot().len(), 1);
    // Nothing stops root.
    if !rustix::process::geteuid().is_root() {
        assert!(notices[0].ends_with(":F1 clean tries again."), "{notices:?}");
        assert_eq!(pending(&tree.state)[0].paths, [tree.path("AGENTS.md")]);
    }
    tree.chmod("AGENTS.md", 0o644);
    recover(&tree.state);
    assert_eq!(tree.snapshot(), before);
}

#[test]
fn the_state_is_for_the_owner_only() {
    use std::os::unix::fs::MetadataExt;
    let tree = Tree::with(&[("AGENTS.md", "Secret.\n")]);
    let _lease = tree.launch("claude");
    assert!(tree.state_files().contains(&"journal.json".to_owned()));
    for path in snapshot(&tree.state).keys() {
        assert_eq!(tree.state.join(path).metadata().unwrap().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn a_state_folder_that_cannot_be_made_is_named_as_the_cause() {
    let tree = Tree::new();
    tree.link("../state", "missing/folder");
    let error = f1_core::workspace::Lease::acquire(&tree.state, &tree.root).err().unwrap().to_string();
    assert!(error.starts_with(&format!("F1 cannot write {}", tree.state.display())), "{error}");
}
