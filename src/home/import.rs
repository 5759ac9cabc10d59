//! A whole file as one plan, so that nothing is ever half imported.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Error, Household, Result,
    food::{
        PantryItem,
        foods::Foods,
        groceries::{Shopping, Wish},
        pantry::Pantry,
        pantry_edits::{self, Op, PantryEdit},
        reading::Draft,
        recipe_edits,
    },
    speech, text,
};

/// Something read from a file, and where in the file it was.
pub type Placed<T> = (String, T);

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Contents {
    pub recipes: Vec<Placed<Draft>>,
    pub pantry: Vec<Placed<PantryEdit>>,
    pub groceries: Vec<Placed<ListRow>>,
    pub skipped: Vec<Skipped>,
    pub warnings: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ListRow {
    pub name: String,
    pub quantity: Option<f64>,
    pub unit: Option<String>,
    pub checked: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    pub place: String,
    pub why: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Imported {
    /// Things in the file that the household already had.
    unchanged: usize,
    skipped: Vec<Skipped>,
}

pub fn plan(home: &mut Household, contents: Contents) -> Result<Imported> {
    let mut result = Imported { unchanged: 0, skipped: contents.skipped };
    recipes(home, contents.recipes, &mut result)?;
    pantry(home, contents.pantry, &mut result)?;
    groceries(home, contents.groceries, &mut result)?;
    contents.warnings.into_iter().for_each(|warning| home.warn(warning));
    if result.unchanged > 0 {
        home.remark(format!("You already had {} from that file.", speech::count(result.unchanged, "thing")));
    }
    if !result.skipped.is_empty() {
        home.remark(format!("I left out {} that I couldn't use.", speech::count(result.skipped.len(), "part")));
    }
    Ok(result)
}

/// In an export, one bad recipe is reported and the rest go on. Alone, it is the error.
fn recipes(home: &mut Household, drafts: Vec<Placed<Draft>>, result: &mut Imported) -> Result<()> {
    if drafts.is_empty() {
        return Ok(());
    }
    let is_alone = drafts.len() == 1;
    let mut seen = std::collections::BTreeMap::<String, usize>::new();
    for (place, draft) in drafts {
        let mut recipe = match draft.finish() {
            Ok(recipe) => recipe,
            Err(error) if is_alone => return Err(error),
            Err(error) => {
                result.skipped.push(Skipped { place, why: error.message });
                continue;
            }
        };
        // Other programs allow two recipes of one name; here the second becomes "Pancakes (2)".
        let count = seen.entry(text::key(&recipe.name)).or_default();
        *count += 1;
        if *count > 1 {
            recipe.name = format!("{} ({count})", text::shorten(&recipe.name, 110));
        }
        result.unchanged += usize::from(!recipe_edits::import(home, &recipe)?);
    }
    recipe_edits::library_changed(home)
}

/// A food's first row sets its stock and later ones add lots, so importing twice changes nothing.
fn pantry(home: &mut Household, rows: Vec<Placed<PantryEdit>>, result: &mut Imported) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let foods = Foods::of(home)?;
    let (mut pantry, mut seen) = (Pantry::of(home, &foods)?, BTreeSet::new());
    for (place, mut edit) in rows {
        let is_first = seen.insert(foods.food(&edit.name).identity);
        edit.op = if is_first { Op::Replace } else { Op::Count };
        if is_first || edit.quantity.is_some_and(|quantity| quantity != 0.0) {
            pantry_edits::apply(home, &foods, &mut pantry, &edit).map_err(|error| error.within(place))?;
        }
    }
    result.unchanged += seen.len().saturating_sub(home.edits()?.iter().filter(|edit| edit.is_of::<PantryItem>()).count());
    Ok(())
}

/// A food that is already listed stays as it is, so importing twice adds nothing.
fn groceries(home: &mut Household, rows: Vec<Placed<ListRow>>, result: &mut Imported) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let mut shopping = Shopping::of(home)?;
    let listed: BTreeSet<String> = shopping.list.lines.iter().map(|listed| listed.food.identity.clone()).collect();
    for (place, row) in rows {
        let within = |error: Error| error.within(&place);
        let wish = match row.quantity {
            // The cell may hold a whole line, "2 l milk". A bare name stays without an amount.
            None if row.unit.is_none() => {
                Wish::written(&row.name).map(|wish| if wish.name == row.name { Wish { quantity: None, ..wish } } else { wish })
            }
            quantity => Wish::given(&row.name, quantity, row.unit.as_deref()),
        };
        let wish = wish.map_err(within)?;
        if row.checked {
            result.skipped.push(Skipped { place: place.clone(), why: format!("{} is already checked off.", wish.name) });
        } else if listed.contains(&shopping.foods.food(&wish.name).identity) {
            result.unchanged += 1;
        } else {
            shopping.add(home, wish).map_err(within)?;
        }
    }
    Ok(())
}
