//! Reminders: when each occurs, and `reminders_get`.

use super::event_reminders;
use jiff::{SignedDuration, Timestamp, ZonedDateTime, civil::DateTime, tz::TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeSet;

use crate::{
    home::{events, household::Household},
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{
        Answer, Error, Result, dates, hash, limits, paging, repeat::Repeat, speech, text, times,
    },
};

/// A reminder that could not be sent for this long is no longer worth sending.
pub const STALE: SignedDuration = SignedDuration::from_hours(24);
pub(super) const REMINDERS: usize = 500;
pub(super) const TEXT_CHARS: usize = 200;
const LISTED: usize = 1_000;
/// How far ahead ringing looks for the reminders of events, before it looks again.
const EVENT_DAYS_AHEAD: i32 = 14;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Reminder {
    pub text: String,
    /// Wall-clock time, so it stays put when the clocks change.
    pub at: DateTime,
    pub repeat: Option<Repeat>,
    pub member: Option<String>,
    /// Occurrences up to this instant are dealt with.
    pub done_through: Option<Timestamp>,
    pub snoozed_until: Option<Timestamp>,
    /// Occurrences that were cancelled, while the rest stay.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub cancelled: BTreeSet<DateTime>,
    /// Such a reminder is never stored. It is worked out from its event, and so follows it.
    #[serde(skip)]
    pub event: Option<Box<events::Occurrence>>,
}

impl Reminder {
    pub fn key(&self) -> String {
        format!(
            "{}|{}|{}",
            text::key(&self.text),
            self.at,
            self.member
                .as_deref()
                .map(text::person_key)
                .unwrap_or_default()
        )
    }

    fn notice_id(&self, at: &ZonedDateTime) -> String {
        hash::fingerprint(format!("{} {}", self.key(), at.timestamp()).as_bytes())
    }

    /// Its own occurrences from `start` on, without any snooze.
    pub fn scheduled(
        &self,
        start: Timestamp,
        zone: &TimeZone,
    ) -> impl Iterator<Item = ZonedDateTime> + use<> {
        // A day early, since a clock change can move a wall-clock time across `start`.
        let from = dates::plus_days(start.to_zoned_datetime(zone.clone()).date(), -1).into();
        let times = self.repeat.as_ref().map_or_else(
            || Box::new([self.at].into_iter()) as Box<dyn Iterator<Item = _>>,
            |repeat| repeat.starting(from),
        );
        let zone = zone.clone();
        let mut last = self.done_through;
        let cancelled = self.cancelled.clone();
        times
            .filter(move |time| !cancelled.contains(time))
            .filter_map(move |time| times::in_zone(time, &zone))
            .filter(move |time| {
                // A time that moved forward out of a gap can land on the next one, and then they
                // are one.
                let is_new = Some(time.timestamp()) > last;
                last = last.max(Some(time.timestamp()));
                is_new && time.timestamp() >= start
            })
    }

    /// The first `most` occurrences from `start` on, a snooze included.
    pub fn occurrences(
        &self,
        start: Timestamp,
        end: Timestamp,
        zone: &TimeZone,
        most: usize,
    ) -> Vec<ZonedDateTime> {
        let snooze = self
            .snoozed_until
            .filter(|until| (start..end).contains(until))
            .map(|until| until.to_zoned_datetime(zone.clone()));
        let mut all: Vec<_> = self
            .scheduled(start, zone)
            .take_while(|time| time.timestamp() < end)
            .take(most)
            .chain(snooze)
            .collect();
        all.sort();
        all.dedup();
        all.truncate(most);
        all
    }

    /// It will never ring again, not even late.
    pub fn is_spent(&self, now: &ZonedDateTime) -> bool {
        self.occurrences(now.timestamp() - STALE, Timestamp::MAX, now.time_zone(), 1)
            .is_empty()
    }

    /// Whom it is for. Empty for nobody in particular.
    pub fn members(&self) -> Vec<String> {
        match &self.event {
            Some(event) => event.members.clone(),
            None => self.member.iter().cloned().collect(),
        }
    }

    pub fn phrase(&self, at: &ZonedDateTime, today: jiff::civil::Date) -> String {
        if let Some(event) = &self.event {
            return format!("{} ahead of {}", times::clock(at), event.phrase(today));
        }
        format!(
            "{}{} {}",
            self.text,
            self.member
                .as_ref()
                .map_or(String::new(), |name| format!(" for {name}")),
            times::spoken(at, today)
        )
    }
}

impl Entry for Reminder {
    const KIND: &str = "reminder";
    const DOC: Doc = Doc::Reminders;
    const LIMIT: Limit = Limit::AtMost(REMINDERS, "reminders");
    const UNDO: Undo = Undo::ByField(&[&["at", "repeat", "done_through", "snoozed_until"]]);

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_removing())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        if let Some(repeat) = &self.repeat {
            repeat.validate()?;
        }
        text::line(&self.text, TEXT_CHARS, "reminder")?;
        limits::at_most(
            self.cancelled.len(),
            LISTED,
            "cancelled times for a reminder",
        )?;
        text::check_stored(
            self.member.as_deref().unwrap_or_default(),
            limits::NAME_CHARS,
        )?;
        entry::check_key(key, &self.key())
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.text.clone()
    }

    fn differences(before: &Self, after: &Self, plan: &Workspace) -> Result<Vec<String>> {
        match after.snoozed_until {
            Some(until) if before.snoozed_until != Some(until) => {
                let local = until.to_zoned_datetime(plan.now.time_zone().clone());
                Ok(vec![format!(
                    "rings again on {} at {}",
                    local.date(),
                    times::clock(&local)
                )])
            }
            _ => {
                let cancelled = after
                    .cancelled
                    .difference(&before.cancelled)
                    .map(|time| format!("not on {}", time.date()));
                let restored = before
                    .cancelled
                    .difference(&after.cancelled)
                    .map(|time| format!("on {} again", time.date()));
                Ok(cancelled.chain(restored).collect())
            }
        }
    }

    fn state(&self) -> String {
        let extras = [
            self.repeat.as_ref().map(Repeat::spoken),
            self.member.as_ref().map(|name| format!("for {name}")),
            self.done_through.map(|done| format!("done through {done}")),
            self.snoozed_until.map(|_| "snoozed".to_owned()),
        ];
        extras.into_iter().flatten().fold(
            self.at.strftime("%Y-%m-%d %H:%M").to_string(),
            |state, extra| format!("{state}, {extra}"),
        )
    }

    fn view(&self) -> Value {
        let repeat = self.repeat.as_ref().map(|repeat| &repeat.rule);
        json!({ "text": self.text, "first": self.at, "repeat": repeat, "forMember": self.member, "doneThrough": self.done_through, "snoozedUntil": self.snoozed_until })
    }
}

