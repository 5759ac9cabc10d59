//! Commits that keep a household's storage in order. They change nothing that a person could see,
//! so they have no audit row. They do move the head on, so that a write which raced them starts
//! again.

use std::{collections::BTreeSet, sync::Arc};

use super::{
    Caller, Guard,
    commit::{self, Commit},
};
use crate::{
    home::KINDS,
    plan::{
        Doc, RowId,
        document::{self, Document, Entries, RETIRED_ROW_SECONDS},
        entry,
    },
    store::{Condition, Loaded, OnDamage, PART_BYTES, records::ROW, retry::Step},
    values::Result,
};

/// Leaves a sweep's commit room for every document and the head.
const ITEMS_DELETED_AT_ONCE: usize = 60;
const BYTES_DELETED_AT_ONCE: usize = 800_000;
const MONTHS_READ_AT_ONCE: usize = 50;

pub struct Upkeep<'a>(&'a Guard);

impl Guard {
    pub fn upkeep(&self) -> Upkeep<'_> {
        Upkeep(self)
    }
}

pub struct Swept {
    /// There was more than one commit has room for.
    pub has_more: bool,
    /// When a sweep will next have something to do.
    pub next_at: Option<i64>,
}

impl Upkeep<'_> {
    /// Deletes rows that have been retired for long enough, if nothing points to them.
    ///
    /// If `at_once` names documents, only their rows are swept, however lately they were retired:
    /// they may hold a text that is being forgotten. No other document may share rows with those.
    pub async fn sweep_rows(&self, household: &str, at_once: &[Doc]) -> Result<Swept> {
        self.0
            .until_committed(household, |_| self.try_sweeping(household, at_once))
            .await
            .result
    }

    async fn try_sweeping(&self, household: &str, at_once: &[Doc]) -> Result<Step<Swept>> {
        let wanted = match at_once {
            [] => KINDS.docs(),
            only => only.iter().copied().collect(),
        };
        let loaded = self
            .0
            .load(&Caller::clock(household), &wanted, &[], OnDamage::Fail)
            .await?;
        let docs = &loaded.snapshot.docs;
        let is_due = |doc: &Doc, since: &i64| {
            at_once.contains(doc) || loaded.records.now - since > RETIRED_ROW_SECONDS
        };
        let mut due = BTreeSet::new();
        let mut needed = BTreeSet::new();
        for (doc, document) in docs {
            for (row, since) in &document.retired {
                if is_due(doc, since) {
                    due.insert(row.clone());
                } else {
                    // An undo could still want it.
                    needed.insert(row.clone());
                }
            }
        }
        if due.is_empty() {
            let next_at = commit::next_sweep(docs.values().map(Arc::as_ref));
            return Ok(Step::Done(Swept {
                has_more: false,
                next_at,
            }));
        }
        needed.extend(rows_pointed_to(&loaded).await?);

        let mut commit = Commit::new(&self.0.store, &loaded);
        let unneeded: Vec<&RowId> = due.difference(&needed).collect();
        let deleted = delete_rows(&mut commit, &unneeded).await?;
        commit.head.sweeps += u64::from(deleted > 0);
        let has_more = deleted < unneeded.len();
        let left: BTreeSet<&RowId> = unneeded.into_iter().skip(deleted).collect();

        // A row that is still needed leaves the list too. It is retired again with its next
        // pointer.
        let mut documents = Vec::new();
        for (doc, old) in docs {
            let mut document = Document::clone(old);

            document
                .retired
                .retain(|row, since| !is_due(doc, since) || left.contains(row));
            if document.retired != old.retired {
                loaded.write_document(&mut commit.batch, &mut commit.head, *doc, &document)?;
            }
            documents.push(document);
        }
        let next_at = commit::next_sweep(&documents);
        Ok(Step::Commit(commit.seal()?, Swept { has_more, next_at }))
    }

    /// Ends a household's upgrade from format 1. From now on a record without a MAC is not
    /// believed.
    pub async fn refuse_unsigned_records(&self, household: &str) -> Result<()> {
        let attempt = |_| async {
            let loaded = self.0.admit(&Caller::clock(household), &[]).await?;
            if !loaded.head.has_unsigned_records {
                return Ok(Step::Done(()));
            }
            let mut commit = Commit::new(&self.0.store, &loaded);
            commit.head.has_unsigned_records = false;
            Ok(Step::Commit(commit.seal()?, ()))
        };
        self.0.until_committed(household, attempt).await.result
    }
}

/// Every row that a document or an entry points to, the entries of past months included.
async fn rows_pointed_to(loaded: &Loaded) -> Result<BTreeSet<RowId>> {
    let mut rows = BTreeSet::new();
    let mut months = Vec::new();
    for document in loaded.snapshot.docs.values() {
        rows.extend(document::rows_of(KINDS, &document.entries)?);
        months.extend(document.months.values().cloned());
    }
    for some in months.chunks(MONTHS_READ_AT_ONCE) {
        for raw in loaded.read_rows(some).await?.values() {
            rows.extend(document::rows_of(KINDS, &entry::decode::<Entries>(raw)?)?);
        }
    }
    rows.extend(months);
    Ok(rows)
}

/// Deletes as many of the first rows as there is room for, and returns how many that is.
async fn delete_rows(commit: &mut Commit, rows: &[&RowId]) -> Result<usize> {
    let sort_keys: Vec<String> = rows
        .iter()
        .take(ITEMS_DELETED_AT_ONCE)
        .map(|row| ROW.sort_key(row))
        .collect();
    // Only a row itself says which parts it has.
    let items = commit
        .records
        .table
        .get(&commit.records.partition, &sort_keys)
        .await?;
    let mut bytes = 0;
    for (deleted, sort_key) in sort_keys.iter().enumerate() {
        let Some(item) = items.iter().find(|item| item.key.sort_key == *sort_key) else {
            continue;
        };
        let used = commit.batch.writes.len();
        // DynamoDB counts the size of what a transaction deletes.
        bytes += item.body.len() + item.parts().len() * PART_BYTES;
        let is_full =
            used + item.parts().len() >= ITEMS_DELETED_AT_ONCE || bytes > BYTES_DELETED_AT_ONCE;
        if used > 0 && is_full {
            return Ok(deleted);
        }
        commit.batch.delete_with_parts(item, Condition::Always);
    }
    Ok(sort_keys.len())
}
