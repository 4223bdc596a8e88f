//! Takes F1's changes back, newest first.
//!
//! Each step looks at what is on the disk now and removes only what it can show to be F1's. So it
//! is safe for a change that never happened, for one already undone, and after anyone's edits.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::journal::{Change, Kind};
use super::markdown;
use super::rewrite::retrying;
use super::store::cannot_write;
use super::strays::is_tracked;
use super::transaction::Transaction;
use crate::base::disk;
use crate::base::notice::{self, Notice};
use crate::base::paths::Bytes;
use crate::base::safe::{self, MAX_TEXT_BYTES};

/// A file may have grown past the limit while F1's lines were in it.
pub const MAX_UNDO_BYTES: u64 = 16 * MAX_TEXT_BYTES;

/// What a release or a recovery did in one project.
#[derive(Clone, Debug, Default)]
pub struct Cleanup {
    pub root: PathBuf,
    /// What was removed or put back: absolute and sorted.
    pub paths: Vec<PathBuf>,
    pub notices: Vec<Notice>,
    /// Other launches still use the files, so nothing was undone.
    pub shared: bool,
}

impl Cleanup {
    pub(super) fn failed(root: &Path, error: &anyhow::Error) -> Self {
        Self { root: root.to_owned(), notices: vec![notice::sentence(error)], ..Self::default() }
    }
}

impl Transaction {
    /// Undoes everything, unless a launch is still alive.
    pub fn clean_up(&mut self) -> Result<Cleanup> {
        let mut cleanup =
            Cleanup { root: self.root().to_owned(), shared: self.turn.has_holders()?, ..Cleanup::default() };
        if !cleanup.shared {
            self.unstage_all();
            if let Err(error) = self.undo_into(&mut cleanup.paths, |_, _| true) {
                self.notices.push(notice::printable(&format!("{error:#}; :F1 clean tries again.")));
            }
            self.journal.reserved.clear();
            cleanup.paths.sort();
            cleanup.paths.dedup();
        }
        cleanup.notices = std::mem::take(&mut self.notices);
        Ok(cleanup)
    }

    /// Undoes the changes of this turn.
    pub fn roll_back(&mut self) -> Result<()> {
        let earlier = self.earlier;
        self.undo_into(&mut Vec::new(), |index, _| index >= earlier)
    }

    pub fn undo_path(&mut self, path: &Path) -> Result<()> {
        self.undo_into(&mut Vec::new(), |_, change| change.path == path)
    }

    /// Goes on past a failure, and returns the first. What failed stays in the journal.
    fn undo_into(&mut self, paths: &mut Vec<PathBuf>, chosen: impl Fn(usize, &Change) -> bool) -> Result<()> {
        let count = self.journal.changes.len();
        let mut failures: Vec<(PathBuf, anyhow::Error)> = Vec::new();
        for index in (0..count).rev() {
            let change = self.journal.changes[index].clone();
            // A folder, or an earlier change to a file, has to wait for the later one.
            if !chosen(index, &change) || failures.iter().any(|(failed, _)| failed.starts_with(&change.path))
            {
                continue;
            }
            match retrying(|| self.undo(&change)) {
                Ok(changed) => {
                    paths.extend(changed.then(|| self.root().join(&change.path)));
                    self.journal.changes.remove(index);
                    self.earlier -= usize::from(index < self.earlier);
                }
                Err(error) => failures.push((change.path, error)),
            }
        }
        let saved = if self.journal.changes.len() < count { self.save() } else { Ok(()) };
        failures.into_iter().next().map_or(saved, |(_, error)| Err(error))
    }

