//! `reminders_update`.

use jiff::{SignedDuration, Timestamp, ZonedDateTime, civil::Date, tz::TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Reminder,
    reminders::{REMINDERS, STALE, TEXT_CHARS},
};
use crate::{
    home::{
        events::Event,
        family::Member,
        household::{Edits, Household},
    },
    values::{Error, Result, dates, error::required, limits, repeat::Repeat, speech, text, times},
};

const UPCOMING: usize = 10;
const SNOOZE_MINUTES: u32 = 10;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    #[default]
    Add,
    Edit,
    Snooze,
    Done,
    Cancel,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReminderEdit {
    pub op: Op,
    pub text: String,
    pub new_text: Option<String>,
    /// Household time: "tomorrow 18:30". With cancel, only that occurrence
    pub at: Option<String>,
    /// Instead of at: this long from now
    pub minutes: Option<u32>,
    /// daily, weekly, monthly, yearly, never or an RRULE
    pub repeat: Option<String>,
    /// Default: everyone
    pub for_member: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Upcoming {
    /// The next ten instants of the last edit.
    upcoming: Vec<String>,
}

pub fn update(home: &mut Household, input: Edits<ReminderEdit>) -> Result<Upcoming> {
    let adds_one = input.edits.iter().any(|edit| edit.op == Op::Add);
    let upcoming = apply_all(home, input)?;
    if adds_one {
        home.warn_if_nobody_is_reached()?;
    }
    Ok(upcoming)
}

pub fn apply_all(home: &mut Household, input: Edits<ReminderEdit>) -> Result<Upcoming> {
    let now = home.now.timestamp();
    let zone = home.now.time_zone().clone();
    let mut last = None;
    limits::each_edit(input.edits, |edit| {
        apply(home, &edit).map(|reminder| last = reminder)
    })?;
    let all = home.all::<Reminder>()?;
    if all.len() > REMINDERS {
        // Room is made from those that will never occur again.
        let spent: Vec<_> = all
            .iter()
            .filter(|reminder| reminder.is_spent(&home.now))
            .collect();
        for spent in spent {
            home.take::<Reminder>(&spent.key())?;
        }
    }
    let upcoming = last
        .iter()
        .flat_map(|reminder| reminder.occurrences(now, Timestamp::MAX, &zone, UPCOMING));
    Ok(Upcoming {
        upcoming: upcoming.map(|time| times::rfc3339(&time)).collect(),
    })
}

/// Of several with the same words, one that is over does not count, and the member or the time can tell the rest apart.
fn pick(
    home: &Household,
    edit: &ReminderEdit,
    words: &str,
    member: Option<&String>,
    at: Option<Timestamp>,
) -> Result<Reminder> {
    if let Some(reminder) = home.pointed_at()? {
        return Ok(reminder);
    }
    let mut all = home.all::<Reminder>()?;
    let zone = home.now.time_zone();
    let mut narrow = |keep: &dyn Fn(&Reminder) -> bool| {
        if all.iter().any(|reminder| {
            keep(reminder)
                && text::find(words, [reminder], |r| &r.text).is_ok_and(|found| found.is_some())
        }) {
            all.retain(keep);
        }
    };
    narrow(&|reminder| !reminder.is_spent(&home.now));
    if let Some(day) = edit
        .at
        .as_deref()
        .filter(|_| edit.op == Op::Cancel)
        .and_then(|at| home.date(at).ok())
    {
        narrow(&|reminder| reminder.repeat.is_some() || reminder.at.date() == day);
    }
    narrow(&|reminder| {
        member.is_none() || edit.op == Op::Edit || reminder.member.as_ref() == member
    });
    let at = at.filter(|_| matches!(edit.op, Op::Done | Op::Cancel));
    narrow(&|reminder| {
        at.is_none_or(|at| {
            reminder
                .scheduled(at, zone)
                .next()
                .is_some_and(|time| time.timestamp() == at)
        })
    });
    if let Some(reminder) = text::find(words, all, |reminder| &reminder.text)? {
        return Ok(reminder);
    }
    let mut events = home.all::<Event>()?;
    events.retain(|event| {
        event.remind_minutes.is_some() && text::key(&event.title) == text::key(words)
    });
    Err(match events.first() {
        Some(event) => Error::invalid(format!(
            "That reminder comes with the event {}. Change the event's reminder, or skip the event.",
            event.title
        )),
        None => text::missing(words, "among the reminders"),
    })
}

fn apply(home: &mut Household, edit: &ReminderEdit) -> Result<Option<Reminder>> {
    let words = text::line(&edit.text, TEXT_CHARS, "reminder")?;
    let now = home.now.timestamp();
    let zone = home.now.time_zone().clone();
    let is_for_all = edit
        .for_member
        .as_deref()
        .is_some_and(|name| name.eq_ignore_ascii_case("everyone"));
    let member = edit
        .for_member
        .as_deref()
        .filter(|_| !is_for_all)
        .map(|name| Member::pick(home, name))
        .transpose()?
        .map(|member| member.name);
    if edit.at.is_some() && edit.minutes.is_some() {
        home.warn("I ignored minutes, since at was given too.");
    }
    let minutes = edit
        .minutes
        .or((edit.op == Op::Snooze).then_some(SNOOZE_MINUTES))
        .map(|minutes| i64::from(minutes.min(1 << 24)));
    let whole_day = edit
        .at
        .as_deref()
        .filter(|_| edit.op == Op::Cancel)
        .and_then(|at| home.date(at).ok());
    let (at, exact) = match (&edit.at, minutes) {
        _ if whole_day.is_some() => (None, None),
        (Some(at), _) => (Some(times::parse(at, &home.now)?), times::exact(at)),
        (None, Some(minutes)) => {
            // To the minute, so that a preview still holds a moment later.
            let exact = Timestamp::from_second((now.as_second() / 60 + minutes) * 60).ok();
            (
                exact.map(|at| at.to_zoned_datetime(zone.clone()).datetime()),
                exact,
            )
        }
        (None, None) => (None, None),
    };
    let by_the_clock = at
        .and_then(|at| times::in_zone(at, &zone))
        .map(|time| time.timestamp());
    let instant = exact.or(by_the_clock);
    let mut reminder = match edit.op {
        Op::Add => {
            let new = Reminder {
                text: words,
                at: required(at, "a time")?,
                member: member.clone(),
                ..Reminder::default()
            };
            // Saying it again must not end its repeats.
            home.get::<Reminder>(&new.key())?.unwrap_or(new)
        }
        _ => pick(home, edit, &words, member.as_ref(), instant)?,
    };
    if edit.op != Op::Add {
        home.take::<Reminder>(&reminder.key())?;
    }
    let today = home.today();
    let when = |time: Timestamp| times::spoken(&time.to_zoned_datetime(zone.clone()), today);
    if let Some(words) = &edit.new_text {
        reminder.text = text::line(words, TEXT_CHARS, "reminder")?;
    }
    match edit.op {
        Op::Cancel if reminder.repeat.is_some() && edit.at.is_some() => {
            let phrase = cancel_one(home, &mut reminder, instant, whole_day)?;
            home.did(("cancel the reminder", "canceled the reminder"), phrase, "");
            home.remark("Its other times stay.");
        }
        // Its times stay as they are, a snooze included.
        Op::Edit if at.is_none() && edit.repeat.is_none() => {
            reminder.member = member.or(reminder.member.filter(|_| !is_for_all));
            let next = reminder
                .occurrences(now - STALE, Timestamp::MAX, &zone, 1)
                .pop()
                .ok_or_else(passed)?;
            home.did(
                ("change the reminder to", "changed the reminder to"),
                reminder.phrase(&next, today),
                "",
            );
        }
        Op::Cancel => {
            if whole_day.is_some_and(|day| day != reminder.at.date())
                && reminder.snoozed_until.is_none()
            {
                let day = dates::spoken(reminder.at.date(), today);
                return Err(Error::not_found(format!(
                    "That reminder is set for {day}. Give that day, or none."
                )));
            }
            home.did(
                ("cancel the reminder", "canceled the reminder"),
                &reminder.text,
                if reminder.repeat.is_some() {
                    "and all its repeats"
                } else {
                    ""
                },
            );
            return home.delete::<Reminder>(&reminder.key()).map(|()| None);
        }
        Op::Add | Op::Edit => {
            let held_back = |time: &ZonedDateTime| {
                home.settings
                    .quiet_hours
                    .map(|quiet| quiet.first_moment_outside(time))
                    .filter(|held| held != time)
            };
            let recent = reminder
                .occurrences(now - STALE, now, &zone, usize::MAX)
                .pop();
            let still_held = recent.filter(|time| {
                at.is_none() && held_back(time).is_some_and(|until| until.timestamp() > now)
            });
            // A day that was cancelled stays so at the new time.
            if let Some(new) = at {
                let old = reminder.at.time();
                let moved = |time: &jiff::civil::DateTime| {
                    if time.time() == old {
                        time.date().to_datetime(new.time())
                    } else {
                        *time
                    }
                };
                reminder.cancelled = reminder.cancelled.iter().map(moved).collect();
            }
            (reminder.at, reminder.member) = (
                at.unwrap_or(reminder.at),
                member.or(reminder.member.filter(|_| !is_for_all)),
            );
            let rule = edit
                .repeat
                .clone()
                .or_else(|| reminder.repeat.take().map(|repeat| repeat.rule));
            reminder.repeat = rule
                .filter(|rule| !Repeat::is_never(rule))
                .map(|rule| Repeat::parse(&rule, reminder.at, &zone))
                .transpose()?;
            (reminder.done_through, reminder.snoozed_until) = (None, None);
            // Occurrences from before it was set must not ring.
            reminder.done_through = reminder
                .scheduled(now - STALE * 2, &zone)
                .map(|time| time.timestamp())
                .take_while(|time| *time < now)
                .last();
            reminder.snoozed_until = still_held.map(|time| time.timestamp());
            // The second pass through an hour that occurs twice has no wall-clock time of its own,
            // so it is kept as an instant.
            if instant != by_the_clock && instant >= Some(now) {
                (reminder.done_through, reminder.snoozed_until) = (by_the_clock, instant);
            }
            let next = reminder
                .occurrences(now, Timestamp::MAX, &zone, 1)
                .pop()
                .ok_or_else(passed)?;
            let held = held_back(&next);
            let repeating = reminder.repeat.as_ref().map_or(String::new(), |repeat| {
                format!(", and then {}", repeat.spoken())
            });
            home.did(
                ("set a reminder:", "set a reminder:"),
                format!("{}{repeating}", reminder.phrase(&next, today)),
                "",
            );
            home.in_short(speech::Gist::new("reminder", &reminder.text));
            held.into_iter().for_each(|held| {
                home.remark(format!(
                    "That is in quiet hours, so it is sent {}.",
                    when(held.timestamp())
                ))
            });
        }
        Op::Snooze => {
            let until = instant.filter(|until| *until > now).ok_or_else(passed)?;
            let current = current(&reminder, now, &zone);
            if let Some(due) =
                current.filter(|due| *due > until && reminder.snoozed_until.is_none())
            {
                return Err(Error::invalid(format!(
                    "That reminder has not rung yet; it is set for {}. Edit it to bring it forward.",
                    when(due)
                )));
            }
            (reminder.done_through, reminder.snoozed_until) =
                (reminder.done_through.max(current), Some(until));
            home.did(
                ("snooze", "snoozed"),
                format!(
                    "{} until {}",
                    reminder.text,
                    when(until).replacen("on ", "", 1)
                ),
                "",
            );
        }
        Op::Done => {
            let next = reminder
                .scheduled(now + SignedDuration::from_secs(1), &zone)
                .next()
                .map(|time| time.timestamp());
            if let Some(next) = next.filter(|next| {
                reminder.repeat.is_some() && instant.is_some_and(|named| named > *next)
            }) {
                return Err(Error::invalid(format!(
                    "An earlier one comes first, {}. Mark them done in order.",
                    when(next)
                )));
            }
            let current = instant.or_else(|| current(&reminder, now, &zone));
            let is_open = current > reminder.done_through || reminder.snoozed_until.is_some();
            let which = current
                .filter(|_| reminder.repeat.is_some())
                .map_or(String::new(), |time| format!(" {}", when(time)));
            if is_open {
                home.did(
                    ("mark", "marked"),
                    format!("{}{which}", reminder.text),
                    "as done",
                );
            } else {
                home.remark(format!(
                    "{}{which} is already done.",
                    speech::capitalized(&reminder.text)
                ));
            }
            (reminder.done_through, reminder.snoozed_until) =
                (reminder.done_through.max(current), None);
            if reminder
                .scheduled(now - SignedDuration::from_secs(1), &zone)
                .next()
                .is_none()
            {
                return Ok(None);
            }
        }
    }
    home.put(&reminder.key(), &reminder)
        .map(|()| Some(reminder))
}

/// Cancels the occurrence at that instant, or those on that day, and returns the first in words.
fn cancel_one(
    home: &Household,
    reminder: &mut Reminder,
    instant: Option<Timestamp>,
    day: Option<Date>,
) -> Result<String> {
    let zone = home.now.time_zone();
    let day_start = day.and_then(|day| times::in_zone(day.into(), zone));
    let start = required(
        instant.or(day_start.map(|start| start.timestamp())),
        "a real time",
    )?;
    let is_named =
        |time: &ZonedDateTime| Some(time.timestamp()) == instant || Some(time.date()) == day;
    let named: Vec<ZonedDateTime> = reminder
        .scheduled(start, zone)
        .take_while(is_named)
        .collect();
    let first = named.first().ok_or_else(|| {
        Error::not_found("That reminder is not set for then. Give one of its times, or no time to cancel them all.")
    })?;
    reminder
        .cancelled
        .retain(|time| time.date() >= dates::plus_days(home.today(), -2));
    reminder
        .cancelled
        .extend(named.iter().map(ZonedDateTime::datetime));
    Ok(reminder.phrase(first, home.today()))
}

fn passed() -> Error {
    Error::invalid("That time has already passed. Give one that is still to come.")
}

/// The occurrence that `done` and `snooze` are about: one that has rung and is open, else the nearer of the last one
/// dealt with and the next. So a second person's "done" does not silence tomorrow's.
fn current(reminder: &Reminder, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
    let instants = || {
        reminder
            .scheduled(now - STALE * 2, zone)
            .map(|time| time.timestamp())
    };
    let rung = instants().take_while(|time| *time <= now).last();
    if rung.is_some() || reminder.snoozed_until.is_some() {
        return rung.or(reminder.done_through);
    }
    reminder
        .done_through
        .into_iter()
        .chain(instants().next())
        .min_by_key(|time| now.duration_until(*time).abs())
}
