//! Reversing an action's edits, whatever kinds of entry they were to.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Gate, entry, finished::Edit};
use crate::{
    home::{
        dinner,
        family::{Alias, Member, member_edits},
        household::Household,
        meals::{Meal, meal_plan},
        pantry::Price,
        recipes::RecipeCard,
    },
    values::{Error, Result},
};

/// What is kept of an executed action so that it can be undone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Undoable {
    pub action_id: String,
    pub summary: String,
    /// Every tool that had a part in it.
    pub tools: Vec<String>,
    pub edits: Vec<Edit>,
    pub had_effects: bool,
}

type Object = Map<String, Value>;

/// Puts back the fields that the edit changed and keeps the others as they are now. `None` if one of those has changed again.
fn reverted(before: &Object, after: &Object, mut current: Object) -> Option<Object> {
    for field in before
        .keys()
        .chain(after.keys().filter(|field| !before.contains_key(*field)))
        .filter(|field| before.get(*field) != after.get(*field))
    {
        if current.remove(field).as_ref() != after.get(field) {
            return None;
        }
        current.extend(
            before
                .get(field)
                .map(|value| (field.clone(), value.clone())),
        );
    }
    Some(current)
}

fn reverse(home: &mut Household, edit: &Edit) -> Result<()> {
    let (kind, current) = (entry::kind_of(&edit.path)?, home.raw(&edit.path)?);
    let restored = match (&edit.before, &edit.after, &current) {
        _ if current.as_ref().map(|raw| raw.get()) == edit.after.as_ref().map(|raw| raw.get()) => {
            Some(edit.before.clone())
        }
        (Some(before), Some(after), Some(current)) => reverted(
            &entry::decode(before)?,
            &entry::decode(after)?,
            entry::decode(current)?,
        )
        .map(|merged| (kind.adopt)(&merged.into()).map(Some))
        .transpose()?,
        _ => None,
    };
    let Some(restored) = restored else {
        let name = edit
            .after
            .as_deref()
            .or(edit.before.as_deref())
            .map(kind.show)
            .transpose()?
            .map(|shown| shown.title)
            .unwrap_or_default();
        return Err(Error::invalid(format!(
            "I can't undo that, because {name} has been changed since. Undo the later change first, or change it by hand."
        )));
    };
    if restored.is_none() {
        home.require(Gate::Confirm, "deleting");
    }
    home.set_raw(edit.path.clone(), restored)
}

/// A full stop inside quotation marks ends nothing.
fn first_sentence(summary: &str) -> &str {
    let is_whole = |start: &&str| start.rfind('“') <= start.rfind('”');
    summary
        .match_indices(". ")
        .filter_map(|(at, _)| summary.get(..at))
        .find(is_whole)
        .unwrap_or(summary)
        .trim_end_matches('.')
}

pub fn undo(home: &mut Household, action: &Undoable) -> Result<()> {
    // Taking back a shift's timers would leave its loads off for good.
    if action.edits.is_empty()
        || (action.had_effects
            && action
                .edits
                .iter()
                .any(Edit::is_of::<crate::home::house::Timer>))
    {
        return Err(Error::invalid(
            "That happened in the real world, or has been forgotten, so I can't undo it. Tell me what to change instead.",
        ));
    }
    action
        .edits
        .iter()
        .try_for_each(|edit| reverse(home, edit))?;
    let touches = |is_of: fn(&Edit) -> bool| action.edits.iter().any(is_of);
    if touches(Edit::is_of::<Meal>) || touches(Edit::is_of::<RecipeCard>) {
        meal_plan::follow_recipes(home)?;
    }
    if touches(Edit::is_of::<Member>) || touches(Edit::is_of::<crate::home::family::Chore>) {
        member_edits::hand_on_turns(home)?;
    }
    if touches(Edit::is_of::<dinner::Dinner>) || touches(Edit::is_of::<dinner::Step>) {
        dinner::check_stored(home)?;
    }
    if touches(Edit::is_of::<Alias>)
        && home
            .all::<Member>()?
            .iter()
            .any(|member| !member.allergies.is_empty())
    {
        home.require(Gate::Console, "it could hide an allergy");
    }
    if touches(Edit::is_of::<Price>) {
        home.require(Gate::Console, "changing a price");
    }
    home.did(
        ("undo", "undid"),
        format!("the change in which {}", first_sentence(&action.summary)),
        "",
    );
    home.remark("That changes only Steward's records, not anything in the real world.");
    home.undoes(&action.action_id);
    Ok(())
}
