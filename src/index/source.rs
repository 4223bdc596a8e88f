//! The files of a project at one moment, each with what has been learnt of it.
//!
//! A file that hasn't changed is the same [`Source`] in the next snapshot, so it keeps all that.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rayon::prelude::*;

use super::access::is_credential;
use super::cache::Bytes;
use super::deadline::Deadline;
use super::file::{self, File, MAX_BYTES, read_text};
use super::labels::Labels;
use super::languages::Language;
use super::parsed;
use super::role::{self, Role, Roles};
use super::scope::Scope;
use super::symbols::Outline;
use super::words::Words;

/// A larger file that is not code is data, in which no request means to find anything.
const MAX_DATA_BYTES: u64 = 256 << 10;

pub struct Source {
    pub file: File,
    pub is_credential: bool,
    /// As far as its path tells.
    role: Role,
    pub(super) parsed: OnceLock<Bytes>,
    pub(super) words: OnceLock<Bytes>,
    labels: OnceLock<Labels>,
}

impl Source {
    /// A file's content can show that it is generated, or a script.
    pub fn role(&self) -> Role {
        match self.parsed.get().map(|bytes| parsed::unpack(bytes).0) {
            Some(summary) if summary.is_generated => Role::Generated,
            Some(_) if self.role == Role::Other && self.language().is_some() => {
                role::of_folder(self.file.folder())
            }
            Some(_) if self.language().is_none() => self.role.max(Role::Other),
            _ => self.role,
        }
    }

    pub fn role_by_path(&self) -> Role {
        self.role
    }

    pub fn language(&self) -> Option<&'static Language> {
        let parsed = self.parsed.get().map(|bytes| parsed::unpack(bytes).0.extension);
        Language::of_extension(parsed.unwrap_or_else(|| self.file.extension()))
    }

    /// Empty unless the file has been parsed.
    pub fn outline(&self) -> Outline<'_> {
        self.parsed.get().map(|bytes| parsed::outline(bytes)).unwrap_or_default()
    }

    pub fn words(&self) -> Option<Words<'_>> {
        Words::unpack(self.words.get()?)
    }

    /// Ask only once the project has been parsed.
    pub fn labels(&self) -> &Labels {
        let outline = || if self.is_worth_parsing() { self.outline() } else { Outline::default() };
        self.labels.get_or_init(|| Labels::new(&self.file, &outline()))
    }

    pub fn is_readable(&self) -> bool {
        !self.is_credential && (1..=MAX_BYTES).contains(&self.file.size)
    }

    pub(super) fn has_grammar(&self) -> bool {
        self.is_readable() && self.language().is_some_and(|language| language.syntax.is_some())
    }

    /// Tests and other people's code are parsed only when a request leads to them.
    pub fn is_worth_parsing(&self) -> bool {
        let may_be_script = self.role == Role::Other && !self.file.name().contains('.') && self.is_readable();
        let has_syntax = Language::of_extension(self.file.extension()).is_some_and(|it| it.syntax.is_some());
        self.role <= Role::Aside && has_syntax && self.is_readable() || may_be_script
    }

    pub fn is_worth_searching(&self) -> bool {
        let is_data = self.role >= Role::Other && self.file.size > MAX_DATA_BYTES;
        self.role <= Role::Test
            && self.is_readable()
            && !(is_data && Language::of_extension(self.file.extension()).is_none())
    }
}

pub struct Snapshot {
    pub scope: Arc<Scope>,
    /// Sorted by path.
    pub sources: Vec<Arc<Source>>,
    /// The text of `.gitattributes`, on which the roles depend.
    attributes: String,
}

impl Snapshot {
    /// Looks at every file under the canonical `root`, and keeps what `old` knows of those that are unchanged.
    pub fn take(root: &Path, ignore_dirs: &[String], old: Option<&Self>, deadline: &Deadline) -> Self {
        let scope = old.map(|old| old.scope.clone()).filter(|scope| scope.still_holds());
        let scope = scope.unwrap_or_else(|| Arc::new(Scope::list(root, ignore_dirs, deadline)));
        let attributes = read_text(&root.join(".gitattributes")).unwrap_or_default();
        let old = old.filter(|old| old.attributes == attributes).map_or(&[][..], |old| &old.sources);

        // Both lists are sorted, so a path is usually right after the last one that was found.
        let look = |next: &mut usize, path: &std::path::PathBuf| {
            let metadata = file::metadata(root, path)?;
            let order = |source: &Arc<Source>| source.file.native.as_os_str().cmp(path.as_os_str());
            let is_next = old.get(*next).is_some_and(|source| order(source).is_eq());
            let place = if is_next { Ok(*next) } else { old.binary_search_by(order) };
            *next = place.map_or(*next, |place| place + 1);
            let stamp = file::stamp(&metadata, Duration::ZERO);
            let same =
                place.ok().map(|place| &old[place]).filter(|it| stamp.is_some() && it.file.stamp == stamp);
            Some(same.cloned().ok_or_else(|| File::new(path, &metadata)))
        };
        let looked = scope.paths.par_iter().map_init(|| 0, look).flatten();
        let (mut sources, changed): (Vec<_>, Vec<_>) = looked.partition_map(|it| match it {
            Ok(source) => rayon::iter::Either::Left(source),
            Err(file) => rayon::iter::Either::Right(file),
        });

        if !changed.is_empty() {
            let roles = Roles::new(&attributes).of_all(&changed);
            sources.par_extend(changed.into_par_iter().zip(roles).map(|(file, role)| {
                let is_credential = is_credential(&file);
                Arc::new(Source {
                    file,
                    is_credential,
                    role,
                    parsed: OnceLock::new(),
                    words: OnceLock::new(),
                    labels: OnceLock::new(),
                })
            }));
            sources.sort_by(|a, b| a.file.path.cmp(&b.file.path));
        }
        Self { scope, sources, attributes }
    }

    /// The place of the file at `path` in `sources`.
    pub fn find(&self, path: &str) -> Option<usize> {
        self.sources.binary_search_by(|source| source.file.path.as_str().cmp(path)).ok()
    }
}
