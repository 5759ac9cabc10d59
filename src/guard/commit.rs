//! One transaction on condition of the head's revision, and trying again when it loses a race.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, Weak},
    time::Duration,
};

use tokio::{
    sync::{Mutex as AsyncMutex, OwnedMutexGuard},
    time::Instant,
};

use super::{Guard, actions::KEPT_SECONDS, audit::Event, effects, outbox, pins, undoing};
use crate::{
    home::{
        calendar::Reminder,
        house::Timer,
        household::{Plan, Settings},
    },
    store::{
        Batch, CommitError, Condition, Item,
        head::{self, Head},
        load::Loaded,
    },
    values::{Error, Result},
};

/// Well inside the function's timeout, so that the caller hears `unavailable` rather than nothing.
const DEADLINE: Duration = Duration::from_secs(15);
const FIRST_BACKOFF_MS: u64 = 8;
const LONGEST_BACKOFF_MS: u64 = 600;
/// Commits with no answer before giving up. Each has already waited out a timeout.
const UNANSWERED_COMMITS: u32 = 3;

pub struct Commit<'a> {
    pub loaded: &'a Loaded,
    pub head: Head,
    pub batch: Batch,
}

impl<'a> Commit<'a> {
    pub fn new(loaded: &'a Loaded) -> Self {
        Self {
            loaded,
            head: loaded.head.next(),
            batch: Batch::default(),
        }
    }

    /// Writes the plan's changes together with the audit row that records them.
    pub fn execute(&mut self, guard: &Guard, plan: &Plan, event: Event) -> Result<()> {
        self.loaded
            .write_plan(plan, &mut self.head, &mut self.batch)?;
        self.audit(guard, event)?;
        if !plan.is_empty() {
            self.head.last_change = self.head.audit_len;
        }
        if plan
            .edits
            .iter()
            .any(|edit| edit.is_of::<Reminder>() || edit.is_of::<Settings>())
        {
            self.batch.put(
                outbox::alarm(
                    self.loaded.key(outbox::ALARM),
                    Some(guard.now().as_second()),
                ),
                Condition::Always,
            );
        }
        if plan.edits.iter().any(|edit| edit.is_of::<Timer>()) {
            self.batch.put(
                outbox::alarm(
                    self.loaded.key(effects::TIMERS),
                    Some(guard.now().as_second()),
                ),
                Condition::Always,
            );
        }
        for edit in &plan.edits {
            pins::forget(
                head::household_of(&self.loaded.partition).unwrap_or_default(),
                edit,
                &mut self.batch,
            )?;
        }
        for undone in &plan.notes.undoes {
            let mark = Item::new(self.loaded.key(undoing::mark_sort(undone)), vec![0]);
            self.batch.put(
                Item {
                    ttl: Some(guard.now().as_second() + 2 * KEPT_SECONDS),
                    ..mark
                },
                Condition::Absent,
            );
        }
        if plan.notes.ends_epoch {
            (self.head.epoch, self.head.grants) = (head::new_epoch()?, Default::default());
        }
        Ok(())
    }

    pub fn seal(mut self, guard: &Guard) -> Result<Batch> {
        let condition = match self.loaded.head.revision {
            0 => Condition::Absent,
            revision => Condition::Version(revision),
        };
        self.batch.put(
            self.head.to_item(&guard.keys, &self.loaded.partition)?,
            condition,
        );
        Ok(self.batch)
    }
}

/// Writers to one household within one process wait in line rather than race. Correctness never depends on it.
#[derive(Default)]
pub struct Turns(Mutex<HashMap<String, Weak<AsyncMutex<()>>>>);

pub struct Attempts<'a> {
    guard: &'a Guard,
    deadline: Instant,
    lost: u32,
    unanswered: u32,
    _turn: Option<OwnedMutexGuard<()>>,
}

impl Guard {
    pub(super) async fn attempts(&self, household: &str) -> Attempts<'_> {
        let line = {
            let mut lines = self.turns.0.lock().unwrap_or_else(PoisonError::into_inner);
            lines.retain(|_, line| line.strong_count() > 0);
            let line = lines
                .get(household)
                .and_then(Weak::upgrade)
                .unwrap_or_default();
            lines.insert(household.to_owned(), Arc::downgrade(&line));
            line
        };
        let deadline = Instant::now() + DEADLINE;
        let turn = tokio::time::timeout_at(deadline, line.lock_owned())
            .await
            .ok();
        Attempts {
            guard: self,
            deadline,
            lost: 0,
            unanswered: 0,
            _turn: turn,
        }
    }
}

impl Attempts<'_> {
    /// True if it landed. False, after a pause, if the caller should load and plan again.
    pub async fn land(&mut self, batch: Batch) -> Result<bool> {
        match batch.commit(&*self.guard.table).await {
            Ok(()) => return Ok(true),
            Err(CommitError::Failed(error)) => return Err(error),
            Err(CommitError::Unknown(error)) => {
                self.unanswered += 1;
                if self.unanswered == UNANSWERED_COMMITS {
                    return Err(error);
                }
            }
            Err(CommitError::Conflict | CommitError::Busy) => {}
        }
        self.pause().await.map(|()| false)
    }

    /// Full jitter.
    pub async fn pause(&mut self) -> Result<()> {
        if Instant::now() >= self.deadline {
            return Err(Error::from(CommitError::Busy));
        }
        self.lost += 1;
        let longest_ms = (FIRST_BACKOFF_MS << self.lost.min(10)).min(LONGEST_BACKOFF_MS);
        self.guard
            .table
            .back_off(Duration::from_millis(fastrand::u64(..longest_ms)))
            .await;
        Ok(())
    }

    pub fn may_have_landed(&self) -> bool {
        self.unanswered > 0
    }
}
