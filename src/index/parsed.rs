//! A file's outline, packed.
//!
//! An outline stays in the bytes that the cache holds, and is unpacked where it is used: for 100,000
//! files that is a fraction of the memory.

use serde::{Deserialize, Serialize};

use super::cache::Bytes;
use super::file::File;
use super::languages::Language;
use super::role::looks_generated;
use super::symbols::{Outline, Outliner};

/// What is known of a file without unpacking its outline.
#[derive(Default, Serialize, Deserialize)]
pub struct Summary<'a> {
    /// The file's extension, or the one that suits its content.
    pub extension: &'a str,
    pub is_generated: bool,
    pub has_main: bool,
    pub symbols: usize,
}

/// A [`Summary`] followed by an [`Outline`].
pub struct Parsed(pub(super) Bytes);

impl Parsed {
    pub fn summary(&self) -> Summary<'_> {
        unpack(&self.0).0
    }

    pub fn outline(&self) -> Outline<'_> {
        outline(&self.0)
    }
}

pub(super) fn unpack(bytes: &[u8]) -> (Summary<'_>, &[u8]) {
    postcard::take_from_bytes(bytes).unwrap_or_default()
}

pub(super) fn outline(bytes: &[u8]) -> Outline<'_> {
    postcard::from_bytes(unpack(bytes).1).unwrap_or_default()
}

/// Parses `text`, the content of `file`. `None` if `must_stop` asked to stop.
pub(super) fn pack(
    outliner: &mut Outliner,
    file: &File,
    text: &str,
    must_stop: impl Fn() -> bool,
) -> Option<Vec<u8>> {
    let extension = Language::true_extension(file.extension(), text);
    let is_generated = looks_generated(text);
    let outline = match Language::of_extension(extension).filter(|_| !is_generated) {
        Some(language) => outliner.outline(language, text, must_stop)?,
        None => Outline::default(),
    };
    let summary = Summary { extension, is_generated, has_main: outline.has_main(), symbols: outline.count() };
    postcard::to_stdvec(&(summary, outline)).ok()
}
