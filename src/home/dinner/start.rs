//! `dinner_start`.

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Cooking, Dinner, Step, checks, minute_of, planning, reading,
    status::{Standing, Status},
};
use crate::{
    foods::recipe::Recipe,
    home::{
        family::allergy::Checker,
        household::{
            Household,
            kitchen::{self, Amounts, COOK},
        },
        meals::{Meal, Slot},
        recipes::RecipeCard,
    },
    plan::{Entry, Gate},
    values::{Error, Result, error::required, limits, speech, text, times},
};

const DISHES: usize = 12;
const DAYS_AHEAD: i64 = 31;
const OVEN_C: std::ops::RangeInclusive<f64> = 30.0..=550.0;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Starting {
    /// "19:00" is today
    pub serve_at: String,
    /// Default: tonight's
    pub recipes: Option<Vec<String>>,
    /// Instead of recipes
    pub steps: Option<Vec<GivenStep>>,
    /// Capacities; default cook 1, oven 2, hob 4
    pub kitchen: Option<Amounts>,
    pub cooks: Option<Vec<String>>,
    /// If a recipe has several: oven, slow cooker…
    pub method: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GivenStep {
    pub id: String,
    pub name: Option<String>,
    pub minutes: f64,
    pub after: Option<Vec<String>>,
    pub uses: Option<Amounts>,
    pub oven_c: Option<f64>,
}

/// A time of day alone means today.
pub(super) fn serving_time(home: &Household, given: &str) -> Result<ZonedDateTime> {
    let time = times::instant(given, &home.now, 0)?;
    match minute_of(&time) - minute_of(&home.now) {
        ..0 => Err(Error::invalid(format!(
            "It is already past {}. Give a time that is still to come.",
            times::clock(&time)
        ))),
        ahead if ahead > DAYS_AHEAD * 1_440 => Err(Error::limit(
            "A dinner can be timed a month ahead at most. Check the date.",
        )),
        _ => Ok(time),
    }
}

fn given_steps(home: &mut Household, given: &[GivenStep]) -> Result<Vec<Step>> {
    limits::at_most(given.len(), limits::DINNER_STEPS, "steps in a dinner")?;
    let ids = given
        .iter()
        .map(|step| text::name(&step.id))
        .collect::<Result<Vec<_>>>()?;
    let mut steps = Vec::<Step>::new();
    for (step, id) in given.iter().zip(&ids) {
        let name = step.name.as_deref().map_or(Ok(id.clone()), text::name)?;
        if steps.iter().any(|earlier| earlier.id == *id) {
            return Err(Error::invalid(format!(
                "Two steps have the id {}. Give each its own.",
                text::quoted(id)
            )));
        }
        let position = |before: &String| {
            let unknown = format!(
                "{} comes after {}, which is not a step. Check the ids.",
                text::quoted(&name),
                text::quoted(before)
            );
            text::name(before)
                .ok()
                .and_then(|before| ids.iter().position(|id| *id == before))
                .ok_or_else(|| Error::invalid(unknown))
        };
        let after: std::collections::BTreeSet<usize> = step
            .after
            .iter()
            .flatten()
            .map(position)
            .collect::<Result<_>>()?;
        let mut uses = step
            .uses
            .as_ref()
            .map(kitchen::checked)
            .transpose()
            .map_err(|error| error.within(text::quoted(&name)))?
            .unwrap_or_default();
        uses.retain(|_, need| *need > 0);
        if let Some(celsius) = step.oven_c.filter(|celsius| !OVEN_C.contains(celsius)) {
            return Err(Error::invalid(format!(
                "No oven is at {celsius} °C, as {} asks. Check the temperature.",
                text::quoted(&name)
            )));
        } else if step.oven_c.is_some() && !uses.keys().any(|resource| kitchen::is_oven(resource)) {
            home.warn(format!(
                "{} has a temperature but does not use the oven, so it was given no room there.",
                text::quoted(&name)
            ));
        }
        let is_hot = uses.keys().any(|resource| {
            kitchen::is_oven(resource)
                || ["hob", "stove", "burner", "grill"].contains(&resource.as_str())
        });
        steps.push(Step {
            id: id.clone(),
            minutes: checks::duration(&name, step.minutes)?,
            name,
            after: after.into_iter().collect(),
            uses,
            oven_c: step.oven_c.map(|celsius| celsius.round() as u16),
            impatience: if is_hot { reading::HOT } else { 0 },
            ..Step::default()
        });
    }
    required(
        Some(steps).filter(|steps| !steps.is_empty()),
        "at least one step",
    )
}

fn recipes(
    home: &mut Household,
    names: Option<Vec<String>>,
    planned: Option<&Meal>,
) -> Result<Vec<Recipe>> {
    let Some(names) = names.filter(|names| !names.is_empty()) else {
        let meal = planned.ok_or_else(|| {
            Error::not_found(
                "No dinner is planned for that day. Plan one, or name the recipes to cook.",
            )
        })?;
        let no_recipe = || {
            Error::invalid(format!(
                "There is no recipe to cook for {}. Name the recipes to cook, or give the steps.",
                meal.spoken_name()
            ))
        };
        let findings = Meal::allergies(home, std::slice::from_ref(meal))?;
        home.warn_of_allergies(findings);
        home.want_rows(meal.rows())?;
        let mut recipes = Vec::new();
        for dish in meal.dishes().filter(|dish| dish.takes_ingredients()) {
            recipes.extend(dish.read_recipe(home, meal.guests)?);
        }
        // A side with no method, such as a bag of salad, needs no timing.
        if recipes.iter().any(|recipe| !recipe.steps.is_empty()) {
            recipes.retain(|recipe| !recipe.steps.is_empty());
        }
        return Some(recipes)
            .filter(|recipes| !recipes.is_empty())
            .ok_or_else(no_recipe);
    };
    limits::at_most(names.len(), DISHES, "recipes in a dinner")?;
    let mut cards = Vec::<RecipeCard>::new();
    for name in names {
        let card = RecipeCard::pick(home, &name)?;
        cards.extend(
            cards
                .iter()
                .all(|other| other.row != card.row)
                .then_some(card),
        );
    }
    home.want_rows(cards.iter().map(|card| &card.row))?;
    let checker = Checker::of(home)?;
    let mut recipes = Vec::new();
    for card in &cards {
        let (recipe, whole) = card.read(home, &checker.foods, None)?;
        home.warn_of_allergies(checker.dish(&recipe.name, &whole.ingredients));
        let dish = planned.and_then(|meal| {
            Some((
                meal.dishes().find(|dish| dish.is_called(&card.name))?,
                meal.guests,
            ))
        });
        let as_planned = dish
            .map(|(dish, guests)| dish.read_recipe(home, guests))
            .transpose()?;
        recipes.push(as_planned.flatten().unwrap_or(recipe));
    }
    Ok(recipes)
}

pub fn start(home: &mut Household, input: Starting) -> Result<Status> {
    let serve_at = serving_time(home, &input.serve_at)?;
    let mut kitchen = kitchen::layered(
        &home.settings.kitchen,
        input
            .kitchen
            .as_ref()
            .map(kitchen::checked)
            .transpose()?
            .unwrap_or_default(),
    );
    let cooks = input
        .cooks
        .filter(|cooks| !cooks.is_empty())
        .map(|cooks| kitchen::staff(&mut kitchen, &cooks))
        .transpose()?
        .unwrap_or_default();
    let earlier = Cooking::find(home)?;
    let is_replacing = earlier
        .as_ref()
        .is_some_and(|earlier| !earlier.is_over() && !earlier.is_history(&home.now));
    let names_its_own = input.steps.is_some()
        || input
            .recipes
            .as_ref()
            .is_some_and(|names| !names.is_empty());
    if let Some(earlier) = earlier.as_ref().filter(|_| is_replacing && names_its_own) {
        planning::take_back_dishes(home, earlier)?;
    }
    let (steps, dishes) = match (input.steps, input.recipes) {
        (Some(_), Some(recipes)) if !recipes.is_empty() => {
            return Err(Error::invalid("Give either recipes or steps, not both."));
        }
        (Some(steps), _) => (given_steps(home, &steps)?, Vec::new()),
        (None, names) => {
            let planned = Meal::on(home, serve_at.date(), Slot::Dinner)?;
            let recipes = recipes(home, names, planned.as_ref())?;
            let occasion = reading::Occasion {
                method: input.method.as_deref(),
                minutes_left: minute_of(&serve_at) - minute_of(&home.now),
            };
            let steps = reading::steps_of(home, &recipes, &occasion)?;
            // Whoever cooks a recipe for an air fryer has one.
            for appliance in steps.iter().flat_map(|step| step.uses.keys()) {
                kitchen.entry(appliance.clone()).or_insert(1);
            }
            let dishes: Vec<String> = recipes.into_iter().map(|recipe| recipe.name).collect();
            (steps, dishes)
        }
    };
    let mut cooking = Cooking {
        dinner: Dinner {
            serve_at,
            kitchen,
            cooks,
            dishes,
            meal: None,
            unplanned: Vec::new(),
            plan: Vec::new(),
        },
        steps,
    };
    cooking.check_possible()?;
    cooking.replan();
    if let Some(earlier) = earlier {
        if is_replacing {
            home.require(Gate::Confirm, "replacing a dinner that is under way");
            home.warn(format!(
                "This replaces the dinner that is under way, for {}.",
                times::clock(&earlier.dinner.serve_at)
            ));
            home.did(("drop", "dropped"), "the dinner that is under way", "");
        }
        earlier.remove(home)?;
    }
    let day = cooking.dinner.serve_at.date();
    cooking.dinner.unplanned = planning::add_dishes(home, day, &cooking.dinner.dishes)?;
    let is_this_dinner = |meal: &Meal| cooking.dinner.dishes.iter().any(|name| meal.has_dish(name));
    cooking.dinner.meal = Meal::on(home, day, Slot::Dinner)?
        .filter(is_this_dinner)
        .map(|meal| meal.date);
    cooking.save(home)?;
    let standing = Standing::of(home, &cooking)?;
    let fields = standing.fields();
    let hands = cooking
        .dinner
        .kitchen
        .get(COOK)
        .filter(|count| **count > 1)
        .map_or(String::new(), |count| format!(" for {count} cooks"));
    home.did_first(
        ("plan", "planned"),
        format!(
            "{} of cooking{hands}, to eat {}",
            speech::duration(fields.total_minutes),
            standing.at(minute_of(&cooking.dinner.serve_at))
        ),
        "",
    );
    [
        (fields.late_minutes > 0).then(|| standing.say_outlook()),
        standing.say_next(),
    ]
    .into_iter()
    .flatten()
    .chain(standing.cooling().into_iter().take(2))
    .for_each(|sentence| home.stress(sentence));
    match cooking
        .steps
        .iter()
        .filter(|step| step.is_guess && !step.is_preheating)
        .count()
    {
        0 => {}
        guesses => home.remark(format!(
            "The time is my guess for {}.",
            speech::count(guesses, "step")
        )),
    }
    Ok(fields)
}
