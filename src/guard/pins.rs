//! Adults' PINs, for approving by voice. A PIN is checked here and goes no further: into no action, result or log.

use super::{
    Caller, Guard, slow_hash,
    throttle::{Subject, Throttle},
};
use crate::{
    home::family::{Member, members::Role},
    plan::{entry, finished::Edit},
    store::{Batch, Condition, Item, Key, Write, head, keys, record},
    values::{Code, Error, Result, text},
};

/// In effect until a new PIN is set.
const MISSES: Throttle = Throttle {
    what: "pin",
    attempts: 5,
    window_seconds: 10 * 365 * 86_400,
};

fn key(household: &str, member: &Member) -> Key {
    Key::new(
        &head::partition(household),
        format!("pin#{}", keys::digest(&member.key())),
    )
}

pub fn password_key(household: &str, name: &str) -> Key {
    Key::new(
        &head::partition(household),
        format!("password#{}", keys::digest(&text::person_key(name))),
    )
}

/// Whoever next has the name of a member who leaves, or becomes a child, must not inherit their PIN, password or sessions.
pub(super) fn forget(household: &str, edit: &Edit, batch: &mut Batch) -> Result<()> {
    let side = |raw: &Option<entry::Raw>| {
        raw.as_deref()
            .filter(|_| edit.is_of::<Member>())
            .map(entry::decode::<Member>)
            .transpose()
    };
    let after = side(&edit.after)?;
    let is_ended = |member: &Member| {
        after
            .as_ref()
            .is_none_or(|now| (member.role, now.role) == (Role::Adult, Role::Child))
    };
    if let Some(member) = side(&edit.before)?.filter(is_ended) {
        // Sessions name the password's version, so it is emptied under a new one rather than deleted.
        let emptied = record::small(password_key(household, &member.name), &"", None)?;
        batch.put(
            Item {
                version: fastrand::u64(1 << 32..1 << 52),
                ..emptied
            },
            Condition::Always,
        );
        batch.delete(key(household, &member));
    }
    Ok(())
}

impl Guard {
    async fn adult_pin_key(&self, caller: &Caller, name: &str) -> Result<(Member, Key)> {
        let member = self
            .read(caller, &[], |home| Member::pick(home, name))
            .await?;
        if member.role != Role::Adult {
            return Err(Error::new(
                Code::NeedsPerson,
                format!(
                    "Only adults have a PIN, and {} is a child. Ask an adult.",
                    member.name
                ),
            ));
        }
        let key = key(&caller.household, &member);
        Ok((member, key))
    }

    /// So few digits would fall to a search of a stolen table, unless the search also needs the household's key.
    async fn peppered(&self, caller: &Caller, pin: &str) -> Result<String> {
        let loaded = self.load(caller, &[], &[]).await?;
        Ok(hex::encode(
            loaded
                .derive(
                    &self.keys,
                    format!("steward/pin/{}", pin.replace([' ', '-'], "")).as_bytes(),
                )?
                .as_ref(),
        ))
    }

    /// Sets or removes a PIN, and lifts its lock. A `request` that is repeated changes nothing.
    pub async fn set_pin(
        &self,
        owner: &Caller,
        name: &str,
        pin: Option<&str>,
        request: Option<&str>,
    ) -> Result<()> {
        let (member, key) = self.adult_pin_key(owner, name).await?;
        let write = match pin {
            Some(pin)
                if !(4..=12).contains(&pin.len())
                    || !pin.bytes().all(|byte| byte.is_ascii_digit()) =>
            {
                return Err(Error::invalid("A PIN is 4 to 12 digits. Choose another."));
            }
            Some(pin) => Write::Put(
                record::small(
                    key.clone(),
                    &slow_hash::hash(&self.peppered(owner, pin).await?).await?,
                    None,
                )?,
                Condition::Always,
            ),
            None => Write::Delete(key.clone(), Condition::Always),
        };
        let writes: Vec<Write> = request
            .map(|request| self.mark(owner, request, &()))
            .transpose()?
            .into_iter()
            .chain([write])
            .collect();
        let summary = format!(
            "I {} the PIN of {}.",
            if pin.is_some() { "set" } else { "removed" },
            member.name
        );
        match self.secure(owner, &summary, &writes).await {
            Err(error) if error.code == Code::Expired => Ok(()),
            Err(error) => Err(error),
            Ok(()) => {
                MISSES
                    .clear(self, Subject::Within(&owner.household, &key.sort_key))
                    .await
            }
        }
    }

    pub async fn has_pin(&self, caller: &Caller, member: &Member) -> Result<bool> {
        let key = key(&caller.household, member);
        Ok(self.table.one(&key).await?.is_some())
    }

    pub async fn check_pin(&self, caller: &Caller, name: Option<&str>, pin: &str) -> Result<()> {
        let refused = |message: &str| Error::new(Code::NeedsPerson, message);
        // Checked first, so that a connection which could never use a PIN can neither test one nor lock it.
        if !caller.trusted {
            return Err(refused(
                "This connection is not trusted to take a PIN. A person has to approve that in Steward's console.",
            ));
        }
        let (_, key) = self
            .adult_pin_key(
                caller,
                name.ok_or_else(|| {
                    refused("I need to know whose PIN that is. Say your name too.")
                })?,
            )
            .await?;
        if !MISSES
            .take(self, Subject::Within(&caller.household, &key.sort_key))
            .await?
        {
            return Err(refused(
                "That PIN is locked after five misses. Approve this in Steward's console, and set a new PIN there.",
            ));
        }
        let stored = record::fetch::<String>(&*self.table, &key)
            .await?
            .map(|(hash, _)| hash);
        if !slow_hash::matches(&self.peppered(caller, pin).await?, stored).await? {
            return Err(refused(
                "That PIN is not right. Try again, or approve this in Steward's console.",
            ));
        }
        MISSES
            .clear(self, Subject::Within(&caller.household, &key.sort_key))
            .await
    }
}
