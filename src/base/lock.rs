//! Locks between processes. The operating system drops a dead process's locks.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

use same_file::Handle;

use super::disk::{self, Access};

/// A lock on a file, until dropped.
pub struct Lock(File);

impl Lock {
    fn open(path: &Path) -> io::Result<File> {
        disk::options(Access::OwnerOnly).create(true).open(path)
    }

    /// Waits until nobody has it exclusively.
    pub fn shared(path: &Path) -> io::Result<Self> {
        let file = Self::open(path)?;
        file.lock_shared().map(|()| Self(file))
    }

    /// `None` if someone else has it, or if its last owner has just deleted it.
    pub fn try_exclusive(path: &Path) -> io::Result<Option<Self>> {
        Self::attempt(path, File::try_lock)
    }

    /// `None` if someone has it exclusively.
    pub fn try_shared(path: &Path) -> io::Result<Option<Self>> {
        Self::attempt(path, File::try_lock_shared)
    }

    fn attempt(path: &Path, lock: fn(&File) -> Result<(), TryLockError>) -> io::Result<Option<Self>> {
        let file = Self::open(path)?;
        match lock(&file) {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(error),
        }
        let lock = Self(file);
        let locked = Handle::from_file(lock.0.try_clone()?)?;
        Ok(Handle::from_path(path).is_ok_and(|named| named == locked).then_some(lock))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child, between fork and exec, has a copy of the file.
        let _ = self.0.unlock();
    }
}
