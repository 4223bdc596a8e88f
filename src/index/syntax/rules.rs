//! The rules that several languages share, and the pieces that they are made of.

use tree_sitter::Node;

use super::extractor::Extractor;
use super::imports::dotted;
use super::outline::Kind;
pub use super::spans::lines;
use super::words::{is_word, lists};

/// A value is listed from this many lines up.
const LONG_VALUE: u32 = 4;

pub fn function(extractor: &mut Extractor, node: Node) -> bool {
    extractor.define(node, node.child_by_field_name("name"), Kind::Function)
}

pub fn named_type(extractor: &mut Extractor, node: Node) -> bool {
    extractor.define(node, node.child_by_field_name("name"), Kind::Type)
}

/// For code that has no name, and whose definitions are its own.
pub fn local(extractor: &mut Extractor, node: Node) -> bool {
    extractor.hide(node)
}

pub fn lambda(extractor: &mut Extractor, node: Node) -> bool {
    extractor.enter_lambda(node)
}

pub fn skip(_: &mut Extractor, _: Node) -> bool {
    false
}

/// For a field or a property, which is listed if it is long. What is defined in it is local.
pub fn value(extractor: &mut Extractor, node: Node, name: Option<Node>) -> bool {
    if is_long(node) {
        extractor.define(node, name, Kind::Value);
    }
    extractor.hide(node)
}

pub fn is_long(node: Node) -> bool {
    let (first, last) = lines(node);
    last - first + 1 >= LONG_VALUE
}

/// For an import of dotted names, such as `import a.b.{c, d}`.
pub fn import(extractor: &mut Extractor, node: Node) -> bool {
    extractor.outline.imports.extend(dotted(extractor.text(node)));
    false
}

/// For the declaration of the file's namespace, which may have a body.
pub fn namespace(extractor: &mut Extractor, node: Node) -> bool {
    let body = node.child_by_field_name("body");
    let head = extractor.between(node.start_byte(), body.map_or(node.end_byte(), |body| body.start_byte()));
    if extractor.outline.namespace.is_empty()
        && let Some(declared) = dotted(head).into_iter().next()
    {
        extractor.outline.namespace = declared.path;
    }
    body.is_some() || node.child_by_field_name("name").is_some()
}

/// For a name in use. Only one that must mean a type is kept, since a variable could shadow the others.
pub fn reference(extractor: &mut Extractor, node: Node) -> bool {
    let name = extractor.text(node);
    let is_type = name.starts_with(char::is_uppercase) && !lists("name left field function", extractor.field);
    if (is_type || node.kind() == "type_identifier") && stands_alone(extractor, node) {
        extractor.refer("", name);
    }
    false
}

/// Whether the name at `node` is neither a label nor a later part of a path.
pub fn stands_alone(extractor: &Extractor, node: Node) -> bool {
    let (before, after) =
        (extractor.between(0, node.start_byte()), extractor.between(node.end_byte(), usize::MAX));
    let is_label = after.starts_with(':') && !after.starts_with("::");
    !is_label && !before.ends_with('.') && !before.ends_with("::")
}

pub fn children(node: Node) -> impl Iterator<Item = Node> {
    let mut cursor = node.walk();
    let mut has_more = cursor.goto_first_child();
    let all = std::iter::from_fn(move || {
        let child = has_more.then(|| cursor.node())?;
        has_more = cursor.goto_next_sibling();
        Some(child)
    });
    all.filter(|child| child.is_named() && !child.is_extra())
}

/// The first child of `node` that is of one of `kinds`.
pub fn child<'t>(node: Node<'t>, kinds: &str) -> Option<Node<'t>> {
    children(node).find(|child| lists(kinds, child.kind()))
}

/// Splits `a::Type<T>::name` or `Type.prototype.name` into `Type` and `name`, passing over the parts in
/// `unnamed`. `None` unless the name is a plain word.
pub fn qualified<'a>(path: &'a str, unnamed: &str) -> Option<(&'a str, &'a str)> {
    let is_name = |name: &&str| name.chars().all(|c| is_word(c) || "$#~".contains(c)) && !name.is_empty();
    let mut depth = 0;
    let is_separator = |c: char| {
        depth += i32::from(c == '>') - i32::from(c == '<');
        depth == 0 && matches!(c, '.' | ':')
    };
    let parts = path.rsplit(is_separator).filter(|part| !part.is_empty());
    let mut parts = parts.map(|part| part.split('<').next().unwrap_or(part).trim());
    let name = parts.next().filter(is_name)?;
    Some((parts.find(|part| !lists(unnamed, part)).filter(is_name).unwrap_or_default(), name))
}

/// Defines `node` by the [`qualified`] name at `name`.
pub fn define_qualified(
    extractor: &mut Extractor,
    node: Node,
    name: Node,
    kind: Kind,
    unnamed: &str,
) -> bool {
    extractor.add(node, name, qualified(extractor.text(name), unnamed).unwrap_or_default(), kind)
}
