//! A file as the map sees it.

use super::file::File;
use super::languages::Language;
use super::parsed::Parsed;
use super::role::Role;
use super::source::Source;
use super::syntax::Syntax;

pub struct Entry {
    pub file: File,
    pub role: Role,
    pub language: Option<&'static Language>,
    pub churn: f32,
    pub parsed: Option<Parsed>,
}

impl Entry {
    pub(super) fn new(source: &Source, churn: f32) -> Self {
        // What a brief happened to parse must not change the map.
        let parsed = source.parsed.get().filter(|_| source.is_worth_parsing()).cloned().map(Parsed);
        let (role, language) = match parsed {
            Some(_) => (source.role(), source.language()),
            None => (source.role_by_path(), Language::of_extension(source.file.extension())),
        };
        Self { file: source.file.clone(), role, language, churn, parsed }
    }

    pub fn syntax(&self) -> Option<&'static Syntax> {
        self.language?.syntax.as_ref()
    }

    /// Whether this is the project's own code, tests apart.
    pub fn is_code(&self) -> bool {
        self.role <= Role::Aside
    }
}

/// The place of the file at `path` in `entries`, which are sorted by path.
pub fn find(entries: &[Entry], path: &str) -> Option<usize> {
    entries.binary_search_by(|entry| entry.file.path.as_str().cmp(path)).ok()
}
