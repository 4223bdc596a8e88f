//! Turns the text of one source file into its outline.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::extract::Extractor;
use super::hazards;
use super::outline::Outline;
use super::rules::Rules;
use crate::index::languages::{Language, Syntax};

/// Real files take under a second. One that sends the parser round in circles is listed without names.
const MAX_PARSE_TIME: Duration = Duration::from_secs(20);
const MAX_MACRO_DEPTH: usize = 3;

/// The parser of one thread.
pub struct Outliner {
    parser: Parser,
    rules: FxHashMap<*const Syntax, Rules>,
}

impl Default for Outliner {
    fn default() -> Self {
        Self { parser: crate::base::heap::parser(), rules: FxHashMap::default() }
    }
}

impl Outliner {
    /// The outline of `text`, which is empty if the language has no grammar or the text would crash it.
    /// `None` means that `must_stop` asked to stop.
    pub fn outline<'t>(
        &mut self,
        language: &'static Language,
        text: &'t str,
        must_stop: impl Fn() -> bool,
    ) -> Option<Outline<'t>> {
        let Some(syntax) = language.syntax.as_ref().filter(|it| !hazards::would_overrun(it.family, text))
        else {
            return Some(Outline::default());
        };
        let rules = self.rules.entry(syntax).or_insert_with(|| Rules::new(syntax));
        let mut extractor = Extractor::new(text, syntax, rules);
        self.parser.set_language(&syntax.grammar.into()).ok()?;
        let started = Instant::now();
        let must_stop = || must_stop() || started.elapsed() > MAX_PARSE_TIME;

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
    // Kotlin's scanner never returns from an annotation on a last line that has no line break.
    let last_break: &[u8] = if text.ends_with('\n') { b"" } else { b"\n" };
    let mut rest = |at: usize, _| match text.as_bytes().get(at..) {
        Some([]) => last_break,
        rest => rest.unwrap_or_default(),
    };
    // A parser that was stopped would otherwise go on with the last file.
    parser.reset();
    parser.parse_with_options(&mut rest, None, Some(options))
}
