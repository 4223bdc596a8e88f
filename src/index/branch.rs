//! The files that work on this branch has changed, committed or not.
//!
//! `git status` and `git diff` would run the repository's filters, so the newest files are compared
//! with their blobs here.

use std::cmp::Reverse;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::deadline::Deadline;
use super::file::{File, MAX_BYTES};
use super::history::{History, ask};
use super::source::Snapshot;
use crate::base::git::Git;
use crate::base::safe;

/// The names that the main line of a repository usually has.
const TRUNKS: [&str; 6] = ["origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk"];
/// A branch with more commits of its own is a main line itself.
const MAX_COMMITS: usize = 100;
/// How many of the newest files are checked for edits.
const MAX_EDITED: usize = 32;

/// The files that may have been edited since the last commit, the newest first.
pub fn newest(snapshot: &Snapshot) -> Vec<&File> {
    let mut files: Vec<_> =
        snapshot.sources.iter().filter(|it| it.is_readable()).map(|it| &it.file).collect();
    let order = |file: &&File| (Reverse(file.modified), file.stamp);
    if files.len() > MAX_EDITED {
        files.select_nth_unstable_by_key(MAX_EDITED, order);
        files.truncate(MAX_EDITED);
    }
    files.sort_by_key(order);
    files
}

/// Those of `files` that differ from the last commit.
pub fn edited(git: &Git, root: &Path, files: &[&File], deadline: &Deadline) -> Option<Vec<String>> {
    let mut arguments = vec!["--literal-pathspecs", "ls-tree", "-z", "HEAD", "--"];
    arguments.extend(files.iter().map(|file| file.path.as_str()));
    let listed = ask(git, &arguments, "", deadline)?;
    // A record is `mode type id<tab>path`.
    let records = listed.split('\0').filter_map(|record| record.split_once('\t'));
    let ids: FxHashMap<_, _> = records.map(|(fields, path)| (path, fields.rsplit(' ').next())).collect();
    let differs = |file: &&&File| {
        let Some(id) = ids.get(file.path.as_str()).copied().flatten() else { return true };
        let Ok(Some(mut bytes)) = safe::read(&root.join(&file.native), MAX_BYTES) else { return false };
        let as_it_is = blob_id(&bytes);
        // Git may have added the carriage returns.
        as_it_is.len() == id.len() && as_it_is != id && {
            bytes.retain(|&byte| byte != b'\r');
            blob_id(&bytes) != id
        }
    };
    Some(files.iter().filter(differs).map(|file| file.path.clone()).collect())
}

fn blob_id(bytes: &[u8]) -> String {
    let mut hasher = sha1_smol::Sha1::from(format!("blob {}\0", bytes.len()));
    hasher.update(bytes);
    hasher.digest().to_string()
}

/// The files of the commits that the main line lacks.
pub fn committed(git: &Git, history: &History, deadline: &Deadline) -> Option<Vec<String>> {
    let count = format!("--max-count={MAX_COMMITS}");
    let own = ["rev-list", "--ignore-missing", "--no-merges", &count, "HEAD", "--not"];
    let ids = ask(git, &[&own[..], &TRUNKS, &["--"]].concat(), "", deadline)?;
    let ids: FxHashSet<&str> = ids.lines().collect();
    let has_trunk = ids.len() < MAX_COMMITS.min(history.commits.len());
    let commits = history.commits.iter().filter(|commit| has_trunk && ids.contains(commit.id.as_str()));
    Some(commits.flat_map(|commit| commit.paths.iter().cloned()).collect())
}
