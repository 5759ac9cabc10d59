//! Actions: every write is one. A pending action holds what was shown, and runs only if a fresh
//! plan still matches it. A decided one holds its result, for replays, and what it takes to undo
//! it.

mod aftermath;
mod deciding;
mod listing;
mod undoing;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Caller, Command, Guard, Outcome, Report, Status,
    audit::{Event, Happened},
    commit::Commit,
    effects,
    outbox::{Job, Work},
    planning::Planning,
    preview,
    write::Call,
};
use crate::{
    home::{KINDS, house::Timer, household::Plan},
    outside::notify::{Notice, NoticeKind},
    plan::{Edit, Gate, Tense, Undo, asker::Asker, undo::Undoable},
    store::{
        Condition, Item, Key, Loaded, Records, keys,
        records::{ACTION, LAPSE_JOB, NOTICE_JOB},
        retry::Step,
    },
    values::{Code, Error, Result, text},
};

pub use aftermath::Aftermath;
pub use listing::{ActionList, ActionView, Listing};

/// An adult may be out for the day.
const PATIENT_SECONDS: i64 = 86_400;
/// The request that forgets has this long to erase, before the tick may.
const FIRST_ERASURE_SECONDS: i64 = 60;
/// Longer than any id that was given, and well inside what a key may hold.
const ID_CHARS: usize = 40;
/// An id ends in this many random hex digits.
const RANDOM_DIGITS: usize = 4;

pub struct Actions<'a>(&'a Guard);

impl Guard {
    pub fn actions(&self) -> Actions<'_> {
        Actions(self)
    }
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
pub struct Action {
    pub(super) id: String,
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
    /// What was shown while it is pending, and then the result.
    pub(super) report: Report,
    undoable: Option<Undoable>,
    is_undo: bool,
    /// The item that it was read from. `None` if it is new.
    #[serde(skip)]
    stored: Option<Item>,
}

fn lapsed() -> Error {
    Error::new(
        Code::Expired,
        "That waited too long and has lapsed, so nothing was changed. Ask for it again.",
    )
}

/// An id is `a`, the number of the action's first audit row, and a few random digits. So ids sort by
/// time, and say where in the log to look.
pub(super) fn first_audit_row(action_id: &str) -> Option<u64> {
    let digits = action_id.get(1..action_id.len().checked_sub(RANDOM_DIGITS)?)?;
    u64::from_str_radix(digits, 16).ok()
}

impl Action {
    pub(super) fn new(
        loaded: &Loaded,
        call: &Call,
        command: &Command,
        plan: &Plan,
    ) -> Result<Self> {
        let moves_a_device = plan.effects.iter().any(|effect| effect.device().is_some())
            || plan.edits.iter().any(Edit::is_of::<Timer>);
        let is_patient = (plan.gate() == Gate::Console || plan.notes.can_wait) && !moves_a_device;
        let wait_seconds = if is_patient {
            PATIENT_SECONDS
        } else {
            preview::LIFETIME_SECONDS
        };
        let random = hex::encode(keys::random::<{ RANDOM_DIGITS / 2 }>()?);
        Ok(Self {
            id: format!("a{:07x}{random}", loaded.head.audit_len + 1),
            state: State::Pending,
            tool: command.tool.clone(),
            command: None,
            asker: call.asker.clone(),
            actor: call.caller.actor.clone(),
            gate: plan.gate(),
            rule: plan.notes.rule.clone(),
            digest: plan.digest.clone(),
            epoch: loaded.head.epoch.clone(),
            created: loaded.records.now,
            expires: loaded.records.now + wait_seconds,
            summary: String::new(),
            report: Report::default(),
            undoable: None,
            is_undo: false,
            stored: None,
        })
    }

    pub(super) fn sort_key(action_id: &str) -> String {
        ACTION.sort_key(&text::shorten(action_id.trim(), ID_CHARS))
    }

    async fn read(records: &Records, item: Item) -> Result<Self> {
        let action = records.open(&item).await?;
        Ok(Self {
            stored: Some(item),
            ..action
        })
    }

    pub(super) async fn fetch(records: &Records, action_id: &str) -> Result<Option<Self>> {
        let key = Key::new(&records.partition, Self::sort_key(action_id));
        match records.table.one(&key).await? {
            Some(item) => Self::read(records, item).await.map(Some),
            None => Ok(None),
        }
    }

