//! Brings a worktree's changes into the user's checkout by a three-way merge. The index is left alone.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::checkout::{Checkout, Read, State, same};
use super::{Base, MAX_APPLIED_BYTES, Worktree, merge};
use crate::base::safe;
use crate::base::task::Cancel;
use crate::review::blobs;
use crate::review::files::Stamp;
use crate::review::version::{Id, Name, folders_of, path_of};
use crate::workspace::{self, Content, FileMode, Replacement};

#[derive(Debug, Serialize)]
pub struct Applied {
    /// How many of the user's files have changed.
    pub files: usize,
    pub conflicts: Vec<Conflict>,
}

#[derive(Debug, Serialize)]
pub struct Conflict {
    pub path: Name,
    pub line: usize,
    pub text: String,
}

/// A file's state, and all its bytes.
#[derive(Clone)]
struct Side {
    state: State,
    bytes: Vec<u8>,
}

/// One apply, until anything is written.
struct Plan<'a> {
    worktree: &'a Worktree,
    base: &'a Base,
    cancel: &'a Cancel,
    /// The base's text of the files that both sides have changed.
    earlier: FxHashMap<Id, Vec<u8>>,
    /// The user's files that the base lacks. They are listed only when one may be a file's new name.
    users_new: Option<BTreeSet<Name>>,
    /// What the user's files are to become.
    writes: BTreeMap<Name, Option<Content>>,
    conflicts: Vec<Conflict>,
}

impl Worktree {
    /// Changes all the files or none, and none if one of them is among the `unsaved`.
    pub fn apply(&self, unsaved: &[Name], cancel: &Cancel) -> Result<Applied> {
        let (mut base, own) = self.existing()?;
        workspace::settle_replacement(&self.state_dir, self.home.root())?;
        let mut room = MAX_APPLIED_BYTES;
        let mut theirs = BTreeMap::new();
        for name in own.changes(&base.files, cancel)?.into_keys() {
            let side = own.read(&name)?.map(|read| whole(&own, &name, read, &mut room)).transpose()?;
            theirs.insert(name, side);
        }

        let (writes, conflicts) = Plan::make(self, &base, theirs.clone(), cancel)?;
        let (files, folders) = (self.replacements(writes, unsaved)?, emptied_folders(&own, &theirs));
        let count = files.len();
        for side in theirs.values().flatten() {
            self.keep(&side.state, Some(&side.bytes))?;
        }
        cancel.check()?;
        workspace::replace(&self.state_dir, self.home.root(), files, folders)?;

        // From here on only newer changes are the worktree's, so nothing is applied twice.
        for (name, side) in theirs {
            match side {
                Some(side) => base.files.insert(name, side.state),
                None => base.files.remove(&name),
            };
        }
        base.had_conflicts = !conflicts.is_empty();
        self.save(&base)?;
        Ok(Applied { files: count, conflicts })
    }

    fn replacements(
        &self,
        writes: BTreeMap<Name, Option<Content>>,
        unsaved: &[Name],
    ) -> Result<Vec<Replacement>> {
        let mut files = Vec::new();
        for (name, after) in writes {
            let before = self.on_disk(&name)?;
            if before != after {
                ensure!(!unsaved.contains(&name), "{name} has unsaved changes, so nothing was applied");
                files.push(Replacement { path: path_of(&name), before, after });
            }
        }
        Ok(files)
    }

    /// A file of the user's, with any lines of F1's.
    fn on_disk(&self, name: &Name) -> Result<Option<Content>> {
        let (Some(Stamp { mode, .. }), full) = (self.home.0.stamp(name), self.home.0.full(name)) else {
            return Ok(None);
        };
        let bytes = match mode {
            FileMode::Link => Some(std::fs::read_link(full)?.into_os_string().into_encoded_bytes()),
            FileMode::Regular(_) => safe::read(&full, MAX_APPLIED_BYTES)?,
        };
        Ok(bytes.map(|bytes| Content { bytes, mode }))
    }
}

