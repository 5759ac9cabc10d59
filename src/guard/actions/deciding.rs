//! Confirming and rejecting a pending action.

use super::{Action, State, lapsed, sort_key};
use crate::{
    guard::{
        Command, Fields, Guard, Reply,
        audit::{Event, Happened},
        commit::Commit,
        preview,
        reply::{Envelope, Status, how_to_pass},
        write::{Call, Step},
    },
    plan::asker::Asker,
    store::load::Loaded,
    values::{Code, Error, Result, text},
};

impl Guard {
    async fn decidable(&self, call: &Call<'_>, loaded: &Loaded, id: &str) -> Result<Action> {
        let item = loaded.items.get(&sort_key(id)).ok_or_else(|| {
            Error::not_found("I have no such request waiting. Ask what is pending.")
        })?;
        let action = Action::read(self, item).await?;
        let named = Command {
            tool: action.tool.clone(),
            arguments: Fields::new(),
        };
        self.commands
            .permits(&call.asker, action.command.as_ref().unwrap_or(&named))?;
        Ok(action)
    }

    /// The reply for an action that has lapsed, with the commit that records it if one is owed.
    fn refuse_lapsed(&self, call: &Call, loaded: &Loaded, action: &mut Action) -> Result<Step> {
        match action.record_lapse(self, loaded)?.filter(|_| !call.dry_run) {
            Some(commit) => Ok(Step::Commit(commit.seal(self)?, lapsed().into())),
            None => Err(lapsed()),
        }
    }

    pub(in crate::guard) async fn confirm(
        &self,
        call: &Call<'_>,
        loaded: &mut Loaded,
        id: &str,
    ) -> Result<Step> {
        let mut action = self.decidable(call, loaded, id).await?;
        let command = match (action.state_now(self, loaded), action.command.clone()) {
            (State::Pending, Some(command)) => command,
            (State::Expired, _) => return self.refuse_lapsed(call, loaded, &mut action),
            _ => {
                return Ok(Step::Answer(
                    action.stored_reply(self, loaded, false)?.replayed(),
                ));
            }
        };
        if let Some(preview) = &call.preview {
            preview.check_fresh(self, loaded)?;
        }
        let agreed = call
            .preview
            .as_ref()
            .filter(|seen| seen.request == call.request)
            .map_or(&action.digest, |seen| &seen.digest)
            .clone();
        // Planned for whoever asked, so that their policies apply however it is confirmed.
        let asker = Asker {
            member: action
                .asker
                .member
                .clone()
                .or_else(|| call.asker.member.clone()),
            ..action.asker.clone()
        };
        let mut plan = self
            .plan(call.caller, &asker, loaded, &command, Some(&agreed))
            .await?
            .map_err(|error| match error.code {
                Code::Unavailable => error,
                _ => Error::new(
                    Code::PreviewChanged,
                    format!("{} {error}", preview::CHANGED),
                ),
            })?;
        // Whoever confirms a routine must have the right to every tool inside it.
        for tool in &plan.notes.tools {
            self.commands.permits(
                &call.asker,
                &Command {
                    tool: tool.clone(),
                    arguments: Fields::new(),
                },
            )?;
        }
        if action.gate > plan.notes.gate {
            (plan.notes.gate, plan.notes.rule) = (action.gate, action.rule.clone());
        }
        (action.gate, action.rule) = (plan.notes.gate, plan.notes.rule.clone());
        let shown = || {
            Ok::<_, Error>(
                self.preview(call.caller, loaded, &call.request, &plan)?
                    .with("actionId", action.id.clone()),
            )
        };
        if call.dry_run {
            return Ok(Step::Answer(
                shown()?.with("previewChanged", action.digest != plan.digest),
            ));
        } else if action.gate > call.assent {
            let message = format!("I can't approve that myself. {}", how_to_pass(action.gate));
            return Ok(Step::Answer(
                Reply::stored(action.reply.clone()).failing(Error::new(Code::NeedsPerson, message)),
            ));
        } else if call.by_pin && plan.may_open() && !plan.notes.takes_pin {
            let message = "A PIN can't open anything in this household. Approve it in Steward's console, or have an adult allow unlocking by PIN there.";
            return Err(Error::new(Code::NeedsPerson, message));
        } else if agreed != plan.digest {
            return Ok(Step::Answer(shown()?.failing(preview::changed(&plan))));
        }
        let mut commit = Commit::new(loaded);
        let reply = action.execute(self, &mut commit, call, &plan)?;
        call.finish(self, commit, &action, reply)
    }

    pub(in crate::guard) async fn reject(
        &self,
        call: &Call<'_>,
        loaded: &Loaded,
        id: &str,
        reason: Option<&str>,
    ) -> Result<Step> {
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
                return Err(Error::new(
                    Code::NotPending,
                    "That was already turned down. There is nothing more to do.",
                ));
            }
        }
        let (status, spoken) = match call.dry_run {
            true => (Status::DryRun, "I would drop that request."),
            false => (
                Status::Rejected,
                "All right, I won't do that. Nothing was changed.",
            ),
        };
        let mut reply =
            Reply::new(spoken.into(), Envelope::bare(status)).with("actionId", action.id.clone());
        reply.fields.extend(
            action
                .reply
                .get("demo")
                .map(|demo| ("demo".into(), demo.clone())),
        );
        if call.dry_run {
            return Ok(Step::Answer(reply));
        }
        let reason = reason
            .filter(|reason| !reason.trim().is_empty())
            .map(|reason| text::line(reason, 500, "reason"))
            .transpose()?;
        let mut commit = Commit::new(loaded);
        commit.audit(
            self,
            Event {
                reason,
                ..action.event(
                    Happened::Rejected,
                    &call.caller.actor,
                    call.asker.member.as_ref(),
                    Vec::new(),
                )
            },
        )?;
        action.save(self, &mut commit, State::Rejected, &reply)?;
        call.finish(self, commit, &action, reply)
    }
}
