//! A project's index, which lives for as long as anyone holds it.
//!
//! Every call looks at the disk again, and works only on what has changed. The parts are filled
//! separately, so that the map never waits for what only a brief needs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;

use anyhow::{Context, Result};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::cache::Cache;
use super::deadline::{Deadline, Step};
use super::history::{self, Churn, History};
use super::layer::{Extent, Layer};
use super::role::Role;
use super::source::{Snapshot, Source};
use super::{branch, parsed, words};
use crate::base::git::Git;

static HELD: Mutex<Vec<Weak<Index>>> = Mutex::new(Vec::new());

pub struct Index {
    /// Canonical.
    pub root: PathBuf,
    cache_dir: PathBuf,
    ignore_dirs: Vec<String>,
    snapshot: Mutex<Option<Arc<Snapshot>>>,
    history: Mutex<Arc<History>>,
    outlines: Layer,
    words: Layer,
    committed: Memo<String>,
    edited: Memo<(String, Vec<Option<u64>>)>,
}

/// A list of paths, with what it was worked out from.
type Memo<K> = Mutex<Option<(K, Vec<String>)>>;

impl Index {
    /// The index that is held for this project, or else an empty one.
    pub fn of(root: &Path, cache_dir: &Path, ignore_dirs: &[String]) -> Result<Arc<Self>> {
        let root = canonical(root)?;
        let mut held = lock(&HELD);
        held.retain(|index| index.strong_count() > 0);
        let is_it =
            |it: &Arc<Self>| it.root == root && it.cache_dir == cache_dir && it.ignore_dirs == ignore_dirs;
        if let Some(index) = held.iter().filter_map(Weak::upgrade).find(is_it) {
            return Ok(index);
        }
        let index = Arc::new(Self {
            cache_dir: cache_dir.to_owned(),
            ignore_dirs: ignore_dirs.to_owned(),
            snapshot: Mutex::default(),
            history: Mutex::default(),
            outlines: Layer::new(&root, cache_dir.join("maps")),
            words: Layer::new(&root, cache_dir.join("words")),
            committed: Mutex::default(),
            edited: Mutex::default(),
            root,
        });
        held.push(Arc::downgrade(&index));
        Ok(index)
    }

    /// The files as they are on the disk now.
    pub fn refresh(&self, deadline: &Deadline) -> Arc<Snapshot> {
        let mut old = lock(&self.snapshot).clone();
        loop {
            let new = Arc::new(Snapshot::take(&self.root, &self.ignore_dirs, old.as_deref(), deadline));
            let mut held = lock(&self.snapshot);
            // Of two first callers, the second must share the sources that the first is filling.
            if old.is_none() && held.is_some() && !deadline.missed() {
                old = held.clone();
                continue;
            }
            if held.is_none() || !deadline.missed() {
                *held = Some(new.clone());
            }
            return new;
        }
    }

    /// Gives the project's own code its outlines: first the files that work is most likely to touch.
    pub fn parse(&self, snapshot: &Snapshot, churn: &Churn, deadline: &Deadline) -> Result<()> {
        let worth = |source: &Source| {
            let activity = 0.1 + churn.get(&source.file.path).copied().unwrap_or_default();
            let by_role = if source.role_by_path() == Role::Source { 1.0 } else { 0.25 };
            by_role * activity * (500 + source.file.size.min(200_000)) as f32
        };
        let unknown =
            snapshot.sources.par_iter().filter(|it| it.parsed.get().is_none() && it.is_worth_parsing());
        let mut unknown: Vec<_> = unknown.map(|source| (worth(source), &**source)).collect();
        unknown.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        self.outline(unknown.into_iter().map(|(_, source)| source), Extent::All, deadline)
    }

    /// Finds out where each word is used, in code, tests, documents and config.
    pub fn read_words(&self, snapshot: &Snapshot, deadline: &Deadline) -> Result<()> {
        let unknown =
            snapshot.sources.par_iter().filter(|it| it.words.get().is_none() && it.is_worth_searching());
        self.words_of(unknown.map(|source| &**source).collect::<Vec<_>>().into_iter(), Extent::All, deadline)
    }

