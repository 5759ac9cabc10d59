//! Putting a recipe in the library, and keeping what the household has added to it.

use super::{Photo, RecipeCard, cards::each_food, photos::PHOTOS};
use crate::{
    foods::{
        reading::Extras,
        recipe::{READING, Recipe},
        spoken,
    },
    home::household::Household,
    plan::Gate,
    values::{Error, Result, speech, text},
};

const FORMER_NAMES_KEPT: usize = 3;

/// As [`save`]. Someone else's recipe of the same name would wipe out the household's own, which needs a yes.
/// The household's own tags, notes, rating and photo stay. Returns whether anything was new.
pub fn import(home: &mut Household, recipe: &mut Recipe, extras: &Extras) -> Result<bool> {
    let key = text::key(&recipe.name);
    let old_card = home.get::<RecipeCard>(&key)?;
    if let Some(card) = old_card.as_ref().filter(|card| card.is_annotated) {
        let old: Recipe = home.row(&card.row)?;
        recipe.tags = old.tags;
        recipe.notes = old.notes;
    }
    let is_new = save(home, recipe)?;
    if old_card.is_some() && is_new {
        home.require(Gate::Confirm, "replacing a recipe");
        home.warn(format!("This replaces your own {}.", recipe.name));
    }
    if extras.is_guessed && is_new {
        home.require(
            Gate::Preview,
            "a recipe that was read from a page's headings",
        );
        home.warn(format!(
            "{} was read from its page's headings and lists, so check it.",
            recipe.name
        ));
    }
    if let Some(mut card) = home
        .get::<RecipeCard>(&key)?
        .filter(|card| card.rating.is_none() && extras.rating.is_some() && is_new)
    {
        card.rating = extras.rating;
        home.put(&key, &card)?;
    }
    Ok(import_picture(home, &recipe.name, extras, is_new)? || is_new)
}

fn import_picture(home: &mut Household, name: &str, extras: &Extras, is_new: bool) -> Result<bool> {
    if let Some(problem) = extras.picture_problem.as_ref().filter(|_| is_new) {
        let (cause, _) = problem.split_once(". ").unwrap_or((problem, ""));
        home.warn(format!(
            "{name} comes without its photo. {}.",
            cause.trim_end_matches('.')
        ));
    }
    let Some(picture) = &extras.picture else {
        return Ok(false);
    };
    if Photo::of(home, name)?.is_some() {
        return Ok(false);
    }
    if home.count::<Photo>()? >= PHOTOS {
        home.warn(format!(
            "A household can keep {PHOTOS} photos, so the rest are left out."
        ));
        return Ok(false);
    }
    if !is_new {
        home.did(("save", "saved"), format!("a photo of {name}"), "");
    }
    Photo::store(home, name, picture).map(|()| true)
}

/// As [`store`]. A step whose words are unchanged keeps the household's corrections.
pub(super) fn save(home: &mut Household, recipe: &Recipe) -> Result<bool> {
    let Some(card) = home
        .get::<RecipeCard>(&text::key(&recipe.name))?
        .filter(|card| card.is_corrected)
    else {
        return store(home, recipe);
    };
    let (old, mut recipe): (Recipe, _) = (home.row(&card.row)?, recipe.clone());
    for step in &mut recipe.steps {
        step.corrections.extend(
            old.steps
                .iter()
                .filter(|own| own.text == step.text)
                .flat_map(|own| own.corrections.clone()),
        );
    }
    store(home, &recipe)
}

/// Returns whether the library did not already hold exactly this.
pub fn store(home: &mut Household, recipe: &Recipe) -> Result<bool> {
    let key = text::key(&recipe.name);
    let row = home.add_row(recipe)?;
    let old_card = home.get::<RecipeCard>(&key)?;
    match &old_card {
        Some(old) if old.row == row => return Ok(false),
        Some(old)
            if old.reading < READING
                && home.row_unless_lost(&old.row)?.as_ref() == Some(recipe) =>
        {
            return Ok(false);
        }
        Some(_) => home.did(("update", "updated"), &recipe.name, "in your recipes"),
        None => home.did(("save", "saved"), &recipe.name, "to your recipes"),
    }
    home.in_short(speech::Gist::new("recipe", spoken::dish_name(&recipe.name)));
    let mut card = RecipeCard::of(recipe, row);
    if let Some(old) = old_card {
        card.keep_own_marks(old);
    }
    home.put(&key, &card).map(|()| true)
}

/// Stores `recipe`, which has its new name, in place of `old`.
pub(super) fn rename(home: &mut Household, old: RecipeCard, recipe: &Recipe) -> Result<()> {
    let (old_key, key) = (text::key(&old.name), text::key(&recipe.name));
    if key != old_key {
        if home.get::<RecipeCard>(&key)?.is_some() {
            return Err(Error::invalid(format!(
                "You already have a recipe called {}. Choose another name.",
                recipe.name
            )));
        }
        warn_of_users(home, &old.name)?;
        home.take::<RecipeCard>(&old_key)?;
    }
    home.did(
        ("rename", "renamed"),
        format!("{} to {}", old.name, recipe.name),
        "",
    );
    let mut card = RecipeCard::of(recipe, home.add_row(recipe)?);
    let old_name = old.name.clone();
    card.keep_own_marks(old);
    card.former_names.retain(|name| text::key(name) != key);
    card.former_names.push(old_name);
    let surplus = card.former_names.len().saturating_sub(FORMER_NAMES_KEPT);
    card.former_names.drain(..surplus);
    home.put(&key, &card)
}

/// Other recipes call for this one by its name, and would no longer be shopped for or checked by its lines.
fn warn_of_users(home: &mut Household, name: &str) -> Result<()> {
    let key = text::key(name);
    let can_be_unmarked = crate::foods::parts::can_only_be_a_recipe(name);
    let start: String = name.to_lowercase().chars().take(3).collect();
    let calls_for_it = |card: &RecipeCard| {
        let unmarked = each_food(&card.foods)
            .filter(|food| can_be_unmarked && food.to_lowercase().starts_with(&start));
        card.uses
            .iter()
            .map(String::as_str)
            .chain(unmarked)
            .any(|used| text::key(used) == key)
    };
    let users: Vec<String> = home
        .all::<RecipeCard>()?
        .into_iter()
        .filter(calls_for_it)
        .map(|card| card.name)
        .collect();
    if !users.is_empty() {
        home.require(Gate::Confirm, "renaming a recipe that others use");
        home.alert(format!(
            "Change the line that names it in {}, or its ingredients won't be shopped for or checked there.",
            speech::some(&users, 3)
        ));
    }
    Ok(())
}

/// A recipe that was stored with an older reading has another hash, so telling whether it is the same
/// takes its row. This asks for all of those in one round trip.
pub fn want_older_readings<'a>(
    home: &Household,
    recipes: impl IntoIterator<Item = &'a Recipe>,
) -> Result<()> {
    let mut rows = Vec::new();
    for recipe in recipes {
        let card = home.get::<RecipeCard>(&text::key(&recipe.name))?;
        rows.extend(
            card.filter(|card| card.reading < READING)
                .map(|card| card.row),
        );
    }
    home.want_rows(&rows)
}
