//! Days, and stretches of days, as they are spoken.

use std::ops::Range;

use jiff::{
    ToSpan,
    civil::{Date, Weekday},
};

use super::{amounts, clause::Clause};
use crate::values::dates;

const WEEKDAYS: [&str; 7] = [
    "monday|mondays",
    "tuesday|tuesdays|tues",
    "wednesday|wednesdays|weds",
    "thursday|thursdays|thurs",
    "friday|fridays|fri",
    "saturday|saturdays",
    "sunday|sundays",
];
const MONTHS: [&str; 12] = [
    "january|jan",
    "february|feb",
    "march|mar",
    "april|apr",
    "may",
    "june|jun",
    "july|jul",
    "august|aug",
    "september|sep|sept",
    "october|oct",
    "november|nov",
    "december|dec",
];
/// Talk of time that is left when every day has been read. Guessing at it would choose the wrong day.
const UNREAD: &str = "next|last week|last month|this week|this month|weekend|weeks|months|fortnight|christmas|xmas|easter|thanksgiving|halloween|new year*|payday|someday|sometime|\
    january|february|in march|april|in may|june|july|august|september|october|november|december|end of|start of|beginning of|day before|day after|days before|days after|in spring|in summer|other day|last day|first day";

#[derive(Clone, Copy, PartialEq)]
pub enum Tense {
    Coming,
    Past,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub from: Date,
    pub days: i64,
}

/// From 0 for Monday.
pub fn weekday_at(clause: &Clause, at: usize) -> Option<usize> {
    WEEKDAYS.iter().position(|names| clause.is_at(at, names))
}

/// From 1 for January.
pub fn month_at(clause: &Clause, at: usize) -> Option<i8> {
    i8::try_from(MONTHS.iter().position(|names| clause.is_at(at, names))? + 1).ok()
}

/// "Second Tuesday of": which one, with -1 for the last, and the weekday.
pub fn week_of_month_at(clause: &Clause, at: usize) -> Option<(i8, usize)> {
    let nth = match amounts::ordinal_at(clause, at) {
        Some((nth @ 1..=5, 1)) => nth.try_into().ok()?,
        _ => (clause.word(at) == "last").then_some(-1)?,
    };
    Some((nth, weekday_at(clause, at + 1)?)).filter(|_| clause.is_at(at + 2, "of|in"))
}

fn monday_of(day: Date) -> Date {
    dates::plus_days(day, -i64::from(day.weekday().to_monday_zero_offset()))
}

struct Reader<'a> {
    clause: &'a Clause,
    today: Date,
    tense: Tense,
}

/// A day, and how many words name it.
type Found = Option<(Date, usize)>;

