//! HCL, as Terraform, OpenTofu and Packer use it. The definitions are the blocks that have a label.

use tree_sitter::Node;

use crate::index::file::split;
use crate::index::syntax::imports::quoted;
use crate::index::syntax::{ByPath, Extractor, Import, Kind, Language, Lookup, Syntax, rules};

pub const HCL: Language = Language::new("HCL", "tf tofu hcl", SYNTAX);

const SYNTAX: Syntax = Syntax {
    definitions: &[("block", block), ("attribute", rules::skip)],
    ..Syntax::new(tree_sitter_hcl::LANGUAGE, "hcl", Lookup::Path(LOOKUP))
};

/// A module is a folder, for which one of its usual files stands.
const LOOKUP: ByPath = ByPath {
    index: Some("main outputs variables"),
    names: |_, _| Vec::new(),
    resolve: |modules, from, import| modules.module(split(from).0, import),
};

/// `resource "aws_instance" "web"` is the member `web` of `aws_instance`, and `output "ip"` of `output`.
fn block(extractor: &mut Extractor, node: Node) -> bool {
    let words = rules::children(node).take_while(|it| it.kind() != "block_start");
    let words: Vec<_> = words.map(|it| (it, extractor.text(it).trim_matches('"'))).collect();
    let attributes = || rules::child(node, "body").into_iter().flat_map(rules::children);
    match words[..] {
        [(_, "locals")] => {
            for local in attributes().filter(|it| it.kind() == "attribute") {
                let Some(name) = local.named_child(0) else { continue };
                extractor.add_leaf(local, name, ("local", extractor.text(name)), Kind::Value);
            }
        }
        [.., (_, owner), (at, name)] => {
            let is_setting = matches!(owner, "variable" | "output" | "provider");
            extractor.add_leaf(
                node,
                at,
                (owner, name),
                if is_setting { Kind::Value } else { Kind::Function },
            );
            let source = attributes().map(|it| extractor.text(it)).find(|it| it.starts_with("source"));
            let path = source.and_then(quoted).filter(|path| owner == "module" && path.starts_with('.'));
            extractor.outline.imports.extend(path.map(|path| Import::new(path, None)));
        }
        _ => {}
    }
    false
}
