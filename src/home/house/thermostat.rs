//! What a thermostat is asked for, in its own terms: its names for modes, its steps and its band.

use super::devices::Wanted;
use crate::{
    home::world::{
        device::Device,
        state::{Condition, Reading, State, celsius_of, degrees, fahrenheit_of, rounded},
    },
    values::{Error, Result, text},
};

/// Below this pipes freeze, and above it people and pets come to harm.
const SAFE_C: (f64, f64) = (7.0, 32.0);
/// The mode in which it heats below one temperature and cools above another.
const BAND_MODE: &str = "heat_cool";

/// "Away Mode", "away-mode" and "away_mode" are one name.
fn plain(name: &str) -> String {
    name.to_lowercase().replace([' ', '-', '/'], "_")
}

/// The thermostat's own spelling of a mode or a preset.
pub fn own_name(names: &[String], given: &str) -> Option<String> {
    let found = names.iter().find(|name| plain(name) == plain(given));
    found.cloned()
}

fn mode_or_preset(given: &str, device: &Device, reading: &Reading) -> Result<State> {
    let given = text::name(given)?;
    let mut state = State::default();
    // A preset called "Auto" is told from the mode "auto" only by its spelling.
    if reading.presets.contains(&given) && !reading.modes.contains(&given) {
        state.preset = Some(given);
    } else if let Some(mode) = own_name(&reading.modes, &given) {
        state.mode = Some(mode);
    } else if let Some(preset) = own_name(&reading.presets, &given) {
        state.preset = Some(preset);
    } else if reading.condition == Condition::Unavailable {
        state.mode = Some(plain(&given));
    } else {
        let choices = [&reading.modes[..], &reading.presets[..]].concat();
        return Err(Error::invalid(format!(
            "The {} has no mode called {}. Choose from {}.",
            device.name,
            text::quoted(&given),
            choices.join(", ").replace('_', " ")
        )));
    }
    Ok(state)
}

fn in_celsius(celsius: Option<f64>, fahrenheit: Option<f64>) -> Result<Option<f64>> {
    if celsius.is_some() && fahrenheit.is_some() {
        return Err(Error::invalid(
            "That asks for two things that can't both hold. Give one of them.",
        ));
    }
    Ok(celsius.or(fahrenheit.map(celsius_of)))
}

/// The temperatures that one thermostat takes.
struct Dial<'a> {
    device: &'a Device,
    reading: &'a Reading,
    is_asked_in_fahrenheit: bool,
}

