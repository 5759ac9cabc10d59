//! Grants: the revocable standing behind every bearer token and linked assistant.

use serde::{Deserialize, Serialize};

use super::{
    Caller, Credential, Guard,
    audit::{Event, Happened},
    commit::Commit,
};
use crate::{
    plan::asker::{Scope, Toolsets},
    store::{Condition, Key, Write, head, keys, load::Loaded, record},
    values::{Error, Result, limits},
};

/// Their ids are in the head, which must stay under 1 KB.
const LIVE_GRANTS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Token,
    Link,
    Calendar,
    /// A browser in which an adult is signed in.
    Session,
    /// A child's phone or a shared tablet.
    Paired,
    /// Never a grant of its own: the simulated device borrows its session's.
    Simulator,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    pub id: u32,
    pub kind: Kind,
    pub label: String,
    pub scope: Scope,
    pub toolsets: Toolsets,
    pub trusted: bool,
    pub created: i64,
    pub expires: Option<i64>,
    /// For a link: the OAuth client, and the adult who consented.
    pub client: Option<String>,
    pub member: Option<String>,
}

impl Grant {
    /// With every right, and no trust.
    pub fn new(guard: &Guard, kind: Kind, label: &str, expires: Option<i64>) -> Self {
        let (label, created) = (label.to_owned(), guard.now().as_second());
        Self {
            id: 0,
            kind,
            label,
            scope: Scope::Full,
            toolsets: None,
            trusted: false,
            created,
            expires,
            client: None,
            member: None,
        }
    }

    pub fn feed(guard: &Guard) -> Self {
        Self {
            scope: Scope::Read,
            ..Self::new(guard, Kind::Calendar, "a calendar feed", None)
        }
    }

    fn summary(&self) -> String {
        let trust = if self.trusted {
            ", trusted to ask a person"
        } else {
            ""
        };
        match self.kind {
            Kind::Session => format!("I signed in {}.", self.label),
            Kind::Paired => format!(
                "I paired {}, which can tick the list and chores.",
                self.label
            ),
            _ => format!(
                "I gave {} access to {}{trust}.",
                self.scope.to_string(),
                self.label
            ),
        }
    }
}

/// Outlasts any link or page that could ask again.
const MARK_SECONDS: i64 = 7 * 86_400;

fn mark_key(caller: &Caller, request: &str) -> Key {
    Key::new(
        &head::partition(&caller.household),
        format!("once#{}", keys::digest(request)),
    )
}

fn sort_key(id: u32) -> String {
    format!("grant#{id:010}")
}

impl Guard {
    async fn live_grants(&self, loaded: &Loaded) -> Result<Vec<Grant>> {
        let mut grants: Vec<Grant> = Vec::new();
        for item in self
            .table
            .get(
                &loaded.partition,
                &loaded
                    .head
                    .grants
                    .iter()
                    .copied()
                    .map(sort_key)
                    .collect::<Vec<_>>(),
            )
            .await?
        {
            grants.push(record::unpack(&*self.table, &item).await?);
        }
        grants.retain(|grant| {
            grant
                .expires
                .is_none_or(|expires| expires > self.now().as_second())
        });
        grants.sort_by_key(|grant| grant.id);
        Ok(grants)
    }

    pub async fn grants(&self, caller: &Caller) -> Result<Vec<Grant>> {
        self.live_grants(&self.load(caller, &[], &[]).await?).await
    }

    /// Numbers the grant and records it. `with` adds writes that must land with it; if one's own condition fails, nothing does.
    pub async fn grant(
        &self,
        caller: &Caller,
        mut grant: Grant,
        with: impl Fn(u32) -> Result<Vec<Write>> + Sync,
    ) -> Result<Option<Credential>> {
        let mut attempts = self.attempts(&caller.household).await;
        let mut is_retry = false;
        loop {
            let loaded = self.load(caller, &[], &[]).await?;
            let mut commit = Commit::new(&loaded);
            if commit.head.grants.len() >= LIVE_GRANTS {
                commit.head.grants = self
                    .live_grants(&loaded)
                    .await?
                    .iter()
                    .map(|grant| grant.id)
                    .collect();
                limits::at_most(
                    commit.head.grants.len() + 1,
                    LIVE_GRANTS,
                    "tokens and links at once",
                )?;
            }
            commit.head.last_grant += 1;
            grant.id = commit.head.last_grant;
            let extra = with(grant.id)?;
            if is_retry && !self.conditions_hold(&extra).await? {
                return Ok(None);
            }
            commit.head.grants.insert(grant.id);
            commit.batch.writes.extend(extra);
            let item = record::pack(
                loaded.key(sort_key(grant.id)),
                &grant,
                grant.expires,
                &mut commit.batch,
            )?;
            commit.batch.put(item, Condition::Absent);
            commit.audit(
                self,
                Event {
                    member: grant.member.clone(),
                    ..Event::administrative(Happened::Granted, caller, grant.summary())
                },
            )?;
            if attempts.land(commit.seal(self)?).await? {
                return Ok(Some(Credential {
                    epoch: loaded.head.epoch.clone(),
                    grant: Some(grant.id),
                }));
            }
            is_retry = true;
        }
    }

