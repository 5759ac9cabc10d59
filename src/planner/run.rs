//! The loop.

use std::time::Duration;

use rmcp::model::Tool;
use serde_json::{Value, json};

use super::{
    Bounds, Mode, Report, Task, Traced, Usage,
    conversation::{Conversation, Exchange, Model, ToolSpec, ToolUse},
    mock::{self, Mock, Understood},
};
use crate::{
    guard::{Command, Fields},
    mcp::client::Client,
    tools::{Reply, fields_of},
    values::{Error, Result, text},
};

/// The loop's own tool, which the server does not have.
const START_OVER: &str = "start_over";
/// The loop sets `dry_run` itself, and a model has no business with the others.
const WITHHELD_ARGUMENTS: [&str; 4] = ["dry_run", "expected_token", "request_id", "member"];

struct Run<'a> {
    client: Client,
    tools: Vec<Tool>,
    bounds: &'a Bounds,
    report: &'a mut Report,
}

/// Never fails: a failure is in the report, beside what the run used.
pub async fn run(mode: Mode, bounds: &Bounds, task: &Task) -> Report {
    let mut report = Report {
        mode,
        trace: Vec::new(),
        usage: Usage::default(),
        proposed: Vec::new(),
        model_text: String::new(),
        failure: None,
        cause: None,
        question: None,
    };
    let work = async {
        let model: Box<dyn Model> = match mode {
            Mode::Off => return Err(super::off()),
            Mode::Mock => {
                let now = task.today.to_datetime(task.time);
                let understood =
                    mock::understand(&task.sentence, now, &task.names, task.asked.as_ref());
                if let Understood::Question(question) = &understood {
                    report.question = Some(question.clone());
                }
                Box::new(Mock(understood))
            }
            #[cfg(feature = "aws")]
            Mode::Bedrock => Box::new(super::bedrock::Bedrock::new().await?),
            #[cfg(not(feature = "aws"))]
            Mode::Bedrock => return Err(crate::net::built_without_aws()),
        };
        let client = Client::connect(&task.endpoint, &task.token).await?;
        Run {
            tools: client.tools().await?,
            client,
            bounds,
            report: &mut report,
        }
        .converse(&*model, task)
        .await
    };
    let finished = tokio::time::timeout(Duration::from_secs(bounds.seconds.into()), work).await;
    if let Err(error) = finished.unwrap_or_else(|_| Err(past(bounds.seconds, "seconds"))) {
        if error.is_server_error() {
            crate::logs::failure("planner run failed", &error);
        }
        report.proposed.clear();
        report.failure = Some((error.code, error.message));
        report.cause = error.cause;
    }
    report
}

fn past(bound: u32, what: &str) -> Error {
    Error::limit(format!(
        "The planner stopped at its limit of {bound} {what}. Try a simpler request."
    ))
}

fn writes(tool: &Tool) -> bool {
    tool.annotations
        .as_ref()
        .and_then(|hints| hints.read_only_hint)
        != Some(true)
}

/// Nova accepts only `type`, `properties` and `required` at the top of a schema.
fn spec(tool: &Tool) -> ToolSpec {
    let mut properties = fields_of(tool.input_schema.get("properties"));
    properties.retain(|name, _| !WITHHELD_ARGUMENTS.contains(&name.as_str()));
    let mut schema = fields_of(json!({ "type": "object", "properties": properties }));
    schema.extend(
        tool.input_schema
            .get("required")
            .map(|required| ("required".to_owned(), required.clone())),
    );
    ToolSpec {
        name: tool.name.to_string(),
        description: tool.description.as_deref().unwrap_or_default().to_owned(),
        schema,
    }
}

/// Halves the longest field until the result fits, and says that it did.
fn fitted(mut result: Fields, most_bytes: usize) -> Fields {
    let size = |value: &Value| value.to_string().len();
    while result.values().map(size).sum::<usize>() > most_bytes {
        let Some(longest) = result
            .iter()
            .filter(|(name, _)| *name != "cutShort")
            .max_by_key(|(_, value)| size(value))
            .map(|(name, _)| name.clone())
        else {
            break;
        };
        match result.get_mut(&longest) {
            Some(Value::Array(items)) if items.len() > 1 => items.truncate(items.len() / 2),
            Some(Value::Object(fields)) if fields.len() > 2 => {
                *fields = fitted(std::mem::take(fields), most_bytes / 2);
                if size(&fields.clone().into()) > most_bytes * 3 / 4 {
                    result.remove(&longest);
                }
            }
            _ => drop(result.remove(&longest)),
        }
        result.insert("cutShort".into(), true.into());
    }
    result
}

