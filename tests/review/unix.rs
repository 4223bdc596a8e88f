//! The checkpoint with links, modes, odd names, and a repository that names programs.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::checkpoint::{contents, copies, earlier, listed, name, repository, take};
use crate::tree::snapshot;

#[test]
fn nothing_that_the_repository_names_is_run() {
    let tree = repository(&[("a", "one\n"), ("b", "one\n"), (".gitattributes", "* filter=x diff=x\n")]);
    let script = format!("#!/bin/sh\ntouch '{}/ran'\ncat\n", tree.outside.display());
    for name in [".git/named", ".git/hooks/post-index-change", ".git/hooks/reference-transaction"] {
        tree.write(name, &script);
        tree.chmod(name, 0o755);
    }
    let keys = "core.fsmonitor core.pager filter.x.clean filter.x.smudge filter.x.process diff.external diff.x.textconv";
    for key in keys.split(' ') {
        tree.git(&format!("config {key} {}", tree.path(".git/named").display()));
    }
    tree.git(&format!("config core.worktree {}", tree.outside.display()));
    tree.write("a", "one\n");

    let checkpoint = take(&tree);
    for name in ["a", "b", "c"] {
        tree.write(name, "two\n");
    }
    assert_eq!(listed(&checkpoint), ["a 1:+1-1", "b 1:+1-1", "c added 1:+1-0"]);
    assert!(snapshot(&tree.outside).is_empty());
}

#[test]
fn a_filter_that_keeps_the_size_does_not_change_the_earlier_bytes() {
    let tree = repository(&[(".gitattributes", "a filter=x\n")]);
    tree.edit(".git/config", |config| config + "[filter \"x\"]\nclean = tr a-z A-Z\n");
    tree.write("a", "lower\n");
    // Git trusts the times only of a file that is older than its index.
    fs::File::open(tree.path("a")).unwrap().set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    tree.commit();
    assert_eq!(tree.git("show HEAD:a"), "LOWER\n");
    let checkpoint = take(&tree);
    tree.write("a", "");
    assert_eq!(earlier(&checkpoint, "a"), "lower\n");
}

#[test]
fn links_and_modes_are_listed_and_restored() {
    let tree = repository(&[("run", "#!/bin/sh\n"), ("plain", "text\n")]);
    tree.chmod("run", 0o755);
    tree.link("link", "plain");
    tree.commit();
    tree.write("secret", "key\n");
    tree.chmod("secret", 0o600);
    let checkpoint = take(&tree);

    tree.chmod("plain", 0o755);
    tree.chmod("secret", 0o644);
    assert_eq!(listed(&checkpoint), ["plain made executable", "secret mode 600 → 644"]);
    for name in ["run", "link", "secret"] {
        fs::remove_file(tree.path(name)).unwrap();
        checkpoint.restore(name).unwrap();
    }
    assert_eq!(listed(&checkpoint), ["plain made executable"]);
    assert_eq!(
        ["run", "secret"].map(|name| tree.path(name).metadata().unwrap().mode() & 0o777),
        [0o755, 0o600]
    );
    assert_eq!(fs::read_link(tree.path("link")).unwrap(), Path::new("plain"));
}

#[test]
fn nothing_is_read_or_restored_through_a_link_and_no_fifo_is_opened() {
    let tree = repository(&[("src/a", "mine\n"), ("src/b", "mine\n"), ("pipe", "mine\n")]);
    let checkpoint = take(&tree);
    fs::write(tree.outside.join("a"), "outside\n").unwrap();
    fs::remove_dir_all(tree.path("src")).unwrap();
    fs::remove_file(tree.path("pipe")).unwrap();
    tree.link("src", &tree.outside);
    tree.fifo("pipe");

    let expected =
        ["pipe deleted 1:+0-1", "src added (link) 1:+1-0", "src/a deleted 1:+0-1", "src/b deleted 1:+0-1"];
    assert_eq!(listed(&checkpoint), expected);
    assert!(checkpoint.restore("src/b").is_err());
    assert_eq!(snapshot(&tree.outside).len(), 1);
    assert!(checkpoint.restore("pipe").is_err());
    let later = take(&tree);
    fs::write(tree.outside.join("a"), "changed\n").unwrap();
    assert_eq!(listed(&later), [""; 0]);
}

