//! What every format is read into, and the pieces that the readers share.

use std::path::Path;

use serde_json::Value;

use crate::index::entry::{self, Entry};
use crate::index::file::{ancestors, join};
use crate::index::syntax::Alias;

#[derive(Default)]
pub struct Manifest {
    pub entry: usize,
    pub folder: String,
    /// The family of languages that it serves, if it serves one.
    pub family: &'static str,
    /// It makes its folder a package, and is not just a step of a build.
    pub is_package: bool,
    /// It only tunes a tool, and is not worth naming.
    pub is_settings: bool,
    /// Its format has a reader here, which made nothing of it.
    pub is_unreadable: bool,
    /// A package of the workspace or monorepo, below its root.
    pub is_member: bool,
    pub name: Option<String>,
    pub version: Option<String>,
    pub description: Option<String>,
    /// What comes before the name of a script on the command line.
    pub runner: &'static str,
    /// Each script's name, and what it runs where that is short to say.
    pub scripts: Vec<(String, String)>,
    pub dependencies: Vec<String>,
    pub dev_dependencies: Vec<String>,
    /// Paths from `folder`.
    pub entry_points: Vec<String>,
    pub aliases: Vec<Alias>,
    /// Patterns from `folder`; those that start with `!` exclude.
    pub(super) workspace: Vec<String>,
}

impl Manifest {
    /// For a tool that has the same commands in every project.
    pub(super) fn running<'a>(runner: &'static str, commands: impl IntoIterator<Item = &'a str>) -> Self {
        Self { runner, scripts: scripts(commands), ..Self::default() }
    }

    /// Takes the name, version and description from the keys that most formats use.
    pub(super) fn described_by(self, table: &Value) -> Self {
        let [name, version, description] = ["name", "version", "description"].map(|key| text(&table[key]));
        Self { name, version, description, ..self }
    }

    pub(super) fn add_dependency(&mut self, name: &str, is_for_development: bool) {
        (if is_for_development { &mut self.dev_dependencies } else { &mut self.dependencies })
            .push(name.into());
    }
}

/// A manifest to read.
pub struct Source<'a> {
    pub text: String,
    pub folder: &'a str,
    pub root: &'a Path,
    pub entries: &'a [Entry],
}

impl Source<'_> {
    pub fn has(&self, folder: &str, path: &str) -> bool {
        self.find(folder, path).is_some()
    }

    /// Whether there is a file called `name` beside the manifest or above it, as a lock file would be.
    pub fn sees(&self, name: &str) -> bool {
        ancestors(self.folder).any(|folder| self.has(folder, name))
    }

    /// The text of another file, which must be one of the project's.
    pub fn read(&self, folder: &str, path: &str) -> Option<String> {
        self.find(folder, path)?.file.read(self.root)
    }

    fn find(&self, folder: &str, path: &str) -> Option<&Entry> {
        self.entries.get(entry::find(self.entries, &join(folder, path)?)?)
    }
}

pub fn json(text: &str) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(text, &jsonc_parser::ParseOptions::default()).ok()
}

/// The first document, with every scalar as a string. An alias is not expanded, so it can't grow.
pub fn yaml(text: &str) -> Option<Value> {
    use yaml_rust2::parser::{Event, Parser};
    const MAX_DEPTH: usize = 32;

    let (mut parser, mut open) = (Parser::new_from_str(text), Vec::<Vec<Value>>::new());
    loop {
        let value = match parser.next_token().ok()?.0 {
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                (open.len() < MAX_DEPTH).then(|| open.push(Vec::new()))?;
                continue;
            }
            Event::SequenceEnd => Value::Array(open.pop()?),
            Event::MappingEnd => {
                let mut items = open.pop()?.into_iter();
                std::iter::from_fn(|| Some((self::text(&items.next()?).unwrap_or_default(), items.next()?)))
                    .collect()
            }
            Event::Scalar(text, ..) => Value::String(text),
            Event::Alias(_) | Event::StreamEnd => Value::Null,
            _ => continue,
        };
        match open.last_mut() {
            Some(items) => items.push(value),
            None => return Some(value),
        }
    }
}

pub fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty()).map(Into::into)
}

/// A string, or the strings in a list or a table.
pub fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().filter_map(text).collect(),
        Value::Object(table) => table.values().filter_map(text).collect(),
        other => text(other).into_iter().collect(),
    }
}

pub fn keys(value: &Value) -> Vec<String> {
    value.as_object().into_iter().flat_map(|table| table.keys().cloned()).collect()
}

pub fn scripts<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<(String, String)> {
    names.into_iter().map(|name| (name.into(), String::new())).collect()
}

/// Scripts from a table of names and what they run.
pub fn script_table(table: &Value) -> Vec<(String, String)> {
    let scripts = table.as_object().into_iter().flatten();
    scripts.map(|(name, body)| (name.clone(), texts(body).join(" && "))).collect()
}

/// For a manifest that is a program: the lines of `code` that don't start with `comment`.
pub fn uncommented(code: &str, comment: &str) -> String {
    code.split_inclusive('\n').filter(|line| !line.trim_start().starts_with(comment)).collect()
}

/// What follows each `mark` in `code`, unless the mark is the end of a longer word.
pub fn after<'a>(code: &'a str, mark: &'a str) -> impl Iterator<Item = &'a str> {
    let is_whole = move |at: &usize| {
        !mark.starts_with(char::is_alphabetic)
            || !code[..*at].ends_with(|c: char| c.is_alphanumeric() || c == '_')
    };
    code.match_indices(mark)
        .map(|(at, _)| at)
        .filter(is_whole)
        .map(move |at| code[at + mark.len()..].trim_start())
}

/// The string that `code` starts with, in single or triple double quotes.
pub fn string_at(code: &str) -> Option<String> {
    let quotes = if code.starts_with("\"\"\"") { "\"\"\"" } else { "\"" };
    let string = code.strip_prefix(quotes)?.split_once(quotes)?.0.trim();
    (!string.is_empty() && !string.contains("#{")).then(|| string.into())
}

/// The first string that follows `mark`.
pub fn string_after(code: &str, mark: &str) -> Option<String> {
    after(code, mark).find_map(string_at)
}

/// The name that `code` starts with.
pub fn word_at(code: &str) -> Option<&str> {
    code.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next().filter(|word| !word.is_empty())
}
