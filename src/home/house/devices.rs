//! The devices that Steward may see: `devices_get` and `device_set`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Circuit, Routine, Timer, thermostat};
use crate::{
    home::{
        family::{Member, Policy, members::Role},
        household::{Household, NoFields},
        world::{
            device::{Device, DeviceView, SIMULATED, source_of},
            effect::{Act, Effect},
            state::{Condition, Kind, Reading, State},
        },
    },
    plan::{Doc, Entry, Gate, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Answer, Error, Result, speech, text},
};

/// Home Assistant's own limit on an entity's id.
pub(super) const ENTITY_CHARS: usize = 255;
/// A policy on this tool holds for every way to move a device.
pub(super) const DEVICE_SET: &str = "device_set";

impl Entry for Device {
    const KIND: &str = "device";
    const DOC: Doc = Doc::House;
    const LIMIT: Limit = Limit::AtMost(200, "devices");
    const UNDO: Undo = Undo::Whole;

    fn gate(_: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(Requirement::console(
            "changing which devices Steward controls",
        ))
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        text::check_stored(&self.entity, ENTITY_CHARS)?;
        text::name(&self.name)?;
        entry::check_key(key, &text::key(&self.name))
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        format!(
            "the {} {}{}",
            self.kind,
            self.entity,
            if self.needs_person {
                ", which needs a person"
            } else {
                ""
            }
        )
    }

    fn view(&self) -> Value {
        json!({ "name": self.name, "kind": self.kind, "entity": self.entity, "needsPerson": self.needs_person })
    }
}

/// What people call an appliance, and what its name is likely to hold instead.
const OTHER_NAMES: [(&str, &str); 8] = [
    ("car", "EV"),
    ("car charger", "EV"),
    ("electric car", "EV"),
    ("heating", "thermostat"),
    ("heat", "thermostat"),
    ("AC", "thermostat"),
    ("washer", "washing machine"),
    ("washing machine", "washer"),
];

/// As [`text::pick`], for devices and circuits.
pub(super) fn pick_appliance<T>(
    name: &str,
    things: Vec<T>,
    name_of: impl Fn(&T) -> &str,
    place: &str,
) -> Result<T> {
    let name = text::name(name)?;
    let mut name = name.strip_prefix("the ").unwrap_or(&name);
    let is_missing = |name| matches!(text::find(name, &things, |thing| name_of(thing)), Ok(None));
    let other = OTHER_NAMES
        .iter()
        .find(|(said, _)| said.eq_ignore_ascii_case(name));
    if let Some((_, other)) = other
        && is_missing(name)
        && !is_missing(other)
    {
        name = other;
    }
    text::pick(name, things, name_of, place)
}

impl Device {
    pub fn pick(home: &Household, name: &str) -> Result<Self> {
        pick_appliance(
            name,
            home.all::<Self>()?,
            |device| &device.name,
            "among the devices",
        )
    }

    /// A circuit's own switch is shown with its circuit.
    pub fn listed(home: &Household) -> Result<Vec<Self>> {
        let circuits = home.all::<Circuit>()?;
        let is_a_circuits = |device: &Self| {
            device.kind == Kind::Switch
                && circuits
                    .iter()
                    .any(|circuit| circuit.control.as_ref() == Some(&device.entity))
        };
        Ok(home
            .all::<Self>()?
            .into_iter()
            .filter(|device| !is_a_circuits(device))
            .collect())
    }

    pub fn with_entity(home: &Workspace, entity: &str) -> Result<Option<Self>> {
        Ok(home
            .all::<Self>()?
            .into_iter()
            .find(|device| device.entity == entity))
    }

