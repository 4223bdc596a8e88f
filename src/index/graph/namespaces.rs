//! Resolves names in the languages where files share a namespace and need not import each other.

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::families::Families;
use crate::index::deadline::{Deadline, Step};
use crate::index::entry::Entry;
use crate::index::file::{ancestors, split};
use crate::index::project::Project;
use crate::index::syntax::{Brings, ByName, Kind, Lookup, Outline, only};

pub struct Namespaces<'a> {
    families: &'a Families<'a>,
    /// The file that defines each name, or `None` if several do. Keyed by [`key`], to save memory.
    definitions: FxHashMap<u64, Option<u32>>,
    /// The namespaces that are open in every file of each package.
    global: FxHashMap<&'a str, Vec<String>>,
}

impl<'a> Namespaces<'a> {
    pub fn new(project: &'a Project, families: &'a Families, deadline: &Deadline) -> Self {
        let packages = project.manifests.iter().filter(|it| it.is_package).map(|it| it.folder.as_str());
        let global = packages.chain([""]).map(|folder| (folder, Vec::new())).collect();
        let mut namespaces = Self { families, definitions: FxHashMap::default(), global };
        for (index, entry) in (0..).zip(&project.entries) {
            let Some((syntax, parsed)) = entry.syntax().zip(entry.parsed.as_ref()) else { continue };
            let Lookup::Name(lookup) = syntax.lookup else { continue };
            if deadline.passed(Step::Graph) {
                break;
            }
            let outline = parsed.outline();
            let namespace = namespaces.of(entry, syntax.family, lookup, &outline);
            let global = outline.imports.iter().filter(|it| it.is_global).map(|it| it.path.clone());
            namespaces.global.entry(namespaces.package(entry)).or_default().extend(global);
            for symbol in outline.symbols.iter().filter(|symbol| symbol.owner.is_empty()) {
                let definition = namespaces.definitions.entry(key(syntax.family, &namespace, symbol.name));
                // In one folder, two definitions are parts of one or variants for different builds.
                let is_beside =
                    |other: &u32| project.entries[*other as usize].file.folder() == entry.file.folder();
                definition.and_modify(|file| *file = file.filter(is_beside)).or_insert(Some(index));
            }
        }
        namespaces
    }

    pub fn resolve(&self, from: &Entry, family: &str, lookup: ByName, outline: &Outline) -> Vec<usize> {
        let defined =
            |namespace: &str, name: &str| self.definitions.get(&key(family, namespace, name)).copied();
        let own = self.of(from, family, lookup, outline);
        let enclosing: Vec<_> = ancestors(&own).take(if lookup.is_nested { usize::MAX } else { 1 }).collect();
        let bringing = |what| outline.imports.iter().filter(move |it| it.brings == what);
        let opened = bringing(Brings::Contents).map(|it| &it.path).chain(&self.global[self.package(from)]);
        let opened: Vec<_> = opened.collect();
        let imported = bringing(Brings::Itself).chain(bringing(Brings::Prefix));
        let imported: FxHashMap<_, _> = imported.map(|import| (import.name(), import)).collect();
        let local = outline.symbols.iter().filter(|it| it.owner.is_empty() || it.kind != Kind::Function);
        let local: FxHashSet<_> = local.map(|symbol| symbol.name).collect();

        // An import may name a member or a nested type: `a.b.Type.member`.
        let by_import =
            outline.imports.iter().filter(|it| it.brings != Brings::Prefix).filter_map(|import| {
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

    fn of(&self, entry: &Entry, family: &str, lookup: ByName, outline: &Outline) -> String {
        match lookup.of_folder {
            Some(of_folder) => of_folder(&self.families[family], entry.file.folder()),
            None => outline.namespace.clone(),
        }
    }
}

fn key(family: &str, namespace: &str, name: &str) -> u64 {
    let seed = xxh3_64_with_seed(namespace.as_bytes(), xxh3_64(family.as_bytes()));
    xxh3_64_with_seed(name.as_bytes(), seed)
}
