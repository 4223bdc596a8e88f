//! Resolves imports in the languages where a file is a module, found by its path.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{has_namespaces, only, syntax};
use crate::index::deadline::{Deadline, Step};
use crate::index::entry::Entry;
use crate::index::file::{ancestors, join, split};
use crate::index::languages::{Language, Lookup, Syntax, lists};
use crate::index::project::Project;

/// A family of languages, and a path or a name within it.
type Key<'a> = (&'a str, &'a str);

#[derive(Default)]
pub struct Modules<'a> {
    /// By the path of the module from the project's root.
    by_path: FxHashMap<Key<'a>, usize>,
    /// By the name that imports it from a folder of sources.
    by_name: FxHashMap<Key<'a>, Vec<Named<'a>>>,
    /// The folder of each JavaScript package and Rust crate, by its name.
    packages: FxHashMap<(&'a str, String), Vec<&'a str>>,
    package_folders: FxHashSet<&'a str>,
    /// Folders with a `lib.rs` or a `main.rs`.
    crate_roots: FxHashSet<&'a str>,
    /// Folders with an `__init__.py`. Their files are imported through the folder's name.
    python_packages: FxHashSet<&'a str>,
}

struct Named<'a> {
    entry: usize,
    /// The part of the project that has this folder of sources on its path.
    home: &'a str,
    /// A name with a folder in it is distinctive enough to trust from outside `home`.
    is_distinctive: bool,
}

impl<'a> Modules<'a> {
    pub fn new(project: &'a Project, deadline: &Deadline) -> Self {
        let mut modules = Self::default();
        for manifest in project.manifests.iter().filter(|it| it.is_package) {
            modules.package_folders.insert(&manifest.folder);
            let Some(name) =
                manifest.name.as_ref().filter(|_| manifest.is_member || manifest.folder.is_empty())
            else {
                continue;
            };
            let key = match project.entries[manifest.entry].file.name() {
                "Cargo.toml" => ("rust", name.replace('-', "_")),
                "package.json" => ("js", name.clone()),
                _ => continue,
            };
            modules.packages.entry(key).or_default().push(&manifest.folder);
        }
        for file in project.entries.iter().map(|entry| &entry.file) {
            match file.name() {
                "lib.rs" | "main.rs" => modules.crate_roots.insert(file.folder()),
                "__init__.py" => modules.python_packages.insert(file.folder()),
                _ => false,
            };
        }
        for (index, entry) in project.entries.iter().enumerate() {
            if let Some(syntax) =
                syntax(entry).filter(|it| !has_namespaces(it) && !deadline.passed(Step::Graph))
            {
                modules.add(index, entry, syntax);
            }
        }
        modules
    }

    fn add(&mut self, index: usize, entry: &'a Entry, syntax: &'a Syntax) {
        let path = module_path(entry, syntax);
        // Of two files for one module, such as `lib.rs` and `main.rs`, the first by name is the one imported.
        if self.by_path.contains_key(&(syntax.family, path)) {
            return;
        }
        self.by_path.insert((syntax.family, path), index);
        let (Lookup::Module { roots, .. } | Lookup::Include { roots }) = syntax.lookup else { return };
        if syntax.family == "js" || path.is_empty() {
            return;
        }
        for root in
            ancestors(split(path).0).filter(|root| root.is_empty() || !self.python_packages.contains(root))
        {
            let name = path[root.len()..].trim_start_matches('/');
            let is_named_root = lists(roots, split(root).1);
            let top = &path[..path.len() - name.len() + name.find('/').unwrap_or(name.len())];
            if is_named_root
                || root.is_empty()
                || self.package_folders.contains(root)
                || self.python_packages.contains(top)
            {
                let home = if is_named_root { split(root).0 } else { root };
                let is_installed = is_named_root || self.package_folders.contains(root);
                let is_distinctive = is_installed && entry.is_code() && entry.file.folder() != root;
                self.by_name.entry((syntax.family, name)).or_default().push(Named {
                    entry: index,
                    home,
                    is_distinctive,
                });
            }
        }
    }

