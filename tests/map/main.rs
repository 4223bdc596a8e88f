//! The project map, through its public interface, on projects written for each test.

mod budget;
mod cache;
mod files;
mod focus;
mod graph;
mod languages;
mod manifests;
mod project;
mod secrets;
mod symbols;
#[cfg(unix)]
mod untrusted;
