//! Replaces files of the user's at their request, as when they reject a change: all of them, or none.
//!
//! The new versions are meant to stay, so they are in a journal only while they are being written:
//!
//! ```text
//! replace-1: a `Record`, as postcard writes it. The number is the format.
//! ```
//!
//! Whoever finds that record knows that its writer has died, and puts the files back.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use bstr::BString;
use serde::{Deserialize, Serialize};

use super::rewrite::is_torn;
use super::store::{Store, Turn, cannot_write};
use crate::base::disk::{self, Access, Staged};
use crate::base::paths;
use crate::base::safe::{self, refuse};

const RECORD: &str = "replace-1";

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum FileMode {
    /// With its Unix permissions, which are 0 on Windows.
    Regular(u32),
    Link,
}

impl FileMode {
    /// `None` for a folder, a FIFO and the like.
    pub fn of(metadata: &Metadata) -> Option<Self> {
        #[cfg(unix)]
        let permissions = std::os::unix::fs::MetadataExt::mode(metadata) & 0o777;
        #[cfg(not(unix))]
        let permissions = 0;
        if metadata.is_symlink() {
            Some(Self::Link)
        } else {
            metadata.is_file().then_some(Self::Regular(permissions))
        }
    }
}

/// The bytes of a link are its target.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Content {
    pub bytes: Vec<u8>,
    pub mode: FileMode,
}

/// `path` is relative to the root. `None` is a file that isn't there.
pub struct Replacement {
    pub path: PathBuf,
    pub before: Option<Content>,
    pub after: Option<Content>,
}

#[derive(Deserialize, Serialize)]
struct Record {
    files: Vec<(BString, Option<Content>, Option<Content>)>,
    /// The folders that were missing, innermost first.
    made: Vec<BString>,
}

/// Makes each replacement in the canonical `root`, provided that every file still is its `before`. Those
/// of `folders` that are empty once the files to be removed are gone, go too.
pub fn replace(
    state_dir: &Path,
    root: &Path,
    mut files: Vec<Replacement>,
    mut folders: Vec<PathBuf>,
) -> Result<()> {
    let turn = Store::of(state_dir, root).turn()?;
    roll_back(&turn, root)?;
    // Removals come first, since a new file may take the name of a folder, and a new folder that of a file.
    files.sort_by_key(|file| file.after.is_some());
    let mut made = Vec::new();
    for Replacement { path, before, after } in &files {
        ensure!(safe::is_plain(path), refuse(path, "is not a path in the project"));
        ensure!(read(root, path)? == *before, refuse(path, "has just changed, so F1 changed nothing"));
        let missing = path.ancestors().skip(1).take_while(|folder| !is_folder(root, folder));
        made.extend(missing.filter(|_| after.is_some()).map(Path::to_owned));
    }
    for list in [&mut made, &mut folders] {
        list.sort_by(|one, other| other.cmp(one));
        list.dedup();
    }

    let bytes = |path: &PathBuf| BString::from(path.as_os_str().as_encoded_bytes());
    let record = Record {
        files: files
            .iter()
            .map(|file| (bytes(&file.path), file.before.clone(), file.after.clone()))
            .collect(),
        made: made.iter().map(bytes).collect(),
    };
    turn.save_bytes(RECORD, &postcard::to_stdvec(&record)?)?;
    let (removals, writes) = files.split_at(files.partition_point(|file| file.after.is_none()));
    let put_all =
        |files: &[Replacement]| files.iter().try_for_each(|file| put(root, &file.path, file.after.as_ref()));
    let outcome =
        put_all(removals).and_then(|()| remove_folders(root, &folders)).and_then(|()| put_all(writes));
    let outcome = outcome.and_then(|()| turn.remove(RECORD));
    if outcome.is_err() {
        // What can't be put back now stays in the record, for the next turn.
        let _ = roll_back(&turn, root);
    }
    outcome
}

/// Puts back the files of a replacement that was cut short, if there is one.
pub fn settle_replacement(state_dir: &Path, root: &Path) -> Result<()> {
    let store = Store::of(state_dir, root);
    if safe::is_present(&store.path(RECORD)) && root.is_dir() {
        roll_back(&store.turn()?, root)
    } else {
        Ok(())
    }
}

fn roll_back(turn: &Turn, root: &Path) -> Result<()> {
    let Some(record) = turn.read(RECORD)? else { return Ok(()) };
    let damaged = || format!("{} is damaged; delete it to go on", turn.store.path(RECORD).display());
    let Record { files, made } = postcard::from_bytes(&record).with_context(damaged)?;
    let made: Vec<PathBuf> = made.iter().map(|folder| paths::from_bytes(folder)).collect();
    let files: Vec<_> =
        files.iter().map(|(path, before, after)| (paths::from_bytes(path), before, after)).collect();
    ensure!(files.iter().map(|file| &file.0).chain(&made).all(|path| safe::is_plain(path)), damaged());

    for is_removal in [true, false] {
        for (path, before, after) in files.iter().filter(|(_, before, _)| before.is_none() == is_removal) {
            let current = read(root, path)?;
            disk::remove_file(&temp_for(&root.join(path))).with_context(|| cannot_write(&root.join(path)))?;
            // Anything else has been written by someone since, and stays.
            let is_ours = match (&current, before, after) {
                (Some(current), Some(before), Some(after)) => {
                    is_torn(&current.bytes, &before.bytes, &after.bytes)
                }
                (Some(current), None, Some(after)) => current == after,
                (Some(_), _, None) => false,
                (None, ..) => true,
            };
            if is_ours && current != **before {
                put(root, path, before.as_ref())?;
            }
        }
        if is_removal {
            remove_folders(root, &made)?;
        }
    }
    turn.remove(RECORD)
}

