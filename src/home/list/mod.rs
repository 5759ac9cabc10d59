//! The shopping list.

pub mod groceries;
pub mod lines;

pub use lines::Line;
