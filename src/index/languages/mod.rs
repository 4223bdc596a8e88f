//! All that the map knows about each language, as data.
//!
//! Definitions are found by the kind of their node in tree-sitter's tree. A tags query would say the
//! same, but takes up to 200 ms to compile and adds a third to the time of parsing.

mod table;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use tree_sitter_language::LanguageFn;

use table::LANGUAGES;

pub struct Language {
    pub name: &'static str,
    extensions: &'static str,
    /// `None` for a language whose files are only listed.
    pub syntax: Option<Syntax>,
}

/// Lists are separated by spaces. `kind.field` says that the name is in a field other than `name`.
pub struct Syntax {
    pub grammar: LanguageFn,
    pub nodes: Nodes,
    pub lookup: Lookup,
    /// Languages of one family can import each other's files.
    pub family: &'static str,
}

pub struct Nodes {
    pub functions: &'static str,
    pub types: &'static str,
    /// Add members to a type that is defined elsewhere.
    pub extensions: &'static str,
    /// Give a name to a value, which may be a function.
    pub bindings: &'static str,
    /// Functions without a name.
    pub lambdas: &'static str,
    /// Macro calls whose braces may hold definitions, which the grammar leaves unparsed.
    pub macros: &'static str,
    /// Declare the namespace of the file.
    pub namespaces: &'static str,
    /// Import by name, as in `import a.b`, or by a quoted path.
    pub imports: &'static str,
    /// Calls, which are imports when they start with one of `importers`.
    pub calls: &'static str,
    pub importers: &'static str,
    /// Names in use, for languages that need no import within a namespace.
    pub references: &'static str,
    /// Not node kinds: the start of an attribute that marks the next item as a test.
    pub test_marks: &'static str,
}

/// How an import leads to a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Lookup {
    /// By its path without the extension, from the project or a folder named in `roots`. The file
    /// called `index` stands for its folder.
    Module { roots: &'static str, index: &'static str },
    /// By its whole name, from the importing file's folder, the project or a folder named in `roots`.
    Include { roots: &'static str },
    /// Through Rust's tree of modules.
    Crate,
    /// By the namespace that a file declares. With `nested`, the enclosing ones are in scope too.
    Namespace { nested: bool },
    /// A folder is a package, and its names are used with the package's before them.
    Package,
    /// A folder under `Sources` is one namespace.
    Target,
}

/// The extension that a script would have, by the program in its `#!` line.
const INTERPRETERS: [(&str, &str); 7] = [
    ("sh", "sh"),
    ("bash", "sh"),
    ("python", "py"),
    ("node", "js"),
    ("ruby", "rb"),
    ("php", "php"),
    ("lua", "lua"),
];

impl Language {
    pub fn of_extension(extension: &str) -> Option<&'static Self> {
        static BY_EXTENSION: LazyLock<FxHashMap<&str, &Language>> = LazyLock::new(|| {
            LANGUAGES.iter().flat_map(|it| it.extensions.split(' ').map(move |name| (name, it))).collect()
        });
        BY_EXTENSION.get(extension).copied()
    }

    /// The extension that suits the script `text`.
    pub fn script_extension(text: &str) -> Option<&'static str> {
        let mut words = text.strip_prefix("#!")?.lines().next()?.split(|c: char| !c.is_ascii_alphabetic());
        words.find_map(|word| INTERPRETERS.iter().find(|(name, _)| *name == word)).map(|(_, it)| *it)
    }
}

/// Whether a list of the table holds `word`.
pub fn lists(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|item| item == word)
}
