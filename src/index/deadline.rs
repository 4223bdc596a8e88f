//! When a step of the build must stop.
//!
//! Each step gets a share of the caller's patience, and hands on what it has when that runs out. A
//! step that stops early has asked [`Deadline::passed`], so the map knows that it is partial.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::base::task::Cancel;

/// The longest that even a patient caller waits for one git command.
const PROGRAM_LIMIT: Duration = Duration::from_secs(10);

/// The share of the patience, counted from the start, by which a step ends.
#[derive(Clone, Copy)]
pub enum Step {
    Walk = 40,
    History = 60,
    Parse = 75,
    Graph = 85,
    Details = 95,
}

pub struct Deadline<'a> {
    pub cancel: &'a Cancel,
    started: Instant,
    patience: Option<Duration>,
    missed: AtomicBool,
}

impl<'a> Deadline<'a> {
    pub fn new(patience: Option<Duration>, cancel: &'a Cancel) -> Self {
        Self { cancel, started: Instant::now(), patience, missed: AtomicBool::new(false) }
    }

    /// Whether the caller will not wait for everything.
    pub fn is_limited(&self) -> bool {
        self.patience.is_some()
    }

    /// The time that `step` still has, or `None` when the caller will wait.
    pub fn left(&self, step: Step) -> Option<Duration> {
        Some((self.patience? / 100 * step as u32).saturating_sub(self.started.elapsed()))
    }

    /// Whether `step` must stop. Ask only when there is work left to drop.
    pub fn passed(&self, step: Step) -> bool {
        let passed = self.cancel.is_cancelled() || self.left(step).is_some_and(|left| left.is_zero());
        if passed {
            self.miss();
        }
        passed
    }

    /// How long `step` may wait for a program.
    pub fn limit(&self, step: Step) -> Duration {
        self.left(step).map_or(PROGRAM_LIMIT, |left| left.min(PROGRAM_LIMIT))
    }

    /// Notes that a step has stopped early for a reason of its own.
    pub fn miss(&self) {
        self.missed.store(true, Ordering::Relaxed);
    }

    /// Whether any step has stopped early.
    pub fn missed(&self) -> bool {
        self.missed.load(Ordering::Relaxed)
    }
}
