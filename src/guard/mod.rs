//! The only code that commits household changes: authenticate, load, plan, gate, one transaction, reply.

pub mod actions;
pub mod audit;
mod commit;
mod connections;
mod effects;
mod erasure;
pub mod grants;
mod households;
mod observing;
mod outbox;
pub mod pins;
mod preview;
pub mod reply;
mod scratch;
pub mod slow_hash;
pub mod throttle;
mod tick;
mod undoing;
mod write;

use std::{collections::BTreeSet, sync::Arc};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    home::household::{Household, Need, Plan},
    outside,
    plan::{
        Doc, Gate,
        asker::{Asker, Scope},
        rules,
    },
    store::{
        Table,
        decoded::Decoded,
        keys::Keyring,
        load::{self, Loaded, Read},
    },
    values::{Error, Result},
};

pub use effects::FIRE_TIMERS;
pub use households::DEMO;
pub use preview::CHANGED;
pub use reply::Reply;
pub use write::{Intent, Options, PointedAt};

/// How often planning may answer that it needs more before that counts as a bug.
const PLANNING_ROUNDS: usize = 40;
const TORN_READS: usize = 12;

pub type Fields = Map<String, Value>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Command {
    pub tool: String,
    pub arguments: Fields,
}

/// How the guard plans a command without knowing the tools.
pub trait Commands: Send + Sync {
    /// What to load before the first try at planning.
    fn documents(&self, command: &Command) -> &'static [Doc];

    fn plan(&self, home: &mut Household, command: &Command) -> Result<Fields>;

    /// Refuses a command that `asker` may not see through.
    fn permits(&self, asker: &Asker, command: &Command) -> Result<()>;
}

#[derive(Clone, Copy, Debug)]
pub enum Clock {
    System,
    Frozen(Timestamp),
}

/// What a signed token claims about its own validity. The head has the last word.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Credential {
    pub epoch: String,
    /// `None` for a token that lasts minutes and is not worth revoking.
    pub grant: Option<u32>,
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
}

const REVOKED: &str =
    "This access to Steward has been revoked. Get a new token, or link the assistant again.";

/// Whether an error means that the caller's token is no longer good, which HTTP must answer with 401.
pub fn is_revocation(error: &Error) -> bool {
    error.message == REVOKED
}

pub struct Guard {
    pub table: Arc<dyn Table>,
    pub keys: Keyring,
    pub clock: Clock,
    pub read_page: outside::PageReader,
    commands: &'static dyn Commands,
    turns: commit::Turns,
    decoded: Decoded,
}

impl Guard {
    pub fn new(
        table: Arc<dyn Table>,
        keys: Keyring,
        clock: Clock,
        commands: &'static dyn Commands,
    ) -> Self {
        Self {
            table,
            keys,
            clock,
            read_page: outside::recipe_page,
            commands,
            turns: commit::Turns::default(),
            decoded: Decoded::default(),
        }
    }

    pub fn now(&self) -> Timestamp {
        match self.clock {
            Clock::System => Timestamp::now(),
            Clock::Frozen(now) => now,
        }
    }

    /// One round trip, unless it met a write halfway.
    async fn load(&self, caller: &Caller, docs: &[Doc], also: &[String]) -> Result<Loaded> {
        let docs: BTreeSet<Doc> = docs.iter().copied().collect();
        let mut torn_at = Vec::new();
        while torn_at.len() < TORN_READS {
            match load::read(
                &*self.table,
                &self.keys,
                &self.decoded,
                &caller.household,
                &docs,
                also,
            )
            .await?
            {
                Read::Whole(loaded) => {
                    let is_live = |held: &Credential| {
                        held.epoch == loaded.head.epoch
                            && held.grant.is_none_or(|id| loaded.head.grants.contains(&id))
                    };
                    return if caller.credential.as_ref().is_none_or(is_live) {
                        Ok(*loaded)
                    } else {
                        Err(Error::forbidden(REVOKED))
                    };
                }
                Read::NoHousehold if caller.credential.is_some() => {
                    return Err(Error::forbidden(REVOKED));
                }
                Read::NoHousehold => {
                    return Err(Error::not_found(
                        "There is no such household here. Create one with `steward init`.",
                    ));
                }
                Read::Torn(revision) if torn_at.ends_with(&[revision, revision]) => {
                    return Err(Error::damaged("a document does not match its checksum"));
                }
                Read::Torn(revision) => torn_at.push(revision),
            }
        }
        Err(crate::store::CommitError::Busy.into())
    }

