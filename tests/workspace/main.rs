//! The Rust core's dealings with a project, through its public API and on real files.

mod checkpoint;
mod edits;
mod launch;
mod support;
mod tree;
