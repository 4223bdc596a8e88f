//! `go.mod`.

use super::manifest::{Manifest, Source};

pub fn go_mod(source: &Source) -> Option<Manifest> {
    let mut manifest = Manifest::running("go", ["build ./...", "test ./...", "vet ./..."]);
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
