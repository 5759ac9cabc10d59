//! What a command would do. The preview, the sentence, the audit row and the commit all come from this one value.

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    document::Rows,
    entry::{self, Raw},
};
use crate::{
    home::{assistant::forgetting::Forgotten, world::effect::Effect},
    values::{
        Error, Result, hash,
        speech::{self, SpokenAction},
    },
};

/// What it takes for a plan to run, from least to most.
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
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Gate {
    #[default]
    Run,
    Preview,
    Confirm,
    Person,
    Console,
}

/// One entry before and after, as stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Edit {
    pub path: String,
    pub before: Option<Raw>,
    pub after: Option<Raw>,
}

impl Edit {
    pub fn is_of<T: entry::Entry>(&self) -> bool {
        self.path.split('/').next() == Some(T::KIND)
    }
}

/// An [`Edit`] as people and clients see it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    pub kind: String,
    pub name: String,
    pub text: String,
    #[schemars(with = "Option<Map<String, Value>>")]
    pub before: Option<Value>,
    #[schemars(with = "Option<Map<String, Value>>")]
    pub after: Option<Value>,
}

/// Among many parts, one that changed would be lost in those that did not.
fn difference(old: &str, new: &str) -> String {
    const TOLD_WHOLE: usize = 6;
    let parts = |state| str::split(state, ", ").collect::<Vec<_>>();
    if parts(old).len() <= TOLD_WHOLE || parts(old).len() != parts(new).len() {
        return format!("{old} → {new}");
    }
    let differing = parts(old)
        .into_iter()
        .zip(parts(new))
        .filter(|(old, new)| old != new);
    differing
        .map(|(old, new)| format!("{old} → {new}"))
        .collect::<Vec<_>>()
        .join("; ")
}

impl Change {
    fn of(edit: &Edit) -> Result<Self> {
        let kind = entry::kind_of(&edit.path)?;
        let before = edit.before.as_deref().map(kind.show).transpose()?;
        let after = edit.after.as_deref().map(kind.show).transpose()?;
        let (name, what) = match (&before, &after) {
            (None, Some(new)) => (&new.title, format!("new, {}", new.state)),
            (Some(old), None) => (&old.title, format!("removed, was {}", old.state)),
            (Some(old), Some(new)) if old.state == new.state => {
                (&new.title, format!("updated, {}", new.state))
            }
            (Some(old), Some(new)) => (&new.title, difference(&old.state, &new.state)),
            (None, None) => return Err(Error::internal("an edit with neither side")),
        };
        Ok(Self {
            kind: kind.name.to_owned(),
            text: format!(
                "{}, {name}: {what}",
                speech::capitalized(&kind.name.replace('_', " "))
            ),
            name: name.clone(),
            before: before.map(|shown| shown.view),
            after: after.map(|shown| shown.view),
        })
    }
}

/// What planning had to say along the way.
#[derive(Debug, Default)]
pub struct PlanNotes {
    pub gate: Gate,
    pub rule: String,
    pub actions: Vec<SpokenAction>,
    pub remarks: Vec<String>,
    pub warnings: Vec<String>,
    pub alerts: Vec<String>,
    pub ends_epoch: bool,
    pub can_wait: bool,
    pub tools: Vec<String>,
    /// The actions that it reverses.
    pub undoes: Vec<String>,
    pub effects: Vec<Effect>,
    pub premises: Vec<String>,
    /// The household lets a spoken PIN approve opening something.
    pub takes_pin: bool,
    pub is_final: bool,
    pub forgotten: Vec<Forgotten>,
}

#[derive(Debug)]
pub struct Plan {
    pub edits: Vec<Edit>,
    pub changes: Vec<Change>,
    /// New immutable rows that the edits point to.
    pub rows: Rows,
    pub notes: PlanNotes,
    /// The tool's own result fields.
    pub fields: Map<String, Value>,
    /// Equal for two plans exactly when they would do the same thing under the same safety warnings.
    pub digest: String,
    pub now: ZonedDateTime,
}

impl Plan {
    pub fn new(
        edits: Vec<Edit>,
        mut rows: Rows,
        notes: PlanNotes,
        fields: Map<String, Value>,
        now: ZonedDateTime,
    ) -> Result<Self> {
        let changes = notes
            .effects
            .iter()
            .filter_map(|effect| effect.change().map(Ok))
            .chain(edits.iter().map(Change::of))
            .collect::<Result<_>>()?;
        let mut pointed_to = std::collections::BTreeSet::new();
        for edit in edits.iter().filter(|_| !rows.is_empty()) {
            pointed_to.extend(
                edit.after
                    .as_deref()
                    .map(entry::kind_of(&edit.path)?.show)
                    .transpose()?
                    .and_then(|shown| shown.row),
            );
        }
        rows.retain(|row, _| pointed_to.contains(row));
        let acts: Vec<_> = notes.effects.iter().map(|effect| &effect.act).collect();
        let digest = hash::fingerprint(
            entry::encode(&(&edits, &notes.alerts, acts, &notes.premises))?
                .get()
                .as_bytes(),
        );
        Ok(Self {
            edits,
            changes,
            rows,
            notes,
            fields,
            digest,
            now,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.notes.effects.is_empty()
    }

    /// A plan that does nothing needs nobody's leave.
    pub fn gate(&self) -> Gate {
        if self.is_empty() {
            Gate::Run
        } else {
            self.notes.gate
        }
    }

    pub fn change_lines(&self) -> Vec<String> {
        self.changes
            .iter()
            .map(|change| change.text.clone())
            .collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        self.notes
            .alerts
            .iter()
            .chain(&self.notes.warnings)
            .cloned()
            .collect()
    }

    pub fn may_open(&self) -> bool {
        self.notes.effects.iter().any(Effect::may_open)
    }

    pub fn spoken(&self, done: bool) -> String {
        // What opens a door is named first, so that it is never among "and 3 more".
        let mut effects: Vec<&Effect> = self.notes.effects.iter().collect();
        effects.sort_by_key(|effect| !effect.may_open());
        self.told(
            &effects
                .into_iter()
                .map(Effect::spoken_action)
                .chain(self.notes.actions.clone())
                .collect::<Vec<_>>(),
            done,
        )
    }

    /// For the reply once it has run, where effects are told by what came of them.
    pub fn spoken_without_effects(&self) -> String {
        self.told(&self.notes.actions, true)
    }

    fn told(&self, actions: &[SpokenAction], done: bool) -> String {
        let PlanNotes {
            remarks, alerts, ..
        } = &self.notes;
        let opening = match (self.is_empty() || actions.is_empty(), done) {
            (true, _) if remarks.is_empty() && self.notes.effects.is_empty() => {
                Some("That is already so; there is nothing to change.".to_owned())
            }
            (true, _) => None,
            (false, true) => Some(format!("I {}.", speech::tell(actions, true))),
            (false, false) => Some(format!("I would {}.", speech::tell(actions, false))),
        };
        opening
            .iter()
            .chain(alerts)
            .chain(remarks)
            .cloned()
            .collect::<Vec<_>>()
            .join(" ")
    }
}
