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
mod rules;

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tree_sitter::{ParseOptions, ParseState, Parser, Tree};
use xxhash_rust::xxh3::xxh3_64;

use super::cache::{Bytes, Cache};
use super::deadline::{Deadline, Step};
use super::file::File;
use super::languages::{Language, Syntax};
use super::role::looks_generated;
use extract::Extractor;
pub use outline::{Import, Kind, Outline, Symbol};
use rules::Rules;

/// Real files take under a second. One that sends the parser round in circles is listed without names.
const MAX_PARSE_TIME: Duration = Duration::from_secs(20);
const MAX_MACRO_DEPTH: usize = 3;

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
    parser: Parser,
    rules: FxHashMap<*const Syntax, Rules>,
}

impl<'a> Reader<'a> {
    pub fn new(root: &'a Path, cache: &'a Cache, deadline: &'a Deadline<'a>) -> Self {
        Self { root, cache, deadline, parser: crate::base::heap::parser(), rules: FxHashMap::default() }
    }

    /// Reads `file`, and parses it unless the cache has the same content. `None` if time ran out.
    pub fn read(&mut self, file: &File) -> Option<Parsed> {
        // Kotlin's scanner never returns from an annotation on a last line that has no line break.
        let text = file.read(self.root)? + "\n";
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
                let outline = match Language::of_extension(extension).and_then(|it| it.syntax.as_ref()) {
                    Some(syntax) if !is_generated && !hazards::would_overrun(syntax.family, &text) => {
                        self.outline(&text, syntax)?
                    }
                    _ => Outline::default(),
                };
                let is_main = |it: &Symbol| it.kind == Kind::Function && matches!(it.name, "main" | "Main");
                let (has_main, symbols) = (outline.symbols.iter().any(is_main), outline.symbols.len());
                let summary = Summary { stamp, digest, extension, is_generated, has_main, symbols };
                postcard::to_stdvec(&(summary, outline)).ok()?
            }
        };
        let bytes = Bytes::from(bytes);
        self.cache.put(key(file), bytes.clone());
        Some(Parsed(bytes))
    }

    fn outline<'t>(&'t mut self, text: &'t str, syntax: &'t Syntax) -> Option<Outline<'t>> {
        let rules = self.rules.entry(syntax).or_insert_with(|| Rules::new(syntax));
        let mut extractor = Extractor::new(text, syntax, rules);
        self.parser.set_language(&syntax.grammar.into()).ok()?;
        let started = Instant::now();
        let must_stop = || self.deadline.passed(Step::Parse) || started.elapsed() > MAX_PARSE_TIME;

        // No ranges mean the whole file. Later rounds take the insides of its macro calls.
        let mut ranges = Vec::new();
        for _ in 0..=MAX_MACRO_DEPTH {
            if self.parser.set_included_ranges(&ranges).is_err() {
                break;
            }
            match parse(&mut self.parser, text, must_stop) {
                Some(tree) => extractor.read(&tree),
                None if started.elapsed() > MAX_PARSE_TIME => break,
                None => return None,
            }
            ranges = extractor.take_unparsed();
            if ranges.is_empty() {
                break;
            }
        }
        Some(extractor.finish())
    }
}

fn parse(parser: &mut Parser, text: &str, must_stop: impl Fn() -> bool) -> Option<Tree> {
    let mut check =
        |_: &ParseState| if must_stop() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let options = ParseOptions::new().progress_callback(&mut check);
    // A parser that was stopped would otherwise go on with the last file.
    parser.reset();
    parser.parse_with_options(&mut |at, _| text.as_bytes().get(at..).unwrap_or_default(), None, Some(options))
}
