//! What a kilowatt-hour costs, and when.

use jiff::{SignedDuration, Timestamp, ZonedDateTime, civil::Date, tz::TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    home::household::Household,
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Error, Result, dates, limits, speech, times},
};

/// Millionths of the household's currency for each kWh, since tariffs quote five decimal places.
pub type Rate = i64;

const DAY_MINUTES: u16 = 1_440;
/// Enough for a different rate in every hour of both kinds of day in every month.
const PERIODS: usize = 576;
const WEEKS_A_MONTH: f64 = 365.25 / 7.0 / 12.0;
pub const EVERY_DAY: u8 = 0x7F;
pub const EVERY_MONTH: u16 = 0xFFF;

pub fn rate_of(given: f64) -> Result<Rate> {
    if given.abs() > 100_000.0 || given.is_nan() {
        return Err(Error::invalid(format!(
            "{given} is not a price for a kilowatt-hour. Check the figure."
        )));
    }
    Ok((given * 1e6).round() as Rate)
}

pub fn number(rate: Rate) -> f64 {
    rate as f64 / 1e6
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Period {
    pub rate: Rate,
    /// Minutes from the midnight of the day on which it starts. `to` may be on the next day.
    pub from: u16,
    pub to: u16,
    /// Bits from Monday, and from January, for the day on which it starts.
    pub days: u8,
    pub months: u16,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Tariff {
    /// Set for one that was imported.
    pub name: Option<String>,
    /// Outside every period.
    pub rate: Rate,
    pub periods: Vec<Period>,
    /// Parts of the bill that these rates do not cover.
    pub left_out: Vec<String>,
}

/// A time during which the rate stays the same.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub start: Timestamp,
    pub end: Timestamp,
    pub rate: Rate,
}

pub fn clock(minutes: u16) -> String {
    let minutes = if minutes > DAY_MINUTES {
        minutes - DAY_MINUTES
    } else {
        minutes
    };
    format!("{:02}:{:02}", minutes / 60, minutes % 60)
}

impl Period {
    pub fn day_names(&self) -> Vec<&'static str> {
        dates::WEEKDAYS
            .iter()
            .zip(0..)
            .filter(|(_, bit)| self.days >> bit & 1 == 1)
            .map(|(name, _)| *name)
            .collect()
    }

    pub fn month_numbers(&self) -> Vec<u8> {
        (1..=12)
            .filter(|month| self.months >> (month - 1) & 1 == 1)
            .collect()
    }

    pub fn described(&self) -> String {
        let days = match self.days {
            EVERY_DAY => String::new(),
            0x1F => " on weekdays".into(),
            0x60 => " at weekends".into(),
            _ => format!(" on {}", self.day_names().join(" ")),
        };
        let months = self
            .month_numbers()
            .iter()
            .map(u8::to_string)
            .collect::<Vec<_>>()
            .join(" ");
        let months = if self.months == EVERY_MONTH {
            String::new()
        } else {
            format!(" in months {months}")
        };
        format!(
            "{} from {} to {}{days}{months}",
            number(self.rate),
            clock(self.from),
            clock(self.to)
        )
    }

    fn overlaps(&self, other: &Self) -> bool {
        let on_one_day = self.days & other.days != 0
            && self.months & other.months != 0
            && self.from < other.to
            && other.from < self.to;
        // The morning after is the next weekday, in the same month or the next.
        let next_days = self.days << 1 | self.days >> 6;
        let next_months = self.months | self.months << 1 | self.months >> 11;
        on_one_day
            || (next_days & other.days != 0
                && next_months & other.months != 0
                && other.from + DAY_MINUTES < self.to)
    }

    fn on(&self, day: Date, zone: &TimeZone) -> Option<Stretch> {
        let at = |minutes: u16| {
            let time = jiff::civil::DateTime::from(day)
                .checked_add(SignedDuration::from_mins(minutes.into()))
                .ok()?;
            times::in_zone(time, zone).map(|time| time.timestamp())
        };
        let starts = self.days >> day.weekday().to_monday_zero_offset() & 1 == 1
            && self.months >> (day.month() - 1) & 1 == 1;
        starts.then(|| {
            Some(Stretch {
                start: at(self.from)?,
                end: at(self.to)?,
                rate: self.rate,
            })
        })?
    }
}

