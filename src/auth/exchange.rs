//! The token and revocation endpoints' work.

use serde::{Deserialize, Serialize};

use super::{
    authorize::{self, Code, Parameters, SERVICE_SCOPE, TOOLS},
    bearer::{self, Claims},
    clients::{self, Client, Source},
    oauth_error::{Fault, OAuthResult},
    refresh::{self, Refresh},
};
use crate::{
    guard::{
        Caller, Commit, Guard,
        credentials::grants::{Grant, Kind},
    },
    store::{Condition, records::OAUTH_CODE},
    values::Result,
};

/// The most that Alexa+ accepts.
const ACCESS_SECONDS: i64 = 3_600;
const SERVICE: &str = "svc";

#[derive(Serialize)]
pub struct Tokens {
    access_token: String,
    token_type: &'static str,
    expires_in: i64,
    scope: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    refresh_token: Option<String>,
}

/// The service tier belongs to no household. It may initialize, list, and read the cards and the
/// skill.
#[derive(Serialize, Deserialize)]
struct Service {
    client: String,
    audience: String,
    expires: i64,
}

pub async fn is_service_token(guard: &Guard, token: &str, endpoint: &str) -> Result<bool> {
    match guard
        .store
        .keys
        .open::<Service>(SERVICE, token)
        .filter(|claims| claims.audience == endpoint && claims.expires > guard.now().as_second())
    {
        Some(claims) => Ok(clients::find(guard, &claims.client).await?.is_some()),
        None => Ok(false),
    }
}

/// `basic` is the id and secret from an HTTP Basic header.
pub async fn authenticate(
    guard: &Guard,
    parameters: &Parameters,
    basic: Option<(String, String)>,
) -> OAuthResult<Client> {
    let (id, secret) = match &basic {
        Some((id, secret)) if parameters.get("client_id").is_none_or(|named| named == id) => {
            (Some(id.as_str()), Some(secret.as_str()))
        }
        Some(_) => (None, None),
        None => (parameters.get("client_id"), parameters.get("client_secret")),
    };
    let client = match id {
        Some(id) => clients::find(guard, id).await?,
        None => None,
    };
    (client.filter(|client| client.accepts(secret.filter(|secret| !secret.is_empty())))).ok_or_else(
        || Fault::InvalidClient.because("The client is unknown, or its secret is wrong."),
    )
}

pub async fn tokens(
    guard: &Guard,
    client: &Client,
    parameters: &Parameters,
    endpoint: &str,
) -> OAuthResult<Tokens> {
    parameters.check_resource(endpoint)?;
    match parameters.required("grant_type")? {
        "authorization_code" => redeem(guard, client, parameters, endpoint).await,
        "refresh_token" => {
            let held = Refresh::open(guard, parameters.required("refresh_token")?, client)
                .filter(|held| held.audience == endpoint);
            let held = held.ok_or_else(|| {
                Fault::InvalidGrant
                    .because("That refresh token was not issued to this client for this endpoint.")
            })?;
            let scopes = parameters.scopes(&held.scopes.split(' ').collect::<Vec<_>>())?;
            user_tokens(guard, &held.renew(guard, client).await?, scopes)
        }
        "client_credentials" if client.source == Source::Configured => {
            let scope = parameters.scopes(&[SERVICE_SCOPE])?;
            let claims = Service {
                client: client.id.clone(),
                audience: endpoint.to_owned(),
                expires: guard.now().as_second() + ACCESS_SECONDS,
            };
            Ok(Tokens {
                access_token: guard.store.keys.seal(SERVICE, &claims)?,
                token_type: "Bearer",
                expires_in: ACCESS_SECONDS,
                scope,
                refresh_token: None,
            })
        }
        "client_credentials" => Err(Fault::UnauthorizedClient
            .because("Only a client added with steward client add may use this grant.")),
        _ => Err(Fault::UnsupportedGrantType
            .because("Use authorization_code, refresh_token or client_credentials.")),
    }
}

