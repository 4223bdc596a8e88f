//! A journal outlives the release that wrote it. Never change a fixture: add one for a new format.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use f1_core::workspace::{Lease, pending, recover};

use crate::support::IMPORT;
use crate::tree::Tree;

const FORMAT_1: &str = include_str!("journal-1.json");

/// Puts `json` where format 1 keeps the journal of `tree`.
fn plant(tree: &Tree, json: &str) -> PathBuf {
    let hash = xxhash_rust::xxh3::xxh3_64(tree.root.as_os_str().as_encoded_bytes());
    let file = tree.state.join("workspaces").join(format!("{hash:016x}")).join("journal.json");
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, json.replace("\"ROOT\"", &serde_json::to_string(&tree.root).unwrap())).unwrap();
    file
}

#[test]
fn format_1_is_recovered() {
    let tree = Tree::with(&[
        (
            "AGENTS.md",
            "# Title\n<!-- F1-MEMORY:START -->\nWords of that release.\n<!-- F1-MEMORY:END -->\nNew.\n",
        ),
        ("CLAUDE.md", IMPORT),
        (".f1/project-map.md", "older map\n"),
        (".f1/.0123456789abcdef.f1-tmp", "newer"),
        (".f1/smart-rules.md", "cales\n"),
    ]);
    let file = plant(&tree, FORMAT_1);
    fs::write(file.with_file_name("rewrite.json"), include_str!("rewrite-1.json")).unwrap();

    assert_eq!(tree.lease().recovered().notices, [""; 0]);
    assert_eq!(tree.read("AGENTS.md"), "# Title\nNew.\n");
    let rules = tree.path(".f1/smart-rules.md");
    assert_eq!(fs::read(&rules).unwrap(), b"caf\xE9\n");
    assert_eq!(
        rules.metadata().unwrap().modified().unwrap(),
        SystemTime::UNIX_EPOCH + Duration::new(1_400_000_000, 500)
    );
    assert_eq!(tree.snapshot().len(), 3);
}

#[test]
fn a_journal_that_cannot_be_trusted_is_left_alone_with_a_message() {
    let cases = [
        (
            r#"{ "format": 3, "root": "ROOT", "changes": "who knows" }"#.to_owned(),
            "A newer F1 left changes in",
        ),
        (FORMAT_1[..200].to_owned(), "is damaged"),
        (FORMAT_1.replace("\"AGENTS.md\"", "\"../outside/AGENTS.md\""), "is damaged"),
    ];
    for (json, message) in cases {
        let tree = Tree::with(&[("CLAUDE.md", IMPORT)]);
        let file = plant(&tree, &json);
        let before = (tree.snapshot(), fs::read(&file).unwrap());
        let refusal = Lease::acquire(&tree.state, &tree.root).err().unwrap().to_string();
        assert!(refusal.contains(message), "{refusal}");
        assert_eq!(recover(&tree.state)[0].notices, [&*refusal]);
        assert_eq!(pending(&tree.state)[0].notices, [&*refusal]);
        assert_eq!((tree.snapshot(), fs::read(&file).unwrap()), before);
    }
}

#[test]
fn the_journal_of_a_project_that_is_long_gone_is_dropped() {
    let tree = Tree::new();
    let file = fs::File::options().write(true).open(plant(&tree, FORMAT_1)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(31 * 24 * 60 * 60)).unwrap();
    drop(file);
    fs::remove_dir(&tree.root).unwrap();
    recover(&tree.state);
    assert_eq!(tree.state_files(), ["1-smart-rules.md"]);
}
