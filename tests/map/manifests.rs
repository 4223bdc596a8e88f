//! What the map says the project is, and how it is built and laid out.

use crate::project::{Project, assert_has, assert_lacks};

const PACKAGE: &str = r#"{
  "name": "shop", "version": "1.2.0", "description": "A café's till", "main": "lib/start.js",
  "scripts": { "deploy": "./ship", "test:watch": "vitest", "test": "vitest run", "build": "tsc", "lint": "eslint ." },
  "dependencies": { "hono": "4" }, "devDependencies": { "vitest": "3" }
}"#;

#[test]
fn package_json() {
    let project = Project::new(&[
        ("package.json", PACKAGE),
        ("pnpm-lock.yaml", ""),
        ("lib/start.js", ""),
        ("lib/start.test.js", ""),
        ("test/a.js", ""),
    ]);
    let expected = [
        "# shop 1.2.0\nA café's till\n",
        "`pnpm run build` (tsc), `pnpm run test` (vitest run), `pnpm run lint` (eslint .)",
        "test:watch",
        "- Dependencies: hono\n- For development: vitest\n",
        "lib/ (2 JavaScript)",
        "- Entry points: lib/start.js\n",
        "- Tests: `*.test.js` beside the code (1), test/ (1)\n",
    ];
    assert_has(&project.text(), &expected);
}

