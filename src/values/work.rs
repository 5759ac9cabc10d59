//! One budget of work for a request, however it is divided into edits, steps and calls.
//!
//! Work is counted and not timed, so that a call is refused on every machine or on none, and a plan
//! that could be previewed can be committed. A unit is about a microsecond of a release build:
//! `bench/run calls` prints the two side by side. Code that can run for long calls [`spend`].
//! The budget is checked only before a further edit, step or call, so a single one always runs, and
//! no household can grow too large to read.

use std::cell::Cell;

use super::{Error, Result};

/// Half of the 300 ms that a request may take. The rest is for the last piece of work, and the commit.
pub const BUDGET: u64 = 150_000;

thread_local! {
    /// All that this thread has ever spent. Only differences mean anything.
    static SPENT: Cell<u64> = const { Cell::new(0) };
    /// The value of `SPENT` from which no further piece of work may start.
    static CEILING: Cell<u64> = const { Cell::new(u64::MAX) };
}

pub fn spend(units: usize) {
    SPENT.set(SPENT.get().saturating_add(units as u64));
}

/// What `work` gives, and what it spent.
pub fn counted<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let before = SPENT.get();
    let result = work();
    (result, SPENT.get() - before)
}

/// Puts the earlier ceiling back, after a panic too.
struct Restore(u64);

impl Drop for Restore {
    fn drop(&mut self) {
        CEILING.set(self.0);
    }
}

/// Runs `work`, in which [`check`] fails once `units` have been spent.
pub fn within<T>(units: u64, work: impl FnOnce() -> T) -> T {
    let _restore = Restore(CEILING.replace(SPENT.get().saturating_add(units)));
    work()
}

/// For the rest of this [`within`]. An import is bounded by its file's limits, and a job has nobody to refuse.
pub fn lift_limit() {
    CEILING.set(u64::MAX);
}

/// Call it before each piece of work but the first.
pub fn check() -> Result<()> {
    if SPENT.get() >= CEILING.get() {
        return Err(too_much());
    }
    Ok(())
}

/// Whether there is room for work that a call can do without, such as a hint. It has a quarter of the budget.
pub fn has_plenty() -> bool {
    CEILING.get().saturating_sub(SPENT.get()) > BUDGET / 4 * 3
}

pub fn too_much() -> Error {
    Error::limit("That passes the limit on work in one request. Ask for it in smaller parts.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_holds_only_inside_its_work() {
        let (checks, spent) = counted(|| {
            within(10, || {
                spend(9);
                let under = check().is_ok();
                spend(1);
                (under, check().is_ok())
            })
        });
        assert_eq!((checks, spent), ((true, false), 10));
        assert!(check().is_ok());
    }
}
