//! Taking a forgotten text out of the guard's own records. The duty is written in the transaction that forgets, is seen to
//! before the reply, and falls to the tick if that is cut short.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Caller, Guard, Reply,
    actions::{ACTIONS, Action, PENDING},
    audit,
    commit::Commit,
    outbox::OUTBOX,
};
use crate::{
    home::{
        assistant::forgetting::{self, Forgotten},
        household::Plan,
    },
    store::{Batch, Condition, Item, Key, Range, load::Loaded, record},
    values::Result,
};

pub(super) const ERASURES: &str = "erase#";
/// Conversations with the simulated device hold people's own words, in which a text cannot be found, so they all go.
const TURNS: &str = "scratch#turn#";
const RETRY_SECONDS: i64 = 60;
const BEFORE_THE_REPLY: Duration = Duration::from_secs(5);
const READ_AT_ONCE: usize = 200;

#[derive(Serialize, Deserialize)]
struct Duty {
    forgotten: Vec<Forgotten>,
    /// The last audit row that has been seen to, so that no history is too long to get through.
    reached: Option<String>,
}

pub(super) fn owe(guard: &Guard, commit: &mut Commit, action_id: &str, plan: &Plan) -> Result<()> {
    if !plan.notes.forgotten.is_empty() {
        let key = commit.loaded.key(format!("{ERASURES}{action_id}"));
        let duty = Duty {
            forgotten: plan.notes.forgotten.clone(),
            reached: None,
        };
        let item = record::pack(key, &duty, None, &mut commit.batch)?;
        commit.batch.put(
            Item {
                due_at: Some(guard.now().as_second() + RETRY_SECONDS),
                ..item
            },
            Condition::Absent,
        );
    }
    Ok(())
}

impl Guard {
    fn without_parts(item: &Item) -> Batch {
        let mut batch = Batch::default();
        record::parts(item)
            .into_iter()
            .for_each(|part| batch.delete(Key::new(&item.key.partition, part)));
        batch
    }

    async fn discard(&self, item: &Item) -> Result<()> {
        let mut batch = Self::without_parts(item);
        batch.delete(item.key.clone());
        Ok(batch.commit(&*self.table).await?)
    }

    /// Returns the item that has taken its place.
    async fn rewrite(
        &self,
        item: &Item,
        record: &(impl Serialize + Sync),
        due_at: Option<i64>,
    ) -> Result<Item> {
        let mut batch = Self::without_parts(item);
        let new = Item {
            version: item.version + 1,
            due_at,
            ..record::pack(item.key.clone(), record, item.ttl, &mut batch)?
        };
        batch.put(new.clone(), Condition::Version(item.version));
        batch.commit(&*self.table).await?;
        Ok(new)
    }

    async fn erase_from(
        &self,
        loaded: &Loaded,
        prefix: &str,
        item: &Item,
        forgotten: &[Forgotten],
    ) -> Result<()> {
        if prefix == TURNS {
            return self.discard(item).await;
        }
        let (mut record, now): (Value, _) = match record::unpack(&*self.table, item).await {
            Ok(record) => (record, self.now().as_second()),
            // A damaged record must not keep the text in all the others.
            Err(error) => {
                return if error.cause.is_some() {
                    Err(error)
                } else {
                    Ok(())
                };
            }
        };
        let has_changed = match prefix {
            audit::ROWS => audit::redact(
                &loaded.head.household_key(&self.keys, &loaded.partition)?,
                &mut record,
                forgotten,
            )?,
            _ => forgetting::erase(forgotten, &mut record),
        };
        if !has_changed {
            return Ok(());
        } else if prefix == ACTIONS {
            record = Action::defused(record, now)?;
        }
        self.rewrite(
            item,
            &record,
            if prefix == PENDING {
                Some(now)
            } else {
                item.due_at
            },
        )
        .await
        .map(drop)
    }

    /// Sees to any erasure that the action in this reply owes, and says so if it is left to the tick.
    pub(super) async fn finish_forgetting(&self, household: &str, reply: Reply) -> Reply {
        let may_owe = reply.text("status") == Some("executed")
            && reply.items("changes").any(forgetting::is_of_memory);
        let Some(sort_key) = reply
            .text("actionId")
            .filter(|_| may_owe)
            .map(|id| format!("{ERASURES}{id}"))
        else {
            return reply;
        };
        if tokio::time::timeout(BEFORE_THE_REPLY, self.erase(household, &sort_key))
            .await
            .is_ok_and(|erased| erased.is_ok())
        {
            return reply;
        }
        let spoken = format!(
            "{} Erasing it from the record will take a few more minutes.",
            reply.spoken()
        );
        reply.with("spoken", spoken)
    }

    /// Safe to repeat. It reads the whole history, since a text may have been spoken of at any time.
    pub(super) async fn erase(&self, household: &str, sort_key: &str) -> Result<()> {
        let loaded = self
            .load(&Caller::owner(household), &[], &[sort_key.to_owned()])
            .await?;
        let Some(mut stored) = loaded.items.get(sort_key).cloned() else {
            return Ok(());
        };
        let mut duty: Duty = record::unpack(&*self.table, &stored).await?;
        // Actions go before the log, since one that lapses meanwhile copies its summary there.
        for prefix in [ACTIONS, PENDING, OUTBOX, TURNS, audit::ROWS] {
            if duty.reached.is_some() && prefix != audit::ROWS {
                continue;
            }
            let mut range = Range {
                after: duty.reached.clone(),
                ..Range::new(prefix, READ_AT_ONCE)
            };
            loop {
                let items = self.table.query(&loaded.partition, &range).await?;
                for item in &items {
                    self.erase_from(&loaded, prefix, item, &duty.forgotten)
                        .await?;
                }
                let Some(last) = items.get(READ_AT_ONCE - 1) else {
                    break;
                };
                range.after = Some(last.key.sort_key.clone());
                if prefix == audit::ROWS {
                    duty.reached.clone_from(&range.after);
                    stored = self.rewrite(&stored, &duty, stored.due_at).await?;
                }
            }
        }
        self.discard(&stored).await
    }
}
