//! The second step of the ranking: how well each unit of one file answers the request.

use super::files::{Class, FILE_SIGNALS, Ranked, Worth, add};
use super::model::flag;
use super::query::{CHANNELS, CODE, JOINED, Query, WORD};
use super::units::{Unit, Units};
use crate::index::source::Source;
use crate::index::symbols::Kind;
use crate::index::terms::{each_part, each_term, term};
use crate::index::words::Words;

/// Where in a unit a term can be: so often in its text, anywhere in it, in its name, in its owner's.
const TEXT: usize = 0;
const ANYWHERE: usize = 1;
const NAME: usize = 2;
const OWNER: usize = 3;
const MATCHES: usize = CHANNELS * 4;
/// The size of a middling definition, in bytes.
const USUAL_SIZE: f32 = 900.0;

/// A file that is looked at closely.
pub struct Studied<'a> {
    pub file: usize,
    pub source: &'a Source,
    pub class: Class,
    pub words: Words<'a>,
    pub units: Units<'a>,
    /// For each line, from 0, the worth of the request's terms on it. A term that is all over the file
    /// counts less.
    pub heat: Vec<f32>,
}

/// What the request's terms add up to in one unit.
#[derive(Clone, Default)]
struct Tally {
    matches: [f32; MATCHES],
    /// Its own lines, in bytes: all of them, and the comments.
    size: f32,
    comments: f32,
    /// The terms that few other units of the file have.
    distinct: f32,
    in_doc: f32,
    in_comments: f32,
    in_code: f32,
    rarest: f32,
    hot_lines: f32,
    /// The terms in its first lines, where its parameters and its summary are.
    in_head: f32,
}

/// Studies a file, and gives the signals of each of its units.
pub fn study<'a>(
    source: &'a Source,
    ranked: &Ranked,
    is_parsed: bool,
    query: &Query,
    worth: &Worth,
) -> Option<(Studied<'a>, Vec<Vec<f32>>)> {
    let words = source.words()?;
    let units = Units::new(&if is_parsed { source.outline().symbols } else { Vec::new() }, &words);
    let heat = vec![0.0; words.line_count() as usize + 1];
    let mut file = Studied { file: ranked.file, source, class: ranked.class, words, units, heat };
    let (tallies, by_line) = tally(&mut file, query, worth);

    let best_text = tallies.iter().map(|it| it.matches[TEXT * CHANNELS + WORD]).fold(0.01, f32::max);
    let total_size = tallies.iter().map(|it| it.size).sum::<f32>() + 1.0;
    let long_words = long_words(query, worth);
    let in_path = near_misses(source.file.name(), &long_words);
    let describe = |(place, mut tally): (usize, Tally)| {
        let unit = &file.units.all[place];
        let naming = naming(unit, query, worth, &mut tally.matches);
        let line = |line: u32| by_line.get(line as usize).copied().unwrap_or_default();
        let (mut best_line, mut best_three) = (0.0f32, 0.0f32);
        for at in file.units.lines(place).take_while(|_| tally.hot_lines > 0.0) {
            best_line = best_line.max(line(at));
            best_three = best_three.max(line(at - 1).max(line(at + 1)) + line(at));
        }
        let size = (1.0 + (tally.size - tally.comments) / 100.0).ln() / 2.0;
        let own = [
            tally.distinct,
            tally.in_doc,
            tally.in_comments,
            tally.in_code,
            tally.rarest,
            tally.hot_lines.ln_1p() / 2.0,
            best_line,
            best_three,
            line(unit.line),
            tally.matches[TEXT * CHANNELS + WORD] / best_text,
            size,
            size * size,
            (tally.size / total_size).sqrt(),
            tally.comments / (tally.size + 1.0),
            (file.units.all.len() as f32).ln() / 4.0,
            flag(unit.kind == Some(Kind::Type)),
            flag(unit.kind == Some(Kind::Value)),
            flag(unit.is_public),
            flag(!unit.owner.is_empty()),
            near_misses(unit.name, &long_words),
            in_path,
            tally.in_head,
            (by_line.get(unit.doc as usize..=unit.last as usize).map_or(0.0, |it| it.iter().sum::<f32>())
                / (unit.last + 8 - unit.doc) as f32)
                .sqrt(),
        ];
        let mut signals = Vec::with_capacity(FILE_SIGNALS + MATCHES + 64);
        for part in [&ranked.signals[..], &tally.matches, &naming, &own] {
            signals.extend_from_slice(part);
        }
        signals
    };
    let signals = tallies.into_iter().enumerate().map(describe).collect();
    Some((file, signals))
}

/// How much of what the request names, as code or in words, is in the unit with these `signals`.
pub fn code_named(signals: &[f32]) -> f32 {
    let anywhere = &signals[FILE_SIGNALS + ANYWHERE * CHANNELS..];
    anywhere[CODE].max(anywhere[JOINED])
}

