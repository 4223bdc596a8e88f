//! Threads for one call, so that a long one holds up no other, and none is left when it ends.

use anyhow::{Context, Result};
use rayon::ThreadPoolBuilder;
use thread_priority::ThreadPriority;

/// Each thread holds a syntax tree, so their number bounds the memory.
const MAX_THREADS: usize = 8;
/// Below normal on every system, on a scale of 0 to 99.
const LOW_PRIORITY: u8 = 30;
/// The readers of manifests recurse. Pages that go unused cost nothing.
const STACK_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Priority {
    Normal,
    /// Gives way to the editor. On a busy machine it also waits for its turn, which short work should not.
    Low,
}

/// Runs `work`, whose parallel iterators use the new threads.
pub fn run<T: Send>(priority: Priority, work: impl FnOnce() -> T + Send) -> Result<T> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    let start = move |_| {
        if priority == Priority::Low {
            let _ =
                LOW_PRIORITY.try_into().map(|value| ThreadPriority::Crossplatform(value).set_for_current());
        }
    };
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).start_handler(start);
    Ok(pool.build().context("cannot start threads")?.install(work))
}
