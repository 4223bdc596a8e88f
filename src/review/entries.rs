//! The review's list: an entry for each thing that can be rejected.

use std::ops::Range;

use anyhow::Result;
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use super::changes::{self, Change};
use super::comparison::{Aspect, Comparison};
use super::history::Author;
use super::scope::Filter;
use super::text::{self, Edit, Text, without_mark};
use super::version::{Name, Version};
use super::{MAX_DIFF_BYTES, MAX_HUNKS, Review, Scope};
use crate::base::notice;
use crate::base::task::Cancel;
use crate::workspace::FileMode;

/// How the editor shows a file.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Shown {
    /// Beside its earlier self.
    Diff,
    /// Opening it would open some other file, so a buffer stands in for it, beside its earlier self.
    Link,
    /// Alone, since it has no lines to compare, or too many changes.
    Plain,
}

#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
pub struct Entry {
    pub path: Name,
    /// The earlier name of a renamed file.
    pub from: Option<Name>,
    /// From 1, in the file as it is on the disk. For a removal, the line that now follows, or the last.
    pub line: usize,
    /// The last of its lines. `None` for what is about the whole file.
    pub last: Option<usize>,
    /// Such as "added" or "renamed from a.txt". Empty for a hunk in a file that was there and still is.
    pub what: String,
    pub added: usize,
    pub removed: usize,
    /// The first changed line that isn't blank: trimmed, shortened and printable.
    pub text: String,
    pub who: String,
    pub sessions: Vec<String>,
    pub is_sure: bool,
    pub shown: Shown,
    /// Names this change to [`Review::reject`], for as long as it stays the same.
    pub key: String,
}

/// The files and lines that a scope has certainly changed, and the files that it may have.
#[derive(Debug, Default, Eq, PartialEq, Serialize)]
pub struct Summary {
    pub files: usize,
    pub added: usize,
    pub removed: usize,
    pub unsure: usize,
}

impl Review {
    /// Every change in `scope` as of the last snapshot, sorted by path. `ours` are this Neovim's sessions.
    pub fn list(&self, scope: &Scope, ours: &[String], cancel: &Cancel) -> Result<Vec<Entry>> {
        self.reading(cancel, |history| {
            let filter = Filter::new(history, scope)?;
            let changes = changes::all(&self.files, &filter, cancel)?;
            let lists = changes::map(&self.files, &changes, cancel, |change| {
                let comparison = Comparison::new(&self.files, change);
                let groups = groups(&comparison, &filter);
                self.entries(&comparison, &filter, ours, &groups)
            });
            Ok(lists?.into_iter().flatten().collect())
        })
    }

    pub fn summary(&self, scope: &Scope, cancel: &Cancel) -> Result<Summary> {
        let mut summary = Summary::default();
        for entries in self.list(scope, &[], cancel)?.chunk_by(|one, other| one.path == other.path) {
            let sure = || entries.iter().filter(|entry| entry.is_sure);
            *(if sure().next().is_some() { &mut summary.files } else { &mut summary.unsure }) += 1;
            summary.added += sure().map(|entry| entry.added).sum::<usize>();
            summary.removed += sure().map(|entry| entry.removed).sum::<usize>();
        }
        Ok(summary)
    }

    /// An entry for each of `groups`, which hold indexes of parts.
    pub(super) fn entries(
        &self,
        comparison: &Comparison,
        filter: &Filter,
        ours: &[String],
        groups: &[Vec<usize>],
    ) -> Result<Vec<Entry>> {
        let change = comparison.change;
        let [old, new] =
            comparison.texts.as_ref().map_or([&[][..]; 2], |[old, new]| [old, new]).map(Text::new);
        // F1's lines in the file shift the numbers.
        let on_disk = if new.lines.len() > 1 {
            self.files.read(change.name)?.and_then(|now| now.on_disk)
        } else {
            None
        };
        let shifts =
            on_disk.map(|bytes| text::diff(&new.lines, &Text::new(&bytes).lines)).unwrap_or_default();
        let on_screen = |line: usize| text::follow(&shifts, line.min(new.lines.len() - 1)).max(1);
        let shown = shown(comparison, filter);
        let whole = Edit { old: 0..old.lines.len(), new: 0..new.lines.len() };

        let entry = |group: &Vec<usize>| {
            let parts = || group.iter().map(|&index| &comparison.parts[index]);
            let edits = parts().filter_map(|part| match &part.aspect {
                Aspect::Lines(edit) => Some(edit),
                Aspect::Whole => Some(&whole),
                Aspect::Name | Aspect::Mode => None,
            });
            let edits: Vec<&Edit> = edits.collect();
            let count = |side: fn(&Edit) -> &Range<usize>| {
                edits.iter().map(|edit| without_mark(side(edit)).len()).sum()
            };
            let hunk = if let [Aspect::Lines(edit)] = parts().map(|part| &part.aspect).collect::<Vec<_>>()[..]
            {
                Some(edit)
            } else {
                None
            };
            let excerpt = |edit: &&Edit| new.excerpt(&edit.new).or_else(|| old.excerpt(&edit.old));
            let mut authors: Vec<Author> = parts().flat_map(|part| part.authors.clone()).collect();
            authors.sort();
            authors.dedup();
            Entry {
                path: change.name.clone(),
                from: (change.from != change.name).then(|| change.from.clone()),
                line: hunk.map_or(1, |edit| on_screen(edit.new.start)),
                last: hunk.map(|edit| on_screen(edit.new.end.saturating_sub(1).max(edit.new.start))),
                what: describe(
                    comparison,
                    &parts().next().map_or(Aspect::Whole, |part| part.aspect.clone()),
                    edits.len(),
                ),
                added: count(|edit| &edit.new),
                removed: count(|edit| &edit.old),
                text: edits.first().and_then(excerpt).unwrap_or_default(),
                who: filter.label(&authors, ours),
                sessions: filter.history.sessions_of(&authors),
                is_sure: authors.iter().any(|it| filter.admits(it) && !matches!(it, Author::Unsure { .. })),
                shown,
                key: key(comparison, [&old, &new], group),
            }
        };
        Ok(groups.iter().map(entry).collect())
    }
}

