//! A value as an item's body: a format byte, then zlib-compressed JSON. What one item cannot hold goes in parts.

use std::{cell::RefCell, io::Write as _};

use flate2::{Compression, Decompress, FlushDecompress, Status, write::ZlibEncoder};
use serde::{Serialize, de::DeserializeOwned};

use super::{Batch, Item, Key, Table};
use crate::values::{Error, Result, hash};

/// Raise this, with a migration, when an older release would misread or drop what a newer one stores.
pub const FORMAT: u8 = 1;
/// Under DynamoDB's 400 KB an item, with room for keys.
const PART_BYTES: usize = 350_000;
/// Room for the JSON, as a multiple of its compressed size, so that it is seldom moved as it grows.
const USUAL_EXPANSION: usize = 8;
const WHOLE: u8 = b'z';
const IN_PARTS: u8 = b'p';

pub fn newer_format() -> Error {
    Error::unavailable(
        "This household was saved by a newer Steward, so this one will not touch it. Upgrade Steward.",
    )
}

/// Any parts are added to `batch`, and are tidied when the returned item is.
pub fn pack(key: Key, value: &impl Serialize, ttl: Option<i64>, batch: &mut Batch) -> Result<Item> {
    let mut encoder = ZlibEncoder::new(vec![FORMAT, WHOLE], Compression::new(3));
    encoder
        .write_all(&serde_json::to_vec(value).map_err(Error::internal)?)
        .map_err(Error::internal)?;
    let mut body = encoder.finish().map_err(Error::internal)?;
    if body.len() > PART_BYTES {
        let prefix = format!("part#{}#{}", key.sort_key, hash::fingerprint(&body));
        let mut sort_keys = Vec::new();
        for (index, part) in body.chunks(PART_BYTES).enumerate() {
            sort_keys.push(format!("{prefix}#{index}"));
            batch.staged.push(Item {
                ttl,
                ..Item::new(
                    Key::new(&key.partition, format!("{prefix}#{index}")),
                    part.to_vec(),
                )
            });
        }
        body = [&[FORMAT, IN_PARTS], sort_keys.join("\n").as_bytes()].concat();
    }
    Ok(Item {
        ttl,
        ..Item::new(key, body)
    })
}

/// For a value that is known to fit in one item.
pub fn small(key: Key, value: &impl Serialize, ttl: Option<i64>) -> Result<Item> {
    let mut parts = Batch::default();
    let item = pack(key, value, ttl, &mut parts)?;
    if parts.staged.is_empty() {
        Ok(item)
    } else {
        Err(Error::internal("a small record was not small"))
    }
}

/// The sort keys of an item's parts, in order.
pub fn parts(item: &Item) -> Vec<String> {
    match item.body.as_slice() {
        [FORMAT, IN_PARTS, sort_keys @ ..] => String::from_utf8_lossy(sort_keys)
            .lines()
            .map(str::to_owned)
            .collect(),
        _ => Vec::new(),
    }
}

pub async fn unpack<T: DeserializeOwned>(table: &dyn Table, item: &Item) -> Result<T> {
    unpack_if_whole(table, item)
        .await?
        .ok_or_else(|| Error::damaged("part of a record is missing"))
}

/// `None` if a part is gone, as happens when the record was replaced while it was being read.
pub async fn unpack_if_whole<T: DeserializeOwned>(
    table: &dyn Table,
    item: &Item,
) -> Result<Option<T>> {
    let sort_keys = parts(item);
    if sort_keys.is_empty() {
        return decode(&item.body).map(Some);
    }
    let found = table.get(&item.key.partition, &sort_keys).await?;
    let ordered = sort_keys.iter().map(|sort_key| {
        found
            .iter()
            .find(|part| part.key.sort_key == *sort_key)
            .map(|part| part.body.as_slice())
    });
    ordered
        .collect::<Option<Vec<_>>>()
        .map(|parts| decode(&parts.concat()))
        .transpose()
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

fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let json = match body {
        [FORMAT, WHOLE, compressed @ ..] => {
            inflate(compressed).ok_or_else(|| Error::damaged("a failed checksum"))?
        }
        [format, ..] if *format > FORMAT => return Err(newer_format()),
        _ => return Err(Error::damaged("an unreadable record")),
    };
    serde_json::from_str(&json).map_err(|_| Error::damaged("an unreadable record"))
}

/// One record and its item's version.
pub async fn fetch<T: DeserializeOwned>(table: &dyn Table, key: &Key) -> Result<Option<(T, u64)>> {
    match table.one(key).await? {
        Some(item) => Ok(Some((unpack(table, &item).await?, item.version))),
        None => Ok(None),
    }
}
