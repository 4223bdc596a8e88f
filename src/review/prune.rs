//! Drops old sessions, and the snapshots that only they needed.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::history::History;
use super::ledger::Table;
use super::store::{self, HISTORY, Store, TABLE};
use super::version::Id;
use crate::base::task::Cancel;
use crate::base::{disk, notice};
use crate::workspace;

#[derive(Clone, Copy)]
pub struct Limits {
    /// Since a session was last used.
    pub age: Duration,
    pub bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { age: Duration::from_secs(30 * 24 * 60 * 60), bytes: 1 << 30 }
    }
}

struct Project {
    folder: PathBuf,
    history: History,
    in_table: Vec<Id>,
    /// Of the history and the table.
    bytes: u64,
    is_thinned: bool,
}

/// What is to stay.
struct Plan {
    projects: Vec<Project>,
    garbage: Vec<PathBuf>,
}

/// Sessions go oldest first until the rest is within `limits`. Those of a live Neovim always stay.
pub fn prune(state_dir: &Path, limits: Limits, cancel: &Cancel) -> Result<()> {
    let store = Store::new(state_dir);
    let prune = || {
        // Mostly there is nothing to do, and then no snapshot has had to wait.
        let first = Plan::new(&store, limits)?;
        for project in first.projects.iter().filter(|project| !project.history.root.is_empty()) {
            let _ = workspace::settle_replacement(state_dir, &super::version::path_of(&project.history.root));
        }
        if first.garbage.is_empty() && !first.projects.iter().any(|project| project.is_thinned) {
            return Ok(());
        }
        let _lock = store.own(cancel)?;
        Plan::new(&store, limits)?.carry_out()
    };
    prune().map_err(notice::finish)
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn size_of(file: &Path) -> u64 {
    file.metadata().map_or(0, |file| file.len())
}

impl Project {
    fn load(folder: PathBuf) -> Result<Self> {
        let history = store::load(&folder.join(HISTORY))?.unwrap_or_default();
        let table: Table = store::load(&folder.join(TABLE))?.unwrap_or_default();
        let in_table = table.files.values().map(|known| known.version.id).collect();
        let bytes = children(&folder).map(|file| size_of(&file)).sum();
        Ok(Self { folder, history, in_table, bytes, is_thinned: false })
    }

    /// A file's last version counts even beyond the horizon, since it overrules the table.
    fn needs(&self) -> impl Iterator<Item = Id> {
        let (horizon, steps) = (self.history.horizon(), || self.history.steps.values());
        let reviewable = steps().flatten().filter(move |step| step.tick > horizon);
        let last = steps().filter_map(|steps| steps.last()?.after);
        let versions = reviewable.flat_map(|step| [step.before, step.after]).flatten().chain(last);
        versions.map(|version| version.id).chain(self.in_table.iter().copied())
    }
}

impl Plan {
    fn new(store: &Store, limits: Limits) -> Result<Self> {
        let mut projects =
            children(&store.path("projects")).map(Project::load).collect::<Result<Vec<_>>>()?;
        let mut garbage: Vec<PathBuf> =
            children(&store.path("editors")).filter(|it| !store::is_locked(it)).collect();
        let mut objects: FxHashMap<Id, (PathBuf, u64)> = FxHashMap::default();
        for file in children(&store.path("objects")).flat_map(|folder| children(&folder)) {
            let name: String = file
                .iter()
                .rev()
                .take(2)
                .fold(String::new(), |rest, part| format!("{}{rest}", part.display()));
            match Id::parse(&name) {
                Some(id) => drop(objects.insert(id, (file.clone(), size_of(&file)))),
                None => garbage.push(file),
            }
        }

        let mut idle: Vec<(SystemTime, usize, String)> = Vec::new();
        for (index, project) in projects.iter().enumerate() {
            let sessions =
                project.history.sessions.iter().filter(|(_, session)| !store.is_live(session.editor));
            idle.extend(sessions.map(|(id, session)| (session.used, index, id.clone())));
        }
        idle.sort();
        let needed = |projects: &[Project]| -> (FxHashSet<Id>, u64) {
            let kept = || projects.iter().filter(|project| !project.history.sessions.is_empty());
            let ids: FxHashSet<Id> =
                kept().flat_map(Project::needs).filter(|id| objects.contains_key(id)).collect();
            let bytes = ids.iter().map(|id| objects[id].1).chain(kept().map(|project| project.bytes)).sum();
            (ids, bytes)
        };
        for (used, index, id) in idle {
            if used.elapsed().unwrap_or_default() < limits.age && needed(&projects).1 <= limits.bytes {
                break;
            }
            projects[index].history.sessions.remove(&id);
            projects[index].is_thinned = true;
        }

        let ids = needed(&projects).0;
        garbage.extend(objects.iter().filter(|(id, _)| !ids.contains(id)).map(|(_, (file, _))| file.clone()));
        for project in &mut projects {
            project.is_thinned |= project.history.sessions.is_empty();
            let is_stray = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "tmp");
            garbage.extend(children(&project.folder).filter(is_stray));
        }
        Ok(Self { projects, garbage })
    }

    /// The histories go first, so that none is left naming an object that is gone.
    fn carry_out(self) -> Result<()> {
        for project in self.projects.iter().filter(|project| project.is_thinned) {
            if project.history.sessions.is_empty() {
                fs::remove_dir_all(&project.folder)?;
            } else {
                store::save(&project.folder.join(HISTORY), &project.history)?;
            }
        }
        self.garbage.iter().try_for_each(|file| Ok(disk::remove_file(file).map(drop)?))
    }
}