impl Tariff {
    pub const KEY: &str = "electricity";

    pub fn save(&self, home: &mut Household) -> Result<()> {
        home.did(
            ("set", "set"),
            format!(
                "the tariff to {}",
                self.name.clone().unwrap_or_else(|| format!(
                    "{} a kilowatt-hour with {}",
                    number(self.rate),
                    speech::count(self.periods.len(), "timed period")
                ))
            ),
            "",
        );
        if !self.left_out.is_empty() {
            home.warn(format!(
                "Its costs leave out {}.",
                speech::list(&self.left_out)
            ));
        }
        home.put(Self::KEY, self)
    }

    /// Every stretch from the start of `first` for so many days, with no gaps, and no two in a row at one rate.
    pub fn stretches(&self, first: Date, days: i64, zone: &TimeZone) -> Vec<Stretch> {
        let midnight = |day: i64| {
            times::in_zone(dates::plus_days(first, day).into(), zone)
                .map_or(Timestamp::MAX, |time| time.timestamp())
        };
        let mut timed: Vec<Stretch> = (-1..days)
            .flat_map(|day| {
                self.periods
                    .iter()
                    .filter_map(move |period| period.on(dates::plus_days(first, day), zone))
            })
            .collect();
        timed.sort_by_key(|stretch| stretch.start);
        let mut reached = midnight(0);
        let end = midnight(days);
        let mut all = Vec::<Stretch>::new();
        let edges = timed
            .iter()
            .flat_map(|stretch| [(stretch.start, self.rate), (stretch.end, stretch.rate)]);
        for (until, rate) in edges.chain([(end, self.rate)]) {
            let until = until.min(end);
            match all.last_mut() {
                _ if until <= reached => continue,
                Some(last) if last.rate == rate => last.end = until,
                _ => all.push(Stretch {
                    start: reached,
                    end: until,
                    rate,
                }),
            }
            reached = until;
        }
        all
    }

    /// The stretch that holds `now`, and the next if the rate ever changes.
    pub fn now_and_next(&self, now: &ZonedDateTime) -> (Rate, Option<Stretch>) {
        let mut found = (self.rate, None);
        for days in [2, 9, 370] {
            let mut ahead = self
                .stretches(now.date(), days, now.time_zone())
                .into_iter()
                .filter(|stretch| stretch.end > now.timestamp());
            found = (
                ahead.next().map_or(self.rate, |stretch| stretch.rate),
                ahead.next(),
            );
            if found.1.is_some() {
                break;
            }
        }
        found
    }

    /// At the day's highest rate, where the day has a lower one: the cheaper stretch that follows.
    pub fn after_peak(&self, now: &ZonedDateTime) -> Option<Stretch> {
        let rate = self.now_and_next(now).0;
        let today = self.stretches(now.date(), 1, now.time_zone());
        let is_peak = today.iter().all(|stretch| stretch.rate <= rate)
            && today.iter().any(|stretch| stretch.rate < rate);
        let cheaper = |stretch: &Stretch| stretch.start > now.timestamp() && stretch.rate < rate;
        self.stretches(now.date(), 2, now.time_zone())
            .into_iter()
            .find(cheaper)
            .filter(|_| is_peak)
    }

    /// Hours at `rate` in an average month of this season: a week's, from the middle of this month, times 4.35.
    pub fn hours_a_month(&self, rate: Rate, today: Date) -> f64 {
        let week = self.stretches(
            dates::plus_days(today.first_of_month(), 10),
            7,
            &TimeZone::UTC,
        );
        let seconds: i64 = week
            .iter()
            .filter(|stretch| stretch.rate == rate)
            .map(|stretch| stretch.end.as_second() - stretch.start.as_second())
            .sum();
        seconds as f64 / 3_600.0 * WEEKS_A_MONTH
    }
}

