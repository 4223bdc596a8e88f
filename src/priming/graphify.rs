//! Runs graphify, an optional tool that draws a project's code graph, and reads its report.
//!
//! All that graphify writes goes to a folder of F1's cache, where it also speeds up the next run.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use xxhash_rust::xxh3::xxh3_64;

use crate::base::disk;
use crate::base::process::{self, TimedOut};
use crate::base::task::Cancel;

pub const TIME_LIMIT: Duration = Duration::from_secs(30);
/// About 4,000 tokens: the report shouldn't cost the agent more than the map does.
const REPORT_LIMIT: usize = 16_000;
const CUT_NOTE: &str = "\n(F1 cut the report here.)\n";
/// A project that was too slow once would make every launch wait for nothing.
const TOO_SLOW_MARK: &str = "f1-too-slow";

/// graphify, as run for one project.
pub struct Graphify {
    root: PathBuf,
    out: PathBuf,
}

impl Graphify {
    pub fn new(cache_dir: &Path, root: &Path) -> Self {
        let key = xxh3_64(root.as_os_str().as_encoded_bytes());
        Self { root: root.to_owned(), out: cache_dir.join("graphify").join(format!("{key:016x}")) }
    }

    /// Brings the graph up to date and returns its report.
    pub fn update(&self, program: &Path, limit: Duration, cancel: &Cancel) -> Result<String> {
        let mark = self.out.join(TOO_SLOW_MARK);
        ensure!(!mark.exists(), "it was too slow in this project before (`:F1 clean` lets it try again)");
        disk::create_private_folder(&self.out).with_context(|| self.out.display().to_string())?;

        let started = Instant::now();
        let mut output = process::run(&mut self.command(program), limit, cancel);
        // graphify refuses a graph that has shrunk, and would do so at every launch. Forcing it is the
        // cure, but only then, since that also turns its cache off.
        if output
            .as_ref()
            .is_ok_and(|output| String::from_utf8_lossy(&output.stderr).contains("Refusing to overwrite"))
        {
            let left = limit.saturating_sub(started.elapsed());
            output = process::run(self.command(program).env("GRAPHIFY_FORCE", "1"), left, cancel);
        }
        let output = output.or_else(|error| {
            if error.is::<TimedOut>() {
                fs::write(&mark, "")?;
                bail!("{}; launches in this project skip it until `:F1 clean`", TimedOut(limit));
            }
            Err(error)
        })?;
        if !output.status.success() {
            let stderr = String::from_utf8_lossy(&output.stderr);
            let last_line = stderr.lines().map(str::trim).rfind(|line| !line.is_empty());
            bail!("it failed with {}: {}", output.status, last_line.unwrap_or("no message"));
        }
        let report = fs::read(self.out.join("GRAPH_REPORT.md")).context("it wrote no report")?;
        Ok(cut(&String::from_utf8_lossy(&report)))
    }

    /// Lets a project that was too slow try again. Returns whether it was one.
    pub fn allow_retry(&self) -> Result<bool> {
        Ok(disk::remove_file(&self.out.join(TOO_SLOW_MARK))?)
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.args(["update", "."]).current_dir(&self.root).env("GRAPHIFY_OUT", &self.out);
        // Without both of these, graphify runs a `random.py` or `graphify.py` that it finds in the project.
        command.env("PYTHONSAFEPATH", "1").env("PYTHONHASHSEED", "0");
        // An empty or relative entry here would name the project too.
        if let Some(paths) = std::env::var_os("PYTHONPATH") {
            let absolute = std::env::split_paths(&paths).filter(|path| path.is_absolute());
            command.env("PYTHONPATH", std::env::join_paths(absolute).unwrap_or_default());
        }
        // Without this, graphify rewrites the skills in the user's home folder.
        command.env("GRAPHIFY_NO_AUTO_REFRESH", "1");
        command.env_remove("GRAPHIFY_FORCE");
        command
    }
}

/// Cuts a long report at the end of a line.
fn cut(report: &str) -> String {
    if report.len() <= REPORT_LIMIT {
        return report.to_owned();
    }
    let room = &report.as_bytes()[..REPORT_LIMIT - CUT_NOTE.len()];
    let end = room.iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
    format!("{}{CUT_NOTE}", &report[..end])
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use tempfile::TempDir;

    use super::*;

    /// `sh update .` runs the file `update`, which makes `sh` a graphify that does as it is told.
    fn fake(script: &str) -> (TempDir, Graphify) {
        let dir = TempDir::new().unwrap();
        fs::write(dir.path().join("update"), script).unwrap();
        symlink("/bin/sh", dir.path().join("sh")).unwrap();
        let graph = Graphify::new(&dir.path().join("cache"), dir.path());
        (dir, graph)
    }

    fn update(graph: &Graphify, limit: Duration) -> Result<String, String> {
        graph.update(&graph.root.join("sh"), limit, &Cancel::default()).map_err(|error| error.to_string())
    }

    #[test]
    fn a_failure_gives_the_last_line_of_its_message() {
        let (_dir, graph) = fake("echo first >&2; echo 'no code' >&2; exit 1");
        assert_eq!(update(&graph, TIME_LIMIT).unwrap_err(), "it failed with exit status: 1: no code");
    }

    #[test]
    fn it_is_forced_only_after_it_refuses_a_smaller_graph() {
        let report = r#"echo "force=$GRAPHIFY_FORCE" > "$GRAPHIFY_OUT/GRAPH_REPORT.md""#;
        assert_eq!(update(&fake(report).1, TIME_LIMIT).unwrap(), "force=\n");
        let refusal = r#"[ "$GRAPHIFY_FORCE" ] || { echo 'Refusing to overwrite' >&2; exit 1; }"#;
        assert_eq!(update(&fake(&format!("{refusal}\n{report}")).1, TIME_LIMIT).unwrap(), "force=1\n");
    }

    #[test]
    fn success_without_a_report_is_a_failure() {
        let (_dir, graph) = fake("exit 0");
        assert_eq!(update(&graph, TIME_LIMIT).unwrap_err(), "it wrote no report");
    }

    #[test]
    fn a_time_out_is_remembered_until_a_retry_is_allowed() {
        let (dir, graph) = fake("sleep 60");
        assert!(update(&graph, Duration::from_millis(50)).unwrap_err().contains("longer than 0.05 s"));
        fs::write(dir.path().join("update"), "echo graph > \"$GRAPHIFY_OUT/GRAPH_REPORT.md\"").unwrap();
        assert!(update(&graph, TIME_LIMIT).unwrap_err().contains("too slow in this project before"));
        assert!(graph.allow_retry().unwrap());
        assert_eq!(update(&graph, TIME_LIMIT).unwrap(), "graph\n");
        assert!(!graph.allow_retry().unwrap());
    }

    #[test]
    fn a_long_report_is_cut_between_lines() {
        let report = cut(&"é, a line\n".repeat(5000));
        assert!((REPORT_LIMIT - 20..=REPORT_LIMIT).contains(&report.len()));
        assert!(report.ends_with(&format!("é, a line\n{CUT_NOTE}")));
    }
}
