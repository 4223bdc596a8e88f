//! The brief, through its public interface, on projects written for each test.

mod access;
mod conversation;
mod find;
mod names;
#[allow(dead_code)]
#[path = "../map/project.rs"]
mod project;
mod shop;
