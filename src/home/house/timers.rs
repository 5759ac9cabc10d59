//! Loads that are to resume or start later, as a person approved.

use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Circuit, Device};
use crate::{
    home::{
        household::{Household, NoFields},
        world::state::{Condition, State},
    },
    plan::{Doc, Entry},
    values::{Result, speech, times},
};

/// A load that cannot be reached is tried for this long, and then left.
const PATIENCE: SignedDuration = SignedDuration::from_hours(12);
/// What may open something is never switched later than this.
const PROMPT: SignedDuration = SignedDuration::from_mins(5);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timer {
    pub circuit: String,
    pub entity: String,
    pub at: ZonedDateTime,
    /// How Steward left it. If it is otherwise by then, someone has changed it.
    pub expected: State,
    pub wanted: State,
    /// Set if it starts a run, rather than resuming a load: the last start that has it ready in time.
    pub start_by: Option<Timestamp>,
}

impl Entry for Timer {
    const KIND: &str = "timer";
    const DOC: Doc = Doc::House;

    fn title(&self) -> String {
        self.circuit.clone()
    }

    fn state(&self) -> String {
        format!(
            "to be {} on {} at {}, unless someone changes it first",
            self.wanted.words(false),
            self.at.date(),
            times::clock(&self.at)
        )
    }

    fn view(&self) -> Value {
        json!({ "circuit": self.circuit, "at": times::rfc3339(&self.at), "state": self.wanted })
    }
}

impl Timer {
    fn fire(self, home: &mut Household) -> Result<()> {
        let (reading, at) = (home.reading(&self.entity)?, self.at.timestamp());
        let usual = self
            .start_by
            .map_or(PATIENCE, |last| at.duration_until(last) + PROMPT);
        let is_too_late = |device: &Device| {
            at.duration_until(home.now.timestamp())
                > if device.needs_person { PROMPT } else { usual }
        };
        match Device::with_entity(home, &self.entity)? {
            Some(device) if is_too_late(&device) => home.did(
                ("give up on", "gave up on"),
                format!("the {}, which was due too long ago", self.circuit),
                "",
            ),
            Some(device) if reading.condition == Condition::Unavailable => {
                home.remark(format!(
                    "{} is not answering, so its timer stays.",
                    speech::capitalized(&device.called())
                ));
                return Ok(());
            }
            Some(device) if reading.state.meets(&self.expected) => {
                device.command(home, self.wanted, None)?
            }
            _ => home.did(
                ("leave", "left"),
                format!("the {}", self.circuit),
                "as someone has since set it",
            ),
        }
        home.take::<Self>(&self.entity)
    }
}

pub fn restore(home: &mut Household, circuits: &[Circuit]) -> Result<()> {
    let is_named = circuits.len() == 1;
    let all = home.all::<Timer>()?.into_iter().filter(|timer| {
        circuits
            .iter()
            .any(|circuit| circuit.control.as_ref() == Some(&timer.entity))
    });
    // Ending a shift must not set off a dishwasher that was scheduled for the night.
    let timers: Vec<Timer> = all
        .filter(|timer| is_named || timer.start_by.is_none())
        .collect();
    if timers.is_empty() {
        home.remark("No load is shifted, so there is nothing to restore.");
    }
    timers.into_iter().try_for_each(|timer| timer.fire(home))
}

/// The tick's command.
pub fn fire_due(home: &mut Household, _: NoFields) -> Result<NoFields> {
    let now = home.now.timestamp();
    home.cannot_be_undone();
    home.all::<Timer>()?
        .into_iter()
        .filter(|timer| timer.at.timestamp() <= now)
        .try_for_each(|timer| timer.fire(home))
        .map(|()| NoFields {})
}

pub fn next_due(home: &Household) -> Result<Option<Timestamp>> {
    Ok(home
        .all::<Timer>()?
        .iter()
        .map(|timer| timer.at.timestamp())
        .min())
}
