//! Points an agent at `.f1/`, through the instruction files that it reads by itself.
//!
//! Some agents read only the first file of a list, so a file that F1 makes could hide one of the
//! user's: from this agent, or from another in the same project. Adding to a file that the user
//! has hides nothing, so that is preferred wherever a new file could.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::placement;
use super::project::Project;
use super::undo::is_blank;
use crate::base::notice;
use crate::base::safe::{self, MAX_TEXT_BYTES};

const HUB: &str = "AGENTS.md";

/// How one agent finds its instructions.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Pointers {
    /// The agent reads the first of these that exists. Empty for no block.
    pub reads: Vec<String>,
    pub import: Option<Import>,
    /// What the user's other agents read only for as long as there is no AGENTS.md.
    pub fallbacks: Vec<String>,
}

/// Lines `@target` at the top of `file`.
#[derive(Clone, Debug, Deserialize)]
pub struct Import {
    pub file: String,
    pub targets: Vec<String>,
}

impl Project {
    pub fn point(&mut self, pointers: &Pointers) -> Result<()> {
        self.uncover_users_file(&pointers.reads)?;
        let mut has_block = None;
        if let Some(home) = self.block_home(pointers)
            && self.optional(|project| project.add_lines(home.as_ref(), placement::block))?
        {
            has_block = Some(home);
        }

        let Some(Import { file, targets }) = &pointers.import else { return Ok(()) };
        // Each goes on top, so the last goes first.
        for target in targets.iter().rev() {
            let name = target.trim_start_matches("./");
            let lacks_block = pointers.reads.iter().any(|read| read == name) && has_block != Some(name);
            if !lacks_block && !self.is_same_file(file, name) {
                let place = |text: &[u8]| placement::import(text, target);
                self.optional(|project| project.add_lines(file.as_ref(), place))?;
            }
        }
        Ok(())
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

    fn block_home<'a>(&mut self, pointers: &'a Pointers) -> Option<&'a str> {
        let reads = pointers.reads.iter().map(String::as_str);
        let hub_would_hide = self.journal.reserved.iter().any(|name| name == HUB)
            || pointers.fallbacks.iter().any(|name| self.user_has(name.as_ref()));
        // Then a file that would only import the block holds it.
        let importer = pointers.import.as_ref().filter(|_| hub_would_hide).filter(|import| {
            import
                .targets
                .iter()
                .any(|target| reads.clone().any(|read| read == target.trim_start_matches("./")))
        });
        let mut candidates = reads.clone().chain(importer.map(|import| import.file.as_str()));
        if let Some(theirs) = candidates.find(|name| self.user_has(name.as_ref())) {
            return Some(theirs);
        }

        let free = reads.filter(|name| !self.journal.reserved.iter().any(|reserved| reserved == name));
        // One that F1 has made already is what the agent will read.
        let home = free.clone().find(|name| self.root().join(name).exists());
        let home = home.or_else(|| free.min_by_key(|&name| (name == HUB) == hub_would_hide));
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
        let Ok(real) = safe::resolve(self.root(), name).map(|path| self.root().join(path)) else {
            return full.exists();
        };
        let made = self.journal.insertions().into_iter().find(|made| made.created && made.path == real);
        let rest = made.and_then(|made| made.strip(&safe::read(&real, MAX_TEXT_BYTES).ok()??));
        full.exists() && !rest.is_some_and(|rest| is_blank(&rest))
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
