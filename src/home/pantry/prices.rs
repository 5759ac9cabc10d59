//! The catalogue of prices. Only a person writes to it, which is why the spend cap can rest on it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::PantryItem;
use crate::{
    foods::unit::{Amount, Dimension},
    home::household::{Edits, Household, NoFields},
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Result, limits, money::Money, text},
};

const PRICES: usize = 2 * limits::PANTRY_ITEMS;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Price {
    pub name: String,
    /// Of one, as it is sold.
    pub each: Money,
    /// Routines choose among these.
    pub is_snack: bool,
}

impl Entry for Price {
    const KIND: &str = "price";
    const DOC: Doc = Doc::Orders;
    const LIMIT: Limit = Limit::AtMost(PRICES, "prices");
    const UNDO: Undo = Undo::Whole;

    fn gate(transition: &Transition<Self>, plan: &Workspace) -> Result<Requirement> {
        // The spend cap rests on these, so no assistant may write one, even by an undo.
        if !plan.asker.is_person {
            return Ok(Requirement::console("changing a price"));
        }
        Ok(transition.confirm_any_loss())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        self.each.validate()?;
        text::check_stored(&self.name, limits::FOOD_NAME_CHARS)?;
        entry::check_key(key, &text::key(&self.name))
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        format!(
            "{} each{}",
            self.each,
            if self.is_snack { ", a snack" } else { "" }
        )
    }

    fn view(&self) -> Value {
        json!({ "name": self.name, "each": self.each.number(), "isSnack": self.is_snack })
    }
}

/// A purchase by weight or volume counts as one.
fn of_one(paid: &Money, bought: &Amount) -> Money {
    let count = if bought.unit.dimension() == Dimension::Count {
        bought.quantity.number().max(1.0)
    } else {
        1.0
    };
    paid.of((paid.minor as f64 / count).ceil() as i64)
}

/// Takes what a person says was paid as the price from now on.
pub fn note_paid(home: &mut Household, name: &str, paid: &Money, bought: &Amount) -> Result<()> {
    if !home.asker.is_person {
        return Ok(());
    }
    let known = home.get::<Price>(&text::key(name))?;
    if known.is_none() && home.count::<Price>()? >= PRICES {
        return Ok(());
    }
    let price = Price {
        each: of_one(paid, bought),
        is_snack: known.as_ref().is_some_and(|known| known.is_snack),
        name: known.map_or_else(|| name.to_owned(), |known| known.name),
    };
    home.put(&text::key(name), &price)
}

/// The price of one, and whether a person vouches for it. One in the pantry alone may be an assistant's word.
pub fn of(home: &Household, name: &str) -> Result<Option<(Money, bool)>> {
    let price = match home.get::<Price>(&text::key(name))? {
        Some(price) => Some((price.each, true)),
        None => home.get::<PantryItem>(&text::key(name))?.and_then(|item| {
            item.lots
                .iter()
                .rev()
                .find_map(|lot| Some((of_one(lot.price.as_ref()?, &lot.amount), false)))
        }),
    };
    Ok(price.filter(|(each, _)| each.currency == home.settings.currency))
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PriceEdit {
    pub name: String,
    /// With none, the price is removed.
    pub each: Option<f64>,
    pub snack: Option<bool>,
}

/// No client can reach this.
pub fn update(home: &mut Household, input: Edits<PriceEdit>) -> Result<NoFields> {
    limits::each_edit(input.edits, |edit| {
        let name = text::name(&edit.name)?;
        let Some(each) = edit.each else {
            let price = text::pick(
                &name,
                home.all::<Price>()?,
                |price| &price.name,
                "among the prices",
            )?;
            home.did(
                ("remove the price of", "removed the price of"),
                &price.name,
                "",
            );
            return home.delete::<Price>(&text::key(&price.name));
        };
        let was_snack = home
            .get::<Price>(&text::key(&name))?
            .is_some_and(|known| known.is_snack);
        let price = Price {
            each: Money::new(each, &home.settings.currency)?,
            is_snack: edit.snack.unwrap_or(was_snack),
            name,
        };
        home.did(
            ("price", "priced"),
            format!("{} at {}", price.name, price.each),
            "",
        );
        home.put(&text::key(&price.name), &price)
    })?;
    Ok(NoFields {})
}
