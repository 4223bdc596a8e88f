//! Which changes a review is about.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::history::{Author, History, Step, Tick};

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Everybody's, since the first of these sessions began. With none, since the one used last.
    Project(Vec<String>),
    Session(String),
    /// The last turn of this session.
    Turn(String),
    #[serde(skip)]
    Rejection(Tick),
}

/// A scope, as applied to one history.
pub struct Filter<'a> {
    pub history: &'a History,
    pub scope: &'a Scope,
    /// Steps up to this tick are left out.
    pub since: Tick,
}

impl<'a> Filter<'a> {
    pub fn new(history: &'a History, scope: &'a Scope) -> Result<Self> {
        let start = match scope {
            Scope::Project(ids) if ids.is_empty() => {
                let last = history.sessions.values().max_by_key(|session| session.used);
                Some(last.context("No agent has run in this project")?.start)
            }
            Scope::Project(ids) => {
                ids.iter().filter_map(|id| history.sessions.get(id)).map(|it| it.start).min()
            }
            Scope::Session(id) => history.sessions.get(id).map(|session| session.start),
            Scope::Turn(id) => {
                history.sessions.get(id).map(|session| session.last_turn.unwrap_or(history.now))
            }
            Scope::Rejection(tick) => Some(*tick),
        };
        let start = start.context("F1 no longer has this session's starting point")?;
        Ok(Self { history, scope, since: start.max(history.accepted) })
    }

    /// Whether a change by `author` is, or may be, one of those under review.
    pub fn admits(&self, author: &Author) -> bool {
        let last_turn = |id: &String| self.history.sessions.get(id).and_then(|session| session.last_turn);
        let is_of = |id: &String, turn| self.history.turns.get(turn).is_some_and(|turn| turn.session == *id);
        match self.scope {
            Scope::Project(_) => true,
            Scope::Session(id) => author.turns().iter().any(|turn| is_of(id, turn)),
            Scope::Turn(id) => last_turn(id).is_some_and(|turn| author.turns().contains(&turn)),
            Scope::Rejection(tick) => *author == Author::Rejection(*tick),
        }
    }

    pub fn admits_any(&self, authors: &[Author]) -> bool {
        authors.iter().any(|author| self.admits(author))
    }

    /// Whether `authors` are certainly under review, and nobody else has had a hand in it.
    pub fn owns(&self, authors: &[Author]) -> bool {
        self.admits_any(authors)
            && authors.iter().all(|author| match author {
                Author::Unsure { .. } => false,
                Author::Rejection(_) => true,
                Author::Turn(_) | Author::User => self.admits(author),
            })
    }

    /// A file's steps from the first that is under review.
    pub fn steps<'s>(&self, steps: &'s [Step]) -> &'s [Step] {
        let first = steps.iter().position(|step| step.tick > self.since && self.admits(&step.author));
        &steps[first.unwrap_or(steps.len())..]
    }

    /// Who `authors` are, in words. `ours` are the ids of this Neovim's sessions, which get the plain name.
    pub fn label(&self, authors: &[Author], ours: &[String]) -> String {
        let history = self.history;
        let our_names = || ours.iter().filter_map(|id| history.turns.get(&history.sessions.get(id)?.start));
        let name = |turn: &Tick| match history.turns.get(turn) {
            Some(turn) if !ours.contains(&turn.session) && our_names().any(|ours| ours.name == turn.name) => {
                format!("another {}", turn.name)
            }
            Some(turn) => turn.name.clone(),
            None => "an agent".to_owned(),
        };
        let mut words: Vec<String> = Vec::new();
        for author in authors {
            let word = match author {
                Author::Turn(turn) => name(turn),
                Author::Unsure { turns, user } => {
                    let mut names: Vec<_> = turns.iter().map(name).collect();
                    names.sort();
                    names.extend(user.then(|| "you".to_owned()));
                    format!("can't tell: {}", names.join(" or "))
                }
                Author::User => "you".to_owned(),
                Author::Rejection(_) => continue,
            };
            if !words.contains(&word) {
                words.push(word);
            }
        }
        // What is left of a rejection alone was typed along with it.
        if words.is_empty() { "you".to_owned() } else { words.join(", ") }
    }
}
