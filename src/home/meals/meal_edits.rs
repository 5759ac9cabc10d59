//! `mealplan_update`.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Meal, copying,
    dish::{Dish, Origin, Slot},
    eating, following, leftovers, meal, meal_plan,
    moving::{self, Loosened},
    removing,
    series::Series,
};
use crate::{
    foods::recipe,
    home::{
        family::Member,
        household::{Edits, Household},
        recipes::RecipeCard,
    },
    plan::Gate,
    values::{
        Code, Error, Result, dates, error::required, limits, repeat::Repeat, speech, text, work,
    },
};

const DAYS_COPIED: u32 = 31;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    #[default]
    Set,
    Add,
    Leftovers,
    Copy,
    Move,
    Remove,
    Cooked,
    Skipped,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MealEdit {
    pub op: Op,
    pub date: String,
    pub slot: Option<Slot>,
    /// A saved one
    pub recipe: Option<String>,
    /// For any other meal, or eating out
    pub title: Option<String>,
    pub servings: Option<u32>,
    pub to_date: Option<String>,
    /// For leftovers and copy
    pub from_date: Option<String>,
    /// To copy
    pub days: Option<u32>,
    pub for_members: Option<Vec<String>>,
    /// Extra people
    pub guests: Option<u32>,
    pub from_freezer: Option<bool>,
    /// weekly, an RRULE, or never
    pub repeat: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Replanned {
    /// Lines that were on the list only for a meal that is gone. They stay until someone removes them.
    unneeded_lines: Vec<String>,
}

pub fn update(home: &mut Household, input: Edits<MealEdit>) -> Result<Replanned> {
    let mut loosened = Loosened::default();
    limits::each_named_edit(
        input.edits,
        |edit| Some(&edit.date),
        |edit| apply(home, &edit, &mut loosened),
    )?;
    leftovers::follow(home)?;
    let unneeded_lines = loosened.settle(home)?;
    if !unneeded_lines.is_empty() {
        home.remark(format!(
            "The list has {} only for that meal; I can take that off too if you like.",
            speech::list(&unneeded_lines)
        ));
    }
    Ok(Replanned { unneeded_lines })
}

pub fn plannable(home: &Household, date: Date) -> Result<Date> {
    if dates::days_between(home.today(), date) > limits::PLAN_DAYS.into() {
        return Err(Error::limit(
            "Meals can be planned a year ahead at most. Check the date.",
        ));
    }
    Ok(date)
}

fn apply(home: &mut Household, edit: &MealEdit, loosened: &mut Loosened) -> Result<()> {
    let date = plannable(home, home.date(&edit.date)?)?;
    let slot = edit.slot.unwrap_or_default();
    edit.servings.map(recipe::servings).transpose()?;
    if edit.repeat.is_some() && !matches!(edit.op, Op::Set | Op::Add | Op::Remove) {
        return Err(Error::invalid(
            "Only a meal that is set or added to can repeat. Set it first.",
        ));
    }
    let present = Meal::on(home, date, slot)?;
    // Leftovers that go take their share out of the meal that cooks them.
    for dish in present.iter().flat_map(Meal::dishes) {
        if let Some(Origin::Leftovers(date, slot)) = dish.origin {
            loosened.note(home, &meal::key(date, slot))?;
        }
    }
    let today = home.today();
    let planned = || {
        present.clone().ok_or_else(|| {
            Error::not_found(format!(
                "No {slot} is planned {}. Check the day, or plan one first.",
                dates::spoken(date, today)
            ))
        })
    };
    match edit.op {
        Op::Set if edit.recipe.is_none() && edit.title.is_none() => {
            let is_a_change = edit.servings.is_some()
                || edit.guests.is_some()
                || edit.repeat.is_some()
                || edit.from_freezer.is_some();
            let meal = present.clone().filter(|_| is_a_change);
            let meal = required(meal, "a recipe, or a title for a meal without one")?;
            adjust(home, edit, meal)
        }
        Op::Set => {
            let meal = Meal::new(date, slot, named_dish(home, edit)?);
            replace(home, edit, present, meal, loosened)
        }
        Op::Add => {
            let dish = named_dish(home, edit)?;
            let mut meal = add_dishes(home, date, slot, vec![dish])?;
            meal.guests = edit.guests.unwrap_or(meal.guests);
            save(home, edit, &meal)
        }
        Op::Leftovers => plan_leftovers(home, edit, (date, slot), present, loosened),
        Op::Copy => {
            let (from, to) = match (&edit.from_date, &edit.to_date) {
                (None, Some(to)) => (date, home.date(to)?),
                (from, _) => (
                    home.date(required(from.as_deref(), "the day to copy from")?)?,
                    date,
                ),
            };
            let days = edit.days.unwrap_or(1);
            plannable(home, meal_plan::last_day(to, days, DAYS_COPIED)?)?;
            copying::copy(
                home,
                slot,
                (from, meal_plan::last_day(from, days, DAYS_COPIED)?),
                to,
            )
        }
        Op::Move => move_meal(home, edit, planned()?),
        Op::Cooked => mark_cooked(home, edit, planned()?),
        Op::Skipped => removing::skip(home, edit, planned()?, loosened),
        Op::Remove => removing::remove(home, edit, planned()?, loosened),
    }
}

/// A meal that was only taken as eaten, and is now said not to have been, gives its food back.
pub(super) fn give_back(home: &mut Household, meal: &mut Meal) -> Result<()> {
    if eating::give_back(home, meal)? {
        home.remark(format!(
            "The ingredients of {} count as still in the pantry.",
            meal.spoken_name()
        ));
    }
    Ok(())
}

pub(super) fn members(home: &Household, edit: &MealEdit) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for name in edit.for_members.iter().flatten() {
        let name = Member::pick(home, name)?.name;
        if !names.contains(&name) {
            names.push(name);
        }
    }
    Ok(names)
}

