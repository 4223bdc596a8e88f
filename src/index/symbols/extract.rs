//! One pass over a syntax tree that gathers a file's definitions, imports and references.
//!
//! The pass is a loop with a cursor, so no depth of nesting can overflow the stack. It goes through
//! the nodes that hold a syntax error, and stays out of function bodies that have nothing to give.

use rustc_hash::FxHashSet;
use tree_sitter::{Node, Range, Tree, TreeCursor};

use super::definition::{self, text};
use super::describe;
use super::imports::{self, is_word};
use super::outline::{Kind, Outline};
use super::rules::{Rule, Rules};
use crate::index::languages::{Lookup, Syntax, lists};

/// A binding of anything but a function is listed from this many lines up.
const LONG_VALUE: u32 = 4;

/// A node that the cursor is inside, and that bears on the definitions within it.
#[derive(Clone, Copy, Default)]
struct Scope<'a> {
    end: usize,
    /// The type or table that definitions belong to, and its place among the symbols.
    owner: &'a str,
    symbol: Option<usize>,
    /// The column of the function that makes definitions local.
    function: Option<usize>,
    in_lambda: bool,
    in_module: bool,
}

pub struct Extractor<'a, 'r> {
    source: &'a str,
    syntax: &'static Syntax,
    rules: &'r Rules,
    outline: Outline<'a>,
    references: FxHashSet<(&'a str, &'a str)>,
    scopes: Vec<Scope<'a>>,
    after_test_mark: bool,
    /// The insides of macro calls, each with the scope that it is in.
    unparsed: Vec<(Range, Scope<'a>)>,
}

impl<'a, 'r> Extractor<'a, 'r> {
    pub fn new(source: &'a str, syntax: &'static Syntax, rules: &'r Rules) -> Self {
        let (outline, references, scopes, unparsed) = Default::default();
        Self { source, syntax, rules, outline, references, scopes, after_test_mark: false, unparsed }
    }

    /// The insides of the macro calls in the last tree, for the caller to parse and `read` next.
    pub fn take_unparsed(&mut self) -> Vec<Range> {
        let ranges;
        (ranges, self.scopes) = std::mem::take(&mut self.unparsed).into_iter().unzip();
        self.scopes.reverse();
        ranges
    }

    pub fn read(&mut self, tree: &Tree) {
        let mut cursor = tree.walk();
        cursor.goto_first_child();
        loop {
            if self.visit(&cursor) && cursor.goto_first_child() {
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
            }
        }
    }

    pub fn finish(self) -> Outline<'a> {
        let mut outline = self.outline;
        outline.symbols.sort_by_key(|symbol| symbol.line);
        let lines: Vec<_> = self.source.lines().collect();
        for symbol in &mut outline.symbols {
            let (attributes, comment) = describe::preamble(&lines, symbol.first as usize - 1);
            symbol.first -= attributes as u32;
            symbol.doc = symbol.first - comment as u32;
        }
        outline.imports.sort();
        outline.imports.dedup();
        let aliases: FxHashSet<&str> =
            outline.imports.iter().map(|import| import.name()).chain([""]).collect();
        outline.references =
            self.references.into_iter().filter(|(alias, _)| aliases.contains(alias)).collect();
        outline.references.sort_unstable();
        outline
    }

    /// Returns whether to go into the node.
    fn visit(&mut self, cursor: &TreeCursor) -> bool {
        let node = cursor.node();
        if !self.syntax.nodes.test_marks.is_empty() && self.is_test(node) {
            return false;
        }
        let Some(rule) = self.rules.of(node) else { return true };
        while self.scopes.pop_if(|scope| scope.end <= node.start_byte()).is_some() {}
        let scope = Scope { end: node.end_byte(), ..self.scopes.last().copied().unwrap_or_default() };
        match rule {
            Rule::Reference => self.refer(node, cursor.field_name()),
            Rule::Call => self.call(node),
            Rule::Import(field) => return self.import(node, field, scope),
            Rule::Namespace => return self.namespace(node),
            // An unbalanced brace makes a function swallow those after it; their column gives them away.
            _ if scope.function.is_some_and(|column| node.start_position().column > column) => {}
            Rule::Define(kind, field) => return self.define(node, field, kind, scope),
            Rule::Bind(field) => return self.bind(node, field, scope),
            Rule::Extend(field) => self.extend(node, field, scope),
            Rule::Lambda => self.scopes.push(Scope { in_lambda: true, owner: "", symbol: None, ..scope }),
            Rule::Macro => self.macro_call(node, scope),
        }
        true
    }

    /// Whether `node` is a test's mark, or the item that follows one.
    fn is_test(&mut self, node: Node) -> bool {
        let code = text(node, self.source);
        let is_attribute = code.starts_with('#') && code.ends_with(']');
        let is_test = self.after_test_mark
            || is_attribute && self.syntax.nodes.test_marks.split(' ').any(|mark| code.starts_with(mark));
        self.after_test_mark = is_test && (is_attribute || node.is_extra());
        is_test
    }

    fn define(&mut self, node: Node, field: &str, kind: Kind, scope: Scope<'a>) -> bool {
        // Where `#if` unbalances its braces, the head is all that the parser makes of a C function.
        if node.kind() == "function_declarator" {
            let has_body =
                self.source.get(node.end_byte()..).is_some_and(|it| it.trim_start().starts_with('{'));
            return !has_body || scope.function.is_some() || self.add(node, node, kind, scope);
        }
        let Some(name) = node.child_by_field_name(field) else { return true };
        if node.child_by_field_name("declaration_kind").is_some_and(|it| it.kind() == "extension") {
            self.extend(node, field, scope);
            return true;
        }
        // `struct name` without a body only mentions the type.
        if node.kind().ends_with("_specifier") && node.child_by_field_name("body").is_none() {
            return false;
        }
        self.add(node, name, kind, scope)
    }

