//! Recipes as Paprika, Mealie, Tandoor and KitchenOwl export them. Each is known by its own fields.

use std::collections::HashMap;

use serde_json::Value;

use super::{Draft, Extras, fields};
use crate::foods::picture::Picture;
use crate::{
    foods::ingredient::{self, SEE_RECIPE},
    values::{Quantity, text},
};

/// Mealie's exports are in snake_case and its API in camelCase.
fn get<'a>(node: &'a Value, name: &str) -> &'a Value {
    let camel = || {
        name.split('_').enumerate().map(|(at, word)| {
            if at == 0 {
                word.to_owned()
            } else {
                crate::values::speech::capitalized(word)
            }
        })
    };
    node.get(name)
        .or_else(|| node.get(camel().collect::<String>()))
        .unwrap_or(&Value::Null)
}

fn word(node: &Value, name: &str) -> Option<String> {
    fields::scalar(get(node, name))
}

fn list<'a>(node: &'a Value, name: &str) -> &'a [Value] {
    get(node, name).as_array().map_or(&[], Vec::as_slice)
}

fn lines(node: &Value, name: &str) -> Vec<String> {
    fields::lines(get(node, name).as_str().unwrap_or_default())
}

fn sorted_by<'a>(nodes: impl IntoIterator<Item = &'a Value>, name: &str) -> Vec<&'a Value> {
    let mut nodes: Vec<_> = nodes.into_iter().collect();
    nodes.sort_by_key(|node| get(node, name).as_i64());
    nodes
}

/// These programs keep amounts as floats, so a third arrives as 0.333.
fn amount(node: &Value, name: &str) -> Option<String> {
    let number = word(node, name)?
        .parse::<f64>()
        .ok()
        .filter(|number| *number > 0.0)?;
    let thirds = (number * 3.0).round();
    let exact = Quantity::exactly(if thirds > 0.0 && (number * 3.0 - thirds).abs() < 0.011 {
        thirds / 3.0
    } else {
        number
    })
    .ok()?;
    Some(exact.as_fraction().unwrap_or_else(|| exact.to_string()))
}

fn ingredient_line(
    amount: Option<String>,
    unit: Option<String>,
    food: Option<String>,
    note: Option<String>,
) -> String {
    let unit = unit.filter(|_| amount.is_some());
    let named = food.clone().or(note.clone());
    let is_noted = food.is_some();
    let line = [amount, unit, named]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ");
    note.filter(|_| is_noted)
        .map_or(line.clone(), |note| format!("{line}, {note}"))
}

/// What all four name alike.
fn common(node: &Value, tag_lists: &[&str]) -> Draft {
    let yields = ["recipe_servings", "recipe_yield", "servings", "yields"];
    Draft {
        name: word(node, "name").as_deref().and_then(fields::title),

        total_minutes: fields::total_minutes(
            word(node, "total_time").or_else(|| word(node, "time")),
            [
                word(node, "prep_time"),
                word(node, "perform_time").or_else(|| word(node, "cook_time")),
                word(node, "working_time"),
                word(node, "waiting_time"),
            ],
        ),
        tags: tag_lists
            .iter()
            .flat_map(|name| list(node, name))
            .filter_map(fields::scalar)
            .collect(),
        description: word(node, "description"),
        source: ["source_url", "org_url", "orgURL", "source"]
            .iter()
            .find_map(|name| word(node, name)),
        extras: Extras {
            rating: get(node, "rating")
                .as_f64()
                .map(|stars| stars.round() as u8)
                .filter(|stars| (1..=5).contains(stars)),
            exported_id: word(node, "id"),
            ..Extras::default()
        },
        ..Draft::default()
    }
    .with_yields(yields.into_iter().filter_map(|name| word(node, name)))
}

fn paprika(node: &Value) -> Draft {
    let mut draft = Draft {
        ingredients: lines(node, "ingredients"),
        steps: lines(node, "directions"),
        notes: word(node, "notes"),
        ..common(node, &["categories"])
    };
    if let Some(photo) = get(node, "photo_data")
        .as_str()
        .filter(|photo| !photo.is_empty())
    {
        draft.extras.keep_picture(Picture::from_base64(photo));
    }
    draft
}

