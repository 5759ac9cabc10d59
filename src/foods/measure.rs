//! Converting an amount of one food between units: exactly within mass and within volume, and by
//! estimate across them.

use serde::{Deserialize, Serialize};

use super::{
    food::{Food, Foods},
    unit::{Amount, Dimension, Measures, Unit},
};
use crate::values::Quantity;

/// How a household buys a food: a box of 12 each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pack {
    pub name: Unit,
    pub holds: Amount,
}

/// One unit of one food, in every form that it can be compared by.
#[derive(Clone, Debug)]
pub struct Measure {
    pub unit: Unit,
    /// What the unit stands for, where the name or a pack says more: a clove, or 400 g.
    means: Unit,
    size: Quantity,
    grams: Option<Quantity>,
    /// A stated size, as in a 14 oz can, makes the unit's own word too loose to compare by.
    is_sized: bool,
}

pub struct Converted {
    pub quantity: Quantity,
    /// By a typical density or piece weight.
    pub estimated: bool,
}

impl Foods {
    /// `holds` is what one of `unit` contains, if that was stated.
    pub fn measure(&self, food: &Food, unit: &Unit, holds: Option<&Amount>) -> Measure {
        let (times, means) = holds.map_or((1.into(), unit), |holds| {
            (holds.quantity.clone(), &holds.unit)
        });
        let means = food
            .counted_in
            .as_ref()
            .filter(|_| means.is_each())
            .unwrap_or(means)
            .clone();
        let size = &times * &means.size(self.measures);
        let grams_per_size = match means.dimension() {
            Dimension::Mass => Some(1.into()),
            Dimension::Volume => food.grams_in("cup").and_then(|grams| {
                let (cup, _) = Unit::known("cup")?;
                Some(&grams / &cup.size(Measures::Us))
            }),
            _ => food.grams_in(means.as_str()),
        };
        let grams = grams_per_size.map(|grams| &grams * &size);
        Measure {
            unit: unit.clone(),
            means,
            size,
            grams,
            is_sized: holds.is_some(),
        }
    }

    /// As [`Foods::measure`], knowing the household's pack for the food.
    pub fn measure_packed(&self, food: &Food, unit: &Unit, pack: Option<&Pack>) -> Measure {
        let is_pack =
            |pack: &&Pack| !unit.is_each() && (pack.name == *unit || unit.as_str() == "pack");
        self.measure(food, unit, pack.filter(is_pack).map(|pack| &pack.holds))
    }
}

impl Measure {
    pub fn convert(&self, quantity: &Quantity, to: &Self) -> Option<Converted> {
        let scaled = |from: &Quantity, to: &Quantity, estimated| {
            Some(Converted {
                quantity: &(quantity * from) / to,
                estimated,
            })
        };
        let dimension = self.means.dimension();
        if self.means == to.means
            || (matches!(dimension, Dimension::Mass | Dimension::Volume)
                && dimension == to.means.dimension())
        {
            return scaled(&self.size, &to.size, false);
        }
        match (&self.grams, &to.grams) {
            // A can of unstated size is taken for the can that the other side means, unless the
            // food's usual can is far from it.
            (from, into)
                if self.unit == to.unit
                    && self.is_sized != to.is_sized
                    && !far_apart(from.as_ref(), into.as_ref()) =>
            {
                Some(Converted {
                    quantity: quantity.clone(),
                    estimated: false,
                })
            }
            (Some(from), Some(into)) => scaled(from, into, true),
            _ => None,
        }
    }

    pub fn grams(&self, quantity: &Quantity) -> Option<Quantity> {
        Some(self.grams.as_ref()? * quantity)
    }

    pub fn converts_to(&self, other: &Self) -> bool {
        self.convert(&1.into(), other).is_some()
    }

    pub fn is_counted(&self) -> bool {
        self.unit.dimension() == Dimension::Count
    }
}

fn far_apart(one: Option<&Quantity>, other: Option<&Quantity>) -> bool {
    one.zip(other)
        .is_some_and(|(one, other)| one.max(other) > &(one.min(other) * &Quantity::ratio(3, 2)))
}

impl Converted {
    /// For storing: an estimate does not deserve an exact fraction's many digits.
    pub fn tidy(self) -> Quantity {
        if self.estimated {
            self.quantity.round_up_to(&Quantity::ratio(1, 100))
        } else {
            self.quantity
        }
    }
}

pub fn estimate_warning(name: &str) -> String {
    format!("For {name} I converted by a typical weight, so that is an estimate.")
}
