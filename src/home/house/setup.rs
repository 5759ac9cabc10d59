//! Choosing which entities Steward may see, and what each circuit can do. Only an adult's own
//! commands come here.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Circuit, Timer};
use crate::{
    home::{
        household::{Edits, Household, NoFields},
        world::{device::Device, state::Kind},
    },
    values::{Error, Result, limits, text},
};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Exposure {
    pub entity: String,
    pub name: Option<String>,
    pub hide: bool,
    pub needs_person: Option<bool>,
    /// For a power sensor. An empty one means none.
    pub control: Option<String>,
    pub eco_kw: Option<f64>,
    pub run_kw: Option<f64>,
    pub run_minutes: Option<u32>,
}

pub fn expose(home: &mut Household, input: Edits<Exposure>) -> Result<NoFields> {
    limits::each_edit(input.edits, |edit| apply(home, edit))?;
    Ok(NoFields {})
}

fn apply(home: &mut Household, edit: Exposure) -> Result<()> {
    let device = Device::with_entity(home, &edit.entity)?;
    let circuit = home
        .all::<Circuit>()?
        .into_iter()
        .find(|circuit| circuit.meter == edit.entity);
    let known = device
        .as_ref()
        .map(|device| (device.name.clone(), device.kind))
        .or(circuit
            .as_ref()
            .map(|circuit| (circuit.name.clone(), Kind::Power)));
    let (old_name, kind) = match known.clone() {
        Some(known) => known,
        None => {
            let readings = home.readings()?;
            let unknown = || {
                readings.trouble.clone().map_or_else(|| Error::not_found(format!("Home Assistant has no lock, light, switch, thermostat or power sensor called {}. Check its entity id.", text::quoted(&edit.entity))), Error::outside)
            };
            readings
                .entities
                .get(&edit.entity)
                .map(|reading| {
                    (
                        text::shorten(&reading.name, limits::NAME_CHARS),
                        reading.kind,
                    )
                })
                .ok_or_else(unknown)?
        }
    };
    let name = text::name(edit.name.as_deref().unwrap_or(&old_name))?;
    if known.is_some() {
        if kind == Kind::Power {
            home.take::<Circuit>(&text::key(&old_name))
        } else {
            home.take::<Device>(&text::key(&old_name))
        }?;
    }
    if edit.hide {
        home.did(("stop seeing", "stopped seeing"), name, "");
        for circuit in home
            .all::<Circuit>()?
            .into_iter()
            .filter(|circuit| circuit.control.as_ref() == Some(&edit.entity))
        {
            home.put(
                &text::key(&circuit.name),
                &Circuit {
                    control: None,
                    ..circuit.clone()
                },
            )?;
        }
        return home.take::<Timer>(&edit.entity);
    }
    let is_taken = if kind == Kind::Power {
        home.get::<Circuit>(&text::key(&name))?.is_some()
    } else {
        home.get::<Device>(&text::key(&name))?.is_some()
    };
    if is_taken {
        return Err(Error::invalid(format!(
            "Something else is already called {name}. Give this one another name."
        )));
    }
    home.did(
        if known.is_some() {
            ("update", "updated")
        } else {
            ("add the device", "added the device")
        },
        &name,
        "",
    );
    if kind == Kind::Power {
        let circuit = describe(
            home,
            Circuit {
                name,
                meter: edit.entity.clone(),
                ..circuit.unwrap_or_default()
            },
            &edit,
        )?;
        return home.put(&text::key(&circuit.name), &circuit);
    }
    let needs_person = kind == Kind::Switch
        && edit
            .needs_person
            .or(device.map(|device| device.needs_person))
            .unwrap_or(true);
    home.put(
        &text::key(&name),
        &Device {
            name,
            entity: edit.entity,
            kind,
            needs_person,
        },
    )
}

fn describe(home: &Household, mut circuit: Circuit, edit: &Exposure) -> Result<Circuit> {
    (circuit.eco_kw, circuit.run_kw, circuit.run_minutes) = (
        edit.eco_kw.or(circuit.eco_kw),
        edit.run_kw.or(circuit.run_kw),
        edit.run_minutes.or(circuit.run_minutes),
    );
    let Some(control) = edit.control.as_deref() else {
        return Ok(circuit);
    };
    let device = Some(control)
        .filter(|control| !control.is_empty())
        .map(|control| {
            Device::with_entity(home, control)?.map_or_else(|| Device::pick(home, control), Ok)
        })
        .transpose()?;
    let refusal = match &device {
        Some(device) if !matches!(device.kind, Kind::Switch | Kind::Climate) => {
            "A circuit is controlled by a switch or a thermostat. Choose one of those."
        }
        Some(device) if device.kind == Kind::Climate && circuit.eco_kw.is_none() => {
            "With a thermostat I need to know what the circuit draws in eco. Give that too."
        }
        Some(device)
            if home
                .all::<Circuit>()?
                .iter()
                .any(|other| other.control.as_ref() == Some(&device.entity)) =>
        {
            "That already controls another circuit. Choose another."
        }
        _ => {
            return Ok(Circuit {
                control: device.map(|device| device.entity),
                ..circuit
            });
        }
    };
    Err(Error::invalid(refusal))
}
