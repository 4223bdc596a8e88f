//! A project during one turn, and the three changes that can be made in it: a folder, a whole file,
//! and lines in a file. Each is in the journal before it is on the disk.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};

use super::addition::Addition;
use super::journal::{Change, Journal, Kind};
use super::placement::Placement;
use super::rewrite::{self, Overtaken, retrying};
use super::store::{JOURNAL, Store, Turn, cannot_write};
use crate::base::disk::{self, Access, Staged};
use crate::base::notice::{self, Notice};
use crate::base::paths::Bytes;
use crate::base::safe::{self, MAX_TEXT_BYTES, Refusal, refuse};

pub struct Transaction {
    pub turn: Turn,
    pub journal: Journal,
    /// What the user should be told about this turn.
    pub notices: Vec<Notice>,
    /// How many of the journal's changes are from earlier turns.
    pub earlier: usize,
}

impl Transaction {
    /// Waits for a turn on the canonical `root`.
    pub fn open(store: &Store, root: &Path) -> Result<Self> {
        let turn = store.turn()?;
        let journal = load(&turn)?.unwrap_or_else(|| Journal::new(root));
        ensure!(journal.root == root, "{} belongs to another project", store.path(JOURNAL).display());
        Self::resume(turn, journal)
    }

    pub fn resume(turn: Turn, journal: Journal) -> Result<Self> {
        rewrite::settle(&turn, &journal.root)?;
        Ok(Self { turn, earlier: journal.changes.len(), journal, notices: Vec::new() })
    }

    pub fn root(&self) -> &Path {
        &self.journal.root
    }

    pub fn save(&self) -> Result<()> {
        if self.journal.changes.is_empty() {
            self.turn.remove(JOURNAL)
        } else {
            // No file of the user's is changed before `rewrite` has saved its own record, and this with it.
            self.turn.update(JOURNAL, &self.journal)
        }
    }

    pub fn record(&mut self, path: &Path, kind: Kind) -> Result<()> {
        self.journal.push(Change { path: path.to_owned(), kind });
        self.save()
    }

    /// Runs a part that a launch can do without: a refusal becomes a notice. Returns whether it ran.
    pub fn optional(&mut self, part: impl FnOnce(&mut Self) -> Result<()>) -> Result<bool> {
        let Err(error) = part(self) else { return Ok(true) };
        self.notices
            .push(notice::printable(&format!("{}, so F1 left it alone.", error.downcast::<Refusal>()?)));
        Ok(false)
    }

    /// The newest change to `path`.
    pub fn change_at(&self, path: &Path) -> Option<&Kind> {
        self.journal.changes.iter().rfind(|change| change.path == path).map(|change| &change.kind)
    }

    /// Makes the folder `name` if it is missing, and returns where it really is.
    pub fn make_folder(&mut self, name: &Path) -> Result<PathBuf> {
        let path = safe::resolve(self.root(), name)?;
        let full = self.root().join(&path);
        if !safe::is_present(&full) {
            self.record(&path, Kind::Folder)?;
            disk::create_folder(&full).with_context(|| cannot_write(&full))?;
        }
        ensure!(full.is_dir(), refuse(&full, "is not a folder"));
        Ok(path)
    }

    /// What is at `path`, if F1 may write a file of its own there. A link is never followed for
    /// that: it could name any file of the project.
    pub fn read_replaceable(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        let full = self.root().join(path);
        ensure!(!matches!(self.change_at(path), Some(Kind::Lines { .. })), refuse(&full, "is in use twice"));
        let current = safe::read(&full, MAX_TEXT_BYTES)?;
        if current.is_some() {
            safe::check_changeable(self.root(), &full)?;
        }
        Ok(current)
    }

