//! Keeps what was learnt about a project between builds, as a table of bytes.
//!
//! A save adds one segment file that holds the new entries, and never changes an old one. So builds
//! need no lock, in one process or in several, and a build that is cut short keeps what it did. The
//! newest entry for a key wins; callers check that it still holds. Every failure is a cache miss.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::deadline::{Deadline, Step};

/// For all projects together. The oldest segments go first.
const MAX_BYTES: u64 = 256 << 20;
const SEGMENT_BYTES: usize = 8 << 20;
/// With more small segments than this, a project's are merged.
const MAX_SEGMENTS: usize = 16;
/// The most work that quitting Neovim can lose.
const SAVE_EVERY: Duration = Duration::from_secs(2);
const EXTENSION: &str = "map";

/// Seeds the checksum, so that a segment reads as corrupt to any code that would have filled it otherwise.
static VERSION: LazyLock<u64> = LazyLock::new(|| {
    let sources = [
        include_str!("../../Cargo.lock"),
        include_str!("cache.rs"),
        include_str!("file.rs"),
        include_str!("history.rs"),
        include_str!("role.rs"),
        include_str!("languages/mod.rs"),
        include_str!("languages/table.rs"),
        include_str!("symbols/mod.rs"),
        include_str!("symbols/definition.rs"),
        include_str!("symbols/extract.rs"),
        include_str!("symbols/hazards.rs"),
        include_str!("symbols/imports.rs"),
        include_str!("symbols/outline.rs"),
        include_str!("symbols/rules.rs"),
    ];
    sources.iter().fold(0, |seed, source| xxh3_64_with_seed(source.as_bytes(), seed))
});

pub type Bytes = Arc<[u8]>;

pub struct Cache {
    folder: PathBuf,
    /// Starts the name of each segment of this project.
    prefix: String,
    loaded: FxHashMap<u64, Bytes>,
    /// The segments that were there at the start, and their size together.
    segments: Vec<PathBuf>,
    stored_bytes: usize,
    state: Mutex<State>,
}

struct State {
    /// The entries that this build has read or written.
    live: FxHashMap<u64, Bytes>,
    unsaved: Vec<(u64, Bytes)>,
    saved_at: Instant,
}

impl Cache {
    pub fn open(cache_dir: &Path, root: &Path, deadline: &Deadline) -> Self {
        let folder = cache_dir.join("maps");
        let prefix = format!("{:016x}-", xxh3_64(root.as_os_str().as_encoded_bytes()));
        let mut segments = entries(&folder)
            .filter(|it| it.file_name().to_string_lossy().starts_with(&prefix))
            .map(|it| it.path())
            .collect::<Vec<_>>();
        segments.sort();

        let (mut loaded, mut stored_bytes) = (FxHashMap::default(), 0);
        for segment in segments.iter().take_while(|_| !deadline.passed(Step::Walk)) {
            let bytes = fs::read(segment).unwrap_or_default();
            if let Some(entries) = decode(&bytes) {
                loaded.extend(entries.into_iter().map(|(key, value)| (key, value.into())));
                stored_bytes += bytes.len();
            } else {
                let _ = fs::remove_file(segment);
            }
        }
        let state = State { live: FxHashMap::default(), unsaved: Vec::new(), saved_at: Instant::now() };
        Self { folder, prefix, loaded, segments, stored_bytes, state: Mutex::new(state) }
    }

    pub fn get(&self, key: &[u8]) -> Option<Bytes> {
        let key = xxh3_64(key);
        let value = self.loaded.get(&key)?;
        self.state.lock().ok()?.live.insert(key, value.clone());
        Some(value.clone())
    }

    pub fn put(&self, key: &[u8], value: Bytes) {
        let (key, Ok(mut state)) = (xxh3_64(key), self.state.lock()) else { return };
        state.live.insert(key, value.clone());
        state.unsaved.push((key, value));
        if state.saved_at.elapsed() > SAVE_EVERY {
            state.saved_at = Instant::now();
            let unsaved = std::mem::take(&mut state.unsaved);
            drop(state);
            let _ = self.write(&unsaved);
        }
    }

    /// Saves what is new. With `tidy`, which needs a build that saw every file, it may also merge the
    /// segments and drop the entries that went unused.
    pub fn close(self, tidy: bool) -> Result<()> {
        let Ok(state) = self.state.lock() else { return Ok(()) };
        let live_bytes: usize = state.live.values().map(|value| value.len() + size_of::<u64>()).sum();
        let is_scattered = self.segments.len() > MAX_SEGMENTS + live_bytes / SEGMENT_BYTES;
        if tidy && (is_scattered || self.stored_bytes > 2 * live_bytes) {
            self.write(&state.live.clone().into_iter().collect::<Vec<_>>())?;
            for segment in &self.segments {
                let _ = fs::remove_file(segment);
            }
        } else if state.unsaved.is_empty() {
            return Ok(());
        } else {
            self.write(&state.unsaved)?;
        }
        evict(&self.folder, MAX_BYTES);
        Ok(())
    }

    fn write(&self, entries: &[(u64, Bytes)]) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut entries = entries.iter().peekable();
        while entries.peek().is_some() {
            let (mut body, now) = (Vec::new(), SystemTime::UNIX_EPOCH.elapsed()?.as_nanos());
            while let Some((key, value)) = entries.next_if(|_| body.len() < SEGMENT_BYTES) {
                body = postcard::to_extend(&(key, Slice(value)), body)?;
            }
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(&xxh3_64_with_seed(&body, *VERSION).to_le_bytes())?;
            file.write_all(&body)?;
            file.persist(self.folder.join(format!("{}{now:020}.{EXTENSION}", self.prefix)))?;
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

fn decode(segment: &[u8]) -> Option<Vec<(u64, &[u8])>> {
    let (checksum, mut body) = segment.split_first_chunk()?;
    (u64::from_le_bytes(*checksum) == xxh3_64_with_seed(body, *VERSION)).then_some(())?;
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
