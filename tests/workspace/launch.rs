//! What a launch writes, and where, for each kind of agent.

use std::path::PathBuf;

use f1_core::config::Mode;
use f1_core::workspace::{Artifact, Pointers};

use crate::support::{BLOCK, IMPORT, MAP, REPORT, RULES, agent};
use crate::tree::Tree;

#[test]
fn an_empty_project_gets_everything_and_loses_it_again() {
    let tree = Tree::new();
    let lease = tree.launch("claude");
    assert_eq!(tree.read("AGENTS.md"), BLOCK);
    assert_eq!(tree.read("CLAUDE.md"), IMPORT);
    assert_eq!(tree.read(".f1/smart-rules.md"), RULES);
    assert_eq!(tree.read(".f1/project-map.md"), MAP);
    assert_eq!(tree.read("graphify-out/GRAPH_REPORT.md"), REPORT);
    let memory: serde_json::Value = serde_json::from_str(&tree.read(".f1/memory.json")).unwrap();
    assert_eq!(memory["mode"], "smart");
    assert_eq!(memory["version"], env!("CARGO_PKG_VERSION"));
    assert!(humantime::parse_rfc3339(memory["createdAt"].as_str().unwrap()).is_ok());

    let made: Vec<PathBuf> = tree.snapshot().into_keys().map(|path| tree.path(path)).collect();
    assert_eq!(lease.release().paths, made);
    assert!(tree.snapshot().is_empty());
    assert_eq!(tree.state_files(), [""; 0]);
}

#[test]
fn nothing_can_be_written_after_the_release() {
    let tree = Tree::new();
    let lease = tree.launch("claude");
    lease.release();
    assert!(lease.write(Artifact::Map, MAP).is_err());
    assert!(lease.prepare(Mode::Smart, &agent("claude")).is_err());
    assert!(lease.release().paths.is_empty());
    assert!(tree.snapshot().is_empty());
}

#[test]
fn a_dropped_lease_cleans_up() {
    let tree = Tree::new();
    drop(tree.launch("claude"));
    assert!(tree.snapshot().is_empty());
}

#[test]
fn the_rules_are_empty_unless_a_live_launch_has_filled_them() {
    let tree = Tree::new();
    let prepare_memory = || {
        let lease = tree.lease();
        lease.prepare(Mode::Memory, &agent("kiro")).unwrap();
        lease
    };
    let _first = prepare_memory();
    assert_eq!(tree.read(".f1/smart-rules.md"), "");
    let _smart = tree.launch("kiro");
    let _second = prepare_memory();
    assert_eq!(tree.read(".f1/smart-rules.md"), RULES);
    assert!(tree.read(".f1/memory.json").contains("\"memory\""));
}

#[test]
fn what_is_unchanged_is_not_written_again() {
    let tree = Tree::with(&[("AGENTS.md", "# Title\n")]);
    let first = tree.launch("claude");
    let before = tree.snapshot();
    let _second = tree.launch("claude");
    assert_eq!(tree.snapshot(), before);
    assert_eq!(first.write(Artifact::Map, "fresh\n").unwrap(), ".f1/project-map.md");
    assert_eq!(tree.read(".f1/project-map.md"), "fresh\n");
}

#[test]
fn a_write_needs_no_prepare() {
    let tree = Tree::new();
    let lease = tree.lease();
    assert_eq!(lease.write(Artifact::Rules, RULES).unwrap(), ".f1/smart-rules.md");
    assert!(!tree.has("AGENTS.md"));
    lease.release();
    assert!(tree.snapshot().is_empty());
}

#[test]
fn the_report_goes_into_f1_when_the_user_has_a_graph() {
    let tree = Tree::with(&[("graphify-out/GRAPH_REPORT.md", "paid for\n"), ("AGENTS.md.bak", "old\n")]);
    tree.round_trip("claude", || {
        assert_eq!(tree.read("graphify-out/GRAPH_REPORT.md"), "paid for\n");
        assert_eq!(tree.lease().write(Artifact::Report, REPORT).unwrap(), ".f1/GRAPH_REPORT.md");
    });
}

#[test]
fn the_users_files_with_the_names_of_f1s_come_back() {
    let names = ["project-map.md", "smart-rules.md", "memory.json", "GRAPH_REPORT.md", "config.json"];
    let paths = names.map(|name| format!(".f1/{name}"));
    for content in ["", "mine\n", MAP, RULES] {
        let mut files = paths.each_ref().map(|path| (path.as_str(), content)).to_vec();
        files.push(("graphify-out/graph.json", "{}"));
        let tree = Tree::with(&files);
        tree.round_trip("claude", || {
            assert_eq!(tree.read(".f1/project-map.md"), MAP);
            assert_eq!(tree.read(".f1/config.json"), content);
        });
    }
}

#[test]
fn empty_folders_of_the_users_stay() {
    let tree = Tree::new();
    for name in [".f1", "graphify-out"] {
        std::fs::create_dir(tree.path(name)).unwrap();
    }
    tree.round_trip("claude", || assert!(tree.has(".f1/GRAPH_REPORT.md")));
}

