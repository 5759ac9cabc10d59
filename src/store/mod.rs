//! One narrow table port, its two adapters, and how a household is laid out in it.

#[cfg(test)]
#[cfg(feature = "aws")]
mod contract;
mod decoded;
#[cfg(feature = "aws")]
pub mod dynamo;
mod encoding;
pub mod folder;
pub mod head;
pub mod keys;
mod load;
pub mod records;
pub mod retry;
pub mod sqlite;
pub mod staging;
pub mod table;
mod upgrades;

use std::sync::Arc;

use jiff::Timestamp;

use decoded::Decoded;
use keys::Keyring;

pub use encoding::{PART_BYTES, Records, Stored};
pub use load::{Loaded, OnDamage};
pub use table::{Batch, CommitError, Condition, Item, Key, Range, Table, Write};

#[derive(Clone, Copy, Debug)]
pub enum Clock {
    System,
    Frozen(Timestamp),
}

pub struct Store {
    pub table: Arc<dyn Table>,
    pub keys: Keyring,
    pub clock: Clock,
    decoded: Decoded,
}

impl Store {
    pub fn new(table: Arc<dyn Table>, keys: Keyring, clock: Clock) -> Self {
        Self {
            table,
            keys,
            clock,
            decoded: Decoded::default(),
        }
    }

    pub fn now(&self) -> Timestamp {
        match self.clock {
            Clock::System => Timestamp::now(),
            Clock::Frozen(now) => now,
        }
    }

    /// The records of a partition that belongs to no household. The root secret signs these.
    pub fn shared_records(&self, partition: &str) -> Records {
        Records {
            table: self.table.clone(),
            partition: partition.to_owned(),
            now: self.now().as_second(),
            keys: self.keys.signing_keys("record"),
            has_unsigned_records: false,
        }
    }
}
