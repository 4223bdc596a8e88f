//! Ruby.

use tree_sitter::Node;

use crate::index::file::split;
use crate::index::syntax::imports::path_in_call;
use crate::index::syntax::{ByPath, Extractor, Import, Kind, Language, Lookup, Syntax, rules};

pub const RUBY: Language = Language { interpreters: "ruby", ..Language::new("Ruby", "rb rake", SYNTAX) };

/// The scanner keeps each open string, and the word of each open heredoc, whose length must fit in a byte.
const MAX_OPEN_BYTES: usize = 250;
const HEREDOC_BYTES: usize = 4;
const STRING_BYTES: usize = 5;

const SYNTAX: Syntax = Syntax {
    definitions: &[
        ("method singleton_method", rules::function),
        ("class module", class),
        ("assignment", constant),
    ],
    uses: &[("call", require)],
    may_use: |code| code.contains("require"),
    prepare: |text| (!has_too_much_open(text)).then_some(text.as_bytes().into()),
    ..Syntax::new(tree_sitter_ruby::LANGUAGE, "ruby", Lookup::Path(LOOKUP))
};

const LOOKUP: ByPath = ByPath {
    index: Some(""),
    names: |modules, path| modules.names_from(path, "lib"),
    resolve: |modules, from, import| modules.relative_or_named(split(from).0, import.trim_end_matches(".rb")),
};

fn class(extractor: &mut Extractor, node: Node) -> bool {
    let name = node.child_by_field_name("name");
    name.is_none_or(|name| rules::define_qualified(extractor, node, name, Kind::Type, ""))
}

/// `Point = Struct.new(:x, :y)` defines a class.
fn constant(extractor: &mut Extractor, node: Node) -> bool {
    let value = node.child_by_field_name("right").map_or("", |it| extractor.text(it));
    let is_class = ["Struct.new", "Class.new", "Data.define"].iter().any(|it| value.starts_with(it));
    let name = node.child_by_field_name("left").filter(|it| is_class && it.kind() == "constant");
    extractor.define(node, name, Kind::Type)
}

fn require(extractor: &mut Extractor, node: Node) -> bool {
    let path_of = |function| path_in_call(extractor.text(node), function);
    let relative = path_of("require_relative").map(|path| format!("./{path}"));
    let path = relative.or(path_of("require").or(path_of("autoload")).map(Into::into));
    extractor.outline.imports.extend(path.map(|path| Import::new(path, None)));
    true
}

fn has_too_much_open(ruby: &str) -> bool {
    let (mut heredocs, mut strings) = (Vec::new(), 0_usize);
    let mut rest = ruby;
    ruby.split_inclusive('\n').any(|line| {
        heredocs.retain(|word| *word != line.trim());
        let starts = line.match_indices("<<").map(|(at, _)| rest[at + 2..].trim_start_matches(['-', '~']));
        heredocs.extend(starts.filter_map(heredoc_word).take(MAX_OPEN_BYTES));
        rest = &rest[line.len()..];
        let mut deepest = strings;
        for (at, brace) in line.match_indices(['{', '}']) {
            let opens = line[..at].ends_with('#') || strings > 0;
            strings = if brace == "}" { strings.saturating_sub(1) } else { strings + usize::from(opens) };
            deepest = deepest.max(strings);
        }
        let words: usize = heredocs.iter().map(|word| word.len() + HEREDOC_BYTES).sum();
        words + deepest * STRING_BYTES > MAX_OPEN_BYTES
    })
}

/// The word that `text`, which follows `<<`, would give a heredoc.
fn heredoc_word(text: &str) -> Option<&str> {
    let word = match text.chars().next()? {
        // The scanner reads on to the closing quote, on whichever line that is.
        quote @ ('"' | '\'' | '`') => text[1..].split(quote).next(),
        _ => text.split(|c: char| !c.is_alphanumeric() && c != '_').next(),
    };
    word.filter(|word| !word.is_empty() && *word != "self")
}
