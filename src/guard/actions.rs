//! Actions: every write is one. A pending action holds what was shown, and runs only if a fresh plan still matches it.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Caller, Command, Fields, Guard, Reply,
    audit::{Event, Happened},
    commit::Commit,
    effects, erasure, outbox, preview,
    reply::{Envelope, Status, how_to_pass},
    write::{Call, Step},
};
use crate::{
    home::{
        Answer, Code, Error, Gate, Plan, Result, asker::Asker, entry, house::Timer, paging, plan::Edit, speech, text,
        undo::Undoable,
    },
    outside::notify::Notice,
    store::{Condition, Item, Range, keys, load::Loaded, record},
};

/// How long a result can be replayed.
pub const KEPT_SECONDS: i64 = 30 * 86_400;
/// An adult may be out for the day.
const PATIENT_SECONDS: i64 = 86_400;
pub(super) const ACTIONS: &str = "action#";
/// A small copy of each pending action, so that listing them does not read the history.
pub(super) const PENDING: &str = "pending#";
const LISTED_AT_ONCE: usize = 20;

pub(super) fn sort(id: &str) -> String {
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
    Timestamp::from_second(seconds).unwrap_or_default().to_string()
}

impl Action {
    /// Ids start with the revision, so they sort by time.
    pub fn new(guard: &Guard, commit: &Commit, call: &Call, command: &Command, plan: &Plan) -> Result<Self> {
        let created = guard.now().as_second();
        let is_patient = (plan.gate() == Gate::Console || plan.telling.can_wait)
            && plan.telling.effects.iter().all(|effect| effect.device().is_none())
            && !plan.edits.iter().any(Edit::is_of::<Timer>);
        Ok(Self {
            id: format!("a{:07x}{}", commit.head.revision, entry::hex(&keys::random::<2>()?)),
            state: State::Pending,
            tool: command.tool.clone(),
            command: None,
            asker: call.asker.clone(),
            actor: call.caller.actor.clone(),
            gate: plan.gate(),
            rule: plan.telling.rule.clone(),
            digest: plan.digest.clone(),
            epoch: commit.head.epoch.clone(),
            created,
            expires: created + if is_patient { PATIENT_SECONDS } else { preview::LIFETIME_SECONDS },
            summary: plan.spoken(false),
            reply: Fields::new(),
            undoable: None,
            is_undo: false,
            version: 0,
        })
    }

    pub async fn read(guard: &Guard, item: &Item) -> Result<Self> {
        Ok(Self { version: item.version, ..record::unpack(&*guard.table, item).await? })
    }

    /// Time alone lapses an action. Recording that is bookkeeping.
    fn state_now(&self, guard: &Guard, loaded: &Loaded) -> State {
        let has_lapsed = guard.now().as_second() > self.expires || self.epoch != loaded.head.epoch;
        if self.state == State::Pending && has_lapsed { State::Expired } else { self.state }
    }

    pub fn stored_reply(&self, guard: &Guard, loaded: &Loaded, was_rejecting: bool) -> Result<Reply> {
        match self.state_now(guard, loaded) {
            State::Expired => Err(lapsed()),
            State::Rejected if !was_rejecting => {
                Err(Error::new(Code::NotPending, "That was turned down, so it will not run. Ask for it afresh if you want it."))
            }
            _ => Ok(Reply::stored(self.reply.clone())),
        }
    }

