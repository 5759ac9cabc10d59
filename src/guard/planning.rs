//! Running pure work on a household, and getting it whatever it turns out to need.

use std::collections::BTreeSet;

use super::{
    Caller, Command, Guard, budget,
    credentials::moving::Moving,
    effects::{self, UnfinishedEffects},
    observing,
};
use crate::{
    home::household::{Household, Needs, Observation, Observations, Plan},
    plan::{Doc, RowId, asker::Asker},
    store::Loaded,
    values::{self, Error, Result},
};

/// How often planning may ask for more than rows before that counts as a bug.
const MOST_ROUNDS: usize = 40;

pub struct Planning<'a> {
    guard: &'a Guard,
    caller: &'a Caller,
    pub loaded: Loaded,
    observations: Observations,
    /// Device commands of earlier actions that may yet be sent. They are read with the devices.
    pub unfinished: Vec<UnfinishedEffects>,
    /// The password and PIN of a member whom the plan renames.
    pub moving: Option<Moving>,
    /// The digest of the plan that someone was shown, if this is its commit.
    agreed_digest: Option<String>,
}

impl<'a> Planning<'a> {
    pub fn new(guard: &'a Guard, caller: &'a Caller, loaded: Loaded) -> Self {
        Self {
            guard,
            caller,
            loaded,
            observations: Observations::default(),
            unfinished: Vec::new(),
            moving: None,
            agreed_digest: None,
        }
    }

    /// The outer error is the store's. The inner is the command's own refusal.
    pub async fn plan(
        &mut self,
        asker: &Asker,
        command: &Command,
        agreed_digest: Option<&str>,
    ) -> Result<Result<Plan>> {
        self.agreed_digest = agreed_digest.map(str::to_owned);
        let commands = self.guard.commands;
        let work = |mut home: Household| {
            let mut fields = commands.plan(&mut home, command)?;
            if home.settings.demo {
                fields.insert("demo".into(), true.into());
            }
            home.into_plan(fields)
        };
        let plan = self.plan_until_loaded(asker, &work).await?;
        if let Ok(plan) = &plan {
            observing::save_seen(&self.loaded.records, &self.observations, &plan.digest).await?;
            self.moving = Moving::of(&self.loaded.records, plan.notes.renaming.as_ref()).await?;
        }
        Ok(plan)
    }

    /// Runs `work` until it asks for nothing more.
    pub async fn plan_until_loaded<T>(
        &mut self,
        asker: &Asker,
        work: &(impl Fn(Household) -> Result<T> + Sync),
    ) -> Result<Result<T>> {
        let now = self.guard.now();
        let mut rounds = 0;
        while rounds < MOST_ROUNDS {
            let run =
                || Household::run(&self.loaded.snapshot, &self.observations, now, asker, work);
            let needs = match values::work::within(budget::left(), run) {
                Ok(result) => return Ok(result),
                Err(needs) => needs,
            };
            let revision = self.loaded.head.revision;
            let wants_only_rows = needs.outside.is_empty()
                && needs.stored.docs.is_empty()
                && needs.stored.undoables.is_empty();
            self.supply(needs).await?;
            // At one revision a row is asked for only once, so those rounds cannot go on for ever.
            if !wants_only_rows || self.loaded.head.revision != revision {
                rounds += 1;
            }
        }
        Err(Error::internal("planning never stopped asking for more"))
    }

    async fn supply(&mut self, Needs { stored, outside }: Needs) -> Result<()> {
        if !stored.docs.is_empty() {
            self.load_documents(stored.docs).await?;
        }
        if !stored.rows.is_empty() {
            self.load_rows(stored.rows).await?;
        }
        for action_id in stored.undoables {
            let undoable = self
                .guard
                .actions()
                .undoable(&self.loaded, action_id.as_deref())
                .await?;
            self.loaded.snapshot.undoables.insert(action_id, undoable);
        }
        if !outside.is_empty() {
            self.observe(outside).await?;
        }
        Ok(())
    }

    /// Documents must all be of one revision, so those that are already loaded are read again.
    async fn load_documents(&mut self, mut docs: BTreeSet<Doc>) -> Result<()> {
        docs.extend(self.loaded.snapshot.docs.keys());
        let fresh = self
            .guard
            .load(self.caller, &docs, &[], self.loaded.on_damage)
            .await?;
        let mut lost_rows = std::mem::take(&mut self.loaded.snapshot.lost_rows);
        if fresh.head.revision != self.loaded.head.revision {
            // A commit in between may have written a lost row again, or commanded a device.
            lost_rows.clear();
            self.observations.readings = None;
        }
        self.loaded.replace_documents(fresh);
        self.loaded.snapshot.lost_rows = lost_rows;
        Ok(())
    }

    async fn load_rows(&mut self, mut rows: BTreeSet<RowId>) -> Result<()> {
        let found = self.loaded.read_rows(&rows).await?;
        rows.retain(|row| !found.contains_key(row));
        self.loaded.snapshot.rows.extend(found);
        if rows.is_empty() {
            return Ok(());
        }
        // A row may rightly have been deleted since the documents were read. Only if they still
        // stand is it lost.
        self.loaded.snapshot.lost_rows.extend(rows);
        self.load_documents(BTreeSet::new()).await
    }

    async fn observe(&mut self, wanted: BTreeSet<Observation>) -> Result<()> {
        let records = &self.loaded.records;
        let connections = self.guard.connections();
        let mut pages = Vec::new();
        let mut inquiries = Vec::new();
        for observation in wanted {
            match observation {
                Observation::Page(url) => pages.push(url),
                Observation::Answer(inquiry) => inquiries.push(inquiry),
                Observation::CanNotify => {
                    self.observations.can_notify = Some(
                        self.guard
                            .notifications()
                            .can_go_anywhere(&self.loaded)
                            .await?,
                    );
                }
                Observation::Shop => {
                    let connection = connections.shop_connection(&self.loaded).await?;
                    self.observations.shop = Some(connection.map(|connection| connection.shop()));
                }
                Observation::Readings { with_simulated } => {
                    self.unfinished = effects::unfinished(records).await?;
                    let mut readings = connections.readings(&self.loaded, with_simulated).await?;
                    readings.unfinished = self
                        .unfinished
                        .iter()
                        .flat_map(UnfinishedEffects::entities)
                        .collect();
                    self.observations.readings = Some(readings);
                }
            }
        }
        if pages.is_empty() && inquiries.is_empty() {
            return Ok(());
        }
        if let Some(digest) = &self.agreed_digest {
            observing::add_seen(records, &mut self.observations, digest).await?;
        }
        for url in pages {
            if !self.observations.pages.contains_key(&url) {
                let drafts = (self.guard.read_page)(url.clone()).await?;
                self.observations.pages.insert(url, drafts);
            }
        }
        observing::add_findings(records, &mut self.observations.findings, inquiries).await
    }
}
