//! Several calls as one plan, each planned on the result of the last.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Catalogue, arguments};
use crate::{
    guard::{Command, Commands, Fields},
    home::household::Household,
    plan::{Gate, asker::Scope},
    values::{Result, limits, work},
};

const STEPS: usize = 50;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Proposal {
    pub steps: Vec<Command>,
}

/// What the planner proposes. Its caller's toolsets apply to every step, and a person has the last word.
pub fn plan(home: &mut Household, proposal: Proposal) -> Result<Fields> {
    limits::at_most(proposal.steps.len(), STEPS, "calls in a proposal")?;
    home.require(Gate::Person, "proposed by the planner");
    home.can_wait();
    // The steps were chosen by a model, so they are planned with a model's rights: no address of
    // its choosing is fetched.
    home.asker.scope = Scope::Preview;
    let mut fields = Fields::new();
    for Command { tool, arguments } in proposal.steps {
        work::check()?;
        super::public(&tool)?;
        fields.extend(Catalogue.plan(
            home,
            &Command {
                tool,
                arguments: arguments::canonical(arguments),
            },
        )?);
    }
    Ok(fields)
}
