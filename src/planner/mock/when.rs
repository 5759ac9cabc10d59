//! When something happens: its day, its time and how it repeats.

use jiff::civil::{Date, DateTime, Time};

use super::{
    amounts,
    clause::Clause,
    days::{self, Tense},
};
use crate::values::dates;

const RULE_DAYS: [&str; 7] = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];
/// A part of the day, with the hour that it means by itself.
const PARTS_OF_DAY: [(&str, i8); 5] = [
    ("morning*|breakfast time", 8),
    ("lunchtime|lunch time", 12),
    ("afternoon*", 15),
    ("evening*|tonight", 19),
    ("night|nights|bedtime", 20),
];

/// A time of day, which may not say which half of the day it is in.
#[derive(Clone, Copy)]
pub struct Clock {
    hour: i8,
    minute: i8,
    is_certain: bool,
}

impl Clock {
    pub fn in_half(self, is_afternoon: bool) -> Time {
        let hour = if self.is_certain {
            self.hour
        } else {
            self.hour % 12 + if is_afternoon { 12 } else { 0 }
        };
        Time::new(hour, self.minute, 0, 0).unwrap_or_default()
    }

    /// Nobody means three in the night. Seven or eight could be either, unless the morning is over.
    fn likely(self, morning_is_over: bool) -> Option<Time> {
        match self.hour {
            _ if self.is_certain || morning_is_over => Some(self.in_half(true)),
            1..=6 | 12 => Some(self.in_half(true)),
            7 | 8 => None,
            _ => Some(self.in_half(false)),
        }
    }
}

#[derive(Default)]
pub struct When {
    pub day: Option<Date>,
    pub clock: Option<Clock>,
    /// False for "tonight" or "in the morning" alone.
    pub has_an_hour: bool,
    pub end: Option<Clock>,
    /// From now.
    pub minutes: Option<i64>,
    pub repeat: Option<String>,
    /// It speaks of a day that could not be read.
    pub is_unreadable: bool,
    /// More is said of when than was read, as in "Thursday and Friday". What was read would be wrong by itself.
    pub is_partly_read: bool,
}

impl When {
    /// `None` if there is no time, or it could be in either half of the day.
    pub fn start(&self, now: DateTime) -> Option<DateTime> {
        let clock = self.clock?;
        let is_today = self.day.is_none_or(|day| day == now.date()) && self.repeat.is_none();
        let morning_is_over =
            is_today && clock.in_half(false) <= now.time() && now.time() < clock.in_half(true);
        let start = self
            .day
            .unwrap_or(now.date())
            .to_datetime(clock.likely(morning_is_over)?);
        let is_past = start <= now && self.day.is_none();
        Some(if is_past {
            dates::plus_days(start.date(), 1).to_datetime(start.time())
        } else {
            start
        })
    }

    pub fn end_after(&self, start: DateTime) -> Option<Time> {
        let end = self.end?;
        Some(
            Some(end.in_half(false))
                .filter(|end| *end > start.time())
                .unwrap_or(end.in_half(true)),
        )
    }
}

/// "6", "6:30", "6.30pm", "18:30": the hour, the minute and any "am" or "pm".
fn figures(word: &str) -> Option<(i8, Option<i8>, &str)> {
    let digits = word.trim_end_matches(['a', 'p', 'm', '.']);
    let half = word.get(digits.len()..)?;
    let (hour, minute) = digits
        .split_once([':', '.'])
        .map_or((digits, None), |(hour, minute)| (hour, Some(minute)));
    let minute = minute
        .map(|minute| minute.parse().ok().filter(|_| minute.len() == 2))
        .map_or(Some(None), |minute| minute.map(Some))?;
    Some((hour.parse().ok()?, minute, half))
        .filter(|_| matches!(half, "" | "am" | "pm") && hour.len() <= 2)
}

