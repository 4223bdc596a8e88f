//! Lists the files that git would show, with or without git.
//!
//! The matching is the `ignore` crate's, but not the walk: its walker opens a `.gitignore` that is a
//! link or a FIFO, and goes depth first. This one goes level by level, so a walk that runs out of
//! time has still seen every part of the project.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;

use super::deadline::{Deadline, Step};
use super::file::{File, read_text};
use super::git;

const ALWAYS_IGNORED: [&str; 10] =
    ["node_modules", "dist", "out", "build", "coverage", ".next", ".cache", ".git", ".f1", "graphify-out"];

/// The files under `root`, which is canonical, sorted by path.
pub fn walk(root: &Path, ignore_dirs: &[String], deadline: &Deadline) -> Vec<File> {
    let walk = Walk { root, top: git::top(root), ignore_dirs, deadline };
    let mut files = thread::scope(|scope| {
        let forced = scope.spawn(|| walk.tracked_though_ignored());
        let mut files = walk.not_ignored();
        files.extend(forced.join().unwrap_or_default());
        files
    });
    files.par_sort_unstable_by(|a, b| a.path.cmp(&b.path).then_with(|| a.native.cmp(&b.native)));
    files.dedup_by(|a, b| a.native == b.native);
    files
}

struct Walk<'a> {
    root: &'a Path,
    /// The top of git's work tree.
    top: Option<&'a Path>,
    ignore_dirs: &'a [String],
    deadline: &'a Deadline<'a>,
}

struct Folder {
    relative: PathBuf,
    /// The ignore files in force, outermost first.
    rules: Vec<Arc<Gitignore>>,
}

impl Walk<'_> {
    fn not_ignored(&self) -> Vec<File> {
        let mut files = Vec::new();
        let mut level = vec![Folder { relative: PathBuf::new(), rules: self.outer_rules() }];
        while !level.is_empty() {
            let (found, below): (Vec<_>, Vec<_>) = level.into_par_iter().map(|it| self.list(it)).unzip();
            files.extend(found.into_iter().flatten());
            level = below.into_iter().flatten().collect();
        }
        files
    }

    /// The user's global ignore file, `info/exclude`, and the ignore files above the root.
    fn outer_rules(&self) -> Vec<Arc<Gitignore>> {
        let Some(top) = self.top else { return Vec::new() };
        let mut rules = vec![Arc::new(GitignoreBuilder::new(top).build_global().0)];
        rules.extend(read_rules(top, &git::common_dir(top).join("info/exclude")));
        let above: Vec<_> = self.root.ancestors().skip(1).take_while(|it| it.starts_with(top)).collect();
        rules.extend(above.iter().rev().filter_map(|folder| read_rules(folder, &folder.join(".gitignore"))));
        rules
    }

    fn list(&self, Folder { relative, mut rules }: Folder) -> (Vec<File>, Vec<Folder>) {
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        let is_root = relative.as_os_str().is_empty();
        let in_time = || is_root || !self.deadline.passed(Step::Walk);
        let absolute = self.root.join(&relative);
        // Git doesn't look into a submodule or another repository.
        let is_foreign = || !is_root && self.top.is_some() && absolute.join(".git").exists();
        if !in_time() || is_foreign() {
            return (files, folders);
        }
        rules.extend(read_rules(&absolute, &absolute.join(".gitignore")));

        // The root always gets as far as its manifests, but may be huge too.
        let entries = fs::read_dir(&absolute).into_iter().flatten().flatten().enumerate();
        for (_, entry) in entries.take_while(|(n, _)| n % 1024 < 1023 || !self.deadline.passed(Step::Walk)) {
            let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
            if name == ".git" || is_ignored(&rules, &entry.path(), kind.is_dir()) {
                continue;
            }
            if kind.is_dir() && !self.skips(&name) {
                folders.push(Folder { relative: relative.join(name), rules: rules.clone() });
            } else if (kind.is_file() || kind.is_symlink())
                && let Ok(metadata) = entry.metadata()
            {
                files.push(File::new(relative.join(name), &metadata));
            }
        }
        (files, folders)
    }

    fn skips(&self, folder: &OsStr) -> bool {
        let extra = self.ignore_dirs.iter().map(|name| name.trim_matches('/'));
        ALWAYS_IGNORED.into_iter().chain(extra).any(|name| folder == name)
    }

    /// Git shows a tracked file even if a rule matches it, as after `git add --force`.
    fn tracked_though_ignored(&self) -> Vec<File> {
        let args = ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"];
        let listed = git::output(self.root, &args, Step::Walk, self.deadline).unwrap_or_default();
        let file = |path: &str| {
            let relative: PathBuf = Path::new(path).components().collect();
            if relative.parent()?.iter().any(|folder| self.skips(folder)) {
                return None;
            }
            // The index may name a path that now leads through a link.
            let real = dunce::canonicalize(self.root.join(&relative)).ok()?;
            let metadata = real.metadata().ok().filter(fs::Metadata::is_file)?;
            (real.strip_prefix(self.root) == Ok(&relative)).then(|| File::new(relative, &metadata))
        };
        listed
            .split_terminator('\0')
            .take_while(|_| !self.deadline.passed(Step::Walk))
            .filter_map(file)
            .collect()
    }
}

fn read_rules(base: &Path, file: &Path) -> Option<Arc<Gitignore>> {
    Some(Arc::new(patterns(base, read_text(file)?.lines())))
}

/// A matcher for patterns in the syntax of `.gitignore`. As in git, a bad one costs only itself.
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
