//! The device port, its two back ends, and seeing one command through to what the device then says.

pub mod home_assistant;
pub mod simulated;

use std::{collections::BTreeMap, time::Duration};

use async_trait::async_trait;
use tokio::time::{Instant, sleep};

use crate::{
    home::world::{
        effect::{EffectResult, Verdict},
        shift_result::has_fallen,
        state::{Condition, Reading, State},
    },
    values::Result,
};

const POLL: Duration = Duration::from_millis(250);
/// A motor lock takes a few seconds.
const SETTLING: Duration = Duration::from_secs(6);
/// Many meters report only every so often. One that takes longer is left to `jobs/meters.rs`.
const METER_LAG: Duration = Duration::from_secs(3);

pub enum Sent {
    Accepted,
    /// With the reason, if it gave one.
    Refused(Option<String>),
    /// It certainly never arrived.
    Unreachable,
    Unanswered,
}

#[async_trait]
pub trait Port: Send + Sync {
    async fn read_all(&self) -> Result<BTreeMap<String, Reading>>;

    /// An entity that is not there reads as unavailable.
    async fn read(&self, entity: &str) -> Result<Reading>;

    /// Being accepted says nothing about what the device did.
    async fn send(&self, entity: &str, wanted: &State) -> Sent;

    async fn wait(&self, pause: Duration) {
        sleep(pause).await;
    }
}

pub async fn draw_kw(port: &dyn Port, meter: Option<&str>) -> Option<f64> {
    port.read(meter?)
        .await
        .ok()?
        .state
        .power_kw
        .map(|kw| crate::home::world::state::rounded(kw, 3))
}

/// Sends nothing, and says whether the device is as wanted.
pub async fn inspect(port: &dyn Port, entity: &str, wanted: &State) -> EffectResult {
    let reading = port.read(entity).await.unwrap_or_default();
    let verdict = if reading.condition == Condition::Ok && reading.state.meets(wanted) {
        Verdict::Delivered
    } else {
        Verdict::Unknown
    };
    EffectResult {
        verdict,
        reading,
        ..EffectResult::default()
    }
}

pub async fn drive(
    port: &dyn Port,
    entity: &str,
    wanted: &State,
    meter: Option<&str>,
) -> EffectResult {
    let before_kw = draw_kw(port, meter).await;
    let sent = port.send(entity, wanted).await;
    if matches!(sent, Sent::Unreachable) {
        return EffectResult {
            verdict: Verdict::Unavailable,
            ..EffectResult::default()
        };
    }
    let deadline = Instant::now()
        + if matches!(sent, Sent::Accepted) {
            SETTLING
        } else {
            Duration::ZERO
        };
    let mut polls = 0;
    let mut outcome = loop {
        let read = port.read(entity).await;
        let verdict = match (read.as_ref().map(|reading| reading.condition), &sent) {
            (Ok(Condition::Ok), _)
                if read
                    .as_ref()
                    .is_ok_and(|reading| reading.state.meets(wanted)) =>
            {
                Verdict::Delivered
            }
            (Ok(Condition::Jammed), _) => Verdict::Jammed,
            (Ok(Condition::Unavailable), _) => Verdict::Unavailable,
            (_, Sent::Refused(_)) => Verdict::Failed,
            _ if Instant::now() < deadline && POLL * polls < SETTLING => {
                polls += 1;
                port.wait(POLL).await;
                continue;
            }
            _ => Verdict::TimedOut,
        };
        break EffectResult {
            verdict,
            reading: read.unwrap_or_default(),
            before_kw,
            after_kw: draw_kw(port, meter).await,
            ..EffectResult::default()
        };
    };
    if outcome.verdict != Verdict::Delivered {
        if let Sent::Refused(refusal) = sent {
            outcome.refusal = refusal;
        }
    } else if let Some(before_kw) = before_kw {
        outcome.after_kw = fallen_draw_kw(port, meter, before_kw).await;
    }
    outcome
}

/// `None` if the meter still shows the old draw, which must not pass for the new one.
async fn fallen_draw_kw(port: &dyn Port, meter: Option<&str>, before_kw: f64) -> Option<f64> {
    let deadline = Instant::now() + METER_LAG;
    loop {
        let after_kw = draw_kw(port, meter).await;
        if after_kw.is_some_and(|after_kw| has_fallen(before_kw, after_kw)) {
            return after_kw;
        }
        if Instant::now() >= deadline {
            return None;
        }
        port.wait(POLL).await;
    }
}
