//! The terms by which a file is known: those of its path and of the names that it defines.

use super::file::File;
use super::symbols::Outline;
use super::terms::{Term, each_term, term};

/// Where a term is. A term can be in several of these places, so each is a bit.
pub const FILE_NAME: u8 = 1;
pub const FOLDER: u8 = 2;
/// The whole name of a definition.
pub const DEFINED: u8 = 4;
/// A word in the name of a definition.
pub const IN_NAME: u8 = 8;

/// Sorted by term.
pub struct Labels(Box<[(Term, u8)]>);

impl Labels {
    pub(super) fn new(file: &File, outline: &Outline) -> Self {
        let mut labels = Vec::new();
        let stem = file.name().rsplit_once('.').map_or(file.name(), |(stem, _)| stem);
        each_term(&stem.replace('-', "_"), |term| labels.push((term, FILE_NAME)));
        each_term(&file.folder().replace('-', "_"), |term| labels.push((term, FOLDER)));
        // Such a file goes by the name of its folder.
        if matches!(stem, "index" | "mod" | "init" | "__init__" | "main" | "lib") {
            let folder = file.folder().rsplit('/').find(|name| *name != "src").unwrap_or_default();
            each_term(&folder.replace('-', "_"), |term| labels.push((term, FILE_NAME)));
        }
        for symbol in &outline.symbols {
            labels.push((term(symbol.name), DEFINED));
            each_term(symbol.name, |term| labels.push((term, IN_NAME)));
        }
        labels.sort_unstable_by_key(|(term, _)| *term);
        labels.dedup_by(|(term, places), (kept, all)| {
            *all |= if term == kept { *places } else { 0 };
            term == kept
        });
        Self(labels.into())
    }

    /// Calls `each` with the place in `terms`, which are sorted, of each one that is a label, and its bits.
    pub fn find(&self, terms: &[Term], mut each: impl FnMut(usize, u8)) {
        let mut place = 0;
        for &(term, places) in &self.0 {
            while place < terms.len() && terms[place] < term {
                place += 1;
            }
            match terms.get(place) {
                Some(wanted) if *wanted == term => each(place, places),
                Some(_) => {}
                None => return,
            }
        }
    }
}
