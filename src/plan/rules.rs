//! Runs the rules of each kind of entry over a plan's edits: limit, validity, rows and gate.
//! [`Plan::new`](super::Plan::new) calls this, and there is no other way to make a plan.

use std::collections::{BTreeMap, BTreeSet};

use super::{Change, Edit, Entry, Gate, Limit, Requirement, RowId, Transition, Workspace, entry};
use crate::values::{Error, Result, error, limits, text};

/// What the rules make of one valid edit.
pub(super) struct Review {
    requirement: Requirement,
    change: Change,
    rows_before: Vec<RowId>,
    rows_after: Vec<RowId>,
}

pub(super) struct Checked {
    pub changes: Vec<Change>,
    /// The rows that the edited entries point to.
    pub rows: BTreeSet<RowId>,
}

pub(super) fn review<T: Entry>(edit: &Edit, plan: &Workspace) -> Result<Review> {
    let transition = Transition::<T>::of(edit, plan.is_used_up(&edit.path))?;
    let (_, key) = entry::split_path(&edit.path);
    if let Some(Err(error)) = transition.after().map(|after| after.validate(key, plan)) {
        // An entry that was stored before a rule existed can still be changed.
        let was_invalid = transition
            .before()
            .is_some_and(|before| before.validate(key, plan).is_err());
        if !was_invalid {
            return Err(error);
        }
    }
    // A restore is at the strictest gate already, and what it brings back is history, not new acts.
    let requirement = if plan.notes.replaces_everything {
        Requirement::NONE
    } else {
        T::gate(&transition, plan)?
    };
    let rows_of = |side: Option<&T>| side.into_iter().flat_map(T::rows).cloned().collect();
    Ok(Review {
        requirement,
        change: Change::of(&transition, plan)?,
        rows_before: rows_of(transition.before()),
        rows_after: rows_of(transition.after()),
    })
}

impl Workspace<'_> {
    /// Gates what the commands so far have done, before the next one builds on it. Otherwise a
    /// routine could drop an allergy, order the food and put the allergy back, and show only the
    /// order.
    pub fn check_earlier_commands(&mut self) -> Result<()> {
        for edit in self.edits()? {
            let Review {
                requirement,
                change,
                ..
            } = (self.kinds().of(&edit.path)?.review)(&edit, self)?;
            self.require(requirement.gate, requirement.rule);
            if requirement.gate == Gate::Console {
                self.notes.interim.push((edit, change));
            }
        }
        Ok(())
    }
}

/// The changes of rules that one command made and a later one altered again.
fn interim_changes(plan: &mut Workspace) -> Result<Vec<Change>> {
    let mut changes: Vec<Change> = Vec::new();
    for (edit, mut change) in std::mem::take(&mut plan.notes.interim) {
        change.text.push_str(", partway through");
        let has_lasted = entry::is_same(&plan.raw(&edit.path)?, &edit.after);
        if !has_lasted && changes.iter().all(|earlier| earlier.text != change.text) {
            plan.assume(change.text.clone());
            changes.push(change);
        }
    }
    Ok(changes)
}

/// Refuses edits that break a rule, and raises the plan's gate to what the others need.
pub(super) fn check(plan: &mut Workspace, edits: &[Edit]) -> Result<Checked> {
    check_limits(plan, edits).map_err(|error| match plan.notes.replaces_everything {
        true => error.within("In this backup"),
        false => error,
    })?;

    let mut reviews = Vec::with_capacity(edits.len());
    let mut edited_kinds = BTreeMap::new();
    error::each(edits, |edit| {
        let kind = plan.kinds().of(&edit.path)?;
        edited_kinds.insert(kind.name, kind);
        let review =
            (kind.review)(edit, plan).map_err(|error| name_the_entry(plan, edit, error))?;
        reviews.push(review);
        Ok(())
    })?;
    for kind in edited_kinds.values() {
        (kind.validate_together)(plan)?;
    }

    let mut changes = interim_changes(plan)?;
    changes.reserve_exact(reviews.len());
    let mut rows_before = BTreeSet::new();
    let mut rows = BTreeSet::new();
    for review in reviews {
        plan.meet(review.requirement);
        changes.push(review.change);
        rows_before.extend(review.rows_before);
        rows.extend(review.rows_after);
    }
    error::each(rows.difference(&rows_before), |row| {
        match plan.raw_row(row)? {
            Some(_) => Ok(()),
            None => Err(Error::lost_row()),
        }
    })?;
    Ok(Checked { changes, rows })
}

/// A tool's caller knows which entry is meant. Whoever restores a backup does not.
fn name_the_entry(plan: &Workspace, edit: &Edit, error: Error) -> Error {
    if !plan.notes.replaces_everything {
        return error;
    }
    let (kind, key) = entry::split_path(&edit.path);
    error.within(format!(
        "In this backup, {} {}",
        kind.replace('_', " "),
        text::quoted(key)
    ))
}

fn check_limits(plan: &Workspace, edits: &[Edit]) -> Result<()> {
    // By kind, or for a dated kind by `kind/YYYY-MM`.
    let mut growth: BTreeMap<&str, i64> = BTreeMap::new();
    for edit in edits {
        let (kind, _) = entry::split_path(&edit.path);
        let group = plan.kinds().month_of(&edit.path).unwrap_or(kind);
        *growth.entry(group).or_default() +=
            i64::from(edit.after.is_some()) - i64::from(edit.before.is_some());
    }
    for (group, added) in growth {
        if added <= 0 {
            continue;
        }
        let kind = plan.kinds().of(group)?;
        match kind.limit {
            Limit::AtMost(most, what) => limits::at_most(plan.undated(kind)?.len(), most, what)?,
            Limit::EachMonth(most, what) => {
                let (_, month) = entry::split_path(group);
                let count = plan.raw_between(kind, month, month)?.len();
                limits::at_most(count, most, &format!("{what} in a month"))?;
            }
        }
    }
    Ok(())
}
