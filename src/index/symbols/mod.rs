//! Reads the definitions, imports and references of a source file.

pub mod describe;
mod outliner;

pub use outliner::Outliner;

pub use super::syntax::{Import, Kind, Outline, Symbol};
