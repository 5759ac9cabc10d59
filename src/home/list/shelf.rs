//! A line in the shop's terms. A recipe wants 8 cloves, and one takes a head of garlic off the shelf.

use schemars::JsonSchema;
use serde::Serialize;

use super::lines::Listed;
use crate::{
    foods::{
        food::Foods,
        measure::Pack,
        plurals,
        unit::{self, Amount, Dimension, Unit},
    },
    values::Quantity,
};

/// Counted units that a shop sells whole, as against those that a cook cuts or pulls off.
const SOLD_WHOLE: [&str; 22] = [
    "bag",
    "ball",
    "bar",
    "block",
    "bottle",
    "box",
    "bulb",
    "bunch",
    "can",
    "carton",
    "case",
    "container",
    "head",
    "jar",
    "jug",
    "loaf",
    "pack",
    "pot",
    "punnet",
    "tray",
    "tub",
    "tube",
];

pub struct Purchase {
    /// What one takes off the shelf. `None` is "some".
    pub taken: Option<Amount>,
    /// What each of those holds, where that is stated.
    size: Option<Amount>,
    /// The same, as the pantry counts it: a carton of eggs is 12 eggs.
    pub stocked: Option<Amount>,
    /// By a usual pack, and not the household's own.
    pub is_estimate: bool,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct BuyView {
    pub quantity: Option<f64>,
    pub unit: Option<Unit>,
    pub text: String,
    /// By a usual pack, and not the household's own.
    pub estimated: bool,
}

fn times(count: &Quantity, each: &Amount) -> Amount {
    Amount {
        quantity: count * &each.quantity,
        unit: each.unit.clone(),
    }
}

impl Listed {
    /// "2 milk" is two of whatever milk comes in, and "milk" with no amount is one.
    fn packs_asked_for(&self) -> Option<Quantity> {
        let Some(amount) = &self.line.amount else {
            return Some(1.into());
        };
        let is_nominal = self.line.meals.is_empty()
            && amount.unit.is_each()
            && self.line.size.is_none()
            && !plurals::comes_in_pieces(&self.line.name);
        is_nominal.then(|| amount.quantity.round_up_to(&1.into()))
    }

    /// An amount that a person gave stays as it is, unless no shop sells it, as with a spoonful.
    fn is_as_given(&self) -> bool {
        let is_spoons = |amount: &Amount| matches!(amount.unit.as_str(), "tsp" | "tbsp");
        (self.line.meals.is_empty() && self.line.wanted || self.line.is_exact)
            && self
                .line
                .amount
                .as_ref()
                .is_some_and(|amount| !is_spoons(amount))
    }

    /// How many of `one` the line comes to, with any fraction.
    fn count_of(&self, foods: &Foods, one: &Amount, pack: Option<&Pack>) -> Option<Quantity> {
        if let Some(count) = self.packs_asked_for() {
            return Some(count);
        }
        let amount = self.line.amount.as_ref().filter(|_| !self.is_as_given())?;
        let into = foods.measure(&self.food, &one.unit, None);
        let wanted = self
            .measure(foods, pack)?
            .convert(&amount.quantity, &into)?;
        Some(&wanted.quantity / &one.quantity)
    }

    fn in_own_packs(&self, foods: &Foods, pack: &Pack) -> Option<Purchase> {
        let count = self
            .count_of(foods, &pack.holds, Some(pack))?
            .round_up_to(&1.into());
        Some(Purchase {
            stocked: Some(times(&count, &pack.holds)),
            taken: Some(Amount {
                quantity: count,
                unit: pack.name.clone(),
            }),
            size: Some(pack.holds.clone()),
            is_estimate: false,
        })
    }

