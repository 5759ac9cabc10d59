//! What a command says about its plan besides the edits.

use super::{Change, Edit};

use super::{Gate, Requirement, Workspace};
use crate::values::{
    forgotten::Forgotten,
    speech::{Gist, Remark, SpokenAction, Weight},
};

#[derive(Clone, Debug)]
pub struct Renaming {
    pub old: String,
    pub new: String,
}

#[derive(Debug, Default)]
pub struct PlanNotes {
    /// Of a member, whose password and PIN the guard must move.
    pub renaming: Option<Renaming>,
    is_renaming_followed: bool,
    pub gate: Gate,
    /// Why the gate applies.
    pub rule: String,
    pub actions: Vec<SpokenAction>,
    pub remarks: Vec<Remark>,
    pub warnings: Vec<String>,
    pub alerts: Vec<String>,
    pub premises: Vec<String>,
    /// Every tool that has a part in the plan. Confirming or undoing it takes the right to each.
    pub tools: Vec<String>,
    /// The ids of the actions that it reverses.
    pub undoes: Vec<String>,
    /// What the guard must erase from its own records.
    pub forgotten: Vec<Forgotten>,
    /// It may wait a day for a person, and not only ten minutes.
    pub can_wait: bool,
    pub cannot_be_undone: bool,
    /// An edit may open a door later.
    pub may_open: bool,
    /// The household lets a spoken PIN approve opening a door.
    pub pin_may_open: bool,
    /// It is a restore. Every credential, preview token and pending action ends with it.
    pub replaces_everything: bool,
    /// By path, the entries as they were once brought up to the present, and before the command.
    pub caught_up: std::collections::BTreeMap<String, Option<super::Raw>>,
    /// Changes of rules as they stood between one command and the next.
    pub(super) interim: Vec<(Edit, Change)>,
}

fn push_new(sentences: &mut Vec<String>, sentence: String) {
    if !sentences.contains(&sentence) {
        sentences.push(sentence);
    }
}

impl PlanNotes {
    fn remark(&mut self, text: String, weight: Weight, among_others: Option<String>) {
        let is_same = |other: &Remark| other.text == text && other.among_others == among_others;
        if !self.remarks.iter().any(is_same) {
            self.remarks.push(Remark {
                text,
                weight,
                among_others,
            });
        }
    }

    pub fn raise_gate(&mut self, gate: Gate, rule: &str) {
        if gate > self.gate {
            self.gate = gate;
            self.rule = rule.to_owned();
        }
    }
}

impl Workspace<'_> {
    /// Raises the plan's gate for something that its edits do not show, such as a household's
    /// policy for the tool. The edits themselves are gated by [`Entry::gate`](super::Entry::gate).
    pub fn require(&mut self, gate: Gate, rule: &str) {
        self.notes.raise_gate(gate, rule);
    }

    pub fn meet(&mut self, requirement: Requirement) {
        self.require(requirement.gate, requirement.rule);
        self.notes.may_open |= requirement.may_open;
        if let Some(explanation) = requirement.explanation {
            self.insist(&explanation);
            self.assume(explanation);
        }
    }

    /// One thing that the plan does. `verb` is its present and its past: `("add", "added")`.
    pub fn did(
        &mut self,
        verb: (&'static str, &'static str),
        object: impl Into<String>,
        place: impl Into<String>,
    ) {
        self.notes.actions.push(SpokenAction {
            verb,
            object: object.into(),
            place: place.into(),
            gist: None,
        });
    }

    /// Says what the last action comes to where there are too many like it to tell each.
    pub fn in_short(&mut self, gist: Gist) {
        if let Some(action) = self.notes.actions.last_mut() {
            action.gist = Some(gist);
        }
    }

    /// As [`Workspace::did`], for the action that matters most. Only the first few are spoken.
    pub fn did_first(
        &mut self,
        verb: (&'static str, &'static str),
        object: impl Into<String>,
        place: impl Into<String>,
    ) {
        self.did(verb, object, place);
        self.tell_first(1);
    }

    /// Moves the last `count` actions ahead of the others.
    pub fn tell_first(&mut self, count: usize) {
        // In a routine, the earlier steps keep their order.
        if self.notes.tools.len() == 1 && count <= self.notes.actions.len() {
            self.notes.actions.rotate_right(count);
        }
    }

    /// A sentence that follows the actions, whether or not they have happened yet. If there is no
    /// room to say it, it goes among the warnings.
    pub fn remark(&mut self, sentence: impl Into<String>) {
        self.notes.remark(sentence.into(), Weight::Ordinary, None);
    }

    /// A short remark that is always said, since a yes depends on it: a price, or a question.
    pub fn insist(&mut self, sentence: impl Into<String>) {
        self.notes.remark(sentence.into(), Weight::Required, None);
    }

    /// A remark that the actions are shortened to make room for: something that the listener would
    /// otherwise take for done.
    pub fn stress(&mut self, sentence: impl Into<String>) {
        self.notes.remark(sentence.into(), Weight::Important, None);
    }

    /// A remark about one action: as it follows that alone, and as it names its subject.
    pub fn remark_on_one(&mut self, alone: String, among_others: String) {
        self.notes
            .remark(alone, Weight::Ordinary, Some(among_others));
    }

    pub fn warn(&mut self, sentence: impl Into<String>) {
        push_new(&mut self.notes.warnings, sentence.into());
    }

    /// A warning about safety. It is always spoken, and it is part of what a person agrees to.
    pub fn alert(&mut self, sentence: impl Into<String>) {
        push_new(&mut self.notes.alerts, sentence.into());
    }

    /// Makes a preview stale if `premise` is ever different, even where its changes are the same.
    pub fn assume(&mut self, premise: String) {
        self.notes.premises.push(premise);
    }

    pub fn uses(&mut self, tool: &str) {
        push_new(&mut self.notes.tools, tool.to_owned());
    }

    pub(super) fn undoes(&mut self, action_id: &str) {
        push_new(&mut self.notes.undoes, action_id.to_owned());
    }

    pub fn forget(&mut self, forgotten: Forgotten) {
        if !self.notes.forgotten.contains(&forgotten) {
            self.notes.forgotten.push(forgotten);
        }
    }

    pub fn renames(&mut self, renaming: Renaming) {
        self.notes.renaming = Some(renaming);
    }

    /// The renaming, the first time that it is asked for.
    pub fn take_fresh_renaming(&mut self) -> Option<Renaming> {
        let renaming = self
            .notes
            .renaming
            .clone()
            .filter(|_| !self.notes.is_renaming_followed)?;
        self.notes.is_renaming_followed = true;
        Some(renaming)
    }

    pub fn can_wait(&mut self) {
        self.notes.can_wait = true;
    }

    pub fn cannot_be_undone(&mut self) {
        self.notes.cannot_be_undone = true;
    }

    pub fn allow_opening_by_pin(&mut self) {
        self.notes.pin_may_open = true;
    }

    pub fn notes(&self) -> &PlanNotes {
        &self.notes
    }
}
