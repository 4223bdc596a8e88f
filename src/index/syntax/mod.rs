//! What the files in `languages` are written with. Nothing here knows any one language.

pub mod embedded;
mod extractor;
pub mod imports;
mod language;
mod modules;
mod outline;
mod pass;
pub mod rules;
mod spans;
mod words;

pub use extractor::{Definition, Extractor};
pub use language::{ByName, ByPath, Language, Lookup, Rule, Syntax};
pub use modules::{Alias, ImportName, Modules, only};
pub use outline::{Brings, Import, Kind, Outline, Symbol};
pub use pass::Pass;
pub use words::{QUOTES, has_word, is_word, lists};
