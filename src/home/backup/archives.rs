//! The audit rows that came with a backup. They were signed with another key, so they are kept
//! beside the chain, and the row that records the restore anchors them by their hash.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    home::household::Household,
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Result, speech},
};

#[derive(Serialize, Deserialize)]
pub struct Archive {
    row: RowId,
    count: usize,
}

impl Archive {
    pub(super) fn add(home: &mut Household, audit_rows: &[Value]) -> Result<()> {
        let archive = Self {
            row: home.add_row(&audit_rows)?,
            count: audit_rows.len(),
        };
        home.put(&archive.row, &archive)
    }
}

impl Entry for Archive {
    const KIND: &str = "audit_archive";
    const DOC: Doc = Doc::Archives;
    const LIMIT: Limit = Limit::AtMost(10_000, "histories from backups");
    const UNDO: Undo = Undo::Whole;

    /// Only forgetting rewrites one.
    fn gate(_: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(Requirement::DELETING)
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        entry::check_key(key, &self.row)
    }

    fn rows(&self) -> Vec<&RowId> {
        vec![&self.row]
    }

    fn title(&self) -> String {
        "history from a backup".into()
    }

    fn state(&self) -> String {
        speech::count(self.count, "row")
    }

    fn view(&self) -> Value {
        json!({ "rows": self.count, "hash": self.row })
    }
}

/// `edit` says whether it changed an audit row.
pub fn rewrite_archives(home: &mut Household, edit: impl Fn(&mut Value) -> bool) -> Result<()> {
    for archive in home.all::<Archive>()? {
        let mut audit_rows: Vec<Value> = home.row(&archive.row)?;
        let mut has_changed = false;
        for audit_row in &mut audit_rows {
            has_changed |= edit(audit_row);
        }
        if has_changed {
            home.take::<Archive>(&archive.row)?;
            Archive::add(home, &audit_rows)?;
        }
    }
    Ok(())
}
