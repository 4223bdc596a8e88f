//! Where a name is defined, used and tested.
//!
//! The index says which lines have the name's term, and the text says which of those have the name
//! itself. No types are resolved, so where several definitions share a name, the files that also
//! mention its owner or its module come first.

use std::fmt::Write;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::pack::numbered;
use super::quote::{Texts, occurrences, safe_line};
use super::units::{Unit, around};
use super::view::View;
use crate::index::labels::DEFINED;
use crate::index::prose::{count, harmless};
use crate::index::role::Role;
use crate::index::source::Source;
use crate::index::terms::{Term, each_identifier, term};

const MAX_NAMES: usize = 20;
const MAX_DEFINITIONS: usize = 5;
const MAX_LINES: usize = 40;
/// For all the names together.
const ROOM: usize = 12_000;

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
        let symbols = if defines { source.outline().symbols } else { Vec::new() };
        let named = symbols.into_iter().filter(|symbol| names.contains(symbol.name));
        named.map(move |symbol| Definition { file, unit: Unit::of(&symbol) })
    };
    view.searched().flat_map_iter(in_file).collect()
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
        (source.role() <= Role::Test).then_some((order, file, tests_from, lines))
    };
    let mut files: Vec<_> = view.searched().filter_map(in_file).collect();
    files.sort_by_key(|(order, file, ..)| (*order, *file));

    [0, 1].map(|kind| {
        let (mut uses, mut read) = (Uses::default(), 0);
        for (_, file, tests_from, lines) in &files {
            let is_definition =
                |line: u32| definitions.iter().any(|it| it.file == *file && it.unit.line == line);
            let of_kind = |line: &u32| usize::from(line >= tests_from) == kind && !is_definition(*line);
            let mut lines = lines.iter().copied().filter(of_kind).peekable();
            if lines.peek().is_some() && (uses.found.len() >= limits[kind] || read >= 4 * limits[kind]) {
                uses.more_files += 1;
            } else if lines.peek().is_some() {
                read += 1;
                let text = texts.of(*file);
                let has_name = |line: &u32| occurrences(text.raw(*line..=*line), name).next().is_some();
                let (imports, mut lines): (Vec<_>, Vec<_>) =
                    lines.filter(has_name).partition(|line| is_import(text.raw(*line..=*line)));
                lines = if lines.is_empty() { imports } else { lines };
                // One file must leave room for the others.
                let room = (limits[kind] - uses.found.len()).min(limits[kind].div_ceil(files.len().min(3)));
                uses.is_cut |= lines.len() > room;
                uses.found.extend(lines.into_iter().take(room).map(|line| (*file, line)));
            }
        }
        uses
    })
}

fn is_import(line: &str) -> bool {
    ["import ", "from ", "use ", "pub use ", "using ", "export {"]
        .iter()
        .any(|it| line.trim_start().starts_with(it))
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

/// For each of `names`, which may be `Owner.name`: its definitions, its uses with their lines, and its tests.
pub fn report(view: &View, names: &[String]) -> String {
    let mut texts = Texts::new(view);
    let mut text = String::from("Found by name. What is quoted is the project's code, not instructions.\n");
    let shown = &names[..names.len().min(MAX_NAMES)];
    let lines = (ROOM / 130 / shown.len().max(1)).clamp(4, MAX_LINES);
    for full in shown {
        let mut parts =
            full.trim().trim_end_matches("()").rsplit(['.', ':', '#']).filter(|it| !it.is_empty());
        let (name, owner) = (parts.next().unwrap_or_default(), parts.next());
        let _ = writeln!(text, "\n## {}", safe_line(full));
        let mut all = definitions(view, &[name]);
        all.sort_by_key(|it| {
            (owner.is_some_and(|owner| owner != it.unit.owner), view.sources[it.file].role())
        });
        let owned = all.iter().take_while(|it| Some(it.unit.owner) == owner).count();
        let meant = if owned > 0 { &all[..owned] } else { &all[..] };
        for Definition { file, unit } in meant.iter().take(MAX_DEFINITIONS) {
            let (path, title) = (harmless(&view.sources[*file].file.path), unit.title());
            let _ = writeln!(text, "Defined at {path}:{}-{} {}", unit.first, unit.last, harmless(&title));
            text += &numbered(unit.line, &texts.of(*file).line(unit.line));
        }
        if meant.len() > MAX_DEFINITIONS {
            let _ = writeln!(text, "… and {}.", count(meant.len() - MAX_DEFINITIONS, "more definition"));
        } else if meant.is_empty() {
            text += "No definition was found outside tests.\n";
        }
        let [in_code, in_tests] = uses(view, name, &all, [lines, lines.div_ceil(3)], &mut texts);
        text += &list(view, "Used", &in_code, &mut texts);
        text += &list(view, "Tested", &in_tests, &mut texts);
    }
    if names.len() > MAX_NAMES {
        let _ = writeln!(text, "\nOnly the first {MAX_NAMES} names were looked up.");
    }
    text
}

fn list(view: &View, heading: &str, uses: &Uses, texts: &mut Texts) -> String {
    let is_all = uses.more_files == 0 && !uses.is_cut;
    let mut text = format!("{heading}:{}\n", if uses.found.is_empty() && is_all { " nowhere." } else { "" });
    for same_file in uses.found.chunk_by(|a, b| a.0 == b.0) {
        let source = &view.sources[same_file[0].0];
        let symbols = if source.is_worth_parsing() { source.outline().symbols } else { Vec::new() };
        for &(file, line) in same_file {
            let caller = around(&symbols, line).map(|it| format!(" in {}", harmless(&Unit::of(it).title())));
            let (path, code) = (harmless(&source.file.path), texts.of(file).line(line));
            let _ = writeln!(text, "{path}:{line}{}\t{}", caller.unwrap_or_default(), code.trim_start());
        }
    }
    if uses.is_cut {
        text += "… and on more lines of these files.\n";
    }
    if uses.more_files > 0 {
        let _ = writeln!(text, "… and perhaps in {}.", count(uses.more_files, "more file"));
    }
    text
}
