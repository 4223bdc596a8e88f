//! What is known of a project's files: their definitions, where each word is used, and their history.
//!
//! `store` holds the [`Index`]. It takes a snapshot of the files (`scope`, `source`), and fills in
//! their outlines (`parsed`) and words (`words`) through a cached `layer` for each. The map reads it
//! through `project` and `graph`; the brief reads the snapshot itself.

pub mod access;
mod branch;
mod cache;
pub mod deadline;
pub mod entry;
pub mod file;
pub mod graph;
pub mod history;
pub mod labels;
pub mod languages;
mod layer;
pub mod manifests;
pub mod parsed;
pub mod project;
pub mod prose;
pub mod role;
pub mod scope;
pub mod secrets;
pub mod source;
pub mod store;
pub mod symbols;
pub mod syntax;
pub mod terms;
pub mod words;

pub use store::Index;
