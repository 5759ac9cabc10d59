//! Any repeat rule in plain words: "every other Tuesday", "on the last Friday of every month".

use jiff::civil::Date;

use super::{dates, repeat::Repeat, speech};

fn and(items: &[String]) -> String {
    speech::some(items, usize::MAX)
}

/// "1st", "22nd".
pub fn ordinal(number: i64) -> String {
    let ending = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}

/// A place that is counted from the start, or from the end if it is negative.
pub fn place(number: i64) -> String {
    match number {
        1 => "first".into(),
        2 => "second".into(),
        3 => "third".into(),
        4 => "fourth".into(),
        5 => "fifth".into(),
        -1 => "last".into(),
        ..-1 => format!("{} to last", place(-number)),
        _ => ordinal(number),
    }
}

/// "Tuesday" of `TU`, and "last Friday" of `-1FR`.
fn weekday(code: &str) -> String {
    let (number, letters) = code
        .split_at_checked(code.len().saturating_sub(2))
        .unwrap_or_default();
    let mut names = dates::WEEKDAY_NAMES.into_iter();
    let name = names.find(|name| name.to_uppercase().starts_with(letters));
    let name = name.unwrap_or(letters);
    match number.parse() {
        Ok(number) => format!("{} {name}", place(number)),
        Err(_) => name.to_owned(),
    }
}

fn month_name(number: i64) -> Option<String> {
    let first = Date::new(2000, number.try_into().ok()?, 1).ok()?;
    Some(first.strftime("%B").to_string())
}

impl Repeat {
    pub fn spoken(&self) -> String {
        if self.part("FREQ=").is_none() {
            return match self.rule.as_str() {
                "weekdays" => "on weekdays".into(),
                word => word.into(),
            };
        }
        let mut phrases = vec![self.days_in_words()];
        phrases.extend(self.times_in_words());
        phrases.extend(
            self.until()
                .map(|last| last.strftime("until %B %-d, %Y").to_string()),
        );
        match self.part("COUNT=") {
            Some("1") => phrases.join(" ") + ", once",
            Some(count) => format!("{}, {count} times", phrases.join(" ")),
            None => phrases.join(" "),
        }
    }

    pub fn numbers(&self, name: &str) -> Vec<i64> {
        let list = self.part(name).unwrap_or_default().split(',');
        list.filter_map(|number| number.parse().ok()).collect()
    }

    pub fn weekday_codes(&self) -> Vec<&str> {
        let list = self.part("BYDAY=").unwrap_or_default().split(',');
        list.filter(|code| !code.is_empty()).collect()
    }

