//! Reminders, and everything that has a date as one agenda.

pub mod agenda;
mod event_reminders;
pub mod reminder_edits;
pub mod reminders;
pub mod thawing;

pub use reminders::Reminder;
