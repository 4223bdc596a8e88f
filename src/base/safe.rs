//! What may be read or changed in a project that came from a stranger: no link out of it or into
//! `.git`, nothing that can hang, nothing without a limit.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use anyhow::{Error, Result, ensure};

/// The largest file of the user's that F1 adds to or stands in for.
pub const MAX_TEXT_BYTES: u64 = 1024 * 1024;

/// Why a file is left alone. Unlike other errors, this costs a launch only that file.
#[derive(Debug)]
pub struct Refusal(String);

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}

pub fn refuse(path: &Path, reason: &str) -> Error {
    Refusal(format!("{} {reason}", path.display())).into()
}

pub fn unreadable(path: &Path, error: &io::Error) -> Error {
    refuse(path, &format!("cannot be read ({error})"))
}

pub fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Whether there is an entry of any kind, a broken link included.
pub fn is_present(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Follows the links in `path`, which need not exist, and returns where it is relative to the
/// canonical `root`.
pub fn resolve(root: &Path, path: &Path) -> Result<PathBuf> {
    let full = root.join(path);
    let existing = full.ancestors().find(|part| is_present(part)).unwrap_or(root);
    let missing = full.strip_prefix(existing)?;
    ensure!(is_plain(missing), refuse(&full, "is not a path in the project"));

    let real = dunce::canonicalize(existing).map_err(|_| refuse(existing, "is a broken link"))?;
    let inside = real.strip_prefix(root).map_err(|_| refuse(existing, "leads out of the project"))?;
    let in_git = |path: &Path| path.components().any(|part| part.as_os_str().eq_ignore_ascii_case(".git"));
    ensure!(real == existing || !in_git(inside), refuse(existing, "leads into .git"));
    Ok(inside.components().chain(missing.components()).collect())
}

/// Whether `path` is relative and only goes down.
pub fn is_plain(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_)))
}

/// Opens a regular file. The flags hold even if it is swapped for a link or a FIFO just now.
pub fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    {
        let flags = rustix::fs::OFlags::NOFOLLOW | rustix::fs::OFlags::NONBLOCK;
        std::os::unix::fs::OpenOptionsExt::custom_flags(options, flags.bits().cast_signed());
    }
    options.open(path)
}

/// The bytes of a regular file, or `None` if nothing is there. Does not follow a link at `path`.
pub fn read(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    let metadata = match path.symlink_metadata() {
        Err(error) if is_absence(&error) => return Ok(None),
        other => other.map_err(|error| unreadable(path, &error))?,
    };
    ensure!(!metadata.is_symlink(), refuse(path, "is a link"));
    ensure!(metadata.is_file(), refuse(path, "is not a regular file"));

    let too_large = || refuse(path, &format!("is larger than {} KiB", limit / 1024));
    ensure!(metadata.len() <= limit, too_large());

    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    open(path, File::options().read(true))
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, &error))?;
    ensure!(bytes.len() as u64 <= limit, too_large());
    Ok(Some(bytes))
}

/// Like [`read`], but refuses UTF-16 and binary files, in which F1's lines would be garbage.
pub fn read_text(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    let bytes = read(path, limit)?;
    ensure!(!bytes.as_ref().is_some_and(|bytes| bytes.contains(&0)), refuse(path, "is not saved as UTF-8"));
    Ok(bytes)
}

/// Refuses a file that F1 should not change, or could not put back exactly.
pub fn check_changeable(root: &Path, path: &Path) -> Result<()> {
    let metadata = fs::metadata(path)?;
    // The mode is asked first, since root could write in spite of it.
    ensure!(!metadata.permissions().readonly(), refuse(path, "is read-only"));
    open(path, File::options().write(true))
        .map_err(|error| refuse(path, &format!("cannot be written ({error})")))?;
    check_owner_and_names(root, path, &metadata)
}

#[cfg(unix)]
fn check_owner_and_names(root: &Path, path: &Path, metadata: &fs::Metadata) -> Result<()> {
    use std::os::unix::fs::MetadataExt;
    /// How deep the other names of a hard-linked file are looked for.
    const LINK_SEARCH_DEPTH: usize = 3;

    // Only the owner may set a modification time.
    let user = rustix::process::geteuid();
    ensure!(user.is_root() || user.as_raw() == metadata.uid(), refuse(path, "belongs to another user"));
    ensure!(metadata.mode() & 0o6000 == 0, refuse(path, "has a set-id bit that a write would clear"));

    if metadata.nlink() > 1 {
        let entries = walkdir::WalkDir::new(root).max_depth(LINK_SEARCH_DEPTH).into_iter().flatten();
        let names = entries
            .filter_map(|entry| entry.path().symlink_metadata().ok())
            .filter(|other| (other.dev(), other.ino()) == (metadata.dev(), metadata.ino()));
        let all_inside = names.count() as u64 == metadata.nlink();
        ensure!(all_inside, refuse(path, "has a hard link that may be outside the project"));
    }
    Ok(())
}

#[cfg(not(unix))]
fn check_owner_and_names(_: &Path, _: &Path, _: &fs::Metadata) -> Result<()> {
    Ok(())
}
