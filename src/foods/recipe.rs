//! A recipe: its ingredients and steps, and scaling it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ingredient::{Ingredient, IngredientView};
use crate::values::{Error, Quantity, Result, limits};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Recipe {
    pub name: String,
    pub servings: Option<u32>,
    pub total_minutes: Option<u32>,
    pub ingredients: Vec<Ingredient>,
    pub steps: Vec<Step>,
    pub tags: Vec<String>,
    pub description: Option<String>,
    pub source: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    pub text: String,
    /// The household's own, by the part of this step that each is about.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, Correction>")]
    pub corrections: BTreeMap<u8, Correction>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Correction {
    pub minutes: Option<u32>,
    pub hands_on: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RecipeView {
    name: String,
    servings: Option<u32>,
    total_minutes: Option<u32>,
    ingredients: Vec<IngredientView>,
    steps: Vec<Step>,
    tags: Vec<String>,
    description: Option<String>,
    source: Option<String>,
}

pub fn servings(given: u32) -> Result<u32> {
    if given == 0 {
        return Err(Error::invalid(
            "A meal needs at least one serving. Give a number from 1 up.",
        ));
    }
    limits::at_most(given as usize, limits::SERVINGS as usize, "servings").map(|()| given)
}

impl Recipe {
    /// A recipe that does not say how many it serves is taken as written.
    pub fn for_servings(mut self, servings: Option<u32>) -> Self {
        if let Some((wanted, own)) = servings
            .zip(self.servings)
            .filter(|(wanted, own)| wanted != own)
        {
            let factor = Quantity::ratio(wanted, own);
            self.ingredients = self
                .ingredients
                .iter()
                .map(|ingredient| ingredient.scaled(&factor))
                .collect();
            self.servings = Some(wanted);
        }
        self
    }

    /// The ingredients as they were written, under their headings.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        let mut section = &None;
        for ingredient in &self.ingredients {
            lines.extend(
                ingredient
                    .section
                    .iter()
                    .filter(|_| *section != ingredient.section)
                    .map(|heading| format!("{heading}:")),
            );
            lines.push(ingredient.text.clone());
            section = &ingredient.section;
        }
        lines
    }

    pub fn view(self) -> RecipeView {
        RecipeView {
            name: self.name,
            servings: self.servings,
            total_minutes: self.total_minutes,
            ingredients: self.ingredients.into_iter().map(Ingredient::view).collect(),
            steps: self.steps,
            tags: self.tags,
            description: self.description,
            source: self.source,
        }
    }
}
