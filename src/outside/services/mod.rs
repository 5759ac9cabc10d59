//! The keyless services behind `look_up` and `media_search`. Whatever they send is data: it is cut
//! to size and cleaned.

mod fixtures;
mod places;
mod reference;
mod titles;
mod weather;

use std::time::Duration;

use reqwest::{StatusCode, header};
use serde::de::DeserializeOwned;
use url::Url;

use super::fetch;
use crate::{
    home::world::findings::{Finding, Observed, Question},
    net,
    values::{Error, Result, text},
};

/// For a whole question, which may take two requests.
const TIME: Duration = Duration::from_secs(4);
const REPLY_BYTES: usize = 1 << 20;
const REDIRECTS: usize = 3;
const MINUTE: i64 = 60;
/// One server that stands in for all of them, and for Instacart.
const STAND_IN: &str = "STEWARD_SERVICES_URL";

pub fn origin(host: &str) -> String {
    net::setting(STAND_IN).map_or_else(
        || format!("https://{host}"),
        |origin| origin.trim_end_matches('/').to_owned(),
    )
}

/// Why there is no finding, and for how many seconds the service should not be asked the same
/// again.
struct Failure(Error, i64);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error, 0)
    }
}

struct Service(&'static str);

impl Service {
    fn trouble(&self, what: &str) -> Error {
        Error::outside(format!("{} {what}. Try again later.", self.0))
    }

    fn malformed(&self) -> Error {
        self.trouble("sent an answer that I can't read")
    }

    /// `None` for 404.
    async fn get<T: DeserializeOwned>(
        &self,
        host: &str,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<Option<T>, Failure> {
        let mut url = Url::parse(&origin(host)).map_err(Error::internal)?;
        url.path_segments_mut()
            .map_err(|()| Error::internal("a service's address has no path"))?
            .pop_if_empty()
            .extend(path);
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        let client = net::client_for(url.as_str())?;
        let unreachable = |_| self.trouble("can't be reached");
        // Wikipedia allows far more to a client that says how to reach whoever runs it.
        let contact =
            net::setting("STEWARD_CONTACT").unwrap_or_else(|| "a household's own server".into());
        let agent = format!("steward/{} ({contact})", env!("CARGO_PKG_VERSION"));
        for _ in 0..=REDIRECTS {
            let reply = client
                .get(url.clone())
                .header(header::USER_AGENT, &agent)
                .send()
                .await
                .map_err(unreachable)?;
            let header = |name| {
                reply
                    .headers()
                    .get(name)
                    .and_then(|value| value.to_str().ok())
                    .unwrap_or_default()
            };
            match reply.status() {
                StatusCode::NOT_FOUND => return Ok(None),
                StatusCode::TOO_MANY_REQUESTS | StatusCode::FORBIDDEN => {
                    let seconds = header(header::RETRY_AFTER)
                        .parse()
                        .unwrap_or(MINUTE)
                        .clamp(1, 60 * MINUTE);
                    return Err(Failure(self.trouble("has had too many requests"), seconds));
                }
                status if status.is_redirection() => {
                    let next = url
                        .join(header(header::LOCATION))
                        .ok()
                        .filter(|next| next.origin() == url.origin());
                    url = next.ok_or_else(|| self.malformed())?;
                }
                status if !status.is_success() => {
                    return Err(self
                        .trouble(&format!("answered with error {}", status.as_u16()))
                        .into());
                }
                _ => {
                    let body = fetch::body(reply, REPLY_BYTES).await.map_err(unreachable)?;
                    let body = body.ok_or_else(|| self.trouble("sent too large an answer"))?;
                    return Ok(Some(
                        serde_json::from_slice(&body).map_err(|_| self.malformed())?,
                    ));
                }
            }
        }
        Err(self.malformed().into())
    }

    async fn get_some<T: DeserializeOwned>(
        &self,
        host: &str,
        path: &[&str],
        query: &[(&str, &str)],
    ) -> Result<T, Failure> {
        self.get(host, path, query)
            .await?
            .ok_or_else(|| self.trouble("answered with error 404").into())
    }
}

/// Without the marks in which Steward's own sentences set it off.
fn cleaned(raw: Option<String>, most_chars: usize) -> Option<String> {
    let plain = text::squeeze(&raw?)
        .replace(text::is_refused, "")
        .replace(['“', '”'], "\"");
    Some(text::shorten(&plain, most_chars)).filter(|plain| !plain.is_empty())
}

pub fn link(raw: Option<String>) -> Option<String> {
    let url = Url::parse(&raw?)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && url.as_str().len() < 2_000)?;
    Some(url.into())
}

async fn find(question: &Question) -> Result<(Finding, i64), Failure> {
    let service = Service(question.service());
    Ok(match question {
        Question::Weather { place, zone } => {
            (weather::at(&service, place, zone).await?, 15 * MINUTE)
        }
        Question::Headlines(topic) => (
            reference::headlines(&service, topic.as_deref()).await?,
            10 * MINUTE,
        ),
        Question::Fact(subject) => (reference::fact(&service, subject).await?, 1_440 * MINUTE),
        Question::Rates(base) => (reference::rates(&service, base).await?, 60 * MINUTE),
        Question::Titles(medium, term) => {
            (titles::search(&service, *medium, term).await?, 360 * MINUTE)
        }
    })
}

/// The answer, and for how many seconds it may be given again. Only the demo household, offline,
/// gets fixtures.
pub async fn ask(question: &Question, is_demo: bool, today: jiff::civil::Date) -> (Observed, i64) {
    let is_fixture = is_demo && net::is_offline() && net::setting(STAND_IN).is_none();
    let found = if is_fixture {
        fixtures::find(question, today)
            .map(|finding| (finding, 0))
            .map_err(Failure::from)
    } else {
        let too_slow = |_| {
            Err(Service(question.service())
                .trouble("took too long to answer")
                .into())
        };
        tokio::time::timeout(TIME, find(question))
            .await
            .unwrap_or_else(too_slow)
    };
    match found {
        Ok((finding, seconds)) => (
            Observed {
                finding: Ok(finding),
                is_fixture,
            },
            seconds,
        ),
        Err(Failure(error, seconds)) => (
            Observed {
                finding: Err((error.code, error.message)),
                is_fixture,
            },
            seconds,
        ),
    }
}
