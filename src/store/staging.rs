//! Sending a commit's rows and parts ahead of it, when they are too many to go with it.
//!
//! A partition takes 1,000 write units a second, and a home's line may take less. So they go in small
//! chunks. Each chunk is tried until it lands, and is not sent again if the commit has to be planned anew.

use std::{collections::HashSet, sync::Arc, time::Duration};

use tokio::time::Instant;

use super::{
    Batch, CommitError, Condition, Item, Key, Table, Write,
    records::ROW,
    table::{TRANSACTION_ITEMS, fits_in_a_transaction},
};
use crate::values::Error;

/// This much goes in the commit's own transaction, so that a commit which fails leaves nothing behind.
const BYTES_WITH_THE_COMMIT: usize = 400_000;
const CHUNK_BYTES: usize = 100_000;
const CHUNK_ITEMS: usize = TRANSACTION_ITEMS / 2;
/// With the pauses between them, about half a minute.
const MOST_TRIES: u32 = 20;
const MOST_UNANSWERED: u32 = 3;
const LONGEST_PAUSE_MS: u64 = 2_000;

/// Is told the bytes that have landed, and how many there are in all.
pub type Watcher = Arc<dyn Fn(u64, u64) + Send + Sync>;

tokio::task_local! {
    static WATCHER: Watcher;
}

pub async fn watched<T>(watcher: Watcher, work: impl Future<Output = T>) -> T {
    WATCHER.scope(watcher, work).await
}

/// What a batch was planned on, which says whether items that were sent earlier are sure to be there still.
#[derive(Clone, Copy, Default)]
pub struct Basis {
    /// Any commit can delete parts.
    pub revision: u64,
    /// Only a sweep deletes rows.
    pub sweeps: u64,
}

/// Lasts through all the attempts at one commit.
#[derive(Default)]
pub struct Staging {
    sent: HashSet<Key>,
    basis: Basis,
    /// Spent on sending ahead.
    pub time: Duration,
}

fn bytes_in(items: &[Item]) -> usize {
    items.iter().map(|item| item.body.len()).sum()
}

fn put(item: Item) -> Write {
    Write::Put(item, Condition::Always)
}

impl Staging {
    pub async fn commit(&mut self, batch: Batch, table: &dyn Table) -> Result<(), CommitError> {
        let Batch {
            mut writes,
            mut staged,
            basis,
        } = batch;
        // SQLite would take it, and the household could then not move to DynamoDB.
        if !fits_in_a_transaction(&writes) {
            let message = "That is too much to change at once, so nothing was changed. Do it in smaller steps.";
            return Err(CommitError::Failed(Error::limit(message)));
        }
        self.move_to(basis);
        staged.retain(|item| !self.sent.contains(&item.key));
        if writes.len() + staged.len() <= TRANSACTION_ITEMS
            && bytes_in(&staged) <= BYTES_WITH_THE_COMMIT
        {
            writes.extend(staged.drain(..).map(put));
            if self.sent.is_empty() {
                return table.commit(&writes).await;
            }
        }
        let started = Instant::now();
        self.send_ahead(staged, table).await?;
        // The table is likely to be throttling by now, and planning so large a change again is slow.
        let committed = until_not_busy(table, &writes, 0).await;
        self.time += started.elapsed();
        committed
    }

    fn move_to(&mut self, basis: Basis) {
        if basis.sweeps != self.basis.sweeps {
            self.sent.clear();
        } else if basis.revision != self.basis.revision {
            self.sent.retain(|key| {
                ROW.id_in(key.sort_key.trim_start_matches("part#"))
                    .is_some()
            });
        }
        self.basis = basis;
    }

    async fn send_ahead(
        &mut self,
        staged: Vec<Item>,
        table: &dyn Table,
    ) -> Result<(), CommitError> {
        let total = bytes_in(&staged) as u64;
        let mut landed = 0;
        for chunk in chunks_of(staged) {
            landed += bytes_in(&chunk) as u64;
            let writes: Vec<Write> = chunk.into_iter().map(put).collect();
            // Nothing points to these yet, so whether an unanswered try landed makes no difference.
            let sent = until_not_busy(table, &writes, MOST_UNANSWERED).await;
            sent.map_err(|error| CommitError::Failed(error.into()))?;
            self.sent.extend(
                writes
                    .iter()
                    .map(|write| write.key_and_condition().0.clone()),
            );
            // Mostly nobody is watching.
            let _ = WATCHER.try_with(|watcher| watcher(landed, total));
        }
        Ok(())
    }
}

