//! OFX and QFX. Version 1 is SGML that leaves most tags unclosed, and banks keep to the standard
//! loosely, so it is read with the HTML parser, which was made for just that.

use scraper::{ElementRef, Html};

use super::table::Table;
use crate::{
    files::sheet::{self, ROWS, Row},
    values::{Error, Result, limits},
};

const HEADER: [&str; 6] = ["Date", "Payee", "Memo", "Type", "Amount", "Currency"];
/// A transaction is a few hundred bytes. The parser's time grows with the square of the depth.
const LONGEST_TRANSACTION: usize = 10_000;

pub fn is_ofx(text: &str) -> bool {
    let start: String = text.trim_start().chars().take(1000).collect();
    let start = start.to_ascii_uppercase();
    start.starts_with("OFXHEADER") || (start.starts_with('<') && start.contains("<OFX>"))
}

/// The text that follows a tag's opening.
fn value(fragment: &Html, tag: &str) -> Option<String> {
    let mut elements = fragment
        .root_element()
        .descendants()
        .filter_map(ElementRef::wrap);
    let element = elements.find(|element| element.value().name() == tag)?;
    Some(sheet::cell(element.first_child()?.value().as_text()?)).filter(|text| !text.is_empty())
}

pub fn read(text: &str) -> Result<Table> {
    let lower = text.to_ascii_lowercase();
    if !lower.contains("</ofx>") {
        return Err(Error::invalid(
            "This OFX file is cut short. Download it from the bank again.",
        ));
    }
    limits::at_most(lower.matches("<stmttrn>").count(), ROWS, "rows in a file")?;
    let mut rows = Vec::new();
    let mut currency = String::new();
    let mut line = 1;
    let mut read_to = 0;
    for (start, _) in lower.match_indices("<stmttrn>") {
        // A file may hold several accounts, each of which starts with its currency.
        let between = lower.get(read_to..start).unwrap_or_default();
        if let Some((_, after)) = between.rsplit_once("<curdef>") {
            currency = after
                .trim_start()
                .chars()
                .take(3)
                .collect::<String>()
                .to_uppercase();
        }
        line += between.matches('\n').count().max(1) as u64;
        read_to = start;
        let rest = lower.get(start..).unwrap_or_default();
        let next = rest
            .match_indices("<stmttrn>")
            .nth(1)
            .map_or(rest.len(), |(at, _)| at);
        let length = rest
            .get(..next)
            .and_then(|own| own.find("</stmttrn>"))
            .unwrap_or(next);
        limits::at_most(length, LONGEST_TRANSACTION, "bytes in one transaction")?;
        let fragment = Html::parse_fragment(text.get(start..start + length).unwrap_or_default());
        let field = |tag| value(&fragment, tag);
        let date = field("dtposted").unwrap_or_default();
        // Under CURRENCY the amount is in that currency. Under ORIGCURRENCY it has been converted.
        let is_foreign = rest
            .get(..length)
            .is_some_and(|own| own.contains("<currency>"));
        let cells = vec![
            date.chars().take(8).collect(),
            field("name").unwrap_or_default(),
            field("memo").unwrap_or_default(),
            field("trntype").unwrap_or_default(),
            field("trnamt").unwrap_or_default(),
            field("cursym")
                .filter(|_| is_foreign)
                .unwrap_or_else(|| currency.clone()),
        ];
        rows.push(Row { line, cells });
    }
    Ok(Table {
        header: HEADER.map(str::to_owned).into(),
        rows,
        has_decimal_points: true,
        is_signed_by_standard: true,
        ..Table::default()
    })
}
