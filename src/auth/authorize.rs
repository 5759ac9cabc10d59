//! The authorization request, and the single-use code that an adult's consent turns it into.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    clients::{self, Client},
    oauth_error::{Fault, OAuthError, OAuthResult},
    passwords::Adult,
};
use crate::{
    guard::Guard,
    plan::asker::{Scope, Toolsets},
    store::{
        CommitError, Condition, Item, Records, keys,
        records::{OAUTH_CODE, OAUTH_CONSENT},
    },
    values::{Error, Result},
};

pub const TOOLS: &str = "mcp:tools";
pub const USER_SCOPES: [&str; 2] = [TOOLS, "mcp:resources"];
pub const SERVICE_SCOPE: &str = "mcp:service";
/// Hosts ask for these out of habit. They say nothing about what is wanted from Steward.
const HABITUAL_SCOPES: [&str; 4] = ["openid", "profile", "email", "offline_access"];
const CODE_SECONDS: i64 = 300;
const STATE_CHARS: usize = 4_000;

/// A query or a form. OAuth forbids a parameter twice, and treats an empty one as absent.
pub struct Parameters(BTreeMap<String, String>);

impl Parameters {
    pub fn parse(encoded: &[u8]) -> OAuthResult<Self> {
        let mut parameters = BTreeMap::new();
        for (name, value) in
            url::form_urlencoded::parse(encoded).filter(|(_, value)| !value.is_empty())
        {
            if parameters
                .insert(name.into_owned(), value.into_owned())
                .is_some()
            {
                return Err(Fault::InvalidRequest.because("A parameter is given twice."));
            }
        }
        Ok(Self(parameters))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn required(&self, name: &str) -> OAuthResult<&str> {
        self.get(name).ok_or_else(|| {
            Fault::InvalidRequest.because(&format!("The parameter {name} is missing."))
        })
    }

    /// Those of `offered` that are asked for, or all of them if none is named. Unknown scopes are
    /// dropped.
    pub fn scopes(&self, offered: &[&str]) -> OAuthResult<String> {
        let asked: Vec<&str> = self
            .get("scope")
            .unwrap_or_default()
            .split_whitespace()
            .filter(|scope| !HABITUAL_SCOPES.contains(scope))
            .collect();
        let granted: Vec<&str> = offered
            .iter()
            .copied()
            .filter(|scope| asked.is_empty() || asked.contains(scope))
            .collect();
        if granted.is_empty() {
            return Err(Fault::InvalidScope.because(&format!("Ask for {}.", offered.join(" or "))));
        }
        Ok(granted.join(" "))
    }

    /// `resource` may be left out, as Alexa+ does on refresh. If it is given, it must be this
    /// endpoint.
    pub fn check_resource(&self, endpoint: &str) -> OAuthResult<()> {
        let is_ours = |resource: &str| {
            Url::parse(resource).is_ok_and(|url| url.as_str().trim_end_matches('/') == endpoint)
        };
        if self.get("resource").is_none_or(is_ours) {
            Ok(())
        } else {
            Err(Fault::InvalidTarget.because(&format!("The resource must be {endpoint}.")))
        }
    }
}

/// Where the browser goes back to. It exists only once the client and its redirect URI have been
/// verified.
#[derive(Clone, Serialize, Deserialize)]
pub struct WayBack {
    pub uri: String,
    state: Option<String>,
}

impl WayBack {
    fn with(&self, issuer: &str, answer: &[(&str, &str)]) -> String {
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        query
            .extend_pairs(answer)
            .extend_pairs(self.state.as_deref().map(|state| ("state", state)))
            .append_pair("iss", issuer);
        format!(
            "{}{}{}",
            self.uri,
            if self.uri.contains('?') { '&' } else { '?' },
            query.finish()
        )
    }

