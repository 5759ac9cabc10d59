//! When each step happens: searching for a plan when something is said, and carrying it up to the
//! present without searching.

use super::{
    Cooking, Minute, State, Step, minute_of,
    schedule::{Claim, Load, Minutes, Problem, Starts, Task},
};
use crate::home::household::kitchen::{self, COOK, Kitchen};

/// Longer than any hundred steps take, and well inside what [`Minutes`] holds.
const FAR: Minute = 10_000_000;

pub struct Timeline {
    /// Each step's start and end.
    pub spans: Vec<(Minute, Minute)>,
    pub ready: Minute,
    pub late: Minute,
}

/// The pending steps as a scheduling problem that starts at `from`.
struct Remainder {
    problem: Problem,
    positions: Vec<usize>,
    from: Minute,
}

impl Remainder {
    fn offset(&self, minute: Minute) -> Minutes {
        offset(self.from, minute)
    }

    fn planned(&self, plan: &[Minute]) -> Starts {
        self.positions
            .iter()
            .map(|position| self.offset(plan.get(*position).copied().unwrap_or(self.from)))
            .collect()
    }

    fn written_into(&self, mut plan: Vec<Minute>, starts: &[Minutes]) -> Vec<Minute> {
        for (position, start) in self.positions.iter().zip(starts) {
            plan.get_mut(*position)
                .into_iter()
                .for_each(|planned| *planned = self.from + Minute::from(*start));
        }
        plan
    }
}

fn offset(from: Minute, minute: Minute) -> Minutes {
    Minutes::try_from((minute - from).clamp(-2 * FAR, 2 * FAR)).unwrap_or(0)
}

/// Time alone finishes nothing, so an overdue step is always expected to end in the next minute.
fn expected_end(step: &Step, now: Minute) -> Option<Minute> {
    step.finished
        .as_ref()
        .map(minute_of)
        .or(step.due().map(|due| if due < now { now + 1 } else { due }))
}

impl Cooking {
    /// With `unlimited`, as if there were no shortage of the resources that it picks.
    fn remainder(&self, from: Minute, unlimited: impl Fn(&str) -> bool) -> Remainder {
        let limited: Kitchen = self
            .dinner
            .kitchen
            .clone()
            .into_iter()
            .filter(|(resource, _)| !unlimited(resource))
            .collect();
        let is_oven_free = |step: &Step| {
            step.uses
                .keys()
                .any(|resource| kitchen::is_oven(resource) && unlimited(resource))
        };
        let bit = |position: usize| 1_u128 << (position % 128);
        let claim = |position: usize, step: &Step| Claim {
            load: Load::of(limited.keys().map(|resource| step.needs(resource))),
            mark: bit(position),
            clashes: (self
                .steps
                .iter()
                .enumerate()
                .filter(|(_, other)| !is_oven_free(step) && step.clashes_with(other)))
            .map(|(other, _)| bit(other))
            .sum(),
        };
        let with = |state| {
            self.steps
                .iter()
                .enumerate()
                .filter(move |(_, step)| step.standing() == state)
        };
        let positions: Vec<usize> = with(State::Pending).map(|(position, _)| position).collect();
        let until =
            |step: &Step| expected_end(step, from).map_or(0, |end| offset(from, end).max(0));
        let task = |(position, step): (usize, &Step)| {
            // Heating the oven waits only for the oven.
            let after = || {
                step.after
                    .iter()
                    .filter(|_| !(step.is_preheating && is_oven_free(step)))
            };
            Task {
                minutes: step.minutes.cast_signed(),
                earliest: after()
                    .filter_map(|before| self.steps.get(*before))
                    .map(until)
                    .max()
                    .unwrap_or(0),
                after: after()
                    .filter_map(|before| positions.binary_search(before).ok())
                    .collect(),
                claim: claim(position, step),
                impatience: step.impatience.into(),
            }
        };
        let held = with(State::Running)
            .map(|(position, step)| (claim(position, step), until(step)))
            .collect();
        let problem = Problem::new(
            with(State::Pending).map(task).collect(),
            Load::of(limited.values().copied()),
            held,
        );
        Remainder {
            problem,
            positions,
            from,
        }
    }

