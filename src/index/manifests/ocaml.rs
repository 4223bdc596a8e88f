//! `dune-project`.

use super::manifest::{Manifest, Source, after, string_after, uncommented, word_at};

pub fn dune_project(source: &Source) -> Option<Manifest> {
    let code = uncommented(&source.text, ";");
    let word = |mark| after(&code, mark).find_map(|it| word_at(it.trim_start_matches('"'))).map(String::from);
    let name = word("(name ");
    // Of several packages, the one that bears the project's name describes it.
    let is_main = |package: &&str| after(package, "(name ").next().and_then(word_at) == name.as_deref();
    let package = code.split("(package").skip(1).find(is_main).unwrap_or_default();
    let mut manifest = Manifest {
        version: word("(version "),
        description: string_after(package, "(synopsis"),
        entry_points: vec!["bin/main.ml".into()],
        ..Manifest::running("dune", ["build", "test"])
    };
    for item in items(after(package, "(depends").next().unwrap_or_default()) {
        let name = word_at(item.trim_start_matches(['(', '"']));
        name.into_iter().for_each(|name| manifest.add_dependency(name, item.contains(":with-")));
    }
    Some(Manifest { name, ..manifest })
}

/// The words and the lists at the start of `code`, up to the parenthesis that closes them.
fn items(code: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let mut nest = move |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth
    };
    let mut outer = nest;
    code[..code.find(|c| outer(c) < 0).unwrap_or(0)].split(move |c| nest(c) == 0 && c.is_whitespace())
}