impl Run<'_> {
    async fn converse(&mut self, model: &dyn Model, task: &Task) -> Result<()> {
        let start_over = ToolSpec {
            name: START_OVER.into(),
            description: "Use to drop every change that you have proposed so far.".into(),
            schema: fields_of(json!({ "type": "object", "properties": {} })),
        };
        let mut conversation = Conversation {
            system: format!(
                "{}Today is {}.",
                include_str!("system.txt"),
                task.today.strftime("%A, %Y-%m-%d")
            ),

            sentence: task.sentence.clone(),
            tools: self.tools.iter().map(spec).chain([start_over]).collect(),
            exchanges: Vec::new(),
        };
        let mut last_input_tokens = 0;
        for _ in 0..self.bounds.turns {
            let usage = &mut self.report.usage;
            // A turn's input is never smaller than the last one's, so a turn that would pass the
            // bound is not paid for.
            if usage.input_tokens.saturating_add(last_input_tokens) > self.bounds.input_tokens {
                return Err(past(self.bounds.input_tokens, "input tokens"));
            } else if usage.output_tokens >= self.bounds.output_tokens {
                return Err(past(self.bounds.output_tokens, "output tokens"));
            }
            let turn = model
                .turn(
                    &conversation,
                    self.bounds.output_tokens - usage.output_tokens,
                )
                .await;
            last_input_tokens = turn.input_tokens;
            usage.turns += 1;
            usage.input_tokens = usage.input_tokens.saturating_add(turn.input_tokens);
            usage.output_tokens = usage.output_tokens.saturating_add(turn.output_tokens);
            usage.request_ids.extend(turn.request_id);
            let said = turn.said?;
            if said.uses.is_empty() {
                self.report.model_text = text::shorten(
                    &text::squeeze(&said.text).replace(text::is_refused, ""),
                    1_000,
                );
                return Ok(());
            } else if self.report.trace.len() + said.uses.len() > self.bounds.tool_calls as usize {
                return Err(past(self.bounds.tool_calls, "tool calls"));
            }
            let mut calls = Vec::new();
            for tool_use in said.uses {
                let reply = self.call(&tool_use).await?;
                let error = reply.error.as_ref().map(|error| error.code);
                let spoken = reply.spoken().to_owned();
                let tool = text::shorten(&tool_use.name.replace(text::is_refused, ""), 64);
                let seen = fitted(reply.fields, self.bounds.result_bytes as usize);
                let result = task.keeps_results.then(|| seen.clone());
                self.report.trace.push(Traced {
                    tool,
                    arguments: tool_use.input.clone(),
                    error,
                    spoken,
                    result,
                });
                calls.push((tool_use, seen));
            }
            conversation.exchanges.push(Exchange {
                text: said.text,
                calls,
            });
        }
        Err(past(self.bounds.turns, "model turns"))
    }

    /// A mistake of the model's goes back to it as a result, so that it can do better.
    async fn call(&mut self, tool_use: &ToolUse) -> Result<Reply> {
        if tool_use.name == START_OVER {
            self.report.proposed.clear();
            return Ok(Reply::new(
                "The proposal is empty again.".into(),
                Fields::new(),
            ));
        }
        let Some(tool) = self.tools.iter().find(|tool| tool.name == tool_use.name) else {
            return Ok(
                Error::not_found("The planner has no such tool. Use one of those listed.").into(),
            );
        };
        let Some(mut arguments) = tool_use.input.as_object().cloned() else {
            return Ok(
                Error::invalid("A tool's arguments must be an object. Call it again.").into(),
            );
        };
        if !writes(tool) {
            return self.client.call(&tool.name, arguments).await;
        }
        arguments.retain(|name, _| !WITHHELD_ARGUMENTS.contains(&name.as_str()));
        let command = Command {
            tool: tool.name.to_string(),
            arguments: arguments.clone(),
        };
        arguments.insert("dry_run".into(), true.into());
        let reply = self.client.call(&tool.name, arguments).await?;
        // A model that repeats a call has lost track, and does not mean it twice.
        if reply.error.is_none() && !self.report.proposed.contains(&command) {
            self.report.proposed.push(command);
        }
        Ok(reply)
    }
}
