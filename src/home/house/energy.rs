//! Circuits, and `energy_get`: what the house draws now, and what that costs by its tariff.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Tariff, Timer,
    devices::ENTITY_CHARS,
    tariff::{self, Rate},
};
use crate::{
    home::{
        household::{Household, NoFields},
        world::{device::source_of, state::rounded},
    },
    plan::{Doc, Entry, Limit, Requirement, RowId, Transition, Undo, Workspace, entry},
    values::{Answer, Error, Result, money::Money, speech, text, times},
};

pub const MODELLED: &str = "modelled from the present draw and the tariff; not a bill";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Circuit {
    pub name: String,
    /// The entity that measures it.
    pub meter: String,
    /// A switch that pauses it, or a thermostat with an eco preset. Without one it stays on.
    pub control: Option<String>,
    /// What it draws in eco.
    pub eco_kw: Option<f64>,
    /// One run or charge, for scheduling.
    pub run_kw: Option<f64>,
    pub run_minutes: Option<u32>,
}

impl Entry for Circuit {
    const KIND: &str = "circuit";
    const DOC: Doc = Doc::House;
    const LIMIT: Limit = Limit::AtMost(200, "circuits");
    const UNDO: Undo = Undo::Whole;

    fn gate(_: &Transition<Self>, _: &Workspace) -> Result<Requirement> {
        Ok(Requirement::console(
            "changing which devices Steward controls",
        ))
    }

    fn validate(&self, key: &str, _: &Workspace) -> Result<()> {
        for entity in self.control.iter().chain([&self.meter]) {
            text::check_stored(entity, ENTITY_CHARS)?;
        }
        for kw in self.eco_kw.iter().chain(&self.run_kw) {
            if !(0.0..=1_000.0).contains(kw) {
                return Err(Error::invalid(format!(
                    "{kw} is not a circuit's draw in kilowatts. Check the figure."
                )));
            }
        }
        text::name(&self.name)?;
        entry::check_key(key, &text::key(&self.name))
    }

    fn rows(&self) -> Vec<&RowId> {
        Vec::new()
    }

    fn title(&self) -> String {
        self.name.clone()
    }

