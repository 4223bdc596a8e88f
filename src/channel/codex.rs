//! Codex takes `-c developer_instructions=…`, which replaces the value in its config files.
//!
//! `-c` is deprecated and shows in the process list, but the other ways are worse:
//! `model_instructions_file` replaces Codex's own prompt, and under `--profile` Codex saves trust
//! and settings into the profile, which would take them along when F1 removes it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use toml::{Table, Value};

use super::{Invocation, find_option};

pub const HOME: &str = "CODEX_HOME";
const KEY: &str = "developer_instructions";
/// Linux refuses an argument of 128 KiB.
const MAX_BYTES: usize = 120 * 1024;

pub fn open(call: &mut Invocation, text: &str, root: &Path) -> Result<()> {
    // There `codex` is a batch file, and cmd.exe would run parts of the text.
    ensure!(!cfg!(windows), "Windows can't pass them safely as an argument");
    let is_ours = |setting: &str| setting.split_once('=').is_some_and(|(key, _)| key.trim() == KEY);
    let theirs = match call.take(&["-c", "--config"], is_ours) {
        Some(setting) => Some(value_of(&setting)),
        None => configured(call, root, KEY)?.and_then(|value| value.as_str().map(str::to_owned)),
    };
    let text = theirs.map_or(text.to_owned(), |theirs| format!("{theirs}\n\n{text}"));
    // A JSON string is a TOML string too, but for a raw DEL.
    let setting = format!("{KEY}={}", serde_json::to_string(&text)?.replace('\x7f', "\\u007f"));
    ensure!(setting.len() <= MAX_BYTES, "they are too long for an argument");
    call.cmd.extend(["-c".to_owned(), setting]);
    Ok(())
}

/// The files that this user has Codex read when there is no AGENTS.md, and that a new one would hide.
pub fn fallback_files(call: &Invocation, root: &Path) -> Vec<String> {
    let names = configured(call, root, "project_doc_fallback_filenames").ok().flatten();
    names.and_then(|names| names.try_into().ok()).unwrap_or_default()
}

/// Codex reads a value as TOML, or else as it stands.
fn value_of(setting: &str) -> String {
    let parsed = setting.parse::<Table>().ok().and_then(|table| Some(table.get(KEY)?.as_str()?.to_owned()));
    parsed.unwrap_or_else(|| setting.split_once('=').unwrap_or_default().1.trim().to_owned())
}

/// The value that Codex would take from its files: a trusted project's, the profile's, the
/// user's, or the system's.
fn configured(call: &Invocation, root: &Path, key: &str) -> Result<Option<Value>> {
    let home = call.env.get(HOME).filter(|home| !home.is_empty()).map(PathBuf::from);
    let home =
        home.or_else(|| Some(std::env::home_dir()?.join(".codex"))).context("there is no home folder")?;
    let profile = [&call.args, &call.cmd]
        .into_iter()
        .find_map(|list| find_option(list, &["-p", "--profile"], |_| true));

    let mut layers = vec![read(Path::new("/etc/codex/config.toml"))?, read(&home.join("config.toml"))?];
    if let Some((_, name)) = profile {
        layers.push(read(&home.join(format!("{name}.config.toml")))?);
    }
    let trust =
        layers.iter().rev().find_map(|layer| layer.get("projects")?.get(root.to_str()?)?.get("trust_level"));
    if trust.and_then(Value::as_str) == Some("trusted") {
        layers.push(read(&root.join(".codex/config.toml"))?);
    }
    Ok(layers.into_iter().rev().find_map(|mut layer| layer.remove(key)))
}

fn read(file: &Path) -> Result<Table> {
    let text = match std::fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Table::new()),
        other => other.with_context(|| format!("{} cannot be read", file.display()))?,
    };
    text.parse().ok().with_context(|| format!("{} is not valid TOML", file.display()))
}
