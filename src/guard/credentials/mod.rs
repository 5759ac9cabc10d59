//! Who may reach a household: grants, passwords and PINs. A change to them is a commit like any
//! other, with an audit row, but it has no plan and no gate. Only an adult's own commands come
//! here.

pub mod grants;
pub(super) mod moving;
mod pins;
pub mod slow_hash;

use std::collections::BTreeSet;

use serde::{Serialize, de::DeserializeOwned};

use super::{
    Caller, Credential, Guard,
    audit::{Event, Happened},
    commit::Commit,
};
use crate::{
    home::family::{Member, members::Role},
    plan::{Edit, Transition},
    store::{
        Condition, Item, OnDamage, keys,
        records::{PASSWORD, PIN, RECEIPT},
        retry::Step,
    },
    values::{Code, Error, Result, text},
};

pub struct Credentials<'a>(&'a Guard);

impl Guard {
    pub fn credentials(&self) -> Credentials<'_> {
        Credentials(self)
    }
}

/// What one attempt at a change comes to.
enum Administered<T> {
    Changed(Box<Commit>, T),
    Unchanged(T),
}

/// The id of a member's password and of their PIN.
pub fn member_id(name: &str) -> String {
    keys::digest(&text::person_key(name))
}

/// Whoever next has the name of a member who leaves, or who becomes a child, must not inherit their
/// PIN, password or sessions.
pub(super) fn end_with_member(commit: &mut Commit, edit: &Edit) -> Result<()> {
    if !edit.is_of::<Member>() {
        return Ok(());
    }
    let name = match Transition::<Member>::of(edit, false)? {
        Transition::Removed(member) | Transition::UsedUp(member) => member.name,
        Transition::Edited { before, after }
            if (before.role, after.role) == (Role::Adult, Role::Child) =>
        {
            before.name
        }
        Transition::Added(_) | Transition::Edited { .. } => return Ok(()),
    };
    let id = member_id(&name);
    // Sessions name the password's version, so it is emptied under a new one and not deleted.
    let emptied = Item {
        version: fastrand::u64(1 << 32..1 << 52),
        ..commit.records.item(&PASSWORD, &id)
    };
    commit.put(emptied, &"", Condition::Always)?;
    commit.batch.delete(commit.records.key(&PIN, &id));
    Ok(())
}

/// Whether the conditions that a caller has put on its own writes are true now.
async fn conditions_hold(commit: &Commit) -> Result<bool> {
    for write in &commit.batch.writes {
        let (key, condition) = write.key_and_condition();
        if condition == Condition::Always {
            continue;
        }
        let stored = commit.records.table.one(key).await?;
        if !condition.holds(stored.map(|item| item.version)) {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Credentials<'_> {
    /// Commits what `change` makes, once. The commit leaves a receipt with its result. So if its
    /// answer is lost, the next attempt returns that result, and neither fails nor does it a second
    /// time.
    async fn administer<T, F>(
        &self,
        caller: &Caller,
        change: impl Fn(Commit) -> F + Sync,
    ) -> Result<T>
    where
        T: Serialize + DeserializeOwned + Send,
        F: Future<Output = Result<Administered<T>>> + Send,
    {
        let store = &self.0.store;
        let receipt = keys::random_id()?;
        let watched = [RECEIPT.sort_key(&receipt)];
        let attempt = |may_have_landed: bool| {
            let receipt = &receipt;
            let watched = &watched;
            let change = &change;
            async move {
                let loaded = store
                    .load(&caller.household, &BTreeSet::new(), watched, OnDamage::Fail)
                    .await?;
                let loaded = loaded.ok_or_else(|| caller.no_such_household())?;
                // This comes first, since the change may have revoked its own caller.
                if let Some(item) = loaded.items.values().next() {
                    return Ok(Step::Done(loaded.records.open(item).await?));
                }
                let administered = match caller.check_not_revoked(&loaded) {
                    Ok(()) => change(Commit::new(store, &loaded)).await,
                    Err(error) => Err(error),
                };
                let unchanged = match administered {
                    Ok(Administered::Changed(mut commit, result)) => {
                        commit.put(
                            loaded.records.item(&RECEIPT, receipt),
                            &result,
                            Condition::Absent,
                        )?;
                        return Ok(Step::Commit(commit.seal()?, result));
                    }
                    Ok(Administered::Unchanged(result)) => Ok(Step::Done(result)),
                    Err(error) => Err(error),
                };
                // What stood in the way may be this very change, landed since the receipt was read.
                if may_have_landed
                    && store
                        .table
                        .one(&loaded.records.key(&RECEIPT, receipt))
                        .await?
                        .is_some()
                {
                    return Ok(Step::ReadAgain);
                }
                unchanged
            }
        };
        let retried = self.0.until_committed(&caller.household, attempt).await;
        match retried.result {
            Err(error) if retried.may_have_landed => {
                let message = "I couldn't tell whether that went through. Check, and do it again if it did not.";
                Err(Error {
                    cause: error.cause,
                    ..Error::new(Code::OutcomeUnknown, message)
                })
            }
            result => result,
        }
    }

    /// Puts a change on the record, with the writes that `write` adds. If a condition of theirs is
    /// false, the error is `expired`.
    pub async fn change(
        &self,
        caller: &Caller,
        summary: &str,
        write: impl Fn(&mut Commit) -> Result<()> + Sync,
    ) -> Result<()> {
        let write = &write;
        let change = |mut commit: Commit| async move {
            write(&mut commit)?;
            if !conditions_hold(&commit).await? {
                return Err(Error::new(
                    Code::Expired,
                    "That has already been used. Ask for a new one.",
                ));
            }
            commit.audit(Event::administrative(Happened::Secured, caller, summary))?;
            Ok(Administered::Changed(commit.into(), ()))
        };
        self.administer(caller, change).await
    }

    /// Any commit signs the head with the current root secret. This makes one if that is still
    /// needed.
    pub async fn adopt_secret(&self, caller: &Caller) -> Result<()> {
        if self
            .0
            .admit(caller, &[])
            .await?
            .head
            .is_under_previous_secret
        {
            self.change(
                caller,
                "I moved the household to a new root secret.",
                |_| Ok(()),
            )
            .await?;
        }
        Ok(())
    }

    /// For a token that is good only in the present epoch, and needs no grant of its own.
    pub async fn passing_credential(&self, caller: &Caller) -> Result<Credential> {
        let loaded = self.0.admit(caller, &[]).await?;
        Ok(Credential {
            epoch: loaded.head.epoch,
            grant: caller.credential.as_ref().and_then(|held| held.grant),
        })
    }
}
