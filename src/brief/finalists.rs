//! The signals behind a ranking, as the fit of the weights needs them.

use serde::Serialize;

use super::files::Class;
use super::rank::{Candidate, Ranking};
use super::stretches;

/// Where a request leads inside a definition matters only for those that may be quoted.
const LIKELY: f32 = 0.01;

#[derive(Serialize)]
pub struct Finalist {
    path: String,
    /// The first and the last line of each run of its own lines.
    runs: Vec<(u32, u32)>,
    prior: f32,
    signals: Vec<f32>,
    /// The first line, the last line and the signals of each.
    stretches: Vec<(u32, u32, Vec<f32>)>,
}

/// The definitions in the project's own code that reached the last step.
pub fn of(ranking: &Ranking) -> Vec<Finalist> {
    let describe = |it: &Candidate| {
        let file = &ranking.files[it.file];
        let lines: Vec<_> = file.units.lines(it.unit).collect();
        let stretches = if it.chance >= LIKELY { stretches::of(file, it.unit, &[]) } else { Vec::new() };
        let stretches = stretches.into_iter().filter(|it| !it.signals.is_empty());
        Finalist {
            path: file.source.file.path.clone(),
            runs: lines.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run[run.len() - 1])).collect(),
            prior: it.prior,
            signals: it.signals.clone(),
            stretches: stretches.map(|it| (it.lines[0], it.lines[it.lines.len() - 1], it.signals)).collect(),
        }
    };
    let is_code =
        |it: &&Candidate| ranking.files[it.file].class == Class::Code && ranking.unit(it).kind.is_some();
    ranking.candidates.iter().filter(is_code).map(describe).collect()
}
