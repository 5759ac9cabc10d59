//! A kind of entry with its Rust type forgotten, so that code can work on any entry by its path.

use std::collections::BTreeSet;

use serde_json::{Value, value::RawValue};

use super::{
    Doc, Edit, Entry, Limit, Raw, RowId, Undo, Workspace,
    entry::{self, Totals},
    rules::{self, Review},
};
use crate::values::{Error, Result};

pub struct Kind {
    pub name: &'static str,
    pub doc: Doc,
    pub limit: Limit,
    pub undo: Undo,
    pub is_dated: bool,
    pub backup_format: u32,
    pub title: fn(&RawValue) -> Result<String>,
    pub rows: fn(&RawValue) -> Result<Vec<RowId>>,
    pub without_rows: fn(&RawValue) -> Result<Option<Raw>>,
    pub totals: fn(&RawValue) -> Result<Totals>,
    /// Checks the shape of JSON from elsewhere, and writes it as Steward would.
    pub adopt: fn(&Value) -> Result<Raw>,
    pub(super) review: fn(&Edit, &Workspace) -> Result<Review>,
    pub(super) validate_together: fn(&Workspace) -> Result<()>,
}

impl Kind {
    pub const fn of<T: Entry>() -> Self {
        Self {
            name: T::KIND,
            doc: T::DOC,
            limit: T::LIMIT,
            undo: T::UNDO,
            is_dated: T::DATED,
            backup_format: T::BACKUP_FORMAT,
            title: |raw| Ok(entry::decode::<T>(raw)?.title()),
            rows: |raw| {
                Ok(entry::decode::<T>(raw)?
                    .rows()
                    .into_iter()
                    .cloned()
                    .collect())
            },
            without_rows: |raw| {
                let kept = entry::decode::<T>(raw)?.without_rows();
                kept.as_ref().map(entry::encode).transpose()
            },
            totals: |raw| Ok(entry::decode::<T>(raw)?.totals()),
            adopt: |value| match T::deserialize(value) {
                Ok(typed) => entry::encode(&typed),
                Err(error) => Err(Error::invalid(error.to_string())),
            },
            review: rules::review::<T>,
            validate_together: T::validate_together,
        }
    }
}

/// Every kind that there is.
#[derive(Clone, Copy)]
pub struct Kinds(pub &'static [Kind]);

impl Kinds {
    pub fn iter(self) -> impl Iterator<Item = &'static Kind> {
        self.0.iter()
    }

    pub fn docs(self) -> BTreeSet<Doc> {
        self.iter().map(|kind| kind.doc).collect()
    }

    /// Stored entries are authenticated, so a kind that is not known here comes from a later
    /// release.
    pub fn of(self, path: &str) -> Result<&'static Kind> {
        let (name, _) = entry::split_path(path);
        self.iter()
            .find(|kind| kind.name == name)
            .ok_or_else(Error::newer_format)
    }

    /// The `kind/YYYY-MM` that the path of a dated entry starts with.
    pub fn month_of(self, path: &str) -> Option<&str> {
        let kind = self.of(path).ok()?;
        if !kind.is_dated {
            return None;
        }
        path.get(..kind.name.len() + "/YYYY-MM".len())
    }
}
