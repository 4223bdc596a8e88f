//! Chooses the lines to quote: those most likely to matter, for each character that they take.
//!
//! A short definition comes whole or not at all. A long one is divided into stretches, of which those
//! near the request's words go first, and is completed when most of it is in.

use std::collections::BTreeMap;
use std::sync::Mutex;

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::pointers::Pointers;
use super::quote::{Texts, numbered};
use super::rank::{Candidate, Ranking};
use super::signals::Studied;
use super::stretches::{self, Stretch, size};
use crate::index::prose::harmless;
use crate::index::store::lock;

/// A cut definition is completed once this share of it is in.
const MOSTLY: f32 = 0.7;
/// The likeliest definition comes whole if it takes no more than its chance's share of the room, and this.
const LEAD_SHARE: f32 = 0.2;
/// Less likely code is not worth the reading, even if there is room.
pub const LEAST_CHANCE: f32 = 0.001;
const GAP: &str = "…\n";
/// A piece may also need a heading, or the first line of its definition.
const PIECE_FRAME: u32 = 40;

/// The code that one conversation has been given.
#[derive(Default)]
pub struct Seen(Mutex<FxHashSet<u64>>);

impl Seen {
    pub fn add(&self, quoted: &[u64]) {
        lock(&self.0).extend(quoted);
    }
}

struct Piece {
    candidate: usize,
    lines: Vec<u32>,
    /// Its chance for each byte.
    density: f32,
}

/// By its number, the text of each line and the place of its candidate.
type Chosen = BTreeMap<u32, (String, usize)>;

/// The lines that are chosen.
pub struct Packed<'a> {
    ranking: &'a Ranking<'a>,
    room: usize,
    /// By the place of the file in the ranking, in the order in which they were first chosen.
    files: Vec<(usize, Chosen)>,
}

impl<'a> Packed<'a> {
    pub fn new(ranking: &'a Ranking, pointers: &Pointers, texts: &mut Texts, room: usize) -> Self {
        let likely = ranking.candidates.iter().enumerate().take_while(|(_, it)| it.chance >= LEAST_CHANCE);
        let mut pieces: Vec<_> =
            likely.flat_map(|(place, it)| pieces(ranking, place, it, pointers)).collect();
        pieces.sort_by(|a, b| b.density.total_cmp(&a.density));
        let mut packed = Self { ranking, room, files: Vec::new() };

        if let Some(lead) = ranking.candidates.first() {
            let (file, share) = (&ranking.files[lead.file], room as f32 * (LEAD_SHARE + lead.chance));
            // A class comes with its members if there is room for them.
            let wholes =
                [ranking.unit(lead).span().collect(), file.units.lines(lead.unit).collect::<Vec<_>>()];
            wholes.iter().any(|lines| size(file, lines) as f32 <= share && packed.take(0, lines, texts));
        }
        let mut taken: FxHashMap<usize, u32> = FxHashMap::default();
        for Piece { candidate: place, mut lines, .. } in pieces {
            let candidate = &ranking.candidates[place];
            let file = &ranking.files[candidate.file];
            let unit = ranking.unit(candidate);
            let bytes = if lines.last() < Some(&unit.first) { 0 } else { size(file, &lines) };
            lines.push(unit.line);
            if packed.take(place, &lines, texts) {
                let all: Vec<_> =
                    file.units.lines(candidate.unit).filter(|line| *line >= unit.first).collect();
                let taken = taken.entry(place).or_default();
                *taken += bytes;
                if *taken as f32 >= MOSTLY * size(file, &all) as f32 {
                    packed.take(place, &all, texts);
                }
            }
        }
        packed
    }

