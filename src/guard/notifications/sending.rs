//! Sending one notice to each place where it belongs, and keeping note of what fails.

use std::collections::BTreeMap;

use futures_util::future::{join, join_all};
use serde::{Deserialize, Serialize};

use super::{Notifications, PushDevice, signing_secret};
use crate::{
    outside::{
        notify::{Notice, NoticeKind},
        push::Pushed,
    },
    store::{
        Batch, Condition, Loaded,
        records::{DELIVERIES, PUSH_DEVICE},
    },
    values::{Error, ErrorKind, Result},
};

/// Stands for ntfy or the webhook, among the ids of devices.
pub const CHANNEL_ID: &str = "channel";
const FAILURE_SECONDS: i64 = 14 * 86_400;
const PARTLY_SENT_KEPT: usize = 200;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub label: String,
    /// Whose device it is. Two browsers of one kind have the same label.
    pub member: Option<String>,
    /// When it began, in Unix seconds.
    pub since: i64,
    pub why: String,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Deliveries {
    /// By the id of the place.
    failures: BTreeMap<String, Failure>,
    /// The id of a notice that must be tried again, with that of a place that already has it.
    partly_sent: Vec<(String, String)>,
}

/// A person's reminder goes to their own devices, and to the adults' if they have none. What is for
/// nobody in particular stays off a child's phone, and only a reminder goes to a shared tablet.
fn receivers<'a>(notice: &Notice, devices: &'a [PushDevice]) -> Vec<&'a PushDevice> {
    let has_a_device = |name: &String| {
        devices
            .iter()
            .any(|device| device.member.as_ref() == Some(name))
    };
    let is_for_adults = notice.members.is_empty() || !notice.members.iter().all(has_a_device);
    let is_for_all = notice.kind == NoticeKind::Reminder && notice.members.is_empty();
    let is_receiver = |device: &&PushDevice| match &device.member {
        Some(name) if notice.members.contains(name) => true,
        _ if device.is_adult => is_for_adults,
        Some(_) => false,
        None => is_for_all,
    };
    devices.iter().filter(is_receiver).collect()
}

async fn deliveries(loaded: &Loaded) -> Result<Deliveries> {
    let records = &loaded.records;
    let Some(item) = loaded.item(&DELIVERIES).await? else {
        return Ok(Deliveries::default());
    };
    Ok(records
        .open_unless_damaged(&item)
        .await?
        .unwrap_or_default())
}

impl Notifications<'_> {
    pub async fn can_go_anywhere(&self, loaded: &Loaded) -> Result<bool> {
        match self.channel(loaded).await {
            Ok(None) => Ok(!self.devices(loaded).await?.is_empty()),
            Err(error) if error.kind != ErrorKind::Damaged => Err(error),
            _ => Ok(true),
        }
    }

    /// By the id of each place at which the last try failed, within the last two weeks.
    pub async fn failures(&self, loaded: &Loaded) -> Result<BTreeMap<String, Failure>> {
        let mut failures = deliveries(loaded).await?.failures;
        let devices = self.devices(loaded).await?;
        let has_channel = matches!(self.channel(loaded).await, Ok(Some(_)));
        failures.retain(
            |id, failure| match devices.iter().any(|device| device.id() == *id) {
                _ if id == CHANNEL_ID => has_channel,
                true => true,
                // One that was dropped is worth telling of, until it has been turned on again.
                false => {
                    let is_replaced = devices.iter().any(|device| {
                        device.label == failure.label && device.member == failure.member
                    });
                    !is_replaced && failure.since > loaded.records.now - FAILURE_SECONDS
                }
            },
        );
        Ok(failures)
    }

    /// False if it had nowhere to go. It is an error if any place should be tried again.
    pub async fn notify(&self, loaded: &Loaded, notice: &Notice) -> Result<bool> {
        let devices = self.devices(loaded).await?;
        self.send(loaded, notice, &receivers(notice, &devices), true)
            .await
    }

    /// To these devices, and to the household's channel too if `is_for_the_channel`.
    pub async fn send(
        &self,
        loaded: &Loaded,
        notice: &Notice,
        devices: &[&PushDevice],
        is_for_the_channel: bool,
    ) -> Result<bool> {
        let records = &loaded.records;
        let channel = self.channel(loaded).await?.filter(|_| is_for_the_channel);
        if channel.is_none() && devices.is_empty() {
            return Ok(false);
        }
        let before = deliveries(loaded).await?;
        let is_owed = |place: &str| {
            !before
                .partly_sent
                .contains(&(notice.id.clone(), place.to_owned()))
        };
        let to_the_channel = async {
            let channel = channel.as_ref().filter(|_| is_owed(CHANNEL_ID))?;
            let sending = async {
                channel
                    .send(notice, &signing_secret(loaded, channel)?, records.now)
                    .await
            };
            Some((
                CHANNEL_ID.to_owned(),
                channel.label().to_owned(),
                sending.await.map(|()| Pushed::Accepted),
            ))
        };
        let owed = devices.iter().filter(|device| is_owed(&device.id()));
        let to_devices = owed.map(|device| async {
            let pushing = async {
                device
                    .subscription
                    .push(notice, &self.push_key(loaded)?, records.now)
                    .await
            };
            (device.id(), device.label.clone(), pushing.await)
        });
        let (mut results, of_the_channel) = join(join_all(to_devices), to_the_channel).await;
        results.extend(of_the_channel);

        let error: Option<Error> = results
            .iter()
            .find_map(|(.., result)| result.as_ref().err())
            .cloned();
        let mut after = before.clone();
        let mut batch = Batch::default();
        let mut was_accepted = before.partly_sent.iter().any(|(id, _)| *id == notice.id);
        for (place, label, result) in results {
            let why = match result {
                Ok(Pushed::Accepted) => {
                    was_accepted = true;
                    after.failures.remove(&place);
                    after
                        .partly_sent
                        .extend(error.is_some().then(|| (notice.id.clone(), place)));
                    continue;
                }
                Ok(Pushed::Gone) => {
                    batch.delete(records.key(&PUSH_DEVICE, &place));
                    "Its browser has ended its notifications. Turn them on again there.".to_owned()
                }
                Err(error) => error.message,
            };
            let since = after
                .failures
                .get(&place)
                .map_or(records.now, |failure| failure.since);
            let device = devices.iter().find(|device| device.id() == place);
            let member = device.and_then(|device| device.member.clone());
            after.failures.insert(
                place,
                Failure {
                    label,
                    member,
                    since,
                    why,
                },
            );
        }
        after
            .partly_sent
            .retain(|(id, _)| error.is_some() || *id != notice.id);
        after
            .partly_sent
            .drain(..after.partly_sent.len().saturating_sub(PARTLY_SENT_KEPT));
        if after != before {
            after
                .failures
                .retain(|_, failure| failure.since > records.now - 26 * FAILURE_SECONDS);
            records.put(
                &mut batch,
                records.item(&DELIVERIES, ""),
                &after,
                Condition::Always,
            )?;
        }
        // Losing this note can only repeat a notice, which its id makes harmless.
        if !batch.writes.is_empty() && batch.commit(&*records.table).await.is_err() {
            tracing::warn!("what became of a notification was not stored");
        }
        error.map_or(Ok(was_accepted), Err)
    }
}
