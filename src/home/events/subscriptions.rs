//! Calendars that are kept elsewhere, and the last good copy of each. Their addresses are secrets,
//! and are with the guard's connections.

use std::collections::BTreeMap;

use jiff::{Timestamp, civil::Date};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Event, importing};
use crate::{
    home::{
        family::Member,
        household::{Household, NoFields},
    },
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Error, Result, dates, hash, speech, text, times},
};

const TROUBLE_CHARS: usize = 300;
/// An event that lasts longer is filed by the year in which it ends, and not by the month.
const SHORT_DAYS: i64 = 35;

#[derive(Clone, Serialize, Deserialize)]
pub struct Subscription {
    pub name: String,
    pub members: Vec<String>,
    pub event_count: usize,
    /// Of every event in the feed, the old ones too, so that it does not change as time passes.
    digest: String,
    parts: Vec<Part>,
    pub trouble: Option<Trouble>,
}

/// Events that are near each other in time. Reading a week takes only the parts that reach it.
#[derive(Clone, Serialize, Deserialize)]
struct Part {
    first: Date,
    last: Date,
    row: RowId,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Trouble {
    /// When the feed was last read, if that is known.
    #[schemars(with = "Option<String>")]
    pub last_read: Option<Timestamp>,
    pub why: String,
}

impl Subscription {
    pub fn key_for(name: &str) -> String {
        hash::fingerprint(text::person_key(name).as_bytes())
    }

    pub fn key(&self) -> String {
        Self::key_for(&self.name)
    }

    pub fn pick(home: &Household, name: &str) -> Result<Self> {
        text::pick(
            name,
            home.all::<Self>()?,
            |calendar| &calendar.name,
            "among the calendars",
        )
    }

    /// Each calendar with those of its events that may fall on these days.
    pub fn events_between(
        home: &Household,
        from: Date,
        to: Date,
    ) -> Result<Vec<(Self, Vec<Event>)>> {
        let mut calendars = home.all::<Self>()?;
        for calendar in &mut calendars {
            calendar
                .parts
                .retain(|part| part.first <= to && part.last >= from);
        }
        home.want_rows(calendars.iter().flat_map(Entry::rows))?;
        let mut found = Vec::new();
        for calendar in calendars {
            let mut events = Vec::new();
            for part in &calendar.parts {
                events.extend(
                    home.row_unless_lost::<Vec<Event>>(&part.row)?
                        .unwrap_or_default(),
                );
            }
            found.push((calendar, events));
        }
        Ok(found)
    }

    /// A sentence for each calendar that is out of date, with the age of its copy.
    pub fn warnings(home: &Household) -> Result<Vec<String>> {
        let warning = |calendar: Self| {
            let age = match calendar.trouble?.last_read {
                Some(read) => {
                    let read = read.to_zoned_datetime(home.now.time_zone().clone());
                    format!(
                        "from {}",
                        times::spoken(&read, home.today()).trim_start_matches("on ")
                    )
                }
                None => "an old one".to_owned(),
            };
            Some(format!(
                "I can't refresh the calendar {}, so my copy is {age}.",
                calendar.name
            ))
        };
        Ok(home
            .all::<Self>()?
            .into_iter()
            .filter_map(warning)
            .collect())
    }

    fn keep(&mut self, home: &mut Household, events: Vec<Event>) -> Result<()> {
        self.trouble = None;
        let digest = hash::fingerprint_json(&events)?;
        if digest == self.digest {
            return Ok(());
        }
        let today = home.today();
        let mut groups: BTreeMap<(i16, i8), (Date, Date, Vec<Event>)> = BTreeMap::new();
        for event in events
            .into_iter()
            .filter(|event| !importing::is_long_over(event, today))
        {
            let (first, last) = event.extent();
            let group = match last.year() - today.year() {
                3.. => (i16::MAX, 0),
                _ if dates::days_between(first, last) > SHORT_DAYS => (last.year(), 0),
                _ => (first.year(), first.month()),
            };
            let (earliest, latest, events) =
                groups.entry(group).or_insert((first, last, Vec::new()));
            (*earliest, *latest) = (first.min(*earliest), last.max(*latest));
            events.push(event);
        }
        (self.digest, self.parts, self.event_count) = (digest, Vec::new(), 0);
        for (first, last, events) in groups.into_values() {
            self.event_count += events.len();
            self.parts.push(Part {
                first,
                last,
                row: home.add_row(&events)?,
            });
        }
        Ok(())
    }
}

impl Entry for Subscription {
    const KIND: &str = "calendar";
    const DOC: Doc = Doc::Calendars;
    const LIMIT: Limit = Limit::AtMost(20, "subscribed calendars");
    const UNDO: Undo = Undo::Never;
    const BACKUP_FORMAT: u32 = 2;

