//! A table that loses, refuses, tears and delays, and lets other clients have a turn at every step.

use std::{collections::BTreeMap, sync::Mutex, task::Poll, time::Duration};

use async_trait::async_trait;
use fastrand::Rng;

use crate::{
    store::{CommitError, Condition, Item, Key, Range, Table, Write},
    values::{Error, Result},
};

/// One call in so many goes wrong.
const FAULTS: u32 = 12;

/// What no real table does. Each shows that the simulation's checks can fail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    None,
    /// Conditions on keys that start so are not checked.
    Unchecked(&'static [&'static str]),
    /// Writes to keys that start so are dropped.
    Drops(&'static str),
    /// Every commit fails for as long as there are faults.
    Stuck,
}

pub struct Flaky {
    pub items: Mutex<BTreeMap<Key, Item>>,
    /// `None` while the table is to behave.
    random: Mutex<Option<Rng>>,
    /// Commits whose callers have given up on them, and which are still on their way.
    in_flight: Mutex<Vec<Vec<Write>>>,
    flaw: Flaw,
}

/// Lets any other client have a turn.
async fn turn() {
    let mut has_waited = false;
    std::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut has_waited, true) {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
    .await;
}

impl Flaky {
    pub fn new(items: BTreeMap<Key, Item>, flaw: Flaw) -> Self {
        Self {
            items: Mutex::new(items),
            random: Mutex::default(),
            in_flight: Mutex::default(),
            flaw,
        }
    }

    pub fn start_faults(&self, random: Rng) {
        *self.random.lock().unwrap() = Some(random);
    }

    pub fn end_faults(&self) {
        *self.random.lock().unwrap() = None;
        while self.land_a_late_commit() {}
    }

    /// False if there is none. Its conditions are checked now, as DynamoDB would.
    fn land_a_late_commit(&self) -> bool {
        let late = self.in_flight.lock().unwrap().pop();
        late.map(|writes| self.apply(&writes)).is_some()
    }

    fn one_in(&self, odds: u32) -> bool {
        self.random
            .lock()
            .unwrap()
            .as_mut()
            .is_some_and(|random| random.u32(..odds) == 0)
    }

    fn apply(&self, writes: &[Write]) -> Result<(), CommitError> {
        let mut items = self.items.lock().unwrap();
        let holds = |key: &Key, condition: &Condition| {
            let is_its = |start: &&str| key.sort_key.starts_with(start);
            matches!(self.flaw, Flaw::Unchecked(starts) if starts.iter().any(is_its))
                || condition.holds(items.get(key).map(|item| item.version))
        };
        let is_allowed = |write: &Write| match write {
            Write::Put(Item { key, .. }, condition) | Write::Delete(key, condition) => {
                holds(key, condition)
            }
        };
        if !writes.iter().all(is_allowed) {
            return Err(CommitError::Conflict);
        }
        for write in writes {
            match write {
                Write::Put(item, _) if matches!(self.flaw, Flaw::Drops(start) if item.key.sort_key.starts_with(start)) => {
                    None
                }
                Write::Put(item, _) => items.insert(item.key.clone(), item.clone()),
                Write::Delete(key, _) => items.remove(key),
            };
        }
        Ok(())
    }
}

#[async_trait]
impl Table for Flaky {
    async fn get(&self, partition: &str, sort_keys: &[String]) -> Result<Vec<Item>> {
        let mut sort_keys = sort_keys.to_vec();
        let mut found = Vec::new();
        self.random
            .lock()
            .unwrap()
            .iter_mut()
            .for_each(|random| random.shuffle(&mut sort_keys));
        for sort_key in sort_keys {
            found.extend(
                self.items
                    .lock()
                    .unwrap()
                    .get(&Key::new(partition, sort_key))
                    .cloned(),
            );
            // A stall in mid-read lets whole transactions pass.
            for _ in 0..if self.one_in(4) { 12 } else { 1 } {
                turn().await;
            }
        }
        // Just after a read is the worst moment, since its reader believes that the commit was
        // lost.
        if self.one_in(3) {
            self.land_a_late_commit();
        }
        if self.one_in(2 * FAULTS) {
            Err(Error::unavailable("No answer.").because("lost"))
        } else {
            Ok(found)
        }
    }

    async fn query(&self, partition: &str, range: &Range) -> Result<Vec<Item>> {
        let is_past = |sort_key, after| {
            if range.newest_first {
                sort_key < after
            } else {
                sort_key > after
            }
        };
        let mut found: Vec<Item> = self
            .items
            .lock()
            .unwrap()
            .values()
            .filter(|item| {
                item.key.partition == partition && item.key.sort_key.starts_with(&range.prefix)
            })
            .cloned()
            .collect();
        found.retain(|item| {
            range
                .after
                .clone()
                .is_none_or(|after| is_past(item.key.sort_key.clone(), after))
        });
        if range.newest_first {
            found.reverse();
        }
        Ok(found.into_iter().take(range.limit).collect())
    }

    async fn commit(&self, writes: &[Write]) -> Result<(), CommitError> {
        let unanswered = || {
            Err(CommitError::Unknown(
                Error::unavailable("No answer.").because("lost"),
            ))
        };
        turn().await;
        if self.flaw == Flaw::Stuck && self.random.lock().unwrap().is_some() {
            return Err(CommitError::Failed(Error::unavailable("Stuck.")));
        }
        if self.one_in(FAULTS) {
            self.in_flight.lock().unwrap().push(writes.to_vec());
            return unanswered();
        }
        if self.one_in(FAULTS) {
            return if self.one_in(2) {
                Err(CommitError::Busy)
            } else {
                unanswered()
            };
        }
        let result = self.apply(writes);
        turn().await;
        if self.one_in(FAULTS) {
            unanswered()
        } else {
            result
        }
    }

    async fn due(&self, now: i64, _: usize) -> Result<Vec<Key>> {
        let is_due = |item: &&Item| item.due_at.is_some_and(|due| due <= now);
        Ok(self
            .items
            .lock()
            .unwrap()
            .values()
            .filter(is_due)
            .map(|item| item.key.clone())
            .collect())
    }

    async fn tidy(&self, _: i64) -> Result<()> {
        Ok(())
    }

    async fn back_off(&self, _: Duration) {
        turn().await;
    }
}
