//! Answers "how does A reach B?" with the shortest chain of calls between the two.
//!
//! Calls are followed by name. A name with several definitions leads to the one in the caller's file, or
//! to those whose type or module that file mentions.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::query::Query;
use super::quote::Texts;
use super::uses::{Definition, definitions, is_distinct, is_quoted};
use super::view::View;
use super::vocabulary;
use crate::index::prose::harmless;
use crate::index::symbols::Kind;
use crate::index::terms::{each_identifier, term};

const CUES: &str = "reach call invoke trigger lead flow path chain between connect get end go trace relate";
const MAX_DEPTH: usize = 7;
/// These bound the time of a search that finds nothing.
const MAX_VISITED: usize = 1500;
const MAX_FILES_READ: usize = 200;
const MAX_NAMESAKES: usize = 4;
/// A longer line is data.
const MAX_LINE: usize = 1000;
const MAX_ENDS: usize = 3;

/// A definition, and the line on which it calls the next.
pub struct Step<'a> {
    pub definition: Definition<'a>,
    pub call: Option<u32>,
}

/// Empty unless the request names two definitions and asks about the way between them.
pub fn chain<'a>(view: &'a View, query: &Query) -> Vec<Step<'a>> {
    const SHORT: usize = 25;
    let is_asked = query.says(CUES)
        && query.says("how what where why does trace show path chain between from")
        || query.text.contains("->")
        || query.text.contains('→')
        || !query.text.is_ascii();
    if !is_asked || query.names.len() > SHORT {
        return Vec::new();
    }
    let found = definitions(view, &query.names.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    let is_owner = |name: &str| query.qualified.iter().any(|(owner, _)| *owner == term(name));
    let is_cue = |name: &str| CUES.split(' ').any(|cue| term(cue) == term(name));
    // A word that makes this a question about calls can't be one of its ends too.
    let has_one_cue = query.names.iter().filter(|(name, _)| is_cue(name)).count() == 1;
    let is_defined = |name: &str| {
        found.iter().any(|it| it.unit.name == name) && !is_owner(name) && !(has_one_cue && is_cue(name))
    };
    let mut ends: Vec<_> = query.names.iter().enumerate().filter(|(_, (name, _))| is_defined(name)).collect();
    ends.sort_by_key(|(_, (name, is_code))| (!is_code, is_cue(name), vocabulary::is_talk(term(name))));
    ends.truncate(MAX_ENDS);
    let named = |name: &str| {
        let all: Vec<_> = found.iter().filter(|it| it.unit.name == name).cloned().collect();
        let is_meant = |it: &&Definition| query.qualified.contains(&(term(it.unit.owner), term(name)));
        let meant: Vec<_> = all.iter().filter(is_meant).cloned().collect();
        let mut named = if meant.is_empty() { all } else { meant };
        // The `main` of an example is not the program's.
        let role = |it: &Definition| view.sources[it.file].role();
        let best = named.iter().map(role).min();
        named.retain(|it| Some(role(it)) == best);
        named
    };
    let mut texts = Texts::new(view);
    for (a, b) in [(0, 1), (0, 2), (1, 2)].into_iter().filter_map(|(a, b)| Some((ends.get(a)?, ends.get(b)?)))
    {
        let (first, second) = (named(a.min(b).1.0), named(a.max(b).1.0));
        let chain =
            search(view, &first, &second, &mut texts).or_else(|| search(view, &second, &first, &mut texts));
        if let Some(chain) = chain {
            return chain;
        }
    }
    Vec::new()
}

fn search<'a>(
    view: &'a View,
    from: &[Definition<'a>],
    to: &[Definition<'a>],
    texts: &mut Texts,
) -> Option<Vec<Step<'a>>> {
    let key = |it: &Definition| (it.file, it.unit.line);
    let is_end = |it: &Definition| {
        to.iter().any(|end| {
            key(end) == key(it) || end.unit.kind == Some(Kind::Type) && end.unit.name == it.unit.owner
        })
    };
    // Each has the place of its caller here, and the line of the call.
    let mut reached: Vec<(Definition, Option<(usize, u32)>)> =
        from.iter().map(|it| (it.clone(), None)).collect();
    let mut visited: FxHashSet<_> = from.iter().map(key).collect();
    let (mut level, most_read) = (0..reached.len(), texts.count() + MAX_FILES_READ);
    for _ in 0..MAX_DEPTH {
        let mut calls = Vec::new();
        for caller in level.clone() {
            if texts.count() < most_read {
                let names = called(view, &reached[caller].0, to, texts);
                calls.extend(names.into_iter().map(|(name, line)| (caller, name, line)));
            }
        }
        let mut by_name: FxHashMap<&str, Vec<Definition>> = FxHashMap::default();
        for definition in
            definitions(view, &calls.iter().map(|(_, name, _)| name.as_str()).collect::<Vec<_>>())
        {
            by_name.entry(definition.unit.name).or_default().push(definition);
        }
        for (caller, name, line) in &calls {
            let namesakes = by_name.get(name.as_str()).map_or(&[][..], Vec::as_slice);
            for callee in resolve(view, reached[*caller].0.file, namesakes) {
                let is_last = is_end(callee);
                // A type's members are reached by their own names.
                let leads_on = callee.unit.kind != Some(Kind::Type) && reached.len() < MAX_VISITED;
                if (is_last || leads_on) && visited.insert(key(callee)) {
                    reached.push((callee.clone(), Some((*caller, *line))));
                    if is_last {
                        return Some(way_back(&reached));
                    }
                }
            }
        }
        level = level.end..reached.len();
    }
    None
}

