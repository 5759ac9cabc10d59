//! Confirming and rejecting a pending action.

use super::{Action, State, lapsed};
use crate::{
    guard::{
        Command, Fields, Outcome, Report, Status, WhyShown,
        audit::{Event, Happened},
        commit::Commit,
        decision::{Request, Shown},
        planning::Planning,
        write::{Attempt, Call},
    },
    store::{Loaded, retry::Step},
    values::{Code, Error, Result, text},
};

const REASON_CHARS: usize = 500;

impl Call<'_> {
    fn check_permits(&self, tool: &str) -> Result<()> {
        let named = Command {
            tool: tool.to_owned(),
            arguments: Fields::new(),
        };
        self.guard.commands.permits(&self.asker, &named)
    }

    async fn action_to_decide(&self, loaded: &Loaded, action_id: &str) -> Result<Action> {
        let Some(action) = Action::among(loaded, action_id).await? else {
            return Err(Error::not_found(
                "I have no such request waiting. Ask what is pending.",
            ));
        };
        match &action.command {
            Some(command) => self.guard.commands.permits(&self.asker, command)?,
            None => self.check_permits(&action.tool)?,
        }
        Ok(action)
    }

    /// Refuses an action that has lapsed, and records the lapse if nothing has yet.
    fn refuse_lapsed(&self, loaded: &Loaded, mut action: Action) -> Result<Attempt> {
        if self.options.dry_run || action.state != State::Pending {
            return Err(lapsed());
        }
        let mut commit = Commit::new(&self.guard.store, loaded);
        action.lapse(&mut commit)?;
        Ok(Step::Commit(commit.seal()?, Err(lapsed())))
    }

    pub(in crate::guard) async fn confirm(
        &self,
        planning: &mut Planning<'_>,
        action_id: &str,
    ) -> Result<Attempt> {
        let mut action = self.action_to_decide(&planning.loaded, action_id).await?;
        let command = match (action.state_now(&planning.loaded), action.command.clone()) {
            (State::Pending, Some(command)) => command,
            (State::Expired, _) => return self.refuse_lapsed(&planning.loaded, action),
            _ => {
                let outcome = action.stored_outcome(&planning.loaded, false)?;
                return Ok(Step::Done(Ok(Outcome {
                    is_replay: true,
                    ..outcome
                })));
            }
        };
        if let Some(preview) = &self.preview {
            preview.check_fresh(&planning.loaded)?;
        }
        let agreed_digest = match self.own_preview() {
            Some(preview) => preview.digest.clone(),
            None => action.digest.clone(),
        };
        // It is planned for whoever asked, so that their policies apply however it is confirmed.
        let mut asker = action.asker.clone();
        asker.member = asker.member.or(self.asker.member.clone());
        let mut plan = match planning
            .plan(&asker, &command, Some(&agreed_digest))
            .await?
        {
            Ok(plan) => plan,
            Err(error) if error.code == Code::Unavailable => return Err(error),
            Err(error) => return Err(Error::preview_changed(error)),
        };
        // Whoever confirms a routine must have the right to every tool inside it.
        for tool in &plan.notes.tools {
            self.check_permits(tool)?;
        }
        // A gate never falls while an action waits.
        plan.notes.raise_gate(action.gate, &action.rule);
        action.gate = plan.notes.gate;
        action.rule.clone_from(&plan.notes.rule);

        let shown = if plan.digest == agreed_digest {
            Shown::ThisPlan
        } else {
            Shown::AnotherPlan
        };
        self.conclude(planning, Request::Confirmation, shown, action, &plan)
    }

    pub(in crate::guard) async fn reject(
        &self,
        loaded: &Loaded,
        action_id: &str,
        reason: Option<&str>,
    ) -> Result<Attempt> {
        let mut action = self.action_to_decide(loaded, action_id).await?;
        let refusal = match action.state_now(loaded) {
            State::Pending => None,
            State::Expired => return self.refuse_lapsed(loaded, action),
            State::Executed => Some(
                "That has already been done, so it can't be turned down. Ask me to change it back.",
            ),
            State::Rejected => Some("That was already turned down. There is nothing more to do."),
        };
        if let Some(message) = refusal {
            return Err(Error::new(Code::NotPending, message));
        }
        let mut report = Report {
            fields: std::mem::take(&mut action.report.fields),
            ..Report::default()
        };
        report.fields.retain(|name, _| name == "demo");
        if self.options.dry_run {
            report.spoken = "I would drop that request.".into();
            let status = Status::Shown {
                why: WhyShown::DryRun { has_changed: false },
                preview_token: None,
            };
            return Ok(Step::Done(Ok(Outcome::new(
                status,
                Some(&action.id),
                report,
            ))));
        }
        let reason = match reason {
            Some(reason) if !reason.trim().is_empty() => {
                Some(text::line(reason, REASON_CHARS, "reason")?)
            }
            _ => None,
        };
        report.spoken = "All right, I won't do that. Nothing was changed.".into();
        action.report = report.clone();

        let mut commit = Commit::new(&self.guard.store, loaded);
        commit.audit(Event {
            reason,
            member: self.asker.member.clone(),
            ..action.event(Happened::Rejected, &self.caller.actor)
        })?;
        action.save(&mut commit, State::Rejected)?;
        self.finish(
            commit,
            &action,
            Outcome::new(Status::Rejected, Some(&action.id), report),
        )
    }
}
