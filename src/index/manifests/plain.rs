//! Manifests that are read line by line: `go.mod`, Makefiles and justfiles.

use super::{Manifest, Source, scripts};

pub fn go_mod(source: &Source) -> Option<Manifest> {
    let mut manifest = Manifest {
        runner: "go",
        scripts: scripts(["build ./...", "test ./...", "vet ./..."]),
        ..Manifest::default()
    };
    let mut block = None;
    for line in source.text.lines() {
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let mut words = code.split([' ', '\t', '"', '(']).filter(|word| !word.is_empty());
        let directive = block.or_else(|| words.next());
        match (directive, words.next()) {
            (_, Some(")")) => block = None,
            (_, None) if code.contains('(') => block = directive,
            (Some("module"), Some(path)) => manifest.name = Some(path.into()),
            (Some("require"), Some(path)) if !comment.contains("indirect") => {
                manifest.dependencies.push(path.trim_start_matches("github.com/").into());
            }
            _ => {}
        }
    }
    Some(manifest)
}

pub fn makefile(source: &Source) -> Option<Manifest> {
    // A target with a dot or a slash is a file that the build makes, not a command for people.
    let targets = rules(&source.text).flat_map(str::split_whitespace).filter(|name| is_command(name));
    Some(Manifest { runner: "make", scripts: scripts(targets), ..Manifest::default() })
}

pub fn justfile(source: &Source) -> Option<Manifest> {
    let heads = source.text.lines().filter(|line| line.contains(':') && !line.contains(":="));
    let names = heads.filter_map(|line| line.trim_start_matches('@').split([' ', '\t', ':']).next());
    Some(Manifest {
        runner: "just",
        scripts: scripts(names.filter(|name| is_command(name))),
        ..Manifest::default()
    })
}

/// What comes before the colon of each rule.
fn rules(text: &str) -> impl Iterator<Item = &str> {
    let mut in_define = false;
    text.lines().filter_map(move |line| {
        in_define = (in_define || line.starts_with("define ")) && !line.starts_with("endef");
        let (head, rest) = line.split_once(':')?;
        let is_rule = !line.starts_with([' ', '\t']) && !head.contains(['=', '#', '(', '"']);
        (is_rule && !in_define && !rest.trim_start_matches(':').starts_with('=')).then_some(head)
    })
}

fn is_command(name: &str) -> bool {
    name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
}
