//! Reading a household in one round trip.
//!
//! DynamoDB reads each item of a batch at its own moment, so a read can meet a commit halfway. The
//! head holds a hash of each document, which shows that. Such a torn read is simply made again. If
//! the same head keeps disagreeing with a document, no commit is to blame, and the document is
//! damaged.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use ring::hmac;

use super::{
    Batch, CommitError, Condition, Item, Records, Store,
    head::{self, Head},
    records::{DOCUMENT, ROW, RecordKind},
};
use crate::{
    home::KINDS,
    plan::{Doc, Raw, RowId, Snapshot, document::Document},
    values::{Error, Result, hash},
};

const MOST_READS: usize = 12;
/// Reads of one revision that must all be torn before that counts as damage.
const READS_TO_BE_SURE: usize = 3;
const DOCUMENT_HASH_DIGITS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum OnDamage {
    Fail,
    /// For a restore, which needs nothing from what it replaces.
    ReadAsEmpty,
}

/// A household as of one revision.
pub struct Loaded {
    pub head: Head,
    pub snapshot: Snapshot,
    pub records: Records,
    /// The other items that were asked for and exist, by sort key.
    pub items: BTreeMap<String, Item>,
    /// The sort keys of those that were asked for and do not.
    absent: Vec<String>,
    pub on_damage: OnDamage,
    /// It signs the audit chain, and every other key of the household is derived from it.
    pub household_key: hmac::Key,
    /// The items of those documents that are stored in parts, which must go when they are replaced.
    parted_documents: BTreeMap<Doc, Item>,
}

enum Read {
    Whole(Box<Loaded>),
    NoHousehold,
    /// The documents do not match the head of this revision.
    Torn(u64),
}

fn document_hash(item: &Item) -> String {
    let mut digits = hash::fingerprint(&item.body);
    digits.truncate(DOCUMENT_HASH_DIGITS);
    digits
}

impl Store {
    /// A household that does not exist yet, at revision 0.
    pub fn blank_household(&self, household: &str) -> Result<Loaded> {
        let partition = head::partition(household);
        let mut loaded = self.with_head(Head::new(&self.keys, &partition)?, partition)?;
        loaded.snapshot = Snapshot::blank(KINDS);
        Ok(loaded)
    }

    /// The head, these documents, and the items with the sort keys in `also`.
    pub async fn load(
        &self,
        household: &str,
        docs: &BTreeSet<Doc>,
        also: &[String],
        on_damage: OnDamage,
    ) -> Result<Option<Loaded>> {
        let mut torn_revisions = Vec::new();
        let mut damaged_revision = None;
        while torn_revisions.len() < MOST_READS {
            let revision = match self.read(household, docs, also, damaged_revision).await? {
                Read::Whole(loaded) => {
                    return Ok(Some(Loaded {
                        on_damage,
                        ..*loaded
                    }));
                }
                Read::NoHousehold => return Ok(None),
                Read::Torn(revision) => revision,
            };
            torn_revisions.push(revision);
            if torn_revisions.ends_with(&[revision; READS_TO_BE_SURE]) {
                if on_damage == OnDamage::Fail || damaged_revision == Some(revision) {
                    return Err(Error::damaged("a document does not match its checksum"));
                }
                damaged_revision = Some(revision);
            }
        }
        Err(CommitError::Busy.into())
    }

    /// At `damaged_revision`, a document that cannot be read counts as empty.
    async fn read(
        &self,
        household: &str,
        docs: &BTreeSet<Doc>,
        also: &[String],
        damaged_revision: Option<u64>,
    ) -> Result<Read> {
        let partition = head::partition(household);
        let mut sort_keys = vec![head::SORT_KEY.to_owned()];
        sort_keys.extend(docs.iter().map(|doc| DOCUMENT.sort_key(&doc.to_string())));
        sort_keys.extend_from_slice(also);
        let mut items = BTreeMap::new();
        for item in self.table.get(&partition, &sort_keys).await? {
            items.insert(item.key.sort_key.clone(), item);
        }
        let Some(head) = items.remove(head::SORT_KEY) else {
            return Ok(if items.is_empty() {
                Read::NoHousehold
            } else {
                Read::Torn(0)
            });
        };
        let mut loaded = self.with_head(Head::from_item(&self.keys, &head)?, partition)?;
        for doc in docs {
            let item = items.remove(&DOCUMENT.sort_key(&doc.to_string()));
            let document = match self.document(&loaded, *doc, item.as_ref()).await? {
                Some(document) => document,
                None if damaged_revision == Some(loaded.head.revision) => Arc::default(),
                None => return Ok(Read::Torn(loaded.head.revision)),
            };
            loaded.snapshot.docs.insert(*doc, document);
            if let Some(item) = item.filter(|item| !item.parts().is_empty()) {
                loaded.parted_documents.insert(*doc, item);
            }
        }
        loaded.absent = also
            .iter()
            .filter(|sort_key| !items.contains_key(*sort_key))
            .cloned()
            .collect();
        loaded.items = items;
        Ok(Read::Whole(Box::new(loaded)))
    }

