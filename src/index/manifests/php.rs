//! `composer.json`.

use super::manifest::{Manifest, Source, json, keys, script_table, scripts, texts};

pub fn composer(source: &Source) -> Option<Manifest> {
    let json = json(&source.text)?;
    let mut own = script_table(&json["scripts"]);
    if own.is_empty() && json["require-dev"].get("phpunit/phpunit").is_some() {
        own = scripts(["exec phpunit"]);
    }
    let manifest = Manifest {
        runner: "composer",
        scripts: own,
        dependencies: keys(&json["require"]),
        dev_dependencies: keys(&json["require-dev"]),
        entry_points: texts(&json["bin"]),
        ..Manifest::default()
    };
    Some(manifest.described_by(&json))
}
