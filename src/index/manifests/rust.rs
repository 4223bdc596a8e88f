//! `Cargo.toml`.

use serde_json::Value;

use super::manifest::{Manifest, Source, keys, scripts, text, texts};

pub fn cargo(source: &Source) -> Option<Manifest> {
    let toml: Value = toml::from_str(&source.text).ok()?;
    let workspace = &toml["workspace"];
    let [own, shared] =
        [&toml["package"], &workspace["package"]].map(|it| Manifest::default().described_by(it));
    let targets = toml["bin"].as_array().into_iter().flatten().chain([&toml["lib"]]);
    let excluded = texts(&workspace["exclude"]).into_iter().map(|pattern| format!("!{pattern}"));
    let commands = if workspace.is_null() {
        ["build", "test", "clippy"]
    } else {
        ["build", "test --workspace", "clippy"]
    };
    Some(Manifest {
        version: own.version.or(shared.version),
        description: own.description.or(shared.description),
        runner: "cargo",
        scripts: scripts(commands),
        dependencies: [keys(&toml["dependencies"]), keys(&workspace["dependencies"])].concat(),
        dev_dependencies: keys(&toml["dev-dependencies"]),
        entry_points: targets.filter_map(|it| text(&it["path"])).chain(["src/lib.rs".into()]).collect(),
        workspace: texts(&workspace["members"]).into_iter().chain(excluded).collect(),
        ..own
    })
}
