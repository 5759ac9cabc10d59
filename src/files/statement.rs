//! Expenses from a bank's CSV or from Splitwise's.

use super::{
    cells::{Dialect, Sign},
    sheet::{Row, Sheet, TITLE_ROWS},
};
use crate::{
    home::setup::import::{Contents, ExpenseRow, Skipped},
    values::{Error, Result, money::Currency, text},
};

const DATE: &str = "date|transaction date|trans date|booking date|posting date|posted date|post date|completed date|started date|buchungstag|buchung|datum|fecha";
const NOTE: &str = "description|payee|merchant|name|details|transaction description|narrative|counter party|note|memo|reference|verwendungszweck|beschreibung|libellé|concepto";
const AMOUNT: &str = "amount|transaction amount|value|cost|betrag|umsatz|montant|importe";
const DEBIT: &str =
    "debit|debit amount|paid out|money out|withdrawal|withdrawal amount|outflow|soll|débit";
const SETTLEMENT: &str = "payment|zahlung|paiement|pago|pagamento|betaling|betalning";

/// The column with the first of these headers that the row has.
fn position(cells: &[String], headers: &str) -> Option<usize> {
    let spelling = |header: &str| text::words(header.split('(').next().unwrap_or_default());
    headers.split('|').find_map(|header| {
        cells
            .iter()
            .position(|cell| spelling(cell) == spelling(header))
    })
}

fn cell(row: &Row, at: Option<usize>) -> Option<&str> {
    row.cells
        .get(at?)
        .map(String::as_str)
        .filter(|cell| !cell.is_empty())
}

pub fn header_score(cells: &[String]) -> usize {
    let found = [
        position(cells, DATE),
        position(cells, AMOUNT).or(position(cells, DEBIT)),
        position(cells, NOTE),
    ];
    if found.iter().all(Option::is_some) {
        3
    } else {
        0
    }
}

/// Splitwise translates its header, so it is known by its shape: a currency fifth, then people
/// whose cells sum to zero.
pub fn is_splitwise_row(cells: &[String]) -> bool {
    let nets = || {
        cells
            .iter()
            .skip(5)
            .map(|cell| cell.parse::<f64>().ok())
            .sum::<Option<f64>>()
    };
    cells.len() >= 7
        && cells
            .get(4)
            .is_some_and(|code| Currency::parse(code).is_ok())
        && nets().is_some_and(|sum| sum.abs() < 0.05)
}

/// A pantry sheet may have a date, a name and an amount too, but it also has units, quantities or
/// expiry dates.
pub fn is_statement(sheet: &Sheet) -> bool {
    let is_header = |row: &Row| {
        header_score(&row.cells) > 0
            && position(&row.cells, "unit|quantity|qty|expires|best before").is_none()
    };
    sheet
        .rows
        .iter()
        .take(TITLE_ROWS)
        .any(|row| is_header(row) || is_splitwise_row(&row.cells))
}

pub fn read(sheet: &Sheet, dialect: &Dialect) -> Result<Contents> {
    let top = || sheet.rows.iter().take(TITLE_ROWS);
    let splitwise = top()
        .position(|row| is_splitwise_row(&row.cells))
        .and_then(|first| first.checked_sub(1));
    let header_at = splitwise
        .map(|at| {
            top()
                .take(at + 1)
                .position(|row| row.cells.len() >= 7)
                .unwrap_or(at)
        })
        .or_else(|| top().position(|row| header_score(&row.cells) > 0));
    let (header, body) = (header_at.and_then(|at| sheet.rows.get(at..)?.split_first()))
        .ok_or_else(|| Error::invalid("I found no header with a date, a description and an amount. Start the table with one."))?;
    let column = |headers, by_position| {
        if splitwise.is_some() {
            Some(by_position)
        } else {
            position(&header.cells, headers)
        }
    };
    let date = column(DATE, 0);
    let note = column(NOTE, 1);
    let category = column("category|kategorie", 2);
    let currency = column("currency|währung", 4);
    let debit = position(&header.cells, DEBIT);
    let amount = debit.or(column(AMOUNT, 3));
    let cells = |at| body.iter().filter_map(move |row| cell(row, at));
    let dialect = dialect.learn(cells(amount), cells(date), sheet.has_decimal_points);
    let signed = |cell: &str| {
        let is_negative =
            cell.contains(['-', '−']) || cell.starts_with('(') || cell.ends_with("DR");
        dialect
            .number(&cell.replace(['-', '−', '(', ')'], ""))
            .map(|(number, _)| if is_negative { -number } else { number })
    };
    let mut contents = Contents::default();
    let negatives = cells(amount)
        .filter(|cell| signed(cell).is_ok_and(|number| number < 0.0))
        .count();
    let is_mostly_negative = negatives > 0 && negatives * 2 >= cells(amount).count();
    let spending = match dialect.spending {
        Some(sign) => sign,
        None if debit.is_some() || splitwise.is_some() => {
            if is_mostly_negative {
                Sign::Negative
            } else {
                Sign::Positive
            }
        }
        // A card's statement with a repayment looks just like a bank's with more income than
        // spending.
        None if negatives > 0 && !is_mostly_negative => {
            return Err(Error::invalid(
                "I can't tell which amounts are spending. Add --spending positive, as on most card statements, or --spending negative, as on a bank's.").about("--spending"));
        }
        None => {
            let (sign, word, other) = if is_mostly_negative {
                (Sign::Negative, "negative", "positive")
            } else {
                (Sign::Positive, "positive", "negative")
            };
            contents
                .warnings
                .push(format!("I took the {word} amounts for spending. If they are income, use --spending {other}."));
            sign
        }
    };
    let spending_sign = if spending == Sign::Negative {
        -1.0
    } else {
        1.0
    };
    for row in body.iter().filter(|row| row.cells != header.cells) {
        let place = format!("Line {}", row.line);
        let within = |error: Error| error.within(&place);
        let is_total =
            cell(row, date).is_none_or(|date| !date.contains(|c: char| c.is_ascii_digit()));
        let spent = cell(row, amount)
            .filter(|_| !is_total)
            .map(signed)
            .transpose()
            .map_err(within)?
            .map(|number| number * spending_sign);
        let Some(amount) = spent.filter(|spent| *spent > 0.0) else {
            let why = if spent.is_some() || (debit.is_some() && !is_total) {
                "It is money coming in, not an expense."
            } else {
                "It is a total, or has no cost."
            };
            contents.skipped.push(Skipped {
                place,
                why: why.into(),
            });
            continue;
        };
        let people = header
            .cells
            .iter()
            .zip(&row.cells)
            .skip(5)
            .filter(|(_, net)| splitwise.is_some() && !net.is_empty());
        let expense = ExpenseRow {
            date: dialect
                .date(cell(row, date).unwrap_or_default())
                .map_err(within)?
                .to_string(),
            amount,
            currency: cell(row, currency).map(str::to_owned),
            category: cell(row, category).map(str::to_owned),
            note: cell(row, note).map(|note| text::shorten(note, 200)),
            nets: people
                .map(|(name, net)| Ok((name.clone(), signed(net)?)))
                .collect::<Result<_>>()
                .map_err(within)?,
            is_settlement: splitwise.is_some()
                && cell(row, category).is_some_and(|category| {
                    SETTLEMENT
                        .split('|')
                        .any(|word| word == category.to_lowercase())
                }),
        };
        contents.expenses.push((place, expense));
    }
    Ok(contents)
}
