//! Creating, listing, exporting and deleting whole households.

use std::collections::BTreeSet;

use super::{
    Caller, Command, Guard,
    audit::{Event, Happened},
    commit::Commit,
};
use crate::{
    home::backup,
    plan::{Doc, entry::KINDS},
    store::{
        CommitError, Condition, Item, Key, Range, Write, head,
        load::{self, Loaded},
        table::{TRANSACTION_BYTES, TRANSACTION_ITEMS},
    },
    values::{Error, Result, speech, text},
};

/// The partition that lists households, since nothing may scan the table.
const DIRECTORY: &str = "households";
pub const DEMO: &str = "demo";
const LISTED: &str = "id#";

fn listing(id: &str) -> Key {
    Key::new(DIRECTORY, format!("{LISTED}{id}"))
}

fn check_id(id: &str) -> Result<()> {
    if (1..=64).contains(&id.len())
        && id
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
    {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "{} can't be a household's id. Use up to 64 letters, digits, dashes and underscores.",
        text::quoted(id)
    )))
}

impl Guard {
    /// Runs `command` on an empty household and stores the result. False if one with this id is already there.
    pub async fn found(&self, id: &str, command: &Command) -> Result<bool> {
        check_id(id)?;
        let caller = Caller::owner(id);
        let mut loaded = Loaded::blank(&self.keys, id)?;
        let plan = self
            .plan(&caller, &caller.asker, &mut loaded, command, None)
            .await??;
        let mut commit = Commit::new(&loaded);
        let event = Event::administrative(
            Happened::Executed,
            &caller,
            "I created the household.".into(),
        );
        commit.execute(
            self,
            &plan,
            Event {
                tool: command.tool.clone(),
                changes: plan.change_lines(),
                ..event
            },
        )?;
        commit
            .batch
            .put(Item::new(listing(id), vec![0]), Condition::Absent);
        match commit.seal(self)?.commit(&*self.table).await {
            Ok(()) => Ok(true),
            Err(CommitError::Conflict) => Ok(false),
            Err(error) => Err(error.into()),
        }
    }

    /// The first `limit` ids, in order.
    pub async fn households(&self, limit: usize) -> Result<Vec<String>> {
        Ok(self
            .table
            .query(DIRECTORY, &Range::new(LISTED, limit))
            .await?
            .into_iter()
            .map(|item| item.key.sort_key.replacen(LISTED, "", 1))
            .collect())
    }

    /// The household that is meant when none is named. The demo steps aside for a real one.
    pub async fn sole_household(&self) -> Result<Option<String>> {
        let mut ids = self.households(20).await?;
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

    pub async fn has_household(&self, id: &str) -> Result<bool> {
        Ok(self.table.one(&listing(id)).await?.is_some())
    }

    /// Removes all that is stored of a household, without reading any of it, so a damaged one can go too.
    /// The head and the documents go first, which ends every token and write; the listing last, so a second try can finish.
    pub async fn delete(&self, id: &str) -> Result<()> {
        let partition = head::partition(id);
        let mut doomed: BTreeSet<String> = KINDS
            .iter()
            .map(|kind| load::doc_sort(kind.doc))
            .chain([head::SORT.into()])
            .collect();
        while !doomed.is_empty() {
            let delete =
                |sort_key| Write::Delete(Key::new(&partition, sort_key), Condition::Always);
            self.table
                .commit(&doomed.into_iter().map(delete).collect::<Vec<_>>())
                .await?;
            let (left, mut bytes) = (
                self.table
                    .query(&partition, &Range::new("", TRANSACTION_ITEMS))
                    .await?,
                0,
            );
            let fits = |item: &Item| {
                bytes += item.body.len();
                bytes < TRANSACTION_BYTES
            };
            doomed = left
                .into_iter()
                .take_while(fits)
                .map(|item| item.key.sort_key)
                .collect();
        }
        self.table
            .commit(&[Write::Delete(listing(id), Condition::Always)])
            .await?;
        self.table.tidy(self.now().as_second()).await
    }

    pub async fn export(&self, caller: &Caller) -> Result<backup::Backup> {
        let docs: Vec<Doc> = KINDS.iter().map(|kind| kind.doc).collect();
        let mut loaded = self.load(caller, &docs, &[]).await?;
        let mut backup = self
            .settle(caller, &caller.asker, &mut loaded, None, &|home| {
                backup::export(&home)
            })
            .await??;
        backup.audit = self.rows_for_export(&loaded).await?;
        Ok(backup)
    }
}
