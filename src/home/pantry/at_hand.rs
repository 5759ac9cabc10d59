//! What the house has or is about to buy, by family, for choosing among the foods that would do.

use jiff::civil::Date;
use rustc_hash::FxHashMap;

use super::stock::Stock;
use crate::foods::food::Food;

#[derive(Default)]
pub struct AtHand {
    stocks: FxHashMap<String, Vec<Stock>>,
    listed: FxHashMap<String, Vec<Food>>,
    /// By the family of a general food, the names of particular ones: cheddar, under cheese.
    stand_ins: FxHashMap<String, Vec<(String, Food)>>,
}

impl AtHand {
    pub fn new(stocks: impl IntoIterator<Item = Stock>) -> Self {
        let mut at_hand = Self::default();
        for stock in stocks {
            at_hand.note_stand_in(&stock.item.name, &stock.food);
            let family = at_hand.stocks.entry(stock.food.family.clone());
            family.or_insert_with(|| Vec::with_capacity(1)).push(stock);
        }
        at_hand
    }

    pub fn add_listed(&mut self, name: &str, food: &Food) {
        self.note_stand_in(name, food);
        let family = self.listed.entry(food.family.clone()).or_default();
        family.push(food.clone());
    }

    fn note_stand_in(&mut self, name: &str, food: &Food) {
        for family in food.stands_in_for() {
            let particular = self.stand_ins.entry(family).or_default();
            particular.push((name.to_owned(), food.clone()));
        }
    }

    pub fn family(&self, food: &Food) -> &[Stock] {
        self.stocks.get(&food.family).map_or(&[], Vec::as_slice)
    }

    pub fn stocks_for<'a>(&'a self, food: &'a Food) -> impl Iterator<Item = &'a Stock> {
        self.family(food)
            .iter()
            .filter(|stock| stock.food.suits(food))
    }

    pub fn is_listed(&self, food: &Food) -> bool {
        let mut listed = self.listed.get(&food.family).into_iter().flatten();
        listed.any(|other| other.suits(food))
    }

    pub fn has(&self, food: &Food, day: Date) -> bool {
        self.is_listed(food) || self.stocks_for(food).any(|stock| stock.item.has_some(day))
    }

    /// A particular food that is there, for a recipe that asks only for the general one.
    pub fn stand_in_for(&self, food: &Food, day: Date) -> Option<&(String, Food)> {
        if !food.sorts.is_empty() {
            return None;
        }
        let particular = self.stand_ins.get(&food.family)?;
        particular.iter().find(|(_, food)| self.has(food, day))
    }
}
