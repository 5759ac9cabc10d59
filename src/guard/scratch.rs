//! What a page needs again on a later request, such as an uploaded file. It is no part of the
//! household, and lasts an hour.

use serde::{Serialize, de::DeserializeOwned};

use super::{Caller, Guard};
use crate::{
    store::{
        Condition, keys,
        records::{SCRATCH, SCRATCH_SECONDS},
    },
    values::Result,
};

/// One sort of thing that is kept so.
pub struct Scratch(&'static str);

pub const UPLOADS: Scratch = Scratch("upload");
/// Conversations with the simulated device.
pub const TURNS: Scratch = Scratch("turn");

/// What the mock planner last asked each caller.
pub const QUESTIONS: Scratch = Scratch("question");

impl Scratch {
    /// How the sort keys of all of them start.
    pub fn prefix(&self) -> String {
        SCRATCH.sort_key(&format!("{}#", self.0))
    }

    fn id(&self, name: &str) -> String {
        format!("{}#{}", self.0, keys::digest(name))
    }

    pub async fn keep(
        &self,
        guard: &Guard,
        caller: &Caller,
        name: &str,
        value: &(impl Serialize + Sync),
    ) -> Result<()> {
        let records = guard.admit(caller, &[]).await?.records;
        let expires = records.now + SCRATCH_SECONDS;
        let item = records.item(&SCRATCH, &self.id(name));
        records
            .save(item, &(expires, value), Condition::Always)
            .await?;
        Ok(())
    }

    pub async fn kept<T: DeserializeOwned>(
        &self,
        guard: &Guard,
        caller: &Caller,
        name: &str,
    ) -> Result<Option<T>> {
        let sort_key = SCRATCH.sort_key(&self.id(name));
        let loaded = guard.admit(caller, std::slice::from_ref(&sort_key)).await?;
        let Some(item) = loaded.items.get(&sort_key) else {
            return Ok(None);
        };
        match loaded.records.open_unless_damaged::<(i64, T)>(item).await? {
            Some((expires, value)) if expires > loaded.records.now => Ok(Some(value)),
            _ => Ok(None),
        }
    }
}
