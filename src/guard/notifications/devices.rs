//! The browsers that take Web Push. Each belongs to the session that turned it on, and ends with it.

use std::cell::RefCell;

use serde::{Deserialize, Serialize};

use super::Notifications;
use crate::{
    guard::{Caller, Commit, Credential, credentials::member_id},
    home::family::{Member, members::Role},
    outside::push::{PushKey, Subscription},
    plan::{Doc, Workspace},
    store::{
        Condition, Loaded, OnDamage, Range, keys,
        records::{PASSWORD, PUSH_DEVICE},
    },
    values::{Result, limits},
};

const DEVICES: usize = 30;

#[derive(Clone, Serialize, Deserialize)]
pub struct PushDevice {
    pub subscription: Subscription,
    pub label: String,
    /// Whose it is, if it is one person's.
    pub member: Option<String>,
    /// An adult signed in on it. Otherwise it is only paired.
    pub is_adult: bool,
    pub credential: Credential,
    /// The version of its member's password, if its session ends when that changes.
    pub tenure: Option<u64>,
}

impl PushDevice {
    /// All of them, whether or not their sessions have been ended.
    pub async fn stored(records: &crate::store::Records) -> Result<Vec<Self>> {
        let mut devices = Vec::new();
        for item in records
            .query(&Range::new(PUSH_DEVICE.prefix, 2 * DEVICES))
            .await?
        {
            devices.extend(records.open_unless_damaged::<Self>(&item).await?);
        }
        Ok(devices)
    }

    /// The same for one browser, however often it is turned on.
    pub fn id(&self) -> String {
        keys::digest(&self.subscription.endpoint)
    }
}

impl Notifications<'_> {
    /// Derived from the household's key, so it is stored nowhere and outlasts a new root secret.
    pub fn push_key(&self, loaded: &Loaded) -> Result<PushKey> {
        PushKey::new(loaded.derive(b"steward/web-push").as_ref())
    }

    /// Not through [`Guard::read`](crate::guard::Guard::read), since planning itself asks for the devices.
    async fn members(&self, loaded: &Loaded) -> Result<Vec<Member>> {
        let clock = Caller::clock(loaded.household());
        let profile = self
            .0
            .load(&clock, &[Doc::Profile].into(), &[], OnDamage::Fail)
            .await?;
        let needs = RefCell::default();
        Workspace::new(&profile.snapshot, &needs, self.0.now(), &clock.asker).all()
    }

    /// Those whose sessions have not been ended, each under its member's present name. A session
    /// that merely runs out keeps its notifications, or they would stop every month.
    pub async fn devices(&self, loaded: &Loaded) -> Result<Vec<PushDevice>> {
        let mut stored = PushDevice::stored(&loaded.records).await?;
        stored.retain(|device| device.credential.holds_in(&loaded.head));
        if stored.iter().all(|device| device.member.is_none()) {
            return Ok(stored);
        }
        let members = self.members(loaded).await?;
        let password_of = |member: &Member| PASSWORD.sort_key(&member_id(&member.name));
        let sort_keys: Vec<String> = members.iter().map(password_of).collect();
        let passwords = loaded
            .records
            .table
            .get(&loaded.records.partition, &sort_keys)
            .await?;
        let tenure_of = |member: &Member| {
            let password = passwords
                .iter()
                .find(|item| item.key.sort_key == password_of(member));
            password.map_or(0, |item| item.version)
        };
        stored.retain_mut(|device| {
            let Some(name) = &device.member else {
                return true;
            };
            let Some(member) = Member::among(&members, name) else {
                return false;
            };
            device.member = Some(member.name.clone());
            device.is_adult &= member.role == Role::Adult;
            device
                .tenure
                .is_none_or(|tenure| tenure == tenure_of(member))
        });
        Ok(stored)
    }

    pub async fn add_device(&self, caller: &Caller, device: &PushDevice) -> Result<()> {
        let loaded = self.0.admit(caller, &[]).await?;
        let mut others = self.devices(&loaded).await?;
        // A browser that subscribes afresh gets a new address, and its old one is of no use.
        others.retain(|other| {
            other.id() != device.id() && other.credential.grant != device.credential.grant
        });
        limits::at_most(others.len() + 1, DEVICES, "devices with notifications")?;
        let mut ended = PushDevice::stored(&loaded.records).await?;
        ended.retain(|old| {
            old.id() != device.id() && others.iter().all(|other| other.id() != old.id())
        });
        let write = |commit: &mut Commit| {
            for old in &ended {
                commit
                    .batch
                    .delete(commit.records.key(&PUSH_DEVICE, &old.id()));
            }
            commit.put(
                commit.records.item(&PUSH_DEVICE, &device.id()),
                device,
                Condition::Always,
            )
        };
        let summary = format!("I turned notifications on for {}.", device.label);
        self.0.credentials().change(caller, &summary, write).await
    }

    pub async fn remove_device(&self, caller: &Caller, device: &PushDevice) -> Result<()> {
        let delete = |commit: &mut Commit| {
            commit
                .batch
                .delete(commit.records.key(&PUSH_DEVICE, &device.id()));
            Ok(())
        };
        let summary = format!("I turned notifications off for {}.", device.label);
        self.0.credentials().change(caller, &summary, delete).await
    }
}
