//! The people of the household and what they take turns at.

pub mod chores;
pub mod members;

pub use chores::{Chore, ChoreDone};
pub use members::Member;
