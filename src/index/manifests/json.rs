//! `package.json` and `composer.json`.

use serde_json::Value;

use super::{Manifest, Source, identity, keys, script_table, texts};

const RUNNERS: [(&str, &str); 4] = [
    ("pnpm-lock.yaml", "pnpm run"),
    ("yarn.lock", "yarn run"),
    ("bun.lock", "bun run"),
    ("bun.lockb", "bun run"),
];

pub fn package(source: &Source) -> Option<Manifest> {
    let json = parse(source)?;
    let runner = RUNNERS.iter().find(|(lock, _)| source.sees(lock));
    let workspaces = &json["workspaces"];
    Some(Manifest {
        runner: runner.map_or("npm run", |(_, runner)| runner),
        scripts: script_table(&json["scripts"]),
        dependencies: [keys(&json["dependencies"]), keys(&json["peerDependencies"])].concat(),
        dev_dependencies: keys(&json["devDependencies"]),
        entry_points: [texts(&json["bin"]), texts(&json["main"])].concat(),
        workspace: texts(workspaces.get("packages").unwrap_or(workspaces)),
        ..identity(&json)
    })
}

pub fn composer(source: &Source) -> Option<Manifest> {
    let json = parse(source)?;
    let mut scripts = script_table(&json["scripts"]);
    if scripts.is_empty() && json["require-dev"].get("phpunit/phpunit").is_some() {
        scripts = super::scripts(["exec phpunit"]);
    }
    Some(Manifest {
        runner: "composer",
        scripts,
        dependencies: keys(&json["require"]),
        dev_dependencies: keys(&json["require-dev"]),
        entry_points: texts(&json["bin"]),
        ..identity(&json)
    })
}

fn parse(source: &Source) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(&source.text, &jsonc_parser::ParseOptions::default()).ok()
}
