//! Rust. The tests within a file are left out of its outline.

use tree_sitter::{Node, Range};

use crate::index::file::{ancestors, join, split};
use crate::index::syntax::imports::dotted;
use crate::index::syntax::{ByPath, Definition, Extractor, Language, Lookup, Modules, Syntax, lists, rules};

pub const RUST: Language = Language::new("Rust", "rs", SYNTAX);

const INDEX: &str = "mod lib main";
const TEST_MARKS: [&str; 4] = ["#[test]", "#[cfg(test)]", "#[cfg(all(test,", "#[tokio::test"];

const SYNTAX: Syntax = Syntax {
    definitions: &[
        ("function_item function_signature_item macro_definition", rules::function),
        ("struct_item enum_item union_item trait_item", rules::named_type),
        ("type_item", |it, node| !it.scope().owner.is_empty() || rules::named_type(it, node)),
        ("impl_item", implementation),
        ("macro_invocation", macro_call),
        ("attribute_item", attribute),
    ],
    uses: &[("use_declaration mod_item", import)],
    may_use: |_| false,
    attributes: "attribute_item",
    is_public,
    ..Syntax::new(
        tree_sitter_rust::LANGUAGE,
        "rust",
        Lookup::Path(ByPath { index: Some(INDEX), names: |_, _| Vec::new(), resolve }),
    )
};

fn is_public(definition: &Definition) -> bool {
    let holder = || definition.node.parent()?.parent();
    let is_of_trait = |it: Node| it.kind() == "trait_item" || it.child_by_field_name("trait").is_some();
    definition.has("pub")
        || definition.has("macro_rules")
        || definition.name == "main"
        || definition.is_member && holder().is_some_and(is_of_trait)
}

fn attribute(extractor: &mut Extractor, node: Node) -> bool {
    extractor.skips_next |= TEST_MARKS.iter().any(|mark| extractor.text(node).starts_with(mark));
    false
}

fn implementation(extractor: &mut Extractor, node: Node) -> bool {
    let mut extended = node.child_by_field_name("type");
    while let Some(inner) = extended.and_then(|it| it.child_by_field_name("type")) {
        extended = Some(inner);
    }
    let name_of = |node: Option<Node>| Some(rules::qualified(extractor.text(node?), "")?.1);
    // A slice or a tuple has no name, so its methods go under the trait's.
    let owner = name_of(extended).or(name_of(node.child_by_field_name("trait")));
    extractor.extend(node, owner.unwrap_or_default())
}

/// The braces of a macro call may hold definitions.
fn macro_call(extractor: &mut Extractor, node: Node) -> bool {
    let braces = node.child(2).filter(|it| extractor.text(*it).starts_with('{'));
    let last = braces.and_then(|it| it.child((it.child_count() as u32).checked_sub(1)?));
    if let (Some(open), Some(close)) = (braces.and_then(|it| it.child(0)), last) {
        let (start_byte, start_point) = (open.end_byte(), open.end_position());
        let (end_byte, end_point) = (close.start_byte(), close.start_position());
        extractor.parse_later(Range { start_byte, start_point, end_byte, end_point });
    }
    false
}

fn import(extractor: &mut Extractor, node: Node) -> bool {
    if node.child_by_field_name("body").is_some() {
        return extractor.enter_module(node);
    }
    // In a module within the file, a relative path means something else.
    let in_module = extractor.scope().in_module;
    let found = dotted(extractor.text(node)).into_iter();
    extractor.outline.imports.extend(found.filter(|import| !in_module || import.path.starts_with("crate/")));
    false
}

/// The file of the longest start of `import` that is a module.
fn resolve(modules: &Modules, from: &str, import: &str) -> Option<usize> {
    let stem = from.trim_end_matches(".rs");
    let (folder, name) = split(stem);
    let own = if lists(INDEX, name) { folder } else { stem };
    let (first, rest) = import.split_once('/').unwrap_or((import, ""));
    let (base, rest) = match first {
        "crate" => {
            // A file in `bin` is a crate of its own.
            let mut above = ancestors(folder).take_while(|it| split(it).1 != "bin");
            let is_root =
                |it: &&str| ["lib.rs", "main.rs"].iter().any(|name| modules.file(it, name).is_some());
            (above.find(is_root)?.to_owned(), rest)
        }
        "self" => (own.to_owned(), rest),
        "super" => {
            let rest = import.trim_start_matches("super").trim_start_matches("/super");
            (join(own, &"../".repeat((import.len() - rest.len() + 1) / "/super".len()))?, rest)
        }
        _ if modules.module(own, first).is_some() => (own.to_owned(), import),
        _ => (
            join(modules.package(first).or_else(|| modules.package(&first.replace('_', "-")))?, "src")?,
            rest,
        ),
    };
    ancestors(&join(&base, rest)?)
        .take_while(|it| it.len() >= base.len())
        .find_map(|it| modules.module("", it))
}
