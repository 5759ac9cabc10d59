//! A house that exists only in the table, for the demo.

use std::{collections::BTreeMap, sync::Arc};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::{Port, Sent};
use crate::{
    home::world::state::{self, Kind, Reading, State},
    store::{CommitError, Condition, Item, Key, Table, Write, record},
    values::{Error, Result},
};

const TRIES: usize = 50;

#[derive(Serialize, Deserialize)]
struct Load {
    kw: f64,
    control: Option<String>,
    eco_kw: Option<f64>,
}

#[derive(Serialize, Deserialize)]
struct House {
    devices: BTreeMap<String, Reading>,
    meters: BTreeMap<String, Load>,
}

pub struct Simulated {
    pub table: Arc<dyn Table>,
    pub key: Key,
}

impl Simulated {
    pub fn key(partition: &str) -> Key {
        Key::new(partition, "simulated")
    }

    /// With its item's version, once anything has been changed.
    async fn house(&self) -> Result<(House, Option<u64>)> {
        match record::fetch(&*self.table, &self.key).await? {
            Some((house, version)) => Ok((house, Some(version))),
            None => serde_json::from_str(include_str!("simulated.json"))
                .map(|house| (house, None))
                .map_err(Error::internal),
        }
    }
}

#[async_trait]
impl Port for Simulated {
    async fn read_all(&self) -> Result<BTreeMap<String, Reading>> {
        let (
            House {
                mut devices,
                meters,
            },
            _,
        ) = self.house().await?;
        for (meter, load) in meters {
            let control = load
                .control
                .and_then(|control| devices.get(&control))
                .map(|reading| reading.state.clone())
                .unwrap_or_default();
            let kw = match control {
                _ if control.on == Some(false) || control.mode.as_deref() == Some("off") => 0.0,
                _ if control.preset.as_deref() == Some("eco") => load.eco_kw.unwrap_or(load.kw),
                _ => load.kw,
            };
            let state = State {
                power_kw: Some(kw),
                ..State::default()
            };
            devices.insert(
                meter.clone(),
                Reading {
                    name: meter,
                    kind: Kind::Power,
                    condition: state::Condition::Ok,
                    state,
                    ..Reading::default()
                },
            );
        }
        Ok(devices)
    }

    async fn read(&self, entity: &str) -> Result<Reading> {
        Ok(self.read_all().await?.remove(entity).unwrap_or_default())
    }

    async fn send(&self, entity: &str, wanted: &State) -> Sent {
        for _ in 0..TRIES {
            let Ok((mut house, version)) = self.house().await else {
                return Sent::Unreachable;
            };
            let Some(device) = house.devices.get_mut(entity) else {
                return Sent::Refused;
            };
            device.state = device.state.clone().overlaid(wanted);
            let Ok(item) = record::small(self.key.clone(), &house, None) else {
                return Sent::Refused;
            };
            let write = Write::Put(
                Item {
                    version: version.unwrap_or(0) + 1,
                    ..item
                },
                version.map_or(Condition::Absent, Condition::Version),
            );
            match self.table.commit(&[write]).await {
                Ok(()) => return Sent::Accepted,
                Err(CommitError::Conflict | CommitError::Busy) => {}
                Err(_) => return Sent::Unanswered,
            }
        }
        Sent::Unreachable
    }
}
