//! `foods_update`: what a household tells Steward about a food, and about how it buys it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{habits::Habits, stores::Store};
use crate::{
    foods::food::Foods,
    home::{
        family::food_notes::{self, NoteEdit},
        household::{Edits, Household, NoFields},
    },
    values::{Result, limits, speech, text},
};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FoodEdit {
    pub name: String,
    /// All members for whom an adult checked it
    pub safe_for: Option<Vec<String>>,
    /// Allergens or foods in it; replaces the last list
    pub contains: Option<Vec<String>>,
    pub aisle: Option<String>,
    pub store: Option<String>,
    pub never_buy: Option<bool>,
    /// 0 stops it
    pub buy_every_days: Option<u32>,
}

pub fn update(home: &mut Household, input: Edits<FoodEdit>) -> Result<NoFields> {
    limits::each_named_edit(
        input.edits,
        |edit| Some(&edit.name),
        |edit| apply(home, edit),
    )?;
    Ok(NoFields {})
}

fn apply(home: &mut Household, edit: FoodEdit) -> Result<()> {
    let name = text::name(&edit.name)?;
    if edit.store.is_some() || edit.buy_every_days.is_some() {
        change_habit(home, &name, edit.store.as_deref(), edit.buy_every_days)?;
    }
    let note = NoteEdit {
        safe_for: edit.safe_for,
        contains: edit.contains,
        aisle: edit.aisle,
        never_buy: edit.never_buy,
    };
    food_notes::correct(home, &name, note)
}

fn change_habit(
    home: &mut Household,
    name: &str,
    store: Option<&str>,
    every_days: Option<u32>,
) -> Result<()> {
    let foods = Foods::of(home)?;
    let food = foods.food(name);
    let mut habits = Habits::of(home, &foods)?;
    let old = habits.get(&food).cloned().unwrap_or_default();
    let store = match store {
        Some(given) => Store::remember(home, given)?,
        None => old.store.clone(),
    };
    let every_days = every_days.or(old.buy_every_days).filter(|days| *days > 0);
    if store != old.store {
        let place = store.as_deref().unwrap_or("any store");
        home.did(
            ("note", "noted"),
            format!("that {name} comes from {place}"),
            "",
        );
    }
    match every_days {
        _ if every_days == old.buy_every_days => {}
        Some(days) => home.did(
            ("note", "noted"),
            format!(
                "to buy {name} every {}",
                speech::count(days as usize, "day")
            ),
            "",
        ),
        None => home.did(("stop", "stopped"), format!("buying {name} regularly"), ""),
    }
    habits.change(home, name, &food, |habit| {
        habit.store = store;
        habit.buy_every_days = every_days;
    })
}
