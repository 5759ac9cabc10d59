//! What shall we eat? Searching the recipes, and proposing a week of them.

mod candidates;
mod card;
mod filters;
mod matching;
pub mod proposal;
mod reasons;
pub mod search;
mod shelves;
mod shortlist;
mod week;