    fn event(&self, happened: Happened, actor: &str, member: Option<&String>, changes: Vec<String>) -> Event {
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

    fn save(&mut self, guard: &Guard, commit: &mut Commit, state: State, reply: &Reply) -> Result<()> {
        (self.state, self.reply) = (state, reply.fields.clone());
        self.command.take_if(|_| state != State::Pending);
        let tidy_at = Some(guard.now().as_second().max(self.expires) + KEPT_SECONDS);
        let item = record::pack(commit.loaded.key(sort(&self.id)), self, tidy_at, &mut commit.batch)?;
        // The head's condition is not enough: a torn read can pair a new head with this action as it was.
        let condition = if self.version == 0 { Condition::Absent } else { Condition::Version(self.version) };
        commit.batch.put(Item { version: self.version + 1, ..item }, condition);
        let marker = commit.loaded.key(format!("{PENDING}{}", self.id));
        if state == State::Pending {
            let item = record::pack(marker, &(&self.epoch, self.view(state)), tidy_at, &mut commit.batch)?;
            commit.batch.put(Item { due_at: Some(self.expires + 1), ..item }, Condition::Always);
        } else if self.version > 0 {
            commit.batch.delete(marker);
            if self.gate >= Gate::Person {
                // News that it waits, if still unsent, is no longer true.
                commit.batch.delete(outbox::key(&commit.loaded.partition, &self.id));
            }
        }
        Ok(())
    }

    pub fn propose(&mut self, guard: &Guard, commit: &mut Commit, command: &Command, plan: &Plan) -> Result<Reply> {
        let mut envelope = Envelope::new(Status::NeedsConfirmation, plan);
        (envelope.action_id, envelope.expires_at) = (Some(self.id.clone()), Some(instant(self.expires)));
        let reply = envelope.reply(plan);
        self.command = Some(command.clone());
        if self.gate >= Gate::Person {
            let notice = Notice {
                id: self.id.clone(),
                kind: "approval".into(),
                title: "Waiting for approval".into(),
                message: text::shorten(&self.summary, 2_000),
            };
            commit.batch.put(outbox::owe(&commit.loaded.partition, notice, self.created, self.expires)?, Condition::Always);
        }
        commit.audit(guard, self.event(Happened::Proposed, &self.actor, self.asker.member.as_ref(), plan.change_lines()))?;
        self.save(guard, commit, State::Pending, &reply).map(|()| reply)
    }

    pub fn execute(&mut self, guard: &Guard, commit: &mut Commit, call: &Call, plan: &Plan) -> Result<Reply> {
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
            commit.batch.put(outbox::owe(&commit.loaded.partition, notice, now, now + PATIENT_SECONDS)?, Condition::Always);
        }
        erasure::owe(guard, commit, &self.id, plan)?;
        (self.summary, self.is_undo) = (plan.spoken(true), !plan.telling.undoes.is_empty());
        self.undoable = (!plan.is_empty() && !plan.telling.ends_epoch && !plan.telling.is_final).then(|| Undoable {
            action_id: self.id.clone(),
            summary: self.summary.clone(),
            tools: plan.telling.tools.clone(),
            edits: plan.edits.iter().filter(|edit| entry::kind_of(&edit.path).is_ok_and(|kind| kind.undoable)).cloned().collect(),
            had_effects: !plan.telling.effects.is_empty(),
        });
        commit.execute(
            guard,
            plan,
            self.event(Happened::Executed, &call.caller.actor, call.asker.member.as_ref(), plan.change_lines()),
        )?;
        self.save(guard, commit, State::Executed, &reply).map(|()| reply)
    }

    /// For a stored action from which a text was erased: it can then neither run nor be undone.
    pub fn defused(record: serde_json::Value, now: i64) -> Result<serde_json::Value> {
        let mut action: Self = entry::decode(&entry::encode(&record)?)?;
        action.undoable.iter_mut().for_each(|undoable| undoable.edits.clear());
        if action.command.take().is_some() {
            action.expires = now - 1;
        }
        serde_json::to_value(action).map_err(Error::internal)
    }

    pub fn last_reply(&self) -> Reply {
        Reply::stored(self.reply.clone())
    }

    /// Stores what came of its effects, for any replay, and puts a failure on the record.
    pub fn amend(&mut self, guard: &Guard, commit: &mut Commit, reply: &Reply, went_wrong: bool) -> Result<()> {
        if went_wrong {
            reply.spoken().clone_into(&mut self.summary);
            commit.audit(guard, self.event(Happened::Failed, &self.actor, None, Vec::new()))?;
        }
        self.save(guard, commit, State::Executed, reply)
    }

    /// The age is checked because an expired item can linger, after the rows that its edits point to have gone.
    pub fn into_undoable(self, guard: &Guard, loaded: &Loaded, is_named: bool) -> Option<Undoable> {
        let is_current = self.epoch == loaded.head.epoch && guard.now().as_second() < self.created + KEPT_SECONDS;
        self.undoable.filter(|_| is_current && (is_named || !self.is_undo))
    }

