//! The one way to write: replay, expiry, a fresh plan, the gate, the commit.
//!
//! Every commit marks its request id and its preview token as used, on condition that they were
//! not. A request without an id is given one. So when a commit gets no answer, the next attempt
//! either finds the mark and knows that it landed, or commits again, and at most one of the two can
//! land.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Caller, Command, Fields, Guard, Outcome, Report, Status,
    actions::Action,
    commit::Commit,
    decision::{self, Decision, Request, Shown, Situation},
    planning::Planning,
    preview::Preview,
};
use crate::{
    home::household::{Household, Plan},
    plan::{Doc, Gate, Tense, asker::Asker, entry},
    store::{CommitError, Condition, Loaded, OnDamage, keys, records::USED, retry::Step},
    values::{Code, Error, Result, hash, text},
};

const REQUEST_ID_CHARS: usize = 200;

/// The arguments that every writing tool takes.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Options {
    #[serde(default)]
    pub dry_run: bool,
    pub expected_token: Option<String>,
    pub request_id: Option<String>,
    pub member: Option<String>,
    /// The strictest gate that is met by a yes which the caller's edge saw given.
    #[serde(skip)]
    pub assent: Gate,
    /// That yes came as a spoken PIN.
    #[serde(skip)]
    pub by_pin: bool,
    /// The caller can approve anything itself, so a gated plan is shown to it and not left waiting.
    #[serde(skip)]
    pub shows_first: bool,
    #[serde(skip)]
    pub pointed_at: Option<PointedAt>,
}

impl Options {
    pub fn assenting(assent: Gate) -> Self {
        Self {
            assent,
            ..Self::default()
        }
    }
}

/// The entry that a person pressed a button on. A page can be hours old, and a name alone could now
/// find something else.
#[derive(Clone, Debug)]
pub struct PointedAt {
    pub path: String,
    /// The fingerprints that it may have, if a change since then matters.
    pub version: Option<String>,
}

impl PointedAt {
    async fn has_changed(&self, planning: &mut Planning<'_>) -> Result<bool> {
        let read = |home: Household| match home.kinds().of(&self.path) {
            Ok(_) => home.raw(&self.path),
            Err(_) => Ok(None),
        };
        let Some(stored) = planning.plan_until_loaded(&Asker::owner(), &read).await?? else {
            return Err(Error::not_found(
                "That is no longer there, so I did nothing. Look at the page again.",
            ));
        };
        let fingerprint = hash::fingerprint(stored.get().as_bytes());
        Ok(self
            .version
            .as_ref()
            .is_some_and(|seen| !seen.contains(&fingerprint)))
    }
}

pub enum Intent {
    Run(Command),
    Confirm {
        action_id: String,
    },
    Reject {
        action_id: String,
        reason: Option<String>,
    },
}

impl Intent {
    pub fn confirm(action_id: &str) -> Self {
        Self::Confirm {
            action_id: action_id.to_owned(),
        }
    }

    /// Equal for two requests that ask the same.
    fn fingerprint(&self) -> Result<String> {
        let decision = |tool: &str, action_id: &str| Command {
            tool: tool.into(),
            arguments: Fields::from_iter([("action_id".to_owned(), action_id.into())]),
        };
        let command = match self {
            Self::Run(command) => command,
            Self::Confirm { action_id } => &decision("action_confirm", action_id),
            Self::Reject { action_id, .. } => &decision("action_reject", action_id),
        };
        // The tool comes first, as it did in the marks that are already stored.
        let arguments = entry::encode_sorted(&command.arguments)?;
        let json = format!(
            r#"{{"tool":{},"arguments":{arguments}}}"#,
            entry::encode(&command.tool)?
        );
        Ok(hash::fingerprint(json.as_bytes()))
    }
}

/// Marks a preview token or a request id as spent.
#[derive(Serialize, Deserialize)]
struct Used {
    request: String,
    action_id: String,
    /// Lets a call whose commit went unanswered recognise that commit as its own.
    call: String,
}

/// One call, which stays the same over however many attempts it takes.
pub(super) struct Call<'a> {
    pub guard: &'a Guard,
    pub caller: &'a Caller,
    pub asker: Asker,
    pub options: Options,
    pub preview: Option<Preview>,
    /// The fingerprint of what is asked.
    pub request: String,
    intent: &'a Intent,
    id: String,
    request_id: String,
    /// The caller gave a token or a request id, and so may come back for this very result.
    may_repeat: bool,
}

impl Guard {
    /// Decides and commits. Any effects are left to their job; `jobs::submit` also runs that.
    pub async fn submit(
        &self,
        caller: &Caller,
        intent: &Intent,
        options: Options,
    ) -> Result<Outcome> {
        let call = match Call::new(self, caller, intent, options) {
            Ok(call) => call,
            Err(error) => return Err(self.refusal(caller, error).await),
        };
        if call.options.dry_run {
            return match call.attempt(false).await? {
                Step::Done(outcome) | Step::Commit(_, outcome) => outcome,
                Step::ReadAgain => Err(CommitError::Busy.into()),
            };
        }
        let retried = self
            .until_committed(&caller.household, |may_have_landed| {
                call.attempt(may_have_landed)
            })
            .await;
        let result = retried.result.flatten();
        let is_refused = match &result {
            Ok(outcome) => outcome.status != Status::Executed && outcome.error().is_some(),
            Err(_) => true,
        };
        if is_refused && retried.may_have_landed {
            let cause = result.err().and_then(|error| error.cause);
            return Err(Error {
                cause,
                ..Error::outcome_unknown(&call.request_id)
            });
        }
        result
    }

