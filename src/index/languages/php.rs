//! PHP.

use tree_sitter::Node;

use crate::index::syntax::{Extractor, Language, Lookup, Syntax, rules};

pub const PHP: Language = Language { interpreters: "php", ..Language::new("PHP", "php", SYNTAX) };

const SYNTAX: Syntax = Syntax {
    definitions: &[
        ("function_definition method_declaration", rules::function),
        ("class_declaration interface_declaration trait_declaration enum_declaration", rules::named_type),
    ],
    uses: &[
        ("namespace_definition", rules::namespace),
        ("namespace_use_declaration", rules::import),
        ("name", reference),
    ],
    ..Syntax::new(tree_sitter_php::LANGUAGE_PHP, "php", Lookup::DECLARED)
};

fn reference(extractor: &mut Extractor, node: Node) -> bool {
    let is_variable_or_in_path = extractor.between(0, node.start_byte()).ends_with(['\\', '$'])
        || extractor.between(node.end_byte(), usize::MAX).starts_with('\\');
    !is_variable_or_in_path && rules::reference(extractor, node)
}