/// The first thousand occurrences of any reminder in a stretch of time, in order.
pub fn between(
    home: &Household,
    start: Timestamp,
    end: Timestamp,
) -> Result<Vec<(ZonedDateTime, Reminder)>> {
    let mut all: Vec<(ZonedDateTime, Reminder)> = Vec::new();
    for reminder in event_reminders::and_the_rest(home, start, end)? {
        let end = all
            .get(LISTED - 1)
            .map_or(end, |(last, _)| last.timestamp());
        all.extend(
            reminder
                .occurrences(start, end, home.now.time_zone(), LISTED)
                .into_iter()
                .map(|at| (at, reminder.clone())),
        );
        all.sort_by(|one, other| one.0.cmp(&other.0));
        all.truncate(LISTED);
    }
    Ok(all)
}

/// From now to the end of the day that is `days` ahead, without those of events, which are shown themselves.
pub fn coming(home: &Household, days: i64) -> Result<Vec<(ZonedDateTime, Reminder)>> {
    let end = times::in_zone(
        dates::plus_days(home.today(), days + 1).into(),
        home.now.time_zone(),
    );
    let mut all = between(
        home,
        home.now.timestamp(),
        end.map_or(Timestamp::MAX, |end| end.timestamp()),
    )?;
    all.retain(|(_, reminder)| reminder.event.is_none());
    Ok(all)
}

pub struct Ringing {
    /// The same on every try, so that a receiver can drop a repeat.
    pub id: String,
    pub text: String,
    pub members: Vec<String>,
}

/// How far ringing got under each recent setting of quiet hours, so that changing them neither loses a held
/// reminder nor repeats a sent one.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Rung(Vec<Mark>);

#[derive(Clone, Serialize, Deserialize)]
struct Mark {
    through: Timestamp,
    quiet_hours: Option<times::Hours>,
}

/// What has come due and not yet rung, and when to look again. Quiet hours hold a reminder back until they end,
/// and of several missed occurrences only the last rings.
pub fn ringing(
    home: &Household,
    rung: Option<Rung>,
) -> Result<(Vec<Ringing>, Rung, Option<Timestamp>)> {
    let now = home.now.timestamp();
    let zone = home.now.time_zone();
    let earlier = |time: Timestamp| time.checked_sub(STALE).unwrap_or(time);
    let quiet_hours = home.settings.quiet_hours;
    let mut marks = rung.unwrap_or_default().0;
    marks.retain(|mark| mark.through > earlier(earlier(now)));
    let since = marks
        .iter()
        .map(|mark| mark.through)
        .max()
        .unwrap_or(Timestamp::MIN)
        .max(earlier(now));
    let mut due = Vec::new();
    let horizon = now + STALE * EVENT_DAYS_AHEAD;
    let mut waiting = Vec::from_iter(event_reminders::are_to_come(home)?.then_some(horizon));
    for reminder in event_reminders::and_the_rest(home, earlier(since), horizon)? {
        let released = |quiet: Option<times::Hours>, at: &ZonedDateTime| {
            let held_until = quiet.map_or(at.timestamp(), |quiet| {
                quiet.first_moment_outside(at).timestamp()
            });
            match &reminder.event {
                // It would be no use after the early train has left.
                Some(event) if !event.all_day && held_until >= event.start.timestamp() => {
                    at.timestamp()
                }
                _ => held_until,
            }
        };
        let rings_at = |at: &ZonedDateTime| released(quiet_hours, at);
        // With a clock that was set back, `since` is still to come. What falls on the very moment
        // is found twice, harmlessly.
        let mut all = reminder.occurrences(earlier(since), now.max(since), zone, LISTED);
        all.extend(reminder.occurrences(now.max(since), Timestamp::MAX, zone, 2));
        all.retain(|at| {
            rings_at(at) > earlier(now)
                && !marks
                    .iter()
                    .any(|mark| released(mark.quiet_hours, at) <= mark.through)
        });
        waiting.extend(all.iter().map(rings_at).filter(|time| *time > now).min());
        due.extend(
            all.iter()
                .rfind(|at| rings_at(at) <= now)
                .map(|at| Ringing {
                    id: reminder.notice_id(at),
                    text: speech::capitalized(&match &reminder.event {
                        Some(event) => event.phrase(home.today()),
                        None => reminder.phrase(at, home.today()),
                    }),
                    members: reminder.members(),
                }),
        );
    }
    marks.retain(|mark| mark.quiet_hours != quiet_hours || mark.through > now);
    marks.push(Mark {
        through: now,
        quiet_hours,
    });
    Ok((due, Rung(marks), waiting.into_iter().min()))
}

