//! Running one job: the lease, the work, and what is stored afterwards.

use std::{collections::BTreeSet, time::Duration};

use serde::Serialize;

use super::{calendars, effects, erasure, inbox, meters, notices, storage, timers};
use crate::{
    guard::{
        Guard, Report,
        actions::Lapse,
        outbox::{Job, Work},
    },
    store::{
        Batch, CommitError, Condition, Item, Key, Loaded, OnDamage, Write,
        retry::{self, Step},
    },
    values::{Error, Result},
};

/// Longer than any job may run, so that no two runners have one at once.
const FIRST_LEASE_SECONDS: i64 = 60;
const LONGEST_LEASE_SECONDS: i64 = 3_600;
/// Someone may be waiting for a device, so it is tried more often than that.
const LONGEST_DEVICE_LEASE_SECONDS: i64 = 300;
/// With planning and its commits, this must fit in the function's timeout.
const LONGEST_RUN: Duration = Duration::from_secs(20);
/// Long work stores how far it has got after this much, and gives others a turn.
pub const SLICE: Duration = Duration::from_secs(4);

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    /// By whoever has just made the job, unless someone else has tried it already.
    AtOnce,
    WhenDue,
}

/// A job that this runner holds the lease on.
pub struct Leased<'a> {
    pub guard: &'a Guard,
    pub household: &'a str,
    pub loaded: Loaded,
    pub start: Start,
    /// This is its last run, in which it must end.
    pub is_past_deadline: bool,
}

/// What is to become of a job whose work did not fail.
#[derive(Default)]
pub enum Next {
    #[default]
    Delete,
    /// It has made progress, and has this to do at that time.
    Continue(Work, i64),
    /// Its work has stored all that there is to store.
    Leave,
}

/// What one run came to.
#[derive(Default)]
pub struct Ran {
    pub next: Next,
    /// Writes that land only together with `next`.
    pub batch: Batch,
    /// The sort keys of jobs that it has made, which can start at once.
    pub made: Vec<String>,
    /// The new report of the action whose effects it tried.
    pub report: Option<Report>,
    pub is_finished: bool,
    pub tally: Tally,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    /// Actions that nobody decided in time.
    pub lapsed: usize,
    /// Notifications.
    pub delivered: usize,
    /// Tries that failed. Their jobs stay, to be tried again.
    pub failed: usize,
    pub given_up: usize,
}

impl Ran {
    pub fn then(next: Next) -> Self {
        Self {
            next,
            ..Self::default()
        }
    }

    /// For work that has one job for the household, and knows when it is next needed.
    pub fn again_at(work: Work, due_at: Option<i64>) -> Self {
        match due_at {
            Some(due_at) => Self::then(Next::Continue(work, due_at)),
            None => Self::then(Next::Delete),
        }
    }
}

fn lease_seconds(job: &Job) -> i64 {
    let longest = match job.work {
        Work::Effects(_) | Work::FireTimers => LONGEST_DEVICE_LEASE_SECONDS,
        _ => LONGEST_LEASE_SECONDS,
    };
    longest.min(FIRST_LEASE_SECONDS << job.attempts.min(8))
}

/// Does nothing if the job is gone, is not due, or is in someone else's hands.
pub async fn run(guard: &Guard, household: &str, sort_key: &str, start: Start) -> Result<Ran> {
    let leasing = |_| take_lease(guard, household, sort_key, start);
    let Some((loaded, item, job)) = retry::until_committed(&*guard.store.table, leasing)
        .await
        .result?
    else {
        return Ok(Ran::default());
    };
    let records = loaded.records.clone();
    let is_past_deadline = job.deadline.is_some_and(|deadline| records.now > deadline);
    let leased = Leased {
        guard,
        household,
        loaded,
        start,
        is_past_deadline,
    };
    let timed = tokio::time::timeout(LONGEST_RUN, perform(&leased, job.work)).await;
    let mut ran = timed.map_err(|_| Error::internal("a job ran out of time"))??;

    let mut batch = std::mem::take(&mut ran.batch);
    let still_ours = Condition::Version(item.version);
    match std::mem::take(&mut ran.next) {
        Next::Leave => return Ok(ran),
        Next::Delete => {
            ran.is_finished = true;
            batch.delete_with_parts(&item, still_ours);
        }
        Next::Continue(work, due_at) => {
            let item = Item {
                due_at: Some(due_at),
                ..item.next_version()
            };
            records.put(
                &mut batch,
                item,
                &Job {
                    work,
                    attempts: 0,
                    deadline: job.deadline,
                },
                still_ours,
            )?;
        }
    }
    match batch.commit(&*records.table).await {
        Ok(()) => {}
        // A commit has replaced the job or called it off, and what that wrote stands.
        Err(CommitError::Conflict) => ran.made.clear(),
        Err(error) => return Err(error.into()),
    }
    Ok(ran)
}

