//! Repeats, in wall-clock time. A zone is applied to each occurrence afterwards, so seven o'clock
//! stays seven o'clock.

use chrono::{Datelike, TimeZone as _, Timelike};
use jiff::{
    Span, ToSpan, ZonedDateTime,
    civil::{Date, DateTime, Weekday},
    tz::TimeZone,
};
use rrule::{Frequency, RRule, RRuleSet, Tz, Unvalidated};
use serde::{Deserialize, Serialize};

use super::{Error, Result, text, work};

/// Nothing in a household needs doing more often, and it bounds the work of walking a rule.
const SHORTEST_GAP_MINUTES: i64 = 5;
/// A counted rule has to be walked from its start.
const LARGEST_COUNT: u32 = 1_000;
const LONGEST_BURST: usize = 12;
/// More than an hour can hold at the shortest gap, several times over.
const SAMPLED: usize = 60;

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

/// The RRULE crate works in zones. UTC has no clock changes, so there it computes plain wall-clock
/// times.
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
        None if until.len() == 8 => {
            DateTime::strptime("%Y%m%dT%H%M%S", format!("{until}T235959")).ok()?
        }
        None => DateTime::strptime("%Y%m%dT%H%M%S", until).ok()?,
    };
    Some(time.strftime("UNTIL=%Y%m%dT%H%M%SZ").to_string())
}

fn is_frantic(rule: &RRule) -> bool {
    let minutes = i64::from(rule.get_interval());
    rule.get_freq() == Frequency::Secondly
        || rule.get_by_second().len() > 1
        || (rule.get_freq() == Frequency::Minutely && minutes < SHORTEST_GAP_MINUTES)
}

fn can_repeat_within_an_hour(rule: &RRule) -> bool {
    rule.get_freq() == Frequency::Minutely || rule.get_by_minute().len() > 1
}

/// The crate looks at every period between two occurrences, so a rare rule is slow to walk. This
/// spends that work as it is done.
fn paid_for(
    mut occurrences: impl Iterator<Item = DateTime>,
    mut last: DateTime,
    is_by_the_hour: bool,
) -> impl Iterator<Item = DateTime> {
    /// The periods after which the crate stops looking.
    const FRUITLESS_SEARCH: usize = 100_000;
    let hours_in_a_unit = if is_by_the_hour { 2 } else { 96 };
    std::iter::from_fn(move || {
        let next = occurrences.next()?;
        let hours = last.duration_until(next).as_hours();
        let units = usize::try_from(hours / hours_in_a_unit).unwrap_or_default();
        work::spend(1 + units.min(FRUITLESS_SEARCH));
        last = next;
        Some(next)
    })
}

impl Repeat {
    pub fn parse(given: &str, from: DateTime, zone: &TimeZone) -> Result<Self> {
        let word = given.trim().to_lowercase();
        if period(&word).is_some() {
            return Ok(Self { rule: word, from });
        }
        let refused = |why: &str| {
            let instead =
                "Use daily, weekdays, weekly, monthly, quarterly, yearly or an iCalendar rule.";
            Error::invalid(format!(
                "The repeat {} {why}. {instead}",
                text::quoted(given)
            ))
        };
        let upper = text::line(given, 500, "repeat")?
            .to_uppercase()
            .replace(' ', "");
        let parts = upper
            .trim_start_matches("RRULE:")
            .split(';')
            .filter(|part| !part.is_empty());
        let part = |part: &str| {
            part.strip_prefix("UNTIL=")
                .map_or(Some(part.to_owned()), |until| wall_clock_until(until, zone))
        };
        let rule = parts
            .map(part)
            .collect::<Option<Vec<_>>>()
            .ok_or_else(|| refused("ends on an impossible date"))?
            .join(";");
        let repeat = Self { rule, from };
        let set = repeat
            .rule_set()
            .ok_or_else(|| refused("is not a rule that I can follow"))?;
        if set
            .get_rrule()
            .iter()
            .any(|rule| rule.get_count() > Some(LARGEST_COUNT))
        {
            return Err(Error::limit(
                "A repeat's COUNT can be 1,000 at most. Leave it out, or end the repeat with UNTIL.",
            ));
        }

        let first: Vec<DateTime> = if set.get_rrule().iter().any(is_frantic) {
            vec![from; 2]
        } else if set.get_rrule().iter().any(can_repeat_within_an_hour) {
            repeat.starting(from).take(SAMPLED).collect()
        } else {
            repeat.starting(from).take(1).collect()
        };
        if first.is_empty() {
            return Err(refused("never happens"));
        }
        // A short, counted burst is harmless however close together.
        let is_close = first
            .iter()
            .zip(first.iter().skip(1))
            .any(|(one, next)| one.duration_until(*next).as_mins() < SHORTEST_GAP_MINUTES);
        if is_close && (first.len() >= LONGEST_BURST || set.get_rrule().iter().any(is_frantic)) {
            return Err(refused("happens more often than every five minutes"));
        }
        Ok(repeat)
    }

