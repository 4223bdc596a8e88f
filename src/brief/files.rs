//! The first step of the ranking: weighs the request's terms, and picks the files worth a closer look.

use rayon::prelude::*;

use super::model::{MODEL, flag};
use super::past::{PAST_SIGNALS, Past};
use super::pointers::Pointers;
use super::query::{CHANNELS, CODE, Query, WORD};
use super::view::View;
use crate::index::labels::{DEFINED, FILE_NAME, FOLDER, IN_NAME};
use crate::index::languages::lists;
use crate::index::role::Role;
use crate::index::source::Source;

/// The text, and then these.
const LABELS: [u8; 4] = [FILE_NAME, FOLDER, DEFINED, IN_NAME];
const MATCHES: usize = CHANNELS * (1 + LABELS.len());
pub const FILE_SIGNALS: usize = MATCHES + 5 + PAST_SIGNALS;
const DOCUMENTS: &str = "md mdx markdown rst txt adoc asciidoc org tex po pot html csv tsv";
const LOGS: &str = "changelog changes history news releases release-notes 00-releasenotes authors";
const MAX_POINTED: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Code,
    Test,
    /// Config, and languages that F1 doesn't know.
    Config,
    Document,
}

/// How many files of each class get a closer look.
const QUOTAS: [(Class, usize); 4] =
    [(Class::Code, 40), (Class::Test, 4), (Class::Config, 4), (Class::Document, 2)];

pub struct Ranked {
    pub file: usize,
    pub class: Class,
    pub signals: [f32; FILE_SIGNALS],
    pub score: f32,
    /// Whether it has a name, written as code in the request, that hardly any other file has.
    pub has_rare_name: bool,
}

/// What each of the request's terms is worth in this project.
pub struct Worth {
    /// In each channel. A channel's weights have about the same length as a vector, whatever the request.
    pub weights: Vec<[f32; CHANNELS]>,
    /// How many files have the term, and how many define it as a name.
    pub files: Vec<u32>,
    pub definers: Vec<u32>,
}

/// A term of the request in one file.
struct Found {
    term: u32,
    lines: u16,
    labels: u8,
}

pub fn rank(view: &View, query: &Query, pointers: &Pointers) -> (Worth, Vec<Ranked>) {
    let is_searched =
        |(file, source): &(usize, &Source)| source.is_worth_searching() || pointers.insists_on(*file);
    let searched = view.sources.par_iter().map(|it| &**it).enumerate().filter(is_searched);
    let found: Vec<_> = searched.map(|(file, source)| (file, find(source, query))).collect();
    let past = Past::new(&view.history, query);
    let worth = Worth::new(query, &found, &past);
    let lengths = found.iter().map(|(_, (length, _))| *length as f32);
    let mean_length = lengths.sum::<f32>() / found.len().max(1) as f32 + 1.0;

    let weigh = |(file, (length, found)): &(usize, (u32, Vec<Found>))| {
        let source = &*view.sources[*file];
        let mut signals = [0.0; FILE_SIGNALS];
        let (mut covered, mut rarest, mut has_rare_name) = (0.0, 0.0f32, false);
        let damping = 1.2 * (0.4 + 0.6 * *length as f32 / mean_length);
        for it in found {
            let (term, lines) = (it.term as usize, f32::from(it.lines));
            let (weights, shared_by) = (&worth.weights[term], worth.definers[term].max(1) as f32);
            add(&mut signals, 0, weights, lines / (lines + damping));
            for (field, label) in LABELS.into_iter().enumerate().filter(|(_, label)| it.labels & label != 0) {
                add(
                    &mut signals,
                    field + 1,
                    weights,
                    if label == DEFINED { shared_by.sqrt().recip() } else { 1.0 },
                );
            }
            (covered, rarest) = (covered + weights[WORD], rarest.max(weights[WORD]));
            has_rare_name |= weights[CODE] > 0.0 && worth.files[term] <= 2;
        }
        let size = (1.0 + *length as f32).ln() / 5.0;
        let own = [covered, rarest, size, size * size, flag(source.role() == Role::Aside)];
        signals[MATCHES..][..own.len()].copy_from_slice(&own);
        signals[MATCHES + own.len()..].copy_from_slice(&past.signals(&source.file.path));
        let score = MODEL.file.score(&signals) + pointers.files.get(file).copied().unwrap_or_default();
        Ranked { file: *file, class: class(source), signals, score, has_rare_name }
    };
    let relevant =
        found.par_iter().filter(|(file, (_, found))| !found.is_empty() || pointers.insists_on(*file));
    let scored = |it| Some(weigh(it)).map(|ranked| (ranked.score, ranked.class, it));
    let mut scores: Vec<_> = relevant.filter_map(scored).collect();
    scores.par_sort_by(|(a, ..), (b, ..)| b.total_cmp(a));

    let (mut quotas, mut pointed) = (QUOTAS, 0);
    let mut has_room = |class: Class, file: usize| {
        let left = quotas.iter_mut().find(|(it, _)| *it == class).map(|(_, left)| left);
        let is_pointed =
            pointers.insists_on(file) && (pointed < MAX_POINTED || pointers.current == Some(file));
        pointed += usize::from(is_pointed);
        is_pointed || left.filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    };
    let best = scores.into_iter().filter(|(_, class, (file, _))| has_room(*class, *file));
    let ranked = best.map(|(.., it)| weigh(it)).collect();
    (worth, ranked)
}

