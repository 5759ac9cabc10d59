//! What cooking a meal takes out of the pantry.

use super::Meal;
use crate::home::pantry::at_hand::AtHand;
use crate::{
    foods::{food::Foods, measure::estimate_warning},
    home::{
        household::Household,
        pantry::{
            requirements::{Requirement, Shortage},
            stock::{Level, Pantry, Stock},
        },
    },
    values::{Result, speech, text},
};

/// Takes a cooked meal's ingredients out of the pantry. Optional ones stay, since nobody said that
/// they went in.
pub fn use_up(home: &mut Household, meal: &Meal) -> Result<()> {
    let foods = Foods::of(home)?;
    let Some(recipe) = meal.read_whole(home, &foods)? else {
        return Ok(());
    };
    let mut pantry = Pantry::of(home, &foods)?;
    let day = meal.date.min(home.today());
    let mut lacking = Vec::new();
    let mut estimated = Vec::new();
    let mut used = false;
    let at_hand = AtHand::new(pantry.stocks.iter().cloned());
    for ingredient in recipe.needed() {
        for requirement in Requirement::of(&foods, ingredient, &at_hand, day) {
            let (shortage, drawn) = requirement.draw(&foods, pantry.stocks.iter_mut(), day);
            let stocks: Vec<&Stock> = pantry
                .stocks
                .iter()
                .filter(|stock| stock.food.suits(&requirement.food))
                .collect();
            let is_counted = stocks
                .iter()
                .all(|stock| stock.item.level != Some(Level::Plenty));
            used |= is_counted
                && requirement
                    .amount
                    .as_ref()
                    .is_some_and(|amount| drawn.short < amount.quantity);
            estimated.extend(drawn.estimated.then(|| requirement.name.clone()));
            lacking
                .extend((shortage == Some(Shortage::Measured)).then(|| requirement.name.clone()));
            for stock in stocks {
                home.put(&text::key(&stock.item.name), &stock.item)?;
            }
        }
    }
    if used {
        home.did(("take", "took"), "its ingredients", "out of the pantry");
    }
    if !estimated.is_empty() {
        home.warn(estimate_warning(&speech::list(&estimated)));
    }
    if !lacking.is_empty() {
        home.warn(format!(
            "The pantry showed less than the recipe uses of {}.",
            speech::list(&lacking)
        ));
    }
    Ok(())
}
