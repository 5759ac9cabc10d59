//! `recipes_update`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    cards::RecipeCard,
    parts,
    photos::{self, Taking},
    storing,
};
use crate::{
    foods::{
        picture::Picture,
        reading::{self, Draft, Format},
        recipe::{Recipe, RecipeView},
    },
    home::{
        family::allergy::Checker,
        household::{Edits, Household},
    },
    plan::RowId,
    values::{
        Error, Result,
        error::{self, required},
        limits, text,
    },
};

const TAGS: usize = 30;
const NOTE_CHARS: usize = 2_000;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    #[default]
    Save,
    Edit,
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
    /// With edit: a photo's, or empty for none
    pub url: Option<String>,
    pub new_name: Option<String>,
    pub tags: Option<Vec<String>>,
    /// 1 to 5; 0 clears
    pub rating: Option<u8>,
    pub notes: Option<String>,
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
        saved.extend(apply(home, edit)?);
        Ok(())
    })?;

    // Only now, since one of them may use another.
    let checker = Checker::of(home)?;
    let mut recipes = Vec::new();
    error::each(saved, |recipe| {
        let card = RecipeCard::of(&recipe, RowId::new());
        let whole = parts::whole(home, &checker.foods, &recipe, &parts::rows_of(home, &card)?)?;
        home.warn_of_allergies(checker.dish(&recipe.name, &whole.ingredients));
        let stored = home.get::<RecipeCard>(&text::key(&recipe.name))?;
        let mut view = recipe.view(&checker.foods, &whole);
        view.rating = stored.and_then(|card| card.rating);
        recipes.push(view);
        Ok(())
    })?;
    Ok(Saved { recipes })
}

/// Returns the recipes that it saved.
fn apply(home: &mut Household, edit: RecipeEdit) -> Result<Vec<Recipe>> {
    if edit.op != Op::Import && (edit.text.is_some() || (edit.url.is_some() && edit.op != Op::Edit))
    {
        return Err(Error::invalid(
            "Text and addresses are for importing. To save a recipe, give its ingredients and steps.",
        ));
    }
    if edit.op == Op::Import {
        return import(home, edit);
    }
    let name = text::name(required(edit.name.as_deref(), "the recipe's name")?)?;
    let card = match edit.op {
        Op::Save => home.get::<RecipeCard>(&text::key(&name))?,
        _ => Some(RecipeCard::pick(home, &name)?),
    };
    match card {
        Some(card) if edit.op == Op::Remove => {
            home.did(("delete", "deleted"), &card.name, "from your recipes");
            home.delete::<RecipeCard>(&text::key(&card.name))?;
            Ok(Vec::new())
        }
        Some(card) if edit.op == Op::Edit => {
            Ok(vec![save(home, &edit, card.name.clone(), Some(card))?])
        }
        card => Ok(vec![save(home, &edit, name, card)?]),
    }
}

fn import(home: &mut Household, edit: RecipeEdit) -> Result<Vec<Recipe>> {
    let drafts = match (&edit.text, &edit.url) {
        (None, Some(url)) => home.page(url)?,
        (Some(text), None) => reading::read(text, edit.format)?,
        _ => {
            return Err(Error::invalid(
                "To import a recipe, give either its text or its address.",
            ));
        }
    };
    limits::at_most(drafts.len(), limits::EDITS, "recipes in one call")?;
    let name = edit.name.clone().filter(|_| drafts.len() == 1);
    let mut recipes = Vec::new();
    let mut all_extras = Vec::new();
    for mut draft in drafts {
        draft.name = name.clone().or(draft.name);
        draft.servings = edit.servings.or(draft.servings);
        all_extras.push(std::mem::take(&mut draft.extras));
        recipes.push(draft.finish()?);
    }
    storing::want_older_readings(home, &recipes)?;
    for (recipe, extras) in recipes.iter_mut().zip(&all_extras) {
        annotate(recipe, &edit)?;
        storing::import(home, recipe, extras)?;
        mark_card(home, &recipe.name, &edit)?;
    }
    Ok(recipes)
}

