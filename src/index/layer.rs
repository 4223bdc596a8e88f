//! One kind of thing that is worked out from each file's content, such as its outline.
//!
//! The result is cached under a hash of that content, so a second work tree, a renamed file or a
//! touched one costs only a read. A file whose stamp is known is not even read.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, TryLockError};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::cache::{Bytes, Cache};
use super::deadline::{Deadline, Step};
use super::file::File;
use crate::base::workers::{self, Priority};

/// About a tenth of a second of parsing. More is done at a low priority.
const LONG_WORK_BYTES: u64 = 1 << 20;
const WAIT_STEP: Duration = Duration::from_millis(2);

pub struct Layer {
    root: PathBuf,
    folder: PathBuf,
    /// Opened by the first caller. Callers take turns, so that no file is worked on twice.
    cache: Mutex<Option<Cache>>,
}

/// A file, and where its result goes.
pub type Slot<'a> = (&'a File, &'a OnceLock<Bytes>);

/// Whether a caller asks for all the files that the layer is for, so that the cache may drop the rest.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    All,
    Some,
}

impl Layer {
    pub fn new(root: &Path, folder: PathBuf) -> Self {
        Self { root: root.to_owned(), folder, cache: Mutex::default() }
    }

    /// Fills the empty slots, in their order, until time runs out. `work` gets a `T` of its thread's
    /// own, and gives `None` if it was stopped.
    pub fn fill<T: Default>(
        &self,
        mut slots: Vec<Slot>,
        extent: Extent,
        deadline: &Deadline,
        work: impl Fn(&mut T, &File, &str) -> Option<Vec<u8>> + Sync,
    ) -> Result<()> {
        slots.retain(|(_, slot)| slot.get().is_none());
        let Some(mut turn) = (!slots.is_empty()).then(|| self.wait_for_turn(deadline)).flatten() else {
            return Ok(());
        };
        if turn.is_none() {
            *turn = Cache::open(self.folder.clone(), &self.root, deadline);
        }
        let Some(cache) = turn.as_ref() else { return Ok(()) };
        slots.retain(|(file, slot)| {
            slot.get().is_none() && self.recall(file, cache).map(|bytes| slot.set(bytes)).is_none()
        });

        let is_long = slots.iter().map(|(file, _)| file.size).sum::<u64>() > LONG_WORK_BYTES;
        // A bridge hands the files out in order, where a parallel slice would start at its middle too.
        let in_time = slots.iter().take_while(|_| !deadline.passed(Step::Parse)).par_bridge();
        let learn = |state: &mut T, (file, slot): &Slot| {
            if let Some(bytes) = self.read(file, cache, |text| work(state, file, text)) {
                let _ = slot.set(bytes);
            }
        };
        if !slots.is_empty() {
            let priority = if is_long { Priority::Low } else { Priority::Normal };
            workers::run(priority, || in_time.for_each_init(T::default, learn))?;
        }
        let has_time = deadline.left(Step::History).is_none_or(|left| !left.is_zero());
        // An index that can't be cached is still an index.
        let _ = cache.save(extent == Extent::All && has_time && !deadline.missed());
        cache.forget_unheld();
        Ok(())
    }

    fn wait_for_turn(&self, deadline: &Deadline) -> Option<MutexGuard<'_, Option<Cache>>> {
        loop {
            match self.cache.try_lock() {
                Ok(turn) => return Some(turn),
                Err(TryLockError::Poisoned(turn)) => return Some(turn.into_inner()),
                Err(TryLockError::WouldBlock) if deadline.passed(Step::Parse) => return None,
                Err(TryLockError::WouldBlock) => thread::sleep(WAIT_STEP),
            }
        }
    }

    /// Leads from the file as it is now to the key of its content.
    fn stamp_key(&self, file: &File) -> Option<u64> {
        let in_root = xxh3_64_with_seed(self.root.as_os_str().as_encoded_bytes(), file.stamp?);
        Some(xxh3_64_with_seed(file.native.as_os_str().as_encoded_bytes(), in_root))
    }

    fn recall(&self, file: &File, cache: &Cache) -> Option<Bytes> {
        cache.get(u64::from_le_bytes(*cache.get(self.stamp_key(file)?)?.first_chunk()?))
    }

    fn read(&self, file: &File, cache: &Cache, work: impl FnOnce(&str) -> Option<Vec<u8>>) -> Option<Bytes> {
        let text = file.read(&self.root)?;
        // The same text means something else in another language.
        let key = xxh3_64_with_seed(text.as_bytes(), xxh3_64(file.extension().as_bytes()));
        let bytes = cache.get(key).or_else(|| {
            let bytes = Bytes::from(work(&text)?);
            cache.put(key, bytes.clone());
            Some(bytes)
        })?;
        if let Some(stamp_key) = self.stamp_key(file) {
            cache.put(stamp_key, key.to_le_bytes().into());
        }
        Some(bytes)
    }
}
