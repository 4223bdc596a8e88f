//! Reads a request: its terms, and how each one was written.

use rustc_hash::{FxHashMap, FxHashSet};

use super::vocabulary;
use crate::index::terms::{Term, each_identifier, each_part, is_unspaced, term};

/// The ways in which a request can hold a term. The ranking weighs each on its own.
pub const CHANNELS: usize = 6;
/// Any word, those of the first line counting most.
pub const WORD: usize = 0;
const TITLE: usize = 1;
/// A whole name that is written as code: `quoted`, in_snake_case, called().
pub const CODE: usize = 2;
/// Words in a row that may be one name in the code, as "rate limit" may be `rateLimit`.
pub const JOINED: usize = 3;
/// The start of a long word, as code says `conn` for "connection".
const SHORTENED: usize = 4;
/// What comes before the colon in "router: keep the query".
const TOPIC: usize = 5;

/// Bounds the time of a search, however long the request is.
const MAX_TERMS: usize = 600;
/// People put the question before or after what they paste, so this much of each end is read first.
const END_BYTES: usize = 2000;
const MAX_TITLE: usize = 300;
const MAX_TOPIC: usize = 40;
/// The weight of a word below the first line, and of each repeat of it.
const BODY: f32 = 0.3;
const REPEAT: f32 = 0.08;
const MAX_BODY: f32 = 0.7;

pub struct Query<'a> {
    pub text: &'a str,
    /// Sorted.
    pub terms: Vec<Term>,
    /// For each term, its weight in each channel.
    pub weights: Vec<[f32; CHANNELS]>,
    /// Its identifiers and words as they are spelt, each once and in order, and whether it is written as code.
    pub names: Vec<(&'a str, bool)>,
    /// The pairs in `Type.member` and `module::name`.
    pub qualified: FxHashSet<(Term, Term)>,
    /// The terms of all its words, grammar included.
    said: FxHashSet<Term>,
}

#[derive(Default)]
struct Reader<'a> {
    weights: FxHashMap<Term, [f32; CHANNELS]>,
    names: Vec<(&'a str, bool)>,
    places: FxHashMap<&'a str, usize>,
    qualified: FxHashSet<(Term, Term)>,
    said: FxHashSet<Term>,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Title,
    Body,
    /// The bulk of a long paste, in which only code counts.
    Middle,
}

impl<'a> Query<'a> {
    pub fn new(text: &'a str) -> Self {
        let text = text.trim_start_matches('\u{feff}').trim();
        let boundary =
            |at: usize| (0..=at.min(text.len())).rfind(|at| text.is_char_boundary(*at)).unwrap_or(0);
        let gap = |at: usize| text[boundary(at)..].find(char::is_whitespace).filter(|more| *more < 100);
        let cut = |at: usize| boundary(at) + gap(at).unwrap_or(0);
        let title = text.find('\n').unwrap_or(text.len()).min(cut(MAX_TITLE));
        let head = cut(END_BYTES);
        let tail = cut(text.len().saturating_sub(END_BYTES)).max(head);

        let mut reader = Reader::default();
        reader.read(&text[..title], Part::Title);
        reader.read(&text[tail..], Part::Body);
        reader.read(&text[title..head], Part::Body);
        reader.read(&text[head..tail], Part::Middle);
        let mut weights: Vec<_> = reader.weights.into_iter().collect();
        weights.sort_unstable_by_key(|(term, _)| *term);
        let (terms, weights) = weights.into_iter().unzip();
        Self { text, terms, weights, names: reader.names, qualified: reader.qualified, said: reader.said }
    }

    /// Whether the request has one of `words`, which are separated by spaces, in any form.
    pub fn says(&self, words: &str) -> bool {
        words.split_ascii_whitespace().any(|word| self.said.contains(&term(word)))
    }

    pub fn says_about_code(&self) -> bool {
        self.said.iter().any(|word| vocabulary::is_about_code(*word))
    }

    pub fn place(&self, term: Term) -> Option<usize> {
        self.terms.binary_search(&term).ok()
    }
}

impl<'a> Reader<'a> {
    fn read(&mut self, text: &'a str, part: Part) {
        let topic_end = text.find(": ").filter(|end| part == Part::Title && *end <= MAX_TOPIC).unwrap_or(0);
        let (mut end, mut in_code) = (0, false);
        // The words just before this one, with nothing but a space or a hyphen between them.
        let mut run: Vec<&str> = Vec::new();
        each_identifier(text, |name| {
            let start = name.as_ptr().addr() - text.as_ptr().addr();
            let (before, after) = (text.get(end..start).unwrap_or(""), &text[start + name.len()..]);
            end = start + name.len();
            in_code ^= before.bytes().filter(|byte| *byte == b'`').count() % 2 == 1;
            let is_member = matches!(before, "." | "::" | "#" | "->" | ":") && !run.is_empty();
            let mut parts = 0;
            each_part(name, |part| parts += usize::from(!part.starts_with(|it: char| it.is_ascii_digit())));
            let is_called = after.starts_with('(') && end >= topic_end;
            let is_code = parts > 0 && (in_code || parts > 1 || is_member || is_called || name.contains('_'));
            if part == Part::Middle && (parts < 2 || self.weights.len() >= MAX_TERMS) {
                return;
            }
            if let Some(owner) = run.last().filter(|_| is_member) {
                self.qualified.insert((term(owner), term(name)));
            }
            if !matches!(before, " " | "-" | ".") || name.starts_with(is_unspaced) {
                run.clear();
            }
            run.push(name);
            self.said.insert(term(name));
            if part != Part::Middle {
                for joined in [2, 3].into_iter().filter_map(|count| run.get(run.len().checked_sub(count)?..))
                {
                    self.add(term(&joined.concat()), JOINED, part);
                }
            }
            if is_code || !vocabulary::is_grammar(name) {
                self.name(name, is_code, start < topic_end, part);
            }
        });
    }

    fn name(&mut self, name: &'a str, is_code: bool, is_topic: bool, part: Part) {
        let place = *self.places.entry(name).or_insert(self.names.len());
        match self.names.get_mut(place) {
            Some((_, as_code)) => *as_code |= is_code,
            None => self.names.push((name, is_code)),
        }
        if is_code && name.len() > 1 {
            self.add(term(name), CODE, part);
        }
        let mut words = Vec::new();
        each_part(name, |word| words.push(word));
        if words.len() > 1 {
            words.retain(|word| !vocabulary::is_grammar(word));
            words.push(name);
        }
        for word in words.into_iter().filter(|word| word.len() > 1 && (part != Part::Middle || *word == name))
        {
            self.add(term(word), WORD, part);
            if is_topic {
                self.add(term(word), TOPIC, part);
            }
            if part == Part::Title {
                self.add(term(word), TITLE, part);
                let starts =
                    (3..=6).filter(|length| length + 2 <= word.len()).filter_map(|it| word.get(..it));
                for start in starts.filter(|it| term(it) != term(word) && !vocabulary::is_grammar(it)) {
                    self.add(term(start), SHORTENED, part);
                }
            }
        }
    }

    fn add(&mut self, term: Term, channel: usize, part: Part) {
        let weight = &mut self.weights.entry(term).or_default()[channel];
        *weight = match part {
            Part::Title => 1.0,
            _ if *weight == 0.0 => BODY,
            _ if *weight >= 1.0 => (*weight + REPEAT).min(1.0 + MAX_BODY),
            _ => (*weight + REPEAT).min(MAX_BODY),
        };
    }
}
