//! What any program needs: safe reads, atomic writes, git, processes and tasks. It knows nothing of F1.

pub mod diff;
pub mod disk;
#[cfg(test)]
pub mod faults;
pub mod git;
pub mod heap;
pub mod listing;
pub mod lock;
pub mod names;
pub mod notice;
pub mod paths;
pub mod process;
pub mod safe;
pub mod task;
pub mod tty;
pub mod workers;
