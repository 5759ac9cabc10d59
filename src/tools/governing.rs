//! The two tools that are about other tools: `policy_set` and `action_undo`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    home::{
        family::{Member, Policy},
        household::{Household, NoFields},
    },
    plan::{
        Entry, Gate,
        asker::{Scope, Toolset},
        undo,
    },
    values::{Error, Result},
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    tool: String,
    /// Omit to go back to the usual
    gate: Option<Gate>,
    scope: Option<Scope>,
    for_member: Option<String>,
}

pub fn set_policy(home: &mut Household, input: Setting) -> Result<NoFields> {
    let tool = super::public(&input.tool)
        .ok()
        .filter(|tool| tool.takes_policies());
    let tool = tool.ok_or_else(|| {
        Error::invalid("A policy is for a tool that changes the household. Choose one of those.")
    })?;
    let for_member = input
        .for_member
        .map(|name| Member::pick(home, &name))
        .transpose()?
        .map(|member| member.name);
    let floor = match tool.gate {
        usual if usual >= Gate::Person || for_member.is_some() => usual,
        _ if tool.is_destructive
            || tool.set == Toolset::Money
            || tool.name == super::catalogue::ORDER =>
        {
            Gate::Confirm
        }
        _ => Gate::Run,
    };
    let policy = Policy {
        tool: tool.name.to_owned(),
        gate: input.gate.unwrap_or(tool.gate),
        scope: input.scope,
        for_member,
    };
    if input.gate.is_some_and(|gate| gate < floor) {
        return Err(Error::invalid(format!(
            "That can't go below {}. Choose that gate or a stricter one.",
            floor.to_string()
        )));
    }
    home.did(
        ("set", "set"),
        format!(
            "the gate for {} to {}",
            policy.title(),
            input
                .gate
                .map_or("the usual".into(), |value| value.to_string())
        ),
        "",
    );
    if input.gate.is_some() {
        home.put(&policy.key(), &policy)
    } else {
        home.take::<Policy>(&policy.key())
    }
    .map(|()| NoFields {})
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Undoing {
    /// Default: the latest
    action_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Undone {
    undone_action_id: String,
}

/// Undoing a tool's work takes the right to that tool, and passes its policies.
pub fn undo(home: &mut Household, input: Undoing) -> Result<Undone> {
    let action = home.undoable(input.action_id)?;
    for name in &action.tools {
        super::lookup(name)?.admits(&home.asker, true)?;
        Policy::enforce(home, name, Gate::Run)?;
        home.uses(name);
    }
    undo::undo(home, action).map(|()| Undone {
        undone_action_id: action.action_id.clone(),
    })
}
