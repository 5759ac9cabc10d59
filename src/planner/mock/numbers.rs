//! Days and stretches of days, as they are spoken.

use super::wordings::capture;
use crate::home::food::amounts;

pub const DAY: &str = "today|tonight|tomorrow|yesterday|monday|tuesday|wednesday|thursday|friday|saturday|sunday";

/// A first day, in words that the tools take, and a number of days.
#[derive(Debug, PartialEq)]
pub struct Stretch {
    pub from: String,
    pub days: u32,
}

pub fn whole(words: &str) -> Option<u32> {
    match words.to_lowercase().trim_start_matches("a ").trim_end_matches(" of") {
        "couple" => Some(2),
        "few" => Some(3),
        "fourteen" => Some(14),
        number => amounts::number(number)?.0.whole()?.try_into().ok(),
    }
}

pub fn day(text: &str) -> Option<String> {
    capture(&format!(r"\b({DAY})"), text).map(|[day]| day.to_lowercase())
}

pub fn stretch(text: &str, usual_days: u32) -> Stretch {
    let starting = capture(&format!(r"(?:starting|from|beginning)(?: on| from)? ({DAY})"), text).map(|[day]| day.to_lowercase());
    let counted = capture(
        r"\b(couple of|few|\d+|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fourteen) (?:more )?(night|day|dinner|evening|meal|supper|week)s?\b",
        text,
    );
    let days = match counted.and_then(|[number, noun]| Some(whole(&number)?.saturating_mul(if noun == "week" { 7 } else { 1 }))) {
        Some(days) => days,
        None if capture::<0>("fortnight", text).is_some() => 14,
        None if capture::<0>(r"\bweek\b", text).is_some() => 7,
        None if capture::<0>("(?:tonight|today).* and tomorrow", text).is_some() => 2,
        None => match day(text).filter(|_| starting.is_none()) {
            Some(from) => return Stretch { from, days: 1 },
            None => usual_days,
        },
    };
    Stretch { from: starting.unwrap_or_else(|| "today".into()), days }
}
