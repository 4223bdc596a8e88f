//! Takes changes back, undoes that, and keeps the news of both for the agents.

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::changes::{self, Change};
use super::comparison::Comparison;
use super::entries::{self, Entry};
use super::history::{Author, Tick};
use super::ledger::Ledger;
use super::scope::Filter;
use super::text::{self, Text};
use super::version::{Name, folders_of, path_of, same};
use super::{MAX_FILE_BYTES, Review, Scope};
use crate::base::task::Cancel;
use crate::workspace::{self, Content, Replacement};

/// An agent is told of this many rejected changes by name.
const MAX_NEWS: usize = 40;

/// What to take back.
pub enum Choice {
    /// The entries with these paths and keys.
    Entries(Vec<(Name, String)>),
    /// The hunks of a file that touch these lines. If it has none there, what is about the whole file.
    Lines(Name, usize, usize),
    /// The change to a file's content at this line, and never its name or its mode.
    Content(Name, usize),
    /// All that is certainly the scope's, and that nobody else has changed since.
    All,
}

#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    pub taken: Vec<Entry>,
    /// What [`Choice::All`] left, because it is someone else's too, or may be.
    pub kept: Vec<Entry>,
}

/// The files that are to be written. `None` removes one.
pub type Writes = Vec<(Name, Option<Content>)>;

impl Review {
    /// Refuses to change any of the files `unsaved`, whose buffers hold the user's typing.
    pub fn reject(
        &self,
        scope: &Scope,
        choice: &Choice,
        unsaved: &[Name],
        cancel: &Cancel,
    ) -> Result<Outcome> {
        self.changing(cancel, |ledger| {
            match choice {
                Choice::Entries(chosen) => chosen.iter().try_for_each(|(name, _)| ledger.refresh(name))?,
                Choice::Lines(name, ..) | Choice::Content(name, _) => ledger.refresh(name)?,
                Choice::All => ledger.look(cancel)?,
            }
            let (outcome, writes) = self.plan(ledger, scope, choice, cancel)?;
            if !outcome.taken.is_empty() {
                self.carry_out(ledger, writes, &outcome.taken, unsaved)?;
            }
            Ok(outcome)
        })
    }

    /// Undoes the project's last rejection that is not yet undone or accepted.
    pub fn undo(&self, unsaved: &[Name], cancel: &Cancel) -> Result<Outcome> {
        self.changing(cancel, |ledger| {
            ledger.look(cancel)?;
            let accepted = ledger.history.accepted;
            let last = ledger.history.rejections.pop().filter(|(tick, _)| *tick > accepted);
            let (tick, sessions) = last.context("There is no rejection to undo")?;
            let (outcome, writes) = self.plan(ledger, &Scope::Rejection(tick), &Choice::All, cancel)?;
            for name in self.write(ledger, writes, unsaved)? {
                ledger.observe(&name, &Author::User)?;
                // Where nothing came between, the changes go back to being their first authors'.
                if let Some(steps) = ledger.history.steps.get_mut(&name)
                    && let [_, .., rejection, undoing] = &steps[..]
                    && rejection.author == Author::Rejection(tick)
                    && same(rejection.before, undoing.after)
                {
                    steps.truncate(steps.len() - 2);
                }
            }
            for (_, session) in ledger.history.sessions.iter_mut().filter(|(id, _)| sessions.contains(id)) {
                if session.news.extract_if(.., |(about, _)| *about == tick).count() == 0 {
                    let restored =
                        outcome.taken.iter().map(|entry| format!("{}: put back after all", place(entry)));
                    session.news.extend(restored.map(|line| (0, line)));
                }
            }
            Ok(outcome)
        })
    }

    /// What to tell the session `id` of the rejections since it was last told.
    pub fn take_news(&self, id: &str, cancel: &Cancel) -> Result<Option<String>> {
        if self.reading(cancel, |history| Ok(history.sessions.get(id).is_none_or(|it| it.news.is_empty())))? {
            return Ok(None);
        }
        self.changing(cancel, |ledger| {
            let news = ledger.history.sessions.get_mut(id).map(|session| std::mem::take(&mut session.news));
            let Some(news) = news.filter(|news| !news.is_empty()) else { return Ok(None) };
            let mut lines = vec![
                "The user has reviewed your changes and rejected some. Read these files again before you \
                 build on them, and don't redo a rejected change unless you are asked to."
                    .to_owned(),
            ];
            lines.extend(news.iter().take(MAX_NEWS).map(|(_, line)| format!("- {line}")));
            lines.extend((news.len() > MAX_NEWS).then(|| format!("- and {} more", news.len() - MAX_NEWS)));
            Ok(Some(lines.join("\n")))
        })
    }

