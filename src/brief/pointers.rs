//! The places that a request points at without describing them: paths and stack frames in its text, the
//! editor's cursor and buffers, and the branch's changes.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::query::Query;
use super::view::View;
use super::vocabulary;
use crate::index::terms::{is_unspaced, term};

/// Each is added to a score, which is the logarithm of a chance.
const NAMED_FILE: f32 = 2.0;
const CHANGED_FILE: f32 = 0.9;
const OPEN_FILE: f32 = 0.6;
const CURRENT_FILE: f32 = 0.7;
const CURSOR: f32 = 1.2;
const SELECTION: f32 = 4.0;
const FRAME: f32 = 1.0;
/// The least scores, counted from the best one that the request's words give.
const MEANT_FLOOR: f32 = 3.0;
const CALL_FLOOR: f32 = 1.0;
const INNERMOST_FRAME_FLOOR: f32 = 0.1;
const FRAME_FLOOR: f32 = -3.0;
/// A name that fits more files than this says nothing.
const MAX_NAMESAKES: usize = 3;
const MAX_MENTIONS: usize = 200;

/// What the user has in front of them. Paths are from the root, and lines count from 1.
#[derive(Clone, Debug, Default)]
pub struct Editor {
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The first and the last line.
    pub selection: Option<(u32, u32)>,
    pub buffers: Vec<String>,
    /// Those of `file`, each with its line.
    pub diagnostics: Vec<(u32, String)>,
}

pub struct Spot {
    pub file: usize,
    pub lines: RangeInclusive<u32>,
    pub bonus: f32,
    /// The least score of the code there, counted from the best.
    pub floor: Option<f32>,
}

#[derive(Default)]
pub struct Pointers {
    /// What each file gains.
    pub files: FxHashMap<usize, f32>,
    pub spots: Vec<Spot>,
    /// The files that the request names.
    pub named: Vec<usize>,
    /// The file in the editor, if the agent may read it.
    pub current: Option<usize>,
    /// The selection or the cursor's line, if the request is about it, as "why does this fail?" is.
    pub meant: Option<RangeInclusive<u32>>,
}

impl Pointers {
    pub fn new(view: &View, query: &Query, editor: &Editor) -> Self {
        let mut pointers = Self::default();
        pointers.add_mentions(view, query.text);
        pointers.add_files(view.changed.iter().copied(), CHANGED_FILE);
        pointers.add_files(editor.buffers.iter().filter_map(|path| view.find(path)), OPEN_FILE);
        pointers.current = editor.file.as_ref().and_then(|path| view.find(path));
        if let Some(file) = pointers.current {
            pointers.add_files([file], CURRENT_FILE);
            let selection =
                editor.selection.map(|(first, last)| (first.min(last)..=first.max(last), SELECTION));
            if let Some((lines, bonus)) = selection.or(editor.line.map(|line| (line..=line, CURSOR))) {
                pointers.meant =
                    (pointers.named.is_empty() && points_at_cursor(query, editor)).then(|| lines.clone());
                pointers.spots.push(Spot {
                    file,
                    lines,
                    bonus,
                    floor: pointers.meant.as_ref().map(|_| MEANT_FLOOR),
                });
            }
        }
        pointers
    }

    /// Adds the calls by which one thing that the request names reaches another: their files and lines.
    pub fn add_chain(&mut self, calls: impl Iterator<Item = (usize, u32)>) {
        for (file, line) in calls {
            self.spots.push(Spot { file, lines: line..=line, bonus: 0.0, floor: Some(CALL_FLOOR) });
            self.named.push(file);
        }
    }

    fn add_files(&mut self, files: impl IntoIterator<Item = usize>, bonus: f32) {
        let mut files: Vec<_> = files.into_iter().collect();
        files.sort_unstable();
        files.dedup();
        for file in files {
            *self.files.entry(file).or_default() += bonus;
        }
    }

