//! Reversing an action's edits, whatever kinds of entry they were to. An undo is a new plan, so it
//! meets the same rules and gates as the same change made by any tool.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Edit, Kind, Kinds, Raw, Undo, Workspace, entry};
use crate::values::{Error, Result, error, speech};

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

impl Undoable {
    pub fn can_be_undone(&self, kinds: Kinds) -> bool {
        let follows_an_effect = |edit: &Edit| {
            let undo = kinds.of(&edit.path).map(|kind| kind.undo);
            self.had_effects && matches!(undo, Ok(Undo::UnlessItHadEffects))
        };
        !self.edits.is_empty() && !self.edits.iter().any(follows_an_effect)
    }
}

pub fn undo(plan: &mut Workspace, action: &Undoable) -> Result<()> {
    if !action.can_be_undone(plan.kinds()) {
        return Err(Error::invalid(
            "That happened in the real world, or has been forgotten, so I can't undo it. Tell me what to change instead.",
        ));
    }
    error::each(&action.edits, |edit| reverse(plan, edit))?;
    plan.did(("undo", "undid"), describe(&action.summary), "");
    plan.remark("That changes only Steward's records, not anything in the real world.");
    plan.undoes(&action.action_id);
    Ok(())
}

fn reverse(plan: &mut Workspace, edit: &Edit) -> Result<()> {
    let kind = plan.kinds().of(&edit.path)?;
    // An upgrade of the action's record can reorder the fields of the entries inside it.
    let as_written_now = |raw: &Option<Raw>| match raw {
        Some(raw) => (kind.adopt)(&entry::decode(raw)?).map(Some),
        None => Ok(None),
    };
    let before = as_written_now(&edit.before)?;
    let after = as_written_now(&edit.after)?;
    let current = as_written_now(&plan.raw(&edit.path)?)?;
    let restored = match (kind.undo, &before, &after, &current) {
        _ if entry::is_same(&current, &after) => before,
        (Undo::ByField(groups), Some(before), Some(after), Some(current)) => {
            let before = entry::decode(before)?;
            let after = entry::decode(after)?;
            match revert_fields(&before, &after, entry::decode(current)?, groups) {
                Some(merged) => Some((kind.adopt)(&merged.into())?),
                None => return changed_since(kind, edit),
            }
        }
        _ => return changed_since(kind, edit),
    };
    match restored {
        Some(raw) => plan.set_raw(
            edit.path.clone(),
            Some(plan.without_lost_rows(&edit.path, raw)?),
        ),
        None => plan.set_raw(edit.path.clone(), None),
    }
}

/// Puts back the fields that an edit changed, and keeps the others as they are now. `None` if one
/// of those fields, or one in the same group, has been changed again.
fn revert_fields(
    before: &Object,
    after: &Object,
    mut current: Object,
    groups: &[&[&str]],
) -> Option<Object> {
    let mut changed: BTreeSet<&str> = before
        .keys()
        .chain(after.keys())
        .map(String::as_str)
        .collect();
    changed.retain(|field| before.get(*field) != after.get(*field));
    for group in groups {
        if group.iter().any(|field| changed.contains(field)) {
            changed.extend(*group);
        }
    }
    for field in changed {
        if current.remove(field).as_ref() != after.get(field) {
            return None;
        }
        if let Some(value) = before.get(field) {
            current.insert(field.to_owned(), value.clone());
        }
    }
    Some(current)
}

fn changed_since(kind: &Kind, edit: &Edit) -> Result<()> {
    let entry = edit.after.as_deref().or(edit.before.as_deref());
    let name = entry.map(kind.title).transpose()?.unwrap_or_default();
    Err(Error::invalid(format!(
        "I can't undo that, because {name} has been changed since. Undo the later change first, or change it by hand."
    )))
}

/// A long summary is cut at its first pause outside quotation marks: "I added 8 bills".
fn describe(summary: &str) -> String {
    const WORDS: usize = 30;
    let first = speech::first_sentence(summary);
    if speech::word_count(first) <= WORDS {
        return format!("the change in which {first}");
    }
    for (position, mark) in first.match_indices([':', ';', ',']) {
        let (start, rest) = first.split_at(position);
        let is_inside_quotes = start.rfind('“') > start.rfind('”');
        let is_pause = rest.trim_start_matches(mark).starts_with(' ');
        if is_pause && !is_inside_quotes {
            return format!("the whole change in which {start}, and so on");
        }
    }
    format!("the change in which {first}")
}
