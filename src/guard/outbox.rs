//! Work that is left for later. A job is written in the transaction that makes it necessary, so it
//! cannot be lost, and `jobs/` runs it.

use serde::{Deserialize, Serialize};

use super::{actions::ActionView, effects::OwedEffects, shifts::LastShift};
use crate::{
    outside::notify::Notice,
    store::{Item, Records, records},
    values::forgotten::Forgotten,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub work: Work,
    /// Tries that have been started since it last made progress.
    pub attempts: u32,
    /// Unix seconds after which it is given up. `None` for work that is never too late.
    pub deadline: Option<i64>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Notify(Notice),
    /// Command devices and send orders.
    Effects(OwedEffects),
    /// Record that nobody decided a pending action in time. Until then this is also the small copy
    /// of the action from which those that wait are listed.
    Lapse {
        epoch: String,
        view: Box<ActionView>,
    },
    /// Take forgotten texts out of the guard's records. `reached` is the last sort key that is
    /// done.
    Erase {
        #[serde(default)]
        action_id: String,
        forgotten: Vec<Forgotten>,
        reached: Option<String>,
    },
    /// Turn the reminders that have come due into notices.
    RingReminders,
    /// Resume and start the loads that are due.
    FireTimers,
    /// Fetch the subscribed calendars that are due.
    RefreshCalendars,
    /// Record the bills on autopay that are due.
    BookAutopay,
    /// Move what is in Home Assistant's to-do list onto the shopping list.
    EmptyInbox(InboxChecks),
    /// Read a load shift's meters again.
    MeasureShift(LastShift),
    /// Delete the rows that nothing points to any more.
    SweepRows,
    /// Give the household's records of format 1 their MACs.
    SignRecords {
        reached: Option<String>,
    },
}

/// How the checks of the inbox are going. Times are in Unix seconds.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct InboxChecks {
    pub last_success: Option<i64>,
    /// Until then it is checked more often, since something has just come.
    pub busy_until: i64,
    pub trouble: Option<InboxTrouble>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct InboxTrouble {
    pub since: i64,
    pub why: String,
    pub was_told: bool,
}

impl Job {
    pub fn new(work: Work) -> Self {
        Self {
            work,
            attempts: 0,
            deadline: None,
        }
    }

    pub fn until(work: Work, deadline: i64) -> Self {
        Self {
            deadline: Some(deadline),
            ..Self::new(work)
        }
    }

    /// Some work has one job for the whole household, which a later commit replaces. The version is
    /// random, so that a runner which read the earlier job cannot finish the later one by mistake.
    pub fn item(&self, records: &Records, due_at: i64) -> Item {
        let (kind, id) = match &self.work {
            Work::Notify(notice) => (&records::NOTICE_JOB, notice.id.as_str()),
            Work::Effects(owed) => (&records::EFFECTS_JOB, owed.action_id.as_str()),
            Work::Lapse { view, .. } => (&records::LAPSE_JOB, view.action_id.as_str()),
            Work::Erase { action_id, .. } => (&records::ERASURE_JOB, action_id.as_str()),
            Work::RingReminders => (&records::REMINDERS_JOB, ""),
            Work::FireTimers => (&records::TIMERS_JOB, ""),
            Work::RefreshCalendars => (&records::CALENDARS_JOB, ""),
            Work::BookAutopay => (&records::AUTOPAY_JOB, ""),
            Work::EmptyInbox(_) => (&records::INBOX_JOB, ""),
            Work::MeasureShift(_) => (&records::METERS_JOB, ""),
            Work::SweepRows => (&records::SWEEP_JOB, ""),
            Work::SignRecords { .. } => (&records::SIGNING_JOB, ""),
        };
        Item {
            version: fastrand::u64(1..1 << 52),
            due_at: Some(due_at),
            ..records.item(kind, id)
        }
    }
}
