//! The Lambda functions. Each builds its clients once and then only answers. An instance serves one
//! request at a time, so each has one thread: more would only slow its start.

mod mcp;
mod planner;
mod tick;

use std::{sync::Arc, time::Duration};

use crate::{
    guard::Guard,
    net,
    store::{
        Clock, Key, Table,
        dynamo::{Dynamo, Pace},
        keys::Keyring,
        sqlite::Sqlite,
    },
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
                Arc::new(Dynamo::new(
                    &net::aws::lambda_config().await?,
                    &name,
                    Pace::Prompt,
                )),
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
    if net::setting("STEWARD_WARM_UP").is_some() {
        warm_up(&*table).await;
    }
    Ok(Guard::new(table, keys, Clock::System, &Catalogue))
}

/// Lambda gives a function more CPU while it starts than afterwards. One read here moves the look-up
/// of the table's address and the TLS handshake out of the first request.
async fn warm_up(table: &dyn Table) {
    let nothing = Key::new("warm-up", "warm-up");
    // If it fails, the first request meets the same fault and reports it.
    let _ = tokio::time::timeout(Duration::from_secs(1), table.one(&nothing)).await;
}
