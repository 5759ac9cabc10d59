//! Reads recipes from the forms that they come in. Every reader makes a [`Draft`], which is checked
//! in one place.

mod apps;
mod cook;
mod fields;
mod headings;
mod markup_limits;
mod page;
mod plain;
mod schema_org;

use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    ingredient::{self, Ingredient},
    picture::Picture,
    recipe::{self, Recipe, Step},
    unit::Amount,
};
use crate::values::{Error, Quantity, Result, error::required, limits, text};

const TAGS_KEPT: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Html,
    Json,
    Cooklang,
    Text,
}

/// A recipe as it was found, not yet checked.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Draft {
    pub name: Option<String>,
    pub servings: Option<u32>,
    /// Its yield, where that is a measure.
    pub makes: Option<String>,
    pub total_minutes: Option<u32>,
    pub ingredients: Vec<String>,
    pub marked: Vec<Marked>,
    pub steps: Vec<String>,
    pub tags: Vec<String>,
    pub description: Option<String>,
    pub source: Option<String>,
    pub notes: Option<String>,
    pub extras: Extras,
}

/// What comes with a recipe, and is not part of its text.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Extras {
    pub rating: Option<u8>,
    pub picture: Option<Picture>,
    /// Why it has no picture, although it came with one.
    pub picture_problem: Option<String>,
    /// As its page gives it, perhaps relative.
    pub picture_address: Option<String>,
    /// Its id in the program that exported it, which may name its picture's folder.
    pub exported_id: Option<String>,
    /// Its page did not mark it up, so it was read from the headings and lists.
    pub is_guessed: bool,
}

impl Extras {
    /// A recipe is imported whatever is wrong with its picture.
    pub fn keep_picture(&mut self, read: Result<Picture>) {
        match read {
            Ok(picture) => self.picture = Some(picture),
            Err(error) => self.picture_problem = Some(error.message),
        }
    }
}

/// An ingredient whose parts its author marked, so that nothing needs working out.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Marked {
    text: String,
    name: String,
    quantity: Option<String>,
    unit: Option<String>,
    fixed: bool,
    #[serde(default)]
    is_recipe: bool,
}

impl Marked {
    fn finish(self) -> Result<Ingredient> {
        let quantity = self
            .quantity
            .as_deref()
            .and_then(Quantity::parse)
            .filter(|quantity| !quantity.is_zero());
        let amount = quantity.and_then(|quantity| {
            Amount::given(quantity, self.unit.as_deref().unwrap_or_default()).ok()
        });
        let (quantity, unit) = amount.map(|amount| (amount.quantity, amount.unit)).unzip();
        let text = text::line(&self.text, limits::INGREDIENT_CHARS, "ingredient line")?;
        let name = text::name(&self.name)?;
        Ok(Ingredient {
            optional: Ingredient::parse(&text).optional,
            text,
            recipe: self.is_recipe.then(|| name.clone()),
            name,
            quantity,
            unit,
            fixed: self.fixed,
            ..Ingredient::default()
        })
    }
}

impl Draft {
    /// Takes what it still lacks from one way of stating the yield: "Serves 4", "750 ml".
    fn read_yield(&mut self, text: &str) {
        self.servings = self.servings.or(fields::servings(text));
        if self.makes.is_none() && fields::measure(text).is_some() {
            self.makes = Some(text.to_owned());
        }
    }

    fn with_yields(mut self, texts: impl Iterator<Item = String>) -> Self {
        let texts: Vec<String> = texts.collect();
        // Sites give `["750", "750 ml"]`, where the bare number is the measure's.
        let measure = texts.iter().find_map(|text| fields::measure(text));
        for text in &texts {
            let is_its_number = measure
                .as_ref()
                .is_some_and(|measure| Quantity::parse(text).as_ref() == Some(&measure.quantity));
            if !is_its_number {
                self.read_yield(text);
            }
        }
        self
    }

