//! The household's recipes.

pub mod cards;
mod comparing;
pub mod parts;
pub mod photos;
pub mod recipe_edits;
pub mod storing;

pub use cards::RecipeCard;
pub use photos::Photo;
