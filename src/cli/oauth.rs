//! `client`, `sign-in` and `password`.

use clap::{Args, Subcommand};
use serde_json::json;
use std::io::IsTerminal;

use super::{
    place::Place,
    terminal::{self, say},
};
use crate::{
    auth::{
        clients::{self, Client, Metadata, Source},
        passwords,
        sessions::{self, Holder},
    },
    home::family::{Member, members::Enrolling},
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
        /// Where it may send a browser back to; repeat for each, or give them later to `client edit`
        #[arg(long = "redirect-uri", value_name = "URI")]
        redirect_uris: Vec<String>,
    },
    /// Replace an added client's redirect URIs, keeping its id, secret and links
    Edit {
        id: String,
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
            if client.redirect_uris.is_empty() {
                eprintln!(
                    "Nobody can link it until you run `steward client edit {} --redirect-uri URI`.",
                    client.id
                );
            }
            terminal::print_json(&json!({ "client_id": client.id, "client_secret": secret }))
        }
        Clients::Edit { id, redirect_uris } => {
            let client = clients::set_redirect_uris(&guard, &id, redirect_uris).await?;
            say(format_args!(
                "{} may now send a browser back to: {}",
                client.name,
                client.redirect_uris.join(" ")
            ))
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
    /// Steward's address [default: the stack's, or http://127.0.0.1:8787]
    #[arg(long, env = "STEWARD_PUBLIC_URL")]
    url: Option<String>,
}

impl Address {
    pub fn origin(&self, place: &Place) -> Result<String> {
        let of_stack = place.deployed.as_ref().map(|stack| stack.origin.as_str());
        let given = self
            .url
            .as_deref()
            .or(of_stack)
            .unwrap_or("http://127.0.0.1:8787");
        site::parse_origin(given).map(|url| site::origin_text(&url))
    }
}

pub async fn sign_in(place: &Place, address: Address) -> Result<()> {
    let (origin, (guard, owner)) = (address.origin(place)?, place.owner().await?);
    let link = sessions::invite(&guard, &owner, &origin, Holder::Owner).await?;
    eprintln!("This link signs one browser in as an adult. It works once, within an hour.");
    if std::io::stderr().is_terminal() && terminal::is_for_phones(&link) {
        eprintln!("{}", terminal::qr_code(&link)?);
    }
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
    let origin = password.address.origin(place)?;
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
