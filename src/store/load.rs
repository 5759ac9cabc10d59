//! Reading a household in one round trip, and turning a plan back into writes.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use ring::hmac;

use super::{
    Batch, Condition, Item, Key, Table,
    decoded::Decoded,
    head::{self, Head},
    keys::Keyring,
    record,
};
use crate::{
    home::household::{Plan, Snapshot},
    plan::{Doc, document::Document, entry},
    values::{Error, Result, hash},
};

/// Retired rows and their parts must be deleted by the commit that forgets them, and leave it room for its other items.
const DELETED_AT_ONCE: usize = 30;

/// A household as of one revision.
pub struct Loaded {
    pub partition: String,
    pub head: Head,
    pub snapshot: Snapshot,
    /// The other items that were asked for and exist, by sort key.
    pub items: BTreeMap<String, Item>,
    parts: BTreeMap<Doc, Vec<String>>,
    row_parts: BTreeMap<String, Vec<String>>,
}

pub enum Read {
    Whole(Box<Loaded>),
    NoHousehold,
    /// The documents do not match the head of this revision. Twice at one revision, that is damage and not a race.
    Torn(u64),
}

pub fn doc_sort(doc: Doc) -> String {
    format!("doc#{}", doc.to_string())
}

fn row_sort(row: &str) -> String {
    format!("row#{row}")
}

/// A retired row would keep a forgotten text for another month.
fn is_erasing(plan: &Plan, doc: Doc) -> bool {
    !plan.notes.forgotten.is_empty() && matches!(doc, Doc::Memory | Doc::Archives)
}

fn version(item: &Item) -> String {
    hash::fingerprint(&item.body).chars().take(16).collect()
}

pub async fn read(
    table: &dyn Table,
    keys: &Keyring,
    decoded: &Decoded,
    household: &str,
    docs: &BTreeSet<Doc>,
    also: &[String],
) -> Result<Read> {
    let partition = head::partition(household);
    let sort_keys: Vec<String> = docs
        .iter()
        .copied()
        .map(doc_sort)
        .chain([head::SORT.to_owned()])
        .chain(also.iter().cloned())
        .collect();
    let mut items: BTreeMap<_, _> = table
        .get(&partition, &sort_keys)
        .await?
        .into_iter()
        .map(|item| (item.key.sort_key.clone(), item))
        .collect();
    let Some(head) = items.remove(head::SORT) else {
        return Ok(if items.is_empty() {
            Read::NoHousehold
        } else {
            Read::Torn(0)
        });
    };
    let head = Head::from_item(keys, &head)?;
    let (mut snapshot, mut parts) = (Snapshot::default(), BTreeMap::new());
    for doc in docs {
        let item = items.remove(&doc_sort(*doc));
        let hash = item.as_ref().map(version);
        if hash.as_ref() != head.docs.get(doc) {
            return Ok(Read::Torn(head.revision));
        }
        let document = match item.as_ref().zip(hash) {
            Some((item, hash)) => match decoded.get(&item.key, &hash) {
                None => record::unpack_if_whole(table, item)
                    .await?
                    .map(|document| decoded.keep(&item.key, &hash, document)),
                known => known,
            },
            None => Some(Arc::default()),
        };
        let Some(document) = document else {
            return Ok(Read::Torn(head.revision));
        };
        snapshot.docs.insert(*doc, document);
        parts.insert(*doc, item.as_ref().map(record::parts).unwrap_or_default());
    }
    Ok(Read::Whole(Box::new(Loaded {
        partition,
        head,
        snapshot,
        items,
        parts,
        row_parts: BTreeMap::new(),
    })))
}

impl Loaded {
    /// A household that does not exist yet, at revision 0.
    pub fn blank(keys: &Keyring, household: &str) -> Result<Self> {
        let partition = head::partition(household);
        let docs = entry::KINDS
            .iter()
            .map(|kind| (kind.doc, Arc::default()))
            .collect();
        let snapshot = Snapshot {
            docs,
            ..Snapshot::default()
        };
        Ok(Self {
            head: Head::new(keys, &partition)?,
            partition,
            snapshot,
            items: BTreeMap::new(),
            parts: BTreeMap::new(),
            row_parts: BTreeMap::new(),
        })
    }

    /// Takes a later read's head and documents, and keeps the rows and other items.
    pub fn replace_documents(&mut self, fresh: Self) {
        (self.head, self.snapshot.docs, self.parts) =
            (fresh.head, fresh.snapshot.docs, fresh.parts);
        self.snapshot.worked_out.take();
    }

    /// A secret for one purpose, from the household's own key.
    pub fn derive(&self, keys: &Keyring, label: &[u8]) -> Result<hmac::Tag> {
        Ok(hmac::sign(
            &hmac::Key::new(
                hmac::HMAC_SHA256,
                &self.head.household_key(keys, &self.partition)?,
            ),
            label,
        ))
    }