    fn state(&self) -> String {
        let parts = [
            Some(format!("measured by {}", self.meter)),
            Some(self.control.as_ref().map_or("stays on".into(), |control| {
                format!("controlled by {control}")
            })),
            self.eco_kw.map(|kw| format!("{kw} kW in eco")),
            self.run_kw.map(|kw| format!("runs at {kw} kW")),
            self.run_minutes.map(|minutes| format!("for {minutes} min")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    fn view(&self) -> Value {
        entry::view_of(self)
    }
}

impl Circuit {
    pub fn pick(home: &Household, name: &str) -> Result<Self> {
        super::devices::pick_appliance(
            name,
            home.all::<Self>()?,
            |circuit| &circuit.name,
            "among the circuits",
        )
    }

    /// To the watt. `None` if its meter does not answer.
    pub fn draw_kw(&self, home: &Household) -> Result<Option<f64>> {
        Ok(home
            .reading(&self.meter)?
            .state
            .power_kw
            .map(|kw| rounded(kw, 3)))
    }
}

pub fn tariff(home: &Household) -> Result<Tariff> {
    home.get(Tariff::KEY)?.ok_or_else(|| {
        Error::not_found("I don't know your electricity tariff. Tell me its rates, or import it.")
    })
}

/// To the currency's smallest coin.
pub fn money(home: &Household, amount: f64) -> Money {
    Money::nearest(amount, &home.settings.currency)
}

/// "$0.48", with every decimal place that the tariff has.
pub fn say_rate(home: &Household, rate: Rate) -> String {
    let exact = tariff::number(rate);
    let near = money(home, tariff::number(rate));
    if near.number() == exact {
        near.to_string()
    } else {
        format!("{exact} {}", near.currency)
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CircuitView {
    pub name: String,
    /// Null if its meter does not answer.
    pub power_kw: Option<f64>,
    pub hourly_cost: Option<f64>,
    /// When a paused or scheduled load starts.
    pub starts_at: Option<String>,
    data_source: &'static str,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TariffView {
    pub rate_per_kwh: f64,
    pub changes_at: Option<String>,
    pub next_rate_per_kwh: Option<f64>,
    pub is_peak: bool,
    pub left_out: Vec<String>,
    data_source: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Energy {
    pub circuits: Vec<CircuitView>,
    /// Of the circuits whose meters answer. Null if none does.
    pub total_kw: Option<f64>,
    pub hourly_cost: Option<f64>,
    currency: String,
    pub tariff: Option<TariffView>,
    /// Of the draw.
    pub data_source: &'static str,
    cost_data_source: &'static str,
}

pub fn get(home: &Household, _: NoFields) -> Result<Answer<Energy>> {
    let all = home.all::<Circuit>()?;
    let tariff = home.get::<Tariff>(Tariff::KEY)?;
    let rates = tariff.as_ref().map(|tariff| tariff.now_and_next(&home.now));
    let local = |time: jiff::Timestamp| time.to_zoned_datetime(home.now.time_zone().clone());
    let view = |circuit: &Circuit| {
        let power_kw = circuit.draw_kw(home)?;
        let timer = circuit
            .control
            .as_deref()
            .map(|control| home.get::<Timer>(control))
            .transpose()?
            .flatten();
        Ok(CircuitView {
            name: circuit.name.clone(),
            power_kw,
            hourly_cost: power_kw
                .zip(rates)
                .map(|(kw, (rate, _))| rounded(kw * tariff::number(rate), 4)),
            starts_at: timer.map(|timer| times::rfc3339(&timer.at)),
            data_source: source_of([&circuit.meter]),
        })
    };
    let mut circuits = all.iter().map(view).collect::<Result<Vec<_>>>()?;
    circuits.sort_by(|one, other| {
        other
            .power_kw
            .unwrap_or(0.0)
            .total_cmp(&one.power_kw.unwrap_or(0.0))
    });
    let total_kw = rounded(
        circuits.iter().filter_map(|circuit| circuit.power_kw).sum(),
        3,
    );
    let hourly_cost = rates.map(|_| {
        rounded(
            circuits
                .iter()
                .filter_map(|circuit| circuit.hourly_cost)
                .sum(),
            4,
        )
    });
    let data_source = source_of(all.iter().map(|circuit| &circuit.meter));
    let silent = circuits.iter().filter(|circuit| circuit.power_kw.is_none());
    let silent: Vec<&String> = silent.map(|circuit| &circuit.name).collect();
    let cost = hourly_cost.map_or(String::new(), |cost| {
        format!(", which I estimate at {} an hour", money(home, cost))
    });
    let sentences = [
        Some(match circuits.len() {
            0 => "No circuits are measured.".into(),
            count if count == silent.len() => "No meter is answering.".into(),
            _ => format!(
                "The {} circuits draw {} kilowatts{cost}.",
                if data_source.contains("simulated") {
                    "simulated"
                } else {
                    "measured"
                },
                rounded(total_kw, 1)
            ),
        }),
        (!silent.is_empty() && silent.len() < circuits.len()).then(|| {
            format!(
                "That leaves out {}, which gave no reading.",
                speech::list(&silent)
            )
        }),
        Some(match rates {
            None => "I don't know your tariff yet.".into(),
            Some((rate, None)) => format!("The rate is {} a kilowatt-hour.", say_rate(home, rate)),
            Some((rate, Some(next))) => format!(
                "The rate is {} a kilowatt-hour, and changes to {} {}.",
                say_rate(home, rate),
                say_rate(home, next.rate),
                times::spoken(&local(next.start), home.today())
            ),
        }),
    ];
    let tariff = tariff.zip(rates).map(|(tariff, (rate, next))| TariffView {
        rate_per_kwh: tariff::number(rate),
        changes_at: next.map(|next| times::rfc3339(&local(next.start))),
        next_rate_per_kwh: next.map(|next| tariff::number(next.rate)),
        is_peak: tariff.after_peak(&home.now).is_some(),
        data_source: tariff
            .name
            .map_or("entered by the household".into(), |name| {
                format!("OpenEI: {name}")
            }),
        left_out: tariff.left_out,
    });
    let is_draw_known = silent.is_empty() || silent.len() < circuits.len();
    let fields = Energy {
        circuits,
        total_kw: is_draw_known.then_some(total_kw),
        hourly_cost: hourly_cost.filter(|_| is_draw_known),
        currency: home.settings.currency.to_string(),
        tariff,
        data_source,
        cost_data_source: MODELLED,
    };
    Ok(Answer {
        spoken: sentences
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" "),
        fields,
    })
}
