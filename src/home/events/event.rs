//! An event as it is kept: its first time, its repeats, and the exceptions to them.

use std::collections::BTreeSet;

use jiff::{
    civil::{Date, DateTime},
    tz::TimeZone,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Error, Result, dates, limits, repeat::Repeat, speech, text},
};

pub const EVENTS: usize = 5_000;
pub const DAY_MINUTES: i64 = 24 * 60;
pub const LONGEST_MINUTES: i64 = 3_660 * DAY_MINUTES;
pub const EARLIEST_REMINDER_MINUTES: u32 = 28 * 24 * 60;
pub const RULES: usize = 4;
pub const EXCEPTIONS: usize = 2_000;

/// When one occurrence is, by the clock of its event's time zone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Period {
    pub start: DateTime,
    /// Whole days, if it is all day.
    pub minutes: i64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub all_day: bool,
}

impl Period {
    /// The day of its last minute, give or take a change of the clocks.
    pub fn last_day(self) -> Date {
        let length = jiff::SignedDuration::from_mins((self.minutes - 1).clamp(0, LONGEST_MINUTES));
        self.start.saturating_add(length).date()
    }

    fn state(self) -> String {
        match self.all_day {
            true if self.last_day() == self.start.date() => {
                format!("{}, all day", self.start.date())
            }
            true => format!("{} through {}", self.start.date(), self.last_day()),
            false => format!(
                "{} for {}",
                self.start.strftime("%Y-%m-%d %H:%M"),
                speech::duration(self.minutes)
            ),
        }
    }
}

/// An occurrence that differs from the rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exception {
    /// When it would have started.
    pub was: DateTime,
    pub period: Period,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_cancelled: bool,
    /// Every later occurrence changes in the same way.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_onward: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Event {
    /// Stays when it is moved or renamed, so that a file which is imported again finds it.
    pub id: String,
    pub title: String,
    pub first: Period,
    /// An IANA name or a POSIX rule. `None` for the household's own, whatever that is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Repeat>,
    /// Rules for the times at which it does not happen.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules_against: Vec<Repeat>,
    /// Occurrences besides those of the rules.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub extra: Vec<Period>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub skipped_times: BTreeSet<DateTime>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub skipped_days: BTreeSet<Date>,
    /// In the order of `was`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exceptions: Vec<Exception>,
    /// Empty for everyone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remind_minutes: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    /// The day on which someone last added or changed it by hand.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edited_on: Option<Date>,
}

/// No client sends one, so its schema need not be spelled out.
impl JsonSchema for Event {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Event".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "object" })
    }
}

pub fn zone_named(name: &str) -> Option<TimeZone> {
    TimeZone::get(name).or_else(|_| TimeZone::posix(name)).ok()
}

impl Event {
    pub fn repeats(&self) -> bool {
        !(self.rules.is_empty() && self.extra.is_empty())
    }

    pub fn zone_or(&self, household: &TimeZone) -> TimeZone {
        let own = self.zone.as_deref().and_then(zone_named);
        own.unwrap_or_else(|| household.clone())
    }

    /// Every occurrence lies within these two days. A day is added at each end, for time zones.
    pub fn extent(&self) -> (Date, Date) {
        let (mut first, mut last) = (self.first.start.date(), self.first.last_day());
        let moved = self.exceptions.iter().map(|exception| &exception.period);
        for period in self.extra.iter().chain(moved) {
            first = first.min(period.start.date());
            last = last.max(period.last_day());
        }
        for rule in &self.rules {
            let end = rule
                .last_day()
                .map(|day| dates::plus_days(day, self.reach_days()));
            last = last.max(end.unwrap_or(Date::MAX));
        }
        (dates::plus_days(first, -1), dates::plus_days(last, 1))
    }

    /// How many days from a time that a rule gives its occurrence can reach.
    pub(super) fn reach_days(&self) -> i64 {
        let onward = self
            .exceptions
            .iter()
            .filter(|exception| exception.is_onward);
        let reach = |exception: &Exception| {
            let shift = exception.was.duration_until(exception.period.start);
            shift.as_mins().abs() + exception.period.minutes
        };
        onward.map(reach).fold(self.first.minutes, i64::max) / DAY_MINUTES + 1
    }

