//! How much each file has changed of late, which is the best sign of where work will happen next.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::cache::Cache;
use super::deadline::{Deadline, Step};
use super::file::read_text;
use super::git;

/// No path can be this.
const KEY: &[u8] = b"\0history";
/// A commit counts half when it is this many commits old, and half when it changes this many files.
const HALF_AGE: f32 = 60.0;
const HALF_SWEEP: f32 = 10.0;

/// For each path, its commits, with recent and focused ones counting most.
pub type Churn = FxHashMap<String, f32>;

/// What the history depends on: the commit, and where a shallow clone is cut.
pub fn position(root: &Path, deadline: &Deadline) -> Option<String> {
    let head = git::output(root, &["rev-parse", "--verify", "HEAD"], Step::Walk, deadline)?;
    let cut = read_text(&git::common_dir(git::top(root)?).join("shallow"));
    Some(head + &cut.unwrap_or_default())
}

/// Empty without git.
pub fn churn(root: &Path, position: &str, cache: &Cache, deadline: &Deadline) -> Churn {
    let known = cache.get(KEY).and_then(|bytes| postcard::from_bytes::<(String, Churn)>(&bytes).ok());
    if let Some((_, churn)) = known.filter(|(at, _)| at == position) {
        return churn;
    }
    // Only exact renames: finding the others would read blobs, which a partial clone lacks.
    let args = [
        "log",
        "--max-count=500",
        "--no-merges",
        "--format=%x01",
        "--name-status",
        "-z",
        "-M100%",
        "--relative",
        "HEAD",
        "--",
    ];
    let Some(log) = git::output(root, &args, Step::History, deadline) else { return Churn::default() };
    let churn = weigh(&log);
    if let Ok(bytes) = postcard::to_stdvec(&(position, &churn)) {
        cache.put(KEY, bytes.into());
    }
    churn
}

fn weigh(log: &str) -> Churn {
    let mut churn = Churn::default();
    let mut renamed: FxHashMap<&str, &str> = FxHashMap::default();
    for (age, commit) in log.split('\x01').skip(1).enumerate() {
        let mut fields =
            commit.split('\0').map(|field| field.trim_start_matches('\n')).filter(|it| !it.is_empty());
        let mut changed = Vec::new();
        while let (Some(status), Some(path)) = (fields.next(), fields.next()) {
            let today = |path| renamed.get(path).copied().unwrap_or(path);
            if status.starts_with('R') {
                renamed.insert(path, today(fields.next().unwrap_or(path)));
            } else {
                changed.push(today(path));
            }
        }
        let recency = 1.0 / (1.0 + age as f32 / HALF_AGE);
        let focus = 1.0 / (1.0 + changed.len() as f32 / HALF_SWEEP);
        for path in changed {
            *churn.entry(path.to_owned()).or_default() += recency * focus;
        }
    }
    churn
}
