//! Sending a notice through ntfy or to a signed webhook.

use super::fetch;
use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};
use ring::hmac;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use crate::{
    net,
    values::{Error, Result, text},
};

const TIMEOUT: Duration = Duration::from_secs(5);

/// Well inside what any receiver takes.
const MESSAGE_CHARS: usize = 2_000;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoticeKind {
    Reminder,
    Approval,
    Unlocked,
    /// Steward has given up on something.
    Problem,
    Test,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Notice {
    /// The same on every try.
    pub id: String,
    pub kind: NoticeKind,
    pub title: String,
    pub message: String,
    /// Whom it is for. Empty for nobody in particular.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<String>,
}

impl Notice {
    pub fn new(id: String, kind: NoticeKind, message: &str) -> Self {
        let title = match kind {
            NoticeKind::Reminder => "Reminder",
            NoticeKind::Approval => "Waiting for approval",
            NoticeKind::Unlocked => "Opened by PIN",
            NoticeKind::Problem => "Something did not happen",
            NoticeKind::Test => "Steward",
        };
        Self {
            id,
            kind,
            title: title.into(),
            message: text::shorten(message, MESSAGE_CHARS),
            members: Vec::new(),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Ntfy {
        server: String,
        topic: String,
    },
    /// The salt makes each setting of it have a new signing secret.
    Webhook {
        url: String,
        salt: String,
    },
}

pub fn address(given: &str) -> Result<Url> {
    (Url::parse(given.trim())
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.as_str().len() < 2_000))
    .ok_or_else(|| {
        Error::invalid(format!(
            "{} is not a web address. Give one that starts with https.",
            text::quoted(given)
        ))
    })
}

pub fn secret_text(secret: &[u8]) -> String {
    format!("whsec_{}", STANDARD.encode(secret))
}

/// A post of JSON, signed as Standard Webhooks has it.
pub fn signed(
    url: &str,
    id: &str,
    body: String,
    secret: &[u8],
    now: i64,
) -> Result<reqwest::RequestBuilder> {
    let signature = hmac::sign(
        &hmac::Key::new(hmac::HMAC_SHA256, secret),
        format!("{id}.{now}.{body}").as_bytes(),
    );
    let request = net::client_for(url)?
        .post(url)
        .header("content-type", "application/json")
        .header("webhook-id", id);
    Ok(request
        .header("webhook-timestamp", now)
        .header(
            "webhook-signature",
            format!("v1,{}", STANDARD.encode(signature)),
        )
        .body(body))
}

impl Channel {
    pub fn ntfy(topic_url: &str) -> Result<Self> {
        let mut url = address(topic_url)?;
        // A protected topic takes its token as `?auth=`, which stays on the server's address.
        let query = url
            .query()
            .map(|query| format!("?{query}"))
            .unwrap_or_default();
        url.set_query(None);
        url.set_fragment(None);
        let parts = url
            .as_str()
            .trim_end_matches('/')
            .rsplit_once('/')
            .filter(|_| url.path().len() > 1);
        let (server, topic) = parts.ok_or_else(|| {
            Error::invalid("That address has no topic. Give one such as https://ntfy.sh/a-name-nobody-will-guess.")
        })?;
        Ok(Self::Ntfy {
            server: format!("{server}/{query}"),
            topic: topic.to_owned(),
        })
    }

    pub fn webhook(url: &str, salt: String) -> Result<Self> {
        Ok(Self::Webhook {
            url: address(url)?.into(),
            salt,
        })
    }

    pub fn label(&self) -> &'static str {
        match self {
            Self::Ntfy { .. } => "ntfy",
            Self::Webhook { .. } => "the webhook",
        }
    }

    /// Without its path or query, which are as good as a password.
    pub fn host(&self) -> String {
        let (Self::Ntfy { server: url, .. } | Self::Webhook { url, .. }) = self;
        let url = Url::parse(url).ok();
        url.as_ref()
            .and_then(Url::host_str)
            .unwrap_or_default()
            .to_owned()
    }

    /// For a Steward that runs on AWS.
    pub async fn check_reachable_from_afar(&self) -> Result<()> {
        let (Self::Ntfy { server: url, .. } | Self::Webhook { url, .. }) = self;
        if fetch::is_on_the_internet(&address(url)?).await {
            return Ok(());
        }
        Err(Error::invalid(
            "Steward runs on AWS, which can't reach a home network, and I can't find that address on the internet. Give a public one, such as a topic at https://ntfy.sh.",
        ))
    }

    /// People's text goes only in the JSON body, never in a header.
    pub async fn send(&self, notice: &Notice, secret: &[u8], now: i64) -> Result<()> {
        let request = match self {
            Self::Ntfy { server, topic } => {
                let body = json!({ "topic": topic, "title": notice.title, "message": text::shorten(&notice.message, 900), "sequence_id": notice.id });
                net::client_for(server)?.post(server).json(&body)
            }
            Self::Webhook { url, .. } => signed(
                url,
                &notice.id,
                serde_json::to_string(notice).map_err(Error::internal)?,
                secret,
                now,
            )?,
        };
        match request
            .timeout(TIMEOUT)
            .send()
            .await
            .map(|reply| reply.status())
        {
            Ok(status) if status.is_success() => Ok(()),
            Ok(status) => Err(Error::outside(format!(
                "The notification was refused with error {}. Check the address.",
                status.as_u16()
            ))
            .because(format_args!("the address answered {status}"))),
            Err(error) => Err(Error::outside(
                "The notification could not be sent. Check the address.",
            )
            .because(net::cause_of(error))),
        }
    }
}
