//! Needs, stock and list lines, grouped by the foods that can stand in for each other.

use crate::foods::table::Facts;
use crate::home::pantry::stock::Level;
use crate::{foods::ingredient::Ingredient, home::pantry::at_hand::AtHand};
use std::collections::BTreeMap;

use crate::{
    foods::{
        food::{Food, Foods},
        measure::Measure,
    },
    home::{
        household::Household,
        list::{lines::Listed, shopping::Shopping, struck::Struck},
        meals::Meal,
        pantry::{requirements::Requirement, stock::Stock},
    },
    values::{Result, limits, text},
};

/// As it was before the restock.
#[derive(Default)]
pub struct Family<'a> {
    pub key: String,
    pub needs: Vec<(&'a Meal, Requirement)>,
    /// Without what is doubtful.
    pub stocks: Vec<Stock>,
    pub doubtful: Vec<Stock>,
    /// Needs whose line a person has struck off the list.
    pub struck: Vec<Requirement>,
    /// Open lines first.
    pub lines: Vec<Listed>,
}

#[derive(Default)]
struct Families<'a> {
    all: Vec<Family<'a>>,
    positions: BTreeMap<String, usize>,
}

impl<'a> Families<'a> {
    fn get(&mut self, food: &Food, creates: bool) -> Option<&mut Family<'a>> {
        if creates && !self.positions.contains_key(&food.family) {
            self.positions.insert(food.family.clone(), self.all.len());
            self.all.push(Family {
                key: food.family.clone(),
                ..Family::default()
            });
        }
        self.all.get_mut(*self.positions.get(&food.family)?)
    }
}

/// A line that is in the basket counts for the whole pack that was taken off the shelf.
fn as_bought(shopping: &Shopping, listed: &Listed) -> Listed {
    let mut bought = listed.clone();
    if listed.line.amount.is_some() && listed.line.size.is_none() {
        bought.line.amount = shopping.purchase(listed).stocked;
    }
    bought
}

/// The meals' foods in the order of the recipes, then the pantry's staples.
pub fn gather<'a>(
    home: &Household,
    shopping: &Shopping,
    meals: &'a [Meal],
) -> Result<Vec<Family<'a>>> {
    let mut families = Families::default();
    let trusted: Vec<Stock> = shopping.pantry.trusted(home.today()).collect();
    let struck = home.all::<Struck>()?;
    let mut at_hand = AtHand::new(trusted.iter().cloned());
    for listed in &shopping.list.lines {
        at_hand.add_listed(&listed.line.name, &listed.food);
    }
    for meal in meals {
        let recipe = meal.read_ingredients(home, &shopping.foods)?;
        for ingredient in recipe.ingredients.iter().flat_map(Ingredient::foods) {
            for need in Requirement::of(&shopping.foods, ingredient, &at_hand, meal.date) {
                let struck = Struck::find(
                    &struck,
                    &shopping.foods,
                    &need.food,
                    &meal.main.title,
                    meal.date,
                );
                match (families.get(&need.food, true), struck) {
                    (Some(family), None) => family.needs.push((meal, need)),
                    (Some(family), Some(Struck { instead: None, .. })) => family.struck.push(need),
                    _ => {}
                }
            }
        }
    }
    for (stock, whole) in trusted.into_iter().zip(&shopping.pantry.stocks) {
        let could_be_low = stock.item.low_at.is_some()
            || matches!(stock.item.level, Some(Level::Low | Level::Out))
            || stock.item.expires.is_some();
        if let Some(family) = families.get(&stock.food, could_be_low) {
            if whole.item.is_doubtful(home.today()) {
                family.doubtful.push(whole.clone());
            }
            family.stocks.push(stock);
        }
    }
    for checked in [false, true] {
        for listed in shopping
            .list
            .lines
            .iter()
            .filter(|listed| listed.line.checked == checked)
        {
            if let Some(family) = families.get(&listed.food, false) {
                family.lines.push(if checked {
                    as_bought(shopping, listed)
                } else {
                    listed.clone()
                });
            }
        }
    }
    Ok(families.all)
}

impl Family<'_> {
    pub fn lines_for<'f>(&'f self, food: &'f Food) -> impl Iterator<Item = &'f Listed> {
        self.lines.iter().filter(|listed| listed.food.suits(food))
    }

    pub fn stocks_for<'f>(&'f self, food: &'f Food) -> impl Iterator<Item = &'f Stock> {
        self.stocks.iter().filter(|stock| stock.food.suits(food))
    }

    /// What to write on the list: the line that is there, else the pantry's name, else the recipes'
    /// if they agree.
    pub fn name_for(&self, need: &Requirement) -> String {
        let listed = self
            .lines
            .iter()
            .find(|listed| listed.food.sorts == need.food.sorts)
            .or_else(|| self.lines_for(&need.food).next());
        let alike = || {
            self.needs
                .iter()
                .map(|(_, other)| &other.food)
                .filter(|other| other.sorts == need.food.sorts)
        };
        let own = self
            .stocks
            .iter()
            .find(|stock| alike().any(|food| food.identity == stock.food.identity));
        let is_mixed =
            need.food.sorts.is_empty() && alike().any(|food| food.identity != need.food.identity);
        let has_one_row = alike().all(|food| food.facts == need.food.facts);
        let row_name = need.food.facts.map(Facts::name);
        let common = match (is_mixed, has_one_row) {
            (true, true) => row_name,
            (true, false) => need.food.general_name(),
            (false, _) => row_name.filter(|name| name.eq_ignore_ascii_case(&need.name)),
        };
        let name = listed
            .map(|listed| listed.line.name.as_str())
            .or(own.map(|stock| stock.item.name.as_str()))
            .or(common);
        name.unwrap_or(&need.name).to_owned()
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.needs
            .iter()
            .map(|(_, need)| &need.name)
            .chain(self.stocks.iter().map(|stock| &stock.item.name))
    }

    pub fn line_measure(&self, foods: &Foods, listed: &Listed) -> Option<Measure> {
        listed.measure(
            foods,
            self.stocks_for(&listed.food)
                .find_map(|stock| stock.item.pack.as_ref()),
        )
    }
}

pub fn skip(
    home: &mut Household,
    foods: &Foods,
    families: &mut Vec<Family>,
    names: &[String],
) -> Result<()> {
    limits::at_most(names.len(), limits::EDITS, "names to skip")?;
    for name in names {
        let name = text::name(name)?;
        let mut food = foods.food(&name);
        if families.iter().all(|family| family.key != food.family) {
            match text::find(
                &name,
                families.iter().filter_map(|family| family.names().next()),
                |name| name,
            )? {
                Some(found) => {
                    food = Food {
                        sorts: Vec::new(),
                        ..foods.food(found)
                    }
                }
                None => home.warn(format!(
                    "These meals don't call for {name}, so there was nothing to skip."
                )),
            }
        }
        let is_skipped = |other: &Food| food.sorts.is_empty() || other.sorts == food.sorts;
        for family in families
            .iter_mut()
            .filter(|family| family.key == food.family)
        {
            family.needs.retain(|(_, need)| !is_skipped(&need.food));
            family.stocks.retain(|stock| !is_skipped(&stock.food));
        }
    }
    Ok(())
}
