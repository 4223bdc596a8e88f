//! Makes each step of `disk` fail in turn, and checks that the project still comes back exactly.

#[path = "../../tests/workspace/tree.rs"]
#[allow(dead_code, reason = "shared with the integration tests")]
mod tree;

use std::rc::Rc;

use self::tree::Tree;
use super::store::{JOURNAL, REWRITE, Store};
use super::{Artifact, Import, Lease, Mode, Pointers, pending, recover};
use crate::base::faults::{Fault, MEANWHILE, with_fault, without_fault};

/// Calls `attempt` with 0, 1, 2… until its fault no longer strikes.
fn at_every_step(attempt: impl Fn(isize) -> bool) {
    let steps = (0..).take_while(|&step| attempt(step)).count();
    assert!(steps > 20, "only {steps} steps");
    println!("{steps} steps");
}

const EMPTY: &[(&str, &str)] = &[];
const LIVED_IN: &[(&str, &str)] = &[
    ("AGENTS.md", "# Title\r\n\r\nRules that are there.\r\n"),
    ("CLAUDE.md", "No final newline"),
    (".f1/project-map.md", "A map of the user's, longer than F1's.\n"),
    (".f1/.gitignore", "notes\n"),
    ("graphify-out/graph.json", "{}"),
];

/// Each call that fails must leave the project as it found it, unless the process is dead.
fn launch(tree: &Tree, fault: Fault) -> Lease {
    let import = Some(Import { file: "CLAUDE.md".into(), targets: vec!["AGENTS.md".into()] });
    let pointers = Pointers { reads: vec!["AGENTS.md".into()], import, ..Pointers::default() };
    let lease = without_fault(|| Lease::acquire(&tree.state, &tree.root).unwrap());
    let calls: [&dyn Fn() -> anyhow::Result<()>; 4] = [
        &|| lease.prepare(Mode::Smart, &pointers).map(drop),
        &|| lease.write(Artifact::Map, "first map\n").map(drop),
        &|| lease.write(Artifact::Map, "second\nmap\n").map(drop),
        &|| lease.write(Artifact::Report, "report\n").map(drop),
    ];
    for call in calls {
        let before = tree.snapshot();
        if let Err(error) = call() {
            assert!(error.to_string().ends_with(": injected fault."), "{error}");
            if fault == Fault::Error {
                assert_eq!(tree.snapshot(), before, "{error}");
            }
            break;
        }
    }
    lease
}

fn assert_recovers(tree: &Tree, expected: &tree::Snapshot, step: isize) {
    assert!(recover(&tree.state).iter().all(|cleanup| cleanup.notices.is_empty()), "step {step}");
    assert_eq!(tree.snapshot(), *expected, "step {step}");
    assert!(pending(&tree.state).is_empty());
    assert_eq!(tree.state_files(), [""; 0], "step {step}");
}

fn fault_in_a_launch(fault: Fault, files: &[(&str, &str)]) {
    at_every_step(|step| {
        let tree = Tree::with(files);
        let before = tree.snapshot();
        let struck = with_fault(fault, step, || drop(launch(&tree, fault)));
        assert_recovers(&tree, &before, step);
        struck
    });
}

#[test]
fn an_error_at_any_step_leaves_nothing_half_written() {
    fault_in_a_launch(Fault::Error, EMPTY);
    fault_in_a_launch(Fault::Error, LIVED_IN);
}

#[test]
fn a_crash_at_any_step_is_recovered() {
    fault_in_a_launch(Fault::Crash, EMPTY);
    fault_in_a_launch(Fault::Crash, LIVED_IN);
}

#[test]
fn a_crash_at_any_step_of_a_recovery_keeps_the_edits_made_before_it() {
    at_every_step(|step| {
        let tree = Tree::with(LIVED_IN);
        let mut expected = tree.snapshot();
        let lease = launch(&tree, Fault::Error);
        tree.edit("AGENTS.md", |text| text + "Newer.\r\n");
        let modified = || tree.path("AGENTS.md").metadata().unwrap().modified().unwrap();
        let edited_at = modified();
        with_fault(Fault::Crash, 0, || drop(lease));

        let struck = with_fault(Fault::Crash, step, || drop(recover(&tree.state)));
        recover(&tree.state);
        assert_eq!(tree.read("AGENTS.md"), format!("{}Newer.\r\n", LIVED_IN[0].1), "step {step}");
        assert_eq!(modified(), edited_at);
        expected.extend(tree.snapshot().remove_entry(std::path::Path::new("AGENTS.md")));
        assert_recovers(&tree, &expected, step);
        struck
    });
}

#[test]
fn a_launch_goes_on_when_another_dies_at_any_step() {
    at_every_step(|step| {
        let tree = Tree::with(LIVED_IN);
        let before = tree.snapshot();
        let holder = Lease::acquire(&tree.state, &tree.root).unwrap();
        let struck = with_fault(Fault::Crash, step, || drop(launch(&tree, Fault::Crash)));
        drop(launch(&tree, Fault::Error));
        assert_eq!(tree.read("AGENTS.md").matches("F1-MEMORY:START").count(), 1, "step {step}");
        assert_eq!(tree.read(".f1/project-map.md"), "second\nmap\n");
        assert_eq!(holder.release().notices, [""; 0], "step {step}");
        assert_eq!(tree.snapshot(), before, "step {step}");
        struck
    });
}

#[test]
fn a_write_that_lands_while_f1_saves_its_journal_is_not_lost() {
    for (files, record) in [(EMPTY, JOURNAL), (LIVED_IN, JOURNAL), (LIVED_IN, REWRITE)] {
        let tree = Tree::with(files);
        let (record, file) = (Store::of(&tree.state, &tree.root).path(record), tree.path("AGENTS.md"));
        let mut written = false;
        MEANWHILE.set(Box::new(move || {
            if !written
                && std::fs::read_to_string(&record).is_ok_and(|json| json.contains("\"path\":\"AGENTS.md"))
            {
                std::fs::write(&file, "Just saved.\n").unwrap();
                written = true;
            }
        }));
        let lease = launch(&tree, Fault::Error);
        assert!(tree.read("AGENTS.md").ends_with("END -->\nJust saved.\n"));
        lease.release();
        assert_eq!(tree.read("AGENTS.md"), "Just saved.\n");
    }
}

fn repository(rules: &str) -> Tree {
    let tree = Tree::with(&[(".gitignore", rules)]);
    tree.commit();
    tree
}

#[test]
fn git_sees_nothing_at_any_step() {
    for rules in ["", "!.*\n!*.f1-tmp\n"] {
        let tree = Rc::new(repository(rules));
        let watched = Rc::clone(&tree);
        MEANWHILE.set(Box::new(move || assert_eq!(watched.git("status --porcelain -uall"), "")));
        let lease = launch(&tree, Fault::Error);
        assert!(tree.has("CLAUDE.md") && tree.has("graphify-out/GRAPH_REPORT.md"));
        lease.release();
        MEANWHILE.set(Box::new(|| {}));
    }
}

#[test]
fn a_crash_at_any_step_leaves_nothing_in_gits_own_folder() {
    let tree = repository("");
    let before = tree.snapshot();
    let pointers = Pointers { reads: vec!["AGENTS.md".into()], ..Pointers::default() };
    at_every_step(|step| {
        let lease = Lease::acquire(&tree.state, &tree.root).unwrap();
        let struck = with_fault(Fault::Crash, step, || drop((lease.prepare(Mode::Smart, &pointers), lease)));
        assert_recovers(&tree, &before, step);
        struck
    });
}
