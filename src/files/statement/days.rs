//! A statement's dates. The whole column decides which comes first, the day, the month or the year.

use std::collections::BTreeSet;

use jiff::civil::Date;

use crate::{
    files::cells::DateOrder,
    values::{dates, text},
};

/// How each month's name starts, in English, German, French, Spanish, Portuguese, Italian, Dutch
/// and the Nordic languages.
const MONTHS: [&str; 12] = [
    "jan ene gen",
    "feb fev",
    "mar mrz mrt maa",
    "apr avr abr",
    "may mai mag mei maj",
    "jun juin giu",
    "jul juil lug",
    "aug aou ago",
    "sep set",
    "oct okt out ott",
    "nov",
    "dec dez dic des",
];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const LONGEST_DATE: usize = 48;
const ORDERS: [DateOrder; 3] = [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd];

fn month_named(word: &str) -> Option<u8> {
    let is_its_name = |names: &&str| names.split(' ').any(|start| word.starts_with(start));
    u8::try_from(MONTHS.iter().position(is_its_name)? + 1).ok()
}

/// Runs of digits and runs of letters: "15MAR27" has three.
fn pieces(cell: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut rest = cell;
    while let Some(start) = rest.find(|c: char| c.is_ascii_alphanumeric()) {
        let from_start = rest.split_at(start).1;
        let is_number = from_start.starts_with(|c: char| c.is_ascii_digit());
        let ends = |c: char| !c.is_ascii_alphanumeric() || c.is_ascii_digit() != is_number;
        let (piece, after) = from_start.split_at(from_start.find(ends).unwrap_or(from_start.len()));
        pieces.push(piece);
        rest = after;
    }
    pieces
}

fn build(year: &str, month: &str, day: &str) -> Option<Date> {
    let year: i16 = match year.len() {
        2 => 2000 + year.parse::<i16>().ok()?,
        4 => year
            .parse()
            .ok()
            .filter(|year| (1970..2100).contains(year))?,
        _ => return None,
    };
    let month =
        month_named(month).map_or_else(|| month.parse().ok(), |month| month.try_into().ok())?;
    Date::new(year, month, day.parse().ok()?).ok()
}

/// The cell without its time of day.
fn date_part(cell: &str) -> &str {
    let Some((before, _)) = cell.split_once(':') else {
        return cell;
    };
    before
        .trim_end_matches(|c: char| c.is_ascii_digit())
        .trim_end_matches(['T', 't', ' ', ',', '-'])
}

/// The date that a cell is in each of the three orders.
pub fn readings(cell: &str) -> [Option<Date>; 3] {
    if cell.len() > LONGEST_DATE || cell.contains([';', '\t', '|']) || cell.starts_with(['-', '+'])
    {
        return [None; 3];
    }
    let plain = text::without_accents(&date_part(cell).to_lowercase());
    let mut pieces = pieces(&plain);
    pieces.retain(|piece| {
        !matches!(*piece, "st" | "nd" | "rd" | "th" | "de" | "at")
            && !WEEKDAYS.iter().any(|weekday| piece.starts_with(weekday))
    });
    let is_name = |piece: &str| month_named(piece).is_some();
    match *pieces.as_slice() {
        [run] if matches!(run.len(), 8 | 14) => {
            let part = |from, to| run.get(from..to).unwrap_or_default();
            match build(part(0, 4), part(4, 6), part(6, 8)) {
                Some(date) => [Some(date); 3],
                None => [
                    build(part(4, 8), part(2, 4), part(0, 2)),
                    build(part(4, 8), part(0, 2), part(2, 4)),
                    None,
                ],
            }
        }
        [year, month, day] if year.len() == 4 && !is_name(year) => [build(year, month, day); 3],
        [day, month, year] if is_name(month) => [build(year, month, day); 3],
        [month, day, year] if is_name(month) => [build(year, month, day); 3],
        // "1 204,50" and "1,20,45" are not dates.
        [..] if plain.contains(',') => [None; 3],
        // Nobody writes the month first with dots.
        [day, month, year] if plain.contains('.') => {
            [build(year, month, day), None, build(day, month, year)]
        }
        [first, second, third] => [
            build(third, second, first),
            build(third, first, second),
            build(first, second, third),
        ],
        _ => [None; 3],
    }
}

pub fn is_date(cell: &str) -> bool {
    readings(cell).iter().any(Option::is_some)
}

/// A column's dates, read in one order. A row without a date has `None`.
pub struct Days {
    pub order: DateOrder,
    pub dates: Vec<Option<Date>>,
}

impl Days {
    fn known(&self) -> impl DoubleEndedIterator<Item = Date> {
        self.dates.iter().flatten().copied()
    }

    pub fn span(&self) -> i64 {
        let ends = self.known().min().zip(self.known().max());
        ends.map_or(0, |(first, last)| dates::days_between(first, last))
    }

    pub fn distinct(&self) -> usize {
        self.known().collect::<BTreeSet<_>>().len()
    }

    pub fn is_newest_first(&self) -> Option<bool> {
        let (top, bottom) = self.known().next().zip(self.known().next_back())?;
        (top != bottom).then_some(top > bottom)
    }

    fn is_sorted(&self) -> bool {
        self.known().is_sorted() || self.known().rev().is_sorted()
    }

    /// The column in every order that reads as many of its cells as any does.
    pub fn fitting(cells: &[&str]) -> Vec<Self> {
        let all: Vec<_> = cells.iter().map(|cell| readings(cell)).collect();
        let in_order = |(at, order): (usize, DateOrder)| Self {
            order,
            dates: all.iter().map(|readings| *readings.get(at)?).collect(),
        };
        let mut fitting: Vec<Self> = ORDERS.into_iter().enumerate().map(in_order).collect();
        keep_best(&mut fitting, |days| days.known().count());
        fitting
    }

    /// Drops the readings that no statement would have, and those that repeat another.
    pub fn keep_likely(fitting: &mut Vec<Self>, today: Date) {
        let tomorrow = dates::plus_days(today, 1);
        keep_best(fitting, |days| days.known().all(|date| date <= tomorrow));
        keep_best(fitting, |days| days.span() <= 366);
        keep_best(fitting, Self::is_sorted);
        // 15.03.27 is in 2027 rather than 2015. The year comes first only where that is the later.
        let latest = |days: &Self| days.known().max();
        let year_last = fitting.iter().filter(|days| days.order != DateOrder::Ymd);
        let latest_otherwise = year_last.filter_map(latest).max();
        keep_best(fitting, |days| {
            days.order != DateOrder::Ymd || latest(days) > latest_otherwise
        });
        fitting.dedup_by(|one, other| one.dates == other.dates);
    }
}

/// Keeps all that share the highest score.
pub fn keep_best<T, Score: Ord>(all: &mut Vec<T>, score: impl Fn(&T) -> Score) {
    if let Some(best) = all.iter().map(&score).max() {
        all.retain(|one| score(one) == best);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_read_however_a_bank_writes_it() {
        let day = jiff::civil::date(2027, 3, 15);
        for cell in [
            "2027-03-15T10:00:00+01:00",
            "15.03.27",
            "20270315",
            "15032027",
            "15MAR27",
            "15. März 2027",
            "Mon, March 15th, 2027",
            "2027年3月15日",
            "3/15/2027 4:05 PM",
            "15 de marzo de 2027",
        ] {
            assert!(readings(cell).contains(&Some(day)), "{cell}");
        }
        for cell in [
            "1.204,50",
            "12345678",
            "15.03.2027;Shop",
            "Market 12",
            "31/02/2027",
        ] {
            assert!(!is_date(cell), "{cell}");
        }
    }
}
