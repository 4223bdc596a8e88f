//! What is known of a project's files: their definitions, references and history.

pub mod cache;
pub mod deadline;
pub mod file;
pub mod git;
pub mod graph;
pub mod history;
pub mod languages;
pub mod manifests;
pub mod project;
pub mod prose;
pub mod role;
pub mod secrets;
pub mod symbols;
pub mod walk;