    fn plan(
        &self,
        ledger: &Ledger,
        scope: &Scope,
        choice: &Choice,
        cancel: &Cancel,
    ) -> Result<(Outcome, Writes)> {
        let filter = Filter::new(&ledger.history, scope)?;
        let mut changes = changes::all(&self.files, &filter, cancel)?;
        changes.retain(|change| match choice {
            Choice::Entries(chosen) => chosen.iter().any(|(name, _)| name == change.name),
            Choice::Lines(name, ..) | Choice::Content(name, _) => name == change.name,
            Choice::All => true,
        });
        let plans =
            changes::map(&self.files, &changes, cancel, |change| self.plan_file(change, &filter, choice))?;
        let (mut outcome, mut writes) = (Outcome::default(), Writes::new());
        for (Outcome { taken, kept }, file_writes) in plans {
            outcome.taken.extend(taken);
            outcome.kept.extend(kept);
            writes.extend(file_writes);
        }
        if let Choice::Entries(chosen) = choice {
            let is_taken = |key: &String| outcome.taken.iter().any(|entry| entry.key == *key);
            if let Some((name, _)) = chosen.iter().find(|(_, key)| !is_taken(key)) {
                bail!("{name} has changed since it was listed, so nothing was rejected");
            }
        }
        Ok((outcome, writes))
    }

    fn plan_file(&self, change: &Change, filter: &Filter, choice: &Choice) -> Result<(Outcome, Writes)> {
        let comparison = Comparison::new(&self.files, change);
        let (taken, kept) = self.choose(&comparison, filter, choice)?;
        let describe = |groups: &[Vec<usize>]| self.entries(&comparison, filter, &[], groups);
        let outcome = Outcome { taken: describe(&taken)?, kept: describe(&kept)? };
        let mut parts = taken.concat();
        parts.sort_unstable();
        Ok((outcome, if parts.is_empty() { Writes::new() } else { self.writes(&comparison, &parts)? }))
    }

    /// The groups of parts to take back, and those to tell the user that they were left.
    pub(super) fn choose(&self, comparison: &Comparison, filter: &Filter, choice: &Choice) -> Result<Groups> {
        let groups = entries::groups(comparison, filter);
        let matching = |groups: Vec<Vec<usize>>, test: &dyn Fn(&Entry) -> bool| -> Result<Vec<_>> {
            let entries = self.entries(comparison, filter, &[], &groups)?;
            Ok(groups
                .into_iter()
                .zip(entries)
                .filter(|(_, entry)| test(entry))
                .map(|(group, _)| group)
                .collect())
        };
        Ok(match choice {
            Choice::Entries(chosen) => {
                (matching(groups, &|entry| chosen.iter().any(|(_, key)| *key == entry.key))?, Vec::new())
            }
            &Choice::Lines(_, first, last) => {
                let is_shown = entries::shown(comparison, filter) == entries::Shown::Diff;
                let each = groups.iter().flatten().filter(|_| is_shown).map(|&index| vec![index]).collect();
                let hunks = matching(each, &|entry| {
                    entry.line <= last && entry.last.is_some_and(|end| end >= first)
                })?;
                (
                    if hunks.is_empty() { matching(groups, &|entry| entry.last.is_none())? } else { hunks },
                    Vec::new(),
                )
            }
            &Choice::Content(_, line) => {
                let each = entries::content_parts(comparison, filter).into_iter().map(|index| vec![index]);
                let is_here =
                    |entry: &Entry| entry.last.is_none_or(|last| (entry.line..=last).contains(&line));
                (matching(each.collect(), &is_here)?, Vec::new())
            }
            Choice::All => {
                let is_owned = |index: &usize| filter.owns(&comparison.parts[*index].authors);
                let split =
                    groups.into_iter().map(|group| group.into_iter().partition::<Vec<_>, _>(is_owned));
                let (mut taken, mut kept): Groups = split.unzip();
                [&mut taken, &mut kept]
                    .into_iter()
                    .for_each(|groups| groups.retain(|group| !group.is_empty()));
                (taken, kept)
            }
        })
    }