    /// Searches for the best plan as of the last start or finish. Not reading the clock keeps a
    /// preview good as minutes pass.
    pub(super) fn replan(&mut self) {
        let serve = minute_of(&self.dinner.serve_at);
        let last_word = self
            .steps
            .iter()
            .flat_map(|step| step.started.iter().chain(&step.finished))
            .map(minute_of)
            .max();
        self.dinner.plan.resize(self.steps.len(), serve);
        let left = self.remainder(last_word.unwrap_or(serve - FAR), |_| false);
        let wanted = left.offset(serve);
        let shortest = left.problem.shortest(&left.planned(&self.dinner.plan));
        self.dinner.plan = left.written_into(
            std::mem::take(&mut self.dinner.plan),
            &left.problem.placed(&shortest, wanted),
        );
    }

    /// The plan as it stands at `now`. If the cooks have fallen behind it, the same order of work
    /// is pushed along.
    pub fn timeline(&self, now: Minute) -> Timeline {
        let serve = minute_of(&self.dinner.serve_at);
        let is_behind = |(step, planned): (&Step, &Minute)| match step.standing() {
            State::Pending => *planned < now,
            State::Running => step.due() < Some(now),
            State::Done => false,
        };
        let mut plan = self.dinner.plan.clone();
        let left = self.remainder(now, |_| false);
        // An undo can put back a plan that was made around other facts, so a plan is trusted only
        // if it fits these.
        if self.steps.iter().zip(&plan).any(is_behind) || !left.problem.allows(&left.planned(&plan))
        {
            let starts = left.problem.ending_at(
                &left.problem.repeat(&left.planned(&plan)),
                left.offset(serve),
            );
            plan = left.written_into(plan, &starts);
        }
        let span = |(step, planned): (&Step, Minute)| {
            (
                step.started.as_ref().map_or(planned, minute_of),
                expected_end(step, now).unwrap_or(planned + Minute::from(step.minutes)),
            )
        };
        let spans: Vec<_> = self.steps.iter().zip(plan).map(span).collect();
        let ready = spans.iter().map(|(_, end)| *end).max().unwrap_or(serve);
        Timeline {
            spans,
            ready,
            late: (ready - serve).max(0),
        }
    }

    /// The resource of which more would help most. `None` if the steps take that long one after
    /// another anyway.
    pub fn bottleneck(&self, now: Minute) -> Option<&String> {
        let finish = |unlimited: &dyn Fn(&str) -> bool| {
            let left = self.remainder(now, unlimited);
            left.problem
                .finish(&left.problem.repeat(&left.planned(&self.dinner.plan)))
        };
        // Where two are short at once, neither helps alone, and the busier is named.
        let busyness = |resource: &str, capacity: u16| {
            let open = self
                .steps
                .iter()
                .filter(|step| step.standing() != State::Done);
            open.map(|step| u64::from(step.needs(resource)) * u64::from(step.minutes))
                .sum::<u64>()
                * 100
                / u64::from(capacity.max(1))
        };
        let merit = |(resource, capacity): &(&String, &u16)| {
            (
                -finish(&|own| own == *resource),
                busyness(resource, **capacity),
            )
        };
        self.dinner
            .kitchen
            .iter()
            .max_by_key(merit)
            .map(|(resource, _)| resource)
            .filter(|_| finish(&|_| true) < finish(&|_| false))
    }

    /// Who does each step. A cook stays with a dish where they can.
    pub fn assignments(&self, timeline: &Timeline) -> Vec<Vec<String>> {
        let mut cooks: Vec<(&String, Minute, Option<&String>)> = self
            .dinner
            .cooks
            .iter()
            .map(|name| (name, Minute::MIN, None))
            .collect();
        let mut steps: Vec<_> = self
            .steps
            .iter()
            .zip(&timeline.spans)
            .map(|(step, span)| (step, *span, step.cooks.clone()))
            .collect();
        let mut in_order: Vec<_> = steps.iter_mut().collect();
        in_order.sort_by_key(|(step, span, _)| (step.standing() == State::Pending, *span));
        for (step, (start, end), taken) in in_order {
            if step.standing() == State::Pending {
                cooks.sort_by_key(|(_, free_at, dish)| {
                    (free_at > start, *dish != step.dish.as_ref(), *free_at)
                });
                *taken = cooks
                    .iter()
                    .take(step.needs(COOK).into())
                    .map(|(name, ..)| (*name).clone())
                    .collect();
            }
            for (_, free_at, dish) in cooks.iter_mut().filter(|(name, ..)| taken.contains(name)) {
                (*free_at, *dish) = ((*end).max(*free_at), step.dish.as_ref());
            }
        }
        steps.into_iter().map(|(.., taken)| taken).collect()
    }
}
