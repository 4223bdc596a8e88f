//! Elixir. Its grammar knows only calls, and a definition is a call of `def` or its like.

use tree_sitter::Node;

use crate::index::syntax::{Extractor, Import, Kind, Language, Lookup, Syntax, lists, rules};

pub const ELIXIR: Language = Language { interpreters: "elixir", ..Language::new("Elixir", "ex exs", SYNTAX) };

const FUNCTIONS: &str = "def defp defmacro defmacrop defguard defguardp defdelegate defn defnp";

const SYNTAX: Syntax = Syntax {
    definitions: &[("call", call), ("unary_operator", attribute)],
    uses: &[("call", alias), ("alias", module_name)],
    is_public: |it| {
        !(it.head.starts_with("def") && it.head.split([' ', '(']).next().is_some_and(|it| it.ends_with('p')))
    },
    ..Syntax::new(tree_sitter_elixir::LANGUAGE, "elixir", Lookup::DECLARED)
};

/// The function that `node` calls, and its first argument.
fn parts<'a, 't>(extractor: &Extractor<'a>, node: Node<'t>) -> Option<(&'a str, Node<'t>)> {
    let target = node.child_by_field_name("target").filter(|it| it.kind() == "identifier")?;
    Some((extractor.text(target), rules::children(rules::child(node, "arguments")?).next()?))
}

fn call(extractor: &mut Extractor, node: Node) -> bool {
    match parts(extractor, node) {
        Some(("defmodule" | "defprotocol", name)) if name.kind() == "alias" => {
            extractor.define(node, Some(name), Kind::Type)
        }
        Some(("defimpl", protocol)) => extractor.extend(node, extractor.text(protocol)),
        Some((keyword, head)) if lists(FUNCTIONS, keyword) => match name_in(head) {
            Some(name) if extractor.text(name) != "unquote" => {
                extractor.define(node, Some(name), Kind::Function)
            }
            _ => extractor.hide(node),
        },
        _ => true,
    }
}

/// The name in `f`, `f(a)`, `f(a) when a > 0` or `a <~> b`.
fn name_in(mut head: Node) -> Option<Node> {
    if head.child_by_field_name("operator").is_some_and(|it| it.kind() == "when") {
        head = head.child_by_field_name("left")?;
    }
    match head.kind() {
        "identifier" => Some(head),
        "call" => head.child_by_field_name("target").filter(|it| it.kind() == "identifier"),
        _ => head.child_by_field_name("operator"),
    }
}

/// `@doc` is the comment of the next definition, and `@spec` a part of it.
fn attribute(extractor: &mut Extractor, node: Node) -> bool {
    match extractor.text(node).split([' ', '(', '\n']).next() {
        Some("@doc") => extractor.note_comment(node),
        Some("@spec" | "@impl" | "@deprecated") => extractor.note_attribute(node),
        _ => {}
    }
    true
}

/// `alias Shop.Cart` and `alias Shop.{Cart, Till}`.
fn alias(extractor: &mut Extractor, node: Node) -> bool {
    let Some(("alias", modules)) = parts(extractor, node) else { return true };
    let renamed = extractor.text(node).split_once("as:").map(|(_, name)| name.trim_matches([' ', ')']));
    let code = extractor.text(modules).replace("__MODULE__", extractor.scope().owner);
    let (prefix, names) = code.split_once('{').unwrap_or(("", &code));
    for name in names.split([',', '}']).map(str::trim).filter(|name| !name.is_empty()) {
        let alias = renamed.or(name.rsplit('.').next());
        extractor.outline.imports.push(Import::new(format!("{prefix}{name}"), alias));
    }
    false
}

fn module_name(extractor: &mut Extractor, node: Node) -> bool {
    extractor.refer("", extractor.text(node));
    false
}
