//! Which files belong to a project: those that git shows, less build output and the folders that the
//! user's settings name.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::deadline::{Deadline, Step};
use super::file::{self, File};
use crate::base::git::Git;
use crate::base::listing::{Listed, Listing};
use crate::base::process::TimedOut;

/// Skipped unless git tracks something in them, which makes them source.
const OUTPUT_FOLDERS: [&str; 7] = ["node_modules", "dist", "out", "build", "coverage", ".next", ".cache"];
/// F1 fills these while it runs, so they are not even counted.
const OWN_FOLDERS: [&str; 2] = [".f1", "graphify-out"];

/// From this many files, asking git again costs more than checking the folders for a change.
const LARGE: usize = 5000;
/// No folder shows a change to the user's global ignore file, so even a large project is listed this often.
const MAX_AGE: Duration = Duration::from_secs(600);
/// What git gets for the tracked files alone, after its walk was too slow.
const LAST_CHANCE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LeftOut {
    /// Build output, and the folders of `ignore_dirs`.
    pub folders: usize,
    /// Submodules and other repositories.
    pub repositories: usize,
    /// Credentials, and files that are denied to the agent.
    pub withheld: usize,
}

pub struct Scope {
    /// Relative to the root, in the order of their bytes.
    pub paths: Vec<PathBuf>,
    pub left_out: LeftOut,
    listed_at: Instant,
    /// The folders and ignore files on which `paths` depends, each with its stamp. `None` if git must
    /// be asked every time.
    witnesses: Option<Vec<(PathBuf, u64)>>,
}

impl Scope {
    /// `root` is canonical.
    pub fn list(root: &Path, ignore_dirs: &[String], deadline: &Deadline) -> Self {
        let (listed_at, git) = (Instant::now(), Git::at(root));
        let is_unwanted = |name: &OsStr| {
            let extra = ignore_dirs.iter().map(|name| name.trim_matches('/'));
            OWN_FOLDERS.into_iter().chain(extra).any(|it| name == it)
        };
        let is_output = |name: &OsStr| OUTPUT_FOLDERS.iter().any(|it| name == *it);
        let listing = git.as_ref().and_then(|git| ask_git(git, deadline)).unwrap_or_else(|| {
            Listing::of_walk(root, &|it| is_unwanted(it) || is_output(it), &|| deadline.passed(Step::Walk))
        });

        let all = folders_of(listing.files.iter());
        let tracked = folders_of(listing.files.iter().filter(|it| it.is_tracked));
        let is_skipped = |folder: &&Path| {
            folder.file_name().is_some_and(|it| is_unwanted(it) || is_output(it) && !tracked.contains(folder))
        };
        let skipped: FxHashSet<&Path> = all.iter().copied().filter(is_skipped).collect();
        // Git's index may name a path that now leads through a link.
        let is_real = |folder: &&Path| root.join(folder).symlink_metadata().is_ok_and(|it| it.is_dir());
        let real: FxHashSet<&Path> = all.par_iter().copied().filter(is_real).collect();
        let is_kept =
            |folder: &&Path| folder.ancestors().all(|it| real.contains(it) && !skipped.contains(it));
        let kept: FxHashSet<&Path> = all.iter().copied().filter(is_kept).collect();

        let in_kept = |path: &&Path| path.parent().is_some_and(|folder| kept.contains(folder));
        let files = listing.files.par_iter().map(|it| it.path.as_path()).filter(in_kept);
        let mut paths: Vec<PathBuf> = files.map(Path::to_owned).collect();
        paths.par_sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));

        let outermost = skipped.iter().copied().filter(in_kept).chain(listing.skipped.iter().map(|it| &**it));
        let folders = outermost.filter(|it| !OWN_FOLDERS.iter().any(|own| it.ends_with(own))).count();
        let left_out = LeftOut { folders, repositories: listing.repositories.len(), withheld: 0 };
        let is_worth_watching = paths.len() >= LARGE && !deadline.missed();
        let witnesses = is_worth_watching.then(|| witnesses(root, git.as_ref(), &kept, &paths, listed_at));
        Self { paths, left_out, listed_at, witnesses: witnesses.flatten() }
    }

    /// Whether a new listing is known to give the same.
    pub fn still_holds(&self) -> bool {
        let is_unchanged = |(path, stamp): &(PathBuf, u64)| stamp_of(path, Duration::ZERO) == Some(*stamp);
        self.listed_at.elapsed() < MAX_AGE
            && self.witnesses.as_ref().is_some_and(|witnesses| witnesses.par_iter().all(is_unchanged))
    }

    /// The files that are on the disk now.
    pub fn files(&self, root: &Path) -> Vec<File> {
        self.paths.par_iter().filter_map(|path| Some(File::new(path, &file::metadata(root, path)?))).collect()
    }
}

/// `None` if git is missing, or refuses the repository.
fn ask_git(git: &Git, deadline: &Deadline) -> Option<Listing> {
    match Listing::of_git(git, deadline.limit(Step::Walk), deadline.cancel) {
        Err(error) if error.is::<TimedOut>() => {
            deadline.miss();
            Some(Listing::of_tracked(git, LAST_CHANCE, deadline.cancel).unwrap_or_default())
        }
        listing => listing.ok(),
    }
}

/// The folders that hold `files` and those above them, down from the root, which is empty.
fn folders_of<'a>(files: impl Iterator<Item = &'a Listed>) -> FxHashSet<&'a Path> {
    let mut folders = FxHashSet::from_iter([Path::new("")]);
    let mut previous = OsStr::new("");
    for folder in files.filter_map(|file| file.path.parent()) {
        if std::mem::replace(&mut previous, folder.as_os_str()) != folder {
            folders.extend(folder.ancestors());
        }
    }
    folders
}

/// `None` if one of them is so fresh that it may have changed since the listing began.
fn witnesses(
    root: &Path,
    git: Option<&Git>,
    folders: &FxHashSet<&Path>,
    files: &[PathBuf],
    listed_at: Instant,
) -> Option<Vec<(PathBuf, u64)>> {
    // A folder with no listed file in it yet may get one.
    let with_children = |folder: &&Path| {
        let entries = fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
        let children = entries.filter(|it| it.file_type().is_ok_and(|it| it.is_dir()));
        let children = children.map(|it| folder.join(it.file_name()));
        let unlisted = children.filter(|it| !folders.contains(it.as_path()) && !it.ends_with(".git"));
        let mut paths = vec![root.join(folder)];
        for child in unlisted {
            let below = walkdir::WalkDir::new(root.join(child)).into_iter().flatten();
            paths.extend(below.take_while(|it| it.file_type().is_dir()).map(walkdir::DirEntry::into_path));
        }
        paths
    };
    let mut paths: Vec<PathBuf> = folders.par_iter().flat_map_iter(with_children).collect();
    paths.extend(files.iter().filter(|it| it.ends_with(".gitignore")).map(|it| root.join(it)));
    if let Some(git) = git {
        let common = git.common_dir();
        paths.extend([git.own_dir().join("index"), common.join("config"), common.join("info/exclude")]);
    }
    let stamped = |path: PathBuf| stamp_of(&path, listed_at.elapsed()).map(|stamp| (path, stamp));
    paths.into_par_iter().map(stamped).collect()
}

/// Zero if nothing is at `path`, and `None` if it has changed within `margin` or just before.
fn stamp_of(path: &Path, margin: Duration) -> Option<u64> {
    path.symlink_metadata().map_or(Some(0), |metadata| file::stamp(&metadata, margin))
}
