//! A pantry or a shopping list from a sheet's columns, under the many headers that people give
//! them.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

use super::{
    Kind,
    cells::Dialect,
    sheet::{Row, Sheet, TITLE_ROWS},
};
use crate::{
    foods::{
        food::Foods,
        unit::{Amount, Unit},
    },
    home::{
        pantry::{
            pantry_edits::{PackEdit, PantryEdit},
            stock::Level,
        },
        setup::import::{Contents, ListRow, Skipped},
    },
    values::{Error, Quantity, Result, speech, text},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Column {
    Name,
    Quantity,
    Unit,
    Level,
    LowAt,
    Expires,
    Location,
    Price,
    PackName,
    PackQuantity,
    PackUnit,
    Checked,
    /// Common in such files, and nothing that Steward keeps.
    Unused,
}

static HEADERS: LazyLock<BTreeMap<String, Column>> = LazyLock::new(|| {
    let rows = csv::Reader::from_reader(include_str!("columns.csv").as_bytes())
        .into_deserialize::<(Column, String)>()
        .flatten();
    rows.flat_map(|(column, headers)| {
        headers
            .split('|')
            .map(|header| (spelling(header), column))
            .collect::<Vec<_>>()
    })
    .collect()
});

/// The same for "Best before", "best_before" and "BestBefore (date)".
fn spelling(header: &str) -> String {
    text::words(header.split(['(', '[']).next().unwrap_or_default()).concat()
}

fn column(header: &str) -> Option<Column> {
    if header == "#" {
        Some(Column::Unused)
    } else {
        HEADERS.get(&spelling(header)).copied()
    }
}

/// For a header that a pantry's sheet has, and that says more than a name or a price would.
pub fn is_about_stock(header: &str) -> bool {
    matches!(
        column(header),
        Some(
            Column::Quantity
                | Column::Unit
                | Column::LowAt
                | Column::Expires
                | Column::PackName
                | Column::PackQuantity
        )
    )
}

/// How much a row looks like a header: the columns that it names, if one of them is the name.
pub fn header_score(cells: &[String]) -> usize {
    let known: Vec<Column> = cells.iter().filter_map(|cell| column(cell)).collect();
    if known.contains(&Column::Name) {
        known.len()
    } else {
        0
    }
}

struct Layout {
    positions: BTreeMap<Column, usize>,
    header: Vec<String>,
}

/// A low mark of 500 g, on a row that is in kg.
fn in_unit(number: f64, own: Option<&str>, row_unit: &str) -> Result<f64> {
    let (Some(own), foods) = (own, Foods::default()) else {
        return Ok(number);
    };
    let amount = Amount::given(Quantity::stock(number)?, own)?;
    let into = Amount::given(1.into(), row_unit)?;
    let food = foods.food("");
    let converted = foods
        .measure(&food, &amount.unit, None)
        .convert(&amount.quantity, &foods.measure(&food, &into.unit, None));
    let converted = converted.ok_or_else(|| {
        Error::invalid("The low mark's unit does not convert to the row's. Give both in one unit.")
    })?;
    Ok((&converted.quantity / &into.quantity).precise())
}

impl Layout {
    fn of(header: &Row, dialect: &Dialect, warnings: &mut Vec<String>) -> Result<Self> {
        let mut positions = BTreeMap::new();
        let mut unused = Vec::new();
        for (position, cell) in header
            .cells
            .iter()
            .enumerate()
            .filter(|(_, cell)| !cell.is_empty())
        {
            let advice = format!(
                "Rename it, or leave it out with --ignore-column \"{}\".",
                text::shorten(cell, 60)
            );
            match column(cell) {
                _ if dialect
                    .ignore_column
                    .iter()
                    .any(|ignored| text::key(ignored) == text::key(cell)) => {}
                Some(Column::Unused) => unused.push(cell),
                Some(known) if positions.insert(known, position).is_none() => {}
                Some(_) => {
                    return Err(Error::invalid(format!(
                        "The column {} means the same as an earlier one. {advice}",
                        text::quoted(cell)
                    ))
                    .about("--ignore-column"));
                }
                None => {
                    let known = "name, quantity, unit, level, low at, expires, location and price";
                    return Err(Error::invalid(format!(
                        "I don't know the column {}; I know {known}. {advice}",
                        text::quoted(cell)
                    ))
                    .about("--ignore-column"));
                }
            }
        }
        warnings.extend((!unused.is_empty()).then(|| {
            format!(
                "Steward does not keep these columns: {}.",
                speech::list(&unused)
            )
        }));
        Ok(Self {
            positions,
            header: header.cells.clone(),
        })
    }

    /// From a header such as "Quantity (g)".
    fn unit_of(&self, column: Column) -> Option<String> {
        let header = self.header.get(*self.positions.get(&column)?)?;
        Some(header.split(['(', '[', ')', ']']).nth(1)?.to_owned())
            .filter(|unit| Unit::known(unit).is_some())
    }

    fn cell<'a>(&self, row: &'a Row, column: Column) -> Option<&'a str> {
        let is_placeholder = |cell: &str| {
            ["", "-", "–", "—", "n/a", "na", "#n/a", "null", "nan", "?"]
                .contains(&cell.to_lowercase().as_str())
                || (column != Column::Quantity && cell.eq_ignore_ascii_case("none"))
        };
        let cell = row.cells.get(*self.positions.get(&column)?)?;
        Some(cell.as_str()).filter(|cell| {
            if column == Column::Name {
                !cell.is_empty()
            } else {
                !is_placeholder(cell)
            }
        })
    }

    fn pantry_edit(&self, row: &Row, dialect: &Dialect) -> Result<PantryEdit> {
        let owned = |column| self.cell(row, column).map(str::to_owned);
        let number = |column| {
            self.cell(row, column)
                .map(|cell| dialect.number(cell))
                .transpose()
        };
        if row.cells.iter().enumerate().any(|(at, cell)| {
            !cell.is_empty() && at > 0 && self.header.get(at).is_none_or(String::is_empty)
        }) {
            return Err(Error::invalid(
                "There is a cell under no header. If a name or number has a comma in it, put it in quotes.",
            ));
        }
        let level = |cell: &str| match text::person_key(cell).trim_end_matches('.') {
            "lots" | "full" | "enough" | "ok" | "some" | "in stock" => Some(Level::Plenty),
            "empty" | "none" | "out of stock" => Some(Level::Out),
            word => word.parse().ok(),
        };
        let worded = self.cell(row, Column::Quantity).and_then(level);
        let (quantity, beside) = if worded.is_some() {
            None
        } else {
            number(Column::Quantity)?
        }
        .unzip();
        let stated = self.cell(row, Column::Level).map(|cell| {
            level(cell).ok_or_else(|| {
                Error::invalid(format!(
                    "{} is not a level. Use plenty, low or out.",
                    text::quoted(cell)
                ))
            })
        });
        let level = worded.or(stated.transpose()?).filter(|level| {
            quantity.is_none_or(|quantity| quantity == 0.0 && *level == Level::Out)
        });
        let unit = beside
            .filter(|unit| !unit.is_empty())
            .or_else(|| owned(Column::Unit))
            .or_else(|| self.unit_of(Column::Quantity));
        let low_at = number(Column::LowAt)?.map(|(low_at, own)| {
            let own = Some(own)
                .filter(|own| !own.is_empty())
                .or_else(|| self.unit_of(Column::LowAt));
            in_unit(low_at, own.as_deref(), unit.as_deref().unwrap_or_default())
        });
        let low_at = low_at.transpose()?;
        let pack_unit = |beside: String| {
            Some(beside)
                .filter(|unit| !unit.is_empty())
                .or_else(|| owned(Column::PackUnit))
        };
        Ok(PantryEdit {
            name: owned(Column::Name).ok_or_else(|| {
                Error::invalid("This row has no name. Give it one, or delete the row.")
            })?,
            // In a file an empty unit means each, whatever unit the pantry has for the food now.
            unit: unit.or_else(|| quantity.map(|_| "each".into())),
            quantity: quantity.filter(|_| level.is_none()),
            level,
            low_at,
            expires: self
                .cell(row, Column::Expires)
                .map(|cell| dialect.date(cell))
                .transpose()?
                .filter(|date| date.year() < 2999)
                .map(|d| d.to_string()),
            location: owned(Column::Location),
            price: number(Column::Price)?.map(|(price, _)| price),
            pack: number(Column::PackQuantity)?.map(|(quantity, beside)| PackEdit {
                name: owned(Column::PackName),
                quantity,
                unit: pack_unit(beside),
            }),
            ..PantryEdit::default()
        })
    }
}

