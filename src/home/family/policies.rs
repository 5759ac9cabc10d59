//! A household's own gates for tools.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Member, policy_words};
use crate::{
    home::household::Household,
    plan::{
        Doc, Entry, Gate, Limit, Requirement, RowId, Transition, Undo, Workspace, asker::Scope,
        entry,
    },
    values::{Error, Result, text},
};

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Policy {
    pub tool: String,
    pub gate: Gate,
    pub scope: Option<Scope>,
    pub for_member: Option<String>,
}

impl Policy {
    /// The rule behind a gate that no policy or change has raised.
    pub const USUAL_RULE: &str = "usual for this tool";

    pub fn key(&self) -> String {
        format!(
            "{}|{}|{}",
            self.tool,
            self.scope
                .map(|value| value.to_string())
                .unwrap_or_default(),
            self.for_member
                .as_deref()
                .map(text::person_key)
                .unwrap_or_default()
        )
    }

    fn is_for_someone_here(&self, plan: &Workspace) -> Result<bool> {
        match &self.for_member {
            Some(name) => Ok(Member::find(plan, name)?.is_some()),
            None => Ok(true),
        }
    }

    /// Raises the plan to the gate that `tool` has here. What the plan changes can only raise it further.
    pub fn enforce(home: &mut Household, tool: &str, usual: Gate) -> Result<()> {
        let claimed = home
            .asker
            .member
            .as_deref()
            .map(|name| Member::claimed(home, name))
            .transpose()?
            .flatten();
        // A preview may be committed under any scope, so every scope's policy counts for it.
        let applies = |policy: &Self| {
            policy.tool == tool
                && (home.asker.scope == Scope::Preview
                    || policy.scope.is_none_or(|scope| scope == home.asker.scope))
        };
        let policies: Vec<Self> = home.all::<Self>()?.into_iter().filter(applies).collect();
        let strictest = |member: Option<&String>| {
            let key = |name: Option<&String>| name.map(|name| text::person_key(name));
            policies
                .iter()
                .filter(|policy| key(policy.for_member.as_ref()) == key(member))
                .map(|policy| policy.gate)
                .max()
        };
        // `member` is only a claim, so a member's policy adds to the general one and never replaces
        // it.
        let general = strictest(None);
        let own = claimed.and_then(|member| strictest(Some(&member.name)));
        home.require(
            general.unwrap_or(usual),
            if general.is_some() {
                "a household policy"
            } else {
                Self::USUAL_RULE
            },
        );
        home.require(own.unwrap_or_default(), "a policy for this member");
        Ok(())
    }
}

impl Entry for Policy {
    const KIND: &str = "policy";
    const DOC: Doc = Doc::Profile;
    const LIMIT: Limit = Limit::AtMost(5_000, "policies");
    const UNDO: Undo = Undo::Whole;

    fn gate(transition: &Transition<Self>, plan: &Workspace) -> Result<Requirement> {
        Ok(match transition {
            // Otherwise they could come back under another name, free of it.
            Transition::Removed(policy) if !policy.is_for_someone_here(plan)? => {
                Requirement::console("removing a member who has a policy")
            }
            _ => Requirement::console("changing a policy"),
        })
    }

    fn validate(&self, key: &str, plan: &Workspace) -> Result<()> {
        if !self.is_for_someone_here(plan)? {
            return Err(Error::invalid(format!(
                "The policy on {} is for someone who has left. Add them to the household first.",
                self.title()
            )));
        }
        text::name(&self.tool)?;
        entry::check_key(key, &self.key())
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        let mut title = policy_words::kind_of_change(&self.tool);
        if let Some(scope) = self.scope {
            title.push_str(&format!(" through {}", policy_words::connection(scope)));
        }
        if let Some(name) = &self.for_member {
            title.push_str(&format!(" when {name} asks"));
        }
        title
    }

    fn state(&self) -> String {
        format!("needs {}", policy_words::approval(self.gate))
    }

    fn view(&self) -> Value {
        entry::view_of(self)
    }
}

/// A member's own policies leave with them. A restore also drops those that format 1 left behind.
pub fn drop_policies_of_former_members(home: &mut Household) -> Result<()> {
    let mut leavers = BTreeSet::new();
    for transition in home.transitions::<Member>()? {
        if let Transition::Removed(member) = transition {
            leavers.insert(text::person_key(&member.name));
        }
    }
    for policy in home.all::<Policy>()? {
        let is_a_leavers = policy
            .for_member
            .as_ref()
            .is_some_and(|name| leavers.contains(&text::person_key(name)));
        if (is_a_leavers || home.notes().replaces_everything)
            && !policy.is_for_someone_here(home)?
        {
            home.delete::<Policy>(&policy.key())?;
        }
    }
    Ok(())
}
