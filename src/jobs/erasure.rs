//! Taking a forgotten text out of the guard's own records.
//!
//! The commit that forgets removes the entry, and leaves this job. The text may have been spoken of
//! at any time, so the job reads every record that could quote it, a page at a time, and keeps its
//! place. Last it deletes the retired rows that may still hold the entry itself.

use serde_json::Value;
use tokio::time::Instant;

use super::lease::{Leased, Next, Ran, SLICE, Start};
use crate::{
    guard::{
        actions::Action,
        audit,
        budget::Budget,
        outbox::{Job, Work},
        scratch,
    },
    plan::{Doc, entry},
    store::{
        Batch, Condition, Item, Loaded, Range,
        records::{ACTION, AUDIT_ROW, EFFECTS_JOB, LAPSE_JOB, NOTICE_JOB},
    },
    values::{
        Error, Result,
        forgotten::{self, Forgotten},
        work,
    },
};

const READ_AT_ONCE: usize = 200;
/// The work, that of about two thousand records, after which a request leaves the rest to the tick.
const WORK_IN_A_REQUEST: u64 = work::BUDGET / 3;
const RETRY_SECONDS: i64 = 60;

/// In order. Actions and jobs go before the log, since they can still copy their words into it.
fn prefixes() -> [String; 6] {
    [
        EFFECTS_JOB.sort_key(""),
        ACTION.sort_key(""),
        LAPSE_JOB.sort_key(""),
        NOTICE_JOB.sort_key(""),
        scratch::TURNS.prefix(),
        AUDIT_ROW.sort_key(""),
    ]
}

pub async fn erase(
    leased: &Leased<'_>,
    action_id: String,
    forgotten: Vec<Forgotten>,
    started_at: Option<String>,
) -> Result<Ran> {
    let now = leased.loaded.records.now;
    let mut reached = started_at.clone();
    let due_at = match erase_a_slice(leased, &forgotten, &mut reached).await {
        Ok(Progress::Finished) => return Ok(Ran::then(Next::Delete)),
        Ok(Progress::OutOfTime) => now,
        Err(error) if reached == started_at => return Err(error),
        // What has been read need not be read again.
        Err(_) => now + RETRY_SECONDS,
    };
    let rest = Work::Erase {
        action_id,
        forgotten,
        reached,
    };
    Ok(Ran::then(Next::Continue(rest, due_at)))
}

enum Progress {
    Finished,
    OutOfTime,
}

/// Moves `reached` on to the last sort key that is done.
async fn erase_a_slice(
    leased: &Leased<'_>,
    forgotten: &[Forgotten],
    reached: &mut Option<String>,
) -> Result<Progress> {
    let started = Instant::now();
    let budget = Budget::default();
    let loaded = &leased.loaded;
    let prefixes = prefixes();
    let mut after = reached.clone();
    let is_reached = |prefix: &String| {
        after
            .as_ref()
            .is_some_and(|sort_key| sort_key.starts_with(prefix))
    };
    let first = prefixes.iter().position(is_reached).unwrap_or(0);
    for prefix in prefixes.iter().skip(first) {
        let mut range = Range {
            after: after.take(),
            ..Range::new(prefix, READ_AT_ONCE)
        };
        loop {
            let items = loaded.records.query(&range).await?;
            for item in &items {
                budget.run(erase_from(loaded, item, forgotten)).await?;
                *reached = Some(item.key.sort_key.clone());
                let is_keeping_someone_waiting =
                    leased.start == Start::AtOnce && budget.spent() > WORK_IN_A_REQUEST;
                if is_keeping_someone_waiting || started.elapsed() > SLICE {
                    return Ok(Progress::OutOfTime);
                }
            }
            if !range.go_past(&items) {
                break;
            }
        }
    }
    let upkeep = leased.guard.upkeep();
    while upkeep
        .sweep_rows(leased.household, &[Doc::Memory, Doc::Archives])
        .await?
        .has_more
    {}
    Ok(Progress::Finished)
}

async fn erase_from(loaded: &Loaded, item: &Item, texts: &[Forgotten]) -> Result<()> {
    let records = &loaded.records;
    let sort_key = &item.key.sort_key;
    // A conversation holds people's own words, in which a text cannot be found, so they all go.
    if sort_key.starts_with(&scratch::TURNS.prefix()) {
        let mut batch = Batch::default();
        batch.delete_with_parts(item, Condition::Always);
        return Ok(batch.commit(&*records.table).await?);
    }
    // A damaged record must not keep the text in all the others.
    let Some(mut record) = records.open_unless_damaged::<Value>(item).await? else {
        return Ok(());
    };
    let named_it = match AUDIT_ROW.id_in(sort_key) {
        Some(_) => audit::redact(&loaded.household_key, &mut record, texts),
        None => forgotten::erase(texts, &mut record),
    };
    if !named_it {
        return Ok(());
    }
    let mut rewritten = item.next_version();
    if ACTION.id_in(sort_key).is_some() {
        record = entry::view_of(Action::without_undo(record, records.now)?);
    } else if LAPSE_JOB.id_in(sort_key).is_some() {
        // Its action can no longer run, so it is not listed as waiting, and its lapse is due.
        let mut job: Job = serde_json::from_value(record).map_err(Error::internal)?;
        if let Work::Lapse { view, .. } = &mut job.work {
            view.expires_at = None;
        }
        record = entry::view_of(job);
        rewritten.due_at = Some(records.now);
    }
    records
        .save(rewritten, &record, Condition::Version(item.version))
        .await?;
    Ok(())
}
