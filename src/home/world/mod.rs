//! What lies outside the household's records: what planning may observe there, and what a plan may
//! do there. These are plain values. `outside/` does the observing and the doing.

pub mod device;
pub mod effect;
pub mod findings;
pub mod order;
pub mod shift_result;
pub mod state;
pub mod todo;
