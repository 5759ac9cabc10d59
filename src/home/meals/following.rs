//! What the meal plan does when recipes or members change.

use jiff::civil::Date;

use super::{Meal, meal_plan::LOOK_BACK_DAYS};
use crate::{
    home::{
        family::{Member, allergy},
        household::Household,
        recipes::RecipeCard,
    },
    plan::Transition,
    values::{Result, dates, speech, text},
};

/// How far ahead a new allergy is checked against what is planned.
const DAYS_CHECKED: i64 = 2;

/// Points every meal that is still to be cooked at its recipe as it now stands.
pub fn follow_recipes(home: &mut Household) -> Result<()> {
    let today = home.today();
    for mut meal in Meal::between(home, dates::plus_days(today, -LOOK_BACK_DAYS), Date::MAX)? {
        let current = home
            .get::<RecipeCard>(&text::key(&meal.title))?
            .map(|card| card.row);
        if meal.cooked || meal.recipe.is_none() || meal.recipe == current {
            continue;
        }
        meal.recipe = current;
        match meal.read_recipe(home)? {
            _ if meal.date < today => {}
            Some(recipe) => allergy::check(home, &meal.title, &recipe.ingredients)?,
            None => home.remark(format!(
                "{} stays on the plan, with nothing to shop for.",
                speech::capitalized(&meal.phrase(today))
            )),
        }
        home.put(&meal.key(), &meal)?;
    }
    Ok(())
}

pub fn warn_of_new_allergies(home: &mut Household) -> Result<()> {
    let gains_one = |member: &Transition<Member>| {
        let had = |allergy| {
            member
                .before()
                .is_some_and(|before| before.allergies.contains(allergy))
        };
        member
            .after()
            .is_some_and(|after| !after.allergies.iter().all(had))
    };
    if !home.transitions()?.iter().any(gains_one) {
        return Ok(());
    }
    let today = home.today();
    for meal in Meal::between(home, today, dates::plus_days(today, DAYS_CHECKED))? {
        if !meal.cooked {
            let recipe = meal.read_recipe(home)?.unwrap_or_default();
            allergy::check(home, &meal.title, &recipe.ingredients)?;
        }
    }
    Ok(())
}

/// Checks each dish that the plan puts on the menu, as an undo can without naming it.
pub fn warn_of_new_meals(home: &mut Household) -> Result<()> {
    let transitions = home.transitions::<Meal>()?;
    let was_planned = |meal: &Meal| {
        let mut earlier = transitions.iter().filter_map(Transition::before);
        earlier.any(|old| old.title == meal.title && old.recipe == meal.recipe)
    };
    for meal in transitions.iter().filter_map(Transition::after) {
        if meal.cooked || meal.date < home.today() || was_planned(meal) {
            continue;
        }
        match meal.read_recipe(home)? {
            Some(recipe) => allergy::check(home, &meal.title, &recipe.ingredients)?,
            None => allergy::check_title(home, &meal.title)?,
        }
    }
    Ok(())
}