    pub fn finish(self) -> Result<Recipe> {
        let name = text::name(&required(self.name, "the recipe's name")?)?;

        limits::at_most(
            self.marked.len(),
            limits::INGREDIENTS,
            "ingredients in a recipe",
        )?;
        let marked_count = self.marked.len();
        let mut ingredients = self
            .marked
            .into_iter()
            .map(Marked::finish)
            .collect::<Result<Vec<_>>>()?;
        let mut lines = Vec::new();
        for line in self
            .ingredients
            .iter()
            .filter(|line| !text::squeeze(line).is_empty())
        {
            lines.push(text::line(
                line,
                limits::INGREDIENT_CHARS,
                "ingredient line",
            )?);
            // Headings are not counted, so this only stops a huge list from being read at all.
            limits::at_most(
                lines.len().div_ceil(2),
                limits::INGREDIENTS,
                "ingredients in a recipe",
            )?;
        }
        ingredients.extend(ingredient::read_lines(&lines));
        limits::at_most(
            ingredients.len(),
            limits::INGREDIENTS,
            "ingredients in a recipe",
        )?;
        // "Pesto (see recipe)", in the recipe for pesto, points to its steps.
        for line in ingredients.iter_mut().skip(marked_count) {
            line.recipe
                .take_if(|other| text::key(other) == text::key(&name));
        }
        for quantity in ingredients
            .iter()
            .flat_map(Ingredient::foods)
            .filter_map(Ingredient::amount)
            .map(|amount| amount.quantity)
        {
            quantity.checked()?;
        }
        let steps: Vec<_> = self
            .steps
            .iter()
            .map(|step| without_pictures(step))
            .filter(|step| !step.is_empty())
            .collect();
        limits::at_most(steps.len(), limits::RECIPE_STEPS, "steps in a recipe")?;
        let prose = |raw: Option<String>| {
            raw.and_then(|raw| {
                text::line(
                    &text::shorten(&without_pictures(&raw), 2_000),
                    usize::MAX,
                    "note",
                )
                .ok()
            })
        };
        Ok(Recipe {
            name,
            servings: self.servings.map(recipe::servings).transpose()?,
            makes: self.makes.as_deref().and_then(fields::measure),
            reading: recipe::READING,
            total_minutes: self.total_minutes.filter(|minutes| *minutes > 0),
            ingredients,
            steps: steps
                .iter()
                .map(|step| {
                    Ok(Step {
                        text: text::line(step, limits::STEP_CHARS, "step")?,
                        ..Step::default()
                    })
                })
                .collect::<Result<_>>()?,
            tags: self
                .tags
                .iter()
                .filter_map(|tag| text::name(tag).ok())
                .take(TAGS_KEPT)
                .collect(),
            description: prose(self.description),
            source: prose(self.source),
            notes: prose(self.notes),
        })
    }
}

/// Without any embedded picture, in either of Markdown's forms or bare.
fn without_pictures(prose: &str) -> String {
    static PICTURE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?:!\[[^\]]*\]\(|\[[^\]]*\]: *<?)?data:[a-z/+.-]+;base64,[A-Za-z0-9+/=]*[)>]?")
            .ok()
    });
    let picture = prose
        .contains(";base64,")
        .then(|| PICTURE.as_ref())
        .flatten();
    text::squeeze(&picture.map_or(prose.into(), |picture| picture.replace_all(prose, "")))
}

fn detect(content: &str) -> Format {
    let has_mark = |word: &str| {
        word.strip_prefix('@')
            .is_some_and(|name| name.starts_with(char::is_alphanumeric))
    };
    let is_marked_up = ["<script", "<html", "<!doctype", "itemprop"]
        .iter()
        .any(|tag| content.to_ascii_lowercase().contains(tag));
    match content.as_bytes() {
        [b'{', ..] => Format::Json,
        [b'[', ..]
            if content
                .trim_start_matches(['[', ' ', '\n', '\r', '\t'])
                .starts_with(['{', ']']) =>
        {
            Format::Json
        }
        [b'<', ..] => Format::Html,
        _ if is_marked_up => Format::Html,
        // "From @somecook" is a handle, in a text that lists its ingredients.
        _ if content.split_whitespace().any(has_mark)
            && (content.contains('}') || plain::read(content).is_empty()) =>
        {
            Format::Cooklang
        }
        _ => Format::Text,
    }
}

/// The recipes in a text: at least one, or an error that says why there is none.
pub fn read(content: &str, format: Option<Format>) -> Result<Vec<Draft>> {
    let content = content.trim_start_matches('\u{FEFF}').trim();
    // An assistant's answer comes in a Markdown fence.
    let fenced = content
        .strip_prefix("```")
        .and_then(|rest| rest.split_once('\n')?.1.strip_suffix("```"));
    let content = fenced.map_or(content, str::trim);
    limits::check_json_size(content)?;
    let drafts = match format.unwrap_or_else(|| detect(content)) {
        Format::Html => page::read(content)?,
        Format::Json => {
            let json = schema_org::parse_loosely(content).map_err(|error| {
                Error::invalid(format!(
                    "That is not valid JSON ({error}). Check that the file is complete."
                ))
            })?;
            apps::recipes_in(&json).unwrap_or_else(|| schema_org::recipes_in(&json))
        }
        Format::Cooklang => cook::read(content)?,
        Format::Text => plain::read(content),
    };
    if drafts.is_empty() {
        return Err(Error::invalid(
            "I found no recipe with ingredients there. If it is a web page, save it again once the recipe shows, or paste the recipe's text.",
        ));
    }
    Ok(drafts)
}