    /// The unit that it is usually bought in, if that is not the line's own.
    fn usual_unit(&self, foods: &Foods) -> Option<Unit> {
        let sold_by = self.food.figures?.sold_by();
        let Some(amount) = self
            .line
            .amount
            .as_ref()
            .filter(|_| self.packs_asked_for().is_none())
        else {
            return sold_by.filter(|unit| !unit.is_each());
        };
        let is_weighed_or_counted =
            amount.unit.dimension() == Dimension::Mass || amount.unit.is_each();
        let is_loose = sold_by.as_ref().is_none_or(Unit::is_each);
        let is_at_a_counter = matches!(self.food.aisle, "meat" | "fish");
        let is_part_of_one = |one: Quantity| {
            amount.unit.dimension() == Dimension::Mass
                && self
                    .measure(foods, None)
                    .and_then(|measure| measure.grams(&amount.quantity))
                    .is_some_and(|grams| grams < one)
        };
        if self.food.aisle == "produce"
            && sold_by.as_ref().is_some_and(Unit::is_each)
            && self.food.grams_in("each").is_some_and(is_part_of_one)
        {
            return sold_by;
        }
        if self.line.size.is_some()
            || SOLD_WHOLE.contains(&amount.unit.as_str())
            || (is_weighed_or_counted && (is_loose || is_at_a_counter))
        {
            return None;
        }
        // Nobody buys onions by the cup. Beans and berries are too many to count.
        let is_large = self
            .food
            .grams_in("each")
            .is_some_and(|grams| grams >= 30.into());
        sold_by.or_else(|| (is_large && !is_at_a_counter).then(Unit::default))
    }

    fn in_usual_packs(&self, foods: &Foods) -> Option<Purchase> {
        let one = Amount {
            quantity: 1.into(),
            unit: self.usual_unit(foods)?,
        };
        let count = self.count_of(foods, &one, None)?;
        // A usual pack's size is an estimate, and 400 g of coconut milk is one can although that holds 385.
        let is_in_pieces = self
            .line
            .amount
            .as_ref()
            .is_none_or(|amount| amount.unit.dimension() == Dimension::Count);
        let slack = if is_in_pieces {
            Quantity::default()
        } else {
            Quantity::ratio(1, 10)
        };
        let taken = times(
            &(&count - &slack).round_up_to(&1.into()).max(1.into()),
            &one,
        );
        let is_counted = self
            .line
            .amount
            .as_ref()
            .is_none_or(|amount| amount.unit.is_each())
            && plurals::comes_in_pieces(&self.line.name)
            && !matches!(one.unit.as_str(), "head" | "bulb");
        let each = foods.measure(&self.food, &Unit::default(), None);
        let pieces = foods
            .measure(&self.food, &one.unit, None)
            .convert(&taken.quantity, &each);
        let stocked = match pieces {
            Some(pieces) if is_counted => Amount {
                quantity: pieces.quantity.round_to(&1.into()).max(1.into()),
                unit: Unit::default(),
            },
            _ if taken.quantity < count => self.line.amount.clone()?,
            _ => taken.clone(),
        };
        Some(Purchase {
            taken: Some(taken),
            size: None,
            stocked: Some(stocked),
            is_estimate: true,
        })
    }

    pub fn purchase(&self, foods: &Foods, pack: Option<&Pack>) -> Purchase {
        let packed = match pack {
            Some(pack) => self.in_own_packs(foods, pack),
            None => self.in_usual_packs(foods),
        };
        let amount = self.line.amount.as_ref();
        packed.unwrap_or_else(|| Purchase {
            taken: amount.map(Amount::for_shopping),
            size: self.line.size.clone(),
            // Two 28 oz cans are kept as 56 oz, since a lot has no size.
            stocked: amount.map(|amount| match &self.line.size {
                Some(size) => times(&amount.quantity, size),
                None => amount.clone(),
            }),
            is_estimate: false,
        })
    }
}

impl Purchase {
    /// "1 head of garlic", "2 cans of chickpeas (14 oz each)".
    pub fn phrase(&self, name: &str) -> String {
        // One buys a head of garlic, and not of garlic cloves.
        let whole = [
            " cloves", " clove", " stalks", " ribs", " leaves", " sprigs",
        ]
        .iter()
        .find_map(|part| name.strip_suffix(part));
        let is_whole = self
            .taken
            .as_ref()
            .is_some_and(|taken| matches!(taken.unit.as_str(), "head" | "bulb"));
        unit::sized_phrase(
            self.taken.as_ref(),
            self.size.as_ref(),
            whole.filter(|_| is_whole).unwrap_or(name),
        )
    }

    pub fn view(&self, name: &str) -> BuyView {
        BuyView {
            quantity: self.taken.as_ref().map(|taken| taken.quantity.number()),
            unit: self.taken.as_ref().map(|taken| taken.unit.clone()),
            text: self.phrase(name),
            estimated: self.is_estimate,
        }
    }
}
