//! Devices, routines and energy.

pub mod devices;
pub mod energy;
pub mod routine;
pub mod scheduling;
pub mod setup;
pub mod shift;

pub mod tariff;
pub mod timers;
pub mod urdb;

pub use devices::Device;
pub use energy::Circuit;
pub use routine::Routine;
pub use tariff::Tariff;
pub use timers::Timer;

/// Entities of the simulated back end start with this. All others are Home Assistant's.
pub const SIMULATED: &str = "simulated.";

pub fn source_of<'a>(entities: impl IntoIterator<Item = &'a String>) -> &'static str {
    let (simulated, real): (Vec<_>, Vec<_>) = entities
        .into_iter()
        .partition(|entity| entity.starts_with(SIMULATED));
    match (simulated.is_empty(), real.is_empty()) {
        (true, true) => "none",
        (false, true) => "simulated",
        (true, false) => "Home Assistant",
        (false, false) => "Home Assistant and simulated",
    }
}

pub fn rounded(figure: f64, places: i32) -> f64 {
    (figure * 10_f64.powi(places)).round() / 10_f64.powi(places) + 0.0
}

pub fn fahrenheit_of(celsius: f64) -> f64 {
    celsius * 1.8 + 32.0
}

/// To two places, which is enough to get the same whole degrees back.
pub fn celsius_of(fahrenheit: f64) -> f64 {
    rounded((fahrenheit - 32.0) / 1.8, 2)
}
