//! Lines that are on the list for meals, and are more than those meals now need.

use std::collections::BTreeSet;

use super::{buying, family, tally};
use crate::{
    foods::unit::Amount,
    home::{
        household::Household,
        list::{lines::Listed, shopping::Shopping},
        meals::Meal,
    },
    plan::Entry,
    values::Result,
};

pub struct Surplus {
    pub listed: Listed,
    /// What is still needed of it. `None` if nothing is.
    pub needed: Option<Amount>,
}

/// Works each line out afresh, as a restock of its meals and of `also` would with an empty list.
pub fn find(home: &Household, shopping: &Shopping, also: &[Meal]) -> Result<Vec<Surplus>> {
    let is_for_meals = |listed: &&Listed| {
        !listed.line.checked && (!listed.line.wanted || listed.line.own_share.is_some())
    };
    let lines: Vec<&Listed> = shopping.list.lines.iter().filter(is_for_meals).collect();
    if lines.is_empty() {
        return Ok(Vec::new());
    }
    let mut keys: BTreeSet<String> = lines
        .iter()
        .flat_map(|listed| listed.line.meals.keys().cloned())
        .collect();
    keys.extend(also.iter().map(Meal::key));
    let mut meals = Vec::new();
    for key in keys {
        meals.extend(Meal::with_key(home, &key)?.filter(|meal| meal.is_to_come(home.today())));
    }
    home.want_rows(meals.iter().flat_map(Entry::rows))?;
    let mut families = family::gather(home, shopping, &meals)?;

    let mut surplus = Vec::new();
    for listed in lines {
        let Some(family) = families
            .iter_mut()
            .find(|family| family.key == listed.food.family)
        else {
            surplus.extend(Surplus::of(listed, None));
            continue;
        };
        family.lines.retain(|other| other.line.checked);
        let (mut tallies, _) = tally::serve(&shopping.foods, family);
        tallies.retain(|tally| tally.food.suits(&listed.food) && tally.is_short());
        let needed = match tallies.as_mut_slice() {
            [] => None,
            [only] => match smaller_amount(shopping, family, listed, only) {
                Some(amount) => Some(amount),
                None => continue,
            },
            _ => continue,
        };
        surplus.extend(Surplus::of(listed, needed));
    }
    Ok(surplus)
}

fn smaller_amount(
    shopping: &Shopping,
    family: &family::Family,
    listed: &Listed,
    tally: &mut tally::Tally,
) -> Option<Amount> {
    let amount = listed
        .line
        .amount
        .as_ref()
        .filter(|_| !listed.line.is_exact && !tally.short.is_negligible())?;
    tally.restate(family.line_measure(&shopping.foods, listed)?);
    buying::round_up(&shopping.foods, family, tally);
    let unit = tally.measure.as_ref()?.unit.clone();
    let is_smaller = unit == amount.unit && !(&amount.quantity - &tally.short).is_negligible();
    is_smaller.then(|| Amount {
        quantity: tally.short.clone(),
        unit,
    })
}

impl Surplus {
    /// What a person asked for stays, so a line may have nothing to spare.
    fn of(listed: &Listed, for_meals: Option<Amount>) -> Option<Self> {
        let mut needed = for_meals;
        if let Some((share, amount)) = listed
            .line
            .own_share
            .clone()
            .zip(listed.line.amount.as_ref())
        {
            let quantity = needed.map_or(share.clone(), |needed| needed.quantity.max(share));
            if quantity >= amount.quantity {
                return None;
            }
            needed = Some(Amount {
                quantity,
                unit: amount.unit.clone(),
            });
        }
        Some(Self {
            listed: listed.clone(),
            needed,
        })
    }

    /// Makes the line smaller, or takes it off.
    pub fn drop(self, home: &mut Household, shopping: &mut Shopping) -> Result<()> {
        let Some(needed) = self.needed else {
            home.did(("take", "took"), &self.listed.line.name, "off the list");
            home.in_short(self.listed.gist());
            return shopping.list.take(home, &self.listed.line);
        };
        let mut smaller = self.listed.clone();
        smaller.line.amount = Some(needed);
        home.did(("cut back", "cut back"), &smaller.line.name, "on the list");
        shopping.list.save(home, Some(&self.listed.line), smaller)
    }
}
