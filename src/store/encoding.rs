//! Writing a value as an item's body, and believing it when it is read.
//!
//! A body is the format byte, `z`, zlib-compressed JSON, the record's version, and a MAC. The MAC
//! also covers the item's key and version, so a record cannot be moved to another place or
//! household.
//!
//! A body that is too long is cut into parts. The record then holds `p` and the parts' sort keys in
//! place of the JSON. Those keys hold a hash of the whole, so the record vouches for its parts.
//!
//! Format 1 had the same layout without the version and the MAC.

use std::{cell::RefCell, io::Write as _, sync::Arc};

use flate2::{Compression, Decompress, FlushDecompress, Status, write::ZlibEncoder};
use ring::hmac;
use serde::{Serialize, de::DeserializeOwned};

use super::{
    Batch, CommitError, Condition, Item, Key, Range, Table,
    records::{Lifetime, Proof, RecordKind},
};
use crate::values::{Error, ErrorKind, Result, hash};

pub const FORMAT: u8 = 2;
const WHOLE: u8 = b'z';
const IN_PARTS: u8 = b'p';
const MAC_BYTES: usize = 32;
/// Small enough that every document and record of one commit fit in a transaction together.
const WHOLE_BYTES: usize = 200_000;
/// Under DynamoDB's 400 KB an item, with room for keys.
pub const PART_BYTES: usize = 350_000;
/// Room for the JSON, as a multiple of its compressed size, so that it is seldom moved as it grows.
const USUAL_EXPANSION: usize = 8;

/// Reads and writes the records of one partition.
#[derive(Clone)]
pub struct Records {
    pub table: Arc<dyn Table>,
    pub partition: String,
    /// Unix seconds.
    pub now: i64,
    /// The first signs, and any may verify.
    pub(super) keys: Vec<hmac::Key>,
    /// The household comes from format 1, and its upgrade has not finished.
    pub(super) has_unsigned_records: bool,
}

pub struct Stored<T> {
    pub value: T,
    /// Of its item.
    pub version: u64,
}

/// A body, taken apart.
struct Body<'a> {
    /// `z` or `p`, and what follows it. Empty for a mark of format 1, which held nothing.
    content: &'a [u8],
    record_version: u8,
    /// The bytes that are signed, and their MAC. Format 1 has none.
    signature: Option<(&'a [u8], &'a [u8])>,
}

impl<'a> Body<'a> {
    fn of(item: &'a Item) -> Result<Self> {
        match item.body.as_slice() {
            [0] => Ok(Self {
                content: &[],
                record_version: 1,
                signature: None,
            }),
            [1, content @ ..] => Ok(Self {
                content,
                record_version: 1,
                signature: None,
            }),
            [format, WHOLE | IN_PARTS, ..] if *format > FORMAT => Err(Error::newer_format()),
            body => match body.split_last_chunk::<MAC_BYTES>() {
                Some((signed @ [FORMAT, content @ .., record_version], mac)) => Ok(Self {
                    content,
                    record_version: *record_version,
                    signature: Some((signed, mac)),
                }),
                _ => Err(unreadable()),
            },
        }
    }
}

fn unreadable() -> Error {
    Error::damaged("an unreadable record")
}

fn signed_message(item: &Item, signed: &[u8]) -> Vec<u8> {
    let Key {
        partition,
        sort_key,
    } = &item.key;
    let place = format!(
        "{}:{partition}\n{}:{sort_key}\n{}\n",
        partition.len(),
        sort_key.len(),
        item.version
    );
    [place.as_bytes(), signed].concat()
}

fn part_prefix(item: &Item) -> String {
    format!("part#{}#", item.key.sort_key)
}

fn whole_prefix(item: &Item, whole: &[u8]) -> String {
    format!("{}{}#", part_prefix(item), hash::fingerprint(whole))
}