impl Entry for Tariff {
    const KIND: &str = "tariff";
    const DOC: Doc = Doc::House;
    const LIMIT: Limit = Limit::AtMost(1, "tariff");
    const UNDO: Undo = Undo::Whole;

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_any_loss())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        for rate in self
            .periods
            .iter()
            .map(|period| period.rate)
            .chain([self.rate])
        {
            rate_of(number(rate))?;
        }
        for Period { from, to, .. } in &self.periods {
            if *from >= DAY_MINUTES || to <= from || *to > from + DAY_MINUTES {
                return Err(Error::invalid(
                    "A period must end within a day of its start. Correct its times.",
                ));
            }
        }
        limits::at_most(self.periods.len(), PERIODS, "periods in a tariff")?;
        for (place, one) in self.periods.iter().enumerate() {
            if let Some(other) = self
                .periods
                .iter()
                .skip(place + 1)
                .find(|other| one.overlaps(other) || other.overlaps(one))
            {
                return Err(Error::invalid(format!(
                    "Two periods overlap: {}, and {}. End one where the other starts.",
                    one.described(),
                    other.described()
                )));
            }
        }
        entry::check_key(key, Self::KEY)
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.name.clone().unwrap_or_else(|| "electricity".into())
    }

    fn state(&self) -> String {
        self.periods
            .iter()
            .map(Period::described)
            .chain([format!("otherwise {} a kWh", number(self.rate))])
            .collect::<Vec<_>>()
            .join("; ")
    }

    fn view(&self) -> Value {
        let period = |period: &Period| json!({ "rate": number(period.rate), "from": clock(period.from), "to": clock(period.to), "days": period.day_names(), "months": period.month_numbers() });
        json!({ "name": self.name, "rate": number(self.rate), "periods": self.periods.iter().map(period).collect::<Vec<_>>(), "leftOut": self.left_out })
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GivenTariff {
    /// For a kWh, outside the periods
    pub rate: f64,
    pub periods: Option<Vec<GivenPeriod>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GivenPeriod {
    pub rate: f64,
    pub from: String,
    pub to: String,
    /// mon to sun
    pub days: Option<Vec<String>>,
    pub months: Option<Vec<u8>>,
}

impl GivenPeriod {
    fn checked(&self) -> Result<Period> {
        let minutes = |given: &str| {
            times::of_day(given).map(|time| {
                time.hour().unsigned_abs() as u16 * 60 + time.minute().unsigned_abs() as u16
            })
        };
        let from = minutes(&self.from)?;
        let to = minutes(&self.to)?;
        let day = |given: &String| dates::weekday_number(given).map(|bit| 1 << bit);
        let month = |given: &u8| {
            (1..=12)
                .contains(given)
                .then(|| 1 << (given - 1))
                .ok_or_else(|| Error::invalid(format!("{given} is not a month. Use 1 to 12.")))
        };
        let days = self
            .days
            .iter()
            .flatten()
            .try_fold(0, |days, given| day(given).map(|bit: u8| days | bit))?;
        let months = self
            .months
            .iter()
            .flatten()
            .try_fold(0, |months, given| month(given).map(|bit: u16| months | bit))?;
        Ok(Period {
            rate: rate_of(self.rate)?,
            from,
            to: if to <= from { to + DAY_MINUTES } else { to },
            days: if days == 0 { EVERY_DAY } else { days },
            months: if months == 0 { EVERY_MONTH } else { months },
        })
    }
}

impl GivenTariff {
    pub fn checked(&self) -> Result<Tariff> {
        let periods = self
            .periods
            .iter()
            .flatten()
            .map(GivenPeriod::checked)
            .collect::<Result<_>>()?;
        Ok(Tariff {
            rate: rate_of(self.rate)?,
            periods,
            ..Tariff::default()
        })
    }
}
