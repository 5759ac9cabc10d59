//! `recipes_update`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{cards::RecipeCard, parts};
use crate::{
    foods::{
        reading::{self, Draft, Format},
        recipe::{READING, Recipe, RecipeView},
    },
    home::{
        family::allergy::Checker,
        household::{Edits, Household},
    },
    plan::{Gate, RowId},
    values::{
        Error, Result,
        error::{self, required},
        limits, text,
    },
};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    #[default]
    Save,
    Import,
    Remove,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecipeEdit {
    pub op: Op,
    pub name: Option<String>,
    pub servings: Option<u32>,
    pub total_minutes: Option<u32>,
    pub ingredients: Option<Vec<String>>,
    pub steps: Option<Vec<String>>,
    /// To import
    pub text: Option<String>,
    pub format: Option<Format>,
    pub url: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Saved {
    recipes: Vec<RecipeView>,
}

pub fn update(home: &mut Household, input: Edits<RecipeEdit>) -> Result<Saved> {
    limits::at_most(
        input.edits.iter().filter(|edit| edit.url.is_some()).count(),
        limits::ADDRESSES,
        "web addresses in one call",
    )?;
    let mut saved = Vec::new();
    limits::each_edit(input.edits, |edit| {
        let is_import = edit.op == Op::Import;
        let recipes = apply(home, edit)?;
        want_older_readings(home, &recipes)?;
        for recipe in recipes {
            if is_import {
                import(home, &recipe)?
            } else {
                save(home, &recipe)?
            };
            saved.push(recipe);
        }
        Ok(())
    })?;

    // Only now, since one of them may use another.
    let checker = Checker::of(home)?;
    let mut recipes = Vec::new();
    error::each(saved, |recipe| {
        let card = RecipeCard::of(&recipe, RowId::new());
        let whole = parts::whole(home, &checker.foods, &recipe, &parts::rows_of(home, &card)?)?;
        home.warn_of_allergies(checker.dish(&recipe.name, &whole.ingredients));
        recipes.push(recipe.view(&checker.foods, &whole));
        Ok(())
    })?;
    Ok(Saved { recipes })
}

/// The recipes that an edit would have saved.
fn apply(home: &mut Household, edit: RecipeEdit) -> Result<Vec<Recipe>> {
    if edit.op != Op::Import && (edit.text.is_some() || edit.url.is_some()) {
        return Err(Error::invalid(
            "Text and addresses are for importing. To save a recipe, give its ingredients and steps.",
        ));
    }
    match edit.op {
        Op::Remove => {
            let card = RecipeCard::pick(home, &required(edit.name, "the recipe's name")?)?;
            home.did(("delete", "deleted"), &card.name, "from your recipes");
            home.delete::<RecipeCard>(&text::key(&card.name))
                .map(|()| Vec::new())
        }
        Op::Import => {
            let drafts = match (edit.text, edit.url) {
                (None, Some(url)) => home.page(&url)?,
                (Some(text), None) => reading::read(&text, edit.format)?,
                _ => {
                    return Err(Error::invalid(
                        "To import a recipe, give either its text or its address.",
                    ));
                }
            };
            limits::at_most(drafts.len(), limits::EDITS, "recipes in one call")?;
            let name = edit.name.filter(|_| drafts.len() == 1);
            let named = |draft: Draft| Draft {
                name: name.clone().or(draft.name),
                servings: edit.servings.or(draft.servings),
                ..draft
            };
            drafts
                .into_iter()
                .map(|draft| named(draft).finish())
                .collect()
        }
        Op::Save => {
            let name = text::name(&required(edit.name, "the recipe's name")?)?;
            let old: Option<Recipe> = home
                .get::<RecipeCard>(&text::key(&name))?
                .map(|card| home.row(&card.row))
                .transpose()?;
            let has_ingredients = edit.ingredients.is_some();
            let has_steps = edit.steps.is_some();
            let draft = Draft {
                name: Some(name),
                servings: edit.servings,
                total_minutes: edit.total_minutes,
                ingredients: edit.ingredients.unwrap_or_default(),
                steps: edit.steps.unwrap_or_default(),
                ..Draft::default()
            };
            // What an edit leaves out stays as it was.
            let new = draft.finish()?;
            let old = old.unwrap_or_default();
            let recipe = Recipe {
                name: new.name,
                servings: new.servings.or(old.servings),
                total_minutes: new
                    .total_minutes
                    .or(old.total_minutes.filter(|_| edit.total_minutes != Some(0))),
                ingredients: if has_ingredients {
                    new.ingredients
                } else {
                    old.ingredients
                },
                steps: if has_steps { new.steps } else { old.steps },
                reading: new.reading,
                ..old
            };
            required(
                Some(vec![recipe]).filter(|saved| saved.iter().any(|r| !r.ingredients.is_empty())),
                "at least one ingredient",
            )
        }
    }
}

/// As [`save`]. Someone else's recipe of the same name would wipe out the household's own, which needs a yes.
pub fn import(home: &mut Household, recipe: &Recipe) -> Result<bool> {
    let had_one = home.get::<RecipeCard>(&text::key(&recipe.name))?.is_some();
    let is_new = save(home, recipe)?;
    if had_one && is_new {
        home.require(Gate::Confirm, "replacing a recipe");
        home.warn(format!("This replaces your own {}.", recipe.name));
    }
    Ok(is_new)
}

/// As [`store`]. A step whose words are unchanged keeps the household's corrections.
fn save(home: &mut Household, recipe: &Recipe) -> Result<bool> {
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
    match home.get::<RecipeCard>(&key)? {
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
    home.put(&key, &RecipeCard::of(recipe, row)).map(|()| true)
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
