//! `groceries_update`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    lines::{Line, Listed},
    shopping::{Bought, Shopping},
    stores::Store,
    struck::Struck,
};
use crate::{
    foods::unit::{Amount, Unit},
    home::household::{Edits, Household, NoFields},
    plan::Gate,
    values::{Error, Quantity, Result, error::required, limits, text},
};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    #[default]
    Check,
    Uncheck,
    Set,
    Remove,
    Clear,
    PutAway,
    OrderAisles,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListEdit {
    pub op: Op,
    pub name: Option<String>,
    /// With check: what was really bought
    pub quantity: Option<f64>,
    pub unit: Option<String>,
    /// With check: the quantity that the line had when it was read
    pub seen: Option<f64>,
    pub store: Option<String>,
    pub note: Option<String>,
    /// In the order of that store
    pub aisles: Option<Vec<String>>,
}

pub fn update(home: &mut Household, input: Edits<ListEdit>) -> Result<NoFields> {
    let mut shopping = Shopping::of(home)?;
    limits::each_named_edit(
        input.edits,
        |edit| edit.name.as_ref(),
        |edit| apply(home, &mut shopping, &edit),
    )?;
    shopping.advise_freezing(home);
    Ok(NoFields {})
}

fn apply(home: &mut Household, shopping: &mut Shopping, edit: &ListEdit) -> Result<()> {
    if edit.quantity.is_some() && matches!(edit.op, Op::Remove | Op::Clear) {
        return Err(Error::invalid(
            "Removing takes no quantity. To buy less, set the line's new quantity.",
        ));
    }
    if edit.op == Op::OrderAisles {
        let store = required(edit.store.as_deref(), "the store's name")?;
        return Store::order_aisles(
            home,
            store,
            required(edit.aisles.as_deref(), "its aisles in order")?,
        );
    }
    let mut lines = match (edit.op, edit.name.as_deref()) {
        (Op::Clear, Some(_)) => {
            return Err(Error::invalid(
                "Clearing empties the whole list. For one line, remove it instead.",
            ));
        }
        (Op::Clear, None) => shopping.list.lines.clone(),
        (Op::PutAway, None) => shopping
            .list
            .lines
            .iter()
            .filter(|listed| listed.line.checked)
            .cloned()
            .collect(),
        (_, name) => shopping.list.pick(
            &shopping.foods,
            &text::name(required(name, "the item's name")?)?,
        )?,
    };
    if let Some((unit, _)) = edit.unit.as_deref().map(Unit::parse).transpose()? {
        let is_in_unit = |listed: &Listed| {
            listed
                .line
                .amount
                .as_ref()
                .is_some_and(|amount| amount.unit == unit)
        };
        if edit.op == Op::Clear || lines.iter().any(is_in_unit) {
            lines.retain(is_in_unit);
        }
    }
    if lines.is_empty() {
        home.remark(match (edit.op, &edit.unit) {
            (Op::Clear, Some(_)) => "Nothing on the list is in that unit.",
            (Op::Clear, None) => "The list is already empty.",
            _ => "Nothing is checked off, so there is nothing to put away.",
        });
    }
    let has_details = (edit.store.is_some() || edit.note.is_some())
        && matches!(edit.op, Op::Set | Op::Check | Op::Uncheck);
    if let Some(listed) = lines.first().filter(|_| has_details) {
        shopping.remember(
            home,
            &listed.line.name,
            edit.store.as_deref(),
            edit.note.as_deref(),
        )?;
    }
    if edit.quantity.is_some() || (edit.op == Op::Set && !has_details) {
        lines = vec![with_quantity(home, shopping, edit, lines)?];
    }
    for listed in lines {
        if edit.op == Op::Check
            && edit.quantity.is_none()
            && let Some(seen) = as_it_was_seen(shopping, &listed, edit.seen)
        {
            check_in_part(home, shopping, &listed, seen)?;
            continue;
        }
        match edit.op {
            Op::OrderAisles => {}
            Op::Set if edit.quantity.is_none() => {
                home.did(("update", "updated"), &listed.line.name, "on the list")
            }

            Op::Set => home.did(("make it", "made it"), listed.line.spoken(), "on the list"),
            Op::PutAway => shopping.put_away(home, &listed)?,
            Op::Remove | Op::Clear => {
                if edit.op == Op::Clear {
                    home.require(Gate::Confirm, "clearing");
                } else {
                    Struck::note(home, &listed.line, None)?;
                }
                home.did(("take", "took"), &listed.line.name, "off the list");
                home.in_short(listed.gist());
                shopping.list.delete(home, &listed.line)?;
            }
            Op::Check | Op::Uncheck => {
                let checked = edit.op == Op::Check;
                home.did(
                    if checked {
                        ("check off", "checked off")
                    } else {
                        ("uncheck", "unchecked")
                    },
                    &listed.line.name,
                    "",
                );
                home.in_short(listed.gist());
                let line = listed.line.with_tick(checked, home.today());
                shopping.list.save(
                    home,
                    Some(&listed.line),
                    Listed {
                        line,
                        food: listed.food,
                    },
                )?;
            }
        }
    }
    Ok(())
}

