//! Counting attempts in the table, so that the count holds across every instance.

use super::Guard;
use crate::{
    store::{CommitError, Condition, Item, Key, Write, head, keys, record},
    values::Result,
};

/// Racers beyond this many retries are turned away, which errs on the safe side.
const TRIES: usize = 8;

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

impl Throttle {
    fn key(&self, subject: Subject) -> Key {
        let name = |subject| format!("throttle#{}#{}", self.what, keys::digest(subject));
        match subject {
            Subject::Within(household, subject) => {
                Key::new(&head::partition(household), name(subject))
            }
            Subject::Outside(subject) => Key::new(&name(subject), "count"),
        }
    }

    /// Counts an attempt before it is made, so that many at once cannot slip past. False if none is left.
    pub async fn take(&self, guard: &Guard, subject: Subject<'_>) -> Result<bool> {
        let (key, now) = (self.key(subject), guard.now().as_second());
        for _ in 0..TRIES {
            let stored = record::fetch::<(i64, u32)>(&*guard.table, &key).await?;
            let (until, used) = stored
                .map(|(count, _)| count)
                .filter(|(until, _)| *until > now)
                .unwrap_or((now + self.window_seconds, 0));
            if used >= self.attempts {
                return Ok(false);
            }
            let version = stored.map(|(_, version)| version);
            let item = Item {
                version: version.unwrap_or(0) + 1,
                ..record::small(key.clone(), &(until, used + 1), Some(until))?
            };
            match guard
                .table
                .commit(&[Write::Put(
                    item,
                    version.map_or(Condition::Absent, Condition::Version),
                )])
                .await
            {
                Ok(()) => return Ok(true),
                Err(CommitError::Conflict | CommitError::Busy) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(false)
    }

    pub async fn clear(&self, guard: &Guard, subject: Subject<'_>) -> Result<()> {
        Ok(guard
            .table
            .commit(&[Write::Delete(self.key(subject), Condition::Always)])
            .await?)
    }
}