fn annotate(recipe: &mut Recipe, edit: &RecipeEdit) -> Result<()> {
    if let Some(tags) = &edit.tags {
        limits::at_most(tags.len(), TAGS, "tags on a recipe")?;
        recipe.tags.clear();
        for tag in tags {
            let tag = text::name(tag)?;
            if recipe
                .tags
                .iter()
                .all(|other| text::key(other) != text::key(&tag))
            {
                recipe.tags.push(tag);
            }
        }
    }
    if let Some(notes) = &edit.notes {
        let given = Some(notes).filter(|notes| !notes.trim().is_empty());
        recipe.notes = given
            .map(|notes| text::line(notes, NOTE_CHARS, "note"))
            .transpose()?;
    }
    Ok(())
}

/// A rating is on the card alone, so that giving one changes no planned meal.
fn mark_card(home: &mut Household, name: &str, edit: &RecipeEdit) -> Result<()> {
    let Some(mut card) = home.get::<RecipeCard>(&text::key(name))? else {
        return Ok(());
    };
    let old_rating = card.rating;
    card.rating = edit.rating.or(card.rating).filter(|rating| *rating != 0);
    match card.rating {
        _ if card.rating == old_rating => {}
        Some(rating) => home.did(("rate", "rated"), format!("{name} {rating} out of 5"), ""),
        None => home.did(("clear", "cleared"), format!("the rating of {name}"), ""),
    }
    let is_first_annotated = !card.is_annotated && (edit.tags.is_some() || edit.notes.is_some());
    card.is_annotated |= is_first_annotated;
    if is_first_annotated || card.rating != old_rating {
        home.put(&text::key(name), &card)?;
    }
    Ok(())
}

/// What an edit leaves out stays as it was.
fn save(
    home: &mut Household,
    edit: &RecipeEdit,
    name: String,
    card: Option<RecipeCard>,
) -> Result<Recipe> {
    let old: Option<Recipe> = card.as_ref().map(|card| home.row(&card.row)).transpose()?;
    let old = old.unwrap_or_default();
    let draft = Draft {
        name: Some(edit.new_name.clone().unwrap_or(name)),
        servings: edit.servings,
        total_minutes: edit.total_minutes,
        ingredients: edit.ingredients.clone().unwrap_or_default(),
        steps: edit.steps.clone().unwrap_or_default(),
        ..Draft::default()
    };
    let new = draft.finish()?;
    let kept_minutes = old.total_minutes.filter(|_| edit.total_minutes != Some(0));
    let mut recipe = Recipe {
        name: new.name,
        servings: new.servings.or(old.servings),
        total_minutes: new.total_minutes.or(kept_minutes),
        ingredients: if edit.ingredients.is_some() {
            new.ingredients
        } else {
            old.ingredients
        },
        steps: if edit.steps.is_some() {
            new.steps
        } else {
            old.steps
        },
        reading: new.reading,
        ..old
    };
    required(recipe.ingredients.first(), "at least one ingredient")?;
    annotate(&mut recipe, edit)?;
    match card.filter(|card| edit.new_name.is_some() && card.name != recipe.name) {
        Some(card) => storing::rename(home, card, &recipe)?,
        None => drop(storing::save(home, &recipe)?),
    }
    mark_card(home, &recipe.name, edit)?;
    if let Some(url) = &edit.url {
        let picture = photo_at(home, url)?;
        photos::set(
            home,
            Taking {
                recipe: recipe.name.clone(),
                picture,
            },
        )?;
    }
    Ok(recipe)
}

fn photo_at(home: &Household, url: &str) -> Result<Option<Picture>> {
    if url.trim().is_empty() {
        return Ok(None);
    }
    let extras = home
        .page(url)?
        .into_iter()
        .next()
        .unwrap_or_default()
        .extras;
    let problem = extras
        .picture_problem
        .unwrap_or("That page has no photo. Give the address of the picture itself.".into());
    extras
        .picture
        .map(Some)
        .ok_or_else(|| Error::invalid(problem))
}