/// Whether `folder` and all those above it are folders, and none is a link.
fn is_folder(root: &Path, folder: &Path) -> bool {
    folder.ancestors().all(|folder| root.join(folder).symlink_metadata().is_ok_and(|entry| entry.is_dir()))
}

fn read(root: &Path, path: &Path) -> Result<Option<Content>> {
    let full = root.join(path);
    let metadata =
        full.symlink_metadata().ok().filter(|_| path.parent().is_some_and(|it| is_folder(root, it)));
    let Some(mode) = metadata.as_ref().and_then(FileMode::of) else { return Ok(None) };
    let bytes = match mode {
        FileMode::Link => Some(fs::read_link(&full)?.into_os_string().into_encoded_bytes()),
        FileMode::Regular(_) => safe::read(&full, u32::MAX.into())?,
    };
    Ok(bytes.map(|bytes| Content { bytes, mode }))
}

fn remove_folders(root: &Path, folders: &[PathBuf]) -> Result<()> {
    for full in folders.iter().filter(|folder| is_folder(root, folder)).map(|folder| root.join(folder)) {
        disk::remove_empty_folder(&full).with_context(|| cannot_write(&full))?;
    }
    Ok(())
}

fn temp_for(file: &Path) -> PathBuf {
    file.with_file_name(format!(".replace{}", super::journal::TEMP_SUFFIX))
}

/// Never writes through a link, or over anything but a file or a link.
fn put(root: &Path, path: &Path, content: Option<&Content>) -> Result<()> {
    let full = root.join(path);
    let Some(content) = content else {
        return disk::remove_file(&full).map(drop).with_context(|| cannot_write(&full));
    };
    let missing: Vec<_> = path.ancestors().skip(1).take_while(|folder| !is_folder(root, folder)).collect();
    for folder in missing.into_iter().rev() {
        ensure!(!safe::is_present(&root.join(folder)), refuse(folder, "is in the way, and is no folder"));
        disk::create_usual_folder(&root.join(folder)).with_context(|| cannot_write(&root.join(folder)))?;
    }
    let is_cleared = disk::remove_empty_folder(&full).with_context(|| cannot_write(&full))?;
    let old = full.symlink_metadata().ok().filter(|_| !is_cleared);
    ensure!(
        old.as_ref().is_none_or(|old| FileMode::of(old).is_some()),
        refuse(path, "is in the way, and is no file")
    );
    write(&full, old.as_ref(), content).with_context(|| cannot_write(&full))
}

fn write(full: &Path, old: Option<&Metadata>, Content { bytes, mode }: &Content) -> io::Result<()> {
    let FileMode::Regular(permissions) = *mode else {
        disk::remove_file(full)?;
        return link(paths::from_bytes(bytes), full);
    };
    // In place, a file keeps its owner and attributes. But its other hard links must not change with it.
    let in_place = old.filter(|old| old.is_file() && !has_other_names(old));
    if let Some((old, Ok(file))) = in_place.map(|old| (old, safe::open(full, File::options().write(true)))) {
        // Only its owner may set a file's time, so another user's file is replaced.
        if file.set_modified(SystemTime::now()).is_ok() {
            disk::overwrite(&file, old.len() as usize, bytes, SystemTime::now())?;
            return if FileMode::of(old) == Some(*mode) {
                Ok(())
            } else {
                set_permissions(&file, permissions)
            };
        }
    }
    let staged = Staged::new(&temp_for(full), bytes, Access::OwnerOnly, SystemTime::now())?.synced()?;
    set_permissions(staged.file(), permissions)?;
    if old.is_some() { staged.rename(full) } else { staged.rename_new(full) }
}

#[cfg(unix)]
pub use std::os::unix::fs::symlink as link;
#[cfg(windows)]
pub use std::os::windows::fs::symlink_file as link;

fn has_other_names(_file: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::nlink(_file) > 1;
    #[cfg(not(unix))]
    false
}

fn set_permissions(_file: &File, _permissions: u32) -> io::Result<()> {
    #[cfg(unix)]
    _file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(_permissions))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::faults::{Fault, with_fault};

    #[test]
    fn a_fault_at_any_step_leaves_all_the_files_as_they_were() {
        let file = |text: &str| {
            Some(Content { bytes: text.into(), mode: FileMode::Regular(if cfg!(unix) { 0o640 } else { 0 }) })
        };
        let files = [
            ("edited", file("a long first version\n"), file("short\n")),
            ("grown", file("short\n"), file("a long second version\n")),
            ("old/deep/gone", file("gone\n"), None),
            ("old", None, file("in the folder's place\n")),
            ("new/deep/made", None, file("made\n")),
        ];
        for fault in [Fault::Error, Fault::Crash] {
            let steps = (0..).take_while(|&step| {
                let (project, state) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
                let (root, state) = (project.path(), state.path());
                files
                    .iter()
                    .filter(|file| file.1.is_some())
                    .for_each(|(path, before, _)| put(root, path.as_ref(), before.as_ref()).unwrap());
                let entries = || walkdir::WalkDir::new(root).into_iter().count();
                let (count, mut is_done) = (entries(), false);
                let struck = with_fault(fault, step, || {
                    let all = files.clone().map(|(path, before, after)| Replacement {
                        path: path.into(),
                        before,
                        after,
                    });
                    is_done = replace(state, root, all.into(), vec!["old".into(), "old/deep".into()]).is_ok();
                });
                settle_replacement(state, root).unwrap();
                for (path, before, after) in &files {
                    assert_eq!(
                        read(root, path.as_ref()).unwrap(),
                        *if is_done { after } else { before },
                        "{path} at {step}"
                    );
                }
                assert_eq!(entries(), if is_done { count + 1 } else { count }, "at {step}");
                struck
            });
            assert!(steps.count() > 20);
        }
    }
}
