//! An xlsx workbook's first sheet that has a header, read cell by cell so that a stray far-off cell
//! costs nothing.

use std::io::{BufReader, Seek};

use calamine::{DataRef, Reader, Xlsx};

use super::{
    recognise::{too_large, unreadable},
    sheet::{self, Row, Sheet, TITLE_ROWS},
};
use crate::values::{Error, Result, limits};

const COLUMNS: usize = 100;
/// Both for the texts that the workbook holds once, and for all the cells that repeat them.
const TEXT_BYTES: usize = 16 << 20;

fn text_of(value: &DataRef) -> String {
    match value {
        DataRef::String(text) | DataRef::DateTimeIso(text) => sheet::cell(text),
        DataRef::SharedString(text) => sheet::cell(text),
        DataRef::Int(number) => number.to_string(),
        // The exponent says that this is a typed number, whatever decimal mark the sheet's text
        // cells use.
        DataRef::Float(number) if number.fract() != 0.0 => {
            format!("{}e0", (number * 1e9).round() / 1e9)
        }
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(flag) => flag.to_string(),
        DataRef::DateTime(time) => {
            let (year, month, day, ..) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        DataRef::Error(error) => error.to_string(),
        DataRef::DurationIso(_) | DataRef::Empty => String::new(),
    }
}

pub fn read(mut archive: zip::ZipArchive<impl std::io::Read + Seek>, name: &str) -> Result<Sheet> {
    if archive
        .decompressed_size()
        .is_some_and(|bytes| bytes > limits::IMPORT_BYTES.into())
    {
        return Err(too_large());
    }
    for part in ["xl/sharedStrings.xml", "xl/styles.xml", "xl/workbook.xml"] {
        let bytes = archive.by_name(part).map_or(0, |entry| entry.size());
        limits::at_most(
            bytes.try_into().unwrap_or(usize::MAX),
            TEXT_BYTES,
            "bytes of text in a workbook",
        )?;
    }
    let mut text_bytes = 0;
    let mut file = archive.into_inner();
    file.rewind().map_err(|error| unreadable(name, error))?;
    let failed = |error: calamine::XlsxError| unreadable(name, error);
    let mut workbook = Xlsx::new(BufReader::new(file)).map_err(failed)?;
    for title in workbook.sheet_names() {
        let Ok(mut cells) = workbook.worksheet_cells_reader(&title) else {
            continue;
        };
        let mut rows: Vec<Row> = Vec::new();
        while let Some(cell) = cells.next_cell().map_err(failed)? {
            let ((line, column), text) = (cell.get_position(), text_of(cell.get_value()));
            if text.is_empty() {
                continue;
            }
            text_bytes += text.len();
            limits::at_most(text_bytes, TEXT_BYTES, "bytes of text in a workbook")?;
            limits::at_most(column as usize + 1, COLUMNS, "columns in a sheet")?;
            if rows
                .last()
                .is_none_or(|row| row.line != u64::from(line) + 1)
            {
                rows.push(Row {
                    line: u64::from(line) + 1,
                    cells: Vec::new(),
                });
                sheet::check_size(&rows)?;
            }
            if let Some(row) = rows.last_mut() {
                row.cells.resize(column as usize, String::new());
                row.cells.push(text);
            }
        }
        if rows
            .iter()
            .take(TITLE_ROWS)
            .any(|row| sheet::header_score(&row.cells) > 0)
            || super::statement::table::is_statement(&rows)
        {
            return Ok(Sheet {
                rows,
                has_decimal_points: false,
            });
        }
    }
    Err(Error::invalid(
        "No sheet has a header with a column of names. Start the table with a row such as: name, quantity, unit",
    ))
}
