//! Work on a thread of its own, which Lua polls from a timer.
//!
//! Lua may only be entered from Neovim's main thread, so a task never calls back: it leaves its
//! result for the next poll.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};

use crate::base::heap;

/// A shorter one can't have used much memory.
const LONG_TASK: Duration = Duration::from_millis(10);

/// A request to stop, which long work checks between its steps.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// For use with `?`.
    pub fn check(&self) -> Result<()> {
        ensure!(!self.is_cancelled(), "cancelled");
        Ok(())
    }
}

pub struct Task<T> {
    result: Receiver<Result<T>>,
    cancel: Cancel,
}

impl<T: Send + 'static> Task<T> {
    pub fn spawn(work: impl FnOnce(&Cancel) -> Result<T> + Send + 'static) -> Self {
        let (sender, result) = mpsc::channel();
        let cancel = Cancel::default();
        let token = cancel.clone();
        thread::spawn(move || {
            let started = Instant::now();
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(&token)));
            let _ = sender.send(outcome.unwrap_or_else(|panic| {
                let message = panic.downcast_ref::<String>().map(String::as_str);
                let message = message.or(panic.downcast_ref::<&str>().copied());
                Err(anyhow!("internal error: {}", message.unwrap_or("a panic")))
            }));
            if started.elapsed() > LONG_TASK {
                heap::shrink();
            }
        });
        Self { result, cancel }
    }

    /// The result, once, when it is there.
    pub fn poll(&self) -> Option<Result<T>> {
        self.result.try_recv().ok()
    }

    pub fn cancel(&self) {
        self.cancel.cancel();
    }
}
