//! Resolves names in the languages where files share a namespace and need not import each other.

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{has_namespaces, only, syntax};
use crate::index::deadline::{Deadline, Step};
use crate::index::entry::Entry;
use crate::index::file::{ancestors, join, split};
use crate::index::languages::{Lookup, Syntax};
use crate::index::project::Project;
use crate::index::symbols::{Import, Kind, Outline};

pub struct Namespaces<'a> {
    /// The file that defines each name, or `None` if several do. Keyed by [`key`], to save memory.
    definitions: FxHashMap<u64, Option<u32>>,
    /// The path that each `go.mod` gives its folder.
    go_modules: FxHashMap<&'a str, &'a str>,
    /// What C#'s `global using` opens in each package.
    global: FxHashMap<&'a str, Vec<String>>,
}

impl<'a> Namespaces<'a> {
    pub fn new(project: &'a Project, deadline: &Deadline) -> Self {
        let go_mods = project.manifests.iter().filter(|it| project.entries[it.entry].file.name() == "go.mod");
        let go_modules = go_mods.filter_map(|it| Some((it.folder.as_str(), it.name.as_deref()?))).collect();
        let packages = project.manifests.iter().filter(|it| it.is_package).map(|it| it.folder.as_str());
        let global = packages.chain([""]).map(|folder| (folder, Vec::new())).collect();
        let mut namespaces = Self { definitions: FxHashMap::default(), go_modules, global };
        for (index, entry) in (0..).zip(&project.entries) {
            let syntax = syntax(entry).filter(|it| has_namespaces(it));
            let Some((syntax, parsed)) = syntax.zip(entry.parsed.as_ref()) else { continue };
            if deadline.passed(Step::Graph) {
                break;
            }
            let outline = parsed.outline();
            let namespace = namespaces.of(entry, syntax, &outline);
            let global = outline.imports.iter().filter(|it| it.is_global).map(|it| it.path.clone());
            namespaces.global.entry(namespaces.package(entry)).or_default().extend(global);
            for symbol in outline.symbols.iter().filter(|symbol| symbol.owner.is_empty()) {
                let definition = namespaces.definitions.entry(key(syntax, &namespace, symbol.name));
                // In one folder, two definitions are parts of one or variants for different builds.
                let is_beside =
                    |other: &u32| project.entries[*other as usize].file.folder() == entry.file.folder();
                definition.and_modify(|file| *file = file.filter(is_beside)).or_insert(Some(index));
            }
        }
        namespaces
    }

    pub fn resolve(&self, from: &Entry, syntax: &Syntax, outline: &Outline) -> Vec<usize> {
        let defined =
            |namespace: &str, name: &str| self.definitions.get(&key(syntax, namespace, name)).copied();
        let own = self.of(from, syntax, outline);
        let is_nested = syntax.lookup == Lookup::Namespace { nested: true };
        let enclosing: Vec<_> = ancestors(&own).take(if is_nested { usize::MAX } else { 1 }).collect();
        let opened: Vec<_> = outline
            .imports
            .iter()
            .filter_map(|import| opened_by(import, syntax))
            .chain(self.global[self.package(from)].iter().map(String::as_str))
            .collect();
        let imported: FxHashMap<_, _> =
            outline.imports.iter().map(|import| (import.name(), import)).collect();
        let local: FxHashSet<_> = outline
            .symbols
            .iter()
            .filter(|it| it.owner.is_empty() || it.kind != Kind::Function)
            .map(|symbol| symbol.name)
            .collect();

        // An import may name a member or a nested type: `a.b.Type.member`.
        let by_import =
            outline.imports.iter().filter(|_| syntax.lookup != Lookup::Package).filter_map(|import| {
                ancestors(&import.path)
                    .take(2)
                    .map(split)
                    .find_map(|(namespace, name)| defined(namespace, name))?
            });
        let by_reference = outline.references.iter().filter_map(|&(alias, name)| {
            if !alias.is_empty() {
                return defined(&imported.get(alias)?.path, name)?;
            } else if local.contains(name) || imported.contains_key(name) {
                return None;
            }
            let near = enclosing.iter().find_map(|namespace| defined(namespace, name));
            near.or_else(|| only(opened.iter().filter_map(|namespace| defined(namespace, name))))?
        });
        by_import.chain(by_reference).map(|index| index as usize).collect()
    }

    fn package<'e>(&self, entry: &'e Entry) -> &'e str {
        ancestors(entry.file.folder()).find(|folder| self.global.contains_key(folder)).unwrap_or_default()
    }

    fn of(&self, entry: &Entry, syntax: &Syntax, outline: &Outline) -> String {
        let folder = entry.file.folder();
        match syntax.lookup {
            Lookup::Package => {
                let module = ancestors(folder)
                    .find_map(|root| join(self.go_modules.get(root)?, &folder[root.len()..]));
                module.unwrap_or_else(|| format!("./{folder}"))
            }
            Lookup::Target => {
                let target = folder.split('/').skip_while(|name| *name != "Sources").nth(1);
                target.or(folder.split('/').next()).unwrap_or_default().to_owned()
            }
            _ => outline.namespace.clone(),
        }
    }
}

/// The namespace whose names `import` brings into scope.
fn opened_by<'i>(import: &'i Import, syntax: &Syntax) -> Option<&'i str> {
    match syntax.lookup {
        Lookup::Namespace { nested: true } | Lookup::Target if import.alias.is_none() => Some(&import.path),
        _ => import.path.strip_suffix("/*"),
    }
}

fn key(syntax: &Syntax, namespace: &str, name: &str) -> u64 {
    let seed = xxh3_64_with_seed(namespace.as_bytes(), xxh3_64(syntax.family.as_bytes()));
    xxh3_64_with_seed(name.as_bytes(), seed)
}
