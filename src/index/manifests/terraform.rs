//! A Terraform module. It has no manifest, so its `main.tf` stands for one.

use super::manifest::{Manifest, Source, after, string_at};

/// Where modules usually list their providers.
const FILES: [&str; 4] = ["versions.tf", "terraform.tf", "providers.tf", "main.tf"];

pub fn module(source: &Source) -> Option<Manifest> {
    let mut manifest = Manifest::running("terraform", ["init", "validate", "plan"]);
    for code in FILES.iter().filter_map(|name| source.read(source.folder, name)) {
        let block = after(&code, "required_providers").next().and_then(|it| it.split("\n}").next());
        let sources = after(block.unwrap_or_default(), "source");
        manifest.dependencies.extend(sources.filter_map(|it| string_at(it.trim_start_matches(['=', ' ']))));
    }
    Some(manifest)
}