async fn take_lease(
    guard: &Guard,
    household: &str,
    sort_key: &str,
    start: Start,
) -> Result<Step<Option<(Loaded, Item, Job)>>> {
    let mut also = notices::records_read_by(sort_key);
    also.push(sort_key.to_owned());
    let Some(mut loaded) = guard
        .store
        .load(household, &BTreeSet::new(), &also, OnDamage::Fail)
        .await?
    else {
        return Ok(Step::Done(None));
    };
    let Some(item) = loaded.items.remove(sort_key) else {
        return Ok(Step::Done(None));
    };
    let records = &loaded.records;
    let mut job: Job = records.open(&item).await?;
    let is_ours = match start {
        Start::AtOnce => job.attempts == 0,
        Start::WhenDue => item.due_at.is_some_and(|due_at| due_at <= records.now),
    };
    if !is_ours {
        return Ok(Step::Done(None));
    }
    let leased = Item {
        due_at: Some(records.now + lease_seconds(&job)),
        ..item.next_version()
    };
    job.attempts += 1;
    let mut batch = Batch::default();
    let leased = records.seal(&mut batch, leased, &job)?;
    batch.put(leased.clone(), Condition::Version(item.version));
    Ok(Step::Commit(batch, Some((loaded, leased, job))))
}

async fn perform(leased: &Leased<'_>, work: Work) -> Result<Ran> {
    match work {
        Work::Notify(notice) => notices::deliver(leased, &notice).await,
        Work::RingReminders => notices::ring_reminders(leased).await,
        Work::Effects(owed) => effects::carry_out(leased, &owed).await,
        Work::FireTimers => timers::fire(leased).await,
        Work::Erase {
            action_id,
            forgotten,
            reached,
        } => erasure::erase(leased, action_id, forgotten, reached).await,
        Work::RefreshCalendars => calendars::refresh(leased).await,
        Work::BookAutopay => super::autopay::book(leased).await,
        Work::EmptyInbox(checks) => inbox::empty(leased, checks).await,
        Work::MeasureShift(shift) => meters::measure(leased, shift).await,
        Work::SweepRows => storage::sweep_rows(leased).await,
        Work::SignRecords { reached } => storage::sign_records(leased, reached).await,
        Work::Lapse { epoch, view } => {
            let lapse = leased
                .guard
                .actions()
                .record_lapse(leased.household, &view.action_id)
                .await?;
            let mut ran = Ran::default();
            match lapse {
                Lapse::Recorded => {
                    ran.next = Next::Leave;
                    ran.tally.lapsed = 1;
                }
                Lapse::NotNeeded => ran.next = Next::Delete,
                Lapse::NotUntil(due_at) => {
                    ran.next = Next::Continue(Work::Lapse { epoch, view }, due_at)
                }
            }
            Ok(ran)
        }
    }
}

/// For a job that could not even be leased, since it or its household cannot be read. It is kept,
/// because a restore or a newer release may yet read it, but it must not be first in line every
/// minute.
pub async fn postpone_unreadable(guard: &Guard, key: &Key) -> Result<()> {
    let now = guard.now().as_second();
    let table = &guard.store.table;
    if let Some(item) = table.one(key).await?
        && item.due_at.is_some_and(|due_at| due_at <= now)
    {
        let unchanged = Condition::Version(item.version);
        let later = Item {
            due_at: Some(now + LONGEST_DEVICE_LEASE_SECONDS),
            ..item
        };
        table.commit(&[Write::Put(later, unchanged)]).await?;
    }
    Ok(())
}
