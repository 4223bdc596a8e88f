//! Git never sees F1, unless `memory` mode asks for the block in the user's own file.

use std::path::Path;

use f1_core::workspace::{Artifact, Lease, Limit, Mode, Pointers, may_be_below, sweep};

use crate::support::{BLOCK, IMPORT, MAP, agent, fill, fill_in};
use crate::tree::Tree;

const MINE: &str = "# Title\n\nBe kind.\n";

fn committed(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::with(files);
    tree.commit();
    tree
}

fn status(tree: &Tree) -> String {
    tree.git("status --porcelain -uall")
}

fn is_pointed(tree: &Tree, mode: Mode, pointers: &Pointers) -> bool {
    tree.lease().prepare(mode, pointers).unwrap().pointed
}

#[track_caller]
fn assert_unseen(tree: &Tree, name: &str, during: impl FnOnce()) {
    let before = status(tree);
    let notices = tree.round_trip(name, || {
        assert_eq!(status(tree), before);
        during();
    });
    assert_eq!(notices, [""; 0]);
}

fn sweep_names(tree: &Tree, committed_too: bool) -> usize {
    let cleanup =
        sweep(&tree.state, &tree.root, &["AGENTS.md", "CLAUDE.md"].map(String::from), committed_too);
    assert_eq!(cleanup.notices, [""; 0]);
    cleanup.paths.len()
}

#[test]
fn what_f1_makes_is_hidden_and_private() {
    let tree = committed(&[]);
    assert_unseen(&tree, "claude", || {
        assert_eq!([tree.read("AGENTS.md"), tree.read("CLAUDE.md")], [BLOCK, IMPORT]);
        #[cfg(unix)]
        for name in ["AGENTS.md", ".f1", ".f1/project-map.md", "graphify-out", "graphify-out/GRAPH_REPORT.md"]
        {
            let mode = std::os::unix::fs::MetadataExt::mode(&tree.path(name).metadata().unwrap());
            assert_eq!(mode & 0o077, 0, "{name}");
        }
    });
    assert!(is_pointed(&tree, Mode::Smart, &agent("claude")));
    assert!(is_pointed(&tree, Mode::Smart, &agent("gemini")));
}

#[test]
fn the_users_file_is_left_alone_whether_tracked_untracked_or_deleted() {
    for name in ["claude", "codex", "gemini"] {
        let files = [("AGENTS.md", MINE), ("GEMINI.md", MINE)];
        let (tracked, untracked, deleted) = (committed(&files), committed(&[]), committed(&files));
        for (file, text) in files {
            untracked.write(file, text);
            std::fs::remove_file(deleted.path(file)).unwrap();
        }
        for tree in [tracked, untracked, deleted] {
            assert_unseen(&tree, name, || {
                assert!(!tree.has("CLAUDE.md") && (!tree.has("AGENTS.md") || tree.read("AGENTS.md") == MINE));
                assert_eq!(tree.read(".f1/project-map.md"), MAP);
            });
            assert!(!is_pointed(&tree, Mode::Smart, &agent(name)));
        }
    }
}

#[test]
fn a_file_that_a_negated_rule_would_show_is_not_made() {
    for rules in ["!AGENTS.md\n", "*\n!*/\n!*.md\n!.*\n", "!*\n"] {
        let tree = committed(&[(".gitignore", rules)]);
        assert_unseen(&tree, "claude", || assert!(!tree.has("AGENTS.md") && tree.has(".f1/project-map.md")));
    }
}

#[test]
fn a_tracked_f1_folder_is_used_unless_git_would_see_the_map() {
    let tree = committed(&[(".f1/config.json", "{}"), (".f1/.gitignore", "notes\n")]);
    assert_unseen(&tree, "claude", || assert_eq!(tree.read(".f1/project-map.md"), MAP));
    for file in [(".f1/project-map.md", "old\n"), (".f1/.gitignore", "!*.md\n")] {
        let tree = committed(&[file]);
        assert_unseen(&tree, "claude", || assert!(!tree.has(".f1/smart-rules.md")));
        assert!(tree.lease().prepare(Mode::Smart, &agent("claude")).unwrap().git_would_see);
        assert!(tree.lease().write(Artifact::Map, MAP).is_err());
    }
}

