//! Lua.

use tree_sitter::Node;

use crate::index::file::split;
use crate::index::syntax::imports::path_in_call;
use crate::index::syntax::{
    ByPath, Extractor, Import, Kind, Language, Lookup, Syntax, is_word, lists, rules,
};

pub const LUA: Language = Language { interpreters: "lua luajit", ..Language::new("Lua", "lua", SYNTAX) };

/// Variables that stand for the module or the object itself, and so name nothing.
const ITSELF: &str = "M _M module exports self _G";

const SYNTAX: Syntax = Syntax {
    definitions: &[
        ("function_declaration", |it, node| {
            let name = node.child_by_field_name("name");
            name.is_none_or(|name| rules::define_qualified(it, node, name, Kind::Function, ITSELF))
        }),
        ("assignment_statement field", binding),
        ("function_definition", rules::lambda),
    ],
    uses: &[("function_call", require)],
    may_use: |code| code.contains("require"),
    is_public: |it| !it.has("local") && it.node.parent().is_none_or(|it| it.kind() != "variable_declaration"),
    ..Syntax::new(tree_sitter_lua::LANGUAGE, "lua", Lookup::Path(LOOKUP))
};

const LOOKUP: ByPath = ByPath {
    index: Some("init"),
    names: |modules, path| modules.names_from(path, "lua src lib"),
    resolve: |modules, from, import| modules.named(split(from).0, import),
};

fn require(extractor: &mut Extractor, node: Node) -> bool {
    let name = path_in_call(extractor.text(node), "require");
    extractor.outline.imports.extend(name.map(|name| Import::new(name.replace('.', "/"), None)));
    true
}

fn binding(extractor: &mut Extractor, node: Node) -> bool {
    // An assignment has a list on each side.
    let side = |index, field| {
        node.child_by_field_name(field).or_else(|| node.named_child(index)?.child_by_field_name(field))
    };
    let is_keyed = node.kind() != "field" || node.child_by_field_name("name").is_some();
    let (Some(name), Some(value), true) = (side(0, "name"), side(1, "value"), is_keyed) else { return true };
    let (path, scope) = (extractor.text(name), extractor.scope());
    let kind = match value.kind() {
        "identifier" if node.kind() == "field" || !path.chars().all(is_word) => {
            extractor.export(extractor.text(value));
            return false;
        }
        _ if lists(ITSELF, path) => return true,
        "function_definition" => Kind::Function,
        _ if !rules::is_long(node) || !scope.owner.is_empty() || scope.in_lambda => return true,
        // As in `M.load = async(function() … end)`.
        "function_call" if wraps_function(value) => Kind::Function,
        _ => Kind::Value,
    };
    match name.kind() {
        "string" => extractor.add(node, name, ("", path.trim_matches(['"', '\''])), kind),
        // The key in `[kinds.A] = …` is computed.
        _ if extractor.text(node).starts_with('[') => extractor.hide(node),
        _ => rules::define_qualified(extractor, node, name, kind, ITSELF),
    }
}

fn wraps_function(call: Node) -> bool {
    call.child_by_field_name("arguments").and_then(|it| rules::child(it, "function_definition")).is_some()
}
