//! Numbers and dates as spreadsheets and people write them. The whole file decides its conventions;
//! nothing is guessed.

use clap::{Args, ValueEnum};
use jiff::civil::Date;

use crate::{
    foods::amounts,
    values::{Error, Result, text},
};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "For a spreadsheet that could be read two ways")]
pub struct Dialect {
    /// Whether 03/04/2027 is day first or month first
    #[arg(long, value_enum, value_name = "ORDER")]
    pub date_order: Option<DateOrder>,
    /// Whether 1,250 is a little over one (comma) or over a thousand (point)
    #[arg(long, value_enum, value_name = "MARK")]
    pub decimal_mark: Option<DecimalMark>,

    /// Leave out a column that Steward does not know; may be repeated
    #[arg(long, value_name = "HEADER")]
    pub ignore_column: Vec<String>,
}

/// A cell's figure, without grouping spaces, and the text around it: "$1 250,5 kg" is "1250,5" and "kg".
fn figure(cell: &str) -> (String, &str) {
    let start = cell
        .trim_start_matches(|c: char| !c.is_ascii_digit() && !matches!(c, '.' | ',' | '-' | '−'));
    let end = start
        .find(|c: char| {
            !c.is_ascii_digit() && !matches!(c, '.' | ',' | ' ' | '\'' | '’' | '-' | '−')
        })
        .unwrap_or(start.len());
    let (figure, rest) = start.split_at(end);
    let is_grouped = figure.trim().split([' ', '\'', '’']).skip(1).all(|group| {
        group
            .split(['.', ','])
            .next()
            .is_some_and(|digits| digits.len() == 3)
    });
    (
        if is_grouped {
            figure.replace([' ', '\'', '’'], "")
        } else {
            figure.to_owned()
        }
        .replace('−', "-"),
        rest.trim(),
    )
}

/// The decimal mark that a figure gives away. "1,250" gives away nothing.
pub fn mark_shown(figure: &str) -> Option<DecimalMark> {
    let (before, after) = figure.rsplit_once(['.', ','])?;
    let is_point = figure.get(before.len()..)?.starts_with('.');
    let (own, other) = if is_point {
        (DecimalMark::Point, DecimalMark::Comma)
    } else {
        (DecimalMark::Comma, DecimalMark::Point)
    };
    if before.contains(if is_point { '.' } else { ',' }) {
        return Some(other);
    }
    (after.len() != 3
        || before.contains(['.', ','])
        || matches!(before, "" | "0")
        || before.len() > 3)
        .then_some(own)
}

/// With an exponent there are no thousands, so either mark is a decimal one.
fn scientific(cell: &str) -> Option<f64> {
    cell.replace(',', ".")
        .parse()
        .ok()
        .filter(|_| cell.contains(['e', 'E']))
}

fn date_parts(cell: &str) -> Option<(i16, i16, i16, char)> {
    let date = cell.split([' ', 'T']).next()?.trim_end_matches('.');
    let separator = date.chars().find(|c| matches!(c, '.' | '/' | '-'))?;
    match date
        .split(separator)
        .map(|part| part.parse().ok())
        .collect::<Option<Vec<i16>>>()?
        .as_slice()
    {
        [first, second, third] => Some((*first, *second, *third, separator)),
        _ => None,
    }
}

fn order_shown(cell: &str) -> Option<DateOrder> {
    match date_parts(cell)? {
        (32.., ..) => None,
        (13.., ..) => Some(DateOrder::Dmy),
        (_, 13.., ..) => Some(DateOrder::Mdy),
        _ => None,
    }
}

fn agreed<T: PartialEq>(mut shown: impl Iterator<Item = T>) -> Option<T> {
    let first = shown.next()?;
    shown.all(|other| other == first).then_some(first)
}

