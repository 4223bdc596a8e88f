//! Turns the text of one source file into its outline.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::index::syntax::{Extractor, Language, Outline, Pass, Syntax};

/// Real files take under a second. One that sends the parser round in circles is listed without names.
const MAX_PARSE_TIME: Duration = Duration::from_secs(20);

/// The parser of one thread.
pub struct Outliner {
    parser: Parser,
    passes: FxHashMap<*const Syntax, Pass>,
}

impl Default for Outliner {
    fn default() -> Self {
        Self { parser: crate::base::heap::parser(), passes: FxHashMap::default() }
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
        let prepared = language.syntax.as_ref().and_then(|it| Some((it, (it.prepare)(text)?)));
        let Some((syntax, code)) = prepared else { return Some(Outline::default()) };
        let pass = self.passes.entry(syntax).or_insert_with(|| Pass::new(syntax));
        let mut extractor = Extractor::new(text, syntax.is_public, syntax.may_use);
        self.parser.set_language(&syntax.grammar.into()).ok()?;
        let started = Instant::now();
        let must_stop = || must_stop() || started.elapsed() > MAX_PARSE_TIME;

        // No range means the whole file, which comes first.
        let mut range = None;
        while self.parser.set_included_ranges(range.as_slice()).is_ok() {
            match parse(&mut self.parser, &code, must_stop) {
                Some(tree) => pass.read(&tree, &mut extractor),
                None if started.elapsed() > MAX_PARSE_TIME => break,
                None => return None,
            }
            range = extractor.next_piece();
            if range.is_none() {
                break;
            }
        }
        Some(extractor.finish())
    }
}

fn parse(parser: &mut Parser, code: &[u8], must_stop: impl Fn() -> bool) -> Option<Tree> {
    let mut check =
        |_: &ParseState| if must_stop() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let options = ParseOptions::new().progress_callback(&mut check);
    // A parser that was stopped would otherwise go on with the last file.
    parser.reset();
    parser.parse_with_options(&mut |at, _| code.get(at..).unwrap_or_default(), None, Some(options))
}
