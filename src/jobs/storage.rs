//! Jobs that keep a household's storage in order: deleting unused rows, and finishing an upgrade.

use std::collections::BTreeSet;

use serde_json::Value;
use tokio::time::Instant;

use super::lease::{Leased, Next, Ran, SLICE};
use crate::{
    guard::outbox::Work,
    store::{
        Batch, CommitError, Condition, Item, Range, Records,
        records::{self, Proof},
    },
    values::Result,
};

/// Signing these, and deleting the old parts of any large ones, fits in one transaction.
const SIGNED_AT_ONCE: usize = 15;

pub async fn sweep_rows(leased: &Leased<'_>) -> Result<Ran> {
    let swept = leased
        .guard
        .upkeep()
        .sweep_rows(leased.household, &[])
        .await?;
    let due_at = if swept.has_more {
        Some(leased.loaded.records.now)
    } else {
        swept.next_at
    };
    Ok(Ran::again_at(Work::SweepRows, due_at))
}

/// Writes every record of format 1 that needs a MAC again, as format 2, and then stops the
/// household believing any that has none. Documents, rows and audit rows need none, since the head
/// vouches for them.
pub async fn sign_records(leased: &Leased<'_>, reached: Option<String>) -> Result<Ran> {
    let started = Instant::now();
    let records = &leased.loaded.records;
    let needs_a_mac = records::ALL.iter().filter(|kind| kind.proof == Proof::Mac);
    let prefixes: BTreeSet<&str> = needs_a_mac.map(|kind| kind.prefix).collect();
    for prefix in prefixes {
        let mut range = Range::new(prefix, SIGNED_AT_ONCE);
        match &reached {
            Some(sort_key) if sort_key.starts_with(prefix) => range.after = Some(sort_key.clone()),
            Some(sort_key) if sort_key.as_str() > prefix => continue,
            _ => {}
        }
        loop {
            let items = records.query(&range).await?;
            match sign(records, &items).await {
                // One of them has been written meanwhile, so the page is read again.
                Err(CommitError::Conflict) => continue,
                signed => signed?,
            }
            if !range.go_past(&items) {
                break;
            }
            if started.elapsed() > SLICE {
                let rest = Work::SignRecords {
                    reached: range.after,
                };
                return Ok(Ran::then(Next::Continue(rest, records.now)));
            }
        }
    }
    leased
        .guard
        .upkeep()
        .refuse_unsigned_records(leased.household)
        .await?;
    Ok(Ran::then(Next::Delete))
}

/// Each keeps its version, since a session names that of its password.
async fn sign(records: &Records, items: &[Item]) -> Result<(), CommitError> {
    let mut batch = Batch::default();
    for item in items.iter().filter(|item| item.is_unsigned()) {
        let record = records.open_unless_damaged::<Value>(item).await;
        if let Some(record) = record.map_err(CommitError::Failed)? {
            let put = records.put(
                &mut batch,
                item.clone(),
                &record,
                Condition::Version(item.version),
            );
            put.map_err(CommitError::Failed)?;
        }
    }
    if batch.writes.is_empty() {
        return Ok(());
    }
    batch.commit(&*records.table).await
}
