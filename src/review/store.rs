//! The snapshots' place in the state folder, for the owner only.
//!
//! ```text
//! <state>/review/1/           the number is the format; another format gets a folder of its own
//!     lock                    shared by whoever works here; exclusive while old snapshots are dropped
//!     objects/ab/cdef…        the bytes of a file, named by their id; all projects share them
//!     editors/<token>         locked for as long as a Neovim with sessions lives
//!     projects/<hash of the root>/
//!         lock                exclusive, while these two change
//!         history, table      an XXH3 checksum, then `History` or `Table` as postcard writes it
//! ```
//!
//! Every file is replaced whole, and an object is there before anything names it, so a process may be
//! killed at any moment. Nothing waits for the disk: what a power cut has damaged counts as missing.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use super::version::Id;
use crate::base::lock::Lock;
use crate::base::task::Cancel;
use crate::base::{disk, safe};

pub const HISTORY: &str = "history";
pub const TABLE: &str = "table";

/// The first snapshot of a very large project takes seconds. Only a suspended Neovim takes this long.
const LOCK_PATIENCE: Duration = Duration::from_secs(60);
const LOCK_RETRY: Duration = Duration::from_millis(2);

#[derive(Clone)]
pub struct Store(PathBuf);

impl Store {
    pub fn new(state_dir: &Path) -> Self {
        Self(state_dir.join("review").join("1"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// `root` is canonical.
    pub fn project(&self, root: &Path) -> PathBuf {
        self.path("projects").join(format!("{:016x}", xxh3_64(root.as_os_str().as_encoded_bytes())))
    }

    /// Nothing is dropped from the store while this lock lasts.
    pub fn share(&self, cancel: &Cancel) -> Result<Lock> {
        wait_for(&self.0, Lock::try_shared, cancel)
    }

    pub fn own(&self, cancel: &Cancel) -> Result<Lock> {
        own(&self.0, cancel)
    }

    fn object(&self, id: Id) -> PathBuf {
        let name = id.to_string();
        self.path("objects").join(&name[..2]).join(&name[2..])
    }

    pub fn has(&self, id: Id, size: u64) -> bool {
        self.object(id).metadata().is_ok_and(|object| object.len() == size)
    }

    /// `id` is that of `bytes`.
    pub fn put(&self, id: Id, bytes: &[u8]) -> Result<()> {
        if self.has(id, bytes.len() as u64) { Ok(()) } else { write(&self.object(id), bytes) }
    }

    pub fn get(&self, id: Id) -> Option<Vec<u8>> {
        fs::read(self.object(id)).ok().filter(|bytes| Id::of(bytes) == id)
    }

    /// A token that [`Store::is_live`] until the lock is dropped or the process dies.
    pub fn announce(&self) -> Result<(u64, Lock)> {
        let token = RandomState::new().hash_one(&self.0);
        let lock = disk::create_private_folder(&self.path("editors"))
            .and_then(|()| Lock::try_exclusive(&self.editor(token)));
        lock.ok().flatten().map(|lock| (token, lock)).with_context(|| cannot_write(&self.0))
    }

    pub fn is_live(&self, token: u64) -> bool {
        is_locked(&self.editor(token))
    }

    fn editor(&self, token: u64) -> PathBuf {
        self.path("editors").join(format!("{token:016x}"))
    }
}

pub fn is_locked(path: &Path) -> bool {
    safe::is_present(path) && matches!(Lock::try_shared(path), Ok(None))
}

/// The sole right to `folder`.
pub fn own(folder: &Path, cancel: &Cancel) -> Result<Lock> {
    wait_for(folder, Lock::try_exclusive, cancel)
}

fn wait_for(folder: &Path, take: fn(&Path) -> io::Result<Option<Lock>>, cancel: &Cancel) -> Result<Lock> {
    disk::create_private_folder(folder).with_context(|| cannot_write(folder))?;
    let (path, started) = (folder.join("lock"), Instant::now());
    loop {
        cancel.check()?;
        if let Some(lock) = take(&path).with_context(|| cannot_write(folder))? {
            return Ok(lock);
        }
        ensure!(started.elapsed() < LOCK_PATIENCE, "Another Neovim keeps {} locked", path.display());
        std::thread::sleep(LOCK_RETRY);
    }
}

/// `None` if the record is missing or damaged.
pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = safe::read(path, u32::MAX.into())?.unwrap_or_default();
    let sound = bytes.split_first_chunk().filter(|(sum, record)| **sum == xxh3_64(record).to_le_bytes());
    Ok(sound.and_then(|(_, record)| postcard::from_bytes(record).ok()))
}

pub fn save(path: &Path, record: &impl Serialize) -> Result<()> {
    let record = postcard::to_stdvec(record)?;
    write(path, &[&xxh3_64(&record).to_le_bytes(), &record[..]].concat())
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    disk::write_private(path, bytes).with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("F1 cannot keep snapshots in {}", path.display())
}
