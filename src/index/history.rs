//! The latest commits: what each says that it did, and which files it changed.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::deadline::{Deadline, Step};
use super::file::read_text;
use super::terms::{Term, each_term};
use crate::base::git::Git;
use crate::base::process::TimedOut;

/// How many commits count towards the churn.
pub const RECENT: usize = 500;
/// A commit counts half when it is this many commits old, and half when it changes this many files.
const HALF_AGE: f32 = 60.0;
const HALF_SWEEP: f32 = 10.0;

/// For each path, its commits, with recent and focused ones counting most.
pub type Churn = FxHashMap<String, f32>;

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    /// What the history depends on: the commit, and where a shallow clone is cut.
    pub position: String,
    /// How many commits were asked for.
    pub depth: usize,
    /// The newest first, without merges.
    pub commits: Vec<Commit>,
    #[serde(skip)]
    changes: OnceLock<FxHashMap<String, Vec<usize>>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    /// The distinct terms of its subject, sorted.
    pub terms: Vec<Term>,
    /// As they were called then.
    pub paths: Vec<String>,
    /// From and to.
    renames: Vec<(String, String)>,
}

impl History {
    /// The last `depth` commits at `position`. Git is asked only about those that `old` lacks.
    pub fn read(git: &Git, position: String, depth: usize, old: &Self, deadline: &Deadline) -> Option<Self> {
        let count = format!("--max-count={depth}");
        let commits = if old.commits.is_empty() || cut(&old.position) != cut(&position) {
            log(git, &[&count, "--no-merges", "HEAD"], "", deadline)?
        } else {
            let ids = ask(git, &["rev-list", &count, "--no-merges", "HEAD", "--"], "", deadline)?;
            let mut known: FxHashMap<&str, &Commit> = old.commits.iter().map(|it| (&*it.id, it)).collect();
            let missing: String =
                ids.split_inclusive('\n').filter(|id| !known.contains_key(id.trim())).collect();
            let new = if missing.is_empty() {
                Vec::new()
            } else {
                log(git, &["--no-walk", "--stdin"], &missing, deadline)?
            };
            known.extend(new.iter().map(|it| (&*it.id, it)));
            ids.lines().filter_map(|id| known.get(id).copied().cloned()).collect()
        };
        Some(Self { position, depth, commits, changes: OnceLock::new() })
    }

    /// For each file, by the path that it has today, the places of its commits in `commits`, in order.
    pub fn changes(&self) -> &FxHashMap<String, Vec<usize>> {
        self.changes.get_or_init(|| {
            let mut changes: FxHashMap<String, Vec<usize>> = FxHashMap::default();
            let mut renamed: FxHashMap<&str, &str> = FxHashMap::default();
            for (age, commit) in self.commits.iter().enumerate() {
                for path in &commit.paths {
                    let today = renamed.get(path.as_str()).copied().unwrap_or(path);
                    changes.entry(today.to_owned()).or_default().push(age);
                }
                for (from, to) in &commit.renames {
                    renamed.insert(from, renamed.get(to.as_str()).copied().unwrap_or(to));
                }
            }
            changes
        })
    }

    /// How much each file has changed of late, which is the best sign of where work will happen next.
    pub fn churn(&self) -> Churn {
        self.changes().iter().map(|(path, ages)| (path.clone(), self.churn_of(ages))).collect()
    }

    /// The churn of a file whose commits are at `ages`.
    pub fn churn_of(&self, ages: &[usize]) -> f32 {
        let weight = |&age: &usize| self.commits[age].focus() / (1.0 + age as f32 / HALF_AGE);
        ages.iter().take_while(|age| **age < RECENT).map(weight).fold(0.0, |sum, it| sum + it)
    }
}

impl Commit {
    /// Near 1 for a commit of one file, and near 0 for a sweep.
    pub fn focus(&self) -> f32 {
        1.0 / (1.0 + self.paths.len() as f32 / HALF_SWEEP)
    }
}

/// See [`History::position`]. `None` before the first commit.
pub fn position(git: &Git, deadline: &Deadline) -> Option<String> {
    let head = ask(git, &["rev-parse", "--verify", "HEAD"], "", deadline)?;
    Some(head + &read_text(&git.common_dir().join("shallow")).unwrap_or_default())
}

fn cut(position: &str) -> &str {
    position.split_once('\n').map_or("", |(_, cut)| cut)
}

/// What git prints. `None` if it fails or is late.
pub(super) fn ask(git: &Git, arguments: &[&str], input: &str, deadline: &Deadline) -> Option<String> {
    let call = git.call(arguments).input(input.as_bytes()).within(deadline.limit(Step::History));
    let output = call.run(deadline.cancel);
    if output.as_ref().is_err_and(|error| error.is::<TimedOut>()) {
        deadline.passed(Step::History);
    }
    Some(String::from_utf8_lossy(&output.ok()?).into_owned())
}

fn log(git: &Git, which: &[&str], input: &str, deadline: &Deadline) -> Option<Vec<Commit>> {
    // Only exact renames: finding the others would read blobs, which a partial clone lacks.
    let how = ["log", "--format=%x01%H %s", "--name-status", "-z", "-M100%", "--relative"];
    let log = ask(git, &[&how, which, &["--"]].concat(), input, deadline)?;
    Some(log.split('\x01').filter_map(commit).collect())
}

fn commit(record: &str) -> Option<Commit> {
    let mut fields = record.split('\0').map(|it| it.trim_start_matches('\n')).filter(|it| !it.is_empty());
    let (id, subject) = fields.next()?.split_once(' ')?;
    let mut commit = Commit { id: id.into(), terms: Vec::new(), paths: Vec::new(), renames: Vec::new() };
    each_term(subject, |term| commit.terms.push(term));
    commit.terms.sort_unstable();
    commit.terms.dedup();
    while let (Some(status), Some(path)) = (fields.next(), fields.next()) {
        if status.starts_with('R') {
            commit.renames.push((path.into(), fields.next().unwrap_or(path).into()));
        } else {
            commit.paths.push(path.into());
        }
    }
    Some(commit)
}
