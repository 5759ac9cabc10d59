//! A household's head: one small, signed item that every read checks and every write replaces on condition.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{
    Item, Key,
    keys::{self, Keyring},
    record,
};
use crate::{
    plan::Doc,
    values::{Error, Result},
};

pub const SORT: &str = "head";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Head {
    pub revision: u64,
    /// A hash of each root document, which shows a torn read and an edit alike.
    pub docs: BTreeMap<Doc, String>,
    pub audit_len: u64,
    pub audit_mac: String,
    /// The audit row of the last change to the household's own data.
    pub last_change: u64,
    /// Every token names the epoch that it was made in, and a restore starts a new one.
    pub epoch: String,
    /// The grants that have not been revoked. Listing these rather than the revoked ones keeps the head small for ever.
    pub grants: BTreeSet<u32>,
    pub last_grant: u32,
    /// The household's own key, wrapped by the root secret, so rotating that leaves the audit chain whole.
    key: String,
    #[serde(skip)]
    pub is_under_previous_secret: bool,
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

impl Head {
    pub fn new(keys: &Keyring, partition: &str) -> Result<Self> {
        Ok(Self {
            epoch: new_epoch()?,
            key: keys.wrap(partition, &keys::random::<32>()?)?,
            ..Self::default()
        })
    }

    pub fn next(&self) -> Self {
        Self {
            revision: self.revision + 1,
            ..self.clone()
        }
    }

    pub fn household_key(&self, keys: &Keyring, partition: &str) -> Result<Vec<u8>> {
        keys.unwrap(partition, &self.key)
    }

    /// A format byte, a signature, a line break and JSON. The key is wrapped afresh, under the current secret.
    pub fn to_item(&self, keys: &Keyring, partition: &str) -> Result<Item> {
        let head = Self {
            key: keys.wrap(partition, &self.household_key(keys, partition)?)?,
            ..self.clone()
        };
        let json = serde_json::to_string(&head).map_err(Error::internal)?;
        let signature = keys.sign("head", format!("{partition}\n{json}").as_bytes());
        let body = [&[record::FORMAT], format!("{signature}\n{json}").as_bytes()].concat();
        Ok(Item {
            version: self.revision,
            ..Item::new(Key::new(partition, SORT), body)
        })
    }

    pub fn from_item(keys: &Keyring, item: &Item) -> Result<Self> {
        let damaged = || Error::damaged("the household's head record");
        let (format, rest) = item.body.split_first().ok_or_else(damaged)?;
        if *format > record::FORMAT {
            return Err(record::newer_format());
        }
        let (signature, json) = str::from_utf8(rest)
            .ok()
            .and_then(|text| text.split_once('\n'))
            .ok_or_else(damaged)?;
        if !keys.knows_key_of(signature) {
            return Err(Error::unavailable(
                "This household was saved under another root secret. Give Steward the secret that it was set up with.",
            ));
        }
        let is_signed = keys.verifies(
            "head",
            format!("{}\n{json}", item.key.partition).as_bytes(),
            signature,
        );
        let head = serde_json::from_str::<Self>(json)
            .ok()
            .filter(|head| is_signed && head.revision == item.version)
            .ok_or_else(damaged)?;
        Ok(Self {
            is_under_previous_secret: !keys.is_current_key_of(signature),
            ..head
        })
    }
}
