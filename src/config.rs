//! The JSON layers of the settings. Highest wins: `F1_MODE`, the nearest `.f1/config.json`
//! upwards, the user's own file, and what the caller passes in (`setup()` over the defaults).
//!
//! A project's file comes from strangers, so no key names a command, a variable or a file. A bad
//! value costs one warning and that value: a launch never fails for its settings.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::Result;
use jsonc_parser::ast::{ObjectProp, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde::de::value::{Error as NameError, StrDeserializer};
use serde::{Deserialize, Serialize};

use crate::base::notice::{self, Notice};
use crate::base::safe;
pub use crate::workspace::Mode;

pub const MAP_TOKENS: RangeInclusive<usize> = 200..=100_000;
pub const MAX_FILE_BYTES: u64 = 64 * 1024;

const PROJECT_FILE: &str = ".f1/config.json";
const MODES: &str = "smart, memory, direct or off";
/// A file of nothing but mistakes must not fill the screen.
const MAX_WARNINGS_PER_FILE: usize = 10;

impl Mode {
    fn named(name: &str) -> Option<Self> {
        Self::deserialize(StrDeserializer::<NameError>::new(&name.trim().to_lowercase())).ok()
    }
}

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Settings {
    pub mode: Mode,
    /// Added to the map's own list. Layers merge: none takes a name away.
    pub ignore_dirs: Vec<String>,
    pub map_tokens: usize,
    pub graphify: bool,
}

/// Lays the files and `env_mode` over `base`. Returns the settings and the warnings.
pub fn resolve(
    start_dir: &Path,
    project_root: &Path,
    user_file: Option<&Path>,
    env_mode: Option<&str>,
    base: Settings,
) -> (Settings, Vec<Notice>) {
    let mut cascade = Cascade { settings: base, warnings: Vec::new() };

    if let Some(file) = user_file.filter(|file| safe::is_present(file)) {
        // Dotfile managers make this file a link, and it is the user's own.
        let real = dunce::canonicalize(file).map_err(|error| safe::unreadable(file, &error));
        cascade.apply_file(file, real.and_then(|real| safe::read(&real, MAX_FILE_BYTES)));
    }
    if let Some(folder) = start_dir.ancestors().find(|folder| safe::is_present(&folder.join(PROJECT_FILE))) {
        cascade.apply_file(&folder.join(PROJECT_FILE), read_project_file(folder, project_root));
    }
    if let Some(name) = env_mode.filter(|name| !name.trim().is_empty()) {
        match Mode::named(name) {
            Some(mode) => cascade.settings.mode = mode,
            None => cascade.warn(format!("F1_MODE must be {MODES}, not \"{name}\", so it is ignored.")),
        }
    }
    (cascade.settings, cascade.warnings)
}

/// A link may lead anywhere in the project. Above the project, it must stay in `folder`.
fn read_project_file(folder: &Path, project_root: &Path) -> Result<Option<Vec<u8>>> {
    let (folder, root) = (dunce::canonicalize(folder)?, dunce::canonicalize(project_root)?);
    let bound = if root.starts_with(&folder) { &folder } else { &root };
    let real = safe::resolve(bound, &folder.join(PROJECT_FILE))?;
    safe::read(&bound.join(real), MAX_FILE_BYTES)
}

struct Cascade {
    settings: Settings,
    warnings: Vec<Notice>,
}

/// What is wrong in a file, and at which byte.
struct Mistake {
    at: usize,
    cause: String,
}

impl Cascade {
    fn warn(&mut self, sentence: String) {
        self.warnings.push(notice::printable(&sentence));
    }

    fn apply_file(&mut self, file: &Path, content: Result<Option<Vec<u8>>>) {
        let bytes = match content {
            Ok(bytes) => bytes.unwrap_or_default(),
            Err(error) => return self.warn(format!("{error:#}, so its settings are ignored.")),
        };
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        for Mistake { at, cause } in self.apply_json(&text).into_iter().take(MAX_WARNINGS_PER_FILE) {
            let line = text[..at].matches('\n').count() + 1;
            let column = text[..at].chars().rev().take_while(|&c| c != '\n').count() + 1;
            self.warn(format!("{}:{line}:{column}: {cause}.", file.display()));
        }
    }

    fn apply_json(&mut self, text: &str) -> Vec<Mistake> {
        let whole_file = |at, cause| vec![Mistake { at, cause: format!("{cause}, so the file is ignored") }];
        let parsed = parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
        match parsed.map(|parsed| parsed.value) {
            Ok(None) => Vec::new(),
            Ok(Some(Value::Object(object))) => {
                object.properties.iter().filter_map(|property| self.apply_key(property, text).err()).collect()
            }
            Ok(Some(other)) => whole_file(other.start(), "the settings must be inside { }".to_owned()),
            Err(error) => whole_file(error.range().start, format!("not valid JSON ({})", error.kind())),
        }
    }

    fn apply_key(&mut self, property: &ObjectProp, text: &str) -> Result<(), Mistake> {
        let (key, value) = (property.name.as_str(), &property.value);
        let must_be = |expected: &str| Mistake {
            at: value.start(),
            cause: format!("{key} must be {expected}, not {}, so it is ignored", excerpt(value.text(text))),
        };
        let settings = &mut self.settings;
        match key {
            "mode" => {
                let mode = value.as_string_lit().and_then(|name| Mode::named(&name.value));
                settings.mode = mode.ok_or_else(|| must_be(MODES))?;
            }
            "ignoreDirs" => {
                for name in strings(value).ok_or_else(|| must_be("a list of folder names"))? {
                    if !settings.ignore_dirs.contains(&name) {
                        settings.ignore_dirs.push(name);
                    }
                }
            }
            "mapTokens" => {
                let range = format!("a whole number from {} to {}", MAP_TOKENS.start(), MAP_TOKENS.end());
                let tokens = whole_number(value).filter(|tokens| MAP_TOKENS.contains(tokens));
                settings.map_tokens = tokens.ok_or_else(|| must_be(&range))?;
            }
            "graphify" => {
                settings.graphify = value.as_boolean_lit().ok_or_else(|| must_be("true or false"))?.value;
            }
            // Editors add this one.
            "$schema" => {}
            _ => {
                let known = "mode, ignoreDirs, mapTokens or graphify";
                let cause = format!("the key \"{}\" is not {known}, so it is ignored", excerpt(key));
                return Err(Mistake { at: property.start(), cause });
            }
        }
        Ok(())
    }
}

fn strings(value: &Value) -> Option<Vec<String>> {
    value.as_array()?.elements.iter().map(|item| Some(item.as_string_lit()?.value.to_string())).collect()
}

/// JSON has one kind of number: `4000.0` and `4e3` are 4000.
fn whole_number(value: &Value) -> Option<usize> {
    let number: f64 = value.as_number_lit()?.value.parse().ok()?;
    (number.fract() == 0.0).then_some(number as usize)
}

/// Enough of a value to recognise it, on one line.
fn excerpt(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(40) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line,
    }
}
