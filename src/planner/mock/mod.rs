//! The mock model: offline and deterministic. It scores a sentence's words for their intent
//! (`intents.txt`), reads out what each request needs, and works out its next call from the results so far.

mod amounts;
mod clause;
mod cooking;
mod currencies;
mod days;
mod features;
mod names;
mod readers;
mod requests;
mod sentence;
mod table;
mod things;
mod understanding;
mod when;

use async_trait::async_trait;
use serde_json::Value;

use super::conversation::{Conversation, Model, Said, ToolUse, Turn};
use crate::{
    guard::Fields,
    values::{Error, text},
};

const EXAMPLES: &str = "Try “make sure we have everything for dinner the next two nights”, “put milk and eggs on the list” or “what are we low on”";

#[cfg(test)]
mod tests;

use understanding::Context;
pub use {
    names::Names,
    understanding::{Question, Understood, understand},
};

pub struct Mock(pub Understood);

/// The results so far, handed out in the order in which a request asks for them.
struct Session<'a> {
    results: std::vec::IntoIter<&'a Fields>,
    /// Calls that have no result yet, in order. They go out together in one turn.
    calls: Vec<(&'static str, Value)>,
}

/// Why a request cannot go on for now.
enum Pause {
    ForResults,
    /// It cannot be met at all, so nothing of the sentence is proposed.
    GiveUp(String),
}

struct Seen<'a>(&'a Fields);

impl<'a> Seen<'a> {
    fn spoken(&self) -> String {
        self.0
            .get("spoken")
            .and_then(Value::as_str)
            .unwrap_or_default()
            .to_owned()
    }

    /// One text field of each item in a list.
    fn each(&self, list: &str, field: &str) -> Vec<&'a str> {
        self.0
            .get(list)
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(|item| item.get(field)?.as_str())
            .collect()
    }
}

impl<'a> Session<'a> {
    fn next(&mut self, tool: &'static str, arguments: Value) -> Result<Option<Seen<'a>>, Pause> {
        match self.results.next().map(Seen) {
            Some(seen) if seen.0.contains_key("error") => Err(Pause::GiveUp(seen.spoken())),
            Some(seen) => Ok(Some(seen)),
            None => {
                self.calls.push((tool, arguments));
                Ok(None)
            }
        }
    }

    fn read(&mut self, tool: &'static str, arguments: Value) -> Result<Seen<'a>, Pause> {
        self.next(tool, arguments)?.ok_or(Pause::ForResults)
    }

    /// Nothing depends on what a dry run returns, so the request goes on without waiting for it.
    fn propose(&mut self, tool: &'static str, arguments: Value) -> Result<(), Pause> {
        self.next(tool, arguments).map(drop)
    }
}

fn not_understood(words: &str) -> Pause {
    Pause::GiveUp(format!(
        "I don't understand {}. {EXAMPLES}.",
        text::quoted(words)
    ))
}

fn respond(session: &mut Session, understood: &Understood) -> Result<String, Pause> {
    let requests = match understood {
        Understood::Requests(requests) => requests,
        Understood::Question(question) => return Ok(question.text.clone()),
        Understood::Not(part) => return Err(not_understood(part)),
    };
    let answers = requests
        .iter()
        .map(|request| request.pursue(session))
        .collect::<Result<Vec<_>, _>>()?;
    Ok(text::squeeze(&answers.join(" ")))
}

#[async_trait]
impl Model for Mock {
    async fn turn(&self, conversation: &Conversation, _: u32) -> Turn {
        let made: Vec<_> = conversation
            .exchanges
            .iter()
            .flat_map(|exchange| &exchange.calls)
            .collect();
        let mut session = Session {
            results: made
                .iter()
                .map(|(_, result)| result)
                .collect::<Vec<_>>()
                .into_iter(),
            calls: Vec::new(),
        };
        let has_proposed = made
            .iter()
            .any(|(_, result)| result.contains_key("changes"));
        let has_withdrawn = made
            .last()
            .is_some_and(|(tool_use, _)| tool_use.name == "start_over");
        let (text, calls) = match respond(&mut session, &self.0) {
            Ok(text) => (text, session.calls),
            Err(Pause::ForResults) => (String::new(), session.calls),
            Err(Pause::GiveUp(text)) => (
                text,
                Vec::from_iter(
                    (has_proposed && !has_withdrawn).then(|| ("start_over", serde_json::json!({}))),
                ),
            ),
        };
        if calls
            .iter()
            .any(|(name, _)| conversation.tools.iter().all(|tool| tool.name != *name))
        {
            return Turn::free(Err(Error::forbidden(
                "This connection lacks the tools for that. Ask an adult in the household for wider access.",
            )));
        }
        let tool_use = |((name, input), number): ((&str, Value), usize)| ToolUse {
            id: format!("mock-{number}"),
            name: name.into(),
            input,
        };
        Turn::free(Ok(Said {
            text,
            uses: calls.into_iter().zip(made.len()..).map(tool_use).collect(),
        }))
    }
}
