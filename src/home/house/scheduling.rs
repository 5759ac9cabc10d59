//! The cheapest time to run an appliance that must be ready by a given time.

use jiff::{SignedDuration, Timestamp};

use super::{
    Circuit, Timer,
    devices::DEVICE_SET,
    energy,
    shift::Shifted,
    tariff::{self, Rate, Stretch},
};
use crate::{
    home::{
        family::Policy,
        household::Household,
        world::{
            device::Device,
            state::{Kind, State, rounded},
        },
    },
    plan::Gate,
    values::{Error, Result, dates, error::required, speech, times},
};

const DAYS_AHEAD: i64 = 7;

/// The sum of the rate over each minute of a run.
fn cost(stretches: &[Stretch], start: Timestamp, length: SignedDuration) -> Rate {
    let minutes = |stretch: &Stretch| {
        stretch
            .start
            .max(start)
            .duration_until(stretch.end.min(start + length))
            .as_mins()
            .max(0)
    };
    stretches
        .iter()
        .map(|stretch| stretch.rate * minutes(stretch))
        .sum()
}

/// Cost changes its slope only where an end of the run meets a change of rate, so the best start is
/// one of those. Of equals, the first.
fn cheapest(
    stretches: &[Stretch],
    first: Timestamp,
    last: Timestamp,
    length: SignedDuration,
) -> Timestamp {
    let edges = stretches
        .iter()
        .flat_map(|stretch| [stretch.start, stretch.start - length])
        .filter(|start| (first..=last).contains(start));
    edges
        .chain([first, last])
        .min_by_key(|start| (cost(stretches, *start, length), *start))
        .unwrap_or(first)
}

pub fn schedule(
    home: &mut Household,
    circuit: &Circuit,
    ready_by: &str,
    minutes: Option<u32>,
    result: &mut Shifted,
) -> Result<()> {
    let tariff = energy::tariff(home)?;
    let now = times::whole_minute(&home.now);
    let minutes = required(
        minutes
            .or(circuit.run_minutes)
            .filter(|minutes| *minutes > 0),
        "how many minutes it runs",
    )?;
    let length = SignedDuration::from_mins(minutes.into());
    let ready = times::next(ready_by, &home.now)?;
    if dates::days_between(now.date(), ready.date()) > DAYS_AHEAD {
        return Err(Error::limit(
            "I can schedule a week ahead at most. Check the date.",
        ));
    } else if now.timestamp().duration_until(ready.timestamp()) < length {
        return Err(Error::invalid(format!(
            "The {} takes {}, so it can't be ready {}. Give a later time.",
            circuit.name,
            speech::duration(minutes.into()),
            times::spoken(&ready, now.date())
        )));
    }
    let stretches = tariff.stretches(now.date(), DAYS_AHEAD + 1, now.time_zone());
    let start = cheapest(
        &stretches,
        now.timestamp(),
        ready.timestamp() - length,
        length,
    )
    .to_zoned_datetime(now.time_zone().clone());
    let price = |start: Timestamp| {
        circuit.run_kw.map(|kw| {
            rounded(
                kw * tariff::number(cost(&stretches, start, length)) / 60.0,
                4,
            )
        })
    };
    (
        result.starts_at,
        result.estimated_cost,
        result.estimated_cost_now,
    ) = (
        Some(times::rfc3339(&start)),
        price(start.timestamp()),
        price(now.timestamp()),
    );
    result.savings_basis =
        format!("{minutes} minutes at a steady draw, priced minute by minute by the tariff.");
    let when = if start == now {
        "now".into()
    } else {
        times::spoken(&start, now.date())
    };
    let switched = |on| State {
        on: Some(on),
        ..State::default()
    };
    let control = circuit
        .control
        .as_deref()
        .map(|control| Device::with_entity(home, control))
        .transpose()?
        .flatten();
    match control.filter(|device| device.kind == Kind::Switch) {
        None => home.remark(format!(
            "The cheapest time to start the {} is {when}. I can't switch it, so that is up to you.",
            circuit.name
        )),
        Some(device) if start == now => {
            home.take::<Timer>(&device.entity)?;
            device.command(home, switched(true), None)?;
        }
        Some(device) => {
            if home.reading(&device.entity)?.state.on != Some(false) {
                device.command(home, switched(false), None)?;
            }
            Policy::enforce(home, DEVICE_SET, Gate::Run)?;
            home.did(
                ("set", "set"),
                format!("{} to start {when}", device.called()),
                "",
            );
            home.put(
                &device.entity,
                &Timer {
                    circuit: circuit.name.clone(),
                    entity: device.entity.clone(),
                    at: start.clone(),
                    expected: switched(false),
                    wanted: switched(true),
                    start_by: Some(ready.timestamp() - length),
                },
            )?;
        }
    }
    match result.estimated_cost.zip(result.estimated_cost_now) {
        Some((then, at_once)) if then < at_once => {
            let then = energy::money(home, then);
            let at_once = energy::money(home, at_once);
            home.remark(format!(
                "I estimate {then} for the run, against {at_once} if it started now."
            ));
        }
        _ if start == now => home.remark("No later start is cheaper."),
        _ => {}
    }
    Ok(())
}
