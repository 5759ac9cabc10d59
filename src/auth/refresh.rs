//! Rotating refresh tokens, which survive a lost reply and end their link on real reuse.
//!
//! A link remembers its current token and the one before. The one before stays good until its
//! successor is used, because until then the reply that carried the successor may have been lost.
//! Any other token of the link has been replaced by one that somebody received, so two parties hold
//! the link, and it ends.

use serde::{Deserialize, Serialize};

use super::{
    bearer::Claims,
    clients::Client,
    oauth_error::{Fault, OAuthResult},
};
use crate::{
    guard::{Commit, Guard},
    store::{
        Batch, Condition, Item, Records, Stored, keys,
        records::REFRESH,
        retry::{self, Step},
    },
    values::{Error, Result},
};

const PURPOSE: &str = "rft";
/// Retries this close together may all get their replies, in any order, so they are all given the
/// same successor.
const SAME_SUCCESSOR_SECONDS: i64 = 60;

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

/// Adds a new link's first refresh token to the commit that grants it.
pub fn start(commit: &mut Commit, grant: u32, nonce: &str) -> Result<()> {
    let family = Family {
        current: nonce.to_owned(),
        previous: None,
        rotated: 0,
    };
    commit.put(
        commit.records.item(&REFRESH, &grant.to_string()),
        &family,
        Condition::Always,
    )
}

impl Refresh {
    pub fn seal(&self, guard: &Guard) -> Result<String> {
        guard.store.keys.seal(PURPOSE, self)
    }

    pub fn open(guard: &Guard, token: &str, client: &Client) -> Option<Self> {
        guard
            .store
            .keys
            .open::<Self>(PURPOSE, token)
            .filter(|refresh| refresh.client == client.id)
    }

    pub async fn rotate(self, guard: &Guard) -> OAuthResult<Self> {
        let caller = self.rights.clone().caller();
        let grant = self.rights.credential.grant;
        let records = guard.admit(&caller, &[]).await?.records;
        let retried =
            retry::until_committed(&*records.table, |_| self.try_rotating(&records)).await;
        if let Some(nonce) = retried.result? {
            return Ok(Self { nonce, ..self });
        }
        guard
            .credentials()
            .revoke(&caller, |live| Some(live.id) == grant)
            .await?;
        Err(Fault::InvalidGrant.because(
            "That refresh token had been replaced, so the link has been ended. Link again.",
        ))
    }

    /// The nonce of its successor, or `None` if it had been replaced.
    async fn try_rotating(&self, records: &Records) -> Result<Step<Option<String>>> {
        let id = self.rights.credential.grant.unwrap_or_default().to_string();
        let stored = records.fetch::<Family>(&REFRESH, &id).await?;
        let Stored {
            value: family,
            version,
        } = stored.ok_or_else(|| Error::damaged("a link has no refresh state"))?;
        let is_retry = family.previous.as_ref() == Some(&self.nonce);
        if is_retry && records.now < family.rotated + SAME_SUCCESSOR_SECONDS {
            return Ok(Step::Done(Some(family.current)));
        }
        if !is_retry && family.current != self.nonce {
            return Ok(Step::Done(None));
        }
        let next = Family {
            current: keys::random_id()?,
            previous: Some(self.nonce.clone()),
            rotated: records.now,
        };
        let item = Item {
            version: version + 1,
            ..records.item(&REFRESH, &id)
        };
        let mut batch = Batch::default();
        records.put(&mut batch, item, &next, Condition::Version(version))?;
        Ok(Step::Commit(batch, Some(next.current)))
    }
}