/// `recipe` is the name of another recipe, where the row calls for one in place of a food.
fn mealie_lines(
    row: &Value,
    unit: Option<String>,
    food: Option<String>,
    recipe: Option<String>,
) -> Vec<String> {
    let heading = word(row, "title").map(|title| format!("{title}:"));
    if let Some(recipe) = recipe {
        let line = ingredient_line(amount(row, "quantity"), unit, Some(recipe), None);
        return heading.into_iter().chain([line + SEE_RECIPE]).collect();
    }
    let note = word(row, "note")
        .or_else(|| word(row, "display"))
        .or_else(|| row.as_str().and_then(fields::line));
    // With no food the whole line is in the note, and a quantity of 1 is only a placeholder.
    let amount = amount(row, "quantity").filter(|amount| {
        food.is_some() || unit.is_some() || (amount != "1" && word(row, "note").is_some())
    });
    let note = if food.is_some() {
        word(row, "note")
    } else {
        note
    };
    heading
        .into_iter()
        .chain([ingredient_line(amount, unit, food, note)])
        .collect()
}

fn mealie(node: &Value) -> Draft {
    Draft {
        ingredients: list(node, "recipe_ingredient")
            .iter()
            .flat_map(|row| {
                mealie_lines(
                    row,
                    word(row, "unit"),
                    word(row, "food"),
                    word(row, "referenced_recipe"),
                )
            })
            .collect(),
        steps: list(node, "recipe_instructions")
            .iter()
            .filter_map(|step| word(step, "text").or_else(|| fields::line(step.as_str()?)))
            .collect(),
        notes: fields::line(
            &list(node, "notes")
                .iter()
                .filter_map(|note| word(note, "text"))
                .collect::<Vec<_>>()
                .join(" "),
        ),
        ..common(node, &["recipe_category", "tags"])
    }
}

fn mealie_backup(database: &Value) -> Vec<Draft> {
    let names = |table| -> HashMap<_, _> {
        list(database, table)
            .iter()
            .filter_map(|row| Some((word(row, "id")?, word(row, "name")?)))
            .collect()
    };
    let by_recipe = |table| {
        let mut rows: HashMap<Option<String>, Vec<&Value>> = HashMap::new();
        sorted_by(list(database, table), "position")
            .into_iter()
            .for_each(|row| rows.entry(word(row, "recipe_id")).or_default().push(row));
        rows
    };
    let foods = names("ingredient_foods");
    let units = names("ingredient_units");
    let recipes = names("recipes");
    let ingredients = by_recipe("recipes_ingredients");
    let steps = by_recipe("recipe_instructions");
    let line = |row: &&Value| {
        let named = |names: &HashMap<String, String>, id| names.get(&word(row, id)?).cloned();
        mealie_lines(
            row,
            named(&units, "unit_id"),
            named(&foods, "food_id"),
            named(&recipes, "referenced_recipe_id"),
        )
    };
    let draft = |recipe: &Value| Draft {
        ingredients: ingredients
            .get(&word(recipe, "id"))
            .into_iter()
            .flatten()
            .flat_map(line)
            .collect(),
        steps: steps
            .get(&word(recipe, "id"))
            .into_iter()
            .flatten()
            .filter_map(|step| word(step, "text"))
            .collect(),
        ..common(recipe, &[])
    };
    list(database, "recipes").iter().map(draft).collect()
}

fn tandoor_amount(row: &Value) -> Option<String> {
    amount(row, "amount").filter(|_| get(row, "no_amount") != true)
}

fn tandoor_line(row: &Value) -> String {
    if get(row, "is_header") == true {
        let title = word(row, "note").or_else(|| word(row, "food"));
        return format!("{}:", title.unwrap_or_default());
    }
    ingredient_line(
        tandoor_amount(row),
        word(row, "unit"),
        word(row, "food"),
        word(row, "note"),
    )
}

