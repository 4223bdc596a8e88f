//! Divides a unit into the stretches that are quoted or left out as one, and says where in a long
//! definition a request is likely to lead.

use super::model::{MODEL, flag};
use super::pointers::Spot;
use super::signals::Studied;

/// A definition of up to this many bytes is never cut.
const WHOLE_BYTES: u32 = 900;
/// A stretch ends at a blank line once it has this many lines, and anywhere at twice as many.
const LINES: usize = 6;
/// A line's number, a tab and a line break.
const LINE_FRAME: u32 = 5;
/// A comment above a definition that is longer than this is a stretch of its own, with a small share.
const SHORT_COMMENT: usize = 2;
const COMMENT_SHARE: f32 = 0.08;
/// What a stretch gains when the request points into it or within `NEAR` lines of it.
const POINTED: f32 = 3.0;
const NEAR: u32 = 4;

pub struct Stretch {
    pub lines: Vec<u32>,
    /// Empty unless its definition is cut.
    pub signals: Vec<f32>,
    /// Its part of the chance of its unit.
    pub share: f32,
}

/// About how many bytes `lines` take when quoted.
pub fn size(file: &Studied, lines: &[u32]) -> u32 {
    lines.iter().map(|line| file.words.width(*line) + LINE_FRAME).sum()
}

pub fn of(file: &Studied, place: usize, spots: &[Spot]) -> Vec<Stretch> {
    let mut body: Vec<u32> = file.units.lines(place).collect();
    let comment = body.partition_point(|line| *line < file.units.all[place].first);
    let comment: Vec<u32> = body.drain(..if comment > SHORT_COMMENT { comment } else { 0 }).collect();
    let mut stretches = if size(file, &body) <= WHOLE_BYTES {
        vec![Stretch { lines: body, signals: Vec::new(), share: 1.0 }]
    } else {
        cut(file, &body, spots)
    };
    if !comment.is_empty() {
        stretches.push(Stretch { lines: comment, signals: Vec::new(), share: COMMENT_SHARE });
    }
    stretches
}

fn cut(file: &Studied, body: &[u32], spots: &[Spot]) -> Vec<Stretch> {
    let mut parts: Vec<&[u32]> = Vec::new();
    let mut rest = body;
    while !rest.is_empty() {
        let is_blank = |end: &usize| rest.get(end - 1).is_some_and(|line| file.words.width(*line) == 0);
        let end = (LINES..2 * LINES).find(is_blank).unwrap_or(LINES * 3 / 2);
        let part;
        (part, rest) = rest.split_at(if end + LINES / 2 > rest.len() { rest.len() } else { end });
        parts.push(part);
    }
    let line_heat = |line: &u32| file.heat[*line as usize];
    let heats: Vec<f32> = parts.iter().map(|lines| lines.iter().map(line_heat).sum()).collect();
    let hottest = heats.iter().fold(0.05, |most, heat| heat.max(most));
    let describe = |(place, lines): (usize, &&[u32])| {
        let heat =
            |step: isize| place.checked_add_signed(step).and_then(|it| heats.get(it)).map_or(0.0, |it| *it);
        let is_code = |line: &&u32| file.words.width(**line) > 0 && !file.words.is_comment(**line);
        let code = lines.iter().filter(is_code).count() as f32;
        let signals = vec![
            heat(0).sqrt(),
            heat(0) / hottest,
            lines.iter().map(line_heat).fold(0.0, f32::max),
            lines.iter().filter(is_code).map(line_heat).sum::<f32>().sqrt(),
            heat(-1).sqrt(),
            heat(1).sqrt(),
            (heat(-2) + heat(2)).sqrt(),
            (code + 0.5).ln(),
            (size(file, lines) as f32).ln(),
            flag(place == 0),
            flag(place + 1 == parts.len()),
            place as f32 / parts.len() as f32,
        ];
        let is_near = |spot: &Spot| {
            let near = spot.lines.start().saturating_sub(NEAR)..=spot.lines.end().saturating_add(NEAR);
            spot.file == file.file && lines.iter().any(|line| near.contains(line))
        };
        let share = (MODEL.stretch.score(&signals) + POINTED * flag(spots.iter().any(is_near))).exp();
        Stretch { lines: lines.to_vec(), signals, share }
    };
    let mut stretches: Vec<_> = parts.iter().enumerate().map(describe).collect();
    let total: f32 = stretches.iter().map(|it| it.share).sum();
    stretches.iter_mut().for_each(|it| it.share /= total);
    stretches
}