    fn with_head(&self, head: Head, partition: String) -> Result<Loaded> {
        let household_key = hmac::Key::new(
            hmac::HMAC_SHA256,
            &head.household_key(&self.keys, &partition)?,
        );
        let record_key = hmac::sign(&household_key, b"steward/records");
        let records = Records {
            table: self.table.clone(),
            partition,
            now: self.now().as_second(),
            keys: vec![hmac::Key::new(hmac::HMAC_SHA256, record_key.as_ref())],
            has_unsigned_records: head.has_unsigned_records,
        };
        let mut snapshot = Snapshot::new(KINDS, BTreeMap::new());
        snapshot.revision = head.revision;
        snapshot.written_docs = head.docs.keys().copied().collect();
        snapshot.upgraded_at = head.upgraded_at;
        Ok(Loaded {
            head,
            snapshot,
            records,
            items: BTreeMap::new(),
            absent: Vec::new(),
            on_damage: OnDamage::Fail,
            household_key,
            parted_documents: BTreeMap::new(),
        })
    }

    /// `None` if it is not the document that the head names, or if one of its parts is not.
    async fn document(
        &self,
        loaded: &Loaded,
        doc: Doc,
        item: Option<&Item>,
    ) -> Result<Option<Arc<Document>>> {
        let (item, hash) = match (item, loaded.head.docs.get(&doc)) {
            (None, None) => return Ok(Some(Arc::default())),
            (Some(item), Some(hash)) if document_hash(item) == *hash => (item, hash),
            _ => return Ok(None),
        };
        if let Some(known) = self.decoded.get(&item.key, hash) {
            return Ok(Some(known));
        }
        let Some(document) = loaded.records.open_unless_damaged::<Document>(item).await? else {
            return Ok(None);
        };
        // An entry of a later release's kind would be left out of a backup without a word.
        for path in document.entries.keys().chain(document.months.keys()) {
            KINDS.of(path)?;
        }
        Ok(Some(self.decoded.keep(&item.key, hash, document)))
    }
}

impl Loaded {
    pub fn household(&self) -> &str {
        super::head::household_of(&self.records.partition).unwrap_or_default()
    }

    /// The household's one record of this kind. It takes no request if it was loaded with the head.
    pub async fn item(&self, kind: &RecordKind) -> Result<Option<Item>> {
        let key = self.records.key(kind, "");
        if self.absent.contains(&key.sort_key) {
            return Ok(None);
        }
        match self.items.get(&key.sort_key) {
            Some(item) => Ok(Some(item.clone())),
            None => self.records.table.one(&key).await,
        }
    }

    /// A secret for one purpose, from the household's own key.
    pub fn derive(&self, label: &[u8]) -> hmac::Tag {
        hmac::sign(&self.household_key, label)
    }

    /// Takes a later read's head and documents, and keeps the rows and the other items.
    pub fn replace_documents(&mut self, fresh: Self) {
        self.snapshot.revision = fresh.head.revision;
        self.snapshot.upgraded_at = fresh.head.upgraded_at;
        self.head = fresh.head;
        self.records = fresh.records;
        self.parted_documents = fresh.parted_documents;
        self.snapshot.replace_documents(fresh.snapshot.docs);
    }

    /// Those of these rows that are whole. A row is checked against its own name, which is its
    /// hash.
    pub async fn read_rows<'r>(
        &self,
        rows: impl IntoIterator<Item = &'r RowId>,
    ) -> Result<BTreeMap<RowId, Raw>> {
        let sort_keys: Vec<String> = rows.into_iter().map(|row| ROW.sort_key(row)).collect();
        let mut found = BTreeMap::new();
        for item in self
            .records
            .table
            .get(&self.records.partition, &sort_keys)
            .await?
        {
            if let Some(raw) = self.records.open_unless_damaged::<Raw>(&item).await? {
                found.insert(hash::fingerprint(raw.get().as_bytes()), raw);
            }
        }
        Ok(found)
    }

    /// Adds a document to `batch`, and its hash to `head`.
    pub fn write_document(
        &self,
        batch: &mut Batch,
        head: &mut Head,
        doc: Doc,
        document: &Document,
    ) -> Result<()> {
        let item = match self.parted_documents.get(&doc) {
            Some(old) => old.clone(),
            None => self.records.item(&DOCUMENT, &doc.to_string()),
        };
        let item = self.records.seal(batch, item, document)?;
        head.docs.insert(doc, document_hash(&item));
        batch.put(item, Condition::Always);
        Ok(())
    }

    pub fn stage_row(&self, batch: &mut Batch, row: &RowId, raw: &Raw) -> Result<()> {
        let item = self
            .records
            .seal(batch, self.records.item(&ROW, row), raw)?;
        batch.staged.push(item);
        Ok(())
    }
}
