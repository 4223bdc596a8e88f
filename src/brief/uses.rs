//! Where a name is defined, used and tested.
//!
//! The index says which lines have the name's term, and the text says which of those have the name
//! itself. No types are resolved, so where several definitions share a name, the files that also
//! mention its owner or its module come first.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::quote::{Texts, occurrences};
use super::units::Unit;
use super::view::View;
use crate::index::labels::DEFINED;
use crate::index::prose::harmless;
use crate::index::role::Role;
use crate::index::source::Source;
use crate::index::terms::{Term, each_identifier, term};

pub const MAX_DEFINITIONS: usize = 5;
const MAX_ON_A_LINE: usize = 8;

/// The most telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    Call,
    Other,
    Import,
}

#[derive(Clone)]
pub struct Definition<'a> {
    pub file: usize,
    pub unit: Unit<'a>,
}

#[derive(Default)]
pub struct Uses {
    /// Files and lines.
    pub found: Vec<(usize, u32)>,
    /// How many more files have a word like the name. They were not read.
    pub more_files: usize,
    /// Whether there are lines beyond `found` in the files that were read.
    pub is_cut: bool,
}

/// The definitions in the project's own code that have one of `names`.
pub fn definitions<'a>(view: &'a View, names: &[&str]) -> Vec<Definition<'a>> {
    let mut terms: Vec<Term> = names.iter().map(|name| term(name)).collect();
    terms.sort_unstable();
    terms.dedup();
    let names: FxHashSet<&str> = names.iter().copied().collect();
    let in_file = |(file, source): (usize, &'a Source)| {
        let mut defines = false;
        source.labels().find(&terms, |_, labels| defines |= labels & DEFINED != 0);
        if defines { defined_in(file, source, |name| names.contains(name)) } else { Vec::new() }
    };
    view.searched().flat_map_iter(in_file).collect()
}

pub fn defined_in(file: usize, source: &Source, is_wanted: impl Fn(&str) -> bool) -> Vec<Definition<'_>> {
    let named = source.outline().symbols.into_iter().filter(|symbol| is_wanted(symbol.name));
    named.map(|symbol| Definition { file, unit: Unit::of(&symbol) }).collect()
}

/// Up to `limits` uses of `name` in code and in tests, apart from its `definitions`.
pub fn uses(
    view: &View,
    name: &str,
    definitions: &[Definition],
    limits: [usize; 2],
    texts: &mut Texts,
) -> [Uses; 2] {
    // Of a name such as `valid?` or `my-command`, the index has only the words.
    let mut longest = "";
    each_identifier(name, |word| longest = if word.len() > longest.len() { word } else { longest });
    let wanted = term(longest);
    let hints = definitions.iter().take(MAX_DEFINITIONS).flat_map(|it| {
        let module = view.sources[it.file].file.name().split('.').next().unwrap_or_default();
        [term(it.unit.owner), term(module)]
    });
    let mut terms: Vec<Term> = hints.chain([wanted]).collect();
    terms.sort_unstable();
    terms.dedup();

    let in_file = |(file, source): (usize, &Source)| {
        let (words, mut lines, mut hints) = (source.words()?, None, 0);
        words.find(
            &terms,
            |place, found| if terms[place] == wanted { lines = Some(found) } else { hints += 1 },
        );
        let lines: Vec<u32> = lines?.filter(|line| !words.is_comment(*line)).collect();
        let is_home = definitions.iter().take(MAX_DEFINITIONS).any(|it| it.file == file);
        let tests_from = if source.role() == Role::Test { 0 } else { words.tests_from };
        let order = (source.language().is_none(), !is_home, hints == 0, source.role());
        let may_use = source.language().is_some() || is_distinct(name);
        (may_use && source.role() <= Role::Test).then_some((order, file, tests_from, lines))
    };
    let mut files: Vec<_> = view.searched().filter_map(in_file).collect();
    files.sort_by_key(|(order, file, ..)| (*order, *file));

    [0, 1].map(|kind| {
        let (mut uses, mut by_file, mut read) = (Uses::default(), Vec::new(), 0);
        for (_, file, tests_from, lines) in &files {
            let is_definition =
                |line: u32| definitions.iter().any(|it| it.file == *file && it.unit.line == line);
            let of_kind = |line: &u32| usize::from(line >= tests_from) == kind && !is_definition(*line);
            let mut lines = lines.iter().copied().filter(of_kind).peekable();
            if lines.peek().is_some() && (by_file.len() >= limits[kind] || read >= 4 * limits[kind]) {
                uses.more_files += 1;
            } else if lines.peek().is_some() {
                read += 1;
                let text = texts.of(*file);
                let lines = lines.filter_map(|line| Some((usage(text.raw(line..=line), name)?, line)));
                let mut lines: Vec<_> = lines.collect();
                lines.sort_unstable();
                by_file.extend((!lines.is_empty()).then_some((*file, lines)));
            }
        }
        // Calls come before other uses, and each file gets a line before any gets a second.
        let mut all = Vec::new();
        for (place, (file, lines)) in by_file.iter().enumerate() {
            let telling =
                lines.iter().enumerate().filter(|(turn, (usage, _))| *turn == 0 || *usage != Usage::Import);
            all.extend(telling.map(|(turn, (usage, line))| (*usage, turn, place, *file, *line)));
        }
        all.sort_unstable();
        uses.is_cut = all.len() > limits[kind];
        all.truncate(limits[kind]);
        all.sort_unstable_by_key(|&(_, _, place, _, line)| (place, line));
        uses.found = all.into_iter().map(|(.., file, line)| (file, line)).collect();
        uses
    })
}