/// The time here, how many words it takes, and whether it could be nothing but a time.
fn clock_at(clause: &Clause, at: usize) -> Option<(Clock, usize, bool)> {
    if let Some(hour) = [("noon|midday", 12), ("midnight", 0)]
        .into_iter()
        .find(|(names, _)| clause.is_at(at, names))
    {
        return Some((
            Clock {
                hour: hour.1,
                minute: 0,
                is_certain: true,
            },
            1,
            true,
        ));
    }
    let offsets = [
        ("half past", 30),
        ("quarter past|a quarter past", 15),
        ("quarter to|a quarter to", -15),
    ];
    let (offset, mut length) = offsets
        .into_iter()
        .find_map(|(words, minutes)| Some((minutes, clause.length_at(at, words)?)))
        .unwrap_or((0, 0));
    let word = clause.word(at + length);
    let spelt = || {
        amounts::small_at(clause, at + length)
            .filter(|(_, words)| *words == 1)
            .and_then(|(hour, _)| Some((hour.try_into().ok()?, None, "")))
    };
    let (mut hour, mut minute, mut half) = figures(word).or_else(spelt)?;
    let is_24_hour = hour > 12 || word.starts_with('0');
    length += 1;
    if let Some((spelt, words)) = amounts::small_at(clause, at + length)
        .filter(|(spelt, _)| minute.is_none() && (10..60).contains(spelt))
    {
        minute = spelt.try_into().ok();
        length += words;
    }
    let is_on_the_hour = clause.is_at(at + length, "o'clock|oclock");
    length += usize::from(is_on_the_hour);
    if clause.is_at(at + length, "am|pm") {
        half = clause.word(at + length);
        length += 1;
    }
    let is_plainly_a_time = !half.is_empty() || word.contains(':') || is_on_the_hour || offset != 0;
    if !half.is_empty() && hour <= 12 {
        hour = hour % 12 + if half == "pm" { 12 } else { 0 };
    }
    let minutes =
        (i16::from(hour) * 60 + i16::from(minute.unwrap_or(0)) + offset).rem_euclid(24 * 60);
    let clock = Clock {
        hour: (minutes / 60).try_into().ok()?,
        minute: (minutes % 60).try_into().ok()?,
        is_certain: is_24_hour || !half.is_empty(),
    };
    ((0..24).contains(&hour) && (0..60).contains(&minute.unwrap_or(0))).then_some((
        clock,
        length,
        is_plainly_a_time,
    ))
}

/// A start, and an end if one follows.
fn take_clocks(clause: &mut Clause) -> (Option<Clock>, Option<Clock>) {
    let at_place = |at: usize| {
        let (start, length, is_plain) = clock_at(clause, at)?;
        let end = clock_at(clause, at + length + 1).filter(|_| {
            clause.is_at(at + length, "to|until|till")
                || (clause.word(at + length) == "and" && clause.has("between"))
        });
        let follows = |words| at > 0 && clause.is_at(at - 1, words);
        let is_a_count = clause.is_at(at + length, "percent|degree*|minute*|hour*|people|dollar*");
        let is_moved_to = follows("to|for")
            && clause.has("^move|^push|^reschedule|^change")
            && at + length >= clause.len();
        let is_time = is_plain
            || follows("at|by|around")
            || is_moved_to
            || end.is_some_and(|(.., is_plain)| is_plain || follows("from|between"));
        (is_time && !is_a_count).then(|| {
            (
                start,
                end.map(|(end, ..)| end),
                at..at + length + end.map_or(0, |(_, more, _)| more + 1),
            )
        })
    };
    let Some((mut start, end, place)) = (0..clause.len()).find_map(at_place) else {
        return (None, None);
    };
    clause.take_with(place, "at|by|around|from|between|for|to");
    // "4 to 5pm" starts in the afternoon too.
    if let Some(end) = end.filter(|end| end.is_certain && !start.is_certain) {
        let is_afternoon = start.in_half(true) < end.in_half(true);
        start = Clock {
            hour: start.in_half(is_afternoon).hour(),
            is_certain: true,
            ..start
        };
    }
    (Some(start), end)
}

/// "In ten minutes", "in half an hour". `before` has the words that may lead up to it, if one must.
pub fn take_minutes(clause: &mut Clause, before: &str) -> Option<i64> {
    let at_place = |at: usize| {
        let start = at
            + if before.is_empty() {
                0
            } else {
                clause.length_at(at, before)?
            };
        if let Some(length) = clause.length_at(start, "half an hour|a half hour") {
            return Some((30, at..start + length));
        }
        let (count, length) = amounts::count_at(clause, start)?;
        let unit = start + length + usize::from(clause.is_at(start + length, "more|extra"));
        let (_, each) = [("minute*|min|mins", 1), ("hour*", 60)]
            .into_iter()
            .find(|(names, _)| clause.is_at(unit, names))?;
        let half = clause
            .length_at(unit + 1, "and a half")
            .filter(|_| each == 60);
        Some((
            count * each + half.map_or(0, |_| 30),
            at..unit + 1 + half.unwrap_or(0),
        ))
    };
    let (minutes, place) = (0..clause.len()).find_map(at_place)?;
    clause.take_range(place);
    Some(minutes)
}

