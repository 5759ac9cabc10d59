//! The one catalogue of tools. MCP, the command line and the docs all go through it.

mod arguments;
pub mod built_in;
mod catalogue;
#[cfg(test)]
mod energy_test;
mod governing;
#[cfg(test)]
mod pinning_test;
mod proposal;
pub mod reference;
mod routines;
mod schema;
#[cfg(test)]
mod simulation_test;
pub mod skill;
mod tool;

use crate::{
    guard::{Caller, Command, Commands, Fields, Guard, Intent, Reply},
    home::{family::Policy, household::Household},
    plan::{
        Doc, Gate,
        asker::{Asker, Scope},
    },
    values::{Error, Result, hash, text},
};
pub use catalogue::{ENROLL, EXPOSE, FOUND, FOUND_DEMO, IMPORT, PRICES, PROPOSAL, RESTORE, all};
use tool::Handler;
pub use tool::{Card, Tool};

fn named(name: &str) -> Option<&'static Tool> {
    all().iter().find(|tool| tool.name == name)
}

/// What `tools/list` shows this asker.
pub fn listed(asker: &Asker) -> impl Iterator<Item = &'static Tool> {
    all()
        .iter()
        .filter(move |tool| tool.is_listed && tool.admits(asker, true).is_ok())
}

/// The commands that only Steward itself issues are not found here.
pub fn public(name: &str) -> Result<&'static Tool> {
    named(name)
        .filter(|tool| tool.is_listed)
        .ok_or_else(|| unknown(name))
}

/// A command as one of Steward's own pages gives it. A null stands for an argument that is left out.
pub fn command(tool: &str, arguments: serde_json::Value) -> Command {
    Command {
        tool: tool.to_owned(),
        arguments: arguments::canonical(crate::guard::reply::fields_of(arguments)),
    }
}

fn lookup(name: &str) -> Result<&'static Tool> {
    named(name).ok_or_else(|| unknown(name))
}

fn unknown(name: &str) -> Error {
    Error::not_found(format!(
        "I have no tool called {}. Choose one from the list of tools.",
        text::quoted(name)
    ))
}

impl Tool {
    pub fn takes_policies(&self) -> bool {
        self.is_listed && matches!(self.handler, Handler::Write(_))
    }

    fn admits(&self, asker: &Asker, is_dry_run: bool) -> Result<()> {
        let is_decision = matches!(self.handler, Handler::Confirm | Handler::Reject);
        let refusal = match asker.scope {
            _ if !asker.may_use(self.set) => format!(
                "This connection may not use the {} tools.",
                self.set.to_string()
            ),
            Scope::Read if self.writes() => "This connection may only read.".to_owned(),
            Scope::Preview if is_decision || (self.writes() && !is_dry_run) => {
                "This connection may only read and preview.".to_owned()
            }
            _ => return Ok(()),
        };
        Err(Error::forbidden(format!(
            "{refusal} Ask an adult in the household for wider access."
        )))
    }
}

pub struct Catalogue;

impl Commands for Catalogue {
    fn documents(&self, command: &Command) -> &'static [Doc] {
        named(&command.tool).map_or(&[], |tool| tool.reads)
    }

    fn plan(&self, home: &mut Household, command: &Command) -> Result<Fields> {
        let tool = lookup(&command.tool)?;
        tool.admits(&home.asker, true)?;
        let Handler::Write(plan) = &tool.handler else {
            return Err(Error::invalid(
                "Only a change to the household can be planned. Leave that step out.",
            ));
        };
        Policy::enforce(home, tool.name, tool.gate)?;
        home.uses(tool.name);
        plan(home, &command.arguments)
    }

    fn permits(&self, asker: &Asker, command: &Command) -> Result<()> {
        let inner = (command.tool == PROPOSAL)
            .then(|| arguments::parse::<proposal::Proposal>(&command.arguments).ok())
            .flatten();
        let steps = inner.map(|proposal| proposal.steps).unwrap_or_default();
        [command]
            .into_iter()
            .chain(&steps)
            .try_for_each(|command| lookup(&command.tool)?.admits(asker, false))
    }
}

/// One call by name, as a client makes it. `assent` is what the caller's edge saw agreed to; see [`Guard::write`].
pub async fn call(
    guard: &Guard,
    caller: &Caller,
    name: &str,
    arguments: Fields,
    assent: Gate,
) -> Reply {
    let started = std::time::Instant::now();
    let tool = public(name).ok();
    let reply = match dispatch(guard, caller, name, arguments, assent).await {
        Ok(reply) => reply,
        // A revoked token is told that, and nothing else.
        Err(error) => guard.admit(caller).await.err().unwrap_or(error).into(),
    };
    tracing::info!(
        tool = tool.map(|tool| tool.name),
        household = hash::fingerprint(caller.household.as_bytes()).get(..12),
        actor = caller.actor,
        status = reply.text("status"),
        code = reply.error.as_ref().map(|error| error.code.to_string()),
        cause = reply
            .error
            .as_ref()
            .and_then(|error| error.cause.as_deref()),
        ms = u64::try_from(started.elapsed().as_millis()).unwrap_or(u64::MAX),
        "tool call"
    );
    reply
}

/// An error here means that the household has not been read yet.
async fn dispatch(
    guard: &Guard,
    caller: &Caller,
    name: &str,
    given: Fields,
    assent: Gate,
) -> Result<Reply> {
    let tool = public(name)?;
    let mut arguments = arguments::canonical(given);
    let options = if tool.writes() {
        arguments::take_options(&mut arguments)?
    } else {
        Default::default()
    };
    tool.admits(&caller.asker, options.dry_run)?;
    let with_demo = |reply: Reply, is_demo: bool| {
        if is_demo {
            reply.with("demo", true)
        } else {
            reply
        }
    };
    let is_demo = || guard.read(caller, &[], |home| Ok(home.settings.demo));
    Ok(match &tool.handler {
        Handler::Read(read) => {
            let work = |home: &Household| {
                Ok(with_demo(
                    read(home, &arguments).unwrap_or_else(Reply::from),
                    home.settings.demo,
                ))
            };
            guard
                .read(caller, tool.reads, work)
                .await
                .unwrap_or_else(Reply::from)
        }
        Handler::Write(_) => {
            guard
                .write(
                    caller,
                    &Intent::Run(Command {
                        tool: name.to_owned(),
                        arguments,
                    }),
                    options,
                    assent,
                )
                .await
        }
        Handler::Confirm => {
            let catalogue::Confirming { action_id, pin } = arguments::parse(&arguments)?;
            let (mut assent, mut options) = (assent, options);
            if let Some(pin) = pin.filter(|_| !options.dry_run) {
                guard
                    .check_pin(caller, options.member.as_deref(), &pin)
                    .await?;
                (assent, options.by_pin) = (Gate::Person, true);
            }
            guard
                .write(
                    caller,
                    &Intent::Confirm { action_id },
                    options,
                    assent.max(Gate::Confirm),
                )
                .await
        }
        Handler::Reject => {
            let catalogue::Rejecting { action_id, reason } = arguments::parse(&arguments)?;
            guard
                .write(
                    caller,
                    &Intent::Reject { action_id, reason },
                    options,
                    assent,
                )
                .await
        }
        Handler::Actions => with_demo(
            guard
                .actions(caller, arguments::parse(&arguments)?)
                .await?
                .into(),
            is_demo().await?,
        ),
        Handler::Audit => with_demo(
            guard
                .audit(caller, arguments::parse(&arguments)?)
                .await?
                .into(),
            is_demo().await?,
        ),
    })
}
