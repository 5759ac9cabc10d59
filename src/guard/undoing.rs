//! Finding the action that an undo is about.

use std::collections::BTreeSet;

use super::{
    Caller, Guard,
    actions::{self, ACTIONS, Action},
};
use crate::{
    plan::undo::Undoable,
    store::{Range, head, load::Loaded},
    values::{Error, Result},
};

/// How many of the latest actions "undo that" looks through.
const RECENT: usize = 60;

/// Marks an action as undone.
pub fn mark_sort(action_id: &str) -> String {
    format!("undone#{action_id}")
}

impl Guard {
    /// Those of these actions that have been undone.
    pub async fn undone(
        &self,
        caller: &Caller,
        ids: &BTreeSet<&String>,
    ) -> Result<BTreeSet<String>> {
        let marks: Vec<String> = ids.iter().map(|id| mark_sort(id)).collect();
        let found = self
            .table
            .get(&head::partition(&caller.household), &marks)
            .await?;
        Ok(found
            .into_iter()
            .map(|item| item.key.sort_key.replacen(&mark_sort(""), "", 1))
            .collect())
    }

    /// By its id, else the latest that is neither an undo nor undone, so that undoing again goes further back.
    pub(super) async fn undoable(&self, loaded: &Loaded, id: Option<&str>) -> Result<Undoable> {
        let items = match id {
            Some(id) => {
                self.table
                    .get(&loaded.partition, &[actions::sort_key(id)])
                    .await?
            }
            None => {
                self.table
                    .query(
                        &loaded.partition,
                        &Range {
                            newest_first: true,
                            ..Range::new(ACTIONS, RECENT)
                        },
                    )
                    .await?
            }
        };
        for item in &items {
            let undoable =
                Action::read(self, item)
                    .await?
                    .into_undoable(self, loaded, id.is_some());
            if let Some(undoable) = undoable
                && self
                    .table
                    .get(&loaded.partition, &[mark_sort(&undoable.action_id)])
                    .await?
                    .is_empty()
            {
                return Ok(undoable);
            }
        }
        Err(match (id, items.is_empty()) {
            (Some(_), false) => Error::invalid(
                "That can't be undone: it never ran, was already undone, or is too old. Make the change by hand.",
            ),
            _ => Error::not_found("I found nothing to undo. Tell me what to change instead."),
        })
    }
}
