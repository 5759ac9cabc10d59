//! Resuming and starting the loads that are due.

use jiff::Timestamp;

use super::{
    FIRE_TIMERS,
    lease::{Leased, Ran},
};
use crate::{
    guard::{Caller, Command, Fields, Guard, outbox::Work},
    home::{house::timers, household::FailedJob},
    plan::{Doc, Entry},
    store::records::EFFECTS_JOB,
    values::Result,
};

/// How soon a device that is not answering is looked at again.
const RETRY_SECONDS: i64 = 60;

async fn next_due(guard: &Guard, clock: &Caller) -> Result<Option<i64>> {
    let next = guard.read(clock, &[Doc::House], timers::next_due).await?;
    Ok(next.map(Timestamp::as_second))
}

pub async fn fire(leased: &Leased<'_>) -> Result<Ran> {
    let guard = leased.guard;
    let clock = Caller::clock(leased.household);
    let now = leased.loaded.records.now;
    let next = next_due(guard, &clock).await?;
    if next.is_none_or(|due_at| due_at > now) {
        return Ok(Ran::again_at(Work::FireTimers, next));
    }
    let command = Command {
        tool: FIRE_TIMERS.into(),
        arguments: Fields::new(),
    };
    let outcome = guard.submit_as_owner(&clock, command).await?;
    let Some(action_id) = outcome.action_id else {
        // Nothing could be done, so whatever is due is waiting for its device.
        return Ok(Ran::again_at(Work::FireTimers, Some(now + RETRY_SECONDS)));
    };
    // That commit changed the timers, and so has put a new job in this one's place.
    let mut ran = Ran::then(super::lease::Next::Leave);
    let changes = outcome.report.changes.iter();
    ran.tally.given_up = changes
        .filter(|change| change.kind == FailedJob::KIND)
        .count();
    if outcome.report.has_effects {
        ran.made.push(EFFECTS_JOB.sort_key(&action_id));
    }
    Ok(ran)
}
