//! The budget of work that the calls of one request share. `values/work.rs` does the counting.

use std::{
    future::poll_fn,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use crate::values::work;

tokio::task_local! {
    /// What the earlier calls of the request have left for this one.
    static LEFT: u64;
}

#[derive(Clone, Default)]
pub struct Budget {
    spent: Arc<AtomicU64>,
}

impl Budget {
    pub fn spent(&self) -> u64 {
        self.spent.load(Ordering::Relaxed)
    }

    pub fn is_used_up(&self) -> bool {
        self.spent() >= work::BUDGET
    }

    pub fn spend(&self, units: u64) {
        self.spent.fetch_add(units, Ordering::Relaxed);
    }

    /// Runs one call of the request. Work is counted for a thread, and other requests use that
    /// thread whenever this one waits, so each stretch between two waits is counted by itself.
    pub async fn run<T>(&self, call: impl Future<Output = T>) -> T {
        let left = work::BUDGET.saturating_sub(self.spent());
        let mut call = pin!(LEFT.scope(left, call));
        let stretch = poll_fn(|context| {
            let (progress, units) = work::counted(|| call.as_mut().poll(context));
            self.spend(units);
            progress
        });
        stretch.await
    }
}

/// What one try at a plan may spend. Each try has the whole of it, so whether a plan is refused
/// does not depend on what had to be loaded first, or on a lost race.
pub(super) fn left() -> u64 {
    LEFT.try_with(|left| *left).unwrap_or(work::BUDGET)
}
