//! What is true of food anywhere: the food table, units, ingredient lines and recipe formats.
//! Nothing here knows of any household.

pub mod allergy;
pub mod amounts;
pub mod contents;
pub mod course;
pub mod food;
mod grammar;
pub mod ingredient;
pub mod measure;
pub mod nutrition;
pub mod parts;
pub mod picture;
pub mod plurals;
pub mod reading;
pub mod receipt;
pub mod recipe;
pub mod sources;
pub mod spoken;
pub mod table;
pub mod unit;
mod vocabulary;

/// The rows of a built-in data file. Each file has a test that none is lost here.
fn data_rows<T: serde::de::DeserializeOwned>(file: &'static str) -> impl Iterator<Item = T> {
    csv::Reader::from_reader(file.as_bytes())
        .into_deserialize()
        .filter_map(Result::ok)
}
