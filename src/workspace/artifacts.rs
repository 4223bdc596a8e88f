//! F1's own files: where each goes, and what keeps them out of `git status`.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::journal::{Kind, TEMP_SUFFIX};
use super::placement;
use super::project::Project;
use crate::base::safe;

const FOLDER: &str = ".f1";
const GRAPH_FOLDER: &str = "graphify-out";
const MEMORY: &str = "memory.json";
const RULES: &str = "smart-rules.md";
const MAP: &str = "project-map.md";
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

impl Project {
    /// Makes `.f1/` with its first files. A refusal means that agents must not be sent there.
    pub fn set_up_folder(&mut self, mode: Mode) -> Result<()> {
        let folder = self.own_folder()?;
        self.read_replaceable(&folder.join(MAP))?;
        let rules = folder.join(RULES);
        if !self.is_written(&rules)? {
            self.put_file(&rules, b"")?;
        }

        // No agent reads this one, so there is no reason to stand in for a user's.
        let memory = folder.join(MEMORY);
        if !safe::is_present(&self.root().join(&memory)) {
            let created = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
            let json = serde_json::json!({ "version": env!("CARGO_PKG_VERSION"), "mode": mode, "createdAt": created });
            self.put_file(&memory, format!("{json:#}\n").as_bytes())?;
        }
        Ok(())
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

    /// Returns the path that names the artifact to an agent.
    pub fn write_artifact(&mut self, artifact: Artifact, content: &str) -> Result<String> {
        let name = match artifact {
            Artifact::Rules => RULES,
            Artifact::Map => MAP,
            Artifact::Report => REPORT,
        };
        let (shown, folder) = if artifact == Artifact::Report && !self.user_has_graph() {
            (GRAPH_FOLDER, self.make_folder(GRAPH_FOLDER.as_ref())?)
        } else {
            (FOLDER, self.own_folder()?)
        };
        self.put_file(&folder.join(name), content.as_bytes())?;
        Ok(format!("{shown}/{name}"))
    }

    /// The user may also have run graphify since F1 made the folder.
    fn user_has_graph(&self) -> bool {
        let full = self.root().join(GRAPH_FOLDER);
        let made = matches!(self.change_at(GRAPH_FOLDER.as_ref()), Some(Kind::Folder)) && !full.is_symlink();
        let only_report =
            || full.read_dir().is_ok_and(|all| all.flatten().all(|entry| entry.file_name() == REPORT));
        safe::is_present(&full) && !(made && only_report())
    }

    /// Whether `path` is in a graph of the user's.
    pub fn is_in_users_graph(&self, path: &Path) -> bool {
        path.starts_with(GRAPH_FOLDER) && self.user_has_graph()
    }

    fn own_folder(&mut self) -> Result<PathBuf> {
        let folder = self.make_folder(FOLDER.as_ref())?;
        self.optional(|project| project.hide_from_git(&folder))?;
        Ok(folder)
    }

    /// Names each file rather than `*`, so that the user's `config.json` still shows.
    fn hide_from_git(&mut self, folder: &Path) -> Result<()> {
        let own_list = folder.join(".gitignore");
        let mut names: Vec<_> =
            NAMES.map(String::from).into_iter().chain([format!("*{TEMP_SUFFIX}")]).collect();
        let is_users = self.user_has(&own_list);
        names.extend((!is_users).then(|| ".gitignore".to_owned()));
        // Adding to the user's list would itself show as a change, so git's private list is better.
        let use_private = is_users && folder == Path::new(FOLDER) && self.root().join(".git/info").is_dir();
        let (list, prefix) =
            if use_private { (PathBuf::from(".git/info/exclude"), "/.f1") } else { (own_list, "") };
        let full = self.root().join(&list);
        ensure!(!full.is_symlink(), safe::refuse(&full, "is a link"));

        let patterns: Vec<_> = names.iter().map(|name| format!("{prefix}/{name}")).collect();
        self.add_lines(&list, |text| placement::ignore(text, &patterns))
    }
}
