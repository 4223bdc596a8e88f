//! A review lists what changed since the checkpoint, and nothing else.

use std::fs;
use std::time::SystemTime;

use f1_core::review::{MAX_FILE_BYTES, MAX_HUNKS, Review, Shown};

use crate::checkpoint::{Checkpoint, TEXT, agent, copies, earlier, go, listed, repository, take};
use crate::tree::Tree;

#[test]
fn hunks_name_their_line_size_and_text() {
    let tree = repository(&[("a", TEXT)]);
    let checkpoint = take(&tree);
    tree.write("a", "one\n\n\t2\x1b[0m\nthree\nfour\n");
    let hunks = checkpoint.entries(&checkpoint.scope);
    let hunks: Vec<_> = hunks.iter().map(|hunk| (hunk.line, hunk.added, hunk.removed, &*hunk.text)).collect();
    assert_eq!(hunks, [(2, 2, 1, "2\\u{1b}[0m"), (5, 0, 1, "five")]);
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
        [("same", TEXT), ("new", "1\n2\n3\n4\n5\n"), ("empty", ""), ("image", "\0"), ("build.log", TEXT)]
    {
        tree.write(name, content);
    }
    let expected = [
        "clean 6:+1-0",
        "dirty 2:+1-0",
        "empty added",
        "gone deleted 1:+0-5",
        "image added (binary)",
        "new added 1:+5-0",
        "src/untracked 2:+1-0",
        "staged 2:+1-0",
    ];
    assert_eq!(listed(&checkpoint), expected);
    assert_eq!(earlier(&checkpoint, "clean"), TEXT);
    assert_eq!(earlier(&checkpoint, "dirty"), "dirty\n");
    assert_eq!(earlier(&checkpoint, "new"), "");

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
    assert_eq!(listed(&checkpoint), ["a 1:+1-1", "b 1:+1-1", "c deleted 1:+0-1"]);
    assert_eq!(earlier(&checkpoint, "b"), "uncommitted\n");
    assert_eq!(earlier(&checkpoint, "c"), "second\n");

    tree.git("reflog expire --expire=now --all");
    tree.git("gc -q --prune=now");
    assert_eq!(earlier(&checkpoint, "c"), "second\n", "a version that has been reviewed is F1's to keep");
}

#[test]
fn a_version_that_git_has_pruned_is_listed_but_cannot_be_restored() {
    let tree = repository(&[("a", "first\n")]);
    tree.write("c", "second\n");
    tree.commit();
    let checkpoint = take(&tree);
    for command in ["reset -q --hard HEAD~", "reflog expire --expire=now --all", "gc -q --prune=now"] {
        tree.git(command);
    }
    assert_eq!(listed(&checkpoint), ["c deleted (F1 has no copy)"]);
    let lost = checkpoint.restore("c").unwrap_err().to_string();
    assert_eq!(lost, "F1 has no earlier version of c: git no longer has it.");
}

#[test]
fn a_worktree_inside_the_project_is_no_change() {
    let tree = repository(&[("a", TEXT)]);
    let checkpoint = Checkpoint::begin(&tree, "claude");
    tree.git("worktree add -q .claude/worktrees/x");
    tree.write(".claude/worktrees/x/a", "edited\n");
    checkpoint.review.edited(&agent("claude"), &tree.path(".claude/worktrees/x/a"), &go()).unwrap();
    assert_eq!(listed(&checkpoint), [""; 0]);
}

#[test]
fn a_file_with_too_many_hunks_is_one_entry_without_a_diff() {
    let text =
        |hunks: usize, word: &str| (0..hunks).map(|n| format!("same {n}\n{word} {n}\n")).collect::<String>();
    let tree = repository(&[("few", &text(MAX_HUNKS, "old")), ("many", &text(30_000, "old"))]);
    let checkpoint = take(&tree);
    tree.write("few", text(MAX_HUNKS, "new"));
    tree.write("many", text(30_000, "new"));
    let entries = checkpoint.entries(&checkpoint.scope);
    assert_eq!((entries.len(), entries[0].shown), (MAX_HUNKS + 1, Shown::Diff));
    let many = &entries[MAX_HUNKS];
    assert_eq!((&*many.what, many.shown), ("modified (30000 hunks, too many to show)", Shown::Plain));
    assert_eq!((many.added, many.removed), (30_000, 30_000));
    checkpoint.restore("many").unwrap();
    assert!(tree.read("many") == text(30_000, "old"));
}

#[test]
fn it_needs_git_but_no_commit() {
    let tree = Tree::with(&[("a", TEXT)]);
    let error = Checkpoint::begin_at(&tree.state, &tree.root, "a", SystemTime::now()).err().unwrap();
    assert!(error.to_string().starts_with("Review needs git"), "{error}");
    tree.git("init -q");
    let checkpoint = take(&tree);
    tree.write("a", "");
    assert_eq!(listed(&checkpoint), ["a 1:+0-5"]);
}

#[test]
fn it_works_in_a_worktree_a_subfolder_and_a_submodule() {
    let (main, linked) = (repository(&[("a", TEXT), ("src/b", TEXT)]), Tree::new());
    main.git(&format!("worktree add -q {}", linked.root.display()));
    linked.git(&format!("-c protocol.file.allow=always submodule add -q {} module", main.root.display()));
    linked.git(&format!("clone -q {} clone", main.root.display()));
    let whole = take(&linked);
    let part = Checkpoint::begin_at(&linked.state, &linked.path("src"), "a", SystemTime::now()).unwrap();
    for name in ["a", "src/b", "module/a", "clone/a"] {
        linked.edit(name, |text| text + "six\n");
    }
    assert_eq!(listed(&whole), ["a", "clone/a", "module/a", "src/b"].map(|name| format!("{name} 6:+1-0")));
    assert_eq!(listed(&part), ["b 6:+1-0"]);
}

