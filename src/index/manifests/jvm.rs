//! The builds of Maven, Gradle and sbt.

use roxmltree::{Document, Node};

use super::manifest::{Manifest, Source, scripts, string_after, uncommented};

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

pub fn gradle(source: &Source) -> Option<Manifest> {
    Some(Manifest::running(if source.sees("gradlew") { "./gradlew" } else { "gradle" }, ["build", "test"]))
}

pub fn sbt(source: &Source) -> Option<Manifest> {
    let code = uncommented(&source.text, "//");
    // A setting that is indented belongs to one of several projects.
    let top: Vec<_> = code.lines().filter(|line| !line.starts_with([' ', '\t'])).collect();
    let top = top.iter().flat_map(|line| line.split_whitespace()).collect::<Vec<_>>().join(" ");
    let mut manifest = Manifest {
        name: string_after(&top, "name :="),
        version: string_after(&top, "version :="),
        description: string_after(&top, "description :="),
        ..Manifest::running("sbt", ["compile", "test"])
    };
    // A dependency is `"group" %% "name" % version`, and perhaps its scope.
    for line in code.lines() {
        let mut parts = line.split('%').map(str::trim).filter(|part| !part.is_empty());
        if let (Some(group), Some(name), Some(_)) = (parts.next(), parts.next(), parts.next())
            && group.ends_with('"')
            && name.starts_with('"')
        {
            let is_for_tests = parts.any(|scope| scope.to_lowercase().contains("test"));
            manifest.add_dependency(name.trim_matches('"'), is_for_tests);
        }
    }
    Some(manifest)
}
