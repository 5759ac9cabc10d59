//! What a page needs again on a later request, such as an uploaded file. It is no part of the household, and lasts an hour.

use serde::{Serialize, de::DeserializeOwned};

use super::{Caller, Guard};
use crate::{
    store::{Batch, Condition, Key, head, keys, record},
    values::Result,
};

const SECONDS: i64 = 3_600;

fn key(caller: &Caller, kind: &str, id: &str) -> Key {
    Key::new(
        &head::partition(&caller.household),
        format!("scratch#{kind}#{}", keys::digest(id)),
    )
}

impl Guard {
    pub async fn keep(
        &self,
        caller: &Caller,
        kind: &str,
        id: &str,
        value: &(impl Serialize + Sync),
    ) -> Result<()> {
        let (mut batch, until) = (Batch::default(), self.now().as_second() + SECONDS);
        let item = record::pack(
            key(caller, kind, id),
            &(until, value),
            Some(until),
            &mut batch,
        )?;
        batch.put(item, Condition::Always);
        Ok(batch.commit(&*self.table).await?)
    }

    pub async fn kept<T: DeserializeOwned>(
        &self,
        caller: &Caller,
        kind: &str,
        id: &str,
    ) -> Result<Option<T>> {
        let found = record::fetch::<(i64, T)>(&*self.table, &key(caller, kind, id)).await?;
        Ok(found
            .filter(|((until, _), _)| *until > self.now().as_second())
            .map(|((_, value), _)| value))
    }
}