#[cfg(unix)]
#[test]
fn a_subfolder_of_any_name_is_hidden_too() {
    for name in [&b"src"[..], b"a [b]*\\/caf\xc3\xa9 ", b"#x\n\xff"] {
        let tree = committed(&[]);
        let folder = tree.path(f1_core::base::paths::from_bytes(name));
        if std::fs::create_dir_all(&folder).is_err() {
            continue; // macOS takes only UTF-8.
        }
        let before = tree.snapshot();
        let (lease, _) = fill(Lease::acquire(&tree.state, &folder).unwrap(), "claude");
        assert!(folder.join("AGENTS.md").exists());
        assert_eq!(status(&tree), "");
        lease.release();
        assert_eq!(tree.snapshot(), before);
    }
}

#[test]
fn work_trees_share_the_private_list_and_hide_nothing_of_each_other() {
    let (main, linked) = (committed(&[]), Tree::new());
    main.git(&format!("worktree add -q {}", linked.root.display()));
    let before = main.snapshot();
    let (first, second) = (main.launch("claude"), linked.launch("claude"));
    drop(first);
    assert_eq!((linked.read("AGENTS.md"), status(&linked)), (BLOCK.to_owned(), String::new()));
    drop(second);
    assert_eq!(main.snapshot(), before);

    main.write("AGENTS.md", MINE);
    assert_unseen(&linked, "claude", || assert_eq!(status(&main), "?? AGENTS.md\n"));
}

#[test]
fn a_submodule_stays_clean_for_its_parent() {
    let (parent, library) = (committed(&[]), committed(&[("lib.c", "")]));
    parent.git(&format!("-c protocol.file.allow=always submodule add -q {} lib", library.root.display()));
    parent.commit();
    let _lease = fill(Lease::acquire(&parent.state, &parent.path("lib")).unwrap(), "claude");
    assert_eq!((parent.read("lib/AGENTS.md"), status(&parent)), (BLOCK.to_owned(), String::new()));
}

#[test]
fn a_repository_with_no_private_list_has_none_afterwards() {
    let tree = committed(&[]);
    std::fs::remove_dir_all(tree.path(".git/info")).unwrap();
    assert_unseen(&tree, "claude", || assert_eq!(tree.read("AGENTS.md"), BLOCK));
}

#[test]
fn checkout_and_pull_bring_the_users_files_in_over_f1s() {
    for command in ["checkout -q other", "pull -q --rebase . other", "pull -q --no-rebase . other"] {
        let tree = committed(&[]);
        tree.git("switch -qc other");
        tree.write("AGENTS.md", MINE);
        tree.write(".f1/project-map.md", MINE);
        tree.commit();
        tree.git("switch -q main");
        let lease = tree.launch("claude");
        tree.git("add -A");
        tree.git(command);
        assert!(lease.write(Artifact::Map, "newer\n").is_err());
        lease.release();
        assert_eq!(
            (tree.read("AGENTS.md"), tree.git("status --porcelain --ignored")),
            (MINE.to_owned(), String::new())
        );
    }
}

#[test]
fn memory_mode_takes_its_lines_out_of_the_index_and_leaves_the_rest_staged() {
    let tree = committed(&[("AGENTS.md", MINE)]);
    let (lease, _) = fill_in(Mode::Memory, tree.lease(), "claude");
    assert_eq!(status(&tree), " M AGENTS.md\n?? CLAUDE.md\n");
    tree.edit("AGENTS.md", |text| text + "Staged.\n");
    tree.git("add -f AGENTS.md CLAUDE.md");
    tree.edit("AGENTS.md", |text| text + "Not staged.\n");
    assert_eq!(lease.release().notices, [""; 0]);
    assert_eq!(tree.git("show :AGENTS.md"), format!("{MINE}Staged.\n"));
    assert_eq!(status(&tree), "MM AGENTS.md\n");
}

