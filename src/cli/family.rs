//! `pin`, `notify` and `calendar`: what no assistant may set.

use clap::{Args, Subcommand};

use super::{
    access::{self, Manage},
    doctor,
    oauth::Address,
    place::Place,
    terminal::{read_secret, say},
};
use crate::{
    auth::bearer,
    guard::{
        Caller, Guard,
        credentials::grants::{Grant, Kind},
        notifications,
    },
    home::events::Subscription,
    jobs::calendars,
    outside::notify::{self, Channel, Notice, NoticeKind},
    plan::{Doc, Entry},
    store::keys,
    values::{Error, Result},
    web::calendar,
};

#[derive(Args)]
pub struct Pin {
    /// The adult's name
    name: String,
    /// Remove their PIN instead
    #[arg(long)]
    remove: bool,
}

/// From standard input, since an argument would stay in the shell's history.
pub async fn pin(place: &Place, pin: Pin) -> Result<()> {
    let (guard, owner) = place.owner().await?;
    let typed = (!pin.remove)
        .then(|| read_secret("New PIN, 4 to 12 digits (it shows as you type)"))
        .transpose()?;
    guard
        .credentials()
        .set_pin(&owner, &pin.name, typed.as_deref().map(str::trim), None)
        .await?;
    say(if pin.remove {
        "The PIN is removed."
    } else {
        "The PIN is set. It works only on a trusted token or link."
    })
}

#[derive(Subcommand)]
pub enum Notify {
    /// Send to an ntfy topic, such as https://ntfy.sh/a-name-nobody-will-guess
    Ntfy { url: String },
    /// Send to a webhook, and print the secret that signs each request
    Webhook { url: String },
    /// Send a test now. With --stack the tick sends it, as it does a reminder
    Test,
    /// Send nothing
    Off,
}

pub async fn notify(place: &Place, action: Notify) -> Result<()> {
    let (guard, owner) = place.owner().await?;
    let loaded = guard.admit(&owner, &[]).await?;
    let channel = match action {
        Notify::Ntfy { url } => Some(Channel::ntfy(&url)?),
        Notify::Webhook { url } => Some(Channel::webhook(&url, keys::random_id()?)?),
        Notify::Off => None,
        Notify::Test if place.deployed.is_some() => {
            eprintln!("Waiting for the tick, which runs once a minute.");
            return match doctor::tick::try_it(&guard, &owner).await? {
                Ok(what) => say(format_args!("{what}.")),
                Err(fault) => Err(Error::unavailable(fault)),
            };
        }
        Notify::Test => {
            let notice = Notice::new(keys::random_id()?, NoticeKind::Test, "Notifications work.");
            let was_sent = guard.notifications().notify(&loaded, &notice).await?;
            return if was_sent {
                say("Sent.")
            } else {
                Err(Error::invalid(
                    "Notifications are off. Turn them on in the console, or run `steward notify ntfy` or `steward notify webhook`.",
                ))
            };
        }
    };
    if let Some(channel) = channel.as_ref().filter(|_| place.is_served_from_afar()) {
        channel.check_reachable_from_afar().await?;
    }
    guard
        .notifications()
        .set_channel(&owner, channel.as_ref())
        .await?;
    match &channel {
        Some(channel @ Channel::Webhook { .. }) => say(notify::secret_text(
            &notifications::signing_secret(&loaded, channel)?,
        )),
        Some(Channel::Ntfy { .. }) => {
            say("Notifications go to that topic. Anyone who knows its name can read them.")
        }
        None => say("Notifications are off."),
    }
}

#[derive(Args)]
pub struct Calendar {
    #[command(subcommand)]
    action: Option<CalendarAction>,
    #[command(flatten)]
    address: Address,
}

#[derive(Subcommand)]
enum CalendarAction {
    /// Keep a copy of another calendar, whose address is read from standard input
    Subscribe {
        /// What to call it, such as School
        name: String,
        /// Whose events they are, with commas [default: everyone's]
        #[arg(long, value_delimiter = ',')]
        members: Vec<String>,
    },
    /// Drop the copy of a calendar, and its address
    Unsubscribe { name: String },
    /// List the calendars that are subscribed to
    Subscriptions,
    #[command(flatten)]
    Manage(Manage),
}

async fn list_subscriptions(guard: &Guard, owner: &Caller) -> Result<()> {
    let all = guard
        .read(owner, &[Doc::Calendars], |home| home.all::<Subscription>())
        .await?;
    if all.is_empty() {
        return say("There are none. Add one with `steward calendar subscribe NAME`.");
    }
    for calendar in all {
        let why = calendar
            .trouble
            .as_ref()
            .map(|trouble| format!(". {}", trouble.why));
        say(format_args!(
            "{}: {}{}",
            calendar.name,
            calendar.state(),
            why.unwrap_or_default()
        ))?;
    }
    Ok(())
}

pub async fn calendar(place: &Place, calendar: Calendar) -> Result<()> {
    let (guard, owner) = place.owner().await?;
    match calendar.action {
        Some(CalendarAction::Manage(action)) => {
            return access::manage(&guard, &owner, Kind::Calendar, action).await;
        }
        Some(CalendarAction::Subscribe { name, members }) => {
            let address = read_secret("The calendar's address")?;
            return say(
                calendars::subscribe(&guard, &owner, &name, address.trim(), members).await?,
            );
        }
        Some(CalendarAction::Unsubscribe { name }) => {
            return say(calendars::unsubscribe(&guard, &owner, &name).await?);
        }
        Some(CalendarAction::Subscriptions) => return list_subscriptions(&guard, &owner).await,
        None => {}
    }
    let origin = calendar.address.origin(place)?;
    let grant = Grant::feed(&guard);
    say(calendar::address(
        &origin,
        &bearer::issue(&guard, &owner, grant).await?,
    ))
}
