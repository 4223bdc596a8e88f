//! Tilts the map towards where the user works: that folder or package first, then what it uses and what
//! uses it.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use crate::index::file::ancestors;
use crate::index::graph::Graph;
use crate::index::project::Project;
use crate::index::role::Role;

/// What each of these multiplies a file's worth by. The folder's is enough to put its shortest names
/// before the longest elsewhere.
const FOLDER: f32 = 1000.0;
const OPEN_FILE: f32 = 50.0;
const PACKAGE: f32 = 25.0;
/// Files from this weight up pass some on along their edges.
const CORE: f32 = PACKAGE;
const USED: f32 = 8.0;
const USER: f32 = 4.0;
/// The rest of a package that is used, since imports lead only to its index.
const USED_PACKAGE: f32 = 4.0;
/// The files beside an open one that is in no package.
const BESIDE: f32 = 2.0;

/// Where the user works. Paths are from the root, with `/` between their parts.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Focus {
    /// The folder that the agent starts in, or else the current one.
    pub folder: Option<String>,
    /// The files that are open.
    pub files: Vec<String>,
}

impl Focus {
    /// The folder, unless it is the root.
    pub fn folder(&self) -> Option<&str> {
        self.folder.as_deref().map(|it| it.trim_matches('/')).filter(|it| !matches!(*it, "" | "."))
    }

    /// Whether the file or folder at `path` is in the folder.
    pub fn holds(&self, path: &str) -> bool {
        self.folder().is_some_and(|folder| ancestors(path).any(|it| it == folder))
    }

    /// The weight of each of the project's entries, from 1 up. `changed` are the branch's files.
    pub fn weights(&self, project: &Project, graph: &Graph, changed: &[String]) -> Vec<f32> {
        let entries = &project.entries;
        let mut weights = vec![1.0_f32; entries.len()];
        // A changed lock file or README says nothing of where the work is.
        let open = self.files.iter().chain(changed).filter_map(|path| project.find(path));
        let open: Vec<_> =
            open.filter(|&it| entries[it].language.is_some() && entries[it].role <= Role::Test).collect();
        if open.is_empty() && self.folder().is_none() {
            return weights;
        }
        let packages = project.manifests.iter().filter(|it| it.is_package && !it.folder.is_empty());
        let packages: FxHashSet<_> = packages.map(|it| it.folder.as_str()).collect();
        let package_of = |folder| ancestors(folder).find(|it| packages.contains(it));

        let mut trees: FxHashMap<&str, f32> = FxHashMap::default();
        for &index in &open {
            // With a folder to work in, files that are open elsewhere come after what it uses.
            let is_elsewhere = self.folder().is_some() && !self.holds(&entries[index].file.path);
            weights[index] = if is_elsewhere { USED } else { OPEN_FILE };
            let folder = entries[index].file.folder();
            let package = package_of(folder).filter(|_| !is_elsewhere);
            trees
                .extend(package.map(|it| (it, PACKAGE)).or((!folder.is_empty()).then_some((folder, BESIDE))));
        }
        if let Some(folder) = self.folder() {
            trees.extend(package_of(folder).map(|it| (it, PACKAGE)).into_iter().chain([(folder, FOLDER)]));
        }
        let raise = |weights: &mut [f32], trees: &FxHashMap<&str, f32>| {
            for (weight, entry) in weights.iter_mut().zip(entries) {
                *weight = ancestors(entry.file.folder())
                    .filter_map(|it| trees.get(it))
                    .fold(*weight, |a, b| a.max(*b));
            }
        };
        raise(&mut weights, &trees);

        let is_core: Vec<_> = weights.iter().map(|&weight| weight >= CORE).collect();
        let mut used_packages = FxHashMap::default();
        for (from, uses) in graph.uses.iter().enumerate() {
            for &to in uses.iter().filter(|&&to| is_core[from] != is_core[to]) {
                let (other, weight) = if is_core[from] { (to, USED) } else { (from, USER) };
                weights[other] = weights[other].max(weight);
                let package = package_of(entries[to].file.folder()).filter(|_| is_core[from]);
                used_packages.extend(package.map(|it| (it, USED_PACKAGE)));
            }
        }
        raise(&mut weights, &used_packages);
        weights
    }
}