impl Item {
    /// The sort keys of its parts, in order.
    pub fn parts(&self) -> Vec<String> {
        let Ok(Body {
            content: [IN_PARTS, names @ ..],
            ..
        }) = Body::of(self)
        else {
            return Vec::new();
        };
        // They are deleted without being believed, so a forged list must not reach any other item.
        let prefix = part_prefix(self);
        let names = String::from_utf8_lossy(names);
        names
            .lines()
            .filter(|name| name.starts_with(&prefix))
            .map(str::to_owned)
            .collect()
    }

    pub fn is_unsigned(&self) -> bool {
        Body::of(self).is_ok_and(|body| body.signature.is_none())
    }

    /// To be written in this one's place.
    pub fn next_version(&self) -> Self {
        Self {
            version: self.version + 1,
            ..self.clone()
        }
    }
}

impl Records {
    pub fn key(&self, kind: &RecordKind, id: &str) -> Key {
        Key::new(&self.partition, kind.sort_key(id))
    }

    /// A new item, with no body yet.
    pub fn item(&self, kind: &RecordKind, id: &str) -> Item {
        self.item_expiring(kind, id, None)
    }

    /// As [`Records::item`], for a kind whose lifetime counts from its own expiry.
    pub fn item_expiring(&self, kind: &RecordKind, id: &str, expires: Option<i64>) -> Item {
        let ttl = match kind.lifetime {
            Lifetime::Kept => None,
            Lifetime::For(seconds) => Some(self.now + seconds),
            Lifetime::PastExpiry(seconds) => expires.map(|expires| expires + seconds),
        };
        // Format 1 left most items at version 0. Starting above it lets the job that signs those
        // notice when one has been replaced under it.
        Item {
            version: 1,
            ttl,
            ..Item::new(self.key(kind, id), Vec::new())
        }
    }

    /// Gives `item` its body. Any parts are staged in `batch`, and those of its old body are
    /// deleted.
    pub fn seal(&self, batch: &mut Batch, mut item: Item, value: &impl Serialize) -> Result<Item> {
        let kind = RecordKind::of(&item.key.sort_key)?;
        let json = serde_json::to_vec(value).map_err(Error::internal)?;
        crate::values::work::spend(json.len() / 60);
        let mut encoder = ZlibEncoder::new(vec![FORMAT, WHOLE], Compression::new(3));
        encoder.write_all(&json).map_err(Error::internal)?;
        let mut body = encoder.finish().map_err(Error::internal)?;

        let mut names = Vec::new();
        if body.len() > WHOLE_BYTES {
            let prefix = whole_prefix(&item, &body);
            for (index, part) in body.chunks(PART_BYTES).enumerate() {
                let name = format!("{prefix}{index}");
                let key = Key::new(&item.key.partition, &name);
                batch.staged.push(Item {
                    ttl: item.ttl,
                    ..Item::new(key, part.to_vec())
                });
                names.push(name);
            }
            body = [&[FORMAT, IN_PARTS], names.join("\n").as_bytes()].concat();
        }
        for old in item.parts() {
            if !names.contains(&old) {
                batch.delete(Key::new(&item.key.partition, old));
            }
        }

        body.push(kind.version);
        let key = self
            .keys
            .first()
            .ok_or_else(|| Error::internal("records with no key"))?;
        let mac = hmac::sign(key, &signed_message(&item, &body));
        body.extend(mac.as_ref());
        item.body = body;
        Ok(item)
    }

    pub fn put(
        &self,
        batch: &mut Batch,
        item: Item,
        value: &impl Serialize,
        condition: Condition,
    ) -> Result<()> {
        let item = self.seal(batch, item, value)?;
        batch.put(item, condition);
        Ok(())
    }

    /// Commits one record by itself.
    pub async fn save(
        &self,
        item: Item,
        value: &(impl Serialize + Sync),
        condition: Condition,
    ) -> Result<(), CommitError> {
        let mut batch = Batch::default();
        self.put(&mut batch, item, value, condition)
            .map_err(CommitError::Failed)?;
        batch.commit(&*self.table).await
    }

