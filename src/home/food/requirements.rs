//! What a recipe asks of the pantry. Shopping, cooking and searching all match ingredients to stock here, so they agree.

use jiff::civil::Date;

use super::{
    foods::{Food, Foods},
    ingredient::Ingredient,
    meals::Meal,
    measure::{Measure, estimate_warning},
    pantry::{self, Drawn, Level, Pantry, Stock},
    unit::Amount,
};
use crate::home::{Household, Result, speech, text};

/// One food that a recipe needs.
#[derive(Clone)]
pub struct Requirement {
    pub name: String,
    pub food: Food,
    pub amount: Option<Amount>,
    pub size: Option<Amount>,
    pub optional: bool,
}

impl Requirement {
    /// Nothing for water, two for "salt and pepper". Of alternatives, the first that `is_at_hand`, else the first.
    pub fn of(foods: &Foods, ingredient: &Ingredient, is_at_hand: impl Fn(&Food) -> bool) -> Vec<Self> {
        let amount = ingredient.amount();
        let sold_as = |name: &String| amount.as_ref().map_or_else(|| name.clone(), |amount| foods.sold_as(name, &amount.unit));
        let options = || [&ingredient.name].into_iter().chain(&ingredient.alternatives).map(sold_as);
        let at_hand = options().take_while(|_| !ingredient.alternatives.is_empty()).find(|name| is_at_hand(&foods.food(name)));
        let parts = foods.parts_of(&at_hand.unwrap_or_else(|| sold_as(&ingredient.name)));
        let required = |name: String| Self {
            food: foods.food(&name),
            name,
            amount: amount.clone(),
            size: ingredient.size.clone(),
            optional: ingredient.optional,
        };
        parts.into_iter().map(required).filter(|requirement| !requirement.food.is_on_tap()).collect()
    }

    pub fn measure(&self, foods: &Foods) -> Option<Measure> {
        self.amount.as_ref().map(|amount| foods.measure(&self.food, &amount.unit, self.size.as_ref()))
    }

    /// Takes what it can from `stocks`, which are of this food's family. `None` means that it is covered.
    pub fn draw(&self, foods: &Foods, stocks: &mut [&mut Stock], day: Date) -> (Option<Shortage>, Drawn) {
        let has = |level| stocks.iter().any(|stock| stock.item.level_on(day) == Some(level));
        let (Some(amount), Some(measure)) = (&self.amount, self.measure(foods)) else {
            let is_stocked = stocks.iter().any(|stock| has_some(stock, day));
            return ((!is_stocked).then_some(Shortage::Some), Drawn::default());
        };
        if has(Level::Plenty) {
            return (None, Drawn::default());
        }
        let drawn = pantry::draw(stocks, foods, &amount.quantity, &measure, day);
        ((!drawn.short.is_negligible()).then_some(Shortage::Measured), drawn)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shortage {
    /// An unmeasured ingredient is not in the house at all.
    Some,
    Measured,
}

pub fn has_some(stock: &Stock, day: Date) -> bool {
    matches!(stock.item.level_on(day), Some(Level::Plenty | Level::Low)) || stock.item.lots.iter().any(|lot| lot.is_good_on(day))
}

impl Pantry {
    pub fn has_some(&self, food: &Food, day: Date) -> bool {
        self.stocks.iter().any(|stock| stock.food.family == food.family && has_some(stock, day))
    }
}

/// Takes a cooked meal's ingredients out of the pantry. Optional ones stay, since nobody said that they went in.
pub fn use_up(home: &mut Household, meal: &Meal) -> Result<()> {
    let Some(recipe) = meal.read_recipe(home)? else { return Ok(()) };
    let foods = Foods::of(home)?;
    let mut pantry = Pantry::of(home, &foods)?;
    let (day, mut lacking, mut used) = (meal.date.min(home.today()), Vec::new(), false);
    for ingredient in recipe.ingredients.iter().filter(|ingredient| !ingredient.optional) {
        for requirement in Requirement::of(&foods, ingredient, |food| pantry.has_some(food, day)) {
            let mut stocks = pantry.family_mut(&requirement.food);
            let (shortage, drawn) = requirement.draw(&foods, &mut stocks, day);
            if drawn.estimated {
                home.warn(estimate_warning(&requirement.name));
            }
            used |= requirement
                .amount
                .is_some_and(|amount| drawn.short < amount.quantity && stocks.iter().any(|s| s.item.level.is_none()));
            lacking.extend((shortage == Some(Shortage::Measured)).then_some(requirement.name));
            for stock in stocks {
                home.put(&text::key(&stock.item.name), &stock.item)?;
            }
        }
    }
    if used {
        home.did(("take", "took"), "its ingredients", "out of the pantry");
    }
    if !lacking.is_empty() {
        home.warn(format!("The pantry showed less than the recipe uses of {}.", speech::list(&lacking)));
    }
    Ok(())
}
