//! The one way to write: replay, expiry, a fresh plan, the gate, the commit.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Caller, Command, Guard, Reply,
    actions::{self, Action, KEPT_SECONDS},
    commit::{Attempts, Commit},
    preview::{self, Preview},
    reply::{Envelope, Status, fields_of},
};
use crate::{
    plan::{Doc, Gate, asker::Asker},
    store::{Batch, Condition, keys, load::Loaded, record},
    values::{Code, Error, Result, hash, text},
};

/// The arguments that every writing tool takes.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Options {
    #[serde(default)]
    pub dry_run: bool,
    pub expected_token: Option<String>,
    pub request_id: Option<String>,
    pub member: Option<String>,
    /// The caller can approve anything itself, so a plan with a gate is shown to it rather than left waiting.
    #[serde(skip)]
    pub shows_first: bool,
    #[serde(skip)]
    pub pointed_at: Option<PointedAt>,
    /// The person's yes came as a spoken PIN.
    #[serde(skip)]
    pub by_pin: bool,
}

/// The entry that a person pressed a button on. A page can be hours old, and a name alone could now find something else.
#[derive(Clone, Debug)]
pub struct PointedAt {
    pub path: String,
    /// The fingerprints that it may have, if a change since then matters.
    pub version: Option<String>,
}

impl PointedAt {
    fn has_changed(&self, loaded: &Loaded, now: jiff::Timestamp) -> Result<bool> {
        let stored = loaded
            .snapshot
            .run(now, &Asker::owner(), |home| home.raw(&self.path))
            .unwrap_or(Ok(None))?;
        let stored = stored.ok_or_else(|| {
            Error::not_found("That is no longer there, so I did nothing. Look at the page again.")
        })?;
        Ok(self
            .version
            .as_ref()
            .is_some_and(|seen| !seen.contains(&hash::fingerprint(stored.get().as_bytes()))))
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
    pub caller: &'a Caller,
    pub asker: Asker,
    pub intent: &'a Intent,
    pub dry_run: bool,
    pub preview: Option<Preview>,
    /// The strictest gate that the way this call arrived satisfies.
    pub assent: Gate,
    pub request: String,
    id: String,
    request_id: String,
    /// The caller gave a token or a request id, and so may come back for this very result.
    is_keyed: bool,
    pub by_pin: bool,
    shows_first: bool,
    pointed_at: Option<PointedAt>,
}

pub(super) enum Step {
    Answer(Reply),
    Commit(Batch, Reply),
}

impl Intent {
    pub fn confirm(action_id: &str) -> Self {
        Self::Confirm {
            action_id: action_id.to_owned(),
        }
    }

    fn fingerprint(&self) -> Result<String> {
        let decision = |tool: &str, id: &String| Command {
            tool: tool.into(),
            arguments: fields_of(serde_json::json!({ "action_id": id })),
        };
        match self {
            Self::Run(command) => command.fingerprint(),
            Self::Confirm { action_id } => decision("action_confirm", action_id).fingerprint(),
            Self::Reject { action_id, .. } => decision("action_reject", action_id).fingerprint(),
        }
    }
}

impl Call<'_> {
    fn request_sort(&self) -> String {
        format!("used#{}", hash::fingerprint(self.request_id.as_bytes()))
    }

    fn used_sorts(&self) -> Vec<String> {
        // A token is spent only by the request that it previewed.
        let token = self
            .preview
            .iter()
            .filter(|preview| preview.request == self.request)
            .map(|preview| format!("used#token#{}", preview.nonce));
        if self.dry_run {
            Vec::new()
        } else {
            [self.request_sort()].into_iter().chain(token).collect()
        }
    }

    /// The items besides the documents on which the outcome depends.
    fn watched(&self) -> Vec<String> {
        let action = match self.intent {
            Intent::Run(_) => None,
            Intent::Confirm { action_id } | Intent::Reject { action_id, .. } => {
                Some(actions::sort_key(action_id))
            }
        };
        self.used_sorts().into_iter().chain(action).collect()
    }

    pub fn finish(
        &self,
        guard: &Guard,
        mut commit: Commit,
        action: &Action,
        reply: Reply,
    ) -> Result<Step> {
        let used = Used {
            request: self.request.clone(),
            action_id: action.id.clone(),
            call: self.id.clone(),
        };
        for sort_key in self.used_sorts() {
            let ttl = Some(guard.now().as_second() + KEPT_SECONDS);
            let item = record::pack(commit.loaded.key(sort_key), &used, ttl, &mut commit.batch)?;
            commit.batch.put(item, Condition::Absent);
        }
        Ok(Step::Commit(commit.seal(guard)?, reply))
    }
}

