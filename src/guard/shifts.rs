//! The record of the latest load shift. It is a measurement and no entry: an entry would be in the
//! plan's digest, and meter noise would make every approval stale.

use serde::{Deserialize, Serialize};

use super::{
    Caller, Guard,
    actions::Action,
    commit::Commit,
    outbox::{Job, Work},
};
use crate::{
    home::world::shift_result::ShiftResult,
    store::{Condition, records::LAST_SHIFT, retry::Step},
    values::Result,
};

/// How long a meter is given between one reading and the next.
pub const METER_WAIT_SECONDS: i64 = 60;

#[derive(Clone, Serialize, Deserialize)]
pub struct LastShift {
    pub action_id: String,
    /// In Unix seconds.
    pub at: i64,
    pub result: ShiftResult,
}

/// Keeps a shift that has just run, and has its meters read again if they may lag.
pub(super) fn keep(commit: &mut Commit, action_id: &str, result: ShiftResult) -> Result<()> {
    let now = commit.records.now;
    let shift = LastShift {
        action_id: action_id.to_owned(),
        at: now,
        result,
    };
    let item = commit.records.item(&LAST_SHIFT, "");
    commit.put(item, &shift, Condition::Always)?;
    if shift.result.is_final {
        return Ok(());
    }
    let job = Job::new(Work::MeasureShift(shift));
    commit.enqueue(&job, now + METER_WAIT_SECONDS)
}

impl Guard {
    pub async fn last_shift(&self, caller: &Caller) -> Result<Option<LastShift>> {
        let sort_key = LAST_SHIFT.sort_key("");
        let loaded = self.admit(caller, std::slice::from_ref(&sort_key)).await?;
        match loaded.items.get(&sort_key) {
            Some(item) => loaded.records.open_unless_damaged(item).await,
            None => Ok(None),
        }
    }

    /// Puts later readings in the shift's action, so that a replay gives them.
    pub async fn correct_shift(
        &self,
        household: &str,
        shift: &LastShift,
        later: &ShiftResult,
    ) -> Result<()> {
        let attempt = |_| async {
            let also = [Action::sort_key(&shift.action_id)];
            let loaded = self.admit(&Caller::clock(household), &also).await?;
            let Some(mut action) = Action::among(&loaded, &shift.action_id).await? else {
                return Ok(Step::Done(()));
            };
            let report = &mut action.report;
            later.write_into(&mut report.fields);
            report.spoken = report
                .spoken
                .replace(&shift.result.sentence(), &later.sentence());
            let mut commit = Commit::new(&self.store, &loaded);
            action.amend(&mut commit, None)?;
            Ok(Step::Commit(commit.batch, ()))
        };
        self.until_committed(household, attempt).await.result
    }
}