pub fn is_named_as_list(file_name: &str) -> bool {
    ["shopping", "grocer", "to buy"]
        .iter()
        .any(|word| file_name.to_lowercase().contains(word))
}

pub fn read(
    sheet: Sheet,
    kind: Option<Kind>,
    file_name: &str,
    dialect: &Dialect,
) -> Result<Contents> {
    let scores = sheet
        .rows
        .iter()
        .take(TITLE_ROWS)
        .enumerate()
        .map(|(at, row)| (header_score(&row.cells), std::cmp::Reverse(at)));
    let header_at = scores
        .max()
        .filter(|(score, _)| *score > 0)
        .map(|(_, at)| at.0);
    if header_at.is_none() && kind == Some(Kind::Groceries) {
        let line = |row: &Row| ListRow {
            name: row.cells.join(" "),
            quantity: None,
            unit: None,
            checked: false,
        };
        return Ok(Contents {
            groceries: sheet
                .rows
                .iter()
                .map(|row| (format!("Line {}", row.line), line(row)))
                .collect(),
            ..Contents::default()
        });
    }
    let Some((header, body)) = header_at.and_then(|at| sheet.rows.get(at..)?.split_first()) else {
        return Err(Error::invalid(
            "I found no header with a column of names. Start the table with a row such as: name,quantity,unit",
        ));
    };
    let mut contents = Contents::default();
    let layout = Layout::of(header, dialect, &mut contents.warnings)?;
    let cells = |columns: &'static [Column]| {
        body.iter().flat_map(|row| {
            columns
                .iter()
                .filter_map(|column| layout.cell(row, *column))
        })
    };
    let dialect = dialect.learn(
        cells(&[
            Column::Quantity,
            Column::LowAt,
            Column::Price,
            Column::PackQuantity,
        ]),
        cells(&[Column::Expires]),
        sheet.has_decimal_points,
    );
    let has = |column| layout.positions.contains_key(&column);

    let looks_like_list = (has(Column::Checked) || is_named_as_list(file_name))
        && !has(Column::Expires)
        && !has(Column::LowAt);
    let is_list = kind.map_or(looks_like_list, |kind| kind == Kind::Groceries);
    let mut unmeasured = Vec::new();
    for row in body.iter().filter(|row| row.cells != header.cells) {
        let place = format!("Line {}", row.line);
        let name = layout
            .cell(row, Column::Name)
            .unwrap_or_default()
            .to_lowercase();
        let is_alone = header.cells.len() > 1 && row.cells.len() == 1;
        let is_remark = name.starts_with(['#', '`'])
            || (is_alone
                && (name.contains(':')
                    || name.ends_with('.')
                    || row.cells.iter().all(|cell| {
                        cell.len() > 3 && *cell == cell.to_uppercase() && *cell != name
                    })));
        if is_remark
            || matches!(
                name.trim_end_matches(':'),
                "total" | "totals" | "sum" | "grand total"
            )
        {
            contents.skipped.push(Skipped {
                place,
                why: format!(
                    "{} is a total, a heading or a remark, not an item.",
                    text::quoted(&name)
                ),
            });
            continue;
        }
        let edit = layout
            .pantry_edit(row, &dialect)
            .map_err(|error| error.within(&place))?;
        if is_list {
            let is_ticked = |cell: &str| {
                [
                    "true", "yes", "y", "x", "1", "✓", "✔", "✔️", "☑", "✅", "done", "checked",
                    "wahr", "ja", "oui",
                ]
                .contains(&cell.to_lowercase().as_str())
            };
            let unit = edit.unit.filter(|unit| unit != "each");
            let checked = layout.cell(row, Column::Checked).is_some_and(is_ticked);
            contents.groceries.push((
                place,
                ListRow {
                    name: edit.name,
                    quantity: edit.quantity,
                    unit,
                    checked,
                },
            ));
        } else {
            unmeasured.extend(
                (edit.quantity.is_none() && edit.level.is_none()).then(|| edit.name.clone()),
            );
            contents.pantry.push((place, edit));
        }
    }
    if !unmeasured.is_empty() {
        contents.warnings.push(format!(
            "There is no amount for {}. Anything new among those counts as plenty.",
            speech::list(&unmeasured)
        ));
    }
    if contents.pantry.is_empty() && contents.groceries.is_empty() {
        return Err(Error::invalid(
            "The table has a header and no items. Add a row for each item.",
        ));
    }
    Ok(contents)
}
