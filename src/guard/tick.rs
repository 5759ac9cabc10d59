//! Scheduled work, found through the table's index of what is due.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use serde::Serialize;

use super::{
    Caller, Guard,
    actions::{self, Action, PENDING},
    effects::{EFFECTS, TIMERS},
    erasure::ERASURES,
    outbox::{ALARM, OUTBOX},
};
use crate::{
    store::{Key, head},
    values::Result,
};

/// More than there is time for, so that work which keeps failing cannot crowd out the rest. What is left waits for the next tick.
const DUE_AT_ONCE: usize = 5_000;
const TIME_AT_ONCE: Duration = Duration::from_secs(35);
/// An erasure keeps its place in a long history, and goes on at the next tick.
const ERASING_AT_ONCE: Duration = Duration::from_secs(15);

#[derive(Debug, Default, Serialize)]
pub struct Ticked {
    pub lapsed: usize,
    pub delivered: usize,
    pub failed: usize,
}

impl Guard {
    /// Safe to run from any number of places at once. One household's trouble never holds up another's work.
    pub async fn tick(&self) -> Result<Ticked> {
        let now = self.now().as_second();
        let mut ticked = Ticked::default();
        let (mut waiting, started) = (
            VecDeque::from(self.table.due(now, DUE_AT_ONCE).await?),
            Instant::now(),
        );
        while let Some(key) = waiting
            .pop_front()
            .filter(|_| started.elapsed() < TIME_AT_ONCE)
        {
            let household = head::household_of(&key.partition).unwrap_or_default();
            let done = match key.sort_key.as_str() {
                ALARM => self
                    .ring(household)
                    .await
                    .map(|notices| waiting.extend(notices)),
                TIMERS => self.fire_timers(household).await,
                sort_key if sort_key.starts_with(EFFECTS) => self
                    .see_to(household, &sort_key.replacen(EFFECTS, "", 1), true)
                    .await
                    .map(drop),
                sort_key if sort_key.starts_with(ERASURES) => {
                    tokio::time::timeout(ERASING_AT_ONCE, self.erase(household, sort_key))
                        .await
                        .unwrap_or(Ok(()))
                }
                sort_key if sort_key.starts_with(OUTBOX) => self
                    .deliver(household, &key)
                    .await
                    .map(|sent| ticked.delivered += usize::from(sent)),
                _ => self
                    .record_lapse(&key)
                    .await
                    .map(|recorded| ticked.lapsed += usize::from(recorded)),
            };
            if let Err(error) = done {
                tracing::warn!(code = ?error.code, cause = error.cause, "due work failed");
                ticked.failed += 1;
            }
        }
        self.table.tidy(now).await.map(|()| ticked)
    }

    async fn record_lapse(&self, marker: &Key) -> Result<bool> {
        let Some((household, id)) =
            head::household_of(&marker.partition).zip(marker.sort_key.strip_prefix(PENDING))
        else {
            return Ok(false);
        };
        let (caller, sort_key) = (Caller::owner(household), actions::sort_key(id));
        let mut attempts = self.attempts(household).await;
        loop {
            let loaded = self
                .load(&caller, &[], std::slice::from_ref(&sort_key))
                .await?;
            let Some(item) = loaded.items.get(&sort_key) else {
                return Ok(false);
            };
            let Some(commit) = Action::read(self, item)
                .await?
                .record_lapse(self, &loaded)?
            else {
                return Ok(false);
            };
            if attempts.land(commit.seal(self)?).await? {
                return Ok(true);
            }
        }
    }
}
