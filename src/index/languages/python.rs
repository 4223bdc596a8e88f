//! Python.

use tree_sitter::Node;

use crate::index::file::{ancestors, split};
use crate::index::syntax::{ByPath, Extractor, ImportName, Kind, Language, Lookup, Modules, Syntax, rules};

pub const PYTHON: Language = Language { interpreters: "python", ..Language::new("Python", "py pyi", SYNTAX) };

/// The scanner takes two bytes for each level of indentation, and a level is at least one column.
const MAX_INDENT: usize = 350;

const SYNTAX: Syntax = Syntax {
    definitions: &[
        ("function_definition", rules::function),
        ("class_definition", rules::named_type),
        ("type_alias_statement", type_alias),
        ("if_statement", main_guard),
        ("expression_statement", rules::skip),
    ],
    uses: &[("import_statement import_from_statement", rules::import)],
    may_use: |code| code.contains("import"),
    attributes: "decorator",
    is_public: |it| !it.name.starts_with('_') || it.name.ends_with("__"),
    prepare: |text| text.lines().all(|line| indent(line) <= MAX_INDENT).then_some(text.as_bytes().into()),
    ..Syntax::new(
        tree_sitter_python::LANGUAGE,
        "python",
        Lookup::Path(ByPath { index: Some("__init__"), names, resolve }),
    )
};

fn indent(line: &str) -> usize {
    line.bytes().take_while(u8::is_ascii_whitespace).map(|byte| if byte == b'\t' { 8 } else { 1 }).sum()
}

/// What is defined under `if __name__ == "__main__"` is a demonstration, which no importer sees.
fn main_guard(extractor: &mut Extractor, node: Node) -> bool {
    let condition = node.child_by_field_name("condition").map_or("", |it| extractor.text(it));
    let is_guard = ["__name__", "==", "__main__"].iter().all(|part| condition.contains(part));
    if let Some(body) = node.child_by_field_name("consequence").filter(|_| is_guard) {
        extractor.hide(body);
    }
    true
}

fn type_alias(extractor: &mut Extractor, node: Node) -> bool {
    let Some(left) = node.child_by_field_name("left").filter(|_| extractor.text(node).starts_with("type "))
    else {
        return false;
    };
    extractor.add(node, left, ("", extractor.text(left).split('[').next().unwrap_or_default()), Kind::Type)
}

/// The files of a package are imported through its name, from the folder that holds the outermost one.
fn names<'a>(modules: &Modules, path: &'a str) -> Vec<ImportName<'a>> {
    let is_package = |folder: &str| !folder.is_empty() && modules.folder_modules.contains(folder);
    let mut names = modules.names_from(path, "src lib");
    names.retain(|it| !is_package(path[..path.len() - it.name.len()].trim_end_matches('/')));
    for home in ancestors(path).filter(|it| is_package(it)).map(|it| split(it).0).filter(|it| !is_package(it))
    {
        let name = path[home.len()..].trim_start_matches('/');
        if names.iter().all(|it| it.name != name) {
            names.push(ImportName { name, home, is_distinctive: false });
        }
    }
    names
}

fn resolve(modules: &Modules, from: &str, import: &str) -> Option<usize> {
    let folder = split(from).0;
    // A script sees the files beside it. The last part of an import may be a name within a module.
    let beside = |path| (!modules.folder_modules.contains(folder)).then(|| modules.module(folder, path))?;
    let mut paths = [import, split(import).0].into_iter().filter(|path| !path.is_empty());
    paths.find_map(|path| modules.relative_or_named(folder, path).or_else(|| beside(path)))
}
