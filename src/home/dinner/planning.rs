//! What is cooked goes on the meal plan, since that is what takes food out of the pantry.

use jiff::civil::Date;

use super::{Cooking, State};
use crate::{
    home::{
        family::Policy,
        household::Household,
        meals::{Dish, Meal, Slot, meal_edits},
        recipes::RecipeCard,
    },
    plan::{Gate, asker::Toolset},
    values::{Result, speech},
};

fn take_part(home: &mut Household) -> Result<()> {
    home.uses("mealplan_update");
    Policy::enforce(home, "mealplan_update", Gate::Run)
}

/// Returns the names of those that no meal of that day had.
pub(super) fn add_dishes(
    home: &mut Household,
    date: Date,
    names: &[String],
) -> Result<Vec<String>> {
    let meals = Meal::between(home, date, date)?;
    let is_planned = |name: &&String| {
        meals
            .iter()
            .any(|meal| !meal.skipped && meal.has_dish(name))
    };
    let unplanned: Vec<String> = names
        .iter()
        .filter(|name| !is_planned(name))
        .cloned()
        .collect();
    if unplanned.is_empty() || !home.asker.may_use(Toolset::Food) {
        return Ok(Vec::new());
    }
    take_part(home)?;
    let dinner = meals
        .iter()
        .find(|meal| meal.slot == Slot::Dinner && meal.is_to_come(date));
    if let Some(other) =
        dinner.filter(|meal| unplanned.len() == names.len() && meal.takes_ingredients())
    {
        home.remark(format!(
            "{} is still planned too; tell me if you skip it.",
            speech::capitalized(&other.spoken_name())
        ));
    }
    let mut dishes = Vec::new();
    for name in &unplanned {
        dishes.push(Dish::of_recipe(home, &RecipeCard::pick(home, name)?)?);
    }
    let meal = meal_edits::add_dishes(home, date, Slot::Dinner, dishes)?;
    home.put(&meal.key(), &meal)?;
    Ok(unplanned)
}

/// For a dinner that another replaces before anything was started.
pub(super) fn take_back_dishes(home: &mut Household, earlier: &Cooking) -> Result<()> {
    let dinner = &earlier.dinner;
    let has_begun = earlier
        .steps
        .iter()
        .any(|step| step.standing() != State::Pending);
    if has_begun || dinner.unplanned.is_empty() || !home.asker.may_use(Toolset::Food) {
        return Ok(());
    }
    let meal = dinner
        .meal
        .map(|date| Meal::on(home, date, Slot::Dinner))
        .transpose()?;
    let Some(mut meal) = meal.flatten().filter(|meal| meal.is_to_come(home.today())) else {
        return Ok(());
    };
    take_part(home)?;
    let mut kept: Vec<Dish> = meal
        .dishes()
        .filter(|dish| !dinner.unplanned.contains(&dish.title))
        .cloned()
        .collect();
    if kept.is_empty() {
        return home.take::<Meal>(&meal.key());
    }
    meal.main = kept.remove(0);
    meal.other_dishes = kept;
    home.put(&meal.key(), &meal)
}
