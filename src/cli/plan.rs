//! `steward plan`: the planner's loop on this machine, against a private endpoint.

use std::sync::Arc;

use clap::Args;

use super::{
    place::Place,
    serve,
    terminal::{self, say},
};
use crate::{
    guard::{Intent, Options},
    plan::Gate,
    planner::Mode,
    values::Result,
    web::planning::Planner,
};

#[derive(Args)]
pub struct Plan {
    /// What you want, such as "Plan dinners for the next three nights and get what we need"
    sentence: String,
    /// mock (offline, no model) or bedrock
    #[arg(long, env = "STEWARD_PLANNER", default_value = "mock")]
    mode: Mode,
    /// Print the result as JSON, and ask nothing
    #[arg(long)]
    json: bool,
}

pub async fn run(place: &Place, plan: Plan) -> Result<()> {
    let (guard, owner) = place.owner().await?;
    let guard = Arc::new(guard);
    let reply = Planner::new(plan.mode)?
        .propose(
            &guard,
            &owner,
            &serve::privately(guard.clone()).await?,
            &plan.sentence,
        )
        .await;
    if plan.json {
        return terminal::conclude(reply, true);
    }
    for call in reply.items("trace") {
        let part = |name: &str| call.get(name).cloned().unwrap_or_default();
        let outcome = part("error")
            .as_str()
            .map_or(String::new(), |code| format!("  ({code})"));
        say(format_args!(
            "→ {} {}{outcome}",
            part("tool").as_str().unwrap_or_default(),
            part("arguments")
        ))?;
    }
    if let Some(usage) = reply
        .fields
        .get("usage")
        .filter(|_| plan.mode == Mode::Bedrock)
    {
        say(format_args!(
            "Used: {usage}\nThe model's own words: {}",
            reply.text("modelText").unwrap_or_default()
        ))?;
    }
    terminal::show_plan(&reply)?;
    let waiting = reply.waiting_action().map(str::to_owned);
    terminal::conclude(reply, false)?;
    let Some(action_id) = waiting else {
        return Ok(());
    };
    let decision = match terminal::ask("Approve?") {
        None => return say(format_args!("steward approve {action_id}")),
        Some(true) => Intent::Confirm { action_id },
        Some(false) => Intent::Reject {
            action_id,
            reason: None,
        },
    };
    terminal::conclude(
        guard
            .write(&owner, &decision, Options::default(), Gate::Console)
            .await,
        false,
    )
}
