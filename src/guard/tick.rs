//! Scheduled work, found through the table's index of what is due.

use serde::Serialize;

use super::{
    Caller, Guard,
    actions::{self, Action, PENDING},
};
use crate::{
    home::Result,
    store::{Key, head},
};

/// What is left waits for the next tick.
const DUE_AT_ONCE: usize = 200;

#[derive(Debug, Default, Serialize)]
pub struct Ticked {
    pub lapsed: usize,
    pub failed: usize,
}

impl Guard {
    /// Safe to run from any number of places at once. One household's trouble never holds up another's work.
    pub async fn tick(&self) -> Result<Ticked> {
        let now = self.now().as_second();
        let mut ticked = Ticked::default();
        for key in self.table.due(now, DUE_AT_ONCE).await? {
            match self.record_lapse(&key).await {
                Ok(recorded) => ticked.lapsed += usize::from(recorded),
                Err(error) => {
                    tracing::warn!(code = ?error.code, cause = error.cause, "due work failed");
                    ticked.failed += 1;
                }
            }
        }
        self.table.tidy(now).await.map(|()| ticked)
    }

    async fn record_lapse(&self, marker: &Key) -> Result<bool> {
        let Some((household, id)) = head::household_of(&marker.partition).zip(marker.sort.strip_prefix(PENDING)) else {
            return Ok(false);
        };
        let (caller, sort) = (Caller::owner(household), actions::sort(id));
        let mut attempts = self.attempts(household).await;
        loop {
            let loaded = self.load(&caller, &[], std::slice::from_ref(&sort)).await?;
            let Some(item) = loaded.items.get(&sort) else { return Ok(false) };
            let Some(commit) = Action::read(self, item).await?.record_lapse(self, &loaded)? else { return Ok(false) };
            if attempts.land(commit.seal(self)?).await? {
                return Ok(true);
            }
        }
    }
}
