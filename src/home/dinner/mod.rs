//! The dinner conductor: one timeline over the cooks, the oven and the hob, kept true while people
//! cook.

pub mod adjust;
mod checks;

mod planning;
pub mod progress;
#[cfg(test)]
mod property_test;
pub mod reading;
mod schedule;
pub mod start;
pub mod status;
mod timeline;

use jiff::{ZonedDateTime, civil::Date};
use kitchen::Kitchen;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    home::household::{Household, kitchen},
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Error, Result, limits, speech, text, times},
};

/// Since the Unix epoch. Nobody cooks to the second, and a preview must still hold a moment later.
pub type Minute = i64;

pub fn minute_of(time: &ZonedDateTime) -> Minute {
    time.timestamp().as_second().div_euclid(60)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dinner {
    pub serve_at: ZonedDateTime,
    pub kitchen: Kitchen,
    /// Empty if nobody was named.
    pub cooks: Vec<String>,
    pub dishes: Vec<String>,
    /// The day whose planned dinner this is, if it is one.
    pub meal: Option<Date>,
    /// The dishes that were put on that day's plan only because they are being cooked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unplanned: Vec<String>,
    /// When each step is planned to start, as of the last time that anyone said anything.
    pub plan: Vec<Minute>,
}

impl Entry for Dinner {
    const KIND: &str = "dinner";
    const DOC: Doc = Doc::Dinner;
    const LIMIT: Limit = Limit::AtMost(1, "dinner at a time");
    const UNDO: Undo = Undo::ByField(&[]);

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_removing())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        for name in self.cooks.iter().chain(&self.dishes) {
            text::name(name)?;
        }
        entry::check_key(key, KEY)
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn validate_together(plan: &Workspace) -> Result<()> {
        checks::check_stored(plan)
    }

    fn differences(before: &Self, after: &Self, _: &Workspace) -> Result<Vec<String>> {
        if before.kitchen == after.kitchen || before.cooks != after.cooks {
            return Ok(Vec::new());
        }
        Ok(vec![format!(
            "the kitchen has {}",
            kitchen::described(&after.kitchen)
        )])
    }

    fn title(&self) -> String {
        if self.dishes.is_empty() {
            "the timeline".into()
        } else {
            speech::list(&self.dishes)
        }
    }

    fn state(&self) -> String {
        let cooks = if self.cooks.is_empty() {
            String::new()
        } else {
            format!(", cooked by {}", self.cooks.join(", "))
        };
        format!(
            "to be served on {} at {}{cooks}",
            self.serve_at.date(),
            times::clock(&self.serve_at)
        )
    }

    fn view(&self) -> Value {
        json!({ "serveAt": times::rfc3339(&self.serve_at), "dishes": self.dishes, "cooks": self.cooks, "kitchen": self.kitchen })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Pending,
    Running,
    Done,
}

/// Where in a recipe a step came from, so that a correction can be kept there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    pub recipe: String,
    /// A fingerprint of the recipe step's text, which may have moved since.
    pub step: String,
    pub part: u8,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    pub id: String,
    pub name: String,
    /// The recipe's own words.
    pub text: Option<String>,
    pub dish: Option<String>,
    /// Of the foods that it is the first to use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub amounts: Vec<String>,
    pub minutes: u32,
    pub is_guess: bool,
    /// Positions among the dinner's steps.
    pub after: Vec<usize>,
    pub uses: Kitchen,
    pub oven_c: Option<u16>,
    pub is_preheating: bool,
    /// How much its food minds waiting afterwards.
    pub impatience: u8,
    pub source: Option<Source>,
    pub started: Option<ZonedDateTime>,
    pub finished: Option<ZonedDateTime>,
    /// Who took it on when it started.
    pub cooks: Vec<String>,
}

impl Step {
    pub fn standing(&self) -> State {
        match (&self.started, &self.finished) {
            (_, Some(_)) => State::Done,
            (Some(_), None) => State::Running,
            (None, None) => State::Pending,
        }
    }

    pub fn needs(&self, resource: &str) -> u16 {
        self.uses.get(resource).copied().unwrap_or(0)
    }

    /// Both want one oven, at different temperatures.
    pub fn clashes_with(&self, other: &Self) -> bool {
        self.oven_c
            .zip(other.oven_c)
            .is_some_and(|(one, other)| one != other)
            && self
                .uses
                .keys()
                .any(|resource| kitchen::is_oven(resource) && other.uses.contains_key(resource))
    }

    /// When it should be over, once it has started.
    pub fn due(&self) -> Option<Minute> {
        self.started
            .as_ref()
            .map(|started| minute_of(started) + Minute::from(self.minutes))
    }

    /// Set off from the sentence around it.
    pub fn quoted(&self) -> String {
        format!("“{}”", self.name)
    }
}

