//! A file beside its earlier self, and the saving of a buffer in which the user has taken lines back.
//!
//! A buffer holds decoded text with one kind of line end, so writing it would change other bytes too.
//! Instead the editor says which side each of its lines came from, and the file is made of their bytes.

use anyhow::{Context, Result, ensure};
use bstr::BString;
use serde::Deserialize;

use super::comparison::{Aspect, Comparison};
use super::entries::{self, Shown, content_parts};
use super::history::History;
use super::reject::Choice;
use super::scope::Filter;
use super::text::{self, Text, without_mark};
use super::version::Name;
use super::{Review, Scope, changes};
use crate::base::task::Cancel;
use crate::workspace::Content;

/// A comment quotes this many lines of each side of a hunk.
const MAX_QUOTED_LINES: usize = 40;

/// Both are as on the disk, with F1's lines if it has any. A file that isn't there is empty.
#[derive(Debug, Eq, PartialEq)]
pub struct Sides {
    pub earlier: Vec<u8>,
    pub now: Vec<u8>,
    /// There is one change, so a buffer that reads like the earlier side has taken back everything.
    pub is_single: bool,
}

/// A run of a buffer's lines: the first, from 1, and how many. Typed lines are encoded already.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Piece {
    AllEarlier,
    Earlier(usize, usize),
    Now(usize, usize),
    Typed(BString),
}

#[derive(Debug, serde::Serialize)]
pub struct Quote {
    pub first: usize,
    pub last: usize,
    /// Those that have made the changes.
    pub sessions: Vec<String>,
    /// As lines of a diff.
    pub quote: String,
}

impl Review {
    /// `None` if the file has no change in `scope` that can be shown as a diff.
    pub fn sides(&self, scope: &Scope, name: &Name, cancel: &Cancel) -> Result<Option<Sides>> {
        self.changing(cancel, |ledger| {
            ledger.refresh(name)?;
            self.compare(&ledger.history, scope, name, cancel, |comparison, filter| {
                let parts = content_parts(comparison, filter);
                let is_shown = entries::shown(comparison, filter) != Shown::Plain && !parts.is_empty();
                let Some([_, now]) = comparison.texts.clone().filter(|_| is_shown) else { return Ok(None) };
                let earlier =
                    comparison.without(&self.files, &parts)?.1.map(|it| it.bytes).unwrap_or_default();
                let is_single = parts.len() == 1;
                Ok(Some(match self.files.read(name)?.and_then(|current| current.on_disk) {
                    Some(on_disk) => {
                        Sides { earlier: text::carry(&now, &earlier, &on_disk), now: on_disk, is_single }
                    }
                    None => Sides { earlier, now, is_single },
                }))
            })
        })
    }

    /// Makes the file `name`, which was shown as `sides`, of `pieces`. That counts as a rejection.
    pub fn save(
        &self,
        scope: &Scope,
        name: &Name,
        sides: &Sides,
        pieces: &[Piece],
        cancel: &Cancel,
    ) -> Result<()> {
        let bytes = assemble(sides, pieces).context("The buffer's lines don't match the file's")?;
        self.changing(cancel, |ledger| {
            ledger.refresh(name)?;
            let current = self.files.read(name)?;
            let [users_part, on_disk] = current.as_ref().map_or([&[][..]; 2], |current| {
                let bytes = current.bytes.as_deref().unwrap_or_default();
                [bytes, current.on_disk.as_deref().unwrap_or(bytes)]
            });
            ensure!(on_disk == sides.now, "{name} has changed since it was read. `:edit!` reads it again");
            let wanted = text::strip(users_part, on_disk, &bytes);

            let plan = self.compare(&ledger.history, scope, name, cancel, |comparison, filter| {
                let (parts, change) = (content_parts(comparison, filter), comparison.change);
                let changed = text::diff(&Text::new(users_part).lines, &Text::new(&wanted).lines);
                let is_touched = |index: &usize| match &comparison.parts[*index].aspect {
                    Aspect::Lines(hunk) if bytes != sides.earlier => changed
                        .iter()
                        .any(|edit| edit.old.start <= hunk.new.end && hunk.new.start <= edit.old.end),
                    _ => true,
                };
                let groups: Vec<_> =
                    parts.iter().copied().filter(is_touched).map(|index| vec![index]).collect();
                let taken = self.entries(comparison, filter, &[], &groups)?;
                if bytes == sides.earlier {
                    return Ok(Some((self.writes(comparison, &parts)?, taken)));
                }
                let version = change.after.or(change.before).filter(|version| !version.is_link());
                let mode = version.context("A link can only be taken back whole")?.mode;
                Ok(Some((vec![(name.clone(), Some(Content { bytes: wanted.clone(), mode }))], taken)))
            })?;
            let (writes, taken) =
                plan.with_context(|| format!("{name} is no longer under review. `:edit!` reads it again"))?;
            self.carry_out(ledger, writes, &taken, &[])
        })
    }

