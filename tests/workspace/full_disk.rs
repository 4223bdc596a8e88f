//! A really full disk and a really read-only one: a small tmpfs in a namespace of the test's own.
//! Where the system allows no such namespace, the test says so and `faults` has to do.

use std::fs;
use std::process::Command;

use f1_core::config::Mode;
use f1_core::workspace::{Lease, recover};

use crate::support::agent;
use crate::tree::Tree;

const PAGE: u64 = 4096;
const INSIDE: &str = "F1_TEST_IN_NAMESPACE";

fn mount(options: &str, folder: &std::path::Path) {
    assert!(
        Command::new("mount")
            .args(["-t", "tmpfs", "-o", options, "tmpfs"])
            .arg(folder)
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn in_a_namespace() {
    let unshare = || {
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--mount"]);
        command
    };
    let probe = unshare().args(["mount", "-t", "tmpfs", "tmpfs"]).arg(&Tree::new().root).output();
    if !probe.is_ok_and(|probe| probe.status.success()) {
        return eprintln!("skipped: cannot mount in a user namespace");
    }
    let folder = tempfile::tempdir().unwrap();
    let mut command = unshare();
    command.arg(std::env::current_exe().unwrap()).args(["full_disk::inside", "--ignored"]).env(INSIDE, "1");
    let output = command.env("TMPDIR", folder.path()).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.contains("1 passed"), "{report}");
}

#[test]
#[ignore = "`in_a_namespace` runs it"]
fn inside() {
    if std::env::var_os(INSIDE).is_none() {
        return;
    }
    // The project and the state folder are both on it.
    let disk = std::env::temp_dir();
    mount("size=256k", &disk);
    let almost_a_page = "x".repeat(PAGE as usize - 10);
    let mut tree = Tree::with(&[("AGENTS.md", &almost_a_page), ("CLAUDE.md", &almost_a_page)]);
    let before = tree.snapshot();
    let filler = disk.join("filler");
    let leave_free = |pages: u64| {
        assert!(fs::write(&filler, [0; 512 * 1024]).is_err());
        let file = fs::File::options().write(true).open(&filler).unwrap();
        file.set_len(file.metadata().unwrap().len() - pages * PAGE).unwrap();
    };

    // Then with only the project on it, since otherwise the journal is what never fits.
    for state in [tree.state.clone(), disk.join("roomy")] {
        fs::create_dir_all(&state).unwrap();
        if state != tree.state {
            mount("size=4m", &state);
        }
        tree.state = state;
        let fails_with = |pages: &u64| {
            leave_free(*pages);
            let lease = Lease::acquire(&tree.state, &tree.root).unwrap();
            let Err(error) = lease.prepare(Mode::Smart, &agent("claude")) else { return false };
            assert!(error.to_string().ends_with("No space left on device (os error 28)."), "{error}");
            assert_eq!(tree.snapshot(), before, "{pages} pages");
            true
        };
        assert!((0..).take_while(fails_with).count() >= 4);
        fs::remove_file(&filler).unwrap();

        let lease = tree.launch("gemini");
        lease.prepare(Mode::Smart, &agent("claude")).unwrap();
        leave_free(0);
        assert_eq!(lease.release().notices, [""; 0]);
        assert_eq!(tree.snapshot(), before);
        assert!(recover(&tree.state).is_empty());
    }

    mount("ro", &tree.root);
    let error = tree.lease().prepare(Mode::Smart, &agent("claude")).unwrap_err().to_string();
    assert_eq!(tree.relative(&error), "F1 cannot write .f1: Read-only file system (os error 30).");
    assert_eq!(tree.state_files(), [""; 0]);
}
