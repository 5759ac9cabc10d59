//! Dates, times and lengths as iCalendar writes them.

use jiff::{
    SignedDuration, Span, ZonedDateTime,
    civil::{Date, DateTime},
    tz::TimeZone,
};

use super::{blocks::Field, zones::Zones};
use crate::{
    home::events::event::{DAY_MINUTES, zone_named},
    values::{Error, Result, text, times},
};

pub const UTC: &str = "UTC";

#[derive(Clone)]
pub struct Moment {
    pub time: DateTime,
    pub is_date: bool,
    /// `None` for whatever the clock says, wherever one is.
    pub zone: Option<String>,
}

impl Moment {
    /// `value` is the field's own, or one of a list in it.
    pub fn read(value: &str, field: &Field, zones: &Zones) -> Result<Self> {
        let plain = value.trim().to_uppercase().replace(['-', ':'], "");
        let (digits, is_utc) = plain
            .strip_suffix('Z')
            .map_or((plain.as_str(), false), |digits| (digits, true));
        let is_date = digits.len() == 8;
        let time = match digits.len() {
            8 => Date::strptime("%Y%m%d", digits).map(DateTime::from),
            13 => DateTime::strptime("%Y%m%dT%H%M", digits),
            _ => DateTime::strptime("%Y%m%dT%H%M%S", digits),
        };
        let time = time.ok().filter(|time| (1600..3000).contains(&time.year()));
        let time = time.ok_or_else(|| {
            Error::invalid(format!("{} is not a date or a time.", text::quoted(value)))
        })?;
        let zone = match &field.zone {
            _ if is_date => None,
            _ if is_utc => Some(UTC.to_owned()),
            Some(name) => zones.resolve(name),
            None => zones.usual.clone(),
        };
        Ok(Self {
            time,
            is_date,
            zone,
        })
    }

    fn zoned(&self) -> Option<ZonedDateTime> {
        let zone = self.zone.as_deref().and_then(zone_named);
        times::in_zone(self.time, &zone.unwrap_or(TimeZone::UTC))
    }

    /// What the clock of another zone says then.
    pub fn in_zone(&self, zone: Option<&str>) -> DateTime {
        let other = zone.filter(|_| self.zone.is_some() && self.zone.as_deref() != zone);
        match other.and_then(zone_named).zip(self.zoned()) {
            Some((other, own)) => own.with_time_zone(other).datetime(),
            None => self.time,
        }
    }

    /// The occurrence that it names, of an event that starts at `first`.
    pub fn as_start_of(&self, first: &Self) -> DateTime {
        match (first.is_date, self.is_date) {
            (false, true) => self.time.date().to_datetime(first.time.time()),
            (false, false) => self.in_zone(first.zone.as_deref()),
            // Exchange names an all-day occurrence by its local midnight, in UTC.
            (true, _) if self.zone.as_deref() == Some(UTC) && self.time.second() == 0 => self
                .time
                .saturating_add(SignedDuration::from_mins(11 * 60 + 59))
                .date()
                .into(),
            (true, _) => self.time.date().into(),
        }
    }

    pub fn minutes_until(&self, end: &Self) -> i64 {
        let has_zones = self.zone.is_some() && end.zone.is_some();
        match self.zoned().zip(end.zoned()).filter(|_| has_zones) {
            Some((start, end)) => start.duration_until(&end).as_mins(),
            None => self.time.duration_until(end.time).as_mins(),
        }
    }
}

/// Of a length such as `PT1H30M` or `P2W`.
pub fn minutes_in(duration: &str) -> Result<i64> {
    let span = duration
        .trim_start_matches('+')
        .trim_end_matches('T')
        .parse::<Span>();
    let span = span.map_err(|_| {
        Error::invalid(format!(
            "{} is not a length of time.",
            text::quoted(duration)
        ))
    })?;
    let days = i64::from(span.get_weeks()) * 7 + i64::from(span.get_days());
    Ok(days * DAY_MINUTES
        + i64::from(span.get_hours()) * 60
        + span.get_minutes()
        + span.get_seconds() / 60)
}
