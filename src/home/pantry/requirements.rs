//! What a recipe asks of the pantry. Shopping, cooking and searching all match ingredients to stock
//! here, so they agree.

use jiff::civil::Date;

use super::stock::{self, Drawn, Level, Pantry, Stock};
use crate::foods::{
    ingredient::Ingredient,
    measure::Measure,
    table::{Food, Foods},
    unit::{Amount, Unit},
};

/// One food that a recipe needs.
#[derive(Clone)]
pub struct Requirement {
    pub name: String,
    pub food: Food,
    pub amount: Option<Amount>,
    pub size: Option<Amount>,
    pub optional: bool,
    pub estimated: bool,
}

/// Parts that are bought as the whole, unless the household keeps the part itself.
const PARTS: [(&str, &str); 5] = [
    ("egg whites", "eggs"),
    ("egg yolks", "eggs"),
    ("lemon zest", "lemons"),
    ("lime zest", "limes"),
    ("orange zest", "oranges"),
];

pub fn whole_of(food: &Food) -> Option<&'static str> {
    PARTS
        .iter()
        .find(|(part, _)| food.facts.is_some_and(|facts| facts.name == *part))
        .map(|(_, whole)| *whole)
}

impl Requirement {
    /// Nothing for water, two for "salt and pepper". Of alternatives, the first that `is_at_hand`,
    /// else the first.
    pub fn of(
        foods: &Foods,
        ingredient: &Ingredient,
        is_at_hand: impl Fn(&Food) -> bool,
    ) -> Vec<Self> {
        let amount = ingredient.amount();
        let sold_as = |name: &String| {
            amount
                .as_ref()
                .map_or_else(|| name.clone(), |amount| foods.sold_as(name, &amount.unit))
        };
        let options = || {
            [&ingredient.name]
                .into_iter()
                .chain(&ingredient.alternatives)
                .map(sold_as)
        };
        let at_hand = options()
            .take_while(|_| !ingredient.alternatives.is_empty())
            .find(|name| is_at_hand(&foods.food(name)));
        let parts = foods.parts_of(&at_hand.unwrap_or_else(|| sold_as(&ingredient.name)));
        let required = |name: String| Self {
            food: foods.food(&name),
            name,
            amount: amount.clone(),
            size: ingredient.size.clone(),
            optional: ingredient.optional,
            estimated: false,
        };
        parts
            .into_iter()
            .map(required)
            .filter(|need| !need.food.is_on_tap())
            .map(|need| need.into_bought(foods, &is_at_hand))
            .collect()
    }

    fn into_bought(self, foods: &Foods, is_at_hand: impl Fn(&Food) -> bool) -> Self {
        let Some(whole) = whole_of(&self.food).filter(|_| !is_at_hand(&self.food)) else {
            return self;
        };
        let each = foods.measure(&self.food, &Unit::default(), None);
        let pieces = self
            .amount
            .as_ref()
            .zip(self.measure(foods))
            .and_then(|(amount, measure)| measure.convert(&amount.quantity, &each));
        let estimated = pieces.as_ref().is_some_and(|pieces| pieces.estimated);
        let amount = pieces.map(|pieces| Amount {
            quantity: pieces.tidy(),
            unit: Unit::default(),
        });
        Self {
            name: whole.to_owned(),
            food: foods.food(whole),
            amount,
            size: None,
            estimated,
            ..self
        }
    }

    pub fn measure(&self, foods: &Foods) -> Option<Measure> {
        self.amount
            .as_ref()
            .map(|amount| foods.measure(&self.food, &amount.unit, self.size.as_ref()))
    }

    /// Takes what it can from those of `stocks` that will do. `None` means that it is covered.
    pub fn draw<'s>(
        &self,
        foods: &Foods,
        stocks: impl Iterator<Item = &'s mut Stock>,
        day: Date,
    ) -> (Option<Shortage>, Drawn) {
        let mut stocks: Vec<&mut Stock> = stocks
            .filter(|stock| stock.food.suits(&self.food))
            .collect();
        let has = |level| {
            stocks
                .iter()
                .any(|stock| stock.item.level_on(day) == Some(level))
        };
        let (Some(amount), Some(measure)) = (&self.amount, self.measure(foods)) else {
            let is_stocked = stocks.iter().any(|stock| has_some(stock, day));
            return ((!is_stocked).then_some(Shortage::Some), Drawn::default());
        };
        if has(Level::Plenty) {
            return (None, Drawn::default());
        }
        let drawn = stock::draw(&mut stocks, foods, &amount.quantity, &measure, day);
        (
            (!drawn.short.is_negligible()).then_some(Shortage::Measured),
            drawn,
        )
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shortage {
    /// An unmeasured ingredient is not in the house at all.
    Some,
    Measured,
}

pub fn has_some(stock: &Stock, day: Date) -> bool {
    matches!(stock.item.level_on(day), Some(Level::Plenty | Level::Low))
        || stock.item.lots.iter().any(|lot| lot.is_good_on(day))
}

impl Pantry {
    pub fn has_some(&self, food: &Food, day: Date) -> bool {
        self.stocks
            .iter()
            .any(|stock| stock.food.suits(food) && has_some(stock, day))
    }
}