    pub fn repeat_in_words(&self) -> Option<String> {
        let rules: Vec<String> = self.rules.iter().map(Repeat::spoken).collect();
        (!rules.is_empty()).then(|| rules.join(" and "))
    }

    pub fn check(&self) -> Result<()> {
        text::name(&self.title)?;
        text::check_stored(
            self.location.as_deref().unwrap_or_default(),
            limits::NAME_CHARS,
        )?;
        limits::at_most(
            self.rules.len() + self.rules_against.len(),
            RULES,
            "rules for an event",
        )?;
        let skipped = self.skipped_days.len() + self.skipped_times.len();
        let exceptions = self.exceptions.len() + self.extra.len() + skipped;
        limits::at_most(exceptions, EXCEPTIONS, "exceptions for an event")?;
        for rule in self.rules.iter().chain(&self.rules_against) {
            rule.validate()?;
        }
        let titles = self
            .exceptions
            .iter()
            .flat_map(|exception| &exception.title);
        for name in self.members.iter().chain(titles) {
            text::name(name)?;
        }
        let moved = self.exceptions.iter().map(|exception| &exception.period);
        let mut periods = self.extra.iter().chain(moved).chain([&self.first]);
        if periods.any(|period| !(0..=LONGEST_MINUTES).contains(&period.minutes)) {
            return Err(Error::invalid(
                "An event must end after it starts, and within ten years. Check its end.",
            ));
        }
        if self.remind_minutes > Some(EARLIEST_REMINDER_MINUTES) {
            return Err(Error::limit(
                "A reminder can come four weeks before its event at most. Give fewer minutes.",
            ));
        }
        Ok(())
    }

    fn exceptions_in_words(&self) -> BTreeSet<String> {
        let days = self.skipped_days.iter().map(|day| format!("not on {day}"));
        let times = self
            .skipped_times
            .iter()
            .map(|time| format!("not on {}", time.date()));
        let extra = self
            .extra
            .iter()
            .map(|period| format!("also {}", period.state()));
        let changed = self.exceptions.iter().map(|exception| {
            let which = if exception.is_onward {
                "those from"
            } else {
                "the one on"
            };
            let what = match &exception.title {
                _ if exception.is_cancelled => "cancelled".to_owned(),
                Some(title) => format!("{title}, {}", exception.period.state()),
                None => exception.period.state(),
            };
            format!("{which} {}: {what}", exception.was.date())
        });
        days.chain(times).chain(extra).chain(changed).collect()
    }
}

impl Entry for Event {
    const KIND: &str = "event";
    const DOC: Doc = Doc::Events;
    const LIMIT: Limit = Limit::AtMost(EVENTS, "events");
    const UNDO: Undo = Undo::ByField(&[&["first", "zone", "rules", "exceptions"]]);
    const BACKUP_FORMAT: u32 = 2;

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_removing())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        self.check()?;
        text::name(key)?;
        entry::check_key(key, &self.id)
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.title.clone()
    }

    fn state(&self) -> String {
        let mut parts = vec![self.first.state()];
        parts.extend(self.zone.iter().map(|zone| format!("{zone} time")));
        parts.extend(self.repeat_in_words());
        if !self.members.is_empty() {
            parts.push(format!("for {}", speech::some(&self.members, usize::MAX)));
        }
        parts.extend(self.location.iter().map(|place| format!("at {place}")));
        let reminder =
            |minutes: u32| format!("reminder {} before", speech::duration(minutes.into()));
        parts.extend(self.remind_minutes.map(reminder));
        parts.join(", ")
    }

    fn differences(before: &Self, after: &Self, _: &Workspace) -> Result<Vec<String>> {
        let (old, new) = (before.exceptions_in_words(), after.exceptions_in_words());
        let mut differences: Vec<String> = new.difference(&old).cloned().collect();
        differences.extend(
            old.difference(&new)
                .map(|gone| format!("no longer “{gone}”")),
        );
        if before.title != after.title {
            differences.push(format!("was called {}", before.title));
        }
        Ok(differences)
    }

    fn view(&self) -> Value {
        json!({
            "title": self.title,
            "start": self.first.start,
            "minutes": self.first.minutes,
            "allDay": self.first.all_day,
            "repeat": self.rules.first().map(|repeat| &repeat.rule),
            "members": self.members,
            "remindMinutes": self.remind_minutes,
            "location": self.location,
            "exceptions": self.exceptions_in_words(),
        })
    }
}
