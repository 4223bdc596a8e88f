//! Keeps what was learnt about a project on the disk, as a table of bytes.
//!
//! A save adds one segment file that holds the new entries, and never changes an old one. So writers
//! need no lock, in one process or in several, and one that is cut short keeps what it did. The
//! newest entry for a key wins; callers check that it still holds. Every failure is a cache miss.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::deadline::{Deadline, Step};
use crate::base::disk;
use crate::base::git::Git;

/// For all projects together, in each of the cache's folders. The oldest segments go first.
const MAX_BYTES: u64 = 256 << 20;
const SEGMENT_BYTES: usize = 8 << 20;
/// With more small segments than this, a project's are merged.
const MAX_SEGMENTS: usize = 16;
/// The most work that quitting Neovim can lose.
const SAVE_EVERY: Duration = Duration::from_secs(2);
const EXTENSION: &str = "map";
/// A hash of the index's source. It seeds the checksum, so that a segment reads as corrupt to any code
/// that would have filled it otherwise.
const VERSION: &str = env!("F1_INDEX_VERSION");

pub type Bytes = Arc<[u8]>;

pub struct Cache {
    folder: PathBuf,
    /// Starts the name of each segment of this project.
    prefix: String,
    state: Mutex<State>,
}

struct State {
    /// Each value, and whether it has been read or written since the cache was opened.
    entries: FxHashMap<u64, (Bytes, bool)>,
    unsaved: Vec<(u64, Bytes)>,
    saved_at: Instant,
    /// The segments that were there at the start, and their size together, until they are tidied.
    found: Option<(Vec<PathBuf>, usize)>,
    /// The size of the entries put since the last [`Cache::forget_unheld`] that had an effect.
    grown_bytes: usize,
}

impl Cache {
    /// The cache in `folder` that all the work trees of `root`'s repository share. `None` if time ran out.
    pub fn open(folder: PathBuf, root: &Path, deadline: &Deadline) -> Option<Self> {
        let shared = Git::at(root).and_then(|git| {
            Some(dunce::canonicalize(git.common_dir()).ok()?.join(root.strip_prefix(git.top()).ok()?))
        });
        let prefix =
            format!("{:016x}-", xxh3_64(shared.as_deref().unwrap_or(root).as_os_str().as_encoded_bytes()));
        let own = entries(&folder).filter(|it| it.file_name().to_string_lossy().starts_with(&prefix));
        let mut segments: Vec<_> = own.map(|it| it.path()).collect();
        segments.sort();

        let (mut entries, mut stored_bytes) = (FxHashMap::default(), 0);
        for segment in &segments {
            (!deadline.passed(Step::Parse)).then_some(())?;
            let bytes = fs::read(segment).unwrap_or_default();
            if let Some(decoded) = decode(&bytes) {
                entries.extend(decoded.into_iter().map(|(key, value)| (key, (value.into(), false))));
                stored_bytes += bytes.len();
            } else {
                let _ = fs::remove_file(segment);
            }
        }
        let found = Some((segments, stored_bytes));
        let state = State { entries, unsaved: Vec::new(), saved_at: Instant::now(), found, grown_bytes: 0 };
        Some(Self { folder, prefix, state: Mutex::new(state) })
    }

    pub fn get(&self, key: u64) -> Option<Bytes> {
        let mut state = self.state.lock().ok()?;
        let (value, is_used) = state.entries.get_mut(&key)?;
        *is_used = true;
        Some(value.clone())
    }

    pub fn put(&self, key: u64, value: Bytes) {
        let Ok(mut state) = self.state.lock() else { return };
        state.grown_bytes += value.len();
        state.entries.insert(key, (value.clone(), true));
        state.unsaved.push((key, value));
        if state.saved_at.elapsed() > SAVE_EVERY {
            state.saved_at = Instant::now();
            let unsaved = std::mem::take(&mut state.unsaved);
            drop(state);
            let _ = self.write(&unsaved);
        }
    }

    /// Saves what is new. With `tidy`, which needs a caller that has asked for every file, it may once
    /// merge the segments and drop the entries that went unused.
    pub fn save(&self, tidy: bool) -> Result<()> {
        let Ok(mut state) = self.state.lock() else { return Ok(()) };
        let (mut unsaved, mut replaced) = (std::mem::take(&mut state.unsaved), Vec::new());
        if let Some((segments, stored_bytes)) = state.found.take_if(|_| tidy) {
            let used = state.entries.iter().filter(|(_, (_, is_used))| *is_used);
            let used_bytes: usize = used.clone().map(|(_, (value, _))| value.len() + size_of::<u64>()).sum();
            let is_scattered = segments.len() > MAX_SEGMENTS + used_bytes / SEGMENT_BYTES;
            if is_scattered || stored_bytes > 2 * used_bytes {
                (unsaved, replaced) =
                    (used.map(|(key, (value, _))| (*key, value.clone())).collect(), segments);
            }
        }
        state.saved_at = Instant::now();
        drop(state);
        self.write(&unsaved)?;
        for segment in &replaced {
            let _ = fs::remove_file(segment);
        }
        if !unsaved.is_empty() {
            evict(&self.folder, MAX_BYTES);
        }
        Ok(())
    }

    /// Frees the entries that nothing else refers to, so that a long run of edits takes no more memory.
    pub fn forget_unheld(&self) {
        if let Ok(mut state) = self.state.lock()
            && state.grown_bytes > SEGMENT_BYTES
            && state.found.is_none()
        {
            state.entries.retain(|_, (value, _)| Arc::strong_count(value) > 1);
            state.grown_bytes = 0;
        }
    }

    fn write(&self, entries: &[(u64, Bytes)]) -> Result<()> {
        let mut entries = entries.iter().peekable();
        while entries.peek().is_some() {
            let (mut body, now) = (Vec::new(), SystemTime::UNIX_EPOCH.elapsed()?.as_nanos());
            while let Some((key, value)) = entries.next_if(|_| body.len() < SEGMENT_BYTES) {
                body = postcard::to_extend(&(key, Slice(value)), body)?;
            }
            body.extend(checksum(&body));
            disk::write_private(&self.folder.join(format!("{}{now:020}.{EXTENSION}", self.prefix)), &body)?;
        }
        Ok(())
    }
}

/// Written in one copy, where serde would go through a slice byte by byte.
struct Slice<'a>(&'a [u8]);

impl serde::Serialize for Slice<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

fn checksum(body: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(body, xxh3_64(VERSION.as_bytes())).to_le_bytes()
}

fn decode(segment: &[u8]) -> Option<Vec<(u64, &[u8])>> {
    let (mut body, stored) = segment.split_last_chunk()?;
    (*stored == checksum(body)).then_some(())?;
    let mut entries = Vec::new();
    while !body.is_empty() {
        let (entry, rest) = postcard::take_from_bytes(body).ok()?;
        entries.push(entry);
        body = rest;
    }
    Some(entries)
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn evict(folder: &Path, max_bytes: u64) {
    let dated = |entry: fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len(), entry.path()))
    };
    let mut files: Vec<_> = entries(folder).filter_map(dated).collect();
    files.sort();
    let mut kept = 0;
    for (_, size, path) in files.iter().rev() {
        kept += size;
        if kept > max_bytes {
            let _ = fs::remove_file(path);
        }
    }
}
