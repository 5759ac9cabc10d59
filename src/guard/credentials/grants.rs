//! Grants: the revocable standing behind every bearer token, linked assistant and session.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Administered, Credentials, conditions_hold};
use crate::guard::notifications::PushDevice;
use crate::{
    guard::{
        Caller, Commit, Credential, Guard,
        audit::{Event, Happened},
    },
    plan::asker::{Scope, Toolsets},
    store::{
        Condition, Key, Records,
        head::{self, Head},
        keys,
        records::{GRANT, RECEIPT},
    },
    values::{Result, limits, speech},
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
    /// For a member's session: the version of their password when it began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tenure: Option<u64>,
}

impl Grant {
    /// With every right, and no trust.
    pub fn new(guard: &Guard, kind: Kind, label: &str, expires: Option<i64>) -> Self {
        Self {
            id: 0,
            kind,
            label: label.to_owned(),
            scope: Scope::Full,
            toolsets: None,
            trusted: false,
            created: guard.now().as_second(),
            expires,
            client: None,
            member: None,
            tenure: None,
        }
    }

    pub fn feed(guard: &Guard) -> Self {
        Self {
            scope: Scope::Read,
            ..Self::new(guard, Kind::Calendar, "a calendar feed", None)
        }
    }

    fn summary(&self) -> String {
        let Self { label, scope, .. } = self;
        let trust = if self.trusted {
            ", trusted to ask a person"
        } else {
            ""
        };
        match self.kind {
            Kind::Session => format!("I signed in {label}."),
            Kind::Paired => format!("I paired {label}, which can tick the list and chores."),
            _ => format!("I gave {scope} access to {label}{trust}."),
        }
    }
}

fn record_id(grant_id: u32) -> String {
    format!("{grant_id:010}")
}

async fn live_grants(records: &Records, head: &Head) -> Result<Vec<Grant>> {
    let sort_keys: Vec<String> = head
        .grants
        .iter()
        .map(|id| GRANT.sort_key(&record_id(*id)))
        .collect();
    let mut grants = Vec::new();
    for item in records.table.get(&records.partition, &sort_keys).await? {
        let grant: Grant = records.open(&item).await?;
        if grant.expires.is_none_or(|expires| expires > records.now) {
            grants.push(grant);
        }
    }
    grants.sort_by_key(|grant| grant.id);
    Ok(grants)
}

