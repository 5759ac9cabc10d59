//! The whole household as one JSON value, and back.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    home::household::{Household, NoFields, Settings},
    plan::{
        Doc, Entry, Gate,
        entry::{self, KINDS, RowId},
    },
    values::{Error, Result, speech, text},
};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Backup {
    steward_backup: u32,
    /// By kind, then by key.
    entries: BTreeMap<String, BTreeMap<String, Value>>,
    rows: BTreeMap<RowId, Value>,
    pub audit: Vec<Value>,
}

/// The audit rows that came with a backup. They were signed with another key, so they are kept beside the
/// chain, and the row that records the restore anchors them by their hash.
#[derive(Serialize, Deserialize)]
pub struct Archive {
    row: RowId,
    count: usize,
}

impl Entry for Archive {
    const KIND: &str = "audit_archive";
    const DOC: Doc = Doc::Archives;

    fn title(&self) -> String {
        "history from a backup".into()
    }

    fn state(&self) -> String {
        speech::count(self.count, "row")
    }

    fn view(&self) -> Value {
        json!({ "rows": self.count, "hash": self.row })
    }

    fn row(&self) -> Option<&RowId> {
        Some(&self.row)
    }
}

/// `edit` says whether it changed a row.
pub fn rewrite_archives(home: &mut Household, edit: impl Fn(&mut Value) -> bool) -> Result<()> {
    for archive in home.all::<Archive>()? {
        let mut rows: Vec<Value> = home.row(&archive.row)?;
        if rows
            .iter_mut()
            .map(&edit)
            .filter(|has_changed| *has_changed)
            .count()
            > 0
        {
            home.take::<Archive>(&archive.row)?;
            let archive = Archive {
                row: home.add_row(&rows)?,
                ..archive
            };
            home.put(&archive.row, &archive)?;
        }
    }
    Ok(())
}

/// Everything but the audit rows, which the guard adds.
pub fn export(home: &Household) -> Result<Backup> {
    let (mut entries, mut pointed_to) = (BTreeMap::new(), BTreeSet::new());
    // Collected first, so that every kind has asked for its past months before any can fail for want of them.
    let found: Vec<_> = KINDS
        .iter()
        .map(|kind| (kind, home.raw_all(kind)))
        .collect();
    for (kind, stored) in found {
        let mut by_key = BTreeMap::new();
        for (path, raw) in stored? {
            pointed_to.extend((kind.show)(&raw)?.row);
            by_key.insert(
                path.split_once('/').unwrap_or_default().1.to_owned(),
                entry::decode(&raw)?,
            );
        }
        entries.insert(kind.name.to_owned(), by_key);
    }
    home.want_rows(&pointed_to)?;
    let rows = pointed_to
        .into_iter()
        .map(|row| Ok((row.clone(), home.row(&row)?)))
        .collect::<Result<_>>()?;
    Ok(Backup {
        steward_backup: FORMAT,
        entries,
        rows,
        audit: Vec::new(),
    })
}

fn broken(what: impl std::fmt::Display) -> Error {
    Error::invalid(format!(
        "This backup is damaged ({what}). Export it again, or use an earlier one."
    ))
}

/// Replaces everything in the household with what the backup holds.
pub fn restore(home: &mut Household, mut backup: Backup) -> Result<NoFields> {
    if backup.steward_backup > FORMAT {
        return Err(Error::invalid(
            "This backup comes from a newer Steward. Upgrade, then import it again.",
        ));
    }
    if !backup
        .entries
        .get(Settings::KIND)
        .is_some_and(|settings| settings.contains_key(Settings::KEY))
    {
        return Err(broken("it has no settings"));
    }
    for (row, value) in &backup.rows {
        if home.add_row(value)? != *row {
            return Err(broken("a recipe does not match its checksum"));
        }
    }
    let present: Vec<_> = KINDS
        .iter()
        .map(|kind| (kind, home.raw_all(kind)))
        .collect();
    for (kind, stored) in present {
        for path in stored?.into_keys() {
            home.set_raw(path, None)?;
        }
        for (key, value) in backup.entries.remove(kind.name).unwrap_or_default() {
            let place = format!("{} {}", kind.name, text::quoted(&key));
            let raw = (kind.adopt)(&value).map_err(|error| broken(format!("{place}: {error}")))?;
            if (kind.show)(&raw)?
                .row
                .is_some_and(|row| !backup.rows.contains_key(&row))
            {
                return Err(broken(format!("part of {place} is missing")));
            }
            home.set_raw(entry::path(kind.name, &key), Some(raw))?;
        }
    }
    if let Some(kind) = backup.entries.keys().next() {
        return Err(broken(format!(
            "it holds entries of an unknown kind, {}",
            text::quoted(kind)
        )));
    }
    crate::home::dinner::check_stored(home)
        .map_err(|_| broken("its dinner does not hold together"))?;
    if !backup.audit.is_empty() {
        let archive = Archive {
            row: home.add_row(&backup.audit)?,
            count: backup.audit.len(),
        };
        home.put(&archive.row, &archive)?;
    }
    home.require(Gate::Console, "restoring a backup");
    home.did(
        ("replace", "replaced"),
        "everything in this household",
        "with the backup",
    );
    home.alert("Every token and linked assistant stops working, and must be set up again.");
    home.end_epoch();
    Ok(NoFields {})
}
