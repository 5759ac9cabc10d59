//! What a load shift promised, and what the meters say that it delivered.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{
    device::SIMULATED,
    effect::{Act, Effect, EffectResult, Verdict},
    state::{State, rounded},
};

/// A meter that moves by less than this is showing noise or standby.
pub const NOISE_KW: f64 = 0.05;
/// A large load wanders by more than that.
const NOISE_SHARE: f64 = 0.03;

/// Whether a meter has noticed that its load was turned down.
pub fn has_fallen(before_kw: f64, after_kw: f64) -> bool {
    rounded(before_kw - after_kw, 3) >= NOISE_KW.max(before_kw * NOISE_SHARE)
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ShiftedLoad {
    pub circuit: String,
    pub meter: String,
    /// The device that turned it down, and how.
    pub entity: String,
    pub wanted: State,
    pub has_obeyed: bool,
    pub before_kw: Option<f64>,
    /// `None` until its meter has caught up.
    pub after_kw: Option<f64>,
}

impl ShiftedLoad {
    /// A real meter may lag, or report an average, so its first word is not its last.
    pub fn is_worth_reading_again(&self) -> bool {
        self.has_obeyed && self.before_kw.is_some() && !self.meter.starts_with(SIMULATED)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ShiftResult {
    pub promised_kw: Option<f64>,
    pub loads: Vec<ShiftedLoad>,
    /// No meter will be read again.
    pub is_final: bool,
}

impl ShiftResult {
    /// `None` if the effects shift no load. `fields` are those of the action's result.
    pub fn of(
        effects: &[Effect],
        results: &[EffectResult],
        fields: &Map<String, Value>,
    ) -> Option<Self> {
        let mut loads = Vec::new();
        for (effect, result) in effects.iter().zip(results) {
            if let Act::Set {
                device,
                wanted,
                circuit: Some((circuit, meter)),
                ..
            } = &effect.act
            {
                loads.push(ShiftedLoad {
                    circuit: circuit.clone(),
                    meter: meter.clone(),
                    entity: device.entity.clone(),
                    wanted: wanted.clone(),
                    has_obeyed: result.verdict == Verdict::Delivered,
                    before_kw: result.before_kw,
                    after_kw: result.after_kw,
                });
            }
        }
        if loads.is_empty() {
            return None;
        }
        Some(Self {
            promised_kw: fields.get("projectedReductionKw").and_then(Value::as_f64),
            is_final: !loads.iter().any(ShiftedLoad::is_worth_reading_again),
            loads,
        })
    }

    /// `None` unless every meter has been read before and after.
    pub fn delivered_kw(&self) -> Option<f64> {
        let mut fall_kw = 0.0;
        for load in &self.loads {
            fall_kw += load.before_kw? - load.after_kw?;
        }
        Some(rounded(fall_kw, 3))
    }

    pub fn sentence(&self) -> String {
        let promised = match self.promised_kw {
            Some(kw) => format!(", of {} promised", rounded(kw, 1)),
            None => String::new(),
        };
        match self.delivered_kw() {
            Some(kw) if kw < 0.0 => format!("The draw did not fall at all{promised}."),
            Some(kw) => format!("The draw fell by {} kilowatts{promised}.", rounded(kw, 1)),
            None if self.is_final => {
                "A meter gave no reading, so I can't say how far the draw fell.".into()
            }
            None => "A meter hasn't caught up yet, so I'll read it again in a minute.".into(),
        }
    }

    pub fn write_into(&self, fields: &mut Map<String, Value>) {
        let measured = |load: &ShiftedLoad| json!({ "circuit": load.circuit, "beforeKw": load.before_kw, "afterKw": load.after_kw });
        fields.insert("deliveredReductionKw".into(), self.delivered_kw().into());
        fields.insert("measured".into(), self.loads.iter().map(measured).collect());
    }
}
