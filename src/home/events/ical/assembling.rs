//! From the pieces that share a UID to one event: the series, its revisions and its exceptions.

use jiff::{SignedDuration, civil::DateTime, tz::TimeZone};

use super::{
    Calendar,
    blocks::Block,
    moments::{self, Moment, UTC},
    zones::Zones,
};
use crate::{
    home::events::{
        Event,
        event::{DAY_MINUTES, EXCEPTIONS, Exception, LONGEST_MINUTES, Period, RULES},
    },
    values::{Error, Result, hash, limits, repeat::Repeat, text},
};

const UNTITLED: &str = "Untitled event";
const RULE_PARTS: [&str; 14] = [
    "FREQ",
    "UNTIL",
    "COUNT",
    "INTERVAL",
    "BYSECOND",
    "BYMINUTE",
    "BYHOUR",
    "BYDAY",
    "BYMONTHDAY",
    "BYYEARDAY",
    "BYWEEKNO",
    "BYMONTH",
    "BYSETPOS",
    "WKST",
];

/// One VEVENT.
pub struct Piece {
    pub uid: String,
    title: Option<String>,
    location: Option<String>,
    start: Moment,
    minutes: i64,
    revision: i64,
    is_cancelled: bool,
    /// The occurrence that it replaces, and whether it also changes all that follow.
    replaces: Option<(Moment, bool)>,
    rules: Vec<String>,
    rules_against: Vec<String>,
    /// With the length of each that has its own.
    extra: Vec<(Moment, Option<i64>)>,
    skipped: Vec<Moment>,
}

pub fn title_of(block: &Block) -> String {
    block
        .value("SUMMARY")
        .and_then(text::tamed_name)
        .unwrap_or_else(|| UNTITLED.to_owned())
}

/// Every date in the lists of these fields. An RDATE may be a period: `start/end` or `start/length`.
fn listed(block: &Block, name: &str, zones: &Zones) -> Result<Vec<(Moment, Option<i64>)>> {
    let mut all = Vec::new();
    for field in block.all(name) {
        for value in field
            .value
            .split(',')
            .filter(|value| !value.trim().is_empty())
        {
            limits::at_most(all.len() + 1, EXCEPTIONS, "exceptions for an event")?;
            let (start, end) = value.split_once('/').unwrap_or((value, ""));
            let start = Moment::read(start, field, zones)?;
            let minutes = match end {
                "" => None,
                _ if end.contains('P') => Some(moments::minutes_in(end)?),
                _ => Some(start.minutes_until(&Moment::read(end, field, zones)?)),
            };
            all.push((start, minutes));
        }
    }
    Ok(all)
}

impl Piece {
    pub fn read(block: &Block, zones: &Zones) -> Result<Self> {
        let moment = |name| {
            block
                .field(name)
                .map(|field| Moment::read(&field.value, field, zones))
                .transpose()
        };
        let replaced = moment("RECURRENCE-ID")?;
        let start = moment("DTSTART")?.or(replaced.clone());
        let mut start = start.ok_or_else(|| Error::invalid("It has no start."))?;
        let minutes = match (moment("DTEND")?, block.value("DURATION")) {
            (Some(end), _) => start.minutes_until(&end),
            (None, Some(duration)) => moments::minutes_in(duration)?,
            (None, None) => 0,
        };
        // The two have been swapped.
        if minutes < 0 {
            start.time = start
                .time
                .saturating_add(SignedDuration::from_mins(minutes.max(-LONGEST_MINUTES)));
        }
        let rules = |name| {
            let mut rules: Vec<String> = block
                .all(name)
                .map(|field| field.value.to_uppercase())
                .collect();
            rules.dedup();
            rules.truncate(RULES);
            rules
        };
        // Google writes a time in UTC, and means it to follow the calendar's own summer time.
        if start.zone.as_deref() == Some(UTC) && zones.usual.is_some() {
            start.time = start.in_zone(zones.usual.as_deref());
            start.zone.clone_from(&zones.usual);
        }
        let title = block.value("SUMMARY").and_then(text::tamed_name);
        let is_onward = block
            .field("RECURRENCE-ID")
            .is_some_and(|field| field.is_onward);
        Ok(Self {
            uid: block
                .value("UID")
                .map_or_else(|| format!("{title:?} {}", start.time), str::to_owned),
            title,
            location: block.value("LOCATION").and_then(text::tamed_name),
            minutes: minutes.abs(),
            revision: block
                .value("SEQUENCE")
                .and_then(|number| number.parse().ok())
                .unwrap_or(0),
            is_cancelled: block
                .value("STATUS")
                .is_some_and(|status| status.eq_ignore_ascii_case("CANCELLED")),
            replaces: replaced.map(|moment| (moment, is_onward)),
            rules: rules("RRULE"),
            rules_against: rules("EXRULE"),
            extra: listed(block, "RDATE", zones)?,
            skipped: listed(block, "EXDATE", zones)?
                .into_iter()
                .map(|(moment, _)| moment)
                .collect(),
            start,
        })
    }

