//! Looks through the state folder for the projects that have a journal.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::journal::Header;
use super::store::{JOURNAL, Store};
use super::transaction::{self, Transaction};
use super::undo::Cleanup;
use crate::base::notice::{self, Notice};

/// How long a journal waits for a project that is missing, since its drive may only be unplugged.
const MISSING_PATIENCE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// F1's changes that are in one project now.
#[derive(Debug)]
pub struct Pending {
    pub root: PathBuf,
    /// A running launch will clean up. Otherwise [`recover`] does.
    pub live: bool,
    /// Absolute and sorted.
    pub paths: Vec<PathBuf>,
    /// Why the journal can't be read.
    pub notices: Vec<Notice>,
}

/// Cleans up every project whose launches are all dead. Lists those with something to tell.
pub fn recover(state_dir: &Path) -> Vec<Cleanup> {
    let cleanups = Store::all(state_dir).into_iter().filter_map(|store| {
        recover_one(&store).unwrap_or_else(|error| Some(Cleanup::failed(&root_for_message(&store), &error)))
    });
    cleanups.filter(|cleanup| !cleanup.paths.is_empty() || !cleanup.notices.is_empty()).collect()
}

fn recover_one(store: &Store) -> Result<Option<Cleanup>> {
    let turn = store.turn()?;
    if turn.has_holders()? {
        return Ok(None);
    }
    let Some(journal) = transaction::load(&turn)? else { return Ok(None) };
    let age = store.path(JOURNAL).metadata()?.modified()?.elapsed().unwrap_or_default();
    if !journal.root.exists() && age < MISSING_PATIENCE {
        return Ok(None);
    }
    Transaction::resume(turn, journal)?.clean_up().map(Some)
}

/// Lists what is in place, and changes no project.
pub fn pending(state_dir: &Path) -> Vec<Pending> {
    let look = |store: &Store| -> Result<Option<Pending>> {
        let turn = store.turn()?;
        let live = turn.has_holders()?;
        let journal = transaction::load(&turn)?.filter(|journal| journal.root.exists());
        Ok(journal.map(|journal| Pending {
            paths: journal.paths(),
            root: journal.root,
            live,
            notices: Vec::new(),
        }))
    };
    let all = Store::all(state_dir).into_iter().filter_map(|store| {
        look(&store).unwrap_or_else(|error| {
            let notices = vec![notice::sentence(&error)];
            Some(Pending { root: root_for_message(&store), live: false, paths: Vec::new(), notices })
        })
    });
    all.collect()
}

/// The project of a journal that can't be used, or failing that the journal itself.
fn root_for_message(store: &Store) -> PathBuf {
    let file = store.path(JOURNAL);
    let header = std::fs::read(&file).ok().and_then(|json| serde_json::from_slice::<Header>(&json).ok());
    header.map_or(file, |header| header.root)
}
