//! What a client sees: one envelope for every write, and one shape for every failure. This is the
//! edge at which outcomes and errors become JSON. Steward's own code decides nothing by reading it
//! back.

use schemars::JsonSchema;
use serde::Deserialize;
use serde::Serialize;
use serde_json::Value;

use crate::{
    guard::{self, Fields, Outcome, WhyShown},
    home::{household::AllergyWarning, world::effect::EffectView},
    plan::{Change, Gate},
    values::{Answer, Code, Error, Result, times},
};

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Status {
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
    warnings: &'a [String],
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
    preview_token: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    action_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_at: Option<String>,
    /// What came of each thing that it did in the real world.
    // Here for the schema. The values come with the tool's own fields.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    effects: Vec<EffectView>,
    // Also here only for the schema.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    allergy_warnings: Vec<AllergyWarning>,
}

impl<'a> Envelope<'a> {
    fn of(outcome: &'a Outcome) -> Self {
        let (status, expires_at) = match outcome.status {
            guard::Status::Shown { .. } => (Status::DryRun, None),
            guard::Status::Pending { expires, .. } => {
                (Status::NeedsConfirmation, Some(times::utc(expires)))
            }
            guard::Status::Executed => (Status::Executed, None),
            guard::Status::Rejected => (Status::Rejected, None),
        };
        let report = &outcome.report;
        Self {
            status,
            changes: &report.changes,
            warnings: &report.warnings,
            write_applied: outcome.write_applied(),
            replayed: outcome.is_replay,
            dry_run: status == Status::DryRun,
            preview_required: matches!(
                outcome.status,
                guard::Status::Shown {
                    why: WhyShown::Required,
                    ..
                }
            ),
            preview_changed: outcome.has_changed(),
            gate: report.gate,
            gate_rule: &report.rule,
            preview_token: outcome.preview_token(),
            action_id: outcome.action_id.as_deref(),
            expires_at,
            effects: Vec::new(),
            allergy_warnings: Vec::new(),
        }
    }
}

pub(super) fn status_word(outcome: &Outcome) -> &'static str {
    Envelope::of(outcome).status.into()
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

    /// For a client of Steward, which has only the JSON.
    pub fn received(fields: Fields) -> Self {
        let error = fields
            .get("error")
            .and_then(|error| Error::deserialize(error).ok());
        Self { fields, error }
    }

    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(field.to_owned(), value.into());
        self
    }

    pub fn spoken(&self) -> &str {
        self.fields
            .get("spoken")
            .and_then(Value::as_str)
            .unwrap_or_default()
    }

    /// Keeps the fields, such as a fresh plan, and makes the reply a failure.
    pub fn failing(self, error: Error) -> Self {
        let mut reply = self
            .with("spoken", error.message.clone())
            .with("error", fields_of(&error));
        if error.code == Code::PreviewChanged {
            reply = reply.with("previewChanged", true);
        }
        if !error.matches.is_empty() {
            reply = reply.with("matches", error.matches.clone());
        }
        if let Some(request_id) = error.request_id.as_deref() {
            reply = reply.with("requestId", request_id);
        }
        Self {
            error: Some(error),
            ..reply
        }
    }

    pub fn into_result(self) -> Result<Self> {
        match self.error {
            Some(error) => Err(error),
            None => Ok(self),
        }
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self::new(String::new(), Fields::new()).failing(error)
    }
}

impl<T: Serialize> From<Answer<T>> for Reply {
    fn from(answer: Answer<T>) -> Self {
        Self::new(answer.spoken, answer.fields)
    }
}

impl From<Outcome> for Reply {
    fn from(mut outcome: Outcome) -> Self {
        let error = outcome.error();
        let spoken = outcome.spoken();
        // One at a time, so that a large import's changes are never in memory twice.
        let changes = std::mem::take(&mut outcome.report.changes);
        let changes: Vec<Fields> = changes.into_iter().map(fields_of).collect();
        let mut reply = Self::new(spoken, Envelope::of(&outcome)).with("changes", changes);
        reply.fields.extend(outcome.report.fields);
        match error {
            Some(error) => reply.failing(error),
            None => reply,
        }
    }
}

impl<T: Into<Reply>> From<Result<T>> for Reply {
    fn from(result: Result<T>) -> Self {
        result.map_or_else(Self::from, T::into)
    }
}
