//! Hacker News, Wikipedia and exchange rates.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::{Failure, MINUTE, Service, cleaned, link};
use crate::{
    home::world::findings::{Fact, Finding, Headline},
    values::{Error, speech, text},
};

const HEADLINES: usize = 10;

#[derive(Deserialize)]
struct Stories {
    hits: Vec<Story>,
}

#[derive(Deserialize)]
struct Story {
    title: Option<String>,
    url: Option<String>,
}

pub(super) async fn headlines(service: &Service, topic: Option<&str>) -> Result<Finding, Failure> {
    let count = HEADLINES.to_string();
    let tags = if topic.is_some() {
        "story"
    } else {
        "front_page"
    };
    let query = [
        ("query", topic.unwrap_or_default()),
        ("tags", tags),
        ("hitsPerPage", &count),
    ];
    // By relevance alone, the best story on a topic may be ten years old.
    let order = if topic.is_some() {
        "search_by_date"
    } else {
        "search"
    };
    let stories: Stories = service
        .get_some("hn.algolia.com", &["api", "v1", order], &query)
        .await?;
    let headline = |story: Story| {
        Some(Headline {
            title: cleaned(story.title, 140)?,
            url: link(story.url),
        })
    };
    Ok(Finding::Headlines(
        stories
            .hits
            .into_iter()
            .filter_map(headline)
            .take(HEADLINES)
            .collect(),
    ))
}

pub(super) async fn fact(service: &Service, subject: &str) -> Result<Finding, Failure> {
    // Titles are exact but for their first letter, and people do not speak capitals.
    let titled: Vec<String> = subject
        .trim_start_matches("the ")
        .split(' ')
        .map(speech::capitalized)
        .collect();
    let mut spellings = vec![
        speech::capitalized(subject).replace(' ', "_"),
        titled.join("_"),
    ];
    spellings.dedup();
    for title in spellings
        .iter()
        .filter(|title| !title.trim_matches('.').is_empty())
    {
        let path = ["api", "rest_v1", "page", "summary", title];
        let Some(page) = service.get::<Value>("en.wikipedia.org", &path, &[]).await? else {
            continue;
        };
        let part = |pointer| {
            page.pointer(pointer)
                .and_then(Value::as_str)
                .map(str::to_owned)
        };
        return match (
            part("/type").as_deref(),
            cleaned(part("/titles/normalized"), 140).zip(cleaned(part("/extract"), 1_500)),
        ) {
            (Some("standard"), Some((title, extract))) => Ok(Finding::Fact(Fact {
                title,
                extract,
                url: link(part("/content_urls/desktop/page")),
            })),
            (Some("disambiguation"), _) => Err(Error::ambiguous(
                format!(
                    "{} can mean several things. Be more exact.",
                    text::quoted(subject)
                ),
                Vec::new(),
            )
            .into()),
            _ => Err(service.malformed().into()),
        };
    }
    Err(Error::not_found(format!(
        "Wikipedia has no page called {}. Give just the subject's name.",
        text::quoted(subject)
    ))
    .into())
}

#[derive(Deserialize)]
struct Rates {
    result: String,
    base_code: Option<String>,
    #[serde(default)]
    rates: BTreeMap<String, f64>,
}

pub(super) async fn rates(service: &Service, base: &str) -> Result<Finding, Failure> {
    // Its ban for asking too often lasts twenty minutes, and it does not say so.
    let longer = |Failure(error, seconds)| {
        Failure(
            error,
            if seconds > 0 {
                seconds.max(20 * MINUTE)
            } else {
                0
            },
        )
    };
    let mut found: Rates = service
        .get_some("open.er-api.com", &["v6", "latest", base], &[])
        .await
        .map_err(longer)?;
    if found.result != "success" || found.base_code.as_deref() != Some(base) {
        return Err(Error::outside(format!(
            "{} has no rates for {base}. Try another currency.",
            service.0
        ))
        .into());
    }
    found
        .rates
        .retain(|code, rate| code.len() == 3 && *rate > 0.0);
    Ok(Finding::Rates(found.rates))
}
