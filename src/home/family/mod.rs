//! The people of the household: their allergies, their own words, their rules and their chores.

mod aliases;
pub mod allergy;
pub mod chore_edits;
pub mod chores;
pub mod food_notes;
pub mod member_edits;
pub mod members;
mod policies;
pub mod policy_words;
pub mod tastes;

pub use aliases::Alias;
pub use chores::{Chore, ChoreDone, hand_on_turns};
pub use food_notes::FoodNote;
pub use members::Member;
pub use policies::{Policy, drop_policies_of_former_members};