    /// Gives the file at `path`, in a folder from `make_folder`, the content `bytes`.
    pub fn put_file(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        ensure!(bytes.len() as u64 <= MAX_TEXT_BYTES, refuse(&self.root().join(path), "would be too large"));
        retrying(|| {
            let mut current = self.read_replaceable(path)?;
            let (new, now) = (Bytes(bytes.to_vec()), SystemTime::now());
            let known = self.journal.changes.iter_mut().find(|change| change.path == path);
            let is_users = match (known.map(|change| &mut change.kind), current.clone().map(Bytes)) {
                (Some(Kind::File { pristine, written, modified }), Some(old)) if written.contains(&old) => {
                    if old == new {
                        return Ok(());
                    }
                    (*written, *modified) = (vec![old, new], now);
                    let is_users = pristine.is_some();
                    self.save()?;
                    is_users
                }
                _ => {
                    // If someone changed F1's file, their part becomes a file of the user's.
                    self.undo_path(path)?;
                    current = self.read_replaceable(path)?;
                    let pristine = current.clone().map(Bytes);
                    self.record(path, Kind::File { pristine, written: vec![new], modified: now })?;
                    current.is_some()
                }
            };
            match current {
                Some(before) if is_users => self.rewrite(path, &before, bytes),
                _ => self.put_own(path, current.as_deref(), bytes, now),
            }
        })
    }

    /// Adds the lines that `place` asks for to the file `name`, or to where it links, or makes it.
    pub fn add_lines(&mut self, name: &Path, place: impl Fn(&[u8]) -> Option<Placement>) -> Result<()> {
        retrying(|| {
            let path = safe::resolve(self.root(), name)?;
            let full = self.root().join(&path);
            ensure!(
                !matches!(self.change_at(&path), Some(Kind::File { .. })),
                refuse(&full, "is in use twice")
            );
            let pristine = safe::read_text(&full, MAX_TEXT_BYTES)?;
            let before = pristine.as_deref().unwrap_or_default();
            let Some((lines, offsets)) = place(before) else { return Ok(()) };
            if pristine.is_some() {
                safe::check_changeable(self.root(), &full)?;
            }
            let (addition, after) = Addition::insert(before, lines, &offsets)
                .ok_or_else(|| refuse(&full, "has text that could be mistaken for F1's lines"))?;
            ensure!(after.len() as u64 <= MAX_TEXT_BYTES, refuse(&full, "would be larger than 1024 KiB"));
            self.record(&path, Kind::Lines { pristine: pristine.clone().map(Bytes), addition })?;
            let added = match &pristine {
                Some(before) => self.rewrite(&path, before, &after),
                None => self.put_own(&path, None, &after, SystemTime::now()),
            };
            if added.as_ref().is_err_and(|error| error.is::<Overtaken>()) {
                self.journal.changes.pop();
            }
            added
        })
    }

    /// Changes a file of the user's, in place.
    pub fn rewrite(&self, path: &Path, before: &[u8], after: &[u8]) -> Result<()> {
        rewrite::rewrite(&self.turn, self.root(), path, before, after)
    }

    /// Writes a file of F1's atomically, provided that it still holds `before`.
    fn put_own(&self, path: &Path, before: Option<&[u8]>, after: &[u8], modified: SystemTime) -> Result<()> {
        let full = self.root().join(path);
        let put = |temp: &Path| {
            let staged = Staged::new(temp, after, Access::OwnerOnly, modified)?;
            let unchanged = safe::read(&full, MAX_TEXT_BYTES).is_ok_and(|now| now.as_deref() == before);
            if unchanged { staged.rename(&full).map(|()| true) } else { Ok(false) }
        };
        disk::check_folder_writable(&full).with_context(|| cannot_write(&full))?;
        let temps = self.journal.temps_for(&full);
        let outcome = put(&temps[0]).or_else(|error| temps.get(1).map_or(Err(error), |temp| put(temp)));
        ensure!(outcome.with_context(|| cannot_write(&full))?, Overtaken(full));
        Ok(())
    }
}

pub fn load(turn: &Turn) -> Result<Option<Journal>> {
    turn.read(JOURNAL)?.map(|json| Journal::parse(&json, &turn.store.path(JOURNAL))).transpose()
}
