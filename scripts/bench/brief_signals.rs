//! Answers requests for `brief_fit.py`, from one index that it holds.
//!
//! Each line of input is a JSON list of a verb and a request. The answer to `signals` has those of the
//! definitions that were ranked; to `find`, the brief; to `prompt`, the brief or null.

use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};
use f1_core::base::task::Cancel;
use f1_core::brief::{self, Request};
use f1_core::index::Index;
use serde_json::json;

fn main() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let (root, cache) = arguments.next().zip(arguments.next()).context("usage: brief_signals ROOT CACHE")?;
    let (index, cancel) = (Index::of(&root, &cache, &[])?, Cancel::default());
    for line in io::stdin().lines() {
        let (verb, query): (String, String) = serde_json::from_str(&line?)?;
        if verb == "signals" {
            println!("{}", serde_json::to_string(&brief::finalists(&index, &query, &cancel)?)?);
        } else {
            let request = Request { query, unasked: verb == "prompt", ..Request::default() };
            println!("{}", json!(brief::find(&index, &request, &cancel)?.map(|brief| brief.text)));
        }
    }
    Ok(())
}
