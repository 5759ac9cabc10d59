//! `energy_shift`: turning loads down for the peak, and back up.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Circuit, Timer,
    energy::{self, MODELLED},
    scheduling, tariff, thermostat, timers,
};
use crate::{
    home::{
        household::Household,
        world::{
            device::{Device, source_of},
            shift_result::NOISE_KW,
            state::{Condition, Kind, State, rounded},
        },
    },
    values::{Error, Result, error::required, times},
};

const ECO: &str = "eco";

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    #[default]
    Shift,
    Schedule,
    Restore,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    pub op: Option<Op>,
    /// A circuit; default all
    pub appliance: Option<String>,
    /// "tomorrow 07:00"
    pub ready_by: Option<String>,
    /// How long it runs, if not the usual
    pub minutes: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reduction {
    circuit: String,
    action: &'static str,
    before_kw: f64,
    after_kw: f64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Measured {
    circuit: String,
    before_kw: Option<f64>,
    after_kw: Option<f64>,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Shifted {
    proposed_actions: Vec<Reduction>,
    projected_reduction_kw: f64,
    /// Null until it has run and the meters have caught up. It and `measured` are read from the meters.
    delivered_reduction_kw: Option<f64>,
    measured: Vec<Measured>,
    estimated_monthly_savings: f64,
    pub savings_basis: String,
    resumes_at: Option<String>,
    /// For `schedule`: the cheapest start, and what the run costs then and if it started now.
    pub starts_at: Option<String>,
    pub estimated_cost: Option<f64>,
    pub estimated_cost_now: Option<f64>,
    pub data_source: &'static str,
    savings_data_source: &'static str,
}

/// How to turn a circuit down, how to turn it back, and what it then draws.
fn relief(
    home: &Household,
    circuit: &Circuit,
    device: &Device,
) -> Result<Option<(&'static str, State, State, f64)>> {
    let reading = home.reading(&device.entity)?;
    let switched = |on| State {
        on: Some(on),
        ..State::default()
    };
    let preset = |preset| State {
        preset: Some(preset),
        ..State::default()
    };
    Ok(match (device.kind, circuit.eco_kw, reading.state.preset) {
        _ if reading.condition != Condition::Ok => None,
        (Kind::Switch, ..) if reading.state.on == Some(true) => {
            Some(("pause", switched(false), switched(true), 0.0))
        }
        (Kind::Climate, Some(kw), Some(usual)) => match thermostat::own_name(&reading.presets, ECO)
        {
            Some(eco) if eco != usual => Some((ECO, preset(eco), preset(usual), kw)),
            _ => None,
        },
        _ => None,
    })
}

fn shift(home: &mut Household, circuits: &[Circuit], result: &mut Shifted) -> Result<()> {
    let tariff = energy::tariff(home)?;
    let (rate, _) = tariff.now_and_next(&home.now);
    let Some(cheaper) = tariff.after_peak(&home.now) else {
        result.savings_basis = "It is not peak time.".into();
        home.remark("It is not peak time, so there is nothing to gain by shifting.");
        return Ok(());
    };
    let resumes = cheaper
        .start
        .to_zoned_datetime(home.now.time_zone().clone());
    for circuit in circuits {
        let Some((control, before_kw)) = circuit.control.as_deref().zip(circuit.draw_kw(home)?)
        else {
            continue;
        };
        let Some(device) = Device::with_entity(home, control)? else {
            continue;
        };
        let worth = |(.., after_kw): &(_, _, _, f64)| before_kw - after_kw >= NOISE_KW;
        let Some((action, down, up, after_kw)) = relief(home, circuit, &device)?.filter(worth)
        else {
            continue;
        };
        home.put(
            control,
            &Timer {
                circuit: circuit.name.clone(),
                entity: control.to_owned(),
                at: resumes.clone(),
                expected: down.clone(),
                wanted: up,
                start_by: None,
            },
        )?;
        device.command(home, down, Some(circuit))?;
        result.proposed_actions.push(Reduction {
            circuit: circuit.name.clone(),
            action,
            before_kw,
            after_kw,
        });
    }
    let kw = rounded(
        result
            .proposed_actions
            .iter()
            .map(|step| step.before_kw - step.after_kw)
            .sum(),
        3,
    );
    let hours = rounded(tariff.hours_a_month(rate, home.today()), 1);
    let gap = tariff::number(rate - cheaper.rate);
    let savings = energy::money(home, kw * hours * gap);
    (
        result.projected_reduction_kw,
        result.estimated_monthly_savings,
    ) = (kw, savings.number());
    result.savings_basis = format!(
        "{kw} kW × {hours} peak hours in an average month × ({} − {}) a kWh = {savings}, if this much were moved out of every peak hour.",
        tariff::number(rate),
        tariff::number(cheaper.rate)
    );
    if result.proposed_actions.is_empty() {
        let trouble = if circuits.is_empty() {
            None
        } else {
            home.readings()?.trouble.clone()
        };
        return trouble
            .map_or(Ok(()), |trouble| Err(Error::outside(trouble)))
            .map(|()| home.remark("Nothing that is running can be turned down."));
    }
    result.resumes_at = Some(times::rfc3339(&resumes));
    let about = energy::money(
        home,
        if savings.number() >= 20.0 {
            savings.number().round()
        } else {
            savings.number()
        },
    );
    home.remark(format!(
        "The plan is for {} kilowatts less until {}, when each load resumes.",
        rounded(kw, 1),
        times::clock(&resumes)
    ));
    home.remark(format!("If that much moved out of every peak hour, I estimate that it would save about {about} a month."));
    Ok(())
}

pub fn plan(home: &mut Household, input: Request) -> Result<Shifted> {
    let circuits = input.appliance.as_deref().map_or_else(
        || home.all::<Circuit>(),
        |name| Circuit::pick(home, name).map(|circuit| vec![circuit]),
    )?;
    let mut result = Shifted {
        data_source: source_of(circuits.iter().map(|circuit| &circuit.meter)),
        savings_data_source: MODELLED,
        ..Shifted::default()
    };
    match input.op.unwrap_or(if input.ready_by.is_some() {
        Op::Schedule
    } else {
        Op::Shift
    }) {
        Op::Schedule => {
            let circuit = required(
                circuits.first().filter(|_| input.appliance.is_some()),
                "the appliance",
            )?;
            scheduling::schedule(
                home,
                circuit,
                &required(input.ready_by, "the time that it must be ready by")?,
                input.minutes,
                &mut result,
            )?;
        }
        Op::Shift => shift(home, &circuits, &mut result)?,
        Op::Restore => timers::restore(home, &circuits)?,
    }
    Ok(result)
}
