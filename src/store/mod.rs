//! One narrow table port, its two adapters, and how records are laid out in it.

#[cfg(test)]
mod contract;
pub mod decoded;
pub mod dynamo;
pub mod folder;
pub mod head;
pub mod keys;
pub mod load;
pub mod record;
pub mod sqlite;
pub mod table;

pub use table::{Batch, CommitError, Condition, Item, Key, Range, Table, Write};