impl Dial<'_> {
    fn bounds_c(&self) -> (f64, f64) {
        let (least, most) = self.reading.range_c.unwrap_or(SAFE_C);
        (least.max(SAFE_C.0), most.min(SAFE_C.1))
    }

    fn allows(&self, celsius: f64) -> bool {
        let (least, most) = self.bounds_c();
        // The bounds are spoken in whole degrees Fahrenheit, so those must pass.
        let slack = if self.is_asked_in_fahrenheit {
            0.5 / 1.8
        } else {
            0.0
        };
        (least - slack..=most + slack).contains(&celsius)
    }

    /// The nearest allowed temperature that is on one of its steps.
    fn setting(&self, celsius: f64) -> Result<f64> {
        if !self.allows(celsius) {
            let (least, most) = self.bounds_c();
            let say = |celsius| degrees(celsius, self.is_asked_in_fahrenheit);
            return Err(Error::invalid(format!(
                "{} is outside the safe bounds of the {}. Choose from {} to {}.",
                say(celsius),
                self.device.name,
                say(least),
                say(most)
            )));
        }
        let Some(step) = self.reading.step else {
            return Ok(celsius);
        };
        let in_fahrenheit = self.reading.in_fahrenheit;
        let steps = if in_fahrenheit {
            fahrenheit_of(celsius) / step
        } else {
            celsius / step
        };
        for count in [steps.round(), steps.floor(), steps.ceil()] {
            let stepped = if in_fahrenheit {
                celsius_of(count * step)
            } else {
                rounded(count * step, 2)
            };
            if self.allows(stepped) {
                return Ok(stepped);
            }
        }
        Ok(celsius)
    }

    /// Home Assistant takes both ends at once, so one that is not given stays as it is.
    fn band(&self, low_c: Option<f64>, high_c: Option<f64>) -> Result<(f64, f64)> {
        let low_c = low_c.map(|celsius| self.setting(celsius)).transpose()?;
        let high_c = high_c.map(|celsius| self.setting(celsius)).transpose()?;
        let now = &self.reading.state;
        let Some((low_c, high_c)) = low_c.or(now.low_c).zip(high_c.or(now.high_c)) else {
            return Err(self.needs_both_ends());
        };
        if low_c >= high_c {
            return Err(Error::invalid(format!(
                "The low, {}, must be below the high, {}. Give both.",
                degrees(low_c, self.is_asked_in_fahrenheit),
                degrees(high_c, self.is_asked_in_fahrenheit)
            )));
        }
        Ok((low_c, high_c))
    }

    /// "Set it to 72" moves the band there, as wide as it was.
    fn band_around(&self, target_c: f64) -> Result<(f64, f64)> {
        let target_c = self.setting(target_c)?;
        let now = &self.reading.state;
        let Some((low_c, high_c)) = now.low_c.zip(now.high_c) else {
            return Err(self.needs_both_ends());
        };
        let half = (high_c - low_c) / 2.0;
        let (least, most) = self.bounds_c();
        self.band(
            Some(rounded((target_c - half).max(least), 2)),
            Some(rounded((target_c + half).min(most), 2)),
        )
    }

    fn needs_both_ends(&self) -> Error {
        Error::invalid(format!(
            "In that mode the {} keeps between two temperatures. Give both a low and a high.",
            self.device.name
        ))
    }
}

pub fn wanted_state(wanted: &Wanted, device: &Device, reading: &Reading) -> Result<State> {
    let mut state = match &wanted.mode {
        Some(given) => mode_or_preset(given, device, reading)?,
        None => State::default(),
    };
    let target_c = in_celsius(wanted.target_c, wanted.target_f)?;
    let low_c = in_celsius(wanted.low_c, wanted.low_f)?;
    let high_c = in_celsius(wanted.high_c, wanted.high_f)?;
    let dial = Dial {
        device,
        reading,
        is_asked_in_fahrenheit: wanted.target_f.or(wanted.low_f).or(wanted.high_f).is_some(),
    };
    let will_keep_a_band = match &state.mode {
        Some(mode) if reading.state.mode.as_ref() != Some(mode) => {
            reading.takes_band && mode == BAND_MODE
        }
        _ => reading.has_band,
    };
    let is_known = reading.condition != Condition::Unavailable;
    let band = match (target_c, low_c.or(high_c)) {
        (None, None) => return Ok(state),
        (Some(_), Some(_)) => {
            return Err(Error::invalid(
                "Give either one target temperature, or a low and a high.",
            ));
        }
        (Some(target_c), None) if will_keep_a_band => dial.band_around(target_c)?,
        (Some(target_c), None) => {
            state.target_c = Some(dial.setting(target_c)?);
            return Ok(state);
        }
        (None, Some(_)) if will_keep_a_band => dial.band(low_c, high_c)?,
        // A call that is saved for later is checked without the thermostat, and may give one end.
        (None, Some(_)) if !is_known => {
            state.low_c = low_c.map(|celsius| dial.setting(celsius)).transpose()?;
            state.high_c = high_c.map(|celsius| dial.setting(celsius)).transpose()?;
            return Ok(state);
        }
        (None, Some(_)) => {
            return Err(Error::invalid(format!(
                "In that mode the {} keeps one temperature. Give a target instead.",
                device.name
            )));
        }
    };
    state.low_c = Some(band.0);
    state.high_c = Some(band.1);
    Ok(state)
}
