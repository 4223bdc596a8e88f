//! The agent CLIs' own settings, which F1 must respect and may add to for one launch.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value};

use crate::base::safe;

const MAX_BYTES: u64 = 1024 * 1024;

/// A file of TOML, or else of JSON with comments. It may be a link, as dotfile managers make them.
pub fn read(file: &Path) -> Result<Value> {
    let bytes = safe::read(&dunce::canonicalize(file)?, MAX_BYTES)?.context("it is gone")?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    if file.extension().is_some_and(|extension| extension == "toml") {
        return Ok(toml::from_str(&text)?);
    }
    Ok(Value::Object(parse_json(&text)?))
}

/// `theirs` with the keys and list items of `ours` after its own. A value of theirs always stays.
pub fn merge_json(theirs: &str, ours: &str) -> Result<String> {
    let mut merged = Value::Object(parse_json(theirs)?);
    merge(&mut merged, Value::Object(parse_json(ours)?))?;
    Ok(merged.to_string())
}

fn parse_json(text: &str) -> Result<Map<String, Value>> {
    let object: Option<_> = jsonc_parser::parse_to_serde_value(text, &Default::default())?;
    Ok(object.unwrap_or_default())
}

fn merge(theirs: &mut Value, ours: Value) -> Result<()> {
    match (theirs, ours) {
        (Value::Array(theirs), Value::Array(ours)) => theirs.extend(ours),
        (Value::Object(theirs), Value::Object(ours)) => {
            for (key, value) in ours {
                match theirs.get_mut(&key) {
                    Some(existing) => merge(existing, value)?,
                    None => drop(theirs.insert(key, value)),
                }
            }
        }
        (_, Value::Array(_) | Value::Object(_)) => bail!("a value is of another kind than F1's"),
        _ => {}
    }
    Ok(())
}
