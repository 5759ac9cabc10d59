//! Changing a stack's root secret.
//!
//! The stored secret holds the one that signs and, during a rotation, a second that is accepted. So no
//! parameter has to remember the old one, and any later `sam deploy` gives the functions both. The
//! functions learn to accept a new secret before anything is signed with it, so the household can be
//! read at every step, and a rotation that was cut short can simply be run again.

use super::stack::Stack;
use crate::{
    cli::{place::Place, secret, terminal::say},
    store::keys::{self, ALSO, Keyring},
    values::{Error, Result},
};

/// A change to it makes CloudFormation read the secret again.
const REFRESH: &str = "SecretRefresh";

async fn give_to_functions(stack: &mut Stack, version: &str) -> Result<()> {
    stack
        .update(&[
            (REFRESH, version),
            ("SecretVersion", ""),
            ("PreviousSecretVersion", ""),
        ])
        .await
}

async fn deploy(stack: &mut Stack, secrets: &str, what: &str) -> Result<()> {
    eprintln!("{what} This updates the stack, which takes about a minute.");
    let version = stack.store_secret(secrets).await?;
    give_to_functions(stack, &version).await
}

async fn sign_every_head(place: &Place, keys: Keyring) -> Result<usize> {
    let mut place = place.clone();
    if let Some(deployed) = &mut place.deployed {
        deployed.keys = keys;
    }
    secret::sign_every_head(&place).await
}

/// Rotates, or else retires the previous secret.
pub async fn change_secret(place: &Place, name: &str, is_rotating: bool) -> Result<()> {
    let mut stack = Stack::describe(super::signer(place).await?, name).await?;
    let Some(refreshed) = stack.parameter(REFRESH).map(str::to_owned) else {
        return Err(Error::invalid(format!(
            "The stack {name} is of an earlier release. Run `sam build` and `sam deploy` first."
        )));
    };
    let stored = stack.secret("SecretVersion").await?;
    let both = stored.secret_string.split_once(ALSO);
    if both.is_some() && refreshed != stored.version_id {
        eprintln!("Making sure that the functions have the stored secret.");
        give_to_functions(&mut stack, &stored.version_id).await?;
    }
    // Both ways drop the second secret, so first every household is put under the one that stays.
    sign_every_head(place, stack.keys().await?).await?;
    let old = both.map_or(stored.secret_string.as_str(), |(signing, _)| signing);
    if !is_rotating {
        deploy(&mut stack, old, "Dropping the previous secret.").await?;
        return say(secret::RETIRED);
    }
    let new = hex::encode(keys::random::<32>()?);
    deploy(
        &mut stack,
        &format!("{old}{ALSO}{new}"),
        "Letting the functions accept a new secret.",
    )
    .await?;
    deploy(
        &mut stack,
        &format!("{new}{ALSO}{old}"),
        "Making it the one that signs.",
    )
    .await?;
    let households = sign_every_head(place, Keyring::new(&new, Some(old))?).await?;
    say(secret::rotated(households))
}
