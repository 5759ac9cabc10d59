//! One entry's change in its three forms: as stored, as its rules see it, and as people read it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Entry, Gate, Raw, Requirement, Workspace, entry};
use crate::values::{Error, Result, speech};

/// Among more parts than this, one that changed would be lost in those that did not.
const PARTS_TOLD_WHOLE: usize = 6;

/// One entry before and after, as stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    pub path: String,
    pub before: Option<Raw>,
    pub after: Option<Raw>,
}

impl Edit {
    pub fn is_of<T: Entry>(&self) -> bool {
        entry::split_path(&self.path).0 == T::KIND
    }
}

/// An [`Edit`] with its types.
pub enum Transition<T> {
    Added(T),
    Edited {
        before: T,
        after: T,
    },
    Removed(T),
    /// Gone because it has served its purpose or lives on elsewhere, as a bought line does in the
    /// pantry. Only a tool can say so, with [`Workspace::take`]. An undo or a restore never does.
    UsedUp(T),
}

impl<T: Entry> Transition<T> {
    pub fn of(edit: &Edit, is_used_up: bool) -> Result<Self> {
        let before = edit.before.as_deref().map(entry::decode).transpose()?;
        let after = edit.after.as_deref().map(entry::decode).transpose()?;
        match (before, after) {
            (None, Some(after)) => Ok(Self::Added(after)),
            (Some(before), Some(after)) => Ok(Self::Edited { before, after }),
            (Some(before), None) if is_used_up => Ok(Self::UsedUp(before)),
            (Some(before), None) => Ok(Self::Removed(before)),
            (None, None) => Err(Error::internal("an edit with neither side")),
        }
    }

    pub fn before(&self) -> Option<&T> {
        match self {
            Self::Added(_) => None,
            Self::Edited { before, .. } | Self::Removed(before) | Self::UsedUp(before) => {
                Some(before)
            }
        }
    }

    pub fn after(&self) -> Option<&T> {
        match self {
            Self::Added(after) | Self::Edited { after, .. } => Some(after),
            Self::Removed(_) | Self::UsedUp(_) => None,
        }
    }

    /// The gate of a kind whose entries anyone may add, edit and use up.
    pub fn confirm_removing(&self) -> Requirement {
        match self {
            Self::Added(_) | Self::Edited { .. } | Self::UsedUp(_) => Requirement::NONE,
            Self::Removed(_) => Requirement::DELETING,
        }
    }

    /// The gate of a kind whose entries anyone may add and edit, and nothing uses up.
    pub fn confirm_any_loss(&self) -> Requirement {
        match self {
            Self::Added(_) | Self::Edited { .. } => Requirement::NONE,
            Self::Removed(_) | Self::UsedUp(_) => Requirement::DELETING,
        }
    }

    /// The gate of a kind that records what happened, to which anyone may only add.
    pub fn confirm_rewriting(&self) -> Requirement {
        match self {
            Self::Added(_) => Requirement::NONE,
            Self::Edited { .. } => Requirement::new(Gate::Confirm, "rewriting the past"),
            Self::Removed(_) | Self::UsedUp(_) => Requirement::DELETING,
        }
    }
}

/// An [`Edit`] as people and clients see it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub kind: String,
    pub name: String,
    pub text: String,
    // Shared, since a large import's report would otherwise hold a second copy of every entry.
    #[schemars(with = "Option<Map<String, Value>>")]
    pub before: Option<Arc<Value>>,
    #[schemars(with = "Option<Map<String, Value>>")]
    pub after: Option<Arc<Value>>,
}

impl Change {
    pub(super) fn of<T: Entry>(transition: &Transition<T>, plan: &Workspace) -> Result<Self> {
        let (name, what) = match transition {
            Transition::Added(new) => (new.title(), format!("new, {}", new.state())),
            Transition::Edited { before, after } => {
                (after.title(), describe_edit(before, after, plan)?)
            }
            Transition::Removed(old) | Transition::UsedUp(old) => {
                (old.title(), format!("removed, was {}", old.state()))
            }
        };
        let kind_in_words = speech::capitalized(&T::KIND.replace('_', " "));
        Ok(Self {
            kind: T::KIND.to_owned(),
            text: format!("{kind_in_words}, {name}: {what}"),
            name,
            before: transition.before().map(T::view).map(Arc::new),
            after: transition.after().map(T::view).map(Arc::new),
        })
    }
}

fn describe_edit<T: Entry>(before: &T, after: &T, plan: &Workspace) -> Result<String> {
    let mut clauses = Vec::new();
    if before.title() != after.title() {
        clauses.push(format!("was called {}", before.title()));
    }
    let old_state = before.state();
    let new_state = after.state();
    if old_state != new_state {
        clauses.push(describe_states(&old_state, &new_state));
    }
    clauses.extend(T::differences(before, after, plan)?);
    if clauses.is_empty() {
        return Ok(format!("updated, {new_state}"));
    }
    Ok(clauses.join("; "))
}

fn describe_states(old: &str, new: &str) -> String {
    let old_parts: Vec<&str> = old.split(", ").collect();
    let new_parts: Vec<&str> = new.split(", ").collect();
    if old_parts.len() <= PARTS_TOLD_WHOLE || old_parts.len() != new_parts.len() {
        return format!("{old} → {new}");
    }
    let mut differing = Vec::new();
    for (old, new) in old_parts.into_iter().zip(new_parts) {
        if old != new {
            differing.push(format!("{old} → {new}"));
        }
    }
    differing.join("; ")
}
