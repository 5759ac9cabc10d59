//! Filling a household: its first settings, the demo, changed settings and imported files.

pub mod creation;
pub mod demo;
pub mod import;
pub mod renaming;
pub mod settings_edits;