    pub fn refusing(&self, issuer: &str, error: &OAuthError) -> String {
        self.with(
            issuer,
            &[
                ("error", &error.error.to_string()),
                ("error_description", &error.error_description),
            ],
        )
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    pub client: String,
    pub back: WayBack,
    pub challenge: String,
    pub scopes: String,
    pub audience: String,
}

/// An error here must be shown to the person, never sent to an unverified address.
pub async fn identify(guard: &Guard, parameters: &Parameters) -> OAuthResult<(Client, WayBack)> {
    let client = clients::introduce(guard, parameters.required("client_id")?).await?;
    if client.redirect_uris.is_empty() {
        return Err(Fault::InvalidRequest.because(
            "This app has no redirect URIs yet. Whoever runs this Steward adds them with steward client edit.",
        ));
    }
    let only = client
        .redirect_uris
        .first()
        .filter(|_| client.redirect_uris.len() == 1)
        .map(String::as_str);
    let uri = parameters
        .get("redirect_uri")
        .or(only)
        .filter(|uri| client.may_redirect_to(uri));
    let uri = uri
        .ok_or_else(|| {
            Fault::InvalidRequest.because("The redirect_uri is not one that this app registered.")
        })?
        .to_owned();
    let state = parameters.get("state").map(str::to_owned);
    if state
        .as_ref()
        .is_some_and(|state| state.len() > STATE_CHARS)
    {
        return Err(Fault::InvalidRequest.because("The state is too long."));
    }
    Ok((client, WayBack { uri, state }))
}

impl Request {
    pub fn check(
        parameters: &Parameters,
        client: &Client,
        back: &WayBack,
        endpoint: &str,
    ) -> OAuthResult<Self> {
        if parameters.required("response_type")? != "code" {
            return Err(Fault::UnsupportedResponseType.because("Use response_type code."));
        }
        let challenge = parameters.required("code_challenge")?;
        if parameters.get("code_challenge_method") != Some("S256")
            || keys::decode(challenge).is_none_or(|digest| digest.len() != 32)
        {
            return Err(Fault::InvalidRequest.because("Use PKCE with code_challenge_method S256."));
        }
        parameters.check_resource(endpoint)?;
        let scopes = parameters.scopes(&USER_SCOPES)?;
        Ok(Self {
            client: client.id.clone(),
            back: back.clone(),
            challenge: challenge.to_owned(),
            scopes,
            audience: endpoint.to_owned(),
        })
    }
}

/// What an adult chose on the consent page.
#[derive(Clone, Serialize, Deserialize)]
pub struct Consent {
    pub adult: Adult,
    pub scope: Scope,
    pub toolsets: Toolsets,
    pub trusted: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Code {
    pub request: Request,
    pub consent: Consent,
    pub expires: i64,
    /// The link that it was exchanged for.
    pub grant: Option<u32>,
}

/// A code has a partition of its own, since it is looked up before any household is known.
pub fn code_records(guard: &Guard, code: &str) -> Records {
    guard
        .store
        .shared_records(&format!("code#{}", super::digest(code)))
}

impl Code {
    /// Its version says whether it has been exchanged.
    pub fn item(&self, records: &Records) -> Item {
        Item {
            version: self.grant.is_some().into(),
            ..records.item_expiring(&OAUTH_CODE, "", Some(self.expires))
        }
    }
}

/// A consent page takes one decision. The very same one may come again at once, as it does after a
/// double click.
pub async fn decide_once(guard: &Guard, page: &str, decision: &str) -> Result<()> {
    const DOUBLE_CLICK_SECONDS: i64 = 5;
    let records = guard
        .store
        .shared_records(&format!("consent#{}", super::digest(page)));
    let decided = (super::digest(decision), records.now);
    let saved = records
        .save(
            records.item(&OAUTH_CONSENT, ""),
            &decided,
            Condition::Absent,
        )
        .await;
    if !matches!(saved, Err(CommitError::Conflict)) {
        return Ok(saved?);
    }
    let earlier = records.fetch::<(String, i64)>(&OAUTH_CONSENT, "").await?;
    match earlier.map(|stored| stored.value) {
        Some((first, at)) if first == decided.0 && records.now < at + DOUBLE_CLICK_SECONDS => {
            Ok(())
        }
        _ => Err(Error::forbidden(
            "This page has already been answered. Go back to the app and start linking again.",
        )),
    }
}

/// Stores a code and returns the address that takes it to the client.
pub async fn approve(
    guard: &Guard,
    issuer: &str,
    request: Request,
    consent: Consent,
) -> Result<String> {
    consent.adult.check(guard).await?;
    let code = keys::encode(keys::random::<32>()?);
    let expires = guard.now().as_second() + CODE_SECONDS;
    let address = request.back.with(issuer, &[("code", &code)]);
    let records = code_records(guard, &code);
    let code = Code {
        request,
        consent,
        expires,
        grant: None,
    };
    records
        .save(code.item(&records), &code, Condition::Absent)
        .await?;
    Ok(address)
}
