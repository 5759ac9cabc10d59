//! The flags that every command shares: where the data is, which household, and what time it is.

use std::{path::PathBuf, sync::Arc};

use clap::Args;
use jiff::Timestamp;

use crate::{
    guard::{Caller, Guard},
    net,
    store::{
        Clock, Table,
        dynamo::Dynamo,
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
    /// Which household, where there are several
    #[arg(long, global = true, value_name = "ID", env = "STEWARD_HOUSEHOLD")]
    pub household: Option<String>,
    /// Freeze the clock, for demonstrations and tests: 2027-03-09T17:00:00-08:00
    #[arg(long, global = true, value_name = "RFC3339")]
    now: Option<Timestamp>,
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
        self.table
            .clone()
            .or_else(|| net::setting("STEWARD_TABLE").filter(|_| self.data.is_none()))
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

    pub async fn dynamo(name: &str) -> Result<Dynamo> {
        let config = net::aws::config().await?;
        config.region().ok_or_else(|| {
            Error::invalid("No AWS region is set. Set AWS_REGION to the table's region.")
        })?;
        Ok(Dynamo::new(&config, name))
    }

    async fn open(&self, folder: fn(&std::path::Path) -> Result<DataFolder>) -> Result<Guard> {
        let (keys, table): (_, Arc<dyn Table>) = match self.table_name() {
            Some(name) => (
                Keyring::from_environment()?,
                Arc::new(Self::dynamo(&name).await?),
            ),
            None => {
                let folder = folder(&self.folder()?)?;
                (folder.keys()?, Arc::new(Sqlite::open(&folder.database())?))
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
            Error::not_found("There is no household yet. Create one with `steward init`.")
        })?;
        Ok((guard, Caller::owner(&id)))
    }
}
