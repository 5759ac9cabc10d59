//! The food table, `data/table/*.csv`, as `build.rs` has indexed it. `docs/foods.md` describes the
//! columns. A [`Facts`] is only a row's number: its cells are read when they are asked for.

use std::{fmt, iter, sync::LazyLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::unit::Unit;
use crate::values::{Error, Quantity, Result, text};

/// Aisles in the order of a walk through a shop. Foods in the aisle `tap` are never bought.
pub const AISLES: [&str; 14] = [
    "produce",
    "bakery",
    "meat",
    "fish",
    "dairy",
    "chilled",
    "dry goods",
    "cans and jars",
    "oils and sauces",
    "spices",
    "baking",
    "snacks and drinks",
    "frozen",
    "household",
];

static CELLS: &str = include_str!(concat!(env!("OUT_DIR"), "/food_cells.txt"));
/// Where every 256th cell starts, and how far past that each cell does.
static CELL_STARTS: (&[u32], &[u16]) = include!(concat!(env!("OUT_DIR"), "/food_cells.rs"));
static NAMES: LazyLock<Option<fst::Map<&[u8]>>> = LazyLock::new(|| {
    fst::Map::new(include_bytes!(concat!(env!("OUT_DIR"), "/food_names.fst")).as_slice()).ok()
});

/// In the order in which `build.rs` writes them.
#[derive(Clone, Copy)]
enum Column {
    Name,
    OtherNames,
    Aisle,
    KindOf,
    StandsIn,
    HasDistinctKinds,
    MadeFrom,
    Allergens,
    Diet,
    Staple,
    Sold,
    Grams,
    Days,
    Usda = 14,
    Nutrients,
    Waste,
}

fn cell_start(number: usize) -> Option<usize> {
    let (blocks, distances) = CELL_STARTS;
    Some(*blocks.get(number / 256)? as usize + usize::from(*distances.get(number)?))
}

fn row_count() -> usize {
    (CELL_STARTS.1.len() - 1) / (Column::Waste as usize + 1)
}

/// How a food and its first parent do for each other in a recipe.
#[derive(Clone, Copy, PartialEq)]
pub enum StandsIn {
    /// Either way, and so do its siblings: kosher salt and sea salt.
    Any,
    /// Either way, but its siblings do not: salted and unsalted butter.
    Plain,
    /// It does for the parent, and not the reverse: cheddar for cheese.
    Upward,
    /// The parent only classifies it: bacon is pork.
    Never,
}

/// Whether every brand of a food has something, or only some.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Maybe,
    Certain,
}

/// From the strictest to the loosest.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::EnumString,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Diet {
    Vegan,
    Vegetarian,
    Pescatarian,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Place {
    Cupboard,
    Fridge,
    Freezer,
}

/// Kilocalories and grams.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Nutrients {
    pub calories: f64,
    pub protein: f64,
    pub fat: f64,
    pub carbohydrate: f64,
}

/// One row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Facts(usize);

impl fmt::Debug for Facts {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// `phrase` as [`text::phrase`] gives it.
pub fn lookup(phrase: &str) -> Option<Facts> {
    let number = NAMES.as_ref()?.get(phrase)?;
    Some(Facts(number.try_into().ok()?))
}

pub fn named(name: &str) -> Option<Facts> {
    lookup(&text::phrase(name))
}

#[cfg(test)]
fn all() -> impl ExactSizeIterator<Item = Facts> {
    (0..row_count()).map(Facts)
}

fn with_certainty(item: &str) -> (&str, Certainty) {
    match item.strip_prefix('?') {
        Some(doubtful) => (doubtful, Certainty::Maybe),
        None => (item, Certainty::Certain),
    }
}

/// `cup=~120|each=50`, without the marks of estimates.
fn figures(cell: &str) -> impl Iterator<Item = (&str, &str)> {
    let pairs = cell.split('|').filter_map(|pair| pair.split_once('='));
    pairs.map(|(label, figure)| (label, figure.trim_start_matches('~')))
}

/// What a row says itself.
impl Facts {
    fn cell(self, column: Column) -> &'static str {
        let number = column as usize * row_count() + self.0;
        let span = cell_start(number).zip(cell_start(number + 1));
        span.and_then(|(start, end)| CELLS.get(start..end))
            .unwrap_or_default()
    }