    /// Gives `sources` their outlines and words even if they are tests or other people's code.
    pub fn study(&self, sources: &[&Source], deadline: &Deadline) -> Result<()> {
        self.outline(sources.iter().copied().filter(|it| it.has_grammar()), Extent::Some, deadline)?;
        self.words_of(sources.iter().copied().filter(|it| it.is_readable()), Extent::Some, deadline)
    }

    fn outline<'a>(
        &self,
        sources: impl Iterator<Item = &'a Source>,
        extent: Extent,
        deadline: &Deadline,
    ) -> Result<()> {
        let slots = sources.map(|source| (&source.file, &source.parsed)).collect();
        let must_stop = || deadline.passed(Step::Parse);
        self.outlines.fill(slots, extent, deadline, |outliner, file, text| {
            parsed::pack(outliner, file, text, must_stop)
        })
    }

    fn words_of<'a>(
        &self,
        sources: impl Iterator<Item = &'a Source>,
        extent: Extent,
        deadline: &Deadline,
    ) -> Result<()> {
        let slots = sources.map(|source| (&source.file, &source.words)).collect();
        self.words.fill(slots, extent, deadline, |buffer, _, text| Some(words::pack(text, buffer)))
    }

    /// At least the last `depth` commits. Empty without git, or if time runs out.
    pub fn history(&self, depth: usize, deadline: &Deadline) -> Arc<History> {
        self.try_history(depth, deadline).unwrap_or_default()
    }

    fn try_history(&self, depth: usize, deadline: &Deadline) -> Option<Arc<History>> {
        let git = Git::at(&self.root)?;
        let position = history::position(&git, deadline)?;
        let is_enough = |history: &History| history.position == position && history.depth >= depth;
        let mut history = lock(&self.history).clone();
        if is_enough(&history) {
            return Some(history);
        }
        let cache = Cache::open(self.cache_dir.join("history"), &self.root, deadline)?;
        if let Some(stored) = cache.get(0).and_then(|bytes| postcard::from_bytes(&bytes).ok()) {
            history = Arc::new(stored);
        }
        if !is_enough(&history) {
            let depth = depth.max(history.depth);
            history = Arc::new(History::read(&git, position.clone(), depth, &history, deadline)?);
            cache.put(0, postcard::to_stdvec(&*history).ok()?.into());
            let _ = cache.save(true);
        }
        *lock(&self.history) = history.clone();
        Some(history)
    }

    /// The paths that this branch has changed, those that are not yet committed first.
    pub fn changed(&self, deadline: &Deadline) -> Vec<String> {
        let (Some(git), Some(snapshot)) = (Git::at(&self.root), lock(&self.snapshot).clone()) else {
            return Vec::new();
        };
        let (history, newest) = (lock(&self.history).clone(), branch::newest(&snapshot));
        let stamps: Vec<_> = newest.iter().map(|file| file.stamp).collect();
        if stamps.contains(&None) {
            *lock(&self.edited) = None;
        }
        let (mut paths, committed) = thread::scope(|scope| {
            let at = history.position.clone();
            let committed =
                scope.spawn(|| recall(&self.committed, at, || branch::committed(&git, &history, deadline)));
            let at = (history.position.clone(), stamps);
            (
                recall(&self.edited, at, || branch::edited(&git, &self.root, &newest, deadline)),
                joined(committed),
            )
        });
        let mut seen: FxHashSet<_> = paths.iter().cloned().collect();
        paths.extend(committed.into_iter().filter(|path| seen.insert(path.clone())));
        paths
    }
}

fn recall<K: PartialEq>(memo: &Memo<K>, key: K, work: impl FnOnce() -> Option<Vec<String>>) -> Vec<String> {
    if let Some((_, paths)) = lock(memo).as_ref().filter(|(known, _)| *known == key) {
        return paths.clone();
    }
    let Some(paths) = work() else { return Vec::new() };
    *lock(memo) = Some((key, paths.clone()));
    paths
}

pub fn canonical(root: &Path) -> Result<PathBuf> {
    let readable = root.read_dir().and_then(|_| dunce::canonicalize(root));
    readable.with_context(|| format!("cannot read the folder {}", root.display()))
}

/// These locks guard values that are replaced whole, so a panic elsewhere leaves them sound.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn joined<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
