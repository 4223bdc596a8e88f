//! Gives each source file its outline, from the cache or by parsing it.
//!
//! An outline stays in the bytes that the cache holds, and is unpacked where it is used: for 100,000
//! files that is a fraction of the memory.

mod definition;
pub mod describe;
mod extract;
mod hazards;
mod imports;
mod outline;
mod outliner;
mod rules;

use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::cache::{Bytes, Cache};
use super::deadline::{Deadline, Step};
use super::file::File;
use super::languages::Language;
use super::role::looks_generated;
pub use outline::{Import, Kind, Outline, Symbol};
pub use outliner::Outliner;

/// What is known of a file without unpacking its outline.
#[derive(Default, Serialize, Deserialize)]
pub struct Summary<'a> {
    stamp: Option<u64>,
    digest: u64,
    /// The file's extension, or the one that suits its `#!` line.
    pub extension: &'a str,
    pub is_generated: bool,
    pub has_main: bool,
    pub symbols: usize,
}

/// A [`Summary`] followed by an [`Outline`].
pub struct Parsed(Bytes);

impl Parsed {
    fn unpack(&self) -> (Summary<'_>, &[u8]) {
        postcard::take_from_bytes(&self.0).unwrap_or_default()
    }

    pub fn summary(&self) -> Summary<'_> {
        self.unpack().0
    }

    pub fn outline(&self) -> Outline<'_> {
        postcard::from_bytes(self.unpack().1).unwrap_or_default()
    }
}

/// The cached outline of `file`, if its stamp shows that it hasn't changed.
pub fn recall(file: &File, cache: &Cache) -> Option<Parsed> {
    let parsed = Parsed(cache.get(key(file))?);
    (file.stamp.is_some() && parsed.summary().stamp == file.stamp).then_some(parsed)
}

fn key(file: &File) -> &[u8] {
    file.native.as_os_str().as_encoded_bytes()
}

/// The parser of one thread.
pub struct Reader<'a> {
    root: &'a Path,
    cache: &'a Cache,
    deadline: &'a Deadline<'a>,
    outliner: Outliner,
}

impl<'a> Reader<'a> {
    pub fn new(root: &'a Path, cache: &'a Cache, deadline: &'a Deadline<'a>) -> Self {
        Self { root, cache, deadline, outliner: Outliner::default() }
    }

    /// Reads `file`, and parses it unless the cache has the same content. `None` if time ran out.
    pub fn read(&mut self, file: &File) -> Option<Parsed> {
        let text = file.read(self.root)?;
        let (stamp, digest) = (file.stamp, xxh3_64(text.as_bytes()));
        let bytes = match self.cache.get(key(file)).map(Parsed).filter(|old| old.summary().digest == digest) {
            Some(old) if old.summary().stamp == stamp => return Some(old),
            Some(old) => {
                let (summary, outline) = old.unpack();
                [&postcard::to_stdvec(&Summary { stamp, ..summary }).ok()?, outline].concat()
            }
            None => {
                let extension = Some(file.extension()).filter(|it| !it.is_empty());
                let extension = extension.or_else(|| Language::script_extension(&text)).unwrap_or_default();
                let is_generated = looks_generated(&text);
                let outline = match Language::of_extension(extension).filter(|_| !is_generated) {
                    Some(it) => self.outliner.outline(it, &text, || self.deadline.passed(Step::Parse))?,
                    None => Outline::default(),
                };
                let (has_main, symbols) = (outline.has_main(), outline.count());
                let summary = Summary { stamp, digest, extension, is_generated, has_main, symbols };
                postcard::to_stdvec(&(summary, outline)).ok()?
            }
        };
        let bytes = Bytes::from(bytes);
        self.cache.put(key(file), bytes.clone());
        Some(Parsed(bytes))
    }
}
