//! Making, listing and revoking tokens and links.

use crate::values::times;
use clap::{Args, Subcommand};
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};

use super::{place::Place, terminal};
use crate::{
    auth::bearer,
    guard::{
        Caller, Guard,
        credentials::grants::{Grant, Kind},
    },
    plan::asker::{Scope, Toolset, Toolsets},
    values::{Error, Result, speech, text},
};

#[derive(Args)]
pub struct Rights {
    /// full, read, or preview (reads and dry runs)
    #[arg(long, default_value = "full")]
    pub scope: Scope,
    /// Only these, with commas: core, food, dinner, family, money, house, outside. Confirming needs core
    #[arg(long, value_delimiter = ',', value_name = "SETS")]
    toolsets: Vec<Toolset>,
    /// Believe this client when it says that a person accepted
    #[arg(long)]
    pub trusted: bool,
}

impl Rights {
    pub fn toolsets(&self) -> Toolsets {
        (!self.toolsets.is_empty()).then(|| self.toolsets.iter().copied().collect())
    }
}

#[derive(Args)]
pub struct Token {
    #[command(subcommand)]
    manage: Option<Manage>,
    #[command(flatten)]
    rights: Rights,
    /// How long it lasts (30d, 12h), or an instant [default: until revoked]
    #[arg(long, value_name = "WHEN")]
    expires: Option<String>,
    /// A name to know it by in `token list` and the audit log
    #[arg(long)]
    label: Option<String>,
}

#[derive(Subcommand)]
pub enum Manage {
    /// List those that are live
    List,
    /// Revoke one at once, by its number in the list
    Revoke {
        #[arg(required_unless_present = "all")]
        id: Option<u32>,
        /// Revoke every one
        #[arg(long, conflicts_with = "id")]
        all: bool,
    },
}

fn expiry(given: &str, now: Timestamp) -> Result<i64> {
    let after = |span: Span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok();
    let duration: Option<SignedDuration> = given.parse().ok().and_then(after);
    (given
        .parse()
        .ok()
        .or_else(|| now.checked_add(duration?).ok())
        .filter(|expires| *expires > now)
        .map(Timestamp::as_second))
    .ok_or_else(|| {
        Error::invalid(format!(
            "{} is not a time to come. Give one such as 30d, 12h or 2030-01-01T00:00:00Z.",
            text::quoted(given)
        ))
    })
}

pub async fn token(place: &Place, token: Token) -> Result<()> {
    let (guard, owner) = place.owner().await?;
    if let Some(action) = token.manage {
        return manage(&guard, &owner, Kind::Token, action).await;
    }
    let label = token
        .label
        .as_deref()
        .map_or(Ok("a bearer token".to_owned()), text::name)?;
    let expires = token
        .expires
        .map(|given| expiry(&given, guard.now()))
        .transpose()?;
    let grant = Grant {
        scope: token.rights.scope,
        toolsets: token.rights.toolsets(),
        trusted: token.rights.trusted,
        ..Grant::new(&guard, Kind::Token, &label, expires)
    };
    terminal::say(bearer::issue(&guard, &owner, grant).await?)
}

fn describe(grant: &Grant) -> String {
    let mut facts = vec![grant.scope.to_string()];
    facts.extend(grant.toolsets.iter().map(|sets| {
        sets.iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join("+")
    }));
    facts.extend(grant.trusted.then(|| "trusted".into()));
    facts.extend(
        grant
            .member
            .iter()
            .map(|member| format!("linked by {member}")),
    );
    facts.push(format!("made {}", times::utc(grant.created)));
    facts.extend(
        grant
            .expires
            .map(|expires| format!("expires {}", times::utc(expires))),
    );
    format!("{:>4}  {}: {}", grant.id, grant.label, facts.join(", "))
}

pub async fn link(place: &Place, action: Manage) -> Result<()> {
    let (guard, owner) = place.owner().await?;
    manage(&guard, &owner, Kind::Link, action).await
}

pub async fn manage(guard: &Guard, owner: &Caller, kind: Kind, action: Manage) -> Result<()> {
    let noun = kind.to_string();
    match action {
        Manage::List => {
            let lines: Vec<String> = guard
                .credentials()
                .grants(owner)
                .await?
                .iter()
                .filter(|grant| grant.kind == kind)
                .map(describe)
                .collect();
            terminal::say(if lines.is_empty() {
                format!("There are no live {noun}s.")
            } else {
                lines.join("\n")
            })
        }
        Manage::Revoke { id, all } => {
            match guard
                .credentials()
                .revoke(owner, |grant| {
                    grant.kind == kind && (all || Some(grant.id) == id)
                })
                .await?
                .len()
            {
                0 if !all => Err(Error::not_found(format!(
                    "There is no live {noun} with that number. See `steward {noun} list`."
                ))),
                count => terminal::say(format_args!("Revoked {}.", speech::count(count, &noun))),
            }
        }
    }
}
