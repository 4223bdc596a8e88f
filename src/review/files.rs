//! The project's files as they are now, without F1's own part, and the bytes of their earlier versions.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::store::Store;
use super::version::{Id, Name, Source, Version, folders_of, path_of, same};
use super::{MAX_FILE_BYTES, blobs};
use crate::base::git::Git;
use crate::base::safe;
use crate::base::task::Cancel;
use crate::workspace::FileMode;
use crate::workspace::view::View;

#[derive(Clone, Copy, Eq, PartialEq)]
pub struct Stamp {
    pub size: u64,
    pub mode: FileMode,
    pub modified: SystemTime,
    /// Unix's ctime, which no program can set back. Elsewhere it is `modified`.
    pub changed: SystemTime,
}

impl Stamp {
    /// `None` unless it is a regular file or a link.
    pub fn of(metadata: &Metadata) -> Option<Self> {
        let modified = metadata.modified().ok()?;
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            SystemTime::UNIX_EPOCH
                + Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32)
        };
        #[cfg(not(unix))]
        let changed = modified;
        Some(Self { size: metadata.len(), mode: FileMode::of(metadata)?, modified, changed })
    }

    /// A number that changes whenever the file does.
    pub fn digest(&self) -> u64 {
        let nanos = |time: SystemTime| {
            time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or(Duration::ZERO).as_nanos() as u64
        };
        let permissions = if let FileMode::Regular(permissions) = self.mode { permissions } else { u32::MAX };
        let numbers = [self.size, permissions.into(), nanos(self.modified), nanos(self.changed)];
        xxh3_64(numbers.map(u64::to_le_bytes).as_flattened())
    }

    /// The version of a file that is watched but not read.
    pub fn unread(&self) -> Version {
        let id = Id::of(format!("unread {}", self.digest()).as_bytes());
        Version { id, size: self.size, source: Source::Nowhere, mode: self.mode }
    }
}

pub struct Current {
    /// Taken after the reading, so that it is no older than the bytes.
    pub stamp: Stamp,
    /// `None` if the file is too large or unreadable.
    pub bytes: Option<Vec<u8>>,
    /// The bytes with F1's lines, if it has any.
    pub on_disk: Option<Vec<u8>>,
}

pub struct Files {
    pub root: PathBuf,
    pub state_dir: PathBuf,
    pub store: Store,
    pub view: View,
}

impl Files {
    pub fn new(state_dir: &Path, root: &Path) -> Result<Self> {
        let root = dunce::canonicalize(root).with_context(|| format!("F1 cannot open {}", root.display()))?;
        let (store, view) = (Store::new(state_dir), View::new(state_dir, &root));
        Ok(Self { root, state_dir: state_dir.to_owned(), store, view })
    }

    pub fn full(&self, name: &[u8]) -> PathBuf {
        self.root.join(path_of(name))
    }

    /// As for git, a file is gone when one of its folders has become a link.
    pub fn stamp(&self, name: &[u8]) -> Option<Stamp> {
        let stamp = Stamp::of(&self.full(name).symlink_metadata().ok()?)?;
        folders_of(name).all(|folder| !self.full(folder).is_symlink()).then_some(stamp)
    }

    /// `None` if there is no such file, or it is all F1's.
    pub fn read(&self, name: &[u8]) -> Result<Option<Current>> {
        let (Some(stamp), full) = (self.stamp(name), self.full(name)) else { return Ok(None) };
        let on_disk = match stamp.mode {
            FileMode::Link => fs::read_link(&full).ok().map(|to| to.into_os_string().into_encoded_bytes()),
            FileMode::Regular(_) => safe::read(&full, MAX_FILE_BYTES).ok().flatten(),
        };
        let Some(stamp) = full.symlink_metadata().ok().and_then(|now| Stamp::of(&now)) else {
            return Ok(None);
        };
        match on_disk {
            Some(on_disk) if stamp.mode != FileMode::Link => {
                let bytes = self.view.users_part(&path_of(name), on_disk.clone())?;
                Ok(bytes.map(|bytes| Current {
                    stamp,
                    on_disk: (on_disk != bytes).then_some(on_disk),
                    bytes: Some(bytes),
                }))
            }
            bytes => Ok(Some(Current { stamp, bytes, on_disk: None })),
        }
    }

    /// The version of `current`. Its bytes are saved, unless they are those of the `known` one.
    pub fn keep(&self, current: &Current, known: Option<Version>) -> Result<Version> {
        let unread = current.stamp.unread();
        let Some(bytes) = current.bytes.as_ref().filter(|_| !same(known, Some(unread))) else {
            return Ok(unread);
        };
        let id = Id::of(bytes);
        if let Some(known) = known.filter(|known| known.id == id) {
            return Ok(Version { mode: unread.mode, ..known });
        }
        self.store.put(id, bytes)?;
        Ok(Version { id, size: bytes.len() as u64, source: Source::Copy, mode: unread.mode })
    }

    /// Copies into the store those of `wanted` that only git has, so that git may forget them later.
    pub fn fetch<'a>(
        &self,
        wanted: impl Iterator<Item = (&'a Name, Version)>,
        cancel: &Cancel,
    ) -> Result<()> {
        let mut by_repository: FxHashMap<PathBuf, Vec<Version>> = FxHashMap::default();
        for (name, version) in wanted.filter(|(_, version)| version.blob().is_some()) {
            if !self.store.has(version.id, version.size)
                && let Some(git) = Git::at(&self.full(name))
            {
                by_repository.entry(git.top().to_owned()).or_default().push(version);
            }
        }
        for (top, versions) in by_repository {
            let ids: FxHashSet<Id> = versions.iter().filter_map(Version::blob).collect();
            let fetched = Git::at(&top).map(|git| blobs::fetch(&git, &ids, cancel)).unwrap_or_default();
            for version in versions {
                match (version.source, version.blob().and_then(|id| fetched.get(&id))) {
                    (Source::Blob, Some(bytes)) => self.store.put(version.id, bytes)?,
                    (_, Some(bytes)) => self.store.put(version.id, &bytes.replace("\n", "\r\n"))?,
                    (_, None) => {}
                }
            }
        }
        cancel.check()
    }

    /// The bytes that the file `name` had in `version`.
    pub fn bytes(&self, name: &Name, version: Version) -> Result<Vec<u8>> {
        let why = match version.source {
            Source::Nowhere => "it was too large to copy, or unreadable",
            Source::Copy => "its copy is gone",
            Source::Blob | Source::BlobWithCrlf(_) => "git no longer has it",
        };
        self.fetch([(name, version)].into_iter(), &Cancel::default())?;
        self.store.get(version.id).with_context(|| format!("F1 has no earlier version of {name}: {why}"))
    }
}
