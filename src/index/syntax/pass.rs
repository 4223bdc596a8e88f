//! One pass over a syntax tree, which hands each node to its language's rule.
//!
//! The pass is a loop with a cursor, so no depth of nesting can overflow the stack. It goes through
//! the nodes that hold a syntax error.

use tree_sitter::{Tree, TreeCursor};

use super::extractor::Extractor;
use super::language::{Rule, Syntax};

/// The number of the kind of node that holds what the parser could not place.
const ERROR: u16 = u16::MAX;

#[derive(Clone, Copy, Default)]
struct Rules {
    definition: Option<Rule>,
    usage: Option<Rule>,
    is_comment: bool,
    is_attribute: bool,
}

/// A language's rules, indexed by the number of each kind of node.
pub struct Pass(Vec<Rules>);

impl Pass {
    pub fn new(syntax: &Syntax) -> Self {
        let grammar = tree_sitter::Language::new(syntax.grammar);
        // Kinds that this grammar lacks all land on 0, the end of input.
        let ids = |kinds: &'static str| {
            kinds.split_ascii_whitespace().map(|kind| usize::from(grammar.id_for_node_kind(kind, true)))
        };
        let mut rules = vec![Rules::default(); grammar.node_kind_count()];
        for &(kinds, rule) in syntax.definitions {
            ids(kinds).for_each(|id| rules[id].definition = Some(rule));
        }
        for &(kinds, rule) in syntax.uses {
            ids(kinds).for_each(|id| rules[id].usage = Some(rule));
        }
        ids(syntax.attributes).for_each(|id| rules[id].is_attribute = true);
        for (id, rules) in (0..).zip(&mut rules) {
            let kind = grammar.node_kind_for_id(id).unwrap_or_default();
            rules.is_comment = kind.ends_with("comment") || kind == "haddock";
        }
        Self(rules)
    }

    pub fn read(&self, tree: &Tree, extractor: &mut Extractor) {
        let mut cursor = tree.walk();
        if cursor.node().is_error() {
            extractor.parse_again(cursor.node());
        }
        cursor.goto_first_child();
        loop {
            if self.visit(&cursor, extractor) && cursor.goto_first_child() {
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
            }
        }
    }

    /// Returns whether to go into the node.
    fn visit(&self, cursor: &TreeCursor, extractor: &mut Extractor) -> bool {
        let node = cursor.node();
        let rules = self.0.get(usize::from(node.kind_id())).copied().unwrap_or_default();
        if rules.is_comment {
            extractor.note_comment(node);
            return rules.definition.is_some_and(|rule| rule(extractor, node));
        } else if rules.is_attribute {
            extractor.note_attribute(node);
        } else if std::mem::take(&mut extractor.skips_next) {
            return false;
        }
        if node.kind_id() == ERROR && !extractor.arrive(node, None) {
            extractor.parse_again(node);
        }
        if rules.usage.is_none() && rules.definition.is_none() {
            return true;
        }
        let is_local = extractor.arrive(node, cursor.field_name());
        rules.usage.is_none_or(|rule| rule(extractor, node))
            && (is_local || rules.definition.is_none_or(|rule| rule(extractor, node)))
    }
}