/// Also fills in the file's heat, and gives the plain worth of the terms on each line.
fn tally(file: &mut Studied, query: &Query, worth: &Worth) -> (Vec<Tally>, Vec<f32>) {
    let Studied { words, units, heat, .. } = file;
    let (mut tallies, mut by_line) = (vec![Tally::default(); units.all.len()], heat.clone());
    for line in 1..=words.line_count() {
        if let Some(place) = units.at(line) {
            tallies[place].size += words.width(line) as f32;
            tallies[place].comments += flag(words.is_comment(line)) * words.width(line) as f32;
        }
    }
    words.find(&query.terms, |term, lines| {
        let weights = &worth.weights[term];
        let weight = weights[WORD] + 0.5 * weights[JOINED];
        let mut uses: Vec<_> = lines.filter_map(|line| Some((units.at(line)?, line))).collect();
        uses.sort_unstable();
        let by_unit = || uses.chunk_by(|a, b| a.0 == b.0);
        let distinctness = ((units.all.len() as f32 + 1.0) / (by_unit().count() as f32 + 0.5)).ln() / 3.0;
        for uses in by_unit() {
            let (unit, tally, count) = (&units.all[uses[0].0], &mut tallies[uses[0].0], uses.len() as f32);
            let strength = count / (count + 1.2 * (0.3 + 0.7 * tally.size / USUAL_SIZE));
            add(&mut tally.matches, TEXT, weights, strength);
            add(&mut tally.matches, ANYWHERE, weights, 1.0);
            tally.distinct += weight * distinctness * strength.sqrt();
            tally.in_doc += weight * flag(uses[0].1 < unit.first);
            tally.in_comments += weight * flag(uses.iter().any(|(_, line)| words.is_comment(*line)));
            tally.in_code += weight * flag(uses.iter().any(|(_, line)| !words.is_comment(*line)));
            tally.in_head += weight * flag(uses.iter().any(|(_, line)| line.abs_diff(unit.line + 1) <= 2));
            tally.rarest = tally.rarest.max(weight);
            tally.hot_lines += weight * count;
            for &(_, line) in uses {
                by_line[line as usize] += weight;
                heat[line as usize] += (weight + 0.5 * weights[CODE]) / count.sqrt();
            }
        }
    });
    (tallies, by_line)
}

/// How the request names `unit`. Also adds the words of its name and its owner's to `matches`.
fn naming(unit: &Unit, query: &Query, worth: &Worth, matches: &mut [f32]) -> [f32; 10] {
    for (field, name) in [(NAME, unit.name), (OWNER, unit.owner)] {
        each_term(name, |term| {
            if let Some(place) = query.place(term) {
                add(matches, field, &worth.weights[place], 1.0);
            }
        });
    }
    let (mut parts, mut said) = (0.0, 0.0);
    each_part(unit.name, |part| {
        parts += 1.0;
        said += query.place(term(part)).map_or(0.0, |place| query.weights[place][WORD].min(1.0));
    });
    let (name, owner) = (term(unit.name), term(unit.owner));
    let weights = |term| query.place(term).map_or([0.0; CHANNELS], |place| query.weights[place]);
    let alone = query.place(name).map_or(0.0, |place| (worth.definers[place].max(1) as f32).sqrt().recip());
    let spelt = |name: &str| query.names.iter().find(|(it, _)| *it == name).map(|(_, is_code)| *is_code);
    let spelling = if alone > 0.0 { spelt(unit.name) } else { None };
    [
        said / f32::max(parts, 1.0),
        weights(name)[WORD] * alone,
        weights(name)[CODE] * alone,
        weights(name)[JOINED] * alone,
        flag(spelling.is_some()) * weights(name)[WORD],
        flag(spelling == Some(true)) * alone,
        weights(owner)[WORD].max(weights(owner)[JOINED]),
        weights(owner)[CODE],
        flag(query.qualified.contains(&(owner, name))),
        flag(matches!(unit.name, "new" | "__new__" | "__init__" | "constructor" | "init" | "setup")),
    ]
}

/// The request's weightiest words of some length, in lower case and without their endings.
fn long_words(query: &Query, worth: &Worth) -> Vec<(String, f32)> {
    const MOST: usize = 12;
    let weigh = |(name, _): &(&str, bool)| {
        let place = query.place(term(name))?;
        // A word that the project has only inside longer ones has no weight of its own.
        let weight = if worth.files[place] == 0 {
            0.4 * query.weights[place][WORD]
        } else {
            worth.weights[place][WORD]
        };
        let start: String = name.chars().filter(|it| *it != '_').take((name.len() * 3 / 4).max(4)).collect();
        (name.len() >= 4).then(|| (start.to_lowercase(), weight))
    };
    let mut words: Vec<_> = query.names.iter().take(20 * MOST).filter_map(weigh).collect();
    words.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    words.truncate(MOST);
    words
}

/// The worth of the `words` that are anywhere inside `name`, as "claim" is in `xautoclaim`.
fn near_misses(name: &str, words: &[(String, f32)]) -> f32 {
    let name = name.replace(['_', '-'], "").to_lowercase();
    words.iter().filter(|(word, _)| name.contains(word.as_str())).fold(0.0, |sum, (_, weight)| sum + weight)
}
