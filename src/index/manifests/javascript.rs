//! `package.json`, `deno.json`, pnpm's workspace and `tsconfig.json`.

use std::cmp::Reverse;

use serde_json::Value;

use super::manifest::{Manifest, Source, json, keys, script_table, texts, yaml};
use crate::index::file::{ancestors, join, split};
use crate::index::syntax::Alias;

/// Each package manager, how it runs a script, and the files that give it away.
const MANAGERS: [(&str, &str, &str); 4] = [
    ("pnpm", "pnpm run", "pnpm-lock.yaml pnpm-workspace.yaml"),
    ("yarn", "yarn run", "yarn.lock .yarnrc.yml"),
    ("bun", "bun run", "bun.lock bun.lockb"),
    ("npm", "npm run", "package-lock.json"),
];
/// How many files of one `tsconfig.json` and its bases are read.
const MAX_CONFIGS: usize = 8;

pub fn package(source: &Source) -> Option<Manifest> {
    let json = json(&source.text)?;
    let workspaces = &json["workspaces"];
    let manifest = Manifest {
        runner: runner(source, &json),
        scripts: script_table(&json["scripts"]),
        dependencies: [keys(&json["dependencies"]), keys(&json["peerDependencies"])].concat(),
        dev_dependencies: keys(&json["devDependencies"]),
        entry_points: [texts(&json["bin"]), texts(&json["main"])].concat(),
        aliases: aliases(&json["imports"], source.folder),
        workspace: texts(workspaces.get("packages").unwrap_or(workspaces)),
        ..Manifest::default()
    };
    Some(manifest.described_by(&json))
}

/// The nearest folder that declares a package manager, or has one's files, decides.
fn runner(source: &Source, own: &Value) -> &'static str {
    let declared = |json: &Value| {
        let name =
            json["packageManager"].as_str().or(json["devEngines"]["packageManager"]["name"].as_str())?;
        MANAGERS.iter().find(|(manager, ..)| name.split('@').next() == Some(manager))
    };
    let of_folder = |folder: &str| {
        let above = (folder != source.folder).then(|| source.read(folder, "package.json")).flatten();
        let above = above.filter(|it| it.contains("packageManager")).and_then(|it| json(&it));
        let by_files =
            || MANAGERS.iter().find(|(.., files)| files.split(' ').any(|it| source.has(folder, it)));
        declared(above.as_ref().unwrap_or(own)).or_else(by_files)
    };
    ancestors(source.folder).find_map(of_folder).map_or("npm run", |(_, runner, _)| runner)
}

pub fn deno(source: &Source) -> Option<Manifest> {
    let json = json(&source.text)?;
    let manifest = Manifest {
        runner: "deno task",
        scripts: script_table(&json["tasks"]),
        entry_points: texts(&json["exports"]),
        ..Manifest::default()
    };
    Some(manifest.described_by(&json))
}

pub fn pnpm_workspace(source: &Source) -> Option<Manifest> {
    Some(Manifest { workspace: texts(&yaml(&source.text)?["packages"]), ..Manifest::default() })
}

/// The aliases of `paths` and `baseUrl`. Each is taken from the first file that sets it, and is relative to that.
pub fn tsconfig(source: &Source) -> Option<Manifest> {
    let (mut base, mut paths) = (None, None);
    let mut configs = vec![(source.folder.to_owned(), json(&source.text)?)];
    for _ in 0..MAX_CONFIGS {
        let Some((folder, config)) = configs.pop() else { break };
        let options = &config["compilerOptions"];
        base = base.or_else(|| join(&folder, options["baseUrl"].as_str()?));
        paths = paths.or_else(|| Some((folder.clone(), options.get("paths")?.clone())));
        let extended = |path: &String| {
            let path = join(&folder, &format!("{}.json", path.trim_end_matches(".json")))?;
            Some((split(&path).0.to_owned(), json(&source.read("", &path)?)?))
        };
        configs.extend(texts(&config["extends"]).iter().take(MAX_CONFIGS).filter_map(extended));
    }
    let mut aliases =
        paths.map_or(Vec::new(), |(folder, paths)| aliases(&paths, base.as_ref().unwrap_or(&folder)));
    aliases.extend(base.map(|base| Alias { pattern: "*".into(), targets: Vec::from_iter(join(&base, "*")) }));
    Some(Manifest { aliases, ..Manifest::default() })
}

/// From a table of patterns and the paths that they stand for. The most exact come first.
fn aliases(table: &Value, folder: &str) -> Vec<Alias> {
    let alias = |(pattern, targets): (&String, &Value)| Alias {
        pattern: pattern.clone(),
        targets: texts(targets).iter().filter_map(|target| join(folder, target)).collect(),
    };
    let mut aliases: Vec<_> = table.as_object().into_iter().flatten().map(alias).collect();
    aliases.sort_by_key(|alias| Reverse(alias.pattern.find('*').unwrap_or(usize::MAX)));
    aliases
}
