//! `steward secret`.

use clap::Subcommand;

use super::{aws, place::Place, terminal::say};
use crate::{
    auth::clients,
    guard::Caller,
    net,
    store::folder::DataFolder,
    values::{Error, Result, speech},
};

pub const RETIRED: &str = "The previous secret is no longer accepted.";

pub fn rotated(households: usize) -> String {
    format!(
        "Moved {} to the new secret. The previous one is still accepted.",
        speech::count(households, "household")
    )
}

#[derive(Subcommand)]
pub enum Secret {
    /// Move every household to a new root secret. Tokens made under the old one keep working
    Rotate,
    /// Stop accepting the previous secret, and so every token made under it
    Retire,
}

/// In a data folder or a stack the secret is Steward's to change. Elsewhere the environment holds both, and only the households move.
pub async fn run(place: &Place, action: Secret) -> Result<()> {
    if let Some(stack) = &place.deployed {
        return aws::change_secret(place, &stack.name, matches!(action, Secret::Rotate)).await;
    }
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
        Secret::Rotate => rotated(households),
        Secret::Retire => RETIRED.to_owned(),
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

pub async fn sign_every_head(place: &Place) -> Result<usize> {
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
