//! The pure engine that turns edits into a plan. It knows no particular kind of entry.
//!
//! A command edits a [`Workspace`], which lays those edits over a [`Snapshot`] of what is stored.
//! When the command is done, `rules` checks every edit against the rules of its kind of [`Entry`].
//! The result is a [`Plan`]. Nothing in a plan says whether a tool, an undo, an import or a restore
//! made its edits, so none of them can get round a rule.

pub mod asker;
mod change;
pub mod document;
pub mod entry;
mod finished;
mod gate;
mod kind;
mod notes;
mod rules;
mod snapshot;
pub mod undo;
mod workspace;

pub use change::{Change, Edit, Transition};
pub use document::Doc;
pub use entry::{Entry, Limit, Raw, RowId, Undo};
pub use finished::{Effect, Plan, Tense};
pub use gate::{Gate, Requirement};
pub use kind::{Kind, Kinds};
pub use notes::Renaming;
pub use snapshot::{Needs, Snapshot};
pub use workspace::Workspace;
