//! Launches in several real processes, some of which are killed.
//!
//! Each child is this test binary again, running only [`child`].

use std::io::{BufRead, BufReader, Lines};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use f1_core::workspace::{Lease, pending, recover};

use crate::support::{MAP, START, fill};
use crate::tree::Tree;

const SAYS: &str = "child says: ";
const FILES: &[(&str, &str)] = &[
    ("AGENTS.md", "# Title\r\nMine.\r\n"),
    ("GEMINI.md", "Mine."),
    (".f1/smart-rules.md", "My own rules.\n"),
];

#[test]
#[ignore = "the other tests run it"]
fn child() {
    let Ok(job) = std::env::var("F1_TEST_JOB") else { return };
    let [state, root] =
        ["F1_TEST_STATE", "F1_TEST_ROOT"].map(|name| PathBuf::from(std::env::var_os(name).unwrap()));
    let acquire = || Lease::acquire(&state, &root);
    let wait_to_be_killed = || {
        println!("{SAYS}ready");
        std::io::stdin().read_line(&mut String::new()).unwrap();
    };
    match job.as_str() {
        "acquire" => println!("{SAYS}{}", acquire().err().unwrap()),
        "hold" => {
            let _lease = fill(acquire().unwrap(), "claude");
            wait_to_be_killed();
        }
        launches => {
            for agent in
                ["claude", "gemini", "codex", "opencode"].into_iter().cycle().take(launches.parse().unwrap())
            {
                println!("{SAYS}launching");
                let (lease, notices) = fill(acquire().unwrap(), agent);
                assert_eq!(notices, [""; 0]);
                assert_eq!(std::fs::read_to_string(root.join(".f1/project-map.md")).unwrap(), MAP);
                assert_eq!(lease.release().notices, [""; 0]);
                // Without a pause someone always holds the project, and it is never cleaned.
                std::thread::sleep(Duration::from_millis(u64::from(std::process::id() % 8) * 15));
            }
        }
    }
}

/// Is killed when dropped.
struct Process {
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Process {
    fn start(tree: &Tree, job: &str) -> Self {
        let home = if job == "acquire" { &tree.root } else { &tree.outside };
        let mut child = Command::new(std::env::current_exe().unwrap())
            .args(["processes::child", "--exact", "--ignored", "--nocapture"])
            .env("F1_TEST_JOB", job)
            .envs([
                ("F1_TEST_STATE", &tree.state),
                ("F1_TEST_ROOT", &tree.root),
                ("HOME", home),
                ("USERPROFILE", home),
            ])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self { output: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    fn says(&mut self) -> Option<String> {
        self.output.find_map(|line| Some(line.unwrap().split_once(SAYS)?.1.to_owned()))
    }

    fn ready(tree: &Tree, job: &str) -> Self {
        let mut process = Self::start(tree, job);
        assert_eq!(process.says().unwrap(), "ready");
        process
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[test]
fn the_last_launch_in_a_process_cleans_up() {
    let tree = Tree::with(FILES);
    let before = tree.snapshot();
    let (first, second) = (tree.launch("claude"), tree.launch("gemini"));
    let during = tree.snapshot();
    let cleanup = first.release();
    assert!(cleanup.shared && cleanup.paths.is_empty());
    assert_eq!(tree.snapshot(), during);
    assert!(second.release().paths.contains(&tree.path("CLAUDE.md")));
    assert_eq!(tree.snapshot(), before);
}

#[test]
fn a_live_launch_is_left_alone_and_a_killed_one_is_recovered() {
    let tree = Tree::with(FILES);
    let before = tree.snapshot();
    let process = Process::ready(&tree, "hold");
    assert!(tree.launch("claude").release().shared);
    assert!(recover(&tree.state).is_empty());
    assert!(pending(&tree.state)[0].live);

    drop(process);
    let dead = pending(&tree.state).remove(0);
    assert!(!dead.live && dead.root == tree.root);
    assert!(tree.read("AGENTS.md").contains(START));
    let recovered = recover(&tree.state).remove(0);
    assert_eq!((recovered.root, recovered.paths), (dead.root, dead.paths));
    assert_eq!(tree.snapshot(), before);
    assert_eq!(tree.state_files(), [""; 0]);
}

#[test]
fn the_next_launch_recovers_first() {
    // Linux allows a name that is not UTF-8.
    #[cfg(target_os = "linux")]
    let tree = Tree::named(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xE9"));
    #[cfg(not(target_os = "linux"))]
    let tree = Tree::new();
    drop(Process::ready(&tree, "hold"));
    assert_eq!(pending(&tree.state)[0].root, tree.root);
    let lease = tree.lease();
    assert!(lease.recovered().paths.contains(&tree.path("AGENTS.md")));
    assert!(tree.snapshot().is_empty());
}

#[test]
fn a_project_on_an_unplugged_drive_is_recovered_when_it_is_back() {
    let tree = Tree::with(FILES);
    let before = tree.snapshot();
    drop(Process::ready(&tree, "hold"));
    let away = tree.outside.join("away");
    std::fs::rename(&tree.root, &away).unwrap();
    assert!(recover(&tree.state).is_empty() && pending(&tree.state).is_empty());
    std::fs::rename(&away, &tree.root).unwrap();
    assert_eq!(recover(&tree.state).len(), 1);
    assert_eq!(tree.snapshot(), before);
}

#[test]
fn the_home_folder_is_refused() {
    let tree = Tree::new();
    let reason = Process::start(&tree, "acquire").says().unwrap();
    assert!(reason.contains("is your home folder"), "{reason}");
}

#[test]
fn two_hundred_launches_from_eight_processes_some_killed_end_identical() {
    let tree = Tree::with(FILES);
    let before = tree.snapshot();
    let lane = |lane: u64| {
        // Every other lane has a process killed during each fifth launch, at a different point.
        for (round, launches) in (0..).zip(if lane.is_multiple_of(2) { &[25][..] } else { &[5; 5] }) {
            let mut process = Process::start(&tree, &launches.to_string());
            (0..*launches).for_each(|_| assert_eq!(process.says().unwrap(), "launching"));
            if *launches == 25 {
                assert_eq!(process.says(), None);
                assert!(process.child.wait().unwrap().success());
            }
            std::thread::sleep(Duration::from_millis(lane * round));
        }
    };
    std::thread::scope(|scope| (0..8).for_each(|index| drop(scope.spawn(move || lane(index)))));
    assert!(recover(&tree.state).iter().all(|cleanup| cleanup.notices.is_empty()));
    assert_eq!(tree.snapshot(), before);
    assert_eq!(tree.state_files(), [""; 0]);
}
