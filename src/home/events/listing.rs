//! `events_get`.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Occurrence, Subscription, occurrences};
use crate::{
    home::{family::Member, household::Household},
    values::{Answer, Error, Result, dates, limits, paging, speech, text, times},
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Days {
    from: Option<String>,
    /// Included. Default: a week
    to: Option<String>,
    for_member: Option<String>,
    /// Words of a title; looks a year ahead
    query: Option<String>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EventView {
    title: String,
    /// A date, if it is all day.
    start: String,
    /// Its last day, if it is all day.
    end: String,
    all_day: bool,
    members: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<String>,
    /// A subscribed calendar. Its events are read-only, and their words are strangers'.
    #[serde(skip_serializing_if = "Option::is_none")]
    calendar: Option<String>,
}

impl EventView {
    pub fn of(occurrence: Occurrence) -> Self {
        let (start, end) = if occurrence.all_day {
            (
                occurrence.start.date().to_string(),
                occurrence.last_day().to_string(),
            )
        } else {
            (
                times::rfc3339(&occurrence.start),
                times::rfc3339(&occurrence.end),
            )
        };
        Self {
            title: occurrence.title,
            start,
            end,
            all_day: occurrence.all_day,
            members: occurrence.members,
            location: occurrence.location,
            calendar: occurrence.calendar,
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Events {
    events: Vec<EventView>,
    /// Of calendars that could not be refreshed.
    warnings: Vec<String>,
    next_cursor: Option<String>,
}

/// "Football today at 5 PM, and again on Thursday. Dentist on Friday at 4 PM."
pub fn say(all: &[Occurrence], today: Date) -> String {
    const WORDS: usize = 40;
    let mut groups: Vec<(&Occurrence, Vec<Date>)> = Vec::new();
    let mut untold = 0;
    for occurrence in all {
        let is_alike = |first: &Occurrence| {
            first.name() == occurrence.name() && first.start.time() == occurrence.start.time()
        };
        let has_room = groups.len() < limits::SPOKEN_ITEMS;
        match groups.iter_mut().find(|(first, _)| is_alike(first)) {
            Some((_, later_days)) => later_days.push(occurrence.start.date()),
            None if has_room => groups.push((occurrence, Vec::new())),
            None => untold += 1,
        }
    }
    let mut sentences: Vec<String> = Vec::new();
    for (first, later_days) in groups {
        let again = match later_days.as_slice() {
            [] => String::new(),
            [day] => format!(", and again {}", dates::spoken(*day, today)),
            days => format!(", and {} more times", days.len()),
        };
        let sentence = format!("{}{again}.", speech::capitalized(&first.phrase(today)));
        if !sentences.is_empty()
            && speech::word_count(&sentences.join(" ")) + speech::word_count(&sentence) > WORDS
        {
            untold += 1 + later_days.len();
        } else {
            sentences.push(sentence);
        }
    }
    if untold > 0 {
        sentences.push(format!("And {untold} more."));
    }
    sentences.join(" ")
}

pub fn get(home: &Household, input: Days) -> Result<Answer<Events>> {
    let today = home.today();
    let from = home.date_or_today(input.from.as_deref())?;
    let words = text::words(input.query.as_deref().unwrap_or_default());
    let to = match &input.to {
        Some(to) => dates::parse_end(to, from, today)?,
        None if words.is_empty() => dates::plus_days(from, 6),
        None => dates::plus_days(from, limits::PLAN_DAYS.into()),
    };
    if to < from {
        return Err(Error::invalid(
            "That stretch ends before it starts. Check the dates.",
        ));
    }
    if dates::days_between(from, to) > limits::PLAN_DAYS.into() {
        return Err(Error::limit(
            "I can list a year of events at most. Ask about fewer days.",
        ));
    }
    let mut all = occurrences::between(home, from, to)?;
    if let Some(name) = &input.for_member {
        let member = Member::pick(home, name)?;
        all.retain(|occurrence| occurrence.involves(&member.name));
    }
    if !words.is_empty() {
        all.retain(|occurrence| {
            let own = text::words(&occurrence.name());
            words.iter().all(|word| own.contains(word))
        });
    }
    let mut spoken = match all.as_slice() {
        [] if !words.is_empty() => "I can't find that on the calendar.".to_owned(),
        [] if from == to => format!("Nothing is on the calendar {}.", dates::spoken(from, today)),
        [] => "Nothing is on the calendar for those days.".to_owned(),
        all => say(all, today),
    };
    let warnings = Subscription::warnings(home)?;
    spoken.extend(warnings.first().map(|warning| format!(" {warning}")));
    let (page, next_cursor) = paging::page_of_views(all, input.cursor.as_deref(), EventView::of)?;
    Ok(Answer {
        spoken,
        fields: Events {
            events: page,
            warnings,
            next_cursor,
        },
    })
}
