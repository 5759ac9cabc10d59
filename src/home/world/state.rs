//! What a device is asked to be, and what it says that it is.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Lock,
    Light,
    #[default]
    Switch,
    Climate,
    Power,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct State {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on: Option<bool>,
    /// Per cent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub brightness: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locked: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preset: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_c: Option<f64>,
    /// With `highC`, the band that a thermostat keeps instead of one target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub low_c: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub high_c: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current_c: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub power_kw: Option<f64>,
}

/// A thermostat that counts in whole degrees Fahrenheit can come no closer than this.
const NEAR_C: f64 = 0.3;

impl State {
    /// Whether it is everything that `wanted` names.
    pub fn meets(&self, wanted: &Self) -> bool {
        fn is<T: PartialEq>(own: &Option<T>, wanted: &Option<T>) -> bool {
            wanted.is_none() || own == wanted
        }
        fn is_near(own: Option<f64>, wanted: Option<f64>) -> bool {
            wanted.is_none_or(|wanted| own.is_some_and(|own| (own - wanted).abs() <= NEAR_C))
        }
        is(&self.on, &wanted.on)
            && is(&self.locked, &wanted.locked)
            && is(&self.mode, &wanted.mode)
            && is(&self.preset, &wanted.preset)
            && wanted
                .brightness
                .is_none_or(|wanted| self.brightness.is_some_and(|own| own.abs_diff(wanted) <= 1))
            && is_near(self.target_c, wanted.target_c)
            && is_near(self.low_c, wanted.low_c)
            && is_near(self.high_c, wanted.high_c)
    }

    /// Only those of its settings that `other` names.
    pub fn as_far_as(&self, other: &Self) -> Self {
        Self {
            on: other.on.and(self.on),
            brightness: other.brightness.and(self.brightness),
            locked: other.locked.and(self.locked),
            mode: other.mode.as_ref().and(self.mode.clone()),
            preset: other.preset.as_ref().and(self.preset.clone()),
            target_c: other.target_c.and(self.target_c),
            low_c: other.low_c.and(self.low_c),
            high_c: other.high_c.and(self.high_c),
            ..Self::default()
        }
    }

    pub fn overlaid(self, later: &Self) -> Self {
        let later = later.clone();
        Self {
            on: later.on.or(self.on),
            brightness: later
                .brightness
                .or(self.brightness)
                .filter(|_| later.on != Some(false)),
            locked: later.locked.or(self.locked),
            mode: later.mode.or(self.mode),
            preset: later.preset.or(self.preset),
            target_c: later.target_c.or(self.target_c),
            low_c: later.low_c.or(self.low_c),
            high_c: later.high_c.or(self.high_c),
            ..self
        }
    }

    /// "on at 40%", "heat, 21 °C".
    pub fn words(&self, in_fahrenheit: bool) -> String {
        let brightness = self
            .brightness
            .map_or(String::new(), |percent| format!(" at {percent}%"));
        let parts = [
            self.on.map(|on| {
                if on {
                    format!("on{brightness}")
                } else {
                    "off".into()
                }
            }),
            self.locked
                .map(|locked| if locked { "locked" } else { "unlocked" }.into()),
            self.mode.as_ref().map(|mode| {
                if mode == "off" {
                    mode.clone()
                } else {
                    format!("in {} mode", mode.replace('_', " "))
                }
            }),
            self.target_c
                .map(|celsius| format!("set to {}", degrees(celsius, in_fahrenheit))),
            self.band_words(in_fahrenheit),
            self.preset
                .as_ref()
                .filter(|preset| !is_no_preset(preset) || self.mode.is_none())
                .map(|preset| {
                    if is_no_preset(preset) {
                        "on no preset".into()
                    } else {
                        format!("on {preset}")
                    }
                }),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    fn band_words(&self, in_fahrenheit: bool) -> Option<String> {
        let say = |celsius| degrees(celsius, in_fahrenheit);
        match (self.low_c, self.high_c) {
            (Some(low), Some(high)) => Some(format!("set between {} and {}", say(low), say(high))),
            (Some(low), None) => Some(format!("set to at least {}", say(low))),
            (None, Some(high)) => Some(format!("set to at most {}", say(high))),
            (None, None) => None,
        }
    }
}

pub fn is_no_preset(preset: &str) -> bool {
    preset.eq_ignore_ascii_case("none")
}

pub fn degrees(celsius: f64, in_fahrenheit: bool) -> String {
    if in_fahrenheit {
        format!("{} °F", rounded(fahrenheit_of(celsius), 0))
    } else {
        format!("{} °C", rounded(celsius, 1))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    Ok,
    /// A lock on its way.
    Moving,
    Jammed,
    #[default]
    Unavailable,
}

/// One entity, as its back end reports it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    pub name: String,
    pub kind: Kind,
    pub condition: Condition,
    pub state: State,
    pub is_dimmable: bool,
    pub modes: Vec<String>,
    pub presets: Vec<String>,
    pub range_c: Option<(f64, f64)>,
    /// It keeps between two temperatures rather than at one.
    pub has_band: bool,
    /// It would, in `heat_cool` mode.
    pub takes_band: bool,
    /// The least change of a thermostat's target, in the degrees that it shows.
    pub step: Option<f64>,
    pub in_fahrenheit: bool,
}

impl Reading {
    pub fn words(&self) -> String {
        match self.condition {
            Condition::Ok => self.state.words(self.in_fahrenheit),
            Condition::Moving => "still moving".into(),
            Condition::Jammed => "jammed".into(),
            Condition::Unavailable => "unavailable".into(),
        }
    }
}

/// By entity. One that is missing is unavailable.
#[derive(Clone, Debug, Default)]
pub struct Readings {
    pub entities: BTreeMap<String, Reading>,
    /// Why a back end gave nothing, if one did not.
    pub trouble: Option<String>,
    /// Entities with an earlier command that has not finished, and may yet be sent.
    pub unfinished: BTreeSet<String>,
}

impl Readings {
    pub fn of(&self, entity: &str) -> Reading {
        self.entities.get(entity).cloned().unwrap_or_default()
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
