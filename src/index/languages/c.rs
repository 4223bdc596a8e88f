//! C and C++.

use std::borrow::Cow;

use tree_sitter::Node;
use tree_sitter_language::LanguageFn;

use crate::index::file::split;
use crate::index::syntax::embedded::blank;
use crate::index::syntax::{
    ByPath, Extractor, Import, Kind, Language, Lookup, Syntax, is_word, lists, rules,
};

pub const C: Language = Language::new("C", "c", syntax(tree_sitter_c::LANGUAGE));
pub const CPP: Language = Language::new("C++", "cc cpp cxx hh hpp hxx", syntax(tree_sitter_cpp::LANGUAGE));
pub const HEADERS: Language = Language {
    really: |text| (text.contains("\n@interface ") || text.contains("\n@protocol ")).then_some("m"),
    ..Language::new("C/C++ headers", "h", syntax(tree_sitter_cpp::LANGUAGE))
};

/// What a parser that has lost its way takes for a function.
const KEYWORDS: &str = "if else for while switch return sizeof namespace catch";

const fn syntax(grammar: LanguageFn) -> Syntax {
    Syntax {
        definitions: &[
            ("function_definition", function),
            ("function_declarator", lone_head),
            ("struct_specifier union_specifier enum_specifier class_specifier", specifier),
            ("type_definition", typedef),
            ("alias_declaration concept_definition", rules::named_type),
            ("preproc_function_def", |it, node| rules::value(it, node, node.child_by_field_name("name"))),
            ("lambda_expression", rules::local),
        ],
        uses: &[("preproc_include", include)],
        may_use: |_| false,
        attributes: "template_parameter_list",
        is_public: |it| it.is_member || !it.has("static"),
        prepare: |text| Some(without_macros(text)),
        ..Syntax::new(grammar, "c", Lookup::Path(LOOKUP))
    }
}

const LOOKUP: ByPath = ByPath {
    index: None,
    names: |modules, path| modules.names_from(path, "include inc src lib"),
    resolve: |modules, from, import| {
        let folder = split(from).0;
        modules.file(folder, import).or_else(|| modules.named(folder, import))
    },
};

fn include(extractor: &mut Extractor, node: Node) -> bool {
    let path = extractor.text(node).split(['"', '<', '>']).nth(1);
    extractor.outline.imports.extend(path.map(|path| Import::new(path, None)));
    false
}

fn function(extractor: &mut Extractor, node: Node) -> bool {
    // `= default` and `= delete` have no body.
    match node
        .child_by_field_name("declarator")
        .filter(|_| rules::child(node, "compound_statement try_statement").is_some())
    {
        Some(declarator) => define_function(extractor, node, declarator),
        None => false,
    }
}

/// Where `#if` unbalances its braces, the head is all that the parser makes of a function.
fn lone_head(extractor: &mut Extractor, node: Node) -> bool {
    let has_body = extractor.between(node.end_byte(), usize::MAX).trim_start().starts_with('{');
    has_body && !extractor.is_in_function() && define_function(extractor, node, node)
}

fn define_function(extractor: &mut Extractor, node: Node, declarator: Node) -> bool {
    let (name, has_parameters) = innermost(declarator);
    let path = extractor.text(name);
    if let Some(at) = path.find("operator").filter(|at| !path[at + "operator".len()..].starts_with(is_word)) {
        let owner = rules::qualified(&path[..at], "").map_or("", |(_, owner)| owner);
        return extractor.add(node, name, (owner, &path[at..]), Kind::Function);
    } else if lists(KEYWORDS, path) {
        return true;
    }
    // To the grammar, `class Export Name {` is a function without parameters.
    let is_class = !has_parameters && rules::child(node, "class_specifier struct_specifier").is_some();
    !is_class && !has_parameters
        || rules::define_qualified(
            extractor,
            node,
            name,
            if is_class { Kind::Type } else { Kind::Function },
            "",
        )
}

fn specifier(extractor: &mut Extractor, node: Node) -> bool {
    // `struct name` without a body only mentions the type.
    node.child_by_field_name("body").is_some()
        && node
            .child_by_field_name("name")
            .is_none_or(|name| rules::define_qualified(extractor, node, name, Kind::Type, ""))
}

