//! Swift.

use tree_sitter::Node;

use crate::index::syntax::imports::dotted;
use crate::index::syntax::{Brings, ByName, Extractor, Import, Language, Lookup, Modules, Syntax, rules};

pub const SWIFT: Language = Language::new("Swift", "swift", SYNTAX);

const SYNTAX: Syntax = Syntax {
    definitions: &[
        ("function_declaration protocol_function_declaration init_declaration", rules::function),
        ("class_declaration", class),
        ("protocol_declaration typealias_declaration", rules::named_type),
        ("property_declaration", |it, node| rules::value(it, node, node.child_by_field_name("name"))),
        ("deinit_declaration subscript_declaration lambda_literal", rules::local),
    ],
    uses: &[("import_declaration", import), ("type_identifier simple_identifier", rules::reference)],
    is_public: |it| !it.has("private") && !it.has("fileprivate"),
    ..Syntax::new(
        tree_sitter_swift::LANGUAGE,
        "swift",
        Lookup::Name(ByName { is_nested: false, of_folder: Some(target) }),
    )
};

/// A folder under `Sources` is one namespace.
fn target(_: &Modules, folder: &str) -> String {
    let target = folder.split('/').skip_while(|name| *name != "Sources").nth(1);
    target.or(folder.split('/').next()).unwrap_or_default().to_owned()
}

/// The grammar has one kind of node for classes, structs, enums and extensions.
fn class(extractor: &mut Extractor, node: Node) -> bool {
    if node.child_by_field_name("declaration_kind").is_none_or(|it| it.kind() != "extension") {
        return rules::named_type(extractor, node);
    }
    let extended = node.child_by_field_name("name").and_then(|it| rules::qualified(extractor.text(it), ""));
    extractor.extend(node, extended.map_or("", |(_, name)| name))
}

fn import(extractor: &mut Extractor, node: Node) -> bool {
    let targets = dotted(extractor.text(node)).into_iter();
    extractor.outline.imports.extend(targets.map(|it| Import { brings: Brings::Contents, ..it }));
    false
}
