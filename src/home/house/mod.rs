//! Devices, routines, energy and the inbox.

pub mod devices;
pub mod energy;
pub mod inbox;
pub mod routine;
mod scheduling;
pub mod setup;
pub mod shift;
pub mod tariff;
mod thermostat;
pub mod timers;
pub mod urdb;

pub use energy::Circuit;
pub use routine::Routine;
pub use tariff::Tariff;
pub use timers::Timer;