fn user_tokens(guard: &Guard, refresh: &Refresh, scope: String) -> OAuthResult<Tokens> {
    let claims = Claims {
        toolsets: if scope.contains(TOOLS) {
            refresh.rights.toolsets.clone()
        } else {
            Some(Default::default())
        },
        expires: Some(guard.now().as_second() + ACCESS_SECONDS),
        audience: Some(refresh.audience.clone()),
        ..refresh.rights.clone()
    };
    Ok(Tokens {
        access_token: claims.seal(guard)?,
        token_type: "Bearer",
        expires_in: ACCESS_SECONDS,
        scope,
        refresh_token: Some(refresh.seal(guard)?),
    })
}

async fn redeem(
    guard: &Guard,
    client: &Client,
    parameters: &Parameters,
    endpoint: &str,
) -> OAuthResult<Tokens> {
    let records = authorize::code_records(guard, parameters.required("code")?);
    let verifier = parameters.required("code_verifier")?;
    let refused = || {
        Fault::InvalidGrant
            .because("The code is unknown, expired or used, or does not match this client, redirect URI or verifier.")
    };
    let code: Code = match records.table.one(&records.key(&OAUTH_CODE, "")).await? {
        Some(item) => records
            .open_unless_damaged(&item)
            .await?
            .ok_or_else(refused)?,
        None => return Err(refused()),
    };
    let Code {
        request, consent, ..
    } = &code;
    let is_proven = (43..=128).contains(&verifier.len())
        && super::same_secret(&super::digest(verifier), &request.challenge);
    let is_same_request = request.client == client.id
        && request.audience == endpoint
        && parameters
            .get("redirect_uri")
            .is_none_or(|uri| uri == request.back.uri);
    if !is_proven || !is_same_request {
        return Err(refused());
    }
    let caller = consent.adult.caller();
    if let Some(id) = code.grant {
        // Two parties hold this code, and there is no telling which of them came first.
        guard
            .credentials()
            .revoke(&caller, |grant| grant.id == id)
            .await?;
    }
    if code.grant.is_some() || code.expires <= guard.now().as_second() {
        return Err(refused());
    }
    let grant = Grant {
        tenure: None,
        id: 0,
        kind: Kind::Link,
        label: client.name.clone(),
        scope: consent.scope,
        toolsets: consent.toolsets.clone(),
        trusted: consent.trusted,
        created: guard.now().as_second(),
        expires: None,
        client: Some(client.id.clone()),
        member: Some(consent.adult.name.clone()),
    };
    let nonce = crate::store::keys::random_id()?;
    let spend = |commit: &mut Commit, id: u32| {
        let spent = Code {
            grant: Some(id),
            ..code.clone()
        };
        records.put(
            &mut commit.batch,
            spent.item(&records),
            &spent,
            Condition::Version(0),
        )?;
        client.keep(guard, &mut commit.batch)?;
        refresh::start(commit, id, &nonce)
    };
    let credential = guard
        .credentials()
        .grant(&caller, &grant, spend)
        .await?
        .ok_or_else(refused)?;
    let rights = Claims::of(&caller.household, credential, &grant);
    user_tokens(
        guard,
        &Refresh {
            rights,
            client: client.id.clone(),
            scopes: request.scopes.clone(),
            audience: endpoint.to_owned(),
            nonce,
        },
        request.scopes.clone(),
    )
}

/// RFC 7009: either token of a link ends the whole link, and an unknown token is no error.
pub async fn revoke(
    guard: &Guard,
    client: &Client,
    token: &str,
    endpoint: &str,
) -> OAuthResult<()> {
    let Some(claims) = Refresh::open(guard, token, client)
        .map(|refresh| refresh.rights)
        .or_else(|| bearer::open(guard, token, endpoint))
    else {
        return Ok(());
    };
    let owner = Caller {
        actor: "client".into(),
        ..Caller::owner(&claims.household)
    };
    guard
        .credentials()
        .revoke(&owner, |grant| {
            Some(grant.id) == claims.credential.grant && grant.client.as_ref() == Some(&client.id)
        })
        .await?;
    Ok(())
}
