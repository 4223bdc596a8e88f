//! The one listing of a project's files: git's own answer, or a walk that follows `.gitignore`.
//!
//! Only git knows all its rules (included config, `core.ignorecase`, forced files), so the walk is for
//! folders where git gives no answer.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;

use super::git::Git;
use super::task::Cancel;
use super::{paths, safe};

const SUBMODULE_MODE: &[u8] = b"160000";

/// Paths are relative to the folder that was listed, only go down, and are in no order.
#[derive(Default, PartialEq)]
pub struct Listing {
    /// Files and links. A tracked one may be gone from the disk, or lie behind a link by now.
    pub files: Vec<Listed>,
    /// Submodules and other repositories, whose files are not listed.
    pub repositories: Vec<PathBuf>,
    /// The folders that a walk was told to skip.
    pub skipped: Vec<PathBuf>,
}

#[derive(PartialEq)]
pub struct Listed {
    pub path: PathBuf,
    pub is_tracked: bool,
}

impl Listing {
    /// The files that git tracks, and those that it would offer to add.
    pub fn of_git(git: &Git, limit: Duration, cancel: &Cancel) -> Result<Self> {
        Self::ask(git, &["--others", "--exclude-standard"], limit, cancel)
    }

    /// Only the files that git tracks, for which it needs no walk.
    pub fn of_tracked(git: &Git, limit: Duration, cancel: &Cancel) -> Result<Self> {
        Self::ask(git, &[], limit, cancel)
    }

    fn ask(git: &Git, options: &[&str], limit: Duration, cancel: &Cancel) -> Result<Self> {
        let arguments = [&["ls-files", "-z", "-t", "--stage"], options].concat();
        let output = git.call(arguments).within(limit).run(cancel)?;
        let mut listing = Self::default();
        let mut previous: &[u8] = &[];
        // A record is `? name`, or `tag mode id stage<tab>name` once for each side of a conflict.
        for record in output.split(|&byte| byte == 0).filter(|record| record.len() > 2) {
            let (is_tracked, fields) = (record[0] != b'?', &record[2..]);
            let start = if is_tracked { memchr::memchr(b'\t', fields).map_or(0, |tab| tab + 1) } else { 0 };
            let name = &fields[start..];
            let path = paths::from_bytes(name.strip_suffix(b"/").unwrap_or(name));
            // A crafted index can name `../x`.
            if std::mem::replace(&mut previous, name) == name || !safe::is_plain(&path) {
                continue;
            }
            if if is_tracked { fields.starts_with(SUBMODULE_MODE) } else { name.ends_with(b"/") } {
                listing.repositories.push(path);
            } else {
                listing.files.push(Listed { path, is_tracked });
            }
        }
        Ok(listing)
    }

    /// The files under the canonical `root` that its ignore files leave, outside folders whose name
    /// `skips` accepts. The walk goes level by level, so one that `must_stop` ends has still seen
    /// every part of the project.
    pub fn of_walk(
        root: &Path,
        skips: &(dyn Fn(&OsStr) -> bool + Sync),
        must_stop: &(dyn Fn() -> bool + Sync),
    ) -> Self {
        let walk = Walk { root, git: Git::at(root), skips, must_stop };
        let mut listing = Self::default();
        let mut level = vec![Folder { relative: PathBuf::new(), rules: walk.outer_rules() }];
        while !level.is_empty() {
            let (found, below): (Vec<_>, Vec<_>) = level.into_par_iter().map(|it| walk.list(it)).unzip();
            for found in found {
                listing.files.extend(found.files);
                listing.repositories.extend(found.repositories);
                listing.skipped.extend(found.skipped);
            }
            level = below.into_iter().flatten().collect();
        }
        listing
    }
}

/// The matching is the `ignore` crate's, but not the walk: its walker would open a `.gitignore` that is
/// a link or a FIFO.
struct Walk<'a> {
    root: &'a Path,
    git: Option<Git>,
    skips: &'a (dyn Fn(&OsStr) -> bool + Sync),
    must_stop: &'a (dyn Fn() -> bool + Sync),
}

struct Folder {
    relative: PathBuf,
    /// The ignore files in force, outermost first.
    rules: Vec<Arc<Gitignore>>,
}

impl Walk<'_> {
    /// The user's global ignore file, `info/exclude`, and the ignore files above the root.
    fn outer_rules(&self) -> Vec<Arc<Gitignore>> {
        let Some(git) = &self.git else { return Vec::new() };
        let mut rules = vec![Arc::new(GitignoreBuilder::new(git.top()).build_global().0)];
        rules.extend(read_rules(git.top(), &git.common_dir().join("info/exclude")));
        let above: Vec<_> =
            self.root.ancestors().skip(1).take_while(|it| it.starts_with(git.top())).collect();
        rules.extend(above.iter().rev().filter_map(|folder| read_rules(folder, &folder.join(".gitignore"))));
        rules
    }

    fn list(&self, Folder { relative, mut rules }: Folder) -> (Listing, Vec<Folder>) {
        let (mut found, mut folders) = (Listing::default(), Vec::new());
        let is_root = relative.as_os_str().is_empty();
        let absolute = self.root.join(&relative);
        if !is_root && (self.must_stop)() {
            return (found, folders);
        }
        if !is_root && self.git.is_some() && safe::is_present(&absolute.join(".git")) {
            found.repositories.push(relative);
            return (found, folders);
        }
        rules.extend(read_rules(&absolute, &absolute.join(".gitignore")));

        // The root always gets as far as its manifests, but may be huge too.
        let entries = fs::read_dir(&absolute).into_iter().flatten().flatten().enumerate();
        for (_, entry) in entries.take_while(|(n, _)| n % 1024 < 1023 || !(self.must_stop)()) {
            let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
            if name == ".git" || is_ignored(&rules, &entry.path(), kind.is_dir()) {
                continue;
            }
            if kind.is_dir() && (self.skips)(&name) {
                found.skipped.push(relative.join(name));
            } else if kind.is_dir() {
                folders.push(Folder { relative: relative.join(name), rules: rules.clone() });
            } else if kind.is_file() || kind.is_symlink() {
                found.files.push(Listed { path: relative.join(name), is_tracked: false });
            }
        }
        (found, folders)
    }
}

fn read_rules(base: &Path, file: &Path) -> Option<Arc<Gitignore>> {
    let bytes = safe::read(file, safe::MAX_TEXT_BYTES).ok()??;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    Some(Arc::new(patterns(base, text.lines().map(with_plain_braces))))
}

/// Git takes braces as they are, where the matcher would expand them.
fn with_plain_braces(line: &str) -> String {
    line.replace("\\{", "{").replace("\\}", "}").replace('{', "\\{").replace('}', "\\}")
}

/// A matcher for patterns in the syntax of `.gitignore`, with `{a,b}` too. As in git, a bad pattern
/// costs only itself.
pub fn patterns(base: &Path, lines: impl Iterator<Item = impl AsRef<str>>) -> Gitignore {
    let mut builder = GitignoreBuilder::new(base);
    for line in lines {
        let _ = builder.add_line(None, line.as_ref());
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

fn is_ignored(rules: &[Arc<Gitignore>], path: &Path, is_dir: bool) -> bool {
    let mut verdicts = rules.iter().rev().map(|rules| rules.matched(path, is_dir));
    verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
}
