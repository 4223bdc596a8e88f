//! The project as it would be after cleanup, for a reader that must not see F1's own changes.

use std::path::{Path, PathBuf};

use anyhow::Result;
use memchr::memmem;

use super::artifacts::NAMES;
use super::journal::TEMP_SUFFIX;
use super::store::Store;
use super::transaction;
use super::undo::{MAX_UNDO_BYTES, Undone};
use super::wording::MARK;
use crate::base::safe;

pub struct View {
    root: PathBuf,
    store: Store,
}

impl View {
    /// `root` is canonical.
    pub fn new(state_dir: &Path, root: &Path) -> Self {
        Self { root: root.to_owned(), store: Store::of(state_dir, root) }
    }

    /// The paths, relative to the root, that F1 has changed.
    pub fn touched(&self) -> Result<Vec<PathBuf>> {
        // An unreadable journal is reported by the launch. Here it only costs some noise.
        let journal = transaction::load(&self.store.turn()?).unwrap_or_default();
        let paths = journal.into_iter().flat_map(|journal| journal.changes).map(|change| change.path);
        Ok(paths.filter(|path| path.is_relative()).collect())
    }

    /// The user's part of the regular file at `path`, from which `bytes` were just read. `None` if
    /// it is all F1's.
    pub fn users_part(&self, path: &Path, bytes: Vec<u8>) -> Result<Option<Vec<u8>>> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.ends_with(TEMP_SUFFIX) {
            return Ok(None);
        }
        if !NAMES.contains(&&*name) && memmem::find(&bytes, MARK.as_bytes()).is_none() {
            return Ok(Some(bytes));
        }

        // Only during a turn do the file and the journal agree, so it is read again.
        let turn = self.store.turn()?;
        let Some(mut text) = safe::read(&self.root.join(path), MAX_UNDO_BYTES)? else { return Ok(None) };
        let changes =
            transaction::load(&turn).unwrap_or_default().into_iter().flat_map(|journal| journal.changes);
        for change in changes.rev().filter(|change| change.path == path) {
            match change.kind.undone(&text) {
                Undone::NotOurs => {}
                Undone::Gone => return Ok(None),
                Undone::Text(rest) => text = rest,
            }
        }
        Ok(Some(text))
    }
}