    /// Lands only if nothing has been done under `request` before.
    pub(super) fn mark(
        &self,
        caller: &Caller,
        request: &str,
        note: &impl Serialize,
    ) -> Result<Write> {
        let item = record::small(
            mark_key(caller, request),
            note,
            Some(self.now().as_second() + MARK_SECONDS),
        )?;
        Ok(Write::Put(item, Condition::Absent))
    }

    pub async fn has_granted(&self, caller: &Caller, request: &str) -> Result<bool> {
        let key = mark_key(caller, request);
        Ok(self.table.one(&key).await?.is_some())
    }

    /// One grant for each `request`. Whoever repeats it with the same `proof` gets that grant again, and anyone else `None`.
    pub async fn grant_once(
        &self,
        caller: &Caller,
        grant: Grant,
        request: &str,
        proof: &str,
    ) -> Result<Option<(Credential, Grant)>> {
        let proof = keys::digest(proof);
        self.grant(caller, grant, |id| {
            Ok(vec![self.mark(caller, request, &(id, &proof))?])
        })
        .await?;
        let made = record::fetch::<(u32, String)>(&*self.table, &mark_key(caller, request)).await?;
        let id = made
            .filter(|((_, own), _)| *own == proof)
            .map(|((id, _), _)| id);
        let loaded = self.load(caller, &[], &[]).await?;
        let grant = self
            .live_grants(&loaded)
            .await?
            .into_iter()
            .find(|grant| Some(grant.id) == id);
        Ok(grant.map(|grant| {
            (
                Credential {
                    epoch: loaded.head.epoch.clone(),
                    grant: id,
                },
                grant,
            )
        }))
    }

    async fn conditions_hold(&self, writes: &[Write]) -> Result<bool> {
        for write in writes {
            let (Write::Put(crate::store::Item { key, .. }, condition)
            | Write::Delete(key, condition)) = write;
            let version = self.table.one(key).await?.map(|item| item.version);
            if !condition.holds(version) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Revokes every live grant that `which` picks, and returns them.
    pub async fn revoke(
        &self,
        caller: &Caller,
        which: impl Fn(&Grant) -> bool + Sync,
    ) -> Result<Vec<Grant>> {
        let mut attempts = self.attempts(&caller.household).await;
        let mut revoked = Vec::new();
        loop {
            let loaded = self.load(caller, &[], &[]).await?;
            let picked: Vec<Grant> = self
                .live_grants(&loaded)
                .await?
                .into_iter()
                .filter(&which)
                .collect();
            if picked.is_empty() {
                // Either nothing matched, or an attempt that went unanswered had landed.
                return Ok(revoked);
            }
            let mut commit = Commit::new(&loaded);
            commit
                .head
                .grants
                .retain(|id| picked.iter().all(|grant| grant.id != *id));
            let labels: Vec<&String> = picked.iter().map(|grant| &grant.label).collect();
            let summary = format!(
                "I revoked the access of {}.",
                crate::values::speech::list(&labels)
            );
            commit.audit(
                self,
                Event::administrative(Happened::Revoked, caller, summary),
            )?;
            revoked = picked;
            if attempts.land(commit.seal(self)?).await? {
                return Ok(revoked);
            }
        }
    }

    /// Puts a change of credentials on the record, with its writes. Like any commit it signs the head with the current secret.
    pub async fn secure(&self, caller: &Caller, summary: &str, writes: &[Write]) -> Result<()> {
        let mut attempts = self.attempts(&caller.household).await;
        loop {
            let loaded = self.load(caller, &[], &[]).await?;
            if !self.conditions_hold(writes).await? {
                return Err(Error::new(
                    crate::values::Code::Expired,
                    "That has already been used. Ask for a new one.",
                ));
            }
            let mut commit = Commit::new(&loaded);
            commit.batch.writes.extend_from_slice(writes);
            commit.audit(
                self,
                Event::administrative(Happened::Secured, caller, summary.to_owned()),
            )?;
            if attempts.land(commit.seal(self)?).await? {
                return Ok(());
            }
        }
    }

    pub async fn adopt_secret(&self, caller: &Caller) -> Result<()> {
        if self
            .load(caller, &[], &[])
            .await?
            .head
            .is_under_previous_secret
        {
            self.secure(caller, "I moved the household to a new root secret.", &[])
                .await?;
        }
        Ok(())
    }

    /// For tokens that are good only in the present epoch, and need no grant.
    pub async fn passing_credential(&self, caller: &Caller) -> Result<Credential> {
        let grant = caller.credential.as_ref().and_then(|held| held.grant);
        Ok(Credential {
            epoch: self.load(caller, &[], &[]).await?.head.epoch,
            grant,
        })
    }
}
