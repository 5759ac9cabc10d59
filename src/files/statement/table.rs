//! Finds a statement's transactions among a sheet's rows, with or without a header.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    days::is_date,
    figures::Figure,
    words::{List, Words},
};
use crate::{
    files::{
        columns,
        sheet::{Row, Sheet},
    },
    values::{Error, Result, hash, limits},
};

/// How far down the transactions may start. Some banks put a page about the account first.
pub const TOP_ROWS: usize = 60;
const MOST_COLUMNS: usize = 100;
const MONEY_HEADINGS: [List; 3] = [List::AmountHeading, List::OutHeading, List::InHeading];
const OTHER_HEADINGS: [List; 4] = [
    List::DateHeading,
    List::BalanceHeading,
    List::PayeeHeading,
    List::DescriptionHeading,
];

#[derive(Default, Serialize, Deserialize)]
pub struct Table {
    /// The cells above the header.
    pub preamble: Vec<String>,
    /// Empty if there is none.
    pub header: Vec<String>,
    pub rows: Vec<Row>,
    pub has_decimal_points: bool,
    /// The file's format says that money going out is negative.
    pub is_signed_by_standard: bool,
}

/// Has a date, and an amount in another cell.
pub fn is_transaction(cells: &[String]) -> bool {
    let cells = || cells.iter().take(MOST_COLUMNS);
    cells().any(|cell| is_date(cell))
        && cells().any(|cell| Figure::parse(cell).is_some() && !is_date(cell))
}

fn is_all_words(cells: &[String]) -> bool {
    !cells
        .iter()
        .any(|cell| is_date(cell) || Figure::parse(cell).is_some())
}

/// How many kinds of column a row names, if a date and an amount are among them.
pub fn header_score(cells: &[String]) -> usize {
    if cells.len() < 2 || cells.len() > MOST_COLUMNS || !is_all_words(cells) {
        return 0;
    }
    let headings: Vec<Words> = cells.iter().map(|cell| Words::of(cell)).collect();
    let is_named = |list: &&List| headings.iter().any(|heading| heading.has(**list));
    let money = MONEY_HEADINGS.iter().filter(is_named).count();
    if money == 0 || !is_named(&&List::DateHeading) {
        return 0;
    }
    money + OTHER_HEADINGS.iter().filter(is_named).count()
}

/// A pantry's sheet has dates and amounts too, but also units, quantities or expiry dates.
fn is_pantry_header(cells: &[String]) -> bool {
    let headings = || cells.iter().map(|cell| (cell, Words::of(cell)));
    let is_only_a_pantrys = |(cell, words): (&String, Words)| {
        columns::is_about_stock(cell)
            && !words.has(List::AmountHeading)
            && words.each().ne(["date"])
    };
    let has = |list| headings().any(|(_, words)| words.has(list));
    let names_a_payee =
        has(List::PayeeHeading) || has(List::DescriptionHeading) || has(List::InHeading);
    let is_only_a_banks =
        header_score(cells) > 0 && (has(List::BalanceHeading) || has(List::CurrencyHeading));
    columns::header_score(cells) > 0
        && !is_only_a_banks
        && (header_score(cells) == 0 || !names_a_payee || headings().any(is_only_a_pantrys))
}

fn usual_width<'a>(rows: impl Iterator<Item = &'a Row>) -> Option<usize> {
    let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
    for row in rows {
        *counts.entry(row.cells.len()).or_default() += 1;
    }
    counts
        .into_iter()
        .max_by_key(|(_, count)| *count)
        .map(|(width, _)| width)
}

