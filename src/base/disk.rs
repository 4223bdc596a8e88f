//! The only steps that change the disk. Each passes through [`step`], where the tests make it fail,
//! so a new kind of write is covered by them without being listed anywhere.

use std::fs::{self, DirBuilder, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

#[cfg(test)]
use super::faults::step;
use super::safe;

#[cfg(not(test))]
fn step() -> io::Result<()> {
    Ok(())
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Access {
    /// As the umask says.
    Usual,
    OwnerOnly,
}

/// Makes `path` and its parents, for the owner only.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    private_folders().recursive(true).create(path)
}

/// Makes the one folder `path`, for the owner only.
pub fn create_folder(path: &Path) -> io::Result<()> {
    check_folder_writable(path)?;
    step()?;
    private_folders().create(path)
}

/// Makes the one folder `path` as the umask says, for files of the user's.
pub fn create_usual_folder(path: &Path) -> io::Result<()> {
    check_folder_writable(path)?;
    step()?;
    fs::create_dir(path)
}

#[cfg_attr(not(unix), expect(unused_mut))]
fn private_folders() -> DirBuilder {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
}

/// Root could write into a folder that is marked read-only, but shouldn't.
pub fn check_folder_writable(entry: &Path) -> io::Result<()> {
    let folder = fs::metadata(entry.parent().unwrap_or(entry))?;
    if cfg!(unix) && folder.permissions().readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "its folder is read-only"));
    }
    Ok(())
}

pub fn options(access: Access) -> fs::OpenOptions {
    let mut options = File::options();
    options.read(true).write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(
        &mut options,
        if access == Access::Usual { 0o666 } else { 0o600 },
    );
    #[cfg(not(unix))]
    let _ = access;
    options
}

/// Replaces the file `path` all at once, for the owner only, and makes its folders. It doesn't wait
/// for the disk, so it is quick enough for the main thread.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    create_private_folder(path.parent().unwrap_or(path))?;
    Staged::beside(path, bytes, Access::OwnerOnly)?.rename(path)
}

/// A file's whole content under a temporary name, which is removed unless it is renamed.
pub struct Staged {
    temp: PathBuf,
    file: File,
}

impl Staged {
    /// Under the name `temp`, so that whoever cleans up after a crash knows it.
    pub fn new(temp: &Path, bytes: &[u8], access: Access, modified: SystemTime) -> io::Result<Self> {
        remove_file(temp)?;
        let staged = Self::create(temp.to_owned(), bytes, access)?;
        // Some network filesystems refuse this, and the time is only a hint.
        let _ = staged.file.set_modified(modified);
        Ok(staged)
    }

    /// Waits for the disk, so that a power cut can't leave the file empty under its new name.
    pub fn synced(self) -> io::Result<Self> {
        sync(&self.file).map(|()| self)
    }

    /// Under a random name in the folder of `path`.
    pub fn beside(path: &Path, bytes: &[u8], access: Access) -> io::Result<Self> {
        let name = format!(".{:016x}.tmp", RandomState::new().hash_one(path));
        Self::create(path.with_file_name(name), bytes, access)
    }

    fn create(temp: PathBuf, bytes: &[u8], access: Access) -> io::Result<Self> {
        check_folder_writable(&temp)?;
        step()?;
        let staged = Self { file: options(access).create_new(true).open(&temp)?, temp };
        write_at(&staged.file, 0, bytes)?;
        Ok(staged)
    }

    /// For setting its permissions or its time.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Replaces whatever is at `path`, all at once.
    pub fn rename(self, path: &Path) -> io::Result<()> {
        step()?;
        fs::rename(&self.temp, path)
    }

    /// Like [`Staged::rename`], but fails if anything is at `path`.
    pub fn rename_new(self, path: &Path) -> io::Result<()> {
        step()?;
        Ok(tempfile::TempPath::try_from_path(&self.temp)?.persist_noclobber(path)?)
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        let _ = remove_file(&self.temp);
    }
}

/// Makes the names in `folder` outlast a power cut. Windows has no such call.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { sync(&File::open(folder)?) } else { Ok(()) }
}

/// Changes an open file from `old_len` bytes to `bytes`, and gives it the time `modified`.
pub fn overwrite(file: &File, old_len: usize, bytes: &[u8], modified: SystemTime) -> io::Result<()> {
    // Growing first means that a full disk is met before any old byte is gone.
    let (head, tail) = bytes.split_at(old_len.min(bytes.len()));
    write_at(file, head.len(), tail)?;
    write_at(file, 0, head)?;
    step()?;
    file.set_len(bytes.len() as u64)?;
    set_modified(file, modified)?;
    sync(file)
}

pub fn set_modified(file: &File, modified: SystemTime) -> io::Result<()> {
    step()?;
    file.set_modified(modified)
}

fn write_at(mut file: &File, offset: usize, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset as u64))?;
    // A real failure can come after part of the bytes, so the tests get that too.
    #[cfg(test)]
    let bytes = {
        let (first, second) = bytes.split_at(bytes.len() / 2);
        step().and_then(|()| file.write_all(first))?;
        second
    };
    step()?;
    file.write_all(bytes)
}

/// On macOS `sync_all` empties the drive's whole cache, which alone takes longer than a cleanup may.
fn sync(file: &File) -> io::Result<()> {
    step()?;
    // The fault tests take thousands of turns, and no test can cut the power.
    if cfg!(test) {
        return Ok(());
    }
    #[cfg(unix)]
    return Ok(rustix::fs::fsync(file)?);
    #[cfg(not(unix))]
    file.sync_all()
}

/// Returns whether there was a file.
pub fn remove_file(path: &Path) -> io::Result<bool> {
    if !safe::is_present(path) {
        return Ok(false);
    }
    step()?;
    fs::remove_file(path).map(|()| true)
}

/// Returns whether there was an empty folder.
pub fn remove_empty_folder(path: &Path) -> io::Result<bool> {
    if !path.symlink_metadata().is_ok_and(|entry| entry.is_dir()) || fs::read_dir(path)?.next().is_some() {
        return Ok(false);
    }
    step()?;
    fs::remove_dir(path).map(|()| true)
}
