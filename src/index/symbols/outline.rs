//! What the map keeps of one source file. It depends on that file alone, so it can be cached.

use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outline<'a> {
    /// With `/` between its parts, as are the paths of imports.
    pub namespace: String,
    #[serde(borrow)]
    pub symbols: Vec<Symbol<'a>>,
    pub imports: Vec<Import>,
    /// Names in use that may be defined elsewhere, each with the alias of the import before it, if any.
    #[serde(borrow)]
    pub references: Vec<(&'a str, &'a str)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Symbol<'a> {
    pub name: &'a str,
    /// The type or table that it belongs to, or nothing.
    pub owner: &'a str,
    pub kind: Kind,
    /// From 1.
    pub line: u32,
    /// Its length in lines, less that of its members.
    pub length: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Function,
    Type,
    /// A table, an object or a macro of some length.
    Value,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Import {
    /// Starts with `.` when it is relative to the importing file.
    pub path: String,
    pub alias: Option<String>,
    /// Holds for every file of the package.
    pub is_global: bool,
}

impl Import {
    pub fn new(path: impl Into<String>, alias: Option<&str>) -> Self {
        Self { path: path.into(), alias: alias.map(Into::into), is_global: false }
    }

    /// What the importing file calls it.
    pub fn name(&self) -> &str {
        self.alias.as_deref().unwrap_or_else(|| crate::index::file::split(&self.path).1)
    }
}
