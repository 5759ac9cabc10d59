//! What holds for the whole household.

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Household,
    kitchen::{self, Kitchen},
};
use crate::{
    foods::unit::Measures,
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{
        Error, Result, limits,
        money::{Currency, Money},
        text,
        times::Hours,
    },
};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub name: String,
    pub timezone: String,
    pub currency: Currency,
    pub measures: Measures,
    pub brief: Detail,
    pub place: Option<String>,
    pub spend_cap: Option<Money>,
    pub outing_budget: Option<Money>,
    pub curfew: Option<Hours>,
    pub quiet_hours: Option<Hours>,
    /// Where it differs from the usual one.
    pub kitchen: Kitchen,
    pub unlock_by_pin: bool,
    pub demo: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: "Home".into(),
            timezone: "UTC".into(),
            currency: Currency::default(),
            measures: Measures::default(),
            brief: Detail::default(),
            place: None,
            spend_cap: None,
            outing_budget: None,
            curfew: None,
            quiet_hours: None,
            kitchen: Kitchen::new(),
            unlock_by_pin: false,
            demo: false,
        }
    }
}

impl Settings {
    pub const KEY: &str = "household";

    /// Each setting, and its value, in words.
    pub fn described(&self) -> Vec<(&'static str, String)> {
        vec![
            ("household's name", self.name.clone()),
            ("time zone", self.timezone.replace('_', " ")),
            ("currency", self.currency.to_string()),
            (
                "measures",
                if self.measures == Measures::Us {
                    "US".into()
                } else {
                    self.measures.to_string()
                },
            ),
            ("brief", self.brief.to_string()),
            ("place", or_none(self.place.as_ref())),
            ("spend cap", or_none(self.spend_cap.as_ref())),
            ("outing budget", or_none(self.outing_budget.as_ref())),
            ("curfew", or_none(self.curfew)),
            ("quiet hours", or_none(self.quiet_hours)),
            ("kitchen", kitchen::described(&self.kitchen)),
            (
                "unlocking by PIN",
                if self.unlock_by_pin {
                    "allowed"
                } else {
                    "refused"
                }
                .into(),
            ),
        ]
    }

    pub fn of(plan: &Workspace) -> Result<Self> {
        Ok(plan.get(Self::KEY)?.unwrap_or_default())
    }

    pub fn zone(&self) -> Result<TimeZone> {
        zone_named(&self.timezone)
    }
}

fn or_none(value: Option<impl ToString>) -> String {
    value.map_or("none".into(), |value| value.to_string())
}

pub fn zone_named(name: &str) -> Result<TimeZone> {
    TimeZone::get(name.trim())
        .ok()
        .filter(|zone| !zone.is_unknown())
        .ok_or_else(|| {
            Error::invalid(format!(
                "{} is not a time zone. Use a name such as Europe/Berlin or America/Chicago.",
                text::quoted(name)
            ))
        })
}

/// Anyone may tighten a rule. Only an adult may relax one.
fn gate_of_edit(before: &Settings, after: &Settings) -> Requirement {
    // Every field is named, so that a new one cannot be added without deciding its gate.
    let Settings {
        name: _,
        measures: _,
        brief: _,
        place: _,
        kitchen: _,
        timezone,
        currency,
        spend_cap,
        outing_budget,
        curfew,
        quiet_hours,
        unlock_by_pin,
        demo,
    } = after;
    if *timezone != before.timezone || *currency != before.currency {
        return Requirement::console("changing the time zone or currency");
    }
    // With no cap nothing may be spent unasked, so clearing it tightens the rule. With no outing
    // budget a routine's basket has no bound, so clearing that relaxes it.
    let is_no_looser = (spend_cap.is_none() || is_same_or_lower(&before.spend_cap, spend_cap))
        && is_same_or_lower(&before.outing_budget, outing_budget)
        && is_same_or_longer(before.curfew, *curfew)
        && is_same_or_longer(before.quiet_hours, *quiet_hours)
        && (before.unlock_by_pin || !unlock_by_pin)
        && *demo == before.demo;
    if is_no_looser {
        Requirement::NONE
    } else {
        Requirement::console("relaxing a rule")
    }
}

fn is_same_or_lower(before: &Option<Money>, after: &Option<Money>) -> bool {
    match (before, after) {
        (Some(before), Some(after)) => {
            before.currency == after.currency && after.minor <= before.minor
        }
        (None, None) => true,
        _ => false,
    }
}

fn is_same_or_longer(before: Option<Hours>, after: Option<Hours>) -> bool {
    match (before, after) {
        (Some(before), Some(after)) => after.covers(before),
        (Some(_), None) => false,
        (None, _) => true,
    }
}

/// An amount in the old currency says nothing in a new one.
pub fn drop_amounts_in_other_currencies(home: &mut Household) -> Result<()> {
    let mut settings = Settings::of(home)?;
    let currency = settings.currency.clone();
    settings.spend_cap.take_if(|cap| cap.currency != currency);
    settings
        .outing_budget
        .take_if(|budget| budget.currency != currency);
    home.save_settings(&settings)
}

impl Entry for Settings {
    const KIND: &str = "settings";
    const DOC: Doc = Doc::Profile;
    const LIMIT: Limit = Limit::AtMost(1, "set of settings");
    const UNDO: Undo = Undo::ByField(&[]);

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(match transition {
            Transition::Added(_) => Requirement::NONE,
            Transition::Edited { before, after } => gate_of_edit(before, after),
            Transition::Removed(_) | Transition::UsedUp(_) => {
                Requirement::console("removing the settings")
            }
        })
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        text::name(&self.name)?;
        self.zone()?;
        Currency::parse(&self.currency.to_string())?;
        text::check_stored(
            self.place.as_deref().unwrap_or_default(),
            limits::NAME_CHARS,
        )?;
        limits::at_most(
            self.kitchen.len(),
            kitchen::RESOURCES,
            "kinds of resource in a kitchen",
        )?;
        for amount in self.spend_cap.iter().chain(&self.outing_budget) {
            amount.validate()?;
            if amount.currency != self.currency {
                return Err(Error::invalid(format!(
                    "{amount} is not in the household's currency. Set it again."
                )));
            }
        }
        entry::check_key(key, Self::KEY)
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        self.described()
            .iter()
            .skip(1)
            .map(|(what, value)| format!("{what} {}", value.replace(',', "")))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn view(&self) -> Value {
        let mut view = entry::view_of(self);
        let amounts = [
            ("spendCap", &self.spend_cap),
            ("outingBudget", &self.outing_budget),
        ]
        .map(|(name, money)| (name, money.as_ref().map(Money::number).into()));
        let hours = [("curfew", self.curfew), ("quietHours", self.quiet_hours)]
            .map(|(name, hours)| (name, hours.map(Hours::view).into()));
        view.as_object_mut().into_iter().for_each(|view| {
            view.extend(
                amounts
                    .iter()
                    .chain(&hours)
                    .cloned()
                    .map(|(name, value)| (name.to_owned(), value)),
            )
        });
        view
    }
}

/// How much a brief says.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Detail {
    Headline,
    #[default]
    Standard,
    Deep,
}
