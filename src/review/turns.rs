//! A session's life as the review sees it: its start, its turns, and the edits within them.

use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;

use super::files::Current;
use super::history::{Author, Session, Tick};
use super::ledger::Ledger;
use super::scan::{Found, scan};
use super::version::{Name, name_of, same};
use super::{Review, Scope, Summary, listing};
use crate::base::task::Cancel;

/// A session, as the editor knows it.
#[derive(Clone, Debug, serde::Deserialize, serde::Serialize)]
pub struct Agent {
    pub id: String,
    pub name: String,
}

impl Review {
    /// Takes a session's starting point, as the project was at `moment`. Returns false for a session that
    /// has one already, which it keeps.
    pub fn begin(&self, agent: &Agent, moment: SystemTime, cancel: &Cancel) -> Result<bool> {
        self.changing(cancel, |ledger| {
            let late = ledger.snapshot(moment, true, cancel)?;
            let is_new = !ledger.history.sessions.contains_key(&agent.id);
            let start = self.enrol(ledger, agent)?.start;
            // These may hold earlier changes of the user's too, which F1 was too late to see apart.
            let turns = [ledger.author_now().turns(), &[start]].concat();
            ledger.record_all(late, &Author::Unsure { turns, user: true });
            Ok(is_new)
        })
    }

    /// What changes from `moment` on is this agent's work. A turn of its own that is still open ends.
    pub fn turn_started(&self, agent: &Agent, moment: SystemTime, cancel: &Cancel) -> Result<()> {
        self.changing(cancel, |ledger| {
            let late = ledger.snapshot(moment, false, cancel)?;
            self.enrol(ledger, agent)?;
            let turn = ledger.history.new_turn(&agent.id, &agent.name);
            let session = self.enrol(ledger, agent)?;
            (session.last_turn, session.is_working) = (Some(turn), true);
            ledger.record_all(late, &ledger.author_now());
            Ok(())
        })
    }

    /// Returns what the turn has changed. `None` if the session was in no turn.
    pub fn turn_ended(&self, agent: &Agent, moment: SystemTime, cancel: &Cancel) -> Result<Option<Summary>> {
        let was_working = self.changing(cancel, |ledger| {
            // A file that was written since may hold the turn's work too, so only its author is in doubt.
            let late = ledger.snapshot(moment, false, cancel)?;
            let during = ledger.author_now();
            let was_working = std::mem::take(&mut self.enrol(ledger, agent)?.is_working);
            let doubt = Author::Unsure { turns: during.turns().to_vec(), user: true };
            ledger.record_all(late, if was_working { &doubt } else { &during });
            Ok(was_working)
        })?;
        was_working.then(|| self.summary(&Scope::Turn(agent.id.clone()), cancel)).transpose()
    }

    /// An agent is about to edit `path`, so what has happened to that file until now is not that edit.
    pub fn editing(&self, path: &Path, cancel: &Cancel) -> Result<()> {
        self.with_file(path, cancel, |ledger, name| ledger.observe(name, &ledger.author_now()))
    }

    /// The agent says that it has edited `path`, which settles it even when turns overlap.
    pub fn edited(&self, agent: &Agent, path: &Path, cancel: &Cancel) -> Result<()> {
        self.with_file(path, cancel, |ledger, name| {
            let session = self.enrol(ledger, agent)?;
            let turn = session.last_turn.unwrap_or(session.start);
            let seen = ledger.history.now;
            ledger.observe(name, &Author::Turn(turn))?;
            // Another session's snapshot may have come upon the edit first.
            if let Some(step) = ledger.history.last_step(name).filter(|step| step.tick <= seen)
                && step.author.turns().contains(&turn)
            {
                step.author = Author::Turn(turn);
            }
            Ok(())
        })
    }

    /// The user has saved `path` over the bytes `before`, if there were any. Within a turn that would
    /// otherwise count as the agent's.
    pub fn saved(&self, path: &Path, before: Option<Vec<u8>>, cancel: &Cancel) -> Result<()> {
        self.with_file(path, cancel, |ledger, name| {
            let (known, Some(now)) = (ledger.known(name)?, self.files.read(name)?) else { return Ok(()) };
            let after = Some(self.files.keep(&now, known)?);
            // With F1's lines in it, `before` can't be compared with what F1 knows.
            let before = before.filter(|_| now.on_disk.is_none());
            let before = before.map(|bytes| self.files.keep(&Current { bytes: Some(bytes), ..now }, known));
            let before = before.transpose()?;
            if !same(known, after) {
                let between = before.or(known);
                ledger.record(name, known, between, &ledger.author_now());
                ledger.record(name, between, after, &Author::User);
            } else if let Some(step) = ledger.history.last_step(name).filter(|step| same(step.before, before))
            {
                // A snapshot has come upon the save first.
                step.author = Author::User;
            }
            Ok(())
        })
    }