    pub(super) fn writes(&self, comparison: &Comparison, parts: &[usize]) -> Result<Writes> {
        let (name, content) = comparison.without(&self.files, parts)?;
        let left = (name != comparison.change.name).then(|| (comparison.change.name.clone(), None));
        Ok(left.into_iter().chain([(name.clone(), content)]).collect())
    }

    /// Makes `writes` as one rejection, of the changes `taken`.
    pub(super) fn carry_out(
        &self,
        ledger: &mut Ledger,
        writes: Writes,
        taken: &[Entry],
        unsaved: &[Name],
    ) -> Result<()> {
        let tick: Tick = ledger.history.tick();
        for name in self.write(ledger, writes, unsaved)? {
            ledger.observe(&name, &Author::Rejection(tick))?;
        }
        let mut told = Vec::new();
        for (id, session) in &mut ledger.history.sessions {
            let theirs = taken.iter().filter(|entry| entry.sessions.contains(id));
            let before = session.news.len();
            session.news.extend(theirs.map(|entry| (tick, news_of(entry))));
            told.extend((session.news.len() > before).then(|| id.clone()));
        }
        ledger.history.rejections.push((tick, told));
        Ok(())
    }

    /// Changes the files, all or none, and returns their names. What they held stays in the store.
    fn write(&self, ledger: &mut Ledger, writes: Writes, unsaved: &[Name]) -> Result<Vec<Name>> {
        let (mut replacements, mut folders, mut names) = (Vec::new(), Vec::new(), Vec::new());
        for (name, mut after) in writes {
            ensure!(
                !unsaved.contains(&name),
                "{name} has unsaved changes. Save them, or drop them with `:edit!`"
            );
            let (known, current) = (ledger.known(&name)?, self.files.read(&name)?);
            let now = current.as_ref().map(|current| self.files.keep(current, known)).transpose()?;
            ensure!(same(known, now), "{name} has just changed, so nothing was rejected");
            let mut before = None;
            if let Some((current, now)) = current.zip(now) {
                let bytes = current.bytes.filter(|_| now.source != super::version::Source::Nowhere);
                let limit = MAX_FILE_BYTES >> 20;
                let bytes = bytes.with_context(|| format!("F1 has no copy of {name}, which is over {limit} MiB or one of too many, and could not undo this"))?;
                self.files.store.put(now.id, &bytes)?;
                // F1's own lines stay in the file until cleanup.
                if let Some(on_disk) = &current.on_disk {
                    let content = after.get_or_insert(Content { bytes: Vec::new(), mode: now.mode });
                    if content.mode != workspace::FileMode::Link && !Text::new(&content.bytes).is_binary() {
                        content.bytes = text::carry(&bytes, &content.bytes, on_disk);
                    }
                }
                before = Some(Content { bytes: current.on_disk.unwrap_or(bytes), mode: now.mode });
            }
            let came_along =
                folders_of(&name).take_while(|folder| ledger.history.folders.contains_key(*folder));
            folders.extend(came_along.filter(|_| after.is_none()).map(|folder| path_of(folder)));
            replacements.push(Replacement { path: path_of(&name), before, after });
            names.push(name);
        }
        workspace::replace(&self.files.state_dir, &self.files.root, replacements, folders)?;
        Ok(names)
    }
}

type Groups = (Vec<Vec<usize>>, Vec<Vec<usize>>);

fn place(entry: &Entry) -> String {
    crate::base::notice::printable(&match entry.last {
        Some(_) if entry.what.is_empty() => format!("{}, near line {}", entry.path, entry.line),
        _ => entry.path.to_string(),
    })
}

/// It quotes none of the file, which the agent may not be allowed to read.
fn news_of(entry: &Entry) -> String {
    let what = if entry.what.is_empty() { "edited" } else { &entry.what };
    format!("{}: your change ({what}, +{} -{}) was taken back", place(entry), entry.added, entry.removed)
}
