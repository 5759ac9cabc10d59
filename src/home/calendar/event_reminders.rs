//! The reminders that events ask for. They are worked out as they are read, so they follow every
//! move, skip and removal.

use jiff::{SignedDuration, Timestamp, civil::time};

use super::Reminder;
use crate::{
    home::{
        events::{Event, Occurrence, event::DAY_MINUTES},
        household::Household,
    },
    values::{Result, dates, limits, times},
};

/// A reminder of an all-day event is counted back from this hour of its first day.
const MORNING_HOUR: i8 = 8;

fn reminding(home: &Household) -> Result<Vec<Event>> {
    // Most events have no reminder, and need not be decoded.
    let undecoded = home.undecoded::<Event>()?.into_iter();
    let with_reminders = undecoded.filter(|raw| raw.get().contains("\"remind_minutes\":"));
    with_reminders.map(crate::plan::entry::decode).collect()
}

pub fn are_to_come(home: &Household) -> Result<bool> {
    Ok(reminding(home)?
        .iter()
        .any(|event| event.extent().1 >= home.today()))
}

fn reminder_of(occurrence: Occurrence, minutes: u32) -> Option<Reminder> {
    let mut start = occurrence.start.clone();
    if occurrence.all_day {
        start = times::in_zone(
            start.date().to_datetime(time(MORNING_HOUR, 0, 0, 0)),
            start.time_zone(),
        )?;
    }
    Some(Reminder {
        text: occurrence.title.clone(),
        at: start
            .checked_sub(SignedDuration::from_mins(minutes.into()))
            .ok()?
            .datetime(),
        member: occurrence
            .members
            .first()
            .filter(|_| occurrence.members.len() == 1)
            .cloned(),
        event: Some(occurrence.into()),
        ..Reminder::default()
    })
}

/// The stored reminders, and those of events that may fall between two instants, or in the first year of that.
pub fn and_the_rest(home: &Household, start: Timestamp, end: Timestamp) -> Result<Vec<Reminder>> {
    let zone = home.now.time_zone();
    let from = start.to_zoned_datetime(zone.clone()).date();
    let to = end.to_zoned_datetime(zone.clone()).date();
    let to = to.min(dates::plus_days(from, limits::PLAN_DAYS.into()));
    let mut all = home.all::<Reminder>()?;
    for event in reminding(home)? {
        let minutes = event.remind_minutes.unwrap_or_default();
        let last = dates::plus_days(to, i64::from(minutes) / DAY_MINUTES + 1);
        let mut occurrences = event.occurrences(from, last, zone);
        // One that is missed while Steward is down is not worth sending once its event is over.
        occurrences.retain(|occurrence| {
            occurrence.end.timestamp() + SignedDuration::from_mins(10) > home.now.timestamp()
        });
        all.extend(
            occurrences
                .into_iter()
                .filter_map(|occurrence| reminder_of(occurrence, minutes)),
        );
    }
    Ok(all)
}
