//! The files with their names, as a folder line and then a line for each file.
//!
//! The format spends as little as it can on anything but names: a path is written once, a type once
//! for all its members, and one space parts two names.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::folder_label;
use super::text::{Target, Text};
use crate::index::entry::Entry;
use crate::index::file::{ancestors, split};
use crate::index::project::Project;
use crate::index::symbols::describe::Description;
use crate::index::symbols::{Kind, Symbol};
use crate::map::focus::Focus;
use crate::map::rank::Ranked;

/// What a heading adds to its folder's path: a blank line, a `/`, and a line for the files without names.
pub const FOLDER_SIZE: usize = 5;

/// A file that the map may show, and how much of it is chosen.
pub struct Listed<'a> {
    pub index: usize,
    pub entry: &'a Entry,
    /// The folder that it is listed under: its own, or the one above.
    pub heading: &'a str,
    pub worth: f32,
    pub is_chosen: bool,
    pub names: Vec<Name<'a>>,
    /// The line that says what the file is for.
    pub doc: Option<Text<'a>>,
}

pub struct Name<'a> {
    pub text: &'a str,
    pub line: u32,
    /// The lines of its comment, from 0.
    pub comment: Range<usize>,
    pub kind: Kind,
    pub is_public: bool,
    pub worth: f32,
    /// The place of the name whose braces this one goes in.
    pub owner: Option<usize>,
    /// False for a type that gets members in this file but is defined in another.
    pub is_defined: bool,
    pub is_chosen: bool,
    /// The line with its signature and doc.
    pub detail: Option<Text<'a>>,
}

/// Small folders go under their parent's heading, where that takes less room than one of their own.
pub fn candidates<'a>(project: &'a Project, ranked: Vec<Ranked<'a>>) -> Vec<Listed<'a>> {
    let mut files: Vec<_> = ranked.into_iter().map(|file| Listed::new(project, file)).collect();
    // The code files and all the files of each folder. Other files count only where there is no code.
    let mut counts: FxHashMap<&str, [usize; 2]> = FxHashMap::default();
    for file in &files {
        counts.entry(file.heading).or_default()[usize::from(!file.entry.is_code())] += 1;
    }
    let parents: FxHashSet<_> = counts.keys().flat_map(|folder| ancestors(folder).skip(1)).collect();
    let is_small = |folder: &str| {
        let ([code, other], (parent, name)) = (counts[folder], split(folder));
        let repeats = (name.len() + 1) * if code > 0 { code } else { other };
        !parent.is_empty() && !parents.contains(folder) && repeats < folder.len() + FOLDER_SIZE
    };
    let mut sharers: FxHashMap<&str, usize> = FxHashMap::default();
    for &folder in counts.keys() {
        *sharers.entry(if is_small(folder) { split(folder).0 } else { folder }).or_default() += 1;
    }
    for file in &mut files {
        let parent = split(file.heading).0;
        if is_small(file.heading) && sharers[parent] > 1 {
            file.heading = parent;
        }
    }
    files
}

