//! The floor for a cold map: reads and parses a project's files on all cores, and does nothing else.
//!
//! Prints the seconds that took, without the walk.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use f1_core::base::heap;
use f1_core::base::task::Cancel;
use f1_core::map::{self, Language};
use rayon::prelude::*;
use tree_sitter::Parser;

fn main() -> Result<()> {
    let root = PathBuf::from(std::env::args_os().nth(1).context("usage: map_parse_only ROOT")?);
    let files = map::files(&root, &[], &Cancel::default())?;
    let parse = |parser: &mut Parser, path: &PathBuf| {
        let syntax = Language::of_extension(path.extension()?.to_str()?)?.syntax.as_ref()?;
        parser.set_language(&syntax.grammar.into()).ok()?;
        parser.parse(std::fs::read(root.join(path)).ok()?, None)
    };
    let started = Instant::now();
    files.iter().par_bridge().for_each_init(heap::parser, |parser, path| drop(parse(parser, path)));
    println!("{}", started.elapsed().as_secs_f64());
    Ok(())
}