#[test]
fn the_repository_is_left_untouched() {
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
    checkpoint.restore("a").unwrap();
    assert_eq!(git_folder(), before);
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
        assert_eq!(earlier(&checkpoint, name), text);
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
    assert_eq!(listed(&checkpoint), ["assumed 1:+5-5", "backdated 1:+5-5"]);
}

#[test]
fn a_change_of_gitignore_makes_no_file_new_or_deleted() {
    let tree = Tree::with(&[(".gitignore", ".env\nout/\n"), (".env", TEXT), ("out/old", TEXT)]);
    tree.commit();
    tree.write("notes", TEXT);
    let checkpoint = take(&tree);
    tree.write(".gitignore", "notes\n");
    assert_eq!(listed(&checkpoint), [".gitignore 1:+1-2"]);
}

#[test]
fn a_huge_untracked_file_is_watched_but_not_copied() {
    let tree = repository(&[]);
    let resize = |size| fs::File::create(tree.path("huge")).unwrap().set_len(size).unwrap();
    resize(MAX_FILE_BYTES + 1);
    let checkpoint = take(&tree);
    assert_eq!(listed(&checkpoint), [""; 0]);
    resize(MAX_FILE_BYTES + 2);
    assert_eq!(listed(&checkpoint), ["huge modified (too large to compare)"]);
    assert!(checkpoint.restore("huge").unwrap_err().to_string().contains("too large"));
    assert_eq!(copies(&tree), [0; 0]);
}

#[test]
fn many_files_with_few_contents_are_told_apart() {
    let files: Vec<_> = (0..300).map(|n| (format!("{n:03}"), "line\n".repeat(n % 7))).collect();
    let tree = repository(&files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>());
    let checkpoint = take(&tree);
    for (name, text) in &files {
        tree.write(name, format!("{text}end\n"));
    }
    let expected: Vec<_> = (0..300).map(|n| format!("{n:03} {}:+1-0", n % 7 + 1)).collect();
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
            }
        };
        check();
        drop(leases);
        check();
        for name in ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".f1/project-map.md"] {
            tree.write(name, "Edited.\n");
            let theirs = files.iter().find(|file| file.0 == name).map_or("", |file| file.1);
            [&before, &during, &committed].iter().for_each(|it| assert_eq!(earlier(it, name), theirs));
        }
    }
}

#[test]
fn a_file_that_f1_hides_from_git_is_new_when_someone_writes_in_it() {
    let tree = repository(&[(".gitignore", "AGENTS.md\nGEMINI.md\n")]);
    tree.write("AGENTS.md", "Mine.\n");
    let _leases = ["codex", "gemini"].map(|name| tree.launch(name));
    let checkpoint = take(&tree);
    assert_eq!(listed(&checkpoint), [""; 0]);
    tree.edit("GEMINI.md", |text| text + "New.\n");
    let line = tree.read("GEMINI.md").lines().count();
    assert_eq!(listed(&checkpoint), [format!("GEMINI.md added {line}:+1-0")]);
}

#[test]
fn line_numbers_count_f1s_lines_while_they_are_there() {
    let tree = repository(&[("AGENTS.md", "# Title\nOne.\n")]);
    let (lease, _) = crate::support::fill_in(f1_core::workspace::Mode::Memory, tree.lease(), "claude");
    let checkpoint = take(&tree);
    tree.edit("AGENTS.md", |text| text + "Two.\n");
    tree.edit("CLAUDE.md", |text| text + "Mine.\n");
    assert_eq!(listed(&checkpoint), ["AGENTS.md 10:+1-0", "CLAUDE.md added 3:+1-0"]);
    lease.release();
    assert_eq!(listed(&checkpoint), ["AGENTS.md 3:+1-0", "CLAUDE.md added 1:+1-0"]);
}

#[test]
fn a_deleted_file_is_restored_but_nothing_is_overwritten() {
    let tree = repository(&[("src/deep/a", TEXT)]);
    let checkpoint = take(&tree);
    fs::remove_dir_all(tree.path("src")).unwrap();
    checkpoint.restore("src/deep/a").unwrap();
    assert_eq!(listed(&checkpoint), [""; 0]);
    fs::remove_dir_all(tree.path("src")).unwrap();
    let deletion = checkpoint.entries(&checkpoint.scope);
    tree.write("src/deep/a", "newer\n");
    assert!(checkpoint.reject_entries(&deletion).is_err());
    assert_eq!(tree.read("src/deep/a"), "newer\n");
}

#[test]
fn cancelling_is_an_error_and_never_a_partial_answer() {
    let tree = repository(&[("a", TEXT)]);
    let cancel = go();
    cancel.cancel();
    assert!(
        Review::open(&tree.state, &tree.root)
            .unwrap()
            .begin(&agent("a"), SystemTime::now(), &cancel)
            .is_err()
    );
    let checkpoint = take(&tree);
    assert!(checkpoint.review.look(&cancel).is_err());
    assert!(checkpoint.review.list(&checkpoint.scope, &[], &cancel).is_err());
}
