//! What a command would do. The preview, the spoken sentence, the audit row and the commit all come
//! from this one value, so they cannot disagree.

use jiff::ZonedDateTime;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{
    Change, Edit, Gate, Workspace,
    document::{self, Entries, Rows},
    entry,
    notes::PlanNotes,
    rules,
};
use crate::values::{
    Result, hash,
    limits::SPOKEN_WORDS,
    speech::{Fitted, Script, SpokenAction},
};

/// Kept back from a preview for what is said around it, such as who has to approve.
const QUESTION_WORDS: usize = 12;

/// Something that a plan does outside the household's records, such as locking a door.
pub trait Effect {
    /// What a person agrees to. It goes into the digest, so it must hold no figure that drifts.
    fn agreed(&self) -> impl Serialize;
    fn spoken_action(&self) -> SpokenAction;
    /// `None` if one of the plan's edits already shows it.
    fn change(&self) -> Option<Change>;
    fn may_open(&self) -> bool;
}

#[derive(Debug)]
pub struct Plan<E> {
    pub edits: Vec<Edit>,
    pub effects: Vec<E>,
    pub changes: Vec<Change>,
    /// New rows that the entries point to.
    pub rows: Rows,
    /// For a restore, every entry. All are written again, so that nothing damaged is kept.
    pub replacement: Option<Entries>,
    pub notes: PlanNotes,
    /// The tool's own result fields.
    pub fields: Map<String, Value>,
    /// Equal for two plans exactly when they do the same under the same alerts and premises.
    pub digest: String,
    pub now: ZonedDateTime,
}

impl<E: Effect> Plan<E> {
    pub fn new(
        mut workspace: Workspace,
        effects: Vec<E>,
        fields: Map<String, Value>,
    ) -> Result<Self> {
        let edits = workspace.edits()?;
        let mut checked = rules::check(&mut workspace, &edits)?;
        let mut changes: Vec<Change> = effects.iter().filter_map(E::change).collect();
        changes.append(&mut checked.changes);

        let mut replacement = None;
        if workspace.notes.replaces_everything {
            let entries = workspace.everything()?;
            checked.rows = document::rows_of(workspace.kinds(), &entries)?;
            replacement = Some(entries);
            if changes.is_empty() {
                changes.push(stored_afresh());
            }
        }
        let Workspace {
            now,
            notes,
            mut new_rows,
            ..
        } = workspace;
        new_rows.retain(|row, _| checked.rows.contains(row));

        let agreed: Vec<_> = effects.iter().map(E::agreed).collect();
        let digest = hash::fingerprint_json(&(&edits, &notes.alerts, agreed, &notes.premises))?;
        Ok(Self {
            edits,
            effects,
            changes,
            rows: new_rows,
            replacement,
            notes,
            fields,
            digest,
            now,
        })
    }

    /// The edits without what only brought the entries up to the present, which no undo takes back.
    pub fn own_edits(&self) -> impl Iterator<Item = Edit> {
        let own = |edit: &Edit| Edit {
            before: self
                .notes
                .caught_up
                .get(&edit.path)
                .unwrap_or(&edit.before)
                .clone(),
            ..edit.clone()
        };
        self.edits
            .iter()
            .map(own)
            .filter(|edit| !entry::is_same(&edit.before, &edit.after))
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.effects.is_empty() && self.replacement.is_none()
    }

    /// An empty plan passes every gate.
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
        [self.notes.alerts.as_slice(), &self.notes.warnings].concat()
    }

    pub fn may_open(&self) -> bool {
        self.notes.may_open || self.effects.iter().any(E::may_open)
    }

    pub fn speech(&self, tense: Tense) -> Fitted {
        // What opens a door is named first, and is never among "and 3 more".
        let mut effects: Vec<&E> = self.effects.iter().collect();
        effects.sort_by_key(|effect| !effect.may_open());
        let openings = effects.iter().filter(|effect| effect.may_open()).count();
        let mut actions: Vec<SpokenAction> = effects.into_iter().map(E::spoken_action).collect();
        actions.extend(self.notes.actions.iter().cloned());
        let words = match tense {
            Tense::Would => SPOKEN_WORDS - QUESTION_WORDS,
            Tense::Done => SPOKEN_WORDS,
        };
        self.fit(&actions, openings, tense, words)
    }

    /// For the reply once it has run, where `words_taken` tell what came of each effect.
    pub fn speech_without_effects(&self, words_taken: usize) -> Fitted {
        let words = SPOKEN_WORDS.saturating_sub(words_taken);
        self.fit(&self.notes.actions, 0, Tense::Done, words)
    }

    fn fit(&self, actions: &[SpokenAction], vital: usize, tense: Tense, words: usize) -> Fitted {
        let script = Script {
            actions: if self.is_empty() { &[] } else { actions },
            vital,
            is_past: matches!(tense, Tense::Done),
            alerts: &self.notes.alerts,
            remarks: &self.notes.remarks,
        };
        let mut fitted = script.fit(words);
        if script.actions.is_empty() && script.remarks.is_empty() && self.effects.is_empty() {
            let spoken = format!(
                "That is already so; there is nothing to change. {}",
                fitted.spoken
            );
            fitted.spoken = spoken.trim_end().to_owned();
        }
        fitted
    }
}

#[derive(Clone, Copy)]
pub enum Tense {
    Would,
    Done,
}

/// A restore of what the household already holds still mends its storage, so it is shown.
fn stored_afresh() -> Change {
    Change {
        kind: "household".into(),
        name: "everything".into(),
        text: "Household, everything: stored afresh, as it is in the backup".into(),
        before: None,
        after: None,
    }
}
