//! `reminders_update`.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Member, Reminder, reminders::STALE};
use crate::home::{Edits, Error, Household, Result, error::required, limits, repeat::Repeat, text, times};

const REMINDERS: usize = 500;
const TEXT_CHARS: usize = 200;
const UPCOMING: usize = 10;
const SNOOZE_MINUTES: u32 = 10;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Op {
    Add,
    Edit,
    Snooze,
    Done,
    Cancel,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReminderEdit {
    op: Op,
    text: String,
    /// Household time: "2027-03-09T18:30" or "tomorrow 18:30"
    at: Option<String>,
    /// Instead of at: this long from now
    minutes: Option<u32>,
    repeat: Option<String>,
    for_member: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Upcoming {
    /// The next ten instants of the last edit.
    upcoming: Vec<String>,
}

pub fn update(home: &mut Household, input: Edits<ReminderEdit>) -> Result<Upcoming> {
    let (now, zone, mut last) = (home.now.timestamp(), home.now.time_zone().clone(), None);
    limits::each_edit(input.edits, |edit| apply(home, &edit).map(|reminder| last = reminder))?;
    let all = home.all::<Reminder>()?;
    if all.len() > REMINDERS {
        // Room is made from those that will never occur again.
        for spent in all.iter().filter(|reminder| reminder.occurrences(now - STALE, Timestamp::MAX, &zone, 1).is_empty()) {
            home.take::<Reminder>(&spent.key())?;
        }
        limits::at_most(home.count::<Reminder>()?, REMINDERS, "reminders")?;
    }
    let upcoming = last.iter().flat_map(|reminder| reminder.occurrences(now, Timestamp::MAX, &zone, UPCOMING));
    Ok(Upcoming { upcoming: upcoming.map(|time| times::rfc3339(&time)).collect() })
}

/// Of several with the same words, one that is over does not count, and the member or the time can tell the rest apart.
fn pick(home: &Household, edit: &ReminderEdit, words: &str, member: Option<&String>, at: Option<Timestamp>) -> Result<Reminder> {
    let (mut all, zone) = (home.all::<Reminder>()?, home.now.time_zone());
    let mut narrow = |keep: &dyn Fn(&Reminder) -> bool| {
        if all
            .iter()
            .any(|reminder| keep(reminder) && text::find(words, [reminder], |r| &r.text).is_ok_and(|found| found.is_some()))
        {
            all.retain(keep);
        }
    };
    narrow(&|reminder| !reminder.occurrences(home.now.timestamp() - STALE, Timestamp::MAX, zone, 1).is_empty());
    narrow(&|reminder| member.is_none() || edit.op == Op::Edit || reminder.member.as_ref() == member);
    let at = at.filter(|_| matches!(edit.op, Op::Done | Op::Cancel));
    narrow(&|reminder| at.is_none_or(|at| reminder.scheduled(at, zone).next().is_some_and(|time| time.timestamp() == at)));
    text::pick(words, all, |reminder| &reminder.text, "among the reminders")
}

fn apply(home: &mut Household, edit: &ReminderEdit) -> Result<Option<Reminder>> {
    let (words, now, zone) =
        (text::line(&edit.text, TEXT_CHARS, "reminder")?, home.now.timestamp(), home.now.time_zone().clone());
    let member = edit.for_member.as_deref().map(|name| Member::pick(home, name)).transpose()?.map(|member| member.name);
    let minutes =
        edit.minutes.or((edit.op == Op::Snooze).then_some(SNOOZE_MINUTES)).map(|minutes| i64::from(minutes.min(1 << 24)));
    let at = match (&edit.at, minutes) {
        (Some(at), _) => Some(times::parse(at, &home.now)?),
        // To the minute, so that a preview still holds a moment later.
        (None, Some(minutes)) => Timestamp::from_second((now.as_second() / 60 + minutes) * 60)
            .ok()
            .map(|at| at.to_zoned_datetime(zone.clone()).datetime()),
        (None, None) => None,
    };
    let instant = at.and_then(|at| times::in_zone(at, &zone)).map(|time| time.timestamp());
    let mut reminder = match edit.op {
        Op::Add => Reminder {
            text: words,
            at: required(at, "a time")?,
            repeat: None,
            member: None,
            done_through: None,
            snoozed_until: None,
        },
        _ => pick(home, edit, &words, member.as_ref(), instant)?,
    };
    if edit.op != Op::Add {
        home.take::<Reminder>(&reminder.key())?;
    }
    let (today, passed) = (home.today(), || Error::invalid("That time has already passed. Give one that is still to come."));
    let last_passed =
        |reminder: &Reminder| reminder.occurrences(now - STALE * 2, now, &zone, usize::MAX).pop().map(|time| time.timestamp());
    match edit.op {
        Op::Cancel => {
            home.did(("cancel the reminder", "canceled the reminder"), &reminder.text, "");
            return home.delete::<Reminder>(&reminder.key()).map(|()| None);
        }
        Op::Add | Op::Edit => {
            (reminder.at, reminder.member) = (at.unwrap_or(reminder.at), member.or(reminder.member));
            let rule = edit.repeat.clone().or_else(|| reminder.repeat.take().map(|repeat| repeat.rule));
            reminder.repeat =
                rule.filter(|rule| !Repeat::is_never(rule)).map(|rule| Repeat::parse(&rule, reminder.at, &zone)).transpose()?;
            (reminder.done_through, reminder.snoozed_until) = (None, None);
            // Occurrences from before it was set must not ring.
            reminder.done_through = last_passed(&reminder);
            let next = reminder.scheduled(now, &zone).next().ok_or_else(passed)?;
            let repeating = reminder.repeat.as_ref().map_or(String::new(), |repeat| format!(", and then {}", repeat.spoken()));
            home.did(("set a reminder:", "set a reminder:"), format!("{}{repeating}", reminder.phrase(&next, today)), "");
            let held = home.settings.quiet_hours.map(|quiet| quiet.first_moment_outside(&next)).filter(|held| *held != next);
            held.into_iter()
                .for_each(|held| home.remark(format!("That is in quiet hours, so it is sent {}.", times::spoken(&held, today))));
        }
        Op::Snooze | Op::Done => {
            // It is about the occurrence that has just rung, else the next.
            let current = last_passed(&reminder)
                .or_else(|| reminder.occurrences(now, Timestamp::MAX, &zone, 1).pop().map(|time| time.timestamp()));
            let current = instant.filter(|_| edit.op == Op::Done).or(reminder.snoozed_until).or(current);
            (reminder.done_through, reminder.snoozed_until) = (reminder.done_through.max(current), None);
            if edit.op == Op::Snooze {
                let until = instant.filter(|until| *until > now).ok_or_else(passed)?;
                reminder.snoozed_until = Some(until);
                home.did(
                    ("snooze", "snoozed"),
                    format!(
                        "{} until {}",
                        reminder.text,
                        times::spoken(&until.to_zoned_datetime(zone), today).replacen("on ", "", 1)
                    ),
                    "",
                );
            } else {
                home.did(("mark", "marked"), &reminder.text, "as done");
                if reminder.scheduled(now - SignedDuration::from_secs(1), &zone).next().is_none() {
                    return Ok(None);
                }
            }
        }
    }
    home.put(&reminder.key(), &reminder).map(|()| Some(reminder))
}
