//! The one catalogue of tools. MCP, the command line and the docs all go through it.

mod arguments;
pub mod built_in;
mod catalogue;

pub mod governing;
pub mod handles;
mod ops;

pub mod proposal;
pub mod reference;
mod reply;
pub mod routines;
mod schema;

pub mod skill;
#[cfg(test)]
mod tests;
mod tool;

use crate::{
    guard::{Caller, Command, Commands, Fields, Guard, Intent, Options, Outcome},
    home::{
        self,
        family::Policy,
        household::{AllergyFindings, Household},
    },
    jobs,
    plan::{
        Doc, Gate,
        asker::{Asker, Scope, Toolset},
    },
    store::OnDamage,
    values::{Error, Result, hash, text, work},
};
pub use catalogue::all;
use handles::{PROPOSAL, RESTORE};
pub use reply::{Reply, fields_of};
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

/// A command by name, as a client would give it.
pub fn command(tool: &str, arguments: serde_json::Value) -> Command {
    Command {
        tool: tool.to_owned(),
        arguments: arguments::canonical(fields_of(arguments)),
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
            _ if !asker.may_use(self.set) => {
                format!("This connection may not use the {} tools.", self.set)
            }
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
    fn documents(&self, command: &Command) -> Vec<Doc> {
        match named(&command.tool) {
            Some(tool) if tool.name == RESTORE.name => home::KINDS.docs().into_iter().collect(),
            Some(tool) => tool.reads.to_vec(),
            None => Vec::new(),
        }
    }

    fn on_damage(&self, command: &Command) -> OnDamage {
        if command.tool == RESTORE.name {
            OnDamage::ReadAsEmpty
        } else {
            OnDamage::Fail
        }
    }

    fn plan(&self, home: &mut Household, command: &Command) -> Result<Fields> {
        let tool = lookup(&command.tool)?;
        tool.admits(&home.asker, true)?;
        let Handler::Write(plan) = &tool.handler else {
            return Err(Error::invalid(
                "Only a change to the household can be planned. Leave that step out.",
            ));
        };
        if !tool.is_listed && tool.name != PROPOSAL.name {
            work::lift_limit();
        }
        home.check_earlier_commands()?;
        Policy::enforce(home, tool.name, tool.gate)?;
        home.uses(tool.name);
        for warning in ops::unused_arguments(tool.name, &command.arguments) {
            home.warn(warning);
        }
        home::catch_up(home, tool.reads)?;
        if tool.set == Toolset::Food {
            home.warn_of_allergies(AllergyFindings::default());
        }
        let fields = plan(home, &command.arguments)?;
        home::follow_edits(home)?;
        Ok(fields)
    }

    fn permits(&self, asker: &Asker, command: &Command) -> Result<()> {
        let inner = (command.tool == PROPOSAL.name)
            .then(|| arguments::parse::<proposal::Proposal>(&command.arguments).ok())
            .flatten();
        let steps = inner.map(|proposal| proposal.steps).unwrap_or_default();
        [command]
            .into_iter()
            .chain(&steps)
            .try_for_each(|command| lookup(&command.tool)?.admits(asker, false))
    }
}

/// What a call came to, before it is put into JSON.
pub enum Called {
    Read(Reply),
    Wrote(Box<Outcome>),
}

impl From<Called> for Reply {
    fn from(called: Called) -> Self {
        match called {
            Called::Read(reply) => reply,
            Called::Wrote(outcome) => Self::from(*outcome),
        }
    }
}

/// One call by name, as a client makes it.
pub async fn call(guard: &Guard, caller: &Caller, name: &str, arguments: Fields) -> Result<Called> {
    let started = std::time::Instant::now();
    let called = match check(caller, name, arguments) {
        Ok((tool, arguments, options)) => dispatch(guard, caller, tool, arguments, options).await,
        Err(error) => Err(guard.refusal(caller, error).await),
    };
    let (status, error) = match &called {
        Ok(Called::Read(reply)) => (None, reply.error.clone()),
        Ok(Called::Wrote(outcome)) => (Some(reply::status_word(outcome)), outcome.error()),
        Err(error) => (None, Some(error.clone())),
    };
    tracing::info!(
        request_id = crate::logs::request_id(),
        tool = public(name).ok().map(|tool| tool.name),
        household = hash::fingerprint(caller.household.as_bytes()).get(..12),
        actor = caller.actor,
        status,
        code = error.as_ref().map(|error| error.code.to_string()),
        server_error = error
            .as_ref()
            .is_some_and(Error::is_server_error)
            .then_some(true),
        cause = error.as_ref().and_then(|error| error.cause.as_deref()),
        ms = u64::try_from(started.elapsed().as_millis()).unwrap_or(u64::MAX),
        "tool call"
    );
    called
}

/// All that can be refused without reading the household.
fn check(caller: &Caller, name: &str, given: Fields) -> Result<(&'static Tool, Fields, Options)> {
    let tool = public(name)?;
    let mut arguments = arguments::canonical(given);
    let options = if tool.writes() {
        arguments::take_options(&mut arguments)?
    } else {
        Options::default()
    };
    tool.admits(&caller.asker, options.dry_run)?;
    if !matches!(tool.handler, Handler::Read(_) | Handler::Write(_)) {
        (tool.check)(&arguments)?;
    }
    Ok((tool, arguments, options))
}

fn labelled(reply: Reply, is_demo: bool) -> Called {
    Called::Read(if is_demo {
        reply.with("demo", true)
    } else {
        reply
    })
}

async fn dispatch(
    guard: &Guard,
    caller: &Caller,
    tool: &Tool,
    arguments: Fields,
    mut options: Options,
) -> Result<Called> {
    let is_demo = || guard.read(caller, &[], |home| Ok(home.settings.demo));
    let intent = match &tool.handler {
        Handler::Read(read) => {
            let work =
                |home: &Household| Ok(labelled(read(home, &arguments).into(), home.settings.demo));
            let answer = guard.read(caller, tool.reads, work).await?;
            if tool.name == catalogue::HEALTH {
                guard.store.table.check_room().await?;
            }
            return Ok(answer);
        }
        Handler::Actions => {
            let answer = guard
                .actions()
                .list(caller, arguments::parse(&arguments)?)
                .await?;
            return Ok(labelled(answer.into(), is_demo().await?));
        }
        Handler::Audit => {
            let answer = guard
                .audit_log()
                .get(caller, arguments::parse(&arguments)?)
                .await?;
            return Ok(labelled(answer.into(), is_demo().await?));
        }
        Handler::Write(_) => Intent::Run(Command {
            tool: tool.name.to_owned(),
            arguments,
        }),
        Handler::Confirm => {
            let catalogue::Confirming { action_id, pin } = arguments::parse(&arguments)?;
            options.assent = Gate::Confirm;
            if let Some(pin) = pin
                && !options.dry_run
            {
                let checked = guard
                    .credentials()
                    .check_pin(caller, options.member.as_deref(), &pin)
                    .await;
                if let Err(error) = checked {
                    return Err(guard.refusal(caller, error).await);
                }
                options.assent = Gate::Person;
                options.by_pin = true;
            }
            Intent::Confirm { action_id }
        }
        Handler::Reject => {
            let catalogue::Rejecting { action_id, reason } = arguments::parse(&arguments)?;
            Intent::Reject { action_id, reason }
        }
    };
    let outcome = jobs::submit(guard, caller, &intent, options).await?;
    Ok(Called::Wrote(outcome.into()))
}
