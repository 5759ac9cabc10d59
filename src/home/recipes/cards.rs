//! A recipe lives in a row of its own. The library is a document of cards that point to those rows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{comparing, parts};
use crate::{
    foods::food::Foods,
    home::{family::allergy::Checker, household::AllergyWarning},
};
use crate::{
    foods::{
        ingredient::Ingredient,
        recipe::{self, Recipe, RecipeView},
        spoken,
    },
    home::household::Household,
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Answer, Error, Result, limits, speech, text},
};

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
    /// The other recipes that its lines are marked as calling for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uses: Vec<String>,
    /// The [reading](recipe::READING) that its foods are from.
    #[serde(default)]
    pub reading: u32,
    /// 1 to 5.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rating: Option<u8>,
    /// The household has given it tags or notes, which importing it again must keep.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_annotated: bool,
    /// The latest last. Meals that were eaten keep the name that it had then.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_names: Vec<String>,
}

const BETWEEN_FOODS: char = '|';

/// For [`RecipeCard::foods`].
pub fn foods_of(recipe: &Recipe) -> String {
    let own = recipe
        .cooked_with()
        .filter(|ingredient| ingredient.recipe.is_none());
    let names: Vec<String> = own
        .map(|ingredient| ingredient.shopping_name().replace(BETWEEN_FOODS, "/"))
        .collect();
    names.join(&BETWEEN_FOODS.to_string())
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
    pub fn of(recipe: &Recipe, row: RowId) -> Self {
        Self {
            name: recipe.name.clone(),
            row,
            servings: recipe.servings,
            minutes: recipe.total_minutes,
            foods: foods_of(recipe),
            tags: recipe.tags.clone(),
            is_corrected: recipe.steps.iter().any(|step| !step.corrections.is_empty()),
            uses: recipe
                .ingredients
                .iter()
                .filter_map(|line| line.recipe.clone())
                .collect(),
            reading: recipe.reading,
            rating: None,
            is_annotated: false,
            former_names: Vec::new(),
        }
    }

    /// Takes from an earlier card what no row holds.
    pub(super) fn keep_own_marks(&mut self, old: Self) {
        self.rating = old.rating;
        self.is_annotated = old.is_annotated;
        self.former_names = old.former_names;
    }

    /// Its recipe at these servings, as written and with the lines of the recipes that it uses.
    pub fn read(
        &self,
        home: &Workspace,
        foods: &Foods,
        servings: Option<u32>,
    ) -> Result<(Recipe, Recipe)> {
        let recipe = home.row::<Recipe>(&self.row)?.for_servings(servings);
        let whole = parts::whole(home, foods, &recipe, &parts::rows_of(home, self)?)?;
        Ok((recipe, whole))
    }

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
    const LIMIT: Limit = Limit::AtMost(limits::RECIPES, "recipes");
    const UNDO: Undo = Undo::Whole;

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        // Only renaming takes a card out without deleting its recipe.
        Ok(transition.confirm_removing())
    }

    fn validate(&self, key: &str, plan: &Workspace) -> Result<()> {
        let recipe: Recipe = plan.row(&self.row)?;
        limits::at_most(
            recipe.ingredients.len(),
            limits::INGREDIENTS,
            "ingredients in a recipe",
        )?;
        limits::at_most(
            recipe.steps.len(),
            limits::RECIPE_STEPS,
            "steps in a recipe",
        )?;
        recipe.servings.map(recipe::servings).transpose()?;
        for ingredient in &recipe.ingredients {
            text::check_stored(&ingredient.name, limits::FOOD_NAME_CHARS)?;
        }
        if let Some(rating) = self.rating.filter(|rating| !(1..=5).contains(rating)) {
            return Err(Error::invalid(format!(
                "A rating is from 1 to 5, not {rating}. Give one of those, or 0 for none."
            )));
        }
        parts::refuse_cycle(plan, self)?;
        text::name(&self.name)?;
        entry::check_key(key, &text::key(&self.name))
    }

    fn rows(&self) -> Vec<&RowId> {
        vec![&self.row]
    }

    fn differences(before: &Self, after: &Self, plan: &Workspace) -> Result<Vec<String>> {
        plan.want_rows([&before.row, &after.row])?;
        let Some(old) = plan.row_unless_lost(&before.row)? else {
            return Ok(vec!["its old text was lost".to_owned()]);
        };
        Ok(comparing::differences(&old, &plan.row(&after.row)?))
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        let serves = self
            .servings
            .map_or(String::new(), |servings| format!(", serves {servings}"));
        let rated = self
            .rating
            .map_or(String::new(), |rating| format!(", rated {rating} of 5"));
        format!(
            "{}{serves}{rated}",
            speech::count(each_food(&self.foods).count(), "ingredient")
        )
    }

    fn view(&self) -> Value {
        json!({ "name": self.name, "servings": self.servings, "totalMinutes": self.minutes, "ingredients": self.food_names(), "rating": self.rating })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wanted {
    recipe: String,
    servings: Option<u32>,
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    recipe: RecipeView,
    allergy_warnings: Vec<AllergyWarning>,
    /// For the rest of a recipe that is too long for one reply.
    next_cursor: Option<String>,
}

pub fn get(home: &Household, input: Wanted) -> Result<Answer<Found>> {
    let wanted = input.servings.map(recipe::servings).transpose()?;
    let checker = Checker::of(home)?;
    let card = RecipeCard::pick(home, &input.recipe)?;
    let (recipe, whole) = card.read(home, &checker.foods, wanted)?;
    let findings = checker.dish(&recipe.name, &whole.ingredients);
    let say = |ingredient: &Ingredient| {
        crate::foods::unit::phrase(ingredient.amount().as_ref(), &ingredient.name)
    };
    let mut foods: Vec<&Ingredient> = recipe
        .ingredients
        .iter()
        .flat_map(Ingredient::foods)
        .collect();
    if foods.len() > limits::SPOKEN_ITEMS {
        // Only the first few are named, so the chicken must come before the oil.
        foods.sort_by_cached_key(|food| {
            match spoken::gist(&checker.foods.food(&food.name), &food.name).sort {
                Some(speech::Sort::Main(_)) => 0,
                Some(speech::Sort::Vegetable) => 1,
                _ => 2,
            }
        });
    }
    let needs: Vec<String> = foods.into_iter().map(say).collect();
    let name = spoken::dish_name(&recipe.name);
    let serves = recipe
        .servings
        .map_or(String::new(), |servings| format!(" for {servings}"));
    let mut spoken = match needs.as_slice() {
        [] => format!("{name} lists no ingredients."),
        _ => format!(
            "{}{serves} needs {}.",
            speech::capitalized(&name),
            speech::phrases(&needs)
        ),
    };
    spoken.extend(
        recipe
            .total_minutes
            .map(|minutes| format!(" It takes {}.", speech::duration(minutes.into()))),
    );
    if wanted.is_some() && recipe.servings.is_none() {
        spoken.push_str(" It doesn't say how many it serves, so I haven't scaled it.");
    }
    spoken.extend(recipe.notes.iter().map(|notes| {
        format!(
            " Your note: {}.",
            text::shorten(notes, 120).trim_end_matches(['.', '!', '?'])
        )
    }));
    let mut view = recipe.view(&checker.foods, &whole);
    view.rating = card.rating;
    let next_cursor = view.keep_page(input.cursor.as_deref())?;
    Ok(Answer {
        spoken: findings.spoken_after(spoken),
        fields: Found {
            recipe: view,
            allergy_warnings: findings.listed(),
            next_cursor,
        },
    })
}
