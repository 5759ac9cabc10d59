//! Recipes that use other recipes: a tart and its dough.

use std::collections::BTreeMap;

use super::{food::Foods, ingredient::Ingredient, recipe::Recipe};
use crate::values::{Quantity, limits, text};

/// The recipes that one recipe uses, at any depth, by the keys of their names.
pub type Parts = BTreeMap<String, Recipe>;

/// Past this many lines no more parts are followed. Recipes that each use the next twice would
/// otherwise double at every step.
const WHOLE_INGREDIENTS: usize = 5 * limits::INGREDIENTS;

/// Whether a line that is not marked as a recipe is taken for the saved recipe of its name. "Pesto"
/// is a jar, even to a family that has a recipe for it, but no shop sells "Nana's red sauce".
pub fn can_only_be_a_recipe(name: &str) -> bool {
    Foods::default().food(name).facts.is_none()
}

fn key_of_part(line: &Ingredient, parts: &Parts) -> Option<String> {
    let key = text::key(line.recipe.as_ref().unwrap_or(&line.name));
    let is_part =
        parts.contains_key(&key) && (line.recipe.is_some() || can_only_be_a_recipe(&line.name));
    is_part.then_some(key)
}

/// How many times over `part` is made. Where that cannot be told, once.
fn batches(foods: &Foods, line: &Ingredient, part: &Recipe) -> Quantity {
    let Some(amount) = line.amount() else {
        return 1.into();
    };
    if amount.unit.is_each() {
        return amount.quantity;
    }
    if matches!(amount.unit.as_str(), "serving" | "portion") {
        return &amount.quantity / &part.servings.unwrap_or(1).into();
    }
    let food = foods.food(&part.name);
    let share = part.makes.as_ref().and_then(|makes| {
        let wanted = foods.measure(&food, &amount.unit, None);
        let converted =
            wanted.convert(&amount.quantity, &foods.measure(&food, &makes.unit, None))?;
        Some(&converted.quantity / &makes.quantity)
    });
    share.unwrap_or_else(|| 1.into())
}

/// `open` holds the recipes that are being unfolded. One that comes round again stays a plain line.
fn unfold(
    foods: &Foods,
    lines: &[Ingredient],
    parts: &Parts,
    open: &mut Vec<String>,
    whole: &mut Vec<Ingredient>,
) {
    for line in lines {
        let key = key_of_part(line, parts)
            .filter(|key| !open.contains(key) && whole.len() < WHOLE_INGREDIENTS);
        let Some((key, part)) = key.and_then(|key| parts.get_key_value(&key)) else {
            whole.push(line.clone());

            continue;
        };
        // The line's other foods and its remarks still count.
        whole.push(Ingredient {
            is_note: true,
            recipe: Some(part.name.clone()),
            ..line.clone()
        });
        let factor = batches(foods, line, part);
        let mut scaled: Vec<Ingredient> = part
            .ingredients
            .iter()
            .map(|own| own.scaled(&factor))
            .collect();
        if line.optional {
            scaled.iter_mut().for_each(Ingredient::make_optional);
        }
        open.push(key.clone());
        unfold(foods, &scaled, parts, open, whole);
        open.pop();
    }
}

impl Recipe {
    /// With each line that calls for one of `parts` replaced by that recipe's lines.
    pub fn with_parts(&self, foods: &Foods, parts: &Parts) -> Self {
        let mut whole = self.clone();
        if !parts.is_empty() {
            whole.ingredients.clear();
            let mut open = vec![text::key(&self.name)];
            unfold(
                foods,
                &self.ingredients,
                parts,
                &mut open,
                &mut whole.ingredients,
            );
        }
        whole
    }
}
