//! `steward demo`: the main job, narrated. The household lives in memory and is gone afterwards.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{households, place::Place, serve, terminal::say};
use crate::{
    auth::bearer,
    guard::{
        Caller, DEMO,
        credentials::grants::{Grant, Kind},
    },
    mcp::client::Client,
    tools::{Reply, fields_of},
    values::Result,
};

async fn step(client: &Client, narration: &str, tool: &str, arguments: Value) -> Result<Reply> {
    say(format_args!("\n{narration}\n  → {tool}"))?;
    let reply = client
        .call(tool, fields_of(arguments))
        .await?
        .into_result()?;
    say(format_args!("  Steward: {}", reply.spoken())).map(|()| reply)
}

/// Prints two fields of each item of a list in the reply, the first in a column `width` wide.
fn show(reply: &Reply, list: &str, [first, second]: [&str; 2], width: usize) -> Result<()> {
    let items = reply.fields.get(list).and_then(Value::as_array);
    for item in items.into_iter().flatten() {
        let field = |name: &str| item[name].as_str().unwrap_or_default();
        say(format_args!(
            "    {:<width$} {}",
            field(first),
            field(second)
        ))?;
    }
    Ok(())
}

pub async fn run(place: &Place) -> Result<()> {
    let guard = Arc::new(place.guard_in_memory()?);
    households::create_demo(&guard, DEMO).await?;
    let token = bearer::issue(
        &guard,
        &Caller::owner(DEMO),
        Grant::new(&guard, Kind::Token, "the demo client", None),
    )
    .await?;
    let client = Client::connect(&serve::privately(guard).await?, &token).await?;
    say(format_args!(
        "A fictional household, served on this machine to a real MCP client, which finds {} tools.",
        client.tools().await?.len()
    ))?;

    step(
        &client,
        "“What's for dinner?”",
        "mealplan_get",
        json!({ "days": 2 }),
    )
    .await?;
    let asked = "“Make sure we have everything for dinner the next two nights.” First a preview, which changes nothing.";
    let preview = step(
        &client,
        asked,
        "restock_for_meals",
        json!({ "days": 2, "dry_run": true }),
    )
    .await?;
    show(&preview, "added", ["name", "reason"], 18)?;
    let agreed = json!({ "days": 2, "expected_token": preview.fields.get("previewToken") });
    step(
        &client,
        "“Yes.” The preview's token goes back.",
        "restock_for_meals",
        agreed.clone(),
    )
    .await?;
    let again = step(
        &client,
        "Suppose that reply was lost, and the client sends the token again.",
        "restock_for_meals",
        agreed,
    )
    .await?;
    let flag = |name: &str| again.fields.get(name).cloned().unwrap_or_default();
    say(format_args!(
        "    replayed: {}, writeApplied: {}",
        flag("replayed"),
        flag("writeApplied")
    ))?;
    let list = step(&client, "“What's on the list?”", "groceries_get", json!({})).await?;
    show(&list, "items", ["aisle", "text"], 10)?;
    step(
        &client,
        "“Do we have everything now?”",
        "restock_for_meals",
        json!({ "days": 2, "dry_run": true }),
    )
    .await?;
    step(
        &client,
        "And it is on the record.",
        "audit_get",
        json!({ "verify": true }),
    )
    .await?;
    say("\nTo try it with your own assistant: steward serve --demo")
}
