//! A house that exists only in the table, for the demo.

use std::{collections::BTreeMap, time::Duration};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::{Port, Sent};
use crate::{
    home::world::state::{self, Kind, Reading, State},
    store::{
        Batch, Condition, Item, Records,
        records::SIMULATED_HOUSE,
        retry::{self, Step},
    },
    values::{Error, Result},
};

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

pub struct Simulated(pub Records);

impl Simulated {
    /// With its item's version, once anything has been changed.
    async fn house(&self) -> Result<(House, Option<u64>)> {
        if let Some(stored) = self.0.fetch(&SIMULATED_HOUSE, "").await? {
            return Ok((stored.value, Some(stored.version)));
        }
        let house =
            serde_json::from_str(include_str!("simulated.json")).map_err(Error::internal)?;
        Ok((house, None))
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
        let attempt = |_| async {
            let (mut house, version) = self.house().await?;
            let Some(device) = house.devices.get_mut(entity) else {
                return Ok(Step::Done(Sent::Refused(None)));
            };
            device.state = device.state.clone().overlaid(wanted);
            let item = Item {
                version: version.unwrap_or(0) + 1,
                ..self.0.item(&SIMULATED_HOUSE, "")
            };
            let mut batch = Batch::default();
            self.0
                .put(&mut batch, item, &house, Condition::unchanged(version))?;
            Ok(Step::Commit(batch, Sent::Accepted))
        };
        let retried = retry::until_committed(&*self.0.table, attempt).await;
        let failure = if retried.may_have_landed {
            Sent::Unanswered
        } else {
            Sent::Unreachable
        };
        retried.result.unwrap_or(failure)
    }

    async fn wait(&self, pause: Duration) {
        self.0.table.back_off(pause).await;
    }
}
