//! Bearer tokens. A signature says what a token may do; the household's head says whether it still
//! may.

use serde::{Deserialize, Serialize};

use crate::{
    guard::{
        Caller, Credential, Guard,
        credentials::grants::{Grant, Kind},
    },
    plan::asker::{Asker, Scope, Toolsets},
    values::{Error, Result},
};

const PURPOSE: &str = "stw";

#[derive(Clone, Serialize, Deserialize)]
pub struct Claims {
    #[serde(rename = "h")]
    pub household: String,
    #[serde(rename = "c")]
    pub credential: Credential,
    #[serde(rename = "k")]
    pub kind: Kind,
    #[serde(rename = "s")]
    pub scope: Scope,
    #[serde(rename = "t", default, skip_serializing_if = "Option::is_none")]
    pub toolsets: Toolsets,
    #[serde(rename = "p", default, skip_serializing_if = "std::ops::Not::not")]
    pub trusted: bool,
    #[serde(rename = "x", default, skip_serializing_if = "Option::is_none")]
    pub expires: Option<i64>,
    /// The endpoint that an OAuth token was issued for. A token from the command line is good at
    /// any address.
    #[serde(rename = "a", default, skip_serializing_if = "Option::is_none")]
    pub audience: Option<String>,
}

impl Claims {
    pub fn of(household: &str, credential: Credential, grant: &Grant) -> Self {
        let kind = grant.kind;
        let scope = grant.scope;
        let toolsets = grant.toolsets.clone();
        let trusted = grant.trusted;
        let expires = grant.expires;
        Self {
            household: household.to_owned(),
            credential,
            kind,
            scope,
            toolsets,
            trusted,
            expires,
            audience: None,
        }
    }

    pub fn seal(&self, guard: &Guard) -> Result<String> {
        guard.store.keys.seal(PURPOSE, self)
    }

    pub fn caller(self) -> Caller {
        Caller {
            household: self.household,
            actor: self
                .credential
                .grant
                .map_or("planner".into(), |id| format!("{}:{id}", self.kind)),
            asker: Asker {
                scope: self.scope,
                toolsets: self.toolsets,
                ..Asker::owner()
            },
            credential: Some(self.credential),
            trusted: self.trusted,
        }
    }
}

/// Records a new grant and returns its token.
pub async fn issue(guard: &Guard, owner: &Caller, grant: Grant) -> Result<String> {
    let credential = guard
        .credentials()
        .grant(owner, &grant, |_, _| Ok(()))
        .await?;
    Claims::of(
        &owner.household,
        credential.ok_or_else(|| Error::internal("a grant with no conditions was refused"))?,
        &grant,
    )
    .seal(guard)
}

/// As [`issue`], where repeating `request` gives the same token and no second grant.
pub async fn issue_once(
    guard: &Guard,
    owner: &Caller,
    grant: Grant,
    request: &str,
) -> Result<String> {
    let revoked = || {
        Error::not_found(
            "That was made before, and has been revoked since. Reload the page to make another.",
        )
    };
    let (credential, grant) = guard
        .credentials()
        .grant_once(owner, &grant, request, "")
        .await?
        .ok_or_else(revoked)?;
    Claims::of(&owner.household, credential, &grant).seal(guard)
}

/// A token that lasts minutes, with the caller's toolsets and no trust. It ends with the caller's
/// own grant.
pub async fn lend(
    guard: &Guard,
    caller: &Caller,
    (kind, scope): (Kind, Scope),
    endpoint: &str,
    seconds: i64,
) -> Result<String> {
    let claims = Claims {
        household: caller.household.clone(),
        credential: guard.credentials().passing_credential(caller).await?,
        kind,
        scope,
        toolsets: caller.asker.toolsets.clone(),
        trusted: false,
        expires: Some(guard.now().as_second() + seconds),
        audience: Some(endpoint.to_owned()),
    };
    claims.seal(guard)
}

/// Checks all that needs no read. Revocation is checked by the read that the request makes anyway.
pub fn open(guard: &Guard, token: &str, audience: &str) -> Option<Claims> {
    let claims: Claims = guard.store.keys.open(PURPOSE, token)?;
    let is_current = claims
        .expires
        .is_none_or(|expires| guard.now().as_second() < expires);
    (is_current
        && claims.kind != Kind::Calendar
        && claims.audience.as_deref().is_none_or(|own| own == audience))
    .then_some(claims)
}

/// A feed's token sits in a calendar app's settings, so it opens the feed and nothing else.
pub fn open_feed(guard: &Guard, token: &str) -> Option<Caller> {
    guard
        .store
        .keys
        .open::<Claims>(PURPOSE, token)
        .filter(|claims| claims.kind == Kind::Calendar)
        .map(Claims::caller)
}
