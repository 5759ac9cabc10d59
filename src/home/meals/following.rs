//! What the meal plan does when recipes, members or foods change.

use jiff::civil::Date;

use super::{Meal, Series, dish::Origin};
use crate::{
    home::{
        family::{FoodNote, Member},
        household::Household,
        recipes::{RecipeCard, parts},
    },
    plan::{Entry, Transition},
    values::{Result, dates, error, speech, text},
};

/// How far ahead a new allergy is checked against what is planned.
const DAYS_CHECKED: i64 = 2;
const OBJECTIONS_SPOKEN: usize = 2;

/// The recipe of that name, or the one that has since been renamed from it.
fn card_for(home: &Household, title: &str, renamed: &[RecipeCard]) -> Result<Option<RecipeCard>> {
    let key = text::key(title);
    let had_it = |card: &&RecipeCard| card.former_names.iter().any(|name| text::key(name) == key);
    Ok(home
        .get(&key)?
        .or_else(|| renamed.iter().find(had_it).cloned()))
}

/// Returns whether anything changed.
fn point_at_recipes(home: &mut Household, meal: &mut Meal, renamed: &[RecipeCard]) -> Result<bool> {
    let before = meal.clone();
    let when = meal.when(home.today());
    for dish in meal.dishes_mut() {
        match card_for(home, &dish.title, renamed)? {
            Some(card) => {
                if dish.recipe.is_none() {
                    dish.servings = dish.servings.or(card.servings);
                }
                dish.parts = parts::rows_of(home, &card)?;
                dish.title = card.name;
                dish.recipe = Some(card.row);
            }
            None if dish.recipe.is_some() => {
                dish.drop_recipe();
                home.remark(format!(
                    "{} {when} stays on the plan, with nothing to shop for.",
                    speech::capitalized(&dish.short_title())
                ));
            }
            None => {}
        }
    }
    Ok(*meal != before)
}

/// For a meal that is brought back from the past.
pub(super) fn bring_up_to_date(home: &mut Household, meal: &mut Meal) -> Result<()> {
    let mut renamed = home.all::<RecipeCard>()?;
    renamed.retain(|card| !card.former_names.is_empty());
    point_at_recipes(home, meal, &renamed).map(drop)
}

/// Leftovers know their dish by its title, so a meal that has been eaten is renamed along with them.
fn rename_sources(home: &mut Household, before: &Meal, after: &Meal) -> Result<()> {
    for (old, new) in before.dishes().zip(after.dishes()) {
        if let Some(Origin::Leftovers(date, slot)) = new.origin
            && old.title != new.title
            && let Some(mut source) = Meal::on(home, date, slot)?
        {
            for dish in source.dishes_mut().filter(|dish| dish.title == old.title) {
                dish.title.clone_from(&new.title);
            }
            home.put(&source.key(), &source)?;
        }
    }
    Ok(())
}

/// Points every meal that is still to be cooked at its recipes, and those they use, as they now stand.
pub fn follow_recipes(home: &mut Household) -> Result<()> {
    let today = home.today();
    let edits = home.transitions::<RecipeCard>()?;
    let edited = edits.iter().filter_map(Transition::after);
    let renamed: Vec<RecipeCard> = edited
        .filter(|card| !card.former_names.is_empty())
        .cloned()
        .collect();
    let mut meals = home.dated::<Meal>(today, Date::MAX)?;
    meals.retain(|meal| !meal.cooked);
    // Finding the parts of an older recipe takes its row, and this asks for all such rows at once.
    error::each(meals, |mut meal| {
        let before = meal.clone();
        if point_at_recipes(home, &mut meal, &renamed)? {
            rename_sources(home, &before, &meal)?;
            home.put(&meal.key(), &meal)?;
        }
        Ok(())
    })?;
    error::each(home.all::<Series>()?, |mut series| {
        if !series.is_over(today) && point_at_recipes(home, &mut series.meal, &renamed)? {
            home.put(&series.key(), &series)?;
        }
        Ok(())
    })
}

pub fn warn_of_meals(home: &mut Household, meals: &[Meal]) -> Result<()> {
    let findings = Meal::allergies(home, meals)?;
    home.warn_of_allergies(findings);
    for (count, sentence) in Meal::objections(home, meals)?.into_iter().enumerate() {
        if count < OBJECTIONS_SPOKEN {
            home.remark(&sentence);
        }
        home.warn(sentence);
    }
    Ok(())
}

/// Whether an edit adds to the list that `list_of` takes from an entry.
fn gains<T: Entry>(transition: &Transition<T>, list_of: fn(&T) -> &[String]) -> bool {
    let before = transition.before().map_or(&[][..], list_of);
    let after = transition.after().map_or(&[][..], list_of);
    !after.iter().all(|item| before.contains(item))
}

/// Checks the next meals when a member gains an allergy or a diet, or a food turns out to have more in it.
pub fn warn_of_new_allergies(home: &mut Household) -> Result<()> {
    let members = home.transitions::<Member>()?;
    let notes = home.transitions::<FoodNote>()?;
    let has_a_new_diet = |edit: &Transition<Member>| {
        let diet_of = |member: &Member| Some((member.diet?, member.diet_days.clone()));
        edit.after()
            .and_then(diet_of)
            .is_some_and(|diet| Some(diet) != edit.before().and_then(diet_of))
    };
    if !members.iter().any(has_a_new_diet)
        && !members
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
    let mut meals: Vec<Meal> = transitions
        .iter()
        .filter_map(Transition::after)
        .cloned()
        .collect();
    for edit in home.transitions::<Series>()? {
        let has_new_rows = edit.before().map(Entry::rows) != edit.after().map(Entry::rows);
        if let Some(series) = edit
            .after()
            .filter(|series| has_new_rows && series.meal.date < home.today())
        {
            meals.push(series.meal.again_on(home.today()));
        }
    }
    warn_of_meals(home, &meals)
}
