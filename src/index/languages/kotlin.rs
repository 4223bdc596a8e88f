//! Kotlin.

use tree_sitter::Node;

use crate::index::syntax::{Extractor, Kind, Language, Lookup, Syntax, has_word, rules};

pub const KOTLIN: Language = Language::new("Kotlin", "kt", SYNTAX);

const SYNTAX: Syntax = Syntax {
    definitions: &[
        ("function_declaration", rules::function),
        ("class_declaration object_declaration", rules::named_type),
        ("type_alias", |it, node| it.define(node, node.child_by_field_name("type"), Kind::Type)),
        ("property_declaration", property),
        ("line_comment", annotation),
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
    prepare: |text| Some(prepare(text).into()),
    ..Syntax::new(tree_sitter_kotlin_ng::LANGUAGE, "jvm", Lookup::DECLARED)
};

fn property(extractor: &mut Extractor, node: Node) -> bool {
    let name = rules::child(node, "variable_declaration").and_then(|it| rules::child(it, "identifier"));
    rules::value(extractor, node, name)
}

/// The grammar may take an annotated declaration at the top level for an expression, so an annotation that
/// has a line to itself is made a comment.
fn prepare(text: &str) -> Vec<u8> {
    let mut code = Vec::with_capacity(text.len() + 1);
    for line in text.split_inclusive('\n') {
        let is_annotation = line.starts_with('@')
            && line.trim_end().len() > 2
            && line.matches('(').count() == line.matches(')').count()
            && !["fun", "class", "object", "interface", "val", "var", "typealias"]
                .iter()
                .any(|keyword| has_word(&line.replace("::class", ""), keyword));
        let mark = if is_annotation { "//" } else { "" };
        code.extend(mark.bytes().chain(line.bytes().skip(mark.len())));
    }
    // The scanner never returns from an annotation on a last line that has no line break.
    code.extend((!text.ends_with('\n')).then_some(b'\n'));
    code
}

fn annotation(extractor: &mut Extractor, node: Node) -> bool {
    if extractor.text(node).starts_with('@') {
        extractor.note_attribute(node);
    }
    false
}
