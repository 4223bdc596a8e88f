//! Whatever anyone changes while F1's lines are in place survives the cleanup.

use crate::support::{BLOCK, MAP, START};
use crate::tree::Tree;

const MINE: &str = "# Title\n\nOne.\n";

/// AGENTS.md after a launch during which `edit` changed it.
fn after(pristine: &str, edit: impl FnOnce(String) -> String) -> String {
    let tree = Tree::with(&[("AGENTS.md", pristine)]);
    let lease = tree.launch("kiro");
    tree.edit("AGENTS.md", edit);
    let modified = || tree.path("AGENTS.md").metadata().unwrap().modified().unwrap();
    let edited_at = modified();
    assert_eq!(lease.release().notices, [""; 0]);
    assert_eq!(modified(), edited_at);
    assert_eq!(tree.snapshot().len(), 1);
    tree.read("AGENTS.md")
}

#[test]
fn edits_around_the_block_survive() {
    let edits: [fn(String) -> String; 8] = [
        |text| text + "Two.\n",
        |text| format!("Zero.\n{text}"),
        |text| format!("```\n{text}"),
        |text| format!("\u{feff}{text}"),
        |text| text.replace("# Title\n", ""),
        |text| text.replace('\n', "\r\n"),
        |text| text + &format!("```\n{BLOCK}```\n"),
        |text| format!("```\n{BLOCK}```\n{text}"),
    ];
    for edit in edits {
        assert_eq!(after(MINE, edit), edit(MINE.to_owned()));
    }
}

#[test]
fn a_replaced_file_is_left_as_it_is() {
    for new in ["", "New.\n", &format!("Write `{START}` there.\n"), &format!("```\n{BLOCK}```\n")] {
        assert_eq!(after(MINE, |_| new.to_owned()), new);
    }
}

#[test]
fn lines_typed_inside_the_block_survive() {
    let typed = |text: String| text.replace("<!-- F1-MEMORY:END", "- 私の規則\n<!-- F1-MEMORY:END");
    assert_eq!(after(MINE, typed), "# Title\n- 私の規則\n\nOne.\n");
}

#[test]
fn a_block_that_was_reformatted_or_partly_deleted_still_goes() {
    assert_eq!(
        after(MINE, |text| text.replace("-->\n##", "-->\n\n##").replace("tokens:\n", "tokens:\n\n")),
        MINE
    );
    assert_eq!(after(MINE, |text| text.replace("\n- `", "\n*   `")), MINE);
    for line in BLOCK.lines().filter(|line| !line.is_empty()) {
        assert_eq!(after(MINE, |text| text.replace(&format!("{line}\n"), "")), MINE, "without {line}");
    }
}

#[test]
fn a_file_without_a_final_newline_can_be_added_to() {
    assert_eq!(after("# Title", |text| text + "\nOne.\n"), "# Title\nOne.\n");
    assert_eq!(after("# Title", |text| text + "\n"), "# Title\n");
}

#[test]
fn a_file_that_f1_made_keeps_what_was_added_to_it() {
    for name in
        ["AGENTS.md", "CLAUDE.md", ".f1/.gitignore", ".f1/smart-rules.md", "graphify-out/GRAPH_REPORT.md"]
    {
        let edits: [fn(String) -> String; 3] = [
            |text| text + "mine\n",
            |text| format!("mine\n{text}"),
            |text| text.replacen('\n', "\nmine\n", 1),
        ];
        for edit in edits {
            let tree = Tree::new();
            let lease = tree.launch("claude");
            tree.edit(name, edit);
            lease.release();
            assert_eq!(tree.read(name), "mine\n", "{name}");
            assert_eq!(tree.snapshot().len(), name.split('/').count());
        }
    }
}

#[test]
fn new_files_in_f1s_folders_stay() {
    let tree = Tree::new();
    let lease = tree.launch("claude");
    tree.write(".f1/config.json", "{}");
    tree.write("graphify-out/graph.json", "{}");
    tree.write("graphify-out/GRAPH_REPORT.md", "# Their report\n");
    lease.release();
    assert_eq!(tree.read("graphify-out/GRAPH_REPORT.md"), "# Their report\n");
    assert!(tree.has(".f1/config.json"));
    assert_eq!(tree.snapshot().len(), 5);
}

#[test]
fn an_addition_to_the_map_outlasts_the_next_map() {
    let tree = Tree::new();
    let lease = tree.launch("claude");
    tree.edit(".f1/project-map.md", |text| text + "mine\n");
    drop(tree.launch("claude"));
    assert_eq!(tree.read(".f1/project-map.md"), MAP);
    lease.release();
    assert_eq!(tree.read(".f1/project-map.md"), "mine\n");
}

#[test]
fn deleted_files_stay_deleted() {
    let tree = Tree::with(&[("AGENTS.md", MINE)]);
    let lease = tree.launch("claude");
    std::fs::remove_file(tree.path("AGENTS.md")).unwrap();
    std::fs::remove_dir_all(tree.path(".f1")).unwrap();
    assert_eq!(lease.release().notices, [""; 0]);
    assert!(tree.snapshot().is_empty());
}

#[test]
fn a_backup_never_overwrites_newer_text_and_is_not_lost() {
    let tree = Tree::with(&[(".f1/project-map.md", "older\n")]);
    let lease = tree.launch("claude");
    tree.write(".f1/project-map.md", "newer\n");
    let notices = lease.release().notices;
    assert_eq!(tree.read(".f1/project-map.md"), "newer\n");
    let kept = tree.state.join("kept").join("1-project-map.md");
    assert_eq!(std::fs::read(&kept).unwrap(), b"older\n");
    assert!(notices[0].contains(kept.to_str().unwrap()), "{notices:?}");
}

#[test]
fn a_file_saved_from_a_buffer_with_a_new_inode_loses_the_block() {
    let tree = Tree::with(&[("AGENTS.md", MINE)]);
    let lease = tree.launch("kiro");
    tree.write("saved", tree.read("AGENTS.md") + "Two.\n");
    std::fs::rename(tree.path("saved"), tree.path("AGENTS.md")).unwrap();
    lease.release();
    assert_eq!(tree.read("AGENTS.md"), format!("{MINE}Two.\n"));
}
