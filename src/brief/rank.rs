//! Ranks the units of a project by the chance that a request is about them.
//!
//! Three steps narrow the field: `files` picks some fifty files, `signals` scores their units, and a
//! small network scores the best of those again, knowing how they are tied to each other.

use std::ops::RangeInclusive;

use anyhow::Result;
use rayon::prelude::*;

use super::files::{self, Class, Ranked, Worth};
use super::model::{MODEL, flag};
use super::pointers::Pointers;
use super::query::Query;
use super::signals::{self, Studied};
use super::ties;
use super::units::Unit;
use super::view::View;
use crate::index::role::Role;

/// How many units reach the last step.
const FINALISTS: usize = 200;
const TESTS: &str = "test spec";
const DOCUMENTS: &str = "doc documentation readme manual guide changelog";
const CONFIG: &str = "config configuration setting yaml yml toml json ini workflow ci docker dockerfile makefile \
    dependency schema sql css template script";

pub struct Ranking<'a> {
    pub worth: Worth,
    pub files: Vec<Studied<'a>>,
    /// The likeliest first.
    pub candidates: Vec<Candidate>,
}

pub struct Candidate {
    /// Places in [`Ranking::files`] and in that file's units.
    pub file: usize,
    pub unit: usize,
    pub signals: Vec<f32>,
    /// What is added to the fitted score: see [`prior`].
    pub prior: f32,
    pub score: f32,
    pub chance: f32,
}

impl<'a> Ranking<'a> {
    pub fn new(view: &'a View, query: &Query, pointers: &Pointers) -> Result<Self> {
        view.study(pointers.named.iter().copied().chain(pointers.current))?;
        let (worth, ranked) = files::rank(view, query, pointers);
        // Parsing a test takes longer than all the rest, so it is done only if the test may be the answer.
        let is_needed = |it: &Ranked| it.has_rare_name || query.says(TESTS) || pointers.insists_on(it.file);
        view.study(ranked.iter().filter(|it| is_needed(it)).map(|it| it.file))?;
        let study = |it: &Ranked| {
            let source = &*view.sources[it.file];
            signals::study(source, it, source.is_worth_parsing() || is_needed(it), query, &worth)
        };
        let (files, signals): (Vec<_>, Vec<_>) = ranked.par_iter().filter_map(study).unzip();

        let wishes = Wishes::new(query);
        let of_file = |(file, signals): (usize, Vec<Vec<f32>>)| {
            let (studied, wishes) = (&files[file], &wishes);
            signals.into_iter().enumerate().map(move |(unit, signals)| {
                let prior = prior(studied, unit, wishes, pointers);
                Candidate {
                    file,
                    unit,
                    prior,
                    score: MODEL.unit.score(&signals) + prior,
                    signals,
                    chance: 0.0,
                }
            })
        };
        let mut candidates: Vec<_> = signals.into_par_iter().enumerate().flat_map_iter(of_file).collect();
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        let places: Vec<_> = candidates.iter().map(|it| (it.file, it.unit, it.score)).collect();
        let ties = ties::ties(&files, &places, FINALISTS);
        let is_meant = |it: &Candidate| is_meant(&files[it.file], it.unit, pointers);
        let mut place = 0..;
        candidates.retain(|it| place.next() < Some(FINALISTS) || is_meant(it));

        let length = (query.names.len() as f32).ln_1p() / 3.0;
        candidates.par_iter_mut().zip(ties).for_each(|(candidate, ties)| {
            candidate
                .signals
                .extend(ties.into_iter().chain([length, flag(query.says("add support new feat"))]));
            candidate.score = MODEL.score(&candidate.signals) + candidate.prior;
        });
        let best = candidates.iter().map(|it| it.score).fold(f32::MIN, f32::max);
        for candidate in &mut candidates {
            // What the user points at comes first, however well other code matches "why" and "fail".
            candidate.score = if is_meant(candidate) { best + 4.0 } else { candidate.score };
            candidate.chance = (candidate.score - best).exp();
        }
        let total: f32 = candidates.iter().map(|it| it.chance).sum();
        candidates.iter_mut().for_each(|it| it.chance /= total);
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(Self { worth, files, candidates })
    }

    pub fn unit(&self, candidate: &Candidate) -> &Unit<'a> {
        &self.files[candidate.file].units.all[candidate.unit]
    }
}

/// What a request asks for besides code.
struct Wishes<'a> {
    tests: bool,
    documents: bool,
    config: bool,
    /// The request is no more than these names.
    names: Vec<&'a str>,
}

impl<'a> Wishes<'a> {
    fn new(query: &Query<'a>) -> Self {
        const FEW: usize = 3;
        let is_short = query.names.len() <= FEW;
        let names =
            query.names.iter().filter(|(_, is_code)| is_short && (*is_code || query.names.len() == 1));
        let title = Query::new(query.text.lines().next().filter(|it| it.len() < 1000).unwrap_or_default());
        let (tests, documents, config) = (title.says(TESTS), title.says(DOCUMENTS), title.says(CONFIG));
        Self { tests, documents, config, names: names.map(|(name, _)| *name).collect() }
    }
}

/// What no fit can learn, since the commits that it is fitted to have no editor, hardly a stack trace,
/// and only definitions as their answers.
fn prior(file: &Studied, place: usize, wishes: &Wishes, pointers: &Pointers) -> f32 {
    let unit = &file.units.all[place];
    let is_test = file.class == Class::Test || unit.first >= file.words.tests_from;
    let unless = |is_wished: bool, penalty: f32| if is_wished { penalty / 4.0 } else { penalty };
    let is_named = pointers.named.contains(&file.file);
    let by_class = match file.class {
        _ if is_test => unless(wishes.tests, -4.0),
        Class::Document => {
            unless(wishes.documents || is_named, -4.5) - 2.0 * flag(files::is_log(file.source))
        }
        Class::Config => unless(wishes.config || is_named, -2.0) - 0.5,
        _ if unit.kind.is_some() => 0.0,
        _ if file.source.is_worth_parsing() || file.source.role() == Role::Vendored => -1.5,
        _ => -0.5,
    };
    let spots =
        pointers.spots.iter().filter(|spot| spot.file == file.file && touches(file, place, &spot.lines));
    by_class
        + pointers.files.get(&file.file).copied().unwrap_or_default()
        + spots.map(|spot| spot.bonus).fold(0.0, f32::max)
        + 4.0 * flag(wishes.names.contains(&unit.name))
}

fn is_meant(file: &Studied, place: usize, pointers: &Pointers) -> bool {
    pointers.current == Some(file.file)
        && pointers.meant.as_ref().is_some_and(|lines| touches(file, place, lines))
}

fn touches(file: &Studied, place: usize, lines: &RangeInclusive<u32>) -> bool {
    file.units.lines(place).any(|line| lines.contains(&line))
}
