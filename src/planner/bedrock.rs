//! The model on Amazon Bedrock, through Converse.

use std::time::Duration;

use async_trait::async_trait;
use aws_config::retry::RetryConfig;
use aws_sdk_bedrockruntime::{
    Client,
    config::StalledStreamProtectionConfig,
    error::{BuildError, ProvideErrorMetadata, SdkError},
    operation::{
        RequestId,
        converse::{ConverseError, ConverseOutput},
    },
    types::{
        ContentBlock, ConversationRole, InferenceConfiguration, Message, StopReason,
        SystemContentBlock, Tool, ToolConfiguration, ToolInputSchema, ToolResultBlock,
        ToolResultContentBlock, ToolResultStatus, ToolSpecification, ToolUseBlock,
    },
};
use aws_smithy_types::{Document, Number};
use serde_json::Value;

use super::conversation::{Conversation, Model, Said, ToolUse, Turn};
use crate::{
    net,
    values::{Error, Result, text},
};

const DEFAULT_MODEL: &str = "auto.amazon.nova-2-lite-v1:0";
const ATTEMPTS: u32 = 3;
const FIRST_BACKOFF_MS: u64 = 300;

pub struct Bedrock {
    client: Client,
    model: String,
}

/// An inference profile works only from the regions of its geography. `auto.` stands for the right one.
fn profile_for(model: &str, region: &str) -> String {
    let geography = match region.split('-').next() {
        Some("us") => "us",
        // London and Zurich are outside the EU.
        Some("eu") if !matches!(region, "eu-west-2" | "eu-central-2") => "eu",
        _ => "global",
    };
    model
        .strip_prefix("auto.")
        .map_or(model.to_owned(), |rest| format!("{geography}.{rest}"))
}

fn document(value: &Value) -> Document {
    match value {
        Value::Null => Document::Null,
        Value::Bool(flag) => Document::Bool(*flag),
        Value::Number(number) => Document::Number(number.as_u64().map_or_else(
            || Number::Float(number.as_f64().unwrap_or_default()),
            Number::PosInt,
        )),
        Value::String(text) => Document::String(text.clone()),
        Value::Array(items) => Document::Array(items.iter().map(document).collect()),
        Value::Object(fields) => Document::Object(
            fields
                .iter()
                .map(|(name, value)| (name.clone(), document(value)))
                .collect(),
        ),
    }
}

fn json(document: &Document) -> Value {
    match document {
        Document::Null => Value::Null,
        Document::Bool(flag) => (*flag).into(),
        Document::Number(Number::PosInt(number)) => (*number).into(),
        Document::Number(number) => number.to_f64_lossy().into(),
        Document::String(text) => text.as_str().into(),
        Document::Array(items) => items.iter().map(json).collect(),
        Document::Object(fields) => Value::Object(
            fields
                .iter()
                .map(|(name, value)| (name.clone(), json(value)))
                .collect(),
        ),
    }
}

fn messages(conversation: &Conversation, is_nova: bool) -> Result<Vec<Message>, BuildError> {
    let message = |role, content| {
        Message::builder()
            .role(role)
            .set_content(Some(content))
            .build()
    };
    let mut messages = vec![message(
        ConversationRole::User,
        vec![ContentBlock::Text(conversation.sentence.clone())],
    )?];
    for exchange in &conversation.exchanges {
        // Converse refuses a blank text block.
        let mut uses = Vec::from_iter(
            (!exchange.text.is_empty()).then(|| ContentBlock::Text(exchange.text.clone())),
        );
        let mut results = Vec::new();
        for (tool_use, result) in &exchange.calls {
            let input = document(
                Some(&tool_use.input)
                    .filter(|input| input.is_object())
                    .unwrap_or(&serde_json::json!({})),
            );
            uses.push(ContentBlock::ToolUse(
                ToolUseBlock::builder()
                    .tool_use_id(&tool_use.id)
                    .name(&tool_use.name)
                    .input(input)
                    .build()?,
            ));
            let status = if result.contains_key("error") {
                ToolResultStatus::Error
            } else {
                ToolResultStatus::Success
            };
            let content = ToolResultContentBlock::Json(document(&result.clone().into()));
            results.push(ContentBlock::ToolResult(
                ToolResultBlock::builder()
                    .tool_use_id(&tool_use.id)
                    .content(content)
                    .set_status(is_nova.then_some(status))
                    .build()?,
            ));
        }
        messages.extend([
            message(ConversationRole::Assistant, uses)?,
            message(ConversationRole::User, results)?,
        ]);
    }
    Ok(messages)
}

