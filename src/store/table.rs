//! The table port. Both adapters honour the same conditions, so the guard has one code path.

use std::time::Duration;

use async_trait::async_trait;

use super::staging::{Basis, Staging};
use crate::values::{Error, Result};

/// DynamoDB's limits on a transaction, less a margin for attribute names. SQLite is held to them
/// too.
pub const TRANSACTION_ITEMS: usize = 100;
pub const TRANSACTION_BYTES: usize = 3_800_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub partition: String,
    pub sort_key: String,
}

impl Key {
    pub fn new(partition: &str, sort_key: impl Into<String>) -> Self {
        Self {
            partition: partition.to_owned(),
            sort_key: sort_key.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub key: Key,
    pub body: Vec<u8>,
    /// What [`Condition::Version`] compares.
    pub version: u64,
    /// Unix seconds after which the item may be tidied away. It never enforces an expiry.
    pub ttl: Option<i64>,
    /// Unix seconds from which [`Table::due`] finds the item.
    pub due_at: Option<i64>,
}

impl Item {
    pub fn new(key: Key, body: Vec<u8>) -> Self {
        Self {
            key,
            body,
            version: 0,
            ttl: None,
            due_at: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    Always,
    Absent,
    Version(u64),
}

impl Condition {
    /// That an item is still as it was read: at this version, or not there.
    pub fn unchanged(version: Option<u64>) -> Self {
        version.map_or(Self::Absent, Self::Version)
    }

    /// `version` is that of the item as it is stored, if there is one.
    pub fn holds(self, version: Option<u64>) -> bool {
        match self {
            Self::Always => true,
            Self::Absent => version.is_none(),
            Self::Version(expected) => version == Some(expected),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Write {
    Put(Item, Condition),
    Delete(Key, Condition),
}

impl Write {
    pub fn key_and_condition(&self) -> (&Key, Condition) {
        let (Self::Put(Item { key, .. }, condition) | Self::Delete(key, condition)) = self;
        (key, *condition)
    }

    fn bytes(&self) -> usize {
        if let Self::Put(item, _) = self {
            item.body.len()
        } else {
            0
        }
    }
}

/// The items of one partition whose sort keys start with `prefix`.
#[derive(Clone, Debug)]
pub struct Range {
    pub prefix: String,
    /// Continue past this sort key, which starts with `prefix`.
    pub after: Option<String>,
    pub newest_first: bool,
    pub limit: usize,
}

impl Range {
    /// Moves on to the next page. False if `page` was the last.
    pub fn go_past(&mut self, page: &[Item]) -> bool {
        self.after = page.last().map(|item| item.key.sort_key.clone());
        page.len() >= self.limit
    }

    pub fn new(prefix: &str, limit: usize) -> Self {
        Self {
            prefix: prefix.to_owned(),
            after: None,
            newest_first: false,
            limit,
        }
    }
}

#[derive(Debug)]
pub enum CommitError {
    /// A condition was false. Nothing was written.
    Conflict,
    /// Throttled, or met another transaction. Nothing was written.
    Busy,
    /// No answer came, so it may or may not have been written.
    Unknown(Error),
    /// Nothing was written, and trying again will not help.
    Failed(Error),
}

impl From<CommitError> for Error {
    fn from(error: CommitError) -> Self {
        match error {
            CommitError::Conflict | CommitError::Busy => {
                Self::unavailable("Steward is busy, and nothing was changed. Try again.")
                    .because("the table kept throttling, or other writes kept getting in first")
            }
            CommitError::Unknown(error) | CommitError::Failed(error) => error,
        }
    }
}

#[async_trait]
pub trait Table: Send + Sync {
    /// The items that exist, consistently read but not as one snapshot, in any order.
    async fn get(&self, partition: &str, sort_keys: &[String]) -> Result<Vec<Item>>;

    async fn one(&self, key: &Key) -> Result<Option<Item>> {
        Ok(self
            .get(&key.partition, std::slice::from_ref(&key.sort_key))
            .await?
            .pop())
    }

    async fn query(&self, partition: &str, range: &Range) -> Result<Vec<Item>>;

    /// All of the writes, or none.
    async fn commit(&self, writes: &[Write]) -> Result<(), CommitError>;

    /// Keys of items that are due, in any partition, soonest first. It may lag behind a commit.
    async fn due(&self, now: i64, limit: usize) -> Result<Vec<Key>>;

    /// Removes items past their `ttl`, where the database does not do that by itself.
    async fn tidy(&self, now: i64) -> Result<()>;

    /// Fails if nothing more could be written, where that can happen with reads still working.
    async fn check_room(&self) -> Result<()> {
        Ok(())
    }

    /// Waits before another try. A simulated table keeps its own time.
    async fn back_off(&self, pause: Duration) {
        tokio::time::sleep(pause).await;
    }
}

/// A commit of any size.
#[derive(Default)]
pub struct Batch {
    /// Atomic.
    pub writes: Vec<Write>,
    /// Immutable items that nobody sees until `writes` point to them, so they can go first if there
    /// are too many.
    pub staged: Vec<Item>,
    pub basis: Basis,
}

impl Batch {
    pub fn put(&mut self, item: Item, condition: Condition) {
        self.writes.push(Write::Put(item, condition));
    }

    pub fn delete(&mut self, key: Key) {
        self.writes.push(Write::Delete(key, Condition::Always));
    }

    pub fn delete_with_parts(&mut self, item: &Item, condition: Condition) {
        for part in item.parts() {
            self.delete(Key::new(&item.key.partition, part));
        }
        self.writes.push(Write::Delete(item.key.clone(), condition));
    }

    pub async fn commit(self, table: &dyn Table) -> Result<(), CommitError> {
        Staging::default().commit(self, table).await
    }
}

pub(super) fn fits_in_a_transaction(writes: &[Write]) -> bool {
    let bytes: usize = writes.iter().map(Write::bytes).sum();
    writes.len() <= TRANSACTION_ITEMS && bytes < TRANSACTION_BYTES
}
