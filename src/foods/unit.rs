//! Units and amounts. The units themselves are in `data/units.csv`.

use std::{fmt, sync::LazyLock};

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::values::{Error, Quantity, Result, text};

/// Whose cups, spoons and pints the household's recipes mean.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Measures {
    #[default]
    Us,
    Metric,
    Australian,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Dimension {
    Mass,
    Volume,
    /// Bought whole. Each word is a dimension of its own: a bag is no number of cans.
    Count,
    /// A pinch or a splash, which cannot be measured.
    Vague,
    /// Only in the data file: a word such as "dozen" that is read as so many of another unit.
    Multiple,
}

#[derive(Deserialize)]
struct Row {
    unit: String,
    plural: String,
    kind: Dimension,
    /// In grams or millilitres.
    size: Quantity,
    aliases: String,
}

struct Table {
    rows: Vec<Row>,
    by_spelling: FxHashMap<String, usize>,
}

fn spelling(word: &str) -> String {
    text::key(&word.replace("(s)", "").replace('.', " "))
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let rows: Vec<Row> = crate::foods::data_rows(include_str!("data/units.csv")).collect();
    let mut by_spelling = FxHashMap::default();
    for (index, row) in rows.iter().enumerate() {
        for word in row
            .aliases
            .split('|')
            .chain([row.unit.as_str()])
            .filter(|word| !word.is_empty())
        {
            by_spelling.entry(spelling(word)).or_insert(index);
        }
    }
    Table { rows, by_spelling }
});

fn lookup(word: &str) -> Option<&'static Row> {
    // The one place where letter case matters.
    let word = match word.trim_end_matches('.') {
        "T" => "tbsp",
        "t" => "tsp",
        word => word,
    };
    TABLE.rows.get(*TABLE.by_spelling.get(&spelling(word))?)
}

/// In short form (`tbsp`), or a singular word (`can`).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Unit(String);

impl Default for Unit {
    fn default() -> Self {
        Self("each".into())
    }
}

impl Unit {
    /// A word from the table, and how many of the unit it stands for: a dozen is 12 each.
    pub fn known(word: &str) -> Option<(Self, Quantity)> {
        lookup(word).map(|row| {
            (
                Self(row.unit.clone()),
                if row.kind == Dimension::Multiple {
                    row.size.clone()
                } else {
                    1.into()
                },
            )
        })
    }