    /// By the clock of `zone`.
    fn period(&self, zone: Option<&str>) -> Period {
        let minutes = self.minutes.min(LONGEST_MINUTES);
        Period {
            start: self.start.in_zone(zone),
            minutes: if self.start.is_date {
                (minutes / DAY_MINUTES).max(1) * DAY_MINUTES
            } else {
                minutes
            },
            all_day: self.start.is_date,
        }
    }

    /// With no repeats. `name` tells it from any other of its UID.
    fn alone(&self, name: &str) -> Event {
        Event {
            id: hash::fingerprint(format!("{} {name}", self.uid).as_bytes())
                .chars()
                .take(16)
                .collect(),
            title: self.title.clone().unwrap_or_else(|| UNTITLED.to_owned()),
            first: self.period(self.start.zone.as_deref()),
            zone: self.start.zone.clone(),
            location: self.location.clone(),
            ..Event::default()
        }
    }

    /// The rule's end, by the event's own clock.
    fn until(&self, value: &str) -> Option<DateTime> {
        let digits = value.trim_end_matches('Z');
        let is_date = digits.len() == 8;
        let time = DateTime::strptime(
            "%Y%m%dT%H%M%S",
            if is_date {
                format!("{digits}T235959")
            } else {
                digits.to_owned()
            },
        );
        let until = Moment {
            time: time.ok()?,
            is_date: false,
            zone: (value.ends_with('Z') && !is_date).then(|| UTC.to_owned()),
        };
        Some(until.in_zone(self.start.zone.as_deref()))
    }

    /// `None` for a rule that ends before the event starts, which is how some programs delete a series.
    fn repeat(&self, rule: &str) -> Result<Option<Repeat>> {
        let mut parts = Vec::new();
        for (name, value) in rule.split(';').filter_map(|part| part.split_once('=')) {
            match (name.trim(), value.trim()) {
                ("UNTIL", value) => match self.until(value) {
                    Some(until) if until < self.start.time => return Ok(None),
                    Some(until) => parts.push(until.strftime("UNTIL=%Y%m%dT%H%M%S").to_string()),
                    None => parts.push(format!("UNTIL={value}")),
                },
                ("COUNT", count) if count.starts_with(['-', '0']) => {}
                ("INTERVAL", "1") | (_, "") => {}
                (name, value) if RULE_PARTS.contains(&name) => {
                    parts.push(format!("{name}={value}"))
                }
                _ => {}
            }
        }
        Repeat::from_a_calendar(&parts.join(";"), self.start.time, &TimeZone::UTC).map(Some)
    }

