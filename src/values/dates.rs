//! Days as people give and hear them.

use jiff::{ToSpan, civil::Date};

use super::{Error, Result, text};

/// Far enough for any household, and well inside what date arithmetic can do without overflow.
const YEARS: std::ops::RangeInclusive<i16> = 1900..=2999;

pub fn plus_days(date: Date, days: i64) -> Date {
    date.saturating_add(days.clamp(-1_000_000, 1_000_000).days())
}

pub fn days_between(from: Date, to: Date) -> i64 {
    from.duration_until(to).as_hours() / 24
}

/// `YYYY-MM-DD`, or a word such as "tomorrow" or "Friday": an assistant may not know the
/// household's date.
pub fn parse(given: &str, today: Date) -> Result<Date> {
    let word = given.trim().to_lowercase();
    let named = match word.as_str() {
        "today" | "tonight" => Some(today),
        "tomorrow" => Some(plus_days(today, 1)),
        "yesterday" => Some(plus_days(today, -1)),
        _ if word.starts_with(|c: char| c.is_ascii_digit()) => None,
        _ => (0..7)
            .map(|n| plus_days(today, n))
            .find(|day| day.strftime("%A").to_string().to_lowercase() == word),
    };
    named
        .or_else(|| Date::strptime("%Y-%m-%d", &word).ok())
        .filter(|date| YEARS.contains(&date.year()))
        .ok_or_else(|| {
            Error::invalid(format!(
                "{} is not a date. Give a real day as year-month-day, such as {today}.",
                text::quoted(given)
            ))
        })
}

/// "today", "tomorrow", "on Friday" or "on March 30".
pub fn spoken(date: Date, today: Date) -> String {
    match days_between(today, date) {
        -1 => "yesterday".into(),
        0 => "today".into(),
        1 => "tomorrow".into(),
        2..=6 => date.strftime("on %A").to_string(),
        _ if date.year() == today.year() => date.strftime("on %B %-d").to_string(),
        _ => date.strftime("on %B %-d, %Y").to_string(),
    }
}

/// Days of the week, as tools name them.
pub const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// "Mondays" for "mon".
pub fn weekday_in_full(short: &str) -> &str {
    const IN_FULL: [&str; 7] = [
        "Mondays",
        "Tuesdays",
        "Wednesdays",
        "Thursdays",
        "Fridays",
        "Saturdays",
        "Sundays",
    ];
    let number = weekday_number(short).ok();
    number
        .and_then(|number| IN_FULL.get(number))
        .unwrap_or(&short)
}

/// The place in [`WEEKDAYS`] of "tue" or "Tuesday".
pub fn weekday_number(given: &str) -> Result<usize> {
    let lower = given.trim().to_lowercase();
    let number = WEEKDAYS.iter().position(|name| lower.starts_with(name));
    number.ok_or_else(|| {
        Error::invalid(format!(
            "{} is not a day. Use mon to sun.",
            super::text::quoted(given)
        ))
    })
}

pub const WEEKDAY_NAMES: [&str; 7] = [
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
    "Sunday",
];

fn is_a_weekday(given: &str) -> bool {
    let given = given.trim();
    WEEKDAY_NAMES
        .iter()
        .any(|name| name.eq_ignore_ascii_case(given))
}

/// The end of a stretch that begins on `first`. "Saturday to Sunday" is one weekend, whichever day it is asked on.
pub fn parse_end(given: &str, first: Date, today: Date) -> Result<Date> {
    parse(given, if is_a_weekday(given) { first } else { today })
}

/// As [`parse`], where "Wednesday" is the one that has been.
pub fn parse_past(given: &str, today: Date) -> Result<Date> {
    parse_end(given, plus_days(today, -7), today)
}

/// Each day from `first` through `last`.
pub fn each_day(first: Date, last: Date) -> impl Iterator<Item = Date> {
    first.series(1.day()).take_while(move |day| *day <= last)
}
