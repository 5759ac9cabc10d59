//! What a tool call answers: one envelope for every write, one shape for every failure.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Fields;
use crate::{
    home::{household::Plan, world::effect::EffectView},
    plan::{Gate, finished::Change},
    values::{Answer, Code, Error},
};

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    DryRun,
    NeedsConfirmation,
    Executed,
    Rejected,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Envelope<'a> {
    status: Status,
    changes: &'a [Change],
    warnings: Vec<String>,
    write_applied: bool,
    replayed: bool,
    dry_run: bool,
    preview_required: bool,
    preview_changed: bool,
    gate: Gate,
    /// Why the gate applies.
    #[serde(skip_serializing_if = "str::is_empty")]
    gate_rule: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview_token: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<String>,
    /// What came of each thing that it did in the real world. `guard/effects.rs` fills it in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    effects: Vec<EffectView>,
}

impl<'a> Envelope<'a> {
    pub fn new(status: Status, plan: &'a Plan) -> Self {
        Self {
            changes: &plan.changes,
            warnings: plan.warnings(),
            write_applied: status == Status::Executed && !plan.is_empty(),
            gate: plan.gate(),
            gate_rule: if plan.is_empty() {
                ""
            } else {
                &plan.notes.rule
            },
            ..Self::bare(status)
        }
    }

    pub fn bare(status: Status) -> Self {
        Self {
            status,
            changes: &[],
            warnings: Vec::new(),
            write_applied: false,
            replayed: false,
            dry_run: status == Status::DryRun,
            preview_required: false,
            preview_changed: false,
            gate: Gate::Run,
            gate_rule: "",
            preview_token: None,
            action_id: None,
            expires_at: None,
            effects: Vec::new(),
        }
    }

    pub fn reply(self, plan: &Plan) -> Reply {
        let next_step = match self.status {
            Status::NeedsConfirmation => format!(" {}", how_to_pass(self.gate)),
            _ => String::new(),
        };
        let mut reply = Reply::new(
            format!(
                "{}{next_step}",
                plan.spoken(self.status == Status::Executed)
            ),
            &self,
        );
        reply.fields.extend(plan.fields.clone());
        reply
    }
}

pub fn how_to_pass(gate: Gate) -> &'static str {
    match gate {
        Gate::Run | Gate::Preview | Gate::Confirm => "Shall I go ahead?",
        Gate::Person => "A person has to approve that in Steward's console.",
        Gate::Console => "An adult has to approve that in Steward's console.",
    }
}

pub fn fields_of(value: impl Serialize) -> Fields {
    match serde_json::to_value(value) {
        Ok(Value::Object(fields)) => fields,
        _ => Fields::new(),
    }
}

/// `fields` is a result's `structuredContent`, and always has `spoken`.
#[derive(Clone, Debug)]
pub struct Reply {
    pub fields: Fields,
    pub error: Option<Error>,
}

impl Reply {
    pub fn new(spoken: String, fields: impl Serialize) -> Self {
        Self {
            fields: fields_of(fields),
            error: None,
        }
        .with("spoken", spoken)
    }

    pub fn stored(fields: Fields) -> Self {
        let part = |name: &str| fields.get("error")?.get(name)?.as_str();
        let error = part("code")
            .and_then(|word| word.parse().ok())
            .zip(part("message"))
            .map(|(code, message)| Error::new(code, message));
        Self { fields, error }
    }

    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(field.to_owned(), value.into());
        self
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.fields.get(field)?.as_str()
    }

    pub fn spoken(&self) -> &str {
        self.text("spoken").unwrap_or_default()
    }

    pub fn gate(&self) -> Gate {
        self.text("gate")
            .and_then(|word| word.parse().ok())
            .unwrap_or_default()
    }

    /// The id of the action that this reply says is waiting.
    pub fn waiting_action(&self) -> Option<&str> {
        self.text("actionId")
            .filter(|_| self.text("status") == Some("needs_confirmation"))
    }

    /// Every change, a line each, as a person should see them before agreeing.
    pub fn change_lines(&self) -> Vec<&str> {
        self.items("changes")
            .filter_map(|change| change.get("text")?.as_str())
            .collect()
    }

    pub fn warnings(&self) -> Vec<&str> {
        self.items("warnings").filter_map(Value::as_str).collect()
    }

    pub fn items(&self, field: &str) -> impl Iterator<Item = &Value> {
        self.fields
            .get(field)
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
    }

    pub fn flag(&self, field: &str) -> bool {
        self.fields.get(field) == Some(&Value::Bool(true))
    }

    pub fn code(&self) -> Option<Code> {
        self.error.as_ref().map(|error| error.code)
    }

    pub fn replayed(self) -> Self {
        self.with("replayed", true).with("writeApplied", false)
    }

    /// Keeps the fields, such as a fresh plan, and makes the reply a failure.
    pub fn failing(self, error: Error) -> Self {
        let flag = match error.code {
            Code::PreviewRequired => Some("previewRequired"),
            Code::PreviewChanged => Some("previewChanged"),
            _ => None,
        };
        let mut reply = self
            .with("spoken", error.message.clone())
            .with("error", fields_of(&error));
        reply
            .fields
            .extend(flag.map(|flag| (flag.to_owned(), true.into())));
        reply.fields.extend(
            (!error.matches.is_empty())
                .then(|| ("matches".to_owned(), error.matches.clone().into())),
        );
        Self {
            error: Some(error),
            ..reply
        }
    }

    pub fn into_result(self) -> Result<Self, Error> {
        self.error.clone().map_or(Ok(self), Err)
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self::stored(Fields::new()).failing(error)
    }
}

impl<T: Serialize> From<Answer<T>> for Reply {
    fn from(answer: Answer<T>) -> Self {
        Self::new(answer.spoken, answer.fields)
    }
}