    /// A dry run. `member` is who is asking, if that is known.
    pub async fn preview(
        &self,
        caller: &Caller,
        intent: &Intent,
        member: Option<String>,
    ) -> Result<Outcome> {
        self.submit(
            caller,
            intent,
            Options {
                dry_run: true,
                member,
                ..Options::default()
            },
        )
        .await
    }

    /// For a command that the owner typed in full, so that typing it was the approval, and for
    /// Steward's own jobs, which a person approved along with the plan that set them.
    pub async fn submit_as_owner(&self, owner: &Caller, command: Command) -> Result<Outcome> {
        let intent = Intent::Run(command);
        let preview = self.preview(owner, &intent, None).await?;
        if preview.report.is_empty {
            return Ok(preview);
        }
        let options = Options {
            expected_token: preview.preview_token().map(str::to_owned),
            ..Options::assenting(Gate::Console)
        };
        self.submit(owner, &intent, options).await?.into_result()
    }
}

/// An attempt can commit and still refuse, as when it records that an action has lapsed.
pub(super) type Attempt = Step<Result<Outcome>>;

impl<'a> Call<'a> {
    fn new(
        guard: &'a Guard,
        caller: &'a Caller,
        intent: &'a Intent,
        options: Options,
    ) -> Result<Self> {
        let given = |value: &Option<String>| value.clone().filter(|value| !value.trim().is_empty());
        let token = given(&options.expected_token);
        let request_id = given(&options.request_id);
        let asker = Asker {
            member: given(&options.member)
                .as_deref()
                .map(text::name)
                .transpose()?,
            pointing_at: options.pointed_at.as_ref().map(|entry| entry.path.clone()),
            ..caller.asker.clone()
        };
        let preview = match &token {
            Some(token) if !options.dry_run => {
                Some(Preview::open(&guard.store.keys, caller, token)?)
            }
            _ => None,
        };
        Ok(Self {
            guard,
            caller,
            asker,
            options,
            preview,
            request: intent.fingerprint()?,
            intent,
            id: keys::random_id()?,
            may_repeat: token.is_some() || request_id.is_some(),
            request_id: match request_id {
                Some(id) => text::line(&id, REQUEST_ID_CHARS, "request id")?,
                None => keys::random_id()?,
            },
        })
    }

    /// The preview, if it was of this very request. Only then is its token spent.
    pub fn own_preview(&self) -> Option<&Preview> {
        self.preview
            .as_ref()
            .filter(|preview| preview.request == self.request)
    }

    fn request_mark(&self) -> String {
        hash::fingerprint(self.request_id.as_bytes())
    }

    /// The ids of the records that say that this call has been made.
    fn marks(&self) -> Vec<String> {
        let mut marks = Vec::new();
        if !self.options.dry_run {
            marks.push(self.request_mark());
            marks.extend(
                self.own_preview()
                    .map(|preview| format!("token#{}", preview.nonce)),
            );
        }
        marks
    }

    async fn attempt(&self, may_have_landed: bool) -> Result<Attempt> {
        let commands = self.guard.commands;
        let mut docs = BTreeSet::from([Doc::Profile]);
        let mut on_damage = OnDamage::Fail;
        // The items besides the documents on which the outcome depends.
        let mut watched: Vec<String> = self
            .marks()
            .iter()
            .map(|mark| USED.sort_key(mark))
            .collect();
        match self.intent {
            Intent::Run(command) => {
                docs.extend(commands.documents(command));
                on_damage = commands.on_damage(command);
            }
            Intent::Confirm { action_id } | Intent::Reject { action_id, .. } => {
                watched.push(Action::sort_key(action_id))
            }
        }
        let loaded = self
            .guard
            .load(self.caller, &docs, &watched, on_damage)
            .await?;
        if let Some(outcome) = self.replay(&loaded).await? {
            return Ok(Step::Done(Ok(outcome)));
        }

        let mut planning = Planning::new(self.guard, self.caller, loaded);
        let attempt = match self.intent {
            Intent::Run(command) => self.run(&mut planning, command).await,
            Intent::Confirm { action_id } => self.confirm(&mut planning, action_id).await,
            Intent::Reject { action_id, reason } => {
                self.reject(&planning.loaded, action_id, reason.as_deref())
                    .await
            }
        };
        let attempt = attempt.unwrap_or_else(|error| Step::Done(Err(error)));

        // The read was no snapshot. It may show what this very request did, yet miss the mark that
        // says so.
        let could_be_a_repeat =
            self.may_repeat || may_have_landed || !matches!(self.intent, Intent::Run(_));
        if matches!(attempt, Step::Done(_)) && could_be_a_repeat && !watched.is_empty() {
            let Loaded { records, items, .. } = &planning.loaded;
            let again = records.table.get(&records.partition, &watched).await?;
            if again
                .iter()
                .any(|item| items.get(&item.key.sort_key) != Some(item))
            {
                return Ok(Step::ReadAgain);
            }
        }
        Ok(attempt)
    }

