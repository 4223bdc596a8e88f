//! Decides whether a prompt gets a brief at all. Most of what people type to an agent is about the
//! conversation, and code that comes with it only distracts.

use rustc_hash::FxHashSet;

use super::pointers::Pointers;
use super::query::{CODE, Query};
use super::rank::{Candidate, Ranking};
use super::vocabulary;
use crate::index::terms::{each_term, term};

/// With one of these, even a single word of the project is a subject, as in "fix the login".
const TASKS: &str = "fix add remove rename refactor simplify implement support handle make change update improve \
    bug broken wrong fail crash slow error where how why explain find";
/// How many of the best units may show that the request has a subject in this project.
const BEST: usize = 8;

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
    let is_talk = |place: usize| vocabulary::is_talk(query.terms[place]);
    let is_known = |place: &usize| ranking.worth.files[*place] > 0;
    let mut names = (0..query.terms.len()).filter(|place| query.weights[*place][CODE] > 0.0);
    if names.any(|place| is_known(&place) && !is_talk(place)) {
        return true;
    }
    let words =
        query.names.iter().map(|(name, _)| *name).filter(|name| name.starts_with(char::is_alphabetic));
    let subjects: Vec<usize> =
        words.filter_map(|name| query.place(term(name))).filter(|it| !is_talk(*it)).collect();
    // A request about the project uses its words. One about something else meets a few by chance.
    let is_at_home = subjects.iter().filter(|it| is_known(it)).count() * 4 >= subjects.len() * 3;
    let is_task = query.names.len() == subjects.len() || query.says(TASKS);
    ranking.candidates.iter().take(BEST).any(|candidate| {
        let (anywhere, in_names) = matches(query, &subjects, ranking, candidate);
        match (anywhere, in_names > 0) {
            (0, _) | (1, false) => false,
            (1, true) | (2, false) => is_at_home && (is_task || subjects.len() >= 3),
            _ => true,
        }
    })
}

/// How many of `subjects` a unit has at all, and how many in its name, its owner's or its path.
fn matches(query: &Query, subjects: &[usize], ranking: &Ranking, candidate: &Candidate) -> (usize, usize) {
    let (file, unit) = (&ranking.files[candidate.file], ranking.unit(candidate));
    let mut found = FxHashSet::default();
    for name in [unit.name, unit.owner, &file.source.file.path] {
        each_term(name, |term| found.extend(query.place(term).filter(|place| subjects.contains(place))));
    }
    let in_names = found.len();
    file.words.find(&query.terms, |place, mut lines| {
        if subjects.contains(&place) && lines.any(|line| unit.span().contains(&line)) {
            found.insert(place);
        }
    });
    (found.len(), in_names)
}
