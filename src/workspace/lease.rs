//! One launch's hold on a project. Launches share F1's files, and the last to let go cleans up.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};

use super::artifacts::{Artifact, Mode};
use super::pointers::Pointers;
use super::store::Store;
use super::transaction::Transaction;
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
    /// The launch may change files that git would commit.
    visibly: AtomicBool,
}

#[derive(Debug, Default)]
pub struct Prepared {
    /// False if `.f1/` can't be used. Then nothing was written, and a notice or `git_would_see` says why.
    pub usable: bool,
    pub git_would_see: bool,
    /// The agent's instruction files lead to `.f1/`. If not, the launch must tell it.
    pub pointed: bool,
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
        let mut transaction = Transaction::open(&store, &root)?;
        let recovered = transaction.clean_up()?;
        let hold = Mutex::new(Some(transaction.turn.hold()?));
        Ok(Self { root, store, recovered, hold, outbox: Mutex::default(), visibly: AtomicBool::default() })
    }

    /// What [`Lease::acquire`] undid. Its `paths` are empty unless a launch had died.
    pub fn recovered(&self) -> &Cleanup {
        &self.recovered
    }

    /// Makes `.f1/` and points the agent at it. Only [`Mode::Memory`] may change a file that git would
    /// commit. After an error the project is as before the call.
    pub fn prepare(&self, mode: Mode, pointers: &Pointers) -> Result<Prepared> {
        let visibly = mode == Mode::Memory;
        self.visibly.store(visibly, Ordering::Relaxed);
        let mut prepared = Prepared::default();
        self.all_or_nothing(|transaction| {
            transaction.optional(|this| {
                prepared.usable = this.set_up_folder(mode)?;
                prepared.git_would_see = !prepared.usable;
                Ok(())
            })?;
            if !prepared.usable {
                return transaction.roll_back();
            }
            prepared.pointed = transaction.point(pointers, visibly)?;
            Ok(())
        })?;
        Ok(Prepared { notices: locked(&self.outbox).take_untold(), ..prepared })
    }

    /// Writes one of F1's files unless it is unchanged, and returns its path relative to the root.
    pub fn write(&self, artifact: Artifact, content: &str) -> Result<String> {
        self.all_or_nothing(|this| {
            this.write_artifact(artifact, content, self.visibly.load(Ordering::Relaxed))
        })
    }

    fn all_or_nothing<T>(&self, work: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        let hold = locked(&self.hold);
        ensure!(hold.is_some(), "F1 has already cleaned up after this launch.");
        let mut transaction = Transaction::open(&self.store, &self.root).map_err(notice::finish)?;
        let outcome = work(&mut transaction);
        if outcome.is_err() {
            // What can't be undone now stays in the journal, for the release.
            let _ = transaction.roll_back();
        }
        locked(&self.outbox).add(transaction.notices);
        outcome.map_err(notice::finish)
    }

    /// Lets go. The last holder undoes everything; a second call does nothing.
    pub fn release(&self) -> Cleanup {
        let Some(hold) = locked(&self.hold).take() else {
            return Cleanup { root: self.root.clone(), ..Cleanup::default() };
        };
        // Letting go only inside the turn keeps others from taking this launch for a dead one.
        let transaction = Transaction::open(&self.store, &self.root);
        drop(hold);
        let mut cleanup = match transaction.and_then(|mut transaction| transaction.clean_up()) {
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
