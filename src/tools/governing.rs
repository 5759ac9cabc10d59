//! The two tools that are about other tools: `policy_set` and `action_undo`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    home::{
        family::{Member, Policy, policy_words},
        household::{Household, NoFields},
    },
    plan::{
        Entry, Gate,
        asker::{Scope, Toolset},
        undo,
    },
    values::{Error, Result, text},
};

const UNDO: &str = "action_undo";

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    pub tool: String,
    /// Omit to go back to the usual
    pub gate: Option<Gate>,
    pub scope: Option<Scope>,
    pub for_member: Option<String>,
}

/// Storage format 1 can hold the policy of a member who has left, and that must be removable.
fn member_named(home: &Household, name: &str, is_removing: bool) -> Result<String> {
    if is_removing {
        let mut named = home
            .all::<Policy>()?
            .into_iter()
            .filter_map(|policy| policy.for_member);
        if let Some(own) = named.find(|own| text::person_key(own) == text::person_key(name)) {
            return Ok(own);
        }
    }
    Ok(Member::pick(home, name)?.name)
}

fn describe_policy(home: &mut Household, title: &str, gate: Option<Gate>) {
    match gate {
        None => {
            let usual = format!("to the usual approval for {title}");
            home.did(("go back", "went back"), usual, "");
        }
        Some(Gate::Run) => {
            home.did(("allow", "allowed"), title, "without asking first");
            home.remark("Anything risky, such as unlocking a door, still needs approval.");
        }
        Some(gate) => {
            let required = format!("{} for {title}", policy_words::approval(gate));
            home.did(("require", "required"), required, "");
        }
    }
}

pub fn set_policy(home: &mut Household, input: Setting) -> Result<NoFields> {
    let tool = super::public(&input.tool)
        .ok()
        .filter(|tool| tool.takes_policies());
    let tool = tool.ok_or_else(|| {
        Error::invalid("A policy is for a tool that changes the household. Choose one of those.")
    })?;

    let for_member = match &input.for_member {
        Some(name) => Some(member_named(home, name, input.gate.is_none())?),
        None => None,
    };
    let floor = match tool.gate {
        usual if usual >= Gate::Person || for_member.is_some() => usual,
        _ if tool.is_destructive
            || tool.set == Toolset::Money
            || tool.name == super::handles::ORDER_PLACE.name =>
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
            floor
        )));
    }
    describe_policy(home, &policy.title(), input.gate);
    if input.gate.is_some() {
        home.put(&policy.key(), &policy)
    } else {
        home.delete::<Policy>(&policy.key())
    }
    .map(|()| NoFields {})
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Undoing {
    /// Default: the latest
    pub action_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Undone {
    undone_action_id: String,
}

/// Undoing a tool's work takes the right to that tool, and passes its policies.
pub fn undo(home: &mut Household, input: Undoing) -> Result<Undone> {
    let action = home.undoable(input.action_id)?;
    // Undoing an undo does the first thing over again, so it needs what that needed.
    let is_redo = action.tools.iter().any(|tool| tool == UNDO);
    for name in &action.tools {
        let tool = super::lookup(name)?;
        tool.admits(&home.asker, true)?;
        Policy::enforce(home, name, if is_redo { tool.gate } else { Gate::Run })?;
        home.uses(name);
    }
    undo::undo(home, action)?;
    Ok(Undone {
        undone_action_id: action.action_id.clone(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tool_that_takes_a_policy_has_a_familys_words() {
        for tool in crate::tools::all() {
            let has_words = policy_words::kind_of_change(tool.name) != tool.name.replace('_', " ");
            assert_eq!(has_words, tool.takes_policies(), "{}", tool.name);
        }
    }
}
