//! The flags that every command shares: where the data is, which household, and what time it is.

use std::{path::PathBuf, sync::Arc};

use clap::Args;
use jiff::Timestamp;

use super::aws;
use crate::{
    guard::{Caller, Guard},
    net,
    store::{
        Clock, Table,
        folder::DataFolder,
        keys::{self, Keyring},
        sqlite::Sqlite,
    },
    tools::Catalogue,
    values::{Error, Result},
};

#[derive(Args, Clone)]
#[command(next_help_heading = "For every command")]
pub struct Place {
    /// The folder for the SQLite file and the root secret [env: STEWARD_DATA] [default: your data folder]
    #[arg(long, global = true, value_name = "DIR", conflicts_with = "table")]
    pub data: Option<PathBuf>,
    /// A DynamoDB table to use instead; needs STEWARD_SECRET [env: STEWARD_TABLE]
    #[arg(long, global = true, value_name = "NAME")]
    table: Option<String>,
    /// The stack that `sam deploy` made, by name or ARN. It gives the table, the secret and the address [env: STEWARD_STACK]
    #[arg(long, global = true, value_name = "NAME", conflicts_with_all = ["data", "table"])]
    stack: Option<String>,
    /// The AWS region [default: that of the stack in samconfig.toml, else AWS_REGION or your profile's]
    #[arg(long, global = true, value_name = "REGION")]
    pub region: Option<String>,
    /// Which household, where there are several
    #[arg(long, global = true, value_name = "ID", env = "STEWARD_HOUSEHOLD")]
    pub household: Option<String>,
    /// Freeze the clock, for demonstrations and tests: 2027-03-09T17:00:00-08:00
    #[arg(long, global = true, value_name = "RFC3339")]
    now: Option<Timestamp>,
    #[arg(skip)]
    pub deployed: Option<Deployed>,
    /// Clients are waiting for its answers, so a table that hangs is soon given up on.
    #[arg(skip)]
    pub is_serving: bool,
}

/// What `--stack` has found.
#[derive(Clone)]
pub struct Deployed {
    pub name: String,
    pub table: String,
    /// With no path.
    pub origin: String,
    pub keys: Keyring,
    pub is_table_protected: bool,
}

impl Place {
    /// An empty store under a random secret, which is gone when the guard is.
    pub fn guard_in_memory(&self) -> Result<Guard> {
        let table = Arc::new(Sqlite::open(":memory:".as_ref())?);
        let keys = Keyring::new(&keys::encode(keys::random::<32>()?), None)?;
        Ok(Guard::new(table, keys, self.clock(), &Catalogue))
    }

    /// A flag beats the environment, whichever kind of store each names.
    pub fn table_name(&self) -> Option<String> {
        let of_stack = self.deployed.as_ref().map(|stack| stack.table.clone());
        let of_environment = || net::setting("STEWARD_TABLE").filter(|_| self.data.is_none());
        of_stack.or(self.table.clone()).or_else(of_environment)
    }

    pub fn stack_name(&self) -> Option<String> {
        let of_environment = || {
            net::setting("STEWARD_STACK").filter(|_| self.data.is_none() && self.table.is_none())
        };
        self.stack.clone().or_else(of_environment)
    }

    /// Lambda serves a table at AWS itself, and cannot reach a home network.
    pub fn is_served_from_afar(&self) -> bool {
        match &self.deployed {
            Some(stack) => !stack.origin.parse().is_ok_and(|url| net::is_loopback(&url)),
            None => {
                self.table_name().is_some() && net::setting("AWS_ENDPOINT_URL_DYNAMODB").is_none()
            }
        }
    }

    pub fn folder(&self) -> Result<PathBuf> {
        let usual = || Some(dirs::data_dir()?.join("steward"));
        (self
            .data
            .clone()
            .or_else(|| net::setting("STEWARD_DATA").map(PathBuf::from))
            .or_else(usual))
        .ok_or_else(|| {
            Error::invalid("I can't tell where your data folder is. Give one with --data.")
        })
    }

    pub fn clock(&self) -> Clock {
        self.now.map_or(Clock::System, Clock::Frozen)
    }

    async fn open(&self, folder: fn(&std::path::Path) -> Result<DataFolder>) -> Result<Guard> {
        let (keys, table): (_, Arc<dyn Table>) = match self.table_name() {
            Some(name) => (
                self.deployed
                    .as_ref()
                    .map_or_else(Keyring::from_environment, |stack| Ok(stack.keys.clone()))?,
                aws::table(self, &name).await?,
            ),
            None => {
                let folder = folder(&self.folder()?)?;
                let open = if self.is_serving {
                    Sqlite::open
                } else {
                    Sqlite::open_if_only_to_read
                };
                (folder.keys()?, Arc::new(open(&folder.database())?))
            }
        };
        Ok(Guard::new(table, keys, self.clock(), &Catalogue))
    }

    pub async fn guard(&self) -> Result<Guard> {
        self.open(DataFolder::existing).await
    }

    /// Makes the data folder if there is none.
    pub async fn new_guard(&self) -> Result<Guard> {
        self.open(DataFolder::create).await
    }

    pub async fn owner(&self) -> Result<(Guard, Caller)> {
        let guard = self.guard().await?;
        let id = if self.household.is_some() {
            self.household.clone()
        } else {
            guard.households().sole().await?
        };
        let id = id.ok_or_else(|| {
            let command = if self.deployed.is_some() {
                "setup"
            } else {
                "init"
            };
            Error::not_found(format!(
                "There is no household yet. Create one with `steward {command}`."
            ))
        })?;
        Ok((guard, Caller::owner(&id)))
    }
}
