//! schema.org recipes in JSON.

use serde_json::Value;

use super::{Draft, Extras, fields};

/// Sites put raw line breaks inside strings, and comments or a semicolon around the whole.
pub fn parse_loosely(json: &str) -> serde_json::Result<Value> {
    serde_json::from_str(json).or_else(|error| {
        let start = json
            .find("{\"")
            .into_iter()
            .chain(json.find(['{', '[']).filter(|_| !json.contains("CDATA")))
            .min()
            .or(json.find('{'));
        let body = json
            .split_at(start.unwrap_or(0))
            .1
            .replace(char::is_control, " ");
        serde_json::Deserializer::from_str(&body)
            .into_iter()
            .next()
            .and_then(Result::ok)
            .ok_or(error)
    })
}

fn field<'a>(node: &'a Value, name: &str) -> Option<&'a Value> {
    node.as_object()?
        .iter()
        .find(|(key, value)| key.eq_ignore_ascii_case(name) && !value.is_null())
        .map(|(_, value)| value)
}

fn items(value: &Value) -> &[Value] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn is_recipe(node: &Value) -> bool {
    let says_so = |kind: &Value| {
        kind.as_str()
            .and_then(|kind| kind.rsplit(['/', ':']).next())
            .is_some_and(|k| k.eq_ignore_ascii_case("recipe"))
    };
    field(node, "@type").map_or_else(
        || field(node, "recipeIngredient").is_some(),
        |kinds| items(kinds).iter().any(says_so),
    )
}

/// Every recipe with ingredients, however deep. The JSON parser has bounded the depth.
pub fn recipes_in(node: &Value) -> Vec<Draft> {
    match node {
        Value::Object(_) if is_recipe(node) => Some(draft(node))
            .into_iter()
            .filter(|draft| !draft.ingredients.is_empty())
            .collect(),
        Value::Object(object) => object.values().flat_map(recipes_in).collect(),
        Value::Array(nodes) => nodes.iter().flat_map(recipes_in).collect(),
        _ => Vec::new(),
    }
}

/// "2 eggs, 1 cup milk": a whole list in one line.
fn split_run_on(line: String) -> Vec<String> {
    let is_list = line
        .split(", ")
        .all(|part| part.starts_with(|c: char| c.is_numeric()));
    if is_list {
        line.split(", ").map(str::to_owned).collect()
    } else {
        vec![line]
    }
}

fn ingredient_lines(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => fields::lines(text)
            .into_iter()
            .flat_map(split_run_on)
            .collect(),
        Value::Array(values) if matches!(values.as_slice(), [Value::String(_)]) => {
            values.iter().flat_map(ingredient_lines).collect()
        }
        Value::Array(values) => values
            .iter()
            .flat_map(|value| {
                value.as_str().map_or_else(
                    || ingredient_lines(value),
                    |line| Vec::from_iter(fields::line(line)),
                )
            })
            .collect(),
        node => field(node, "itemListElement")
            .map(ingredient_lines)
            .unwrap_or_else(|| {
                let parts = ["value", "amount", "unitText", "name", "text"]
                    .iter()
                    .filter_map(|name| fields::scalar(field(node, name)?));
                Vec::from_iter(fields::line(&parts.collect::<Vec<_>>().join(" ")))
            }),
    }
}

fn step_lines(value: &Value) -> Vec<String> {
    match value {
        Value::String(lines) => fields::lines(lines),
        Value::Array(values) => values.iter().flat_map(step_lines).collect(),
        node => {
            let parts = ["itemListElement", "text", "description", "name"]
                .iter()
                .filter_map(|name| field(node, name));
            parts
                .map(step_lines)
                .find(|lines| !lines.is_empty())
                .unwrap_or_default()
        }
    }
}

/// An `image` is an address, an object that has one, or a list of either.
fn picture_address(image: &Value) -> Option<String> {
    match items(image).first()? {
        Value::String(address) => {
            Some(address.trim().to_owned()).filter(|address| (1..2_000).contains(&address.len()))
        }
        node => picture_address(field(node, "url").or_else(|| field(node, "contentUrl"))?),
    }
}

pub fn draft(node: &Value) -> Draft {
    let text = |name: &str| field(node, name).and_then(fields::scalar);
    let yields = field(node, "recipeYield")
        .or_else(|| field(node, "yield"))
        .map_or(&[][..], items);
    let tags = ["recipeCategory", "recipeCuisine", "keywords"]
        .iter()
        .filter_map(|name| field(node, name))
        .flat_map(items);
    Draft {
        name: text("name")
            .or_else(|| text("headline"))
            .as_deref()
            .and_then(fields::title),

        total_minutes: fields::total_minutes(
            text("totalTime"),
            [text("prepTime"), text("cookTime")],
        ),
        ingredients: field(node, "recipeIngredient")
            .or_else(|| field(node, "ingredients"))
            .map(ingredient_lines)
            .unwrap_or_default(),
        steps: field(node, "recipeInstructions")
            .map(step_lines)
            .unwrap_or_default(),
        tags: tags
            .filter_map(fields::scalar)
            .flat_map(|tags| tags.split(',').filter_map(fields::line).collect::<Vec<_>>())
            .collect(),
        description: text("description"),
        source: text("url").filter(|url| url.starts_with("http")),
        extras: Extras {
            picture_address: field(node, "image").and_then(picture_address),
            ..Extras::default()
        },
        ..Draft::default()
    }
    .with_yields(yields.iter().filter_map(fields::scalar))
}
