//! Bash and the POSIX shell.

use tree_sitter::Node;

use crate::index::file::split;
use crate::index::syntax::{ByPath, Extractor, Import, Kind, Language, Lookup, QUOTES, Syntax, rules};

pub const BASH: Language =
    Language { interpreters: "sh bash dash", ..Language::new("Bash", "sh bash", SYNTAX) };

const SYNTAX: Syntax = Syntax {
    definitions: &[("function_definition", rules::function), ("word", lone_head)],
    uses: &[("command", source)],
    may_use: |code| code.contains("source ") || code.contains(". "),
    is_public: |it| !it.name.starts_with('_'),
    prepare: |text| Some(without_inner_semicolons(text).into()),
    ..Syntax::new(tree_sitter_bash::LANGUAGE, "shell", Lookup::Path(LOOKUP))
};

const LOOKUP: ByPath = ByPath {
    index: None,
    names: |modules, path| modules.names_from(path, ""),
    resolve: |modules, from, import| {
        let folder = split(from).0;
        modules.file(folder, import).or_else(|| modules.named(folder, import))
    },
};

/// The grammar loses its way at the `;` in `${list:+$list;}`.
fn without_inner_semicolons(text: &str) -> Vec<u8> {
    let (mut depth, mut previous) = (0_usize, 0);
    let replace = |byte| {
        depth = match (std::mem::replace(&mut previous, byte), byte) {
            (b'$', b'{') => depth + 1,
            (_, b'}') => depth.saturating_sub(1),
            (_, b'\n') | (b'$', b'(') => 0,
            _ => depth,
        };
        if byte == b';' && depth > 0 { b'_' } else { byte }
    };
    text.bytes().map(replace).collect()
}

/// Of a function with syntax that the grammar lacks, only the head is left.
fn lone_head(extractor: &mut Extractor, node: Node) -> bool {
    let after = extractor.between(node.end_byte(), usize::MAX);
    let is_head = !extractor.is_in_function() && after.trim_start_matches(' ').starts_with("()");
    if let Some(error) = is_head.then(|| node.parent()).flatten().filter(Node::is_error) {
        let whole = if rules::lines(error).0 == rules::lines(node).0 { error } else { node };
        extractor.add_leaf(whole, node, ("", extractor.text(node)), Kind::Function);
    }
    false
}

fn source(extractor: &mut Extractor, node: Node) -> bool {
    let code = extractor.text(node);
    let path = code.strip_prefix("source ").or(code.strip_prefix(". ")).and_then(|arguments| {
        // The path is what follows the last variable, as in `"$(dirname "$0")/lib.sh"`.
        let after =
            arguments.rfind('$').map_or(Some(arguments), |at| Some(arguments[at..].split_once('/')?.1));
        after?.split_whitespace().next()
    });
    extractor.outline.imports.extend(path.map(|path| Import::new(path.replace(QUOTES, ""), None)));
    true
}
