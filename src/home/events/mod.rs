//! Appointments: the household's own, and copies of the calendars that it subscribes to.

pub mod event;
pub mod event_edits;
pub mod ical;
pub mod importing;
pub mod listing;
pub mod occurrences;
pub mod subscriptions;

pub use event::Event;
pub use occurrences::Occurrence;
pub use subscriptions::Subscription;
