//! Events, meals, chores, bills and reminders as calendar events, one an occurrence.

use jiff::{Timestamp, civil::Date};

use super::reminders;
use crate::{
    home::{
        events::occurrences,
        family::{Chore, chores::RepeatFrom},
        household::Household,
        meals::Meal,
        money::Bill,
    },
    values::{Result, dates, hash, repeat::Repeat, speech, text},
};

const DAYS_AHEAD: i64 = 90;
const EVENT_DAYS_AHEAD: i64 = 366;
const DAYS_BACK: i64 = 7;

pub enum When {
    /// The first and the last.
    Days(Date, Date),
    At(Timestamp),
    Between(Timestamp, Timestamp),
}

pub struct Event {
    /// Stays the same while the occurrence does, so a calendar updates it in place.
    pub id: String,
    pub title: String,
    pub when: When,
}

/// The day that it is due, however overdue, then its repeats. Each is spelled out, since no RRULE
/// clamps to a month's end as Steward does.
pub fn days(due: Date, repeat: Option<&Repeat>, after: Date, last: Date) -> Vec<Date> {
    let later = repeat
        .into_iter()
        .flat_map(|repeat| repeat.starting(dates::plus_days(after, 1).into()))
        .map(|time| time.date());
    let mut days: Vec<Date> = [due]
        .into_iter()
        .chain(later)
        .take_while(|day| *day <= last)
        .collect();
    days.dedup();
    days
}

pub fn events(home: &Household) -> Result<Vec<Event>> {
    let today = home.today();
    let mut events = Vec::new();
    let last = dates::plus_days(today, DAYS_AHEAD);
    let mut add = |id: String, title: String, when| {
        events.push(Event {
            id: hash::fingerprint(id.as_bytes()),
            title,
            when,
        })
    };
    for meal in Meal::between(home, dates::plus_days(today, -DAYS_BACK), last)? {
        add(
            format!("meal {}", meal.key()),
            format!(
                "{}: {}",
                speech::capitalized(&meal.slot.to_string()),
                meal.name()
            ),
            When::Days(meal.date, meal.date),
        );
    }
    // Whoever reads this feed has the subscribed calendars already, and would see them twice.
    for event in occurrences::own_between(
        home,
        dates::plus_days(today, -DAYS_BACK),
        dates::plus_days(today, EVENT_DAYS_AHEAD),
    )? {
        let when = match event.all_day {
            true => When::Days(event.start.date(), event.last_day()),
            false => When::Between(event.start.timestamp(), event.end.timestamp()),
        };
        add(
            format!("event {} {}", event.event_id, event.usual_start),
            event.name(),
            when,
        );
    }
    for (chore, due) in Chore::open(home)?
        .iter()
        .filter_map(|chore| Some((chore, chore.due?)))
    {
        // Only the present turn is settled, and a chore that repeats from when it is done has no
        // later dates yet.
        for day in days(
            due,
            chore
                .repeat
                .as_ref()
                .filter(|_| chore.repeat_from == RepeatFrom::Due),
            due.max(today),
            last,
        ) {
            let who = chore
                .assignee
                .as_ref()
                .filter(|_| day == due)
                .map_or(String::new(), |name| format!(" ({name})"));
            add(
                format!("chore {} {day}", text::key(&chore.name)),
                format!("{}{who}", speech::capitalized(&chore.name)),
                When::Days(day, day),
            );
        }
    }
    for bill in home.all::<Bill>()? {
        for day in days(bill.due, bill.repeat.as_ref(), bill.due, last) {
            add(
                format!("bill {} {day}", text::key(&bill.name)),
                format!("Bill: {}, {}", bill.name, bill.amount),
                When::Days(day, day),
            );
        }
    }
    for (at, reminder) in reminders::coming(home, DAYS_AHEAD)? {
        add(
            format!("reminder {} {}", reminder.key(), at.timestamp()),
            speech::capitalized(&reminder.text),
            When::At(at.timestamp()),
        );
    }
    Ok(events)
}