    fn bind(&mut self, node: Node, field: &str, scope: Scope<'a>) -> bool {
        let Some((name, value)) = definition::sides(node, field) else { return true };
        let is_long = definition::lines(node) >= LONG_VALUE;
        let is_outermost = scope.owner.is_empty() && !scope.in_lambda;
        match self.rules.of(value) {
            _ if definition::is_itself(text(name, self.source)) => true,
            Some(Rule::Lambda) => self.add(node, name, Kind::Function, scope),
            Some(Rule::Define(kind, _)) => self.add(node, name, kind, scope),
            // As in `const view = memo(() => …)`.
            Some(Rule::Call) if is_long && is_outermost => self.add(node, name, Kind::Function, scope),
            _ if is_long && is_outermost => self.add(node, name, Kind::Value, scope),
            _ => true,
        }
    }

    fn add(&mut self, node: Node, name: Node, kind: Kind, scope: Scope<'a>) -> bool {
        let Some(mut symbol) = definition::symbol(node, name, kind, self.source) else { return true };
        if symbol.owner.is_empty() && symbol.name != scope.owner {
            symbol.owner = scope.owner;
        }
        let symbols = &mut self.outline.symbols;
        if let Some(owner) = scope.symbol {
            symbols[owner].length = symbols[owner].length.saturating_sub(symbol.length).max(1);
        }
        let is_function = symbol.kind == Kind::Function;
        self.scopes.push(if is_function {
            // Only where there is an error can a later definition end up inside.
            let column = node.start_position().column;
            Scope { function: Some(if node.has_error() { column } else { 0 }), ..scope }
        } else {
            Scope { owner: symbol.name, symbol: Some(symbols.len()), function: None, ..scope }
        });
        symbols.push(symbol);

        let nodes = &self.syntax.nodes;
        let may_import =
            || nodes.importers.split_whitespace().any(|word| text(node, self.source).contains(word));
        !is_function || node.has_error() || !nodes.references.is_empty() || may_import()
    }

    fn extend(&mut self, node: Node, field: &str, scope: Scope<'a>) {
        let extended = node.child_by_field_name(field);
        let extended = extended.and_then(|name| definition::symbol(node, name, Kind::Type, self.source));
        self.scopes.push(Scope { owner: extended.map_or("", |it| it.name), symbol: None, ..scope });
    }

    fn macro_call(&mut self, node: Node, scope: Scope<'a>) {
        let braces = node.child(2).filter(|it| text(*it, self.source).starts_with('{'));
        let last = braces.and_then(|it| it.child((it.child_count() as u32).checked_sub(1)?));
        if let (Some(open), Some(close)) = (braces.and_then(|it| it.child(0)), last) {
            let (start_byte, start_point) = (open.end_byte(), open.end_position());
            let (end_byte, end_point) = (close.start_byte(), close.start_position());
            self.unparsed.push((Range { start_byte, start_point, end_byte, end_point }, scope));
        }
    }

    fn namespace(&mut self, node: Node) -> bool {
        let body = node.child_by_field_name("body");
        let head = self.source.get(node.start_byte()..body.map_or(node.end_byte(), |body| body.start_byte()));
        if self.outline.namespace.is_empty()
            && let Some(declared) = imports::dotted(head.unwrap_or_default()).into_iter().next()
        {
            self.outline.namespace = declared.path;
        }
        body.is_some() || node.child_by_field_name("name").is_some()
    }

    fn import(&mut self, node: Node, field: &str, scope: Scope<'a>) -> bool {
        if self.syntax.lookup == Lookup::Crate && node.child_by_field_name("body").is_some() {
            self.scopes.push(Scope { in_module: true, ..scope });
            return true;
        }
        let path = node.child_by_field_name("source");
        if field == "source" && path.is_none() {
            return true;
        }
        let found = imports::of_statement(text(path.unwrap_or(node), self.source), self.syntax.lookup);
        // In a module within the file, a relative path means something else.
        let keeps_meaning = |path: &str| !scope.in_module || path.starts_with("crate/");
        self.outline.imports.extend(found.into_iter().filter(|import| keeps_meaning(&import.path)));
        false
    }

    fn call(&mut self, node: Node) {
        let code = text(node, self.source);
        for function in self.syntax.nodes.importers.split(' ') {
            // The first child is the function, unless this calls what an import returns.
            if let Some(arguments) = code.strip_prefix(function)
                && node.child(0).is_some_and(|first| first.byte_range().len() == function.len())
            {
                self.outline.imports.extend(imports::of_call(function, arguments, self.syntax.family));
            }
        }
    }

    /// Keeps the names that can only mean a type or a package's function, since a variable could shadow.
    fn refer(&mut self, node: Node, field: Option<&str>) {
        let (name, field) = (text(node, self.source), field.unwrap_or_default());
        let before = self.source.get(..node.start_byte()).unwrap_or_default();
        let after = self.source.get(node.end_byte()..).unwrap_or_default();
        let has_packages = self.syntax.lookup == Lookup::Package;
        if let Some(before) = before.strip_suffix('.') {
            let alias = before.rsplit(|c| !is_word(c)).next().unwrap_or_default();
            if has_packages && !alias.is_empty() {
                self.references.insert((alias, name));
            }
            return;
        }
        let is_label = after.starts_with(':') && !after.starts_with("::");
        let is_part = before.ends_with(['\\', '$']) || after.starts_with('\\') || before.ends_with("::");
        let is_type = node.kind() == "type_identifier"
            || name.starts_with(char::is_uppercase) && !lists("name left field function", field);
        if (is_type || has_packages && field == "function") && !is_label && !is_part {
            self.references.insert(("", name));
        }
    }
}
