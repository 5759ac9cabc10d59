//! Taking an amount out of stock.

use jiff::civil::Date;

use super::stock::{Lot, Stock};
use crate::{
    foods::{food::Foods, measure::Measure, unit::Amount},
    values::Quantity,
};

/// What was drawn from stock towards one need.
#[derive(Default)]
pub struct Drawn {
    /// Still wanted, in the need's own measure.
    pub short: Quantity,
    pub estimated: bool,
    /// Stock that could not be converted, and so covered nothing.
    pub unconvertible: Vec<Amount>,
    /// The part of each lot that was used, with its item's name.
    pub taken: Vec<(String, Lot)>,
}

/// Takes `wanted` from these items' lots, soonest expiry first, never below zero, and what is doubtful on `day` last. Only lots that `is_usable`.
pub fn draw(
    stocks: &mut [&mut Stock],
    foods: &Foods,
    wanted: &Quantity,
    measure: &Measure,
    day: Date,
    is_usable: impl Fn(&Lot) -> bool,
) -> Drawn {
    let mut drawn = Drawn {
        short: wanted.clone(),
        ..Drawn::default()
    };
    let mut lots: Vec<(Measure, &String, &mut Lot)> = Vec::new();
    for stock in stocks.iter_mut() {
        let Stock { item, food } = &mut **stock;
        for lot in item.lots.iter_mut().filter(|lot| is_usable(lot)) {
            let measure = foods.measure_packed(food, &lot.amount.unit, item.pack.as_ref());
            lots.push((measure, &item.name, lot));
        }
    }
    lots.sort_by_key(|(.., lot)| (lot.is_doubtful(day), lot.soonest()));
    for (own, name, lot) in lots {
        if drawn.short.is_zero() {
            break;
        }
        let Some(held) = own.convert(&lot.amount.quantity, measure) else {
            drawn.unconvertible.push(lot.amount.clone());
            continue;
        };
        let mut taken = lot.clone();
        let left = &lot.amount.quantity * &(&(&held.quantity - &drawn.short) / &held.quantity);
        // Rounding must neither leave a crumb of chicken nor make a head of garlic a crumb short.
        let crumb = &wanted.clone().min(held.quantity.clone()) * &Quantity::ratio(1, 200);
        let is_used_exactly = (&held.quantity - &drawn.short) <= crumb;
        lot.amount.quantity = if is_used_exactly && own.unit != measure.unit {
            Quantity::default()
        } else if held.estimated {
            left.round_to(&Quantity::ratio(1, 1000))
        } else {
            left
        };
        taken.amount.quantity = &taken.amount.quantity - &lot.amount.quantity;
        drawn.taken.push((name.clone(), taken));
        drawn.short = &drawn.short - &held.quantity;
        if held.estimated && drawn.short <= crumb {
            drawn.short = Quantity::default();
        }
        drawn.estimated |= held.estimated;
    }
    for stock in stocks {
        stock.item.location = stock.item.place().cloned();
        stock
            .item
            .lots
            .retain(|lot| !lot.amount.quantity.is_negligible());
        stock.item.location.take_if(|_| !stock.item.lots.is_empty());
    }
    drawn
}