impl Reader<'_> {
    /// Of these, the first that is still to come, or the last that has been.
    fn nearest(&self, days: impl Iterator<Item = Date>) -> Option<Date> {
        match self.tense {
            Tense::Coming => days.filter(|day| *day >= self.today).min(),
            Tense::Past => days.filter(|day| *day <= self.today).max(),
        }
    }

    fn named(&self, at: usize) -> Found {
        let names = [
            ("day after tomorrow", 2),
            ("day before yesterday", -2),
            ("tomorrow", 1),
            ("yesterday|last night", -1),
            ("today|tonight|this morning|this afternoon|this evening", 0),
        ];
        let found = names.into_iter().find_map(|(names, days)| {
            Some((
                dates::plus_days(self.today, days),
                self.clause.length_at(at, names)?,
            ))
        });
        found.or_else(|| {
            Some((
                self.today.last_of_month(),
                self.clause
                    .length_at(at, "end of the month|end of this month")?,
            ))
        })
    }

    fn by_weekday(&self, at: usize) -> Found {
        let before = self
            .clause
            .length_at(
                at,
                "next week on|next week|next|last|this coming|this|coming",
            )
            .unwrap_or(0);
        let weekday = weekday_at(self.clause, at + before)?;
        let after = self
            .clause
            .length_at(at + before + 1, "next week|of next week")
            .unwrap_or(0);
        let in_week =
            |weeks: i64| dates::plus_days(monday_of(self.today), weeks * 7 + weekday as i64);
        let day = match self.clause.word(at) {
            "last" => [in_week(0), in_week(-1)]
                .into_iter()
                .find(|day| *day < self.today)?,
            word if word == "next" || after > 0 => in_week(1),
            _ => self.nearest((-1..=1).map(in_week))?,
        };
        let length = before + 1 + after;
        // In "Thursday the 14th" the number decides, and the two must agree.
        let next = at
            + length
            + self
                .clause
                .length_at(at + length, ", the|the|,")
                .unwrap_or(0);
        match self.by_month(next).or_else(|| self.by_ordinal(next)) {
            Some((date, more)) => {
                (date.weekday() == day.weekday()).then_some((date, next + more - at))
            }
            None => Some((day, length)),
        }
    }

    /// "The first Monday of April", "the last Friday of the month".
    fn by_week_of_month(&self, at: usize) -> Found {
        let (nth, weekday) = week_of_month_at(self.clause, at)?;
        let weekday = Weekday::from_monday_zero_offset(weekday.try_into().ok()?).ok()?;
        let in_month = |months: i64| {
            let month = self
                .today
                .first_of_month()
                .checked_add(months.months())
                .ok()?;
            month.nth_weekday_of_month(nth, weekday).ok()
        };
        let (day, length) = match (self.clause.word(at + 3), month_at(self.clause, at + 3)) {
            (_, Some(month)) => (
                self.nearest(
                    (-12..=12)
                        .filter_map(in_month)
                        .filter(|day| day.month() == month),
                )?,
                4,
            ),
            ("next", _) => (in_month(1)?, 5),
            _ => (self.nearest((-1..=1).filter_map(in_month))?, 5),
        };
        (length == 4 || self.clause.word(at + 4) == "month").then_some((day, length))
    }

    fn day_number(&self, at: usize) -> Option<(i8, usize)> {
        let plain =
            || amounts::number_at(self.clause, at).map(|(number, length)| (number as i64, length));
        let (number, length) = amounts::ordinal_at(self.clause, at).or_else(plain)?;
        Some((number.try_into().ok()?, length))
    }

    /// "March 15", "15th of March", "March the 15th, 2027".
    fn by_month(&self, at: usize) -> Found {
        let skip = |at: usize, words| at + self.clause.length_at(at, words).unwrap_or(0);
        let (month, day, end) = match month_at(self.clause, at) {
            Some(month) => {
                let start = skip(at + 1, "the");
                let (day, length) = self.day_number(start)?;
                (month, day, start + length)
            }
            None => {
                let (day, length) = self.day_number(at)?;
                let start = skip(at + length, "of");
                (month_at(self.clause, start)?, day, start + 1)
            }
        };
        let year_at = skip(end, ",");
        match self
            .clause
            .word(year_at)
            .parse()
            .ok()
            .filter(|year| (1970..2100).contains(year))
        {
            Some(year) => Some((Date::new(year, month, day).ok()?, year_at + 1 - at)),
            None => Some((self.in_nearest_year(month, day)?, end - at)),
        }
    }

    fn in_nearest_year(&self, month: i8, day: i8) -> Option<Date> {
        self.nearest(
            (-4..=4).filter_map(|years| Date::new(self.today.year() + years, month, day).ok()),
        )
    }

    /// "The 1st", but not "the 1st floor".
    fn by_ordinal(&self, at: usize) -> Found {
        let (number, length) = amounts::ordinal_at(self.clause, at)?;
        let in_month = |months: i64| {
            let month = self
                .today
                .first_of_month()
                .checked_add(months.months())
                .ok()?;
            Date::new(month.year(), month.month(), number.try_into().ok()?).ok()
        };
        let after = at + length;
        if let Some(more) = self.clause.length_at(after, "of next month") {
            return Some((in_month(1)?, length + more));
        }
        let more = self
            .clause
            .length_at(after, "of this month|of the month")
            .unwrap_or(0);
        let stands_alone = after + more >= self.clause.len()
            || more > 0
            || self.clause.word(after).is_empty()
            || self.clause.is_at(
                after,
                "at|to|from|,|:|in|on|for|that|about|and|every|of every|of each|please|i|we|is|by",
            );
        let follows_the = at > 0
            && (self.clause.word(at - 1) == "the" || weekday_at(self.clause, at - 1).is_some());
        Some((self.nearest((-2..=2).filter_map(in_month))?, length + more))
            .filter(|_| stands_alone && follows_the)
    }

    /// "2027-03-15" or "3/15". "3/4" is a different day in different countries, so it is not read.
    fn in_figures(&self, at: usize) -> Found {
        let word = self.clause.word(at);
        let parts: Option<Vec<i16>> = word.split('/').map(|part| part.parse().ok()).collect();
        let (first, second, year) = match parts.as_deref() {
            Some([first, second]) => (*first, *second, None),
            Some([first, second, year]) => (
                *first,
                *second,
                Some(if *year < 100 { year + 2000 } else { *year }),
            ),
            _ => return Some((Date::strptime("%Y-%m-%d", word).ok()?, 1)),
        };
        let (month, day) = (
            first.min(second).try_into().ok()?,
            first.max(second).try_into().ok()?,
        );
        let date = year.map_or_else(
            || self.in_nearest_year(month, day),
            |year| Date::new(year, month, day).ok(),
        )?;
        (day > 12 || day == month).then_some((date, 1))
    }

    /// "In two weeks", "3 days ago", "a week from Friday".
    fn counted(&self, at: usize) -> Found {
        let start = at + usize::from(self.clause.word(at) == "in");
        let (count, length) = amounts::count_at(self.clause, start)?;
        let unit = start + length;
        let span = match self.clause.word(unit).trim_end_matches('s') {
            "day" => jiff::Span::new().try_days(count),
            "week" => jiff::Span::new().try_weeks(count),
            "fortnight" => jiff::Span::new().try_weeks(count * 2),
            "month" => jiff::Span::new().try_months(count),
            "year" => jiff::Span::new().try_years(count),
            _ => return None,
        };
        let span = span.ok()?;
        let other_day = || {
            self.named(unit + 2)
                .or_else(|| self.by_weekday(unit + 2))
                .or_else(|| self.by_month(unit + 2))
        };
        let (day, end) = match self.clause.word(unit + 1) {
            "ago" => (self.today.checked_sub(span), unit + 2),
            "from" if self.clause.word(unit + 2) == "now" => {
                (self.today.checked_add(span), unit + 3)
            }
            "from" | "on" | "after" if other_day().is_some() => {
                other_day().map(|(day, more)| (day.checked_add(span), unit + 2 + more))?
            }
            "before" => other_day().map(|(day, more)| (day.checked_sub(span), unit + 2 + more))?,
            _ if start > at => (
                self.today.checked_add(span),
                unit + 1 + usize::from(self.clause.word(unit + 1) == "time"),
            ),
            _ => return None,
        };
        Some((day.ok()?, end - at))
    }

    fn first(&self) -> Option<(Date, Range<usize>)> {
        let readers = [
            Self::counted,
            Self::named,
            Self::by_week_of_month,
            Self::by_weekday,
            Self::by_month,
            Self::by_ordinal,
            Self::in_figures,
        ];
        for at in 0..self.clause.len() {
            if let Some((day, length)) = readers.iter().find_map(|read| read(self, at)) {
                return Some((day, at..at + length));
            }
            // A weekday that was not read disagrees with its date, and neither can be trusted.
            if weekday_at(self.clause, at).is_some() {
                return None;
            }
        }
        None
    }
}

