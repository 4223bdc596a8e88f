//! OCaml.

use tree_sitter::Node;
use tree_sitter_language::LanguageFn;

use crate::index::file::split;
use crate::index::syntax::{
    ByPath, Extractor, Import, ImportName, Kind, Language, Lookup, Modules, Syntax, lists, rules,
};

pub const OCAML: Language = Language::new("OCaml", "ml", syntax(tree_sitter_ocaml::LANGUAGE_OCAML));
pub const INTERFACE: Language =
    Language::new("OCaml", "mli", syntax(tree_sitter_ocaml::LANGUAGE_OCAML_INTERFACE));

/// A file with one of these names hides the standard library's module only from the files around it.
const STANDARD: &str = "arg array atomic bool buffer bytes char filename float format fun hashtbl int lazy list map \
    mutex option printf queue random result seq set stack string sys thread unix";

const fn syntax(grammar: LanguageFn) -> Syntax {
    Syntax {
        definitions: &[
            ("let_binding", binding),
            ("value_specification external", specification),
            ("method_definition method_specification", |it, node| {
                it.define(node, rules::child(node, "method_name"), Kind::Function)
            }),
            (
                "type_binding module_binding module_type_definition class_binding class_type_binding",
                named_type,
            ),
            ("exception_definition", exception),
            ("let_expression expression_item", rules::local),
        ],
        uses: &[("module_path extended_module_path", module_use)],
        ..Syntax::new(grammar, "ocaml", Lookup::Path(ByPath { index: Some(""), names, resolve }))
    }
}

/// A file is a module by its name alone, wherever it lies.
fn names<'a>(_: &Modules, path: &'a str) -> Vec<ImportName<'a>> {
    let (home, name) = split(path);
    vec![ImportName { name, home, is_distinctive: !lists(STANDARD, name) }]
}

fn resolve(modules: &Modules, from: &str, import: &str) -> Option<usize> {
    let (first, rest) = import.split_at_checked(1)?;
    let folder = split(from).0;
    modules.named(folder, &(first.to_lowercase() + rest)).or_else(|| modules.named(folder, import))
}

fn module_use(extractor: &mut Extractor, node: Node) -> bool {
    let outermost = extractor.text(node).split(['.', '(', ' ']).next();
    extractor.outline.imports.extend(outermost.map(|name| Import::new(name, None)));
    false
}

fn value_name(node: Node) -> Option<Node> {
    let name = rules::children(node).find(|it| it.kind() != "attribute")?;
    lists("value_name parenthesized_operator", name.kind()).then(|| name.named_child(0).unwrap_or(name))
}

fn binding(extractor: &mut Extractor, node: Node) -> bool {
    let is_function =
        rules::child(node, "parameter fun_expression function_expression function_type").is_some();
    match value_name(node) {
        Some(name) if is_function => extractor.define(node, Some(name), Kind::Function),
        name => rules::value(extractor, node, name),
    }
}

fn specification(extractor: &mut Extractor, node: Node) -> bool {
    let kind = if rules::child(node, "function_type").is_some() { Kind::Function } else { Kind::Value };
    extractor.define(node, value_name(node), kind)
}

fn named_type(extractor: &mut Extractor, node: Node) -> bool {
    // `module L = List` only abbreviates.
    let is_alias = node.kind() == "module_binding" && rules::child(node, "module_path").is_some();
    let name = rules::child(node, "type_constructor module_name module_type_name class_name class_type_name");
    extractor.define(node, name.filter(|_| !is_alias), Kind::Type)
}

fn exception(extractor: &mut Extractor, node: Node) -> bool {
    let name = rules::child(node, "constructor_declaration").and_then(|it| it.named_child(0));
    extractor.define(node, name, Kind::Type)
}
