//! `pubspec.yaml`.

use super::manifest::{Manifest, Source, keys, text, texts, yaml};

pub fn pubspec(source: &Source) -> Option<Manifest> {
    let yaml = yaml(&source.text)?;
    let runner = if yaml["dependencies"].get("flutter").is_some() { "flutter" } else { "dart" };
    let library = text(&yaml["name"]).map(|name| format!("lib/{name}.dart"));
    let manifest = Manifest {
        dependencies: keys(&yaml["dependencies"]),
        dev_dependencies: keys(&yaml["dev_dependencies"]),
        entry_points: library.into_iter().chain(["lib/main.dart".into()]).collect(),
        workspace: texts(&yaml["workspace"]),
        ..Manifest::running(runner, ["pub get", "test", "analyze"])
    };
    Some(manifest.described_by(&yaml))
}
