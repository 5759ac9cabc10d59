//! `actions_list`, and looking one action up.

use crate::guard::Report;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Action, Actions, ID_CHARS, State};
use crate::{
    guard::{
        Caller, Outcome,
        outbox::{Job, Work},
    },
    plan::Gate,
    store::{
        Item, Loaded, Range,
        records::{ACTION, LAPSE_JOB},
    },
    values::{Answer, Result, limits, paging, speech, times},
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

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ActionView {
    pub action_id: String,
    pub status: State,
    pub tool: String,
    pub gate: Gate,
    pub gate_rule: String,
    pub summary: String,
    /// The first hundred.
    pub changes: Vec<String>,
    pub change_count: usize,
    pub warnings: Vec<String>,
    pub asked_by: String,
    pub member: Option<String>,
    pub created_at: String,
    pub expires_at: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ActionList {
    /// The latest first.
    pub actions: Vec<ActionView>,
    pub next_cursor: Option<String>,
}

impl ActionView {
    /// With its plan as that now stands.
    pub fn showing(self, report: &Report) -> Self {
        Self {
            gate: report.gate,
            gate_rule: report.rule.clone(),
            summary: report.spoken.clone(),
            changes: first_changes(report),
            change_count: report.changes.len(),
            warnings: report.warnings.clone(),
            ..self
        }
    }
}

fn first_changes(report: &Report) -> Vec<String> {
    let first = report.changes.iter().take(limits::PAGE);
    first.map(|change| change.text.clone()).collect()
}

impl Action {
    pub(super) fn view(&self, status: State) -> ActionView {
        ActionView {
            action_id: self.id.clone(),
            status,
            tool: self.tool.clone(),
            gate: self.gate,
            gate_rule: self.rule.clone(),
            summary: self.summary.clone(),
            change_count: self.report.changes.len(),
            changes: first_changes(&self.report),
            warnings: self.report.warnings.clone(),
            asked_by: self.actor.clone(),
            member: self.asker.member.clone(),
            created_at: times::utc(self.created),
            expires_at: match status {
                State::Pending => Some(times::utc(self.expires)),
                _ => None,
            },
        }
    }
}

/// `None` for one that is not to be listed. A damaged one must not hide the rest.
async fn view_of(loaded: &Loaded, which: Which, item: &Item) -> Result<Option<ActionView>> {
    if which == Which::All {
        let action = loaded.records.open_unless_damaged::<Action>(item).await?;
        return Ok(action.map(|action| action.view(action.state_now(loaded))));
    }
    let Some(Job {
        work: Work::Lapse { epoch, view },
        ..
    }) = loaded.records.open_unless_damaged(item).await?
    else {
        return Ok(None);
    };
    let expires = view
        .expires_at
        .as_ref()
        .and_then(|at| at.parse::<Timestamp>().ok());
    let is_waiting = epoch == loaded.head.epoch
        && expires.is_some_and(|at| loaded.records.now <= at.as_second());
    Ok(if is_waiting { Some(*view) } else { None })
}

impl Actions<'_> {
    /// One action of the last 30 days, with its latest outcome.
    pub async fn get(
        &self,
        caller: &Caller,
        action_id: &str,
    ) -> Result<Option<(ActionView, Outcome)>> {
        let loaded = self.0.admit(caller, &[Action::sort_key(action_id)]).await?;
        let action = Action::among(&loaded, action_id).await?;
        Ok(action.map(|action| (action.view(action.state_now(&loaded)), action.outcome())))
    }

    pub async fn list(&self, caller: &Caller, input: Listing) -> Result<Answer<ActionList>> {
        let loaded = self.0.admit(caller, &[]).await?;
        if input
            .cursor
            .as_ref()
            .is_some_and(|cursor| cursor.len() > ID_CHARS || !cursor.starts_with('a'))
        {
            return Err(paging::bad_cursor());
        }
        let which = input.status.unwrap_or_default();
        let kind = match which {
            Which::All => &ACTION,
            Which::Pending => &LAPSE_JOB,
        };
        // One more than a page, to learn whether there is another.
        let mut range = Range {
            after: input.cursor.map(|action_id| kind.sort_key(&action_id)),
            newest_first: true,
            ..Range::new(kind.prefix, LISTED_AT_ONCE + 1)
        };
        let mut actions = Vec::new();
        while actions.len() <= LISTED_AT_ONCE {
            let items = loaded.records.query(&range).await?;
            for item in &items {
                actions.extend(view_of(&loaded, which, item).await?);
            }
            if !range.go_past(&items) {
                break;
            }
        }
        let mut next_cursor = None;
        let length =
            paging::how_many_fit(actions.iter().take(LISTED_AT_ONCE).map(paging::json_bytes));
        if actions.len() > length {
            actions.truncate(length);
            next_cursor = actions.last().map(|action| action.action_id.clone());
        }

        let at_least = if next_cursor.is_some() {
            "More than "
        } else {
            ""
        };
        let count = format!("{at_least}{}", speech::count(actions.len(), "request"));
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
        Ok(Answer {
            spoken: speech::shortened(&spoken),
            fields: ActionList {
                actions,
                next_cursor,
            },
        })
    }
}