/// "The last Friday of every month".
fn take_monthly_weekday(clause: &mut Clause, today: Date) -> Option<(String, Option<Date>)> {
    let (at, (nth, weekday)) =
        (0..clause.len()).find_map(|at| Some((at, days::week_of_month_at(clause, at)?)))?;
    let follows_every = at > 0 && clause.is_at(at - 1, "every|each");
    if !clause.is_at(at + 3, "every month|each month") && !follows_every {
        return None;
    }
    let first = days::take_day(clause, today, Tense::Coming)?;
    clause.take("every|each");
    let rule = format!("FREQ=MONTHLY;BYDAY={nth}{}", RULE_DAYS.get(weekday)?);
    Some((rule, Some(first)))
}

/// Ends a rule on the day of "until Friday", if the clause has one.
fn take_last_day(clause: &mut Clause, rule: String, today: Date) -> String {
    let Some(until) = clause.find("until|till|through") else {
        return rule;
    };
    let mut after = clause.clone();
    after.take_range(0..until.end);
    let last = days::take_day(&mut after, today, Tense::Coming);
    let Some(last) = last.filter(|_| after.word(until.end).is_empty()) else {
        return rule;
    };
    let end = (until.end..clause.len()).find(|at| !after.word(*at).is_empty());
    clause.take_range(until.start..end.unwrap_or(clause.len()));
    let rule = match rule.as_str() {
        "weekdays" => "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR".to_owned(),
        word if !word.contains('=') => format!("FREQ={}", word.to_uppercase()),
        _ => rule,
    };
    format!("{rule};UNTIL={}", last.strftime("%Y%m%d"))
}

/// Whether talk of time goes on right beside the words that have been read.
fn goes_on(before: &Clause, clause: &Clause) -> bool {
    let was_read = |at: usize| clause.word(at).is_empty() && !before.word(at).is_empty();
    let is_a_time = |at: usize| {
        let at = at + clause.length_at(at, "on|at|again at").unwrap_or(0);
        days::weekday_at(clause, at).is_some()
            || clause.is_at(at, "tomorrow|tonight")
            || clock_at(clause, at).is_some_and(|(.., is_plain)| is_plain)
    };
    let follows = |at: usize| {
        let another = clause
            .length_at(at, ", and|and|or|,|to|through|until|till")
            .is_some_and(|length| is_a_time(at + length));
        another
            || clause.is_at(
                at,
                "after next|after that|before last|except|apart from|but not|other than|week$",
            )
    };
    let leads = |at: usize| {
        clause.is_at(
            at,
            "except|but not|apart from|other than|first|second|third|fourth|last",
        ) && days::weekday_at(before, at + 1).is_some()
    };
    (0..clause.len()).any(|at| (was_read(at) && follows(at + 1)) || (was_read(at + 1) && leads(at)))
}