/// Takes the first day that the clause names.
pub fn take_day(clause: &mut Clause, today: Date, tense: Tense) -> Option<Date> {
    let (day, place) = Reader {
        clause,
        today,
        tense,
    }
    .first()?;
    clause.take_with(place, "on|for|by|the|due");
    Some(day)
}

/// Whether the clause still speaks of a day.
pub fn has_unread_day(clause: &Clause) -> bool {
    let is_unread = |at: usize| {
        let word = clause.word(at);
        let follows = |words| (at.saturating_sub(2)..at).any(|before| clause.is_at(before, words));
        let is_in_figures =
            word.starts_with(|c: char| c.is_ascii_digit()) && word.contains(['/', '-']);
        // "For St Patrick's day".
        let is_a_named_day = word == "day"
            && (at.saturating_sub(3)..at).any(|before| clause.is_at(before, "on|for"))
            && !follows("the|my|a|all|per");
        let is_some_day =
            is_a_named_day || (word.ends_with("day") && follows("on|before|after|by|until"));
        let is_ordinal =
            amounts::ordinal_at(clause, at).is_some() && follows("on") && follows("the");
        let has_month = month_at(clause, at).is_some()
            && clause
                .word(at + 1)
                .starts_with(|c: char| c.is_ascii_digit());
        weekday_at(clause, at).is_some() || is_in_figures || is_some_day || is_ordinal || has_month
    };
    clause.has(UNREAD) || (0..clause.len()).any(is_unread)
}