fn named_dish(home: &mut Household, edit: &MealEdit) -> Result<Dish> {
    let mut dish = match (&edit.recipe, &edit.title) {
        (Some(_), Some(_)) => {
            return Err(Error::invalid("Give either a recipe or a title, not both."));
        }
        (Some(name), None) => {
            let card = RecipeCard::pick(home, name).map_err(|mut error| {
                if error.code == Code::NotFound {
                    error
                        .message
                        .push_str(" Or plan it by title, without a recipe.");
                }
                error
            });
            Dish::of_recipe(home, &card?)?
        }
        (None, title) => {
            let title = required(
                title.as_deref(),
                "a recipe, or a title for a meal without one",
            )?;
            titled_dish(home, text::name(title)?)?
        }
    };
    if edit.servings.is_some() && dish.recipe.is_some() && dish.servings.is_none() {
        home.remark(format!(
            "{} doesn't say how many it serves, so I can't scale it.",
            speech::capitalized(&dish.short_title())
        ));
    }
    dish.for_members = members(home, edit)?;
    dish.servings = edit
        .servings
        .or(servings_for_members(&dish))
        .or(dish.servings);
    dish.origin = edit
        .from_freezer
        .unwrap_or_default()
        .then_some(Origin::Freezer);
    Ok(dish)
}

fn servings_for_members(dish: &Dish) -> Option<u32> {
    u32::try_from(dish.for_members.len())
        .ok()
        .filter(|count| *count > 0)
}

/// A title is a recipe only by its whole name. "Pizza" may be a takeaway, so a near name is only offered.
fn titled_dish(home: &mut Household, title: String) -> Result<Dish> {
    if let Some(card) = home.get::<RecipeCard>(&text::key(&title))? {
        return Dish::of_recipe(home, &card);
    }
    let cards = if work::has_plenty() {
        home.all::<RecipeCard>()?
    } else {
        Vec::new()
    };
    let near = match text::find(&title, cards, |card| &card.name) {
        Ok(card) => Vec::from_iter(card.map(|card| card.name)),
        Err(ambiguous) => ambiguous.matches,
    };
    if !near.is_empty() {
        home.remark(format!(
            "If you mean your recipe for {}, plan that, and I can shop for it.",
            speech::choices(near.get(..3).unwrap_or(&near))
        ));
    }
    Ok(Dish {
        title,
        ..Dish::default()
    })
}

fn save(home: &mut Household, edit: &MealEdit, meal: &Meal) -> Result<()> {
    if let Some(rule) = &edit.repeat {
        if !Repeat::is_never(rule) && meal.dishes().any(|dish| dish.origin.is_some()) {
            return Err(Error::invalid(
                "Leftovers and meals from the freezer can't repeat. Plan them for each week, or copy the week.",
            ));
        }
        Series::start(home, meal, rule)?;
    }
    home.put(&meal.key(), meal)
}

/// Takes the guests and servings that an edit gives. A dish for one person keeps its own.
fn scale(edit: &MealEdit, meal: &mut Meal) {
    meal.guests = edit.guests.unwrap_or(meal.guests);
    meal.main.servings = edit.servings.or(meal.main.servings);
    for dish in meal
        .other_dishes
        .iter_mut()
        .filter(|dish| dish.for_members.is_empty())
    {
        dish.servings = edit.servings.or(dish.servings);
    }
}

/// Changes a meal and keeps its dishes.
fn adjust(home: &mut Household, edit: &MealEdit, mut meal: Meal) -> Result<()> {
    if !meal.cooked {
        // It takes its share again, as it now stands.
        eating::give_back(home, &mut meal)?;
    }
    scale(edit, &mut meal);
    match edit.from_freezer {
        Some(true) => meal.main.origin = Some(Origin::Freezer),
        Some(false) => {
            for dish in meal.dishes_mut() {
                dish.origin.take_if(|origin| *origin == Origin::Freezer);
            }
        }
        None => {}
    }
    meal.announce(home);
    following::warn_of_meals(home, std::slice::from_ref(&meal))?;
    save(home, edit, &meal)
}

