//! Lets a test make any one step of `disk` fail, or act between two steps.

use std::cell::{Cell, RefCell};
use std::io;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Fault {
    /// One step fails, and the process goes on.
    Error,
    /// No step works from then on, error handling included: as if the process had been killed.
    Crash,
}

thread_local! {
    /// The fault, and how many steps succeed before it. Negative once it has struck.
    static PLAN: Cell<Option<(Fault, isize)>> = const { Cell::new(None) };
    /// Runs before each step, as another program might.
    pub static MEANWHILE: RefCell<Box<dyn FnMut()>> = RefCell::new(Box::new(|| {}));
}

pub fn step() -> io::Result<()> {
    MEANWHILE.with_borrow_mut(|meanwhile| meanwhile());
    let Some((fault, left)) = PLAN.get() else { return Ok(()) };
    PLAN.set(Some((fault, left - 1)));
    if left == 0 || (left < 0 && fault == Fault::Crash) {
        Err(io::Error::other("injected fault"))
    } else {
        Ok(())
    }
}

/// Returns whether the fault struck.
pub fn with_fault(fault: Fault, step: isize, work: impl FnOnce()) -> bool {
    PLAN.set(Some((fault, step)));
    work();
    PLAN.take().is_some_and(|(_, left)| left < 0)
}

pub fn without_fault<T>(work: impl FnOnce() -> T) -> T {
    let plan = PLAN.take();
    let outcome = work();
    PLAN.set(plan);
    outcome
}
