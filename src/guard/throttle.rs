//! Counting attempts in the table, so that the count holds across every instance.

use super::{Caller, Guard};
use crate::{
    store::{
        Batch, Condition, Item, Records, Write, keys,
        records::{RecordKind, SHARED_THROTTLE, THROTTLE},
        retry::{self, Step},
    },
    values::Result,
};

pub struct Throttle {
    pub what: &'static str,
    pub attempts: u32,
    pub window_seconds: i64,
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// Kept with this household, and deleted with it.
    Within(&'a str, &'a str),
    /// Named by someone who has not signed in, so there may be no such household.
    Outside(&'a str),
}

/// When its window ends, and the attempts so far.
type Count = (i64, u32);

impl Throttle {
    /// The records, kind and id of a subject's count.
    async fn place(
        &self,
        guard: &Guard,
        subject: Subject<'_>,
    ) -> Result<(Records, &'static RecordKind, String)> {
        let name = |subject| format!("{}#{}", self.what, keys::digest(subject));
        match subject {
            Subject::Within(household, subject) => {
                let loaded = guard.admit(&Caller::owner(household), &[]).await?;
                Ok((loaded.records, &THROTTLE, name(subject)))
            }
            Subject::Outside(subject) => {
                let records = guard
                    .store
                    .shared_records(&THROTTLE.sort_key(&name(subject)));
                Ok((records, &SHARED_THROTTLE, String::new()))
            }
        }
    }

    /// Counts an attempt before it is made, so that many at once cannot slip past. False if none is
    /// left. A commit that gets no answer may count twice, which errs on the safe side.
    pub async fn take(&self, guard: &Guard, subject: Subject<'_>) -> Result<bool> {
        let (records, kind, id) = self.place(guard, subject).await?;
        let attempt = |_| async {
            let stored = records.table.one(&records.key(kind, &id)).await?;
            // One that was signed with a secret that has since been retired starts afresh.
            let count: Option<Count> = match &stored {
                Some(item) => records.open_unless_damaged(item).await?,
                None => None,
            };
            let (until, used) = match count {
                Some((until, used)) if until > records.now => (until, used),
                _ => (records.now + self.window_seconds, 0),
            };
            if used >= self.attempts {
                return Ok(Step::Done(false));
            }
            let version = stored.map(|item| item.version);
            let item = Item {
                version: version.unwrap_or(0) + 1,
                ..records.item_expiring(kind, &id, Some(until))
            };
            let mut batch = Batch::default();
            records.put(
                &mut batch,
                item,
                &(until, used + 1),
                Condition::unchanged(version),
            )?;
            Ok(Step::Commit(batch, true))
        };
        retry::until_committed(&*records.table, attempt)
            .await
            .result
    }

    pub async fn clear(&self, guard: &Guard, subject: Subject<'_>) -> Result<()> {
        let (records, kind, id) = self.place(guard, subject).await?;
        let delete = Write::Delete(records.key(kind, &id), Condition::Always);
        records.table.commit(&[delete]).await?;
        Ok(())
    }
}
