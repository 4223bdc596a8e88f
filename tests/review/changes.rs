//! A review lists what changed since the checkpoint, and nothing else.

use std::fs;
use std::path::Path;

use f1_core::base::task::Cancel;
use f1_core::review::{Checkpoint, Hunk, MAX_FILE_BYTES};

use crate::tree::Tree;

const TEXT: &str = "one\ntwo\nthree\nfour\nfive\n";

pub fn repository(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::with(files);
    tree.commit();
    tree
}

pub fn take(tree: &Tree) -> Checkpoint {
    Checkpoint::take(&tree.state, &tree.root, &Cancel::default()).unwrap()
}

/// Each change as `Kind path`, then `binary` or `line:+added-removed` for each hunk.
pub fn listed(checkpoint: &Checkpoint) -> Vec<String> {
    let changes = checkpoint.changes(&Cancel::default()).unwrap();
    let lines = changes.iter().map(|change| {
        let path = change.path.display().to_string().replace('\\', "/");
        let hunks =
            change.hunks.iter().map(|hunk| format!(" {}:+{}-{}", hunk.line, hunk.added, hunk.removed));
        let binary = if change.binary { " binary" } else { "" };
        format!("{:?} {path}{binary}{}", change.kind, hunks.collect::<String>())
    });
    lines.collect()
}