/// The names that `caller` calls or passes on, each with its first line.
fn called(view: &View, caller: &Definition, ends: &[Definition], texts: &mut Texts) -> Vec<(String, u32)> {
    let (text, words) = (texts.of(caller.file), view.sources[caller.file].words());
    let (mut names, mut known) = (Vec::new(), FxHashSet::from_iter([caller.unit.name]));
    for line in
        (caller.unit.line..=caller.unit.last).filter(|line| !words.is_some_and(|it| it.is_comment(*line)))
    {
        let code = Some(text.raw(line..=line)).filter(|code| code.len() <= MAX_LINE).unwrap_or_default();
        each_identifier(code, |name| {
            let start = name.as_ptr().addr() - code.as_ptr().addr();
            let is_call = code[start + name.len()..].starts_with(['(', '<', '!']);
            // A plain word without brackets is more likely a variable than a function that is passed on.
            let counts = is_call || is_distinct(name) || ends.iter().any(|end| end.unit.name == name);
            if counts && !known.contains(name) && !is_quoted(code, start) {
                known.insert(name);
                names.push((name.to_owned(), line));
            }
        });
    }
    names
}

fn resolve<'d, 'a>(view: &View, file: usize, namesakes: &'d [Definition<'a>]) -> Vec<&'d Definition<'a>> {
    let mentions = |name: &str| {
        let mut is_found = false;
        view.sources[file].words().inspect(|words| words.find(&[term(name)], |_, _| is_found = true));
        is_found
    };
    // A member is reached through its type, and anything else through its module.
    let is_mentioned = |it: &&Definition| {
        let path = &view.sources[it.file].file;
        let modules = [path.name().split('.').next(), path.folder().rsplit('/').next()];
        if it.unit.owner.is_empty() {
            modules.into_iter().flatten().any(mentions)
        } else {
            mentions(it.unit.owner)
        }
    };
    // A name in another language is a coincidence far more often than a call.
    let family = |file: usize| Some(view.sources[file].language()?.syntax.as_ref()?.family);
    let namesakes: Vec<_> = namesakes.iter().filter(|it| family(it.file) == family(file)).collect();
    let at_home: Vec<_> = namesakes.iter().copied().filter(|it| it.file == file).collect();
    let found = match namesakes[..] {
        [only] => vec![only],
        _ if !at_home.is_empty() || namesakes.len() > 10 * MAX_NAMESAKES => at_home,
        _ => namesakes.into_iter().filter(is_mentioned).collect(),
    };
    if found.len() <= MAX_NAMESAKES { found } else { Vec::new() }
}

/// The chain that ends at the last of `reached`.
fn way_back<'a>(reached: &[(Definition<'a>, Option<(usize, u32)>)]) -> Vec<Step<'a>> {
    let back =
        |(place, _): &(usize, Option<u32>)| reached[*place].1.map(|(caller, line)| (caller, Some(line)));
    let places = std::iter::successors(Some((reached.len() - 1, None)), back);
    let mut steps: Vec<_> =
        places.map(|(place, call)| Step { definition: reached[place].0.clone(), call }).collect();
    steps.reverse();
    steps
}

pub fn describe(view: &View, chain: &[Step], texts: &mut Texts) -> String {
    let titles: Vec<_> =
        chain.iter().map(|step| harmless(&step.definition.unit.title()).into_owned()).collect();
    let mut text =
        if chain.is_empty() { String::new() } else { format!("\nCalls: {}\n", titles.join(" → ")) };
    for Step { definition: Definition { file, .. }, call } in chain {
        if let Some(line) = *call {
            let path = harmless(&view.sources[*file].file.path);
            let _ = writeln!(text, "{path}:{line}\t{}", texts.of(*file).line(line).trim_start());
        }
    }
    text
}
