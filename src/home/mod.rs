//! The household, pure: no I/O, clock, async or protocol.

pub mod assistant;
pub mod backup;
pub mod brief;
pub mod calendar;
pub mod dinner;
pub mod family;
pub mod house;
pub mod household;
pub mod list;
pub mod meals;
pub mod money;
pub mod pantry;
pub mod recipes;
pub mod setup;
pub mod world;
