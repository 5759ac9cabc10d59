//! What makes Steward more than its records: memory, look-ups in the world outside, and orders.

pub mod decisions;
pub mod forgetting;
pub mod look_up;
pub mod media;
pub mod memory;
pub mod orders;
mod ranking;

pub use decisions::Decision;
pub use memory::Memory;
