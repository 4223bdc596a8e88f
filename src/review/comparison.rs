//! One file's change, taken apart into what can be rejected separately.

use anyhow::Result;

use super::changes::Change;
use super::files::Files;
use super::history::{Author, Step};
use super::text::{Edit, Text};
use super::version::{Name, Version};
use super::{MAX_DIFF_BYTES, blame};
use crate::workspace::Content;

#[derive(Clone, Debug, Eq, PartialEq)]
pub enum Aspect {
    Name,
    Mode,
    /// The content as one thing: a deletion, a link, an empty file, or one that has no lines to compare.
    Whole,
    Lines(Edit),
}

pub struct Part {
    pub aspect: Aspect,
    pub authors: Vec<Author>,
}

pub struct Comparison<'a> {
    pub change: &'a Change<'a>,
    pub parts: Vec<Part>,
    /// The first and the last version, if both are text. A file that isn't there is empty.
    pub texts: Option<[Vec<u8>; 2]>,
    /// One of the two is not in the store.
    pub is_lost: bool,
}

impl<'a> Comparison<'a> {
    pub fn new(files: &Files, change: &'a Change<'a>) -> Self {
        let read = |version: Option<Version>| match version {
            None => Some(Vec::new()),
            Some(version) if version.size > MAX_DIFF_BYTES => None,
            Some(version) => files.store.get(version.id).filter(|bytes| !Text::new(bytes).is_binary()),
        };
        let texts = read(change.before).zip(read(change.after)).map(<[_; 2]>::from);
        // A step into a renamed file has the old name's last version before it.
        let steps_where = |differs: fn(Version, Version) -> bool| {
            let steps = change.steps.iter().zip(change.versions());
            let matters = |(step, before): &(&&Step, Option<Version>)| {
                before.zip(step.after).is_none_or(|(before, after)| differs(before, after))
            };
            authors(steps.filter(matters).map(|(step, _)| *step))
        };

        let mut parts = Vec::new();
        if change.from != change.name {
            parts.push(Part { aspect: Aspect::Name, authors: authors(change.moves.iter().copied()) });
        }
        let both = change.before.zip(change.after);
        let has_link = change.before.iter().chain(&change.after).any(Version::is_link);
        if !has_link && both.is_some_and(|(before, after)| before.mode != after.mode) {
            let authors = steps_where(|before, after| before.mode != after.mode);
            parts.push(Part { aspect: Aspect::Mode, authors });
        }
        let differs =
            |before: Version, after: Version| (before.id, before.is_link()) != (after.id, after.is_link());
        if both.is_none_or(|(before, after)| differs(before, after)) {
            let by_lines = texts.as_ref().filter(|_| !has_link && change.after.is_some());
            let hunks = by_lines.map(|texts| hunks(change, texts, read)).unwrap_or_default();
            if hunks.is_empty() {
                parts.push(Part { aspect: Aspect::Whole, authors: steps_where(differs) });
            }
            parts.extend(hunks);
        }
        let is_stored = |version: &Version| files.store.has(version.id, version.size);
        let is_lost = texts.is_none() && !change.before.iter().chain(&change.after).all(is_stored);
        Self { change, parts, texts, is_lost }
    }

    /// The file's name and content once the parts that are `chosen`, by their index, are taken back.
    pub fn without(&self, files: &Files, chosen: &[usize]) -> Result<(&'a Name, Option<Content>)> {
        let Change { name, from, before, after, .. } = *self.change;
        let aspects = || chosen.iter().map(|&index| &self.parts[index].aspect);
        let has = |aspect: Aspect| aspects().any(|chosen| *chosen == aspect);
        let name = if has(Aspect::Name) { from } else { name };
        let is_everything = chosen.len() == self.parts.len();
        let version = if has(Aspect::Whole) || is_everything { before } else { after };
        let Some(version) = version else { return Ok((name, None)) };

        let bytes = match &self.texts {
            Some([old, _]) if has(Aspect::Whole) || is_everything => old.clone(),
            Some([old, new]) => {
                let old = Text::new(old);
                Text::new(new).splice(aspects().filter_map(|aspect| match aspect {
                    Aspect::Lines(edit) => Some((edit.new.clone(), &old.lines[edit.old.clone()])),
                    _ => None,
                }))
            }
            None => files.bytes(from, version)?,
        };
        let keeps_mode =
            !has(Aspect::Mode) && after.is_some_and(|after| after.is_link() == version.is_link());
        let mode = if keeps_mode { after } else { before }.unwrap_or(version).mode;
        Ok((name, Some(Content { bytes, mode })))
    }
}

fn authors<'a>(steps: impl Iterator<Item = &'a Step>) -> Vec<Author> {
    let mut authors: Vec<Author> = steps.map(|step| step.author.clone()).collect();
    authors.sort();
    authors.dedup();
    authors
}

fn hunks(
    change: &Change,
    [old, new]: &[Vec<u8>; 2],
    read: impl Fn(Option<Version>) -> Option<Vec<u8>>,
) -> Vec<Part> {
    // Steps that follow each other and have one author count as one. So do those around a version that
    // has no lines to compare, whose authors then share the blame.
    let (mut between, mut groups, mut start) = (Vec::new(), Vec::new(), 0);
    for (index, pair) in change.steps.windows(2).enumerate() {
        if pair[0].author != pair[1].author
            && let Some(bytes) = read(pair[0].after)
        {
            between.push(bytes);
            groups.push(&change.steps[std::mem::replace(&mut start, index + 1)..=index]);
        }
    }
    groups.push(&change.steps[start..]);

    let versions: Vec<Text> =
        [old].into_iter().chain(&between).chain([new]).map(|bytes| Text::new(bytes)).collect();
    let parts = blame::hunks(&versions).into_iter().map(|hunk| Part {
        authors: authors(hunk.steps.iter().flat_map(|&group| groups[group]).copied()),
        aspect: Aspect::Lines(hunk.edit),
    });
    parts.collect()
}
