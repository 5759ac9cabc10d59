//! The meal plan, and shopping for it.

mod cooking;
pub mod meal_plan;
pub mod restock;

pub use meal_plan::Meal;
