//! A recipe: its ingredients and steps, and scaling it.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    food::Foods,
    ingredient::{self, Ingredient, IngredientView},
    nutrition::Nutrition,
    table,
    unit::Amount,
};
use crate::values::{Error, Quantity, Result, limits, paging, text};

/// Raised whenever lines come to be read differently, so that stored recipes are read again.
pub const READING: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", remote = "Self")]
pub struct Recipe {
    pub name: String,
    pub servings: Option<u32>,
    /// Its yield, where that is a measure such as 750 ml.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub makes: Option<Amount>,
    pub total_minutes: Option<u32>,
    pub ingredients: Vec<Ingredient>,
    pub steps: Vec<Step>,
    pub tags: Vec<String>,
    pub description: Option<String>,
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<String>,
    /// The [`READING`] that made its ingredients.
    pub reading: u32,
}

impl Serialize for Recipe {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

/// A row never changes, so an older recipe gets today's reading each time that it is decoded.
impl<'de> Deserialize<'de> for Recipe {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut recipe = Self::deserialize(deserializer)?;
        if recipe.reading < READING {
            recipe.read_again();
        }
        Ok(recipe)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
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
    #[serde(skip_serializing_if = "Option::is_none")]
    notes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rating: Option<u8>,
    /// Its yield, where that is a measure.
    #[serde(skip_serializing_if = "Option::is_none")]
    makes: Option<String>,
    /// Null with no servings, or no line that could be counted.
    nutrition: Option<Nutrition>,
}

impl RecipeView {
    /// A recipe too long for one reply is read in pages, through its ingredients and then its steps.
    /// Keeps the page at `cursor`, and returns the cursor of the next.
    pub fn keep_page(&mut self, cursor: Option<&str>) -> Result<Option<String>> {
        const ROOM_FOR_WARNINGS: usize = 20_000;
        if cursor.is_none() && paging::json_bytes(self) + ROOM_FOR_WARNINGS <= limits::REPLY_BYTES {
            return Ok(None);
        }
        let start = paging::start(cursor)?;
        let ingredient_sizes = self.ingredients.iter().map(paging::json_bytes);
        let step_sizes = self.steps.iter().map(paging::json_bytes);
        let length = paging::how_many_fit(ingredient_sizes.chain(step_sizes).skip(start));
        let end = start.saturating_add(length);
        let mut passed = 0;
        let mut is_on_page = || {
            passed += 1;
            passed > start && passed <= end
        };
        self.ingredients.retain(|_| is_on_page());
        self.steps.retain(|_| is_on_page());
        Ok((passed > end).then(|| end.to_string()))
    }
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
            if let Some(makes) = &mut self.makes {
                makes.quantity = &makes.quantity * &factor;
            }
        }
        self
    }

    fn read_again(&mut self) {
        let mut ingredients = ingredient::read_lines(&self.lines());
        for new in &mut ingredients {
            let Some(old) = self.ingredients.iter().find(|old| old.text == new.text) else {
                continue;
            };
            new.fixed = old.fixed;
            // Only an author's own marks, as in Cooklang, give a unit that lines are not read in.
            if old.unit.as_ref().is_some_and(|unit| !unit.is_known()) {
                new.clone_from(old);
            }
        }
        self.ingredients = ingredients;
        self.reading = READING;
    }

    /// Each food that it cannot be cooked without.
    pub fn needed(&self) -> impl Iterator<Item = &Ingredient> {
        let foods = self.ingredients.iter().flat_map(Ingredient::foods);
        foods.filter(|ingredient| !ingredient.optional)
    }

    /// The same, without what is only served beside it.
    pub fn cooked_with(&self) -> impl Iterator<Item = &Ingredient> {
        let lines = self
            .ingredients
            .iter()
            .filter(|line| !line.is_a_serving_suggestion());
        lines
            .flat_map(Ingredient::foods)
            .filter(|ingredient| !ingredient.optional)
    }

    /// Stands in for a dish of which only the title is known.
    pub fn of_one_food(name: &str) -> Self {
        let food = Ingredient {
            name: name.to_owned(),
            ..Ingredient::default()
        };
        Self {
            ingredients: vec![food],
            ..Self::default()
        }
    }

    /// For each of `steps`, the amounts of the foods that it is the first to mention.
    pub fn amounts_beside<'s>(&self, steps: impl Iterator<Item = &'s str>) -> Vec<Vec<String>> {
        let steps: Vec<Vec<String>> = steps.map(text::words).collect();
        let mut beside = vec![Vec::new(); steps.len()];
        let lines: Vec<&Ingredient> = self
            .ingredients
            .iter()
            .flat_map(Ingredient::foods)
            .collect();
        let names: Vec<Vec<String>> = lines.iter().map(|line| text::words(&line.name)).collect();
        let mut taken = BTreeSet::new();
        for (line, name) in lines.iter().zip(&names) {
            let Some(amount) = line.amount().filter(|_| !name.is_empty()) else {
                continue;
            };
            // "The thighs" and "the chicken" are both the chicken thighs, unless another line has that word too.
            let is_its_own = |word: &&String| {
                names
                    .iter()
                    .all(|other| other == name || !other.contains(word))
            };
            let telling = [name.last(), name.first()]
                .into_iter()
                .flatten()
                .filter(is_its_own);
            let telling: Vec<&String> = telling
                .filter(|word| Some(*word) == name.last() || table::lookup(word).is_some())
                .collect();
            let mentions = |step: &Vec<String>| {
                step.windows(name.len()).any(|words| words == name)
                    || telling.iter().any(|word| step.contains(word))
            };
            let mut mentioning = steps.iter().enumerate().filter(|(_, step)| mentions(step));
            // The same food on a later line is for a later step.
            if let Some((number, _)) = mentioning.find(|(number, _)| taken.insert((name, *number)))
                && let Some(amounts) = beside.get_mut(number)
            {
                let size = line
                    .size
                    .as_ref()
                    .map_or(String::new(), |size| format!(" ({size} each)"));
                amounts.push(amount.of(&line.name) + &size);
            }
        }
        beside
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

    /// `whole` is this recipe with the lines of the recipes that it uses.
    pub fn view(self, foods: &Foods, whole: &Self) -> RecipeView {
        RecipeView {
            nutrition: Nutrition::of(foods, whole),
            makes: self.makes.map(|makes| makes.to_string()),
            name: self.name,
            servings: self.servings,
            total_minutes: self.total_minutes,
            ingredients: self.ingredients.into_iter().map(Ingredient::view).collect(),
            steps: self.steps,
            tags: self.tags,
            description: self.description,
            source: self.source,
            notes: self.notes,
            rating: None,
        }
    }
}
