//! The whole household as one JSON value, and back.

mod archives;

use std::{collections::BTreeMap, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    home::household::{Household, NoFields, Settings},
    plan::{Entry, Gate, RowId, document, entry},
    values::{Error, Result, text},
};

pub use archives::{Archive, rewrite_archives};

const FIRST_FORMAT: u32 = 1;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Backup {
    /// The earliest format that can hold these entries, so that an older release reads it if it can.
    steward_backup: u32,
    /// By kind, then by key.
    entries: BTreeMap<String, BTreeMap<String, Value>>,
    rows: BTreeMap<RowId, Value>,
    pub audit: Vec<Value>,
}

/// Everything but the audit rows, which the guard adds.
pub fn export(home: &Household) -> Result<Backup> {
    let mut backup = Backup {
        steward_backup: FIRST_FORMAT,
        entries: BTreeMap::new(),
        rows: BTreeMap::new(),
        audit: Vec::new(),
    };
    for kind in home
        .kinds()
        .iter()
        .filter(|kind| kind.backup_format == FIRST_FORMAT)
    {
        backup.entries.insert(kind.name.to_owned(), BTreeMap::new());
    }
    let everything = home.everything()?;
    home.want_rows(&document::rows_of(home.kinds(), &everything)?)?;
    for (path, raw) in everything {
        let kind = home.kinds().of(&path)?;
        let raw = home.without_lost_rows(&path, raw)?;
        for row in (kind.rows)(&raw)? {
            backup.rows.insert(row.clone(), home.row(&row)?);
        }
        let (_, key) = entry::split_path(&path);
        let of_kind = backup.entries.entry(kind.name.to_owned()).or_default();
        of_kind.insert(key.to_owned(), entry::decode(&raw)?);
        backup.steward_backup = backup.steward_backup.max(kind.backup_format);
    }
    Ok(backup)
}

fn broken(what: impl fmt::Display) -> Error {
    Error::invalid(format!(
        "This backup is damaged ({what}). Export it again, or use an earlier one."
    ))
}

/// Replaces everything in the household with what the backup holds.
pub fn restore(home: &mut Household, mut backup: Backup) -> Result<NoFields> {
    if home
        .kinds()
        .iter()
        .all(|kind| kind.backup_format < backup.steward_backup)
    {
        return Err(Error::invalid(
            "This backup comes from a newer Steward. Upgrade, then import it again.",
        ));
    }
    let settings = backup.entries.get(Settings::KIND);
    if !settings.is_some_and(|settings| settings.contains_key(Settings::KEY)) {
        return Err(broken("it has no settings"));
    }
    home.remove_everything()?;
    for (row, value) in &backup.rows {
        if home.add_row(value)? != *row {
            return Err(broken("a recipe does not match its checksum"));
        }
    }
    for kind in home.kinds().iter() {
        for (key, value) in backup.entries.remove(kind.name).unwrap_or_default() {
            let place = format!("{} {}", kind.name, text::quoted(&key));
            let mut raw =
                (kind.adopt)(&value).map_err(|error| broken(format!("{place}: {error}")))?;
            if (kind.rows)(&raw)?
                .iter()
                .any(|row| !backup.rows.contains_key(row))
            {
                let without_rows = (kind.without_rows)(&raw)?;
                raw = without_rows.ok_or_else(|| broken(format!("part of {place} is missing")))?;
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
    if !backup.audit.is_empty() {
        Archive::add(home, &backup.audit)?;
    }
    home.require(Gate::Console, "restoring a backup");
    home.cannot_be_undone();
    home.did(
        ("replace", "replaced"),
        "everything in this household",
        "with the backup",
    );
    home.alert("Every token and linked assistant stops working, and must be set up again.");
    Ok(NoFields {})
}
