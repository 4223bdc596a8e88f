//! Dart.

use tree_sitter::Node;

use crate::index::file::split;
use crate::index::syntax::imports::quoted;
use crate::index::syntax::{ByPath, Extractor, Import, Kind, Language, Lookup, Modules, Syntax, rules};

pub const DART: Language = Language::new("Dart", "dart", SYNTAX);

const SIGNATURES: &str = "function_signature getter_signature setter_signature constructor_signature \
    constant_constructor_signature factory_constructor_signature redirecting_factory_constructor_signature \
    operator_signature";

const SYNTAX: Syntax = Syntax {
    definitions: &[
        (
            "function_declaration getter_declaration setter_declaration external_function_declaration \
             external_getter_declaration external_setter_declaration method_declaration declaration",
            function,
        ),
        ("class_declaration mixin_declaration enum_declaration extension_type_declaration", class),
        ("extension_declaration", extension),
        ("type_alias", |it, node| it.define(node, rules::child(node, "type_identifier"), Kind::Type)),
        ("static_final_declaration initialized_identifier", |it, node| {
            rules::value(it, node, rules::child(node, "identifier"))
        }),
    ],
    uses: &[("library_import library_export part_directive", import)],
    may_use: |_| false,
    attributes: "annotation",
    is_public: |it| !it.name.starts_with('_'),
    ..Syntax::new(
        tree_sitter_dart::LANGUAGE,
        "dart",
        Lookup::Path(ByPath { index: None, names: |_, _| Vec::new(), resolve }),
    )
};

fn resolve(modules: &Modules, from: &str, import: &str) -> Option<usize> {
    let folder = split(from).0;
    let Some(path) = import.strip_prefix("package:") else { return modules.file(folder, import) };
    let (name, path) = path.split_once('/')?;
    let own = modules.package_above(folder).filter(|(_, own)| *own == name).map(|(folder, _)| folder);
    modules.file(own.or_else(|| modules.package(name))?, &format!("lib/{path}"))
}

fn import(extractor: &mut Extractor, node: Node) -> bool {
    extractor.outline.imports.extend(quoted(extractor.text(node)).map(|path| Import::new(path, None)));
    false
}

fn function(extractor: &mut Extractor, node: Node) -> bool {
    let holder = rules::child(node, "method_signature").unwrap_or(node);
    let Some(signature) = rules::child(holder, SIGNATURES) else { return true };
    // The constructor `Cart.empty` has two names, and is known by the last.
    let mut cursor = signature.walk();
    let names = signature.children_by_field_name("name", &mut cursor);
    let name = names.filter(|it| !matches!(extractor.text(*it), "." | "_")).last();
    extractor.define(node, name.or(signature.child_by_field_name("operator")), Kind::Function)
}

fn class(extractor: &mut Extractor, node: Node) -> bool {
    let name = node.child_by_field_name("name").or_else(|| rules::child(node, "mixin_application_class"));
    extractor.define(node, name.map(|it| rules::child(it, "identifier").unwrap_or(it)), Kind::Type)
}

fn extension(extractor: &mut Extractor, node: Node) -> bool {
    match (node.child_by_field_name("name"), node.child_by_field_name("class")) {
        (None, Some(class)) => {
            let extended = rules::qualified(extractor.text(class), "");
            extractor.extend(node, extended.map_or("", |(_, name)| name))
        }
        (name, _) => extractor.define(node, name, Kind::Type),
    }
}