fn replace(
    home: &mut Household,
    edit: &MealEdit,
    present: Option<Meal>,
    mut meal: Meal,
    loosened: &mut Loosened,
) -> Result<()> {
    meal.guests = edit
        .guests
        .or(present.as_ref().map(|old| old.guests))
        .unwrap_or_default();
    if let Some(mut old) = present {
        let is_same_dish = old.main.title == meal.main.title;
        match (old.cooked, is_same_dish) {
            (true, true) => {
                home.remark("It was marked as cooked, and now counts as still to cook.")
            }
            (true, false) => home.require(Gate::Confirm, "replacing a meal that was cooked"),
            (false, _) => {}
        }
        eating::give_back(home, &mut old)?;
        if !is_same_dish || !old.other_dishes.is_empty() {
            let name = old.spoken_name();
            let when = old.when(home.today());
            home.remark_on_one(
                format!("That replaces {name}."),
                format!("That replaces {name} {when}."),
            );
        }
        if is_same_dish {
            loosened.note(home, &old.key())?;
            // With no edit, nothing else would check it.
            following::warn_of_meals(home, std::slice::from_ref(&meal))?;
        } else {
            loosened.unlink(home, &old)?;
        }
    }
    meal.announce(home);
    save(home, edit, &meal)
}

/// Returns the meal in that slot with these dishes too, for the caller to store. A dish that it has is replaced.
pub fn add_dishes(home: &mut Household, date: Date, slot: Slot, dishes: Vec<Dish>) -> Result<Meal> {
    let today = home.today();
    let mut present = Meal::on(home, date, slot)?.filter(|meal| !meal.skipped);
    if let Some(meal) = &mut present {
        eating::give_back(home, meal)?;
    }
    for dish in dishes {
        let phrase = dish.spoken();
        let is_first = present.is_none();
        let meal = present.get_or_insert_with(|| Meal::new(date, slot, dish.clone()));
        let is_it =
            |own: &&mut Dish| own.is_called(&dish.title) && own.for_members == dish.for_members;
        let same = meal.dishes_mut().find(is_it);
        match same {
            Some(same) => *same = dish,
            None => meal.other_dishes.push(dish),
        }
        if is_first {
            meal.announce(home);
        } else {
            home.did(
                ("add", "added"),
                phrase,
                format!("to the plan {}", meal.when(today)),
            );
        }
    }
    let mut meal = required(present, "a dish")?;
    if meal.cooked {
        eating::cook(home, &mut meal)?;
    }
    Ok(meal)
}

fn plan_leftovers(
    home: &mut Household,
    edit: &MealEdit,
    (date, slot): (Date, Slot),
    present: Option<Meal>,
    loosened: &mut Loosened,
) -> Result<()> {
    let today = home.today();
    let from = home.date(required(
        edit.from_date.as_deref(),
        "the day on which it is cooked",
    )?)?;
    let source = leftovers::source(home, from, (date, slot))?;
    let chosen: Vec<&Dish> = match edit.recipe.as_ref().or(edit.title.as_ref()) {
        Some(name) => vec![text::pick(
            name,
            source.dishes(),
            |dish| &dish.title,
            "in that meal",
        )?],
        None => {
            let shared = source
                .other_dishes
                .iter()
                .filter(|dish| dish.for_members.is_empty());
            [&source.main].into_iter().chain(shared).collect()
        }
    };
    let for_members = members(home, edit)?;
    let mut dishes = Vec::new();
    for cooked in chosen {
        let mut dish = leftovers::of_dish(&source, cooked);
        dish.for_members.clone_from(&for_members);
        dish.servings = edit
            .servings
            .or(servings_for_members(&dish))
            .or(dish.servings);
        dishes.push(dish);
    }
    if source.is_to_come(today) && source.takes_ingredients() {
        home.remark(format!(
            "Cook extra {}; the shopping allows for it.",
            source.when(today)
        ));
    }
    if !for_members.is_empty() {
        let meal = add_dishes(home, date, slot, dishes)?;
        return save(home, edit, &meal);
    }
    let mut meal = Meal::new(date, slot, dishes.remove(0));
    meal.other_dishes = dishes;
    replace(home, edit, present, meal, loosened)
}

fn move_meal(home: &mut Household, edit: &MealEdit, mut meal: Meal) -> Result<()> {
    if meal.cooked {
        return Err(Error::invalid(
            "That meal has been cooked. To have it again, plan it for the other day.",
        ));
    }
    let to = home.date(required(edit.to_date.as_deref(), "the day to move it to")?)?;
    give_back(home, &mut meal)?;
    scale(edit, &mut meal);
    meal.skipped = false;
    moving::move_meal(home, meal, plannable(home, to)?)
}

fn mark_cooked(home: &mut Household, edit: &MealEdit, mut meal: Meal) -> Result<()> {
    let mut scaled = meal.clone();
    scale(edit, &mut scaled);
    if scaled != meal {
        // It takes its share again, as it now stands.
        meal = scaled;
        eating::give_back(home, &mut meal)?;
    } else if meal.cooked {
        home.remark(format!(
            "{} is already marked as cooked.",
            speech::capitalized(&meal.spoken_name())
        ));
        return Ok(());
    }
    meal.cooked = true;
    meal.skipped = false;
    home.did(("mark", "marked"), meal.spoken_name(), "as cooked");
    eating::cook(home, &mut meal)?;
    home.put(&meal.key(), &meal)
}
