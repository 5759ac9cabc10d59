//! A double batch and its leftovers. The leftovers name the meal that they come from, and that meal's
//! spare servings are worked out from them after every change.

use jiff::civil::Date;

use super::{
    Meal,
    dish::{Dish, Origin, Slot, USUAL_SERVINGS},
};
use crate::{
    home::household::Household,
    values::{Error, Result, dates, speech},
};

/// Cooked food keeps for three or four days in a fridge.
const FRIDGE_DAYS: i64 = 4;

/// The meal of that day which is cooked before `eaten`: its dinner, else the latest.
pub(super) fn source(home: &mut Household, day: Date, eaten: (Date, Slot)) -> Result<Meal> {
    let mut meals = Meal::between(home, day, day)?;
    meals.retain(|meal| !meal.skipped);
    let today = home.today();
    if meals.is_empty() {
        return Err(Error::not_found(format!(
            "Nothing is cooked {}, so there are no leftovers. Check the day, or plan that meal first.",
            dates::spoken(day, today)
        )));
    }
    meals.retain(|meal| (meal.date, meal.slot) < eaten);
    let meal = meals.pop().ok_or_else(|| {
        Error::invalid("Leftovers must come from an earlier meal. Check the two days.")
    })?;
    if dates::days_between(day, eaten.0) > FRIDGE_DAYS {
        home.stress(format!(
            "Freeze them: cooked food keeps about {FRIDGE_DAYS} days in a fridge."
        ));
    }
    Ok(meal)
}

/// Leftovers of leftovers come from the meal that was cooked.
pub(super) fn of_dish(source: &Meal, dish: &Dish) -> Dish {
    Dish {
        origin: dish
            .origin
            .or(Some(Origin::Leftovers(source.date, source.slot))),
        spare_servings: 0,
        for_members: Vec::new(),
        ..dish.clone()
    }
}

/// Each move is a meal's old day and its new one.
pub(super) fn follow_moves(home: &mut Household, slot: Slot, moves: &[(Date, Date)]) -> Result<()> {
    for mut meal in home.dated::<Meal>(home.today(), Date::MAX)? {
        let mut has_changed = false;
        for dish in meal.dishes_mut() {
            let was_cooked_then =
                |(from, _): &&(Date, Date)| dish.origin == Some(Origin::Leftovers(*from, slot));
            if let Some((_, to)) = moves.iter().find(was_cooked_then) {
                dish.origin = Some(Origin::Leftovers(*to, slot));
                has_changed = true;
            }
        }
        if has_changed {
            home.put(&meal.key(), &meal)?;
        }
    }
    Ok(())
}

fn is_involved(meal: &Meal) -> bool {
    meal.dishes()
        .any(|dish| dish.spare_servings > 0 || matches!(dish.origin, Some(Origin::Leftovers(..))))
}

/// Leftovers whose meal is gone, skipped or now later are released, to be cooked afresh. Every dish
/// that is still to be cooked gets the servings that the rest need.
pub fn follow(home: &mut Household) -> Result<()> {
    let today = home.today();
    let mut meals = home.dated::<Meal>(today, Date::MAX)?;
    meals.retain(|meal| meal.is_to_come(today) && is_involved(meal));
    // By the key of the meal that cooks them.
    let mut wanted: Vec<(String, String, u32)> = Vec::new();
    for meal in &mut meals {
        let (eaten, guests, when) = ((meal.date, meal.slot), meal.guests, meal.when(today));
        for dish in meal.dishes_mut() {
            dish.spare_servings = 0;
            let Some(Origin::Leftovers(date, slot)) = dish.origin else {
                continue;
            };
            let cooks_it = |source: &Meal| {
                let has_it = source
                    .dishes()
                    .any(|own| own.is_called(&dish.title) && own.origin.is_none());
                has_it && !source.skipped && (date, slot) < eaten
            };
            match Meal::on(home, date, slot)?.filter(cooks_it) {
                Some(source) => {
                    let servings = dish.servings_with(guests).unwrap_or(USUAL_SERVINGS);
                    wanted.push((source.key(), dish.title.clone(), servings));
                }
                None => {
                    dish.origin = None;
                    home.remark(format!(
                        "{} {when} is no longer leftovers, and needs cooking.",
                        speech::capitalized(&dish.short_title())
                    ));
                }
            }
        }
    }
    for (key, title, servings) in wanted {
        if meals.iter().all(|meal| meal.key() != key) {
            meals.extend(Meal::with_key(home, &key)?.filter(|meal| meal.is_to_come(today)));
        }
        let sources = meals.iter_mut().filter(|meal| meal.key() == key);
        let mut dishes = sources.flat_map(Meal::dishes_mut);
        if let Some(dish) = dishes.find(|dish| dish.is_called(&title) && dish.origin.is_none()) {
            dish.spare_servings = dish.spare_servings.saturating_add(servings);
        }
    }
    meals
        .iter()
        .try_for_each(|meal| home.put(&meal.key(), meal))
}