    pub fn key(&self, sort_key: impl Into<String>) -> Key {
        Key::new(&self.partition, sort_key)
    }

    /// Rows never change, so they need no check against the head, only against their own names.
    pub async fn add_rows(&mut self, table: &dyn Table, rows: &[String]) -> Result<()> {
        for item in table
            .get(
                &self.partition,
                &rows.iter().map(|row| row_sort(row)).collect::<Vec<_>>(),
            )
            .await?
        {
            let raw: entry::Raw = record::unpack(table, &item).await?;
            self.row_parts
                .insert(item.key.sort_key.clone(), record::parts(&item));
            self.snapshot
                .rows
                .insert(hash::fingerprint(raw.get().as_bytes()), raw);
        }
        let has_all = rows.iter().all(|row| self.snapshot.rows.contains_key(row));
        if has_all {
            Ok(())
        } else {
            Err(Error::damaged("a recipe or a past month is missing"))
        }
    }

    /// Only a row itself says which parts it has, so those that this plan's commit may delete are read first.
    pub async fn find_parts_to_sweep(&mut self, table: &dyn Table, plan: &Plan) -> Result<()> {
        let (mut docs, mut rows) = (BTreeSet::new(), Vec::new());
        for edit in &plan.edits {
            let kind = entry::kind_of(&edit.path)?;
            let retiring = edit
                .before
                .as_deref()
                .filter(|_| is_erasing(plan, kind.doc))
                .map(kind.show)
                .transpose()?;
            rows.extend(retiring.and_then(|shown| shown.row));
            docs.insert(kind.doc);
        }
        for (doc, document) in self
            .snapshot
            .docs
            .iter()
            .filter(|(doc, _)| docs.contains(doc))
        {
            rows.extend(
                document
                    .sweepable(plan.now.timestamp(), is_erasing(plan, *doc))
                    .take(DELETED_AT_ONCE)
                    .cloned(),
            );
        }
        let unread: Vec<String> = rows
            .iter()
            .map(|row| row_sort(row))
            .filter(|sort_key| !self.row_parts.contains_key(sort_key))
            .collect();
        if !unread.is_empty() {
            let found = table.get(&self.partition, &unread).await?;
            self.row_parts.extend(
                found
                    .iter()
                    .map(|item| (item.key.sort_key.clone(), record::parts(item))),
            );
        }
        Ok(())
    }

    /// Adds the plan's documents and rows to `batch`, and their versions to `head`.
    pub fn write_plan(&self, plan: &Plan, head: &mut Head, batch: &mut Batch) -> Result<()> {
        let mut documents: BTreeMap<Doc, Document> = BTreeMap::new();
        for edit in &plan.edits {
            let doc = entry::kind_of(&edit.path)?.doc;
            let document = documents.entry(doc).or_insert_with(|| {
                self.snapshot
                    .docs
                    .get(&doc)
                    .map(|kept| Document::clone(kept))
                    .unwrap_or_default()
            });
            document.apply(edit, &self.snapshot.rows, plan.now.timestamp())?;
        }
        let mut deleted = 0;
        // The memory and the archives come last among documents, and what they must erase has first claim on the room.
        for (doc, mut document) in documents.into_iter().rev() {
            let months = document.shelve(plan.now.date())?;
            self.write_rows(&months, batch)?;
            document.sweep(plan.now.timestamp(), is_erasing(plan, doc), |row| {
                let sort_key = row_sort(row);
                let items: Vec<_> = self
                    .row_parts
                    .get(&sort_key)
                    .into_iter()
                    .flatten()
                    .chain([&sort_key])
                    .collect();
                let has_room = deleted == 0 || deleted + items.len() <= DELETED_AT_ONCE;
                deleted += items.len();
                items
                    .into_iter()
                    .filter(|_| has_room)
                    .for_each(|sort_key| batch.delete(self.key(sort_key)));
                has_room
            });
            let item = record::pack(self.key(doc_sort(doc)), &document, None, batch)?;
            let kept = record::parts(&item);
            for part in self
                .parts
                .get(&doc)
                .into_iter()
                .flatten()
                .filter(|part| !kept.contains(part))
            {
                batch.delete(self.key(part));
            }
            head.docs.insert(doc, version(&item));
            batch.put(item, Condition::Always);
        }
        self.write_rows(&plan.rows, batch)
    }

    fn write_rows(&self, rows: &crate::plan::document::Rows, batch: &mut Batch) -> Result<()> {
        for (row, raw) in rows {
            let item = record::pack(self.key(row_sort(row)), raw, None, batch)?;
            batch.staged.push(item);
        }
        Ok(())
    }
}
