//! `client`, `sign-in`, `password` and `secret`.

use clap::{Args, Subcommand};
use serde_json::json;

use super::{place::Place, terminal::say};
use crate::{
    auth::{
        clients::{self, Client, Metadata, Source},
        passwords,
        sessions::{self, Holder},
    },
    guard::Caller,
    home::family::{Member, members::Enrolling},
    net,
    store::folder::DataFolder,
    tools::handles,
    values::{Error, Result, speech},
    web::site,
};

#[derive(Subcommand)]
pub enum Clients {
    /// Add a client such as Alexa+, and print its id and secret
    Add {
        /// What the consent page calls it
        name: String,
        /// Where it may send a browser back to; repeat for each
        #[arg(long = "redirect-uri", value_name = "URI", required = true)]
        redirect_uris: Vec<String>,
    },
    /// List every client, those that registered themselves too
    List,
    /// Bar a client, and end its links in every household
    Revoke { id: String },
}

pub async fn clients(place: &Place, action: Clients) -> Result<()> {
    let guard = place.guard().await?;
    match action {
        Clients::Add {
            name,
            redirect_uris,
        } => {
            let metadata = Metadata {
                client_name: Some(name),
                redirect_uris,
                ..Metadata::default()
            };
            let (client, secret) =
                Client::new(&metadata, Source::Configured, guard.now().as_second())
                    .map_err(|error| Error::invalid(error.error_description))?;
            client.add(&guard).await?;
            eprintln!("Keep the secret now; Steward stores only its hash.");
            super::terminal::print_json(&json!({ "client_id": client.id, "client_secret": secret }))
        }
        Clients::List => {
            let line = |client: &Client| {
                let standing = if client.is_revoked {
                    "revoked".into()
                } else {
                    client.source.to_string()
                };
                format!(
                    "{}  {} ({standing}): {}",
                    client.id,
                    client.name,
                    client.redirect_uris.join(" ")
                )
            };
            let lines: Vec<String> = clients::list(&guard).await?.iter().map(line).collect();
            say(if lines.is_empty() {
                "There are no clients.".into()
            } else {
                lines.join("\n")
            })
        }
        Clients::Revoke { id } => say(format_args!(
            "Revoked the client and {}.",
            speech::count(clients::revoke(&guard, &id).await?, "link")
        )),
    }
}

#[derive(Args)]
pub struct Address {
    /// Steward's address; on AWS, the stack's Endpoint
    #[arg(
        long,
        env = "STEWARD_PUBLIC_URL",
        default_value = "http://127.0.0.1:8787"
    )]
    url: String,
}

impl Address {
    pub fn origin(&self) -> Result<String> {
        site::parse_origin(&self.url).map(|url| site::origin_text(&url))
    }
}

pub async fn sign_in(place: &Place, address: Address) -> Result<()> {
    let (origin, (guard, owner)) = (address.origin()?, place.owner().await?);
    let link = sessions::invite(&guard, &owner, &origin, Holder::Owner).await?;
    eprintln!("This link signs one browser in as an adult. It works once, within an hour.");
    say(link)
}

#[derive(Args)]
pub struct Password {
    /// The adult's name; they are added to the household if need be
    name: String,
    #[command(flatten)]
    address: Address,
}

pub async fn password(place: &Place, password: Password) -> Result<()> {
    let origin = password.address.origin()?;
    let (guard, owner) = place.owner().await?;
    let enroll = handles::ENROLL.command(Enrolling {
        name: password.name.clone(),
    });
    guard.submit_as_owner(&owner, enroll).await?;
    let member = guard
        .read(&owner, &[], |home| Member::pick(home, &password.name))
        .await?;
    let name = &member.name;
    let link = passwords::new_link(&guard, &owner, &origin, name).await?;
    eprintln!("Give {name} this link. It works once, within 24 hours.");
    say(link)
}

#[derive(Subcommand)]
pub enum Secret {
    /// Move every household to a new root secret. Tokens made under the old one keep working
    Rotate,
    /// Stop accepting the previous secret, and so every token made under it
    Retire,
}

/// In a data folder the secret is Steward's to change. Elsewhere the environment holds both, and only the households move.
pub async fn secret(place: &Place, action: Secret) -> Result<()> {
    let is_ours = place.table_name().is_none() && net::setting("STEWARD_SECRET").is_none();
    if !is_ours
        && (matches!(action, Secret::Retire) || net::setting("STEWARD_SECRET_PREVIOUS").is_none())
    {
        return Err(Error::invalid(
            "This secret comes from the environment. To rotate, set STEWARD_SECRET to the new one and STEWARD_SECRET_PREVIOUS to the old; to retire the old, unset it.",
        ));
    }
    // Both ways drop a secret from the folder, so first every household is put under the one that
    // stays.
    let households = sign_every_head(place).await?;
    if is_ours {
        DataFolder::existing(&place.folder()?)?.change_secret(matches!(action, Secret::Rotate))?;
        sign_every_head(place).await?;
    }
    let done = match action {
        Secret::Rotate => {
            format!(
                "Moved {} to the new secret. The previous one is still accepted.",
                speech::count(households, "household")
            )
        }
        Secret::Retire => "The previous secret is no longer accepted.".to_owned(),
    };
    say(format_args!(
        "{done}{}",
        if is_ours {
            " Restart `steward serve`."
        } else {
            ""
        }
    ))
}

async fn sign_every_head(place: &Place) -> Result<usize> {
    let guard = place.guard().await?;
    let households = guard.households().ids(usize::MAX).await?;
    for household in &households {
        guard
            .credentials()
            .adopt_secret(&Caller::owner(household))
            .await
            .map_err(|error| error.within(household))?;
    }
    clients::adopt_secret(&guard).await?;
    Ok(households.len())
}
