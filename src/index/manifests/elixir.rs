//! `mix.exs`. It is a program, so only what it spells out in the usual way is read.

use super::manifest::{Manifest, Source, after, string_after, string_at, uncommented, word_at};

pub fn mix(source: &Source) -> Option<Manifest> {
    let code = uncommented(&source.text, "#");
    // A value is given in place, by an attribute or by a function of the same name.
    let value = |key: &str| {
        let (attribute, function) = (format!("@{key} "), format!("defp {key}"));
        let in_function =
            || string_at(after(&code, &function).next()?.split_once("do")?.1.trim_start_matches(':').trim());
        string_after(&code, &format!("{key}:"))
            .or_else(|| string_after(&code, &attribute))
            .or_else(in_function)
    };
    let name = after(&code, "app: :").find_map(word_at);
    let mut manifest = Manifest {
        name: name.map(Into::into),
        version: value("version"),
        description: value("description"),
        entry_points: name
            .iter()
            .flat_map(|it| [format!("lib/{it}/application.ex"), format!("lib/{it}.ex")])
            .collect(),
        workspace: Vec::from_iter(string_after(&code, "apps_path:").map(|folder| format!("{folder}/*"))),
        ..Manifest::running("mix", ["compile", "test", "format"])
    };
    let list = code.split_once("defp deps").or(code.split_once("deps: [")).map_or("", |(_, rest)| rest);
    for dependency in list.split("\n  end").next()?.split("{:").skip(1) {
        let options = dependency.split('}').next().unwrap_or_default();
        let is_for_development = options.contains("only:") && !options.contains(":prod");
        word_at(dependency).into_iter().for_each(|name| manifest.add_dependency(name, is_for_development));
    }
    Some(manifest)
}
