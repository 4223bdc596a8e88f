//! A finished map.

use std::path::PathBuf;

use crate::index::symbols::Kind;

#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    pub text: String,
    /// Time ran out. A build with no limit on its patience fills the cache for the next one.
    pub partial: bool,
    /// How many files the project has, shown or not.
    pub files: usize,
    /// In the order of the text.
    pub links: Vec<Link>,
}

/// A file or a name in the text of a map, and where it leads.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    /// The row of the text, from 1.
    pub row: usize,
    /// Byte columns, from 0; `end` is exclusive.
    pub start: usize,
    pub end: usize,
    /// Relative to the root.
    pub path: PathBuf,
    /// The line of the file, from 1.
    pub line: usize,
    /// The name, if that line defines it.
    pub symbol: Option<String>,
    /// `None` for a file.
    pub kind: Option<Kind>,
}

impl Map {
    pub fn links_in(&self, row: usize) -> &[Link] {
        let start = self.links.partition_point(|link| link.row < row);
        &self.links[start..self.links.partition_point(|link| link.row <= row)]
    }
}
