//! The files of one family of languages, as its imports may name them.
//!
//! Paths are from the project's root, and a file is known by its place among the project's entries.

use rustc_hash::{FxHashMap, FxHashSet};

use super::words::lists;
use crate::index::file::{ancestors, join, split};

#[derive(Default)]
pub struct Modules<'a> {
    /// By the path of the file, and by that of its module.
    pub files: FxHashMap<&'a str, usize>,
    pub modules: FxHashMap<&'a str, usize>,
    /// The modules that are folders, with a file that stands for them.
    pub folder_modules: FxHashSet<&'a str>,
    pub names: FxHashMap<&'a str, Vec<(ImportName<'a>, usize)>>,
    /// The folders of the project's own packages, by their names.
    pub packages: FxHashMap<&'a str, Vec<&'a str>>,
    /// The name, which may be empty, of the family's package in a folder.
    pub package_names: FxHashMap<&'a str, &'a str>,
    /// The folders of all packages, of any family.
    pub package_folders: FxHashSet<&'a str>,
    /// By the folder in which they hold.
    pub aliases: FxHashMap<&'a str, Vec<&'a Alias>>,
}

/// A name by which a module is imported from other folders.
pub struct ImportName<'a> {
    pub name: &'a str,
    /// The part of the project that knows the module by this name.
    pub home: &'a str,
    /// Whether the name can be trusted from outside `home` too, if no other module has it.
    pub is_distinctive: bool,
}

/// A manifest's word that imports of one form lead to certain paths. Each may have one `*`.
#[derive(Clone)]
pub struct Alias {
    pub pattern: String,
    pub targets: Vec<String>,
}

impl Modules<'_> {
    pub fn file(&self, folder: &str, path: &str) -> Option<usize> {
        self.files.get(join(folder, path)?.as_str()).copied()
    }

    pub fn module(&self, folder: &str, path: &str) -> Option<usize> {
        self.modules.get(join(folder, path)?.as_str()).copied()
    }

    /// The module that `name` means in `folder`: the nearest, or else the only one.
    pub fn named(&self, folder: &str, name: &str) -> Option<usize> {
        let candidates = self.names.get(name)?;
        let near = |home| only(candidates.iter().filter(|(it, _)| it.home == home).map(|(_, file)| *file));
        let distinctive = || only(candidates.iter().map(|(it, file)| it.is_distinctive.then_some(*file)))?;
        ancestors(folder).find_map(near).or_else(distinctive)
    }

    /// The module at `import` from `folder` if that starts with a dot, or else the one so named.
    pub fn relative_or_named(&self, folder: &str, import: &str) -> Option<usize> {
        if import.starts_with('.') { self.module(folder, import) } else { self.named(folder, import) }
    }

    /// The folder of the package called `name`.
    pub fn package(&self, name: &str) -> Option<&str> {
        only(self.packages.get(name)?).copied()
    }

    /// The folder and the name of the family's package that holds `folder`.
    pub fn package_above<'f>(&self, folder: &'f str) -> Option<(&'f str, &str)> {
        ancestors(folder).find_map(|above| Some((above, *self.package_names.get(above)?)))
    }

    /// The paths that the aliases in force in `folder` give `import`: the nearest and longest alias first.
    pub fn aliased<'s>(&'s self, folder: &'s str, import: &'s str) -> impl Iterator<Item = String> + 's {
        let aliases = ancestors(folder).filter_map(|above| self.aliases.get(above)).flatten();
        let matches = aliases.filter_map(move |alias| match alias.pattern.split_once('*') {
            Some((start, end)) => Some((alias, import.strip_prefix(start)?.strip_suffix(end)?)),
            None => (alias.pattern == import).then_some((alias, "")),
        });
        matches.flat_map(|(alias, rest)| alias.targets.iter().map(move |it| it.replacen('*', rest, 1)))
    }

    /// The names of the module at `path` as seen from the project's root, from a package's, and from
    /// each folder above it that `roots` lists.
    pub fn names_from<'p>(&self, path: &'p str, roots: &str) -> Vec<ImportName<'p>> {
        let name = |root: &'p str| {
            let (name, is_listed) = (path[root.len()..].trim_start_matches('/'), lists(roots, split(root).1));
            let is_installed = is_listed || self.package_folders.contains(root);
            let home = if is_listed { split(root).0 } else { root };
            // A name without a folder may well be that of a library.
            let is_distinctive = is_installed && (name.contains('/') || self.folder_modules.contains(path));
            (is_installed || root.is_empty()).then_some(ImportName { name, home, is_distinctive })
        };
        ancestors(split(path).0).filter_map(name).collect()
    }
}

/// The item of `items`, if all are the same.
pub fn only<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Option<T> {
    let mut items = items.into_iter();
    let first = items.next()?;
    items.all(|other| other == first).then_some(first)
}
