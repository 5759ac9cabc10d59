//! What is true of food anywhere: the food table, units, ingredient lines and recipe formats.
//! Nothing here knows of any household.

pub mod allergens;
pub mod amounts;
pub mod ingredient;
pub mod measure;
pub mod reading;
pub mod recipe;
pub mod table;
pub mod unit;
mod vocabulary;

/// The rows of a built-in data file. Each file has a test that none is lost here.
fn data_rows<T: serde::de::DeserializeOwned>(file: &'static str) -> impl Iterator<Item = T> {
    csv::Reader::from_reader(file.as_bytes())
        .into_deserialize()
        .filter_map(Result::ok)
}