pub fn earlier(checkpoint: &Checkpoint, path: &str) -> Option<String> {
    checkpoint.earlier(Path::new(path)).unwrap().map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn hunks_name_their_line_size_and_text() {
    let tree = repository(&[("a", TEXT)]);
    let checkpoint = take(&tree);
    tree.write("a", "one\n\n\t2\x1b[0m\nthree\nfour\n");
    let hunk = |line, added, removed, text: &str| Hunk { line, added, removed, text: text.to_owned() };
    let changes = checkpoint.changes(&Cancel::default()).unwrap();
    assert_eq!(changes[0].hunks, [hunk(2, 2, 1, "2\\u{1b}[0m"), hunk(5, 0, 1, "five")]);
}

#[test]
fn only_what_changed_after_the_checkpoint_is_listed() {
    let tree =
        repository(&[("clean", TEXT), ("dirty", TEXT), ("staged", TEXT), ("gone", TEXT), ("same", TEXT)]);
    tree.write(".gitignore", "*.log\n");
    tree.write("dirty", "dirty\n");
    tree.write("staged", "staged\n");
    tree.git("add staged");
    tree.write("src/untracked", "untracked\n");
    let checkpoint = take(&tree);
    assert_eq!(listed(&checkpoint), [""; 0]);

    for name in ["clean", "dirty", "staged", "src/untracked"] {
        tree.edit(name, |text| text + "more\n");
    }
    fs::remove_file(tree.path("gone")).unwrap();
    for (name, content) in
        [("same", TEXT), ("new", TEXT), ("empty", ""), ("image", "\0"), ("build.log", TEXT)]
    {
        tree.write(name, content);
    }
    let expected = [
        "Modified clean 6:+1-0",
        "Modified dirty 2:+1-0",
        "Added empty",
        "Deleted gone 1:+0-5",
        "Added image binary",
        "Added new 1:+5-0",
        "Modified src/untracked 2:+1-0",
        "Modified staged 2:+1-0",
    ];
    assert_eq!(listed(&checkpoint), expected);
    assert_eq!(earlier(&checkpoint, "clean").unwrap(), TEXT);
    assert_eq!(earlier(&checkpoint, "dirty").unwrap(), "dirty\n");
    assert_eq!(earlier(&checkpoint, "new"), None);

    tree.commit();
    assert_eq!(listed(&checkpoint), expected);
}

#[test]
fn resets_and_switches_of_branch_are_changes_like_any_other() {
    let tree = repository(&[("a", "first\n"), ("b", "kept\n")]);
    tree.git("branch old");
    tree.write("a", "second\n");
    tree.write("c", "second\n");
    tree.commit();
    tree.write("b", "uncommitted\n");
    let checkpoint = take(&tree);
    tree.git("reset -q --hard");
    tree.git("switch -q old");
    tree.git("branch -D main");
    tree.git("gc -q --prune=now");
    assert_eq!(listed(&checkpoint), ["Modified a 1:+1-1", "Modified b 1:+1-1", "Deleted c 1:+0-1"]);
    assert_eq!(earlier(&checkpoint, "b").unwrap(), "uncommitted\n");
    assert_eq!(earlier(&checkpoint, "c").unwrap(), "second\n");

    tree.git("reflog expire --expire=now --all");
    tree.git("gc -q --prune=now");
    assert_eq!(listed(&checkpoint), ["Modified a binary", "Modified b 1:+1-1", "Deleted c binary"]);
    let lost = checkpoint.earlier(Path::new("c")).unwrap_err().to_string();
    assert_eq!(lost, "F1 has no earlier version of c: git no longer has it.");
}

#[test]
fn it_needs_git_but_no_commit() {
    let tree = Tree::with(&[("a", TEXT)]);
    let error = Checkpoint::take(&tree.state, &tree.root, &Cancel::default()).err().unwrap();
    assert!(error.to_string().starts_with("Review needs git"), "{error}");
    tree.git("init -q");
    let checkpoint = take(&tree);
    tree.write("a", "");
    assert_eq!(listed(&checkpoint), ["Modified a 1:+0-5"]);
}

#[test]
fn it_works_in_a_worktree_a_subfolder_and_a_submodule() {
    let (main, linked) = (repository(&[("a", TEXT), ("src/b", TEXT)]), Tree::new());
    main.git(&format!("worktree add -q {}", linked.root.display()));
    linked.git(&format!("-c protocol.file.allow=always submodule add -q {} module", main.root.display()));
    linked.git(&format!("clone -q {} clone", main.root.display()));
    let whole = take(&linked);
    let part = Checkpoint::take(&linked.state, &linked.path("src"), &Cancel::default()).unwrap();
    for name in ["a", "src/b", "module/a", "clone/a"] {
        linked.edit(name, |text| text + "six\n");
    }
    assert_eq!(
        listed(&whole),
        ["a", "clone/a", "module/a", "src/b"].map(|name| format!("Modified {name} 6:+1-0"))
    );
    assert_eq!(listed(&part), ["Modified b 6:+1-0"]);
}

#[test]
fn the_repository_and_the_state_folder_are_left_untouched() {
    let tree = repository(&[("a", TEXT), ("b", TEXT)]);
    tree.write("a", "stashed\n");
    tree.git("stash -q");
    tree.write("b", TEXT);
    tree.write("untracked", TEXT);
    let git_folder = || crate::tree::snapshot(&tree.path(".git"));
    let before = git_folder();
    let checkpoint = take(&tree);
    tree.write("a", "changed\n");
    assert_eq!(listed(&checkpoint).len(), 1);
    assert_eq!(git_folder(), before);
    drop(checkpoint);
    assert_eq!(tree.state_files(), [""; 0]);
}

#[test]
fn earlier_bytes_are_the_work_trees_whatever_git_converts() {
    let files =
        [("crlf", "one\r\ntwo\r\n"), ("mixed", "one\r\ntwo\n"), ("lf", "one\ntwo\n"), ("id", "$Id: 1 $\n")];
    let tree = Tree::with(&files);
    tree.git("init -q");
    tree.git("config core.autocrlf true");
    tree.write(".gitattributes", "id ident\n");
    tree.commit();
    let checkpoint = take(&tree);
    for (name, text) in files {
        tree.write(name, "");
        assert_eq!(earlier(&checkpoint, name).unwrap(), text);
        tree.write(name, text);
    }
    assert_eq!(listed(&checkpoint), [""; 0]);
}

#[test]
fn a_change_that_git_would_overlook_is_seen() {
    let tree = repository(&[("assumed", TEXT), ("backdated", TEXT)]);
    tree.git("update-index --assume-unchanged assumed");
    tree.write("assumed", TEXT.to_uppercase());
    let checkpoint = take(&tree);
    let modified = tree.path("backdated").metadata().unwrap().modified().unwrap();
    tree.write("backdated", TEXT.to_uppercase());
    fs::File::options().write(true).open(tree.path("backdated")).unwrap().set_modified(modified).unwrap();
    tree.write("assumed", TEXT);
    assert_eq!(listed(&checkpoint), ["Modified assumed 1:+5-5", "Modified backdated 1:+5-5"]);
}

#[test]
fn a_change_of_gitignore_makes_no_file_new_or_deleted() {
    let tree = Tree::with(&[(".gitignore", ".env\nout/\n"), (".env", TEXT), ("out/old", TEXT)]);
    tree.commit();
    tree.write("notes", TEXT);
    let checkpoint = take(&tree);
    tree.write(".gitignore", "notes\n");
    assert_eq!(listed(&checkpoint), ["Modified .gitignore 1:+1-2"]);
}

#[test]
fn a_huge_untracked_file_is_watched_but_not_copied() {
    let tree = repository(&[]);
    let resize = |size| fs::File::create(tree.path("huge")).unwrap().set_len(size).unwrap();
    resize(MAX_FILE_BYTES + 1);
    let checkpoint = take(&tree);
    assert_eq!(listed(&checkpoint), [""; 0]);
    resize(MAX_FILE_BYTES + 2);
    assert_eq!(listed(&checkpoint), ["Modified huge binary"]);
    assert!(checkpoint.earlier(Path::new("huge")).unwrap_err().to_string().contains("too large"));
}

#[test]
fn many_files_with_few_contents_are_told_apart() {
    let files: Vec<_> = (0..300).map(|n| (format!("{n:03}"), "line\n".repeat(n % 7))).collect();
    let tree = repository(&files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>());
    let checkpoint = take(&tree);
    for (name, text) in &files {
        tree.write(name, format!("{text}end\n"));
    }
    let expected: Vec<_> = (0..300).map(|n| format!("Modified {n:03} {}:+1-0", n % 7 + 1)).collect();
    assert_eq!(listed(&checkpoint), expected);
}

#[test]
fn f1s_own_changes_are_never_listed() {
    for files in
        [&[][..], &[("AGENTS.md", "# Title\n"), ("CLAUDE.md", "Mine.\n"), (".f1/project-map.md", "Mine.\n")]]
    {
        let tree = repository(files);
        let before = take(&tree);
        let leases = [tree.launch("claude"), tree.launch("gemini")];
        let during = take(&tree);
        tree.commit();
        let committed = take(&tree);
        let check = || {
            for checkpoint in [&before, &during, &committed] {
                assert_eq!(listed(checkpoint), [""; 0]);
                for name in ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".f1/project-map.md"] {
                    let theirs = files.iter().find(|file| file.0 == name).map(|file| file.1);
                    assert_eq!(earlier(checkpoint, name).as_deref(), theirs);
                }
            }
        };
        check();
        drop(leases);
        check();
    }
}

