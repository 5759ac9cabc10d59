//! The meal plan, and shopping for it.

pub mod eating;
mod following;
pub mod meal_plan;
pub mod restock;

pub use following::{follow_recipes, warn_of_new_allergies, warn_of_new_meals};
pub use meal_plan::Meal;
