//! JavaScript and TypeScript.

use tree_sitter::Node;
use tree_sitter_language::LanguageFn;
use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};

use crate::index::file::{ancestors, split};
use crate::index::syntax::imports::{path_in_call, quoted};
use crate::index::syntax::{
    ByPath, Definition, Extractor, Import, Kind, Language, Lookup, Modules, Syntax, is_word, lists, rules,
};

pub const JAVASCRIPT: Language = Language {
    interpreters: "node",
    really: |text| text.lines().take(20).any(|line| line.contains("@flow")).then_some("flow"),
    ..Language::new("JavaScript", "js jsx mjs cjs", syntax(tree_sitter_javascript::LANGUAGE))
};
/// Flow's types are near enough to TypeScript's.
pub const FLOW: Language = Language::new("JavaScript", "flow", syntax(LANGUAGE_TSX));
pub const TYPESCRIPT: Language = Language {
    interpreters: "deno bun tsx",
    // Qt keeps translations in `.ts` files, and Tiled its tile sets in `.tsx` files.
    really: as_xml,
    ..Language::new("TypeScript", "ts mts cts", syntax(LANGUAGE_TYPESCRIPT))
};
pub const TSX: Language =
    Language { really: as_xml, ..Language::new("TypeScript", "tsx", syntax(LANGUAGE_TSX)) };

const LAMBDAS: &str = "arrow_function function_expression generator_function";
/// Expressions that leave the value within them as it is.
const TRANSPARENT: &str = "parenthesized_expression as_expression satisfies_expression non_null_expression";
/// Variables that stand for the module or the object itself, and so name nothing.
const ITSELF: &str = "module exports prototype self this window globalThis";
/// Calls that make a function of another, even of one that is only named.
const WRAPPERS: &str = "memo forwardRef observer debounce throttle promisify";
/// Calls that take a function and give a plain value.
const CONSUMERS: &str = "map flatMap filter find findIndex findLast reduce some every sort toSorted forEach then catch \
    finally from replace replaceAll setTimeout setInterval";

pub const fn syntax(grammar: LanguageFn) -> Syntax {
    Syntax {
        definitions: &[
            (
                "function_declaration generator_function_declaration function_signature method_definition \
                 abstract_method_signature",
                |it, node| {
                    node.child_by_field_name("name").is_none_or(|name| define(it, node, name, Kind::Function))
                },
            ),
            (
                "class_declaration abstract_class_declaration class interface_declaration type_alias_declaration \
                 enum_declaration",
                rules::named_type,
            ),
            (
                "variable_declarator assignment_expression pair field_definition public_field_definition",
                binding,
            ),
            (LAMBDAS, lambda),
            ("export_statement", export),
            ("class_static_block", rules::local),
            ("interface_body object_type jsx_element jsx_self_closing_element", rules::skip),
        ],
        uses: &[("import_statement export_statement", import), ("call_expression", require)],
        may_use: |code| code.contains("require(") || code.contains("import("),
        attributes: "decorator",
        is_public,
        ..Syntax::new(grammar, "js", Lookup::Path(LOOKUP))
    }
}

pub const LOOKUP: ByPath = ByPath { index: Some("index"), names: |_, _| Vec::new(), resolve };

fn as_xml(text: &str) -> Option<&'static str> {
    ["<?xml", "<!DOCTYPE", "<TS "].iter().any(|start| text.trim_start().starts_with(start)).then_some("xml")
}

fn resolve(modules: &Modules, from: &str, import: &str) -> Option<usize> {
    let (folder, import) = (split(from).0, import.split('?').next()?);
    let at = |folder: &str, path: &str| {
        // TypeScript imports `a.ts` as `a.js`.
        let stem =
            path.rsplit_once('.').filter(|(_, it)| lists("js jsx mjs cjs", it)).map_or(path, |it| it.0);
        let module = modules.file(folder, path).or_else(|| modules.module(folder, stem));
        module.or_else(|| modules.module(folder, &format!("{stem}.d")))
    };
    if import.starts_with('.') {
        return at(folder, import);
    }
    modules.aliased(folder, import).find_map(|path| at("", &path)).or_else(|| {
        // Frameworks give these aliases in a tsconfig.json that they generate and git ignores.
        let own = || ancestors(folder).find(|it| modules.package_folders.contains(it));
        let (package, rest) = match import.split_once('/').unwrap_or((import, "")) {
            ("@" | "~" | "@@" | "~~", rest) => (own()?, rest),
            ("$lib", _) => (own()?, &import[1..]),
            _ => ancestors(import).find_map(|name| Some((modules.package(name)?, &import[name.len()..])))?,
        };
        ["src/", "", "app/"].iter().find_map(|root| at(package, &format!("{root}{rest}")))
    })
}

fn import(extractor: &mut Extractor, node: Node) -> bool {
    let source = node.child_by_field_name("source").or_else(|| rules::child(node, "import_require_clause"));
    let path = source.and_then(|it| quoted(extractor.text(it)));
    extractor.outline.imports.extend(path.map(|path| Import::new(path, None)));
    source.is_none()
}

