//! A switch of branch while F1's files are in place loses nothing.

use f1_core::workspace::{Artifact, Mode};

use crate::support::{MAP, REPORT, RULES, fill_in};
use crate::tree::Tree;

type Files<'a> = &'a [(&'a str, &'a str)];

/// A repository on `main`, with a branch `other`.
fn two_branches(main: Files, other: Files) -> Tree {
    let tree = Tree::with(other);
    tree.commit();
    tree.git("branch other");
    tree.git("rm -rq --ignore-unmatch .");
    main.iter().for_each(|(name, text)| tree.write(name, text));
    tree.commit();
    tree
}

#[track_caller]
fn assert_clean(tree: &Tree) {
    assert_eq!(tree.git("status --porcelain --ignored"), "");
}

#[test]
fn the_other_branchs_files_are_its_own_even_where_they_equal_f1s() {
    let branches: [Files; 5] = [
        &[],
        &[("AGENTS.md", "# Main\n"), ("CLAUDE.md", "Main.\n")],
        &[("AGENTS.md", "# Other\n"), ("CLAUDE.md", "@AGENTS.md\n")],
        &[("AGENTS.md", ""), ("CLAUDE.md", "")],
        &[
            (".f1/project-map.md", MAP),
            (".f1/smart-rules.md", RULES),
            ("graphify-out/GRAPH_REPORT.md", REPORT),
        ],
    ];
    for main in branches {
        for other in branches {
            for mode in [Mode::Smart, Mode::Memory] {
                let tree = two_branches(main, other);
                let (lease, _) = fill_in(mode, tree.lease(), "claude");
                tree.git("checkout -qf other");
                lease.release();
                assert_eq!(tree.git("status --porcelain --ignored"), "", "from {main:?} to {other:?}");
            }
        }
    }
}

#[test]
fn a_switch_that_carries_the_block_along_ends_clean() {
    let tree = two_branches(&[("AGENTS.md", "# Title\n")], &[("AGENTS.md", "# Title\n"), ("new", "")]);
    let (lease, _) = fill_in(Mode::Memory, tree.lease(), "claude");
    tree.git("switch -q other");
    lease.release();
    assert_clean(&tree);
}

#[test]
fn a_later_launch_puts_back_what_the_switch_took_out() {
    let tree = two_branches(&[("AGENTS.md", "# Main\n")], &[("AGENTS.md", "# Other\n")]);
    let first = fill_in(Mode::Memory, tree.lease(), "claude");
    tree.git("checkout -qf other");
    tree.git("clean -qfdx");
    let second = fill_in(Mode::Memory, tree.lease(), "claude");
    assert!(tree.read("AGENTS.md").starts_with("# Other\n<!-- F1-MEMORY:START"));
    assert_eq!(tree.read(".f1/project-map.md"), MAP);
    drop((first, second));
    assert_clean(&tree);
}

#[test]
fn a_file_that_f1_made_goes_when_it_was_saved_unchanged_or_emptied() {
    let tree = two_branches(&[], &[]);
    let lease = tree.launch("claude");
    tree.write("AGENTS.md", "\n");
    tree.write(".f1/smart-rules.md", "");
    for name in ["CLAUDE.md", ".f1/project-map.md", "graphify-out/GRAPH_REPORT.md"] {
        tree.edit(name, |text| text);
    }
    lease.release();
    assert_clean(&tree);
}

#[test]
fn a_graph_that_the_user_builds_meanwhile_is_theirs() {
    let tree = Tree::new();
    let lease = tree.launch("claude");
    let theirs = format!("{REPORT}More.\n");
    tree.write("graphify-out/graph.json", "{}");
    tree.write("graphify-out/GRAPH_REPORT.md", &theirs);
    assert_eq!(lease.write(Artifact::Report, REPORT).unwrap(), ".f1/GRAPH_REPORT.md");
    lease.release();
    assert_eq!(tree.read("graphify-out/GRAPH_REPORT.md"), theirs);
}
