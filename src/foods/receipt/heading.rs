//! What a receipt says of the trip itself: the shop and the day.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::Regex;

use crate::values::dates;

const NOT_A_SHOP: [&str; 13] = [
    "hi",
    "hello",
    "dear",
    "thank",
    "thanks",
    "your",
    "order",
    "receipt",
    "tax",
    "fwd",
    "re",
    "substitutions",
    "items",
];

pub fn store_named(line: &str) -> Option<String> {
    let name = line.trim_matches(|c: char| !c.is_alphanumeric());
    let name = name
        .trim_start_matches("Welcome to ")
        .trim_start_matches("WELCOME TO ");
    let first = name
        .split([' ', ':'])
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let is_a_name = !NOT_A_SHOP.contains(&first.as_str())
        && name.len() <= 40
        && !name.contains(|c: char| c.is_ascii_digit());
    is_a_name.then(|| name.to_owned())
}

/// The day of the trip, or of the delivery, within the year up to `today`.
pub fn date_in(pasted: &str, today: Date) -> Option<Date> {
    let lower = pasted.to_lowercase();
    let is_day_first = lower.contains(['£', '€']) || lower.contains("gst");
    let delivered = lower
        .split_once("delivered")
        .and_then(|(_, rest)| first_date(rest.lines().next()?, is_day_first, today));
    delivered.or_else(|| first_date(&lower, is_day_first, today))
}

/// Where the money does not tell how to read "03/09/2027", the latest reading counts.
fn first_date(lower: &str, is_day_first: bool, today: Date) -> Option<Date> {
    static DATE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{2,4}|[0-9]{1,2}(?:st|nd|rd|th)? ?[a-z]{3,9} ?[0-9]{4}|[a-z]{3,9} [0-9]{1,2}(?:st|nd|rd|th)?, [0-9]{4}").ok()
    });
    static ORDINAL: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"([0-9])(?:st|nd|rd|th)").ok());
    const FORMATS: [&str; 9] = [
        "%Y/%m/%d", "%d/%m/%Y", "%d/%m/%y", "%d%b%Y", "%d%B%Y", "%b%d,%Y", "%B%d,%Y", "%m/%d/%Y",
        "%m/%d/%y",
    ];
    let within_a_year = dates::plus_days(today, -366)..=today;
    DATE.as_ref()?.find_iter(lower).find_map(|found| {
        let written = ORDINAL
            .as_ref()?
            .replace(found.as_str(), "$1")
            .replace(['-', '.'], "/")
            .replace(' ', "");
        let readings = FORMATS
            .iter()
            .filter_map(|format| Date::strptime(format, &written).ok());
        let mut readings = readings.filter(|date| within_a_year.contains(date));
        if is_day_first {
            readings.next()
        } else {
            readings.max()
        }
    })
}
