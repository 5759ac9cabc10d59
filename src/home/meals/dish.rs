//! One dish of a meal.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    foods::{
        recipe::{self, Recipe},
        spoken,
    },
    home::{
        family::Member,
        recipes::{
            RecipeCard,
            parts::{self, PartRows},
        },
    },
    plan::{RowId, Workspace},
    values::{Result, limits, speech, text},
};

/// For stretching a recipe that does not say how many it serves.
pub const USUAL_SERVINGS: u32 = 4;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Slot {
    Breakfast,
    Lunch,
    Snack,
    #[default]
    Dinner,
}

/// Where a dish comes from that needs no cooking, and so no shopping.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// Of the dish with the same title in that meal.
    Leftovers(Date, Slot),
    Freezer,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dish {
    pub title: String,
    /// The recipe's row, so that shopping never reads the whole library. [`follow_recipes`](super::follow_recipes) keeps it current.
    pub recipe: Option<RowId>,
    /// The same for the recipes that it uses.
    #[serde(default, skip_serializing_if = "PartRows::is_empty")]
    pub parts: PartRows,
    pub servings: Option<u32>,
    /// Empty if it is for everyone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub for_members: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// Servings that are cooked for later meals. [`leftovers::follow`](super::leftovers::follow) keeps it current.
    #[serde(default, skip_serializing_if = "num_traits::Zero::is_zero")]
    pub spare_servings: u32,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DishView {
    name: String,
    /// With guests, and what is cooked for later.
    servings: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    for_members: Vec<String>,
    /// A date.
    #[serde(skip_serializing_if = "Option::is_none")]
    leftovers_of: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    from_freezer: bool,
}

impl Dish {
    pub fn of_recipe(home: &Workspace, card: &RecipeCard) -> Result<Self> {
        Ok(Self {
            title: card.name.clone(),
            recipe: Some(card.row.clone()),
            parts: parts::rows_of(home, card)?,
            servings: card.servings,
            ..Self::default()
        })
    }

    pub fn is_called(&self, title: &str) -> bool {
        text::key(&self.title) == text::key(title)
    }

    pub fn is_named_for(&self, member: &Member) -> bool {
        self.for_members
            .iter()
            .any(|name| text::person_key(name) == member.key())
    }

    /// It is made from its ingredients, for this meal.
    pub fn takes_ingredients(&self) -> bool {
        self.recipe.is_some() && self.origin.is_none()
    }

    pub fn rows(&self) -> impl Iterator<Item = &RowId> {
        self.recipe.iter().chain(self.parts.values())
    }

    pub fn drop_recipe(&mut self) {
        self.recipe = None;
        self.parts.clear();
    }

    /// Guests share the dishes that are for everyone.
    pub fn servings_with(&self, guests: u32) -> Option<u32> {
        let guests = if self.for_members.is_empty() {
            guests
        } else {
            0
        };
        match guests.saturating_add(self.spare_servings) {
            0 => self.servings,
            more => Some(self.servings.unwrap_or(USUAL_SERVINGS).saturating_add(more)),
        }
    }

    /// Scaled to all that is cooked. If its own row is lost, the recipe of that name stands in.
    pub fn read_recipe(&self, home: &Workspace, guests: u32) -> Result<Option<Recipe>> {
        let Some(row) = &self.recipe else {
            return Ok(None);
        };
        let mut recipe: Option<Recipe> = home.row_unless_lost(row)?;
        if recipe.is_none()
            && let Some(card) = home.get::<RecipeCard>(&text::key(&self.title))?
        {
            recipe = Some(home.row(&card.row)?);
        }
        let Some(mut recipe) = recipe else {
            return Ok(None);
        };
        let servings = self.servings_with(guests);
        if recipe.servings.is_none() && servings != self.servings {
            recipe.servings = self.servings.or(Some(USUAL_SERVINGS));
        }
        Ok(Some(recipe.for_servings(servings)))
    }

    /// "leftover Dal", "Omelette for Dana".
    pub fn phrase(&self) -> String {
        self.phrase_as(&self.title)
    }

    /// As [`Dish::phrase`], by its short name.
    pub fn spoken(&self) -> String {
        self.phrase_as(&self.short_title())
    }

    pub fn short_title(&self) -> String {
        spoken::dish_name(&self.title)
    }

    fn phrase_as(&self, title: &str) -> String {
        let mut phrase = match self.origin {
            Some(Origin::Leftovers(..)) => format!("leftover {title}"),
            Some(Origin::Freezer) => format!("{title} from the freezer"),
            None => title.to_owned(),
        };
        if !self.for_members.is_empty() {
            phrase = format!("{phrase} for {}", speech::list(&self.for_members));
        }
        phrase
    }

    pub fn state(&self) -> String {
        let mut state = self.phrase();
        match self.servings {
            Some(servings) if self.for_members.is_empty() => {
                state.push_str(&format!(" for {servings}"))
            }
            Some(servings) => state.push_str(&format!(
                " ({})",
                speech::count(servings as usize, "serving")
            )),
            None => {}
        }
        if self.spare_servings > 0 {
            state.push_str(&format!(" and {} more for later", self.spare_servings));
        }
        if let Some(Origin::Leftovers(date, _)) = self.origin {
            state.push_str(&format!(" (cooked on {date})"));
        }
        state
    }

    pub fn validate(&self) -> Result<()> {
        self.servings.map(recipe::servings).transpose()?;
        limits::at_most(self.for_members.len(), limits::EDITS, "members for a dish")?;
        for name in self.for_members.iter().chain([&self.title]) {
            text::name(name)?;
        }
        Ok(())
    }

    pub fn shown(&self, guests: u32) -> DishView {
        DishView {
            name: self.title.clone(),
            servings: self.servings_with(guests),
            for_members: self.for_members.clone(),
            leftovers_of: match self.origin {
                Some(Origin::Leftovers(date, _)) => Some(date.to_string()),
                _ => None,
            },
            from_freezer: self.origin == Some(Origin::Freezer),
        }
    }
}
