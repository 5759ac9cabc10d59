//! What it takes for a plan to run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// From least to most.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Gate {
    #[default]
    Run,
    Preview,
    Confirm,
    Person,
    Console,
}

/// What one change needs. A plan needs the strictest gate of any change in it.
#[derive(Debug)]
pub struct Requirement {
    pub gate: Gate,
    /// Names the reason in the preview and in the audit row.
    pub rule: &'static str,
    /// A sentence that explains the gate. It is spoken, and it is part of what a person agrees to.
    pub explanation: Option<String>,
    /// The change may open a door, now or later, so a PIN is not always enough.
    pub may_open: bool,
}

impl Requirement {
    pub const NONE: Self = Self::new(Gate::Run, "");
    pub const DELETING: Self = Self::new(Gate::Confirm, "deleting");

    pub const fn new(gate: Gate, rule: &'static str) -> Self {
        Self {
            gate,
            rule,
            explanation: None,
            may_open: false,
        }
    }

    pub const fn console(rule: &'static str) -> Self {
        Self::new(Gate::Console, rule)
    }
}