    async fn replay(&self, loaded: &Loaded) -> Result<Option<Outcome>> {
        for mark in self.marks() {
            let Some(item) = loaded.items.get(&USED.sort_key(&mark)) else {
                continue;
            };
            let used: Used = loaded.records.open(item).await?;
            if used.request != self.request {
                return Err(Error::new(
                    Code::RequestIdReused,
                    "That request id was already used for something else. Use a new one.",
                ));
            }
            let Some(action) = Action::fetch(&loaded.records, &used.action_id).await? else {
                return Err(Error::new(
                    Code::Expired,
                    "That was done more than 30 days ago. Make a new request.",
                ));
            };
            let is_rejecting = matches!(self.intent, Intent::Reject { .. });
            let outcome = action.stored_outcome(loaded, is_rejecting)?;
            return Ok(Some(Outcome {
                is_replay: used.call != self.id,
                ..outcome
            }));
        }
        Ok(None)
    }

    async fn run(&self, planning: &mut Planning<'_>, command: &Command) -> Result<Attempt> {
        if let Some(preview) = &self.preview {
            preview.check_fresh(&planning.loaded)?;
        }
        let agreed_digest = self.preview.as_ref().map(|preview| preview.digest.as_str());
        let plan = planning.plan(&self.asker, command, agreed_digest).await??;
        let revision = planning.loaded.head.revision;
        let is_page_outdated = match &self.options.pointed_at {
            Some(entry) => entry.has_changed(planning).await?,
            None => false,
        };
        if planning.loaded.head.revision != revision {
            return Ok(Step::ReadAgain);
        }
        let shown = match &self.preview {
            Some(preview) if preview.request == self.request && preview.digest == plan.digest => {
                Shown::ThisPlan
            }
            Some(_) => Shown::AnotherPlan,
            None if is_page_outdated && !self.options.dry_run => Shown::AnotherPlan,
            None => Shown::Nothing,
        };
        let request = Request::Call {
            shows_first: self.options.shows_first,
            may_repeat: self.may_repeat,
        };
        let action = Action::new(&planning.loaded, self, command, &plan)?;
        self.conclude(planning, request, shown, action, &plan)
    }

    /// Decides the gate, and does what that comes to.
    pub fn conclude(
        &self,
        planning: &Planning,
        request: Request,
        shown: Shown,
        mut action: Action,
        plan: &Plan,
    ) -> Result<Attempt> {
        let decision = decision::decide(Situation {
            request,
            gate: action.gate(),
            is_empty: plan.is_empty(),
            is_dry_run: self.options.dry_run,
            shown,
            assent: self.options.assent,
            is_pin_refused: self.options.by_pin && plan.may_open() && !plan.notes.pin_may_open,
        });
        let loaded = &planning.loaded;
        let mut commit = Commit::new(&self.guard.store, loaded);
        let outcome = match decision {
            Decision::Execute => action.execute(&mut commit, planning, self, plan)?,
            Decision::Propose => match self.intent {
                Intent::Run(command) => action.propose(&mut commit, command, plan)?,
                _ => return Err(Error::internal("a confirmation was proposed")),
            },
            Decision::Show(why) => {
                let preview_token = Preview::token(
                    &self.guard.store.keys,
                    self.caller,
                    loaded,
                    &self.request,
                    plan,
                )?;
                let status = Status::Shown { why, preview_token };
                let shown =
                    Outcome::new(status, action.stored_id(), Report::of(plan, Tense::Would));
                return Ok(Step::Done(Ok(shown)));
            }
            Decision::NothingToDo => {
                let nothing = Outcome::new(Status::Executed, None, Report::of(plan, Tense::Done));
                return Ok(Step::Done(Ok(nothing)));
            }
            Decision::NeedsPerson => return Ok(Step::Done(Ok(action.still_pending(plan)))),
            Decision::RefusePin => {
                let message = "A PIN can't open anything in this household. Approve it in Steward's console, or have an adult allow unlocking by PIN there.";
                return Err(Error::new(Code::NeedsPerson, message));
            }
        };
        self.finish(commit, &action, outcome)
    }

    pub fn finish(&self, mut commit: Commit, action: &Action, outcome: Outcome) -> Result<Attempt> {
        let used = Used {
            request: self.request.clone(),
            action_id: action.id.clone(),
            call: self.id.clone(),
        };
        for mark in self.marks() {
            commit.put(commit.records.item(&USED, &mark), &used, Condition::Absent)?;
        }
        Ok(Step::Commit(commit.seal()?, Ok(outcome)))
    }
}