fn between(from: Date, last: Date) -> Option<Stretch> {
    Some(Stretch {
        from,
        days: dates::days_between(from, last) + 1,
    })
    .filter(|stretch| stretch.days > 0)
}

fn take_counted_stretch(clause: &mut Clause, from: Date) -> Option<Stretch> {
    let at_place = |at: usize| {
        let (count, length) =
            amounts::count_at(clause, at).filter(|_| at == 0 || clause.word(at - 1) != "in")?;
        let noun = at + length + usize::from(clause.word(at + length) == "more");
        let days = [
            ("night*|day|days|dinner*|evening*|meal*|supper*", 1),
            ("week|weeks", 7),
            ("fortnight", 14),
        ];
        let (_, days) = days.into_iter().find(|(nouns, _)| {
            clause.is_at(noun, nouns) && !clause.is_at(noun + 1, "plan|ago|from")
        })?;
        Some((count * days, at..noun + 1))
    };
    let (days, place) = (0..clause.len()).find_map(at_place)?;
    clause.take_with(place, "next|the|for|coming");
    Some(Stretch { from, days })
}

fn take_named_stretch(clause: &mut Clause, from: Date, today: Date) -> Option<Stretch> {
    let sunday = dates::plus_days(monday_of(today), 6);
    let after_sunday = |days| dates::plus_days(sunday, days);
    let named = [
        ("next weekend", between(after_sunday(6), after_sunday(7))),
        ("weekend", between(after_sunday(-1).max(today), sunday)),
        ("rest of the week|rest of this week", between(today, sunday)),
        (
            "the next week|this week|the week|the coming week",
            Some(Stretch { from, days: 7 }),
        ),
        ("next week", between(after_sunday(1), after_sunday(7))),
        ("fortnight", Some(Stretch { from, days: 14 })),
        ("this month", between(today, today.last_of_month())),
    ];
    named.into_iter().find(|(names, _)| clause.take(names))?.1
}

/// `None` if the clause speaks of time in a way that is not understood. With no talk of time, `usual_days` from today.
pub fn take_stretch(clause: &mut Clause, today: Date, usual_days: i64) -> Option<Stretch> {
    let is_open_ended = clause.has("starting|beginning");
    let is_until = clause.has("through|until|till|up to");
    let is_range = is_until || clause.has("from|between");
    let first = take_day(clause, today, Tense::Coming);
    let second = first.and_then(|first| {
        take_day(&mut clause.clone(), today, Tense::Coming).map(|day| {
            if day < first {
                dates::plus_days(day, 7)
            } else {
                day
            }
        })
    });
    take_day(clause, today, Tense::Coming);
    let from = first.unwrap_or(today);
    let length =
        take_counted_stretch(clause, from).or_else(|| take_named_stretch(clause, from, today));
    let stretch = match (first, second, length) {
        // "Monday and Thursday" leaves days out, which a stretch cannot.
        (Some(first), Some(last), _) => {
            between(first, last).filter(|stretch| is_range || stretch.days <= 2)?
        }
        (_, _, Some(stretch)) => stretch,
        (Some(last), ..) if is_until => between(today, last)?,
        (Some(from), ..) if !is_open_ended => Stretch { from, days: 1 },
        _ => Stretch {
            from,
            days: usual_days,
        },
    };
    (!has_unread_day(clause) && !clause.has("month|year|nights|days")).then_some(stretch)
}
