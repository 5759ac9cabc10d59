//! OAuth clients: configured by the operator, registered by themselves, or described by a document
//! at their own URL.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    built_in_clients,
    oauth_error::{Fault, OAuthResult},
};
use crate::{
    guard::{
        Guard,
        throttle::{Subject, Throttle},
    },
    net,
    outside::fetch::{self, Bounds},
    store::{Batch, Condition, Item, Range, Records, keys, records::OAUTH_CLIENT},
    values::{Error, Result, text},
};

const PARTITION: &str = "clients";
const REDIRECT_URIS: usize = 10;
const URI_CHARS: usize = 500;
/// Anyone on the internet can introduce a client, so there is a pace, and one that no household
/// links is soon forgotten.
const INTRODUCTIONS: Throttle = Throttle {
    what: "clients",
    attempts: 60,
    window_seconds: 3_600,
};
const UNLINKED_SECONDS: i64 = 7 * 86_400;
const DOCUMENT: Bounds = Bounds {
    instead: "Try again later, or add the client with `steward client add`.",
    bytes: 16 << 10,
    time: Duration::from_secs(4),
    redirects: 0,
    accept: "application/json",
};
const DOCUMENT_FRESH_SECONDS: i64 = 3_600;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Source {
    Configured,
    Registered,
    Document,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Client {
    pub id: String,
    pub name: String,
    pub source: Source,
    pub redirect_uris: Vec<String>,
    secret_digest: Option<String>,
    pub updated: i64,
    /// Configured, or linked by some household.
    pub is_kept: bool,
    pub is_revoked: bool,
}

/// What a client says about itself (RFC 7591).
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Metadata {
    pub client_id: Option<String>,
    pub client_name: Option<String>,
    pub redirect_uris: Vec<String>,
    pub token_endpoint_auth_method: Option<String>,
    pub grant_types: Option<Vec<String>>,
}

fn records(guard: &Guard) -> Records {
    guard.store.shared_records(PARTITION)
}

/// HTTPS, loopback, or a desktop app's own scheme. Never one that a browser would run or read a
/// file with.
fn is_safe_redirect(uri: &str) -> bool {
    let is_safe = |url: Url| match url.scheme() {
        "https" => true,
        "http" => net::is_loopback(&url),
        scheme => ![
            "javascript",
            "data",
            "file",
            "blob",
            "about",
            "vbscript",
            "ftp",
            "ws",
            "wss",
            "view-source",
            "filesystem",
        ]
        .contains(&scheme),
    };
    uri.len() <= URI_CHARS
        && uri.bytes().all(|byte| byte.is_ascii_graphic())
        && Url::parse(uri)
            .is_ok_and(|url| url.fragment().is_none() && url.username().is_empty() && is_safe(url))
}

fn check_redirect_uris(uris: &[String]) -> OAuthResult<()> {
    if (1..=REDIRECT_URIS).contains(&uris.len()) && uris.iter().all(|uri| is_safe_redirect(uri)) {
        return Ok(());
    }
    Err(Fault::InvalidRedirectUri.because(
        "Give 1 to 10 redirect URIs: https, loopback or an app's own scheme, with no fragment.",
    ))
}

impl Client {
    /// With its secret, which is never stored, if it has one.
    pub fn new(
        metadata: &Metadata,
        source: Source,
        now: i64,
    ) -> OAuthResult<(Self, Option<String>)> {
        // Amazon's tools want a client's id before they say what its redirect URIs are.
        if source != Source::Configured || !metadata.redirect_uris.is_empty() {
            check_redirect_uris(&metadata.redirect_uris)?;
        }
        if metadata
            .grant_types
            .as_ref()
            .is_some_and(|grants| !grants.iter().any(|grant| grant == "authorization_code"))
        {
            return Err(Fault::InvalidClientMetadata.because(
                "A client that introduces itself must use the authorization_code grant.",
            ));
        }
        let has_secret = match (metadata.token_endpoint_auth_method.as_deref(), source) {
            (Some("none"), _) | (_, Source::Document) => false,
            (None | Some("client_secret_basic" | "client_secret_post"), _) => true,
            _ => {
                return Err(Fault::InvalidClientMetadata.because(
                    "Use none, client_secret_basic or client_secret_post to authenticate.",
                ));
            }
        };
        let name = metadata
            .client_name
            .as_deref()
            .map_or(Ok("An unnamed app".into()), text::name);
        let secret = has_secret
            .then(|| keys::random::<32>().map(hex::encode))
            .transpose()?;
        let client = Self {
            id: format!("c{}", hex::encode(keys::random::<12>()?)),
            name: name.map_err(|error| Fault::InvalidClientMetadata.because(&error.message))?,
            source,
            redirect_uris: metadata.redirect_uris.clone(),
            secret_digest: secret.as_deref().map(super::digest),
            updated: now,
            is_kept: source == Source::Configured,
            is_revoked: false,
        };
        Ok((client, secret))
    }

    fn from_document(id: &str, body: &[u8], now: i64) -> OAuthResult<Self> {
        let metadata = serde_json::from_slice::<Metadata>(body)
            .ok()
            .filter(|metadata| metadata.client_id.as_deref() == Some(id));
        let metadata = metadata.ok_or_else(|| {
            Fault::InvalidClient.because(
                "The client's metadata document is not JSON that names its own URL as client_id.",
            )
        })?;
        Self::described_at(id, &metadata, now)
    }

    fn described_at(id: &str, metadata: &Metadata, now: i64) -> OAuthResult<Self> {
        Ok(Self {
            id: id.to_owned(),
            ..Self::new(metadata, Source::Document, now)?.0
        })
    }

    /// Exactly, except that an app on the person's own machine cannot know its port in advance (RFC
    /// 8252).
    pub fn may_redirect_to(&self, uri: &str) -> bool {
        let portless = |uri: &str| {
            let mut url = Url::parse(uri)
                .ok()
                .filter(|url| url.scheme() == "http" && net::is_loopback(url))?;
            url.set_port(None).ok().map(|()| url)
        };
        self.redirect_uris.iter().any(|own| {
            own == uri
                || (is_safe_redirect(uri)
                    && portless(own).is_some_and(|own| Some(own) == portless(uri)))
        })
    }

    pub fn has_secret(&self) -> bool {
        self.secret_digest.is_some()
    }

    pub fn accepts(&self, secret: Option<&str>) -> bool {
        match (&self.secret_digest, secret) {
            (Some(digest), Some(secret)) => super::same_secret(digest, &super::digest(secret)),
            (digest, secret) => digest.is_none() && secret.is_none(),
        }
    }

    /// A revoked client is stored at another version, which nothing else may overwrite.
    fn item(&self, records: &Records) -> Item {
        let expires = if self.is_kept {
            None
        } else {
            Some(self.updated + UNLINKED_SECONDS)
        };
        Item {
            version: self.is_revoked.into(),
            ..records.item_expiring(&OAUTH_CLIENT, &super::digest(&self.id), expires)
        }
    }

    async fn save(&self, guard: &Guard, condition: Condition) -> Result<()> {
        let records = records(guard);
        records.save(self.item(&records), self, condition).await?;
        Ok(())
    }

    /// For the commit that links it: it stays from now on, and must not have been revoked
    /// meanwhile.
    pub fn keep(&self, guard: &Guard, batch: &mut Batch) -> Result<()> {
        let records = records(guard);
        let kept = Self {
            is_kept: true,
            ..self.clone()
        };
        records.put(batch, kept.item(&records), &kept, Condition::Version(0))
    }

    pub async fn add(&self, guard: &Guard) -> Result<()> {
        self.save(guard, Condition::Absent).await
    }
}

async fn stored_item(guard: &Guard, id: &str) -> Result<Option<Item>> {
    let key = records(guard).key(&OAUTH_CLIENT, &super::digest(id));
    guard.store.table.one(&key).await
}

/// A client that was stored under a lost root secret counts as unknown, so that it can come again.
async fn stored(guard: &Guard, id: &str) -> Result<Option<Client>> {
    match stored_item(guard, id).await? {
        Some(item) => records(guard).open_unless_damaged(&item).await,
        None => Ok(None),
    }
}

pub async fn find(guard: &Guard, id: &str) -> Result<Option<Client>> {
    Ok(stored(guard, id).await?.filter(|client| !client.is_revoked))
}

async fn pace(guard: &Guard) -> OAuthResult<()> {
    let is_allowed = INTRODUCTIONS.take(guard, Subject::Outside("")).await?;
    if is_allowed {
        Ok(())
    } else {
        let error = Error::unavailable("Too many new clients this hour. Try again later.");
        Err(error
            .because("the hourly limit on new OAuth clients")
            .into())
    }
}

pub async fn register(guard: &Guard, metadata: &Metadata) -> OAuthResult<(Client, Option<String>)> {
    let (client, secret) = Client::new(metadata, Source::Registered, guard.now().as_second())?;
    pace(guard).await?;
    client.add(guard).await?;
    Ok((client, secret))
}

fn is_document_url(id: &str) -> bool {
    id.len() <= URI_CHARS
        && Url::parse(id).is_ok_and(|url| {
            url.scheme() == "https"
                && url.path() != "/"
                && url.fragment().is_none()
                && url.as_str() == id
        })
}

/// For a document that cannot be fetched: claude.ai, for one, answers 403 to some data centres.
fn last_known_copy(
    id: &str,
    stored: Option<&Client>,
    error: &Error,
    now: i64,
) -> OAuthResult<Client> {
    if let Some(stored) = stored {
        return Ok(stored.clone());
    }
    if let Some(metadata) = built_in_clients::metadata(id) {
        return Client::described_at(id, &metadata, now);
    }
    let why = error.message.split(". ").next().unwrap_or_default();
    Err(Fault::InvalidClient.because(&format!(
        "The app's description could not be fetched. {}. {}",
        why.trim_end_matches('.'),
        DOCUMENT.instead
    )))
}

/// For an authorization request: a known client, or one whose id is the URL of its metadata.
pub async fn introduce(guard: &Guard, id: &str) -> OAuthResult<Client> {
    let known = stored(guard, id).await?;
    let now = guard.now().as_second();
    let unknown = || {
        Fault::InvalidClient.because(
            "Steward does not know this app. Remove the connection in the app and add it again.",
        )
    };
    match &known {
        Some(client) if client.is_revoked => return Err(unknown()),
        Some(client)
            if client.source != Source::Document
                || now < client.updated + DOCUMENT_FRESH_SECONDS =>
        {
            return Ok(client.clone());
        }
        None if !is_document_url(id) => return Err(unknown()),
        // A client that a household uses is refreshed however busy the hour is.
        Some(client) if client.is_kept => {}
        _ => pace(guard).await?,
    }
    let client = match fetch::get(id, &DOCUMENT).await {
        Ok(fetched) => Client::from_document(id, &fetched.body, now)?,
        Err(error) => last_known_copy(id, known.as_ref(), &error, now)?,
    };
    let client = Client {
        is_kept: known.as_ref().is_some_and(|known| known.is_kept),
        ..client
    };
    let condition = if stored_item(guard, id).await?.is_some() {
        Condition::Version(0)
    } else {
        Condition::Absent
    };
    client.save(guard, condition).await?;
    Ok(client)
}

pub async fn list(guard: &Guard) -> Result<Vec<Client>> {
    let records = records(guard);
    let mut clients: Vec<Client> = Vec::new();
    for item in records
        .query(&Range::new(OAUTH_CLIENT.prefix, usize::MAX))
        .await?
    {
        clients.extend(records.open_unless_damaged(&item).await?);
    }
    clients.sort_by_key(|client| client.updated);
    Ok(clients)
}

/// Signs every client with the current root secret, so that the previous one can be retired.
pub async fn adopt_secret(guard: &Guard) -> Result<()> {
    for client in list(guard).await? {
        client
            .save(guard, Condition::Version(client.is_revoked.into()))
            .await?;
    }
    Ok(())
}

/// Replaces a configured client's redirect URIs. Its id, secret and links stay.
pub async fn set_redirect_uris(guard: &Guard, id: &str, uris: Vec<String>) -> Result<Client> {
    let client = find(guard, id).await?.ok_or_else(|| {
        Error::not_found(
            "There is no client with that id, or it was revoked. See `steward client list`.",
        )
    })?;
    if client.source != Source::Configured {
        return Err(Error::invalid(
            "That client chose its own redirect URIs. Add the connection again in its app, or make one with `steward client add`.",
        ));
    }
    check_redirect_uris(&uris).map_err(|error| Error::invalid(error.error_description))?;
    let edited = Client {
        redirect_uris: uris,
        updated: guard.now().as_second(),
        ..client
    };
    edited.save(guard, Condition::Version(0)).await?;
    Ok(edited)
}

/// Bars the client for good, and returns how many links to it ended, over every household.
pub async fn revoke(guard: &Guard, id: &str) -> Result<usize> {
    let client = stored(guard, id).await?.ok_or_else(|| {
        Error::not_found("There is no client with that id. See `steward client list`.")
    })?;
    let barred = Client {
        is_revoked: true,
        is_kept: true,
        ..client
    };
    barred.save(guard, Condition::Always).await?;
    let mut links = 0;
    for household in guard.households().ids(usize::MAX).await? {
        links += guard
            .credentials()
            .revoke(&crate::guard::Caller::owner(&household), |grant| {
                grant.client.as_deref() == Some(id)
            })
            .await?
            .len();
    }
    Ok(links)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_document_that_cannot_be_fetched_falls_back_to_the_stored_copy_and_then_the_built_in_one() {
        let refused = Error::outside("That site answered 403. Try again later.");
        let claude = "https://claude.ai/oauth/mcp-oauth-client-metadata";
        let other = "https://app.example/client.json";
        for id in [claude, other] {
            let document =
                format!(r#"{{"client_id":"{id}","redirect_uris":["https://app.example/new"]}}"#);
            let stored = Client::from_document(id, document.as_bytes(), 0).unwrap();
            let copy = last_known_copy(id, Some(&stored), &refused, 86_400).unwrap();
            assert_eq!(copy.redirect_uris, ["https://app.example/new"]);
            assert_eq!(copy.updated, 0, "the next visit fetches again");
        }
        let built_in = last_known_copy(claude, None, &refused, 0).unwrap();
        assert!(built_in.id == claude && !built_in.has_secret());
        assert!(built_in.may_redirect_to("https://claude.ai/api/mcp/auth_callback"));
        assert!(!built_in.may_redirect_to("https://app.example/new"));
        let error = last_known_copy(other, None, &refused, 0).unwrap_err();
        assert!(
            error
                .error_description
                .contains("403. Try again later, or add the client")
        );
    }

    #[test]
    fn a_metadata_document_must_name_itself_and_never_brings_a_secret() {
        let id = "https://app.example/client.json";
        let document = |id: &str, uri: &str| {
            format!(r#"{{"client_id":"{id}","client_name":"App","redirect_uris":["{uri}"]}}"#)
        };
        let client =
            Client::from_document(id, document(id, "http://127.0.0.1/back").as_bytes(), 0).unwrap();
        assert!(client.id == id && client.accepts(None) && !client.accepts(Some("guess")));
        assert!(
            client.may_redirect_to("http://127.0.0.1:5173/back")
                && !client.may_redirect_to("http://127.0.0.1:5173/other")
        );
        for bad in [
            document("https://other.example/c", "https://app.example/back"),
            document(id, "javascript:alert(1)"),
            document(id, "http://app.example/"),
            "<html>".into(),
        ] {
            assert!(
                Client::from_document(id, bad.as_bytes(), 0).is_err(),
                "{bad}"
            );
        }
        assert!(
            is_document_url(id)
                && ![
                    "http://app.example/c",
                    "https://app.example/",
                    "https://app.example/a/../c"
                ]
                .into_iter()
                .any(is_document_url)
        );
    }
}
