//! A language's lists of node kinds, turned into one look-up for each node.

use tree_sitter::Node;

use super::outline::Kind;
use crate::index::languages::Syntax;

/// What to do at a node, with the field that holds its name.
#[derive(Clone, Copy, PartialEq)]
pub enum Rule {
    Define(Kind, &'static str),
    Extend(&'static str),
    Bind(&'static str),
    Import(&'static str),
    Lambda,
    Macro,
    Namespace,
    Call,
    Reference,
}

/// A language's entry in the table, indexed by the number of each kind of node.
pub struct Rules(Vec<Option<Rule>>);

impl Rules {
    pub fn new(syntax: &Syntax) -> Self {
        type Make = fn(&'static str) -> Rule;
        let nodes = &syntax.nodes;
        let table: [(&'static str, Make); 10] = [
            (nodes.functions, |field| Rule::Define(Kind::Function, field)),
            (nodes.types, |field| Rule::Define(Kind::Type, field)),
            (nodes.extensions, Rule::Extend),
            (nodes.bindings, Rule::Bind),
            (nodes.imports, Rule::Import),
            (nodes.lambdas, |_| Rule::Lambda),
            (nodes.macros, |_| Rule::Macro),
            (nodes.namespaces, |_| Rule::Namespace),
            (nodes.calls, |_| Rule::Call),
            (nodes.references, |_| Rule::Reference),
        ];
        let grammar = tree_sitter::Language::new(syntax.grammar);
        let mut rules = vec![None; grammar.node_kind_count()];
        for (list, make) in table {
            for item in list.split_ascii_whitespace() {
                let (kind, field) = item.split_once('.').unwrap_or((item, "name"));
                // Kinds that this grammar lacks all land on 0, the end of input.
                rules[usize::from(grammar.id_for_node_kind(kind, true))] = Some(make(field));
            }
        }
        Self(rules)
    }

    pub fn of(&self, node: Node) -> Option<Rule> {
        *self.0.get(usize::from(node.kind_id()))?
    }
}
