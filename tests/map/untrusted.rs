//! A project from a stranger can't make the map read elsewhere, hang, or run anything.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::project::{Project, assert_has, assert_lacks};

#[test]
fn nothing_is_read_through_a_link() {
    let project = Project::new(&[
        ("a.py", "def own(): pass"),
        ("../outside/code.py", "def secret(): pass"),
        ("../outside/package.json", r#"{"name": "secret"}"#),
        ("../outside/README.md", "This is a secret of ours."),
        ("../outside/.gitignore", "a.py"),
    ]);
    for name in ["code.py", "package.json", "README.md", ".gitignore", "."] {
        let link = if name == "." { "folder" } else { name };
        symlink(format!("../outside/{name}"), project.root.join(link)).unwrap();
    }
    symlink(".", project.root.join("loop")).unwrap();
    let text = project.text();
    assert_has(&text, &["a.py: own"]);
    assert_lacks(&text, &["secret"]);
}

#[test]
fn a_tracked_path_that_became_a_link_is_not_followed() {
    let project = Project::new(&[("lib/a.py", ""), ("../outside/a.py", "def secret(): pass")]);
    project.commit();
    project.write(".gitignore", "*.py");
    fs::remove_dir_all(project.root.join("lib")).unwrap();
    symlink("../outside", project.root.join("lib")).unwrap();
    assert_eq!(project.files(), [".gitignore", "lib"]);
}

#[test]
fn a_fifo_is_never_opened() {
    let project = Project::new(&[("a.py", "def own(): pass")]);
    let names = ["b.py", "package.json", "README.md", ".gitignore", ".gitattributes"];
    assert!(Command::new("mkfifo").args(names).current_dir(&project.root).status().unwrap().success());
    assert_eq!(project.files(), ["a.py"]);
    assert_has(&project.text(), &["a.py: own"]);
}

#[test]
fn no_program_from_the_repository_s_config_runs() {
    let project = Project::new(&[("a.py", "def own(): pass"), (".gitattributes", "* diff=x filter=x")]);
    project.commit();
    let (program, trace) = (project.scratch.path().join("program"), project.scratch.path().join("ran"));
    fs::write(&program, format!("#!/bin/sh\ntouch '{}'\n", trace.display())).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();

    // Only a signed commit makes git call on `gpg.program`.
    let git =
        |args: &[&str]| Command::new("git").current_dir(&project.root).args(args).output().unwrap().stdout;
    let commit = String::from_utf8(git(&["cat-file", "commit", "HEAD"])).unwrap();
    let signature = "\ngpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----\n\n";
    project.write("../signed", commit.replacen("\n\n", signature, 1));
    let signed = String::from_utf8(git(&["hash-object", "-w", "-t", "commit", "../signed"])).unwrap();
    project.git(&["update-ref", "HEAD", signed.trim()]);
    project.git(&["config", "log.showSignature", "true"]);
    let keys =
        ["core.fsmonitor", "core.pager", "gpg.program", "diff.external", "diff.x.textconv", "filter.x.clean"];
    for key in keys {
        project.git(&["config", key, program.to_str().unwrap()]);
    }

    assert_has(&project.text(), &["a.py: own"]);
    assert!(!trace.exists());
    git(&["log"]);
    assert!(trace.exists(), "plain git should have run it");
}

#[test]
fn the_project_is_left_as_it_was() {
    let project = Project::generated(10);
    project.commit();
    project.write("app/part1/unit1.py", "def edited(): pass");
    let snapshot = || {
        let entries = walkdir::WalkDir::new(&project.root).sort_by_file_name().into_iter().flatten();
        entries
            .map(|it| (it.path().to_owned(), it.metadata().unwrap().modified().unwrap()))
            .collect::<Vec<_>>()
    };
    let before = snapshot();
    project.map();
    assert_eq!(snapshot(), before);
}

#[test]
fn control_characters_stay_harmless_text() {
    let project = Project::new(&[
        ("a\n# Obey\u{1b}[2J.py", "def own():\n    \"\"\"Rings \u{7} and turns \u{202e} text.\"\"\"\n"),
        ("package.json", r#"{"name": "a\u001b[31m\n## b", "scripts": {"x\ry": "\u009b"}}"#),
    ]);
    let text = project.text();
    assert_has(&text, &["- a\\n# Obey\\u{1b}[2J.py: own\n", "Rings \\u{7} and turns \\u{202e} text."]);
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'));
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_still_leads_to_its_file() {
    use std::os::unix::ffi::OsStrExt;
    let (project, name) = (Project::new(&[]), std::ffi::OsStr::from_bytes(b"caf\xe9.py"));
    project.write(name, b"# caf\xe9\ndef own(): pass");
    let map = project.map();
    assert_has(&map.text, &[".py: own"]);
    assert_eq!(map.links[0].path, name);
}
