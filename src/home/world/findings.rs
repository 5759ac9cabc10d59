//! What planning can ask of the outside world, and what comes back. `outside/services` does the
//! asking.

use std::collections::BTreeMap;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    plan::entry,
    values::{Code, Error, Result, hash},
};

pub const FIXTURE: &str = "demo fixture, not live data";

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Medium {
    #[default]
    Movie,
    Music,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Question {
    /// Of places with one name, that in the household's time zone is meant.
    Weather {
        place: String,
        zone: String,
    },
    Headlines(Option<String>),
    Fact(String),
    Rates(String),
    Titles(Medium, String),
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Day {
    #[schemars(with = "String")]
    pub date: Date,
    pub high_c: Option<f64>,
    pub low_c: Option<f64>,
    pub rain_percent: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Weather {
    pub place: String,
    pub temperature_c: f64,
    pub sky: String,
    /// Rain, snow or a storm, now.
    pub is_wet: bool,
    /// From today, at that place.
    pub days: Vec<Day>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Headline {
    pub title: String,
    pub url: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Fact {
    pub title: String,
    pub extract: String,
    pub url: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Title {
    pub title: String,
    pub by: Option<String>,
    /// Null if it is unrated.
    pub rating: Option<String>,
    pub url: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Finding {
    Weather(Weather),
    Headlines(Vec<Headline>),
    Fact(Fact),
    Rates(BTreeMap<String, f64>),
    Titles(Vec<Title>),
}

/// A failure is kept like any answer, so that a commit skips the step that its preview skipped.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Observed {
    pub finding: Result<Finding, (Code, String)>,
    pub is_fixture: bool,
}

/// By [`Question::key`].
pub type Findings = BTreeMap<String, Observed>;

/// A finding of a known kind, and who is to be credited for it.
pub struct Sourced<T> {
    pub value: T,
    pub source: &'static str,
}

impl<T> Sourced<T> {
    /// The sentence, saying so if it is about made-up data.
    pub fn labelled(&self, sentence: String) -> String {
        if self.source == FIXTURE {
            format!("From demo data: {sentence}")
        } else {
            sentence
        }
    }
}

impl Question {
    pub fn key(&self) -> String {
        hash::fingerprint(entry::view_of(self).to_string().to_lowercase().as_bytes())
    }

    pub fn service(&self) -> &'static str {
        match self {
            Self::Weather { .. } => "Open-Meteo",
            Self::Headlines(_) => "Hacker News",
            Self::Fact(_) => "Wikipedia",
            Self::Rates(_) => "Exchange Rate API",
            Self::Titles(..) => "The iTunes Store",
        }
    }

    fn credit(&self) -> &'static str {
        match self {
            Self::Weather { .. } => {
                "Weather data by Open-Meteo.com, CC BY 4.0: https://open-meteo.com"
            }
            Self::Headlines(_) => "Hacker News, through Algolia: https://hn.algolia.com",
            Self::Fact(_) => "Wikipedia, CC BY-SA 4.0",
            Self::Rates(_) => "Rates By Exchange Rate API: https://www.exchangerate-api.com",
            Self::Titles(..) => "iTunes Search API",
        }
    }
}

impl Observed {
    pub fn read<T>(
        &self,
        question: &Question,
        of_kind: impl Fn(Finding) -> Option<T>,
    ) -> Result<Sourced<T>> {
        let finding = self
            .finding
            .clone()
            .map_err(|(code, message)| Error::new(code, message))?;
        let value = of_kind(finding)
            .ok_or_else(|| Error::internal("a question had an answer of another kind"))?;
        Ok(Sourced {
            value,
            source: if self.is_fixture {
                FIXTURE
            } else {
                question.credit()
            },
        })
    }
}
