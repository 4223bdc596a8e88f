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
//! | the API | `lease`, `recovery`, `strays` (lines that came back); for a review, `view` (files without F1's part) and `replace` |
//! | what goes where | `artifacts` (F1's own files), `pointers` (lines for agents), `hiding` (from git) |
//! | journaled changes | `transaction` (making them), `undo`, `rewrite` (changing a file in place) |
//! | the state folder | `store` (layout and locks), `journal` (the format) |
//! | text, with no I/O | `addition` (lines in and out), `scan`, `placement`, `markdown`, `wording` |
//!
//! Limits: a file of the user's above 1 MiB is left alone. Launches share a project only through the
//! same state folder. In `memory` mode, lines that a rename or a commit has carried off stay there.

mod addition;
mod artifacts;
#[cfg(test)]
mod faults;
mod hiding;
mod journal;
mod lease;
pub(crate) mod markdown;
mod placement;
mod pointers;
#[cfg(test)]
mod properties;
mod recovery;
mod replace;
mod rewrite;
mod scan;
mod store;
mod strays;
mod transaction;
mod undo;
pub(crate) mod view;
mod wording;

pub use crate::base::notice::Notice;
pub use artifacts::{Artifact, Mode};
pub use lease::{Lease, Prepared};
pub use pointers::{Import, Limit, Pointers, may_be_below};
pub use recovery::{Pending, pending, recover};
pub use replace::{Content, FileMode, Replacement, link, replace, settle_replacement};
pub use strays::sweep;
pub use undo::Cleanup;
