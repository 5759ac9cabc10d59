//! What must hold of a dinner's steps, before it is planned and all the while that it is cooked.

use super::{Cooking, State, Step};
use crate::{
    home::household::kitchen::{COOK, RESOURCES},
    plan::Workspace,
    values::{Error, Result, limits, speech, text},
};

pub fn duration(step: &str, minutes: f64) -> Result<u32> {
    if minutes < 0.0 {
        return Err(Error::invalid(format!(
            "{} can't take {minutes} minutes. Give a time that is not negative.",
            text::quoted(step)
        )));
    } else if minutes > limits::STEP_MINUTES.into() {
        return Err(Error::limit(format!(
            "A step can take a week at most, and {} would take longer. Check its time.",
            text::quoted(step)
        )));
    }
    Ok(minutes.ceil() as u32)
}

impl Cooking {
    /// The steps of one cycle, if there is any.
    fn cycle(&self) -> Option<Vec<&Step>> {
        let mut left: std::collections::BTreeMap<usize, &Step> =
            self.steps.iter().enumerate().collect();
        while let Some(free) = left
            .iter()
            .find(|(_, step)| step.after.iter().all(|before| !left.contains_key(before)))
            .map(|(free, _)| *free)
        {
            left.remove(&free);
        }
        // Every step that is left waits for another that is left, so walking back must come round.
        let mut path = vec![*left.keys().next()?];
        loop {
            let before = *left
                .get(path.last()?)?
                .after
                .iter()
                .find(|before| left.contains_key(before))?;
            if path.contains(&before) {
                return Some(
                    path.iter()
                        .skip_while(|position| **position != before)
                        .filter_map(|position| left.get(position).copied())
                        .collect(),
                );
            }
            path.push(before);
        }
    }

    /// That it can be scheduled at all.
    pub(super) fn check_possible(&self) -> Result<()> {
        let kitchen = &self.dinner.kitchen;
        limits::at_most(self.steps.len(), limits::DINNER_STEPS, "steps in a dinner")?;
        limits::at_most(kitchen.len(), RESOURCES, "kinds of resource in a kitchen")?;
        if let Some(cycle) = self.cycle() {
            let names: Vec<String> = cycle.into_iter().map(Step::quoted).collect();
            let fault = if names.len() == 1 {
                "comes after itself"
            } else {
                "each come after another, in a cycle"
            };
            return Err(Error::invalid(format!(
                "{} {fault}, so nothing could start. Correct the order.",
                speech::list(&names)
            )));
        }
        for step in self
            .steps
            .iter()
            .filter(|step| step.standing() != State::Done)
        {
            for (resource, need) in &step.uses {
                let advice = match kitchen.get(resource) {
                    Some(capacity) if need <= capacity => continue,
                    Some(capacity) => format!(
                        "needs {need} of {resource}, and the kitchen has {capacity}. Need less, or say that there is more"
                    ),
                    None => format!(
                        "uses {}, which the kitchen does not have. Add it to the kitchen, or use {}",
                        text::quoted(resource),
                        speech::choices(&kitchen.keys().collect::<Vec<_>>())
                    ),
                };
                return Err(Error::invalid(format!("{} {advice}.", step.quoted())));
            }
        }
        Ok(())
    }

    /// Why `step` cannot be under way beside the other running steps, if it cannot.
    pub fn obstacle(&self, step: &Step) -> Option<String> {
        let named = |steps: Vec<&Step>| {
            speech::list(&steps.into_iter().map(Step::quoted).collect::<Vec<_>>())
        };
        let others = || self.running().filter(|other| other.id != step.id);
        let owed: Vec<&Step> = self.inputs_owed(step).collect();
        if !owed.is_empty() {
            return Some(format!("it comes after {}", named(owed)));
        } else if let Some(other) = others().find(|other| other.clashes_with(step)) {
            return Some(format!(
                "the oven is at another temperature for {}",
                other.quoted()
            ));
        }
        let in_use = |resource: &str| {
            others()
                .map(|other| u32::from(other.needs(resource)))
                .sum::<u32>()
        };
        let capacity =
            |resource: &str| u32::from(self.dinner.kitchen.get(resource).copied().unwrap_or(0));
        let (resource, _) = step
            .uses
            .iter()
            .find(|(resource, need)| in_use(resource) + u32::from(**need) > capacity(resource))?;
        let holders = named(others().filter(|other| other.needs(resource) > 0).collect());
        Some(if resource == COOK {
            format!("no cook is free of {holders}")
        } else {
            format!("the {resource} is taken by {holders}")
        })
    }

    /// That what has started could have.
    pub(super) fn check_consistent(&self) -> Result<()> {
        for step in &self.steps {
            let fault = match step.standing() {
                State::Pending => None,
                State::Running => self.obstacle(step),
                State::Done => self
                    .inputs_owed(step)
                    .next()
                    .map(|before| format!("it comes after {}", before.quoted())),
            };
            if let Some(fault) = fault {
                return Err(Error::invalid(format!(
                    "That can't be while {} stands as it does: {fault}. Deal with that step first.",
                    step.quoted()
                )));
            }
        }
        Ok(())
    }
}

/// What must hold of the dinner and its steps together, however they were changed.
pub fn check_stored(home: &Workspace) -> Result<()> {
    let broken = || {
        Error::invalid(
            "That would leave the dinner's steps and its plan apart. End the dinner, or undo the later changes first.",
        )
    };
    let Some(cooking) = Cooking::find(home)? else {
        return if home.count::<Step>()? == 0 {
            Ok(())
        } else {
            Err(broken())
        };
    };
    let is_whole = |step: &Step| {
        step.minutes <= limits::STEP_MINUTES
            && step
                .after
                .iter()
                .all(|before| *before < cooking.steps.len())
    };
    if cooking.steps.len() != cooking.dinner.plan.len() || !cooking.steps.iter().all(is_whole) {
        return Err(broken());
    }
    cooking.check_possible()?;
    cooking.check_consistent()
}