    fn items(self, column: Column) -> impl Iterator<Item = &'static str> {
        self.cell(column).split_terminator('|')
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        iter::once(self.name()).chain(self.items(Column::OtherNames))
    }

    pub fn name(self) -> &'static str {
        self.cell(Column::Name)
    }

    pub fn aisle(self) -> &'static str {
        self.cell(Column::Aisle)
    }

    /// What it is a kind of.
    pub fn parents(self) -> impl Iterator<Item = Self> {
        self.items(Column::KindOf)
            .filter_map(|number| number.parse().ok().map(Self))
    }

    pub fn stands_in(self) -> StandsIn {
        match self.cell(Column::StandsIn) {
            "any" => StandsIn::Any,
            "plain" => StandsIn::Plain,
            "upward" => StandsIn::Upward,
            _ => StandsIn::Never,
        }
    }

    /// The table has kinds of it that a cook tells apart, so an unknown word may name another.
    pub fn has_distinct_kinds(self) -> bool {
        !self.cell(Column::HasDistinctKinds).is_empty()
    }

    pub fn made_from(self) -> impl Iterator<Item = (Self, Certainty)> {
        let origins = self.items(Column::MadeFrom).map(with_certainty);
        origins.filter_map(|(number, certainty)| Some((Self(number.parse().ok()?), certainty)))
    }

    /// Besides those of its parents and of what it is made from.
    pub fn own_allergens(self) -> impl Iterator<Item = (&'static str, Certainty)> {
        self.items(Column::Allergens).map(with_certainty)
    }

    /// The strictest diet that allows it, as far as this row alone says.
    pub fn own_diet(self) -> Diet {
        self.cell(Column::Diet).parse().unwrap_or(Diet::Vegan)
    }
}

/// What a row says, or takes from its parents.
impl Facts {
    /// Itself, then each row that it takes missing figures from. Dried thyme is a kind of herb, but
    /// keeps and weighs nothing like one, so a mere classification counts only within an aisle.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        iter::successors(Some(self), |facts| {
            let parent = facts.parents().next()?;
            let is_alike = facts.stands_in() != StandsIn::Never || parent.aisle() == facts.aisle();
            is_alike.then_some(parent)
        })
    }

    fn first_with(self, column: Column) -> Option<Self> {
        self.lineage().find(|facts| !facts.cell(column).is_empty())
    }

    fn inherited(self, column: Column) -> &'static str {
        self.first_with(column)
            .map_or("", |facts| facts.cell(column))
    }

    pub fn is_kind_of(self, other: Self) -> bool {
        self == other || self.parents().any(|parent| parent.is_kind_of(other))
    }

    /// As [`Facts::is_kind_of`], for a general food that code names: `is_a("herbs")`.
    pub fn is_a(self, general: &str) -> bool {
        self.name() == general || self.parents().any(|parent| parent.is_a(general))
    }

    /// The most general row that will do for it, and the sorts on the way there.
    pub fn general(self) -> (Self, Vec<String>) {
        let mut sorts = Vec::new();
        for row in self.lineage() {
            match row.stands_in() {
                StandsIn::Any => {}
                StandsIn::Plain => sorts.push(row.name().to_owned()),
                StandsIn::Upward | StandsIn::Never => return (row, sorts),
            }
        }
        (self, sorts)
    }

    pub fn is_always_made_from(self, other: Self) -> bool {
        self.made_from()
            .any(|origin| origin == (other, Certainty::Certain))
            || self
                .parents()
                .any(|parent| parent.is_always_made_from(other))
    }

    /// Most cupboards hold it.
    pub fn is_staple(self) -> bool {
        let is_as_good = self.stands_in() == StandsIn::Any;
        !self.cell(Column::Staple).is_empty()
            || (is_as_good && self.parents().next().is_some_and(Self::is_staple))
    }

    /// What one takes off the shelf. `None` for what is sold by weight.
    pub fn sold_by(self) -> Option<Unit> {
        Unit::known(self.inherited(Column::Sold)).map(|(unit, _)| unit)
    }

    /// In a counted unit, or in a US cup.
    pub fn grams_in(self, unit: &str) -> Option<Quantity> {
        for facts in self.lineage() {
            let mut weights = figures(facts.cell(Column::Grams));
            if let Some((_, grams)) = weights.find(|(label, _)| *label == unit) {
                return Quantity::parse(grams);
            }
            // That greens come in bags says nothing of a green that is sold by the bunch.
            let is_package = matches!(unit, "bag" | "box" | "pack" | "punnet" | "tub" | "carton");
            if is_package
                && facts.stands_in() == StandsIn::Never
                && self.inherited(Column::Sold) != unit
            {
                return None;
            }
        }
        None
    }

    /// Days from buying, in each place that suits it. The first is where it is usually kept.
    pub fn keeps(self) -> impl Iterator<Item = (Place, u16)> {
        figures(self.inherited(Column::Days))
            .filter_map(|(place, days)| Some((place.parse().ok()?, days.parse().ok()?)))
    }

    /// In 100 g.
    pub fn nutrients(self) -> Option<Nutrients> {
        let cell = self.inherited(Column::Nutrients);
        let mut figures = cell.split('|').map(|figure| figure.parse().ok());
        Some(Nutrients {
            calories: figures.next()??,
            protein: figures.next()??,
            fat: figures.next()??,
            carbohydrate: figures.next()??,
        })
    }

    /// The number of the USDA food whose nutrients these are, unless they are an estimate.
    pub fn usda_number(self) -> Option<&'static str> {
        let number = self.cell(Column::Usda);
        (!number.is_empty() && !number.starts_with('~')).then_some(number)
    }

    /// The share of its weight as bought that is bone, shell, peel or stone.
    pub fn waste(self) -> f64 {
        let source = self.first_with(Column::Nutrients).unwrap_or(self);
        source.cell(Column::Waste).parse().unwrap_or(0.0) / 100.0
    }
}