impl Guard {
    /// `assent` is `Gate::Run` for an ordinary call. It is more only when the caller's edge saw a yes given.
    pub async fn write(
        &self,
        caller: &Caller,
        intent: &Intent,
        options: Options,
        assent: Gate,
    ) -> Reply {
        let call = match self.begin(caller, intent, options, assent) {
            Ok(call) => call,
            // A revoked token is told that, and nothing else.
            Err(error) => return self.admit(caller).await.err().unwrap_or(error).into(),
        };
        if call.dry_run {
            return match self.attempt(&call, false).await {
                Ok(Some(Step::Answer(reply) | Step::Commit(_, reply))) => reply,
                Ok(None) => Error::from(crate::store::CommitError::Busy).into(),
                Err(error) => error.into(),
            };
        }
        let mut attempts = self.attempts(&caller.household).await;
        let reply = self
            .persist(&call, &mut attempts)
            .await
            .unwrap_or_else(Reply::from);
        if reply.error.is_some() && attempts.may_have_landed() {
            let message = "I couldn't tell whether that went through. Ask again with the same request id, and it will happen only once.";
            let error = Error {
                cause: reply.error.and_then(|error| error.cause),
                ..Error::new(Code::OutcomeUnknown, message)
            };
            return Reply::from(error).with("requestId", call.request_id);
        }
        drop(attempts);
        // If this fails, the reply already says that the outcome is not known, and the tick looks into it.
        let reply = match reply
            .text("actionId")
            .filter(|_| reply.fields.contains_key("effects") && !reply.flag("replayed"))
        {
            Some(id) => self
                .see_to(&caller.household, id, false)
                .await
                .ok()
                .flatten()
                .unwrap_or(reply),
            None => reply,
        };
        self.finish_forgetting(&caller.household, reply).await
    }

    /// For a command that the owner typed in full, so that typing it was the approval.
    pub async fn write_as_owner(&self, owner: &Caller, intent: &Intent) -> Reply {
        let preview = self
            .write(
                owner,
                intent,
                Options {
                    dry_run: true,
                    ..Options::default()
                },
                Gate::Run,
            )
            .await;
        match preview
            .text("previewToken")
            .filter(|_| !preview.change_lines().is_empty())
        {
            Some(token) => {
                self.write(
                    owner,
                    intent,
                    Options {
                        expected_token: Some(token.to_owned()),
                        ..Options::default()
                    },
                    Gate::Console,
                )
                .await
            }
            None => preview,
        }
    }

