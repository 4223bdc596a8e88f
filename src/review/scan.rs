//! A snapshot: looks at the stamp of every file, and reads those that differ from the table.
//!
//! A snapshot takes time, and nothing stops an agent meanwhile. So each change says whether it was made
//! after the moment that the snapshot stands for, which the file's own times tell.

use std::time::{Duration, SystemTime};

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::blobs::{self, Blob};
use super::capture::{self, Suspect};
use super::files::{Files, Stamp};
use super::ledger::{Known, Ledger, Table};
use super::listing::{self, Listed};
use super::version::{Id, Name, Source, Version, folders_of, name_of, same};
use crate::base::safe;
use crate::base::task::Cancel;
use crate::workspace::FileMode;

/// The coarsest clock of a filesystem in use, which is FAT's.
const CLOCK_TICK: Duration = Duration::from_secs(2);
/// So many files change at once by a checkout or a pull, and git then has them already.
const MANY_FILES: usize = 200;

pub struct Found {
    pub name: Name,
    pub before: Option<Version>,
    pub after: Option<Version>,
    /// It was changed after the snapshot's moment.
    pub is_late: bool,
}

/// Brings the table up to date, and returns the changes for the caller to record. At the start of a
/// session, `is_start`, it also learns anew what git ignores.
pub fn scan(ledger: &mut Ledger, moment: SystemTime, is_start: bool, cancel: &Cancel) -> Result<Vec<Found>> {
    let (files, started) = (ledger.files, SystemTime::now());
    let entries = std::fs::read_dir(&files.root).into_iter().flatten().flatten();
    let top_level = entries.map(|entry| name_of(entry.file_name().as_ref())).collect();
    let git = listing::repository(&files.root)?;
    let table = ledger.take_table()?;
    let is_first = table.is_none();
    let mut table = table.unwrap_or_default();

    // The commit is read at once, since an agent that is already at work may soon make another.
    let (mut blobs, (listed, stamps)) = rayon::join(
        || if is_first { blobs::committed(&git, b"", cancel) } else { FxHashMap::default() },
        || rayon::join(|| Listed::of(&files.root, cancel), || stamps(files, table.files.keys().collect())),
    );
    let mut listed = listed?;
    // F1 keeps its own files out of git's sight, but others may write in them too.
    let mut touched = touched_by_f1(files)?;
    if !touched.is_empty() {
        listed.files.retain(|name| !touched.contains(name));
        listed.files.extend(touched.iter().filter(|name| !name.starts_with(b".git/")).cloned());
    }
    let mut unsettled = unsettled(files, &table, &listed, stamps);
    if is_first || unsettled.len() > MANY_FILES {
        blobs.extend(listed.committed(usize::from(is_first), cancel));
    }
    // A blob of these may have F1's part in it, if an agent has committed that.
    blobs.retain(|name, _| !touched.contains(name));

    let suspects = unsettled.extract_if(.., |(_, stamp)| stamp.is_some()).filter_map(|(name, stamp)| {
        let (stamp, known) = (stamp?, table.files.get(&name).map(|known| known.version));
        let is_racy = stamp.changed + CLOCK_TICK > started.min(moment);
        Some(Suspect { blob: blobs.get(&name), name, stamp, known, is_racy })
    });
    let captured = capture::all(files, suspects.collect(), cancel)?;
    let ignored = (is_start || is_first).then(|| listed.ignored(cancel));
    // A launch writes its files during this very snapshot.
    touched.extend(touched_by_f1(files)?);
    let clock = Clock { files, moment, top_level, touched };
    let mut found = Vec::new();

    for (Suspect { name, stamp, known, blob, is_racy }, after) in captured {
        let is_late = clock.was_written_late(&name, &stamp);
        let before = match known {
            None if is_first && is_late => {
                clock.guess_earlier(&name, blob, Some(stamp)).filter(|_| after.is_some())
            }
            None if is_first || was_ignored(ledger, &table, &name) => after,
            known => known,
        };
        let entry = after.map(|version| Known { version, stamp: (!is_racy).then(|| stamp.digest()) });
        ledger.table_changed |= table.set(&name, entry);
        found.extend((!same(before, after)).then_some(Found { name, before, after, is_late }));
    }
    for (name, _) in unsettled {
        let is_late = clock.was_deleted_late(&name);
        let guess =
            || clock.guess_earlier(&name, Some(blobs.get(&name).filter(|_| is_first && is_late)?), None);
        let before = table.files.get(&name).map(|known| known.version).or_else(guess);
        ledger.table_changed |= table.set(&name, None);
        found.extend(before.is_some().then_some(Found { name, before, after: None, is_late }));
    }

    if let Some(ignored) = ignored {
        table.ignored = ignored;
        let is_f1s = |name: &Name| !files.full(name).is_dir() && matches!(files.read(name), Ok(None));
        table.ignored.retain(|name| !(clock.touched.contains(name) && is_f1s(name)));
        let listed: FxHashSet<&Name> = listed.files.iter().collect();
        table.files.retain(|name, _| listed.contains(name) || ledger.history.steps.contains_key(name));
        ledger.table_changed = true;
    } else {
        // A file that takes the name of one that has gone is new.
        let gone = table.ignored.extract_if(|name| !safe::is_present(&files.full(name)));
        ledger.table_changed |= gone.count() > 0;
    }
    cancel.check()?;
    ledger.put_table(table);
    Ok(found)
}

