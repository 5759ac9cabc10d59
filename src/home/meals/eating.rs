//! What meals take out of the pantry.
//!
//! Nobody marks a dinner as cooked, so one whose day has passed counts as eaten. Before a command or
//! a read looks at the pantry, [`eat_past_meals`] takes the ingredients of each such meal and notes on
//! the meal what it took. Those edits are provisional. They are stored only along with a command
//! that changes the pantry or the meal plan itself, and are otherwise worked out again next time.
//! So the stored pantry is never newer than a meal that has not had its share of it, and a meal that
//! turns out to have been skipped can give back exactly what it took.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{
    Dish, Meal,
    dish::{Origin, USUAL_SERVINGS},
};
use crate::foods::unit::{Amount, Dimension};
use crate::{
    foods::{food::Foods, measure::estimate_warning},
    home::{
        household::Household,
        list::struck::Struck,
        pantry::{
            at_hand::AtHand,
            requirements::{Requirement, Shortage},
            stock::{Lot, Pantry, PantryItem, Stock},
        },
    },
    plan::Entry,
    values::{Result, dates, speech, text},
};

/// How late a meal or a purchase can be recorded and still change the pantry.
const LOOK_BACK_DAYS: i64 = 30;
const LONGEST_ABSENCE_DAYS: i64 = 366;

/// Part of one lot of one pantry item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Taken {
    pub item: String,
    pub lot: Lot,
}

#[derive(Default)]
struct Eaten {
    taken: Vec<Taken>,
    /// Foods of which the pantry had less than the recipe uses.
    lacking: Vec<String>,
    estimated: Vec<String>,
}

struct Kitchen {
    foods: Foods,
    pantry: Pantry,
    at_hand: AtHand,
    struck: Vec<Struck>,
}

impl Kitchen {
    fn of(home: &Household) -> Result<Self> {
        let foods = Foods::of(home)?;
        let pantry = Pantry::of(home, &foods)?;
        Ok(Self {
            at_hand: AtHand::new(pantry.stocks.iter().cloned()),
            struck: home.all()?,
            pantry,
            foods,
        })
    }

    /// Optional ingredients stay, since nobody said that they went in.
    fn eat(&mut self, home: &mut Household, meal: &Meal) -> Result<Eaten> {
        let mut eaten = Eaten::default();
        let recipe = meal.read_ingredients(home, &self.foods)?;
        let day = meal.date.min(home.today());
        for ingredient in recipe.needed() {
            for mut need in Requirement::of(&self.foods, ingredient, &self.at_hand, day) {
                if let Some(substitute) = Struck::find(
                    &self.struck,
                    &self.foods,
                    &need.food,
                    &meal.main.title,
                    meal.date,
                )
                .and_then(|struck| struck.instead.clone())
                {
                    need.food = self.foods.food(&substitute);
                    need.name = substitute;
                }
                self.take(home, &need, meal, &mut eaten)?;
            }
        }
        for dish in meal.dishes() {
            if let Some(need) = self.portion_from_freezer(dish, meal.guests) {
                self.take(home, &need, meal, &mut eaten)?;
            }
        }
        Ok(eaten)
    }

    /// The pantry may list a frozen dish under its name, in servings or by the tub.
    fn portion_from_freezer(&self, dish: &Dish, guests: u32) -> Option<Requirement> {
        if dish.origin != Some(Origin::Freezer) {
            return None;
        }
        let stock = self.pantry.exact(&self.foods, &dish.title)?;
        let unit = stock.item.unit.clone();
        let count = match unit.as_str() {
            "serving" | "portion" => dish.servings_with(guests).unwrap_or(USUAL_SERVINGS),
            _ if matches!(unit.dimension(), Dimension::Mass | Dimension::Volume) => return None,
            _ => 1,
        };
        Some(Requirement {
            name: stock.item.name.clone(),
            food: stock.food.clone(),
            amount: Some(Amount {
                quantity: count.into(),
                unit,
            }),
            size: None,
            optional: false,
            estimated: false,
        })
    }

    fn take(
        &mut self,
        home: &mut Household,
        need: &Requirement,
        meal: &Meal,
        eaten: &mut Eaten,
    ) -> Result<()> {
        let day = meal.date.min(home.today());
        let is_it = |stock: &&mut Stock| stock.food.suits(&need.food);
        let mut stocks: Vec<&mut Stock> = self.pantry.stocks.iter_mut().filter(is_it).collect();
        let before: Vec<_> = stocks.iter().map(|stock| stock.item.clone()).collect();
        let (shortage, drawn) = need.draw(
            &self.foods,
            stocks.iter_mut().map(|stock| &mut **stock),
            day,
        );
        for (stock, before) in stocks.iter_mut().zip(before) {
            for (_, lot) in drawn.taken.iter().filter(|(item, _)| *item == before.name) {
                stock.item.note_started_on(&stock.food, lot, day);
            }
            if !meal.cooked && stock.item.lots != before.lots {
                stock.item.note_assumed_meal(&stock.food);
            }
            if stock.item != before {
                home.put(&text::key(&stock.item.name), &stock.item)?;
            }
        }
        eaten.taken.extend(
            drawn
                .taken
                .into_iter()
                .map(|(item, lot)| Taken { item, lot }),
        );
        if drawn.estimated {
            eaten.estimated.push(need.name.clone());
        }
        if shortage == Some(Shortage::Measured) {
            eaten.lacking.push(need.name.clone());
        }
        Ok(())
    }
}

