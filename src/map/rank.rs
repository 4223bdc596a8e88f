//! How much each file and each name is worth to someone about to work on the project.
//!
//! The worth stands for the chance that work will touch it. Measured on real histories, a file's
//! recent churn and a definition's length predict that best, and references add little.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::graph::Graph;
use super::k;
use super::project::{Entry, Project};
use super::role::Role;
use super::symbols::{Kind, Symbol};

pub struct Ranked<'a> {
    pub entry: usize,
    pub worth: f32,
    /// In the order of the file.
    pub symbols: Vec<(Symbol<'a>, f32)>,
}

/// The `limit` files that are worth most, best first.
pub fn rank<'a>(project: &'a Project, graph: &Graph, limit: usize) -> Vec<Ranked<'a>> {
    let shown = project.entries.iter().enumerate().filter(|(_, entry)| entry.role <= Role::Test);
    let mut weights: Vec<_> =
        shown.map(|(index, entry)| (index, weight(entry, graph.users[index]))).collect();
    weights.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let ranked = |(entry, worth): (usize, f32)| {
        let symbols = project.entries[entry].parsed.as_ref().map(|parsed| parsed.outline().symbols);
        Ranked { entry, worth, symbols: share_out(worth, symbols.unwrap_or_default()) }
    };
    weights.into_iter().take(limit).map(ranked).collect()
}

/// The worth of a file that `users` others depend on. Size and users decide where there is no history.
pub fn weight(entry: &Entry, users: usize) -> f32 {
    let size = (entry.file.size.min(200_000) as f32 / 10_000.0).powf(k("SIZEP", 0.5));
    let activity = entry.churn.powf(k("CHURNP", 1.0)) * size.powf(k("MIX", 0.0))
        + k("SIZE", 0.3) * size
        + k("USERS", 0.05) * (users as f32).ln_1p();
    activity
        * match entry.role {
            Role::Source => 1.0,
            Role::Aside => k("ASIDE", 0.25),
            _ => 0.01 / (1 + entry.file.path.matches('/').count()).pow(2) as f32,
        }
}

/// Divides a file's worth among its symbols.
fn share_out(worth: f32, symbols: Vec<Symbol>) -> Vec<(Symbol, f32)> {
    let mut order: Vec<_> = (0..symbols.len()).collect();
    order.sort_by_key(|&index| Reverse(symbols[index].length));
    let (mut shares, mut seen) = (vec![0.0; symbols.len()], FxHashSet::default());
    for index in order {
        let symbol = &symbols[index];
        let by_kind = match symbol.kind {
            Kind::Function => 1.0,
            Kind::Type => k("TYPE", 1.0),
            Kind::Value => k("VALUE", 0.3),
        };
        // The fifth `new` or `fmt` of a file tells little.
        let by_novelty = if seen.insert(symbol.name) { 1.0 } else { k("DUP", 0.2) };
        shares[index] = (symbol.length as f32).powf(k("LENP", 0.8)) * by_kind * by_novelty;
    }
    let total: f32 = shares.iter().sum();
    // A change to a file of many names touches more of them.
    let scale = k("SYM", 1.0) * worth * (symbols.len() as f32).powf(k("COUNTP", 0.2)) / total;
    symbols.into_iter().zip(shares).map(|(symbol, share)| (symbol, share * scale)).collect()
}
