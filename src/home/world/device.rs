//! A device that Steward may see, and how it is shown.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::state::{Condition, Kind, Reading, State};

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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Device {
    pub name: String,
    pub entity: String,
    pub kind: Kind,
    /// For a switch, which may be a garage door until an adult says that it is not.
    pub needs_person: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeviceView {
    name: String,
    kind: Kind,
    /// As the device reports it. Empty unless its condition is ok.
    state: State,
    condition: Condition,
    data_source: &'static str,
}

impl Device {
    pub fn shown(&self, reading: &Reading) -> DeviceView {
        DeviceView {
            name: self.name.clone(),
            kind: self.kind,
            state: reading.state.clone(),
            condition: reading.condition,
            data_source: source_of([&self.entity]),
        }
    }

    /// "the porch light", saying so if it is not real.
    pub fn called(&self) -> String {
        format!(
            "the {}{}",
            if self.entity.starts_with(SIMULATED) {
                "simulated "
            } else {
                ""
            },
            self.name
        )
    }
}