/// Fills in `{{ ingredients[0] }}`, `{{ ingredients[0].food }}` and `{{ scale(200) }}`.
fn tandoor_text(instruction: &str, ingredients: &[&Value]) -> String {
    let mut parts = instruction.split("{{");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (template, after) = part.split_once("}}").unwrap_or(("", part));
        let inside = template
            .split(['[', ']', '(', ')'])
            .nth(1)
            .unwrap_or_default()
            .trim();
        let row = inside
            .parse::<usize>()
            .ok()
            .and_then(|at| ingredients.get(at));
        let field = template.split_once("].").map(|(_, field)| field.trim());
        let filled = match (row.filter(|_| template.contains("ingredients")), field) {
            (Some(row), Some("amount" | "numeric_amount")) => tandoor_amount(row),
            (Some(row), Some(field)) => word(row, field),
            (Some(row), None) => Some(tandoor_line(row)),
            (None, _) => Some(inside.to_owned()),
        };
        text.extend(filled);
        text.push_str(after);
    }
    text
}

fn tandoor(node: &Value) -> Draft {
    let mut draft = common(node, &["keywords"]);
    for step in sorted_by(list(node, "steps"), "order") {
        let ingredients = sorted_by(list(step, "ingredients"), "order");
        let instruction = tandoor_text(
            get(step, "instruction").as_str().unwrap_or_default(),
            &ingredients,
        );
        draft.steps.extend(
            fields::lines(&instruction)
                .into_iter()
                .filter(|line| !line.starts_with('#')),
        );
        draft
            .ingredients
            .extend(ingredients.into_iter().map(tandoor_line));
    }
    draft
}

/// `@olive_oil{300g}` is "olive oil".
fn kitchenowl_text(line: &str) -> String {
    let mut parts = ingredient::without_bullet(line).split('@');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        let (name, after) = part.split_at(
            part.find(|c: char| !c.is_alphanumeric() && c != '_')
                .unwrap_or(part.len()),
        );
        let after = after
            .strip_prefix('{')
            .and_then(|rest| rest.split_once('}'))
            .map_or(after, |(_, rest)| rest);
        text + &name.replace('_', " ") + after
    })
}

fn kitchenowl(node: &Value) -> Draft {
    let line = |item: &Value| {
        let name = word(item, "name").unwrap_or_default();
        let about = word(item, "description").unwrap_or_default();
        let (first, rest) = about.split_once(", ").unwrap_or((&about, ""));
        let is_amount = crate::foods::amounts::leading(&format!(
            "{} it",
            crate::foods::amounts::normalize(first)
        ))
        .is_some();
        let (amount, note) = if is_amount {
            (first, rest)
        } else {
            ("", about.as_str())
        };
        let optional = if get(item, "optional") == true {
            " (optional)"
        } else {
            ""
        };
        text::squeeze(&format!(
            "{amount} {name}{}{note}{optional}",
            if note.is_empty() { "" } else { ", " }
        ))
    };
    Draft {
        ingredients: list(node, "items").iter().map(line).collect(),
        steps: lines(node, "description")
            .iter()
            .filter(|line| !line.starts_with('#'))
            .map(|line| kitchenowl_text(line))
            .collect(),
        description: None,
        ..common(node, &["tags"])
    }
}

/// `None` if the JSON is none of these programs'.
pub fn recipes_in(node: &Value) -> Option<Vec<Draft>> {
    let has = |name| !get(node, name).is_null();
    let is_mealie = has("recipe_ingredient")
        && !has("@type")
        && (has("slug") || list(node, "recipe_ingredient").iter().any(Value::is_object));
    Some(match node {
        Value::Array(nodes) => Some(
            nodes
                .iter()
                .filter_map(recipes_in)
                .flatten()
                .collect::<Vec<_>>(),
        )
        .filter(|found| !found.is_empty())?,
        _ if has("recipes_ingredients") => mealie_backup(node),
        _ if is_mealie => vec![mealie(node)],
        _ if node.get("directions").is_some() && !get(node, "ingredients").is_array() => {
            vec![paprika(node)]
        }
        _ if has("name")
            && list(node, "steps")
                .iter()
                .any(|step| step.get("ingredients").is_some()) =>
        {
            vec![tandoor(node)]
        }
        _ if has("recipes") => recipes_in(get(node, "recipes"))?,
        _ if has("name")
            && get(node, "items").is_array()
            && (node.get("yields").is_some() || has("description")) =>
        {
            vec![kitchenowl(node)]
        }
        _ => return None,
    })
}
