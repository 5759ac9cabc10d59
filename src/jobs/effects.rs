//! Commanding devices and sending orders.
//!
//! The first try follows the commit at once, and whoever asked hears how it went. There is a later
//! try only if the first was cut short, or if the effect is a timer's and failed. Nobody is
//! listening then, so a later try is careful: it never opens a door for a command given minutes
//! ago, it leaves a device that someone has since set, and it tells a person of whatever it gives
//! up.

use std::time::Duration;

use futures_util::future::join_all;

use super::lease::{Leased, Next, Ran, Start};
use crate::{
    guard::{
        connections::Ports,
        effects::{OwedEffects, Tried},
    },
    home::world::{
        effect::{Act, Effect, EffectResult, Verdict},
        order::{Order, Shop},
    },
    outside::devices,
    plan::Effect as _,
    values::{Result, hash},
};

/// For all of one action's effects, which run side by side.
const LONGEST_TRY: Duration = Duration::from_secs(14);

pub async fn carry_out(leased: &Leased<'_>, owed: &OwedEffects) -> Result<Ran> {
    let Leased {
        guard, household, ..
    } = leased;
    let ports = guard.connections().ports(&leased.loaded).await;
    let tries = (0..)
        .zip(&owed.effects)
        .map(|(place, effect)| try_one(leased, &ports, owed, place, effect));
    let tried = join_all(tries).await;

    let mut ran = Ran::then(Next::Leave);
    for (place, (effect, Tried { result, will_retry })) in
        owed.effects.iter().zip(&tried).enumerate()
    {
        if owed.finished.contains_key(&place)
            || matches!(result.verdict, Verdict::Delivered | Verdict::Replaced)
        {
            continue;
        }
        if *will_retry {
            tracing::warn!(request_id = crate::logs::request_id(), job = "effects#", cause = ?result.verdict, "due work failed");
            ran.tally.failed += 1;
        } else if leased.start == Start::WhenDue || effect.retry_until.is_some() {
            super::tell_of_failure(guard, household, effect.given_up(result)).await?;
            ran.tally.given_up += 1;
        }
    }
    ran.report = guard
        .record_effects(household, &owed.action_id, &tried)
        .await?;
    Ok(ran)
}

async fn try_one(
    leased: &Leased<'_>,
    ports: &Ports,
    owed: &OwedEffects,
    place: usize,
    effect: &Effect,
) -> Tried {
    if let Some(result) = owed.finished.get(&place) {
        return Tried {
            result: result.clone(),
            will_retry: false,
        };
    }
    let now = leased.loaded.records.now;
    let is_first = leased.start == Start::AtOnce;
    let may_send_late = match effect.retry_until {
        Some(until) => now <= until.as_second(),
        None => now <= owed.send_by && !effect.may_open(),
    };
    let attempt = async {
        match &effect.act {
            Act::Order { order, shop } if is_first || may_send_late => {
                send_order(leased, &format!("{}/{place}", owed.action_id), order, shop).await
            }
            Act::Order { .. } => EffectResult::of(Verdict::Unknown),
            Act::Set {
                device,
                wanted,
                circuit,
                ..
            } => {
                let Some(port) = ports.of(&device.entity) else {
                    return EffectResult::of(Verdict::Unavailable);
                };
                if !is_first {
                    let found = devices::inspect(port, &device.entity, wanted).await;
                    if found.verdict == Verdict::Delivered || !may_send_late {
                        return found;
                    }
                    if effect.was_overtaken(&found.reading) {
                        return EffectResult {
                            verdict: Verdict::Replaced,
                            ..found
                        };
                    }
                }
                let meter = circuit.as_ref().map(|(_, meter)| meter.as_str());
                devices::drive(port, &device.entity, wanted, meter).await
            }
        }
    };
    let result = tokio::time::timeout(LONGEST_TRY, attempt)
        .await
        .unwrap_or(EffectResult::of(Verdict::TimedOut));

    let could_work_later = effect.device().is_some()
        && !matches!(
            result.verdict,
            Verdict::Delivered | Verdict::Replaced | Verdict::Jammed
        );
    let is_unattended = !is_first || effect.retry_until.is_some();
    Tried {
        will_retry: could_work_later && is_unattended && may_send_late,
        result,
    }
}

/// `name` is the same on every try, and tells this order from the household's others.
async fn send_order(leased: &Leased<'_>, name: &str, order: &Order, shop: &Shop) -> EffectResult {
    let records = &leased.loaded.records;
    match leased
        .guard
        .connections()
        .shop_connection(&leased.loaded)
        .await
    {
        // An order goes only where it was agreed to go.
        Ok(Some(connection)) if connection.shop() == *shop => {
            // Households may share a shop, and action ids are unique only within one.
            let idempotency_key =
                hash::fingerprint(format!("{}/{name}", records.partition).as_bytes());
            connection.send(order, &idempotency_key, records.now).await
        }
        _ => EffectResult::of(Verdict::Unknown),
    }
}
