//! A file of the project, and how to tell that it has changed.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use xxhash_rust::xxh3::xxh3_64;

use crate::base::safe;

/// Larger files are listed but not read: a syntax tree takes some 40 times the size of its source.
pub const MAX_BYTES: u64 = 1 << 20;

/// The coarsest clock of a common filesystem (FAT). A file can change twice within one tick.
const COARSE_TICK: Duration = Duration::from_secs(2);
/// More than the tick of a clock whose times have fractions of a hundredth of a second.
const FINE_TICK: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub struct File {
    /// Relative to the root, as the system spells it.
    pub native: PathBuf,
    /// The same with `/` between its parts, on every system.
    pub path: String,
    /// Zero for a link.
    pub size: u64,
    /// Changes whenever the content does. `None` while the file is too fresh to promise that.
    pub stamp: Option<u64>,
    pub modified: SystemTime,
}

impl File {
    pub fn new(native: &Path, metadata: &Metadata) -> Self {
        let path = native.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let size = if metadata.is_file() { metadata.len() } else { 0 };
        let modified = metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH);
        Self { native: native.to_owned(), path, size, stamp: stamp(metadata, Duration::ZERO), modified }
    }

    pub fn name(&self) -> &str {
        split(&self.path).1
    }

    /// Empty at the root.
    pub fn folder(&self) -> &str {
        split(&self.path).0
    }

    pub fn extension(&self) -> &str {
        self.name().rsplit_once('.').map_or("", |(_, extension)| extension)
    }

    pub fn read(&self, root: &Path) -> Option<String> {
        read_text(&root.join(&self.native))
    }
}

/// A path's folder and its last part.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// `folder`, its parent, and so on up to the root, which is empty.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| split(folder).0))
}

/// `relative` as seen from `folder`, with no `.` or `..` left. `None` if it leaves the project.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The text of a regular file of at most [`MAX_BYTES`].
pub fn read_text(path: &Path) -> Option<String> {
    let bytes = safe::read(path, MAX_BYTES).ok()??;
    Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// `None` unless a file or a link is at `path`.
pub fn metadata(root: &Path, path: &Path) -> Option<Metadata> {
    root.join(path).symlink_metadata().ok().filter(|it| it.is_file() || it.is_symlink())
}

/// A number that changes with the content. `None` if the last change is too recent, by `margin` and
/// the clock's tick, to tell it from the next.
pub fn stamp(metadata: &Metadata, margin: Duration) -> Option<u64> {
    let modified = metadata.modified().ok()?;
    let has_fine_clock =
        modified.duration_since(SystemTime::UNIX_EPOCH).ok()?.subsec_nanos() % 10_000_000 != 0;
    let tick = if has_fine_clock { FINE_TICK } else { COARSE_TICK };
    modified.elapsed().ok().filter(|age| *age > tick + margin)?;
    let modified = modified.duration_since(SystemTime::UNIX_EPOCH).ok()?;
    // Tools such as `cp -p` put the modification time back, but can't do so for the change time.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = metadata.created().ok();
    Some(xxh3_64(postcard::to_slice(&(metadata.len(), modified, changed), &mut [0; 64]).ok()?))
}
