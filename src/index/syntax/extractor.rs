//! Gathers a file's outline from what its language's rules find, and keeps track of where they are.

use rustc_hash::FxHashSet;
use tree_sitter::{Node, Range};

use super::outline::{Import, Kind, Outline, Symbol};
use super::spans::{lines, paragraphs};
use super::words::has_word;

/// Longer ones are generated or mis-parsed.
const MAX_NAME: usize = 80;
/// How deep macro calls are followed into each other.
const MAX_DEPTH: usize = 3;

/// A node that the pass is inside, and that bears on the definitions within it.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    end: usize,
    /// The type or table that definitions belong to, and its place among the symbols.
    pub owner: &'a str,
    symbol: Option<usize>,
    /// The column of the function that makes definitions local.
    function: Option<usize>,
    pub in_lambda: bool,
    /// In a module that is declared within the file.
    pub in_module: bool,
}

/// What a language is asked about to say whether a definition is public.
pub struct Definition<'a> {
    pub node: Node<'a>,
    /// Its text before the name.
    pub head: &'a str,
    pub name: &'a str,
    pub is_member: bool,
}

impl Definition<'_> {
    pub fn has(&self, modifier: &str) -> bool {
        has_word(self.head, modifier)
    }
}

/// A run of comments and attributes, which belongs to a definition that follows at once.
#[derive(Clone, Copy)]
struct Preamble {
    first: u32,
    first_attribute: Option<u32>,
    last: u32,
}

/// A range of the file to parse on its own.
struct Piece<'a> {
    range: Range,
    scope: Scope<'a>,
    depth: usize,
}

pub struct Extractor<'a> {
    pub source: &'a str,
    pub outline: Outline<'a>,
    /// The field of its parent that the current node is in.
    pub field: &'static str,
    /// Makes the pass skip the next node that is no comment or attribute.
    pub skips_next: bool,
    is_public: fn(&Definition) -> bool,
    may_use: fn(&str) -> bool,
    references: FxHashSet<(&'a str, &'a str)>,
    exports: FxHashSet<&'a str>,
    scopes: Vec<Scope<'a>>,
    preamble: Option<Preamble>,
    pieces: Vec<Piece<'a>>,
    /// That of the piece being read, or 0 for the whole file.
    depth: usize,
    parsed_again_until: usize,
}

impl<'a> Extractor<'a> {
    pub fn new(source: &'a str, is_public: fn(&Definition) -> bool, may_use: fn(&str) -> bool) -> Self {
        Self {
            source,
            outline: Outline::default(),
            field: "",
            skips_next: false,
            is_public,
            may_use,
            references: FxHashSet::default(),
            exports: FxHashSet::default(),
            scopes: Vec::new(),
            preamble: None,
            pieces: Vec::new(),
            depth: 0,
            parsed_again_until: 0,
        }
    }