#[test]
fn line_numbers_count_f1s_lines_while_they_are_there() {
    let tree = repository(&[("AGENTS.md", "# Title\nOne.\n")]);
    let lease = tree.launch("claude");
    let checkpoint = take(&tree);
    tree.edit("AGENTS.md", |text| text + "Two.\n");
    tree.edit("CLAUDE.md", |text| text + "Mine.\n");
    assert_eq!(listed(&checkpoint), ["Modified AGENTS.md 10:+1-0", "Added CLAUDE.md 3:+1-0"]);
    lease.release();
    assert_eq!(listed(&checkpoint), ["Modified AGENTS.md 3:+1-0", "Added CLAUDE.md 1:+1-0"]);
}

#[test]
fn a_deleted_file_is_restored_but_nothing_is_overwritten() {
    let tree = repository(&[("src/deep/a", TEXT)]);
    let checkpoint = take(&tree);
    fs::remove_dir_all(tree.path("src")).unwrap();
    checkpoint.restore(Path::new("src/deep/a")).unwrap();
    assert_eq!(listed(&checkpoint), [""; 0]);
    tree.write("src/deep/a", "newer\n");
    assert!(checkpoint.restore(Path::new("src/deep/a")).is_err());
    assert_eq!(tree.read("src/deep/a"), "newer\n");
}

#[test]
fn cancelling_is_an_error_and_never_a_partial_answer() {
    let tree = repository(&[("a", TEXT)]);
    let cancel = Cancel::default();
    cancel.cancel();
    assert!(Checkpoint::take(&tree.state, &tree.root, &cancel).is_err());
    assert!(take(&tree).changes(&cancel).is_err());
}
