//! Changing a stack's root secret.
//!
//! The stored secret holds the one that signs and, during a rotation, a second that is accepted. So no
//! parameter has to remember the old one, and any later `sam deploy` gives the functions both. The
//! functions learn to accept a new secret before anything is signed with it, so the household can be
//! read at every step, and a rotation that was cut short can simply be run again.

use super::stack::Stack;
use crate::{
    cli::{place::Place, secret, terminal::say},
    store::keys::{self, ALSO, Keyring, NEXT},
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
    let text = stored.secret_string.as_str();
    let (with_previous, with_next) = (text.split_once(ALSO), text.split_once(NEXT));
    let signing = with_previous.or(with_next).map_or(text, |(first, _)| first);
    if signing != text && refreshed != stored.version_id {
        eprintln!("Making sure that the functions have the stored secret.");
        give_to_functions(&mut stack, &stored.version_id).await?;
    }
    let households = sign_every_head(place, stack.keys().await?).await?;
    let has_pinned_previous = stack
        .parameter("PreviousSecretVersion")
        .is_some_and(|version| !version.is_empty());
    if !is_rotating {
        deploy(&mut stack, signing, "Dropping the previous secret.").await?;
        return say(secret::RETIRED);
    }
    // This may be a rotation that was cut short. A third secret would end every token of the first.
    if with_previous.is_some() || has_pinned_previous {
        return say(format_args!(
            "{} To rotate again, retire it first.",
            secret::rotated(households)
        ));
    }
    let new = match with_next {
        Some((_, new)) => new.to_owned(),
        None => {
            let new = hex::encode(keys::random::<32>()?);
            deploy(
                &mut stack,
                &format!("{signing}{NEXT}{new}"),
                "Letting the functions accept a new secret.",
            )
            .await?;
            new
        }
    };
    deploy(
        &mut stack,
        &format!("{new}{ALSO}{signing}"),
        "Making it the one that signs.",
    )
    .await?;
    say(secret::rotated(
        sign_every_head(place, Keyring::new(&new, Some(signing))?).await?,
    ))
}
