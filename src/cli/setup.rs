//! `steward setup`: from `sam deploy` to a signed-in phone. It is safe to run again.

use clap::Args;

use super::{
    doctor::{self, Doctor},
    family::{self, Notify},
    households,
    place::Place,
    terminal::{self, say},
};
use crate::{
    auth::sessions::{self, Holder},
    guard::Guard,
    home::setup::creation::NewHousehold,
    store::keys,
    values::{Error, Result},
};

#[derive(Args)]
pub struct Setup {
    /// The household's time zone, such as America/Chicago [default: this computer's]
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,
    /// What to call the household
    #[arg(long)]
    name: Option<String>,
    /// A three-letter currency code [default: USD]
    #[arg(long, value_name = "CODE")]
    currency: Option<String>,
    /// Send reminders to this ntfy topic; with no URL, to a new one at ntfy.sh
    #[arg(long, value_name = "URL", num_args = 0..=1, default_missing_value = "")]
    ntfy: Option<String>,
}

async fn create_unless_there(place: &Place, guard: &Guard, setup: &Setup) -> Result<()> {
    let present = match &place.household {
        Some(id) => guard.households().exists(id).await?.then(|| id.clone()),
        None => guard.households().sole().await?,
    };
    if let Some(id) = present {
        return say(format_args!(
            "The household {id} is there already, and keeps its settings. The console changes them."
        ));
    }
    let timezone = setup
        .timezone
        .clone()
        .or_else(|| iana_time_zone::get_timezone().ok());
    let timezone = timezone.ok_or_else(|| {
        Error::invalid(
            "I can't tell this computer's time zone. Give the household's with --timezone.",
        )
    })?;
    let id = place.household.as_deref().unwrap_or(households::FIRST);
    let settings = NewHousehold {
        timezone: timezone.clone(),
        name: setup.name.clone(),
        currency: setup.currency.clone(),
    };
    households::create(guard, id, settings).await?;
    say(format_args!(
        "Created the household {id}, in the time zone {timezone}."
    ))
}

pub async fn run(place: &Place, setup: Setup) -> Result<()> {
    let Some(stack) = &place.deployed else {
        return Err(Error::invalid(
            "Name the stack that `sam deploy` made, with --stack. At home, use `steward init` and `steward serve`.",
        ));
    };
    create_unless_there(place, &place.guard().await?, &setup).await?;
    let (guard, owner) = place.owner().await?;
    let has_address = guard
        .notifications()
        .channel(&guard.admit(&owner, &[]).await?)
        .await?
        .is_some();
    // A new topic would leave the phones listening to the old one.
    if let Some(mut url) = setup.ntfy.filter(|url| !(url.is_empty() && has_address)) {
        if url.is_empty() {
            url = format!(
                "https://ntfy.sh/steward-{}",
                hex::encode(keys::random::<12>()?)
            );
        }
        family::notify(place, Notify::Ntfy { url: url.clone() }).await?;
        say(format_args!("Subscribe to it in the ntfy app: {url}"))?;
    }
    let link = sessions::invite(&guard, &owner, &stack.origin, Holder::Owner).await?;
    say(format_args!(
        "\nScan this with your phone, or open the link. It works once, within an hour; `steward sign-in --stack {}` prints another.\n{}\n{link}\n\nAssistants connect at {}/mcp\n",
        stack.name,
        terminal::qr_code(&link)?,
        stack.origin
    ))?;
    doctor::run(place, Doctor::default()).await
}
