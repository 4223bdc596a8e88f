//! The project map: what a project is and where its code lives, within a budget of tokens.
//!
//! A build runs one way. The index's `project` gathers the facts, its `graph` ties the files together,
//! `focus` and `rank` weigh them, and `render` writes what fits.
//! It reads the project and never writes in it.

mod focus;
mod output;
mod rank;
mod render;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use crate::base::task::Cancel;
use crate::base::workers::{self, Priority};
use crate::index::access::Deny;
use crate::index::deadline::Deadline;
use crate::index::graph::Graph;
pub use crate::index::languages::Language;
use crate::index::project::Project;
use crate::index::scope::Scope;
use crate::index::store::{Index, canonical};
pub use focus::Focus;
pub use output::{Link, Map};

#[derive(Clone, Debug)]
pub struct Request {
    pub root: PathBuf,
    pub cache_dir: PathBuf,
    /// The most that the map may take, at four bytes a token.
    pub tokens: usize,
    /// Names of folders to skip, beside those that are always skipped.
    pub ignore_dirs: Vec<String>,
    /// Patterns in the syntax of `.gitignore` for the files that the agent may not read.
    pub deny: Vec<String>,
    /// Files at the root that agents read unasked, and that F1 may add to while a map is being built.
    pub unlisted: Vec<String>,
    pub focus: Focus,
    /// How long the caller will wait for a map, which may then be partial. `None` waits for all of it.
    pub patience: Option<Duration>,
}

/// Blocks until the map is ready. Builds may run side by side, in one process or in several.
pub fn build(request: &Request, cancel: &Cancel) -> Result<Map> {
    let deadline = Deadline::new(request.patience, cancel);
    let index = Index::of(&request.root, &request.cache_dir, &request.ignore_dirs)?;
    workers::run(Priority::Normal, || {
        let Request { focus, tokens, .. } = request;
        let is_urgent = |path: &str| focus.holds(path) || focus.files.iter().any(|file| file == path);
        let project =
            Project::of(&index, &Deny::new(&request.deny), &request.unlisted, is_urgent, &deadline)?;
        cancel.check()?;
        // Asking git takes as long as the rest of a small map, in which every name fits anyway.
        let changed = || {
            if render::has_room_for_all(&project, *tokens) { Vec::new() } else { index.changed(&deadline) }
        };
        let (graph, changed) = rayon::join(|| Graph::new(&project, &deadline), changed);
        let weights = focus.weights(&project, &graph, &changed);
        let map = render::render(&project, &graph, focus, &weights, *tokens, &deadline);
        cancel.check()?;
        Ok(map)
    })?
}

/// The project's files, relative to `root` and sorted.
pub fn files(root: &Path, ignore_dirs: &[String], cancel: &Cancel) -> Result<Vec<PathBuf>> {
    let root = canonical(root)?;
    let files = workers::run(Priority::Normal, || {
        Scope::list(&root, ignore_dirs, &Deadline::new(None, cancel)).files(&root)
    })?;
    cancel.check()?;
    Ok(files.into_iter().map(|file| file.native).collect())
}
