//! Days and stretches of days, as they are spoken.

use jiff::civil::Date;

use super::wordings::{capture, says};
use crate::{foods::amounts, values::dates};

pub const DAY: &str = "today|tonight|(?:the )?day after tomorrow|tomorrow|yesterday|last night|(?:mon|tues|wednes|thurs|fri|satur|sun)day";
const NUMBER: &str = r"couple of|few|\d+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen";
/// Any talk of time. If a clause has some that [`stretch`] cannot read, guessing would plan the
/// wrong days.
const TIME: &str = r"\b(?:weekends?|weeks?|months?|years?|days|nights|until|till|through|christmas|holidays?|\d+(?:st|nd|rd|th))\b";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub from: Date,
    pub days: i64,
}

pub fn whole(words: &str) -> Option<i64> {
    match words.to_lowercase().as_str() {
        "a" | "an" => Some(1),
        "couple of" => Some(2),
        "few" => Some(3),
        "thirteen" => Some(13),
        "fourteen" => Some(14),
        number => amounts::number(number)?.0.whole(),
    }
}

/// The first day that the text names.
pub fn day(text: &str, today: Date) -> Option<Date> {
    let [day] = capture(&format!(r"\b({DAY})"), text)?;
    match day.to_lowercase().as_str() {
        "last night" => Some(dates::plus_days(today, -1)),
        day if day.contains("after") => Some(dates::plus_days(today, 2)),
        day => dates::parse(day, today).ok(),
    }
}

/// `None` if the text speaks of time in a way that is not understood. With no talk of time,
/// `usual_days` from today.
pub fn stretch(text: &str, today: Date, usual_days: i64) -> Option<Stretch> {
    let between = |from: Date, last: Date| {
        Some(Stretch {
            from,
            days: dates::days_between(from, last) + 1,
        })
        .filter(|stretch| stretch.days > 0)
    };
    let named = |pattern: &str| {
        capture(&pattern.replace("DAY", DAY), text).and_then(|[words]| day(&words, today))
    };
    let start = named("(?:starting|from|beginning)(?: on| from)? (DAY)");
    let sunday = dates::parse("sunday", today).ok()?;
    let from = start.unwrap_or(today);
    if let Some([number, noun]) = capture(
        &format!(r"\b({NUMBER}) (?:more )?(night|day|dinner|evening|meal|supper|week)s?\b"),
        text,
    ) {
        return Some(Stretch {
            from,
            days: whole(&number)?.saturating_mul(if noun == "week" { 7 } else { 1 }),
        });
    } else if let Some([first, last]) = capture(
        &format!(r"({DAY})(?:'s)?(?: night)? (?:and|to|through|until|till) ({DAY})"),
        text,
    ) {
        let first = day(&first, today)?;
        let is_pair = says(&format!("(?:{DAY})(?:'s)?(?: night)? and "), text);
        let last = day(&last, today).map(|last| {
            if last < first {
                dates::plus_days(last, 7)
            } else {
                last
            }
        })?;
        return between(first, last).filter(|stretch| !is_pair || stretch.days == 2);
    } else if let Some(last) = named("(?:through|until|till|up to) (DAY)") {
        return between(from, last);
    }
    match text {
        _ if says(r"next weekend", text) => None,
        _ if says(r"\bweekend\b", text) => between(dates::plus_days(sunday, -1).max(today), sunday),
        _ if says(r"rest of (?:the|this) week", text) => between(today, sunday),
        _ if says(r"\bnext week\b", text) && !says("the next week", text) => Some(Stretch {
            from: dates::plus_days(sunday, 1),
            days: 7,
        }),
        _ if says(r"\bweek\b", text) => Some(Stretch { from, days: 7 }),
        _ if says("fortnight", text) => Some(Stretch { from, days: 14 }),
        _ if says(TIME, text) => None,
        _ => Some(day(text, today).filter(|_| start.is_none()).map_or(
            Stretch {
                from,
                days: usual_days,
            },
            |from| Stretch { from, days: 1 },
        )),
    }
}
