//! `dinner_adjust`: a delay, a correction, a new serving time, other cooks, or the end.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Cooking, State, Step, checks, minute_of, reading, start,
    status::{Standing, Status},
};
use crate::{
    home::household::{
        Household,
        kitchen::{self, COOK},
    },
    plan::Gate,
    values::{Error, Result, error::required, speech, times},
};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Adjustment {
    pub serve_at: Option<String>,
    pub step: Option<String>,
    /// This much longer, tonight
    pub delay_minutes: Option<f64>,
    /// Corrects the step, and is kept with its recipe
    pub minutes: Option<f64>,
    /// Also kept
    pub hands_on: Option<bool>,
    /// Everyone who cooks from now on
    pub cooks: Option<Vec<String>>,
    pub end: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Earlier {
    ready_at: Option<String>,
    late_minutes: i64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Moved {
    id: String,
    name: String,
    start_before: String,
    start_after: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Adjusted {
    #[serde(flatten)]
    status: Status,
    before: Earlier,
    moved: Vec<Moved>,
    /// When the cooks change: where things stand, for whoever takes over.
    handoff: Option<String>,
}

fn retime(home: &mut Household, cooking: &mut Cooking, input: &Adjustment) -> Result<()> {
    let is_running = |step: &Step| step.standing() == State::Running;
    // Food that "needs longer" is in the oven or on the hob, not on the chopping board.
    let is_heating = |step: &Step| {
        step.standing() == State::Pending && step.uses.keys().any(|resource| resource != COOK)
    };
    let is_unattended =
        |step: &Step| step.standing() == State::Pending && !step.uses.contains_key(COOK);
    let position = cooking.pick(
        required(input.step.as_deref(), "the step")?,
        &[&is_running, &is_heating, &is_unattended],
    )?;
    let Some(step) = cooking.steps.get_mut(position) else {
        return Ok(());
    };
    if let Some(minutes) = input.minutes {
        (step.minutes, step.is_guess) = (checks::duration(&step.name, minutes)?, false);
        home.did(
            ("set", "set"),
            format!(
                "{} to take {}",
                step.quoted(),
                speech::duration(step.minutes.into())
            ),
            "",
        );
    }
    if let Some(is_hands_on) = input
        .hands_on
        .filter(|wanted| *wanted != (step.needs(COOK) > 0))
    {
        step.uses.retain(|resource, _| resource != COOK);
        step.uses.extend(is_hands_on.then(|| (COOK.to_owned(), 1)));
        home.did(
            ("note", "noted"),
            format!(
                "that {} {}",
                step.quoted(),
                if is_hands_on {
                    "needs a cook"
                } else {
                    "looks after itself"
                }
            ),
            "",
        );
    }
    if input.minutes.is_some() || input.hands_on.is_some() {
        reading::keep_correction(
            home,
            step,
            input.minutes.map(|_| step.minutes),
            input.hands_on,
        )?;
    }
    if let Some(delay) = input.delay_minutes {
        let delay = checks::duration(&step.name, delay)?;
        if step.standing() == State::Done {
            return Err(Error::invalid(format!(
                "{} is already done. If it is not, undo that first.",
                step.quoted()
            )));
        }
        // "Ten more minutes" counts from now, once a step has run over.
        let overrun = step
            .due()
            .map_or(0, |due| (minute_of(&home.now) - due).max(0));
        step.minutes =
            checks::duration(&step.name, f64::from(step.minutes + delay) + overrun as f64)?;
        home.did(
            ("give", "gave"),
            format!(
                "{} another {}",
                step.quoted(),
                speech::duration(delay.into())
            ),
            "",
        );
    }
    Ok(())
}

/// Running steps stay as they are; those of a cook who leaves pass to one who is free.
fn hand_over(cooking: &mut Cooking) {
    let staying = cooking.dinner.cooks.clone();
    for step in cooking
        .steps
        .iter_mut()
        .filter(|step| step.standing() == State::Running)
    {
        step.cooks.retain(|name| staying.contains(name));
    }
    for position in 0..cooking.steps.len() {
        let hands = cooking
            .steps
            .get(position)
            .filter(|step| step.standing() == State::Running)
            .map(|step| cooking.hands_for(step, &step.cooks));
        cooking
            .steps
            .get_mut(position)
            .zip(hands)
            .into_iter()
            .for_each(|(step, hands)| step.cooks = hands);
    }
}

pub fn adjust(home: &mut Household, input: Adjustment) -> Result<Adjusted> {
    let mut cooking = Cooking::current(home)?;
    let (earlier, was_ready) = Standing::of(home, &cooking)
        .map(|standing| (standing.fields(), standing.at(standing.timeline.ready)))?;
    let before = Earlier {
        ready_at: earlier.ready_at,
        late_minutes: earlier.late_minutes,
    };
    let is_retiming =
        input.delay_minutes.is_some() || input.minutes.is_some() || input.hands_on.is_some();
    match (
        input.end == Some(true),
        is_retiming || input.serve_at.is_some() || input.cooks.is_some(),
    ) {
        (true, false) => {
            home.require(
                if cooking.is_over() {
                    Gate::Run
                } else {
                    Gate::Confirm
                },
                "ending a dinner that is under way",
            );
            home.did(("end", "ended"), "the dinner's timeline", "");
            let mut status = Status::default();
            if let Some(meal) = super::status::uncooked(home, &cooking)? {
                home.remark(format!(
                    "If {} got cooked, ask me to mark it so.",
                    meal.spoken_name()
                ));
                status.mark_cooked = Some(meal.date.to_string());
            }
            return cooking.remove(home).map(|()| Adjusted {
                status,
                before,
                moved: Vec::new(),
                handoff: None,
            });
        }
        (true, true) => {
            return Err(Error::invalid(
                "Ending the dinner leaves nothing to adjust. Ask for one or the other.",
            ));
        }
        (false, _) if input.step.is_some() && !is_retiming => {
            return required(None, "how many minutes longer it takes");
        }
        (false, false) => {
            return Err(Error::invalid(
                "Tell me what has changed: a step's time, the serving time or the cooks.",
            ));
        }
        (false, true) => {}
    }
    if is_retiming {
        retime(home, &mut cooking, &input)?;
    }
    if let Some(given) = &input.serve_at {
        cooking.dinner.serve_at = start::serving_time(home, given)?;
        home.did(
            ("move", "moved"),
            format!("dinner to {}", times::clock(&cooking.dinner.serve_at)),
            "",
        );
    }
    if let Some(names) = &input.cooks {
        cooking.dinner.cooks = kitchen::staff(&mut cooking.dinner.kitchen, names)?;
        home.did(
            ("hand the cooking to", "handed the cooking to"),
            speech::list(&cooking.dinner.cooks),
            "",
        );
    }
    cooking.check_possible()?;
    cooking.check_consistent()?;
    hand_over(&mut cooking);
    cooking.replan();
    cooking.save(home)?;
    let standing = Standing::of(home, &cooking)?;
    let status = standing.fields();
    let handoff = input.cooks.is_some().then(|| standing.say());
    let outlook = handoff.clone().unwrap_or_else(|| standing.say_outlook());
    let contrast = if status.ready_at == before.ready_at {
        String::new()
    } else {
        format!("It was to be ready {was_ready}. ")
    };
    home.remark(format!("{contrast}{outlook}"));
    let moved = status.steps.iter().filter_map(|step| {
        let old = earlier
            .steps
            .iter()
            .find(|old| old.id == step.id && old.start != step.start)?;
        Some(Moved {
            id: step.id.clone(),
            name: step.name.clone(),
            start_before: old.start.clone(),
            start_after: step.start.clone(),
        })
    });
    Ok(Adjusted {
        moved: moved.collect(),
        status,
        before,
        handoff,
    })
}
