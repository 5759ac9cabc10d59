//! The mock model: offline and deterministic. It works out its next call from the sentence and the results so far.

mod numbers;
mod requests;
mod wordings;

use async_trait::async_trait;
use serde_json::Value;

use super::conversation::{Conversation, Model, Said, ToolUse, Turn};
use crate::{guard::Fields, home::text};

const EXAMPLES: &str =
    "Try “make sure we have everything for dinner the next two nights”, “put milk and eggs on the list” or “what are we low on?”";

pub struct Mock;

/// The results so far, handed out in the order in which a request asks for them.
struct Session<'a> {
    results: std::vec::IntoIter<&'a Fields>,
}

/// Why a request cannot go on for now.
enum Pause {
    Call(&'static str, Value),
    /// It cannot be met at all, so nothing of the sentence is proposed.
    GiveUp(String),
}

struct Seen<'a>(&'a Fields);

impl<'a> Seen<'a> {
    fn spoken(&self) -> String {
        self.0.get("spoken").and_then(Value::as_str).unwrap_or_default().to_owned()
    }

    /// One text field of each item in a list.
    fn each(&self, list: &str, field: &str) -> Vec<&'a str> {
        self.0.get(list).and_then(Value::as_array).into_iter().flatten().filter_map(|item| item.get(field)?.as_str()).collect()
    }
}

impl<'a> Session<'a> {
    fn call(&mut self, tool: &'static str, arguments: Value) -> Result<Seen<'a>, Pause> {
        let seen = Seen(self.results.next().ok_or(Pause::Call(tool, arguments))?);
        if seen.0.contains_key("error") { Err(Pause::GiveUp(seen.spoken())) } else { Ok(seen) }
    }
}

fn respond(session: &mut Session, sentence: &str) -> Result<String, Pause> {
    let requests = wordings::understand(sentence)
        .map_err(|part| Pause::GiveUp(format!("I don't understand {}. {EXAMPLES}.", text::quoted(&part))))?;
    let answers = requests.iter().map(|request| request.pursue(session)).collect::<Result<Vec<_>, _>>()?;
    Ok(text::squeeze(&answers.join(" ")))
}

#[async_trait]
impl Model for Mock {
    async fn turn(&self, conversation: &Conversation, _: u32) -> Turn {
        let calls: Vec<_> = conversation.exchanges.iter().flat_map(|exchange| &exchange.calls).collect();
        let mut session = Session { results: calls.iter().map(|(_, result)| result).collect::<Vec<_>>().into_iter() };
        let has_proposed = calls.iter().any(|(_, result)| result.contains_key("changes"));
        let has_withdrawn = calls.last().is_some_and(|(tool_use, _)| tool_use.name == "start_over");
        let using = |name: &str, input| Said {
            text: String::new(),
            uses: vec![ToolUse { id: format!("mock-{}", calls.len()), name: name.into(), input }],
        };
        Turn::free(Ok(match respond(&mut session, &conversation.sentence) {
            Err(Pause::Call(tool, arguments)) => using(tool, arguments),
            Err(Pause::GiveUp(_)) if has_proposed && !has_withdrawn => using("start_over", serde_json::json!({})),
            Ok(text) | Err(Pause::GiveUp(text)) => Said { text, uses: Vec::new() },
        }))
    }
}
