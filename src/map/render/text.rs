//! Text that remembers which of its words lead into the project.
//!
//! All that enters the map passes through here, so this is where it is made harmless.

use std::ops::Range;

use crate::index::project::Project;
use crate::index::prose::inert;
use crate::index::symbols::Kind;
use crate::map::output::Link;

/// Where a word leads. The fields are those of [`Link`].
pub struct Target<'a> {
    pub entry: usize,
    pub line: u32,
    pub symbol: Option<&'a str>,
    pub kind: Option<Kind>,
}

#[derive(Default)]
pub struct Text<'a> {
    text: String,
    links: Vec<(Range<usize>, Target<'a>)>,
}

impl<'a> Text<'a> {
    pub fn of(words: &str) -> Self {
        Self::default().and(words)
    }

    pub fn link(words: &str, target: Target<'a>) -> Self {
        let text = inert(words).into_owned();
        Self { links: vec![(0..text.len(), target)], text }
    }

    pub fn file(words: &str, entry: usize) -> Self {
        Self::link(words, Target { entry, line: 1, symbol: None, kind: None })
    }

    pub fn size(&self) -> usize {
        self.text.len()
    }

    pub fn and(mut self, words: &str) -> Self {
        self.text += &inert(words);
        self
    }

    pub fn then(mut self, other: Self) -> Self {
        let at = self.size();
        self.links.extend(other.links.into_iter().map(|(range, to)| (range.start + at..range.end + at, to)));
        self.text += &other.text;
        self
    }

    pub fn end_line(mut self) -> Self {
        self.text.push('\n');
        self
    }

    pub fn join(items: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        items.into_iter().reduce(|all, item| all.and(separator).then(item)).unwrap_or_default()
    }

    /// The first of `items`, as many more as fit in `room`, and the number of the rest.
    pub fn list(items: impl IntoIterator<Item = Self>, room: usize) -> Option<Self> {
        let mut items = items.into_iter().peekable();
        let mut list = items.next()?;
        while let Some(item) = items.next_if(|item| list.size() + item.size() < room) {
            list = list.and(", ").then(item);
        }
        Some(match items.count() {
            0 => list,
            rest => list.and(&format!(" and {rest} more")),
        })
    }

    /// A line of a Markdown list.
    pub fn bullet(label: Self, content: Option<Self>) -> Option<Self> {
        Some(Self::of("- ").then(label).and(": ").then(content?).end_line())
    }

    /// A heading and `lines`, or nothing if there are none.
    pub fn section(heading: &str, lines: impl IntoIterator<Item = Self>) -> Self {
        let body = Self::join(lines, "");
        if body.size() == 0 {
            body
        } else {
            Self::default().end_line().and("## ").and(heading).end_line().then(body)
        }
    }

    /// Drops the lines that go beyond `room`, and a heading that they leave empty.
    pub fn cut(mut self, room: usize) -> Self {
        let kept = &self.text.as_bytes()[..room.min(self.size())];
        let end = kept.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
        let heading = self.text[..end].rfind("\n## ").filter(|&at| self.text[at..end].lines().count() == 2);
        let end = heading.unwrap_or(end);
        self.text.truncate(end);
        self.links.retain(|(range, _)| range.end <= end);
        self
    }

    pub fn finish(self, project: &Project) -> (String, Vec<Link>) {
        let breaks = self.text.match_indices('\n').map(|(at, _)| at + 1);
        let starts: Vec<_> = std::iter::once(0).chain(breaks).collect();
        let link = |(range, Target { entry, line, symbol, kind }): (Range<usize>, Target)| {
            let row = starts.partition_point(|&start| start <= range.start);
            Link {
                row,
                start: range.start - starts[row - 1],
                end: range.end - starts[row - 1],
                path: project.entries[entry].file.native.clone(),
                line: line as usize,
                symbol: symbol.map(Into::into),
                kind,
            }
        };
        let links = self.links.into_iter().map(link).collect();
        (self.text, links)
    }
}