impl Credentials<'_> {
    pub async fn grants(&self, caller: &Caller) -> Result<Vec<Grant>> {
        let loaded = self.0.admit(caller, &[]).await?;
        live_grants(&loaded.records, &loaded.head).await
    }

    /// The grants with these ids, each with whether it is still live. A revoked one is kept until it
    /// would have expired.
    pub async fn past_and_present(
        &self,
        caller: &Caller,
        ids: &BTreeSet<u32>,
    ) -> Result<Vec<(Grant, bool)>> {
        let sort_keys: Vec<String> = ids
            .iter()
            .map(|id| GRANT.sort_key(&record_id(*id)))
            .collect();
        let loaded = self.0.admit(caller, &sort_keys).await?;
        let mut grants = Vec::new();
        for item in loaded.items.values() {
            if let Some(grant) = loaded.records.open_unless_damaged::<Grant>(item).await? {
                let has_expired = grant.expires.is_some_and(|at| at <= loaded.records.now);
                let is_live = loaded.head.grants.contains(&grant.id) && !has_expired;
                grants.push((grant, is_live));
            }
        }
        Ok(grants)
    }

    /// Numbers the grant and records it. `with` is given that number, and adds writes that must
    /// land with the grant. If a condition of theirs is false, nothing lands and the result is
    /// `None`.
    pub async fn grant(
        &self,
        caller: &Caller,
        grant: &Grant,
        with: impl Fn(&mut Commit, u32) -> Result<()> + Sync,
    ) -> Result<Option<Credential>> {
        let with = &with;
        let change = |mut commit: Commit| async move {
            if commit.head.grants.len() >= LIVE_GRANTS {
                let live = live_grants(&commit.records, &commit.head).await?;
                limits::at_most(live.len() + 1, LIVE_GRANTS, "tokens and links at once")?;
                // A phone whose session has only run out keeps its notifications.
                let devices = PushDevice::stored(&commit.records).await?;
                commit.head.grants.retain(|id| {
                    live.iter().any(|grant| grant.id == *id)
                        || devices
                            .iter()
                            .any(|device| device.credential.grant == Some(*id))
                });
            }
            let id = commit.head.last_grant + 1;
            with(&mut commit, id)?;
            if !conditions_hold(&commit).await? {
                return Ok(Administered::Unchanged(None));
            }
            commit.head.last_grant = id;
            commit.head.grants.insert(id);
            let item = commit
                .records
                .item_expiring(&GRANT, &record_id(id), grant.expires);
            commit.put(
                item,
                &Grant {
                    id,
                    ..grant.clone()
                },
                Condition::Absent,
            )?;
            commit.audit(Event {
                member: grant.member.clone(),
                ..Event::administrative(Happened::Granted, caller, &grant.summary())
            })?;
            let credential = Credential {
                epoch: commit.head.epoch.clone(),
                grant: Some(id),
            };
            Ok(Administered::Changed(commit.into(), Some(credential)))
        };
        self.administer(caller, change).await
    }

    pub async fn has_granted(&self, caller: &Caller, request: &str) -> Result<bool> {
        let key = Key::new(
            &head::partition(&caller.household),
            RECEIPT.sort_key(&keys::digest(request)),
        );
        Ok(self.0.store.table.one(&key).await?.is_some())
    }

    /// One grant for each `request`. Whoever repeats it with the same `proof` gets that grant
    /// again, and anyone else gets `None`.
    pub async fn grant_once(
        &self,
        caller: &Caller,
        grant: &Grant,
        request: &str,
        proof: &str,
    ) -> Result<Option<(Credential, Grant)>> {
        let receipt = keys::digest(request);
        let proof = keys::digest(proof);
        let leave_receipt = |commit: &mut Commit, id: u32| {
            commit.put(
                commit.records.item(&RECEIPT, &receipt),
                &(id, &proof),
                Condition::Absent,
            )
        };
        self.grant(caller, grant, leave_receipt).await?;

        let loaded = self.0.admit(caller, &[]).await?;
        let made = loaded
            .records
            .fetch::<(u32, String)>(&RECEIPT, &receipt)
            .await?;
        let id = match made.map(|stored| stored.value) {
            Some((id, own_proof)) if own_proof == proof => id,
            _ => return Ok(None),
        };
        let live = live_grants(&loaded.records, &loaded.head).await?;
        let credential = Credential {
            epoch: loaded.head.epoch,
            grant: Some(id),
        };
        Ok(live
            .into_iter()
            .find(|grant| grant.id == id)
            .map(|grant| (credential, grant)))
    }

    /// Revokes every live grant that `which` picks, and returns them.
    pub async fn revoke(
        &self,
        caller: &Caller,
        which: impl Fn(&Grant) -> bool + Sync,
    ) -> Result<Vec<Grant>> {
        let which = &which;
        let change = |mut commit: Commit| async move {
            let mut picked = live_grants(&commit.records, &commit.head).await?;
            picked.retain(which);
            if picked.is_empty() {
                return Ok(Administered::Unchanged(picked));
            }
            for grant in &picked {
                commit.head.grants.remove(&grant.id);
            }
            let labels: Vec<&String> = picked.iter().map(|grant| &grant.label).collect();
            let summary = format!("I revoked the access of {}.", speech::list(&labels));
            commit.audit(Event::administrative(Happened::Revoked, caller, &summary))?;
            Ok(Administered::Changed(commit.into(), picked))
        };
        self.administer(caller, change).await
    }
}
