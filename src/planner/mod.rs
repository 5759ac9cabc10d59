//! The planner: one tool-use loop over a model. It reaches the household only as an MCP client with
//! a token that cannot commit, and all that it hands back is a list of calls for its caller to plan
//! afresh.

#[cfg(feature = "aws")]
mod bedrock;
#[cfg_attr(
    not(feature = "aws"),
    expect(dead_code, reason = "only a real model reads all of a conversation")
)]
mod conversation;
#[cfg(feature = "aws")]
pub mod invoke;
mod mock;
mod run;

use serde::{Deserialize, Serialize};

use crate::{
    guard::Command,
    net,
    values::{Code, Error, Result},
};

pub use mock::{Names, Question};
#[cfg(any(test, fuzzing))]
pub use mock::{Understood, understand};
pub use run::run;

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Mode {
    Off,
    Mock,
    Bedrock,
}

impl Mode {
    pub fn from_environment() -> Result<Self> {
        let named = |word: String| {
            word.trim()
                .parse()
                .map_err(|_| Error::invalid("STEWARD_PLANNER must be off, mock or bedrock."))
        };
        net::setting("STEWARD_PLANNER").map_or(Ok(Self::Off), named)
    }
}

pub fn off() -> Error {
    Error::unavailable("The planner is turned off. Set its mode to mock or bedrock to use it.")
        .because("the planner is off")
}

/// Every bound on a run. Each is read from `STEWARD_PLANNER_` and its name in capitals.
#[derive(Clone, Debug)]
pub struct Bounds {
    pub turns: u32,
    pub tool_calls: u32,
    /// Summed over the turns, each of which sends the tools and the whole conversation again.
    pub input_tokens: u32,
    pub output_tokens: u32,
    /// Inside the 59 seconds that the function which waits for it has.
    pub seconds: u32,
    /// A longer tool result is cut down before the model sees it.
    pub result_bytes: u32,
    pub runs_a_day: u32,
}

impl Bounds {
    pub fn from_environment() -> Result<Self> {
        let bound = |name: &str, usual: u32| match net::setting(&format!("STEWARD_PLANNER_{name}"))
        {
            None => Ok(usual),
            Some(given) => given.trim().parse().map_err(|_| {
                Error::invalid(format!("STEWARD_PLANNER_{name} must be a whole number."))
            }),
        };
        Ok(Self {
            turns: bound("TURNS", 8)?,
            tool_calls: bound("TOOL_CALLS", 24)?,
            input_tokens: bound("INPUT_TOKENS", 120_000)?,
            output_tokens: bound("OUTPUT_TOKENS", 4_000)?,
            seconds: bound("SECONDS", 52)?,
            result_bytes: bound("RESULT_BYTES", 12_000)?,
            runs_a_day: bound("RUNS_A_DAY", 50)?,
        })
    }
}

/// The planner function's event.
#[derive(Serialize, Deserialize)]
pub struct Task {
    pub sentence: String,
    /// The household's date, which a model cannot know.
    pub today: jiff::civil::Date,
    #[serde(default)]
    pub time: jiff::civil::Time,
    /// For the mock, which has no other way to know a name when it hears one.
    #[serde(default)]
    pub names: Names,
    /// What the mock asked last, which this sentence may answer.
    #[serde(default)]
    pub asked: Option<Question>,
    pub endpoint: String,
    /// Of scope `preview`, and good for minutes.
    pub token: String,
    #[serde(default)]
    pub keeps_results: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Traced {
    pub tool: String,
    pub arguments: serde_json::Value,
    pub error: Option<Code>,
    /// The server's own sentence about the call.
    pub spoken: String,
    /// As the model saw it, if the task asked for that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<crate::guard::Fields>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub turns: u32,
    pub input_tokens: u32,
    pub output_tokens: u32,
    pub request_ids: Vec<String>,
}

/// The planner function's result. A run that failed proposes nothing, and still reports what it
/// used.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub mode: Mode,
    pub trace: Vec<Traced>,
    pub usage: Usage,
    pub proposed: Vec<Command>,
    pub model_text: String,
    pub failure: Option<(Code, String)>,
    /// Of the failure, for the log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<Question>,
}