    pub fn resolve(&self, from: &Entry, syntax: &Syntax, import: &str) -> Option<usize> {
        let folder = from.file.folder();
        let at = |folder: &str, path: &str| {
            self.by_path.get(&(syntax.family, join(folder, path)?.as_str())).copied()
        };
        let named = |name: &str| {
            let candidates = self.by_name.get(&(syntax.family, name))?;
            let near = |home| only(candidates.iter().filter(|it| it.home == home).map(|it| it.entry));
            let distinctive = || only(candidates.iter().map(|it| it.is_distinctive.then_some(it.entry)))?;
            ancestors(folder).find_map(near).or_else(distinctive)
        };
        let find = |path: &str| if path.starts_with('.') { at(folder, path) } else { named(path) };
        match (syntax.lookup, syntax.family) {
            (Lookup::Crate, _) => self.in_crate(from, syntax, import),
            (Lookup::Include { .. }, _) => at(folder, import).or_else(|| named(import)),
            (_, "js") => {
                // TypeScript imports `a.ts` as `a.js`.
                let is_js = |extension| {
                    Language::of_extension(extension)
                        .and_then(|it| it.syntax.as_ref())
                        .is_some_and(|it| it.family == "js")
                };
                let path =
                    import.rsplit_once('.').filter(|(_, it)| is_js(it)).map_or(import, |(stem, _)| stem);
                if path.starts_with('.') {
                    return at(folder, path);
                }
                let (package, rest) = self.js_package(folder, path)?;
                at(package, &format!("src/{rest}")).or_else(|| at(package, rest))
            }
            (_, "python") => {
                // A script sees the files beside it. The last part may be a name within a module.
                let beside = |path| (!self.python_packages.contains(folder)).then(|| at(folder, path))?;
                let paths = [import, split(import).0].into_iter().filter(|path| !path.is_empty());
                paths.into_iter().find_map(|path| find(path).or_else(|| beside(path)))
            }
            _ => find(import.trim_end_matches(".rb")),
        }
    }

    /// The folder of the package that `path` starts with, and the rest. `@/` is the importer's own.
    fn js_package<'p>(&self, folder: &'p str, path: &'p str) -> Option<(&str, &'p str)> {
        if let Some(rest) = path.strip_prefix("@/").or(path.strip_prefix("~/")) {
            return Some((ancestors(folder).find_map(|it| self.package_folders.get(it))?, rest));
        }
        let (name, folders) =
            ancestors(path).find_map(|name| Some((name, self.packages.get(&("js", name.into()))?)))?;
        Some((only(folders)?, &path[name.len()..]))
    }

    /// The file of the longest start of `import` that is a module.
    fn in_crate(&self, from: &Entry, syntax: &Syntax, import: &str) -> Option<usize> {
        let module = |path: &str| self.by_path.get(&(syntax.family, path)).copied();
        let own = module_path(from, syntax);
        let (first, rest) = import.split_once('/').unwrap_or((import, ""));
        let (base, rest) = match first {
            "crate" => {
                // A file in `bin` is a crate of its own.
                let mut above = ancestors(from.file.folder()).take_while(|it| split(it).1 != "bin");
                (above.find(|it| self.crate_roots.contains(it))?.to_owned(), rest)
            }
            "self" => (own.to_owned(), rest),
            "super" => {
                let rest = import.trim_start_matches("super/");
                (join(own, &"../".repeat((import.len() - rest.len()) / "super/".len()))?, rest)
            }
            _ if module(&join(own, first)?).is_some() => (own.to_owned(), import),
            _ => (join(only(self.packages.get(&("rust", first.into()))?)?, "src")?, rest),
        };
        ancestors(&join(&base, rest)?).take_while(|path| path.len() >= base.len()).find_map(module)
    }
}

/// The path by which a file is imported, from the project's root.
fn module_path<'a>(entry: &'a Entry, syntax: &Syntax) -> &'a str {
    let path = entry.file.path.as_str();
    let index = match syntax.lookup {
        Lookup::Module { index, .. } => index,
        Lookup::Crate => "mod lib main",
        _ => return path,
    };
    let stem = path.strip_suffix(entry.file.extension()).and_then(|it| it.strip_suffix('.')).unwrap_or(path);
    let (folder, name) = split(stem);
    if lists(index, name) { folder } else { stem }
}