    fn add_mentions(&mut self, view: &View, text: &str) {
        let mentions = mentions(text);
        let mut by_name: FxHashMap<&str, Vec<usize>> =
            mentions.iter().map(|(path, _)| (parts(path).next().unwrap_or(path), Vec::new())).collect();
        for (file, source) in view.sources.iter().enumerate().take_while(|_| !mentions.is_empty()) {
            if let Some(files) = by_name.get_mut(source.file.name()) {
                files.push(file);
            }
        }
        let known = mentions.iter().filter_map(|(path, line)| {
            let namesakes = by_name.get(parts(path).next()?).filter(|files| !files.is_empty())?;
            Some((path, line, namesakes))
        });
        for (path, line, namesakes) in known.take(MAX_MENTIONS) {
            let fit = |file: &usize| fit(path, &view.sources[*file].file.path);
            let best = namesakes.iter().map(fit).max().unwrap_or_default();
            let files: Vec<_> =
                namesakes.iter().copied().filter(|file| best > 0 && fit(file) == best).collect();
            for &file in files.iter().filter(|_| files.len() <= MAX_NAMESAKES) {
                if !self.named.contains(&file) {
                    self.named.push(file);
                }
                self.spots.extend(line.map(|line| Spot {
                    file,
                    lines: line..=line,
                    bonus: FRAME,
                    floor: Some(FRAME_FLOOR),
                }));
            }
        }
        let is_python = text.contains("most recent call last");
        if let Some(innermost) = if is_python { self.spots.last_mut() } else { self.spots.first_mut() } {
            innermost.floor = Some(INNERMOST_FRAME_FLOOR);
        }
        self.add_files(self.named.clone(), NAMED_FILE);
    }

    /// Whether `file` must be ranked, whatever its words.
    pub fn insists_on(&self, file: usize) -> bool {
        self.current == Some(file) || self.named.contains(&file)
    }
}

/// Whether the request says "this" or "here" of code, and has no subject of its own.
fn points_at_cursor(query: &Query, editor: &Editor) -> bool {
    const MAX_OTHER_WORDS: usize = 3;
    /// A pasted issue says "this code" of its own example.
    const MAX_OTHER_WORDS_IF_PLAIN: usize = 12;
    const UNSPACED: [&str; 8] = ["これ", "この", "ここ", "这个", "这里", "这段", "이 함수", "여기"];
    let is_other = |name: &str| !vocabulary::is_talk(term(name)) && !vocabulary::is_about_code(term(name));
    let others =
        query.names.iter().filter(|(name, _)| is_other(name) && !name.starts_with(is_unspaced)).count();
    let lower = query.text.chars().take(1000).collect::<String>().to_lowercase();
    let names_it = ["function", "method", "class", "line", "block", "loop", "test", "code", "type", "file"]
        .iter()
        .any(|noun| {
            ["this", "these", "current", "selected"].iter().any(|it| lower.contains(&format!("{it} {noun}")))
        });
    let points = query.says("this these here selection selected cursor") && query.says_about_code();
    let is_about_diagnostics = !editor.diagnostics.is_empty() && query.says("error warning diagnostic");
    let is_about_selection = editor.selection.is_some() && query.says_about_code();
    names_it && others <= MAX_OTHER_WORDS_IF_PLAIN
        || others <= MAX_OTHER_WORDS && (points || UNSPACED.iter().any(|word| lower.contains(word)))
        || others == 0 && (is_about_diagnostics || is_about_selection)
}

/// What looks like a path in `text`, each with the line that follows it in a stack trace or a compiler's
/// message.
fn mentions(text: &str) -> Vec<(&str, Option<u32>)> {
    let is_in_path = |it: char| it.is_alphanumeric() && !is_unspaced(it) || "./\\_-+$@".contains(it);
    let mention = |word| {
        let word: &str = word;
        let after = &text[word.as_ptr().addr() - text.as_ptr().addr() + word.len()..];
        let marks = [":line ", ":", "\", line ", " on line ", " line ", "(", "#L", ", line "];
        let line = marks.iter().find_map(|mark| {
            after.strip_prefix(mark)?.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
        });
        (word.trim_end_matches('.').trim_start_matches('@'), line)
    };
    let may_be_path = |word: &&str| word.trim_end_matches('.').contains(['.', '/']) || word.ends_with("file");
    text.split(|it| !is_in_path(it)).filter(may_be_path).map(mention).collect()
}

/// The parts of a path from any system, the last first.
fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".."))
}

/// How many parts at the end of `mention` are those of `path`. Zero if it is some other project's file.
fn fit(mention: &str, path: &str) -> usize {
    let shared = parts(mention).zip(parts(path)).take_while(|(a, b)| a == b).count();
    let is_whole = shared == parts(path).count();
    if is_whole || shared > 1 || shared == parts(mention).count() {
        2 * shared + usize::from(is_whole)
    } else {
        0
    }
}
