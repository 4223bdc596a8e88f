//! Every write into a project, its journal, and its undoing.
//!
//! The promise: after cleanup the project has the same entries, bytes, modes, owners, links and
//! modification times of files as before, plus whatever anyone else changed meanwhile.
//!
//! ```text
//! let lease = Lease::acquire(state_dir, root)?;   // one launch's hold on the project
//! lease.prepare(mode, &pointers)?;                // .f1/, the block, the import
//! lease.write(Artifact::Map, &map)?;
//! lease.release();                                // the last holder undoes everything
//! ```
//!
//! [`recover`] undoes the work of launches that died, and [`pending`] lists what is in place.
//! Every function blocks. Errors and notices are finished one-line sentences.
//!
//! | layer | modules |
//! |---|---|
//! | the API | `lease`, `recovery`; for a review, `view` (files without F1's part) and `replace` |
//! | what goes where | `artifacts` (F1's own files), `pointers` (lines in the user's files) |
//! | journaled changes | `project` (making them), `undo`, `rewrite` (changing a file in place) |
//! | the state folder | `store` (layout and locks), `journal` (the format) |
//! | text, with no I/O | `addition` (lines in and out), `placement`, `markdown`, `wording` |
//! | the disk | `guard` (what may be touched), `disk` (the steps that write), `git` |
//!
//! Limits: a file of the user's above [`safe::MAX_TEXT_BYTES`] is left alone. Launches share a
//! project only through the same state folder: with two, each takes the other's files for the
//! user's, and some may be left behind. Lines that were carried off to another file, by a
//! rename, a commit or a stash, are out of reach.

mod addition;
mod artifacts;
#[cfg(test)]
mod faults;
mod journal;
mod lease;
pub(crate) mod markdown;
mod placement;
mod pointers;
mod project;
#[cfg(test)]
mod properties;
mod recovery;
mod replace;
mod rewrite;
mod store;
mod undo;
pub(crate) mod view;
mod wording;

pub use crate::base::notice::Notice;
pub use artifacts::{Artifact, Mode};
pub use lease::{Lease, Prepared};
pub use pointers::{Import, Pointers};
pub use recovery::{Pending, pending, recover};
pub use replace::{Content, FileMode, Replacement, replace, settle_replacement};
pub use undo::Cleanup;