#[test]
fn the_block_goes_into_the_first_file_that_the_user_has() {
    let cases: [(&str, &[&str], &str); 9] = [
        ("codex", &[], "AGENTS.md"),
        ("codex", &["AGENTS.md"], "AGENTS.md"),
        ("codex", &["AGENTS.md", "AGENTS.override.md"], "AGENTS.override.md"),
        ("opencode", &[], "AGENTS.md"),
        ("opencode", &["CLAUDE.md"], "CLAUDE.md"),
        ("opencode", &["AGENTS.md", "CLAUDE.md"], "AGENTS.md"),
        ("kiro", &["CLAUDE.md"], "AGENTS.md"),
        // A new AGENTS.md would hide CLAUDE.md from other agents, and these two have a choice.
        ("claude", &["CLAUDE.md"], "CLAUDE.md"),
        ("codex", &["CLAUDE.md"], "AGENTS.override.md"),
    ];
    for (name, theirs, home) in cases {
        let tree = Tree::with(&theirs.iter().map(|file| (*file, "Mine.\n")).collect::<Vec<_>>());
        tree.round_trip(name, || {
            for file in ["AGENTS.md", "AGENTS.override.md", "CLAUDE.md"] {
                let parts = [(file == home).then_some(BLOCK), theirs.contains(&file).then_some("Mine.\n")];
                let expected = parts.into_iter().flatten().map(String::from).reduce(|all, part| all + &part);
                assert_eq!(tree.has(file).then(|| tree.read(file)), expected, "{name} {theirs:?} {file}");
            }
        });
    }
}

#[test]
fn the_block_goes_in_a_new_agents_md_when_no_agent_would_lose_by_it() {
    let tree = Tree::with(&[("CLAUDE.md", "Mine.\n")]);
    let lease = tree.lease();
    lease.prepare(Mode::Smart, &Pointers { fallbacks: Vec::new(), ..agent("claude") }).unwrap();
    assert_eq!(tree.read("AGENTS.md"), BLOCK);
    assert_eq!(tree.read("CLAUDE.md"), format!("{IMPORT}Mine.\n"));
}

#[test]
fn one_agents_new_file_never_hides_the_users_from_another() {
    let tree = Tree::with(&[("CLAUDE.md", "Mine.\n")]);
    tree.round_trip("kiro", || {
        let _opencode = tree.launch("opencode");
        assert!(!tree.has("AGENTS.md"));
        assert_eq!(tree.read("CLAUDE.md"), format!("{BLOCK}Mine.\n"));
    });
    tree.round_trip("opencode", || {
        let notices = tree.lease().prepare(Mode::Smart, &agent("kiro")).unwrap().notices;
        assert!(notices[0].starts_with("A new AGENTS.md would hide"), "{notices:?}");
        assert!(!tree.has("AGENTS.md"));
    });
}

#[test]
fn gemini_gets_imports_and_no_block() {
    let tree = Tree::with(&[("GEMINI.md", "Mine.\n")]);
    tree.round_trip("gemini", || {
        let text = tree.read("GEMINI.md");
        let lines: Vec<_> = text.lines().filter(|line| !line.starts_with("<!--")).collect();
        assert_eq!(lines, ["@./.f1/smart-rules.md", "@./.f1/project-map.md", "Mine."]);
        assert!(!tree.has("AGENTS.md"));
    });
}

#[test]
fn an_import_is_added_unless_the_prose_has_it() {
    let cases = [
        ("@AGENTS.md\n", false),
        ("@./AGENTS.md", false),
        ("\u{feff}@AGENTS.md\r\n", false),
        ("See @AGENTS.md for more.\n", false),
        ("Write `@AGENTS.md` to import.\n", true),
        ("```\n@AGENTS.md\n```\n", true),
        ("<!--\n@AGENTS.md\n-->\n", true),
        ("@docs/AGENTS.md\n", true),
    ];
    for (text, added) in cases {
        let tree = Tree::with(&[("AGENTS.md", ""), ("CLAUDE.md", text)]);
        let expected = if added { format!("{IMPORT}{text}") } else { text.to_owned() };
        tree.round_trip("claude", || assert_eq!(tree.read("CLAUDE.md"), expected));
    }
}

#[test]
fn pointers_come_from_partial_data() {
    let pointers: Pointers = serde_json::from_str(r#"{ "reads": ["AGENTS.md"] }"#).unwrap();
    assert_eq!(pointers.reads, ["AGENTS.md"]);
    assert!(pointers.import.is_none());
}

#[test]
fn git_status_shows_none_of_f1s_folder_and_all_of_the_users() {
    // The user's own list: none, untracked or committed.
    for (list, committed) in [(false, false), (true, false), (true, true)] {
        let tree = Tree::with(if list { &[(".f1/.gitignore", "notes.txt")] } else { &[] });
        tree.write("graphify-out/graph.json", "{}");
        if committed {
            tree.commit()
        } else {
            drop(tree.git("init -q"))
        }
        tree.write(".f1/config.json", "{}");
        let status = || tree.git("status --porcelain -uall .f1");
        let before = status();
        assert!(before.contains("config.json"));
        tree.round_trip("claude", || assert_eq!(status(), before));
    }
}

#[test]
fn a_git_worktree_is_a_project_of_its_own() {
    let (main, linked) = (Tree::with(&[("AGENTS.md", "# Title\n")]), Tree::new());
    main.commit();
    main.git(&format!("worktree add -q {}", linked.root.display()));
    let before = main.snapshot();
    linked.round_trip("claude", || {
        assert_eq!(linked.git("status --porcelain -uall .f1"), "");
        assert_eq!(main.snapshot(), before);
    });
    linked.write(".f1/.gitignore", "notes.txt\n");
    linked.round_trip("claude", || {
        assert_eq!(linked.git("status --porcelain -uall .f1"), "?? .f1/.gitignore\n")
    });
}
