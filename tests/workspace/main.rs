//! The Rust core's dealings with a project, through its public API and on real files. The tests
//! that need to get inside are `faults` and `properties` in `src/workspace/`.

mod branches;
mod config;
mod edits;
#[cfg(target_os = "linux")]
mod full_disk;
mod git;
mod journal;
mod launch;
#[cfg(unix)]
mod links_and_modes;
mod processes;
mod saved_forms;
mod support;
mod tree;
#[cfg(unix)]
mod untrusted;
