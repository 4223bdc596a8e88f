//! Haskell.

use tree_sitter::Node;

use crate::index::file::{ancestors, split};
use crate::index::syntax::{ByPath, Extractor, Import, ImportName, Kind, Language, Lookup, Syntax, rules};

pub const HASKELL: Language = Language::new("Haskell", "hs", SYNTAX);

const SYNTAX: Syntax = Syntax {
    definitions: &[
        ("signature function bind", equation),
        ("data_type newtype type_synonym type_family data_family class", |it, node| {
            it.define(node, name(node), Kind::Type) && node.kind() == "class"
        }),
        ("instance", instance),
        ("header", header),
        ("top_splice deriving_instance type_instance data_instance pattern_synonym", rules::skip),
    ],
    uses: &[("import", import)],
    may_use: |_| false,
    is_public: |it| it.is_member || it.name == "main",
    ..Syntax::new(tree_sitter_haskell::LANGUAGE, "haskell", Lookup::Path(LOOKUP))
};

const LOOKUP: ByPath = ByPath {
    index: Some(""),
    // A module's name is the end of its path, from the first of the folders that start with a capital.
    names: |_, path| {
        let root = ancestors(split(path).0).find(|it| !split(it).1.starts_with(char::is_uppercase));
        let root = root.unwrap_or_default();
        vec![ImportName {
            name: path[root.len()..].trim_start_matches('/'),
            home: root,
            is_distinctive: true,
        }]
    },
    resolve: |modules, from, import| modules.named(split(from).0, import),
};

fn import(extractor: &mut Extractor, node: Node) -> bool {
    let module = node.child_by_field_name("module").map(|it| extractor.text(it).replace('.', "/"));
    extractor.outline.imports.extend(module.map(|path| Import::new(path, None)));
    false
}

fn header(extractor: &mut Extractor, node: Node) -> bool {
    match node.child_by_field_name("exports").map(|it| extractor.text(it)) {
        Some(list) => {
            list.split([',', '(', ')', ' ', '\t', '\r', '\n']).for_each(|name| extractor.export(name))
        }
        None => extractor.export("*"),
    }
    false
}

/// The name of `f a`, `(<+>) a b` or `a <+> b`.
fn name(node: Node) -> Option<Node> {
    let infix = || rules::child(node, "infix")?.child_by_field_name("operator");
    let first_of_several = || node.child_by_field_name("names")?.named_child(0);
    let name = node.child_by_field_name("name").or_else(infix).or_else(first_of_several)?;
    Some(name.named_child(0).unwrap_or(name))
}

/// A function's signature and all its equations make one definition.
fn equation(extractor: &mut Extractor, node: Node) -> bool {
    let Some(name) = name(node) else { return false };
    let (text, owner, (first, last)) = (extractor.text(name), extractor.scope().owner, rules::lines(node));
    match extractor.outline.symbols.last_mut().filter(|it| (it.owner, it.name) == (owner, text)) {
        Some(symbol) if owner.is_empty() || first <= symbol.last + 2 => {
            (symbol.length, symbol.last) = (symbol.length + last.saturating_sub(symbol.last), last);
        }
        _ => drop(extractor.define(node, Some(name), Kind::Function)),
    }
    false
}

fn instance(extractor: &mut Extractor, node: Node) -> bool {
    let types = node.child_by_field_name("patterns").map_or("", |it| extractor.text(it));
    let mut words = types.split(|c: char| !c.is_alphanumeric() && c != '_');
    let class = || node.child_by_field_name("name").map_or("", |it| extractor.text(it));
    let owner = words.find(|word| word.starts_with(char::is_uppercase)).unwrap_or_else(class);
    extractor.extend(node, owner)
}
