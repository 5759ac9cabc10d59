//! A renamed member keeps their password and PIN, and stays signed in.

use super::member_id;
use crate::{
    guard::Commit,
    plan::Renaming,
    store::{
        Condition, Item, Records, Stored,
        records::{PASSWORD, PIN},
    },
    values::Result,
};

pub struct Moving {
    new_id: String,
    password: Option<Stored<String>>,
    pin: Option<Stored<String>>,
    /// Someone who has left, or has been renamed, had the new name.
    was_name_used: bool,
}

impl Moving {
    pub async fn of(records: &Records, renaming: Option<&Renaming>) -> Result<Option<Self>> {
        let ids = renaming.map(|renaming| (member_id(&renaming.old), member_id(&renaming.new)));
        let Some((old_id, new_id)) = ids.filter(|(old, new)| old != new) else {
            return Ok(None);
        };
        Ok(Some(Self {
            password: records.fetch(&PASSWORD, &old_id).await?,
            pin: records.fetch(&PIN, &old_id).await?,
            was_name_used: records
                .table
                .one(&records.key(&PASSWORD, &new_id))
                .await?
                .is_some(),
            new_id,
        }))
    }

    /// Every change of a password or a PIN moves the head on, so none can come in between.
    pub fn write(&self, commit: &mut Commit) -> Result<()> {
        if let Some(password) = &self.password {
            // Sessions name the version. Under a name that was used before, it must be one that no old session has.
            let version = match self.was_name_used {
                true => fastrand::u64(1 << 32..1 << 52),
                false => password.version,
            };
            let item = Item {
                version,
                ..commit.records.item(&PASSWORD, &self.new_id)
            };
            commit.put(item, &password.value, Condition::Always)?;
        }
        if let Some(pin) = &self.pin {
            let item = Item {
                version: pin.version,
                ..commit.records.item(&PIN, &self.new_id)
            };
            commit.put(item, &pin.value, Condition::Always)?;
        }
        Ok(())
    }
}
