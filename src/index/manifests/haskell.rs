//! Cabal's files, and hpack's `package.yaml`.

use super::manifest::{Manifest, Source, text, texts, word_at, yaml};

fn commands(source: &Source) -> Manifest {
    let is_stack = source.sees("stack.yaml") && !source.sees("cabal.project");
    Manifest::running(if is_stack { "stack" } else { "cabal" }, ["build", "test"])
}

pub fn cabal(source: &Source) -> Option<Manifest> {
    let mut manifest = commands(source);
    let (mut in_tests, mut field) = (false, String::new());
    for line in source.text.lines().filter(|line| !line.trim_start().starts_with("--")) {
        let is_top = line.starts_with(char::is_alphabetic);
        // A line that names no field goes on with the last one, unless it opens a section or a condition.
        let value = match line.split_once(':').filter(|(name, _)| word_at(name.trim()) == Some(name.trim())) {
            Some((name, value)) => {
                field = name.trim().to_lowercase();
                value.trim()
            }
            None if is_top || matches!(word_at(line.trim()), Some("if" | "else" | "elif")) => {
                let section = word_at(line).unwrap_or_default().to_lowercase();
                in_tests = if is_top { section == "test-suite" || section == "benchmark" } else { in_tests };
                field.clear();
                continue;
            }
            None => line.trim(),
        };
        match field.as_str() {
            _ if value.is_empty() => {}
            "name" => drop(manifest.name.get_or_insert(value.into())),
            "version" => drop(manifest.version.get_or_insert(value.into())),
            "synopsis" => drop(manifest.description.get_or_insert(value.into())),
            "build-depends" => {
                let names = value.split(',').filter_map(|it| word_at(it.trim()));
                names
                    .filter(|it| it.starts_with(char::is_alphabetic))
                    .for_each(|it| manifest.add_dependency(it, in_tests));
            }
            _ => {}
        }
    }
    manifest.dependencies.retain(|name| Some(name) != manifest.name.as_ref());
    manifest
        .dev_dependencies
        .retain(|name| Some(name) != manifest.name.as_ref() && !manifest.dependencies.contains(name));
    Some(manifest)
}

pub fn hpack(source: &Source) -> Option<Manifest> {
    let yaml = yaml(&source.text)?;
    let dependencies = [texts(&yaml["dependencies"]), texts(&yaml["library"]["dependencies"])].concat();
    let dependencies = dependencies.iter().filter_map(|it| word_at(it).map(Into::into)).collect();
    let manifest = Manifest { dependencies, ..commands(source) }.described_by(&yaml);
    Some(Manifest { description: text(&yaml["synopsis"]), ..manifest })
}
