//! The household as a command sees it: the engine's [`Workspace`], which holds the entries,
//! together with the settings and the world outside.

mod allergy_findings;
mod failed_jobs;
pub mod kitchen;
mod observations;
pub mod settings;

use std::{
    cell::RefCell,
    collections::BTreeSet,
    ops::{Deref, DerefMut},
};

use jiff::{Timestamp, civil::Date};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{
    home::world::{
        effect::{Act, Effect},
        state::{Reading, State},
    },
    plan::{self, Snapshot, Workspace, asker::Asker},
    values::Result,
};

pub use allergy_findings::{AllergyFindings, AllergyWarning, FoundIn};
pub use failed_jobs::{FailedJob, Failure};
pub use observations::{Inquiry, Observation, Observations, Pages};
pub use settings::Settings;

pub type Plan = plan::Plan<Effect>;

/// The input of a tool that takes no arguments, or the output of one that adds no fields.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoFields {}

/// The input of a tool that applies all of its edits or none.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edits<T> {
    pub edits: Vec<T>,
}

/// What has to be loaded or observed before planning can go on.
#[derive(Debug)]
pub struct Needs {
    pub stored: plan::Needs,
    pub outside: BTreeSet<Observation>,
}

pub struct Household<'a> {
    pub settings: Settings,
    workspace: Workspace<'a>,
    effects: Vec<Effect>,
    /// `None` for a command that has nothing to do with food.
    allergy_findings: Option<AllergyFindings>,
    /// The earliest day on which any of the stock that the command records came in.
    earliest_arrival: Option<Date>,
    observations: &'a Observations,
    unobserved: &'a RefCell<BTreeSet<Observation>>,
}

impl<'a> Deref for Household<'a> {
    type Target = Workspace<'a>;

    fn deref(&self) -> &Self::Target {
        &self.workspace
    }
}

impl DerefMut for Household<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.workspace
    }
}

impl Household<'_> {
    /// Runs `work`. If it asked for anything that is not there yet, its result means nothing, and
    /// the needs come back instead.
    pub fn run<T>(
        snapshot: &Snapshot,
        observations: &Observations,
        now: Timestamp,
        asker: &Asker,
        work: impl FnOnce(Household) -> Result<T>,
    ) -> Result<Result<T>, Needs> {
        let unloaded = RefCell::default();
        let unobserved = RefCell::default();
        let mut home = Household {
            settings: Settings::default(),
            workspace: Workspace::new(snapshot, &unloaded, now, asker),
            effects: Vec::new(),
            allergy_findings: None,
            earliest_arrival: None,
            observations,
            unobserved: &unobserved,
        };
        let result = home.reread_settings().and_then(|()| work(home));
        let needs = Needs {
            stored: unloaded.take(),
            outside: unobserved.take(),
        };
        if needs.stored.is_empty() && needs.outside.is_empty() {
            Ok(result)
        } else {
            Err(needs)
        }
    }

    pub fn reread_settings(&mut self) -> Result<()> {
        self.settings = Settings::of(self)?;
        self.now = self.now.with_time_zone(self.settings.zone()?);
        Ok(())
    }

    pub fn save_settings(&mut self, settings: &Settings) -> Result<()> {
        self.put(Settings::KEY, settings)?;
        self.reread_settings()
    }

    /// What the plan so far asks of a device.
    pub fn commanded(&self, entity: &str) -> Option<&State> {
        let mut commands = self.effects.iter().filter_map(Effect::device);
        let (_, wanted) = commands.find(|(device, _)| device.entity == entity)?;
        Some(wanted)
    }

    /// As the plan so far would leave it.
    pub fn reading(&self, entity: &str) -> Result<Reading> {
        let mut reading = self.readings()?.of(entity);
        if let Some(wanted) = self.commanded(entity) {
            reading.state = reading.state.overlaid(wanted);
        }
        Ok(reading)
    }

    /// Effects run side by side, so two on one device become one.
    pub fn cause(&mut self, effect: Effect) {
        if let Act::Set {
            device,
            wanted: later,
            may_open: later_opens,
            ..
        } = &effect.act
        {
            for earlier in &mut self.effects {
                if let Act::Set {
                    device: own,
                    wanted,
                    may_open,
                    ..
                } = &mut earlier.act
                    && own.entity == device.entity
                {
                    *wanted = wanted.clone().overlaid(later);
                    *may_open |= later_opens;
                    return;
                }
            }
        }
        self.effects.push(effect);
    }

    /// Has the plan's command to this device, if it has one, tried again after a failure.
    pub fn retry_until(&mut self, entity: &str, last_moment: Timestamp) {
        for effect in &mut self.effects {
            if effect
                .device()
                .is_some_and(|(device, _)| device.entity == entity)
            {
                effect.retry_until = Some(last_moment);
            }
        }
    }

    pub fn note_arrival(&mut self, day: Date) {
        self.earliest_arrival = Some(self.earliest_arrival.map_or(day, |other| other.min(day)));
    }

    pub fn take_earliest_arrival(&mut self) -> Option<Date> {
        self.earliest_arrival.take()
    }

    /// The result then has `allergyWarnings`, and any that there are will be spoken.
    pub fn warn_of_allergies(&mut self, findings: AllergyFindings) {
        self.allergy_findings
            .get_or_insert_default()
            .extend(findings);
    }

    pub fn into_plan(mut self, mut fields: Map<String, Value>) -> Result<Plan> {
        if let Some(findings) = self.allergy_findings.take() {
            fields.insert("allergyWarnings".into(), json!(findings.listed()));
            for sentence in findings.sentences() {
                self.alert(sentence);
            }
        }
        // The setting as it stood, so that a plan cannot allow itself.
        let mut was_allowed = self.settings.unlock_by_pin;
        for transition in self.transitions::<Settings>()? {
            was_allowed &= transition
                .before()
                .is_some_and(|before| before.unlock_by_pin);
        }
        if was_allowed {
            self.allow_opening_by_pin();
        }
        Plan::new(self.workspace, self.effects, fields)
    }
}
