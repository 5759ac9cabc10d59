//! The one loop that reads, decides and commits, and does it all again when it loses a race.

use std::time::Duration;

use tokio::time::Instant;

use super::{Batch, CommitError, Table, staging::Staging};
use crate::values::Result;

/// Well inside the function's timeout, so that the caller hears `unavailable` and not nothing.
pub const DEADLINE: Duration = Duration::from_secs(15);
const FIRST_BACKOFF_MS: u64 = 8;
const LONGEST_BACKOFF_MS: u64 = 600;
/// Commits with no answer before giving up. Each has already waited out a timeout.
const MOST_UNANSWERED: u32 = 3;

/// What one attempt comes to.
pub enum Step<T> {
    /// There is nothing to write.
    Done(T),
    /// The result holds if the batch lands.
    Commit(Batch, T),
    /// What it read has changed under it.
    ReadAgain,
}

pub struct Retried<T> {
    pub result: Result<T>,
    /// A commit got no answer. It may have landed, or may yet, whatever a later attempt found.
    pub may_have_landed: bool,
}

/// `attempt` is told whether an earlier commit may have landed. Its conditions must be such that
/// two of its commits cannot both land, or that it does no harm if they do.
pub async fn until_committed<T, F>(table: &dyn Table, attempt: impl Fn(bool) -> F) -> Retried<T>
where
    F: Future<Output = Result<Step<T>>>,
{
    until_committed_by(Instant::now() + DEADLINE, table, attempt).await
}

pub async fn until_committed_by<T, F>(
    deadline: Instant,
    table: &dyn Table,
    attempt: impl Fn(bool) -> F,
) -> Retried<T>
where
    F: Future<Output = Result<Step<T>>>,
{
    let mut unanswered = 0;
    let mut staging = Staging::default();
    let mut longest_pause_ms = FIRST_BACKOFF_MS;
    let result = loop {
        match attempt(unanswered > 0).await {
            Err(error) => break Err(error),
            Ok(Step::Done(value)) => break Ok(value),
            Ok(Step::ReadAgain) => {}
            Ok(Step::Commit(batch, value)) => match staging.commit(batch, table).await {
                Ok(()) => break Ok(value),
                Err(CommitError::Conflict | CommitError::Busy) => {}
                Err(CommitError::Failed(error)) => break Err(error),
                Err(CommitError::Unknown(error)) => {
                    unanswered += 1;
                    if unanswered == MOST_UNANSWERED {
                        break Err(error);
                    }
                }
            },
        }
        if Instant::now() >= deadline + staging.time {
            break Err(CommitError::Busy.into());
        }
        // A random pause, up to a limit that doubles, spreads out those who lost the same race.
        longest_pause_ms = LONGEST_BACKOFF_MS.min(2 * longest_pause_ms);
        table
            .back_off(Duration::from_millis(fastrand::u64(..longest_pause_ms)))
            .await;
    };
    Retried {
        result,
        may_have_landed: unanswered > 0,
    }
}