fn require(extractor: &mut Extractor, node: Node) -> bool {
    let path = ["require", "import"].iter().find_map(|it| path_in_call(extractor.text(node), it));
    extractor.outline.imports.extend(path.map(|path| Import::new(path, None)));
    true
}

fn is_public(definition: &Definition) -> bool {
    if definition.is_member {
        return !definition.name.starts_with('#') && !definition.has("private");
    }
    is_exported(definition.node)
        || definition.node.kind() != "variable_declarator" && definition.head.is_empty()
}

fn is_exported(node: Node) -> bool {
    let is_declaration = |it: &Node| it.kind().ends_with("_declaration");
    let holder = std::iter::successors(Some(node), Node::parent).skip(1).find(|it| !is_declaration(it));
    node.kind() == "export_statement" || holder.is_some_and(|it| it.kind() == "export_statement")
}

/// `export { a, b }`, and `export default` of a name or of a function that has none.
fn export(extractor: &mut Extractor, node: Node) -> bool {
    let value = node.child_by_field_name("value");
    if let Some(function) = value.and_then(|it| function_in(extractor, it, 0)) {
        let keyword = || node.children(&mut node.walk()).find(|it| it.kind() == "default");
        return extractor.define(node, function.child_by_field_name("name").or_else(keyword), Kind::Function);
    }
    value
        .or_else(|| rules::child(node, "export_clause"))
        .into_iter()
        .for_each(|it| export_words(extractor, it));
    true
}

fn export_words(extractor: &mut Extractor, node: Node) {
    extractor.text(node).split(|c| !is_word(c) && c != '$').for_each(|word| extractor.export(word));
}

fn lambda(extractor: &mut Extractor, node: Node) -> bool {
    // A function that is called at once is only a wrapper, whatever its name.
    let is_wrapper = || node.parent().is_some_and(|it| it.kind() == "parenthesized_expression");
    match node.child_by_field_name("name").filter(|_| extractor.field != "function" && !is_wrapper()) {
        None => extractor.enter_lambda(node),
        name => extractor.define(node, name, Kind::Function),
    }
}

fn binding(extractor: &mut Extractor, node: Node) -> bool {
    let side = |fields: &[&str]| fields.iter().find_map(|field| node.child_by_field_name(field));
    let (Some(name), Some(value)) = (side(&["name", "left", "key", "property"]), side(&["value", "right"]))
    else {
        return true;
    };
    let (path, scope) = (extractor.text(name), extractor.scope());
    let is_export = path.starts_with("exports.") || path.starts_with("module.exports");
    if is_export && matches!(value.kind(), "identifier" | "object") {
        export_words(extractor, value);
    }
    let kind = match unwrapped(value).kind() {
        _ if node.kind() != "pair" && path.rsplit('.').next().is_some_and(|last| lists(ITSELF, last)) => {
            return true;
        }
        "class" => Kind::Type,
        kind if lists(LAMBDAS, kind) => Kind::Function,
        // In a table, the functions that calls make are mostly validators and the like.
        _ if node.kind() != "pair" && function_in(extractor, value, 0).is_some() => Kind::Function,
        _ if !scope.owner.is_empty() || scope.in_lambda => return true,
        _ if rules::is_long(node) => Kind::Value,
        "call_expression" | "new_expression" if is_export || is_exported(node) => Kind::Value,
        _ => return true,
    };
    define(extractor, node, name, kind)
}

/// The name may be a word, a path or a string. One that is computed names nothing.
fn define(extractor: &mut Extractor, node: Node, name: Node, kind: Kind) -> bool {
    match name.kind() {
        "string" => extractor.add(node, name, ("", extractor.text(name).trim_matches(['"', '\''])), kind),
        _ => rules::define_qualified(extractor, node, name, kind, ITSELF),
    }
}

fn unwrapped(mut value: Node) -> Node {
    while let Some(inner) = lists(TRANSPARENT, value.kind()).then(|| rules::children(value).next()).flatten()
    {
        value = inner;
    }
    value
}

/// The function that `value` is, or that it wraps, as `memo(forwardRef(() => …))` does.
fn function_in<'t>(extractor: &Extractor, value: Node<'t>, depth: usize) -> Option<Node<'t>> {
    const MAX_DEPTH: usize = 3;
    let value = unwrapped(value);
    if lists(LAMBDAS, value.kind()) {
        return Some(value);
    }
    let callee = value.child_by_field_name("function").filter(|_| depth < MAX_DEPTH)?;
    let callee = extractor.text(callee.child_by_field_name("property").unwrap_or(callee));
    let mut arguments = rules::children(value.child_by_field_name("arguments")?);
    let inner = arguments.find_map(|it| function_in(extractor, it, depth + 1));
    inner.filter(|_| !lists(CONSUMERS, callee)).or(lists(WRAPPERS, callee).then_some(value))
}