fn whole(checkout: &Checkout, name: &Name, read: Read, room: &mut u64) -> Result<Side> {
    let too_much = || {
        format!("The changed files come to more than {} MiB, so nothing was applied", MAX_APPLIED_BYTES >> 20)
    };
    *room = room.checked_sub(read.size).with_context(too_much)?;
    let bytes = match read.bytes {
        Some(bytes) => bytes,
        None => {
            safe::read(&checkout.0.full(name), read.size)?.with_context(|| format!("{name} has just gone"))?
        }
    };
    Ok(Side { state: read.state, bytes })
}

/// The folders of deleted files that the worktree no longer has.
fn emptied_folders(own: &Checkout, theirs: &BTreeMap<Name, Option<Side>>) -> Vec<std::path::PathBuf> {
    let folders = theirs.iter().filter(|(_, side)| side.is_none()).flat_map(|(name, _)| folders_of(name));
    folders.filter(|folder| !own.0.full(folder).is_dir()).map(|folder| path_of(folder)).collect()
}

type Planned = (BTreeMap<Name, Option<Content>>, Vec<Conflict>);

impl<'a> Plan<'a> {
    fn make(
        worktree: &'a Worktree,
        base: &'a Base,
        theirs: BTreeMap<Name, Option<Side>>,
        cancel: &'a Cancel,
    ) -> Result<Planned> {
        let (earlier, writes) = Default::default();
        let mut plan =
            Self { worktree, base, cancel, earlier, users_new: None, writes, conflicts: Vec::new() };
        let (mut contested, mut room) = (Vec::new(), MAX_APPLIED_BYTES);
        for (name, theirs) in theirs {
            cancel.check()?;
            let ours = worktree.home.read(&name)?;
            let ours_state = ours.as_ref().map(|read| &read.state);
            if same(ours_state, theirs.as_ref().map(|side| &side.state)) {
            } else if same(ours_state, base.files.get(&name)) {
                let mode = |side: &Side| merged_mode(ours_state, ours_state, &side.state);
                plan.writes.insert(name, theirs.map(|side| Content { mode: mode(&side), bytes: side.bytes }));
            } else {
                contested.push((
                    ours.map(|read| whole(&worktree.home, &name, read, &mut room)).transpose()?,
                    theirs,
                    name,
                ));
            }
        }
        plan.fetch(contested.iter().filter_map(|(.., name)| Some(base.files.get(name)?.id)))?;
        for (ours, theirs, name) in contested {
            match (ours, theirs) {
                (Some(ours), Some(theirs)) => plan.merge(&name, &name, ours, theirs)?,
                (Some(ours), None) => plan.deleted_by_them(&name, ours)?,
                (None, Some(theirs)) => plan.deleted_by_us(&name, theirs)?,
                (None, None) => {}
            }
        }
        Ok((plan.writes, plan.conflicts))
    }

    fn fetch(&mut self, ids: impl Iterator<Item = Id>) -> Result<()> {
        let mut missing = rustc_hash::FxHashSet::default();
        for id in ids {
            match safe::read(&self.worktree.store.join(id.to_string()), MAX_APPLIED_BYTES)? {
                Some(bytes) if Id::of(&bytes) == id => drop(self.earlier.insert(id, bytes)),
                _ => drop(missing.insert(id)),
            }
        }
        if !missing.is_empty() {
            self.earlier.extend(blobs::fetch(&self.worktree.git, &missing, self.cancel));
        }
        self.cancel.check()
    }

    /// Empty if the base has no such text. A merge then keeps both sides whole, as a conflict.
    fn earlier(&self, name: &Name) -> &[u8] {
        let state = self.base.files.get(name);
        let bytes =
            state.and_then(|state| self.earlier.get(&state.id).filter(|it| merge::is_text(it, state.mode)));
        bytes.map_or(&[], Vec::as_slice)
    }

    fn conflict(&mut self, path: &Name, line: usize, text: impl Into<String>) {
        self.conflicts.push(Conflict { path: path.clone(), line, text: text.into() });
    }

