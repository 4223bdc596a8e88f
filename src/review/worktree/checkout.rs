//! The files of the user's checkout or of a worktree, without F1's own part.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::base::git::Git;
use crate::base::listing::Listing;
use crate::base::safe;
use crate::base::task::Cancel;
use crate::review::files::{Files, Stamp};
use crate::review::version::{Id, Name, name_of, within};
use crate::workspace::FileMode;

const LISTING_LIMIT: Duration = Duration::from_secs(60);
/// A file can change again within this time without its stamp showing it.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// A file at one time.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct State {
    pub id: Id,
    pub mode: FileMode,
    /// While the worktree's file has this stamp, it need not be read.
    pub stamp: Option<u64>,
}

impl State {
    /// Like git, this looks at one permission alone.
    pub fn is_program(&self) -> bool {
        matches!(self.mode, FileMode::Regular(permissions) if permissions & 0o100 != 0)
    }

    pub fn is_link(&self) -> bool {
        self.mode == FileMode::Link
    }
}

pub fn same(one: Option<&State>, other: Option<&State>) -> bool {
    let key = |state: &State| (state.id, state.is_link(), state.is_program());
    one.map(key) == other.map(key)
}

pub fn settled(stamp: &Stamp) -> Option<u64> {
    stamp.changed.elapsed().is_ok_and(|age| age > CLOCK_STEP).then(|| stamp.digest())
}

pub struct Read {
    pub state: State,
    pub size: u64,
    /// `None` if the file is too large to merge.
    pub bytes: Option<Vec<u8>>,
}

pub struct Checkout(pub Files);

impl Checkout {
    pub fn new(state_dir: &Path, root: &Path) -> Result<Self> {
        Files::new(state_dir, root).map(Self)
    }

    pub fn root(&self) -> &Path {
        &self.0.root
    }

    /// What git doesn't ignore, in submodules and other inner repositories too. Some may be gone from the disk.
    pub fn names(&self, cancel: &Cancel) -> Result<BTreeSet<Name>> {
        let (mut names, mut folders) = (BTreeSet::new(), vec![Name::default()]);
        while let Some(folder) = folders.pop() {
            let full = if folder.is_empty() { self.root().to_owned() } else { self.0.full(&folder) };
            let listing = match Git::at(&full).filter(|git| git.top() == full) {
                // A linked worktree inside the project is another checkout that happens to lie there.
                Some(git) if !folder.is_empty() && git.own_dir() != git.common_dir() => continue,
                Some(git) => Listing::of_git(&git, LISTING_LIMIT, cancel)?,
                // A worktree has a submodule's files without its repository.
                None => Listing::of_walk(&full, &|name| name == ".git", &|| cancel.is_cancelled()),
            };
            names.extend(listing.files.iter().map(|file| within(&folder, &name_of(&file.path))));
            let inner = listing.repositories.iter().filter(|inner| {
                !inner.as_os_str().is_empty() && safe::resolve(&full, inner).is_ok_and(|real| real == **inner)
            });
            folders.extend(inner.map(|inner| within(&folder, &name_of(inner))));
        }
        // A crafted index can name a file of the repository itself.
        names.retain(|name| !name.split_str("/").any(|part| part.eq_ignore_ascii_case(b".git")));
        cancel.check().map(|()| names)
    }

    pub fn read(&self, name: &Name) -> Result<Option<Read>> {
        let Some(current) = self.0.read(name)? else { return Ok(None) };
        let id = match &current.bytes {
            Some(bytes) => Id::of(bytes),
            None => large_id(&self.0.full(name)).with_context(|| format!("F1 cannot read {name}"))?,
        };
        let state = State { id, mode: current.stamp.mode, stamp: settled(&current.stamp) };
        Ok(Some(Read { state, size: current.stamp.size, bytes: current.bytes }))
    }

    /// The files that differ from `base`, as they are now. `None` is one that is gone.
    pub fn changes(
        &self,
        base: &BTreeMap<Name, State>,
        cancel: &Cancel,
    ) -> Result<BTreeMap<Name, Option<State>>> {
        let mut names = self.names(cancel)?;
        names.extend(base.keys().cloned());
        let look = |name: Name| {
            cancel.check()?;
            let (before, stamp) = (base.get(&name), self.0.stamp(&name).map(|stamp| stamp.digest()));
            if stamp.is_some() && before.and_then(|state| state.stamp) == stamp {
                return Ok(None);
            }
            let now = self.read(&name)?.map(|read| read.state);
            Ok((!same(before, now.as_ref())).then_some((name, now)))
        };
        names.into_par_iter().filter_map(|name| look(name).transpose()).collect()
    }
}

/// Stands for the content of a file that is too large to hold in memory.
fn large_id(path: &Path) -> std::io::Result<Id> {
    let mut reader = BufReader::with_capacity(1 << 20, safe::open(path, File::options().read(true))?);
    let mut hash = xxhash_rust::xxh3::Xxh3::new();
    while !reader.fill_buf()?.is_empty() {
        hash.update(reader.buffer());
        reader.consume(reader.buffer().len());
    }
    Ok(Id::of(format!("large {}", hash.digest128()).as_bytes()))
}
