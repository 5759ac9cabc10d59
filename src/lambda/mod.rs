//! The Lambda functions. Each builds its clients once and then only answers. An instance serves one
//! request at a time, so each has one thread: more would only slow its start.

mod mcp;
mod planner;
mod tick;

use std::sync::Arc;

use crate::{
    guard::Guard,
    net,
    store::{Clock, Table, dynamo::Dynamo, keys::Keyring, sqlite::Sqlite},
    tools::Catalogue,
    values::{Error, Result},
};

pub use mcp::serve_mcp;
pub use planner::serve_planner;
pub use tick::serve_tick;

/// The table from `STEWARD_TABLE`. Under `cargo lambda watch`, `STEWARD_DATA` can name a local data
/// folder instead.
async fn guard() -> Result<Guard> {
    let (table, keys): (Arc<dyn Table>, _) =
        match (net::setting("STEWARD_TABLE"), net::setting("STEWARD_DATA")) {
            (Some(name), _) => (
                Arc::new(Dynamo::new(&net::aws::lambda_config().await?, &name)),
                Keyring::from_environment()?,
            ),
            (None, Some(folder)) => {
                let folder = crate::store::folder::DataFolder::existing(folder.as_ref())?;
                (Arc::new(Sqlite::open(&folder.database())?), folder.keys()?)
            }
            (None, None) => {
                return Err(Error::unavailable(
                    "Steward has no table. Set STEWARD_TABLE.",
                ));
            }
        };
    Ok(Guard::new(table, keys, Clock::System, &Catalogue))
}
