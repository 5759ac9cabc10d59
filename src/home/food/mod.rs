//! Plan, shop, put away, cook.

pub mod allergy;
pub mod amounts;
pub mod foods;
pub mod groceries;
pub mod ingredient;
pub mod list;
pub mod meals;
mod measure;
pub mod pantry;
pub mod pantry_edits;
pub mod pantry_query;
pub mod reading;
pub mod recipe;
pub mod recipe_edits;
mod requirements;
pub mod restock;
pub mod search;
pub mod unit;
mod vocabulary;

pub use foods::Alias;
pub use list::Line;
pub use meals::Meal;
pub use pantry::PantryItem;
pub use recipe::RecipeCard;
pub use unit::Measures;

/// The rows of a built-in data file. Each file has a test that none is lost here.
fn data_rows<T: serde::de::DeserializeOwned>(file: &'static str) -> impl Iterator<Item = T> {
    csv::Reader::from_reader(file.as_bytes())
        .into_deserialize()
        .filter_map(Result::ok)
}