    /// From the items that were loaded with the household.
    pub(super) async fn among(loaded: &Loaded, action_id: &str) -> Result<Option<Self>> {
        match loaded.items.get(&Self::sort_key(action_id)) {
            Some(item) => Self::read(&loaded.records, item.clone()).await.map(Some),
            None => Ok(None),
        }
    }

    pub(super) fn gate(&self) -> Gate {
        self.gate
    }

    /// `None` while it is only being considered.
    pub(super) fn stored_id(&self) -> Option<&str> {
        self.stored.as_ref().and(Some(&self.id))
    }

    /// Time alone lapses an action. Recording that is bookkeeping.
    fn state_now(&self, loaded: &Loaded) -> State {
        let has_lapsed = loaded.records.now > self.expires || self.epoch != loaded.head.epoch;
        if self.state == State::Pending && has_lapsed {
            State::Expired
        } else {
            self.state
        }
    }

    fn outcome(&self) -> Outcome {
        let status = match self.state {
            State::Pending | State::Expired => Status::Pending {
                expires: self.expires,
                was_refused: false,
            },
            State::Executed => Status::Executed,
            State::Rejected => Status::Rejected,
        };
        Outcome::new(status, Some(&self.id), self.report.clone())
    }

    /// What a request that is made again is told.
    pub(super) fn stored_outcome(&self, loaded: &Loaded, is_rejecting: bool) -> Result<Outcome> {
        match self.state_now(loaded) {
            State::Expired => Err(lapsed()),
            State::Rejected if !is_rejecting => Err(Error::new(
                Code::NotPending,
                "That was turned down, so it will not run. Ask for it afresh if you want it.",
            )),
            _ => Ok(self.outcome()),
        }
    }

    /// For a yes that does not meet the gate. It shows the plan as it is now, which may say why.
    pub(super) fn still_pending(&self, plan: &Plan) -> Outcome {
        let status = Status::Pending {
            expires: self.expires,
            was_refused: true,
        };
        let report = Report {
            gate: self.gate,
            ..Report::of(plan, Tense::Would)
        };
        Outcome::new(status, Some(&self.id), report)
    }

    fn event(&self, happened: Happened, actor: &str) -> Event {
        Event {
            happened,
            action_id: self.id.clone(),
            tool: self.tool.clone(),
            actor: actor.to_owned(),
            gate: self.gate,
            rule: self.rule.clone(),
            summary: self.summary.clone(),
            changes: Vec::new(),
            member: None,
            reason: None,
        }
    }

    fn save(&mut self, commit: &mut Commit, state: State) -> Result<()> {
        let was_waiting = self.stored.is_some() && self.state == State::Pending;
        self.state = state;
        if state != State::Pending {
            self.command = None;
        }
        let last_used = commit.records.now.max(self.expires);
        let mut item = commit
            .records
            .item_expiring(&ACTION, &self.id, Some(last_used));
        if let Some(old) = &self.stored {
            item = Item {
                ttl: item.ttl,
                ..old.next_version()
            };
        }
        // The head's condition is not enough: a torn read can pair a new head with an old action.
        let unchanged = Condition::unchanged(self.stored.as_ref().map(|old| old.version));
        commit.put(item, self, unchanged)?;
        if was_waiting {
            commit
                .batch
                .delete(commit.records.key(&LAPSE_JOB, &self.id));
            if self.gate >= Gate::Person {
                // News that it waits, if that is still unsent, is no longer true.
                commit
                    .batch
                    .delete(commit.records.key(&NOTICE_JOB, &self.id));
            }
        }
        Ok(())
    }

    pub(super) fn propose(
        &mut self,
        commit: &mut Commit,
        command: &Command,
        plan: &Plan,
    ) -> Result<Outcome> {
        self.command = Some(command.clone());
        self.report = Report::of(plan, Tense::Would);
        self.summary.clone_from(&self.report.spoken);
        commit.audit(Event {
            changes: plan.change_lines(),
            member: self.asker.member.clone(),
            ..self.event(Happened::Proposed, &self.actor)
        })?;
        self.save(commit, State::Pending)?;
        let lapse = Work::Lapse {
            epoch: self.epoch.clone(),
            view: self.view(State::Pending).into(),
        };
        commit.enqueue(&Job::new(lapse), self.expires + 1)?;
        if self.gate >= Gate::Person {
            commit.notify(
                Notice::new(self.id.clone(), NoticeKind::Approval, &self.summary),
                self.expires,
            )?;
        }
        Ok(self.outcome())
    }

