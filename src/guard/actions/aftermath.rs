//! How things stand with actions that have run: undone, still undoable, or not seen through.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::{Action, Actions};
use crate::{
    guard::Caller,
    home::{KINDS, world::effect::Verdict},
    store::{Loaded, records::UNDONE},
    values::Result,
};

#[derive(Default)]
pub struct Aftermath {
    pub is_undone: bool,
    /// An undo can still be refused, if what it would put back has been changed since.
    pub can_be_undone: bool,
    /// What the action now reports, if not every command or order is known to have arrived.
    pub undelivered: Option<String>,
}

impl Action {
    fn has_undelivered_effects(&self) -> bool {
        let verdict =
            |effect: &serde_json::Value| Verdict::deserialize(effect.get("outcome")?).ok();
        let mut effects = self.report.items("effects");
        effects.any(|effect| verdict(effect) != Some(Verdict::Delivered))
    }
}

/// An action whose record has gone, or is damaged, cannot be undone.
async fn aftermath_of(loaded: &Loaded, action_id: &str) -> Result<Aftermath> {
    let mut aftermath = Aftermath {
        is_undone: loaded.items.contains_key(&UNDONE.sort_key(action_id)),
        ..Aftermath::default()
    };
    let Some(item) = loaded.items.get(&Action::sort_key(action_id)) else {
        return Ok(aftermath);
    };
    let Some(action) = loaded.records.open_unless_damaged::<Action>(item).await? else {
        return Ok(aftermath);
    };
    if let Some(undoable) = &action.undoable {
        aftermath.can_be_undone = undoable.can_be_undone(KINDS)
            && !aftermath.is_undone
            && !action.is_too_old_to_undo(loaded);
    }
    if action.has_undelivered_effects() {
        aftermath.undelivered = Some(action.report.spoken);
    }
    Ok(aftermath)
}

impl Actions<'_> {
    /// By action id.
    pub async fn aftermaths(
        &self,
        caller: &Caller,
        action_ids: &BTreeSet<&str>,
    ) -> Result<BTreeMap<String, Aftermath>> {
        let mut sort_keys = Vec::new();
        for action_id in action_ids {
            sort_keys.push(Action::sort_key(action_id));
            sort_keys.push(UNDONE.sort_key(action_id));
        }
        let loaded = self.0.admit(caller, &sort_keys).await?;
        let mut aftermaths = BTreeMap::new();
        for action_id in action_ids {
            let aftermath = aftermath_of(&loaded, action_id).await?;
            aftermaths.insert((*action_id).to_owned(), aftermath);
        }
        Ok(aftermaths)
    }
}
