//! Web Push: a message that only its browser can read (RFC 8291), from a sender that the browser's
//! push service can check (RFC 8292).

use std::time::Duration;

use p256::ecdsa::{Signature, SigningKey, signature::Signer};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;
use web_push_native::Auth;

use super::{
    fetch,
    notify::{Notice, NoticeKind},
};
use crate::{
    net,
    store::keys,
    values::{Error, Result, text},
};

const TIMEOUT: Duration = Duration::from_secs(5);
/// How long the service keeps it for a phone that is off.
const KEPT_SECONDS: i64 = 86_400;
const SIGNATURE_SECONDS: i64 = 12 * 3_600;
/// At four bytes each, this fits the 4 KB that every service takes.
const MESSAGE_CHARS: usize = 600;
const ENDPOINT_CHARS: usize = 2_000;

/// The key by which push services know a household.
pub struct PushKey(SigningKey);

impl PushKey {
    pub fn new(secret: &[u8]) -> Result<Self> {
        SigningKey::from_slice(secret)
            .map(Self)
            .map_err(Error::internal)
    }

    /// As a browser wants it when it subscribes.
    pub fn public(&self) -> String {
        keys::encode(self.0.verifying_key().to_encoded_point(false))
    }

    fn authorization(&self, endpoint: &Url, contact: &str, now: i64) -> String {
        let header = keys::encode(r#"{"typ":"JWT","alg":"ES256"}"#);
        let audience = endpoint.origin().ascii_serialization();
        let claims = json!({ "aud": audience, "exp": now + SIGNATURE_SECONDS, "sub": contact });
        let signed = format!("{header}.{}", keys::encode(claims.to_string()));
        let signature: Signature = self.0.sign(signed.as_bytes());
        format!(
            "vapid t={signed}.{}, k={}",
            keys::encode(signature.to_bytes()),
            self.public()
        )
    }
}

/// What a browser gives when a person allows notifications.
#[derive(Clone, Serialize, Deserialize)]
pub struct Subscription {
    pub endpoint: String,
    public_key: String,
    auth: String,
    /// The console's address, which the push service is given as the sender's.
    contact: String,
}

pub enum Pushed {
    Accepted,
    /// The subscription has ended for good.
    Gone,
}

fn unusable() -> Error {
    Error::invalid(
        "This browser gave an address for notifications that I can't use. Reload the page and try again.",
    )
}

impl Subscription {
    /// A push service on this machine is for whoever may also set a webhook there.
    pub fn checked(
        endpoint: &str,
        public_key: &str,
        auth: &str,
        console: &str,
        may_be_local: bool,
    ) -> Result<Self> {
        let url = Url::parse(endpoint).map_err(|_| unusable())?;
        let is_allowed = match net::is_loopback(&url) {
            true => may_be_local,
            false => url.scheme() == "https" && fetch::public_address(endpoint).is_ok(),
        };
        let subscription = Self {
            endpoint: url.into(),
            public_key: public_key.trim_end_matches('=').to_owned(),
            auth: auth.trim_end_matches('=').to_owned(),
            // Apple's service refuses a sender with no https or mail address.
            contact: if console.starts_with("https://") {
                console
            } else {
                "mailto:steward@example.org"
            }
            .to_owned(),
        };
        if !is_allowed || endpoint.len() > ENDPOINT_CHARS || subscription.keys().is_none() {
            return Err(unusable());
        }
        Ok(subscription)
    }

    fn keys(&self) -> Option<(p256::PublicKey, Auth)> {
        let public_key = p256::PublicKey::from_sec1_bytes(&keys::decode(&self.public_key)?).ok()?;
        let auth: [u8; 16] = keys::decode(&self.auth)?.try_into().ok()?;
        Some((public_key, auth.into()))
    }

    pub async fn push(&self, notice: &Notice, key: &PushKey, now: i64) -> Result<Pushed> {
        let page = match notice.kind {
            NoticeKind::Approval => "/approvals",
            _ => "/",
        };
        let message = text::shorten(&notice.message, MESSAGE_CHARS);
        let plain =
            json!({ "id": notice.id, "title": notice.title, "message": message, "page": page });
        let (public_key, auth) = self.keys().ok_or_else(unusable)?;
        let body = web_push_native::encrypt(plain.to_string().into_bytes(), &public_key, &auth);
        let endpoint = Url::parse(&self.endpoint).map_err(|_| unusable())?;
        let client = match net::is_loopback(&endpoint) {
            true => net::client_for(&self.endpoint)?,
            false => fetch::public_client()?,
        };
        let request = client
            .post(endpoint.clone())
            .header(
                "authorization",
                key.authorization(&endpoint, &self.contact, now),
            )
            .header("content-encoding", "aes128gcm")
            .header("content-type", "application/octet-stream")
            .header("ttl", KEPT_SECONDS)
            // Anything less waits until a sleeping phone next wakes.
            .header("urgency", "high")
            .body(body.map_err(Error::internal)?)
            .timeout(TIMEOUT);
        let reply = request.send().await.map_err(|error| {
            Error::outside("I couldn't reach its push service. I will try again.")
                .because(net::cause_of(error))
        })?;
        match reply.status().as_u16() {
            200..300 => Ok(Pushed::Accepted),
            404 | 410 => Ok(Pushed::Gone),
            status => Err(Error::outside(format!(
                "Its push service answered with error {status}. If that goes on, turn notifications off and on again there."
            ))),
        }
    }
}