impl Dialect {
    /// Fills in what the flags left open from what the file's own cells show.
    pub fn learn<'a>(
        &self,
        numbers: impl Iterator<Item = &'a str>,
        dates: impl Iterator<Item = &'a str>,
        has_decimal_points: bool,
    ) -> Self {
        let figures: Vec<String> = numbers
            .filter(|cell| scientific(cell).is_none())
            .map(|cell| figure(cell).0)
            .collect();
        let only_points = has_decimal_points && figures.iter().all(|figure| !figure.contains(','));
        let shown = agreed(figures.iter().filter_map(|figure| mark_shown(figure)));
        Self {
            decimal_mark: self
                .decimal_mark
                .or(shown)
                .or(only_points.then_some(DecimalMark::Point)),
            date_order: self
                .date_order
                .or_else(|| agreed(dates.filter_map(order_shown))),

            ignore_column: Vec::new(),
        }
    }

    /// The number in a cell, and any unit after it.
    pub fn number(&self, cell: &str) -> Result<(f64, String)> {
        let not_a_number = || {
            Error::invalid(format!(
                "{} is not a number. Correct it, or leave the cell empty.",
                text::quoted(cell)
            ))
        };
        if let Some(number) = scientific(cell) {
            return Ok((number, String::new()));
        }
        let plain = amounts::normalize(cell);
        if plain.contains('/') {
            let (quantity, unit) = amounts::number(&plain)
                .filter(|(_, unit)| !unit.contains('/'))
                .ok_or_else(not_a_number)?;
            return Ok((quantity.precise(), unit.trim().to_owned()));
        }
        let before = plain
            .split(|c: char| c.is_ascii_digit())
            .next()
            .unwrap_or_default();
        if before.contains(['<', '>']) || before.chars().filter(|c| c.is_alphabetic()).count() > 3 {
            return Err(not_a_number());
        }
        let (figure, rest) = figure(&plain);
        let digits = match mark_shown(&figure).or(self.decimal_mark) {
            Some(DecimalMark::Point) => figure.replace(',', ""),
            Some(DecimalMark::Comma) => figure.replace('.', "").replace(',', "."),
            None if figure.contains(['.', ',']) => {
                let advice = "Say which with --decimal-mark point or --decimal-mark comma.";
                return Err(Error::invalid(format!(
                    "{} could have decimals or thousands. {advice}",
                    text::quoted(cell)
                ))
                .about("--decimal-mark"));
            }
            None => figure,
        };
        Ok((
            digits.trim().parse().map_err(|_| not_a_number())?,
            rest.to_owned(),
        ))
    }

    pub fn date(&self, cell: &str) -> Result<Date> {
        let full_year = |year: i16| if year < 100 { 2000 + year } else { year };
        let build = |year, month: i16, day: i16| {
            Date::new(
                full_year(year),
                month.try_into().ok()?,
                day.try_into().ok()?,
            )
            .ok()
        };
        let date = match date_parts(cell) {
            Some((year @ 32.., month, day, _)) => build(year, month, day),
            Some((year, month, day, _)) if self.date_order == Some(DateOrder::Ymd) => {
                build(year, month, day)
            }
            // 27-03-15 could start with its year as well.
            Some((.., ..100, '-')) => None,
            // Nobody writes the month first with dots.
            Some((first, second, year, separator)) => {
                match self
                    .date_order
                    .or((separator == '.' || first == second).then_some(DateOrder::Dmy))
                {
                    Some(DateOrder::Dmy) => build(year, second, first),
                    Some(DateOrder::Mdy) => build(year, first, second),
                    Some(DateOrder::Ymd) | None => {
                        let advice = "Say which with --date-order dmy or --date-order mdy.";
                        return Err(Error::invalid(format!(
                            "The date {} could have the day or the month first. {advice}",
                            text::quoted(cell)
                        ))
                        .about("--date-order"));
                    }
                }
            }
            None => worded_date(cell),
        };
        date.ok_or_else(|| {
            Error::invalid(format!(
                "{} is not a date. Write it as year-month-day, or leave the cell empty.",
                text::quoted(cell)
            ))
        })
    }
}

/// "31 March 2027", "Mar 31, 2027", "31-Mar-27", "20270331", or a spreadsheet's count of days.
fn worded_date(cell: &str) -> Option<Date> {
    if let Ok(days @ 36_526..=73_050) = cell.parse::<i64>() {
        return Some(crate::values::dates::plus_days(
            jiff::civil::date(1899, 12, 30),
            days,
        ));
    }
    let words = text::squeeze(&cell.replace([',', '-', '.', '/'], " "));
    let words = words.split(' ').map(|word| {
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            word.trim_end_matches(char::is_alphabetic)
        } else {
            word
        }
    });
    let words = words.collect::<Vec<_>>().join(" ");
    // A tin that says "March 2027" keeps to the end of it.
    let month = ["%d %B %Y", "%d %b %Y", "%d %Y %m", "%d %m %Y"]
        .iter()
        .find_map(|format| Date::strptime(format, format!("1 {words}")).ok());
    let formats = [
        "%d %B %Y",
        "%d %b %Y",
        "%B %d %Y",
        "%b %d %Y",
        "%A %B %d %Y",
        "%A %d %B %Y",
        "%d %b %y",
        "%Y%m%d",
    ];
    formats
        .iter()
        .filter_map(|format| Date::strptime(format, &words).ok())
        .chain(month.map(Date::last_of_month))
        .find(|date| date.year() > 1900)
}