fn touched_by_f1(files: &Files) -> Result<FxHashSet<Name>> {
    Ok(files.view.touched()?.iter().map(|path| name_of(path)).collect())
}

fn stamps<'a>(files: &Files, names: Vec<&'a Name>) -> Vec<(&'a Name, Option<Stamp>)> {
    let stamp = |name: &Name| Stamp::of(&files.full(name).symlink_metadata().ok()?);
    names.into_par_iter().map(|name| (name, stamp(name))).collect()
}

/// The files, known or listed, whose stamps aren't those in the table. `known` has the former's.
fn unsettled<'a>(
    files: &Files,
    table: &Table,
    listed: &'a Listed,
    mut known: Vec<(&'a Name, Option<Stamp>)>,
) -> Vec<(Name, Option<Stamp>)> {
    known
        .extend(stamps(files, listed.files.iter().filter(|name| !table.files.contains_key(*name)).collect()));
    // As for git, a file is gone when one of its folders has become a link.
    let links = known.iter().filter(|(_, stamp)| stamp.is_some_and(|stamp| stamp.mode == FileMode::Link));
    let links: FxHashSet<&bstr::BStr> = links.map(|(name, _)| name.as_ref()).collect();
    let differing = known.par_iter().filter_map(|&(name, stamp)| {
        let stamp =
            stamp.filter(|_| links.is_empty() || !folders_of(name).any(|folder| links.contains(folder)));
        let settled = table.files.get(name).and_then(|known| known.stamp);
        (settled.is_none() || settled != stamp.map(|stamp| stamp.digest())).then(|| (name.clone(), stamp))
    });
    differing.collect()
}

/// Git names a folder as ignored when all that it held was, so something new in it may not be.
fn was_ignored(ledger: &Ledger, table: &Table, name: &Name) -> bool {
    let is_old =
        || born(ledger.files, name).zip(ledger.history.scanned).is_some_and(|(born, then)| born < then);
    table.ignored.contains(name)
        || (folders_of(name).any(|folder| table.ignored.contains(folder)) && is_old())
}

fn born(files: &Files, name: &Name) -> Option<SystemTime> {
    let metadata = files.full(name).symlink_metadata().ok()?;
    metadata.created().or_else(|_| metadata.modified()).ok()
}

/// Tells the changes after the snapshot's moment from those before it.
struct Clock<'a> {
    files: &'a Files,
    moment: SystemTime,
    /// The names in the root as the snapshot began. F1's own files spoil the root's time as a witness.
    top_level: FxHashSet<Name>,
    /// F1 edits these too, but keeps their modification times.
    touched: FxHashSet<Name>,
}

impl Clock<'_> {
    /// A time in the future comes from an archive, or from a file server's clock.
    fn is_late(&self, time: SystemTime) -> bool {
        time >= self.moment && time <= SystemTime::now()
    }

    fn was_written_late(&self, name: &Name, stamp: &Stamp) -> bool {
        self.is_late(if self.touched.contains(name) { stamp.modified } else { stamp.changed })
    }

    fn was_deleted_late(&self, name: &Name) -> bool {
        match folders_of(name).find_map(|folder| self.files.full(folder).symlink_metadata().ok()) {
            Some(folder) => folder.modified().is_ok_and(|time| self.is_late(time)),
            None => {
                let outermost = folders_of(name).last().unwrap_or(name.as_ref());
                self.top_level.contains(outermost) && !safe::is_present(&self.files.full(outermost))
            }
        }
    }

    /// What a file was that had changed before F1 first saw it: git's version, nothing, or who knows.
    fn guess_earlier(&self, name: &Name, blob: Option<&Blob>, now: Option<Stamp>) -> Option<Version> {
        let Some(&Blob { id, size, git_mode, .. }) = blob else {
            let is_new = born(self.files, name).is_some_and(|born| self.is_late(born));
            return Some(Version { id: Id::of(b"unseen"), ..now.filter(|_| !is_new)?.unread() });
        };
        let mode = match (git_mode, now.map(|now| now.mode)) {
            (0o120_000, _) => FileMode::Link,
            (_, Some(FileMode::Regular(own))) if cfg!(windows) || (own ^ git_mode) & 0o100 == 0 => {
                FileMode::Regular(own)
            }
            _ => FileMode::Regular(git_mode & 0o777),
        };
        Some(Version { id, size, source: Source::Blob, mode })
    }
}
