//! Who gets the room when not every name fits, and how the map shows what it cut.

use f1_core::map::{Focus, Map, Request};

use crate::project::{Project, assert_has, assert_lacks, build};

/// Twelve packages of forty functions each. `p3` uses `p7`, and `p9` uses `p3`.
fn monorepo() -> Project {
    let project = Project::new(&[("package.json", r#"{"workspaces": ["packages/*"]}"#)]);
    for n in 0..12 {
        let manifest = format!(r#"{{"name": "p{n}", "scripts": {{"test": "run-p{n}"}}}}"#);
        project.write(format!("packages/p{n}/package.json"), manifest);
        for file in ["index", "other"] {
            let functions: String =
                (0..20).map(|m| format!("export function {file}_{n}_{m}() {{}}\n")).collect();
            let import = [(3, "import 'p7'\n"), (9, "import 'p3'\n")].into_iter().find(|it| it.0 == n);
            project.write(format!("packages/p{n}/src/{file}.ts"), functions + import.map_or("", |it| it.1));
        }
    }
    project
}

fn focused(project: &Project, folder: Option<&str>, files: &[&str]) -> Map {
    let focus =
        Focus { folder: folder.map(Into::into), files: files.iter().map(|it| it.to_string()).collect() };
    build(&Request { tokens: 800, focus, ..project.request() })
}

fn names_of(map: &Map, package: usize) -> usize {
    let folder = format!("packages/p{package}");
    map.links.iter().filter(|link| link.symbol.is_some() && link.path.starts_with(&folder)).count()
}

#[test]
fn the_folder_comes_first_and_then_what_it_uses_and_what_uses_it() {
    let project = monorepo();
    assert!(names_of(&focused(&project, None, &[]), 3) < 40);
    let map = focused(&project, Some("packages/p3"), &["packages/p5/README.md"]);
    assert_eq!([3, 7, 5].map(|it| names_of(&map, it)), [40, 40, 0], "{}", map.text);
    assert!(names_of(&map, 9) > 20, "{}", map.text);
    let expected = [
        "The folder packages/p3/ comes first. Paths are from the project's root, which is ../../ from that folder.",
        "## Build\n- packages/p3/package.json: `npm run test`",
        "shown.\n\npackages/p3/\n",
    ];
    assert_has(&map.text, &expected);
}

#[test]
fn an_open_file_and_the_branch_s_changes_tilt_the_map_to_their_package() {
    let project = monorepo();
    assert_eq!(names_of(&focused(&project, None, &["packages/p5/src/other.ts"]), 5), 40);

    project.commit();
    project.git(&["branch", "-M", "main"]);
    assert!(names_of(&focused(&project, None, &[]), 6) < 40);
    project.write("packages/p6/src/new.ts", "// started\n");
    assert_eq!(names_of(&focused(&project, None, &[]), 6), 40);
}

#[test]
fn a_file_that_is_cut_short_says_so_and_shows_its_exports_before_its_helpers() {
    let helper = |n| format!("function long_helper_{n}() {{\n{}}}\n", "  step()\n".repeat(30));
    let source = (0..200).map(helper).collect::<String>()
        + "export const pay = () => 1\nfunction refund() {}\nexport { refund }\n";
    let project = Project::new(&[("a.ts", &source), ("b.ts", &helper(0))]);
    let map = build(&Request { tokens: 300, ..project.request() });
    let shown = map.links.iter().filter(|link| link.symbol.is_some() && link.path.ends_with("a.ts")).count();
    assert_has(&map.text, &["long_helper_1 ", &format!(" pay refund +{}\n", 202 - shown), "+N: more names"]);
    assert_lacks(&project.text(), &[" +"]);
}

#[test]
fn skipped_folders_and_withheld_files_are_counted() {
    let project = Project::new(&[("a.py", ""), ("dist/b.js", ""), (".env", "A=1")]);
    assert_has(&project.text(), &["Left out: 1 withheld file, 1 skipped folder.\n"]);
}