impl<'a> Listed<'a> {
    fn new(project: &'a Project, Ranked { entry: index, worth, symbols }: Ranked<'a>) -> Self {
        let name = |symbol: &Symbol<'a>, worth| Name {
            text: symbol.name,
            line: symbol.line,
            comment: symbol.doc as usize - 1..symbol.first as usize - 1,
            kind: symbol.kind,
            is_public: symbol.is_public,
            worth,
            owner: None,
            is_defined: true,
            is_chosen: false,
            detail: None,
        };
        let mut names: Vec<_> = symbols.iter().map(|(symbol, worth)| name(symbol, *worth)).collect();
        // Braces go one deep, so a nested type stands on its own.
        let is_member =
            |place: usize| symbols[place].0.kind != Kind::Type && !symbols[place].0.owner.is_empty();
        let mut owners: FxHashMap<_, _> =
            (0..names.len()).rev().filter(|&it| !is_member(it)).map(|it| (names[it].text, it)).collect();
        for (place, (member, _)) in symbols.iter().enumerate().filter(|(place, _)| is_member(*place)) {
            let owner = *owners.entry(member.owner).or_insert_with(|| {
                names.push(Name {
                    text: member.owner,
                    kind: Kind::Type,
                    is_defined: false,
                    ..name(member, 0.0)
                });
                names.len() - 1
            });
            names[place].owner = Some(owner);
        }
        let entry = &project.entries[index];
        Self { index, entry, heading: entry.file.folder(), worth, is_chosen: false, names, doc: None }
    }

    pub fn link(&self, name: &Name<'a>) -> Text<'a> {
        let symbol = name.is_defined.then_some(name.text);
        Text::link(name.text, Target { entry: self.index, line: name.line, symbol, kind: Some(name.kind) })
    }

    /// The line for `name` below its file's.
    pub fn detail(&self, name: &Name<'a>, Description { signature, doc }: Description) -> Option<Text<'a>> {
        let around = signature.as_deref().and_then(|it| split_at_word(it, name.text));
        let says_more = |around: &(&str, &str)| !matches!(around, ("" | "function ", "()"));
        let head = match around.filter(says_more) {
            Some((before, after)) => Text::of("`").and(before).then(self.link(name)).and(after).and("`"),
            None => doc.as_ref().map(|_| self.link(name))?,
        };
        let doc = doc.map(|doc| format!(": {doc}")).unwrap_or_default();
        Some(Text::of("  - ").then(head).and(&doc).end_line())
    }

    /// The path from the heading.
    pub fn path(&self) -> &'a str {
        self.entry.file.path[self.heading.len()..].trim_start_matches('/')
    }

    fn label(&self) -> Text<'a> {
        Text::file(self.path(), self.index)
    }

    /// How many of its names are not chosen.
    pub fn hidden(&self) -> usize {
        self.names.iter().filter(|name| name.is_defined && !name.is_chosen).count()
    }

    fn is_bare(&self) -> bool {
        self.doc.is_none() && !self.names.iter().any(|name| name.is_chosen)
    }

    fn lines(self) -> Text<'a> {
        let mut groups: BTreeMap<(u32, usize), Vec<Text>> = BTreeMap::new();
        for (place, name) in self.names.iter().enumerate().filter(|(_, name)| name.is_chosen) {
            let head = name.owner.unwrap_or(place);
            groups
                .entry((self.names[head].line, head))
                .or_default()
                .extend(name.owner.map(|_| self.link(name)));
        }
        let mark = mark(self.hidden());
        let colon = if groups.is_empty() && mark.is_empty() { "" } else { ":" };
        let mut line = Text::of("- ").then(self.label()).and(colon);
        for ((_, head), members) in groups {
            line = line.and(" ").then(self.link(&self.names[head]));
            if !members.is_empty() {
                line = line.and("{").then(Text::join(members, " ")).and("}");
            }
        }
        let details = self.doc.into_iter().chain(self.names.into_iter().filter_map(|name| name.detail));
        line.and(&mark).end_line().then(Text::join(details, ""))
    }
}

/// What ends the line of a file that has `hidden` more names.
pub fn mark(hidden: usize) -> String {
    if hidden == 0 { String::new() } else { format!(" +{hidden}") }
}

fn split_at_word<'t>(text: &'t str, word: &str) -> Option<(&'t str, &'t str)> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut splits = text.match_indices(word).map(|(at, _)| (&text[..at], &text[at + word.len()..]));
    splits.find(|(before, after)| !before.ends_with(is_word) && !after.starts_with(is_word))
}

pub fn listing<'a>(files: Vec<Listed<'a>>, focus: &Focus) -> Text<'a> {
    // By parts, so that a folder's subfolders follow it; then the focus and the source before the rest.
    let mut folders: BTreeMap<Vec<&str>, Vec<Listed>> = BTreeMap::new();
    for file in files.into_iter().filter(|file| file.is_chosen) {
        folders.entry(file.heading.split('/').collect()).or_default().push(file);
    }
    let mut folders: Vec<_> = folders.into_iter().collect();
    folders.sort_by_cached_key(|(_, files)| {
        files.iter().map(|file| (!focus.holds(&file.entry.file.path), file.entry.role)).min()
    });
    let folder = |(parts, mut files): (Vec<&str>, Vec<Listed<'a>>)| {
        files.sort_by_key(|file| (file.path().contains('/'), file.index));
        let (bare, full): (Vec<_>, Vec<_>) = files.into_iter().partition(Listed::is_bare);
        let text = Text::default().end_line().and(&folder_label(&parts.join("/"))).end_line();
        let text = text.then(Text::join(full.into_iter().map(Listed::lines), ""));
        if bare.is_empty() {
            text
        } else {
            text.and("- ").then(Text::join(bare.iter().map(Listed::label), " ")).end_line()
        }
    };
    Text::join(folders.into_iter().map(folder), "")
}