/// Where the header is, if there is one, and where the transactions start.
fn find_start(rows: &[Row]) -> Option<(Option<usize>, usize)> {
    let top = || rows.iter().take(TOP_ROWS).enumerate();
    let scores = top().map(|(at, row)| {
        (
            header_score(&row.cells),
            row.cells.len(),
            std::cmp::Reverse(at),
        )
    });
    if let Some((1.., _, std::cmp::Reverse(at))) = scores.max() {
        return Some((Some(at), at + 1));
    }
    let transactions = || top().filter(|(_, row)| is_transaction(&row.cells));
    let width = usual_width(transactions().map(|(_, row)| row))?;
    let (mut first, row) = transactions().find(|(_, row)| row.cells.len() + 1 >= width)?;
    // A row whose amount is mistyped must not pass for a title.
    let date_at = row.cells.iter().position(|cell| is_date(cell))?;
    let is_alike = |above: &Row| {
        above.cells.len() == row.cells.len()
            && above.cells.get(date_at).is_some_and(|cell| is_date(cell))
    };
    while first > 0 && rows.get(first - 1).is_some_and(is_alike) {
        first -= 1;
    }
    let is_header = |at: &usize| {
        rows.get(*at).is_some_and(|row| {
            let filled = row.cells.iter().filter(|cell| !cell.is_empty()).count();
            filled * 2 > width && is_all_words(&row.cells)
        })
    };
    Some((first.checked_sub(1).filter(is_header), first))
}

pub fn is_statement(rows: &[Row]) -> bool {
    let Some((header_at, start)) = find_start(rows) else {
        return false;
    };
    let mut above = rows.iter().take(start);
    let header = header_at.and_then(|at| rows.get(at));
    if let Some(header) = header.filter(|header| header_score(&header.cells) > 0) {
        return !is_pantry_header(&header.cells);
    }
    if above.any(|row| is_pantry_header(&row.cells) && columns::header_score(&row.cells) > 1) {
        return false;
    }
    let body = || rows.iter().skip(start).take(TOP_ROWS);
    let transactions = || body().filter(|row| is_transaction(&row.cells));
    let figures = transactions()
        .flat_map(|row| &row.cells)
        .filter_map(|cell| Figure::parse(cell));
    let has_money = figures
        .into_iter()
        .any(|figure| figure.is_negative || figure.has_cents());
    let is_wide = transactions().any(|row| row.cells.len() > 4);
    transactions().count() * 3 >= body().count() && (has_money || is_wide)
}

impl Table {
    pub fn of(sheet: Sheet) -> Result<Self> {
        let (header_at, start) = find_start(&sheet.rows).unwrap_or((None, 0));
        let mut above = sheet.rows;
        let mut rows = above.split_off(start);
        let header = header_at
            .and_then(|_| above.pop())
            .map(|row| row.cells)
            .unwrap_or_default();
        rows.retain(|row| row.cells != header);
        if let Some(other) = rows
            .iter()
            .find(|row| row.cells.len() == header.len() && header_score(&row.cells) > 2)
        {
            return Err(Error::invalid(format!(
                "Line {} starts a second table with other columns. Import each table from a file of its own.",
                other.line
            )));
        }
        let table = Self {
            preamble: above.into_iter().flat_map(|row| row.cells).collect(),
            header,
            rows,
            has_decimal_points: sheet.has_decimal_points,
            is_signed_by_standard: false,
        };
        limits::at_most(table.width(), MOST_COLUMNS, "columns in a statement")?;
        Ok(table)
    }

    pub fn width(&self) -> usize {
        usual_width(self.rows.iter())
            .unwrap_or(0)
            .max(self.header.len())
    }

    /// The same for every statement that one bank exports: its header, or else its shape.
    pub fn layout_id(&self) -> String {
        let shape = if self.header.is_empty() {
            let first = self.rows.iter().find(|row| is_transaction(&row.cells));
            let cells = first
                .into_iter()
                .flat_map(|row| row.cells.iter().enumerate());
            let dates = cells.filter(|(_, cell)| is_date(cell));
            let marks = |cell: &str| {
                cell.chars()
                    .filter(char::is_ascii_punctuation)
                    .collect::<BTreeSet<_>>()
            };
            let dates: Vec<_> = dates.map(|(at, cell)| (at, marks(cell))).collect();
            format!("{} {dates:?}", self.width())
        } else {
            self.header.join("\n").to_lowercase()
        };
        hash::fingerprint(shape.as_bytes())
    }
}
