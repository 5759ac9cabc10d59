//! Finding the saved recipes that a recipe uses. It takes only their cards.

use std::collections::{BTreeMap, BTreeSet};

use super::cards::{RecipeCard, each_food};
use crate::{
    foods::{
        food::Foods,
        parts::{self, Parts},
        recipe::{READING, Recipe},
    },
    plan::{RowId, Workspace},
    values::{Error, Result, limits, speech, text},
};

/// The recipes that one recipe uses, at any depth.
const PARTS: usize = 20;

/// By the keys of their names.
pub type PartRows = BTreeMap<String, RowId>;

/// Those that it calls for itself.
pub fn used_by(home: &Workspace, card: &RecipeCard) -> Result<Vec<RecipeCard>> {
    let reread;
    let mut card = card;
    if card.reading < READING
        && let Some(recipe) = home.row_unless_lost(&card.row)?
    {
        reread = RecipeCard::of(&recipe, card.row.clone());
        card = &reread;
    }
    let mut used = Vec::new();
    for name in &card.uses {
        used.extend(home.get::<RecipeCard>(&text::key(name))?);
    }
    for name in each_food(&card.foods) {
        if let Some(other) = home.get::<RecipeCard>(&text::key(name))?
            && parts::can_only_be_a_recipe(name)
        {
            used.push(other);
        }
    }
    Ok(used)
}

pub fn rows_of(home: &Workspace, card: &RecipeCard) -> Result<PartRows> {
    let mut rows = PartRows::new();
    let mut waiting = used_by(home, card)?;
    while let Some(part) = waiting.pop() {
        let is_new = part.row != card.row && !rows.contains_key(&text::key(&part.name));
        // Past the limit a line stays as it is written, and so is listed and doubted by its name.
        if is_new && rows.len() < PARTS {
            waiting.extend(used_by(home, &part)?);
            rows.insert(text::key(&part.name), part.row);
        }
    }
    Ok(rows)
}

/// `recipe` with the lines of the recipes that it uses, for shopping, allergies and nutrition.
pub fn whole(home: &Workspace, foods: &Foods, recipe: &Recipe, rows: &PartRows) -> Result<Recipe> {
    home.want_rows(rows.values())?;
    let mut parts = Parts::new();
    for (key, row) in rows {
        if let Some(part) = home.row_unless_lost(row)? {
            parts.insert(key.clone(), part);
        }
    }
    Ok(recipe.with_parts(foods, &parts))
}

/// Refuses a recipe that is marked as calling for itself, directly or by way of others. A name that
/// only happens to be a recipe's is no such claim, and is just not followed a second time.
pub(super) fn refuse_cycle(home: &Workspace, card: &RecipeCard) -> Result<()> {
    let own_key = text::key(&card.name);
    let mut seen = BTreeSet::new();
    // Each name, with the recipes that led to it.
    let mut waiting: Vec<(String, Vec<String>)> = card
        .uses
        .iter()
        .map(|name| (name.clone(), Vec::new()))
        .collect();
    while let Some((name, mut way)) = waiting.pop() {
        let key = text::key(&name);
        if key == own_key {
            let by_way = if way.is_empty() {
                String::new()
            } else {
                format!(", by way of {}", speech::list(&way))
            };
            return Err(Error::invalid(format!(
                "{} would call for itself{by_way}. Take that line out of one of the recipes.",
                speech::capitalized(&card.name)
            )));
        }
        if let Some(part) = home.get::<RecipeCard>(&key)?
            && seen.insert(key)
        {
            limits::at_most(seen.len(), PARTS, "other recipes in one recipe")?;
            way.push(part.name);
            waiting.extend(part.uses.into_iter().map(|name| (name, way.clone())));
        }
    }
    Ok(())
}