    /// Checks that the caller's token has not been revoked, for a request that reads nothing else.
    pub async fn admit(&self, caller: &Caller) -> Result<()> {
        self.load(caller, &[], &[]).await.map(drop)
    }

    /// Runs pure work, fetching whatever it turns out to need. The outer error is the store's; the inner is the work's own.
    async fn settle<T>(
        &self,
        caller: &Caller,
        asker: &Asker,
        loaded: &mut Loaded,
        agreed: Option<&str>,
        work: &(impl Fn(Household) -> Result<T> + Sync),
    ) -> Result<Result<T>> {
        let now = self.now();
        let mut rounds = 0;
        while rounds < PLANNING_ROUNDS {
            let needs = match loaded.snapshot.run(now, asker, work) {
                Ok(result) => return Ok(result),
                Err(needs) => needs,
            };
            // A row is asked for once at most, so those cannot go on for ever.
            rounds += usize::from(needs.iter().any(|need| !matches!(need, Need::Row(_))));
            let (mut docs, mut rows, mut inquiries) = (Vec::new(), Vec::new(), Vec::new());
            for need in needs {
                match need {
                    Need::Doc(doc) => docs.push(doc),
                    Need::Row(row) => rows.push(row),
                    Need::Undoable(id) => {
                        let undoable = self.undoable(loaded, id.as_deref()).await?;
                        loaded.snapshot.undoables.insert(id, undoable);
                    }
                    Need::Readings { with_simulated } => {
                        loaded.snapshot.readings =
                            Some(self.readings(loaded, with_simulated).await?)
                    }
                    Need::Answer(inquiry) => inquiries.push(inquiry),
                    Need::Shop => {
                        loaded.snapshot.shop =
                            Some(self.shop(loaded).await?.map(|connection| connection.shop()))
                    }
                    Need::Page(url) => self.add_page(loaded, url, agreed).await?,
                }
            }
            if !inquiries.is_empty() {
                self.add_findings(loaded, inquiries, agreed).await?;
            }
            if !docs.is_empty() {
                // Documents must all be of one revision, so those already loaded are read again.
                docs.extend(loaded.snapshot.docs.keys());
                let fresh = self.load(caller, &docs, &[]).await?;
                loaded.replace_documents(fresh);
            }
            if !rows.is_empty() {
                loaded.add_rows(&*self.table, &rows).await?;
            }
        }
        Err(Error::internal("planning never stopped asking for more"))
    }

    pub async fn read<T>(
        &self,
        caller: &Caller,
        docs: &[Doc],
        work: impl Fn(&Household) -> Result<T> + Sync,
    ) -> Result<T> {
        let mut loaded = self
            .load(caller, &[docs, &[Doc::Profile]].concat(), &[])
            .await?;
        self.settle(caller, &caller.asker, &mut loaded, None, &|home| {
            work(&home)
        })
        .await?
    }

    /// What a command would do at another time. Nothing can be committed from it.
    pub async fn rehearse(&self, caller: &Caller, command: Command, at: Timestamp) -> Reply {
        let then = Self::new(
            self.table.clone(),
            self.keys.clone(),
            Clock::Frozen(at),
            self.commands,
        );
        let caller = Caller {
            asker: Asker {
                scope: Scope::Preview,
                ..caller.asker.clone()
            },
            ..caller.clone()
        };
        then.write(
            &caller,
            &Intent::Run(command),
            Options {
                dry_run: true,
                ..Options::default()
            },
            Gate::Run,
        )
        .await
    }

    async fn plan(
        &self,
        caller: &Caller,
        asker: &Asker,
        loaded: &mut Loaded,
        command: &Command,
        agreed: Option<&str>,
    ) -> Result<Result<Plan>> {
        let work = |mut home: Household| {
            let mut fields = self.commands.plan(&mut home, command)?;
            rules::apply(&mut home)?;
            fields.extend(home.settings.demo.then(|| ("demo".into(), true.into())));
            home.into_plan(fields)
        };
        let plan = self.settle(caller, asker, loaded, agreed, &work).await?;
        if let Ok(plan) = &plan {
            self.pin(loaded, plan).await?;
            loaded.find_parts_to_sweep(&*self.table, plan).await?;
        }
        Ok(plan)
    }
}
