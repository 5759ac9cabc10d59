//! What a plan does beyond the household's own records, and how to tell what came of it.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    device::Device,
    order::{Order, Shop},
    shift_result::ShiftResult,
    state::{Condition, Kind, Reading, State},
};
use crate::{
    plan::{self, Change, entry},
    values::speech::{self, SpokenAction},
};

/// What is agreed to. It goes into the plan's digest, so it holds no figure that could drift.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Act {
    Set {
        device: Device,
        wanted: State,
        may_open: bool,
        /// The name and meter of a circuit whose fall in draw is to be measured.
        circuit: Option<(String, String)>,
    },
    Order {
        order: Order,
        shop: Shop,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Effect {
    pub act: Act,
    /// Its device when the plan was made.
    pub seen: Reading,
    /// For a load that a timer resumes or starts: until when a failed try is made again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_until: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Delivered,
    /// It answered, and did not do it.
    Failed,
    Jammed,
    Unavailable,
    TimedOut,
    /// Someone set the device anew before this command could be sent.
    Replaced,
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct EffectResult {
    pub verdict: Verdict,
    /// Read back afterwards.
    pub reading: Reading,
    pub before_kw: Option<f64>,
    pub after_kw: Option<f64>,
    /// Where to pay for an order.
    pub link: Option<String>,
    /// The reason that Home Assistant gave for refusing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
}

impl EffectResult {
    pub fn of(verdict: Verdict) -> Self {
        Self {
            verdict,
            ..Self::default()
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct EffectView {
    name: String,
    outcome: Verdict,
    /// Read back from the device.
    state: Option<State>,
}

impl plan::Effect for Effect {
    fn agreed(&self) -> impl Serialize {
        &self.act
    }

    fn may_open(&self) -> bool {
        matches!(self.act, Act::Set { may_open: true, .. })
    }

    fn spoken_action(&self) -> SpokenAction {
        let (device, wanted) = match &self.act {
            Act::Set { device, wanted, .. } => (device, wanted),
            Act::Order { order, shop } => return order.spoken_action(shop),
        };
        let (verb, place) = match (wanted.locked, wanted.on, wanted.brightness) {
            (Some(true), ..) => (("lock", "locked"), String::new()),
            (Some(false), ..) => (("unlock", "unlocked"), String::new()),
            (_, Some(true), percent) => (
                ("turn on", "turned on"),
                percent.map_or(String::new(), |percent| format!("at {percent}%")),
            ),
            (_, Some(false), _) => (("turn off", "turned off"), String::new()),
            _ if wanted.mode.as_deref() == Some("off") => {
                (("turn off", "turned off"), String::new())
            }
            _ if wanted.mode.is_none() && wanted.preset.is_none() => (
                ("set", "set"),
                wanted
                    .words(self.seen.in_fahrenheit)
                    .replacen("set ", "", 1),
            ),
            _ => (("put", "put"), wanted.words(self.seen.in_fahrenheit)),
        };
        SpokenAction {
            verb,
            object: device.called(),
            place,
            gist: None,
        }
    }

    /// An order has none of its own, since its entry shows it.
    fn change(&self) -> Option<Change> {
        let (device, wanted) = self.device()?;
        let text = format!(
            "Device, {}: {} → {}",
            device.called().replacen("the ", "", 1),
            self.seen.words(),
            wanted.words(self.seen.in_fahrenheit)
        );
        Some(Change {
            kind: "device".into(),
            name: device.name.clone(),
            text,
            before: Some(entry::view_of(&self.seen.state).into()),
            after: Some(entry::view_of(wanted).into()),
        })
    }
}

impl Effect {
    pub fn device(&self) -> Option<(&Device, &State)> {
        if let Act::Set { device, wanted, .. } = &self.act {
            Some((device, wanted))
        } else {
            None
        }
    }

    /// Whether an older command must no longer be sent once this one has been.
    pub fn replaces(&self, older: &Self) -> bool {
        let Some(((device, wanted), (older_device, older_wanted))) =
            self.device().zip(older.device())
        else {
            return false;
        };
        // A new temperature says nothing of a preset, but any word to a light or a lock is the
        // last.
        let is_apart =
            device.kind == Kind::Climate && older_wanted.as_far_as(wanted) == State::default();
        device.entity == older_device.entity && !is_apart
    }

    /// Whether its device, which is not as wanted, is no longer as it was when the plan was made either.
    pub fn was_overtaken(&self, now: &Reading) -> bool {
        let Some((_, wanted)) = self.device() else {
            return false;
        };
        let is_known = self.seen.condition == Condition::Ok && now.condition == Condition::Ok;
        is_known && !now.state.meets(&self.seen.state.as_far_as(wanted))
    }

    /// What a person is told when nobody heard how it went, and it will not be tried again.
    pub fn given_up(&self, result: &EffectResult) -> String {
        if self.device().is_none() {
            return format!("{}. Please check.", speech::capitalized(&self.told(result)));
        }
        let action = speech::tell(&[plan::Effect::spoken_action(self)], false);
        format!("I couldn't {action}, and have stopped trying. Please check it.")
    }

    /// Only what was read back is said.
    fn told(
        &self,
        outcome @ EffectResult {
            verdict, reading, ..
        }: &EffectResult,
    ) -> String {
        let (device, wanted) = match &self.act {
            Act::Set { device, wanted, .. } => (device, wanted),
            Act::Order { order, shop } => return order.told(shop, outcome),
        };
        let name = device.called();
        let wanted = wanted.words(self.seen.in_fahrenheit);
        match verdict {
            Verdict::Delivered => format!("{name} is {}", reading.words().replace(", ", " ")),
            Verdict::Failed => format!(
                "{name} did not obey and is {}",
                reading.words().replace(", ", " ")
            ),
            Verdict::Jammed => format!("{name} jammed"),
            Verdict::Replaced => format!("{name} was set anew before it could be {wanted}"),
            Verdict::Unavailable => format!("{name} is unavailable"),
            Verdict::TimedOut => format!("{name} timed out, and may not be {wanted}"),
            Verdict::Unknown => format!("I don't know whether {name} is {wanted}"),
        }
    }
}

/// Says what came of the effects, failures first, and writes it into the result's fields.
pub fn report(
    effects: &[Effect],
    outcomes: &[EffectResult],
    fields: &mut Map<String, Value>,
) -> String {
    let all = || effects.iter().zip(outcomes);
    let mut views = Vec::new();
    for (Effect { act, .. }, outcome) in all() {
        let device = match act {
            Act::Set { device, .. } => device,
            Act::Order { shop, .. } => {
                views.push(EffectView {
                    name: shop.name.clone(),
                    outcome: outcome.verdict,
                    state: None,
                });
                let is_sent = outcome.verdict == Verdict::Delivered;
                fields.extend([
                    ("sent".into(), is_sent.into()),
                    ("link".into(), outcome.link.clone().into()),
                ]);
                continue;
            }
        };
        views.push(EffectView {
            name: device.name.clone(),
            outcome: outcome.verdict,
            state: Some(outcome.reading.state.clone()),
        });
        if fields
            .get("device")
            .and_then(|shown| shown.get("name"))
            .is_some_and(|name| *name == *device.name)
        {
            fields.extend([
                (
                    "device".into(),
                    entry::view_of(device.shown(&outcome.reading)),
                ),
                ("state".into(), entry::view_of(&outcome.reading.state)),
            ]);
        }
    }
    fields.insert("effects".into(), entry::view_of(views));
    let told = |is_delivered| {
        all()
            .filter(|(_, outcome)| (outcome.verdict == Verdict::Delivered) == is_delivered)
            .map(|(effect, outcome)| effect.told(outcome))
            .collect::<Vec<_>>()
    };
    let failed = told(false);
    let done = told(true);
    let mut sentences = Vec::new();
    sentences.extend((!failed.is_empty()).then(|| {
        format!(
            "{}. Please check.",
            speech::capitalized(&speech::list(&failed))
        )
    }));
    if let Some(refusal) = outcomes.iter().find_map(|outcome| outcome.refusal.as_ref()) {
        sentences.push(format!("Home Assistant said “{refusal}”."));
    }
    sentences.extend(
        (!done.is_empty()).then(|| format!("{}.", speech::capitalized(&speech::phrases(&done)))),
    );
    if let Some(shift) = ShiftResult::of(effects, outcomes, fields) {
        sentences.push(shift.sentence());
        shift.write_into(fields);
    }
    sentences.join(" ")
}