    pub fn finish(self) -> Outline<'a> {
        let mut outline = self.outline;
        // Of a definition that was parsed twice, the second reading is the better.
        let mut seen = FxHashSet::default();
        outline.symbols.reverse();
        outline.symbols.retain(|symbol| seen.insert(symbol.name.as_ptr()));
        outline.symbols.reverse();
        outline.symbols.sort_by_key(|symbol| symbol.line);
        for symbol in outline.symbols.iter_mut().filter(|symbol| symbol.owner.is_empty()) {
            symbol.is_public |= self.exports.contains(symbol.name) || self.exports.contains("*");
        }
        outline.imports.sort();
        outline.imports.dedup();
        let aliases: FxHashSet<&str> = outline.imports.iter().map(Import::name).chain([""]).collect();
        outline.references =
            self.references.into_iter().filter(|(alias, _)| aliases.contains(alias)).collect();
        outline.references.sort_unstable();
        outline
    }

    /// Moves on to `node`, and returns whether it is local to a function.
    pub(super) fn arrive(&mut self, node: Node, field: Option<&'static str>) -> bool {
        self.field = field.unwrap_or_default();
        while self.scopes.pop_if(|scope| scope.end <= node.start_byte()).is_some() {}
        // An unbalanced brace makes a function swallow those after it; their column gives them away.
        self.scope().function.is_some_and(|column| node.start_position().column > column)
    }

    pub fn scope(&self) -> Scope<'a> {
        self.scopes.last().copied().unwrap_or_default()
    }

    pub fn is_in_function(&self) -> bool {
        self.scope().function.is_some()
    }

    pub fn text(&self, node: Node) -> &'a str {
        self.between(node.start_byte(), node.end_byte())
    }

    /// The source from one byte to another, which may lie beyond its end.
    pub fn between(&self, start: usize, end: usize) -> &'a str {
        self.source.get(start..end.min(self.source.len())).unwrap_or_default()
    }

    /// Adds the definition at `node`, called by the text of `name`. Returns whether to go into it.
    pub fn define(&mut self, node: Node, name: Option<Node>, kind: Kind) -> bool {
        // Several languages put a keyword in backticks to use it as a name.
        name.is_none_or(|name| self.add(node, name, ("", self.text(name).trim_matches('`')), kind))
    }

    /// The same for a name that is only part of the text `at`. An empty owner means the scope's.
    pub fn add(&mut self, node: Node, at: Node, (owner, name): (&'a str, &'a str), kind: Kind) -> bool {
        let is_unfit = |c: char| c.is_whitespace() || c.is_control() || "{}\"`".contains(c);
        if matches!(name, "" | "_") || name.len() > MAX_NAME || name.contains(is_unfit) {
            return kind != Kind::Function || self.hide(node);
        }
        if node.has_error() {
            self.parse_again(node);
        }
        let scope = self.scope();
        let container = scope.symbol.map(|place| &mut self.outline.symbols[place]);
        let owner = match &container {
            _ if !owner.is_empty() && owner != name => owner,
            // A constructor shares the name of its type, and is listed as one with it.
            _ if name != scope.owner => scope.owner,
            Some(container) => container.owner,
            None => "",
        };
        let (start, last) = lines(node);
        let length = last - start + 1;
        container.into_iter().for_each(|it| it.length = it.length.saturating_sub(length).max(1));

        let preamble = self.preamble.take().filter(|it| it.last + 1 >= start && it.first <= start);
        let first = preamble.and_then(|it| it.first_attribute).unwrap_or(start).min(start);
        let head = self.between(node.start_byte(), at.start_byte());
        let is_public = (self.is_public)(&Definition { node, head, name, is_member: !owner.is_empty() });
        let (line, doc) = (lines(at).0, preamble.map_or(first, |it| it.first));
        self.outline.symbols.push(Symbol { name, owner, kind, line, first, last, doc, is_public, length });
        if kind == Kind::Function {
            return self.hide(node);
        }
        let symbol = Some(self.outline.symbols.len() - 1);
        self.enter(node, Scope { owner: name, symbol, function: None, ..scope })
    }

    /// The same for a definition that the pass will not go into.
    pub fn add_leaf(&mut self, node: Node, at: Node, names: (&'a str, &'a str), kind: Kind) {
        let depth = self.scopes.len();
        self.add(node, at, names, kind);
        self.scopes.truncate(depth);
    }

    /// Makes the definitions in `node` local. Returns whether there is a reason to go into it.
    pub fn hide(&mut self, node: Node) -> bool {
        // Only where there is an error can a later definition end up inside.
        let column = if node.has_error() { node.start_position().column } else { 0 };
        self.enter(node, Scope { function: Some(column), ..self.scope() });
        node.has_error() || (self.may_use)(self.text(node))
    }

    /// Makes the definitions in `node` members of `owner`, which is defined elsewhere.
    pub fn extend(&mut self, node: Node, owner: &'a str) -> bool {
        self.enter(node, Scope { owner, symbol: None, ..self.scope() })
    }

    /// Enters a function without a name, whose definitions stand on their own.
    pub fn enter_lambda(&mut self, node: Node) -> bool {
        self.enter(node, Scope { in_lambda: true, owner: "", symbol: None, ..self.scope() })
    }

    pub fn enter_module(&mut self, node: Node) -> bool {
        self.enter(node, Scope { in_module: true, ..self.scope() })
    }

    fn enter(&mut self, node: Node, scope: Scope<'a>) -> bool {
        self.scopes.push(Scope { end: node.end_byte(), ..scope });
        true
    }

    /// Notes a name in use, with the alias of the import before it or an empty one.
    pub fn refer(&mut self, alias: &'a str, name: &'a str) {
        self.references.insert((alias, name));
    }

    /// Makes the top-level definition called `name` public, or all of them for `*`.
    pub fn export(&mut self, name: &'a str) {
        self.exports.insert(name);
    }

    pub fn note_comment(&mut self, node: Node) {
        let indent = self.between(node.start_byte() - node.start_position().column, node.start_byte());
        // A comment after code is about that code.
        if indent.bytes().rev().all(|byte| byte.is_ascii_whitespace()) && !self.text(node).starts_with("#!") {
            self.note(node);
        }
    }

    pub fn note_attribute(&mut self, node: Node) {
        self.note(node).first_attribute.get_or_insert(lines(node).0);
    }

    fn note(&mut self, node: Node) -> &mut Preamble {
        let (first, last) = lines(node);
        let run = self.preamble.filter(|it| it.last + 1 >= first && it.first <= first);
        let run = run.unwrap_or(Preamble { first, first_attribute: None, last });
        self.preamble.insert(Preamble { last: last.max(run.last), ..run })
    }

    /// Asks for `range`, which the grammar has left as plain tokens, to be parsed as code in this scope.
    pub fn parse_later(&mut self, range: Range) {
        if self.depth < MAX_DEPTH {
            self.pieces.push(Piece { range, scope: self.scope(), depth: self.depth + 1 });
        }
    }

    /// A syntax error in `node` may have made it swallow the definitions after it. Asks for each of its
    /// paragraphs that starts at the margin to be parsed alone.
    pub(super) fn parse_again(&mut self, node: Node) {
        if self.depth == 0 && node.start_byte() >= self.parsed_again_until {
            self.parsed_again_until = node.end_byte();
            paragraphs(self.source, node).into_iter().for_each(|range| self.parse_later(range));
        }
    }

    /// The next range for the caller to parse and read, if any was asked for.
    pub fn next_piece(&mut self) -> Option<Range> {
        let Piece { range, scope, depth } = self.pieces.pop()?;
        (self.scopes, self.depth) = (vec![Scope { end: usize::MAX, symbol: None, ..scope }], depth);
        (self.preamble, self.skips_next) = (None, false);
        Some(range)
    }
}
