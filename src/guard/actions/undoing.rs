//! Finding the action that an undo is about.

use std::collections::BTreeSet;

use super::{Action, Actions};
use crate::{
    guard::{CLOCK, Caller},
    plan::undo::Undoable,
    store::{
        Loaded, Range,
        records::{ACTION, ACTION_SECONDS, UNDONE},
    },
    values::{Error, Result},
};

/// How many of the latest actions "undo that" looks through.
const RECENT: usize = 60;

impl Actions<'_> {
    /// Those of these actions that have been undone.
    pub async fn undone(
        &self,
        caller: &Caller,
        action_ids: &BTreeSet<&String>,
    ) -> Result<BTreeSet<String>> {
        let marks: Vec<String> = action_ids.iter().map(|id| UNDONE.sort_key(id)).collect();
        let loaded = self.0.admit(caller, &marks).await?;
        let undone = loaded.items.keys().filter_map(|mark| UNDONE.id_in(mark));
        Ok(undone.map(str::to_owned).collect())
    }

    /// By its id, or else the latest that is neither an undo nor undone. So undoing again goes
    /// further back.
    pub(in crate::guard) async fn undoable(
        &self,
        loaded: &Loaded,
        action_id: Option<&str>,
    ) -> Result<Undoable> {
        let nothing =
            || Error::not_found("I found nothing to undo. Tell me what to change instead.");
        if let Some(action_id) = action_id {
            let action = Action::fetch(&loaded.records, action_id)
                .await?
                .ok_or_else(nothing)?;
            return still_undoable(loaded, action).await?.ok_or_else(|| {
                Error::invalid("That can't be undone: it never ran, was already undone, or is too old. Make the change by hand.")
            });
        }
        let latest = Range {
            newest_first: true,
            ..Range::new(ACTION.prefix, RECENT)
        };
        for item in loaded.records.query(&latest).await? {
            let action = Action::read(&loaded.records, item).await?;
            // Nothing from before a restore can be undone.
            if action.epoch != loaded.head.epoch {
                break;
            }
            // Nobody means a calendar's refresh by "undo that".
            if !action.is_undo
                && action.actor != CLOCK
                && let Some(undoable) = still_undoable(loaded, action).await?
            {
                return Ok(undoable);
            }
        }
        Err(nothing())
    }
}

async fn still_undoable(loaded: &Loaded, action: Action) -> Result<Option<Undoable>> {
    let records = &loaded.records;
    // An action can linger in the table after the rows that its edits point to have gone.
    let is_too_old = records.now >= action.created + ACTION_SECONDS;
    if action.undoable.is_none() || is_too_old || action.epoch != loaded.head.epoch {
        return Ok(None);
    }
    match records.table.one(&records.key(&UNDONE, &action.id)).await? {
        Some(_) => Ok(None),
        None => Ok(action.undoable),
    }
}
