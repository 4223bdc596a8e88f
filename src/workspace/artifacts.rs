//! F1's own files, and where each goes.

use std::fs::DirEntry;
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::hiding::OWN_LIST;
use super::journal::Kind;
use super::transaction::Transaction;
use crate::base::safe;

pub const FOLDER: &str = ".f1";
const GRAPH_FOLDER: &str = "graphify-out";
const MEMORY: &str = "memory.json";
const RULES: &str = "smart-rules.md";
pub const MAP: &str = "project-map.md";
const REPORT: &str = "GRAPH_REPORT.md";
pub const NAMES: [&str; 4] = [MEMORY, RULES, MAP, REPORT];

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Artifact {
    Rules,
    Map,
    Report,
}

/// How an agent is primed.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Smart,
    Memory,
    Direct,
    Off,
}

impl Transaction {
    /// Makes `.f1/` with its first files. Returns false if git would see them and `mode` doesn't allow
    /// that. After that, or after a refusal, agents must not be sent there.
    pub fn set_up_folder(&mut self, mode: Mode) -> Result<bool> {
        let folder = self.make_folder(FOLDER.as_ref())?;
        self.read_replaceable(&folder.join(MAP))?;
        let unseen = self.hide_in_folder(&folder, &NAMES)?;
        if mode != Mode::Memory && !(unseen.contains(&RULES) && unseen.contains(&MAP)) {
            return Ok(false);
        }
        let rules = folder.join(RULES);
        if !self.is_written(&rules)? {
            self.put_file(&rules, b"")?;
        }

        // No agent reads this one, so there is no reason to stand in for a user's.
        let memory = folder.join(MEMORY);
        if unseen.contains(&MEMORY) && !safe::is_present(&self.root().join(&memory)) {
            let created = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
            let json = serde_json::json!({ "version": env!("CARGO_PKG_VERSION"), "mode": mode, "createdAt": created });
            self.put_file(&memory, format!("{json:#}\n").as_bytes())?;
        }
        Ok(true)
    }

    /// Whether a launch has written `path`, and the user's own file has not come back since.
    fn is_written(&self, path: &Path) -> Result<bool> {
        Ok(match (self.change_at(path), self.read_replaceable(path)?) {
            (Some(Kind::File { pristine, written, .. }), Some(current)) => {
                pristine.as_ref().is_none_or(|old| old.0 != current || written.contains(old))
            }
            _ => false,
        })
    }

    /// Returns the path that names the artifact to an agent. Git may see the file only if `visibly`.
    pub fn write_artifact(&mut self, artifact: Artifact, content: &str, visibly: bool) -> Result<String> {
        let name = match artifact {
            Artifact::Rules => RULES,
            Artifact::Map => MAP,
            Artifact::Report => REPORT,
        };
        let in_graph_folder = artifact == Artifact::Report && !self.user_has_graph();
        for shown in in_graph_folder.then_some(GRAPH_FOLDER).into_iter().chain([FOLDER]) {
            let folder = self.make_folder(shown.as_ref())?;
            // Git is asked each time, since a checkout may have brought a file of this name.
            if self.hide_in_folder(&folder, &[name])?.contains(&name) || (visibly && shown == FOLDER) {
                self.put_file(&folder.join(name), content.as_bytes())?;
                return Ok(format!("{shown}/{name}"));
            }
        }
        Err(safe::refuse(&self.root().join(FOLDER).join(name), "would show in git, so F1 left it alone"))
    }

    /// The user may also have run graphify since F1 made the folder.
    fn user_has_graph(&self) -> bool {
        let full = self.root().join(GRAPH_FOLDER);
        let made = matches!(self.change_at(GRAPH_FOLDER.as_ref()), Some(Kind::Folder)) && !full.is_symlink();
        let is_ours = |entry: DirEntry| entry.file_name() == REPORT || entry.file_name() == OWN_LIST;
        let only_report = || full.read_dir().is_ok_and(|all| all.flatten().all(is_ours));
        safe::is_present(&full) && !(made && only_report())
    }

    /// Whether `path` is in a graph of the user's.
    pub fn is_in_users_graph(&self, path: &Path) -> bool {
        path.starts_with(GRAPH_FOLDER) && self.user_has_graph()
    }
}
