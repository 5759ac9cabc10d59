//! A recipe lives in a row of its own. The library is a document of cards that point to those rows.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::ingredient::{Ingredient, IngredientView};
use crate::home::{
    Answer, Doc, Entry, Error, Household, Quantity, Result, entry::RowId, limits, speech, text,
};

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

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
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
        let (mut lines, mut section) = (Vec::new(), &None);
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

/// Enough of a recipe to find it without reading its row.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecipeCard {
    pub name: String,
    pub row: RowId,
    pub servings: Option<u32>,
    pub minutes: Option<u32>,
    /// The names of what it cannot be cooked without. They are one text, since a search reads those of every recipe.
    pub foods: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Its steps have corrections, which importing it again must read and keep.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_corrected: bool,
}

const BETWEEN_FOODS: char = '|';

pub fn joined_foods(names: impl Iterator<Item = String>) -> String {
    names
        .map(|name| name.replace(BETWEEN_FOODS, "/"))
        .collect::<Vec<_>>()
        .join(&BETWEEN_FOODS.to_string())
}

pub fn each_food(joined: &str) -> impl Iterator<Item = &str> {
    // By bytes: `split` decodes every character, which was a tenth of a search.
    let mut rest = joined;
    let next = move || {
        let end = rest
            .bytes()
            .position(|byte| char::from(byte) == BETWEEN_FOODS)
            .unwrap_or(rest.len());
        let name = rest.get(..end).filter(|_| !rest.is_empty());
        rest = rest.get(end + 1..).unwrap_or_default();
        name
    };
    std::iter::from_fn(next).filter(|name| !name.is_empty())
}

impl RecipeCard {
    pub fn food_names(&self) -> Vec<String> {
        each_food(&self.foods).map(str::to_owned).collect()
    }

    pub fn pick(home: &Household, name: &str) -> Result<Self> {
        let name = text::name(name)?;
        match home.get(&text::key(&name))? {
            Some(card) => Ok(card),
            None => text::pick(
                &name,
                home.all::<Self>()?,
                |card| &card.name,
                "among your recipes",
            ),
        }
    }
}

impl Entry for RecipeCard {
    const KIND: &str = "recipe";
    const DOC: Doc = Doc::Recipes;

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        let serves = self
            .servings
            .map_or(String::new(), |servings| format!(", serves {servings}"));
        format!(
            "{}{serves}",
            speech::count(each_food(&self.foods).count(), "ingredient")
        )
    }

    fn view(&self) -> Value {
        json!({ "name": self.name, "servings": self.servings, "totalMinutes": self.minutes, "ingredients": self.food_names() })
    }

    fn row(&self) -> Option<&RowId> {
        Some(&self.row)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wanted {
    recipe: String,
    servings: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct Found {
    recipe: RecipeView,
}

pub fn get(home: &Household, input: Wanted) -> Result<Answer<Found>> {
    let wanted = input.servings.map(servings).transpose()?;
    let recipe = home
        .row::<Recipe>(&RecipeCard::pick(home, &input.recipe)?.row)?
        .for_servings(wanted);
    let say = |ingredient: &Ingredient| {
        super::unit::phrase(ingredient.amount().as_ref(), &ingredient.name)
    };
    let needs: Vec<String> = recipe.ingredients.iter().map(say).collect();
    let serves = recipe
        .servings
        .map_or(String::new(), |servings| format!(" for {servings}"));
    let mut spoken = match needs.as_slice() {
        [] => format!("{} lists no ingredients.", recipe.name),
        _ => format!(
            "{}{serves} needs {}.",
            speech::capitalized(&recipe.name),
            speech::list(&needs)
        ),
    };
    spoken.extend(
        recipe
            .total_minutes
            .map(|minutes| format!(" It takes {}.", speech::count(minutes as usize, "minute"))),
    );
    if wanted.is_some() && recipe.servings.is_none() {
        spoken.push_str(" It doesn't say how many it serves, so I haven't scaled it.");
    }
    Ok(Answer {
        spoken,
        fields: Found {
            recipe: recipe.view(),
        },
    })
}