    /// What it takes to move this device, now or by a timer.
    pub fn requirement(&self, plan: &Workspace, is_unlocking: bool) -> Result<Requirement> {
        if !is_unlocking && !self.needs_person {
            return Ok(Requirement::NONE);
        }
        let asking = match &plan.asker.member {
            Some(name) => Member::claimed(plan, name)?,
            None => None,
        };
        let requirement = if asking.is_some_and(|member| member.role == Role::Child) {
            Requirement::console("opening something for a child")
        } else if is_unlocking {
            Requirement::new(Gate::Person, "unlocking")
        } else {
            Requirement::new(Gate::Person, "a switch that may open something")
        };
        Ok(Requirement {
            may_open: true,
            ..requirement
        })
    }

    /// Every command to a device is made here.
    pub fn command(
        &self,
        home: &mut Household,
        wanted: State,
        meter: Option<&Circuit>,
    ) -> Result<()> {
        // Commands go out side by side, so there is no "first on, then off".
        if let Some(earlier) = home.commanded(&self.entity)
            && !earlier.clone().overlaid(&wanted).meets(earlier)
        {
            return Err(Error::invalid(format!(
                "That sets the {} two ways at once. Keep one of them.",
                self.name
            )));
        }
        let reading = home.reading(&self.entity)?;
        let called = speech::capitalized(&self.called());
        let is_already_so = reading.condition == Condition::Ok && reading.state.meets(&wanted);
        // An earlier command that is still to be sent would change that, unless this one replaces
        // it.
        if is_already_so && !home.readings()?.unfinished.contains(&self.entity) {
            home.remark(format!(
                "{called} is already {}.",
                wanted.words(reading.in_fahrenheit)
            ));
            return Ok(());
        }
        if reading.condition == Condition::Unavailable {
            home.warn(format!(
                "{called} is not answering, so this may not reach it."
            ));
        }
        Policy::enforce(home, DEVICE_SET, Gate::Run)?;
        let requirement = self.requirement(home, wanted.locked == Some(false))?;
        let act = Act::Set {
            device: self.clone(),
            wanted,
            may_open: requirement.may_open,
            circuit: meter.map(|circuit| (circuit.name.clone(), circuit.meter.clone())),
        };
        home.meet(requirement);
        home.cause(Effect {
            act,
            seen: reading,
            retry_until: None,
        });
        Ok(())
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Devices {
    devices: Vec<DeviceView>,
    /// The saved ones.
    routines: Vec<Routine>,
    data_source: &'static str,
}

pub fn get(home: &Household, _: NoFields) -> Result<Answer<Devices>> {
    let devices = Device::listed(home)?;
    let routines = home.all::<Routine>()?;
    let data_source = source_of(devices.iter().map(|device| &device.entity));
    let mut read = devices
        .iter()
        .map(|device| Ok((device, home.reading(&device.entity)?)))
        .collect::<Result<Vec<_>>>()?;
    // What is wrong, and what is open, is said first.
    read.sort_by_key(|(_, reading)| {
        (
            reading.condition == Condition::Ok,
            reading.state.locked != Some(false),
        )
    });
    let is_all_simulated = devices
        .iter()
        .all(|device| device.entity.starts_with(SIMULATED));
    let called = |device: &Device| {
        if is_all_simulated {
            format!("the {}", device.name)
        } else {
            device.called()
        }
    };
    let said: Vec<String> = read
        .iter()
        .map(|(device, reading)| {
            format!(
                "{} is {}",
                called(device),
                reading.words().replace(", ", " ")
            )
        })
        .collect();
    let spoken = match (
        if devices.is_empty() {
            None
        } else {
            home.readings()?.trouble.clone()
        },
        is_all_simulated,
    ) {
        _ if devices.is_empty() => {
            "No devices are connected. An adult can connect Home Assistant in Steward's console."
                .into()
        }
        (Some(trouble), _) => trouble,
        (None, false) => format!("{}.", speech::capitalized(&speech::list(&said))),
        (None, true) => format!("With simulated devices: {}.", speech::list(&said)),
    };
    Ok(Answer {
        spoken,
        fields: Devices {
            devices: read
                .iter()
                .map(|(device, reading)| device.shown(reading))
                .collect(),
            routines,
            data_source,
        },
    })
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    pub device: String,
    pub state: Wanted,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wanted {
    pub on: Option<bool>,
    /// 0 to 100
    pub brightness: Option<f64>,
    pub locked: Option<bool>,
    /// heat, cool, off, eco and so on
    pub mode: Option<String>,
    pub target_c: Option<f64>,
    pub target_f: Option<f64>,
    /// With high_c, a heat_cool band
    pub low_c: Option<f64>,
    pub high_c: Option<f64>,
    pub low_f: Option<f64>,
    pub high_f: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Set {
    /// Once the call has run, as it was read back afterwards.
    device: DeviceView,
    state: State,
}

impl Wanted {
    fn checked(self, device: &Device, reading: &Reading) -> Result<State> {
        let own = device.kind;
        let name = speech::capitalized(&format!("the {}", device.name));
        let is_known = reading.condition != Condition::Unavailable;
        let temperatures = [
            self.target_c,
            self.target_f,
            self.low_c,
            self.high_c,
            self.low_f,
            self.high_f,
        ];
        let given = [
            (
                "on",
                self.on.is_some(),
                matches!(own, Kind::Light | Kind::Switch),
            ),
            (
                "brightness",
                self.brightness.is_some(),
                own == Kind::Light && (reading.is_dimmable || !is_known),
            ),
            ("locked", self.locked.is_some(), own == Kind::Lock),
            ("mode", self.mode.is_some(), own == Kind::Climate),
            (
                "target temperature",
                temperatures.iter().any(Option::is_some),
                own == Kind::Climate,
            ),
        ];
        let has: Vec<&str> = given
            .iter()
            .filter(|(.., has)| *has)
            .map(|(what, ..)| *what)
            .collect();
        if let Some((what, ..)) = given.iter().find(|(_, is_given, has)| *is_given && !has) {
            return Err(Error::invalid(format!(
                "{name} has no state called {what}. Set its {}.",
                speech::choices(&has)
            )));
        } else if given.iter().all(|(_, is_given, _)| !is_given) {
            return Err(Error::invalid(format!(
                "Say what to change. {name} has {}.",
                speech::list(&has)
            )));
        } else if (self.on == Some(false) && self.brightness > Some(0.0))
            || (self.on == Some(true) && self.brightness == Some(0.0))
        {
            return Err(Error::invalid(
                "That asks for two things that can't both hold. Give one of them.",
            ));
        } else if let Some(percent) = self
            .brightness
            .filter(|percent| !(0.0..=100.0).contains(percent))
        {
            return Err(Error::invalid(format!(
                "A brightness is from 0 to 100 per cent, not {percent}. Choose one in that range."
            )));
        }
        if own == Kind::Climate {
            return thermostat::wanted_state(&self, device, reading);
        }
        let brightness = self.brightness.map(|percent| percent.ceil() as u8);
        let on = self.on.or(brightness.map(|percent| percent > 0));
        Ok(State {
            on,
            brightness: brightness.filter(|percent| *percent > 0),
            locked: self.locked,
            ..State::default()
        })
    }
}

/// What can be told of a call that is saved for later, without asking the device.
pub fn check(home: &Household, input: Setting) -> Result<()> {
    input
        .state
        .checked(&Device::pick(home, &input.device)?, &Reading::default())
        .map(drop)
}

pub fn set(home: &mut Household, input: Setting) -> Result<Set> {
    let device = Device::pick(home, &input.device)?;
    let reading = home.reading(&device.entity)?;
    let wanted = input.state.checked(&device, &reading)?;
    // Someone has taken in hand the very thing that a timer would change, so the timer no longer
    // has the say.
    if let Some(timer) = home
        .get::<Timer>(&device.entity)?
        .filter(|_| wanted.on.is_some() || wanted.preset.is_some())
    {
        home.take::<Timer>(&timer.entity)?;
        home.did(("take", "took"), device.called(), "off its timer");
    }
    device.command(home, wanted, None)?;
    Ok(Set {
        device: device.shown(&reading),
        state: reading.state,
    })
}
