//! "What did I miss since Wednesday?" What still needs someone comes first.

use std::collections::BTreeSet;

use jiff::civil::Date;

use super::sections::{Section, Source, Urgency};
use crate::{
    home::{
        calendar::reminders,
        events::{Event, occurrences},
        family::ChoreDone,
        household::{FailedJob, Household},
        meals::{Meal, Slot},
        money::{Bill, Expense},
    },
    values::{Error, Result, dates, speech, times},
};

const DAYS_BACK: i64 = 62;
const NAMED: usize = 3;
const WORDS: usize = 60;

/// `None` if there is nothing to name. What is there twice is named once.
fn section(source: Source, lead: &str, noun: &str, mut names: Vec<String>) -> Option<Section> {
    let mut seen = BTreeSet::new();
    names.retain(|name| seen.insert(name.clone()));
    (!names.is_empty()).then(|| Section {
        source,
        text: format!(
            "{lead} {}.",
            speech::some(&names, NAMED).trim_end_matches('.')
        ),
        headline: speech::count(names.len(), noun),
        items_named: names.len().min(NAMED),
        urgency: Urgency::Soon,
    })
}

pub fn sections(home: &Household, since: Date) -> Result<Vec<Section>> {
    let today = home.today();
    if since > today || dates::days_between(since, today) > DAYS_BACK {
        return Err(Error::invalid(
            "I can look back two months at most. Give a day within them.",
        ));
    }
    let failures = home
        .dated::<FailedJob>(since, today)?
        .into_iter()
        .map(|failed| failed.text);
    let mut late_bills = Bill::unpaid(home)?;
    late_bills.retain(|bill| (since..today).contains(&bill.due));
    let late_bills = late_bills.iter().map(|bill| bill.phrase(today));

    let edited = home
        .all::<Event>()?
        .into_iter()
        .filter(|event| event.edited_on >= Some(since));
    let news = edited
        .filter_map(|event| event.next(&home.now))
        .map(|next| next.phrase(today));
    let mut past = occurrences::between(home, since, today)?;
    past.retain(|event| event.start.date() >= since && event.end < home.now);

    let start =
        times::in_zone(since.into(), home.now.time_zone()).unwrap_or_else(|| home.now.clone());
    let mut rung = reminders::between(home, start.timestamp(), home.now.timestamp())?;
    rung.retain(|(_, reminder)| reminder.event.is_none());

    let done = home
        .dated::<ChoreDone>(since, today)?
        .into_iter()
        .map(|done| match done.by {
            Some(by) => format!("{} by {by}", done.chore),
            None => done.chore,
        });
    let paid = home
        .dated::<Expense>(since, today)?
        .into_iter()
        .filter(|expense| expense.bill_due.is_some());
    let mut dinners = Meal::between(home, since, dates::plus_days(today, -1))?;
    dinners.retain(|meal| meal.slot == Slot::Dinner && !meal.skipped);
    let sections = [
        section(
            Source::Problems,
            "Something failed:",
            "failure",
            failures.collect(),
        ),
        section(
            Source::Bills,
            "Still unpaid:",
            "unpaid bill",
            late_bills.collect(),
        ),
        section(
            Source::Events,
            "New or changed on the calendar:",
            "calendar change",
            news.collect(),
        ),
        section(
            Source::Reminders,
            "Reminders that nobody marked done:",
            "open reminder",
            rung.into_iter()
                .map(|(_, reminder)| reminder.text)
                .collect(),
        ),
        section(
            Source::Events,
            "There was",
            "past event",
            past.iter().map(|event| event.name()).collect(),
        ),
        section(
            Source::Bills,
            "Paid:",
            "paid bill",
            paid.map(|expense| expense.phrase()).collect(),
        ),
        section(Source::Chores, "Done:", "finished chore", done.collect()),
        section(
            Source::Meals,
            "Dinner was",
            "dinner",
            dinners.iter().map(Meal::name).collect(),
        ),
    ];
    Ok(sections.into_iter().flatten().collect())
}

/// Whole sections while there is room, and then only how many there are of the rest.
pub fn say(sections: &[Section]) -> String {
    let mut sentences: Vec<String> = Vec::new();
    let mut rest = Vec::new();
    for section in sections {
        let words = speech::word_count(&sentences.join(" ")) + speech::word_count(&section.text);
        if sentences.is_empty() || (rest.is_empty() && words <= WORDS - 15) {
            sentences.push(section.text.clone());
        } else {
            rest.push(&section.headline);
        }
    }
    if !rest.is_empty() {
        sentences.push(format!("Also {}.", speech::some(&rest, NAMED)));
    }
    if sentences.is_empty() {
        return "Nothing that I know of has happened since then.".into();
    }
    sentences.join(" ")
}
