//! F1's own files: where each goes, and what keeps them out of `git status`.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::guard;
use super::journal::{Kind, TEMP_SUFFIX};
use super::placement;
use super::project::Project;
use crate::config::Mode;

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

impl Project {
    /// Makes `.f1/` with its first files. A refusal means that agents must not be sent there.
    pub fn set_up_folder(&mut self, mode: Mode) -> Result<()> {
        let folder = self.own_folder()?;
        self.read_replaceable(&folder.join(MAP))?;
        self.put_unless_there(&folder.join(RULES), b"")?;

        let created = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let memory =
            serde_json::json!({ "version": env!("CARGO_PKG_VERSION"), "mode": mode, "createdAt": created });
        self.optional(|project| {
            project.put_unless_there(&folder.join(MEMORY), format!("{memory:#}\n").as_bytes())
        })?;
        Ok(())
    }

    /// What a live launch has written stays.
    fn put_unless_there(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        let current = self.read_replaceable(path)?;
        match (self.change_at(path), current) {
            (Some(Kind::File { pristine, written, .. }), Some(current))
                if pristine.as_ref().is_none_or(|old| old.0 != current || written.contains(old)) =>
            {
                Ok(())
            }
            _ => self.put_file(path, bytes),
        }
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
        guard::is_present(&full) && !(made && only_report())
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
        let (list, prefix) = if !self.user_has(&own_list) {
            names.push(".gitignore".to_owned());
            (own_list, String::new())
        } else if folder == Path::new(FOLDER) && self.root().join(".git/info").is_dir() {
            // Adding to the user's list would itself show as a change.
            (PathBuf::from(".git/info/exclude"), format!("/{FOLDER}"))
        } else {
            (own_list, String::new())
        };
        let full = self.root().join(&list);
        ensure!(!full.is_symlink(), guard::refuse(&full, "is a link"));

        let patterns: Vec<_> = names.iter().map(|name| format!("{prefix}/{name}")).collect();
        self.add_lines(&list, |text| placement::ignore(text, &patterns))
    }
}
