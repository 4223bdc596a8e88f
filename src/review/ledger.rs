//! One project's history and table, locked against other Neovims while they change.

use std::path::PathBuf;

use anyhow::Result;
use bstr::BStr;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::files::Files;
use super::history::{Author, History, Step};
use super::store::{self, HISTORY, TABLE};
use super::version::{Name, Version, folders_of, name_of, same};
use crate::base::lock::Lock;
use crate::base::task::Cancel;
use crate::workspace;

#[derive(Clone, Copy, Deserialize, Eq, PartialEq, Serialize)]
pub struct Known {
    pub version: Version,
    /// The digest of the file's stamp. `None` if another write might have left the same one.
    pub stamp: Option<u64>,
}

/// The project as it was last seen whole.
#[derive(Default, Deserialize, Serialize)]
pub struct Table {
    pub files: FxHashMap<Name, Known>,
    /// What git ignored when a session last began. It doesn't become new by a change of `.gitignore`.
    pub ignored: FxHashSet<Name>,
}

impl Table {
    /// Returns whether that is news.
    pub fn set(&mut self, name: &Name, entry: Option<Known>) -> bool {
        entry
            != match entry {
                Some(entry) => self.files.insert(name.clone(), entry),
                None => self.files.remove(name),
            }
    }
}

pub struct Ledger<'a> {
    pub files: &'a Files,
    pub history: History,
    /// It is large, so it is read only when needed.
    table: Option<Table>,
    pub table_changed: bool,
    /// Only a snapshot is worth the writing of the table.
    has_scanned: bool,
    folder: PathBuf,
    _lock: Lock,
}

impl<'a> Ledger<'a> {
    pub fn open(files: &'a Files, cancel: &Cancel) -> Result<Self> {
        let folder = files.store.project(&files.root);
        let lock = store::own(&folder, cancel)?;
        workspace::settle_replacement(&files.state_dir, &files.root)?;
        let fresh = || History { root: name_of(&files.root), ..History::default() };
        let history = store::load(&folder.join(HISTORY))?.unwrap_or_else(fresh);
        Ok(Self {
            files,
            history,
            table: None,
            table_changed: false,
            has_scanned: false,
            folder,
            _lock: lock,
        })
    }

    /// The table with the history's later steps in it. `None` before the first snapshot.
    fn table(&mut self) -> Result<Option<&mut Table>> {
        if self.table.is_none() {
            self.table = store::load(&self.folder.join(TABLE))?;
        }
        let Some(table) = &mut self.table else { return Ok(None) };
        for (name, steps) in &self.history.steps {
            let last = steps.last().and_then(|step| step.after);
            if !same(last, table.files.get(name).map(|known| known.version)) {
                self.table_changed |= table.set(name, last.map(|version| Known { version, stamp: None }));
            }
        }
        Ok(Some(table))
    }

    pub fn take_table(&mut self) -> Result<Option<Table>> {
        self.table()?;
        Ok(self.table.take())
    }

    pub fn put_table(&mut self, table: Table) {
        (self.table, self.has_scanned) = (Some(table), true);
    }

    pub fn author_now(&self) -> Author {
        self.history.author_now(|token| self.files.store.is_live(token))
    }

    /// The version in which `name` was last seen.
    pub fn known(&mut self, name: &Name) -> Result<Option<Version>> {
        match self.history.last_step(name) {
            Some(step) => Ok(step.after),
            None => {
                if self.table.is_none() {
                    self.table()?;
                }
                Ok(self.table.as_ref().and_then(|table| table.files.get(name)).map(|known| known.version))
            }
        }
    }

    /// Looks at one file, and records a change to it as `author`'s.
    pub fn observe(&mut self, name: &Name, author: &Author) -> Result<()> {
        let known = self.known(name)?;
        let now = self.files.read(name)?.map(|current| self.files.keep(&current, known));
        self.record(name, known, now.transpose()?, author);
        Ok(())
    }

    /// Looks at one file that has changed before, to see whether it has again.
    pub fn refresh(&mut self, name: &Name) -> Result<()> {
        if self.history.steps.contains_key(name) { self.observe(name, &self.author_now()) } else { Ok(()) }
    }

    pub fn record(&mut self, name: &Name, before: Option<Version>, after: Option<Version>, author: &Author) {
        if same(before, after) {
            return;
        }
        let (tick, scanned) = (self.history.tick(), self.history.scanned);
        let step = Step { tick, author: author.clone(), before, after };
        self.history.steps.entry(name.clone()).or_default().push(step);
        if before.is_none() {
            // Where a folder's age is unknown, it is taken for new, as git takes every folder.
            let is_new = |folder: &&BStr| {
                let created = self.files.full(folder).metadata().and_then(|folder| folder.created());
                created.ok().zip(scanned).is_none_or(|(created, scanned)| created >= scanned)
            };
            self.history
                .folders
                .extend(folders_of(name).take_while(is_new).map(|folder| (folder.into(), tick)));
        }
    }

    /// The history goes first, since it overrules the table, and is trimmed once the table has caught up.
    pub fn save(mut self) -> Result<()> {
        store::save(&self.folder.join(HISTORY), &self.history)?;
        if self.has_scanned {
            self.table()?;
            if let Some(table) = self.table.as_ref().filter(|_| self.table_changed) {
                store::save(&self.folder.join(TABLE), table)?;
            }
            if self.history.trim() {
                store::save(&self.folder.join(HISTORY), &self.history)?;
            }
        }
        Ok(())
    }
}
