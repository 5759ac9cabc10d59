//! The only code that commits to a household: authenticate, load, plan, gate, one transaction.
//!
//! [`Guard`] itself reads and writes the household's own data. Everything else that it keeps has a
//! type of its own, which borrows it: [`Guard::actions`], [`Guard::audit_log`],
//! [`Guard::credentials`], [`Guard::connections`], [`Guard::notifications`] and [`Guard::households`].

pub mod actions;
pub mod audit;
pub mod budget;
mod commit;
pub mod connections;
pub mod credentials;
mod decision;
pub mod effects;
mod households;
pub mod notifications;
mod observing;
pub mod outbox;
mod outcome;
mod planning;
mod preview;
pub mod scratch;
pub mod shifts;
pub mod shop_answers;
pub mod throttle;
mod turns;
mod upkeep;
mod write;

use std::{collections::BTreeSet, sync::Arc};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    home::household::Household,
    outside,
    plan::{
        Doc,
        asker::{Asker, Scope},
    },
    store::{Clock, Loaded, OnDamage, Store, Table, head::Head, keys::Keyring},
    values::{Error, Result},
};

pub use commit::Commit;
pub use households::DEMO;
pub use outcome::{Outcome, Report, Status, WhyShown, how_to_pass};
pub use write::{Intent, Options, PointedAt};

/// The actor of what Steward does by itself.
const CLOCK: &str = "clock";

pub type Fields = Map<String, Value>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Command {
    pub tool: String,
    pub arguments: Fields,
}

/// How the guard plans a command without knowing the tools.
pub trait Commands: Send + Sync {
    /// What to load before the first try at planning.
    fn documents(&self, command: &Command) -> Vec<Doc>;
    fn on_damage(&self, command: &Command) -> OnDamage;
    fn plan(&self, home: &mut Household, command: &Command) -> Result<Fields>;
    /// Refuses a command that `asker` may not see through.
    fn permits(&self, asker: &Asker, command: &Command) -> Result<()>;
}

/// What a signed token claims about its own validity. The head has the last word.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Credential {
    pub epoch: String,
    /// `None` for a token that lasts minutes and is not worth revoking.
    pub grant: Option<u32>,
}

impl Credential {
    fn holds_in(&self, head: &Head) -> bool {
        self.epoch == head.epoch && self.grant.is_none_or(|id| head.grants.contains(&id))
    }
}

#[derive(Clone, Debug)]
pub struct Caller {
    pub household: String,
    /// For the audit log: `cli`, `token:3`. Never a person's name, which must stay erasable.
    pub actor: String,
    pub asker: Asker,
    /// `None` for someone who holds the root secret.
    pub credential: Option<Credential>,
    /// An adult has said that this client really asks a person when it says so.
    pub trusted: bool,
}

impl Caller {
    pub fn owner(household: &str) -> Self {
        Self {
            household: household.to_owned(),
            actor: "cli".into(),
            asker: Asker::owner(),
            credential: None,
            trusted: false,
        }
    }

    /// Steward itself, doing a job.
    pub fn clock(household: &str) -> Self {
        Self {
            actor: CLOCK.into(),
            ..Self::owner(household)
        }
    }

    fn check_not_revoked(&self, loaded: &Loaded) -> Result<()> {
        match &self.credential {
            Some(credential) if !credential.holds_in(&loaded.head) => Err(Error::revoked()),
            _ => Ok(()),
        }
    }

    /// A token does not learn whether a household exists.
    fn no_such_household(&self) -> Error {
        match self.credential {
            Some(_) => Error::revoked(),
            None => {
                Error::not_found("There is no such household here. Create one with `steward init`.")
            }
        }
    }
}

pub struct Guard {
    pub store: Store,
    pub read_page: outside::PageReader,
    pub read_feed: outside::FeedReader,
    commands: &'static dyn Commands,
    turns: turns::Turns,
}

impl Guard {
    pub fn new(
        table: Arc<dyn Table>,
        keys: Keyring,
        clock: Clock,
        commands: &'static dyn Commands,
    ) -> Self {
        Self {
            store: Store::new(table, keys, clock),
            read_page: outside::recipe_page,
            read_feed: outside::calendar_feed,
            commands,
            turns: turns::Turns::default(),
        }
    }

    pub fn now(&self) -> Timestamp {
        self.store.now()
    }

    /// Reads the head and the items with these sort keys, and checks that the caller's token still holds.
    pub async fn admit(&self, caller: &Caller, also: &[String]) -> Result<Loaded> {
        self.load(caller, &BTreeSet::new(), also, OnDamage::Fail)
            .await
    }

    /// `error`, unless the caller's token has been revoked. Such a caller is told that and nothing else.
    pub async fn refusal(&self, caller: &Caller, error: Error) -> Error {
        self.admit(caller, &[]).await.err().unwrap_or(error)
    }

    async fn load(
        &self,
        caller: &Caller,
        docs: &BTreeSet<Doc>,
        also: &[String],
        on_damage: OnDamage,
    ) -> Result<Loaded> {
        let loaded = self
            .store
            .load(&caller.household, docs, also, on_damage)
            .await?;
        let loaded = loaded.ok_or_else(|| caller.no_such_household())?;
        caller.check_not_revoked(&loaded)?;
        Ok(loaded)
    }

    /// `docs` are only what to load first. `work` may read any others.
    pub async fn read<T>(
        &self,
        caller: &Caller,
        docs: &[Doc],
        work: impl Fn(&Household) -> Result<T> + Sync,
    ) -> Result<T> {
        let wanted = docs.iter().copied().chain([Doc::Profile]).collect();
        let loaded = self.load(caller, &wanted, &[], OnDamage::Fail).await?;
        let mut planning = planning::Planning::new(self, caller, loaded);
        let read = |mut home: Household| {
            crate::home::catch_up(&mut home, docs)?;
            work(&home)
        };
        planning.plan_until_loaded(&caller.asker, &read).await?
    }

    /// What a command would do at another time. Nothing can be committed from it.
    pub async fn rehearse(
        &self,
        caller: &Caller,
        command: Command,
        at: Timestamp,
    ) -> Result<Outcome> {
        let Store { table, keys, .. } = &self.store;
        let then = Self::new(
            table.clone(),
            keys.clone(),
            Clock::Frozen(at),
            self.commands,
        );
        let mut caller = caller.clone();
        caller.asker.scope = Scope::Preview;
        then.preview(&caller, &Intent::Run(command), None).await
    }
}