    /// `None` if it never happens. A rule that cannot be followed costs only its repeats.
    fn series(&self, name: &str, calendar: &mut Calendar) -> Option<Event> {
        let mut event = self.alone(name);
        let mut is_deleted = false;
        for rule in &self.rules {
            match self.repeat(rule) {
                Ok(Some(repeat)) => event.rules.push(repeat),
                Ok(None) => is_deleted = true,
                Err(_) => {
                    let why = format!(
                        "I can't follow its repeat {}, so I kept only its first time.",
                        text::quoted(rule)
                    );
                    calendar.faults.push((event.title.clone(), why));
                }
            }
        }
        let against = self.rules_against.iter();
        event.rules_against = against.filter_map(|rule| self.repeat(rule).ok()?).collect();
        for (moment, minutes) in &self.extra {
            event.extra.push(Period {
                start: moment.as_start_of(&self.start),
                minutes: minutes.map_or(event.first.minutes, |minutes| {
                    minutes.clamp(0, LONGEST_MINUTES)
                }),
                all_day: event.first.all_day,
            });
        }
        for moment in &self.skipped {
            if moment.is_date {
                event.skipped_days.insert(moment.time.date());
            } else {
                event.skipped_times.insert(moment.as_start_of(&self.start));
            }
        }
        if self.is_cancelled || (is_deleted && event.rules.is_empty()) {
            calendar.cancelled.push(event.id);
            return None;
        }
        Some(event)
    }

    /// Makes this piece an exception of `event`, in place of any earlier revision of it.
    fn amend(&self, event: &mut Event, master: &Self) {
        let Some((replaced, is_onward)) = &self.replaces else {
            return;
        };
        let happens_at = |start: &DateTime| {
            event
                .usual_periods(start.date(), start.date())
                .contains_key(start)
        };
        let mut was = replaced.as_start_of(&master.start);
        // Some programs mark the local time as UTC.
        if was != replaced.time && !happens_at(&was) && happens_at(&replaced.time) {
            was = replaced.time;
        }
        // Thunderbird leaves a copy of the old series behind when the series is cut short.
        if self.revision < master.revision && !self.rules.is_empty() && !happens_at(&was) {
            return;
        }
        event.exceptions.retain(|exception| exception.was != was);
        event.exceptions.push(Exception {
            was,
            period: self.period(event.zone.as_deref().or(self.start.zone.as_deref())),
            title: self.title.clone().filter(|title| *title != event.title),
            is_cancelled: self.is_cancelled,
            is_onward: *is_onward,
        });
    }
}

/// `pieces` share a UID.
pub fn add_events(calendar: &mut Calendar, mut pieces: Vec<Piece>) {
    pieces.sort_by_key(|piece| piece.revision);
    let (mut masters, changes): (Vec<Piece>, Vec<Piece>) = pieces
        .into_iter()
        .partition(|piece| piece.replaces.is_none());
    let latest = masters.last().map(|master| master.revision);
    masters.retain(|master| Some(master.revision) == latest);
    masters.sort_by_key(|master| (master.start.time, master.title.clone()));
    masters.dedup_by_key(|master| (master.start.time, master.title.clone()));
    let mut events = Vec::new();
    let Some((master, others)) = masters.split_first() else {
        // Someone was invited to some occurrences of a series, and not to the series.
        let mut by_occurrence = std::collections::BTreeMap::new();
        for change in &changes {
            by_occurrence.insert(
                change.replaces.as_ref().map(|(moment, _)| moment.time),
                change,
            );
        }
        let kept = by_occurrence
            .into_iter()
            .filter(|(_, change)| !change.is_cancelled);
        calendar
            .events
            .extend(kept.map(|(was, change)| change.alone(&format!("{was:?}"))));
        return;
    };
    if let Some(mut event) = master.series("", calendar) {
        // A day of an all-day series that is given a time needs a zone for it.
        if event.first.all_day {
            event.zone = changes.iter().find_map(|change| change.start.zone.clone());
        }
        for change in changes.iter().take(EXCEPTIONS + 1) {
            change.amend(&mut event, master);
        }
        event.exceptions.sort_by_key(|exception| exception.was);
        events.push(event);
    }
    // Some schools give every event the same UID.
    for other in others {
        let name = format!(
            "{} {}",
            other.start.time,
            other.title.as_deref().unwrap_or_default()
        );
        events.extend(other.series(&name, calendar));
    }
    for event in events {
        match event.check() {
            Ok(()) => calendar.events.push(event),
            Err(error) => calendar.faults.push((event.title, error.message)),
        }
    }
}
