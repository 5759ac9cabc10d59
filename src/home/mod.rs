//! The household, pure: no I/O, clock, async or protocol.

pub mod agenda;
pub mod asker;
pub mod assistant;
pub mod backup;
pub mod brief;
pub mod dates;
pub mod demo;
pub mod dinner;
pub mod document;
pub mod effect;
pub mod entry;
pub mod error;
pub mod family;
pub mod food;
mod fraction;
pub mod house;
mod household;
pub mod import;
pub mod limits;
pub mod money;
pub mod paging;
pub mod plan;
pub mod quantity;
pub mod repeat;
pub mod rules;
pub mod settings;
pub mod settings_edits;
pub mod speech;
pub mod text;
pub mod times;
pub mod undo;

pub use entry::{Doc, Entry};
pub use error::{Code, Error, Result};
pub use household::{Household, Inquiry, Need, Pages, Snapshot};
pub use plan::{Gate, Plan};
pub use quantity::Quantity;
pub use speech::Answer;

/// The input of a tool that takes no arguments, or the output of one that adds no fields.
#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoFields {}

/// The input of a tool that applies all of its edits or none.
#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edits<T> {
    pub edits: Vec<T>,
}
