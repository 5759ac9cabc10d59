//! What came of a write. `tools/reply.rs` turns this into what a client sees.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Fields;
use crate::{
    home::household::Plan,
    plan::{Change, Gate, Tense},
    values::{Code, Error, Result},
};

/// A plan as people and clients are told of it. An action keeps its latest.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    /// What would happen, or what did. It asks no question.
    pub spoken: String,
    pub changes: Vec<Change>,
    pub warnings: Vec<String>,
    pub gate: Gate,
    pub rule: String,
    /// The tool's own result fields.
    pub fields: Fields,
    pub is_empty: bool,
    pub has_effects: bool,
    /// It forgets something, which then has to be erased from the record.
    pub has_erasure: bool,
    /// It has run, and is the sort of change that someone may want to take straight back.
    pub offers_undo: bool,
    /// It had only effects, and every one of them failed.
    pub achieved_nothing: bool,
}

impl Report {
    pub(super) fn of(plan: &Plan, tense: Tense) -> Self {
        let speech = plan.speech(tense);
        let mut report = Self {
            spoken: speech.spoken,
            changes: plan.changes.clone(),
            warnings: plan.warnings(),
            gate: plan.gate(),
            rule: if plan.is_empty() {
                String::new()
            } else {
                plan.notes.rule.clone()
            },
            fields: plan.fields.clone(),
            is_empty: plan.is_empty(),
            has_effects: !plan.effects.is_empty(),
            has_erasure: !plan.notes.forgotten.is_empty(),
            offers_undo: false,
            achieved_nothing: false,
        };
        report.keep_unspoken(speech.unspoken);
        report
    }

    /// What there was no room to say can still be read.
    pub(super) fn keep_unspoken(&mut self, remarks: Vec<String>) {
        for remark in remarks {
            if !self.warnings.contains(&remark) {
                self.warnings.push(remark);
            }
        }
    }

    /// The items of one of the tool's own fields that is a list.
    pub fn items(&self, field: &str) -> impl Iterator<Item = &Value> {
        self.fields
            .get(field)
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
    }

    /// Every change, a line each, as a person should see them before agreeing.
    pub fn change_lines(&self) -> Vec<&str> {
        self.changes
            .iter()
            .map(|change| change.text.as_str())
            .collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WhyShown {
    /// The caller asked. For a pending action, it may have changed since it was proposed.
    DryRun { has_changed: bool },
    /// It cannot run until it has been seen.
    Required,
    /// It is no longer the plan that the caller agreed to.
    Changed,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    /// Nothing was stored. A caller that may only preview gets no token.
    Shown {
        why: WhyShown,
        preview_token: Option<String>,
    },
    /// `was_refused` if this request tried to confirm it, and did not meet its gate.
    Pending {
        expires: i64,
        was_refused: bool,
    },
    Executed,
    Rejected,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub status: Status,
    /// `None` if no action is stored: for a preview of a new call, or where there was nothing to
    /// do.
    pub action_id: Option<String>,
    pub report: Report,
    /// It is the stored outcome of an earlier request.
    pub is_replay: bool,
}

pub fn how_to_pass(gate: Gate) -> &'static str {
    match gate {
        Gate::Run | Gate::Preview | Gate::Confirm => "Shall I go ahead?",
        Gate::Person => "A person has to approve that in Steward's console.",
        Gate::Console => "An adult has to approve that in Steward's console.",
    }
}

impl Outcome {
    pub(super) fn new(status: Status, action_id: Option<&str>, report: Report) -> Self {
        Self {
            status,
            action_id: action_id.map(str::to_owned),
            report,
            is_replay: false,
        }
    }

    pub fn preview_token(&self) -> Option<&str> {
        match &self.status {
            Status::Shown { preview_token, .. } => preview_token.as_deref(),
            _ => None,
        }
    }

    /// The plan is not the one that was proposed or agreed to.
    pub fn has_changed(&self) -> bool {
        matches!(
            self.status,
            Status::Shown {
                why: WhyShown::Changed | WhyShown::DryRun { has_changed: true },
                ..
            }
        )
    }

    /// The action that now waits for a yes.
    pub fn waiting_action(&self) -> Option<&str> {
        match self.status {
            Status::Pending {
                was_refused: false, ..
            } => self.action_id.as_deref(),
            _ => None,
        }
    }

    /// This very request changed the household.
    pub fn write_applied(&self) -> bool {
        self.status == Status::Executed && !self.report.is_empty && !self.is_replay
    }

    /// For an outcome that is not what was asked for, so that no client takes it for done.
    pub fn error(&self) -> Option<Error> {
        let Report {
            spoken,
            gate,
            is_empty,
            achieved_nothing,
            ..
        } = &self.report;
        match self.status {
            Status::Shown {
                why: WhyShown::Required,
                ..
            } => Some(Error::new(
                Code::PreviewRequired,
                format!("{spoken} Shall I go ahead?"),
            )),
            Status::Shown {
                why: WhyShown::Changed,
                ..
            } => {
                let question = if *is_empty {
                    ""
                } else {
                    " Shall I do that instead?"
                };
                Some(Error::preview_changed(format!("{spoken}{question}")))
            }
            Status::Pending {
                was_refused: true, ..
            } => Some(Error::new(
                Code::NeedsPerson,
                format!("I can't approve that myself. {}", how_to_pass(*gate)),
            )),
            Status::Executed if *achieved_nothing => Some(Error::outside(spoken)),
            _ => None,
        }
    }

    /// The report's sentence, with whatever has to be asked or done next.
    pub fn spoken(&self) -> String {
        match (self.error(), &self.status) {
            (Some(error), _) => error.message,
            (None, Status::Pending { .. }) => {
                format!("{} {}", self.report.spoken, how_to_pass(self.report.gate))
            }
            (None, _) => self.report.spoken.clone(),
        }
    }

    pub fn into_result(self) -> Result<Self> {
        match self.error() {
            Some(error) => Err(error),
            None => Ok(self),
        }
    }
}
