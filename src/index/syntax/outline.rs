//! What the index keeps of one source file. It depends on that file alone, so it can be cached.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outline<'a> {
    /// With `/` between its parts, as are the paths of imports.
    pub namespace: String,
    /// In the order of the file. Each overload is a symbol of its own.
    #[serde(borrow)]
    pub symbols: Vec<Symbol<'a>>,
    pub imports: Vec<Import>,
    /// Names in use that may be defined elsewhere, each with the alias of the import before it, if any.
    #[serde(borrow)]
    pub references: Vec<(&'a str, &'a str)>,
}

impl<'a> Outline<'a> {
    /// The symbols, with overloads and alternatives under `#if` folded into the first of them.
    pub fn distinct(self) -> Vec<Symbol<'a>> {
        let mut places: FxHashMap<_, usize> = FxHashMap::default();
        let mut symbols: Vec<Symbol> = Vec::new();
        for symbol in self.symbols {
            let place = *places.entry((symbol.owner, symbol.name)).or_insert(symbols.len());
            match symbols.get_mut(place) {
                Some(first) => first.length += symbol.length,
                None => symbols.push(symbol),
            }
        }
        symbols
    }

    /// How many symbols [`Outline::distinct`] gives.
    pub fn count(&self) -> usize {
        self.symbols.iter().map(|it| (it.owner, it.name)).collect::<FxHashSet<_>>().len()
    }

    /// Whether a program starts here.
    pub fn has_main(&self) -> bool {
        self.symbols.iter().any(|it| it.kind == Kind::Function && matches!(it.name, "main" | "Main"))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Symbol<'a> {
    pub name: &'a str,
    /// The type or table that it belongs to, or nothing.
    pub owner: &'a str,
    pub kind: Kind,
    /// The line of its name. Lines count from 1.
    pub line: u32,
    /// Its first line, with its decorators and attributes.
    pub first: u32,
    pub last: u32,
    /// The first line of the comment right above it, or `first` if there is none.
    pub doc: u32,
    /// Whether other files are meant to use it.
    pub is_public: bool,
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
    pub brings: Brings,
    /// Holds for every file of the package.
    pub is_global: bool,
}

/// What an import brings into scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Brings {
    /// The module or the definition at its path.
    Itself,
    /// Every name in the namespace at its path.
    Contents,
    /// A prefix for those names.
    Prefix,
}

impl Import {
    pub fn new(path: impl Into<String>, alias: Option<&str>) -> Self {
        Self { path: path.into(), alias: alias.map(Into::into), brings: Brings::Itself, is_global: false }
    }

    /// What the importing file calls it.
    pub fn name(&self) -> &str {
        self.alias.as_deref().unwrap_or_else(|| crate::index::file::split(&self.path).1)
    }
}
