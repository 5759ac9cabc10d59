//! What is in the house, and what it costs.

pub mod ageing;
pub mod at_hand;
mod drawing;
mod lot;
pub mod pantry_edits;
pub mod pantry_query;
pub mod prices;
pub mod requirements;
pub mod stock;
mod trust;

pub use prices::Price;
pub use stock::PantryItem;
