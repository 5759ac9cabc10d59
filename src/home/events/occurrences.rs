//! The times at which events happen, in the household's own time zone.

use std::collections::BTreeMap;

use jiff::{
    SignedDuration, ZonedDateTime,
    civil::{Date, DateTime},
    tz::TimeZone,
};

use super::{
    Event, Subscription,
    event::{DAY_MINUTES, LONGEST_MINUTES, Period},
};
use crate::{
    home::household::Household,
    values::{Error, Result, dates, speech, times},
};

/// Four a day for a year. It bounds the work that one rule can cause.
const OF_ONE_RULE: usize = 1_500;
const LISTED: usize = 30_000;

#[derive(Clone, Debug)]
pub struct Occurrence {
    pub event_id: String,
    /// When it would start if it had not been moved, by its event's clock.
    pub usual_start: DateTime,
    pub title: String,
    pub start: ZonedDateTime,
    /// For one that is all day, the midnight after it.
    pub end: ZonedDateTime,
    pub all_day: bool,
    pub members: Vec<String>,
    pub location: Option<String>,
    /// The subscribed calendar that it is from.
    pub calendar: Option<String>,
}

impl Occurrence {
    pub fn last_day(&self) -> Date {
        let last_moment = self
            .end
            .datetime()
            .saturating_sub(SignedDuration::from_secs(1));
        last_moment.date().max(self.start.date())
    }

    pub fn touches(&self, from: Date, to: Date) -> bool {
        self.start.date() <= to && self.last_day() >= from
    }

    /// What names nobody is for everyone.
    pub fn involves(&self, member: &str) -> bool {
        self.members.is_empty() || self.members.iter().any(|name| name == member)
    }

    /// "Football for Theo".
    pub fn name(&self) -> String {
        if self.members.is_empty() {
            return self.title.clone();
        }
        format!("{} for {}", self.title, speech::list(&self.members))
    }

    /// "tomorrow at 5 PM", or "from Monday until Friday".
    pub fn when(&self, today: Date) -> String {
        let day = |date| {
            dates::spoken(date, today)
                .trim_start_matches("on ")
                .to_owned()
        };
        let (first, last) = (self.start.date(), self.last_day());
        let is_under_way = first < today && today <= last;
        match self.all_day {
            _ if is_under_way => format!("until {}", day(last)),
            true if first == last => dates::spoken(first, today),
            true => format!("from {} until {}", day(first), day(last)),
            false => times::spoken(&self.start, today),
        }
    }

    pub fn phrase(&self, today: Date) -> String {
        format!("{} {}", self.name(), self.when(today))
    }
}

impl Event {
    fn is_skipped(&self, start: DateTime) -> bool {
        self.skipped_times.contains(&start) || self.skipped_days.contains(&start.date())
    }

    /// What its rules and extra dates give between two days, before any exception.
    pub(super) fn usual_periods(&self, from: Date, to: Date) -> BTreeMap<DateTime, Period> {
        let within = |rule: &crate::values::repeat::Repeat| {
            let times = rule.starting(from.into());
            times
                .take_while(move |time| time.date() <= to)
                .take(OF_ONE_RULE)
        };
        let mut periods = BTreeMap::from([(self.first.start, self.first)]);
        for start in self.rules.iter().flat_map(within) {
            periods.insert(
                start,
                Period {
                    start,
                    ..self.first
                },
            );
        }
        periods.extend(self.extra.iter().map(|period| (period.start, *period)));
        for start in self.rules_against.iter().flat_map(within) {
            periods.remove(&start);
        }
        periods
    }

    /// Each with its usual start and any title of its own. Some may lie outside the two days.
    fn periods(&self, from: Date, to: Date) -> Vec<(DateTime, Period, Option<&String>)> {
        let reach = self.reach_days() + 1;
        let is_ever_shifted = self.exceptions.iter().any(|exception| exception.is_onward);
        let last = dates::plus_days(to, if is_ever_shifted { reach } else { 1 });
        let mut usual = self.usual_periods(dates::plus_days(from, -reach), last);
        let mut periods = Vec::new();
        for exception in &self.exceptions {
            usual.remove(&exception.was);
            if !exception.is_cancelled {
                periods.push((exception.was, exception.period, exception.title.as_ref()));
            }
        }
        for (was, period) in usual {
            let mut earlier = self
                .exceptions
                .iter()
                .filter(|exception| exception.was < was);
            match earlier.rfind(|exception| exception.is_onward) {
                None => periods.push((was, period, None)),
                Some(change) if change.is_cancelled => {}
                Some(change) => {
                    let start = was.saturating_add(change.was.duration_until(change.period.start));
                    periods.push((
                        was,
                        Period {
                            start,
                            ..change.period
                        },
                        change.title.as_ref(),
                    ));
                }
            }
        }
        periods.retain(|(was, ..)| !self.is_skipped(*was));
        periods
    }

