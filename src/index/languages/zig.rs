//! Zig. A type is a value, which a constant holds or a function returns.

use tree_sitter::Node;

use crate::index::file::split;
use crate::index::syntax::imports::path_in_call;
use crate::index::syntax::{ByPath, Extractor, Import, Kind, Language, Lookup, Syntax, rules};

pub const ZIG: Language = Language::new("Zig", "zig", SYNTAX);

const CONTAINERS: &str =
    "struct_declaration enum_declaration union_declaration opaque_declaration error_set_declaration";

const SYNTAX: Syntax = Syntax {
    definitions: &[
        ("function_declaration", function),
        ("variable_declaration", variable),
        ("test_declaration", rules::skip),
        ("comptime_declaration", rules::local),
    ],
    uses: &[("builtin_function", import)],
    may_use: |code| code.contains("@import"),
    is_public: |it| it.has("pub") || it.has("export"),
    ..Syntax::new(tree_sitter_zig::LANGUAGE, "zig", Lookup::Path(LOOKUP))
};

const LOOKUP: ByPath = ByPath {
    index: None,
    names: |_, _| Vec::new(),
    resolve: |modules, from, import| modules.file(split(from).0, import),
};

fn import(extractor: &mut Extractor, node: Node) -> bool {
    let path = path_in_call(extractor.text(node), "@import");
    extractor.outline.imports.extend(path.map(|path| Import::new(path, None)));
    true
}

fn function(extractor: &mut Extractor, node: Node) -> bool {
    let is_generic_type = node.child_by_field_name("type").is_some_and(|it| extractor.text(it) == "type");
    let kind = if is_generic_type { Kind::Type } else { Kind::Function };
    extractor.define(node, node.child_by_field_name("name"), kind)
}

fn variable(extractor: &mut Extractor, node: Node) -> bool {
    let name = rules::child(node, "identifier");
    match rules::child(node, CONTAINERS).filter(|it| Some(*it) != node.child_by_field_name("type")) {
        Some(_) => extractor.define(node, name, Kind::Type),
        // The grammar also takes `_ = a;` and `a = b;` for declarations, and `const` may be a local.
        None if extractor.scope().owner.is_empty() => rules::value(extractor, node, name),
        None => extractor.hide(node),
    }
}
