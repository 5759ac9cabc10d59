//! A document: the unit in which entries are read and written.
//!
//! What would make a document grow without end is kept in rows instead. A row never changes, and is
//! named by a hash of what it holds. There are two sorts: one that an entry points to, such as a
//! recipe, and one that holds a past month of dated entries.
//!
//! When an edit drops a pointer, the document lists that row as retired. That deletes nothing,
//! since another entry may point to it too, or an undo may want it back. A job later deletes the
//! rows that have been retired for long enough and that nothing in the household points to.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use jiff::{Timestamp, civil::Date};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use super::{
    Edit, Kinds, Raw, RowId,
    entry::{self, Totals},
};
use crate::values::{Error, Result, dates, hash};

/// A row outlives its last pointer by longer than an action can be undone.
pub const RETIRED_ROW_SECONDS: i64 = 32 * 86_400;
/// Dated entries stay in the document until their whole month is this old.
const RECENT_DAYS: i64 = 31;

/// Things that are read together share a document.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Doc {
    Profile,
    Pantry,
    List,
    Meals,
    Recipes,
    Chores,
    Reminders,
    Bills,
    Expenses,
    Dinner,
    House,
    Memory,
    Orders,
    Archives,
    Habits,
    Photos,
    Events,
    Calendars,
}

/// By path.
pub type Entries = BTreeMap<String, Raw>;
pub type Rows = BTreeMap<RowId, Raw>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Document {
    #[serde(deserialize_with = "in_one_pass")]
    pub entries: Entries,
    /// The row of each past month, by the start of its paths: `meal/2027-03`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub months: BTreeMap<String, RowId>,
    /// What the entries of those months add up to. See [`Entry::totals`](super::Entry::totals).
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    past_totals: Totals,
    /// Rows that lost a pointer from this document, and when, in Unix seconds.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub retired: BTreeMap<RowId, i64>,
}

/// Entries are stored in order, so the tree is built at once, with no search for each one's place.
fn in_one_pass<'de, D: Deserializer<'de>>(stored: D) -> Result<Entries, D::Error> {
    struct Collect;
    impl<'de> Visitor<'de> for Collect {
        type Value = Entries;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("entries by path")
        }

        fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Entries, M::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }
    stored.deserialize_map(Collect)
}

fn add_totals(totals: &mut Totals, kinds: Kinds, path: &str, raw: &RawValue) -> Result<()> {
    for (name, part) in (kinds.of(path)?.totals)(raw)? {
        let total = totals.entry(name).or_default();
        *total = &*total + &part;
    }
    Ok(())
}

fn subtract_totals(totals: &mut Totals, kinds: Kinds, path: &str, raw: &RawValue) -> Result<()> {
    for (name, part) in (kinds.of(path)?.totals)(raw)? {
        let rest = &totals.remove(&name).unwrap_or_default() - &part;
        if !rest.is_zero() {
            totals.insert(name, rest);
        }
    }
    Ok(())
}

/// The rows that these entries point to.
pub fn rows_of(kinds: Kinds, entries: &Entries) -> Result<BTreeSet<RowId>> {
    let mut rows = BTreeSet::new();
    for (path, raw) in entries {
        rows.extend((kinds.of(path)?.rows)(raw)?);
    }
    Ok(rows)
}

impl Document {
    /// Over all time, once `edits` are made.
    pub(super) fn totals(&self, kinds: Kinds, edits: &[Edit]) -> Result<Totals> {
        let mut totals = self.past_totals.clone();
        for (path, raw) in &self.entries {
            add_totals(&mut totals, kinds, path, raw)?;
        }
        for edit in edits {
            if let Some(after) = &edit.after {
                add_totals(&mut totals, kinds, &edit.path, after)?;
            }
            if let Some(before) = &edit.before {
                subtract_totals(&mut totals, kinds, &edit.path, before)?;
            }
        }
        Ok(totals)
    }

    /// `loaded` must hold the row of any past month that the edit touches.
    pub(super) fn apply(
        &mut self,
        kinds: Kinds,
        edit: &Edit,
        loaded: &Rows,
        now: Timestamp,
    ) -> Result<()> {
        if let Some(month) = kinds.month_of(&edit.path) {
            self.reopen_month(kinds, month, loaded, now)?;
        }
        let rows = kinds.of(&edit.path)?.rows;
        if let Some(before) = &edit.before {
            for row in rows(before)? {
                self.retired.insert(row, now.as_second());
            }
            self.entries.remove(&edit.path);
        }
        if let Some(after) = &edit.after {
            for row in rows(after)? {
                self.retired.remove(&row);
            }
            self.entries.insert(edit.path.clone(), after.clone());
        }
        Ok(())
    }

    /// Brings a past month's entries back into the document, if they have left it.
    fn reopen_month(
        &mut self,
        kinds: Kinds,
        month: &str,
        loaded: &Rows,
        now: Timestamp,
    ) -> Result<()> {
        let Some(row) = self.months.remove(month) else {
            return Ok(());
        };
        let raw = loaded
            .get(&row)
            .ok_or_else(|| Error::internal("a month was edited before it was read"))?;
        for (path, raw) in entry::decode::<Entries>(raw)? {
            subtract_totals(&mut self.past_totals, kinds, &path, &raw)?;
            self.entries.insert(path, raw);
        }
        self.retired.insert(row, now.as_second());
        Ok(())
    }

    /// With no entries, and with every row that it pointed to retired.
    pub(super) fn emptied(&self, kinds: Kinds, now: Timestamp) -> Result<Self> {
        let mut retired = self.retired.clone();
        let pointed_to = rows_of(kinds, &self.entries)?;
        for row in pointed_to.iter().chain(self.months.values()) {
            retired.insert(row.clone(), now.as_second());
        }
        Ok(Self {
            retired,
            ..Self::default()
        })
    }

    /// Moves past months out, and returns the rows that now hold them.
    pub(super) fn archive_months(&mut self, kinds: Kinds, today: Date) -> Result<Rows> {
        let oldest_recent_day = dates::plus_days(today, -RECENT_DAYS);
        let first_kept = oldest_recent_day.strftime("%Y-%m").to_string();
        let mut past: BTreeMap<String, Entries> = BTreeMap::new();
        self.entries.retain(|path, raw| match kinds.month_of(path) {
            Some(month) if entry::split_path(month).1 < first_kept.as_str() => {
                let entries = past.entry(month.to_owned()).or_default();
                entries.insert(path.clone(), raw.clone());
                false
            }
            _ => true,
        });
        let mut rows = Rows::new();
        for (month, entries) in past {
            for (path, raw) in &entries {
                add_totals(&mut self.past_totals, kinds, path, raw)?;
            }
            let raw = entry::encode(&entries)?;
            let row = hash::fingerprint(raw.get().as_bytes());
            self.retired.remove(&row);
            self.months.insert(month, row.clone());
            rows.insert(row, raw);
        }
        Ok(rows)
    }
}
