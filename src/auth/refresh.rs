//! Rotating refresh tokens, which survive a lost reply and end their link on real reuse.
//!
//! A link remembers its current token and the one before. The one before stays good until its successor is used,
//! because until then the reply that carried the successor may have been lost. Any other token of the link has been
//! replaced by one that somebody received, so two parties hold the link, and it ends.

use serde::{Deserialize, Serialize};

use super::{
    bearer::Claims,
    clients::Client,
    oauth_error::{Fault, OAuthResult},
};
use crate::{
    guard::Guard,
    store::{CommitError, Condition, Item, Key, Write, head, keys, record},
    values::{Error, Result},
};

const PURPOSE: &str = "rft";
/// Retries this close together may all get their replies, in any order, so they are all given the same successor.
const SAME_SUCCESSOR_SECONDS: i64 = 60;
const TRIES: usize = 6;

#[derive(Clone, Serialize, Deserialize)]
pub struct Refresh {
    pub rights: Claims,
    pub client: String,
    pub scopes: String,
    pub audience: String,
    pub nonce: String,
}

#[derive(Serialize, Deserialize)]
struct Family {
    current: String,
    previous: Option<String>,
    rotated: i64,
}

fn key(household: &str, grant: u32) -> Key {
    Key::new(&head::partition(household), format!("refresh#{grant}"))
}

pub fn start(household: &str, grant: u32, nonce: &str) -> Result<Write> {
    let family = Family {
        current: nonce.to_owned(),
        previous: None,
        rotated: 0,
    };
    Ok(Write::Put(
        record::small(key(household, grant), &family, None)?,
        Condition::Always,
    ))
}

impl Refresh {
    pub fn seal(&self, guard: &Guard) -> Result<String> {
        guard.keys.seal(PURPOSE, self)
    }

    pub fn open(guard: &Guard, token: &str, client: &Client) -> Option<Self> {
        guard
            .keys
            .open::<Self>(PURPOSE, token)
            .filter(|refresh| refresh.client == client.id)
    }

    pub async fn rotate(self, guard: &Guard) -> OAuthResult<Self> {
        let (caller, grant, now) = (
            self.rights.clone().caller(),
            self.rights.credential.grant,
            guard.now().as_second(),
        );
        guard.admit(&caller).await?;
        let key = key(&caller.household, grant.unwrap_or_default());
        for _ in 0..TRIES {
            let (family, version) = record::fetch::<Family>(&*guard.table, &key)
                .await?
                .ok_or_else(|| Error::damaged("a link has no refresh state"))?;
            let is_retry = family.previous.as_ref() == Some(&self.nonce);
            if is_retry && now < family.rotated + SAME_SUCCESSOR_SECONDS {
                return Ok(Self {
                    nonce: family.current,
                    ..self
                });
            } else if !is_retry && family.current != self.nonce {
                guard.revoke(&caller, |live| Some(live.id) == grant).await?;
                return Err(Fault::InvalidGrant.because(
                    "That refresh token had been replaced, so the link has been ended. Link again.",
                ));
            }
            let next = Family {
                current: keys::random_id()?,
                previous: Some(self.nonce.clone()),
                rotated: now,
            };
            let item = Item {
                version: version + 1,
                ..record::small(key.clone(), &next, None)?
            };
            match guard
                .table
                .commit(&[Write::Put(item, Condition::Version(version))])
                .await
            {
                Ok(()) => {
                    return Ok(Self {
                        nonce: next.current,
                        ..self
                    });
                }
                Err(CommitError::Failed(error)) => return Err(error.into()),
                Err(_) => {}
            }
        }
        Err(Error::from(CommitError::Busy).into())
    }
}
