//! The agents, and a launch as Lua makes it.

use f1_core::config::Mode;
use f1_core::workspace::{Artifact, Import, Lease, Notice, Pointers};

use crate::tree::Tree;

pub const START: &str = "<!-- F1-MEMORY:START -->";
pub const BLOCK: &str = "<!-- F1-MEMORY:START -->
## Project context (F1 Smart + Skills)

Before scanning files, read these first — they define how to work here and save tokens:
- `./.f1/smart-rules.md` — working rules: how to behave in this project.
- `./.f1/project-map.md` — a prebuilt structural map of the project.
<!-- F1-MEMORY:END -->
";
pub const IMPORT: &str = "@AGENTS.md\n<!-- F1-MEMORY:IMPORT AGENTS.md -->\n";
pub const RULES: &str = "# Rules\n\nBe brief.\n";
pub const MAP: &str = "# Map\n\n- src/\n";
pub const REPORT: &str = "# Report\n";

pub fn agent(name: &str) -> Pointers {
    let strings = |names: &[&str]| names.iter().map(ToString::to_string).collect();
    let import = |file: &str, targets| Some(Import { file: file.to_owned(), targets: strings(targets) });
    let (reads, import): (&[&str], _) = match name {
        "claude" => (&["AGENTS.md"], import("CLAUDE.md", &["AGENTS.md"])),
        "codex" => (&["AGENTS.override.md", "AGENTS.md"], None),
        "opencode" => (&["AGENTS.md", "CLAUDE.md"], None),
        "gemini" => (&[], import("GEMINI.md", &["./.f1/smart-rules.md", "./.f1/project-map.md"])),
        "kiro" => (&["AGENTS.md"], None),
        _ => panic!("no agent {name}"),
    };
    // As on a machine that has opencode.
    Pointers { reads: strings(reads), import, fallbacks: strings(&["CLAUDE.md"]), limits: Vec::new() }
}

/// Does all that a smart launch does. Returns the lease and the notices.
pub fn fill(lease: Lease, name: &str) -> (Lease, Vec<Notice>) {
    fill_in(Mode::Smart, lease, name)
}

pub fn fill_in(mode: Mode, lease: Lease, name: &str) -> (Lease, Vec<Notice>) {
    let prepared = lease.prepare(mode, &agent(name)).unwrap();
    if prepared.usable {
        for (artifact, content) in
            [(Artifact::Rules, RULES), (Artifact::Map, MAP), (Artifact::Report, REPORT)]
        {
            lease.write(artifact, content).unwrap();
        }
    }
    (lease, prepared.notices)
}

impl Tree {
    pub fn lease(&self) -> Lease {
        Lease::acquire(&self.state, &self.root).unwrap()
    }

    /// A launch that has nothing to complain of.
    pub fn launch(&self, name: &str) -> Lease {
        let (lease, notices) = fill(self.lease(), name);
        assert_eq!(notices, [""; 0]);
        lease
    }

    /// Launches, lets `during` look, releases, and checks that all is as before, outside the project
    /// too. Returns the launch's notices, with paths relative to the root.
    #[track_caller]
    pub fn round_trip(&self, name: &str, during: impl FnOnce()) -> Vec<Notice> {
        let (before, outside) = (self.snapshot(), crate::tree::snapshot(&self.outside));
        let (lease, notices) = fill(self.lease(), name);
        assert_eq!(crate::tree::snapshot(&self.outside), outside);
        during();
        assert_eq!(lease.release().notices, [""; 0]);
        assert_eq!(self.snapshot(), before);
        assert_eq!(self.state_files(), [""; 0]);
        notices.iter().map(|notice| self.relative(notice)).collect()
    }

    pub fn relative(&self, message: &str) -> String {
        message.replace(&self.path("").display().to_string(), "").replace(std::path::MAIN_SEPARATOR, "/")
    }
}
