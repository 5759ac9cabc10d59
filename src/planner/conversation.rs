//! What passes between the loop and a model, in Converse's shape without its types.

use async_trait::async_trait;
use serde_json::Value;

use crate::{guard::Fields, values::Error};

pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub schema: Fields,
}

#[derive(Clone, Debug)]
pub struct ToolUse {
    pub id: String,
    pub name: String,
    pub input: Value,
}

/// One model turn that used tools, and what each gave back.
pub struct Exchange {
    pub text: String,
    pub calls: Vec<(ToolUse, Fields)>,
}

pub struct Conversation {
    pub system: String,
    pub sentence: String,

    pub tools: Vec<ToolSpec>,
    pub exchanges: Vec<Exchange>,
}

pub struct Said {
    pub text: String,
    /// None means that the model has finished.
    pub uses: Vec<ToolUse>,
}

/// A turn costs tokens and has a request id whether or not it went well.
pub struct Turn {
    pub said: Result<Said, Error>,
    pub input_tokens: u32,
    pub output_tokens: u32,
    pub request_id: Option<String>,
}

impl Turn {
    pub fn free(said: Result<Said, Error>) -> Self {
        Self {
            said,
            input_tokens: 0,
            output_tokens: 0,
            request_id: None,
        }
    }
}

#[async_trait]
pub trait Model: Send + Sync {
    async fn turn(&self, conversation: &Conversation, most_output_tokens: u32) -> Turn;
}
