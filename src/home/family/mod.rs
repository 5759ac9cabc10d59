//! The people of the household, their rules, and what they have to do.

pub mod chore_edits;
pub mod chores;
pub mod member_edits;
pub mod members;
mod policies;
pub mod reminder_edits;
pub mod reminders;

pub use chores::{Chore, ChoreDone};
pub use members::Member;
pub use policies::Policy;
pub use reminders::Reminder;