fn typedef(extractor: &mut Extractor, node: Node) -> bool {
    let mut cursor = node.walk();
    let mut names = node.children_by_field_name("declarator", &mut cursor).map(|it| innermost(it).0);
    let first = names.next();
    names.for_each(|name| extractor.add_leaf(name, name, ("", extractor.text(name)), Kind::Type));
    extractor.define(node, first, Kind::Type)
}

/// A name sits inside its pointers and parameters. Also says whether there were parameters.
fn innermost(mut node: Node) -> (Node, bool) {
    let mut has_parameters = false;
    while node.kind().ends_with("_declarator") {
        has_parameters |= node.kind() == "function_declarator";
        let inner = node.child_by_field_name("declarator").or_else(|| rules::children(node).last());
        let Some(inner) = inner else { break };
        node = inner;
    }
    (node, has_parameters)
}

/// Blanks the macros that stand where the grammar allows no word, and would cost it the code around them:
/// `Q_OBJECT` on a line of its own, `class EXPORT Name`, `void f() REQUIRES(lock) {` and Qt's `slots`.
fn without_macros(text: &str) -> Cow<'_, [u8]> {
    let mut code = Cow::from(text.as_bytes());
    let (mut start, mut previous, mut in_macro) = (0, "", false);
    for line in text.split_inclusive('\n') {
        let trimmed = line.trim();
        let place = |part: &str| {
            let at = start + part.as_ptr().addr() - line.as_ptr().addr();
            at..at + part.len()
        };
        if previous.ends_with('\\') {
            // A comment within a macro ends the macro for the grammar, so its slashes must go.
            if in_macro && trimmed.contains("/*") {
                code.to_mut()[place(trimmed)].iter_mut().filter(|it| **it == b'/').for_each(|it| *it = b' ');
            }
        } else {
            in_macro = trimmed.starts_with('#');
            stray_macro(previous, trimmed).into_iter().for_each(|it| blank(&mut code.to_mut()[place(it)]));
        }
        (start, previous) = (start + line.len(), trimmed);
    }
    code
}

fn stray_macro<'a>(previous: &str, line: &'a str) -> Option<&'a str> {
    let follows_statement = previous.is_empty()
        || previous.ends_with([';', '{', '}', ':', '/', ')'])
        || previous.starts_with('#');
    match line {
        "signals:" | "Q_SIGNALS:" => Some(line),
        _ if line.ends_with(" slots:") || line.ends_with(" Q_SLOTS:") => {
            line.strip_suffix(':')?.rsplit(' ').next()
        }
        _ if line.starts_with(['#', '/', '*']) => None,
        _ if line.starts_with("Q_")
            || !line.contains('(') && follows_statement && macro_at(line) == Some(line) =>
        {
            macro_at(line).filter(|it| it.len() == line.len() || line.starts_with("Q_INVOKABLE"))
        }
        _ => match line.strip_prefix("class ").or(line.strip_prefix("struct ")) {
            Some(rest) => macro_at(rest).filter(|it| {
                let after = rest[it.len()..].trim_start();
                after.starts_with(is_word) && !after.starts_with("final") && !after.contains(['(', ';', '='])
            }),
            None => {
                let after =
                    line.split_once(") ").map(|it| it.1).or(previous.ends_with(')').then_some(line))?;
                let after = after.strip_prefix("const ").unwrap_or(after);
                let found = macro_at(after).filter(|it| after[it.len()..].trim_start().starts_with('{'));
                // At the start of a line it may as well be a loop, such as `FOR_EACH(item) {`.
                found.filter(|it| after.len() < line.len() || it.contains("LOCK") || it.contains("REQUIRE"))
            }
        },
    }
}

/// The word in capitals that `code` starts with, and its arguments.
fn macro_at(code: &str) -> Option<&str> {
    let end = code.find(|c| !is_word(c)).unwrap_or(code.len());
    let is_macro = end > 2 && code[..end].contains('_') && !code[..end].contains(char::is_lowercase);
    let mut depth = 0;
    let closes = |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    };
    let arguments = if is_macro && code[end..].starts_with('(') { code[end..].find(closes)? + 1 } else { 0 };
    is_macro.then_some(&code[..end + arguments])
}