/// How `line` uses `name`, if it does. A plain word inside a string is only a word.
fn usage(line: &str, name: &str) -> Option<Usage> {
    const IMPORTS: [&str; 6] = ["import ", "from ", "use ", "pub use ", "using ", "export {"];
    let is_import = IMPORTS.iter().any(|it| line.trim_start().starts_with(it));
    let classify = |at: usize| match &line[at + name.len()..] {
        _ if !is_distinct(name) && is_quoted(line, at) => None,
        _ if is_import => Some(Usage::Import),
        after if after.starts_with(['(', '<', '!']) => Some(Usage::Call),
        _ => Some(Usage::Other),
    };
    occurrences(line, name).take(MAX_ON_A_LINE).filter_map(classify).min()
}

/// Whether `name` could not be a word of prose.
pub fn is_distinct(name: &str) -> bool {
    name.contains('_') || name.chars().skip(1).any(char::is_uppercase)
}

/// Whether the byte `at` of `line` is in a string, and not in code between braces there.
pub fn is_quoted(line: &str, at: usize) -> bool {
    let (before, after) = line.split_at(at);
    let is_open = |quote: char| before.matches(quote).count() % 2 == 1 && after.contains(quote);
    // A lifetime in Rust starts with an apostrophe too.
    let is_string = is_open('"') || is_open('\'') && !before.contains("&'") && !before.contains("<'");
    is_string && before.rfind('{') <= before.rfind(['}', '"', '\''])
}

/// One line for a brief: where `definition` is used and tested. Empty if it is neither.
pub fn summary(view: &View, definition: &Definition, texts: &mut Texts) -> String {
    let found = uses(view, definition.unit.name, std::slice::from_ref(definition), [3, 1], texts);
    let describe = |(verb, uses): (&str, &Uses)| {
        let place =
            |(file, line): &(usize, u32)| format!("{}:{line}", harmless(&view.sources[*file].file.path));
        let places: Vec<_> = uses.found.iter().map(place).collect();
        let more = if uses.more_files > 0 || uses.is_cut { " and more" } else { "" };
        (!places.is_empty()).then(|| format!("{verb} at {}{more}", places.join(", ")))
    };
    let parts: Vec<_> = ["used", "tested"].into_iter().zip(&found).filter_map(describe).collect();
    if parts.is_empty() {
        String::new()
    } else {
        format!("{} is {}.\n", harmless(definition.unit.name), parts.join("; "))
    }
}
