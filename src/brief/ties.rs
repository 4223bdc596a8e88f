//! How the likeliest units are tied to each other: by using each other's names, by being neighbours, by
//! changing together, and by being used in tests that match the request.

use rustc_hash::FxHashMap;

use super::files::Class;
use super::signals::Studied;
use crate::index::history::History;
use crate::index::terms::{Term, term};

pub const TIES: usize = 14;
/// How many of the best units, and of the best blocks of tests, lend their weight to others.
const LEADERS: usize = 12;
const TEST_LEADERS: usize = 6;

/// A unit: the place of its file, its place in that file, and its score.
pub type Place = (usize, usize, f32);

/// The signals of the first `count` of `ranked`, which has the best first.
pub fn ties(files: &[Studied], history: &History, ranked: &[Place], count: usize) -> Vec<[f32; TIES]> {
    let finalists = &ranked[..count.min(ranked.len())];
    let is_test = |(file, unit, _): &&Place| {
        files[*file].class == Class::Test
            || files[*file].units.all[*unit].first >= files[*file].words.tests_from
    };
    let leaders = shares(finalists.iter().filter(|it| !is_test(it)).take(LEADERS));
    let tests = shares(ranked.iter().filter(is_test).take(TEST_LEADERS));
    let name = |(file, unit, _): &Place| term(files[*file].units.all[*unit].name);
    let names = sorted(finalists.iter().map(name));
    let mut namesakes: FxHashMap<Term, f32> = FxHashMap::default();
    for finalist in finalists {
        *namesakes.entry(name(finalist)).or_default() += 1.0;
    }
    let (called, tested) = (used_by(files, &leaders, &names), used_by(files, &tests, &names));
    let lent = |by: &FxHashMap<Term, f32>, name| by.get(&name).map_or(0.0, |it| it / namesakes[&name]);
    let mut callees: Vec<_> = finalists.iter().map(|it| (it.0, it.1, lent(&called, name(it)))).collect();
    callees.sort_by(|a, b| b.2.total_cmp(&a.2));
    let called_next = used_by(files, &callees[..LEADERS.min(callees.len())], &names);
    let calls = users_of(files, &leaders);
    let (together, by_tests) = (changed_with(files, history, &leaders), changed_with(files, history, &tests));

    let best = finalists.first().map_or(0.0, |(.., score)| *score);
    let mut by_file: FxHashMap<usize, (f32, f32)> = FxHashMap::default();
    for (file, _, score) in finalists {
        by_file.entry(*file).or_insert((*score, 0.0)).1 += (score - best).exp();
    }
    let total: f32 = finalists.iter().map(|(.., score)| (score - best).exp()).sum();
    let folder = |file: usize| files[file].source.file.folder();
    let describe = |(rank, place @ (file, unit, score)): (usize, &Place)| {
        let (own, name) = (&files[*file].units.all[*unit], name(place));
        let (mut near, mut sibling, mut namesake) = (0.0, 0.0, 0.0);
        for (other_file, other, share) in leaders.iter().filter(|it| (it.0, it.1) != (*file, *unit)) {
            let leader = &files[*other_file].units.all[*other];
            if other_file == file {
                near += share
                    / (1.0
                        + leader.first.abs_diff(own.last).min(own.first.abs_diff(leader.last)) as f32 / 30.0);
            }
            if !own.owner.is_empty() && (own.owner == leader.owner || own.owner == leader.name) {
                sibling += share;
            }
            if !own.name.is_empty() && own.name == leader.name {
                namesake += share;
            }
        }
        let (best_in_file, in_file) = by_file[file];
        [
            lent(&called, name).sqrt(),
            lent(&tested, name).sqrt(),
            calls.get(&(*file, *unit)).map_or(0.0, |it| it.sqrt()),
            f32::sqrt(near),
            f32::sqrt(sibling),
            f32::sqrt(namesake),
            (in_file / total).sqrt(),
            (score - best_in_file).max(-12.0) / 4.0,
            (score - best).max(-12.0) / 4.0,
            (rank as f32).ln_1p() / 3.0,
            together[*file].sqrt(),
            by_tests[*file].sqrt(),
            lent(&called_next, name).sqrt(),
            leaders
                .iter()
                .filter(|it| it.0 != *file && folder(it.0) == folder(*file))
                .fold(0.0, |sum, it| sum + it.2),
        ]
    };
    finalists.iter().enumerate().map(describe).collect()
}

/// Puts each unit's share of their chance in place of its score.
fn shares<'a>(units: impl Iterator<Item = &'a Place>) -> Vec<Place> {
    let units: Vec<_> = units.copied().collect();
    let weight = |score: f32| (score - units[0].2).exp();
    let total: f32 = units.iter().map(|it| weight(it.2)).sum();
    units.iter().map(|&(file, unit, score)| (file, unit, weight(score) / total)).collect()
}

fn sorted(terms: impl Iterator<Item = Term>) -> Vec<Term> {
    let mut terms: Vec<_> = terms.collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// For each of `names`, the shares of the `leaders` whose code has it.
fn used_by(files: &[Studied], leaders: &[Place], names: &[Term]) -> FxHashMap<Term, f32> {
    let mut used: FxHashMap<Term, f32> = FxHashMap::default();
    for &(file, place, share) in leaders {
        let Studied { words, units, .. } = &files[file];
        let (unit, own) = (&units.all[place], term(units.all[place].name));
        words.find(names, |name, lines| {
            let mut inside = lines.take_while(|line| *line <= unit.last).filter(|line| *line >= unit.first);
            if names[name] != own
                && inside.any(|line| units.at(line) == Some(place) && !words.is_comment(line))
            {
                *used.entry(names[name]).or_default() += share;
            }
        });
    }
    used
}

/// For each unit, the shares of the `leaders` whose name it uses. A name with many users gives each less.
fn users_of(files: &[Studied], leaders: &[Place]) -> FxHashMap<(usize, usize), f32> {
    let name = |(file, unit, _): &Place| term(files[*file].units.all[*unit].name);
    let names = sorted(leaders.iter().map(name));
    let mut users = vec![Vec::new(); names.len()];
    for (file, Studied { words, units, .. }) in files.iter().enumerate() {
        words.find(&names, |name, lines| {
            let places = lines.filter(|line| !words.is_comment(*line)).filter_map(|line| units.at(line));
            users[name].extend(places.map(|unit| (file, unit)));
        });
    }
    users.iter_mut().for_each(Vec::dedup);
    let mut lent: FxHashMap<_, f32> = FxHashMap::default();
    for leader in leaders {
        let users = names.binary_search(&name(leader)).map_or(&[][..], |name| &users[name]);
        for user in users.iter().filter(|user| **user != (leader.0, leader.1)) {
            *lent.entry(*user).or_default() += leader.2 / (users.len() as f32).sqrt();
        }
    }
    lent
}

/// For each file, how often it changed when the other files of `leaders` did, by their shares.
fn changed_with(files: &[Studied], history: &History, leaders: &[Place]) -> Vec<f32> {
    let ages =
        |file: usize| history.changes().get(&files[file].source.file.path).map_or(&[][..], Vec::as_slice);
    let of_file = |file: usize| {
        let own = ages(file);
        let lent = |&(leader, _, share): &Place| {
            let shared = ages(leader).iter().filter(|age| own.binary_search(age).is_ok());
            share * shared.map(|age| history.commits[*age].focus()).sum::<f32>()
                / (ages(leader).len() as f32 + 1.0)
        };
        leaders.iter().filter(|(leader, ..)| *leader != file).map(lent).fold(0.0, |sum, it| sum + it)
    };
    (0..files.len()).map(of_file).collect()
}
