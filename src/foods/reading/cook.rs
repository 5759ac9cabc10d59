//! Cooklang.

use cooklang::{Content, CooklangParser, Item, Value};

use super::{Draft, Marked, fields};
use crate::{
    foods::{amounts, ingredient::SEE_RECIPE},
    values::{Error, Quantity, Result},
};

fn quantity(value: &Value) -> Option<Quantity> {
    match value {
        Value::Number(number) | Value::Range { end: number, .. } => {
            Quantity::exactly(number.value()).ok()
        }
        Value::Text(text) => Quantity::parse(&text.replace(',', ".")).filter(|_| {
            text.split_once(',')
                .is_some_and(|(_, places)| places.len() != 3)
        }),
    }
}

pub fn read(text: &str) -> Result<Vec<Draft>> {
    // Unsized, the parser's YAML would let a few lines of front matter expand without bound.
    let front_matter = text
        .strip_prefix("---")
        .and_then(|rest| rest.split("\n---").next())
        .unwrap_or_default();
    crate::values::limits::at_most(front_matter.len(), 20_000, "characters of front matter")?;
    // The parser keeps a report of its own for every mark and every line.
    crate::values::limits::at_most(text.len(), 200_000, "characters in a Cooklang recipe")?;
    crate::values::limits::at_most(
        text.matches(['@', '#', '~']).count(),
        2_000,
        "marks in a Cooklang recipe",
    )?;
    let (recipe, _) = CooklangParser::canonical()
        .parse(&text.replace("\r\n", "\n").replace('\r', "\n"))
        .into_result()
        .map_err(|report| {
            let fault = report
                .errors()
                .next()
                .map(|error| error.message.to_string())
                .unwrap_or_default();
            Error::invalid(format!(
                "That is not valid Cooklang: {}. Correct it and try again.",
                crate::values::text::quoted(&fault)
            ))
        })?;
    let said = |item: &Item| match item {
        Item::Text { value } => Some(value.clone()),
        Item::Ingredient { index } => recipe
            .ingredients
            .get(*index)
            .map(|ingredient| ingredient.name.clone()),
        Item::Cookware { index } => recipe
            .cookware
            .get(*index)
            .map(|cookware| cookware.name.clone()),
        Item::Timer { index } => recipe.timers.get(*index).and_then(|timer| {
            timer
                .quantity
                .as_ref()
                .map(ToString::to_string)
                .or(timer.name.clone())
        }),
        Item::InlineQuantity { index } => recipe
            .inline_quantities
            .get(*index)
            .map(ToString::to_string),
    };
    let steps = recipe
        .sections
        .iter()
        .flat_map(|section| &section.content)
        .filter_map(|content| match content {
            Content::Step(step) => Some(step.items.iter().filter_map(said).collect()),
            Content::Text(_) => None,
        });
    let marked = recipe.ingredients.iter().map(|ingredient| {
        let amount = ingredient.quantity.as_ref();
        let note = ingredient
            .note
            .as_ref()
            .map_or(String::new(), |note| format!(", {note}"));
        let reference = ingredient.reference.as_ref().map_or("", |_| SEE_RECIPE);
        let written = amount.map_or(String::new(), |amount| format!("{amount} "));
        // `{100g}` is text to Cooklang, and plain enough to a cook.
        let joined = amount
            .filter(|amount| amount.value().is_text() && amount.unit().is_none())
            .and_then(|amount| amounts::measured(&amount.to_string()).map(|found| found.0));
        Marked {
            text: format!("{written}{}{note}{reference}", ingredient.name),
            is_recipe: ingredient.reference.is_some(),
            name: ingredient.name.clone(),
            quantity: amount
                .and_then(|amount| quantity(amount.value()))
                .or(joined.clone().map(|joined| joined.quantity))
                .map(String::from),
            unit: amount
                .and_then(|amount| amount.unit())
                .or(joined.as_ref().map(|joined| joined.unit.as_str()))
                .map(str::to_owned),
            fixed: amount.is_some_and(|amount| !amount.scalable()),
        }
    });
    let about = |keys: &[&str]| {
        keys.iter()
            .find_map(|key| fields::scalar(&serde_json::to_value(recipe.metadata.get(*key)?).ok()?))
    };
    let mut draft = Draft {
        name: about(&["title"]).as_deref().and_then(fields::title),

        total_minutes: fields::total_minutes(
            about(&["time", "time required", "duration"]),
            [about(&["prep time"]), about(&["cook time"])],
        ),
        marked: marked.collect(),
        steps: steps.collect(),
        tags: recipe
            .metadata
            .tags()
            .into_iter()
            .flatten()
            .map(String::from)
            .collect(),
        description: about(&["description"]),
        source: about(&["source"]),
        ..Draft::default()
    }
    .with_yields(
        ["servings", "serves", "yield"]
            .into_iter()
            .filter_map(|key| about(&[key])),
    );
    // Cooklang's own default.
    if draft.makes.is_none() {
        draft.servings.get_or_insert(1);
    }
    Ok(Vec::from_iter((!draft.marked.is_empty()).then_some(draft)))
}
