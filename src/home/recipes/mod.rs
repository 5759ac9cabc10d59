//! The household's recipes.

pub mod cards;
pub mod recipe_edits;
pub mod search;

pub use cards::RecipeCard;
