//! Sorts the project's files and packages into the tables in which each family of languages finds its imports.

use rustc_hash::FxHashMap;

use crate::index::deadline::{Deadline, Step};
use crate::index::file::{File, split};
use crate::index::project::Project;
use crate::index::syntax::{ByPath, ImportName, Lookup, Modules, lists};

pub type Families<'a> = FxHashMap<&'static str, Modules<'a>>;

pub fn families<'a>(project: &'a Project, deadline: &Deadline) -> Families<'a> {
    let mut families = Families::default();
    let mut found = Vec::new();
    for (index, entry) in project.entries.iter().enumerate() {
        let Some(syntax) = entry.syntax() else { continue };
        let modules = families.entry(syntax.family).or_insert_with(|| with_packages(project, syntax.family));
        let Lookup::Path(lookup) = syntax.lookup else { continue };
        let path = module_path(&entry.file, lookup);
        modules.files.insert(&entry.file.path, index);
        if path == entry.file.folder() {
            modules.folder_modules.insert(path);
        }
        // Of two files for one module, such as `lib.rs` and `main.rs`, the first by name is the one imported.
        if *modules.modules.entry(path).or_insert(index) == index && !path.is_empty() {
            found.push((index, syntax.family, path, lookup));
        }
    }
    for (index, family, path, lookup) in found.into_iter().take_while(|_| !deadline.passed(Step::Graph)) {
        let modules = families.entry(family).or_default();
        for name in (lookup.names)(modules, path) {
            let is_distinctive = name.is_distinctive && project.entries[index].is_code();
            modules.names.entry(name.name).or_default().push((ImportName { is_distinctive, ..name }, index));
        }
    }
    families
}

fn with_packages<'a>(project: &'a Project, family: &str) -> Modules<'a> {
    let mut modules = Modules::default();
    for manifest in &project.manifests {
        let (folder, name) = (manifest.folder.as_str(), manifest.name.as_deref());
        modules.package_folders.extend(manifest.is_package.then_some(folder));
        if manifest.family != family {
            continue;
        }
        modules.aliases.entry(folder).or_default().extend(&manifest.aliases);
        if let Some(name) = name.filter(|_| manifest.is_package) {
            modules.package_names.insert(folder, name);
            if manifest.is_member || folder.is_empty() {
                modules.packages.entry(name).or_default().push(folder);
            }
        }
    }
    modules
}

/// The path by which a file is imported, from the project's root.
fn module_path(file: &File, lookup: ByPath) -> &str {
    let Some(index) = lookup.index else { return &file.path };
    let stem = file.path.strip_suffix(file.extension()).and_then(|it| it.strip_suffix('.'));
    let stem = stem.unwrap_or(&file.path);
    let (folder, name) = split(stem);
    if lists(index, name) { folder } else { stem }
}