    fn gate(_: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(Requirement::console("changing a subscribed calendar"))
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        for name in self.members.iter().chain([&self.name]) {
            text::name(name)?;
        }
        if let Some(trouble) = &self.trouble {
            text::check_stored(&trouble.why, TROUBLE_CHARS)?;
        }
        entry::check_key(key, &self.key())
    }

    fn rows(&self) -> Vec<&RowId> {
        self.parts.iter().map(|part| &part.row).collect()
    }

    /// The next refresh brings its events back.
    fn without_rows(self) -> Option<Self> {
        Some(Self {
            parts: Vec::new(),
            digest: String::new(),
            event_count: 0,
            ..self
        })
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        let mut parts = vec![speech::count(self.event_count, "event")];
        if !self.members.is_empty() {
            parts.push(format!("for {}", speech::some(&self.members, usize::MAX)));
        }
        parts.extend(self.trouble.iter().map(|_| "out of date".to_owned()));
        parts.join(", ")
    }

    fn differences(before: &Self, after: &Self, _: &Workspace) -> Result<Vec<String>> {
        let has_changed = before.digest != after.digest;
        Ok(Vec::from_iter(
            has_changed.then(|| "its events have changed".to_owned()),
        ))
    }

    fn view(&self) -> Value {
        json!({ "name": self.name, "members": self.members, "events": self.event_count, "trouble": self.trouble })
    }
}

/// What happens to a calendar. No client can ask for any of these.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Subscribe {
        members: Vec<String>,
        events: Vec<Event>,
    },
    Refresh(Vec<Event>),
    Fail(Trouble),
    Unsubscribe,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Syncing {
    pub name: String,
    pub step: Step,
}

pub fn sync(home: &mut Household, Syncing { name, step }: Syncing) -> Result<NoFields> {
    home.cannot_be_undone();
    let name = text::name(&name)?;
    let key = Subscription::key_for(&name);
    let calendar = match (step, home.get::<Subscription>(&key)?) {
        (Step::Subscribe { members, events }, _) => {
            let mut calendar = Subscription {
                members: Member::pick_all(home, &members)?,
                name,
                event_count: 0,
                digest: String::new(),
                parts: Vec::new(),
                trouble: None,
            };
            calendar.keep(home, events)?;
            let what = format!(
                "{}, which has {}",
                calendar.name,
                speech::count(calendar.event_count, "event")
            );
            home.did(("subscribe to", "subscribed to"), what, "");
            calendar
        }
        (_, None) => {
            return Err(Error::not_found(
                "There is no such calendar. Check its name.",
            ));
        }
        (Step::Refresh(events), Some(mut calendar)) => {
            calendar.keep(home, events)?;
            home.did(("refresh the calendar", "refreshed the calendar"), name, "");
            calendar
        }
        (Step::Fail(trouble), Some(mut calendar)) => {
            // Only the first failure is recorded, or a feed that is gone would fill the record.
            calendar.trouble.get_or_insert(Trouble {
                why: text::shorten(&trouble.why, TROUBLE_CHARS),
                ..trouble
            });
            home.remark(format!(
                "I could not refresh the calendar {name}, and kept its last copy."
            ));
            calendar
        }
        (Step::Unsubscribe, Some(_)) => {
            home.did(("unsubscribe from", "unsubscribed from"), name, "");
            home.delete::<Subscription>(&key)?;
            return Ok(NoFields {});
        }
    };
    home.put(&key, &calendar)?;
    Ok(NoFields {})
}
