//! Adults' PINs, for approving by voice. A PIN is checked here and goes no further: into no action, result or log.

use ring::hmac;

use super::{Caller, Guard, slow_hash, throttle::Throttle};
use crate::{
    home::{
        Code, Error, Result, entry,
        family::{Member, members::Role},
    },
    store::{Condition, Key, Write, head, keys, record},
};

/// In effect until a new PIN is set.
const MISSES: Throttle = Throttle { what: "pin", attempts: 5, window_seconds: 10 * 365 * 86_400 };

fn key(caller: &Caller, member: &Member) -> Key {
    Key::new(&head::partition(&caller.household), format!("pin#{}", keys::digest(&member.key())))
}

impl Guard {
    async fn adult_pin_key(&self, caller: &Caller, name: &str) -> Result<(Member, Key)> {
        let member = self.read(caller, &[], |home| Member::pick(home, name)).await?;
        if member.role != Role::Adult {
            return Err(Error::new(
                Code::NeedsPerson,
                format!("Only adults have a PIN, and {} is a child. Ask an adult.", member.name),
            ));
        }
        let key = key(caller, &member);
        Ok((member, key))
    }

    /// So few digits would fall to a search of a stolen table, unless the search also needs the household's key.
    async fn peppered(&self, caller: &Caller, pin: &str) -> Result<String> {
        let loaded = self.load(caller, &[], &[]).await?;
        let key = hmac::Key::new(hmac::HMAC_SHA256, &loaded.head.household_key(&self.keys, &loaded.partition)?);
        Ok(entry::hex(hmac::sign(&key, format!("steward/pin/{}", pin.replace([' ', '-'], "")).as_bytes()).as_ref()))
    }

    /// Sets or removes a PIN, and lifts its lock. A `request` that is repeated changes nothing.
    pub async fn set_pin(&self, owner: &Caller, name: &str, pin: Option<&str>, request: Option<&str>) -> Result<()> {
        let (member, key) = self.adult_pin_key(owner, name).await?;
        let write = match pin {
            Some(pin) if !(4..=12).contains(&pin.len()) || !pin.bytes().all(|byte| byte.is_ascii_digit()) => {
                return Err(Error::invalid("A PIN is 4 to 12 digits. Choose another."));
            }
            Some(pin) => Write::Put(
                record::small(key.clone(), &slow_hash::hash(&self.peppered(owner, pin).await?).await?, None)?,
                Condition::Always,
            ),
            None => Write::Delete(key.clone(), Condition::Always),
        };
        let writes: Vec<Write> =
            request.map(|request| self.mark(owner, request, &())).transpose()?.into_iter().chain([write]).collect();
        let summary = format!("I {} the PIN of {}.", if pin.is_some() { "set" } else { "removed" }, member.name);
        match self.secure(owner, &summary, &writes).await {
            Err(error) if error.code == Code::Expired => Ok(()),
            Err(error) => Err(error),
            Ok(()) => MISSES.clear(self, &format!("{key:?}")).await,
        }
    }

    pub async fn has_pin(&self, caller: &Caller, member: &Member) -> Result<bool> {
        let key = key(caller, member);
        Ok(!self.table.get(&key.partition, &[key.sort]).await?.is_empty())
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
            .adult_pin_key(caller, name.ok_or_else(|| refused("I need to know whose PIN that is. Say your name too."))?)
            .await?;
        if !MISSES.take(self, &format!("{key:?}")).await? {
            return Err(refused(
                "That PIN is locked after five misses. Approve this in Steward's console, and set a new PIN there.",
            ));
        }
        let stored = record::fetch::<String>(&*self.table, &key).await?.map(|(hash, _)| hash);
        if !slow_hash::matches(&self.peppered(caller, pin).await?, stored).await? {
            return Err(refused("That PIN is not right. Try again, or approve this in Steward's console."));
        }
        MISSES.clear(self, &format!("{key:?}")).await
    }
}
