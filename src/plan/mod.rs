//! The pure engine that makes plans.

pub mod asker;
pub mod document;
pub mod entry;
pub mod finished;
pub mod rules;
pub mod undo;

pub use entry::{Doc, Entry};
pub use finished::Gate;
