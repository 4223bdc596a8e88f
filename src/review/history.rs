//! What has happened in one project: each change to each file, and who made it.
//!
//! This is a stored format. A change to these types, or to `Version` or `Table`, needs a new one.

use std::collections::BTreeMap;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::version::{Name, Version};

/// A count of the events in a project. A turn or a rejection is known by the tick at which it began.
pub type Tick = u64;

#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub enum Author {
    Turn(Tick),
    /// One of these turns, or perhaps the user.
    Unsure {
        turns: Vec<Tick>,
        user: bool,
    },
    User,
    Rejection(Tick),
}

impl Author {
    pub fn turns(&self) -> &[Tick] {
        match self {
            Self::Turn(turn) => std::slice::from_ref(turn),
            Self::Unsure { turns, .. } => turns,
            Self::User | Self::Rejection(_) => &[],
        }
    }
}

/// One change to one file. `None` is a file that isn't there.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Step {
    pub tick: Tick,
    pub author: Author,
    pub before: Option<Version>,
    pub after: Option<Version>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Session {
    pub start: Tick,
    pub used: SystemTime,
    /// The token of the Neovim that had it last.
    pub editor: u64,
    pub last_turn: Option<Tick>,
    pub is_working: bool,
    /// What the agent has yet to be told: the rejection, and a line about it.
    pub news: Vec<(Tick, String)>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Turn {
    pub session: String,
    pub name: String,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct History {
    pub root: Name,
    pub now: Tick,
    /// Nothing up to this tick is reviewed again.
    pub accepted: Tick,
    /// When the last look at the whole project began.
    pub scanned: Option<SystemTime>,
    /// By id.
    pub sessions: BTreeMap<String, Session>,
    /// A session's start counts as a turn too, which gives it its name.
    pub turns: BTreeMap<Tick, Turn>,
    /// Oldest first. The last step of a file overrules the table.
    pub steps: BTreeMap<Name, Vec<Step>>,
    /// When each of the folders that came with a new file was first seen.
    pub folders: BTreeMap<Name, Tick>,
    /// Those that can be undone, oldest first, each with the sessions that were to be told of it.
    pub rejections: Vec<(Tick, Vec<String>)>,
}

impl History {
    pub fn tick(&mut self) -> Tick {
        self.now += 1;
        self.now
    }

    pub fn new_turn(&mut self, session: &str, name: &str) -> Tick {
        let turn = self.tick();
        self.turns.insert(turn, Turn { session: session.to_owned(), name: name.to_owned() });
        turn
    }

    pub fn last_step(&mut self, name: &Name) -> Option<&mut Step> {
        self.steps.get_mut(name)?.last_mut()
    }

    /// Who has made a change that is found now. A turn whose Neovim has died may have ended at any time.
    pub fn author_now(&self, is_live: impl Fn(u64) -> bool) -> Author {
        let working = || self.sessions.values().filter(|session| session.is_working);
        let turns: Vec<Tick> = working().filter_map(|session| session.last_turn).collect();
        let user = working().any(|session| !is_live(session.editor));
        match turns[..] {
            [] => Author::User,
            [turn] if !user => Author::Turn(turn),
            _ => Author::Unsure { turns, user },
        }
    }

    /// The ids of the sessions that have, or may have, a part in `authors`.
    pub fn sessions_of(&self, authors: &[Author]) -> Vec<String> {
        let turns = authors.iter().flat_map(Author::turns).filter_map(|turn| self.turns.get(turn));
        let mut ids: Vec<String> = turns.map(|turn| turn.session.clone()).collect();
        ids.sort();
        ids.dedup();
        ids
    }

    /// The tick up to which no review can look back.
    pub fn horizon(&self) -> Tick {
        self.sessions.values().map(|session| session.start).min().unwrap_or(self.now).max(self.accepted)
    }

    /// Forgets what is beyond the horizon, and returns whether there was any. The table must hold every
    /// file's last version by now.
    pub fn trim(&mut self) -> bool {
        let size = |history: &Self| history.steps.values().map(Vec::len).sum::<usize>() + history.turns.len();
        let (horizon, before) = (self.horizon(), size(self));
        self.steps.values_mut().for_each(|steps| steps.retain(|step| step.tick > horizon));
        self.steps.retain(|_, steps| !steps.is_empty());
        self.folders.retain(|_, seen| *seen > horizon);
        self.rejections.retain(|(tick, _)| *tick > horizon);

        let of_steps = self.steps.values().flatten().flat_map(|step| step.author.turns()).copied();
        let of_sessions = self.sessions.values().flat_map(|session| [Some(session.start), session.last_turn]);
        let named: rustc_hash::FxHashSet<Tick> = of_steps.chain(of_sessions.flatten()).collect();
        self.turns.retain(|turn, _| named.contains(turn));
        size(self) < before
    }
}
