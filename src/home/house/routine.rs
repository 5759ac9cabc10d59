//! Saved routines. `tools/routines.rs` runs them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Result, limits, text},
};

/// With those of any routines inside it.
pub const ROUTINE_STEPS: usize = 50;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub tool: String,
    #[serde(default)]
    pub arguments: Map<String, Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Routine {
    pub name: String,
    pub steps: Vec<Call>,
}

impl Call {
    /// All of it, since a routine is approved by what its steps say.
    pub fn described(&self) -> String {
        fn plain(value: &Value) -> String {
            match value {
                Value::String(text) => text.clone(),
                Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(" / "),
                Value::Object(fields) => fields
                    .iter()
                    .map(|(name, value)| format!("{} {}", name.replace('_', " "), plain(value)))
                    .collect::<Vec<_>>()
                    .join(", "),
                other => other.to_string(),
            }
        }
        format!(
            "{} ({})",
            self.tool.replace('_', " "),
            plain(&self.arguments.clone().into()).replace(text::is_refused, " ")
        )
        .replace(" ()", "")
    }
}

impl Entry for Routine {
    const KIND: &str = "routine";
    const DOC: Doc = Doc::House;
    const LIMIT: Limit = Limit::AtMost(100, "routines");
    const UNDO: Undo = Undo::Whole;

    fn gate(transition: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(transition.confirm_any_loss())
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        limits::at_most(self.steps.len(), ROUTINE_STEPS, "steps in a routine")?;
        for step in &self.steps {
            text::name(&step.tool)?;
        }
        text::name(&self.name)?;
        entry::check_key(key, &text::key(&self.name))
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        self.steps
            .iter()
            .map(Call::described)
            .collect::<Vec<_>>()
            .join("; ")
    }

    fn view(&self) -> Value {
        entry::view_of(self)
    }
}
