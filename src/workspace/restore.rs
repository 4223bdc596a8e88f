//! Brings back a deleted file. The user asked for it and it is meant to stay, so it has no journal.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::journal::path_from_bytes;
use super::store::cannot_write;
use crate::base::notice;
use crate::base::safe::{self, refuse};

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum FileMode {
    /// With its Unix permissions, which are 0 on Windows.
    Regular(u32),
    Link,
}

/// A file at one time. The bytes of a link are its target.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Version {
    pub bytes: Vec<u8>,
    pub mode: FileMode,
}

/// Makes `path`, relative to `root`, and its folders. Never replaces anything.
pub fn restore(root: &Path, path: &Path, version: &Version) -> Result<()> {
    let restore = || {
        let root = dunce::canonicalize(root)?;
        ensure!(safe::is_plain(path), refuse(path, "is not a path in the project"));
        ensure!(
            !safe::is_present(&root.join(path)),
            refuse(&root.join(path), "exists, so it is not restored")
        );
        let full = root.join(safe::resolve(&root, path)?);
        create(&full, version).with_context(|| cannot_write(&full))
    };
    restore().map_err(notice::finish)
}

fn create(path: &Path, version: &Version) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    match version.mode {
        #[cfg(unix)]
        FileMode::Link => std::os::unix::fs::symlink(path_from_bytes(&version.bytes), path),
        #[cfg(windows)]
        FileMode::Link => std::os::windows::fs::symlink_file(path_from_bytes(&version.bytes), path),
        FileMode::Regular(_permissions) => {
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&version.bytes)?;
            #[cfg(unix)]
            file.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(_permissions))?;
            file.persist_noclobber(path)?;
            Ok(())
        }
    }
}
