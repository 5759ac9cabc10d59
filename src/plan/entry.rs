//! Everything that a household keeps is an entry: a typed value under a key, in one of a few
//! documents. Previews, digests, backups and undo are written once, over entries.
//!
//! Each kind of entry states its own rules here. The ones that protect a household have no default,
//! so a new kind does not compile until someone has decided them.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, value::RawValue};

use super::{Doc, Requirement, Transition, Workspace};
use crate::values::{Error, Quantity, Result};

pub type Raw = Box<RawValue>;
/// Names an immutable row by a hash of what it holds.
pub type RowId = String;
pub type Totals = BTreeMap<String, Quantity>;

/// How many entries of a kind a household may have, and what to call them in the refusal.
/// A household that is already past a limit may always shrink.
#[derive(Clone, Copy)]
pub enum Limit {
    AtMost(usize, &'static str),
    /// For a dated kind.
    EachMonth(usize, &'static str),
}

/// What an undo does with an entry that has been changed again since.
#[derive(Clone, Copy)]
pub enum Undo {
    /// The entry records something that happened, so every undo leaves it standing.
    Never,
    /// The undo is refused.
    Whole,
    /// As `Whole`. The undo is also refused if the action did anything in the real world.
    UnlessItHadEffects,
    /// The undo puts back the fields that it changed and keeps later changes to the others. The
    /// fields in each of these groups only make sense together, and count as one.
    ByField(&'static [&'static [&'static str]]),
}

pub trait Entry: Serialize + DeserializeOwned {
    const KIND: &'static str;
    const DOC: Doc;
    const LIMIT: Limit;
    const UNDO: Undo;
    /// Keys start with a date. Past months leave the document, so it does not grow with history.
    const DATED: bool = false;
    /// The first format of backup that can hold this kind.
    const BACKUP_FORMAT: u32 = 1;

    /// What this change needs. List the changes that are safe and gate all others, so that a field
    /// which is added later starts out gated. `plan` is the household as the plan would leave it.
    fn gate(transition: &Transition<Self>, plan: &Workspace) -> Result<Requirement>;

    /// Refuses an entry that must not be stored under `key`.
    fn validate(&self, key: &str, plan: &Workspace) -> Result<()>;

    /// The rows that this entry points to. A row is kept while any entry does.
    fn rows(&self) -> Vec<&RowId>;

    fn title(&self) -> String;

    /// The entry in a few words, for a preview. A change that matters to a person must alter this,
    /// or be named by [`Entry::differences`].
    fn state(&self) -> String;

    /// The entry as clients see it.
    fn view(&self) -> Value;

    /// What an edit changes that is too long or too rarely wanted for [`Entry::state`].
    fn differences(_before: &Self, _after: &Self, _plan: &Workspace) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Refuses entries that are each valid but do not fit together.
    fn validate_together(_plan: &Workspace) -> Result<()> {
        Ok(())
    }

    /// The entry without its rows, if it is still worth keeping when they have been lost.
    fn without_rows(self) -> Option<Self> {
        None
    }

    /// What a dated entry adds to the totals over all time, which are read without any past month.
    fn totals(&self) -> Totals {
        Totals::new()
    }
}

/// An entry's path is `kind/key`.
pub fn path(kind: &str, key: &str) -> String {
    format!("{kind}/{key}")
}

/// A path's kind and key.
pub fn split_path(path: &str) -> (&str, &str) {
    path.split_once('/').unwrap_or((path, ""))
}

/// For [`Entry::validate`]. An entry under any key but its own could never be found or removed.
pub fn check_key(key: &str, own: &str) -> Result<()> {
    if key != own {
        return Err(Error::invalid(
            "That is filed under another name than its own. Remove it and add it again.",
        ));
    }
    Ok(())
}

pub fn decode<'a, T: Deserialize<'a>>(raw: &'a RawValue) -> Result<T> {
    crate::values::work::spend(1 + raw.get().len() / 100);
    serde_json::from_str(raw.get()).map_err(|_| Error::damaged("an unreadable entry"))
}

pub fn encode(value: &impl Serialize) -> Result<Raw> {
    serde_json::value::to_raw_value(value).map_err(Error::internal)
}

/// With the keys of every object in order, so that equal values always have the same hash.
pub fn encode_sorted(value: &impl Serialize) -> Result<Raw> {
    let mut value = serde_json::to_value(value).map_err(Error::internal)?;
    value.sort_all_objects();
    encode(&value)
}

/// For [`Entry::view`]. Steward's own views are plain structs, which always have a JSON form.
pub fn view_of(view: impl Serialize) -> Value {
    serde_json::to_value(view).unwrap_or_default()
}

/// Steward writes each entry in one way only, so equal entries have equal text.
pub fn is_same(one: &Option<Raw>, other: &Option<Raw>) -> bool {
    one.as_deref().map(RawValue::get) == other.as_deref().map(RawValue::get)
}

/// As [`check_key`], for a dated entry whose key ends in a number of its own.
pub fn check_dated_key(key: &str, date: Date) -> Result<()> {
    let (day, _) = key.split_once('/').unwrap_or_default();
    check_key(day, &date.to_string())
}
