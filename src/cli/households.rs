//! `steward init` and `steward delete`.

use clap::Args;

use super::{aws, backups, place::Place, terminal};
use crate::{
    guard::{DEMO, Guard},
    home::{
        household::{NoFields, settings},
        setup::creation::NewHousehold,
    },
    tools::handles,
    values::{Error, Result, money::Currency, text},
};

pub const FIRST: &str = "home";

#[derive(Args)]
pub struct Init {
    /// The household's time zone, such as Europe/Berlin or America/Chicago
    #[arg(long, value_name = "ZONE", required_unless_present = "demo")]
    timezone: Option<String>,
    /// What to call the household
    #[arg(long)]
    name: Option<String>,
    /// A three-letter currency code [default: USD]
    #[arg(long, value_name = "CODE")]
    currency: Option<String>,
    /// Create the fictional demo household instead
    #[arg(long, conflicts_with_all = ["timezone", "name", "currency"])]
    demo: bool,
    /// With --table: make the table if it is missing
    #[arg(long)]
    create_table: bool,
}

/// False if it was there already.
pub async fn create_demo(guard: &Guard, id: &str) -> Result<bool> {
    let command = handles::CREATE_DEMO.command(NoFields {});
    Ok(guard.households().create(id, &command).await?.is_some())
}

pub async fn create(guard: &Guard, id: &str, settings: NewHousehold) -> Result<bool> {
    let command = handles::CREATE.command(settings);
    Ok(guard.households().create(id, &command).await?.is_some())
}

pub async fn init(place: &Place, init: Init) -> Result<()> {
    // Checked before anything is made, so that a typing mistake leaves no empty folder or table
    // behind.
    init.timezone
        .as_deref()
        .map(settings::zone_named)
        .transpose()?;
    init.currency.as_deref().map(Currency::parse).transpose()?;
    let guard = place.new_guard().await?;
    if let Some(name) = place.table_name().filter(|_| init.create_table) {
        aws::create_table(place, &name).await?;
    }
    let id = place
        .household
        .as_deref()
        .unwrap_or(if init.demo { DEMO } else { FIRST });
    let is_new = match init.demo {
        true => create_demo(&guard, id).await?,
        false => {
            create(
                &guard,
                id,
                NewHousehold {
                    timezone: init.timezone.unwrap_or_default(),
                    name: init.name,
                    currency: init.currency,
                },
            )
            .await?
        }
    };
    if !is_new {
        return Err(Error::invalid(format!(
            "The household {id} already exists, and is unchanged. To add another, give it an id with --household."
        )));
    }
    let store = place.table_name().map_or_else(
        || Ok(place.folder()?.display().to_string()),
        |name| Ok::<_, Error>(format!("the table {name}")),
    )?;
    terminal::say(format_args!(
        "Created the household {id} in {store}.\nNext: `steward serve` for the console, or `steward token` to connect an assistant."
    ))
}

#[derive(Args)]
pub struct Delete {
    /// The household's id, such as home or demo
    id: String,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
}

pub async fn delete(place: &Place, Delete { id, yes }: Delete) -> Result<()> {
    let guard = place.guard().await?;
    let id = id.trim();
    if place.household.as_ref().is_some_and(|chosen| chosen != id) {
        return Err(Error::invalid(
            "That is not the household that --household or STEWARD_HOUSEHOLD names. Name only one.",
        ));
    }
    if !guard.households().exists(id).await? {
        let present = guard.households().ids(20).await?;
        let choices = if present.is_empty() {
            String::new()
        } else {
            format!(" Choose from {}.", present.join(", "))
        };
        return Err(Error::not_found(format!(
            "There is no household {} here.{choices}",
            text::quoted(id)
        )));
    }
    let warning = format!(
        "This deletes the household {id} with all its data, history, tokens and daily backups, and cannot be undone."
    );
    match yes
        .then_some(true)
        .or_else(|| terminal::ask(&format!("{warning} Go ahead?")))
    {
        None => Err(Error::invalid(format!(
            "{warning} Keep a copy with `steward export --household {id}`, then add --yes."
        ))),
        Some(false) => terminal::say("Nothing was deleted."),
        Some(true) => {
            guard.households().delete(id).await.map_err(|error| {
                error.within("The deletion may be partial; run it again to finish")
            })?;
            if place.table_name().is_none() {
                backups::remove(&place.folder()?, id)?;
            }
            terminal::say(format_args!("Deleted the household {id}."))
        }
    }
}
