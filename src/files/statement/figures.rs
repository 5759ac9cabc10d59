//! An amount as a bank writes it: `-1.204,50`, `(3.00)`, `500.00 CR`, `12,30-`, `£4.20`.

use super::{
    currencies,
    words::{List, Words},
};
use crate::files::cells::{DecimalMark, mark_shown};

/// Amounts are whole numbers of ten-thousandths, so that a running balance can be compared exactly.
pub const UNITS: f64 = 10_000.0;
const MOST_DIGITS: usize = 14;
const MINUS_SIGNS: [char; 5] = ['-', '−', '–', '(', '▲'];

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Out,
    In,
}

impl Direction {
    /// From a cell such as `Debit`, `H` or `+`.
    pub fn marked(cell: &str) -> Option<Self> {
        let words = Words::of(cell);
        if cell == "-" || words.has(List::OutMark) {
            Some(Self::Out)
        } else if cell == "+" || words.has(List::InMark) {
            Some(Self::In)
        } else {
            None
        }
    }

    pub fn sign(self) -> i64 {
        match self {
            Self::Out => -1,
            Self::In => 1,
        }
    }
}

pub struct Figure<'a> {
    /// With the marks between them.
    digits: &'a str,
    /// A workbook's own number, whose mark is a point whatever the text cells use.
    is_typed: bool,
    pub is_negative: bool,
    pub has_plus: bool,
    /// From `CR`, `DR` and the like.
    pub direction: Option<Direction>,
    pub currency: Option<&'a str>,
}

/// What banks put in a cell that has nothing to say.
pub fn is_blank(cell: &str) -> bool {
    matches!(cell, "" | "-" | "--" | "–" | "—" | "N/A" | "n/a" | "null")
}

/// False for a date, a telephone number or an account number.
fn is_grouped_as_money(digits: &str) -> bool {
    let is_mark = |c: char| matches!(c, '.' | ',' | ' ' | '\'' | '’');
    if !digits.chars().all(|c| c.is_ascii_digit() || is_mark(c)) {
        return false;
    }
    let marks: Vec<char> = digits.chars().filter(|c| is_mark(*c)).collect();
    let has_decimals = matches!(marks.as_slice(), ['.' | ','])
        || matches!(marks.as_slice(), [.., before, last @ ('.' | ',')] if before != last);
    let mut groups: Vec<&str> = digits.split(is_mark).collect();
    if has_decimals {
        groups.pop();
    }
    let whole_digits: usize = groups.iter().map(|group| group.len()).sum();
    let is_regular = match groups.as_slice() {
        // In India the higher groups have two digits.
        [first, middle @ .., last] => {
            first.len() <= 3
                && last.len() == 3
                && middle.iter().all(|group| matches!(group.len(), 2 | 3))
        }
        _ => true,
    };
    is_regular && whole_digits <= MOST_DIGITS
}

impl<'a> Figure<'a> {
    pub fn parse(cell: &'a str) -> Option<Self> {
        let cell = cell.trim_matches(['=', '"', '\'']);
        let typed = cell.strip_suffix("e0");
        let cell = typed.unwrap_or(cell);
        let mut start = cell.find(|c: char| c.is_ascii_digit())?;
        let end = cell.rfind(|c: char| c.is_ascii_digit())? + 1;
        // ".50" starts with its mark, but the point of "Rs.50" belongs to the rupees.
        if let Some(before) = cell.get(..start)?.strip_suffix(['.', ','])
            && !before.ends_with(char::is_alphabetic)
        {
            start -= 1;
        }
        let digits = cell
            .get(start..end)
            .filter(|digits| is_grouped_as_money(digits))?;
        let around = [cell.get(..start)?, cell.get(end..)?];
        let mut figure = Self {
            digits,
            is_typed: typed.is_some(),
            is_negative: around.iter().any(|side| side.contains(MINUS_SIGNS)),
            has_plus: around.iter().any(|side| side.contains('+')),
            direction: None,
            currency: None,
        };
        let is_break = |c: char| MINUS_SIGNS.contains(&c) || matches!(c, ' ' | '+' | ')' | '.');
        let labels = around.iter().flat_map(|side| side.split(is_break));
        for label in labels.filter(|label| !label.is_empty()) {
            if currencies::is_label(label) {
                figure.currency = Some(label);
            } else {
                figure.direction = Some(Direction::marked(label)?);
            }
        }
        Some(figure)
    }

    /// Digits alone could as well be a cheque's number.
    pub fn looks_like_money(&self) -> bool {
        self.digits.contains(['.', ','])
            || self.is_negative
            || self.has_plus
            || self.currency.is_some()
    }

    pub fn has_cents(&self) -> bool {
        self.digits
            .rsplit_once(['.', ','])
            .is_some_and(|(_, decimals)| decimals.len() == 2)
    }

    fn unspaced(&self) -> String {
        self.digits.replace([' ', '\'', '’'], "")
    }

    pub fn mark_shown(&self) -> Option<DecimalMark> {
        mark_shown(&self.unspaced()).filter(|_| !self.is_typed)
    }

    /// The mark in a figure such as "1,250", which could stand before decimals or thousands.
    pub fn doubtful_mark(&self) -> Option<char> {
        let mark = self.digits.chars().find(|c| matches!(c, '.' | ','));
        mark.filter(|_| !self.is_typed && self.mark_shown().is_none())
    }

    /// With no `usual` mark, a doubtful one is taken to stand before thousands.
    pub fn units(&self, usual: Option<DecimalMark>) -> Option<i64> {
        let typed = self.is_typed.then_some(DecimalMark::Point);
        let digits = self.unspaced();
        let plain = match typed.or(self.mark_shown()).or(usual) {
            Some(DecimalMark::Point) => digits.replace(',', ""),
            Some(DecimalMark::Comma) => digits.replace('.', "").replace(',', "."),
            None => digits.replace(['.', ','], ""),
        };
        let size = (plain.parse::<f64>().ok()? * UNITS).round() as i64;
        Some(if self.is_negative { -size } else { size })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_told_from_other_numbers() {
        for (cell, cents) in [
            ("-1.204,50", -120_450),
            ("(3.00)", -300),
            ("12,30-", -1230),
            ("-$1,204.50", -120_450),
            ("1 204,5 zł", 120_450),
            ("1'204.50", 120_450),
            ("Rs.1,20,450.00", 12_045_000),
            ("-.50", -50),
            ("500.00 CR", 50_000),
            ("-12.125e0", -1212),
        ] {
            let units = Figure::parse(cell).and_then(|figure| figure.units(None));
            assert_eq!(units.map(|units| units / 100), Some(cents), "{cell}");
        }
        for cell in [
            "15.03.2027",
            "2027-03-15",
            "10:30",
            "card 1",
            "020 7946 0000",
        ] {
            assert!(Figure::parse(cell).is_none(), "{cell}");
        }
    }
}
