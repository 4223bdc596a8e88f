//! When a step of the build must stop.
//!
//! Each step gets a share of the caller's patience, and hands on what it has when that runs out. A
//! step that stops early has asked [`Deadline::passed`], so the map knows that it is partial.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::base::task::Cancel;

/// The share of the patience, counted from the start, by which a step ends.
#[derive(Clone, Copy)]
pub enum Step {
    Walk = 50,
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

    /// The time that `step` still has, or `None` when the caller will wait.
    pub fn left(&self, step: Step) -> Option<Duration> {
        Some((self.patience? / 100 * step as u32).saturating_sub(self.started.elapsed()))
    }

    /// Whether `step` must stop. Ask only when there is work left to drop.
    pub fn passed(&self, step: Step) -> bool {
        let passed = self.cancel.is_cancelled() || self.left(step).is_some_and(|left| left.is_zero());
        if passed {
            self.missed.store(true, Ordering::Relaxed);
        }
        passed
    }

    /// Whether any step has stopped early.
    pub fn missed(&self) -> bool {
        self.missed.load(Ordering::Relaxed)
    }
}
