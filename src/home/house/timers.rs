//! Loads that are to resume or start later, as a person approved.

use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Circuit;
use crate::{
    home::{
        household::{FailedJob, Failure, Household, NoFields},
        world::{
            device::Device,
            state::{Condition, State},
        },
    },
    plan::{Doc, Entry, Gate, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Error, Result, speech, text, times},
};

/// A load that cannot be reached is tried for this long, and then left.
const PATIENCE: SignedDuration = SignedDuration::from_hours(12);
/// What may open something is never started later than this.
const PROMPT: SignedDuration = SignedDuration::from_mins(5);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timer {
    pub circuit: String,
    pub entity: String,
    pub at: ZonedDateTime,
    /// How Steward left it. If it is otherwise by then, someone has changed it.
    pub expected: State,
    pub wanted: State,
    /// Set if it starts a run, rather than resuming a load: the last start that has it ready in
    /// time.
    pub start_by: Option<Timestamp>,
}

impl Entry for Timer {
    const KIND: &str = "timer";
    const DOC: Doc = Doc::House;
    const LIMIT: Limit = Limit::AtMost(200, "timers");
    /// Taking back a shift's timers would leave its loads off for good.
    const UNDO: Undo = Undo::UnlessItHadEffects;

    fn gate(transition: &Transition<Self>, plan: &Workspace) -> Result<Requirement> {
        let Some(timer) = transition.after() else {
            return Ok(transition.confirm_removing());
        };
        let now = match Device::with_entity(plan, &timer.entity)? {
            Some(device) => device.requirement(plan, false)?,
            None => Requirement::NONE,
        };
        if now.gate >= Gate::Person {
            return Ok(now);
        }
        Ok(Requirement::new(Gate::Person, "shifting a load"))
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        text::name(&self.circuit)?;
        if self.wanted.locked.is_some() {
            return Err(Error::invalid("A timer can't move a lock. Remove it."));
        }
        entry::check_key(key, &self.entity)
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.circuit.clone()
    }

    fn state(&self) -> String {
        format!(
            "to be {} at {} on {}, unless someone changes it first",
            self.wanted.words(false),
            times::clock(&self.at),
            self.at.date()
        )
    }

    fn view(&self) -> Value {
        json!({ "circuit": self.circuit, "at": times::rfc3339(&self.at), "state": self.wanted })
    }
}

impl Timer {
    /// The last moment at which it may be carried out. Resuming is patient even with a switch that
    /// needs a person, since it only puts back a load that Steward itself measured and paused.
    fn last_moment(&self, device: &Device) -> Timestamp {
        let at = self.at.timestamp();
        let (from, grace) = match self.start_by {
            None => (at, PATIENCE),
            Some(_) if device.needs_person => (at, PROMPT),
            Some(start_by) => (start_by, PROMPT),
        };
        from.saturating_add(grace).unwrap_or(from)
    }

    fn fire(self, home: &mut Household) -> Result<()> {
        let reading = home.reading(&self.entity)?;
        let is_answering = reading.condition != Condition::Unavailable;
        let Some(device) = Device::with_entity(home, &self.entity)? else {
            return home.take::<Self>(&self.entity);
        };
        if is_answering && !reading.state.meets(&self.expected) {
            home.did(
                ("leave", "left"),
                format!("the {}", self.circuit),
                "as someone has since set it",
            );
            return home.take::<Self>(&self.entity);
        }
        let last_moment = self.last_moment(&device);
        if home.now.timestamp() > last_moment {
            let verb = if self.start_by.is_some() {
                "start"
            } else {
                "resume"
            };
            let text = format!(
                "I couldn't {verb} the {} at {} on {}. Please check it.",
                self.circuit,
                times::clock(&self.at),
                self.at.date().strftime("%A")
            );
            FailedJob::record(home, Failure { text })?;
        } else if is_answering {
            // A gate's relay is off again at once, and so looks as if it had not heard. It is asked
            // once.
            let is_asked_once = device.needs_person && self.start_by.is_some();
            let last_try = if is_asked_once {
                home.now.timestamp()
            } else {
                last_moment
            };
            device.command(home, self.wanted, None)?;
            home.retry_until(&self.entity, last_try);
        } else {
            let called = speech::capitalized(&device.called());
            home.stress(format!("{called} is not answering, so its timer stays."));
            return Ok(());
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
