//! Refresh tokens, which survive a lost reply and being shared by two windows of one host.
//!
//! A link remembers its current token and the one before. The current one is exchanged for a new
//! one. The one before is always answered with the current one, so whoever is a step behind catches
//! up. Any older token ends the link, since it may have been stolen.
//!
//! A client with a secret keeps one token for good: the token is no use without the secret, and
//! rotating it could only lose the link.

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
    /// Earlier releases need it to read the record.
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

    /// The token that the client is to use next.
    pub async fn renew(self, guard: &Guard, client: &Client) -> OAuthResult<Self> {
        let caller = self.rights.clone().caller();
        let grant = self.rights.credential.grant;
        let records = guard.admit(&caller, &[]).await?.records;
        let retried =
            retry::until_committed(&*records.table, |_| self.try_renewing(&records, client)).await;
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

    /// The nonce of the token to use next, or `None` if this one is too old.
    async fn try_renewing(
        &self,
        records: &Records,
        client: &Client,
    ) -> Result<Step<Option<String>>> {
        let id = self.rights.credential.grant.unwrap_or_default().to_string();
        let stored = records.fetch::<Family>(&REFRESH, &id).await?;
        let Stored {
            value: family,
            version,
        } = stored.ok_or_else(|| Error::damaged("a link has no refresh state"))?;
        if family.previous.as_ref() == Some(&self.nonce) {
            return Ok(Step::Done(Some(family.current)));
        }
        if family.current != self.nonce {
            return Ok(Step::Done(None));
        }
        if client.has_secret() {
            return Ok(Step::Done(Some(family.current)));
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
