//! What holds for the whole household.

use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Household, NoFields,
    kitchen::{self, Kitchen},
};
use crate::{
    foods::unit::Measures,
    plan::{Doc, Entry, entry},
    values::{
        Error, Result,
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

impl Entry for Settings {
    const KIND: &str = "settings";
    const DOC: Doc = Doc::Profile;

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        self.described()
            .iter()
            .skip(1)
            .map(|(what, value)| format!("{what} {value}"))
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

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Founding {
    name: Option<String>,
    timezone: String,
    currency: Option<String>,
}

/// The first plan of an empty household.
pub fn found(home: &mut Household, input: Founding) -> Result<NoFields> {
    let usual = Settings::default();
    let settings = Settings {
        name: input
            .name
            .as_deref()
            .map_or(Ok(usual.name.clone()), text::name)?,
        timezone: zone_named(&input.timezone)?
            .iana_name()
            .unwrap_or("UTC")
            .to_owned(),
        currency: input
            .currency
            .as_deref()
            .map_or(Ok(Currency::default()), Currency::parse)?,
        ..usual
    };
    home.did(
        ("create", "created"),
        format!("the household {}", settings.name),
        "",
    );
    home.put(Settings::KEY, &settings)?;
    Ok(NoFields {})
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
