//! Decides whether a prompt gets a brief at all. Most of what people type to an agent is about the
//! conversation, and code that comes with it only distracts.

use super::pointers::Pointers;
use super::query::{CODE, JOINED, Query, WORD};
use super::rank::Ranking;
use super::vocabulary::is_talk;
use crate::index::terms::{each_term, is_unspaced, term};

/// How many of the best units may show that the request has a subject in this project.
const BEST: usize = 5;

/// Whether `query` is surely not about code. This needs no index.
pub fn is_only_talk(query: &Query) -> bool {
    let first = query.text.split_whitespace().next().unwrap_or_default();
    // `/compact` is a command to the CLI, and `/src/a.rs` a path. `!ls` goes to the shell.
    let is_command =
        first.strip_prefix('/').is_some_and(|name| !name.contains(['/', '.'])) || first.starts_with('!');
    is_command || query.text.is_empty()
}

/// Whether the request is about some code of this project.
pub fn has_subject(query: &Query, pointers: &Pointers, ranking: &Ranking) -> bool {
    if pointers.meant.is_some() || !pointers.named.is_empty() {
        return true;
    }
    let Ranking { worth, files, candidates } = ranking;
    let places = 0..query.terms.len();
    let is_name = |&place: &usize| query.weights[place][CODE] > 0.0 && worth.files[place] > 0;
    if places.clone().filter(is_name).any(|place| !is_talk(query.terms[place])) {
        return true;
    }
    let is_subject = |place: usize| query.weights[place][WORD] > 0.0 && !is_talk(query.terms[place]);
    let spaced = query.names.iter().filter(|(name, _)| !name.starts_with(is_unspaced));
    let said = spaced.filter(|(name, _)| query.place(term(name)).is_some_and(is_subject)).count();
    candidates.iter().take(BEST).any(|candidate| {
        let (file, unit) = (&files[candidate.file], ranking.unit(candidate));
        let (mut in_text, mut in_name) = (Vec::new(), Vec::new());
        file.words.find(&query.terms, |place, mut lines| {
            if is_subject(place) && lines.any(|line| unit.span().contains(&line)) {
                in_text.push(place);
            }
        });
        for name in [unit.name, unit.owner, &file.source.file.path] {
            each_term(name, |term| in_name.extend(query.place(term).filter(|place| is_subject(*place))));
        }
        let is_spelt_out = !is_talk(term(unit.name))
            && query.place(term(unit.name)).is_some_and(|place| query.weights[place][JOINED] > 0.0);
        in_text.extend(&in_name);
        in_text.sort_unstable();
        in_text.dedup();
        match (in_text.len(), in_name.is_empty()) {
            (0, _) => false,
            _ if is_spelt_out => true,
            (1, is_unnamed) => !is_unnamed && said <= 2,
            (2, true) => said <= 4,
            _ => true,
        }
    })
}
