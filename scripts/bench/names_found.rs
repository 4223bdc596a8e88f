//! Prints the definitions that F1 finds in each file named on the standard input. Run by names.py.
//!
//! A line of output is a JSON object for one file. Generated files, and those in another format than
//! their extension says, get none.

use anyhow::Result;
use f1_core::index::file::read_text;
use f1_core::index::languages::Language;
use f1_core::index::role::looks_generated;
use f1_core::index::symbols::Outliner;
use serde_json::json;

fn main() -> Result<()> {
    let mut outliner = Outliner::default();
    for path in std::io::stdin().lines() {
        let path = path?;
        let Some(text) = read_text(path.as_ref()).filter(|text| !looks_generated(text)) else { continue };
        let extension = Language::true_extension(path.rsplit('.').next().unwrap_or_default(), &text);
        let language = Language::of_extension(extension).filter(|it| it.syntax.is_some());
        if let Some(outline) = language.and_then(|it| outliner.outline(it, &text, || false)) {
            println!("{}", json!({ "path": path, "symbols": outline.symbols }));
        }
    }
    Ok(())
}
