//! A root document, and how edits are folded into it.

use std::collections::BTreeMap;

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

use super::{
    Error, Result, dates,
    entry::{self, Raw, RowId},
    plan::Edit,
};

/// A row outlives its last pointer by longer than an action can be undone.
const RETIRED_ROW_SECONDS: i64 = 32 * 86_400;
/// Deleting must fit in the commit that decides it; any left over go with the next one.
const ROWS_DELETED_AT_ONCE: usize = 10;
/// Dated entries stay in the document until their whole month is this old.
const RECENT_DAYS: i64 = 31;

pub type Entries = BTreeMap<String, Raw>;
pub type Rows = BTreeMap<RowId, Raw>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Document {
    pub entries: Entries,
    /// Past months of dated entries, by path prefix (`meal/2027-03`), each in a row.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub months: BTreeMap<String, RowId>,
    /// Rows that nothing points to any more, and since when.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    retired: BTreeMap<RowId, i64>,
}

/// The `kind/YYYY-MM` that a dated entry's path starts with.
pub fn month_of(path: &str) -> Option<&str> {
    let kind = entry::kind_of(path).ok().filter(|kind| kind.dated)?;
    path.get(..kind.name.len() + "/YYYY-MM".len())
}

impl Document {
    /// `loaded` must hold the row of any past month that the edit touches.
    pub fn apply(&mut self, edit: &Edit, loaded: &Rows, now: Timestamp) -> Result<()> {
        if let Some(row) = month_of(&edit.path).and_then(|month| self.months.remove(month)) {
            let month = loaded.get(&row).ok_or_else(|| Error::internal("a month was edited before it was read"))?;
            self.entries.extend(entry::decode::<Entries>(month)?);
            self.retired.insert(row, now.as_second());
        }
        let show = entry::kind_of(&edit.path)?.show;
        if let Some(row) = edit.before.as_deref().map(show).transpose()?.and_then(|shown| shown.row) {
            self.retired.insert(row, now.as_second());
        }
        if let Some(row) = edit.after.as_deref().map(show).transpose()?.and_then(|shown| shown.row) {
            self.retired.remove(&row);
        }
        match &edit.after {
            Some(after) => self.entries.insert(edit.path.clone(), after.clone()),
            None => self.entries.remove(&edit.path),
        };
        Ok(())
    }

    /// Moves past months out, and returns the rows that now hold them.
    pub fn shelve(&mut self, today: Date) -> Result<Rows> {
        let first_kept = dates::plus_days(today, -RECENT_DAYS).strftime("%Y-%m").to_string();
        let mut past: BTreeMap<String, Entries> = BTreeMap::new();
        self.entries.retain(|path, raw| match month_of(path) {
            Some(month) if month.rsplit('/').next() < Some(first_kept.as_str()) => {
                past.entry(month.to_owned()).or_default().insert(path.clone(), raw.clone());
                false
            }
            _ => true,
        });
        let mut rows = Rows::new();
        for (month, entries) in past {
            let raw = entry::encode(&entries)?;
            let row = entry::fingerprint(raw.get().as_bytes());
            self.retired.remove(&row);
            self.months.insert(month, row.clone());
            rows.insert(row, raw);
        }
        Ok(rows)
    }

    /// Forgets rows that were retired long enough ago, and returns them for deletion. `at_once` spares none.
    pub fn sweep(&mut self, now: Timestamp, at_once: bool) -> Vec<RowId> {
        let is_old = |since: i64| at_once || now.as_second() - since > RETIRED_ROW_SECONDS;
        self.retired.extract_if(.., |_, since| is_old(*since)).take(ROWS_DELETED_AT_ONCE).map(|(row, _)| row).collect()
    }
}
