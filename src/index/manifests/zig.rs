//! `build.zig`, with the `build.zig.zon` beside it.

use super::manifest::{Manifest, Source, after, string_after, string_at, uncommented, word_at};

pub fn build(source: &Source) -> Option<Manifest> {
    let code = uncommented(&source.text, "//");
    let steps: Vec<_> =
        after(&code, ".step(").filter_map(string_at).map(|it| format!("build {it}")).collect();
    let zon = uncommented(&source.read(source.folder, "build.zig.zon").unwrap_or_default(), "//");
    let name = |code: &str| Some(word_at(code.trim_start_matches(['.', '@', '"']))?.to_owned());
    // Each dependency opens a table of its own, and the list of paths follows them.
    let dependencies = after(&zon, ".dependencies =").next().unwrap_or_default().lines();
    let dependencies = dependencies.filter_map(|line| name(line.trim().split_once(" = .{")?.0));
    Some(Manifest {
        name: after(&zon, ".name =").find_map(name),
        version: string_after(&zon, ".version ="),
        dependencies: dependencies.filter(|name| name != "paths").collect(),
        entry_points: vec!["src/main.zig".into(), "src/root.zig".into()],
        ..Manifest::running("zig", ["build"].into_iter().chain(steps.iter().map(String::as_str)))
    })
}
