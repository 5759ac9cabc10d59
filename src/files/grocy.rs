//! Grocy has no export, so this reads what its API returns: stock, and beside it quantity units,
//! products and the shopping list.

use std::collections::HashMap;

use serde_json::Value;

use crate::{
    home::{
        pantry::pantry_edits::PantryEdit,
        setup::import::{Contents, ListRow, Skipped},
    },
    values::{Error, Result},
};

/// Grocy's way of saying that something does not expire.
const NEVER: &str = "2999-12-31";

#[derive(Default)]
pub struct Grocy {
    stock: Vec<Value>,
    list: Vec<Value>,
    units: HashMap<String, String>,
    products: HashMap<String, Value>,
}

/// Older versions give every number as a string.
fn word(row: &Value, pointer: &str) -> Option<String> {
    match row.pointer(pointer)? {
        Value::String(text) => Some(text.clone()).filter(|text| !text.is_empty()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn number(row: &Value, pointer: &str) -> Option<f64> {
    word(row, pointer)?.parse().ok()
}

impl Grocy {
    /// Returns whether the text was one of Grocy's replies.
    pub fn take(&mut self, content: &str) -> bool {
        let could_be = content.trim_start().starts_with('[')
            && ["\"product_id\"", "\"qu_id_stock\"", "\"name_plural\""]
                .iter()
                .any(|key| content.contains(key));
        let Some(rows) = could_be
            .then(|| serde_json::from_str::<Vec<Value>>(content).ok())
            .flatten()
        else {
            return false;
        };
        let has = |key: &str| rows.first().is_some_and(|row| row.get(key).is_some());
        if has("product") {
            self.stock.extend(rows);
        } else if has("shopping_list_id") {
            self.list.extend(rows);
        } else if has("qu_id_stock") {
            self.products.extend(
                rows.into_iter()
                    .filter_map(|row| Some((word(&row, "/id")?, row))),
            );
        } else if has("name_plural") {
            self.units.extend(
                rows.iter()
                    .filter_map(|row| Some((word(row, "/id")?, word(row, "/name")?))),
            );
        } else {
            return false;
        }
        true
    }

    pub fn finish(self, contents: &mut Contents) -> Result<()> {
        let unit = |product: &Value| {
            self.units
                .get(&word(product, "/qu_id_stock")?)
                .filter(|unit| *unit != "Piece")
                .cloned()
        };
        if self.units.is_empty() && !self.stock.is_empty() {
            let advice = "Save /api/objects/quantity_units in one folder with the stock, and import that folder.";
            contents.warnings.push(format!(
                "Grocy's stock names no units, so every amount is taken as a count. {advice}"
            ));
        }
        for (index, row) in self.stock.iter().enumerate() {
            let place = format!("Stock entry {}", index + 1);
            // A parent product has no stock of its own, only that of its children together.
            let own = number(row, "/amount");
            let with_children =
                number(row, "/amount_aggregated").filter(|_| own.is_none_or(|own| own == 0.0));
            let (name, quantity) = (word(row, "/product/name").zip(with_children.or(own)))
                .ok_or_else(|| {
                    Error::invalid("It has no product name or no amount. Save Grocy's stock again.")
                        .within(&place)
                })?;
            let edit = PantryEdit {
                name,
                quantity: Some(quantity),
                unit: Some(row.get("product").and_then(unit).unwrap_or_default()),
                // Grocy warns below its minimum and Steward at it, which is as near as the two
                // come.
                low_at: number(row, "/product/min_stock_amount").filter(|least| *least > 0.0),
                expires: word(row, "/best_before_date").filter(|date| date != NEVER),
                ..PantryEdit::default()
            };
            contents.pantry.push((place, edit));
        }
        for (index, row) in self.list.iter().enumerate() {
            let place = format!("List entry {}", index + 1);
            let id = word(row, "/product_id");
            let in_stock = || {
                self.stock
                    .iter()
                    .find(|stock| word(stock, "/product_id") == id)?
                    .get("product")
            };
            let product = id
                .as_ref()
                .and_then(|id| self.products.get(id).or_else(in_stock));
            match product
                .and_then(|product| word(product, "/name"))
                .or_else(|| word(row, "/note").filter(|_| id.is_none()))
            {
                Some(name) => contents.groceries.push((
                    place,
                    ListRow {
                        name,
                        quantity: number(row, "/amount"),
                        unit: product.and_then(unit),
                        checked: number(row, "/done") == Some(1.0),
                    },
                )),
                None => contents.skipped.push(Skipped {
                    place,
                    why: "Its product is unknown. Save /api/objects/products in the same folder."
                        .into(),
                }),
            }
        }
        Ok(())
    }
}
