//! Scala 2 and 3.

use tree_sitter::Node;

use crate::index::syntax::{Extractor, Kind, Language, Lookup, Syntax, rules};

pub const SCALA: Language = Language::new("Scala", "scala", SYNTAX);

const SYNTAX: Syntax = Syntax {
    definitions: &[
        ("function_definition function_declaration", function),
        (
            "class_definition object_definition trait_definition enum_definition type_definition",
            rules::named_type,
        ),
        ("val_definition var_definition", |it, node| {
            rules::value(it, node, node.child_by_field_name("pattern").filter(|it| it.kind() == "identifier"))
        }),
        ("given_definition", |it, node| {
            it.define(node, node.child_by_field_name("name"), Kind::Value) && it.hide(node)
        }),
        ("call_expression instance_expression block lambda_expression", rules::local),
    ],
    uses: &[
        ("package_clause", package),
        ("import_declaration", rules::import),
        ("identifier type_identifier", rules::reference),
    ],
    ..Syntax::new(tree_sitter_scala::LANGUAGE, "jvm", Lookup::DECLARED)
};

fn function(extractor: &mut Extractor, node: Node) -> bool {
    match node.child_by_field_name("name") {
        Some(name) if extractor.text(name) != "this" => extractor.define(node, Some(name), Kind::Function),
        _ => extractor.hide(node),
    }
}

/// `package a` and then `package b` put the file in `a.b`.
fn package(extractor: &mut Extractor, node: Node) -> bool {
    let name = node.child_by_field_name("name").map_or("", |it| extractor.text(it));
    let outline = &mut extractor.outline;
    if outline.symbols.is_empty() {
        let separator = if outline.namespace.is_empty() { "" } else { "/" };
        outline.namespace.extend([separator, &name.replace('.', "/")]);
    }
    node.child_by_field_name("body").is_some()
}
