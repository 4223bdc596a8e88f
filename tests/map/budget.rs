//! The limits of tokens and of time, and what is kept within them.

use std::time::Duration;

use f1_core::base::task::Cancel;
use f1_core::map::{self, Request};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::project::{Project, assert_has, assert_lacks, build};

#[test]
fn a_tight_budget_is_filled_and_says_what_it_left_out() {
    let project = Project::generated(200);
    let map = build(&Request { tokens: 1000, ..project.request() });
    assert!((3800..=4000).contains(&map.text.len()), "{}", map.text.len());
    let names = map.links.iter().filter(|link| link.symbol.is_some()).count();
    assert_has(&map.text, &[&format!("Left out: {} names", 200 * 6 - names)]);
    assert_eq!(map.files, 200);
}

#[test]
fn recent_change_and_length_decide_what_stays() {
    let project = Project::generated(200);
    project.write("app/part1/long.py", format!("def very_long_function():\n{}", "    pass\n".repeat(100)));
    project.commit();
    let text = || build(&Request { tokens: 400, ..project.request() }).text;
    assert_has(&text(), &["very_long_function"]);
    assert_lacks(&text(), &["busy_function"]);

    project.write("app/part2/old.py", "def busy_function():\n    pass\n");
    for round in 0..4 {
        project.write("app/part2/old.py", format!("def busy_function():\n    return {round}\n"));
        project.commit();
    }
    project.git(&["mv", "app/part2/old.py", "app/part2/renamed.py"]);
    project.commit();
    assert_has(&text(), &["renamed.py: busy_function"]);

    // A partial clone has the commits but not the old blobs, and none may be fetched.
    project.git(&["config", "uploadpack.allowFilter", "true"]);
    project.git(&["clone", "--no-local", "--filter=blob:none", ".", "../partial/shop"]);
    let expected = text();
    std::fs::remove_dir_all(&project.root).unwrap();
    let root = project.scratch.path().join("partial/shop");
    assert_eq!(build(&Request { root, tokens: 400, ..project.request() }).text, expected);
}

#[test]
fn paths_leave_room_for_names() {
    let project = Project::generated(400);
    let map = build(&Request { tokens: 500, ..project.request() });
    assert!(map.links.iter().filter(|link| link.symbol.is_some()).count() > 20, "{}", map.text);
}

#[test]
fn without_time_the_map_is_partial_and_says_so() {
    let project = Project::generated(20);
    project.write("package.json", r#"{"name": "till"}"#);
    let hurried = build(&Request { patience: Some(Duration::ZERO), ..project.request() });
    assert!(hurried.partial);
    assert_has(&hurried.text, &["# till\n", "This map is partial"]);

    let patient = build(&Request { patience: Some(Duration::from_secs(600)), ..project.request() });
    assert!(!patient.partial);
    assert_eq!(patient, project.map());
}

#[test]
fn a_cancelled_build_is_an_error() {
    let (project, cancel) = (Project::generated(20), Cancel::default());
    cancel.cancel();
    assert_eq!(map::build(&project.request(), &cancel).unwrap_err().to_string(), "cancelled");
    assert!(map::files(&project.root, &[], &cancel).is_err());
}

/// A path and the text of a file: definitions in several languages, cut up by noise.
fn any_file() -> impl Strategy<Value = (String, String)> {
    let path = "([a-cé]{1,9}/){0,3}[a-zü]{1,12}\\.(py|rs|js|go|c|lua|rb|sh|java|md)";
    let piece = "(def|fn|func|function|class|struct|import|use|void) [a-eλ]{1,20}(\\(\\))?( \\{\\}|: pass| end|;)|\\PC{0,12}|[\\x00-\\x20]";
    (path, prop::collection::vec(piece, 0..30).prop_map(|pieces| pieces.join("\n")))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_map_keeps_its_budget_and_its_links(files in prop::collection::vec(any_file(), 0..25), tokens in 0..900_usize) {
        let project = Project::new(&[]);
        files.iter().for_each(|(path, text)| project.write(path, text));
        let request = Request { tokens, ..project.request() };
        let map = build(&request);
        prop_assert!(map.text.len() <= tokens * 4);
        prop_assert!(!map.text.contains(|c: char| c.is_control() && c != '\n'));
        prop_assert_eq!(&build(&request), &map);

        let rows: Vec<_> = map.text.lines().collect();
        for link in &map.links {
            let word = &rows[link.row - 1][link.start..link.end];
            let source = std::fs::read_to_string(project.root.join(&link.path)).unwrap();
            if let Some(symbol) = &link.symbol {
                prop_assert_eq!(symbol, word);
                prop_assert!(source.lines().nth(link.line - 1).unwrap().contains(word));
            }
        }
    }
}
