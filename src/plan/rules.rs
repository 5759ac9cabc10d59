//! Gates that follow from what a plan changes, by whatever route it came to change it.

use super::{Entry, Gate, entry, finished::Edit};
use crate::{
    home::{
        assistant::forgetting,
        family::{Member, Policy, members::Role},
        house::{Circuit, Device, Timer},
        household::{Household, Settings},
    },
    values::{Result, money::Money, text, times::Hours},
};

fn sides<T: Entry>(edit: &Edit) -> Result<(Option<T>, Option<T>)> {
    Ok((
        edit.before.as_deref().map(entry::decode).transpose()?,
        edit.after.as_deref().map(entry::decode).transpose()?,
    ))
}

fn of_member(before: Option<Member>, after: Option<Member>) -> Option<&'static str> {
    let kept: Vec<String> = after
        .iter()
        .flat_map(|member| &member.allergies)
        .map(|allergy| text::key(allergy))
        .collect();
    if before
        .iter()
        .flat_map(|member| &member.allergies)
        .any(|allergy| !kept.contains(&text::key(allergy)))
    {
        return Some("removing an allergy");
    }
    match (
        before.map(|member| member.role),
        after.map(|member| member.role),
    ) {
        (None, Some(Role::Adult)) => Some("adding an adult"),
        // Otherwise an assistant could remove whoever must approve it.
        (Some(Role::Adult), None) => Some("removing an adult"),
        (Some(old), Some(new)) if old != new => Some("changing a role"),
        _ => None,
    }
}

fn of_settings(old: &Settings, new: &Settings) -> Option<&'static str> {
    // With no cap set nothing may be spent unasked, so setting a first one relaxes the rule too.
    let is_raised = |old: &Option<Money>, new: &Option<Money>| {
        new.as_ref().map(|money| money.minor) > old.as_ref().map(|money| money.minor)
    };
    let is_narrowed = |old: Option<Hours>, new: Option<Hours>| {
        old.is_some_and(|old| new.is_none_or(|new| !new.covers(old)))
    };
    if (&old.timezone, &old.currency) != (&new.timezone, &new.currency) {
        return Some("changing the time zone or currency");
    }
    let relaxes = (new.unlock_by_pin && !old.unlock_by_pin)
        || is_raised(&old.spend_cap, &new.spend_cap)
        || is_raised(&old.outing_budget, &new.outing_budget);
    (relaxes
        || is_narrowed(old.curfew, new.curfew)
        || is_narrowed(old.quiet_hours, new.quiet_hours))
    .then_some("relaxing a rule")
}

pub fn apply(home: &mut Household) -> Result<()> {
    // A restore replaces the memory, and forgets nothing.
    if !home.is_ending_epoch() {
        forgetting::follow_edits(home)?;
    }
    for edit in home.edits_in(crate::plan::Doc::House)? {
        if edit.is_of::<Device>() || edit.is_of::<Circuit>() {
            home.require(Gate::Console, "changing which devices Steward controls");
        } else if edit.is_of::<Timer>() && edit.after.is_some() {
            home.require(Gate::Person, "shifting a load");
        }
    }
    for edit in home.edits_in(crate::plan::Doc::Profile)? {
        let rule = if edit.is_of::<Member>() {
            let (before, after) = sides::<Member>(&edit)?;
            // Otherwise they could come back under another name, free of it.
            let leaving = before.as_ref().filter(|_| after.is_none()).map(Member::key);
            let named = |policy: &Policy| policy.for_member.as_deref().map(text::person_key);
            let is_bound = leaving.is_some()
                && home
                    .all::<Policy>()?
                    .iter()
                    .any(|policy| named(policy) == leaving);
            of_member(before, after).or(is_bound.then_some("removing a member who has a policy"))
        } else if edit.is_of::<Settings>() {
            sides(&edit).map(|(before, after)| {
                before
                    .zip(after)
                    .and_then(|(old, new)| of_settings(&old, &new))
            })?
        } else {
            edit.is_of::<Policy>().then_some("changing a policy")
        };
        rule.into_iter()
            .for_each(|rule| home.require(Gate::Console, rule));
    }
    Ok(())
}
