//! Gives a CLI instructions through its own channel, which outlives `/clear` and compaction.
//!
//! Each channel takes one value, so whatever the user already passes on it is read and kept. If
//! that can't be done the channel isn't used: their instructions matter more than F1's.

mod codex;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::base::disk::{self, Access};

pub use codex::fallback_files as codex_fallback_files;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    Claude,
    Codex,
    Opencode,
    Kilo,
    Copilot,
}

/// How a CLI is about to be started.
#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Invocation {
    /// The agent's `cmd`, which may be a wrapper with arguments of its own.
    pub cmd: Vec<String>,
    /// What follows F1's own arguments.
    pub args: Vec<String>,
    /// On the way in, the variables that [`VARIABLES`] names; on the way out, also those to set.
    pub env: BTreeMap<String, String>,
}

/// The variables that a channel reads.
pub const VARIABLES: [&str; 4] = [OPENCODE, KILO, COPILOT, codex::HOME];
const OPENCODE: &str = "OPENCODE_CONFIG_CONTENT";
const KILO: &str = "KILO_CONFIG_CONTENT";
const COPILOT: &str = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS";

/// Returns `call`, changed to carry `text`. `folder` is the session's own, outside `root`.
pub fn open(
    channel: Channel,
    mut call: Invocation,
    text: &str,
    folder: &Path,
    root: &Path,
) -> Result<Invocation> {
    match channel {
        Channel::Claude => {
            let mut theirs = Vec::from_iter(call.take(&["--append-system-prompt"], |_| true));
            if let Some(file) = call.take(&["--append-system-prompt-file"], |_| true) {
                theirs.push(
                    std::fs::read_to_string(root.join(&file))
                        .with_context(|| format!("{file} cannot be read"))?,
                );
            }
            theirs.push(text.to_owned());
            call.cmd.extend(["--append-system-prompt-file".to_owned(), write(folder, &theirs.join("\n\n"))?]);
        }
        Channel::Codex => codex::open(&mut call, text, root)?,
        Channel::Opencode => add_to_config(&mut call, OPENCODE, write(folder, text)?)?,
        Channel::Kilo => add_to_config(&mut call, KILO, write(folder, text)?)?,
        Channel::Copilot => {
            let folder_name = folder.to_string_lossy();
            ensure!(!folder_name.contains(','), "{COPILOT} can't name {folder_name}");
            write(folder, text)?;
            let folders = call.env.entry(COPILOT.to_owned()).or_default();
            *folders = format!("{folders},{folder_name}").trim_start_matches(',').to_owned();
        }
    }
    Ok(call)
}

/// Returns the path of the file, under a name that Copilot looks for.
fn write(folder: &Path, text: &str) -> Result<String> {
    let file: PathBuf = folder.join("f1.instructions.md");
    disk::create_private_folder(folder)?;
    disk::options(Access::OwnerOnly).create_new(true).open(&file)?.write_all(text.as_bytes())?;
    Ok(file.to_str().context("the name of Neovim's temporary folder is not UTF-8")?.to_owned())
}

fn add_to_config(call: &mut Invocation, variable: &str, file: String) -> Result<()> {
    let json = call.env.entry(variable.to_owned()).or_default();
    let config: Option<Map<String, Value>> = jsonc_parser::parse_to_serde_value(json, &Default::default())
        .with_context(|| format!("{variable} is not a JSON object"))?;
    let mut config = config.unwrap_or_default();
    let files = config.entry("instructions").or_insert(Value::Array(Vec::new())).as_array_mut();
    files.with_context(|| format!("the instructions in {variable} are not a list"))?.push(file.into());
    *json = Value::Object(config).to_string();
    Ok(())
}

impl Invocation {
    /// Takes out every `--option value` or `--option=value` that `wanted` accepts, and returns the
    /// last value, which is the one that a CLI uses.
    fn take(&mut self, names: &[&str], wanted: impl Fn(&str) -> bool) -> Option<String> {
        let mut last = None;
        for list in [&mut self.cmd, &mut self.args] {
            while let Some((range, value)) = find_option(list, names, &wanted) {
                last = Some(value);
                list.drain(range);
            }
        }
        last
    }
}

fn find_option(
    list: &[String],
    names: &[&str],
    wanted: impl Fn(&str) -> bool,
) -> Option<(std::ops::Range<usize>, String)> {
    list.iter().enumerate().find_map(|(index, word)| {
        let (range, value) = match word.split_once('=') {
            Some((name, value)) if names.contains(&name) => (index..index + 1, value),
            _ if names.contains(&word.as_str()) => (index..index + 2, list.get(index + 1)?.as_str()),
            _ => return None,
        };
        wanted(value).then(|| (range, value.to_owned()))
    })
}

#[cfg(test)]
mod tests;
