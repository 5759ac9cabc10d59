//! Actions: every write is one. A pending action holds what was shown, and runs only if a fresh plan still matches it.

mod deciding;
mod listing;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Command, Fields, Guard, Reply,
    audit::{Event, Happened},
    commit::Commit,
    effects, erasure, outbox, preview,
    reply::{Envelope, Status},
    write::Call,
};
use crate::{
    home::{house::Timer, household::Plan},
    outside::notify::Notice,
    plan::{Gate, asker::Asker, entry, finished::Edit, undo::Undoable},
    store::{Condition, Item, keys, load::Loaded, record},
    values::{Code, Error, Result, text},
};

pub use listing::{Actions, Listing};

/// How long a result can be replayed.
pub const KEPT_SECONDS: i64 = 30 * 86_400;
/// An adult may be out for the day.
const PATIENT_SECONDS: i64 = 86_400;
pub(super) const ACTIONS: &str = "action#";
/// A small copy of each pending action, so that listing them does not read the history.
pub(super) const PENDING: &str = "pending#";

pub(super) fn sort_key(id: &str) -> String {
    // An id that nobody was given must miss, not exceed what a key may hold.
    format!("{ACTIONS}{}", text::shorten(id.trim(), 40))
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Pending,
    Executed,
    Rejected,
    Expired,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Action {
    pub id: String,
    state: State,
    tool: String,
    /// Kept only while it is pending.
    command: Option<Command>,
    asker: Asker,
    actor: String,
    gate: Gate,
    rule: String,
    digest: String,
    epoch: String,
    created: i64,
    expires: i64,
    /// The plan in words, as it was proposed or as it ran.
    summary: String,
    /// The last reply about it: what was shown while it is pending, and then the result.
    reply: Fields,
    undoable: Option<Undoable>,
    is_undo: bool,
    /// Of the item that it was read from; 0 if it is new.
    #[serde(skip)]
    version: u64,
}

pub fn instant(seconds: i64) -> String {
    Timestamp::from_second(seconds)
        .unwrap_or_default()
        .to_string()
}

impl Action {
    /// Ids start with the revision, so they sort by time.
    pub fn new(
        guard: &Guard,
        commit: &Commit,
        call: &Call,
        command: &Command,
        plan: &Plan,
    ) -> Result<Self> {
        let created = guard.now().as_second();
        let is_patient = (plan.gate() == Gate::Console || plan.notes.can_wait)
            && plan
                .notes
                .effects
                .iter()
                .all(|effect| effect.device().is_none())
            && !plan.edits.iter().any(Edit::is_of::<Timer>);
        Ok(Self {
            id: format!(
                "a{:07x}{}",
                commit.head.revision,
                hex::encode(keys::random::<2>()?)
            ),
            state: State::Pending,
            tool: command.tool.clone(),
            command: None,
            asker: call.asker.clone(),
            actor: call.caller.actor.clone(),
            gate: plan.gate(),
            rule: plan.notes.rule.clone(),
            digest: plan.digest.clone(),
            epoch: commit.head.epoch.clone(),
            created,
            expires: created
                + if is_patient {
                    PATIENT_SECONDS
                } else {
                    preview::LIFETIME_SECONDS
                },
            summary: plan.spoken(false),
            reply: Fields::new(),
            undoable: None,
            is_undo: false,
            version: 0,
        })
    }

    pub async fn read(guard: &Guard, item: &Item) -> Result<Self> {
        Ok(Self {
            version: item.version,
            ..record::unpack(&*guard.table, item).await?
        })
    }

    /// Time alone lapses an action. Recording that is bookkeeping.
    fn state_now(&self, guard: &Guard, loaded: &Loaded) -> State {
        let has_lapsed = guard.now().as_second() > self.expires || self.epoch != loaded.head.epoch;
        if self.state == State::Pending && has_lapsed {
            State::Expired
        } else {
            self.state
        }
    }

    pub fn stored_reply(
        &self,
        guard: &Guard,
        loaded: &Loaded,
        was_rejecting: bool,
    ) -> Result<Reply> {
        match self.state_now(guard, loaded) {
            State::Expired => Err(lapsed()),
            State::Rejected if !was_rejecting => Err(Error::new(
                Code::NotPending,
                "That was turned down, so it will not run. Ask for it afresh if you want it.",
            )),
            _ => Ok(Reply::stored(self.reply.clone())),
        }
    }

    fn event(
        &self,
        happened: Happened,
        actor: &str,
        member: Option<&String>,
        changes: Vec<String>,
    ) -> Event {
        Event {
            happened,
            action_id: self.id.clone(),
            tool: self.tool.clone(),
            actor: actor.to_owned(),
            gate: self.gate,
            rule: self.rule.clone(),
            summary: self.summary.clone(),
            changes,
            member: member.cloned(),
            reason: None,
        }
    }

    fn save(
        &mut self,
        guard: &Guard,
        commit: &mut Commit,
        state: State,
        reply: &Reply,
    ) -> Result<()> {
        (self.state, self.reply) = (state, reply.fields.clone());
        self.command.take_if(|_| state != State::Pending);
        let ttl = Some(guard.now().as_second().max(self.expires) + KEPT_SECONDS);
        let item = record::pack(
            commit.loaded.key(sort_key(&self.id)),
            self,
            ttl,
            &mut commit.batch,
        )?;
        // The head's condition is not enough: a torn read can pair a new head with this action as it was.
        let condition = if self.version == 0 {
            Condition::Absent
        } else {
            Condition::Version(self.version)
        };
        commit.batch.put(
            Item {
                version: self.version + 1,
                ..item
            },
            condition,
        );
        let marker = commit.loaded.key(format!("{PENDING}{}", self.id));
        if state == State::Pending {
            let item = record::pack(
                marker,
                &(&self.epoch, self.view(state)),
                ttl,
                &mut commit.batch,
            )?;
            commit.batch.put(
                Item {
                    due_at: Some(self.expires + 1),
                    ..item
                },
                Condition::Always,
            );
        } else if self.version > 0 {
            commit.batch.delete(marker);
            if self.gate >= Gate::Person {
                // News that it waits, if still unsent, is no longer true.
                commit
                    .batch
                    .delete(outbox::key(&commit.loaded.partition, &self.id));
            }
        }
        Ok(())
    }

    pub fn propose(
        &mut self,
        guard: &Guard,
        commit: &mut Commit,
        command: &Command,
        plan: &Plan,
    ) -> Result<Reply> {
        let mut envelope = Envelope::new(Status::NeedsConfirmation, plan);
        (envelope.action_id, envelope.expires_at) =
            (Some(self.id.clone()), Some(instant(self.expires)));
        let reply = envelope.reply(plan);
        self.command = Some(command.clone());
        if self.gate >= Gate::Person {
            let notice = Notice {
                id: self.id.clone(),
                kind: "approval".into(),
                title: "Waiting for approval".into(),
                message: text::shorten(&self.summary, 2_000),
            };
            commit.batch.put(
                outbox::owe(&commit.loaded.partition, notice, self.created, self.expires)?,
                Condition::Always,
            );
        }
        commit.audit(
            guard,
            self.event(
                Happened::Proposed,
                &self.actor,
                self.asker.member.as_ref(),
                plan.change_lines(),
            ),
        )?;
        self.save(guard, commit, State::Pending, &reply)
            .map(|()| reply)
    }

    pub fn execute(
        &mut self,
        guard: &Guard,
        commit: &mut Commit,
        call: &Call,
        plan: &Plan,
    ) -> Result<Reply> {
        let mut envelope = Envelope::new(Status::Executed, plan);
        envelope.action_id = Some(self.id.clone());
        let reply = effects::owe(guard, commit, &self.id, plan, envelope.reply(plan))?;
        if call.by_pin && plan.may_open() {
            let message = format!(
                "{} That was approved with the PIN of {}.",
                plan.spoken(true),
                call.asker.member.as_deref().unwrap_or_default()
            );
            let notice = Notice {
                id: format!("{}-pin", self.id),
                kind: "unlocked".into(),
                title: "Opened by PIN".into(),
                message: text::shorten(&message, 2_000),
            };
            let now = guard.now().as_second();
            commit.batch.put(
                outbox::owe(&commit.loaded.partition, notice, now, now + PATIENT_SECONDS)?,
                Condition::Always,
            );
        }
        erasure::owe(guard, commit, &self.id, plan)?;
        (self.summary, self.is_undo) = (plan.spoken(true), !plan.notes.undoes.is_empty());
        self.undoable =
            (!plan.is_empty() && !plan.notes.ends_epoch && !plan.notes.is_final).then(|| {
                Undoable {
                    action_id: self.id.clone(),
                    summary: self.summary.clone(),
                    tools: plan.notes.tools.clone(),
                    edits: plan
                        .edits
                        .iter()
                        .filter(|edit| entry::kind_of(&edit.path).is_ok_and(|kind| kind.undoable))
                        .cloned()
                        .collect(),
                    had_effects: !plan.notes.effects.is_empty(),
                }
            });
        commit.execute(
            guard,
            plan,
            self.event(
                Happened::Executed,
                &call.caller.actor,
                call.asker.member.as_ref(),
                plan.change_lines(),
            ),
        )?;
        self.save(guard, commit, State::Executed, &reply)
            .map(|()| reply)
    }

    /// For a stored action from which a text was erased: it can then neither run nor be undone.
    pub fn defused(record: serde_json::Value, now: i64) -> Result<serde_json::Value> {
        let mut action: Self = entry::decode(&entry::encode(&record)?)?;
        action
            .undoable
            .iter_mut()
            .for_each(|undoable| undoable.edits.clear());
        if action.command.take().is_some() {
            action.expires = now - 1;
        }
        serde_json::to_value(action).map_err(Error::internal)
    }

    pub fn last_reply(&self) -> Reply {
        Reply::stored(self.reply.clone())
    }

    /// Stores what came of its effects, for any replay, and puts a failure on the record.
    pub fn amend(
        &mut self,
        guard: &Guard,
        commit: &mut Commit,
        reply: &Reply,
        went_wrong: bool,
    ) -> Result<()> {
        if went_wrong {
            reply.spoken().clone_into(&mut self.summary);
            commit.audit(
                guard,
                self.event(Happened::Failed, &self.actor, None, Vec::new()),
            )?;
        }
        self.save(guard, commit, State::Executed, reply)
    }

    /// The age is checked because an expired item can linger, after the rows that its edits point to have gone.
    pub fn into_undoable(self, guard: &Guard, loaded: &Loaded, is_named: bool) -> Option<Undoable> {
        let is_current = self.epoch == loaded.head.epoch
            && guard.now().as_second() < self.created + KEPT_SECONDS;
        self.undoable
            .filter(|_| is_current && (is_named || !self.is_undo))
    }

    /// The commit that records a lapse, if this action has lapsed and that is not on the record yet.
    pub fn record_lapse<'a>(
        &mut self,
        guard: &Guard,
        loaded: &'a Loaded,
    ) -> Result<Option<Commit<'a>>> {
        if self.state != State::Pending || self.state_now(guard, loaded) != State::Expired {
            return Ok(None);
        }
        let mut commit = Commit::new(loaded);
        commit.audit(
            guard,
            self.event(Happened::Expired, "clock", None, Vec::new()),
        )?;
        self.save(
            guard,
            &mut commit,
            State::Expired,
            &Reply::stored(self.reply.clone()),
        )
        .map(|()| Some(commit))
    }

    fn view(&self, status: State) -> ActionView {
        let reply = Reply::stored(self.reply.clone());
        ActionView {
            action_id: self.id.clone(),
            status,
            tool: self.tool.clone(),
            gate: self.gate,
            summary: self.summary.clone(),
            changes: reply
                .change_lines()
                .into_iter()
                .take(crate::values::limits::PAGE)
                .map(str::to_owned)
                .collect(),
            gate_rule: self.rule.clone(),
            change_count: reply.change_lines().len(),
            warnings: reply.warnings().into_iter().map(str::to_owned).collect(),
            asked_by: self.actor.clone(),
            member: self.asker.member.clone(),
            created_at: instant(self.created),
            expires_at: (status == State::Pending).then(|| instant(self.expires)),
        }
    }
}

fn lapsed() -> Error {
    Error::new(
        Code::Expired,
        "That waited too long and has lapsed, so nothing was changed. Ask for it again.",
    )
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ActionView {
    pub action_id: String,
    pub status: State,
    pub tool: String,
    pub gate: Gate,
    pub gate_rule: String,
    pub summary: String,
    /// The first hundred.
    pub changes: Vec<String>,
    pub change_count: usize,
    pub warnings: Vec<String>,
    pub asked_by: String,
    pub member: Option<String>,
    pub created_at: String,
    pub expires_at: Option<String>,
}
