//! What makes Steward more than its records: memory, look-ups in the world outside, and orders.

pub mod findings;
pub mod forgetting;
pub mod look_up;
pub mod media;
pub mod memory;
pub mod orders;
pub mod prices;
mod ranking;

pub use memory::Memory;
pub use orders::Order;
pub use prices::Price;
