//! Repeats, in wall-clock time. A zone is applied to each occurrence afterwards, so seven o'clock stays seven o'clock.

use chrono::{Datelike, TimeZone as _, Timelike};
use jiff::{
    Span, ToSpan,
    civil::{Date, DateTime, Weekday},
    tz::TimeZone,
};
use rrule::{Frequency, RRule, RRuleSet, Tz, Unvalidated};
use serde::{Deserialize, Serialize};

use super::{Error, Household, Result, text};

/// Nothing in a household needs doing more often, and it bounds the work of walking a rule.
const SHORTEST_GAP_MINUTES: i64 = 5;

/// A rule and the moment that it counts from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Repeat {
    /// A word such as `monthly`, or an RRULE whose UNTIL is in wall-clock time.
    pub rule: String,
    pub from: DateTime,
}

/// The words keep their day and clamp to the month's end, which no RRULE does as simply.
fn period(word: &str) -> Option<Span> {
    match word {
        "daily" | "weekdays" => Some(1.day()),
        "weekly" => Some(7.days()),
        "monthly" => Some(1.month()),
        "quarterly" => Some(3.months()),
        "yearly" => Some(12.months()),
        _ => None,
    }
}

/// The RRULE crate works in zones. UTC has no clock changes, so there it computes plain wall-clock times.
fn floating(time: DateTime) -> Option<chrono::DateTime<Tz>> {
    let part = |part: i8| u32::from(part.unsigned_abs());
    Tz::UTC
        .with_ymd_and_hms(
            time.year().into(),
            part(time.month()),
            part(time.day()),
            part(time.hour()),
            part(time.minute()),
            part(time.second()),
        )
        .single()
}

fn civil(time: chrono::DateTime<Tz>) -> Option<DateTime> {
    let part = |part: u32| i8::try_from(part).ok();
    DateTime::new(
        time.year().try_into().ok()?,
        part(time.month())?,
        part(time.day())?,
        part(time.hour())?,
        part(time.minute())?,
        part(time.second())?,
        0,
    )
    .ok()
}

fn wall_clock_until(until: &str, zone: &TimeZone) -> Option<String> {
    let time = match until.strip_suffix('Z') {
        Some(utc) => DateTime::strptime("%Y%m%dT%H%M%S", utc)
            .ok()?
            .to_zoned_datetime(TimeZone::UTC)
            .ok()?
            .with_time_zone(zone.clone())
            .datetime(),
        None if until.len() == 8 => DateTime::strptime("%Y%m%dT%H%M%S", format!("{until}T235959")).ok()?,
        None => DateTime::strptime("%Y%m%dT%H%M%S", until).ok()?,
    };
    Some(time.strftime("UNTIL=%Y%m%dT%H%M%SZ").to_string())
}

impl Repeat {
    pub fn parse(given: &str, from: DateTime, zone: &TimeZone) -> Result<Self> {
        let word = given.trim().to_lowercase();
        if period(&word).is_some() {
            return Ok(Self { rule: word, from });
        }
        let refused = |why: &str| {
            let instead = "Use daily, weekdays, weekly, monthly, quarterly, yearly or an iCalendar rule.";
            Error::invalid(format!("The repeat {} {why}. {instead}", text::quoted(given)))
        };
        let upper = text::line(given, 500, "repeat")?.to_uppercase().replace(' ', "");
        let parts = upper.trim_start_matches("RRULE:").split(';').filter(|part| !part.is_empty());
        let part = |part: &str| part.strip_prefix("UNTIL=").map_or(Some(part.to_owned()), |until| wall_clock_until(until, zone));
        let rule = parts.map(part).collect::<Option<Vec<_>>>().ok_or_else(|| refused("ends on an impossible date"))?.join(";");
        let repeat = Self { rule, from };
        let set = repeat.rule_set().ok_or_else(|| refused("is not a rule that I can follow"))?;
        let is_frantic = |rule: &RRule| {
            let minutes = i64::from(rule.get_interval());
            rule.get_freq() == Frequency::Secondly
                || rule.get_by_second().len() > 1
                || (rule.get_freq() == Frequency::Minutely && minutes < SHORTEST_GAP_MINUTES)
        };
        let first: Vec<DateTime> =
            if set.get_rrule().iter().any(is_frantic) { vec![from; 2] } else { repeat.starting(from).take(12).collect() };
        if first.is_empty() {
            return Err(refused("never happens"));
        }
        // A short, counted burst is harmless however close together.
        let is_close =
            first.iter().zip(first.iter().skip(1)).any(|(one, next)| one.duration_until(*next).as_mins() < SHORTEST_GAP_MINUTES);
        if is_close && (first.len() == 12 || set.get_rrule().iter().any(is_frantic)) {
            return Err(refused("happens more often than every five minutes"));
        }
        Ok(repeat)
    }

    pub fn is_never(given: &str) -> bool {
        matches!(given.trim().to_lowercase().as_str(), "" | "never" | "none" | "once")
    }

    /// The due day and repeat of a chore or bill after an edit. Only a new day or rule moves the day that it counts from.
    pub fn by_day(
        home: &Household,
        old: (Option<Date>, Option<Self>),
        due: Option<Date>,
        rule: Option<&str>,
    ) -> Result<(Option<Date>, Option<Self>)> {
        if due.is_none() && rule.is_none() {
            return Ok(old);
        }
        let (due, rule) = (due.or(old.0), rule.or(old.1.as_ref().map(|repeat| repeat.rule.as_str())));
        let from = due.unwrap_or(home.today()).into();
        let repeat =
            rule.filter(|rule| !Self::is_never(rule)).map(|rule| Self::parse(rule, from, home.now.time_zone())).transpose()?;
        Ok((due.or_else(|| Some(repeat.as_ref()?.starting(from).next()?.date())), repeat))
    }

    pub fn spoken(&self) -> &str {
        match self.rule.as_str() {
            "weekdays" => "on weekdays",
            word if period(word).is_some() => word,
            _ => "by its rule",
        }
    }

    fn rule_set(&self) -> Option<RRuleSet> {
        let rule: RRule<Unvalidated> = self.rule.parse().ok()?;
        rule.build(floating(self.from)?).ok().map(RRuleSet::limit)
    }

    /// Occurrences from `start` on, in order.
    pub fn starting(&self, start: DateTime) -> Box<dyn Iterator<Item = DateTime>> {
        let Some(period) = period(&self.rule) else {
            let all = self.rule_set().into_iter().flat_map(|set| (&set).into_iter()).map_while(civil);
            return Box::new(all.skip_while(move |time| *time < start));
        };
        let (from, skips_weekends) = (self.from, self.rule == "weekdays");
        let longest_period_hours = 24 * i64::from(period.get_days() + period.get_months() * 31);
        let passed = (from.duration_until(start).as_hours() / longest_period_hours).max(0);
        let all = (passed..).map_while(move |count| from.checked_add(period.checked_mul(count).ok()?).ok());
        let is_skipped = move |time: &DateTime| skips_weekends && matches!(time.weekday(), Weekday::Saturday | Weekday::Sunday);
        Box::new(all.filter(move |time| *time >= start && !is_skipped(time)))
    }

    /// The first day after `day` on which it occurs.
    pub fn day_after(&self, day: Date) -> Option<Date> {
        self.starting(day.tomorrow().ok()?.into()).next().map(|time| time.date())
    }
}
