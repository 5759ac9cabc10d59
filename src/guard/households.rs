//! Creating, listing, exporting and deleting whole households.

use super::{
    Caller, Command, Guard, Outcome, Report, Status, WhyShown,
    audit::{Event, Happened},
    commit::Commit,
    planning::Planning,
};
use crate::{
    home::{
        KINDS,
        backup::{self, Backup},
    },
    plan::Tense,
    store::{
        Batch, Condition, Key, OnDamage, Range, Write, head,
        records::{DOCUMENT, LISTING},
        retry::Step,
        table::{TRANSACTION_BYTES, TRANSACTION_ITEMS},
    },
    values::{Error, Result, speech, text},
};

pub const DEMO: &str = "demo";
/// The partition that lists households, since nothing may scan the table.
const DIRECTORY: &str = "households";
const ID_CHARS: usize = 64;
/// Enough to name when one has to be chosen.
const CHOICES: usize = 20;

pub struct Households<'a>(&'a Guard);

impl Guard {
    pub fn households(&self) -> Households<'_> {
        Households(self)
    }
}

fn listing(id: &str) -> Key {
    Key::new(DIRECTORY, LISTING.sort_key(id))
}

fn check_id(id: &str) -> Result<()> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    if (1..=ID_CHARS).contains(&id.len()) && id.bytes().all(is_allowed) {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{} can't be a household's id. Use up to 64 letters, digits, dashes and underscores.",
        text::quoted(id)
    )))
}

impl Households<'_> {
    /// What `command` would make of an empty household. Nothing is read or stored.
    pub async fn preview_creation(&self, id: &str, command: &Command) -> Result<Outcome> {
        check_id(id)?;
        let owner = Caller::owner(id);
        let mut planning = Planning::new(self.0, &owner, self.0.store.blank_household(id)?);
        let plan = planning.plan(&owner.asker, command, None).await??;
        let status = Status::Shown {
            why: WhyShown::DryRun { has_changed: false },
            preview_token: None,
        };
        Ok(Outcome::new(status, None, Report::of(&plan, Tense::Would)))
    }

    /// Runs `command` on an empty household, and stores the result in one commit. `None` if a
    /// household with this id is already there.
    pub async fn create(&self, id: &str, command: &Command) -> Result<Option<Outcome>> {
        check_id(id)?;
        let store = &self.0.store;
        let owner = Caller::owner(id);
        let mut planning = Planning::new(self.0, &owner, store.blank_household(id)?);
        let plan = planning.plan(&owner.asker, command, None).await??;
        let blank = &planning.loaded;
        let directory = store.shared_records(DIRECTORY);
        let attempt = async |may_have_landed: bool| {
            if self.exists(id).await? {
                // Each new household has a random key, so one with this key is this call's own.
                let is_own = may_have_landed && {
                    let stored = self.0.admit(&owner, &[]).await?;
                    stored.derive(b"").as_ref() == blank.derive(b"").as_ref()
                };
                return Ok(Step::Done(is_own));
            }
            let event = Event {
                tool: command.tool.clone(),
                changes: plan.change_lines(),
                ..Event::administrative(Happened::Executed, &owner, "I created the household.")
            };
            let mut commit = Commit::new(store, blank);
            commit.apply(blank, &plan, event)?;
            directory.put(
                &mut commit.batch,
                directory.item(&LISTING, id),
                &(),
                Condition::Absent,
            )?;
            Ok(Step::Commit(commit.seal()?, true))
        };
        if !self.0.until_committed(id, attempt).await.result? {
            return Ok(None);
        }
        Ok(Some(Outcome::new(
            Status::Executed,
            None,
            Report::of(&plan, Tense::Done),
        )))
    }

    /// The first `limit` ids, in order.
    pub async fn ids(&self, limit: usize) -> Result<Vec<String>> {
        let items = self
            .0
            .store
            .table
            .query(DIRECTORY, &Range::new(LISTING.prefix, limit))
            .await?;
        let ids = items
            .iter()
            .filter_map(|item| LISTING.id_in(&item.key.sort_key));
        Ok(ids.map(str::to_owned).collect())
    }

    /// The household that is meant when none is named. The demo steps aside for a real one.
    pub async fn sole(&self) -> Result<Option<String>> {
        let mut ids = self.ids(CHOICES).await?;
        if ids.len() == 2 {
            ids.retain(|id| id != DEMO);
        }
        if ids.len() > 1 {
            return Err(Error::invalid(format!(
                "There are several households here: {}. Choose one with --household.",
                speech::list(&ids)
            )));
        }
        Ok(ids.pop())
    }

    pub async fn exists(&self, id: &str) -> Result<bool> {
        Ok(self.0.store.table.one(&listing(id)).await?.is_some())
    }

    /// Removes all that is stored of a household. None of it is decoded, so a damaged one can go
    /// too. The head and the documents go first, which ends every token and write. The listing goes
    /// last, so that a second try can finish.
    pub async fn delete(&self, id: &str) -> Result<()> {
        let table = &self.0.store.table;
        let partition = head::partition(id);
        let mut sort_keys = vec![head::SORT_KEY.to_owned()];
        sort_keys.extend(
            KINDS
                .docs()
                .iter()
                .map(|doc| DOCUMENT.sort_key(&doc.to_string())),
        );
        while !sort_keys.is_empty() {
            let mut batch = Batch::default();
            for sort_key in sort_keys.drain(..) {
                batch.delete(Key::new(&partition, sort_key));
            }
            batch.commit(&**table).await?;
            // DynamoDB counts the size of what a transaction deletes.
            let mut bytes = 0;
            for item in table
                .query(&partition, &Range::new("", TRANSACTION_ITEMS))
                .await?
            {
                bytes += item.body.len();
                if bytes >= TRANSACTION_BYTES {
                    break;
                }
                sort_keys.push(item.key.sort_key);
            }
        }
        table
            .commit(&[Write::Delete(listing(id), Condition::Always)])
            .await?;
        table.tidy(self.0.now().as_second()).await
    }

    pub async fn export(&self, caller: &Caller) -> Result<Backup> {
        let loaded = self
            .0
            .load(caller, &KINDS.docs(), &[], OnDamage::Fail)
            .await?;
        let mut planning = Planning::new(self.0, caller, loaded);
        let mut backup = planning
            .plan_until_loaded(&caller.asker, &|home| backup::export(&home))
            .await??;
        backup.audit = self.0.audit_log().rows_for_export(&planning.loaded).await?;
        Ok(backup)
    }
}
