//! Gathers everything that the map says about the project's files.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::Result;
use rayon::prelude::*;

use super::cache::Cache;
use super::deadline::{Deadline, Step};
use super::file::{File, MAX_BYTES};
use super::history::{self, Churn};
use super::languages::Language;
use super::manifests::{self, Manifest};
use super::role::{self, Role, Roles};
use super::symbols::{self, Parsed, Reader};
use super::walk;
use crate::base::workers::{self, Priority};
use crate::map::{Request, rank};

/// F1 adds to these, or creates them, while a map may be building. Agents read them unasked.
const INSTRUCTION_FILES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];

/// About a tenth of a second of parsing.
const LONG_PARSE_BYTES: u64 = 1 << 20;

pub struct Project {
    pub root: PathBuf,
    /// Sorted by path. Elsewhere a file is known by its place here.
    pub entries: Vec<Entry>,
    /// The shallowest first.
    pub manifests: Vec<Manifest>,
}

pub struct Entry {
    pub file: File,
    pub role: Role,
    pub language: Option<&'static Language>,
    pub churn: f32,
    pub parsed: Option<Parsed>,
}

impl Project {
    /// `root` is canonical.
    pub fn scan(root: PathBuf, request: &Request, deadline: &Deadline) -> Result<Self> {
        let (mut entries, cache, position) = thread::scope(|scope| {
            let position = scope.spawn(|| history::position(&root, deadline));
            let cache = scope.spawn(|| Cache::open(&request.cache_dir, &root, deadline));
            let entries = list(&root, &request.ignore_dirs, deadline);
            (entries, joined(cache), joined(position))
        });
        let manifests = manifests::read(&root, &entries, deadline);

        thread::scope(|scope| {
            let churn =
                || position.map_or_else(Churn::default, |at| history::churn(&root, &at, &cache, deadline));
            let churn = scope.spawn(churn);
            let churn = LazyCell::new(|| joined(churn));
            let add_churn = |entries: &mut [Entry]| {
                for entry in entries {
                    entry.churn = churn.get(&entry.file.path).copied().unwrap_or_default();
                }
            };
            // The history says what to parse first, which matters only if time may run out.
            if request.patience.is_some() {
                add_churn(&mut entries);
            }
            parse(&root, &mut entries, &cache, deadline).map(|()| add_churn(&mut entries))
        })?;
        let has_time = deadline.left(Step::History).is_none_or(|left| !left.is_zero());
        // A map that can't be cached is still a map.
        let _ = cache.close(has_time && !deadline.missed());
        Ok(Self { root, entries, manifests })
    }

    pub fn find(&self, path: &str) -> Option<usize> {
        find(&self.entries, path)
    }
}

pub fn find(entries: &[Entry], path: &str) -> Option<usize> {
    entries.binary_search_by(|entry| entry.file.path.as_str().cmp(path)).ok()
}

impl Entry {
    /// Whether this is the project's own code, tests apart.
    pub fn is_code(&self) -> bool {
        self.role <= Role::Aside
    }

    fn is_worth_parsing(&self) -> bool {
        let has_grammar = self.is_code() && self.language.is_some_and(|language| language.syntax.is_some());
        let may_be_script = self.role == Role::Other && !self.file.name().contains('.');
        (has_grammar || may_be_script) && (1..=MAX_BYTES).contains(&self.file.size)
    }

    fn learn(&mut self, parsed: Option<Parsed>) {
        let Some(summary) = parsed.as_ref().map(Parsed::summary) else { return };
        self.language = Language::of_extension(summary.extension);
        if summary.is_generated {
            self.role = Role::Generated;
        } else if self.role == Role::Other && self.language.is_some() {
            self.role = role::of_folder(self.file.folder());
        }
        self.parsed = parsed;
    }
}

fn list(root: &Path, ignore_dirs: &[String], deadline: &Deadline) -> Vec<Entry> {
    let mut files = walk::walk(root, ignore_dirs, deadline);
    // `.tmp` starts the name of an atomic write in progress.
    files.retain(|file| !INSTRUCTION_FILES.contains(&file.path.as_str()) && !file.name().starts_with(".tmp"));
    let roles = Roles::new(root).of_all(&files);
    let entry = |(file, role): (File, Role)| {
        let language = Language::of_extension(file.extension());
        Entry { file, role, language, churn: 0.0, parsed: None }
    };
    files.into_iter().zip(roles).map(entry).collect()
}

fn parse(root: &Path, entries: &mut [Entry], cache: &Cache, deadline: &Deadline) -> Result<()> {
    let mut unknown = Vec::new();
    for entry in entries.iter_mut().filter(|entry| entry.is_worth_parsing()) {
        match symbols::recall(&entry.file, cache) {
            None => unknown.push((rank::first_guess(entry), entry)),
            known => entry.learn(known),
        }
    }
    // A bridge hands the files out in this order, where a parallel slice would start at its middle too.
    unknown.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let is_long = unknown.iter().map(|(_, entry)| entry.file.size).sum::<u64>() > LONG_PARSE_BYTES;
    let in_time = unknown.into_iter().take_while(|_| !deadline.passed(Step::Parse));
    let reader = || Reader::new(root, cache, deadline);
    workers::run(if is_long { Priority::Low } else { Priority::Normal }, || {
        in_time
            .par_bridge()
            .for_each_init(reader, |reader, (_, entry)| entry.learn(reader.read(&entry.file)));
    })
}

fn joined<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
