//! Go. A folder is a package, and other packages use its names with a prefix.

use tree_sitter::Node;

use crate::index::file::{join, split};
use crate::index::syntax::{
    Brings, ByName, Extractor, Import, Kind, Language, Lookup, Modules, QUOTES, Syntax, is_word, rules,
};

pub const GO: Language = Language::new("Go", "go", SYNTAX);

const SYNTAX: Syntax = Syntax {
    definitions: &[
        ("function_declaration", rules::function),
        ("method_declaration", method),
        ("type_spec type_alias", rules::named_type),
        ("func_literal", rules::local),
    ],
    uses: &[("import_spec", import), ("identifier type_identifier field_identifier", reference)],
    is_public: |it| it.name.starts_with(char::is_uppercase) || it.name == "main",
    ..Syntax::new(
        tree_sitter_go::LANGUAGE,
        "go",
        Lookup::Name(ByName { is_nested: false, of_folder: Some(package) }),
    )
};

fn package(modules: &Modules, folder: &str) -> String {
    let path = modules.package_above(folder).and_then(|(root, module)| join(module, &folder[root.len()..]));
    path.unwrap_or_else(|| format!("./{folder}"))
}

fn method(extractor: &mut Extractor, node: Node) -> bool {
    let field = |name| node.child_by_field_name(name);
    let Some((receiver, name)) = field("receiver").zip(field("name")) else { return true };
    let receiver = extractor.text(receiver).split('[').next().unwrap_or_default();
    let owner = receiver.rsplit(|c| !is_word(c)).find(|word| !word.is_empty()).unwrap_or_default();
    extractor.add(node, name, (owner, extractor.text(name)), Kind::Function)
}

fn import(extractor: &mut Extractor, node: Node) -> bool {
    let mut parts = extractor.text(node).split(QUOTES).map(str::trim);
    let (alias, path) = (parts.next().filter(|it| !it.is_empty()), parts.next().unwrap_or_default());
    // The package in `example.com/name/v2` is called `name`.
    let unversioned = path.rsplit_once("/v").filter(|(_, version)| version.parse::<u32>().is_ok());
    let import = Import::new(path, alias.or(unversioned.map(|(rest, _)| split(rest).1)));
    let brings = if alias == Some(".") { Brings::Contents } else { Brings::Prefix };
    extractor.outline.imports.push(Import { brings, ..import });
    false
}

fn reference(extractor: &mut Extractor, node: Node) -> bool {
    let name = extractor.text(node);
    if let Some(before) = extractor.between(0, node.start_byte()).strip_suffix('.') {
        let alias = before.rsplit(|c| !is_word(c)).next().filter(|alias| !alias.is_empty());
        alias.into_iter().for_each(|alias| extractor.refer(alias, name));
    } else if extractor.field == "function" {
        extractor.refer("", name);
    } else {
        rules::reference(extractor, node);
    }
    false
}