/// Whether the occurrence that rang under this id has not been cancelled, moved, done or snoozed since.
pub fn is_still_open(home: &Household, notice_id: &str) -> Result<bool> {
    let now = home.now.timestamp();
    // It may have been held for quiet hours, then rung late, and then been tried for a day.
    let earliest = now.saturating_sub(STALE * 4).unwrap_or(now);
    for reminder in event_reminders::and_the_rest(home, earliest, now + STALE)? {
        let rung = reminder.occurrences(
            earliest,
            now + SignedDuration::from_secs(1),
            home.now.time_zone(),
            usize::MAX,
        );
        if rung.iter().any(|at| reminder.notice_id(at) == notice_id) {
            return Ok(true);
        }
    }
    Ok(false)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Span {
    from: Option<String>,
    /// Default: a week on
    to: Option<String>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Occurrence {
    text: String,
    at: String,
    for_member: Option<String>,
}

impl Occurrence {
    pub fn of((at, reminder): (ZonedDateTime, Reminder)) -> Self {
        Self {
            text: reminder.text,
            at: times::rfc3339(&at),
            for_member: reminder.member,
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reminders {
    reminders: Vec<Occurrence>,
    next_cursor: Option<String>,
}

/// Where there are too many times to name, one that repeats counts once, at its next.
pub fn without_repeats(all: &[(ZonedDateTime, Reminder)]) -> Vec<&(ZonedDateTime, Reminder)> {
    if all.len() <= limits::SPOKEN_ITEMS {
        return all.iter().collect();
    }
    let mut seen = std::collections::BTreeSet::new();
    all.iter()
        .filter(|(_, reminder)| {
            reminder.repeat.is_none() || seen.insert((&reminder.text, &reminder.member))
        })
        .collect()
}

pub fn say(all: &[(ZonedDateTime, Reminder)], today: jiff::civil::Date) -> String {
    let phrases: Vec<String> = without_repeats(all)
        .iter()
        .map(|(at, reminder)| reminder.phrase(at, today))
        .collect();
    if phrases.is_empty() {
        return "There are no reminders then.".into();
    }
    let repeats = if all.len() > phrases.len() {
        " That leaves out repeats."
    } else {
        ""
    };
    format!(
        "{}: {}.{repeats}",
        speech::count(phrases.len(), "reminder"),
        speech::phrases(&phrases)
    )
}

pub fn get(home: &Household, input: Span) -> Result<Answer<Reminders>> {
    // A date as `to` takes in all of that day.
    let first_day = input
        .from
        .as_ref()
        .and_then(|from| home.date(from).ok())
        .unwrap_or(home.today());
    let edge = |given: &String, is_end: bool| {
        let time = match dates::parse_end(given, first_day, home.today()) {
            Ok(date) => dates::plus_days(date, is_end.into()).into(),
            Err(_) => times::parse(given, &home.now)?
                .saturating_add(SignedDuration::from_secs(is_end.into())),
        };
        Ok::<_, Error>(
            times::in_zone(time, home.now.time_zone())
                .map_or(Timestamp::MAX, |time| time.timestamp()),
        )
    };
    let start = input
        .from
        .as_ref()
        .map_or(Ok(home.now.timestamp()), |from| edge(from, false))?;
    let end = input.to.as_ref().map_or_else(
        || Ok(start.checked_add(STALE * 7).unwrap_or(start)),
        |to| edge(to, true),
    )?;
    if end < start
        || home.now.timestamp().duration_until(start) > STALE * 10 * limits::PLAN_DAYS.cast_signed()
    {
        return Err(Error::invalid(
            "That stretch ends before it starts, or starts over ten years from now. Check the dates.",
        ));
    }
    let all = between(home, start, end)?;
    let spoken = say(&all, home.today());
    let (page, next_cursor) = paging::page_of_views(all, input.cursor.as_deref(), Occurrence::of)?;
    Ok(Answer {
        spoken,
        fields: Reminders {
            reminders: page,
            next_cursor,
        },
    })
}