fn with_quantity(
    home: &mut Household,
    shopping: &mut Shopping,
    edit: &ListEdit,
    mut lines: Vec<Listed>,
) -> Result<Listed> {
    let (Some(old), None) = (lines.pop().filter(|_| edit.name.is_some()), lines.pop()) else {
        return Err(Error::invalid(
            "A quantity is for one line. Give its name, and its unit if it is listed twice.",
        ));
    };
    let quantity = Quantity::positive(required(edit.quantity, "the new quantity")?)?;
    let own_unit = old.line.amount.as_ref().map(|amount| amount.unit.as_str());
    let amount = Amount::given(
        quantity,
        edit.unit.as_deref().or(own_unit).unwrap_or_default(),
    )?;
    let size = old
        .line
        .size
        .clone()
        .filter(|_| own_unit == Some(amount.unit.as_str()));
    let new = Listed {
        line: Line {
            is_exact: !old.line.meals.is_empty(),
            own_share: None,
            amount: Some(amount),
            size,
            ..old.line.clone()
        },
        food: old.food,
    };
    shopping.list.save(home, Some(&old.line), new.clone())?;
    Ok(new)
}

/// The line as a shopper saw it, if it has since grown by enough to need another thing off the shelf.
fn as_it_was_seen(shopping: &Shopping, listed: &Listed, seen: Option<f64>) -> Option<Listed> {
    let mut earlier = listed.clone();
    let amount = earlier
        .line
        .amount
        .as_mut()
        .filter(|_| !listed.line.checked)?;
    let quantity = Quantity::positive(seen?).ok()?;
    if (&amount.quantity - &quantity).is_negligible() {
        return None;
    }
    amount.quantity = quantity;
    (shopping.purchase(&earlier).taken != shopping.purchase(listed).taken).then_some(earlier)
}

/// A tick that waited with no signal, while someone at home added to the line. It comes to the same as
/// if the tick had landed first: what was ticked is put away, and the rest is still to buy.
fn check_in_part(
    home: &mut Household,
    shopping: &mut Shopping,
    listed: &Listed,
    seen: Listed,
) -> Result<()> {
    let mut rest = listed.clone();
    if let Some((amount, bought)) = rest.line.amount.as_mut().zip(seen.line.amount.as_ref()) {
        amount.quantity = &amount.quantity - &bought.quantity;
    }
    home.did(("put", "put"), shopping.spoken(&seen), "away in the pantry");
    home.remark(format!(
        "More was added meanwhile, so the list still has {}.",
        shopping.spoken(&rest)
    ));
    shopping.list.save(home, Some(&listed.line), rest)?;
    shopping.stock(home, Bought::as_listed(seen, home.today()))
}