    /// Any other word is a household's own counted unit, such as a crate.
    pub fn parse(word: &str) -> Result<(Self, Quantity)> {
        if word.trim().is_empty() {
            return Ok((Self::default(), 1.into()));
        }
        if let Some(known) = Self::known(word.trim()) {
            return Ok(known);
        }
        let own = text::name(word)?.to_lowercase();
        if own.chars().count() > 24 || own.contains(|c: char| c.is_ascii_digit() || c == '|') {
            return Err(Error::invalid(format!(
                "{} is not a unit. Use one such as g, cup, can or each.",
                text::quoted(word)
            )));
        }
        let singular = own
            .strip_suffix('s')
            .filter(|start| start.len() > 2 && !start.ends_with('s'))
            .unwrap_or(&own);
        Ok((Self(singular.to_owned()), 1.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_known(&self) -> bool {
        self.row().is_some()
    }

    pub fn is_each(&self) -> bool {
        self.0 == "each"
    }

    fn row(&self) -> Option<&'static Row> {
        TABLE.rows.iter().find(|row| row.unit == self.0)
    }

    pub fn dimension(&self) -> Dimension {
        self.row().map_or(Dimension::Count, |row| row.kind)
    }

    /// Grams or millilitres in one of these; 1 for a counted unit.
    pub fn size(&self, measures: Measures) -> Quantity {
        let outside_the_us = match (self.as_str(), measures) {
            (_, Measures::Us) => None,
            ("tbsp", Measures::Australian) => Some("20"),
            ("tbsp", _) => Some("15"),
            ("tsp", _) => Some("5"),
            ("cup", _) => Some("250"),
            ("fl oz", _) => Some("28.4130625"),
            ("pint", _) => Some("568.26125"),
            ("quart", _) => Some("1136.5225"),
            ("gallon", _) => Some("4546.09"),
            _ => None,
        };
        outside_the_us
            .and_then(Quantity::parse)
            .or_else(|| self.row().map(|row| row.size.clone()))
            .unwrap_or_else(|| 1.into())
    }

    pub fn is_metric(&self) -> bool {
        matches!(self.as_str(), "g" | "kg" | "ml" | "l")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Amount {
    pub quantity: Quantity,
    pub unit: Unit,
}

impl Amount {
    /// A quantity and a unit word, as a client gave them.
    pub fn given(quantity: Quantity, unit: &str) -> Result<Self> {
        let (unit, times) = Unit::parse(unit)?;
        Ok(Self {
            quantity: &quantity * &times,
            unit,
        })
    }

    /// "2 cups of flour", "4 chicken thighs".
    pub fn of(&self, name: &str) -> String {
        let ends_with_unit = name
            .rsplit(' ')
            .next()
            .is_some_and(|last| text::key(last) == text::key(self.unit.as_str()));
        match self.unit.as_str() {
            "can" => format!("{self} of {}", name.trim_start_matches("canned ")),
            _ if self.unit.is_each() || ends_with_unit => {
                format!(
                    "{} {}",
                    self.figure(),
                    super::plurals::counted_name(name, &self.quantity)
                )
            }
            _ => format!("{self} of {name}"),
        }
    }

    fn figure(&self) -> String {
        self.quantity
            .as_fraction()
            .filter(|_| !self.unit.is_metric())
            .unwrap_or_else(|| self.quantity.to_string())
    }

    /// The same amount, in the unit that suits its size: 1500 g is 1.5 kg.
    pub(super) fn in_handy_unit(&self) -> Self {
        let rescaled = |unit: &str, top: u32, bottom: u32| {
            (
                &self.quantity * &Quantity::ratio(top, bottom),
                Unit(unit.into()),
            )
        };
        let is_below = |n: u32| self.quantity < n.into();
        let is_from = |n: u32| self.quantity >= n.into();
        let is_tidy = self.quantity.as_fraction().is_some() || self.quantity.whole().is_some();
        let (quantity, unit) = match self.unit.as_str() {
            "g" if is_from(1000) => rescaled("kg", 1, 1000),
            "ml" if is_from(1000) => rescaled("l", 1, 1000),
            "kg" if is_below(1) => rescaled("g", 1000, 1),
            "l" if is_below(1) => rescaled("ml", 1000, 1),
            "oz" if is_from(32) => rescaled("lb", 1, 16),
            "lb" if is_below(1) && !is_tidy => rescaled("oz", 16, 1),
            "tsp" if is_from(24) => rescaled("cup", 1, 48),
            "tsp" if is_from(6) => rescaled("tbsp", 1, 3),
            "tbsp" if is_from(8) => rescaled("cup", 1, 16),
            "cup" if self.quantity < Quantity::ratio(1, 5) => rescaled("tbsp", 16, 1),
            _ => (self.quantity.clone(), self.unit.clone()),
        };
        Self { quantity, unit }
    }

    /// The same amount or a little more, as one would look for it in a shop: 0.559 lb is 9 oz.
    pub fn for_shopping(&self) -> Self {
        let Self { quantity, unit } = self.in_handy_unit();
        let step = match unit.as_str() {
            "kg" | "l" => Quantity::ratio(1, 100),
            "g" | "ml" => 1.into(),
            _ if quantity.as_fraction().is_some() => return Self { quantity, unit },
            "oz" | "fl oz" | "tbsp" => Quantity::ratio(1, 2),
            _ => Quantity::ratio(1, 4),
        };
        Self {
            quantity: quantity.round_up_to(&step),
            unit,
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.unit.row() {
            _ if self.unit.is_each() => write!(f, "{}", self.figure()),
            _ if self.quantity <= 1.into() && !self.quantity.is_zero() => {
                write!(f, "{} {}", self.figure(), self.unit.0)
            }
            Some(row) => write!(f, "{} {}", self.figure(), row.plural),
            None => write!(f, "{} {}s", self.figure(), self.unit.0),
        }
    }
}

/// "2 cups of flour", or just "flour" when no amount is known.
pub fn phrase(amount: Option<&Amount>, name: &str) -> String {
    // Nobody says "1 bread".
    let is_idle = |amount: &&Amount| {
        amount.unit.is_each()
            && amount.quantity == 1.into()
            && !super::plurals::comes_in_pieces(name)
    };
    amount
        .filter(|amount| !is_idle(amount))
        .map_or_else(|| name.to_owned(), |amount| amount.for_shopping().of(name))
}

/// As [`phrase`], with what each one holds: "2 cans of chickpeas (14 oz each)".
pub fn sized_phrase(amount: Option<&Amount>, size: Option<&Amount>, name: &str) -> String {
    let phrase = phrase(amount, name);
    match size {
        Some(size) if amount.is_some_and(|amount| amount.quantity > 1.into()) => {
            format!("{phrase} ({size} each)")
        }
        Some(size) => format!("{phrase} ({size})"),
        None => phrase,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn amount(quantity: &str, unit: &str) -> Amount {
        Amount::given(Quantity::parse(quantity).unwrap(), unit).unwrap()
    }

    #[test]
    fn every_row_of_the_data_file_is_read() {
        assert_eq!(
            TABLE.rows.len(),
            include_str!("data/units.csv").lines().count() - 1
        );
    }

    #[test]
    fn units_come_back_in_short_form() {
        for (given, want) in [
            ("Tablespoons", "2 tbsp"),
            ("fl. oz.", "2 fl oz"),
            ("LBS", "2 lb"),
            ("tins", "2 cans"),
            ("dozen", "24"),
            ("dl", "200 ml"),
            ("Crates", "2 crates"),
        ] {
            assert_eq!(amount("2", given).to_string(), want);
        }
    }

    #[test]
    fn a_shopper_reads_round_amounts_that_are_never_short() {
        for (quantity, unit, want) in [
            ("0.559", "lb", "9 oz"),
            ("1500", "g", "1.5 kg"),
            ("0.2731", "kg", "274 g"),
            ("17", "tbsp", "1¼ cups"),
            ("1/3", "cup", "⅓ cup"),
        ] {
            assert_eq!(amount(quantity, unit).for_shopping().to_string(), want);
        }
    }
}