    pub async fn fetch<T: DeserializeOwned>(
        &self,
        kind: &RecordKind,
        id: &str,
    ) -> Result<Option<Stored<T>>> {
        let Some(item) = self.table.one(&self.key(kind, id)).await? else {
            return Ok(None);
        };
        Ok(Some(Stored {
            value: self.open(&item).await?,
            version: item.version,
        }))
    }

    pub async fn query(&self, range: &Range) -> Result<Vec<Item>> {
        self.table.query(&self.partition, range).await
    }

    /// For going through many records, where one that is damaged must not hide all the others.
    pub async fn open_unless_damaged<T: DeserializeOwned>(&self, item: &Item) -> Result<Option<T>> {
        match self.open(item).await {
            Err(error) if error.kind == ErrorKind::Damaged => Ok(None),
            opened => opened.map(Some),
        }
    }

    /// Checks an item's proof, and decodes it as the present version of its record.
    pub async fn open<T: DeserializeOwned>(&self, item: &Item) -> Result<T> {
        let kind = RecordKind::of(&item.key.sort_key)?;
        let body = Body::of(item)?;
        if !self.believes(kind, item, &body) {
            return Err(Error::damaged("a record does not match its signature"));
        }
        if body.record_version > kind.version {
            return Err(Error::newer_format());
        }
        let json = match body.content {
            [] => Some("null".to_owned()),
            [WHOLE, compressed @ ..] => inflate(compressed),
            [IN_PARTS, ..] => self.join_parts(item).await?.get(2..).and_then(inflate),
            _ => return Err(unreadable()),
        };
        let json = json.ok_or_else(|| Error::damaged("a failed checksum"))?;
        crate::values::work::spend(10 + json.len() / 150);
        let value = match kind.upgrade {
            Some(upgrade) if body.record_version < kind.version => {
                let old = serde_json::from_str(&json).map_err(|_| unreadable())?;
                serde_json::from_value(upgrade(body.record_version, item, old))
            }
            _ => serde_json::from_str(&json),
        };
        value.map_err(|_| unreadable())
    }

    fn believes(&self, kind: &RecordKind, item: &Item, body: &Body) -> bool {
        match (kind.proof, body.signature) {
            (Proof::Head, _) | (Proof::MacIfAny, None) => true,
            (Proof::Mac, None) => self.has_unsigned_records,
            (Proof::Mac | Proof::MacIfAny, Some((signed, mac))) => {
                let message = signed_message(item, signed);
                self.keys
                    .iter()
                    .any(|key| hmac::verify(key, &message, mac).is_ok())
            }
        }
    }

    async fn join_parts(&self, item: &Item) -> Result<Vec<u8>> {
        let names = item.parts();
        let found = self.table.get(&item.key.partition, &names).await?;
        let mut whole = Vec::new();
        for name in &names {
            let part = found.iter().find(|part| part.key.sort_key == *name);
            let part = part.ok_or_else(|| Error::damaged("part of a record is missing"))?;
            whole.extend(&part.body);
        }
        let prefix = whole_prefix(item, &whole);
        if !names.iter().all(|name| name.starts_with(&prefix)) {
            return Err(Error::damaged(
                "part of a record does not match its checksum",
            ));
        }
        Ok(whole)
    }
}

/// `None` unless the stream is whole and its checksum right.
fn inflate(compressed: &[u8]) -> Option<String> {
    thread_local! {
        // Setting one up takes longer than inflating a small document.
        static INFLATER: RefCell<Decompress> = RefCell::new(Decompress::new(true));
    }
    INFLATER.with_borrow_mut(|inflater| {
        inflater.reset(true);
        let mut json = Vec::new();
        loop {
            json.reserve(USUAL_EXPANSION * compressed.len() + json.len());
            let rest = compressed.get(usize::try_from(inflater.total_in()).ok()?..)?;
            match inflater
                .decompress_vec(rest, &mut json, FlushDecompress::None)
                .ok()?
            {
                Status::StreamEnd => return String::from_utf8(json).ok(),
                _ if json.len() < json.capacity() || json.is_empty() => return None,
                _ => {}
            }
        }
    })
}
