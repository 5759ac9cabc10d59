//! From what is wanting to what can be bought: staples, packs and whole pieces.

use jiff::civil::Date;

use super::{family::Family, tally::Tally};
use crate::{
    foods::{
        food::Foods,
        measure::Measure,
        unit::{Amount, Dimension},
    },
    home::pantry::stock::{PantryItem, Stock},
    values::Quantity,
};

/// A pack if one is known, else 1 of a counted unit, else the low mark. With none of those, no
/// particular amount.
fn shopping_unit(item: &PantryItem) -> Option<Amount> {
    let unit = item.low_at.as_ref().map_or(&item.unit, |low| &low.unit);
    let is_counted =
        unit.dimension() == Dimension::Count && (item.low_at.is_some() || !unit.is_each());
    let one = is_counted.then(|| Amount {
        quantity: 1.into(),
        unit: unit.clone(),
    });
    item.pack
        .as_ref()
        .map(|pack| pack.holds.clone())
        .or(one)
        .or_else(|| item.low_at.clone().filter(|low| !low.quantity.is_zero()))
}

/// A staple that is low, or will be after the meals, adds one shopping unit unless it is listed or
/// its shortfall is larger.
pub fn add_staples(
    foods: &Foods,
    family: &Family,
    left: &[Stock],
    last: Date,
    tallies: &mut Vec<Tally>,
) {
    for stock in left
        .iter()
        .filter(|stock| stock.is_low(foods, last) && !foods.is_never_bought(&stock.food))
    {
        let unit = shopping_unit(&stock.item)
            .map(|amount| (stock.measure(foods, &amount.unit), amount.quantity));
        let in_measure_of = |tally: &Tally| {
            unit.as_ref()
                .zip(tally.measure.as_ref())
                .and_then(|((own, quantity), into)| own.convert(quantity, into))
        };
        let is_listed = family.lines_for(&stock.food).next().is_some();
        let ranked = tallies
            .iter()
            .enumerate()
            .filter(|(_, tally)| tally.food.suits(&stock.food));
        // A shortfall always stands. A covered need shares its row only if it is this food, in a
        // unit that converts.
        let shares_row = |tally: &Tally| {
            tally.is_short()
                || is_listed
                || (tally.food.identity == stock.food.identity && in_measure_of(tally).is_some())
        };
        let found = ranked
            .filter(|(_, tally)| shares_row(tally))
            .min_by_key(|(_, tally)| !tally.is_short())
            .map(|(index, _)| index);
        let index = found.unwrap_or_else(|| {
            tallies.push(Tally::new(
                foods,
                stock.item.name.clone(),
                unit.as_ref().map(|(measure, _)| measure.clone()),
            ));
            tallies.len() - 1
        });
        let Some(tally) = tallies.get_mut(index) else {
            continue;
        };
        tally.is_staple = true;
        let is_larger = in_measure_of(tally).map_or(tally.short.is_negligible(), |staple| {
            staple.quantity > tally.short
        });
        match unit.filter(|_| is_larger) {
            _ if is_listed => {}
            Some((measure, quantity)) => {
                tally.restate(measure.clone());
                (tally.measure, tally.short, tally.name, tally.food) = (
                    Some(measure),
                    quantity,
                    stock.item.name.clone(),
                    stock.food.clone(),
                );
            }
            None => tally.is_missing |= tally.short.is_negligible(),
        }
    }
}

/// Rounds a shortfall up to whole packs, in the pantry item's unit unless a line is being topped
/// up, and then to whole pieces.
pub fn round_up(foods: &Foods, family: &Family, tally: &mut Tally) {
    let Some(own) = tally.measure.clone() else {
        return;
    };
    let is_top_up = family
        .lines_for(&tally.food)
        .any(|listed| !listed.line.checked && listed.line.amount.is_some());
    let packed = family.stocks_for(&tally.food).find_map(|stock| {
        let holds = &stock.item.pack.as_ref()?.holds;
        let of_pack = stock.measure(foods, &holds.unit);
        let of_pantry = stock.measure(foods, &stock.item.unit);
        let in_own = of_pack.convert(&holds.quantity, &own)?;
        Some(
            match of_pack
                .convert(&holds.quantity, &of_pantry)
                .filter(|held| !held.estimated)
            {
                _ if is_top_up => (None, in_own.tidy()),
                Some(held) => (Some(of_pantry), held.quantity),
                None => (Some(of_pack), holds.quantity.clone()),
            },
        )
    });
    if let Some((measure, step)) = packed {
        measure
            .into_iter()
            .for_each(|measure| tally.restate(measure));
        tally.short = tally.short.round_up_to(&step);
    }
    if tally.measure.as_ref().is_some_and(Measure::is_counted) {
        // What is left of 0.333 times three is no reason for another onion.
        tally.short = (&tally.short - &Quantity::ratio(1, 1001)).round_up_to(&1.into());
    } else if tally.estimated {
        tally.short = tally.short.round_up_to(&Quantity::ratio(1, 1000));
    }
}