impl Entry for Step {
    const KIND: &str = "dinner_step";
    const DOC: Doc = Doc::Dinner;
    const LIMIT: Limit = Limit::AtMost(limits::DINNER_STEPS, "steps in a dinner");
    const UNDO: Undo = Undo::ByField(&[&["started", "finished", "cooks"]]);

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_removing())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        text::check_stored(&self.name, limits::STEP_CHARS)?;
        entry::check_key(key, &step_key(key.parse().unwrap_or_default()))
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn validate_together(plan: &Workspace) -> Result<()> {
        checks::check_stored(plan)
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        let mut parts = vec![format!(
            "{} min{}",
            self.minutes,
            if self.is_guess { " (a guess)" } else { "" }
        )];
        parts.extend(self.uses.iter().map(|(resource, count)| {
            if *count == 1 {
                resource.clone()
            } else {
                format!("{resource} × {count}")
            }
        }));
        parts.extend(self.oven_c.map(|celsius| format!("{celsius} °C")));
        parts.extend(
            self.started
                .iter()
                .map(|time| format!("started at {}", times::clock(time))),
        );
        parts.extend((!self.cooks.is_empty()).then(|| format!("with {}", self.cooks.join(", "))));
        parts.extend(
            self.finished
                .iter()
                .map(|time| format!("done at {}", times::clock(time))),
        );
        parts.join(", ")
    }

    fn view(&self) -> Value {
        json!({ "id": self.id, "name": self.name, "minutes": self.minutes, "state": self.standing(), "uses": self.uses })
    }
}

/// A dinner with its steps.
#[derive(Clone, Debug)]
pub struct Cooking {
    pub dinner: Dinner,
    pub steps: Vec<Step>,
}

const KEY: &str = "current";

pub fn step_key(position: usize) -> String {
    format!("{position:03}")
}

impl Cooking {
    pub fn find(home: &Workspace) -> Result<Option<Self>> {
        home.get(KEY)?
            .map(|dinner| {
                Ok(Self {
                    dinner,
                    steps: home.all()?,
                })
            })
            .transpose()
    }

    /// As [`Cooking::find`], without a dinner that was over, or given up, hours ago.
    pub fn under_way(home: &Workspace) -> Result<Option<Self>> {
        Ok(Self::find(home)?.filter(|cooking| !cooking.is_history(&home.now)))
    }

    fn is_history(&self, now: &ZonedDateTime) -> bool {
        const LINGERS_MINUTES: Minute = 6 * 60;
        let last_word = |step: &Step| step.finished.as_ref().map(minute_of).or(step.due());
        let ends = self.steps.iter().filter_map(last_word);
        let last = ends.fold(minute_of(&self.dinner.serve_at), Minute::max);
        minute_of(now) > last + LINGERS_MINUTES
    }

    fn current(home: &Household) -> Result<Self> {
        Self::find(home)?.ok_or_else(|| {
            Error::not_found(
                "No dinner is under way. Tell me when you want to eat, and I'll plan it.",
            )
        })
    }

    fn save(&self, home: &mut Household) -> Result<()> {
        home.put(KEY, &self.dinner)?;
        self.steps
            .iter()
            .enumerate()
            .try_for_each(|(position, step)| home.put(&step_key(position), step))
    }

    fn remove(&self, home: &mut Household) -> Result<()> {
        home.take::<Dinner>(KEY)?;
        (0..self.steps.len()).try_for_each(|position| home.take::<Step>(&step_key(position)))
    }

    pub fn is_over(&self) -> bool {
        self.steps.iter().all(|step| step.standing() == State::Done)
    }

    fn running(&self) -> impl Iterator<Item = &Step> {
        self.steps
            .iter()
            .filter(|step| step.standing() == State::Running)
    }

    /// The steps that `step` still waits for.
    fn inputs_owed<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = &'a Step> {
        step.after
            .iter()
            .filter_map(|before| self.steps.get(*before))
            .filter(|before| before.standing() != State::Done)
    }

    /// By id or whole name. Part of a name, such as "the chicken", means first a step in one of the `likely` ways, in order.
    fn pick(&self, given: &str, likely: &[&dyn Fn(&Step) -> bool]) -> Result<usize> {
        let given = text::name(given)?;
        let all = || self.steps.iter().enumerate();
        let mut named = all().filter(|(_, step)| text::key(&step.name) == text::key(&given));
        let sole = named.next().filter(|_| named.next().is_none());
        if let Some((position, _)) = all().find(|(_, step)| step.id == given).or(sole) {
            return Ok(position);
        }
        let words = given.strip_prefix("the ").unwrap_or(&given);
        let any: &dyn Fn(&Step) -> bool = &|_| true;
        // A dish's name leads to its steps too, but only after their own names have been tried.
        let unlikely = [any];
        let ways = [likely, &unlikely].into_iter().flat_map(|tests| {
            [false, true]
                .into_iter()
                .flat_map(move |with_dish| tests.iter().map(move |test| (*test, with_dish)))
        });
        for (is_likely, with_dish) in ways.collect::<Vec<_>>() {
            let label = |step: &Step| {
                step.dish
                    .as_ref()
                    .filter(|_| with_dish)
                    .map_or(step.name.clone(), |dish| format!("{} ({dish})", step.name))
            };
            let candidates = all()
                .filter(|(_, step)| is_likely(step))
                .map(|(position, step)| (position, label(step)));
            if let Some((position, _)) = text::find(words, candidates, |(_, label)| label)? {
                return Ok(position);
            }
        }
        Err(Error::not_found(format!(
            "This dinner has no step called {}. Ask what is next, and use those words.",
            text::quoted(&given)
        )))
    }
}
