//! Finding the action that an undo is about.

use super::{Action, Actions};
use crate::{
    guard::CLOCK,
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

impl Action {
    /// An action can linger in the table after the rows that its edits point to have gone.
    pub(super) fn is_too_old_to_undo(&self, loaded: &Loaded) -> bool {
        loaded.records.now >= self.created + ACTION_SECONDS || self.epoch != loaded.head.epoch
    }
}

async fn still_undoable(loaded: &Loaded, action: Action) -> Result<Option<Undoable>> {
    let records = &loaded.records;
    if action.undoable.is_none() || action.is_too_old_to_undo(loaded) {
        return Ok(None);
    }
    match records.table.one(&records.key(&UNDONE, &action.id)).await? {
        Some(_) => Ok(None),
        None => Ok(action.undoable),
    }
}