fn chunks_of(items: Vec<Item>) -> Vec<Vec<Item>> {
    let mut chunks: Vec<Vec<Item>> = Vec::new();
    for item in items {
        match chunks.last_mut() {
            Some(chunk)
                if chunk.len() < CHUNK_ITEMS
                    && bytes_in(chunk) + item.body.len() <= CHUNK_BYTES =>
            {
                chunk.push(item)
            }
            _ => chunks.push(vec![item]),
        }
    }
    chunks
}

/// Also tries again after getting no answer, up to `repeats_if_unanswered` times.
async fn until_not_busy(
    table: &dyn Table,
    writes: &[Write],
    mut repeats_if_unanswered: u32,
) -> Result<(), CommitError> {
    for tries in 1..MOST_TRIES {
        match table.commit(writes).await {
            Err(CommitError::Busy) => {}
            Err(CommitError::Unknown(_)) if repeats_if_unanswered > 0 => repeats_if_unanswered -= 1,
            result => return result,
        }
        let pause_ms = LONGEST_PAUSE_MS.min(25 << tries);
        table
            .back_off(Duration::from_millis(fastrand::u64(pause_ms / 2..pause_ms)))
            .await;
    }
    table.commit(writes).await
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use async_trait::async_trait;

    use super::*;
    use crate::{store::Range, values::Result};

    /// Throttles every third commit, and keeps the sort keys of the others.
    #[derive(Default)]
    struct Grudging(Mutex<(usize, Vec<String>)>);

    #[async_trait]
    impl Table for Grudging {
        async fn commit(&self, writes: &[Write]) -> Result<(), CommitError> {
            let (tries, landed) = &mut *self.0.lock().unwrap();
            *tries += 1;
            if *tries % 3 == 0 {
                return Err(CommitError::Busy);
            }
            assert!(writes.len() <= CHUNK_ITEMS);
            landed.extend(
                writes
                    .iter()
                    .map(|write| write.key_and_condition().0.sort_key.clone()),
            );
            Ok(())
        }
        async fn get(&self, _: &str, _: &[String]) -> Result<Vec<Item>> {
            unreachable!()
        }
        async fn query(&self, _: &str, _: &Range) -> Result<Vec<Item>> {
            unreachable!()
        }
        async fn due(&self, _: i64, _: usize) -> Result<Vec<Key>> {
            unreachable!()
        }
        async fn tidy(&self, _: i64) -> Result<()> {
            unreachable!()
        }
        async fn back_off(&self, _: Duration) {}
    }

    #[tokio::test]
    async fn an_item_is_sent_again_only_if_something_may_have_deleted_it() {
        let item = |sort_key: String| Item::new(Key::new("home", sort_key), vec![0; 1_000]);
        let table = Grudging::default();
        let mut staging = Staging::default();
        for (revision, sweeps, sent) in [(1, 0, 502), (1, 0, 1), (2, 0, 2), (3, 1, 502)] {
            let mut staged: Vec<Item> = (0..500)
                .map(|number| item(format!("row#{number}")))
                .collect();
            staged.push(item("part#doc#recipes#1".into()));
            let writes = vec![put(item("head".into()))];
            let basis = Basis { revision, sweeps };
            staging
                .commit(
                    Batch {
                        writes,
                        staged,
                        basis,
                    },
                    &table,
                )
                .await
                .unwrap();
            let landed = std::mem::take(&mut table.0.lock().unwrap().1);
            assert_eq!(landed.len(), sent, "{revision}");
            assert!(
                landed
                    .iter()
                    .rev()
                    .take(2)
                    .any(|sort_key| sort_key == "head")
            );
        }
    }
}
