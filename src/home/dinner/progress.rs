//! `dinner_step`: a step starts or ends only when someone says so.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Cooking, State, Step, minute_of,
    status::{Standing, Status},
};
use crate::{
    home::household::{Household, kitchen::COOK},
    values::{Error, Result, speech, text, times},
};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    Start,
    Done,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Report {
    /// Its id, or words from its name
    pub step: String,
    pub op: Op,
}

impl Cooking {
    /// Free cooks for a step: whoever says that they started it first, then whoever was meant to.
    pub(super) fn hands_for(&self, step: &Step, preferred: &[String]) -> Vec<String> {
        let is_busy = |name: &String| {
            self.running()
                .any(|other| other.id != step.id && other.cooks.contains(name))
        };
        let mut free: Vec<String> = self
            .dinner
            .cooks
            .iter()
            .filter(|name| !is_busy(name))
            .cloned()
            .collect();
        free.sort_by_key(|name| {
            preferred
                .iter()
                .position(|own| text::person_key(own) == text::person_key(name))
                .unwrap_or(usize::MAX)
        });
        free.truncate(step.needs(COOK).into());
        free
    }
}

pub fn report(home: &mut Household, input: Report) -> Result<Status> {
    let mut cooking = Cooking::current(home)?;
    let now = times::whole_minute(&home.now);
    let is_up = |step: &Step| {
        step.standing() == State::Pending && cooking.inputs_owed(step).next().is_none()
    };
    let is_running = |step: &Step| step.standing() == State::Running;
    let is_pending = |step: &Step| step.standing() == State::Pending;
    // Saying the same thing twice must not finish the next step too.
    let latest = cooking
        .steps
        .iter()
        .max_by_key(|step| step.finished.clone());
    let was_just_done = |step: &Step| {
        step.finished.as_ref() == Some(&now) && latest.is_some_and(|latest| latest.id == step.id)
    };
    let position = match input.op {
        Op::Start => cooking.pick(&input.step, &[&is_up, &is_pending])?,
        Op::Done => cooking.pick(&input.step, &[&is_running, &was_just_done, &is_up])?,
    };
    let mut step = cooking.steps.get(position).cloned().unwrap_or_default();
    match (input.op, step.standing()) {
        (_, State::Done) => home.remark(format!("{} is already done.", step.quoted())),
        (Op::Start, State::Running) => {
            home.remark(format!("{} has already started.", step.quoted()))
        }
        (Op::Start, State::Pending) => {
            if let Some(obstacle) = cooking.obstacle(&step) {
                return Err(Error::invalid(format!(
                    "{} can't start yet: {obstacle}. Tell me when that is done.",
                    step.quoted()
                )));
            }
            let meant = cooking
                .assignments(&cooking.timeline(minute_of(&now)))
                .into_iter()
                .nth(position)
                .unwrap_or_default();
            step.cooks = cooking.hands_for(
                &step,
                &home
                    .asker
                    .member
                    .iter()
                    .cloned()
                    .chain(meant)
                    .collect::<Vec<_>>(),
            );
            step.started = Some(now);
            let length = speech::duration(step.minutes.into());
            home.did(
                ("start", "started"),
                format!(
                    "{}, which {}",
                    step.quoted(),
                    if step.is_guess {
                        format!("I guess takes {length}")
                    } else {
                        format!("takes {length}")
                    }
                ),
                "",
            );
        }
        // People do a quick step and say so only afterwards.
        (Op::Done, _) => {
            if let Some(before) = cooking.inputs_owed(&step).next() {
                return Err(Error::invalid(format!(
                    "{} can't be done yet: it comes after {}. Tell me when that is done.",
                    step.quoted(),
                    before.quoted()
                )));
            }
            let started = step.started.get_or_insert_with(|| now.clone()).clone();
            step.finished = Some(now.max(started));
            home.did(("mark", "marked"), step.quoted(), "as done");
        }
    }
    if let Some(stored) = cooking
        .steps
        .get_mut(position)
        .filter(|stored| stored.standing() != step.standing())
    {
        *stored = step;
        cooking.replan();
        cooking.save(home)?;
    }
    let standing = Standing::of(home, &cooking)?;
    let outlook = (standing.timeline.late > 0 || cooking.is_over()).then(|| standing.say_outlook());
    outlook
        .into_iter()
        .chain(standing.say_next())
        .for_each(|sentence| home.remark(sentence));
    Ok(standing.fields())
}
