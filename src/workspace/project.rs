//! A project during one turn, and the three changes that can be made in it: a folder, a whole file,
//! and lines in a file. Each is in the journal before it is on the disk.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::addition::Addition;
use super::disk::{self, Access};
use super::guard::{self, MAX_TEXT_BYTES, Refusal, refuse};
use super::journal::{Bytes, Change, Journal, Kind};
use super::notice::{self, Notice};
use super::rewrite::{self, retrying};
use super::store::{JOURNAL, Store, Turn, cannot_write};

pub struct Project {
    pub turn: Turn,
    pub journal: Journal,
    /// What the user should be told about this turn.
    pub notices: Vec<Notice>,
    /// How many of the journal's changes are from earlier turns.
    pub earlier: usize,
}

/// Lines to add, and the offsets that would suit them, best first.
pub type Placement = (Vec<String>, Vec<usize>);

impl Project {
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
            self.turn.save(JOURNAL, &self.journal)
        }
    }

    fn record(&mut self, path: &Path, kind: Kind) -> Result<()> {
        self.journal.changes.push(Change { path: path.to_owned(), kind });
        self.save()
    }

    /// Runs a part that a launch can do without: a refusal becomes a notice. Returns whether it ran.
    pub fn optional(&mut self, part: impl FnOnce(&mut Self) -> Result<()>) -> Result<bool> {
        let Err(error) = part(self) else { return Ok(true) };
        let notice = notice::printable(&format!("{}, so F1 left it alone.", error.downcast::<Refusal>()?));
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
        Ok(false)
    }

    /// The newest change to `path`.
    pub fn change_at(&self, path: &Path) -> Option<&Kind> {
        self.journal.changes.iter().rfind(|change| change.path == path).map(|change| &change.kind)
    }

    /// Makes the folder `name` if it is missing, and returns where it really is.
    pub fn make_folder(&mut self, name: &Path) -> Result<PathBuf> {
        let path = guard::resolve(self.root(), name)?;
        let full = self.root().join(&path);
        if !guard::is_present(&full) {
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
        let current = guard::read(&full, MAX_TEXT_BYTES)?;
        if current.is_some() {
            guard::check_changeable(self.root(), &full)?;
        }
        Ok(current)
    }

    /// Gives the file at `path`, in a folder from `make_folder`, the content `bytes`.
    pub fn put_file(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        ensure!(bytes.len() as u64 <= MAX_TEXT_BYTES, refuse(&self.root().join(path), "would be too large"));
        retrying(|| {
            let mut current = self.read_replaceable(path)?.map(Bytes);
            let new = Bytes(bytes.to_vec());
            let known = self.journal.changes.iter_mut().find(|change| change.path == path);
            let stands_in = match (known.map(|change| &mut change.kind), &current) {
                (Some(Kind::File { pristine, written }), Some(current)) if written.contains(current) => {
                    if *current == new {
                        return Ok(());
                    }
                    *written = vec![current.clone(), new];
                    let stands_in = pristine.is_some();
                    self.save()?;
                    stands_in
                }
                _ => {
                    // If someone changed F1's file, their part becomes a file of the user's.
                    self.undo_path(path)?;
                    current = self.read_replaceable(path)?.map(Bytes);
                    self.record(path, Kind::File { pristine: current.clone(), written: vec![new] })?;
                    current.is_some()
                }
            };
            self.replace(path, current.filter(|_| stands_in).as_ref().map(|old| &old.0[..]), bytes)
        })
    }

    /// Adds the lines that `place` asks for to the file `name`, or to where it links, or makes it.
    pub fn add_lines(&mut self, name: &Path, place: impl Fn(&[u8]) -> Option<Placement>) -> Result<()> {
        retrying(|| {
            let path = guard::resolve(self.root(), name)?;
            let full = self.root().join(&path);
            ensure!(
                !matches!(self.change_at(&path), Some(Kind::File { .. })),
                refuse(&full, "is in use twice")
            );
            let pristine = guard::read_text(&full, MAX_TEXT_BYTES)?;
            let before = pristine.as_deref().unwrap_or_default();
            let Some((lines, offsets)) = place(before) else { return Ok(()) };
            if pristine.is_some() {
                guard::check_changeable(self.root(), &full)?;
            }
            let (addition, after) = Addition::insert(before, lines, &offsets)
                .ok_or_else(|| refuse(&full, "has text that could be mistaken for F1's lines"))?;
            ensure!(after.len() as u64 <= MAX_TEXT_BYTES, refuse(&full, "would be larger than 1024 KiB"));
            self.record(&path, Kind::Lines { pristine: pristine.clone().map(Bytes), addition })?;
            self.replace(&path, pristine.as_deref(), &after)
        })
    }

    /// A file of the user's, which holds `theirs`, changes in place. Any other is written atomically.
    pub fn replace(&self, path: &Path, theirs: Option<&[u8]>, bytes: &[u8]) -> Result<()> {
        match theirs {
            Some(before) if before == bytes => Ok(()),
            Some(before) => rewrite::rewrite(&self.turn, self.root(), path, before, bytes),
            None => {
                let full = self.root().join(path);
                let temp = self.journal.temp_for(&full);
                disk::put(&full, &temp, bytes, Access::Usual).with_context(|| cannot_write(&full))
            }
        }
    }
}

pub fn load(turn: &Turn) -> Result<Option<Journal>> {
    turn.read(JOURNAL)?.map(|json| Journal::parse(&json, &turn.store.path(JOURNAL))).transpose()
}