/// The indexes of the parts that `filter` admits.
pub fn admitted(comparison: &Comparison, filter: &Filter) -> Vec<usize> {
    let parts = comparison.parts.iter().enumerate();
    let all = matches!(filter.scope, Scope::Project(_));
    parts.filter(|(_, part)| all || filter.admits_any(&part.authors)).map(|(index, _)| index).collect()
}

/// The parts that a diff shows, which leaves out the name and the mode.
pub fn content_parts(comparison: &Comparison, filter: &Filter) -> Vec<usize> {
    let mut parts = admitted(comparison, filter);
    parts.retain(|&index| matches!(comparison.parts[index].aspect, Aspect::Whole | Aspect::Lines(_)));
    parts
}

/// The parts of each entry. A rename is one entry, whatever came with it, and so are too many hunks.
pub fn groups(comparison: &Comparison, filter: &Filter) -> Vec<Vec<usize>> {
    let parts = admitted(comparison, filter);
    let is_rename = parts.iter().any(|&index| comparison.parts[index].aspect == Aspect::Name);
    if is_rename || parts.len() > MAX_HUNKS {
        vec![parts]
    } else {
        parts.into_iter().map(|index| vec![index]).collect()
    }
}

pub fn shown(comparison: &Comparison, filter: &Filter) -> Shown {
    if comparison.change.after.is_some_and(|version| version.is_link()) {
        Shown::Link
    } else if comparison.texts.is_none() || admitted(comparison, filter).len() > MAX_HUNKS {
        Shown::Plain
    } else {
        Shown::Diff
    }
}

/// A hunk keeps its key while other parts of the file change. Anything else stands for both versions.
pub fn key(comparison: &Comparison, [old, new]: [&Text; 2], group: &[usize]) -> String {
    let (Change { from, before, after, .. }, mut hash) = (comparison.change, Xxh3::new());
    hash.update(from);
    for &index in group {
        let aspect = &comparison.parts[index].aspect;
        if let Aspect::Lines(edit) = aspect {
            hash.update(format!("{:?}", edit.old).as_bytes());
            let lines = old.lines[edit.old.clone()].iter().chain(&new.lines[edit.new.clone()]);
            lines.for_each(|line| hash.update(line));
        } else {
            let id = |version: &Option<Version>| version.map(|version| version.id);
            hash.update(format!("{aspect:?} {:?} {:?}", id(before), id(after)).as_bytes());
        }
    }
    format!("{:016x}", hash.digest())
}

fn describe(comparison: &Comparison, first: &Aspect, hunks: usize) -> String {
    let Change { from, before, after, .. } = comparison.change;
    let any = |test: fn(&Version) -> bool| before.iter().chain(after).any(test);
    let verb = match (first, before, after) {
        (Aspect::Name, ..) => return notice::printable(&format!("renamed from {from}")),
        (Aspect::Mode, Some(before), Some(after)) if hunks == 0 => return describe_mode(before, after),
        (Aspect::Lines(edit), Some(_), _) if hunks == 1 => {
            let is_mark = edit.old.end <= 1 && edit.new.end <= 1 && edit.old.start == 0;
            return if is_mark { "byte order mark" } else { "" }.to_owned();
        }
        (_, None, _) => "added",
        (_, _, None) => "deleted",
        (_, Some(before), Some(after)) if before.is_link() != after.is_link() => {
            return if after.is_link() { "made a link" } else { "no longer a link" }.to_owned();
        }
        _ => "modified",
    };
    let note = match comparison.texts {
        _ if any(Version::is_link) => "link".to_owned(),
        Some(_) if hunks > 1 => format!("{hunks} hunks, too many to show"),
        Some(_) => return verb.to_owned(),
        None if any(|version| version.size > MAX_DIFF_BYTES) => "too large to compare".to_owned(),
        None if comparison.is_lost => "F1 has no copy".to_owned(),
        None => "binary".to_owned(),
    };
    format!("{verb} ({note})")
}

fn describe_mode(before: &Version, after: &Version) -> String {
    let permissions = |version: &Version| if let FileMode::Regular(bits) = version.mode { bits } else { 0 };
    match (permissions(before), permissions(after)) {
        (old, new) if old & 0o100 < new & 0o100 => "made executable".to_owned(),
        (old, new) if old & 0o100 > new & 0o100 => "no longer executable".to_owned(),
        (old, new) => format!("mode {old:o} → {new:o}"),
    }
}