    /// The commit that records a lapse, if this action has lapsed and that is not on the record yet.
    pub fn record_lapse<'a>(&mut self, guard: &Guard, loaded: &'a Loaded) -> Result<Option<Commit<'a>>> {
        if self.state != State::Pending || self.state_now(guard, loaded) != State::Expired {
            return Ok(None);
        }
        let mut commit = Commit::new(loaded);
        commit.audit(guard, self.event(Happened::Expired, "clock", None, Vec::new()))?;
        self.save(guard, &mut commit, State::Expired, &Reply::stored(self.reply.clone())).map(|()| Some(commit))
    }

    fn view(&self, status: State) -> ActionView {
        let reply = Reply::stored(self.reply.clone());
        ActionView {
            action_id: self.id.clone(),
            status,
            tool: self.tool.clone(),
            gate: self.gate,
            summary: self.summary.clone(),
            changes: reply.change_lines().into_iter().take(crate::home::limits::PAGE).map(str::to_owned).collect(),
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
    Error::new(Code::Expired, "That waited too long and has lapsed, so nothing was changed. Ask for it again.")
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

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Which {
    #[default]
    Pending,
    All,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Listing {
    pub status: Option<Which>,
    pub cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Actions {
    /// The latest first.
    pub actions: Vec<ActionView>,
    pub next_cursor: Option<String>,
}

impl Guard {
    async fn decidable(&self, call: &Call<'_>, loaded: &Loaded, id: &str) -> Result<Action> {
        let item = loaded
            .items
            .get(&sort(id))
            .ok_or_else(|| Error::not_found("I have no such request waiting. Ask what is pending."))?;
        let action = Action::read(self, item).await?;
        let named = Command { tool: action.tool.clone(), arguments: Fields::new() };
        self.commands.permits(&call.asker, action.command.as_ref().unwrap_or(&named))?;
        Ok(action)
    }

    /// The reply for an action that has lapsed, with the commit that records it if one is owed.
    fn refuse_lapsed(&self, call: &Call, loaded: &Loaded, action: &mut Action) -> Result<Step> {
        match action.record_lapse(self, loaded)?.filter(|_| !call.dry_run) {
            Some(commit) => Ok(Step::Commit(commit.seal(self)?, lapsed().into())),
            None => Err(lapsed()),
        }
    }

    pub(super) async fn confirm(&self, call: &Call<'_>, loaded: &mut Loaded, id: &str) -> Result<Step> {
        let mut action = self.decidable(call, loaded, id).await?;
        let command = match (action.state_now(self, loaded), action.command.clone()) {
            (State::Pending, Some(command)) => command,
            (State::Expired, _) => return self.refuse_lapsed(call, loaded, &mut action),
            _ => return Ok(Step::Answer(action.stored_reply(self, loaded, false)?.replayed())),
        };
        if let Some(preview) = &call.preview {
            preview.check_fresh(self, loaded)?;
        }
        let agreed =
            call.preview.as_ref().filter(|seen| seen.request == call.request).map_or(&action.digest, |seen| &seen.digest).clone();
        // Planned for whoever asked, so that their policies apply however it is confirmed.
        let asker = Asker { member: action.asker.member.clone().or_else(|| call.asker.member.clone()), ..action.asker.clone() };
        let mut plan =
            self.plan(call.caller, &asker, loaded, &command, Some(&agreed)).await?.map_err(|error| match error.code {
                Code::Unavailable => error,
                _ => Error::new(Code::PreviewChanged, format!("{} {error}", preview::CHANGED)),
            })?;
        // Whoever confirms a routine must have the right to every tool inside it.
        for tool in &plan.telling.tools {
            self.commands.permits(&call.asker, &Command { tool: tool.clone(), arguments: Fields::new() })?;
        }
        if action.gate > plan.telling.gate {
            (plan.telling.gate, plan.telling.rule) = (action.gate, action.rule.clone());
        }
        (action.gate, action.rule) = (plan.telling.gate, plan.telling.rule.clone());
        let shown =
            || Ok::<_, Error>(self.preview(call.caller, loaded, &call.request, &plan)?.with("actionId", action.id.clone()));
        if call.dry_run {
            return Ok(Step::Answer(shown()?.with("previewChanged", action.digest != plan.digest)));
        } else if action.gate > call.assent {
            let message = format!("I can't approve that myself. {}", how_to_pass(action.gate));
            return Ok(Step::Answer(Reply::stored(action.reply.clone()).failing(Error::new(Code::NeedsPerson, message))));
        } else if call.by_pin && plan.may_open() && !plan.telling.takes_pin {
            let message = "A PIN can't open anything in this household. Approve it in Steward's console, or have an adult allow unlocking by PIN there.";
            return Err(Error::new(Code::NeedsPerson, message));
        } else if agreed != plan.digest {
            return Ok(Step::Answer(shown()?.failing(preview::changed(&plan))));
        }
        let mut commit = Commit::new(loaded);
        let reply = action.execute(self, &mut commit, call, &plan)?;
        call.finish(self, commit, &action, reply)
    }

    pub(super) async fn reject(&self, call: &Call<'_>, loaded: &Loaded, id: &str, reason: Option<&str>) -> Result<Step> {
        let mut action = self.decidable(call, loaded, id).await?;
        match action.state_now(self, loaded) {
            State::Pending => {}
            State::Expired => return self.refuse_lapsed(call, loaded, &mut action),
            State::Executed => {
                return Err(Error::new(
                    Code::NotPending,
                    "That has already been done, so it can't be turned down. Ask me to change it back.",
                ));
            }
            State::Rejected => {
                return Err(Error::new(Code::NotPending, "That was already turned down. There is nothing more to do."));
            }
        }
        let (status, spoken) = match call.dry_run {
            true => (Status::DryRun, "I would drop that request."),
            false => (Status::Rejected, "All right, I won't do that. Nothing was changed."),
        };
        let mut reply = Reply::new(spoken.into(), Envelope::bare(status)).with("actionId", action.id.clone());
        reply.fields.extend(action.reply.get("demo").map(|demo| ("demo".into(), demo.clone())));
        if call.dry_run {
            return Ok(Step::Answer(reply));
        }
        let reason =
            reason.filter(|reason| !reason.trim().is_empty()).map(|reason| text::line(reason, 500, "reason")).transpose()?;
        let mut commit = Commit::new(loaded);
        commit.audit(
            self,
            Event { reason, ..action.event(Happened::Rejected, &call.caller.actor, call.asker.member.as_ref(), Vec::new()) },
        )?;
        action.save(self, &mut commit, State::Rejected, &reply)?;
        call.finish(self, commit, &action, reply)
    }

    /// One action of the last 30 days, with the last reply about it.
    pub async fn action(&self, caller: &Caller, id: &str) -> Result<Option<(ActionView, Reply)>> {
        let loaded = self.load(caller, &[], &[sort(id)]).await?;
        let Some(item) = loaded.items.get(&sort(id)) else { return Ok(None) };
        let action = Action::read(self, item).await?;
        Ok(Some((action.view(action.state_now(self, &loaded)), Reply::stored(action.reply))))
    }

    pub async fn actions(&self, caller: &Caller, input: Listing) -> Result<Answer<Actions>> {
        let loaded = self.load(caller, &[], &[]).await?;
        let which = input.status.unwrap_or_default();
        let prefix = if which == Which::All { ACTIONS } else { PENDING };
        if input.cursor.as_ref().is_some_and(|cursor| cursor.len() > 40 || !cursor.starts_with('a')) {
            return Err(paging::bad_cursor());
        }
        let mut range = Range {
            after: input.cursor.map(|id| format!("{prefix}{id}")),
            newest_first: true,
            ..Range::new(prefix, LISTED_AT_ONCE + 1)
        };
        let mut actions = Vec::new();
        while actions.len() <= LISTED_AT_ONCE {
            let items = self.table.query(&loaded.partition, &range).await?;
            for item in &items {
                if which == Which::All {
                    let action = Action::read(self, item).await?;
                    actions.push(action.view(action.state_now(self, &loaded)));
                } else if item.due_at > Some(self.now().as_second()) {
                    let (epoch, view): (String, ActionView) = record::unpack(&*self.table, item).await?;
                    actions.extend((epoch == loaded.head.epoch).then_some(view));
                }
            }
            let Some(last) = items.get(LISTED_AT_ONCE) else { break };
            range.after = Some(last.key.sort.clone());
        }
        let has_more = actions.len() > LISTED_AT_ONCE;
        actions.truncate(LISTED_AT_ONCE);
        let count = format!("{}{}", if has_more { "More than " } else { "" }, speech::count(actions.len(), "request"));
        let spoken = match (actions.first(), which) {
            (None, _) => "Nothing is waiting for approval.".to_owned(),
            (Some(latest), Which::Pending) => format!("{count} waiting for approval. The latest: {}", latest.summary),
            (Some(latest), Which::All) => format!("{count} in the last 30 days. The latest: {}", latest.summary),
        };
        let next_cursor = actions.last().filter(|_| has_more).map(|action| action.action_id.clone());
        Ok(Answer { spoken, fields: Actions { actions, next_cursor } })
    }
}