    /// Merges two versions of the base's file `old` into the user's file `name`.
    fn merge(&mut self, old: &Name, name: &Name, ours: Side, theirs: Side) -> Result<()> {
        let (base, label) = (self.base.files.get(old), &self.worktree.name);
        let is_as = |side: &Side, other: Option<&State>| {
            other.is_some_and(|other| (other.id, other.is_link()) == (side.state.id, side.state.is_link()))
        };
        let mode = merged_mode(base, Some(&ours.state), &theirs.state);
        let content = if is_as(&ours, base) {
            Content { bytes: theirs.bytes, mode }
        } else if is_as(&theirs, base) || is_as(&theirs, Some(&ours.state)) {
            Content { bytes: ours.bytes, mode: if ours.state.is_link() { FileMode::Link } else { mode } }
        } else if [&ours, &theirs].iter().all(|side| merge::is_text(&side.bytes, side.state.mode)) {
            let texts = [&ours.bytes, self.earlier(old), &theirs.bytes];
            let (bytes, lines) = merge::merge(&self.worktree.git, texts, label, self.cancel)?;
            lines.into_iter().for_each(|line| self.conflict(name, line, "both changed these lines"));
            Content { bytes, mode }
        } else {
            let beside = self.beside(name);
            self.conflict(
                name,
                1,
                format!("both changed this file, which is no text; the worktree's is {beside}"),
            );
            self.writes.insert(beside, Some(Content { bytes: theirs.bytes, mode: theirs.state.mode }));
            Content { bytes: ours.bytes, mode: ours.state.mode }
        };
        self.writes.insert(name.clone(), Some(content));
        Ok(())
    }

    /// A free name for the worktree's version of a file, as git would choose it.
    fn beside(&self, name: &Name) -> Name {
        let mut beside =
            Name::from([name, &b"~"[..], self.worktree.name.replace('/', "_").as_bytes()].concat());
        while safe::is_present(&self.worktree.home.0.full(&beside)) || self.writes.contains_key(&beside) {
            beside.push(b'_');
        }
        beside
    }

    /// If the worktree has only renamed the file, the user's changes go along.
    fn deleted_by_them(&mut self, name: &Name, ours: Side) -> Result<()> {
        let added = self.writes.iter().filter(|(name, _)| !self.base.files.contains_key(*name));
        let added = added
            .filter_map(|(name, content)| Some(((name, content.as_ref()?), content.as_ref()?.bytes.clone())));
        let Some((to, content)) = merge::most_alike(self.earlier(name), added) else {
            self.conflict(name, 1, "you changed this file, and the worktree deleted it; yours stays");
            return Ok(());
        };
        let state = State { id: Id::of(&content.bytes), mode: content.mode, stamp: None };
        let (to, theirs) = (to.clone(), Side { state, bytes: content.bytes.clone() });
        self.writes.insert(name.clone(), None);
        self.merge(name, &to, ours, theirs)
    }

    /// If the user has only renamed the file, the worktree's changes go along.
    fn deleted_by_us(&mut self, name: &Name, theirs: Side) -> Result<()> {
        let home = &self.worktree.home;
        if self.users_new.is_none() {
            let mut names = home.names(self.cancel)?;
            names.retain(|name| !self.base.files.contains_key(name));
            self.users_new = Some(names);
        }
        let added = self.users_new.iter().flatten().filter(|name| !self.writes.contains_key(*name));
        let added = added.filter_map(|name| {
            let Read { state, bytes, .. } = home.read(name).ok()??;
            Some(((name.clone(), Side { state, bytes: bytes.clone()? }), bytes?))
        });
        if let Some((to, ours)) = merge::most_alike(self.earlier(name), added) {
            return self.merge(name, &to, ours, theirs);
        }
        self.conflict(name, 1, "you deleted this file, and the worktree changed it; this is the worktree's");
        self.writes.insert(name.clone(), Some(Content { bytes: theirs.bytes, mode: theirs.state.mode }));
        Ok(())
    }
}

/// The user's permissions, but for the right to run the file where the worktree has changed that.
fn merged_mode(base: Option<&State>, ours: Option<&State>, theirs: &State) -> FileMode {
    let is_unchanged = base.is_some_and(|base| base.is_program() == theirs.is_program());
    match (ours.map(|ours| ours.mode), theirs.mode) {
        (Some(FileMode::Regular(own)), FileMode::Regular(_)) if is_unchanged => FileMode::Regular(own),
        (Some(FileMode::Regular(own)), FileMode::Regular(other)) => {
            FileMode::Regular(own & !0o111 | other & 0o111)
        }
        (_, mode) => mode,
    }
}