#[test]
fn any_name_will_do() {
    let mut names: Vec<&[u8]> =
        vec![b" a\tb\n  mtime: 1:1", b"-rf", b":(glob)*", b"\"q\"\\", "日本".as_bytes()];
    // macOS refuses names that aren't UTF-8.
    if cfg!(target_os = "linux") {
        names.push(b"\xFFcaf\xE9");
    }
    let mut paths: Vec<_> = names
        .into_iter()
        .map(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes)
        .map(Path::new)
        .collect();
    paths.sort();
    let tree = repository(&[]);
    paths.iter().for_each(|path| tree.write(path, "one\n"));
    tree.commit();
    let checkpoint = take(&tree);
    paths.iter().for_each(|path| tree.write(path, "two\n"));

    let changes = checkpoint.entries(&checkpoint.scope);
    assert_eq!(
        changes.iter().map(|change| change.path.clone()).collect::<Vec<_>>(),
        paths.iter().map(name).collect::<Vec<_>>()
    );
    paths.iter().for_each(|path| assert_eq!(earlier(&checkpoint, path), "one\n"));
    checkpoint.reject_entries(&changes).unwrap();
    paths.iter().for_each(|path| assert_eq!(fs::read(tree.path(path)).unwrap(), b"one\n"));
}

#[test]
fn only_what_git_lacks_is_copied_and_for_the_owner_only() {
    let tree =
        repository(&[("same", "one\n"), ("saved again", "one\n"), ("crlf", "one\n"), ("dirty", "one\n")]);
    for (name, text) in [("saved again", "one\n"), ("crlf", "one\r\n"), ("dirty", "12345"), ("new", "67")] {
        tree.write(name, text);
    }
    let _checkpoint = take(&tree);
    assert_eq!(copies(&tree), [2, 5]);
    for entry in walkdir::WalkDir::new(&tree.state).into_iter().flatten() {
        assert_eq!(entry.path().symlink_metadata().unwrap().mode() & 0o077, 0, "{entry:?}");
    }
}

#[test]
fn a_link_is_rejected_without_touching_what_it_leads_to() {
    let tree = repository(&[("AGENTS.md", "Rules.\n"), ("was a file", "Mine.\n"), ("hard", "Hard.\n")]);
    tree.link("was a link", "AGENTS.md");
    tree.link("moved", "AGENTS.md");
    let (checkpoint, before) = (take(&tree), contents(&tree));
    for name in ["was a file", "was a link", "moved", "hard"] {
        fs::remove_file(tree.path(name)).unwrap();
    }
    tree.link("CLAUDE.md", "AGENTS.md");
    tree.link("was a file", "AGENTS.md");
    tree.link("moved", "nowhere");
    tree.write("was a link", "Text.\n");
    fs::hard_link(tree.path("AGENTS.md"), tree.path("hard")).unwrap();
    let changed = contents(&tree);
    let expected = [
        "CLAUDE.md added (link) 1:+1-0",
        "hard 1:+1-1",
        "moved modified (link) 1:+1-1",
        "was a file made a link 1:+1-1",
        "was a link no longer a link 1:+1-1",
    ];
    assert_eq!(listed(&checkpoint), expected);
    checkpoint.reject_entries(&checkpoint.entries(&checkpoint.scope)).unwrap();
    assert_eq!(contents(&tree), before);
    checkpoint.undo().unwrap();
    assert_eq!(contents(&tree), changed);
}

#[test]
fn a_mode_and_a_hunk_are_rejected_apart_and_the_file_keeps_its_inode() {
    let tree = repository(&[("a", "one\n")]);
    tree.chmod("a", 0o640);
    let checkpoint = take(&tree);
    tree.write("a", "two\n");
    tree.chmod("a", 0o750);
    let state =
        || tree.path("a").metadata().map(|file| (tree.read("a"), file.mode() & 0o777, file.ino())).unwrap();
    let (inode, entries) = (state().2, checkpoint.entries(&checkpoint.scope));
    checkpoint.reject_entries(&entries[..1]).unwrap();
    assert_eq!(state(), ("two\n".into(), 0o640, inode));
    checkpoint.undo().unwrap();
    checkpoint.reject_entries(&entries[1..]).unwrap();
    assert_eq!(state(), ("one\n".into(), 0o750, inode));
}

#[test]
fn a_partial_clone_is_never_made_to_fetch() {
    let tree = repository(&[("a", "one\n")]);
    let blob = tree.git("rev-parse HEAD:a");
    fs::remove_file(tree.path(format!(".git/objects/{}/{}", &blob[..2], blob[2..].trim()))).unwrap();
    let outside = tree.outside.display();
    let remote =
        format!("[remote \"x\"]\npromisor = true\nurl = {outside}\nuploadpack = touch {outside}/ran\n");
    tree.edit(".git/config", |config| config + &remote);

    let checkpoint = take(&tree);
    tree.write("a", "two\n");
    assert_eq!(earlier(&checkpoint, "a"), "one\n");
    assert!(snapshot(&tree.outside).is_empty());
}
