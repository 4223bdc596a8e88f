//! The cascade of settings, and what it says of a bad file.

use f1_core::config::{MAX_FILE_BYTES, Mode, Settings, resolve};

use crate::tree::Tree;

const FILE: &str = ".f1/config.json";
const FULL: &str = "{\n  \"mode\": \"memory\",\n  \"ignoreDirs\": [\"café\"],\n  \"mapTokens\": 900,\n  \"graphify\": false\n}\n";

fn base() -> Settings {
    Settings { mode: Mode::Smart, ignore_dirs: vec!["base".into()], map_tokens: 4000, graphify: true }
}

fn full() -> Settings {
    Settings {
        mode: Mode::Memory,
        ignore_dirs: vec!["base".into(), "café".into()],
        map_tokens: 900,
        graphify: false,
    }
}

/// The user's file is `user.json`, beside the project.
fn resolved(tree: &Tree, start: &str, env_mode: Option<&str>) -> (Settings, Vec<String>) {
    let user_file = tree.outside.join("user.json");
    let (settings, warnings) = resolve(&tree.path(start), &tree.root, Some(&user_file), env_mode, base());
    (settings, warnings.iter().map(|warning| tree.relative(warning)).collect())
}

fn from_file(content: impl AsRef<[u8]>) -> (Settings, Vec<String>) {
    let tree = Tree::new();
    tree.write(FILE, content);
    resolved(&tree, "", None)
}

#[test]
fn each_layer_wins_over_the_one_below_and_ignore_dirs_merge() {
    let tree = Tree::with(&[("src/main.rs", "")]);
    assert_eq!(resolved(&tree, "src", Some("")), (base(), vec![]));
    tree.write("../outside/user.json", FULL);
    assert_eq!(resolved(&tree, "src", None), (full(), vec![]));

    tree.write(FILE, r#"{ "mode": "direct", "ignoreDirs": ["base", "more"] }"#);
    let mut expected = Settings { mode: Mode::Direct, ..full() };
    expected.ignore_dirs.push("more".into());
    assert_eq!(resolved(&tree, "src", None).0, expected);
    assert_eq!(resolved(&tree, "src", Some(" OFF\r")).0, Settings { mode: Mode::Off, ..expected });
}

#[test]
fn only_the_nearest_file_upwards_counts() {
    let tree =
        Tree::with(&[("../.f1/config.json", FULL), ("a/.f1/config.json", "{}"), ("b/.f1/memory.json", "")]);
    assert_eq!(resolved(&tree, "a", None), (base(), vec![]));
    assert_eq!(resolved(&tree, "b", None), (full(), vec![]));
}

#[test]
fn every_usual_way_to_save_it_reads_the_same() {
    let utf_16 = format!("\u{feff}{FULL}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        FULL.replace('\n', "\r\n"),
        format!("\u{feff}{}", FULL.trim_end()),
        format!("// mine\n/* and\nmore */\n{}", FULL.replace(",\n", ", // why\n")),
        FULL.replace("false", "false,").replace("\"]", "\",]"),
        FULL.replace("900", "9e2").replace("memory", "Memory").replace('é', "\\u00e9"),
        FULL.replace('{', "{ \"$schema\": \"x\","),
    ];
    for form in forms.map(String::into_bytes).into_iter().chain([utf_16]) {
        assert_eq!(from_file(form), (full(), vec![]));
    }
    for empty in ["", "\u{feff}", "// nothing yet\n"] {
        assert_eq!(from_file(empty), (base(), vec![]));
    }
}

#[test]
fn a_bad_value_costs_one_warning_and_only_itself() {
    let no_mode = Settings { mode: base().mode, ..full() };
    let no_dirs = Settings { ignore_dirs: base().ignore_dirs, ..full() };
    let no_tokens = Settings { map_tokens: base().map_tokens, ..full() };
    let no_graphify = Settings { graphify: true, ..full() };
    let cases = [
        ("\"memory\"", "\"fast\"", &no_mode, "2:11: mode must be smart, memory, direct or off, not \"fast\""),
        ("\"memory\"", "null", &no_mode, "2:11: mode must be"),
        ("\"mode\"", "\"cmd\\u001b[2J\"", &no_mode, "2:3: the key \"cmd\\u{1b}[2J\" is not mode,"),
        ("[\"café\"]", "\"café\"", &no_dirs, "3:17: ignoreDirs must be a list of folder names"),
        ("[\"café\"]", "[\"café\",\n1]", &no_dirs, "3:17: ignoreDirs must be"),
        ("900", "\"900\"", &no_tokens, "4:16: mapTokens must be a whole number from"),
        ("900", "-900", &no_tokens, "4:16: mapTokens must be"),
        ("900", "900.5", &no_tokens, "4:16: mapTokens must be"),
        ("900", "1e99", &no_tokens, "4:16: mapTokens must be"),
        ("false", "\"no\"", &no_graphify, "5:15: graphify must be true or false"),
        ("\"café\"]", "\"café\"}", &base(), "3:24: not valid JSON"),
        (FULL, "[]", &base(), "1:1: the settings must be inside { }"),
        (FULL, &"[".repeat(60_000), &base(), "1:"),
    ];
    for (old, new, expected, warning) in cases {
        let (settings, warnings) =
            from_file(format!("\u{feff}{}", FULL.replace(old, new).replace('\n', "\r\n")));
        assert_eq!(settings, *expected, "{new}");
        let start = format!("{FILE}:{warning}");
        assert!(
            matches!(&warnings[..], [one] if one.starts_with(&start) && one.ends_with("ignored.")),
            "{warnings:?}"
        );
    }
}

#[test]
fn a_file_cut_off_anywhere_is_one_warning() {
    for end in 1..FULL.trim_end().len() {
        let (settings, warnings) = from_file(&FULL.as_bytes()[..end]);
        assert_eq!((settings, warnings.len()), (base(), 1));
    }
}

#[test]
fn an_unknown_f1_mode_leaves_the_files_mode() {
    let warning = "F1_MODE must be smart, memory, direct or off, not \"fast\", so it is ignored.";
    assert_eq!(resolved(&Tree::with(&[(FILE, FULL)]), "", Some("fast")), (full(), vec![warning.to_owned()]));
}

#[test]
fn a_huge_file_is_not_read() {
    let warning = format!("{FILE} is larger than 64 KiB, so its settings are ignored.");
    assert_eq!(from_file(FULL.to_owned() + &" ".repeat(MAX_FILE_BYTES as usize)), (base(), vec![warning]));
}

#[cfg(unix)]
#[test]
fn only_the_users_file_may_link_out_of_the_project_and_no_fifo_is_opened() {
    let linked = |name, target| {
        let tree = Tree::with(&[("../outside/config.json", FULL), ("shared.json", FULL)]);
        tree.link(name, tree.path(target));
        resolved(&tree, "", None)
    };
    assert_eq!(linked("../outside/user.json", "../outside/config.json"), (full(), vec![]));
    assert_eq!(linked(FILE, "shared.json"), (full(), vec![]));
    for (name, target) in [(FILE, "../outside/config.json"), (".f1", "../outside")] {
        let warning = format!("{FILE} leads out of the project, so its settings are ignored.");
        assert_eq!(linked(name, target), (base(), vec![warning]));
    }

    let tree = Tree::new();
    tree.fifo(FILE);
    tree.fifo("../outside/user.json");
    let (_, warnings) = resolved(&tree, "", None);
    assert!(
        warnings.len() == 2 && warnings.iter().all(|one| one.contains("is not a regular file")),
        "{warnings:?}"
    );
}