    /// The changes that `choice` means in the file `name`, for a comment.
    pub fn quote(&self, scope: &Scope, name: &Name, choice: &Choice, cancel: &Cancel) -> Result<Quote> {
        let quoted = self.changing(cancel, |ledger| {
            ledger.refresh(name)?;
            self.compare(&ledger.history, scope, name, cancel, |comparison, filter| {
                let groups = self.choose(comparison, filter, choice)?.0;
                let entries = self.entries(comparison, filter, &[], &groups)?;
                let Some((first, last)) = entries.first().zip(entries.last()) else { return Ok(None) };
                let parts = groups.iter().flatten().map(|&index| &comparison.parts[index]);
                let texts =
                    comparison.texts.as_ref().map(|texts| texts.each_ref().map(|bytes| Text::new(bytes)));
                let mut lines = Vec::new();
                for (part, [old, new]) in parts.zip(texts.iter().cycle()).take(MAX_QUOTED_LINES) {
                    let Aspect::Lines(edit) = &part.aspect else { continue };
                    for (sign, text, range) in [('-', old, &edit.old), ('+', new, &edit.new)] {
                        let range = without_mark(range);
                        let left_out = range.len().saturating_sub(MAX_QUOTED_LINES);
                        lines.extend(
                            range.take(MAX_QUOTED_LINES).map(|line| format!("{sign}{}", text.decode(line))),
                        );
                        lines.extend((left_out > 0).then(|| format!("{sign}… and {left_out} more lines")));
                    }
                }
                let sessions = entries.iter().flat_map(|entry| entry.sessions.clone()).collect();
                Ok(Some(Quote {
                    first: first.line,
                    last: last.last.unwrap_or(last.line),
                    sessions,
                    quote: lines.join("\n"),
                }))
            })
        });
        Ok(quoted?.unwrap_or(Quote { first: 1, last: 1, sessions: Vec::new(), quote: String::new() }))
    }

    /// Runs `work` on the change to the file `name`, if there is one.
    fn compare<T: Send>(
        &self,
        history: &History,
        scope: &Scope,
        name: &Name,
        cancel: &Cancel,
        work: impl Fn(&Comparison, &Filter) -> Result<Option<T>> + Sync,
    ) -> Result<Option<T>> {
        let filter = Filter::new(history, scope)?;
        let mut changes = changes::all(&self.files, &filter, cancel)?;
        changes.retain(|change| change.name == name);
        let results = changes::map(&self.files, &changes, cancel, |change| {
            work(&Comparison::new(&self.files, change), &filter)
        });
        Ok(results?.pop().flatten())
    }
}

/// The byte order mark goes with the first line, if that was taken back.
fn assemble(sides: &Sides, pieces: &[Piece]) -> Option<Vec<u8>> {
    let (earlier, now) = (Text::new(&sides.earlier), Text::new(&sides.now));
    let from_earlier =
        matches!(pieces.first(), Some(Piece::AllEarlier | Piece::Earlier(1, _))) || sides.now.is_empty();
    let mut lines = vec![if from_earlier { earlier.lines[0] } else { now.lines[0] }];
    for piece in pieces {
        match piece {
            Piece::AllEarlier => lines.extend(&earlier.lines[1..]),
            Piece::Earlier(first, count) => lines.extend(earlier.lines.get(*first..first + count)?),
            Piece::Now(first, count) => lines.extend(now.lines.get(*first..first + count)?),
            Piece::Typed(bytes) => lines.push(bytes),
        }
    }
    Some(text::join(&lines))
}
