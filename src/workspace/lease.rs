//! One launch's hold on a project. Launches share F1's files, and the last to let go cleans up.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};

use super::artifacts::{Artifact, Mode};
use super::pointers::Pointers;
use super::project::Project;
use super::store::Store;
use super::undo::Cleanup;
use crate::base::lock::Lock;
use crate::base::notice::{self, Notice, Outbox};

/// May be shared between threads. Dropping it releases it.
pub struct Lease {
    root: PathBuf,
    store: Store,
    recovered: Cleanup,
    /// `None` once released. Held through each call, so no write can land after the release.
    hold: Mutex<Option<Lock>>,
    /// A write has no notices of its own to return, so they wait for the next call that does.
    outbox: Mutex<Outbox>,
}

#[derive(Debug)]
pub struct Prepared {
    /// False if `.f1/` can't be used. Then nothing was written, and a notice says why.
    pub usable: bool,
    pub notices: Vec<Notice>,
}

impl Lease {
    /// Joins the launches in `root`, after undoing what dead ones left. Adds nothing to the project.
    pub fn acquire(state_dir: &Path, root: &Path) -> Result<Self> {
        Self::join(state_dir, root).map_err(notice::finish)
    }

    fn join(state_dir: &Path, root: &Path) -> Result<Self> {
        let root = dunce::canonicalize(root).with_context(|| format!("F1 cannot open {}", root.display()))?;
        let home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
        let why = "where instruction files would reach every project, so F1 writes nothing there";
        ensure!(root.parent().is_some(), "{} is the root of the filesystem, {why}", root.display());
        ensure!(home.as_ref() != Some(&root), "{} is your home folder, {why}", root.display());

        let store = Store::of(state_dir, &root);
        let mut project = Project::open(&store, &root)?;
        let recovered = project.clean_up()?;
        let hold = Mutex::new(Some(project.turn.hold()?));
        Ok(Self { root, store, recovered, hold, outbox: Mutex::default() })
    }

    /// What [`Lease::acquire`] undid. Its `paths` are empty unless a launch had died.
    pub fn recovered(&self) -> &Cleanup {
        &self.recovered
    }

    /// Makes `.f1/` and points the agent at it. After an error the project is as before the call.
    pub fn prepare(&self, mode: Mode, pointers: &Pointers) -> Result<Prepared> {
        let usable = self.all_or_nothing(|project| {
            let usable = project.optional(|project| project.set_up_folder(mode))?;
            if usable {
                project.point(pointers)?
            } else {
                project.roll_back()?
            }
            Ok(usable)
        })?;
        Ok(Prepared { usable, notices: locked(&self.outbox).take_untold() })
    }

    /// Writes one of F1's files unless it is unchanged, and returns its path relative to the root.
    pub fn write(&self, artifact: Artifact, content: &str) -> Result<String> {
        self.all_or_nothing(|project| project.write_artifact(artifact, content))
    }

    fn all_or_nothing<T>(&self, work: impl FnOnce(&mut Project) -> Result<T>) -> Result<T> {
        let hold = locked(&self.hold);
        ensure!(hold.is_some(), "F1 has already cleaned up after this launch.");
        let mut project = Project::open(&self.store, &self.root).map_err(notice::finish)?;
        let outcome = work(&mut project);
        if outcome.is_err() {
            // What can't be undone now stays in the journal, for the release.
            let _ = project.roll_back();
        }
        locked(&self.outbox).add(project.notices);
        outcome.map_err(notice::finish)
    }

    /// Lets go. The last holder undoes everything; a second call does nothing.
    pub fn release(&self) -> Cleanup {
        let Some(hold) = locked(&self.hold).take() else {
            return Cleanup { root: self.root.clone(), ..Cleanup::default() };
        };
        // Letting go only inside the turn keeps others from taking this launch for a dead one.
        let project = Project::open(&self.store, &self.root);
        drop(hold);
        let mut cleanup = match project.and_then(|mut project| project.clean_up()) {
            Ok(cleanup) => cleanup,
            Err(error) => return Cleanup::failed(&self.root, &error),
        };
        cleanup.notices.extend(locked(&self.outbox).take_untold());
        cleanup
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.release();
    }
}

/// A panic in one call must not prevent the cleanup: the truth is on the disk, not behind these locks.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
