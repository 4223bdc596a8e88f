//! Which lines the latest commits changed.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Asks `git log` for the diffs of the commits on its input, without a program that the repository names.
pub const ARGUMENTS: [&str; 18] = [
    "-c",
    "core.quotePath=false",
    "-c",
    "core.bigFileThreshold=1m",
    "log",
    "--no-walk",
    "--stdin",
    "--format=%x01%H",
    "--unified=0",
    "--inter-hunk-context=0",
    "--no-ext-diff",
    "--no-textconv",
    "--no-renames",
    "--no-color",
    "--no-prefix",
    "--relative",
    "--submodule=short",
    "--",
];

/// Some lines that became others: where each run starts, and its length.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Hunk {
    old: (u32, u32),
    new: (u32, u32),
}

/// A commit's hunks, by path.
pub type Hunks = Vec<(String, Vec<Hunk>)>;

/// The hunks in what git printed for [`ARGUMENTS`], by the id of their commit.
pub fn parse(log: &str) -> FxHashMap<&str, Hunks> {
    let mut commits: Vec<(&str, Hunks)> = Vec::new();
    // A line of content can look like the name of a file, but not before the file's first hunk.
    let mut in_heading = false;
    for line in log.lines() {
        if let Some(id) = line.strip_prefix('\x01') {
            commits.push((id, Vec::new()));
        } else if line.starts_with("diff --git ") {
            in_heading = true;
        } else if let Some((_, files)) = commits.last_mut() {
            if let Some(path) = line.strip_prefix("+++ ").filter(|_| in_heading) {
                files.push((path.trim_end_matches('\t').into(), Vec::new()));
                in_heading = false;
            } else if let (Some(hunk), Some((_, hunks))) = (hunk(line), files.last_mut()) {
                hunks.push(hunk);
            }
        }
    }
    commits.into_iter().collect()
}

/// Reads `@@ -1,2 +3 @@`.
fn hunk(line: &str) -> Option<Hunk> {
    let mut runs = line.strip_prefix("@@ -")?.split(' ').map(|run| {
        let (start, length) = run.split_once(',').unwrap_or((run, "1"));
        Some((start.parse().ok()?, length.parse().ok()?))
    });
    Some(Hunk { old: runs.next()??, new: runs.next()?? })
}

/// Where the lines that each of `commits` wrote in one file are now. The commits come newest first.
///
/// A commit that is missing from them, or a merge, moves lines unseen, so this is an estimate.
pub fn today(commits: &[&[Hunk]]) -> Vec<Vec<RangeInclusive<u32>>> {
    let after = |line: u32, hunks: &&[Hunk]| {
        let above = hunks.iter().take_while(|it| it.old.0.saturating_add(it.old.1.max(1)) <= line);
        above.fold(line, |line, it| line.saturating_add(it.new.1).saturating_sub(it.old.1))
    };
    let moved = |(place, hunks): (usize, &&[Hunk])| {
        let now = |line: u32| commits[..place].iter().rev().fold(line, after);
        hunks.iter().map(|it| now(it.new.0)..=now(it.new.0.saturating_add(it.new.1.max(1) - 1))).collect()
    };
    commits.iter().enumerate().map(moved).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_commits_move_the_lines_of_earlier_ones() {
        let file = "diff --git a.py a.py\n--- a.py\n+++ a.py\n";
        let log = format!(
            "\x01new\n\n{file}@@ -2,0 +3,2 @@\n+++ b.py\n+x\n\x01old\n\n{file}@@ -1 +1 @@\n@@ -9 +9,3 @@ f\n"
        );
        let commits = parse(&log);
        assert_eq!(commits["new"].len(), 1);
        let lines = today(&[&commits["new"][0].1, &commits["old"][0].1]);
        assert_eq!(lines, [vec![3..=4], vec![1..=1, 11..=13]]);
    }
}
