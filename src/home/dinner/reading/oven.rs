//! One oven for several recipes: which temperature comes first, and heating it for each.

use super::figures::Temperature;
use crate::home::{dinner::Step, household::kitchen::OVEN};

/// Settings this close are the same one in another scale, such as 350°F and 180°C.
const ALIKE_C: u16 = 5;
const FROM_COLD_C_A_MINUTE: u16 = 15;
const CHANGE_C_A_MINUTE: u16 = 8;

/// A recipe's steps in the oven, in order: each one's position and setting.
pub type Bakes = Vec<(usize, Temperature)>;

/// How long a dish still takes once this step is over. A dish that goes on cooking needs the oven
/// before one that is served from it.
fn work_after(steps: &[Step], position: usize) -> u32 {
    let mut ends: Vec<Option<u32>> = Vec::new();
    for (own, step) in steps.iter().enumerate() {
        let start = step
            .after
            .iter()
            .filter_map(|before| *ends.get(*before)?)
            .max();
        ends.push(if own == position {
            Some(0)
        } else {
            start.map(|start| start + step.minutes)
        });
    }
    ends.into_iter().flatten().max().unwrap_or(0)
}

/// Adds a step that heats the oven before each run of baking at one temperature.
pub fn share(steps: &mut Vec<Step>, mut recipes: Vec<Bakes>) {
    let (mut earlier, mut heat): (Vec<usize>, Option<Temperature>) = (Vec::new(), None);
    for run in 1.. {
        let priority = |(position, setting): &&(usize, Temperature)| {
            let impatience = steps.get(*position).map_or(0, |step| step.impatience);
            (
                impatience < super::HOT,
                impatience < super::FRAGILE,
                work_after(steps, *position) / 10,
                std::cmp::Reverse(setting.celsius),
            )
        };
        let Some((_, setting)) = recipes
            .iter()
            .filter_map(|bakes| bakes.first())
            .max_by_key(priority)
            .copied()
        else {
            return;
        };
        let is_alike =
            |(_, own): &(usize, Temperature)| own.celsius.abs_diff(setting.celsius) <= ALIKE_C;
        let alike = |bakes: &mut Bakes| {
            bakes
                .drain(..bakes.iter().take_while(|bake| is_alike(bake)).count())
                .collect::<Bakes>()
        };
        let baking: Vec<usize> = recipes
            .iter_mut()
            .flat_map(alike)
            .map(|(position, _)| position)
            .collect();
        let heating = steps.len();
        let dish_of = |position: &usize| steps.get(*position).map(|step| step.dish.clone());
        // "Lower the heat and bake on" leaves the dish where it is.
        let carries_on = baking.iter().all(|position| {
            steps.get(*position).is_some_and(|step| {
                step.after
                    .iter()
                    .any(|before| earlier.contains(before) && dish_of(before) == dish_of(position))
            })
        });
        let (name, minutes) = match heat {
            None => (
                format!("Heat the oven to {setting}"),
                setting
                    .celsius
                    .saturating_sub(20)
                    .div_ceil(FROM_COLD_C_A_MINUTE),
            ),
            Some(old) => (
                format!("Turn the oven to {setting}"),
                if carries_on {
                    0
                } else {
                    old.celsius
                        .abs_diff(setting.celsius)
                        .div_ceil(CHANGE_C_A_MINUTE)
                },
            ),
        };
        for (_, step) in steps
            .iter_mut()
            .enumerate()
            .filter(|(position, _)| baking.contains(position))
        {
            step.after.push(heating);
            step.oven_c = Some(setting.celsius);
        }
        steps.push(Step {
            id: format!("oven-{run}"),
            name,
            minutes: minutes.into(),
            is_guess: true,
            after: std::mem::replace(&mut earlier, baking),
            uses: [(OVEN.to_owned(), 1)].into(),
            oven_c: Some(setting.celsius),
            is_preheating: true,
            impatience: 1,
            ..Step::default()
        });
        heat = Some(setting);
    }
}
