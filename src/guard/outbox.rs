//! Notifications that are owed to the household: written in a transaction, then delivered at least once, under a lease.

use serde::{Deserialize, Serialize};

use super::{Caller, Guard};
use crate::{
    home::calendar::reminders,
    outside::notify::{Channel, Notice},
    plan::Doc,
    store::{Batch, CommitError, Condition, Item, Key, Write, head, record},
    values::{Error, Result},
};

pub(super) const OUTBOX: &str = "outbox#";
/// Due when the next reminder is, or at once when reminders have changed.
pub(super) const ALARM: &str = "alarm";
const RUNG_THROUGH: &str = "alarm#through";
const CHANNEL: &str = "channel";
/// Longer than a delivery may take, so that two ticks never send the same notice at once.
const FIRST_RETRY_SECONDS: i64 = 60;
const LONGEST_RETRY_SECONDS: i64 = 3_600;

#[derive(Serialize, Deserialize)]
struct Owed {
    notice: Notice,
    deadline: i64,
}

pub(super) fn key(partition: &str, notice_id: &str) -> Key {
    Key::new(partition, format!("{OUTBOX}{notice_id}"))
}

pub(super) fn owe(partition: &str, notice: Notice, now: i64, deadline: i64) -> Result<Item> {
    let key = key(partition, &notice.id);
    Ok(Item {
        due_at: Some(now),
        ..record::small(key, &Owed { notice, deadline }, Some(deadline + 86_400))?
    })
}

/// A new version each time, so that a tick which read the household before this commit cannot overwrite it.
pub(super) fn alarm(key: Key, due_at: Option<i64>) -> Item {
    Item {
        version: fastrand::u64(..1 << 53),
        due_at,
        ..Item::new(key, vec![0])
    }
}

impl Guard {
    /// Lands, or loses to another tick, or fails.
    pub(super) async fn claim(&self, batch: Batch) -> Result<bool> {
        match batch.commit(&*self.table).await {
            Err(CommitError::Conflict | CommitError::Busy) => Ok(false),
            claimed => Ok(claimed.map(|()| true)?),
        }
    }

    /// Turns the reminders that have come due into notices, and returns their keys.
    pub(super) async fn ring(&self, household: &str) -> Result<Vec<Key>> {
        let (partition, now) = (head::partition(household), self.now());
        let Some(set) = self.table.get(&partition, &[ALARM.to_owned()]).await?.pop() else {
            return Ok(Vec::new());
        };
        let through = Key::new(&partition, RUNG_THROUGH);
        let rung: Option<reminders::Rung> = record::fetch(&*self.table, &through)
            .await?
            .map(|(rung, _)| rung);
        let (ringing, rung, next) = self
            .read(&Caller::owner(household), &[Doc::Reminders], |home| {
                reminders::ringing(home, rung.clone())
            })
            .await?;
        let mut batch = Batch::default();
        // Any beyond one transaction go first; writing one twice is harmless, since its id is the same.
        for reminder in ringing {
            let notice = Notice {
                id: reminder.id,
                kind: "reminder".into(),
                title: "Reminder".into(),
                message: reminder.text,
            };
            batch.staged.push(owe(
                &partition,
                notice,
                now.as_second(),
                now.as_second() + reminders::STALE.as_secs(),
            )?);
        }
        let keys = batch.staged.iter().map(|item| item.key.clone()).collect();
        batch.put(record::small(through, &rung, None)?, Condition::Always);
        batch.put(
            alarm(
                Key::new(&partition, ALARM),
                next.map(|next| next.as_second()),
            ),
            Condition::Version(set.version),
        );
        Ok(if self.claim(batch).await? {
            keys
        } else {
            Vec::new()
        })
    }

    /// Returns whether this call delivered it. One that nobody could be sent, or is past its deadline, is dropped.
    pub(super) async fn deliver(&self, household: &str, key: &Key) -> Result<bool> {
        let now = self.now().as_second();
        let item = self.table.one(key).await?;
        let Some(item) = item.filter(|item| item.due_at <= Some(now)) else {
            return Ok(false);
        };
        let (owed, version): (Owed, _) = (record::unpack(&*self.table, &item).await?, item.version);
        let retry_at = now + (FIRST_RETRY_SECONDS << version.min(8)).min(LONGEST_RETRY_SECONDS);
        let mut lease = Batch::default();
        lease.put(
            Item {
                version: version + 1,
                due_at: Some(retry_at),
                ..item
            },
            Condition::Version(version),
        );
        if !self.claim(lease).await? {
            return Ok(false);
        }
        let was_sent =
            now <= owed.deadline && self.notify(&Caller::owner(household), &owed.notice).await?;
        self.table
            .commit(&[Write::Delete(key.clone(), Condition::Always)])
            .await?;
        Ok(was_sent)
    }

    /// Derived from the household's key, so it is stored nowhere and outlasts a rotation of the root secret.
    pub async fn signing_secret(&self, owner: &Caller, channel: &Channel) -> Result<Vec<u8>> {
        let loaded = self.load(owner, &[], &[]).await?;
        let label = [
            b"steward/webhook/",
            serde_json::to_vec(channel)
                .map_err(Error::internal)?
                .as_slice(),
        ]
        .concat();
        Ok(loaded.derive(&self.keys, &label)?.as_ref().to_vec())
    }

    /// False if the household has nowhere to send it.
    pub async fn notify(&self, owner: &Caller, notice: &Notice) -> Result<bool> {
        let key = Key::new(&head::partition(&owner.household), CHANNEL);
        let Some((channel, _)) = record::fetch::<Channel>(&*self.table, &key).await? else {
            return Ok(false);
        };
        channel
            .send(
                notice,
                &self.signing_secret(owner, &channel).await?,
                self.now().as_second(),
            )
            .await
            .map(|()| true)
    }

    /// No tool reaches this: an assistant that could choose the address could send the household's business anywhere.
    pub async fn set_channel(&self, owner: &Caller, channel: Option<&Channel>) -> Result<()> {
        let key = Key::new(&head::partition(&owner.household), CHANNEL);
        let write = match channel {
            Some(channel) => Write::Put(record::small(key, channel, None)?, Condition::Always),
            None => Write::Delete(key, Condition::Always),
        };
        self.secure(
            owner,
            if channel.is_some() {
                "I changed where notifications go."
            } else {
                "I turned notifications off."
            },
            &[write],
        )
        .await
    }
}
