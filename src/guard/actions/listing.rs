//! `actions_list`, and looking one action up.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ACTIONS, Action, ActionView, PENDING, sort_key};
use crate::{
    guard::{Caller, Guard, Reply},
    store::{Range, record},
    values::{Answer, Result, paging, speech},
};

const LISTED_AT_ONCE: usize = 20;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Which {
    #[default]
    Pending,
    All,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Listing {
    pub status: Option<Which>,
    pub cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Actions {
    /// The latest first.
    pub actions: Vec<ActionView>,
    pub next_cursor: Option<String>,
}

impl Guard {
    /// One action of the last 30 days, with the last reply about it.
    pub async fn action(&self, caller: &Caller, id: &str) -> Result<Option<(ActionView, Reply)>> {
        let loaded = self.load(caller, &[], &[sort_key(id)]).await?;
        let Some(item) = loaded.items.get(&sort_key(id)) else {
            return Ok(None);
        };
        let action = Action::read(self, item).await?;
        Ok(Some((
            action.view(action.state_now(self, &loaded)),
            Reply::stored(action.reply),
        )))
    }

    pub async fn actions(&self, caller: &Caller, input: Listing) -> Result<Answer<Actions>> {
        let loaded = self.load(caller, &[], &[]).await?;
        let which = input.status.unwrap_or_default();
        let prefix = if which == Which::All {
            ACTIONS
        } else {
            PENDING
        };
        if input
            .cursor
            .as_ref()
            .is_some_and(|cursor| cursor.len() > 40 || !cursor.starts_with('a'))
        {
            return Err(paging::bad_cursor());
        }
        let mut range = Range {
            after: input.cursor.map(|id| format!("{prefix}{id}")),
            newest_first: true,
            ..Range::new(prefix, LISTED_AT_ONCE + 1)
        };
        let mut actions = Vec::new();
        while actions.len() <= LISTED_AT_ONCE {
            let items = self.table.query(&loaded.partition, &range).await?;
            for item in &items {
                if which == Which::All {
                    let action = Action::read(self, item).await?;
                    actions.push(action.view(action.state_now(self, &loaded)));
                } else if item.due_at > Some(self.now().as_second()) {
                    let (epoch, view): (String, ActionView) =
                        record::unpack(&*self.table, item).await?;
                    actions.extend((epoch == loaded.head.epoch).then_some(view));
                }
            }
            let Some(last) = items.get(LISTED_AT_ONCE) else {
                break;
            };
            range.after = Some(last.key.sort_key.clone());
        }
        let has_more = actions.len() > LISTED_AT_ONCE;
        actions.truncate(LISTED_AT_ONCE);
        let count = format!(
            "{}{}",
            if has_more { "More than " } else { "" },
            speech::count(actions.len(), "request")
        );
        let spoken = match (actions.first(), which) {
            (None, _) => "Nothing is waiting for approval.".to_owned(),
            (Some(latest), Which::Pending) => format!(
                "{count} waiting for approval. The latest: {}",
                latest.summary
            ),
            (Some(latest), Which::All) => format!(
                "{count} in the last 30 days. The latest: {}",
                latest.summary
            ),
        };
        let next_cursor = actions
            .last()
            .filter(|_| has_more)
            .map(|action| action.action_id.clone());
        Ok(Answer {
            spoken,
            fields: Actions {
                actions,
                next_cursor,
            },
        })
    }
}
