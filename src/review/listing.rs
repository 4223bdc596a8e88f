//! Asks git which files a project has, and what it already knows of their content.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::blobs::Blob;
use crate::base::git::Git;
use crate::base::safe;
use crate::base::task::Cancel;
use crate::workspace::path_from_bytes;

/// Leaves the files that git may convert without changing their size.
const CONVERTED: &str = ":(exclude,attr:!filter !working-tree-encoding)";

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Detail {
    Names,
    /// Also the blobs, and what is ignored.
    Blobs,
}

/// A file's blob in the current commit. Unlike one that is only staged, the reflog keeps it alive.
pub struct Committed {
    pub blob: Blob,
    /// The file's times when git last found that it matched this blob: modified, and changed.
    pub matched_at: Option<(SystemTime, SystemTime)>,
}

/// Paths are relative to the project's root.
#[derive(Default)]
pub struct Listing {
    pub files: HashMap<PathBuf, Option<Committed>>,
    pub ignored: HashSet<PathBuf>,
}

impl Listing {
    pub fn of(root: &Path, detail: Detail, cancel: &Cancel) -> Result<Self> {
        let git = Git::at(root)
            .with_context(|| format!("Review needs git, and {} is in no repository", root.display()))?;
        let mut listing = Self::default();
        listing.add(root, Path::new(""), &Arc::new(git), detail, cancel)?;
        Ok(listing)
    }

    /// Adds the repository at `prefix`, and those inside it.
    fn add(
        &mut self,
        root: &Path,
        prefix: &Path,
        git: &Arc<Git>,
        detail: Detail,
        cancel: &Cancel,
    ) -> Result<()> {
        let ask = |arguments: &[&str]| git.run(arguments, cancel);
        let ask_detail =
            |arguments: &[&str]| if detail == Detail::Blobs { ask(arguments) } else { Ok(Vec::new()) };
        let index_options: &[&str] = if detail == Detail::Blobs { &["--debug"] } else { &[] };
        let commands: [&(dyn Fn() -> Result<Vec<u8>> + Sync); 5] = [
            &|| ask(&[&["ls-files", "-z", "--stage"], index_options].concat()),
            &|| ask(&["ls-files", "-z", "--others", "--exclude-standard"]),
            &|| ask_detail(&["ls-files", "-z", "--others", "--exclude-standard", "--ignored", "--directory"]),
            &|| ask_detail(&["ls-files", "-z", "--", ".", CONVERTED]),
            // There may be no commit yet. Then every file is copied.
            &|| Ok(ask_detail(&["ls-tree", "-z", "-r", "--long", "HEAD"]).unwrap_or_default()),
        ];
        // No more at once than there are cores, or the editor would wait its turn behind them.
        let outputs =
            commands.par_iter().with_max_len(1).map(|command| command()).collect::<Result<Vec<_>>>()?;
        let [index, others, ignored, converted, commit] = std::array::from_fn(|at| &outputs[at]);

        // A crafted index can name `../x`.
        let path = |name: &[u8]| Some(prefix.join(path_from_bytes(name))).filter(|path| safe::is_plain(path));
        let converted: HashSet<&[u8]> = names(converted).collect();
        let committed: HashMap<&[u8], (&str, u64)> = names(commit).filter_map(tree_entry).collect();
        let mut inner: Vec<PathBuf> = Vec::new();

        for IndexEntry { name, id, is_submodule, times } in index_entries(index) {
            let committed = committed.get(name).map(|&(committed_id, size)| Committed {
                blob: Blob { git: git.clone(), id: committed_id.to_owned(), size },
                matched_at: times.filter(|_| id == committed_id && !converted.contains(name)),
            });
            if is_submodule {
                inner.extend(path(name))
            } else {
                self.files.extend(path(name).zip(Some(committed)))
            }
        }
        for name in names(others) {
            match name.strip_suffix(b"/") {
                Some(repository) => inner.extend(path(repository)),
                None => self.files.extend(path(name).zip(Some(None))),
            }
        }
        self.ignored.extend(names(ignored).filter_map(path));

        for folder in inner.into_iter().filter(|folder| folder != prefix) {
            let full = root.join(&folder);
            let is_real = safe::resolve(root, &folder).is_ok_and(|real| real == folder);
            if let Some(git) = Git::at(&full).filter(|_| is_real && safe::is_present(&full.join(".git"))) {
                // A broken submodule costs only its own files.
                self.add(root, &folder, &Arc::new(git), detail, cancel).or_else(|_| cancel.check())?;
            }
        }
        cancel.check()
    }
}

fn names(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|name| !name.is_empty())
}

/// Splits `fields<tab>name`.
fn fields_and_name(record: &[u8]) -> Option<(&str, &[u8])> {
    let tab = memchr::memchr(b'\t', record)?;
    Some((str::from_utf8(&record[..tab]).ok()?, &record[tab + 1..]))
}

/// `mode type id size<tab>name`. A submodule, or a blob that a partial clone lacks, has no size.
fn tree_entry(record: &[u8]) -> Option<(&[u8], (&str, u64))> {
    let (fields, name) = fields_and_name(record)?;
    let mut fields = fields.split_ascii_whitespace().skip(2);
    Some((name, (fields.next()?, fields.next()?.parse().ok()?)))
}

struct IndexEntry<'a> {
    name: &'a [u8],
    id: &'a str,
    is_submodule: bool,
    times: Option<(SystemTime, SystemTime)>,
}

/// Reads `mode id stage<tab>name<nul>`, each followed by the indented lines of `--debug`. Git doesn't
/// promise their form. If it changes there are no times, and files are hashed instead.
fn index_entries(mut output: &[u8]) -> impl Iterator<Item = IndexEntry<'_>> {
    std::iter::from_fn(move || {
        let (fields, name) = fields_and_name(take_until(&mut output, 0)?)?;
        let mut fields = fields.split(' ');
        let (mode, id) = (fields.next()?, fields.next()?);
        let (mut modified, mut changed, mut smudged) = (None, None, false);
        while output.starts_with(b" ") {
            let line = str::from_utf8(take_until(&mut output, b'\n')?).ok()?.trim_start();
            modified = modified.or_else(|| time(line.strip_prefix("mtime: ")?));
            changed = changed.or_else(|| time(line.strip_prefix("ctime: ")?));
            // This is how git marks a file that changed too quickly for its times to show it.
            smudged |= line.starts_with("size: 0\t");
        }
        Some(IndexEntry {
            name,
            id,
            is_submodule: mode == "160000",
            times: modified.zip(changed).filter(|_| !smudged),
        })
    })
}

fn take_until<'a>(bytes: &mut &'a [u8], end: u8) -> Option<&'a [u8]> {
    let taken = bytes.split_off(..=memchr::memchr(end, bytes)?)?;
    Some(&taken[..taken.len() - 1])
}

/// `seconds:nanoseconds`
fn time(text: &str) -> Option<SystemTime> {
    let (seconds, nanoseconds) = text.split_once(':')?;
    let seconds = seconds.parse::<u32>().ok()?.into();
    Some(SystemTime::UNIX_EPOCH + Duration::new(seconds, nanoseconds.parse().ok()?))
}