fn past_meals(home: &Household, from: Date) -> Result<Vec<Meal>> {
    let mut meals = Meal::between(home, from, dates::plus_days(home.today(), -1))?;
    // A repeat's day is given an entry as it is eaten, so that it outlasts the repeat.
    let uses_stock = |meal: &Meal| {
        meal.takes_ingredients()
            || meal
                .dishes()
                .any(|dish| dish.origin == Some(Origin::Freezer))
    };
    meals.retain(|meal| !meal.skipped && (uses_stock(meal) || meal.repeats.is_some()));
    Ok(meals)
}

fn eat_all(home: &mut Household, meals: Vec<Meal>) -> Result<()> {
    if meals.is_empty() {
        return Ok(());
    }
    home.want_rows(meals.iter().flat_map(Entry::rows))?;
    let mut kitchen = Kitchen::of(home)?;
    for mut meal in meals {
        meal.taken = Some(kitchen.eat(home, &meal)?.taken);
        home.put(&meal.key(), &meal)?;
    }
    Ok(())
}

pub fn eat_past_meals(home: &mut Household) -> Result<()> {
    let recently = dates::plus_days(home.today(), -LOOK_BACK_DAYS);
    let mut meals = past_meals(home, recently)?;
    // Once a meal has had its share, all before it have. If none has, the household may have been away for longer.
    if meals.iter().all(|meal| meal.taken.is_none())
        && let Some(day) = last_stocked(home)?.filter(|day| *day < recently)
    {
        meals = past_meals(
            home,
            day.max(dates::plus_days(home.today(), -LONGEST_ABSENCE_DAYS)),
        )?;
    }
    meals.retain(|meal| !meal.cooked && meal.taken.is_none());
    eat_all(home, meals)
}

fn last_stocked(home: &Household) -> Result<Option<Date>> {
    let items = home.all::<PantryItem>()?;
    let lots = items.iter().flat_map(|item| &item.lots);
    let arrivals = lots.map(|lot| lot.arrived.unwrap_or_else(|| home.upgraded_on()));
    Ok(arrivals
        .chain(items.iter().filter_map(|item| item.noted))
        .max())
}

/// Shopping that is recorded late was in the house for the meals since, so they are served again.
pub fn eat_again_since(home: &mut Household, day: Date) -> Result<()> {
    let mut meals = past_meals(
        home,
        day.max(dates::plus_days(home.today(), -LOOK_BACK_DAYS)),
    )?;
    meals.retain(|meal| meal.taken.is_some());
    for meal in &mut meals {
        give_back(home, meal)?;
    }
    eat_all(home, meals)
}

/// For a meal that someone says is cooked. One that has had its share already takes nothing more.
pub(super) fn cook(home: &mut Household, meal: &mut Meal) -> Result<()> {
    if meal.taken.is_some() || dates::days_between(meal.date, home.today()) > LOOK_BACK_DAYS {
        return Ok(());
    }
    let eaten = Kitchen::of(home)?.eat(home, meal)?;
    if !eaten.taken.is_empty() {
        home.did(("take", "took"), "its ingredients", "out of the pantry");
    }
    if !eaten.estimated.is_empty() {
        home.warn(estimate_warning(&speech::list(&eaten.estimated)));
    }
    if !eaten.lacking.is_empty() {
        home.warn(format!(
            "The pantry showed less than the recipe uses of {}.",
            speech::list(&eaten.lacking)
        ));
    }
    meal.taken = Some(eaten.taken);
    Ok(())
}

/// Returns whether anything went back. What has been counted since is right as it stands.
pub(super) fn give_back(home: &mut Household, meal: &mut Meal) -> Result<bool> {
    let taken = meal.taken.take().unwrap_or_default();
    if taken.is_empty() {
        return Ok(false);
    }
    let foods = Foods::of(home)?;
    let mut pantry = Pantry::of(home, &foods)?;
    let mut has_returned = false;
    for Taken { item, lot } in taken {
        let is_as_it_was = |stock: &&Stock| stock.item.noted.is_none_or(|day| day <= meal.date);
        if let Some(mut stock) = pantry.exact(&foods, &item).filter(is_as_it_was).cloned() {
            stock.item.add_lot(lot, home.today());
            stock.item.assumed_meals = stock.item.assumed_meals.saturating_sub(1);
            pantry.save(home, stock)?;
            has_returned = true;
        }
    }
    Ok(has_returned)
}