    /// As [`Repeat::parse`], for another program's rule. A COUNT past the limit becomes the day that it ends on.
    pub fn from_a_calendar(rule: &str, from: DateTime, zone: &TimeZone) -> Result<Self> {
        /// A rule that goes on for longer than this is as good as endless.
        const LARGEST_WALK: usize = 5_000;
        let given = Self {
            rule: rule.to_owned(),
            from,
        };
        let count = given
            .part("COUNT=")
            .and_then(|count| count.parse::<usize>().ok());
        let Some(count) = count.filter(|count| *count > LARGEST_COUNT as usize) else {
            return Self::parse(rule, from, zone);
        };
        let endless: Vec<&str> = rule
            .split(';')
            .filter(|part| !part.starts_with("COUNT="))
            .collect();
        let endless = Self::parse(&endless.join(";"), from, zone)?;
        match (count <= LARGEST_WALK)
            .then(|| endless.starting(from).nth(count - 1))
            .flatten()
        {
            Some(last) => Self::parse(
                &format!("{};{}", endless.rule, last.strftime("UNTIL=%Y%m%dT%H%M%S")),
                from,
                zone,
            ),
            None => Ok(endless),
        }
    }

    /// For a rule that is about to be stored, and may have come from a backup.
    pub fn validate(&self) -> Result<()> {
        let is_bounded =
            |rule: &RRule| rule.get_count() <= Some(LARGEST_COUNT) && !is_frantic(rule);
        if period(&self.rule).is_some()
            || self
                .rule_set()
                .is_some_and(|set| set.get_rrule().iter().all(is_bounded))
        {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "The repeat {} is not a rule that I can follow. Correct it.",
            text::quoted(&self.rule)
        )))
    }

    pub fn is_never(given: &str) -> bool {
        matches!(
            given.trim().to_lowercase().as_str(),
            "" | "never" | "none" | "once"
        )
    }

    /// The due day and repeat of a chore or bill after an edit. Only a new day or rule moves the
    /// day that it counts from.
    pub fn by_day(
        now: &ZonedDateTime,
        old: (Option<Date>, Option<Self>),
        due: Option<Date>,
        rule: Option<&str>,
    ) -> Result<(Option<Date>, Option<Self>)> {
        let is_same_rule = rule.is_none_or(|rule| {
            old.1
                .as_ref()
                .is_some_and(|repeat| repeat.rule.eq_ignore_ascii_case(rule.trim()))
        });
        if is_same_rule && due.is_none_or(|due| Some(due) == old.0) {
            return Ok(old);
        }
        let left = old
            .1
            .as_ref()
            .zip(old.0)
            .filter(|_| is_same_rule)
            .map(|(repeat, due)| repeat.left_from(due));
        let rule = left.as_deref().or(rule);
        let due = due.or(old.0);
        let rule = rule.or(old.1.as_ref().map(|repeat| repeat.rule.as_str()));
        let from = due.unwrap_or(now.date()).into();
        let repeat = rule
            .filter(|rule| !Self::is_never(rule))
            .map(|rule| Self::parse(rule, from, now.time_zone()))
            .transpose()?;
        Ok((
            due.or_else(|| Some(repeat.as_ref()?.starting(from).next()?.date())),
            repeat,
        ))
    }

    /// The rule, with any COUNT lowered to the occurrences that are left from `day` on.
    fn left_from(&self, day: Date) -> String {
        let passed = || {
            self.starting(self.from)
                .take_while(|time| time.date() < day)
                .count()
        };
        self.with_count(|count| count.saturating_sub(passed()).max(1))
    }

    /// What follows `name`, such as `FREQ=`, in an RRULE.
    pub fn part(&self, name: &str) -> Option<&str> {
        self.rule
            .split(';')
            .find_map(|part| part.strip_prefix(name))
    }

    pub fn interval(&self) -> i64 {
        self.part("INTERVAL=")
            .and_then(|interval| interval.parse::<u16>().ok())
            .map_or(1, i64::from)
    }

    fn with_count(&self, new: impl Fn(usize) -> usize) -> String {
        let count = |part: &str| part.strip_prefix("COUNT=")?.parse().ok();
        let part = |part: &str| {
            count(part).map_or_else(|| part.to_owned(), |count| format!("COUNT={}", new(count)))
        };
        self.rule.split(';').map(part).collect::<Vec<_>>().join(";")
    }

    /// What is left of it once an occurrence is done on `day`, counting from that day, and when
    /// that is first due.
    pub fn restarted(&self, day: Date) -> Option<(Date, Self)> {
        let parts = || self.rule.split(';');
        if parts().any(|part| part == "COUNT=1") {
            return None;
        }
        let from_day = |rule: Vec<&str>| Self {
            rule: rule.join(";"),
            from: day.into(),
        };
        // "Every other Saturday" rests for all but the last period, or this very week's Saturday
        // would come next.
        let unit = self
            .part("FREQ=")
            .and_then(|frequency| period(&frequency.to_lowercase()));
        let endless = parts().filter(|part| !part.starts_with("COUNT="));
        let rest = unit
            .and_then(|unit| {
                day.checked_add(unit.checked_mul(self.interval() - 1).ok()?)
                    .ok()
            })
            .unwrap_or(day);
        let is_picky = parts().any(|part| part.starts_with("BY"));
        let rule = endless
            .filter(|part| !is_picky || !part.starts_with("INTERVAL="))
            .collect();
        let due = from_day(rule).day_after(if is_picky { rest } else { day })?;
        Some((
            due,
            Self {
                rule: self.with_count(|count| count.saturating_sub(1)),
                from: due.into(),
            },
        ))
    }

    /// The last day that its UNTIL allows.
    pub fn until(&self) -> Option<Date> {
        Date::strptime("%Y%m%d", self.part("UNTIL=")?.get(..8)?).ok()
    }

    /// No occurrence is later than this day. `None` if it has no end.
    pub fn last_day(&self) -> Option<Date> {
        if self.part("COUNT=").is_none() {
            return self.until();
        }
        let last = self.starting(self.from).last();
        Some(last.unwrap_or(self.from).date())
    }

    /// The word for an RRULE that says no more than one, which is far quicker to walk.
    fn word(&self) -> &str {
        match self.rule.as_str() {
            "FREQ=DAILY" => "daily",
            "FREQ=WEEKLY" => "weekly",
            "FREQ=MONTHLY" if self.from.day() <= 28 => "monthly",
            "FREQ=YEARLY" if (self.from.month(), self.from.day()) != (2, 29) => "yearly",
            rule => rule,
        }
    }

    fn rule_set(&self) -> Option<RRuleSet> {
        work::spend(10);
        // The crate cuts a weekday by bytes, and panics in the middle of a character.
        let rule: RRule<Unvalidated> = self.rule.is_ascii().then(|| self.rule.parse().ok())??;
        rule.build(floating(self.from)?).ok().map(RRuleSet::limit)
    }

    /// The same rule, counted from a whole number of its periods later, so that it is not walked
    /// through all its past. A COUNT depends on its start, so that stays.
    fn moved_up_to(&self, start: DateTime) -> Self {
        let unit_minutes = match self.part("FREQ=").filter(|_| self.part("COUNT=").is_none()) {
            Some("MINUTELY") => 1,
            Some("HOURLY") => 60,
            Some("DAILY") => 24 * 60,
            Some("WEEKLY") => 7 * 24 * 60,
            Some("MONTHLY") => return self.moved_by_months(start, self.interval()),
            Some("YEARLY") => return self.moved_by_months(start, 12 * self.interval()),
            _ => return self.clone(),
        };
        let step = unit_minutes * self.interval().max(1);
        // One period short, since the period that a rule starts in is cut off at the start.
        let periods = (self.from.duration_until(start).as_mins() / step - 1).max(0);
        Self {
            rule: self.rule.clone(),
            from: self
                .from
                .saturating_add(jiff::SignedDuration::from_mins(periods * step)),
        }
    }

    /// A rule may take its day from its start, so the new start must have the same one.
    fn moved_by_months(&self, start: DateTime, step: i64) -> Self {
        let months = |time: DateTime| 12 * i64::from(time.year()) + i64::from(time.month());
        let moved = |periods: i64| {
            self.from
                .checked_add(Span::new().try_months(periods * step).ok()?)
                .ok()
        };
        let mut starts = (0..(months(start) - months(self.from)) / step.max(1))
            .rev()
            .filter_map(moved);
        Self {
            rule: self.rule.clone(),
            from: starts
                .find(|from| from.day() == self.from.day())
                .unwrap_or(self.from),
        }
    }

    /// Occurrences from `start` on, in order.
    pub fn starting(&self, start: DateTime) -> Box<dyn Iterator<Item = DateTime>> {
        let Some(period) = period(self.word()) else {
            let moved = self.moved_up_to(start);
            let all = moved
                .rule_set()
                .into_iter()
                .flat_map(|set| (&set).into_iter());
            let is_by_the_hour = matches!(self.part("FREQ="), Some("HOURLY" | "MINUTELY"));
            let all = paid_for(all.map_while(civil), moved.from, is_by_the_hour);
            return Box::new(all.skip_while(move |time| *time < start));
        };
        let from = self.from;
        let skips_weekends = self.rule == "weekdays";
        let longest_period_hours = 24 * i64::from(period.get_days() + period.get_months() * 31);
        let passed = (from.duration_until(start).as_hours() / longest_period_hours).max(0);
        let all = (passed..)
            .map_while(move |count| from.checked_add(period.checked_mul(count).ok()?).ok());
        let is_skipped = move |time: &DateTime| {
            skips_weekends && matches!(time.weekday(), Weekday::Saturday | Weekday::Sunday)
        };
        Box::new(all.filter(move |time| *time >= start && !is_skipped(time)))
    }

    /// The first day after `day` on which it occurs.
    pub fn day_after(&self, day: Date) -> Option<Date> {
        self.starting(day.tomorrow().ok()?.into())
            .next()
            .map(|time| time.date())
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    fn repeat(rule: &str) -> Result<Repeat> {
        Repeat::parse(rule, date(2027, 1, 6).at(9, 10, 0, 0), &TimeZone::UTC)
    }

    #[test]
    fn skipping_months_keeps_a_day_that_not_every_month_has() {
        for rule in [
            "FREQ=MONTHLY",
            "FREQ=MONTHLY;INTERVAL=5;BYDAY=MO,FR;BYSETPOS=1,-1",
            "FREQ=YEARLY;INTERVAL=3",
            "FREQ=YEARLY;BYWEEKNO=1",
        ] {
            for from in [date(2027, 1, 31), date(2028, 2, 29), date(2027, 12, 15)] {
                let repeat = Repeat::parse(rule, from.into(), &TimeZone::UTC).unwrap();
                for start in date(2029, 1, 1).at(0, 0, 0, 0).series(211.days()).take(24) {
                    let walked: Vec<_> = repeat
                        .starting(repeat.from)
                        .skip_while(|time| *time < start)
                        .take(3)
                        .collect();
                    assert_eq!(
                        repeat.starting(start).take(3).collect::<Vec<_>>(),
                        walked,
                        "{rule} {from} {start}"
                    );
                }
            }
        }
        assert!(repeat("FREQ=DAILY;COUNT=1000").is_ok());
        assert_eq!(
            repeat("FREQ=DAILY;COUNT=1001").unwrap_err().code,
            crate::values::Code::Limit
        );
    }

    #[test]
    fn skipping_ahead_finds_what_walking_from_the_start_finds() {
        for rule in [
            "FREQ=MINUTELY;INTERVAL=35",
            "FREQ=HOURLY;INTERVAL=7;BYMINUTE=0,30",
            "FREQ=DAILY;INTERVAL=3;BYHOUR=6,20",
            "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,SA;WKST=SU",
        ] {
            let repeat = repeat(rule).unwrap();
            for day in 1..=28 {
                let start = date(2027, 2, day).at(day % 24, 0, 0, 0);
                let walked: Vec<_> = repeat
                    .starting(repeat.from)
                    .skip_while(|time| *time < start)
                    .take(5)
                    .collect();
                assert_eq!(
                    repeat.starting(start).take(5).collect::<Vec<_>>(),
                    walked,
                    "{rule} {start}"
                );
            }
        }
    }

    #[test]
    fn a_count_runs_out_when_counted_from_each_day_done() {
        let (due, left) = repeat("FREQ=DAILY;COUNT=2")
            .unwrap()
            .restarted(date(2027, 3, 9))
            .unwrap();
        assert_eq!((due, left.restarted(due)), (date(2027, 3, 10), None));
    }

    #[test]
    fn a_burst_late_in_the_hour_is_too_often() {
        assert!(repeat("FREQ=HOURLY;BYMINUTE=0,5,9,15,20,25,30,35,40,45,50,55").is_err());
    }
}
