//! Points an agent at `.f1/`, through the instruction files that it reads by itself.
//!
//! Some agents read only the first file of a list, so a file that F1 makes could hide one of the
//! user's: from this agent, or from another in the same project. Adding to a file that the user
//! has hides nothing, so F1 makes no file where the user has one. Unless the user has asked for
//! the lines in their own files, it changes no file that git would commit either.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::journal::Kind;
use super::transaction::Transaction;
use super::undo::is_blank;
use super::{placement, wording};
use crate::base::git::Git;
use crate::base::notice;
use crate::base::safe::{self, MAX_TEXT_BYTES};

/// The file that most agents read.
const COMMON: &str = "AGENTS.md";
/// About 5 ms of listing, which a launch can afford before its agent starts.
const SEARCH_LIMIT: usize = 2000;

/// How one agent finds its instructions.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Pointers {
    /// The agent reads the first of these that exists. Empty for no block.
    pub reads: Vec<String>,
    pub import: Option<Import>,
    /// What the user's other agents read only for as long as there is no AGENTS.md.
    pub fallbacks: Vec<String>,
    /// Those of this agent and of the user's others.
    pub limits: Vec<Limit>,
}

/// Lines `@target` at the top of `file`.
#[derive(Clone, Debug, Deserialize)]
pub struct Import {
    pub file: String,
    pub targets: Vec<String>,
}

/// An agent reads the first of `reads` in each folder from the repository's top down to its own, and
/// drops what comes after `bytes` in all.
#[derive(Clone, Debug, Deserialize)]
pub struct Limit {
    pub reads: Vec<String>,
    pub bytes: u64,
}

/// Whether a file `name` may be in a folder below `root`. In a large project the answer is yes.
pub fn may_be_below(root: &Path, name: &str) -> bool {
    let entries = walkdir::WalkDir::new(root).into_iter().filter_entry(|entry| entry.file_name() != ".git");
    entries.flatten().enumerate().any(|(count, entry)| {
        count == SEARCH_LIMIT || (entry.depth() > 1 && entry.file_name().eq_ignore_ascii_case(name))
    })
}

impl Transaction {
    /// Returns whether the agent's files now lead to `.f1/`. Git may see the lines if `visibly`.
    pub fn point(&mut self, pointers: &Pointers, visibly: bool) -> Result<bool> {
        self.uncover_users_file(&pointers.reads)?;
        let git = Git::real_at(self.root());
        let is_free = |this: &Self, name: &str| visibly || git.is_none() || !this.user_has(name.as_ref());
        let home = self.block_home(pointers);
        let writable_home = home.filter(|home| is_free(self, home) && self.has_room(home, &pointers.limits));
        let needs_block =
            |target: &str| pointers.reads.iter().any(|read| read == target.trim_start_matches("./"));
        let importer = pointers.import.as_ref().filter(|import| {
            is_free(self, &import.file)
                && (writable_home.is_some() || !import.targets.iter().any(|target| needs_block(target)))
        });

        let mut writable: Vec<&str> =
            writable_home.into_iter().chain(importer.map(|import| &*import.file)).collect();
        writable.dedup();
        // Visible lines last for a whole session, and hiding their file would hide edits to it too.
        if let Some(git) = git.as_ref().filter(|_| !visibly) {
            let new: Vec<_> = writable.iter().copied().filter(|name| self.would_make(name)).collect();
            let hidden = self.hide_in_root(git, &new);
            writable.retain(|name| hidden.contains(name));
        }

        let block_in = match home {
            Some(home) if self.ensure_lines(home, writable.contains(&home), placement::block)? => Some(home),
            _ => None,
        };
        let Some(Import { file, targets }) = &pointers.import else { return Ok(block_in.is_some()) };
        let mut pointed = true;
        // Each goes on top, so the last goes first.
        for target in targets.iter().rev() {
            let name = target.trim_start_matches("./");
            pointed &= if needs_block(name) && block_in != Some(name) {
                block_in == Some(file)
            } else {
                self.is_same_file(file, name)
                    || self.ensure_lines(file, writable.contains(&&**file), |text| {
                        placement::import(text, target)
                    })?
            };
        }
        Ok(pointed)
    }

    /// Adds the lines that `place` asks for if `writable`. Returns whether the file has them.
    fn ensure_lines(
        &mut self,
        name: &str,
        writable: bool,
        place: impl Fn(&[u8]) -> Option<placement::Placement>,
    ) -> Result<bool> {
        if writable {
            return self.optional(|this| this.add_lines(name.as_ref(), place));
        }
        let text = safe::resolve(self.root(), name.as_ref())
            .and_then(|path| safe::read(&self.root().join(path), MAX_TEXT_BYTES));
        Ok(text.is_ok_and(|text| text.is_some_and(|text| place(&text).is_none())))
    }