#[test]
fn a_manifest_reads_the_same_however_it_was_saved() {
    let project = Project::new(&[("package.json", PACKAGE)]);
    let expected = project.text();
    let utf16 = format!("\u{feff}{PACKAGE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let commented = PACKAGE.replace("{\n", "{ // ours\n").replace("\"3\" }", "\"3\", },");
    for saved in
        [format!("\u{feff}{PACKAGE}").into(), PACKAGE.replace('\n', "\r\n").into(), commented.into(), utf16]
    {
        project.write("package.json", Vec::<u8>::into_boxed_slice(saved));
        assert_eq!(project.text(), expected);
    }
}

#[test]
fn a_cargo_workspace_lists_its_members() {
    let root = "[workspace]\nmembers = ['crates/*']\nexclude = ['crates/old']\n[workspace.package]\nversion = '0.3.0'\n\
                [package]\nname = 'shop'\nversion.workspace = true\n[dependencies]\nserde = '1'\n";
    let project = Project::new(&[
        ("Cargo.toml", root),
        ("src/main.rs", "fn main() {}"),
        ("crates/tax/Cargo.toml", "[package]\nname = 'shop-tax'"),
        ("crates/old/Cargo.toml", "[package]\nname = 'old'"),
    ]);
    let expected = [
        "# shop 0.3.0\n",
        "`cargo test --workspace`",
        "Dependencies: serde",
        "Members in crates/: tax/ (shop-tax)\n",
        "Entry points: src/main.rs",
    ];
    assert_has(&project.text(), &expected);
}

#[test]
fn a_monorepo_without_a_root_manifest() {
    let project = Project::new(&[
        ("api/go.mod", "module api\n"),
        ("web/package.json", PACKAGE),
        ("test/x/package.json", "{}"),
    ]);
    assert_has(
        &project.text(),
        &[
            "- api/go.mod: `go build ./...`",
            "- web/package.json: `npm run build`",
            "Members: api/, web/ (shop)\n",
        ],
    );
}

#[test]
fn pyproject() {
    let manifest = "[project]\nname = 'shop'\nversion = '2'\ndependencies = ['click>=8', 'anyio[trio]']\n\
                    [project.scripts]\nshop = 'shop.cli:main'\n[tool.pytest.ini_options]\n[tool.ruff]\n";
    let project = Project::new(&[("pyproject.toml", manifest), ("uv.lock", ""), ("src/shop/cli.py", "")]);
    let expected = [
        "# shop 2\n",
        "`uv run pytest`, `uv run ruff check`",
        "click, anyio\n",
        "Entry points: src/shop/cli.py",
    ];
    assert_has(&project.text(), &expected);
}

#[test]
fn go_mod_leaves_out_indirect_dependencies() {
    let manifest = "module example.com/shop // ours\nrequire a.io/one v1\nrequire (\n\ta.io/two v1\n\ta.io/far v1 // indirect\n)\n\
                    replace (\n\ta.io/old => ../old\n)\n";
    assert_has(
        &Project::new(&[("go.mod", manifest)]).text(),
        &["# example.com/shop\n", "Dependencies: a.io/one, a.io/two\n"],
    );
}

#[test]
fn composer_and_maven() {
    let composer =
        r#"{"name": "a/shop", "require": {"psr/log": "3"}, "scripts": {"test": ["lint", "phpunit"]}}"#;
    let text = Project::new(&[("composer.json", composer)]).text();
    assert_has(&text, &["# a/shop\n", "`composer test` (lint && phpunit)", "Dependencies: psr/log"]);

    let pom = "<project xmlns='urn:pom'><parent><artifactId>base</artifactId><version>3</version></parent>\
               <artifactId>shop</artifactId><dependencies><dependency><artifactId>gson</artifactId></dependency>\
               <dependency><artifactId>junit</artifactId><scope>test</scope></dependency></dependencies></project>";
    let text = Project::new(&[("pom.xml", pom)]).text();
    assert_has(&text, &["# shop 3\n", "`mvn test`", "Dependencies: gson\n- For development: junit\n"]);
}

#[test]
fn make_and_just_give_their_commands_only() {
    let makefile = "CC := gcc\nURL = http://x\n.PHONY: test\ntest lint: a.o\n\techo a: b\n%.o: %.c\na.o: a.c\n# note: x\n";
    let justfile = "set shell := ['sh']\nalias b := build\n\n@build target='all':\n  echo a: b\n_hidden:\n";
    let text = Project::new(&[("Makefile", makefile), ("justfile", justfile)]).text();
    assert_has(&text, &["- Makefile: `make test`, `make lint`\n- justfile: `just build`\n"]);
}

#[test]
fn other_and_malformed_manifests_are_named() {
    let project =
        Project::new(&[("Gemfile", "gem 'a'"), ("package.json", "{ \"name\": "), ("Cargo.toml", "[[")]);
    assert_has(
        &project.text(),
        &["# shop\n", "- Manifests: Cargo.toml (unreadable), package.json (unreadable), Gemfile\n"],
    );
}

#[test]
fn a_tool_with_fixed_commands_needs_no_reader() {
    let project = Project::new(&[("build.gradle.kts", ""), ("gradlew", "#!/bin/sh"), ("Shop.sln", "")]);
    assert_has(&project.text(), &["`./gradlew build`, `./gradlew test`", "Shop.sln: `dotnet build`"]);
}

#[test]
fn deeply_nested_manifests_cost_only_themselves() {
    let project = Project::new(&[
        ("package.json", &"[".repeat(500_000)),
        ("Cargo.toml", &format!("a = {}", "[".repeat(500_000))),
        ("pom.xml", &"<a>".repeat(340_000)),
        ("README.md", &">".repeat(100_000)),
        ("a.py", "def good(): pass"),
    ]);
    assert_has(&project.text(), &["a.py: good"]);
}

#[test]
fn the_readme_describes_a_project_that_no_manifest_does() {
    let readme = "# Shop\n\n[![a b c d e](x)](y)\n\nPlease read the notes first.\n\nShop is a [till](z) for\nsmall cafés. Try:\n";
    let text = Project::new(&[("README.md", readme)]).text();
    assert_has(&text, &["# shop\nShop is a till for small cafés.\n"]);
    assert_lacks(&text, &["Please"]);
}

#[test]
fn the_declared_package_manager_and_pnpm_s_workspace_count() {
    let package = r#"{"packageManager": "yarn@4.1.0", "scripts": {"test": "jest"}}"#;
    assert_has(
        &Project::new(&[("package.json", package), ("package-lock.json", "")]).text(),
        &["`yarn run test`"],
    );

    let project = Project::new(&[
        ("package.json", PACKAGE),
        ("pnpm-workspace.yaml", "packages:\r\n  - 'examples/*' # ours\r\n  - \"!examples/old\"\r\n"),
        ("examples/new/package.json", "{}"),
        ("examples/old/package.json", "{}"),
        ("site/package.json", "{}"),
    ]);
    assert_has(&project.text(), &["`pnpm run build`", "- Members in examples/: new/\n"]);
    assert_lacks(&project.text(), &["Members:"]);
}

#[test]
fn directives_and_private_recipes_are_no_commands() {
    let makefile = "vpath %.c src:lib\nexport A B: c\nSRC = a \\\nb: c\n.PHONY: test.unit\nall test.unit:\n";
    let justfile = "import 'c:/a.just'\nimport? 'b.just' # see: there\nmod tools\ntext := \"\"\"\nnote: a\n\"\"\"\n\n\
                    [private]\n[no-cd]\nhelper:\n\n[group('a'), private]\nother:\n\n[group('a')]\nserve url='a:=b':\n";
    let text = Project::new(&[("Makefile", makefile), ("justfile", justfile)]).text();
    assert_has(&text, &["- Makefile: `make all`, `make test.unit`\n- justfile: `just serve`\n"]);
}

#[test]
fn the_manifest_of_a_minor_language_does_not_describe_the_project() {
    let project = Project::new(&[
        ("package.json", r#"{"name": "shop-js", "description": "The official JavaScript client"}"#),
        ("README.md", "Shop is a till for small cafés."),
        ("lib/shop.rb", &"def pay; end\n".repeat(200)),
        ("assets/client.js", "function connect() {}"),
    ]);
    assert_has(&project.text(), &["# shop\nShop is a till for small cafés.\n"]);
}