/// Adds a term's `weights` to the signals of `field`, which has one for each channel.
pub fn add(signals: &mut [f32], field: usize, weights: &[f32; CHANNELS], strength: f32) {
    for channel in 0..CHANNELS {
        signals[field * CHANNELS + channel] += weights[channel] * strength;
    }
}

/// The length of the file in terms, and the request's terms in it.
fn find(source: &Source, query: &Query) -> (u32, Vec<Found>) {
    let (mut found, Some(words)) = (Vec::new(), source.words().filter(|it| it.length > 0)) else {
        return (0, Vec::new());
    };
    words.find(&query.terms, |term, lines| {
        found.push(Found { term: term as u32, lines: lines.count() as u16, labels: 0 });
    });
    source.labels().find(&query.terms, |term, labels| {
        match found.binary_search_by_key(&(term as u32), |it| it.term) {
            Ok(place) => found[place].labels = labels,
            Err(place) => found.insert(place, Found { term: term as u32, lines: 0, labels }),
        }
    });
    (words.length, found)
}

fn class(source: &Source) -> Class {
    let is_document = || lists(DOCUMENTS, source.file.extension()) && source.file.name() != "CMakeLists.txt";
    match source.role() {
        Role::Source | Role::Aside | Role::Vendored => Class::Code,
        _ if is_document() || is_log(source) => Class::Document,
        Role::Test => Class::Test,
        Role::Other | Role::Generated => Class::Config,
    }
}

/// A list of past changes has the words of any request, and is the subject of hardly any.
pub fn is_log(source: &Source) -> bool {
    lists(LOGS, &source.file.name().split('.').next().unwrap_or_default().to_ascii_lowercase())
}

impl Worth {
    fn new(query: &Query, found: &[(usize, (u32, Vec<Found>))], past: &Past) -> Self {
        let (mut files, mut definers) = (vec![0; query.terms.len()], vec![0; query.terms.len()]);
        for it in found.iter().flat_map(|(_, (_, found))| found) {
            files[it.term as usize] += 1;
            definers[it.term as usize] += u32::from(it.labels & DEFINED != 0);
        }
        // A small project is taken as part of a larger one, or all its words would count as common.
        let count = found.len() as f32 + 20.0;
        let weigh = |(term, weights): (usize, &[f32; CHANNELS])| {
            let rarity = if files[term] == 0 { 0.0 } else { (count / (files[term] as f32 + 0.5)).ln() + 0.3 };
            weights.map(|weight| weight * rarity * past.novelty(term))
        };
        let mut weights: Vec<_> = query.weights.iter().enumerate().map(weigh).collect();
        for channel in 0..CHANNELS {
            let length = (weights.iter().map(|it| it[channel] * it[channel]).sum::<f32>() + 9.0).sqrt();
            weights.iter_mut().for_each(|it| it[channel] /= length);
        }
        Self { weights, files, definers }
    }
}
