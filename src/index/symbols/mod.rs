//! Reads the definitions, imports and references of a source file.

mod definition;
pub mod describe;
mod extract;
mod hazards;
mod imports;
mod outline;
mod outliner;
mod rules;

pub use outline::{Import, Kind, Outline, Symbol};
pub use outliner::Outliner;
