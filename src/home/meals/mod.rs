//! The meal plan, and shopping for it.

mod copying;
pub mod dish;
pub mod eating;
mod following;
pub mod history;
pub mod leftovers;
pub mod meal;
pub mod meal_edits;
pub mod meal_plan;
mod moving;
mod removing;
pub mod restock;
mod series;

pub use dish::{Dish, Slot};
pub use following::{follow_recipes, warn_of_new_allergies, warn_of_new_meals};
pub use meal::Meal;
pub use series::Series;
