//! One project's place in the state folder, and the locks that its launches share.
//!
//! ```text
//! <state>/workspaces/<hash of the root>/    owner-only; gone with the last launch
//!     turn            locked by whoever reads or changes anything here or in the project
//!     holders         locked, shared, by every live launch
//!     journal.json    see `journal`
//!     rewrite.json    see `rewrite`
//! <state>/kept/       a user's file that could not be put back over newer text; never deleted
//! ```
//!
//! The operating system drops a dead process's locks, so "nobody holds `holders`" is a fact and
//! not a guess from process ids.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::base::disk::{self, Access, Staged};
use crate::base::lock::Lock;
use crate::base::safe;

pub const JOURNAL: &str = "journal.json";
pub const REWRITE: &str = "rewrite.json";
const WORKSPACES: &str = "workspaces";
const TURN: &str = "turn";
const HOLDERS: &str = "holders";
const TEMP: &str = "temp";

/// A turn takes milliseconds. Only a suspended Neovim keeps one this long.
const TURN_PATIENCE: Duration = Duration::from_secs(10);
const TURN_RETRY: Duration = Duration::from_millis(1);
/// Taking a turn also fails while the one before it is removing the folder.
const TURN_FAILURES: usize = 50;

#[derive(Clone)]
pub struct Store {
    state_dir: PathBuf,
    folder: PathBuf,
}

impl Store {
    /// `root` is canonical.
    pub fn of(state_dir: &Path, root: &Path) -> Self {
        // The name must be the same in every release, which std's hashes don't promise.
        let hash = xxhash_rust::xxh3::xxh3_64(root.as_os_str().as_encoded_bytes());
        Self {
            state_dir: state_dir.to_owned(),
            folder: state_dir.join(WORKSPACES).join(format!("{hash:016x}")),
        }
    }

    /// A store whose turn guards `file`, which several projects change.
    pub fn for_shared_file(&self, file: &Path) -> Self {
        Self::of(&self.state_dir, file)
    }

    pub fn all(state_dir: &Path) -> Vec<Self> {
        let entries = fs::read_dir(state_dir.join(WORKSPACES)).into_iter().flatten().flatten();
        let mut folders: Vec<_> = entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
        folders.sort();
        folders.into_iter().map(|folder| Self { state_dir: state_dir.to_owned(), folder }).collect()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Waits until no other launch is working on this project.
    pub fn turn(&self) -> Result<Turn> {
        let (started, mut failures) = (Instant::now(), 0);
        loop {
            match disk::create_private_folder(&self.folder)
                .and_then(|()| Lock::try_exclusive(&self.path(TURN)))
            {
                Ok(Some(lock)) => return Ok(Turn { store: self.clone(), _lock: lock }),
                Ok(None) => {}
                Err(_) if failures < TURN_FAILURES => failures += 1,
                Err(error) => return Err(error).with_context(|| cannot_write(&self.folder)),
            }
            let lock = self.path(TURN);
            ensure!(started.elapsed() < TURN_PATIENCE, "Another Neovim keeps {} locked", lock.display());
            std::thread::sleep(TURN_RETRY);
        }
    }
}

/// The sole right to a project and its store, until dropped.
pub struct Turn {
    pub store: Store,
    _lock: Lock,
}

impl Turn {
    /// Counts as a live launch while the lock lasts.
    pub fn hold(&self) -> Result<Lock> {
        let path = self.store.path(HOLDERS);
        Lock::shared(&path).with_context(|| cannot_write(&path))
    }

    pub fn has_holders(&self) -> Result<bool> {
        let path = self.store.path(HOLDERS);
        Ok(safe::is_present(&path)
            && Lock::try_exclusive(&path).with_context(|| cannot_write(&path))?.is_none())
    }

    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.store.path(name);
        match fs::read(&path) {
            Err(error) if safe::is_absence(&error) => Ok(None),
            other => other.map(Some).with_context(|| format!("F1 cannot read {}", path.display())),
        }
    }

    /// When this returns, the record outlasts a power cut.
    pub fn save(&self, name: &str, record: &impl Serialize) -> Result<()> {
        self.save_bytes(name, &serde_json::to_vec(record)?)
    }

    pub fn save_bytes(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.store.path(name);
        self.put(&path, bytes)
            .and_then(|()| disk::sync_folder(&self.store.folder))
            .with_context(|| cannot_write(&path))
    }

    /// Like [`Turn::save`] in half the time, but a power cut may bring back the version before, until
    /// the next `save`.
    pub fn update(&self, name: &str, record: &impl Serialize) -> Result<()> {
        let path = self.store.path(name);
        self.put(&path, &serde_json::to_vec(record)?).with_context(|| cannot_write(&path))
    }

    fn put(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        Staged::new(&self.store.path(TEMP), bytes, Access::OwnerOnly, SystemTime::now())?
            .synced()?
            .rename(path)
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let path = self.store.path(name);
        disk::remove_file(&path).map(drop).with_context(|| cannot_write(&path))
    }

    /// Saves the earlier self of the user's `file` for good, and returns where.
    pub fn keep(&self, file: &Path, bytes: &[u8]) -> Result<PathBuf> {
        let folder = self.store.state_dir.join("kept");
        let name = file.file_name().unwrap_or_default().display();
        let path = (1..).map(|n| folder.join(format!("{n}-{name}"))).find(|path| !safe::is_present(path));
        let path = path.context("no free name")?;
        disk::create_private_folder(&folder)
            .and_then(|()| self.put(&path, bytes))
            .with_context(|| cannot_write(&path))?;
        Ok(path)
    }
}

impl Drop for Turn {
    /// A store with no journal and no launch goes. What fails here, the next turn does.
    fn drop(&mut self) {
        if !safe::is_present(&self.store.path(JOURNAL)) && matches!(self.has_holders(), Ok(false)) {
            for name in [TEMP, REWRITE, HOLDERS, TURN] {
                let _ = self.remove(name);
            }
            let _ = disk::remove_empty_folder(&self.store.folder);
        }
    }
}

pub fn cannot_write(path: &Path) -> String {
    format!("F1 cannot write {}", path.display())
}
