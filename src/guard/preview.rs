//! Preview tokens. They store nothing: a commit plans again and compares digests.

use super::Caller;
use crate::{
    home::household::Plan,
    plan::asker::Scope,
    store::{
        Loaded,
        keys::{self, Keyring},
    },
    values::{Code, Error, Result},
};

pub const LIFETIME_SECONDS: i64 = 600;
const PREFIX: &str = "pv";

/// The fields of [`Preview`] as a tuple, to keep the token short enough for a model to copy.
type Claims = (String, String, String, i64, String);

pub struct Preview {
    epoch: String,
    /// The fingerprint of what was asked.
    pub request: String,
    pub digest: String,
    expires: i64,
    pub nonce: String,
}

/// The household is part of the key, so another household's token does not open at all.
fn purpose(caller: &Caller) -> String {
    format!("{PREFIX}/{}", caller.household)
}

impl Preview {
    /// The token that would commit `plan`, for a caller who may commit.
    pub fn token(
        keys: &Keyring,
        caller: &Caller,
        loaded: &Loaded,
        request: &str,
        plan: &Plan,
    ) -> Result<Option<String>> {
        if caller.asker.scope != Scope::Full {
            return Ok(None);
        }
        let claims: Claims = (
            loaded.head.epoch.clone(),
            request.to_owned(),
            plan.digest.clone(),
            loaded.records.now + LIFETIME_SECONDS,
            keys::encode(keys::random::<9>()?),
        );
        let purpose = purpose(caller);
        Ok(Some(
            keys.seal(&purpose, &claims)?.replacen(&purpose, PREFIX, 1),
        ))
    }

    pub fn open(keys: &Keyring, caller: &Caller, token: &str) -> Result<Self> {
        let not_ours = || {
            Error::invalid(
                "That preview is not one that I gave this household. Ask for a new preview.",
            )
        };
        let rest = token.trim().strip_prefix(PREFIX).ok_or_else(not_ours)?;
        let purpose = purpose(caller);
        let claims = keys.open::<Claims>(&purpose, &format!("{purpose}{rest}"));
        let (epoch, request, digest, expires, nonce) = claims.ok_or_else(not_ours)?;
        Ok(Self {
            epoch,
            request,
            digest,
            expires,
            nonce,
        })
    }

    pub fn check_fresh(&self, loaded: &Loaded) -> Result<()> {
        if loaded.records.now > self.expires || self.epoch != loaded.head.epoch {
            return Err(Error::new(
                Code::Expired,
                "That preview has lapsed, and nothing was changed. Ask for a new one.",
            ));
        }
        Ok(())
    }
}