    fn begin<'a>(
        &self,
        caller: &'a Caller,
        intent: &'a Intent,
        options: Options,
        assent: Gate,
    ) -> Result<Call<'a>> {
        let given = |value: Option<String>| value.filter(|value| !value.trim().is_empty());
        let (token, request_id) = (given(options.expected_token), given(options.request_id));
        let member = given(options.member)
            .as_deref()
            .map(text::name)
            .transpose()?;
        Ok(Call {
            caller,
            asker: Asker {
                member,
                pointing_at: options.pointed_at.as_ref().map(|entry| entry.path.clone()),
                ..caller.asker.clone()
            },
            intent,
            dry_run: options.dry_run,
            preview: token
                .as_deref()
                .filter(|_| !options.dry_run)
                .map(|token| self.open_preview(caller, token))
                .transpose()?,
            assent,
            request: intent.fingerprint()?,
            id: keys::random_id()?,
            by_pin: options.by_pin,
            shows_first: options.shows_first,
            pointed_at: options.pointed_at,
            is_keyed: token.is_some() || request_id.is_some(),
            request_id: request_id
                .map_or_else(keys::random_id, |id| text::line(&id, 200, "request id"))?,
        })
    }

    async fn persist(&self, call: &Call<'_>, attempts: &mut Attempts<'_>) -> Result<Reply> {
        loop {
            match self.attempt(call, attempts.may_have_landed()).await? {
                Some(Step::Answer(reply)) => return Ok(reply),
                Some(Step::Commit(batch, reply)) => {
                    if attempts.land(batch).await? {
                        return Ok(reply);
                    }
                }
                None => attempts.pause().await?,
            }
        }
    }

    /// `None` if what it read changed under it.
    async fn attempt(&self, call: &Call<'_>, is_repeat: bool) -> Result<Option<Step>> {
        let docs = match call.intent {
            Intent::Run(command) => [self.commands.documents(command), &[Doc::Profile]].concat(),
            _ => vec![Doc::Profile],
        };
        let watched = call.watched();
        let mut loaded = self.load(call.caller, &docs, &watched).await?;
        if let Some(reply) = self.replay(call, &loaded).await? {
            return Ok(Some(Step::Answer(reply)));
        }
        let step = match call.intent {
            Intent::Run(command) => self.run(call, &mut loaded, command).await,
            Intent::Confirm { action_id } => self.confirm(call, &mut loaded, action_id).await,
            Intent::Reject { action_id, reason } => {
                self.reject(call, &loaded, action_id, reason.as_deref())
                    .await
            }
        };
        let step = step.unwrap_or_else(|error| Step::Answer(error.into()));
        // The read was no snapshot: it may show what this very request did, yet miss the mark that says so.
        let could_be_a_retry = call.is_keyed || !matches!(call.intent, Intent::Run(_)) || is_repeat;
        if matches!(step, Step::Answer(_)) && could_be_a_retry && !watched.is_empty() {
            let again = self.table.get(&loaded.partition, &watched).await?;
            if again
                .iter()
                .any(|item| loaded.items.get(&item.key.sort_key) != Some(item))
            {
                return Ok(None);
            }
        }
        Ok(Some(step))
    }

    async fn replay(&self, call: &Call<'_>, loaded: &Loaded) -> Result<Option<Reply>> {
        for item in call
            .used_sorts()
            .iter()
            .filter_map(|sort_key| loaded.items.get(sort_key))
        {
            let used: Used = record::unpack(&*self.table, item).await?;
            if used.request == call.request {
                let action = record::fetch::<Action>(
                    &*self.table,
                    &loaded.key(actions::sort_key(&used.action_id)),
                )
                .await?;
                let (action, _) = action.ok_or_else(|| {
                    Error::new(
                        Code::Expired,
                        "That was done more than 30 days ago. Make a new request.",
                    )
                })?;
                let reply = action.stored_reply(
                    self,
                    loaded,
                    matches!(call.intent, Intent::Reject { .. }),
                )?;
                return Ok(Some(if used.call == call.id {
                    reply
                } else {
                    reply.replayed()
                }));
            } else if item.key.sort_key == call.request_sort() {
                return Err(Error::new(
                    Code::RequestIdReused,
                    "That request id was already used for something else. Use a new one.",
                ));
            }
        }
        Ok(None)
    }

    async fn run(&self, call: &Call<'_>, loaded: &mut Loaded, command: &Command) -> Result<Step> {
        if let Some(preview) = &call.preview {
            preview.check_fresh(self, loaded)?;
        }
        let plan = self
            .plan(
                call.caller,
                &call.asker,
                loaded,
                command,
                call.preview.as_ref().map(|seen| seen.digest.as_str()),
            )
            .await??;
        let shown = || self.preview(call.caller, loaded, &call.request, &plan);
        let is_outdated = call
            .pointed_at
            .as_ref()
            .map_or(Ok(false), |entry| entry.has_changed(loaded, self.now()))?;
        match &call.preview {
            _ if call.dry_run => return shown().map(Step::Answer),
            Some(seen) if seen.request != call.request || seen.digest != plan.digest => {
                return Ok(Step::Answer(shown()?.failing(preview::changed(&plan))));
            }
            None if is_outdated => {
                return Ok(Step::Answer(shown()?.failing(preview::changed(&plan))));
            }
            None if plan.gate() == Gate::Preview
                || (call.shows_first && plan.gate() > Gate::Run) =>
            {
                return Ok(Step::Answer(shown()?.failing(preview::required(&plan))));
            }
            None if plan.is_empty() && !call.is_keyed => {
                return Ok(Step::Answer(
                    Envelope::new(Status::Executed, &plan).reply(&plan),
                ));
            }
            _ => {}
        }
        let mut commit = Commit::new(loaded);
        let mut action = Action::new(self, &commit, call, command, &plan)?;
        // A yes counts only for the plan that was shown, and the token is the proof of which that was.
        let passed = if call.preview.is_some() {
            call.assent.max(Gate::Preview)
        } else {
            Gate::Run
        };
        let reply = match plan.gate() <= passed {
            true => action.execute(self, &mut commit, call, &plan)?,
            false => action.propose(self, &mut commit, command, &plan)?,
        };
        call.finish(self, commit, &action, reply)
    }
}