    fn unit(&self) -> &'static str {
        match self.part("FREQ=") {
            Some("YEARLY") => "year",
            Some("MONTHLY") => "month",
            Some("WEEKLY") => "week",
            Some("DAILY") => "day",
            Some("HOURLY") => "hour",
            _ => "minute",
        }
    }

    fn every(&self, unit: &str) -> String {
        match self.interval() {
            1 => format!("every {unit}"),
            2 => format!("every other {unit}"),
            interval => format!("every {interval} {unit}s"),
        }
    }

    fn weekdays_in_words(&self) -> Option<String> {
        let mut codes = self.weekday_codes();
        let names: Vec<String> = codes.iter().map(|code| weekday(code)).collect();
        codes.sort_unstable();
        match codes.as_slice() {
            [] => None,
            ["FR", "MO", "TH", "TU", "WE"] => Some("weekday".into()),
            _ => Some(and(&names)),
        }
    }

    /// The days that it picks within a month or a year: "the last weekday", "the 1st and 15th".
    fn picked_days(&self) -> Option<String> {
        let positions = self.numbers("BYSETPOS=");
        let days = self.numbers("BYMONTHDAY=");
        let day = |number: &i64| match number {
            ..0 => format!("{} day", place(*number)),
            _ => ordinal(*number),
        };
        // The last of the 28th to the 31st is how a rule says "the 31st, or the month's end".
        if let ([-1], [28, .., latest]) = (positions.as_slice(), days.as_slice()) {
            return Some(format!("the {} or last day", ordinal(*latest)));
        }
        let mut picked: Vec<String> = days.iter().map(day).collect();
        let of_year = self.numbers("BYYEARDAY=").into_iter();
        picked.extend(of_year.map(|number| format!("{} day", place(number))));
        let places: Vec<String> = positions.iter().copied().map(place).collect();
        let is_numbered = self.weekday_codes().iter().any(|code| code.len() > 2);
        Some(match (self.weekdays_in_words(), picked.is_empty()) {
            (None, true) => return None,
            (None, false) if places.is_empty() => format!("the {}", and(&picked)),
            (None, false) => format!("the {} of the {}", and(&places), and(&picked)),
            (Some(weekdays), false) => {
                let dates = speech::choices(&picked);
                format!("any {weekdays} that is the {dates}")
            }
            (Some(weekdays), true) if !places.is_empty() => {
                format!("the {} {}", and(&places), weekdays.replace(" and ", " or "))
            }
            (Some(weekdays), true) if is_numbered => format!("the {weekdays}"),
            (Some(weekdays), true) => format!("each {weekdays}"),
        })
    }

    fn days_in_words(&self) -> String {
        let unit = self.unit();
        let every = self.every(unit);
        let months = self.numbers("BYMONTH=").into_iter();
        let months = and(&months.filter_map(month_name).collect::<Vec<_>>());
        let is_by_weekday_alone =
            self.part("BYSETPOS=").is_none() && self.part("BYMONTHDAY=").is_none();
        let weekdays = self.weekdays_in_words().filter(|_| is_by_weekday_alone);
        let mut words = match (unit, weekdays, self.picked_days()) {
            ("week", Some(days), _) if self.interval() <= 2 => self.every(&days),
            ("day", Some(days), _) if self.interval() == 1 => self.every(&days),
            ("week", Some(days), _) => format!("{every} on {days}"),
            ("year", _, Some(days)) if !months.is_empty() => {
                return format!("on {days} of {months} {every}");
            }
            ("month" | "year", _, Some(days)) => format!("on {days} of {every}"),
            (_, _, Some(days)) => format!("{every} on {days}"),
            (_, _, None) => every,
        };
        if !months.is_empty() {
            words.push_str(&format!(" in {months}"));
        }
        if let Some(weeks) = self.part("BYWEEKNO=") {
            words.push_str(&format!(" in week {}", weeks.replace(',', " and ")));
        }
        words
    }

    fn times_in_words(&self) -> Option<String> {
        let hours = self.numbers("BYHOUR=");
        let mut minutes = self.numbers("BYMINUTE=");
        if hours.is_empty() {
            let minutes: Vec<String> = minutes.iter().map(i64::to_string).collect();
            return (!minutes.is_empty()).then(|| format!("at {} past", and(&minutes)));
        }
        if minutes.is_empty() {
            minutes.push(self.from.minute().into());
        }
        let mut times = Vec::new();
        for hour in hours {
            for minute in &minutes {
                let half = if hour < 12 { "AM" } else { "PM" };
                let hour = (hour + 11) % 12 + 1;
                times.push(match minute {
                    0 => format!("{hour} {half}"),
                    _ => format!("{hour}:{minute:02} {half}"),
                });
            }
        }
        Some(format!("at {}", and(&times)))
    }
}

#[cfg(test)]
mod tests {
    use jiff::{civil::date, tz::TimeZone};

    use super::*;

    #[test]
    fn rules_are_said_as_a_person_would() {
        let cases = "
            weekdays = on weekdays
            FREQ=WEEKLY;INTERVAL=2;BYDAY=TU = every other Tuesday
            FREQ=WEEKLY;BYDAY=TU,TH;UNTIL=20270630 = every Tuesday and Thursday until June 30, 2027
            FREQ=WEEKLY;INTERVAL=3;BYDAY=MO = every 3 weeks on Monday
            FREQ=DAILY;BYDAY=MO,TU,WE,TH,FR = every weekday
            FREQ=MONTHLY;BYDAY=-1FR = on the last Friday of every month
            FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1 = on the last weekday of every month
            FREQ=MONTHLY;BYMONTHDAY=1,15;COUNT=6 = on the 1st and 15th of every month, 6 times
            FREQ=MONTHLY;BYMONTHDAY=28,29,30;BYSETPOS=-1 = on the 30th or last day of every month
            FREQ=YEARLY;BYMONTH=11;BYDAY=4TH = on the fourth Thursday of November every year
            FREQ=DAILY;BYHOUR=8,20 = every day at 8:10 AM and 8:10 PM
            FREQ=HOURLY;INTERVAL=6 = every 6 hours";
        for case in cases.trim().lines() {
            let (rule, words) = case.trim().split_once(" = ").unwrap();
            let from = date(2027, 1, 6).at(9, 10, 0, 0);
            let repeat = Repeat::parse(rule, from, &TimeZone::UTC).unwrap();
            assert_eq!(repeat.spoken(), words);
        }
    }
}
