//! The currency of each row: from its amount, a column, a heading or the lines above the table.

use std::collections::BTreeSet;

use super::{
    answers::Question,
    column::{Column, Role},
    days::keep_best,
    figures::{Figure, is_blank},
    words::{List, Words},
};
use crate::values::{Result, money::Currency, text};

/// Signs and short names, with the currencies that each may mean.
const LABELS: [(&str, &str); 28] = [
    ("€", "EUR"),
    ("Euro", "EUR"),
    ("Euros", "EUR"),
    ("£", "GBP"),
    // The same byte, in a file with no other accent to show that its encoding is the Western one.
    ("Ł", "GBP"),
    ("$", "USD CAD AUD NZD SGD HKD MXN ARS CLP COP TWD"),
    ("US$", "USD"),
    ("R$", "BRL"),
    ("¥", "JPY CNY"),
    ("￥", "JPY CNY"),
    ("円", "JPY"),
    ("元", "CNY TWD"),
    ("RMB", "CNY"),
    ("₩", "KRW"),
    ("원", "KRW"),
    ("₹", "INR"),
    ("Rs", "INR PKR LKR NPR"),
    ("kr", "SEK NOK DKK ISK"),
    ("zł", "PLN"),
    ("Kč", "CZK"),
    ("Ft", "HUF"),
    ("₽", "RUB"),
    ("RUR", "RUB"),
    ("₴", "UAH"),
    ("₺", "TRY"),
    ("TL", "TRY"),
    ("₪", "ILS"),
    ("Rp", "IDR"),
];

fn meanings(label: &str) -> Vec<Currency> {
    // "CAD$".
    let label = label
        .strip_suffix('$')
        .filter(|code| code.len() == 3)
        .unwrap_or(label);
    let listed = LABELS
        .iter()
        .find(|(own, _)| own.eq_ignore_ascii_case(label));
    // In lower case, "all" and "try" are words.
    let is_code = label.len() == 3 && label.bytes().all(|byte| byte.is_ascii_uppercase());
    let codes = match listed {
        Some((_, codes)) => codes,
        None if is_code => label,
        None => return Vec::new(),
    };
    codes.split(' ').flat_map(Currency::parse).collect()
}

pub fn is_label(label: &str) -> bool {
    !meanings(label).is_empty()
}

/// The one currency that these texts name, if they name only one.
pub fn named_in<'a>(texts: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let is_break = |c: char| c.is_ascii_digit() || " ()[]:,.;/_-+".contains(c);
    let words = texts.into_iter().flat_map(|text| text.split(is_break));
    let labels: Vec<&str> = words.filter(|word| is_label(word)).collect();
    let different: BTreeSet<_> = labels.iter().map(|label| meanings(label)).collect();
    labels.first().copied().filter(|_| different.len() == 1)
}

/// The column with the currency of `amounts`. A card's statement often has another, for the price abroad.
fn column_for<'a>(columns: &'a [Column<'a>], amounts: &Column) -> Option<&'a Column<'a>> {
    let is_of_another_amount = |column: &Column| {
        let beside = |other: &&Column| other.at.abs_diff(column.at) == 1;
        let mut neighbours = columns.iter().filter(beside);
        column.at.abs_diff(amounts.at) > 1
            && column.distinct().len() > 1
            && neighbours.any(|other| other.is_money() && other.role != Some(Role::Fee))
    };
    let mut found: Vec<&Column> = columns
        .iter()
        .filter(|column| column.role == Some(Role::Currency))
        .filter(|column| {
            column.is_said || (column.is_mostly_filled() && !is_of_another_amount(column))
        })
        .collect();
    keep_best(&mut found, |column| column.words.has(List::TotalHeading));
    // Of two that are as near, the one after the amount is its own.
    found
        .into_iter()
        .min_by_key(|column| (column.at.abs_diff(amounts.at), column.at < amounts.at))
}

/// What the file calls each row's currency, where it says.
pub fn labels<'a>(
    columns: &'a [Column<'a>],
    amounts: &[&'a Column<'a>],
    preamble: &'a [String],
) -> Vec<Option<&'a str>> {
    let Some(first) = amounts.first() else {
        return Vec::new();
    };
    let in_heading = named_in(amounts.iter().map(|column| column.heading));
    let column = column_for(columns, first).filter(|column| column.is_said || in_heading.is_none());
    let balances = columns
        .iter()
        .filter(|column| column.role == Some(Role::Balance));
    let of_balance =
        balances.flat_map(|column| column.cells.iter().copied().take(1).chain([column.heading]));
    // An account called "ALL ACCESS" is not in Albanian lek.
    let is_about_money = |cell: &&str| {
        !cell.contains(' ')
            || cell.contains(|c: char| c.is_ascii_digit())
            || Words::of(cell).has(List::CurrencyHeading)
    };
    let of_file = in_heading
        .or_else(|| named_in(of_balance))
        .or_else(|| named_in(preamble.iter().map(String::as_str).filter(is_about_money)));
    let of_row = |row: usize| {
        let beside_amount = amounts
            .iter()
            .find_map(|column| Figure::parse(column.cell(row))?.currency);
        let in_column = column
            .map(|column| column.cell(row))
            .filter(|cell| !is_blank(cell));
        in_column.or(beside_amount).or(of_file)
    };
    (0..first.cells.len()).map(of_row).collect()
}

/// `usual` settles a sign that several currencies share.
pub fn meant(label: &str, usual: &Currency) -> Result<Currency> {
    match meanings(label).as_slice() {
        [] => Currency::parse(label),
        [only] => Ok(only.clone()),
        several if several.contains(usual) => Ok(usual.clone()),
        _ => Err(Question::Currency.asked(format!(
            "{} could be several currencies.",
            text::quoted(label)
        ))),
    }
}
