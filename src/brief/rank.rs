//! Ranks the units of a project by the chance that a request is about them.
//!
//! Three steps narrow the field: `files` picks some fifty files, `signals` scores their units, and a
//! small network scores the best of those again, knowing how they are tied to each other.

use anyhow::Result;
use rayon::prelude::*;

use super::files::{self, Class, Ranked, Worth};
use super::model::{MODEL, flag};
use super::pointers::{Pointers, Spot};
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
                let prior = prior(studied, unit, signals::code_named(&signals), wishes, pointers);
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
        let ties = ties::ties(&files, &view.history, &places, FINALISTS);
        let floor = |it: &Candidate| {
            spots(&files[it.file], it.unit, pointers).filter_map(|spot| spot.floor).reduce(f32::max)
        };
        let mut pointed = candidates.split_off(FINALISTS.min(candidates.len()));
        pointed.retain(|it| floor(it).is_some());

        let length = (query.names.len() as f32).ln_1p() / 3.0;
        let kind_of_request = [length, flag(query.says("add support new feat"))];
        candidates.par_iter_mut().zip(ties).for_each(|(candidate, ties)| {
            candidate.signals.extend(ties.into_iter().chain(kind_of_request));
            candidate.score = MODEL.score(&candidate.signals) + candidate.prior;
        });
        let best = candidates.iter().map(|it| it.score).fold(f32::MIN, f32::max);
        candidates.extend(pointed.into_iter().map(|it| Candidate { score: f32::MIN, ..it }));
        for candidate in &mut candidates {
            candidate.score = floor(candidate).map_or(candidate.score, |it| candidate.score.max(best + it));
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
fn prior(file: &Studied, place: usize, code_named: f32, wishes: &Wishes, pointers: &Pointers) -> f32 {
    let unit = &file.units.all[place];
    let is_test = file.class == Class::Test || unit.first >= file.words.tests_from;
    let unless = |is_wished: bool, penalty: f32| if is_wished { penalty / 4.0 } else { penalty };
    let is_named = pointers.named.contains(&file.file);
    // A constant or a setting that the request names is as likely as a function.
    let relief = 2.0 * code_named.min(1.0);
    let by_class = match file.class {
        _ if is_test => unless(wishes.tests, -5.0),
        Class::Document => {
            unless(wishes.documents || is_named, -5.5) - 2.0 * flag(files::is_log(file.source))
        }
        Class::Config => unless(wishes.config || is_named || code_named > 0.6, -2.5 + relief) - 0.7,
        _ if unit.kind.is_some() => 0.0,
        _ if file.source.is_worth_parsing() || file.source.role() == Role::Vendored => -2.5 + relief,
        _ => -0.5,
    };
    by_class
        + pointers.files.get(&file.file).copied().unwrap_or_default()
        + spots(file, place, pointers).map(|spot| spot.bonus).fold(0.0, f32::max)
        + 4.0 * flag(wishes.names.contains(&unit.name))
}

/// The spots that touch the unit at `place`.
fn spots<'a>(file: &'a Studied, place: usize, pointers: &'a Pointers) -> impl Iterator<Item = &'a Spot> {
    let touches = move |spot: &Spot| file.units.lines(place).any(|line| spot.lines.contains(&line));
    pointers.spots.iter().filter(move |spot| spot.file == file.file && touches(spot))
}
