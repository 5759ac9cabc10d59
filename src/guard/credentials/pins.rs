//! Adults' PINs, for approving by voice. A PIN is checked here and goes no further: into no action,
//! result or log.

use super::{Credentials, member_id, slow_hash};
use crate::{
    guard::{
        Caller, Commit,
        throttle::{Subject, Throttle},
    },
    home::family::{Member, members::Role},
    store::{
        Condition, Key, Loaded, head, keys,
        records::{PIN, RECEIPT},
    },
    values::{Code, Error, Result},
};

/// In effect until a new PIN is set.
const MISSES: Throttle = Throttle {
    what: "pin",
    attempts: 5,
    window_seconds: 10 * 365 * 86_400,
};
const DIGITS: std::ops::RangeInclusive<usize> = 4..=12;

/// So few digits would fall to a search of a stolen table, unless it also needs the household's
/// key.
fn peppered(loaded: &Loaded, pin: &str) -> String {
    let digits = pin.replace([' ', '-'], "");
    hex::encode(loaded.derive(format!("steward/pin/{digits}").as_bytes()))
}

fn needs_person(message: impl Into<String>) -> Error {
    Error::new(Code::NeedsPerson, message)
}

impl Credentials<'_> {
    async fn adult(&self, caller: &Caller, name: &str) -> Result<Member> {
        let member = self
            .0
            .read(caller, &[], |home| Member::pick(home, name))
            .await?;
        if member.role != Role::Adult {
            return Err(needs_person(format!(
                "Only adults have a PIN, and {} is a child. Ask an adult.",
                member.name
            )));
        }
        Ok(member)
    }

    /// Sets or removes a PIN, and lifts its lock. A `request` that is repeated changes nothing.
    pub async fn set_pin(
        &self,
        owner: &Caller,
        name: &str,
        pin: Option<&str>,
        request: Option<&str>,
    ) -> Result<()> {
        let member = self.adult(owner, name).await?;
        let id = member_id(&member.name);
        let mut hash = None;
        if let Some(pin) = pin {
            if !DIGITS.contains(&pin.len()) || !pin.bytes().all(|byte| byte.is_ascii_digit()) {
                return Err(Error::invalid("A PIN is 4 to 12 digits. Choose another."));
            }
            let loaded = self.0.admit(owner, &[]).await?;
            hash = Some(slow_hash::hash(&peppered(&loaded, pin)).await?);
        }
        let write = |commit: &mut Commit| {
            if let Some(request) = request {
                commit.put(
                    commit.records.item(&RECEIPT, &keys::digest(request)),
                    &(),
                    Condition::Absent,
                )?;
            }
            match &hash {
                Some(hash) => {
                    commit.put(commit.records.item(&PIN, &id), hash, Condition::Always)?
                }
                None => commit.batch.delete(commit.records.key(&PIN, &id)),
            }
            Ok(())
        };
        let verb = if pin.is_some() { "set" } else { "removed" };
        match self
            .change(
                owner,
                &format!("I {verb} the PIN of {}.", member.name),
                write,
            )
            .await
        {
            Ok(()) => {
                MISSES
                    .clear(
                        self.0,
                        Subject::Within(&owner.household, &PIN.sort_key(&id)),
                    )
                    .await
            }
            Err(error) if error.code == Code::Expired => Ok(()),
            Err(error) => Err(error),
        }
    }

    pub async fn has_pin(&self, caller: &Caller, member: &Member) -> Result<bool> {
        let key = Key::new(
            &head::partition(&caller.household),
            PIN.sort_key(&member_id(&member.name)),
        );
        Ok(self.0.store.table.one(&key).await?.is_some())
    }

    pub async fn check_pin(&self, caller: &Caller, name: Option<&str>, pin: &str) -> Result<()> {
        // First, so that a connection which could never use a PIN can neither test one nor lock it.
        if !caller.trusted {
            return Err(needs_person(
                "This connection is not trusted to take a PIN. A person has to approve that in Steward's console.",
            ));
        }
        let name = name
            .ok_or_else(|| needs_person("I need to know whose PIN that is. Say your name too."))?;
        let id = member_id(&self.adult(caller, name).await?.name);
        let sort_key = PIN.sort_key(&id);
        let subject = Subject::Within(&caller.household, &sort_key);
        if !MISSES.take(self.0, subject).await? {
            return Err(needs_person(
                "That PIN is locked after five misses. Approve this in Steward's console, and set a new PIN there.",
            ));
        }
        let loaded = self.0.admit(caller, &[]).await?;
        let stored = loaded.records.fetch::<String>(&PIN, &id).await?;
        if !slow_hash::matches(&peppered(&loaded, pin), stored.map(|stored| stored.value)).await? {
            return Err(needs_person(
                "That PIN is not right. Try again, or approve this in Steward's console.",
            ));
        }
        MISSES.clear(self.0, subject).await
    }
}
