//! `pom.xml`.

use roxmltree::{Document, Node};

use super::{Manifest, Source, scripts};

pub fn pom(source: &Source) -> Option<Manifest> {
    let document = Document::parse(source.text.trim_start()).ok()?;
    let project = document.root_element();
    let dependencies = |for_tests: bool| {
        let all = children(project, "dependencies").flat_map(|list| children(list, "dependency"));
        let wanted = all.filter(|it| (text(*it, "scope").as_deref() == Some("test")) == for_tests);
        wanted.filter_map(|it| text(it, "artifactId")).collect()
    };
    let inherited = || text(children(project, "parent").next()?, "version");
    Some(Manifest {
        name: text(project, "artifactId"),
        version: text(project, "version").or_else(inherited).filter(|it| !it.contains("${")),
        description: text(project, "description"),
        runner: if source.sees("mvnw") { "./mvnw" } else { "mvn" },
        scripts: scripts(["package", "test", "verify"]),
        dependencies: dependencies(false),
        dev_dependencies: dependencies(true),
        ..Manifest::default()
    })
}

fn children<'a>(node: Node<'a, 'a>, name: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

fn text(node: Node, name: &'static str) -> Option<String> {
    let pieces = children(node, name).next()?.children().filter(Node::is_text).filter_map(|it| it.text());
    Some(pieces.collect::<String>().trim().to_owned()).filter(|text| !text.is_empty())
}
