//! Times of day as people give and hear them.

use jiff::{
    ZonedDateTime,
    civil::{DateTime, Time},
    tz::TimeZone,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Error, Result, dates, text};

/// Wall-clock time in the household. An input with an offset is converted to it.
pub fn parse(given: &str, now: &ZonedDateTime) -> Result<DateTime> {
    let given = given.trim();
    let with_offset = || {
        Some(
            given
                .parse::<jiff::Timestamp>()
                .ok()?
                .to_zoned_datetime(now.time_zone().clone())
                .datetime(),
        )
    };
    let local = || {
        let (day, time) = given
            .rsplit_once([' ', 'T'])
            .filter(|(_, time)| !time.contains(['+', '-', 'Z']))?;
        Some(
            dates::parse(day, now.date())
                .ok()?
                .to_datetime(time.parse().ok()?),
        )
    };
    let whole_second = |time: DateTime| time.with().subsec_nanosecond(0).build().ok();
    (with_offset()
        .or_else(local)
        .filter(|time| (1900..3000).contains(&time.year()))
        .and_then(whole_second))
    .ok_or_else(|| {
        Error::invalid(format!(
            "{} is not a time. Give a real day and a time, such as tomorrow 18:30.",
            text::quoted(given)
        ))
    })
}

/// "24:00" is midnight.
pub fn of_day(given: &str) -> Result<Time> {
    Time::strptime(
        "%H:%M",
        if given.trim() == "24:00" {
            "00:00"
        } else {
            given.trim()
        },
    )
    .map_err(|_| {
        Error::invalid(format!(
            "{} is not a time of day. Give one such as 22:30.",
            text::quoted(given)
        ))
    })
}

/// To the minute. A time of day alone means `day` days from today.
pub fn instant(given: &str, now: &ZonedDateTime, day: i64) -> Result<ZonedDateTime> {
    let by_the_clock = || {
        of_day(given)
            .map(|time| dates::plus_days(now.date(), day).to_datetime(time))
            .or_else(|_| parse(given, now))
    };
    let time = match exact(given) {
        Some(exact) => Some(exact.to_zoned_datetime(now.time_zone().clone())),
        None => in_zone(by_the_clock()?, now.time_zone()),
    };
    crate::values::error::required(time.as_ref().map(whole_minute), "a real time")
}

/// As [`instant`], where a time of day alone means its next coming.
pub fn next(given: &str, now: &ZonedDateTime) -> Result<ZonedDateTime> {
    instant(given, now, 0).and_then(|time| {
        if time > *now {
            Ok(time)
        } else {
            instant(given, now, 1)
        }
    })
}

/// The instant, for an input with an offset. In the hour that occurs twice, wall-clock time alone cannot tell it.
pub fn exact(given: &str) -> Option<jiff::Timestamp> {
    jiff::Timestamp::from_second(given.trim().parse::<jiff::Timestamp>().ok()?.as_second()).ok()
}

/// A time that does not exist moves forward by the gap, and one that occurs twice means the first.
pub fn in_zone(time: DateTime, zone: &TimeZone) -> Option<ZonedDateTime> {
    time.to_zoned_datetime(zone.clone()).ok()
}

pub fn rfc3339(time: &ZonedDateTime) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%S%:z").to_string()
}

/// "tomorrow at 6:30 PM".
pub fn spoken(time: &ZonedDateTime, today: jiff::civil::Date) -> String {
    format!("{} at {}", dates::spoken(time.date(), today), clock(time))
}

pub fn clock(time: &ZonedDateTime) -> String {
    time.strftime(if time.minute() == 0 {
        "%-I %p"
    } else {
        "%-I:%M %p"
    })
    .to_string()
}

pub fn whole_minute(time: &ZonedDateTime) -> ZonedDateTime {
    let minute = jiff::Timestamp::from_second(time.timestamp().as_second().div_euclid(60) * 60);
    minute.map_or_else(
        |_| time.clone(),
        |minute| minute.to_zoned_datetime(time.time_zone().clone()),
    )
}

/// Part of each day, which may run over midnight.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hours {
    pub from: Time,
    pub to: Time,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GivenHours {
    pub from: String,
    pub to: String,
}

impl GivenHours {
    /// From a time to the same time means none.
    pub fn checked(&self) -> Result<Option<Hours>> {
        Ok(Some(Hours {
            from: of_day(&self.from)?,
            to: of_day(&self.to)?,
        })
        .filter(|hours| hours.from != hours.to))
    }
}

impl Hours {
    pub fn contains(self, time: Time) -> bool {
        if self.from < self.to {
            (self.from..self.to).contains(&time)
        } else {
            time >= self.from || time < self.to
        }
    }

    pub fn covers(self, other: Self) -> bool {
        (0..24 * 60)
            .filter_map(|minute: i16| {
                Time::new((minute / 60) as i8, (minute % 60) as i8, 0, 0).ok()
            })
            .all(|time| self.contains(time) || !other.contains(time))
    }

    /// `time` itself, or the end of these hours if it falls within them.
    pub fn first_moment_outside(self, time: &ZonedDateTime) -> ZonedDateTime {
        let day = dates::plus_days(time.date(), (time.time() >= self.to).into());
        in_zone(day.to_datetime(self.to), time.time_zone())
            .filter(|end| self.contains(time.time()) && end > time)
            .unwrap_or_else(|| time.clone())
    }

    pub fn view(self) -> serde_json::Value {
        serde_json::json!({ "from": self.from.strftime("%H:%M").to_string(), "to": self.to.strftime("%H:%M").to_string() })
    }
}

impl std::fmt::Display for Hours {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} until {}",
            self.from.strftime("%H:%M"),
            self.to.strftime("%H:%M")
        )
    }
}

/// Unix seconds as RFC 3339.
pub fn utc(seconds: i64) -> String {
    jiff::Timestamp::from_second(seconds)
        .unwrap_or_default()
        .to_string()
}
