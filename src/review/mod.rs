//! Who changed what in a project, turn by turn, and the taking back of it: the core of `:F1 review`.
//!
//! A snapshot at each turn's start and end finds the files that differ from the last one. Each
//! difference is a step in the project's history, whose author is whoever was in a turn meanwhile.
//! All Neovims share that history, so they agree on who did what, and on what is accepted.
//!
//! A file's bytes are a blob of the current commit where they can be, so only changed and untracked
//! files are copied. Git is only asked to list and to print: it writes nothing and runs no filter.
//! Files are compared with files, so it doesn't matter what is committed, reset or checked out later.
//!
//! | layer | modules |
//! |---|---|
//! | the methods of [`Review`] | `turns`, `entries` (the list), `reject`, `sides` (the diff); `prune` |
//! | reading the history | `scope`, `changes` (files, renames), `comparison` (their parts), `blame` |
//! | taking a snapshot | `scan`, `capture`, `listing`, `blobs`, `files` |
//! | what is stored | `ledger`, `history`, `version`, `store` (the layout) |
//! | bytes as lines | `text` |
//!
//! Every method blocks, and its errors are finished sentences.

mod blame;
mod blobs;
mod capture;
mod changes;
mod comparison;
mod entries;
mod files;
mod history;
mod ledger;
mod listing;
mod prune;
mod reject;
mod scan;
mod scope;
mod sides;
mod store;
mod text;
mod turns;
mod version;
pub mod worktree;

use std::path::Path;
use std::sync::OnceLock;

use anyhow::Result;

pub use self::entries::{Entry, Shown, Summary};
use self::files::Files;
use self::history::History;
use self::ledger::Ledger;
pub use self::prune::{Limits, prune};
pub use self::reject::{Choice, Outcome};
pub use self::scope::Scope;
pub use self::sides::{Piece, Quote, Sides};
pub use self::turns::Agent;
pub use self::version::Name;
use crate::base::lock::Lock;
use crate::base::notice;
use crate::base::task::Cancel;
use crate::base::workers::{self, Priority};

/// A larger file is watched but not copied, so a change to it is listed and can't be rejected.
pub const MAX_FILE_BYTES: u64 = 32 << 20;
/// What one snapshot copies, smallest files first. The rest are treated as too large.
pub const MAX_COPIED_BYTES: u64 = 256 << 20;
/// A larger file is rejected whole, and listed without its hunks.
pub const MAX_DIFF_BYTES: u64 = 4 << 20;
/// A file with more is one entry, without a diff, whose cost in Neovim grows with their square.
pub const MAX_HUNKS: usize = 500;

/// One Neovim's way into one project's history. Once it is dropped, its open turns count as cut short.
pub struct Review {
    files: Files,
    presence: OnceLock<(u64, Lock)>,
}

impl Review {
    /// `state_dir` is the one that leases use: their journal says what is F1's.
    pub fn open(state_dir: &Path, root: &Path) -> Result<Self> {
        Ok(Self { files: Files::new(state_dir, root).map_err(notice::finish)?, presence: OnceLock::new() })
    }

    /// Runs `work` with the project locked, and saves what it has recorded unless it fails.
    fn changing<T: Send>(
        &self,
        cancel: &Cancel,
        work: impl FnOnce(&mut Ledger) -> Result<T> + Send,
    ) -> Result<T> {
        self.sharing(cancel, || {
            let mut ledger = Ledger::open(&self.files, cancel)?;
            let result = work(&mut ledger)?;
            ledger.save().map(|()| result)
        })
    }

    /// Runs `work` on the history as it was last saved, without waiting for a snapshot that is under way.
    fn reading<T: Send>(
        &self,
        cancel: &Cancel,
        work: impl FnOnce(&History) -> Result<T> + Send,
    ) -> Result<T> {
        let file = self.files.store.project(&self.files.root).join(store::HISTORY);
        self.sharing(cancel, || work(&store::load(&file)?.unwrap_or_default()))
    }

    fn sharing<T: Send>(&self, cancel: &Cancel, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let run = || {
            listing::repository(&self.files.root)?;
            let _lock = self.files.store.share(cancel)?;
            // Not at a low priority: an agent may be waiting for this.
            workers::run(Priority::Normal, work)?
        };
        run().map_err(notice::finish)
    }

    /// By this token the other Neovims can tell whether this one is alive.
    fn token(&self) -> Result<u64> {
        if let Some((token, _)) = self.presence.get() {
            return Ok(*token);
        }
        let announced = self.files.store.announce()?;
        Ok(self.presence.get_or_init(|| announced).0)
    }
}
