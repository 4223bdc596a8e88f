//! Java.

use tree_sitter::Node;

use crate::index::syntax::{Extractor, Language, Lookup, Syntax, rules};

pub const JAVA: Language = Language::new("Java", "java", SYNTAX);

const SYNTAX: Syntax = Syntax {
    definitions: &[
        (
            "method_declaration constructor_declaration compact_constructor_declaration \
             annotation_type_element_declaration",
            rules::function,
        ),
        (
            "class_declaration interface_declaration enum_declaration record_declaration \
             annotation_type_declaration",
            rules::named_type,
        ),
        ("field_declaration constant_declaration", field),
        ("enum_constant", |it, node| rules::value(it, node, node.child_by_field_name("name"))),
        ("block", rules::local),
    ],
    uses: &[
        ("package_declaration", rules::namespace),
        ("import_declaration", rules::import),
        ("identifier type_identifier", rules::reference),
    ],
    ..Syntax::new(tree_sitter_java::LANGUAGE, "jvm", Lookup::DECLARED)
};

fn field(extractor: &mut Extractor, node: Node) -> bool {
    let name = node.child_by_field_name("declarator").and_then(|it| it.child_by_field_name("name"));
    rules::value(extractor, node, name)
}