    /// Whether `name` is missing, or is a file that F1 has made. A link of the user's is neither.
    fn would_make(&self, name: &str) -> bool {
        safe::is_plain(name.as_ref()) && !self.user_has(name.as_ref()) && !self.root().join(name).is_symlink()
    }

    /// Whether the block can go into `name` without pushing the user's text past an agent's limit.
    fn has_room(&self, name: &str, limits: &[Limit]) -> bool {
        let block: usize = wording::block().iter().map(|line| line.len() + "\r\n".len()).sum();
        let counts =
            |limit: &&Limit| limit.reads.iter().any(|read| read == name || self.is_same_file(read, name));
        limits.iter().filter(counts).all(|limit| {
            let size = |folder: &Path| limit.reads.iter().find_map(|read| folder.join(read).metadata().ok());
            let used: u64 = self.folders_up_to_top().filter_map(size).map(|file| file.len()).sum();
            used + block as u64 <= limit.bytes
        })
    }

    /// The root and the folders above it, as far as agents look: to the repository's top, if any.
    fn folders_up_to_top(&self) -> impl Iterator<Item = &Path> {
        let git = Git::real_at(self.root());
        self.root()
            .ancestors()
            .take_while(move |folder| git.as_ref().is_none_or(|git| folder.starts_with(git.top())))
    }

    /// Keeps the names that this agent would read in place of the user's file free of F1's files.
    fn uncover_users_file(&mut self, reads: &[String]) -> Result<()> {
        let Some(theirs) = reads.iter().position(|name| self.user_has(name.as_ref())) else { return Ok(()) };
        for name in &reads[..theirs] {
            self.undo_path(name.as_ref())?;
            if !self.journal.reserved.contains(name) {
                self.journal.reserved.push(name.clone());
                self.save()?;
            }
        }
        Ok(())
    }

    /// The file in which the agent would find the block, and which would hide none of the user's.
    fn block_home<'a>(&mut self, pointers: &'a Pointers) -> Option<&'a str> {
        let reads = pointers.reads.iter().map(String::as_str);
        let is_above = |name: &str| self.folders_up_to_top().skip(1).any(|folder| folder.join(name).exists());
        let common_would_hide = self.journal.reserved.iter().any(|name| name == COMMON)
            || pointers
                .fallbacks
                .iter()
                .any(|name| self.user_has(name.as_ref()) || (is_above(name) && !is_above(COMMON)));
        // Then a file that would only import the block holds it.
        let importer = pointers.import.as_ref().filter(|_| common_would_hide).filter(|import| {
            import
                .targets
                .iter()
                .any(|target| reads.clone().any(|read| read == target.trim_start_matches("./")))
        });
        let mut candidates = reads.clone().chain(importer.map(|import| import.file.as_str()));
        if let Some(theirs) = candidates.find(|name| self.user_has(name.as_ref())) {
            return Some(theirs);
        }
        // An agent with fallbacks takes the first name that is in any folder, so a new file could hide one above.
        if common_would_hide && reads.clone().skip_while(|&name| name != COMMON).any(is_above) {
            return None;
        }

        let free = reads.filter(|name| !self.journal.reserved.iter().any(|reserved| reserved == name));
        // One that F1 has made already is what the agent will read.
        let home = free.clone().find(|name| self.root().join(name).exists());
        let home = home.or_else(|| free.min_by_key(|&name| (name == COMMON) == common_would_hide));
        if let (None, Some(name)) = (home, pointers.reads.first()) {
            self.notices.push(notice::printable(&format!(
                "A new {name} would hide your own instructions from another running agent, so F1 made none."
            )));
        }
        home
    }

    /// Whether there is a file `name` with more in it than F1 put there.
    pub fn user_has(&self, name: &Path) -> bool {
        let full = self.root().join(name);
        let Ok(path) = safe::resolve(self.root(), name) else { return full.exists() };
        let real = self.root().join(&path);
        let read = || safe::read(&real, MAX_TEXT_BYTES).ok().flatten();
        if let Some(Kind::File { pristine: None, written, .. }) = self.change_at(&path) {
            return full.exists() && !read().is_some_and(|text| written.iter().any(|own| own.0 == text));
        }
        let made = self.journal.insertions().into_iter().find(|made| made.created && made.path == real);
        full.exists() && !made.and_then(|made| made.strip(&read()?)).is_some_and(|rest| is_blank(&rest))
    }

    fn is_same_file(&self, one: &str, other: &str) -> bool {
        let [one, other] = [one, other].map(|name| {
            let real = self.root().join(safe::resolve(self.root(), name.as_ref()).ok()?);
            // The comparison opens them, which would hang on a FIFO.
            real.is_file().then_some(real)
        });
        one.zip(other).is_some_and(|(one, other)| same_file::is_same_file(one, other).unwrap_or(false))
    }
}
