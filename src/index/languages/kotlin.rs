//! Kotlin.

use tree_sitter::Node;

use crate::index::syntax::{Extractor, Kind, Language, Lookup, Syntax, rules};

pub const KOTLIN: Language = Language::new("Kotlin", "kt", SYNTAX);

const SYNTAX: Syntax = Syntax {
    definitions: &[
        ("function_declaration", rules::function),
        ("class_declaration object_declaration", rules::named_type),
        ("type_alias", |it, node| it.define(node, node.child_by_field_name("type"), Kind::Type)),
        ("property_declaration", property),
        (
            "anonymous_initializer secondary_constructor object_literal lambda_literal enum_entry",
            rules::local,
        ),
    ],
    uses: &[
        ("package_header", rules::namespace),
        ("import", rules::import),
        ("identifier", rules::reference),
    ],
    // The scanner never returns from an annotation on a last line that has no line break.
    prepare: |text| {
        Some(if text.ends_with('\n') {
            text.as_bytes().into()
        } else {
            [text, "\n"].concat().into_bytes().into()
        })
    },
    ..Syntax::new(tree_sitter_kotlin_ng::LANGUAGE, "jvm", Lookup::DECLARED)
};

fn property(extractor: &mut Extractor, node: Node) -> bool {
    let name = rules::child(node, "variable_declaration").and_then(|it| rules::child(it, "identifier"));
    rules::value(extractor, node, name)
}
