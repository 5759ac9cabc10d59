//! A backup, or one part of the household for other programs.

use clap::ValueEnum;
use serde_json::{Value, json};

use crate::{
    foods::{food::Foods, recipe::Recipe, unit::Amount},
    guard::{Caller, Guard},
    home::{
        PANTRY_NOW, household::Household, list::lines::List, pantry::PantryItem,
        recipes::RecipeCard,
    },
    plan::Doc,
    values::{Error, Result},
};

#[derive(Clone, Copy, ValueEnum)]
pub enum Part {
    /// Everything but credentials, as JSON that `steward import` restores
    Backup,
    /// schema.org JSON
    Recipes,
    /// CSV
    Pantry,
    /// CSV
    Groceries,
}

fn schema_org(recipe: Recipe) -> Value {
    let yields = match (recipe.servings, &recipe.makes) {
        (Some(servings), Some(makes)) => json!([format!("{servings} servings"), makes.to_string()]),
        (servings, None) => json!(servings.map(|servings| servings.to_string())),
        (None, Some(makes)) => json!(makes.to_string()),
    };
    let mut node = crate::tools::fields_of(json!({
        "@context": "https://schema.org",
        "@type": "Recipe",
        "name": recipe.name,
        "description": recipe.description,
        "url": recipe.source,
        "keywords": Some(recipe.tags.join(", ")).filter(|tags| !tags.is_empty()),
        "recipeYield": yields,
        "totalTime": recipe.total_minutes.map(|minutes| format!("PT{minutes}M")),
        "recipeIngredient": recipe.lines(),
        "recipeInstructions": recipe.steps.iter().map(|step| json!({ "@type": "HowToStep", "text": step.text })).collect::<Vec<_>>(),
    }));
    node.retain(|_, value| !value.is_null());
    node.into()
}

fn recipes(home: &Household) -> Result<Vec<Value>> {
    let cards = home.all::<RecipeCard>()?;
    home.want_rows(cards.iter().map(|card| &card.row))?;
    cards
        .iter()
        .map(|card| home.row(&card.row).map(schema_org))
        .collect()
}

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn figures(amount: Option<&Amount>) -> [String; 2] {
    [
        cell(amount.map(|amount| amount.quantity.precise())),
        cell(amount.map(|amount| amount.unit.as_str())),
    ]
}

/// A row for each lot.
fn pantry(home: &Household) -> Result<Vec<Vec<String>>> {
    let mut rows = vec![
        "name,quantity,unit,level,low at,expires,location,price,pack name,pack quantity,pack unit"
            .split(',')
            .map(String::from)
            .collect(),
    ];
    for item in PantryItem::all(home, &Foods::of(home)?)? {
        let none = Amount {
            quantity: Default::default(),
            unit: item.unit.clone(),
        };
        for lot in item
            .lots
            .iter()
            .map(Some)
            .chain(item.lots.is_empty().then_some(None))
        {
            let amount = lot.map_or(&none, |lot| &lot.amount);
            let [quantity, unit] = figures(Some(amount));
            let low_at = item
                .low_at
                .as_ref()
                .filter(|low| low.unit == amount.unit)
                .map(|low| low.quantity.precise());
            let (expires, location) = lot.map_or((item.expires, &item.location), |lot| {
                (lot.expires, &lot.location)
            });
            let mut row = vec![
                item.name.clone(),
                if item.level.is_some() {
                    String::new()
                } else {
                    quantity
                },
                unit,
                cell(item.level.map(|value| value.to_string())),
            ];
            row.extend([
                cell(low_at),
                cell(expires),
                cell(location.as_ref()),
                cell(
                    lot.and_then(|lot| lot.price.as_ref())
                        .map(|price| price.number()),
                ),
            ]);
            row.extend(
                [cell(item.pack.as_ref().map(|pack| pack.name.as_str()))]
                    .into_iter()
                    .chain(figures(item.pack.as_ref().map(|pack| &pack.holds))),
            );
            rows.push(row);
        }
    }
    Ok(rows)
}

fn groceries(home: &Household) -> Result<Vec<Vec<String>>> {
    let mut lines = List::of(home, &Foods::of(home)?)?.lines;
    lines.sort_by_key(|listed| (listed.line.checked, listed.food.aisle_rank()));
    let lines = lines.into_iter().map(|listed| {
        let [quantity, unit] = figures(listed.line.amount.as_ref());
        vec![
            listed.line.name,
            quantity,
            unit,
            listed.line.checked.to_string(),
            listed.food.aisle.to_owned(),
        ]
    });
    Ok([["name", "quantity", "unit", "checked", "aisle"]
        .map(String::from)
        .into()]
    .into_iter()
    .chain(lines)
    .collect())
}

/// With a byte-order mark, so that Excel reads accents, and an apostrophe before anything that it would run as a formula.
fn csv_text(rows: Vec<Vec<String>>) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::from("\u{FEFF}"));
    for row in rows {
        let inert = |cell: String| {
            if cell.starts_with(['=', '+', '-', '@']) {
                format!("'{cell}")
            } else {
                cell
            }
        };
        writer
            .write_record(row.into_iter().map(inert))
            .map_err(Error::internal)?;
    }
    Ok(
        String::from_utf8_lossy(&writer.into_inner().map_err(Error::internal)?)
            .trim_end()
            .to_owned(),
    )
}

impl Part {
    /// The file's name and media type.
    pub fn file(self) -> (&'static str, &'static str) {
        match self {
            Self::Backup => ("steward-backup.json", "application/json"),
            Self::Recipes => ("steward-recipes.json", "application/json"),
            Self::Pantry => ("steward-pantry.csv", "text/csv; charset=utf-8"),
            Self::Groceries => ("steward-shopping-list.csv", "text/csv; charset=utf-8"),
        }
    }

    pub async fn text(self, guard: &Guard, caller: &Caller) -> Result<String> {
        match self {
            Self::Backup => serde_json::to_string_pretty(&guard.households().export(caller).await?)
                .map_err(Error::internal),
            Self::Recipes => {
                serde_json::to_string_pretty(&guard.read(caller, &[Doc::Recipes], recipes).await?)
                    .map_err(Error::internal)
            }
            Self::Pantry => csv_text(guard.read(caller, &PANTRY_NOW, pantry).await?),
            Self::Groceries => csv_text(guard.read(caller, &[Doc::List], groceries).await?),
        }
    }
}
