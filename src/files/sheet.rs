//! Rows of cells from delimited text, whatever the delimiter and whatever stands above the header.

use serde::{Deserialize, Serialize};

use super::{columns, splitwise, statement::table};
use crate::values::{Error, Result, limits, text};

/// Far more than a pantry's items with all their lots, so that a wrong file is refused before it
/// fills memory.
pub const ROWS: usize = 10 * limits::PANTRY_ITEMS;
/// How far down a header is looked for.
pub const TITLE_ROWS: usize = 25;
const TOP_BYTES: usize = 200_000;
/// An empty cell takes one byte in a file, and many in memory.
pub const CELLS: usize = 100 * ROWS;

#[derive(Serialize, Deserialize)]
pub struct Row {
    /// As an editor or a spreadsheet numbers it.
    pub line: u64,
    pub cells: Vec<String>,
}

pub struct Sheet {
    /// None of them blank.
    pub rows: Vec<Row>,
    /// A comma between cells, or typed cells, mean that the decimal mark is a point.
    pub has_decimal_points: bool,
}

pub fn cell(raw: &str) -> String {
    // Banks write ="0123" so that a spreadsheet keeps it as text.
    let unwrapped = raw
        .strip_prefix("=\"")
        .and_then(|rest| rest.strip_suffix('"'));
    let cell = text::squeeze(unwrapped.unwrap_or(raw));
    // A leading apostrophe is how a spreadsheet, and Steward's own export, keeps text from being a
    // formula.
    cell.strip_prefix('\'')
        .filter(|rest| rest.starts_with(['=', '+', '-', '@']))
        .map_or_else(|| cell.clone(), str::to_owned)
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let row = move |record: csv::StringRecord| {
        // The reader counts blank lines before a record as part of it.
        let (line, byte) = record.position().map_or((0, 0), |at| {
            (at.line(), usize::try_from(at.byte()).unwrap_or(0))
        });
        let blanks = text
            .bytes()
            .skip(byte)
            .take_while(|byte| *byte == b'\n')
            .count() as u64;
        Row {
            line: line + blanks,
            cells: record.iter().map(cell).collect(),
        }
    };
    reader
        .into_records()
        .map_while(Result::ok)
        .map(row)
        .filter(|row| row.cells.iter().any(|cell| !cell.is_empty()))
}

const DELIMITERS: [u8; 4] = [b'|', b'\t', b';', b','];

/// How much a row looks like part of any table that Steward reads.
pub fn header_score(cells: &[String]) -> usize {
    let as_splitwise = if splitwise::is_its_row(cells) {
        cells.len()
    } else {
        0
    };
    columns::header_score(cells)
        .max(table::header_score(cells))
        .max(as_splitwise)
}

/// How much the text looks like a table with this delimiter. A statement may have no header.
fn likeness(text: &str, delimiter: u8) -> (bool, usize) {
    let start = text
        .get(..text.floor_char_boundary(TOP_BYTES))
        .unwrap_or(text);
    let top: Vec<Row> = rows(start, delimiter).take(table::TOP_ROWS).collect();
    let best_header = top
        .iter()
        .take(TITLE_ROWS)
        .map(|row| header_score(&row.cells))
        .max();
    let transactions = top
        .iter()
        .filter(|row| table::is_transaction(&row.cells))
        .count();
    (
        table::is_statement(&top),
        best_header.unwrap_or(0) + transactions,
    )
}

pub fn has_columns(text: &str) -> bool {
    DELIMITERS
        .into_iter()
        .any(|delimiter| likeness(text, delimiter) > (false, 1))
}

/// The header, and what stands above it, are not counted.
pub fn check_size(rows: &[Row]) -> Result<()> {
    // Reading stops at the limit, so how many more there are is not known.
    if rows.len() > ROWS + TITLE_ROWS {
        return Err(Error::limit(format!(
            "The limit is {ROWS} rows in a file, and this has more. Split it into smaller files."
        )));
    }
    Ok(())
}

pub fn from_text(text: &str) -> Result<Sheet> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if text.contains('\0') {
        return Err(Error::invalid(
            "That is not a kind of file that I can import. Use a saved recipe page, an export from a recipe program, CSV or xlsx.",
        ));
    }
    let delimiter = DELIMITERS
        .into_iter()
        .max_by_key(|delimiter| likeness(&text, *delimiter).1)
        .unwrap_or(b',');
    limits::at_most(
        text.matches(char::from(delimiter)).count(),
        CELLS,
        "cells in a file",
    )?;
    // "Tea, "green, loose"": people put a space before the quote, where CSV allows none.
    let text = text.replace(
        &format!("{} \"", char::from(delimiter)),
        &format!("{}\"", char::from(delimiter)),
    );
    let rows: Vec<Row> = rows(&text, delimiter).take(ROWS + TITLE_ROWS + 1).collect();
    if let Some(last) = rows.last().filter(|_| text.matches('"').count() % 2 == 1)
        && text
            .lines()
            .skip(usize::try_from(last.line).unwrap_or(0))
            .any(|line| line.contains(char::from(delimiter)))
    {
        return Err(Error::invalid(format!(
            "Line {}: a quotation mark is never closed. Close it or remove it.",
            last.line
        )));
    }
    check_size(&rows)?;
    Ok(Sheet {
        rows,
        has_decimal_points: delimiter == b',',
    })
}
