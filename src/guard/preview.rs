//! Preview tokens. They store nothing: a commit plans again and compares digests.

use serde::{Deserialize, Serialize};

use super::{
    Caller, Command, Guard, Reply,
    reply::{Envelope, Status},
};
use crate::{
    home::household::Plan,
    plan::asker::Scope,
    store::{keys, load::Loaded},
    values::{Code, Error, Result, hash},
};

pub const LIFETIME_SECONDS: i64 = 600;
pub const CHANGED: &str = "Things have changed since you were shown that, so I did nothing.";
const PURPOSE: &str = "pv";

/// A tuple, to keep the token short enough for a model to copy.
#[derive(Serialize, Deserialize)]
struct Claims(String, String, String, i64, String);

pub struct Preview {
    epoch: String,
    pub request: String,
    pub digest: String,
    expires: i64,
    pub nonce: String,
}

impl Command {
    pub fn fingerprint(&self) -> Result<String> {
        Ok(hash::fingerprint(
            &serde_json::to_vec(self).map_err(Error::internal)?,
        ))
    }
}

/// The household is in the key's purpose rather than in the claims, so another household's token does not open at all.
fn purpose(caller: &Caller) -> String {
    format!("{PURPOSE}/{}", caller.household)
}

impl Guard {
    /// The plan as a dry run, with the token that would commit it.
    pub(super) fn preview(
        &self,
        caller: &Caller,
        loaded: &Loaded,
        request: &str,
        plan: &Plan,
    ) -> Result<Reply> {
        let mut envelope = Envelope::new(Status::DryRun, plan);
        if caller.asker.scope == Scope::Full {
            let (expires, nonce) = (
                self.now().as_second() + LIFETIME_SECONDS,
                keys::encode(keys::random::<9>()?),
            );
            let claims = Claims(
                loaded.head.epoch.clone(),
                request.to_owned(),
                plan.digest.clone(),
                expires,
                nonce,
            );
            envelope.preview_token = Some(self.keys.seal(&purpose(caller), &claims)?.replacen(
                &purpose(caller),
                PURPOSE,
                1,
            ));
        }
        Ok(envelope.reply(plan))
    }

    pub(super) fn open_preview(&self, caller: &Caller, token: &str) -> Result<Preview> {
        let sealed = token
            .trim()
            .strip_prefix(PURPOSE)
            .map(|rest| format!("{}{rest}", purpose(caller)));
        let Claims(epoch, request, digest, expires, nonce) = sealed
            .and_then(|sealed| self.keys.open(&purpose(caller), &sealed))
            .ok_or_else(|| {
                Error::invalid(
                    "That preview is not one that I gave this household. Ask for a new preview.",
                )
            })?;
        Ok(Preview {
            epoch,
            request,
            digest,
            expires,
            nonce,
        })
    }
}

impl Preview {
    pub fn check_fresh(&self, guard: &Guard, loaded: &Loaded) -> Result<()> {
        if guard.now().as_second() > self.expires || self.epoch != loaded.head.epoch {
            return Err(Error::new(
                Code::Expired,
                "That preview has lapsed, and nothing was changed. Ask for a new one.",
            ));
        }
        Ok(())
    }
}

pub fn changed(plan: &Plan) -> Error {
    let ask = if plan.is_empty() {
        ""
    } else {
        " Shall I do that instead?"
    };
    Error::new(
        Code::PreviewChanged,
        format!("{CHANGED} {}{ask}", plan.spoken(false)),
    )
}

pub fn required(plan: &Plan) -> Error {
    Error::new(
        Code::PreviewRequired,
        format!("{} Shall I go ahead?", plan.spoken(false)),
    )
}
