//! `steward plan`: the planner's loop on this machine, against a private endpoint.

use std::sync::Arc;

use clap::Args;
use serde_json::json;

use super::{
    place::Place,
    serve,
    terminal::{self, say},
};
use crate::{
    guard::{Intent, Options, Outcome},
    jobs,
    plan::Gate,
    planner::Mode,
    values::Result,
    web::planning::{Planner, Proposed},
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
    let planner = Planner::new(plan.mode)?;
    let endpoint = serve::privately(guard.clone()).await?;
    let proposed = planner
        .propose(&guard, &owner, &endpoint, &plan.sentence)
        .await;
    let reply = planner.reply(&proposed);
    if plan.json {
        return terminal::conclude(reply, true);
    }
    let Proposed { report, outcome } = proposed?;
    for call in &report.trace {
        let refusal = call
            .error
            .map_or(String::new(), |code| format!("  ({code})"));
        say(format_args!(
            "→ {} {}{refusal}",
            call.tool,
            json!(call.arguments)
        ))?;
    }
    if plan.mode == Mode::Bedrock {
        say(format_args!(
            "Used: {}\nThe model's own words: {}",
            json!(report.usage),
            report.model_text
        ))?;
    }
    let outcome = outcome.ok().flatten();
    if let Some(outcome) = &outcome {
        terminal::show_plan(&outcome.report)?;
    }
    terminal::conclude(reply, false)?;
    let Some(action_id) = outcome.as_ref().and_then(Outcome::waiting_action) else {
        return Ok(());
    };
    let decision = match terminal::ask("Approve?") {
        None => return say(format_args!("steward approve {action_id}")),
        Some(true) => Intent::confirm(action_id),
        Some(false) => Intent::Reject {
            action_id: action_id.to_owned(),
            reason: None,
        },
    };
    let decided = jobs::submit(&guard, &owner, &decision, Options::assenting(Gate::Console)).await;
    terminal::conclude(decided.into(), false)
}