fn tools(conversation: &Conversation) -> Result<ToolConfiguration, BuildError> {
    let specifications = conversation.tools.iter().map(|tool| {
        let schema = ToolInputSchema::Json(document(&tool.schema.clone().into()));
        ToolSpecification::builder()
            .name(&tool.name)
            .description(&tool.description)
            .input_schema(schema)
            .build()
            .map(Tool::ToolSpec)
    });
    ToolConfiguration::builder()
        .set_tools(Some(specifications.collect::<Result<_, _>>()?))
        .build()
}

fn without_thinking(text: &str) -> String {
    let mut parts = text.split("<thinking>");
    let before = parts.next().unwrap_or_default().to_owned();
    parts
        .filter_map(|part| part.split_once("</thinking>"))
        .fold(before, |kept, (_, after)| kept + after)
        .trim()
        .to_owned()
}

fn said(output: &ConverseOutput) -> Result<Said> {
    let blocks = output
        .output()
        .and_then(|output| output.as_message().ok())
        .map_or(&[][..], Message::content);
    let text = without_thinking(
        &blocks
            .iter()
            .filter_map(|block| block.as_text().ok())
            .cloned()
            .collect::<Vec<_>>()
            .join(" "),
    );
    let tool_use = |block: &ToolUseBlock| ToolUse {
        id: block.tool_use_id.clone(),
        name: block.name.clone(),
        input: json(&block.input),
    };
    let uses: Vec<ToolUse> = blocks
        .iter()
        .filter_map(|block| block.as_tool_use().ok())
        .map(tool_use)
        .collect();
    Err(match output.stop_reason() {
        StopReason::ToolUse if !uses.is_empty() => return Ok(Said { text, uses }),
        StopReason::EndTurn | StopReason::StopSequence => return Ok(Said { text, uses }),
        StopReason::MaxTokens => Error::limit(
            "The model ran out of output tokens before it finished. Try a simpler request.",
        ),
        StopReason::ModelContextWindowExceeded => {
            Error::limit("The conversation grew too long for the model. Try a simpler request.")
        }
        StopReason::GuardrailIntervened | StopReason::ContentFiltered => {
            Error::forbidden("Bedrock's content filter stopped the request. Try other words.")
        }
        _ => Error::unavailable(
            "The model gave an answer that could not be used. Try again, in other words.",
        )
        .because(format_args!(
            "the model stopped with {}",
            output.stop_reason()
        )),
    })
}

/// What to tell a person, and whether asking again soon could help.
fn explain(error: &SdkError<ConverseError>) -> (&'static str, bool) {
    let body = String::from_utf8_lossy(
        error
            .raw_response()
            .and_then(|response| response.body().bytes())
            .unwrap_or_default(),
    )
    .to_lowercase();
    let is_daily = body.contains("per day") || body.contains("daily");
    match error
        .raw_response()
        .map(|response| response.status().as_u16())
    {
        Some(400) => (
            "Bedrock refused the request as invalid. Check that the model's id is right and that it can use tools.",
            false,
        ),
        Some(401 | 403) => (
            "Bedrock denied access. Check the AWS credentials, and that the model is enabled in this account and region.",
            false,
        ),
        Some(404) => (
            "Bedrock does not know that model. Check its id and the region.",
            false,
        ),
        Some(408) => ("The model took too long. Try again.", true),
        Some(424) => ("The model failed while answering. Try again.", true),
        Some(429) if is_daily => (
            "The account's daily quota of Bedrock tokens is used up; a new account's may be zero. Ask AWS to raise it.",
            false,
        ),
        Some(429) => (
            "Bedrock is throttling requests. Try again in a minute.",
            true,
        ),
        Some(_) => (
            "Bedrock is having trouble. Try again in a few minutes.",
            true,
        ),
        None => (
            "Bedrock could not be reached. Check the network, the AWS region and the credentials.",
            false,
        ),
    }
}

