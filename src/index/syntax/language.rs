//! The description of a language.
//!
//! Definitions are found by the kind of their node in tree-sitter's tree. A tags query would say the
//! same, but takes up to 200 ms to compile and adds a third to the time of parsing.

use std::borrow::Cow;

use tree_sitter::Node;
use tree_sitter_language::LanguageFn;

use super::extractor::{Definition, Extractor};
use super::modules::{ImportName, Modules};

/// Lists of words, here and in [`Syntax`], are separated by spaces.
pub struct Language {
    pub name: &'static str,
    pub extensions: &'static str,
    /// The programs that a script's `#!` line may name.
    pub interpreters: &'static str,
    /// For a file that holds something else than its extension says, the extension that suits it.
    pub really: fn(&str) -> Option<&'static str>,
    /// `None` for a language whose files are only listed.
    pub syntax: Option<Syntax>,
}

impl Language {
    pub const fn new(name: &'static str, extensions: &'static str, syntax: Syntax) -> Self {
        Self { syntax: Some(syntax), ..Self::listed(name, extensions) }
    }

    pub const fn listed(name: &'static str, extensions: &'static str) -> Self {
        Self { name, extensions, interpreters: "", really: |_| None, syntax: None }
    }
}

/// Reads a node, and returns whether the pass should go into it.
pub type Rule = fn(&mut Extractor, Node) -> bool;

#[derive(Clone, Copy)]
pub struct Syntax {
    pub grammar: LanguageFn,
    /// Languages of one family can import each other's files.
    pub family: &'static str,
    pub lookup: Lookup,
    /// Kinds of node, and the rule for them outside functions.
    pub definitions: &'static [(&'static str, Rule)],
    /// Kinds of node that import or use a name, and the rule for them anywhere.
    pub uses: &'static [(&'static str, Rule)],
    /// Whether a function with this text may hold any of `uses`. The pass skips it otherwise.
    pub may_use: fn(&str) -> bool,
    /// Kinds of node that come before a definition and belong to it, such as decorators.
    pub attributes: &'static str,
    pub is_public: fn(&Definition) -> bool,
    /// The bytes to parse, each at the place that it has in the file. `None` keeps the grammar from a
    /// file that would crash it: a scanner saves its state in 1,024 bytes, and tree-sitter aborts the
    /// process if one overruns them.
    pub prepare: fn(&str) -> Option<Cow<'_, [u8]>>,
}

impl Syntax {
    pub const fn new(grammar: LanguageFn, family: &'static str, lookup: Lookup) -> Self {
        Self {
            grammar,
            family,
            lookup,
            definitions: &[],
            uses: &[],
            may_use: |_| true,
            attributes: "",
            is_public: |it| !it.has("private"),
            prepare: |text| Some(text.as_bytes().into()),
        }
    }
}

/// How an import leads to a file.
#[derive(Clone, Copy)]
pub enum Lookup {
    Path(ByPath),
    Name(ByName),
}

/// Each file is a module, found by its path.
#[derive(Clone, Copy)]
pub struct ByPath {
    /// The files that stand for their folder. With `None`, a module's path keeps its extension.
    pub index: Option<&'static str>,
    /// The names by which the module at a path is imported from other folders.
    pub names: for<'a> fn(&Modules, &'a str) -> Vec<ImportName<'a>>,
    /// The file that an import leads to, given the path of the importing file.
    pub resolve: fn(&Modules, &str, &str) -> Option<usize>,
}

/// Files share namespaces, and a name leads to the file that defines it.
#[derive(Clone, Copy)]
pub struct ByName {
    /// Whether the enclosing namespaces are in scope too.
    pub is_nested: bool,
    /// The namespace of the files in a folder, for a language whose files don't declare theirs.
    pub of_folder: Option<fn(&Modules, &str) -> String>,
}

impl Lookup {
    pub const DECLARED: Self = Self::Name(ByName { is_nested: false, of_folder: None });
}
