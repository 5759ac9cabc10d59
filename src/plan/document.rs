//! A root document, and how edits are folded into it.

use std::{collections::BTreeMap, fmt};

use jiff::{Timestamp, civil::Date};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{MapAccess, Visitor},
};

use super::{
    entry::{self, Raw, RowId, Totals},
    finished::Edit,
};
use crate::values::{Error, Quantity, Result, dates, hash};

/// A row outlives its last pointer by longer than an action can be undone.
const RETIRED_ROW_SECONDS: i64 = 32 * 86_400;
/// Dated entries stay in the document until their whole month is this old.
const RECENT_DAYS: i64 = 31;

pub type Entries = BTreeMap<String, Raw>;
pub type Rows = BTreeMap<RowId, Raw>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Document {
    #[serde(deserialize_with = "in_one_pass")]
    pub entries: Entries,
    /// Past months of dated entries, by path prefix (`meal/2027-03`), each in a row.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub months: BTreeMap<String, RowId>,
    /// What the entries of those months add up to; see [`entry::Entry::totals`].
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    past_totals: Totals,
    /// Rows that nothing points to any more, and since when.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    retired: BTreeMap<RowId, i64>,
}

/// Entries are stored in order, so the tree is built from them at once rather than searched for each one's place.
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

/// The `kind/YYYY-MM` that a dated entry's path starts with.
pub fn month_of(path: &str) -> Option<&str> {
    let kind = entry::kind_of(path).ok().filter(|kind| kind.dated)?;
    path.get(..kind.name.len() + "/YYYY-MM".len())
}

fn reckon(
    totals: &mut Totals,
    entries: &Entries,
    operation: fn(&Quantity, &Quantity) -> Quantity,
) -> Result<()> {
    for (path, raw) in entries {
        for (name, part) in (entry::kind_of(path)?.totals)(raw)? {
            let total = totals.entry(name).or_default();
            *total = operation(total, &part);
        }
    }
    totals.retain(|_, total| !total.is_zero());
    Ok(())
}

impl Document {
    /// Over all time, once `edits` are made.
    pub fn totals(&self, edits: &[Edit]) -> Result<Totals> {
        let side = |of: fn(&Edit) -> &Option<Raw>| {
            edits
                .iter()
                .filter_map(|e| Some((e.path.clone(), of(e).clone()?)))
                .collect()
        };
        let mut totals = self.past_totals.clone();
        reckon(&mut totals, &self.entries, |total, part| total + part)?;
        reckon(&mut totals, &side(|edit| &edit.after), |total, part| {
            total + part
        })?;
        reckon(&mut totals, &side(|edit| &edit.before), |total, part| {
            total - part
        })?;
        Ok(totals)
    }

    /// `loaded` must hold the row of any past month that the edit touches.
    pub fn apply(&mut self, edit: &Edit, loaded: &Rows, now: Timestamp) -> Result<()> {
        if let Some(row) = month_of(&edit.path).and_then(|month| self.months.remove(month)) {
            let month = loaded
                .get(&row)
                .ok_or_else(|| Error::internal("a month was edited before it was read"))?;
            let month: Entries = entry::decode(month)?;
            reckon(&mut self.past_totals, &month, |total, part| total - part)?;
            self.entries.extend(month);
            self.retired.insert(row, now.as_second());
        }
        let show = entry::kind_of(&edit.path)?.show;
        if let Some(row) = edit
            .before
            .as_deref()
            .map(show)
            .transpose()?
            .and_then(|shown| shown.row)
        {
            self.retired.insert(row, now.as_second());
        }
        if let Some(row) = edit
            .after
            .as_deref()
            .map(show)
            .transpose()?
            .and_then(|shown| shown.row)
        {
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
        let first_kept = dates::plus_days(today, -RECENT_DAYS)
            .strftime("%Y-%m")
            .to_string();
        let mut past: BTreeMap<String, Entries> = BTreeMap::new();
        self.entries.retain(|path, raw| match month_of(path) {
            Some(month) if month.rsplit('/').next() < Some(first_kept.as_str()) => {
                past.entry(month.to_owned())
                    .or_default()
                    .insert(path.clone(), raw.clone());
                false
            }
            _ => true,
        });
        let mut rows = Rows::new();
        for (month, entries) in past {
            reckon(&mut self.past_totals, &entries, |total, part| total + part)?;
            let raw = entry::encode(&entries)?;
            let row = hash::fingerprint(raw.get().as_bytes());
            self.retired.remove(&row);
            self.months.insert(month, row.clone());
            rows.insert(row, raw);
        }
        Ok(rows)
    }

    /// Rows that were retired long enough ago to be deleted. With `at_once`, any time will do.
    pub fn sweepable(&self, now: Timestamp, at_once: bool) -> impl Iterator<Item = &RowId> {
        let is_old = move |since: i64| at_once || now.as_second() - since > RETIRED_ROW_SECONDS;
        self.retired
            .iter()
            .filter(move |(_, since)| is_old(**since))
            .map(|(row, _)| row)
    }

    /// Forgets those of them that `is_deleted` agrees to. The others go with the next write.
    pub fn sweep(
        &mut self,
        now: Timestamp,
        at_once: bool,
        mut is_deleted: impl FnMut(&RowId) -> bool,
    ) {
        for row in self.sweepable(now, at_once).cloned().collect::<Vec<_>>() {
            if is_deleted(&row) {
                self.retired.remove(&row)
            } else {
                self.retired.insert(row, 0)
            };
        }
    }
}
