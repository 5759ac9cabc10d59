//! The household's recipes.

pub mod cards;
mod comparing;
pub mod parts;
pub mod recipe_edits;
pub mod search;

pub use cards::RecipeCard;
