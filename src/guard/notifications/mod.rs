//! Where notifications go, and sending one to everywhere that it belongs. No tool reaches the
//! methods that change where.

mod devices;
mod sending;

pub use devices::PushDevice;
pub use sending::{CHANNEL_ID, Failure};

use super::{
    Caller, Commit, Guard,
    outbox::{Job, Work},
};
use crate::{
    outside::notify::{Channel, Notice, NoticeKind},
    store::{Condition, Item, Loaded, keys, records::CHANNEL},
    values::{Error, Result},
};

pub struct Notifications<'a>(&'a Guard);

impl Guard {
    pub fn notifications(&self) -> Notifications<'_> {
        Notifications(self)
    }
}

/// Derived from the household's key, so it is stored nowhere and outlasts a new root secret.
pub fn signing_secret(loaded: &Loaded, channel: &Channel) -> Result<Vec<u8>> {
    let mut label = b"steward/webhook/".to_vec();
    serde_json::to_writer(&mut label, channel).map_err(Error::internal)?;
    Ok(loaded.derive(&label).as_ref().to_vec())
}

/// The household's one channel: ntfy or a webhook.
impl Notifications<'_> {
    pub async fn channel(&self, loaded: &Loaded) -> Result<Option<Channel>> {
        match loaded.item(&CHANNEL).await? {
            Some(item) => loaded.records.open(&item).await.map(Some),
            None => Ok(None),
        }
    }

    pub async fn set_channel(&self, owner: &Caller, channel: Option<&Channel>) -> Result<()> {
        let summary = match channel {
            Some(_) => "I changed where notifications go.",
            None => "I turned notifications off.",
        };
        let write = |commit: &mut Commit| {
            match channel {
                Some(channel) => commit.put(
                    commit.records.item(&CHANNEL, ""),
                    channel,
                    Condition::Always,
                )?,
                None => commit.batch.delete(commit.records.key(&CHANNEL, "")),
            }
            Ok(())
        };
        self.0.credentials().change(owner, summary, write).await
    }

    /// Leaves a test for the tick to deliver, and returns its job as it is stored.
    pub async fn queue_test(&self, loaded: &Loaded, seconds: i64) -> Result<Item> {
        let records = &loaded.records;
        let notice = Notice::new(keys::random_id()?, NoticeKind::Test, "Notifications work.");
        let job = Job::until(Work::Notify(notice), records.now + seconds);
        let item = job.item(records, records.now);
        records.save(item.clone(), &job, Condition::Absent).await?;
        Ok(item)
    }
}