/// In Bedrock's own words.
fn cause_of(error: &SdkError<ConverseError>) -> String {
    match error.code().zip(error.message()) {
        Some((code, message)) => format!(
            "{code}: {} (AWS request {})",
            text::shorten(message, 600),
            error.request_id().unwrap_or("unknown")
        ),
        None => net::chain_of(error),
    }
}

impl Bedrock {
    pub async fn new() -> Result<Self> {
        let is_local = net::setting("AWS_ENDPOINT_URL_BEDROCK_RUNTIME")
            .is_some_and(|url| url.parse().is_ok_and(|url| net::is_loopback(&url)));
        if net::is_offline() && !is_local {
            return Err(net::offline());
        }
        // The SDK would retry a spent daily quota like any other throttling, so retrying is done
        // here.
        let shared = net::aws::config(None).await?;
        let config = aws_sdk_bedrockruntime::config::Builder::from(shared)
            .retry_config(RetryConfig::disabled())
            // It takes a model that is thinking for a stalled stream. The run's own time limit bounds a turn.
            .stalled_stream_protection(StalledStreamProtectionConfig::disabled());
        let model = net::setting("STEWARD_PLANNER_MODEL").unwrap_or_else(|| DEFAULT_MODEL.into());
        Ok(Self {
            client: Client::from_conf(config.build()),
            model: profile_for(&model, shared.region().map_or("", AsRef::as_ref)),
        })
    }
}

#[async_trait]
impl Model for Bedrock {
    async fn turn(&self, conversation: &Conversation, most_output_tokens: u32) -> Turn {
        // Nova uses tools best at a temperature of 0. Some other models refuse that, and a result's status.
        let is_nova = self.model.contains("amazon.nova");
        let (messages, tools) = match messages(conversation, is_nova)
            .and_then(|messages| Ok((messages, tools(conversation)?)))
        {
            Ok(parts) => parts,
            Err(error) => return Turn::free(Err(Error::internal(error))),
        };
        let inference = InferenceConfiguration::builder()
            .set_temperature(is_nova.then_some(0.0))
            .max_tokens(most_output_tokens.try_into().unwrap_or(i32::MAX));
        let request = self
            .client
            .converse()
            .model_id(&self.model)
            .system(SystemContentBlock::Text(conversation.system.clone()));
        let request = request
            .set_messages(Some(messages))
            .tool_config(tools)
            .inference_config(inference.build());
        let mut attempt = 1;
        loop {
            let error = match request.clone().send().await {
                Ok(output) => {
                    let (input, written) = output.usage().map_or((0, 0), |usage| {
                        (usage.input_tokens(), usage.output_tokens())
                    });
                    let request_id = output.request_id().map(str::to_owned);
                    return Turn {
                        said: said(&output),
                        input_tokens: input.unsigned_abs(),
                        output_tokens: written.unsigned_abs(),
                        request_id,
                    };
                }
                Err(error) => error,
            };
            let (message, is_passing) = explain(&error);
            if !is_passing || attempt == ATTEMPTS {
                return Turn {
                    request_id: error.request_id().map(str::to_owned),
                    ..Turn::free(Err(Error::unavailable(message).because(format_args!(
                        "{}: {}",
                        self.model,
                        cause_of(&error)
                    ))))
                };
            }
            tokio::time::sleep(Duration::from_millis(fastrand::u64(
                ..FIRST_BACKOFF_MS << attempt,
            )))
            .await;
            attempt += 1;
        }
    }
}
