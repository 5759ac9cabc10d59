//! Writers to one household within one process wait in line, which saves them from losing races to
//! each other. Correctness never depends on it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
};

use tokio::{sync::Mutex as Line, time::Instant};

use super::Guard;
use crate::{
    store::retry::{self, Retried, Step},
    values::Result,
};

#[derive(Default)]
pub struct Turns(Mutex<HashMap<String, Weak<Line<()>>>>);

impl Turns {
    fn line_of(&self, household: &str) -> Arc<Line<()>> {
        let mut lines = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        lines.retain(|_, line| line.strong_count() > 0);
        let line = lines
            .get(household)
            .and_then(Weak::upgrade)
            .unwrap_or_default();
        lines.insert(household.to_owned(), Arc::downgrade(&line));
        line
    }
}

impl Guard {
    /// [`retry::until_committed`], in this household's turn.
    pub(super) async fn until_committed<T, F>(
        &self,
        household: &str,
        attempt: impl Fn(bool) -> F,
    ) -> Retried<T>
    where
        F: Future<Output = Result<Step<T>>>,
    {
        let deadline = Instant::now() + retry::DEADLINE;
        let line = self.turns.line_of(household);
        let _turn = tokio::time::timeout_at(deadline, line.lock()).await;
        retry::until_committed_by(deadline, &*self.store.table, attempt).await
    }
}