    pub(super) fn execute(
        &mut self,
        commit: &mut Commit,
        planning: &Planning,
        call: &Call,
        plan: &Plan,
    ) -> Result<Outcome> {
        let now = commit.records.now;
        self.report = Report::of(plan, Tense::Done);
        self.summary.clone_from(&self.report.spoken);
        self.is_undo = !plan.notes.undoes.is_empty();
        self.undoable = self.undoable_of(plan);
        self.report.offers_undo = self
            .undoable
            .as_ref()
            .is_some_and(|undoable| undoable.can_be_undone(KINDS))
            && !(self.is_undo || self.report.has_effects || self.report.has_erasure);

        let event = Event {
            changes: plan.change_lines(),
            member: call.asker.member.clone(),
            ..self.event(Happened::Executed, &call.caller.actor)
        };
        commit.apply(&planning.loaded, plan, event)?;
        if let Some(moving) = &planning.moving {
            moving.write(commit)?;
        }
        // A restore starts a new epoch, and is itself the first action of that one.
        self.epoch.clone_from(&commit.head.epoch);
        effects::enqueue(commit, planning, &self.id, plan, &mut self.report)?;
        if self.report.has_erasure {
            let erase = Work::Erase {
                action_id: self.id.clone(),
                forgotten: plan.notes.forgotten.clone(),
                reached: None,
            };
            commit.enqueue(&Job::new(erase), now + FIRST_ERASURE_SECONDS)?;
        }
        if call.options.by_pin && plan.may_open() {
            let member = call.asker.member.as_deref().unwrap_or_default();
            let message = format!(
                "{} That was approved with the PIN of {member}.",
                self.summary
            );
            commit.notify(
                Notice::new(format!("{}-pin", self.id), NoticeKind::Unlocked, &message),
                now + PATIENT_SECONDS,
            )?;
        }
        self.save(commit, State::Executed)?;
        Ok(self.outcome())
    }

    fn undoable_of(&self, plan: &Plan) -> Option<Undoable> {
        if plan.is_empty() || plan.notes.cannot_be_undone {
            return None;
        }
        let is_reversible = |edit: &Edit| {
            KINDS
                .of(&edit.path)
                .is_ok_and(|kind| !matches!(kind.undo, Undo::Never))
        };
        Some(Undoable {
            action_id: self.id.clone(),
            summary: self.summary.clone(),
            tools: plan.notes.tools.clone(),
            edits: plan.own_edits().filter(is_reversible).collect(),
            had_effects: !plan.effects.is_empty(),
        })
    }

    /// Stores a report that now says what came of the effects, and puts any news on the record.
    pub(super) fn amend(&mut self, commit: &mut Commit, news: Option<Happened>) -> Result<()> {
        if let Some(happened) = news {
            self.summary.clone_from(&self.report.spoken);
            commit.audit(self.event(happened, &self.actor))?;
        }
        self.save(commit, State::Executed)
    }

    fn lapse(&mut self, commit: &mut Commit) -> Result<()> {
        commit.audit(self.event(Happened::Expired, "clock"))?;
        self.save(commit, State::Expired)
    }

    /// For a stored action from which a text has been erased. It can then neither run nor be undone.
    pub fn without_undo(record: Value, now: i64) -> Result<Self> {
        let mut action: Self = serde_json::from_value(record).map_err(Error::internal)?;
        if let Some(undoable) = &mut action.undoable {
            undoable.edits.clear();
        }
        if action.command.take().is_some() {
            action.expires = now - 1;
        }
        Ok(action)
    }
}

/// What became of the job that waits for an action to lapse.
pub enum Lapse {
    Recorded,
    /// The action was decided in time, or is gone.
    NotNeeded,
    /// By this instance's clock it may wait until then.
    NotUntil(i64),
}

impl Actions<'_> {
    pub async fn record_lapse(&self, household: &str, action_id: &str) -> Result<Lapse> {
        let attempt = |_| async {
            let loaded = self
                .0
                .admit(&Caller::clock(household), &[Action::sort_key(action_id)])
                .await?;
            let mut action = match Action::among(&loaded, action_id).await? {
                Some(action) if action.state == State::Pending => action,
                _ => return Ok(Step::Done(Lapse::NotNeeded)),
            };
            if action.state_now(&loaded) == State::Pending {
                return Ok(Step::Done(Lapse::NotUntil(action.expires + 1)));
            }
            let mut commit = Commit::new(&self.0.store, &loaded);
            action.lapse(&mut commit)?;
            Ok(Step::Commit(commit.seal()?, Lapse::Recorded))
        };
        self.0.until_committed(household, attempt).await.result
    }
}