/// The rule, and the first day of it if it names weekdays.
fn take_repeat(clause: &mut Clause, today: Date) -> Option<(String, Option<Date>)> {
    if let Some(found) = take_monthly_weekday(clause, today) {
        return Some(found);
    }
    let simple = [
        ("hourly|every hour", "FREQ=HOURLY"),
        ("daily|every day|each day|everyday|nightly", "daily"),
        ("every weekday|on weekdays|weekdays", "weekdays"),
        ("weekly|every week|each week", "weekly"),
        (
            "monthly|of every month|of each month|every month|each month",
            "monthly",
        ),
        ("yearly|annually|every year|each year", "yearly"),
        ("fortnightly|every fortnight", "FREQ=WEEKLY;INTERVAL=2"),
    ];
    if let Some((_, rule)) = simple.into_iter().find(|(words, _)| clause.take(words)) {
        return Some((rule.to_owned(), None));
    }
    let is_plural_weekday = |at: &usize| {
        days::weekday_at(clause, *at).is_some() && clause.text_of(*at..at + 1).ends_with("days")
    };
    let start = clause
        .find("every|each")
        .or_else(|| (0..clause.len()).find(is_plural_weekday).map(|at| at..at))?;
    let other = clause.is_at(start.end, "other|second").then_some((2, 1));
    let (interval, length) = other
        .or_else(|| amounts::count_at(clause, start.end))
        .unwrap_or((1, 0));
    let mut end = start.end + length;
    let mut weekdays = Vec::new();
    while let Some(weekday) = days::weekday_at(clause, end) {
        weekdays.push(weekday);
        let joined = clause
            .length_at(end + 1, ", and|and|,")
            .filter(|length| days::weekday_at(clause, end + 1 + length).is_some());
        end += 1 + joined.unwrap_or(0);
    }
    let units = [
        ("day|days|morning|evening|night|afternoon", "DAILY"),
        ("hours", "HOURLY"),
        ("week|weeks", "WEEKLY"),
        ("month|months", "MONTHLY"),
        ("year|years", "YEARLY"),
    ];
    let unit = units
        .into_iter()
        .find(|(words, _)| weekdays.is_empty() && clause.is_at(end, words));
    let codes: Vec<&str> = weekdays
        .iter()
        .filter_map(|weekday| RULE_DAYS.get(*weekday).copied())
        .collect();
    let rule = match (unit, codes.as_slice(), interval) {
        (None, [], _) => return None,
        (None, [_], 1) => "weekly".to_owned(),
        (None, ..) => format!("FREQ=WEEKLY;INTERVAL={interval};BYDAY={}", codes.join(",")),
        (Some((_, frequency)), _, 1) => frequency.to_lowercase(),
        (Some((_, frequency)), ..) => format!("FREQ={frequency};INTERVAL={interval}"),
    };
    clause.take_with(start.start..end + usize::from(unit.is_some()), "on");
    let is_one_of_them = |day: &Date| {
        weekdays.contains(&usize::from(
            day.weekday().to_monday_zero_offset().unsigned_abs(),
        ))
    };
    Some((
        rule,
        (0..7)
            .map(|days| dates::plus_days(today, days))
            .find(is_one_of_them),
    ))
}

/// The hour of "in the morning" or "Friday night". In "taco night" the word is part of a name.
fn part_of_day(clause: &Clause) -> Option<(i8, usize)> {
    let at_place = |at: usize| {
        let (_, hour) = PARTS_OF_DAY
            .into_iter()
            .find(|(names, _)| clause.is_at(at, names))?;
        let before = at.checked_sub(1);
        let is_placed = before.is_none_or(|before| {
            clause.is_at(before, "the|this|at|tomorrow|every|each|:")
                || days::weekday_at(clause, before).is_some()
        });
        (is_placed || clause.word(at) == "tonight").then_some((hour, at))
    };
    (0..clause.len()).find_map(at_place)
}

pub fn take(clause: &mut Clause, now: DateTime) -> When {
    let untouched = clause.clone();
    let part = part_of_day(clause);
    let minutes = take_minutes(clause, "in");
    let (repeat, first_day) = take_repeat(clause, now.date()).unzip();
    let repeat = repeat.map(|rule| take_last_day(clause, rule, now.date()));
    let said_weekday = (0..clause.len()).any(|at| days::weekday_at(clause, at).is_some());
    let mut day = days::take_day(clause, now.date(), Tense::Coming).or(first_day.flatten());
    let (mut clock, end) = take_clocks(clause);
    let has_an_hour = clock.is_some();
    let later_half = clause
        .find("am$|pm$")
        .filter(|_| clock.is_some())
        .map(|place| {
            (
                if clause.word(place.start) == "am" {
                    8
                } else {
                    19
                },
                place.start,
            )
        });
    if let Some((hour, at)) = part.or(later_half) {
        clause.take_with(at..at + 1, "in|the|at");
        let said = clock.unwrap_or(Clock {
            hour,
            minute: 0,
            is_certain: true,
        });
        // "Twelve tonight" is the start of tomorrow.
        let is_midnight = hour >= 19 && (said.hour == 0 || (said.hour == 12 && !said.is_certain));
        if is_midnight && repeat.is_none() {
            day = day.map(|day| dates::plus_days(day, 1));
        }
        clock = Some(Clock {
            hour: said.in_half(hour >= 12 && !is_midnight).hour(),
            is_certain: true,
            ..said
        });
    }
    let mut when = When {
        day,
        clock,
        has_an_hour,
        end,
        minutes,
        repeat,
        is_unreadable: false,
        is_partly_read: goes_on(&untouched, clause),
    };
    // "Tuesday at nine", said on Tuesday evening, is next week's.
    if (said_weekday || first_day.flatten().is_some())
        && day == Some(now.date())
        && when.start(now).is_some_and(|start| start <= now)
    {
        when.day = day.map(|day| dates::plus_days(day, 7));
    }
    when.is_unreadable = day.is_none() && minutes.is_none() && days::has_unread_day(clause);
    when
}
