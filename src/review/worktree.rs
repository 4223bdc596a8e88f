//! The project's files as they are now, without F1's own part.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::MAX_FILE_BYTES;
use crate::base::safe;
use crate::workspace::FileMode;
use crate::workspace::view::View;

/// What changes whenever a file does.
#[derive(Clone, Copy, Eq, PartialEq)]
pub struct Stamp {
    pub size: u64,
    pub mode: FileMode,
    pub modified: SystemTime,
    /// Unix's ctime, which no program can set back.
    pub changed: Option<SystemTime>,
}

impl Stamp {
    fn of(metadata: &Metadata) -> Option<Self> {
        #[cfg(unix)]
        let (permissions, changed) = {
            use std::os::unix::fs::MetadataExt;
            let since_epoch =
                std::time::Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
            (metadata.mode() & 0o777, Some(SystemTime::UNIX_EPOCH + since_epoch))
        };
        #[cfg(not(unix))]
        let (permissions, changed) = (0, None);

        let mode = if metadata.is_symlink() { FileMode::Link } else { FileMode::Regular(permissions) };
        let stamp = Self { size: metadata.len(), mode, modified: metadata.modified().ok()?, changed };
        (metadata.is_file() || metadata.is_symlink()).then_some(stamp)
    }

    /// As git sees it: a link, a program or a plain file. A checkout changes the other bits freely.
    pub fn is_same_kind(&self, other: &Self) -> bool {
        match (self.mode, other.mode) {
            (FileMode::Regular(one), FileMode::Regular(other)) => (one ^ other) & 0o100 == 0,
            (one, other) => one == other,
        }
    }
}

pub struct Current {
    pub stamp: Stamp,
    /// `None` if it is too large or unreadable.
    pub bytes: Option<Vec<u8>>,
    /// The bytes with F1's lines, if it has any.
    pub on_disk: Option<Vec<u8>>,
}

pub struct Worktree {
    pub root: PathBuf,
    pub view: View,
}

impl Worktree {
    pub fn new(state_dir: &Path, root: &Path) -> Result<Self> {
        let root = dunce::canonicalize(root).with_context(|| format!("F1 cannot open {}", root.display()))?;
        Ok(Self { view: View::new(state_dir, &root), root })
    }

    /// `None` unless there is a regular file or a link.
    pub fn stamp(&self, path: &Path) -> Option<Stamp> {
        Stamp::of(&self.root.join(path).symlink_metadata().ok()?)
    }

    /// `None` if there is no such file, or it is all F1's.
    pub fn read(&self, path: &Path) -> Result<Option<Current>> {
        // As for git, a file is gone when one of its folders has become a link.
        let behind_link = || path.ancestors().skip(1).any(|folder| self.root.join(folder).is_symlink());
        let Some(stamp) = self.stamp(path).filter(|_| !behind_link()) else { return Ok(None) };
        let full = self.root.join(path);
        let plain = |bytes| Ok(Some(Current { stamp, bytes, on_disk: None }));

        if stamp.mode == FileMode::Link {
            return plain(
                fs::read_link(full).ok().map(|target| target.into_os_string().into_encoded_bytes()),
            );
        }
        if stamp.size > MAX_FILE_BYTES {
            return plain(None);
        }
        let on_disk = match safe::read(&full, MAX_FILE_BYTES) {
            Ok(Some(bytes)) => bytes,
            Ok(None) => return Ok(None),
            Err(_) => return plain(None),
        };
        let bytes = self.view.users_part(path, on_disk.clone())?;
        Ok(bytes.map(|bytes| Current {
            stamp,
            on_disk: (on_disk != bytes).then_some(on_disk),
            bytes: Some(bytes),
        }))
    }
}
