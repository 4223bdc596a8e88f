//! Reads the name, the owner and the kind of a definition from its node.

use tree_sitter::Node;

use super::imports::is_word;
use super::outline::{Kind, Symbol};
use crate::index::languages::lists;

/// Longer ones are generated or mis-parsed.
const MAX_NAME: usize = 80;
/// What a C parser that has lost its way takes for a function.
const KEYWORDS: &str = "if else for while switch return sizeof namespace";
/// Variables that stand for the module or the object itself, and so name nothing.
const ITSELF: &str = "M _M module exports prototype self this _G";

pub fn text<'a>(node: Node, source: &'a str) -> &'a str {
    source.get(node.start_byte()..node.end_byte().min(source.len())).unwrap_or_default()
}

/// The definition at `node`, whose name is at or below `name`. `None` if that is no plain name.
pub fn symbol<'a>(node: Node, name: Node, kind: Kind, source: &'a str) -> Option<Symbol<'a>> {
    let (name, has_parameters) = innermost_declarator(name);
    // To the C++ grammar, `class EXPORT Name {` is a function without parameters.
    let is_class = node.child_by_field_name("declarator").is_some() && !has_parameters;
    let (mut owner, own) = qualified(text(name, source))?;
    if has_parameters && lists(KEYWORDS, own) {
        return None;
    }
    if let Some(receiver) = node.child_by_field_name("receiver") {
        let receiver = text(receiver, source).split('[').next()?;
        owner = receiver.rsplit(|c| !is_word(c)).find(|word| !word.is_empty())?;
    }
    Some(Symbol {
        name: own,
        owner,
        kind: if is_class { Kind::Type } else { kind },
        line: name.start_position().row as u32 + 1,
        first: node.start_position().row as u32 + 1,
        last: node.start_position().row as u32 + lines(node),
        doc: node.start_position().row as u32 + 1,
        is_public: true,
        length: lines(node),
    })
}

pub fn lines(node: Node) -> u32 {
    // Some nodes take in the line break that ends them.
    let (start, end) = (node.start_position(), node.end_position());
    (end.row - start.row + usize::from(end.column > 0)).max(1) as u32
}

/// The two sides of a binding. Lua has lists on both, and no fields for them.
pub fn sides<'t>(node: Node<'t>, name_field: &str) -> Option<(Node<'t>, Node<'t>)> {
    let side = |field: &str| node.child_by_field_name(field);
    match side(name_field) {
        Some(name) => Some((name, side("value").or_else(|| side("right"))?)),
        None => {
            let listed = |index, field| node.named_child(index)?.child_by_field_name(field);
            Some((listed(0, "name")?, listed(1, "value")?))
        }
    }
}

/// Whether the binding of `name` fills the module itself, as `module.exports = …` does.
pub fn is_itself(name: &str) -> bool {
    name.rsplit('.').next().is_some_and(|last| lists(ITSELF, last))
}

/// In C a name sits inside its pointers and parameters. Also says whether there were parameters.
fn innermost_declarator(mut node: Node) -> (Node, bool) {
    let mut has_parameters = false;
    while node.kind().ends_with("_declarator") {
        has_parameters |= node.kind() == "function_declarator";
        let Some(inner) = node.child_by_field_name("declarator").or_else(|| node.named_child(0)) else {
            break;
        };
        node = inner;
    }
    (node, has_parameters)
}

/// Splits `a::Type<T>::name` or `Type.prototype.name` into `Type` and `name`.
fn qualified(path: &str) -> Option<(&str, &str)> {
    let mut parts = path.rsplit(['.', ':']).filter(|part| !part.is_empty());
    let mut next = || Some(parts.next()?.split('<').next()?.trim().trim_start_matches('&'));
    let name = next().filter(|name| is_name(name))?;
    let owner = std::iter::from_fn(next).find(|part| !lists(ITSELF, part));
    Some((owner.filter(|owner| is_name(owner)).unwrap_or_default(), name))
}

fn is_name(name: &str) -> bool {
    let core = name.trim_start_matches('#').trim_end_matches(['?', '!', '=']);
    let is_plain = core.chars().all(|c| is_word(c) || matches!(c, '$' | '-'));
    is_plain && !matches!(core, "" | "_") && name.len() <= MAX_NAME
}
