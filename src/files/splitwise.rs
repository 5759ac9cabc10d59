//! Expenses and paybacks from Splitwise's CSV.

use super::{
    cells::Dialect,
    sheet::{Row, Sheet, TITLE_ROWS},
};
use crate::{
    home::setup::import::{Contents, ExpenseRow, Skipped},
    values::{Error, Result, money::Currency, text},
};

const DATE: usize = 0;
const NOTE: usize = 1;
const CATEGORY: usize = 2;
const COST: usize = 3;
const CURRENCY: usize = 4;
const FIRST_PERSON: usize = 5;
/// The category of a payback, in Splitwise's languages.
const SETTLEMENT: [&str; 7] = [
    "payment",
    "zahlung",
    "paiement",
    "pago",
    "pagamento",
    "betaling",
    "betalning",
];

fn cell(row: &Row, at: usize) -> Option<&str> {
    row.cells
        .get(at)
        .map(String::as_str)
        .filter(|cell| !cell.is_empty())
}

/// Splitwise translates its header, so it is known by its shape: a currency fifth, then people
/// whose cells sum to zero.
pub fn is_its_row(cells: &[String]) -> bool {
    let nets = || {
        cells
            .iter()
            .skip(FIRST_PERSON)
            .map(|cell| cell.parse::<f64>().ok())
            .sum::<Option<f64>>()
    };
    cells.len() >= FIRST_PERSON + 2
        && cells
            .get(CURRENCY)
            .is_some_and(|code| Currency::parse(code).is_ok())
        && nets().is_some_and(|sum| sum.abs() < 0.05)
}

/// Where its header is. One row of a bank's statement may have that shape by chance, but not most.
pub fn find_header(sheet: &Sheet) -> Option<usize> {
    let top = || sheet.rows.iter().take(TITLE_ROWS);
    let header_at = top().position(|row| row.cells.len() >= FIRST_PERSON + 2)?;
    let body = || top().skip(header_at + 1);
    let is_headed = sheet
        .rows
        .get(header_at)
        .is_some_and(|header| !is_its_row(&header.cells));
    let is_most = body().filter(|row| is_its_row(&row.cells)).count() * 2 > body().count();
    (is_headed && is_most).then_some(header_at)
}

pub fn read(sheet: &Sheet, header_at: usize, dialect: &Dialect) -> Result<Contents> {
    let mut contents = Contents::default();
    let Some((header, body)) = sheet.rows.get(header_at..).and_then(<[Row]>::split_first) else {
        return Ok(contents);
    };
    let cells = |at| body.iter().filter_map(move |row| cell(row, at));
    let dialect = dialect.learn(cells(COST), cells(DATE), sheet.has_decimal_points);
    let number = |cell: &str| dialect.number(cell).map(|(number, _)| number);
    for row in body.iter().filter(|row| row.cells != header.cells) {
        let place = format!("Line {}", row.line);
        let within = |error: Error| error.within(&place);
        let date = cell(row, DATE).filter(|date| date.contains(|c: char| c.is_ascii_digit()));
        let cost = cell(row, COST)
            .filter(|_| date.is_some())
            .map(number)
            .transpose()
            .map_err(within)?;
        let Some((date, cost)) = date.zip(cost.filter(|cost| *cost != 0.0)) else {
            contents.skipped.push(Skipped {
                place,
                why: "It is a total, or has no cost.".into(),
            });
            continue;
        };
        let people = header
            .cells
            .iter()
            .zip(&row.cells)
            .skip(FIRST_PERSON)
            .filter(|(_, net)| !net.is_empty());
        let category = cell(row, CATEGORY);
        let expense = ExpenseRow {
            date: dialect.date(date).map_err(within)?.to_string(),
            amount: cost,
            currency: cell(row, CURRENCY).map(str::to_owned),
            category: category.map(str::to_owned),
            note: cell(row, NOTE).map(|note| text::shorten(note, 200)),
            nets: people
                .map(|(name, net)| Ok((name.clone(), number(net)?)))
                .collect::<Result<_>>()
                .map_err(within)?,
            is_settlement: category
                .is_some_and(|category| SETTLEMENT.contains(&category.to_lowercase().as_str())),
        };
        contents.expenses.push((place, expense));
    }
    Ok(contents)
}