    /// Takes a snapshot, so that [`Review::list`] is up to date.
    pub fn look(&self, cancel: &Cancel) -> Result<()> {
        self.changing(cancel, |ledger| ledger.look(cancel))
    }

    /// Makes the project as it is now the starting point of every review, in every Neovim.
    pub fn accept(&self, cancel: &Cancel) -> Result<()> {
        self.changing(cancel, |ledger| {
            ledger.look(cancel)?;
            ledger.history.accepted = ledger.history.tick();
            Ok(())
        })
    }

    /// Gives up a session's starting point. The next [`super::prune`] frees what only it needed.
    pub fn forget(&self, id: &str, cancel: &Cancel) -> Result<()> {
        self.changing(cancel, |ledger| {
            ledger.history.sessions.remove(id);
            Ok(())
        })
    }

    /// The sessions that have a starting point here, in any Neovim. The one used last comes last.
    pub fn agents(&self, cancel: &Cancel) -> Result<Vec<Agent>> {
        self.reading(cancel, |history| {
            let mut sessions: Vec<_> = history.sessions.iter().collect();
            sessions.sort_by_key(|(_, session)| session.used);
            let agents = sessions.into_iter().filter_map(|(id, session)| {
                Some(Agent { id: id.clone(), name: history.turns.get(&session.start)?.name.clone() })
            });
            Ok(agents.collect())
        })
    }

    /// The session, as one that this Neovim has just used. An unknown one starts now.
    fn enrol<'a>(&self, ledger: &'a mut Ledger, agent: &Agent) -> Result<&'a mut Session> {
        let (editor, used, history) = (self.token()?, SystemTime::now(), &mut ledger.history);
        let known = history.sessions.get(&agent.id).map(|session| session.start);
        let start: Tick = known.unwrap_or_else(|| history.new_turn(&agent.id, &agent.name));
        let fresh = Session { start, used, editor, last_turn: None, is_working: false, news: Vec::new() };
        let session = history.sessions.entry(agent.id.clone()).or_insert(fresh);
        (session.used, session.editor) = (used, editor);
        Ok(session)
    }

    /// Runs `work` if the absolute `path` leads to a file that the review covers.
    fn with_file(
        &self,
        path: &Path,
        cancel: &Cancel,
        work: impl FnOnce(&mut Ledger, &Name) -> Result<()> + Send,
    ) -> Result<()> {
        let real = dunce::canonicalize(path).ok();
        let real = real.or_else(|| Some(dunce::canonicalize(path.parent()?).ok()?.join(path.file_name()?)));
        let inside = real.as_ref().and_then(|real| real.strip_prefix(&self.files.root).ok());
        let Some(name) = inside.map(name_of) else { return Ok(()) };
        self.changing(cancel, |ledger| {
            let is_covered = ledger.known(&name)?.is_some()
                || (ledger.history.scanned.is_some() && listing::covers(&self.files.root, &name, cancel));
            if is_covered { work(ledger, &name) } else { Ok(()) }
        })
    }
}

impl Ledger<'_> {
    /// Records what had changed by `moment`, and returns what has changed since.
    fn snapshot(&mut self, moment: SystemTime, is_start: bool, cancel: &Cancel) -> Result<Vec<Found>> {
        let started = SystemTime::now();
        let found = scan(self, moment, is_start, cancel)?;
        let (late, early) = found.into_iter().partition(|found| found.is_late);
        self.record_all(early, &self.author_now());
        self.history.scanned = Some(started.min(moment));
        for session in self.history.sessions.values_mut().filter(|session| session.is_working) {
            session.is_working = self.files.store.is_live(session.editor);
        }
        Ok(late)
    }

    pub fn look(&mut self, cancel: &Cancel) -> Result<()> {
        let late = self.snapshot(SystemTime::now(), false, cancel)?;
        self.record_all(late, &self.author_now());
        Ok(())
    }

    fn record_all(&mut self, found: Vec<Found>, author: &Author) {
        for Found { name, before, after, .. } in found {
            self.record(&name, before, after, author);
        }
    }
}
