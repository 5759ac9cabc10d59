//! One runner for all work that is left for later.
//!
//! A job is a record that the guard writes in the commit which makes it necessary
//! (`guard/outbox.rs`). It has a time at which it is due, a count of attempts, and often a
//! deadline. To run one is to
//!
//! 1. take a lease, by moving its due time on, on condition that nobody else has;
//! 2. do the work;
//! 3. delete it, or store how far it got.
//!
//! The lease is also the back-off. If the work fails, or the process dies, nothing more is written,
//! and the job comes due again when the lease ends. So all work must be safe to do twice. Work that
//! is given up at its deadline is told to a person, as a `FailedJob`.
//!
//! The tick runs whatever is due (`runner.rs`). A request runs its own effects and erasure before
//! it replies ([`submit`]), through the same three steps.

mod autopay;
pub mod calendars;
mod effects;
mod erasure;
pub mod inbox;
mod lease;
mod meters;
mod notices;
mod runner;
mod storage;
mod timers;

use crate::{
    guard::{Caller, Command, Fields, Guard, Intent, Options, Outcome, Status},
    store::records::{EFFECTS_JOB, ERASURE_JOB},
    values::Result,
};
use lease::Start;

pub use runner::tick;

/// The names of the jobs' own commands in the catalogue.
pub const BOOK_AUTOPAY: &str = "bills_autopay";
pub const FIRE_TIMERS: &str = "timers_fire";
pub const SYNC_CALENDAR: &str = "calendar_sync";
pub const CHOOSE_INBOX: &str = "inbox_choose";
pub const TAKE_FROM_INBOX: &str = "inbox_take";
pub const RECORD_FAILURE: &str = "failure_record";

/// Submits a write, and runs the jobs that its reply should be able to report on. If that fails,
/// the reply says that the outcome is not known, and the tick takes over.
pub async fn submit(
    guard: &Guard,
    caller: &Caller,
    intent: &Intent,
    options: Options,
) -> Result<Outcome> {
    let mut outcome = guard.submit(caller, intent, options).await?;
    let action_id = match &outcome.action_id {
        Some(action_id) if outcome.status == Status::Executed && !outcome.is_replay => {
            action_id.clone()
        }
        _ => return Ok(outcome),
    };
    let household = &caller.household;
    let has_erasure = outcome.report.has_erasure;
    if outcome.report.has_effects {
        let ran = lease::run(
            guard,
            household,
            &EFFECTS_JOB.sort_key(&action_id),
            Start::AtOnce,
        )
        .await;
        if let Some(report) = ran.ok().and_then(|ran| ran.report) {
            outcome.report = report;
        }
    }
    if has_erasure {
        let ran = lease::run(
            guard,
            household,
            &ERASURE_JOB.sort_key(&action_id),
            Start::AtOnce,
        )
        .await;
        if !ran.is_ok_and(|ran| ran.is_finished) {
            outcome
                .report
                .spoken
                .push_str(" Erasing it from the record will take a few more minutes.");
        }
    }
    Ok(outcome)
}

/// Puts work that has been given up where a person will meet it. Telling the same twice is
/// harmless.
async fn tell_of_failure(guard: &Guard, household: &str, text: String) -> Result<()> {
    let command = Command {
        tool: RECORD_FAILURE.into(),
        arguments: Fields::from_iter([("text".to_owned(), text.into())]),
    };
    guard
        .submit_as_owner(&Caller::clock(household), command)
        .await?;
    Ok(())
}
