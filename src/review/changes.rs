//! The files that have changed within a scope, with a deleted file and its new self as one rename.

use anyhow::Result;
use bstr::ByteSlice;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::MAX_DIFF_BYTES;
use super::files::Files;
use super::history::Step;
use super::scope::Filter;
use super::text::Text;
use super::version::{Name, Version, same};
use crate::base::task::Cancel;

/// With more deleted or more added files than this, only a file that kept its bytes counts as renamed.
const MAX_RENAME_CANDIDATES: usize = 200;
/// Files that are fetched from git and compared in one go, which bounds the memory.
const BATCH: usize = 128;

pub struct Change<'a> {
    pub name: &'a Name,
    /// The name that it had at first. It differs if the file was renamed.
    pub from: &'a Name,
    pub steps: Vec<&'a Step>,
    /// The two steps that deleted the old name and made the new one.
    pub moves: Vec<&'a Step>,
    pub before: Option<Version>,
    pub after: Option<Version>,
}

impl<'a> Change<'a> {
    /// Each version in turn: `before`, then the outcome of each step.
    pub fn versions(&self) -> impl Iterator<Item = Option<Version>> {
        std::iter::once(self.before).chain(self.steps.iter().map(|step| step.after))
    }

    fn small_versions(&self) -> impl Iterator<Item = (&'a Name, Version)> {
        let from = self.from;
        let versions = self.versions().flatten().filter(|version| version.size <= MAX_DIFF_BYTES);
        versions.map(move |version| (from, version))
    }

    /// Takes over the past of the file that was `deleted`.
    fn continue_from(&mut self, deleted: &Self) {
        let Some((&deletion, earlier)) = deleted.steps.split_last() else { return };
        self.moves = vec![deletion, self.steps[0]];
        self.steps.splice(..0, earlier.iter().copied());
        (self.from, self.before) = (deleted.name, deleted.before);
    }
}

/// Sorted by name.
pub fn all<'a>(files: &Files, filter: &Filter<'a>, cancel: &Cancel) -> Result<Vec<Change<'a>>> {
    let changes = filter.history.steps.iter().filter_map(|(name, steps)| {
        let steps = filter.steps(steps);
        let (before, after) = (steps.first()?.before, steps.last()?.after);
        let change =
            Change { name, from: name, steps: steps.iter().collect(), moves: Vec::new(), before, after };
        (!same(before, after)).then_some(change)
    });
    let (deleted, mut changes): (Vec<_>, Vec<_>) = changes.partition(|change| change.after.is_none());
    let mut deleted = pair_equal(deleted, &mut changes);
    pair_similar(files, &mut deleted, &mut changes, cancel)?;
    changes.extend(deleted);
    changes.sort_by_key(|change| change.name);
    Ok(changes)
}

/// Runs `work` on each of `changes`, once the versions that it may want to compare are in the store.
pub fn map<'a, T: Send>(
    files: &Files,
    changes: &'a [Change<'a>],
    cancel: &Cancel,
    work: impl Fn(&'a Change<'a>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut results = Vec::new();
    for batch in changes.chunks(BATCH) {
        files.fetch(batch.iter().flat_map(Change::small_versions), cancel)?;
        results.extend(batch.par_iter().map(&work).collect::<Result<Vec<_>>>()?);
    }
    Ok(results)
}

/// Returns the deleted files that found no match. Empty files are all alike, so they match only by name.
fn pair_equal<'a>(deleted: Vec<Change<'a>>, changes: &mut [Change<'a>]) -> Vec<Change<'a>> {
    let file_name = |name: &'a Name| name.rsplit_str("/").next().unwrap_or_default();
    let mut left: Vec<Option<Change>> = deleted.into_iter().map(Some).collect();
    for by_name in [true, false] {
        let key = |name: &'a Name, version: Option<Version>| {
            let version = version.filter(|version| by_name || version.size > 0)?;
            Some((version.id, version.is_link(), by_name.then(|| file_name(name))))
        };
        let mut waiting: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (index, change) in left.iter().enumerate().rev() {
            if let Some(key) =
                change.as_ref().and_then(|change| key(change.name, change.steps.last()?.before))
            {
                waiting.entry(key).or_default().push(index);
            }
        }
        for added in changes.iter_mut().filter(|change| change.before.is_none()) {
            let index = key(added.name, added.steps[0].after).and_then(|key| waiting.get_mut(&key)?.pop());
            if let Some(deleted) = index.and_then(|index| left[index].take()) {
                added.continue_from(&deleted);
            }
        }
    }
    left.into_iter().flatten().collect()
}

/// Pairs files that have more than half of their distinct lines in common, the most alike first.
fn pair_similar<'a>(
    files: &Files,
    deleted: &mut Vec<Change<'a>>,
    changes: &mut [Change<'a>],
    cancel: &Cancel,
) -> Result<()> {
    let mut added: Vec<_> = changes.iter_mut().filter(|change| change.before.is_none()).collect();
    if ![added.len(), deleted.len()].iter().all(|count| (1..=MAX_RENAME_CANDIDATES).contains(count)) {
        return Ok(());
    }
    files.fetch(
        deleted.iter().chain(added.iter().map(|added| &**added)).flat_map(Change::small_versions),
        cancel,
    )?;
    let lines_of = |version: Option<Version>| -> FxHashSet<u64> {
        let version = version.filter(|version| !version.is_link() && version.size <= MAX_DIFF_BYTES);
        let bytes = version.and_then(|version| files.store.get(version.id)).unwrap_or_default();
        Text::new(&bytes)
            .lines
            .into_iter()
            .map(<[u8]>::trim_ascii)
            .filter(|line| !line.is_empty())
            .map(xxh3_64)
            .collect()
    };
    let old: Vec<_> = deleted.par_iter().map(|change| lines_of(change.before)).collect();
    let scores = added.par_iter().enumerate().flat_map_iter(|(to, change)| {
        let new = lines_of(change.after);
        let percent = move |old: &FxHashSet<u64>| {
            100 * old.intersection(&new).count() / old.len().max(new.len()).max(1)
        };
        old.iter().map(percent).enumerate().map(move |(from, percent)| (100 - percent, from, to))
    });
    let mut pairs: Vec<_> = scores.filter(|(distance, ..)| *distance < 50).collect();
    pairs.sort_unstable();

    let mut taken = FxHashSet::default();
    for (_, from, to) in pairs {
        if added[to].before.is_none() && taken.insert(deleted[from].name) {
            added[to].continue_from(&deleted[from]);
        }
    }
    deleted.retain(|change| !taken.contains(change.name));
    Ok(())
}
