//! Reading and checking the audit chain: `audit_get`, and the rows of a backup.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Happened, Row, RowView, row_id};
use crate::{
    guard::{Caller, Guard, actions},
    plan::entry,
    store::{Item, Loaded, Range, records::AUDIT_ROW},
    values::{Answer, Result, paging, speech},
};

const LISTED_AT_ONCE: usize = 20;
const READ_AT_ONCE: usize = 500;
/// The most rows between an action's first and last that looking one up will read.
const SEARCHED_ROWS: usize = 5_000;
/// How long after an action ran a row that its effects failed is looked for.
const FAILURE_SECONDS: i64 = 600;
/// How long after that a row that they came right is looked for: as long as a load is tried again.
const RECOVERY_SECONDS: i64 = 13 * 3_600;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Query {
    pub action_id: Option<String>,
    /// Check the whole chain
    pub verify: Option<bool>,
    pub cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Log {
    /// The latest first; for one action, in the order they happened.
    pub rows: Vec<RowView>,
    pub total: u64,
    /// Null unless the chain was checked.
    pub intact: Option<bool>,
    pub first_bad_seq: Option<u64>,
    pub next_cursor: Option<String>,
}

impl Log {
    pub const PAGE_ROWS: usize = LISTED_AT_ONCE;
}

pub struct AuditLog<'a>(&'a Guard);

impl Guard {
    pub fn audit_log(&self) -> AuditLog<'_> {
        AuditLog(self)
    }
}

/// `None` for a row that is unreadable, or that does not match its own MAC or its place.
async fn read_row(loaded: &Loaded, item: &Item) -> Result<Option<Row>> {
    let row = loaded.records.open_unless_damaged::<Row>(item).await?;
    Ok(row.filter(|row| {
        AUDIT_ROW.sort_key(&row_id(row.seq)) == item.key.sort_key
            && row.is_authentic(&loaded.household_key)
    }))
}

/// Hands each row after `after` to `visit`, oldest first, for as long as that returns true.
async fn walk(
    loaded: &Loaded,
    after: u64,
    mut visit: impl FnMut(Option<Row>) -> bool,
) -> Result<()> {
    // Many walks stop within a few rows, so the pages start small.
    let mut range = Range {
        after: Some(AUDIT_ROW.sort_key(&row_id(after))),
        ..Range::new(AUDIT_ROW.prefix, LISTED_AT_ONCE)
    };
    loop {
        let items = loaded.records.query(&range).await?;
        for item in &items {
            if !visit(read_row(loaded, item).await?) {
                return Ok(());
            }
        }
        if !range.go_past(&items) {
            return Ok(());
        }
        range.limit = READ_AT_ONCE.min(5 * range.limit);
    }
}

/// The first row that was edited, removed or cut off, if any was.
async fn first_bad_row(loaded: &Loaded) -> Result<Option<u64>> {
    let length = loaded.head.audit_len;
    let mut last_seq = 0;
    let mut last_mac = String::new();
    let visit = |row: Option<Row>| match row {
        Some(row) if row.seq == last_seq + 1 && row.previous == last_mac => {
            last_seq = row.seq;
            last_mac = row.mac;
            last_seq < length
        }
        _ => false,
    };
    walk(loaded, 0, visit).await?;
    if last_seq < length {
        return Ok(Some(last_seq + 1));
    }
    if last_mac != loaded.head.audit_mac {
        return Ok(Some(last_seq));
    }
    Ok(None)
}

async fn rows_of_action(loaded: &Loaded, action_id: &str) -> Result<Vec<Row>> {
    let Some(first) = actions::first_audit_row(action_id) else {
        return Ok(Vec::new());
    };
    let mut rows: Vec<Row> = Vec::new();
    let mut searched = 0;
    let visit = |row: Option<Row>| {
        searched += 1;
        let reached = row.as_ref().map_or(0, |row| row.at);
        rows.extend(row.filter(|row| row.action_id == action_id));
        let may_have_more = rows.last().is_some_and(|last| match last.event {
            Happened::Proposed => true,
            Happened::Executed => reached - last.at < FAILURE_SECONDS,
            Happened::Failed => reached - last.at < RECOVERY_SECONDS,
            _ => false,
        });
        may_have_more && searched < SEARCHED_ROWS
    };
    walk(loaded, first.saturating_sub(1), visit).await?;
    Ok(rows)
}

/// A page of rows, the latest first, and the cursor of the next page.
async fn latest_rows(loaded: &Loaded, cursor: Option<&str>) -> Result<(Vec<Row>, Option<String>)> {
    let before = match cursor {
        Some(cursor) => cursor.parse().map_err(|_| paging::bad_cursor())?,
        None => loaded.head.audit_len + 1,
    };
    let range = Range {
        after: Some(AUDIT_ROW.sort_key(&row_id(before))),
        newest_first: true,
        ..Range::new(AUDIT_ROW.prefix, LISTED_AT_ONCE)
    };
    let mut rows = Vec::new();
    for item in loaded.records.query(&range).await? {
        rows.extend(read_row(loaded, &item).await?);
    }
    rows.truncate(paging::how_many_fit(rows.iter().map(paging::json_bytes)));
    let next_cursor = match rows.last() {
        Some(Row { seq: seq @ 2.., .. }) => Some(seq.to_string()),
        _ => None,
    };
    Ok((rows, next_cursor))
}

impl AuditLog<'_> {
    /// Rows through the last change to the household's data, so that an unchanged household exports
    /// the same.
    pub(in crate::guard) async fn rows_for_export(&self, loaded: &Loaded) -> Result<Vec<Value>> {
        let mut rows = Vec::new();
        let visit = |row: Option<Row>| {
            match row {
                Some(row) if row.seq > loaded.head.last_change => return false,
                Some(row) => rows.push(entry::view_of(row.view())),
                None => {}
            }
            true
        };
        walk(loaded, 0, visit).await?;
        Ok(rows)
    }

    pub async fn get(&self, caller: &Caller, input: Query) -> Result<Answer<Log>> {
        let loaded = self.0.admit(caller, &[]).await?;
        let (rows, next_cursor) = match &input.action_id {
            Some(action_id) => (rows_of_action(&loaded, action_id.trim()).await?, None),
            None => latest_rows(&loaded, input.cursor.as_deref()).await?,
        };
        let mut log = Log {
            rows: rows.into_iter().map(Row::view).collect(),
            total: loaded.head.audit_len,
            intact: None,
            first_bad_seq: None,
            next_cursor,
        };
        if input.verify == Some(true) {
            log.first_bad_seq = first_bad_row(&loaded).await?;
            log.intact = Some(log.first_bad_seq.is_none());
        }
        let latest = log.rows.iter().max_by_key(|row| row.seq);
        let spoken = match (log.first_bad_seq, log.intact, latest) {
            (Some(seq), ..) => format!(
                "The record has been altered, starting at row {seq}. Compare it with a backup."
            ),
            (None, Some(_), _) => {
                let size = speech::count(usize::try_from(log.total).unwrap_or(usize::MAX), "row");
                format!("The record is intact, with {size}.")
            }
            (None, None, Some(RowView { event, payload, .. })) => match event {
                Happened::Rejected | Happened::Expired => format!(
                    "The latest on the record was {event}, and never ran: {}",
                    payload.summary
                ),
                _ => format!("The latest on the record: {}", payload.summary),
            },
            (None, None, None) => "There is nothing on the record about that.".to_owned(),
        };
        Ok(Answer {
            spoken: speech::shortened(&spoken),
            fields: log,
        })
    }
}
