//! Serving each meal in turn from the pantry and then from the list, and adding up what is left
//! wanting.

use std::collections::BTreeMap;

use super::family::Family;
use crate::{
    foods::{
        food::{Food, Foods},
        measure::Measure,
        unit::{Amount, Unit},
    },
    home::pantry::{
        requirements::{Requirement, Shortage},
        stock::Stock,
    },
    values::Quantity,
};

/// Needs for one food whose amounts can be added together: one line on the list.
pub struct Tally {
    pub name: String,
    pub food: Food,
    /// The sort that the recipes asked for, if they asked for one.
    sorts: Vec<String>,
    /// The listed line's, else the first recipe's. `None` when nothing is measured.
    pub measure: Option<Measure>,
    pub size: Option<Amount>,
    pub meals: BTreeMap<String, String>,
    pub required: Quantity,
    pub short: Quantity,
    /// Wanted in no particular amount, and neither stocked nor listed.
    pub is_missing: bool,
    pub leans_on_list: bool,
    pub is_staple: bool,
    pub estimated: bool,
    /// Something held that could not be converted, and the unit that was wanted.
    pub conflict: Option<(Amount, Unit)>,
}

impl Tally {
    pub fn new(foods: &Foods, name: String, measure: Option<Measure>) -> Self {
        let food = foods.food(&name);
        let nothing = Quantity::default;
        Self {
            name,
            sorts: food.sorts.clone(),
            food,
            measure,
            size: None,
            meals: BTreeMap::new(),
            required: nothing(),
            short: nothing(),
            is_missing: false,
            leans_on_list: false,
            is_staple: false,
            estimated: false,
            conflict: None,
        }
    }

    fn starting_with(foods: &Foods, family: &Family, need: &Requirement) -> Self {
        let mut tally = Self {
            sorts: need.food.sorts.clone(),
            ..Self::new(foods, family.name_for(need), None)
        };
        let own = need.measure(foods);
        let lines = family
            .lines
            .iter()
            .filter(|listed| listed.food.identity == tally.food.identity);
        let mut measured = lines.filter_map(|listed| {
            Some((
                family.line_measure(foods, listed)?,
                listed.line.size.clone(),
            ))
        });
        (tally.measure, tally.size) = match measured
            .find(|(measure, _)| own.as_ref().is_none_or(|own| own.converts_to(measure)))
        {
            Some((measure, size)) => (Some(measure), size),
            None => (recipe_measure(foods, &tally.food, need), need.size.clone()),
        };
        tally
    }

    pub fn is_short(&self) -> bool {
        self.is_missing || !self.short.is_negligible()
    }

    /// Puts the figures in another measure, if they can be.
    pub fn restate(&mut self, into: Measure) {
        if let Some(factor) = self
            .measure
            .as_ref()
            .and_then(|own| own.convert(&1.into(), &into))
        {
            (self.required, self.short) = (
                &self.required * &factor.quantity,
                &self.short * &factor.quantity,
            );
            (self.measure, self.size, self.estimated) =
                (Some(into), None, self.estimated || factor.estimated);
        }
    }
}

/// The recipe's unit, as it applies to the name that the line will have: 2 "garlic cloves" are 2
/// cloves of "garlic".
fn recipe_measure(foods: &Foods, listed_as: &Food, need: &Requirement) -> Option<Measure> {
    let unit = &need.amount.as_ref()?.unit;
    let whole = Unit::known("head")
        .map(|(head, _)| head)
        .filter(|head| listed_as.grams_in(head.as_str()).is_some());
    let renamed = need
        .food
        .counted_in
        .clone()
        .or(whole)
        .filter(|_| unit.is_each() && need.food.counted_in != listed_as.counted_in);
    Some(foods.measure(
        listed_as,
        renamed.as_ref().unwrap_or(unit),
        need.size.as_ref(),
    ))
}

/// Returns the tallies, and the stock that is left after the meals.
pub fn serve(foods: &Foods, family: &Family) -> (Vec<Tally>, Vec<Stock>) {
    let mut left = family.stocks.clone();
    let mut lines = family.lines.clone();
    let mut tallies = Vec::<Tally>::new();
    let mut needs: Vec<_> = family
        .needs
        .iter()
        .filter(|(_, need)| !need.optional)
        .collect();
    // An unmeasured need rides on a measured one, and a need for any kind can make do with what the
    // particular ones leave.
    needs
        .sort_by_key(|(meal, need)| (need.amount.is_none(), need.food.sorts.is_empty(), meal.date));
    for (meal, need) in needs {
        let own = need.measure(foods);
        let takes = |tally: &Tally| match (&own, &tally.measure) {
            // Plain "butter" joins the unsalted butter, so that one block is bought and not two.
            (Some(own), Some(measure)) => {
                (tally.sorts == need.food.sorts || need.food.sorts.is_empty())
                    && own.converts_to(measure)
            }
            _ => tally.sorts == need.food.sorts || (own.is_none() && need.food.sorts.is_empty()),
        };
        if !tallies.iter().any(takes) {
            tallies.push(Tally::starting_with(foods, family, need));
        }
        let Some(tally) = tallies.iter_mut().find(|tally| takes(tally)) else {
            continue;
        };
        tally.meals.insert(meal.key(), meal.main.title.clone());
        let mut untouched = family.stocks.clone();
        let stocks = if own.is_some() {
            &mut left
        } else {
            &mut untouched
        };
        let (shortage, drawn) = need.draw(foods, stocks.iter_mut(), meal.date);
        let is_listed = family.lines_for(&need.food).next().is_some();
        tally.is_missing |= shortage == Some(Shortage::Some) && !is_listed;
        tally.leans_on_list |= shortage.is_some() && is_listed;

        let factor = own
            .as_ref()
            .zip(tally.measure.as_ref())
            .and_then(|(own, into)| own.convert(&1.into(), into));
        let (Some(own), Some(amount), Some(factor)) = (own, &need.amount, factor) else {
            continue;
        };
        let mut short = drawn.short;
        let mut unconvertible = drawn.unconvertible;
        for listed in lines
            .iter_mut()
            .filter(|listed| listed.food.suits(&need.food))
        {
            let (Some(measure), Some(on_list)) = (
                family.line_measure(foods, listed),
                listed.line.amount.as_mut(),
            ) else {
                continue;
            };
            match measure.convert(&on_list.quantity, &own) {
                Some(held) => {
                    on_list.quantity =
                        &on_list.quantity * &(&(&held.quantity - &short) / &held.quantity);
                    short = &short - &held.quantity;
                }
                None => unconvertible.push(on_list.clone()),
            }
        }
        tally.required = &tally.required + &(&amount.quantity * &factor.quantity);
        tally.short = &tally.short + &(&short * &factor.quantity);
        tally.estimated |= factor.estimated || drawn.estimated || need.estimated;
        tally.conflict = tally
            .conflict
            .take()
            .or_else(|| Some((unconvertible.pop()?, amount.unit.clone())));
    }
    (tallies, left)
}
