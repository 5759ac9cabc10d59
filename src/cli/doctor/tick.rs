//! Whether a stack's tick runs, and whether a notification gets out from where it runs.

use std::time::Duration;

use crate::{
    guard::{Caller, Guard},
    store::Batch,
    values::Result,
};

/// The tick runs once a minute, and its index can lag.
const WAIT_SECONDS: i64 = 150;
/// Longer than a delivery may take.
const DELIVERY_SECONDS: i64 = 10;

/// What was seen to work, or what is wrong.
pub type Finding = Result<&'static str, &'static str>;

pub async fn try_it(guard: &Guard, owner: &Caller) -> Result<Finding> {
    let loaded = guard.admit(owner, &[]).await?;
    let has_address = guard.notifications().can_go_anywhere(&loaded).await?;
    // The deadline is well past the wait, so a job that is gone was delivered and not given up.
    let queued = guard
        .notifications()
        .queue_test(&loaded, 4 * WAIT_SECONDS)
        .await?;
    let table = &*guard.store.table;
    let mut seconds_since_taken = 0;
    for _ in 0..WAIT_SECONDS {
        tokio::time::sleep(Duration::from_secs(1)).await;
        match table.one(&queued.key).await? {
            None if has_address => {
                return Ok(Ok("The tick runs, and has sent a test notification"));
            }
            None => {
                return Ok(Ok(
                    "The tick runs, but reminders have nowhere to go until you run `steward notify`",
                ));
            }
            Some(job) if job.version != queued.version => seconds_since_taken += 1,
            Some(_) => {}
        }
        if seconds_since_taken > DELIVERY_SECONDS {
            break;
        }
    }
    let mut batch = Batch::default();
    batch.delete(queued.key);
    batch.commit(table).await?;
    Ok(Err(match seconds_since_taken {
        0 => {
            "The tick did not run, so no reminder would be sent. See that its schedule is on, and read its log."
        }
        _ => {
            "The tick runs, but could not deliver a notification. Its log says why; `steward notify` sets another address."
        }
    }))
}
