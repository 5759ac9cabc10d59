//! A household's head: one small, signed item that every read checks and every commit replaces, on
//! condition that nobody else has. Its body is the format byte, a signature, a line break and JSON.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    Item, Key,
    encoding::FORMAT,
    keys::{self, Keyring},
};
use crate::{
    plan::Doc,
    values::{Error, Result},
};

pub const SORT_KEY: &str = "head";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Head {
    pub revision: u64,
    /// A hash of each document, which shows a torn read and an edit alike.
    pub docs: BTreeMap<Doc, String>,
    pub audit_len: u64,
    pub audit_mac: String,
    /// The audit row of the last change to the household's own data.
    pub last_change: u64,
    /// Every token names the epoch that it was made in, and a restore starts a new one.
    pub epoch: String,
    /// The grants that have not been revoked. A list of the revoked ones would grow for ever.
    pub grants: BTreeSet<u32>,
    pub last_grant: u32,
    /// Records of format 1, which have no MAC, are still believed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_unsigned_records: bool,
    /// When it was first changed by a release that ages its stock, or last restored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upgraded_at: Option<jiff::Timestamp>,
    /// How many sweeps have deleted rows. See [`Basis`](super::staging::Basis).
    #[serde(default, skip_serializing_if = "num_traits::Zero::is_zero")]
    pub sweeps: u64,
    /// The household's own key, wrapped by the root secret. Rotating that secret changes only this.
    key: String,
    #[serde(skip)]
    pub is_under_previous_secret: bool,
    /// It was read in format 1, so the next commit starts the upgrade.
    #[serde(skip)]
    pub is_of_format_1: bool,
}

/// Households are told apart from the table's other partitions by this prefix.
pub fn partition(household: &str) -> String {
    format!("h#{household}")
}

pub fn household_of(partition: &str) -> Option<&str> {
    partition.strip_prefix("h#")
}

pub fn new_epoch() -> Result<String> {
    keys::random::<6>().map(keys::encode)
}

/// The format is signed too, or a head could be passed off as one of format 1.
fn purpose(format: u8) -> String {
    match format {
        1 => "head".to_owned(),
        later => format!("head/{later}"),
    }
}

impl Head {
    pub(super) fn new(keys: &Keyring, partition: &str) -> Result<Self> {
        Ok(Self {
            epoch: new_epoch()?,
            key: keys.wrap(partition, &keys::random::<32>()?)?,
            ..Self::default()
        })
    }

    pub(super) fn household_key(&self, keys: &Keyring, partition: &str) -> Result<Vec<u8>> {
        keys.unwrap(partition, &self.key)
    }

    /// The household's key is wrapped afresh, under the current secret.
    pub fn to_item(&self, keys: &Keyring, partition: &str) -> Result<Item> {
        let key = keys.wrap(partition, &self.household_key(keys, partition)?)?;
        let json = serde_json::to_string(&Self {
            key,
            ..self.clone()
        })
        .map_err(Error::internal)?;
        let signature = keys.sign(&purpose(FORMAT), format!("{partition}\n{json}").as_bytes());
        let body = [&[FORMAT], format!("{signature}\n{json}").as_bytes()].concat();
        Ok(Item {
            version: self.revision,
            ..Item::new(Key::new(partition, SORT_KEY), body)
        })
    }

    pub(super) fn from_item(keys: &Keyring, item: &Item) -> Result<Self> {
        let damaged = || Error::damaged("the household's head record");
        let (format, rest) = item.body.split_first().ok_or_else(damaged)?;
        let text = str::from_utf8(rest).map_err(|_| damaged())?;
        let (signature, json) = text.split_once('\n').ok_or_else(damaged)?;
        let parsed = serde_json::from_str::<Self>(json);
        if parsed.as_ref().is_err_and(|error| !error.is_data()) {
            return Err(damaged());
        }
        if *format > FORMAT {
            return Err(Error::newer_format());
        }
        if !keys.knows_key_of(signature) {
            return Err(Error::unavailable(
                "This household was saved under another root secret. Give Steward the secret that it was set up with. If that is lost, run `steward delete` and import a backup.",
            ));
        }
        let message = format!("{}\n{json}", item.key.partition);
        if !keys.verifies(&purpose(*format), message.as_bytes(), signature) {
            return Err(damaged());
        }
        // Steward signed it, so a field or a document that is not known here is a later release's.
        let head = parsed.map_err(|_| Error::newer_format())?;
        if head.revision != item.version {
            return Err(damaged());
        }
        Ok(Self {
            is_under_previous_secret: !keys.is_current_key_of(signature),
            is_of_format_1: *format == 1,
            has_unsigned_records: head.has_unsigned_records || *format == 1,
            ..head
        })
    }
}
