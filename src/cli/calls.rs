//! `call`, `pending`, `approve`, `reject` and `audit verify`.

use clap::Args;

use super::{place::Place, terminal};
use crate::{
    guard::{Fields, Intent, Options, actions::Listing, audit},
    jobs,
    plan::Gate,
    tools,
    values::{Error, Result},
};

#[derive(Args)]
pub struct Call {
    /// The tool's name; `steward tools` lists them
    tool: String,
    /// Its arguments, as a JSON object
    #[arg(default_value = "{}")]
    json: String,
}

pub async fn call(place: &Place, call: Call) -> Result<()> {
    let (guard, owner) = place.owner().await?;
    let reply = match serde_json::from_str::<Fields>(&call.json) {
        Ok(arguments) => tools::call(&guard, &owner, &call.tool, arguments)
            .await
            .into(),
        Err(error) => Error::invalid(format!(
            "The arguments are not a JSON object ({error}). Check the quotes and brackets."
        ))
        .into(),
    };
    terminal::conclude(reply, true)
}

pub async fn pending(place: &Place) -> Result<()> {
    let (guard, owner) = place.owner().await?;
    let mut listing = Listing::default();
    loop {
        let answer = guard.actions().list(&owner, listing).await?;
        for action in &answer.fields.actions {
            terminal::say(format_args!("{}  {}", action.action_id, action.summary))?;
            for change in &action.changes {
                terminal::say(format_args!("    {change}"))?;
            }
        }
        if answer.fields.actions.is_empty() {
            return terminal::say(&answer.spoken);
        }
        if answer.fields.next_cursor.is_none() {
            return terminal::say("Decide with `steward approve ID` or `steward reject ID`.");
        }
        listing = Listing {
            status: None,
            cursor: answer.fields.next_cursor,
        };
    }
}

#[derive(Args)]
pub struct Approve {
    /// The action's id; `steward pending` lists them with their changes
    id: String,
    /// If things have changed since it was proposed: the token of the new plan that you were shown
    #[arg(long, value_name = "TOKEN")]
    expected_token: Option<String>,
    /// Print what the original tool would have returned
    #[arg(long)]
    json: bool,
}

pub async fn approve(place: &Place, approve: Approve) -> Result<()> {
    let (guard, owner) = place.owner().await?;
    let options = Options {
        expected_token: approve.expected_token,
        ..Options::assenting(Gate::Console)
    };
    let outcome = jobs::submit(&guard, &owner, &Intent::confirm(&approve.id), options).await;
    if let Ok(outcome) = &outcome
        && !approve.json
    {
        terminal::show_plan(&outcome.report)?;
        if let Some(token) = outcome.preview_token() {
            terminal::say(format_args!(
                "To approve this new plan: steward approve {} --expected-token {token}",
                approve.id
            ))?;
        } else if outcome.is_replay {
            terminal::say("That had already been done, and was not done again:")?;
        }
    }
    terminal::conclude(outcome.into(), approve.json)
}

#[derive(Args)]
pub struct Reject {
    /// The action's id; `steward pending` lists them
    id: String,
    /// Why, for the record
    #[arg(long)]
    reason: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub async fn reject(place: &Place, reject: Reject) -> Result<()> {
    let (guard, owner) = place.owner().await?;
    let intent = Intent::Reject {
        action_id: reject.id,
        reason: reject.reason,
    };
    terminal::conclude(
        guard
            .submit(&owner, &intent, Options::default())
            .await
            .into(),
        reject.json,
    )
}

pub async fn verify(place: &Place) -> Result<()> {
    let (guard, owner) = place.owner().await?;
    let query = audit::Query {
        verify: Some(true),
        ..audit::Query::default()
    };
    let log = guard.audit_log().get(&owner, query).await?;
    match log.fields.first_bad_seq {
        None => terminal::say(log.spoken),
        Some(_) => Err(Error::invalid(log.spoken)),
    }
}
