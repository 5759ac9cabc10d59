//! What the meal plan does when recipes, members or foods change.

use jiff::civil::Date;

use super::Meal;
use crate::{
    home::{
        family::{FoodNote, Member},
        household::Household,
        recipes::{RecipeCard, parts},
    },
    plan::Transition,
    values::{Result, dates, error, speech, text},
};

/// How far ahead a new allergy is checked against what is planned.
const DAYS_CHECKED: i64 = 2;

/// Points every meal that is still to be cooked at its recipe, and those it uses, as they now stand.
pub fn follow_recipes(home: &mut Household) -> Result<()> {
    let today = home.today();
    let mut meals = Meal::between(home, today, Date::MAX)?;
    meals.retain(|meal| !meal.cooked && meal.recipe.is_some());
    // Finding the parts of an older recipe takes its row, and this asks for all such rows at once.
    error::each(meals, |mut meal| {
        let card = home.get::<RecipeCard>(&text::key(&meal.title))?;
        let parts = card.as_ref().map(|card| parts::rows_of(home, card));
        let parts = parts.transpose()?.unwrap_or_default();
        let recipe = card.map(|card| card.row);
        if meal.recipe == recipe && meal.parts == parts {
            return Ok(());
        }
        if recipe.is_none() {
            home.remark(format!(
                "{} stays on the plan, with nothing to shop for.",
                speech::capitalized(&meal.phrase(today))
            ));
        }
        meal.recipe = recipe;
        meal.parts = parts;
        home.put(&meal.key(), &meal)
    })
}

pub fn warn_of_meals(home: &mut Household, meals: &[Meal]) -> Result<()> {
    let findings = Meal::allergies(home, meals)?;
    home.warn_of_allergies(findings);
    Ok(())
}

/// Whether an edit adds to the list that `list_of` takes from an entry.
fn gains<T: crate::plan::Entry>(transition: &Transition<T>, list_of: fn(&T) -> &[String]) -> bool {
    let before = transition.before().map_or(&[][..], list_of);
    let after = transition.after().map_or(&[][..], list_of);
    !after.iter().all(|item| before.contains(item))
}

/// Checks the next meals when a member gains an allergy, or a food turns out to have more in it.
pub fn warn_of_new_allergies(home: &mut Household) -> Result<()> {
    let members = home.transitions::<Member>()?;
    let notes = home.transitions::<FoodNote>()?;
    if !members
        .iter()
        .any(|edit| gains(edit, |member| &member.allergies))
        && !notes.iter().any(|edit| gains(edit, |note| &note.contains))
    {
        return Ok(());
    }
    let today = home.today();
    let meals = Meal::between(home, today, dates::plus_days(today, DAYS_CHECKED))?;
    warn_of_meals(home, &meals)
}

/// Checks each meal that the plan adds or changes, by whatever route.
pub fn warn_of_new_meals(home: &mut Household) -> Result<()> {
    let transitions = home.transitions::<Meal>()?;
    let meals: Vec<Meal> = transitions
        .iter()
        .filter_map(Transition::after)
        .cloned()
        .collect();
    warn_of_meals(home, &meals)
}