#[test]
fn lines_that_come_back_are_swept_but_not_those_of_a_live_launch() {
    let tree = committed(&[("AGENTS.md", MINE)]);
    let (lease, _) = fill_in(Mode::Memory, tree.lease(), "claude");
    assert_eq!(sweep_names(&tree, true), 0);
    tree.git("add -f AGENTS.md CLAUDE.md");
    tree.git("stash -q");
    lease.release();
    tree.git("stash pop -q --index");
    assert_eq!(sweep_names(&tree, false), 2);
    assert_eq!(tree.git("status --porcelain --ignored"), "");
}

#[test]
fn a_committed_block_goes_only_on_request() {
    let tree = committed(&[("AGENTS.md", &format!("{BLOCK}{MINE}"))]);
    assert_eq!(sweep_names(&tree, false), 0);
    assert_unseen(&tree, "claude", || {});
    assert_eq!(sweep_names(&tree, true), 1);
    assert_eq!(tree.read("AGENTS.md"), MINE);
}

#[test]
fn a_block_that_a_formatter_has_laid_out_goes_whole() {
    let formatters: [fn(String) -> String; 3] = [
        |text| text.replace("how to ", "how\n  to ").replace("- `", "* `"),
        |text| {
            text.replace(":\n- ", ":\n\n- ")
                .replace("\n<!--", "\n\n<!--")
                .replace("START -->", "START -->\n")
                .replace("work here", "work\nhere")
        },
        |text| text.replace("START -->\n", "START --> ").replace(".\n<!--", ". <!--"),
    ];
    for format in formatters {
        let tree = Tree::with(&[("AGENTS.md", MINE)]);
        let lease = tree.launch("kiro");
        tree.edit("AGENTS.md", format);
        let formatted = tree.read("AGENTS.md");
        lease.release();
        assert_eq!(tree.read("AGENTS.md"), MINE);
        tree.write("AGENTS.md", formatted);
        assert_eq!((sweep_names(&tree, false), tree.read("AGENTS.md")), (1, MINE.to_owned()));
    }
}

#[test]
fn the_block_never_pushes_the_users_text_past_an_agents_limit() {
    let limits = vec![Limit { reads: agent("codex").reads, bytes: 32 * 1024 }];
    for (size, fits) in [(32_000, true), (32_675, false)] {
        let tree = committed(&[("AGENTS.md", &"x".repeat(size)), ("sub/file", "")]);
        for (name, root) in
            [("codex", tree.root.clone()), ("claude", tree.root.clone()), ("codex", tree.path("sub"))]
        {
            let lease = Lease::acquire(&tree.state, &root).unwrap();
            let prepared =
                lease.prepare(Mode::Memory, &Pointers { limits: limits.clone(), ..agent(name) }).unwrap();
            assert_eq!(prepared.pointed, fits, "{size} {name} {root:?}");
        }
    }
}

#[test]
fn no_new_file_hides_one_in_a_folder_above() {
    let tree = committed(&[("CLAUDE.md", MINE), ("sub/file", "")]);
    let _lease = fill(Lease::acquire(&tree.state, &tree.path("sub")).unwrap(), "opencode");
    assert!(!tree.has("sub/AGENTS.md") && !tree.has("sub/CLAUDE.md"));
}

#[test]
fn a_search_below_gives_up_in_a_large_project() {
    let tree = Tree::with(&[("AGENTS.md", "")]);
    assert!(!may_be_below(&tree.root, "AGENTS.md"));
    (0..2000).for_each(|n| tree.write(Path::new("many").join(n.to_string()), ""));
    assert!(may_be_below(&tree.root, "AGENTS.md"));
}
