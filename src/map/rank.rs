//! How much each file and each name is worth to someone about to work on the project.
//!
//! The worth stands for the chance that work will touch it. The powers come from a fit to the commits
//! that followed in real repositories: recent churn and length predict change well, references
//! add little, and the churn of single definitions isn't worth the time to read diffs.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::index::entry::Entry;
use crate::index::graph::Graph;
use crate::index::project::Project;
use crate::index::role::Role;
use crate::index::symbols::{Kind, Symbol};

/// The churn that a file counts as having when it has none, as without git.
const IDLE_CHURN: f32 = 0.1;
/// How much of the mean churn of its folder a file gets.
const NEIGHBOURS: f32 = 0.5;
const CHURN_POWER: f32 = 0.45;
const TIES_POWER: f32 = 0.1;
const SIZE_POWER: f32 = 0.55;
const LENGTH_POWER: f32 = 0.65;
const COMMON_NAME_POWER: f32 = 0.1;
/// Higher shows more names, and lower more files.
const NAME_TO_FILE: f32 = 0.45;

pub struct Ranked<'a> {
    pub entry: usize,
    pub worth: f32,
    /// In the order of the file.
    pub symbols: Vec<(Symbol<'a>, f32)>,
}

/// The `limit` files that are worth most, best first. `weights` are those of the focus.
pub fn rank<'a>(project: &'a Project, graph: &Graph, weights: &[f32], limit: usize) -> Vec<Ranked<'a>> {
    let mut folders: FxHashMap<&str, (f32, f32)> = FxHashMap::default();
    for entry in project.entries.iter().filter(|entry| entry.is_code()) {
        let (churn, files) = folders.entry(entry.file.folder()).or_default();
        (*churn, *files) = (*churn + entry.churn, *files + 1.0);
    }
    let heat_of = |index: usize| {
        let entry = &project.entries[index];
        let around = folders.get(entry.file.folder()).map_or(0.0, |(churn, files)| churn / files);
        heat(entry, around, (1 + graph.users[index]) * (1 + graph.uses[index].len())) * weights[index]
    };
    let shown = (0..project.entries.len()).filter(|&index| project.entries[index].role <= Role::Test);
    let mut files: Vec<_> =
        shown.map(|index| (index, heat_of(index) * bulk(&project.entries[index]))).collect();
    files.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let ranked = |(index, worth): (usize, f32)| Ranked {
        entry: index,
        worth,
        symbols: symbols(&project.entries[index], heat_of(index)),
    };
    let mut ranked: Vec<_> = files.into_iter().take(limit).map(ranked).collect();
    discount_common_names(&mut ranked);
    ranked
}

/// A name that many files define, such as `new` or `fmt`, says little about any of them.
fn discount_common_names(files: &mut [Ranked]) {
    let mut counts: FxHashMap<&str, f32> = FxHashMap::default();
    for (symbol, _) in files.iter().flat_map(|file| &file.symbols) {
        *counts.entry(symbol.name).or_default() += 1.0;
    }
    for (symbol, worth) in files.iter_mut().flat_map(|file| &mut file.symbols) {
        *worth /= counts[symbol.name].powf(COMMON_NAME_POWER);
    }
}

/// How likely work is to come to a file, whatever its size. `around` is the mean churn of its folder,
/// and `ties` grows with the files that use it and that it uses.
fn heat(entry: &Entry, around: f32, ties: usize) -> f32 {
    let by_role = match entry.role {
        Role::Source => 1.0,
        Role::Aside => 0.75,
        _ => 0.01 / (1 + entry.file.path.matches('/').count()).pow(2) as f32,
    };
    let activity = IDLE_CHURN + entry.churn + NEIGHBOURS * around;
    by_role * activity.powf(CHURN_POWER) * (ties as f32).powf(TIES_POWER)
}

/// Grows with the size of a file, more slowly than it.
fn bulk(entry: &Entry) -> f32 {
    (1.0 + entry.file.size.min(200_000) as f32 / 500.0).powf(SIZE_POWER)
}

fn symbols(entry: &Entry, heat: f32) -> Vec<(Symbol<'_>, f32)> {
    let symbols = entry.parsed.iter().flat_map(|parsed| parsed.outline().distinct());
    let mut symbols: Vec<_> = symbols.map(|symbol| (symbol, 0.0)).collect();
    // In a large file, each change has more places to fall.
    let per_line = NAME_TO_FILE * heat / bulk(entry).sqrt();
    let mut lines: FxHashMap<&str, u32> = FxHashMap::default();
    for (symbol, _) in &symbols {
        *lines.entry(symbol.name).or_default() += symbol.length;
    }
    let mut longest_first: Vec<_> = symbols.iter_mut().collect();
    longest_first.sort_by_key(|(symbol, _)| Reverse(symbol.length));
    for (symbol, worth) in longest_first {
        let by_kind = match symbol.kind {
            Kind::Function => 1.0,
            Kind::Type => 0.65,
            Kind::Value => 0.2,
        };
        // One `new` or `fmt` leads a reader to all those of its file, so the second tells little.
        let (length, by_novelty) = lines.remove(symbol.name).map_or((symbol.length, 0.05), |all| (all, 1.0));
        *worth = per_line * (length as f32).powf(LENGTH_POWER) * by_kind * by_novelty;
    }
    symbols
}
