//! `steward import`: recognise the file, preview, ask, commit.

use clap::Args;
use serde_json::{Value, json};

use super::{households, place::Place, terminal};
use crate::{
    files::{self, Found},
    guard::{Caller, Command, Guard, Intent, Options, Reply, reply::fields_of},
    plan::Gate,
    store::{keys::Keyring, sqlite::Sqlite},
    tools,
    values::{Error, Result},
};

#[derive(Args)]
pub struct Import {
    /// A file, a folder or a web address.
    ///
    /// Recipes: saved pages, schema.org JSON, Cooklang, plain text, and exports from Paprika, Mealie, Tandoor and KitchenOwl.
    /// A pantry or shopping list: CSV, xlsx, or JSON from Grocy's API.
    /// Expenses: a bank's or Splitwise's CSV. A tariff: JSON from OpenEI. A backup: what `steward export` printed.
    file: String,
    /// Show what would change, and stop
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hints: files::Hints,
}

pub async fn run(place: &Place, import: Import) -> Result<()> {
    let reply = attempt(place, &import).await.unwrap_or_else(Reply::from);
    terminal::conclude(reply, import.json)
}

async fn attempt(place: &Place, import: &Import) -> Result<Reply> {
    let (tool, arguments) = match files::read(&import.file, &import.hints, !import.json).await? {
        Found::Backup(backup) => (tools::RESTORE, backup),
        Found::Contents(contents) => (tools::IMPORT, fields_of(contents)),
    };
    let intent = Intent::Run(Command {
        tool: tool.into(),
        arguments,
    });
    let (guard, owner) = if tool == tools::RESTORE {
        home_for_backup(place, import, &intent).await?
    } else {
        place.owner().await?
    };
    let preview = guard
        .write(
            &owner,
            &intent,
            Options {
                dry_run: true,
                ..Options::default()
            },
            Gate::Run,
        )
        .await
        .into_result()?;
    if !import.json {
        terminal::show_plan(&preview)?;
        for skipped in preview.items("skipped") {
            let part = |name: &str| {
                skipped
                    .get(name)
                    .and_then(Value::as_str)
                    .unwrap_or_default()
            };
            terminal::say(format_args!("  Skipped {}: {}", part("place"), part("why")))?;
        }
    }
    if import.dry_run {
        return Ok(preview);
    }
    let has_changes = !preview.change_lines().is_empty();
    if has_changes && !import.yes {
        agree(preview.spoken())?;
    }
    let options = Options {
        expected_token: preview
            .text("previewToken")
            .filter(|_| has_changes)
            .map(str::to_owned),
        ..Options::default()
    };
    drop(preview);
    Ok(guard.write(&owner, &intent, options, Gate::Console).await)
}

fn agree(plan: &str) -> Result<()> {
    match terminal::ask(&format!("{plan} Go ahead?")) {
        Some(true) => Ok(()),
        Some(false) => Err(Error::invalid("Nothing was imported.")),
        None => Err(Error::new(
            crate::values::Code::NeedsPerson,
            "Nothing was imported, since nobody is here to say yes. Add --yes to go ahead.",
        )),
    }
}

/// A backup can be restored where there is no household yet. It is tried in memory first, so a bad one leaves nothing behind.
async fn home_for_backup(
    place: &Place,
    import: &Import,
    intent: &Intent,
) -> Result<(Guard, Caller)> {
    match place.owner().await {
        Ok((guard, owner)) if guard.admit(&owner).await.is_ok() => return Ok((guard, owner)),
        Err(error) if error.code != crate::values::Code::NotFound => return Err(error),
        _ => {}
    }
    let owner = Caller::owner(place.household.as_deref().unwrap_or(households::FIRST));
    let blank = json!({ "timezone": "UTC" });
    let keys = Keyring::new(&"0".repeat(32), None)?;
    let trial = Guard::new(
        std::sync::Arc::new(Sqlite::open(":memory:".as_ref())?),
        keys,
        place.clock(),
        &tools::Catalogue,
    );
    households::found(&trial, &owner.household, blank.clone()).await?;
    if import.dry_run {
        return Ok((trial, owner));
    }
    trial
        .write(
            &owner,
            intent,
            Options {
                dry_run: true,
                ..Options::default()
            },
            Gate::Run,
        )
        .await
        .into_result()?;
    let guard = place.new_guard().await?;
    households::found(&guard, &owner.household, blank).await?;
    Ok((guard, owner))
}