pub fn aisle_named(given: &str) -> Result<&'static str> {
    let missing = || {
        Error::invalid(format!(
            "There is no aisle called {}. Choose one of {}.",
            text::quoted(given),
            AISLES.join(", ")
        ))
    };
    text::find(given, AISLES, |aisle| aisle)?.ok_or_else(missing)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::foods::{allergy::Allergen, unit::Dimension};

    fn depth(facts: Facts, so_far: usize) -> usize {
        assert!(so_far < 20, "{facts:?} comes from itself");
        let origins = facts.made_from().map(|(origin, _)| origin);
        let deeper = facts.parents().chain(origins);
        deeper
            .map(|next| depth(next, so_far + 1))
            .max()
            .unwrap_or(so_far)
    }

    #[test]
    fn every_row_is_whole_and_none_comes_from_itself() {
        assert!(all().len() >= 2_000);
        for food in all() {
            depth(food, 0);
            assert!(
                AISLES.contains(&food.aisle()) || food.aisle() == "tap",
                "{food:?}"
            );
            for (allergen, _) in food.own_allergens() {
                assert!(
                    allergen == "any" || allergen.parse::<Allergen>().is_ok(),
                    "{food:?}"
                );
            }
            let diet = food.cell(Column::Diet);
            assert!(diet.is_empty() || diet.parse::<Diet>().is_ok(), "{food:?}");
            let is_related = food.stands_in() != StandsIn::Never;
            assert_eq!(is_related, !food.cell(Column::StandsIn).is_empty());
            for (label, _) in figures(food.cell(Column::Grams)) {
                let (unit, _) = Unit::known(label).unwrap();
                assert!(label == "cup" || unit.dimension() == Dimension::Count);
                assert!(!food.grams_in(unit.as_str()).unwrap().is_zero(), "{food:?}");
            }
            if matches!(food.aisle(), "household" | "tap") {
                continue;
            }
            let places = figures(food.inherited(Column::Days)).count();
            assert!(places > 0 && food.keeps().count() == places, "{food:?}");
            match food.sold_by() {
                Some(unit) => assert!(food.grams_in(unit.as_str()).is_some(), "{food:?}"),
                None => assert_eq!(food.inherited(Column::Sold), "weight", "{food:?}"),
            }
            let nutrients = food.nutrients().unwrap_or_else(|| panic!("{food:?}"));
            let grams = nutrients.protein + nutrients.fat + nutrients.carbohydrate;
            assert!(nutrients.calories <= 902.0 && grams <= 101.0, "{food:?}");
        }
    }

    #[test]
    fn a_row_takes_what_it_lacks_from_its_parents() {
        let sharp = named("mature Cheddar").unwrap();
        assert!(sharp.is_a("cheddar") && sharp.is_a("cheese") && sharp.is_a("dairy"));
        assert_eq!(sharp.grams_in("cup"), Some(113.into()));
        assert_eq!(sharp.keeps().next(), Some((Place::Fridge, 28)));
        assert_eq!(sharp.usda_number(), None);
        assert_eq!(named("cheddar").unwrap().usda_number(), Some("01009"));
        assert!(named("bacon").unwrap().is_a("pork"));
        assert!(named("kosher salt").unwrap().is_staple());
    }
}