    /// Takes all of `lines`, or none if they don't fit.
    fn take(&mut self, candidate: usize, lines: &[u32], texts: &mut Texts) -> bool {
        let file = self.ranking.candidates[candidate].file;
        let studied = &self.ranking.files[file];
        let place = self.files.iter().position(|(it, _)| *it == file);
        let has = |line: u32| place.is_some_and(|place| self.files[place].1.contains_key(&line));
        let mut new: Vec<u32> = lines.iter().copied().filter(|line| !has(*line)).collect();
        new.sort_unstable();
        new.dedup();
        // The widths are close enough to spare the reading of a file that has no chance.
        if size(studied, &new) as usize > self.room + 2 * new.len() {
            return false;
        }
        let text = texts.of(studied.file);
        let quoted: Vec<_> = new.iter().map(|&line| (line, (text.line(line), candidate))).collect();
        let starts =
            new.iter().filter(|&&line| !has(line - 1) && new.binary_search(&(line - 1)).is_err()).count();
        let joins = new.iter().filter(|&&line| has(line + 1)).count();
        let heading = if place.is_none() { heading(studied).len() + GAP.len() } else { 0 };
        let bytes: usize = quoted.iter().map(|(line, (text, _))| numbered(*line, text).len()).sum();
        let Some(left) = (self.room + joins * GAP.len()).checked_sub(heading + bytes + starts * GAP.len())
        else {
            return false;
        };
        self.room = left;
        match place {
            Some(place) => self.files[place].1.extend(quoted),
            None => self.files.push((file, quoted.into_iter().collect())),
        }
        true
    }

    /// Drops the lines that `seen` has, and gives the marks of the rest. A line counts as seen only while
    /// its whole definition is unchanged.
    pub fn drop_seen(&mut self, seen: Option<&Seen>, texts: &mut Texts) -> Vec<u64> {
        let (seen, mut marks) = (seen.map(|it| lock(&it.0)), Vec::new());
        for (file, lines) in &mut self.files {
            let Studied { file, source, units, .. } = &self.ranking.files[*file];
            let (text, path) = (texts.of(*file), xxh3_64(source.file.path.as_bytes()));
            let mut digests: FxHashMap<usize, u64> = FxHashMap::default();
            lines.retain(|&line, _| {
                let Some(place) = units.at(line) else { return true };
                let add = |digest, line| xxh3_64_with_seed(text.raw(line..=line).as_bytes(), digest);
                let digest = *digests.entry(place).or_insert_with(|| units.lines(place).fold(path, add));
                let mark = digest.wrapping_add(u64::from(line - units.all[place].doc));
                let is_new = seen.as_ref().is_none_or(|seen| !seen.contains(&mark));
                marks.extend(is_new.then_some(mark));
                is_new
            });
        }
        self.files.retain(|(_, lines)| lines.values().any(|(text, _)| !text.is_empty()));
        marks
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for (file, lines) in &self.files {
            let studied = &self.ranking.files[*file];
            text += &heading(studied);
            let mut last = None;
            for (&line, (code, _)) in lines {
                if last.is_some_and(|last| (last + 1..line).any(|it| studied.words.width(it) > 0)) {
                    text += GAP;
                }
                text += &numbered(line, code);
                last = Some(line);
            }
            let ends_early = |(line, (_, candidate)): (&u32, &(String, usize))| {
                *line < self.ranking.unit(&self.ranking.candidates[*candidate]).last
            };
            if lines.last_key_value().is_some_and(ends_early) {
                text += GAP;
            }
        }
        text
    }
}

fn heading(file: &Studied) -> String {
    format!("\n## {}\n", harmless(&file.source.file.path))
}

fn pieces(ranking: &Ranking, place: usize, candidate: &Candidate, pointers: &Pointers) -> Vec<Piece> {
    let file = &ranking.files[candidate.file];
    let piece = |Stretch { lines, share, .. }| {
        let density = candidate.chance * share / (size(file, &lines) + PIECE_FRAME) as f32;
        Piece { candidate: place, lines, density }
    };
    stretches::of(file, candidate.unit, &pointers.spots).into_iter().map(piece).collect()
}
