//! The shopping list, the shops, and coming home from them.

pub mod food_edits;
pub mod groceries;
pub mod habits;
pub mod lines;
pub mod list_edits;
mod receipts;
pub mod shelf;
pub mod shopping;
pub mod stores;
pub mod struck;
pub mod trips;

pub use lines::Line;
