//! How a request compares with the subjects of past commits, and so with the files that they changed.

use super::query::{Query, WORD};
use crate::index::history::{Commit, History};

pub const PAST_SIGNALS: usize = 8;

pub struct Past<'a> {
    history: &'a History,
    /// For each term, how many subjects have it.
    subjects: Vec<u32>,
    /// For each commit: how like the request its subject is, and its share of the commits with each term.
    likeness: Vec<(f32, f32)>,
}

impl<'a> Past<'a> {
    pub fn new(history: &'a History, query: &Query) -> Self {
        let is_word = |term: &usize| query.weights[*term][WORD] > 0.0;
        let shared = history
            .commits
            .iter()
            .map(|it| it.terms.iter().filter_map(|it| query.place(*it)).filter(is_word));
        let shared: Vec<Vec<usize>> = shared.map(Iterator::collect).collect();
        let mut subjects = vec![0; query.terms.len()];
        for term in shared.iter().flatten() {
            subjects[*term] += 1;
        }
        let rarity = |term: usize| ((shared.len() as f32 + 2.0) / (subjects[term] as f32 + 1.0)).ln();
        let weights: Vec<_> = (0..subjects.len()).map(|it| query.weights[it][WORD] * rarity(it)).collect();
        let length = (weights.iter().map(|it| it * it).sum::<f32>() + 9.0).sqrt();
        let compare = |(terms, commit): (&Vec<usize>, &Commit)| {
            let likeness = terms.iter().map(|it| weights[*it] * rarity(*it)).sum::<f32>();
            let share = terms.iter().map(|it| weights[*it] / (subjects[*it] as f32 + 1.0)).sum::<f32>();
            let spread = (commit.paths.len().max(1) as f32).sqrt();
            let own_length = 4.0 * (commit.terms.len() as f32 + 2.0).sqrt();
            (likeness / length / own_length * commit.focus(), share / length / spread)
        };
        let likeness = shared.iter().zip(&history.commits).map(compare).collect();
        Self { history, subjects, likeness }
    }

    /// Low for a word that many subjects have, as "fix" or "support".
    pub fn novelty(&self, term: usize) -> f32 {
        1.0 / (1.0 + 12.0 * self.subjects[term] as f32 / (self.likeness.len() as f32 + 50.0))
    }

    pub fn signals(&self, path: &str) -> [f32; PAST_SIGNALS] {
        let Some(ages) = self.history.changes().get(path) else { return [0.0; PAST_SIGNALS] };
        let (mut best, mut sum, mut recent, mut shares) = (0.0f32, 0.0, 0.0, 0.0);
        for &age in ages {
            let (likeness, share) = self.likeness[age];
            best = best.max(likeness);
            sum += likeness * likeness;
            recent += likeness / (1.0 + age as f32 / 10.0);
            shares += share;
        }
        let last = self.history.commits[ages[0]].focus() / (1.0 + ages[0] as f32 / 3.0);
        let (churn, count) = (self.history.churn_of(ages).ln_1p(), (ages.len() as f32).ln_1p() / 3.0);
        let youth = 1.0 / (1.0 + ages[ages.len() - 1] as f32 / 30.0);
        [best, sum.sqrt(), recent.sqrt(), shares.sqrt(), last, churn, count, youth]
    }
}
