//! C#.

use tree_sitter::Node;

use crate::index::syntax::imports::dotted;
use crate::index::syntax::{Brings, ByName, Extractor, Import, Language, Lookup, Syntax, rules};

pub const CSHARP: Language = Language::new("C#", "cs", SYNTAX);

const SYNTAX: Syntax = Syntax {
    definitions: &[
        ("method_declaration constructor_declaration local_function_statement", rules::function),
        (
            "class_declaration interface_declaration struct_declaration enum_declaration record_declaration \
             delegate_declaration",
            rules::named_type,
        ),
        ("property_declaration", |it, node| rules::value(it, node, node.child_by_field_name("name"))),
        ("block", rules::local),
    ],
    uses: &[
        ("namespace_declaration file_scoped_namespace_declaration", rules::namespace),
        ("using_directive", using),
        ("identifier", rules::reference),
    ],
    ..Syntax::new(
        tree_sitter_c_sharp::LANGUAGE,
        "dotnet",
        Lookup::Name(ByName { is_nested: true, of_folder: None }),
    )
};

fn using(extractor: &mut Extractor, node: Node) -> bool {
    let code = extractor.text(node);
    let opened = |import: Import| {
        let is_namespace = import.alias.is_none() && !code.contains("using static ");
        let brings = if is_namespace { Brings::Contents } else { Brings::Itself };
        Import { brings, is_global: is_namespace && code.starts_with("global "), ..import }
    };
    extractor.outline.imports.extend(dotted(code).into_iter().map(opened));
    false
}