    fn start_and_end(
        &self,
        period: Period,
        household: &TimeZone,
    ) -> Option<(ZonedDateTime, ZonedDateTime)> {
        if period.all_day {
            let after =
                dates::plus_days(period.start.date(), (period.minutes / DAY_MINUTES).max(1));
            let start = times::in_zone(period.start.date().into(), household)?;
            return Some((start, times::in_zone(after.into(), household)?));
        }
        let start = times::in_zone(period.start, &self.zone_or(household))?;
        let start = start.with_time_zone(household.clone());
        let length = SignedDuration::from_mins(period.minutes.clamp(0, LONGEST_MINUTES));
        let end = start.checked_add(length).ok()?;
        Some((start, end))
    }

    /// Those that touch any of these days of the household's, in order.
    pub fn occurrences(&self, from: Date, to: Date, household: &TimeZone) -> Vec<Occurrence> {
        let (earliest, latest) = (dates::plus_days(from, -2), dates::plus_days(to, 2));
        let is_near =
            |period: &Period| period.start.date() <= latest && period.last_day() >= earliest;
        if !self.repeats() && self.exceptions.is_empty() && !is_near(&self.first) {
            return Vec::new();
        }
        let mut found = Vec::new();
        for (usual_start, period, title) in self.periods(from, to) {
            let times = is_near(&period).then(|| self.start_and_end(period, household));
            let Some((start, end)) = times.flatten() else {
                continue;
            };
            found.push(Occurrence {
                event_id: self.id.clone(),
                usual_start,
                title: title.unwrap_or(&self.title).clone(),
                start,
                end,
                all_day: period.all_day,
                members: self.members.clone(),
                location: self.location.clone(),
                calendar: None,
            });
        }
        found.retain(|occurrence| occurrence.touches(from, to));
        found.sort_by(|one, other| one.start.cmp(&other.start));
        found
    }

    /// The first that is not over. One that comes less often than every four years is not found.
    pub fn next(&self, now: &ZonedDateTime) -> Option<Occurrence> {
        let first = now.date().max(self.extent().0);
        [31, 1_500].into_iter().find_map(|days| {
            let coming = self.occurrences(first, dates::plus_days(first, days), now.time_zone());
            coming.into_iter().find(|occurrence| occurrence.end >= *now)
        })
    }
}

fn gather(all: &mut Vec<Occurrence>, more: Vec<Occurrence>) -> Result<()> {
    all.extend(more);
    if all.len() > LISTED {
        return Err(Error::limit(
            "Those days have over 30,000 events. Ask about fewer days.",
        ));
    }
    Ok(())
}

/// Of the household's own events, in no order.
pub fn own_between(home: &Household, from: Date, to: Date) -> Result<Vec<Occurrence>> {
    let mut all = Vec::new();
    for event in home.all::<Event>()? {
        gather(&mut all, event.occurrences(from, to, home.now.time_zone()))?;
    }
    Ok(all)
}

/// Of every calendar, in order. An event that two calendars share is given once, for the members of both.
pub fn between(home: &Household, from: Date, to: Date) -> Result<Vec<Occurrence>> {
    let mut all = own_between(home, from, to)?;
    for (calendar, events) in Subscription::events_between(home, from, to)? {
        for event in events {
            let mut found = event.occurrences(from, to, home.now.time_zone());
            for occurrence in &mut found {
                occurrence.members.clone_from(&calendar.members);
                occurrence.calendar = Some(calendar.name.clone());
            }
            gather(&mut all, found)?;
        }
    }
    all.sort_by(|one, other| {
        (&one.start, !one.all_day, &one.title).cmp(&(&other.start, !other.all_day, &other.title))
    });
    all.dedup_by(|later, kept| {
        let is_same = later.event_id == kept.event_id && later.usual_start == kept.usual_start;
        // No members means everyone.
        if is_same && later.members.is_empty() {
            kept.members.clear();
        } else if is_same && !kept.members.is_empty() {
            later.members.retain(|name| !kept.members.contains(name));
            kept.members.append(&mut later.members);
        }
        is_same
    });
    Ok(all)
}