    /// Returns whether there was anything to undo.
    fn undo(&mut self, change: &Change) -> Result<bool> {
        let full = self.root().join(&change.path);
        if let Kind::Exclusion { addition, made_file, made_folder } = &change.kind {
            return self.undo_exclusion(&full, addition, [*made_file, *made_folder]);
        }
        // A switch of branch can put a link where F1 wrote. What it leads to is not F1's, except
        // that a file with F1's lines may have been moved within the project and linked to.
        let Ok(path) = safe::resolve(self.root(), &change.path) else { return self.give_up(change, None) };
        if path != change.path && !matches!(change.kind, Kind::Lines { .. }) {
            return self.give_up(change, None);
        }
        if matches!(change.kind, Kind::Folder) {
            return disk::remove_empty_folder(&full).with_context(|| cannot_write(&full));
        }
        if path == change.path {
            for temp in self.journal.temps_for(&full) {
                disk::remove_file(&temp).with_context(|| cannot_write(&temp))?;
            }
        }

        let real = self.root().join(&path);
        let current = if real.is_file() { safe::read(&real, MAX_UNDO_BYTES)? } else { None };
        let Some(current) = current else { return self.give_up(change, None) };
        match self.judge(change, &current) {
            Undone::NotOurs => return self.give_up(change, Some(&current)),
            Undone::Gone if path == change.path => {
                disk::remove_file(&full).with_context(|| cannot_write(&full))?;
            }
            Undone::Gone => self.rewrite(&path, &current, b"")?,
            Undone::Text(text) => self.rewrite(&path, &current, &text)?,
        }
        Ok(true)
    }

    /// Content alone can mislead about a file that F1 made: a checkout or graphify may have put the
    /// same there, and an editor or a power cut may have emptied it.
    fn judge(&self, change: &Change, current: &[u8]) -> Undone {
        let is_tracked = || is_tracked(self.root(), &change.path);
        let time = self.root().join(&change.path).metadata().and_then(|file| file.modified()).ok();
        match (&change.kind, change.kind.undone(current)) {
            (Kind::File { pristine: None, modified, .. }, _)
                if time != Some(*modified) && (self.is_in_users_graph(&change.path) || is_tracked()) =>
            {
                Undone::NotOurs
            }
            (Kind::Lines { pristine: None, .. } | Kind::File { pristine: None, .. }, Undone::NotOurs)
                if is_blank(current) && !is_tracked() =>
            {
                Undone::Gone
            }
            (_, undone) => undone,
        }
    }

    /// Leaves a file that someone replaced or deleted. If F1 stood in for a file of the user's, the
    /// journal has the only copy of that one, so it is kept.
    fn give_up(&mut self, change: &Change, current: Option<&[u8]>) -> Result<bool> {
        if let Kind::File { pristine: Some(Bytes(pristine)), .. } = &change.kind
            && current != Some(pristine)
        {
            let full = self.root().join(&change.path);
            let kept = self.turn.keep(&full, pristine)?;
            self.notices.push(notice::printable(&format!(
                "{} changed while F1 stood in for it, so your earlier version is kept as {}.",
                full.display(),
                kept.display()
            )));
        }
        Ok(false)
    }
}

/// What becomes of a file when one change is taken out of it.
pub enum Undone {
    /// Nothing in it is F1's.
    NotOurs,
    Gone,
    Text(Vec<u8>),
}

impl Kind {
    pub fn undone(&self, current: &[u8]) -> Undone {
        let (pristine, rest) = match self {
            Self::Folder | Self::Exclusion { .. } => return Undone::NotOurs,
            Self::File { pristine, .. } | Self::Lines { pristine, .. }
                if pristine.as_ref().is_some_and(|pristine| pristine.0 == current) =>
            {
                return Undone::NotOurs;
            }
            Self::Lines { pristine, addition } => (pristine, addition.strip(current)),
            Self::File { pristine, written, .. } => {
                let added = written.iter().filter_map(|written| added_lines(&written.0, current));
                let earlier = pristine.as_ref().map_or(&[][..], |pristine| &pristine.0);
                (pristine, added.min_by_key(Vec::len).map(|added| [earlier, &added].concat()))
            }
        };
        match rest {
            None => Undone::NotOurs,
            Some(rest) if pristine.is_none() && is_blank(&rest) => Undone::Gone,
            Some(rest) => Undone::Text(rest),
        }
    }
}

pub fn is_blank(text: &[u8]) -> bool {
    markdown::lines(text).all(|line| line.text.is_empty())
}

/// The lines that someone added to `written`, or `None` if they did more than add.
fn added_lines(written: &[u8], current: &[u8]) -> Option<Vec<u8>> {
    if let Some(appended) = current.strip_prefix(written) {
        return Some(appended.to_vec());
    }
    let mut ours = markdown::lines(written).peekable();
    let theirs = markdown::lines(current).filter(|line| ours.next_if(|own| own.text == line.text).is_none());
    let added = theirs.flat_map(|line| &current[line.range]).copied().collect();
    ours.peek().is_none().then_some(added)
}
