//! What a recipe asks of the pantry. Shopping, cooking and searching all match ingredients to stock
//! here, so they agree.

use super::stock::{Lot, PantryItem};
use crate::values::Quantity;
use jiff::civil::Date;

use super::{
    at_hand::AtHand,
    stock::{self, Drawn, Level, Stock},
};
use crate::foods::{
    food::{Food, Foods},
    ingredient::Ingredient,
    measure::Measure,
    sources::Source,
    unit::Amount,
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

impl Requirement {
    /// For one of a line's [foods](Ingredient::foods): nothing for water, two for "salt and pepper".
    /// Of alternatives, the first that is at hand on `day`, else the first.
    pub fn of(foods: &Foods, ingredient: &Ingredient, at_hand: &AtHand, day: Date) -> Vec<Self> {
        Self::of_options(foods, &ingredient.options(foods), ingredient, at_hand, day)
    }

    /// As [`Requirement::of`], where the names of the alternatives are known already.
    pub fn of_options(
        foods: &Foods,
        options: &[impl AsRef<str>],
        ingredient: &Ingredient,
        at_hand: &AtHand,
        day: Date,
    ) -> Vec<Self> {
        let mut first = None;
        for option in options {
            let mut needs = Vec::new();
            for name in foods.parts_of(option.as_ref()) {
                let need = Self {
                    food: foods.food(&name),
                    name,
                    amount: ingredient.amount(),
                    size: ingredient.size.clone(),
                    optional: ingredient.optional,
                    estimated: false,
                };
                if !foods.is_never_bought(&need.food) {
                    needs.push(need.resolved(foods, at_hand, day));
                }
            }
            needs.retain(|need| !foods.is_never_bought(&need.food));
            if !needs.is_empty() && needs.iter().all(|need| at_hand.has(&need.food, day)) {
                return needs;
            }
            first.get_or_insert(needs);
        }
        first.unwrap_or_default()
    }

    /// Itself if it is in the house. Else what it is made from, or a particular food that will do.
    fn resolved(self, foods: &Foods, at_hand: &AtHand, day: Date) -> Self {
        let Some(source) = Source::of(&self.name, &self.food) else {
            return self.or_stand_in(at_hand, day);
        };
        let mut stocks = at_hand.family(&self.food).to_vec();
        let (shortage, _) = self.draw(foods, stocks.iter_mut(), day);
        if shortage.is_none() || at_hand.is_listed(&self.food) {
            return self;
        }
        let amount = self.amount.as_ref();
        let needed = amount.and_then(|amount| source.amount_for(foods, amount, self.size.as_ref()));
        let of_source = Self {
            food: foods.food(&source.name),
            name: source.name,
            estimated: needed.as_ref().is_some_and(|(_, estimated)| *estimated),
            amount: needed.map(|(amount, _)| amount),
            size: None,
            optional: self.optional,
        };
        let of_source = of_source.or_stand_in(at_hand, day);
        if source.is_usual_purchase || at_hand.has(&of_source.food, day) {
            return of_source;
        }
        self
    }

    fn or_stand_in(mut self, at_hand: &AtHand, day: Date) -> Self {
        if !at_hand.has(&self.food, day)
            && let Some((name, food)) = at_hand.stand_in_for(&self.food, day)
        {
            self.name.clone_from(name);
            self.food = Food {
                counted_in: self.food.counted_in,
                ..food.clone()
            };
        }
        self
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
        let (Some(amount), Some(measure)) = (&self.amount, self.measure(foods)) else {
            let is_stocked = stocks.iter().any(|stock| stock.item.has_some(day));
            return ((!is_stocked).then_some(Shortage::Some), Drawn::default());
        };
        let was_there = |arrived: Option<Date>| arrived.is_none_or(|arrived| arrived <= day);
        let is_usable = |lot: &Lot| lot.is_good_on(day) && was_there(lot.arrived);
        let mut drawn = stock::draw(
            &mut stocks,
            foods,
            &amount.quantity,
            &measure,
            day,
            is_usable,
        );
        for stock in stocks {
            let has_plenty =
                stock.item.level_on(day) == Some(Level::Plenty) && was_there(stock.item.noted);
            if has_plenty && use_some(&mut stock.item, measure.grams(&drawn.short)) {
                drawn.short = Quantity::default();
                drawn.unconvertible.clear();
                drawn.estimated = false;
            }
        }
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

/// Takes from "plenty", and returns whether it was enough. It always is, unless it is Steward's guess.
fn use_some(item: &mut PantryItem, grams: Option<Quantity>) -> bool {
    let Some((left, grams)) = item.grams_left.clone().zip(grams) else {
        return true;
    };
    if grams < left {
        item.grams_left = Some((&left - &grams).round_up_to(&Quantity::ratio(1, 10)));
    } else {
        item.drop_level();
    }
    grams <= left
}
