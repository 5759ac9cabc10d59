//! As much of a stored household as has been loaded.
//!
//! Planning does no I/O. When it reads a document or a row that is not here, it notes that in its
//! [`Needs`] and fails. The guard then loads what was noted, and plans again from the start.

use std::{
    any::Any,
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex},
};

use super::{
    Doc, Kinds, Plan, RowId,
    document::{Document, Rows},
    undo::Undoable,
};
use crate::values::{Error, Result};

pub struct Snapshot {
    pub kinds: Kinds,
    pub docs: BTreeMap<Doc, Arc<Document>>,
    pub rows: Rows,
    /// Rows that were looked for, and are missing from the table or unreadable.
    pub lost_rows: BTreeSet<RowId>,
    /// By the id that was asked for. `None` asks for the latest.
    pub undoables: BTreeMap<Option<String>, Undoable>,
    /// Rises with every commit.
    pub revision: u64,
    pub written_docs: BTreeSet<Doc>,
    /// See [`Workspace::upgraded_on`](super::Workspace::upgraded_on).
    pub upgraded_at: Option<jiff::Timestamp>,
    /// See [`Workspace::remember`](super::Workspace::remember).
    pub(super) remembered: Mutex<BTreeMap<String, Arc<dyn Any + Send + Sync>>>,
}

#[derive(Debug, Default)]
pub struct Needs {
    pub docs: BTreeSet<Doc>,
    pub rows: BTreeSet<RowId>,
    pub undoables: BTreeSet<Option<String>>,
}

impl Needs {
    pub fn is_empty(&self) -> bool {
        self.docs.is_empty() && self.rows.is_empty() && self.undoables.is_empty()
    }
}

/// What has to be stored for a plan.
#[derive(Default)]
pub struct Written {
    pub documents: BTreeMap<Doc, Document>,
    pub rows: Rows,
}

impl Snapshot {
    pub fn new(kinds: Kinds, docs: BTreeMap<Doc, Arc<Document>>) -> Self {
        Self {
            kinds,
            docs,
            rows: Rows::new(),
            lost_rows: BTreeSet::new(),
            undoables: BTreeMap::new(),
            revision: 0,
            written_docs: BTreeSet::new(),
            upgraded_at: None,
            remembered: Mutex::default(),
        }
    }

    /// A household with nothing in it.
    pub fn blank(kinds: Kinds) -> Self {
        let docs = kinds.docs().into_iter().map(|doc| (doc, Arc::default()));
        Self::new(kinds, docs.collect())
    }

    /// Takes the documents of a later read. Rows never change, so those that were found stay.
    pub fn replace_documents(&mut self, docs: BTreeMap<Doc, Arc<Document>>) {
        self.docs = docs;
        self.lost_rows.clear();
        self.remembered = Mutex::default();
    }

    /// The documents that `plan` changes, as it leaves them, and the new rows that they point to.
    pub fn after<E>(&self, plan: &Plan<E>) -> Result<Written> {
        let now = plan.now.timestamp();
        let mut documents = BTreeMap::new();
        if let Some(entries) = &plan.replacement {
            for (doc, old) in &self.docs {
                documents.insert(*doc, old.emptied(self.kinds, now)?);
            }
            // Entries of past months are in no document, so only the edits show what they pointed
            // to.
            for edit in &plan.edits {
                let kind = self.kinds.of(&edit.path)?;
                let document: &mut Document = documents.entry(kind.doc).or_default();
                for row in edit
                    .before
                    .as_deref()
                    .map(kind.rows)
                    .transpose()?
                    .unwrap_or_default()
                {
                    document.retired.insert(row, now.as_second());
                }
            }
            for (path, raw) in entries {
                let document: &mut Document =
                    documents.entry(self.kinds.of(path)?.doc).or_default();
                document.entries.insert(path.clone(), raw.clone());
            }
        } else {
            for edit in &plan.edits {
                let doc = self.kinds.of(&edit.path)?.doc;
                let old = self
                    .docs
                    .get(&doc)
                    .ok_or_else(|| Error::internal("a document was edited before it was read"))?;
                let document = documents.entry(doc).or_insert_with(|| Document::clone(old));
                document.apply(self.kinds, edit, &self.rows, now)?;
            }
        }
        let mut rows = plan.rows.clone();
        for document in documents.values_mut() {
            rows.extend(document.archive_months(self.kinds, plan.now.date())?);
        }
        Ok(Written { documents, rows })
    }

    /// Stands in for the store.
    #[cfg(any(test, fuzzing))]
    pub fn commit<E>(&mut self, plan: &Plan<E>) -> Result<()> {
        let written = self.after(plan)?;
        let mut docs = self.docs.clone();
        docs.extend(
            written
                .documents
                .into_iter()
                .map(|(doc, document)| (doc, Arc::new(document))),
        );
        self.replace_documents(docs);
        self.rows.extend(written.rows);
        Ok(())
    }
}
