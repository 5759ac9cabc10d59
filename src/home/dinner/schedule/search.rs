//! The search for a shortest schedule: a genetic algorithm over orders of tasks, each child
//! tightened by packing it to the right and then to the left. Its seed and its amount of work are
//! fixed, so the same problem gives the same answer.

use fastrand::Rng;

use super::{Minutes, Problem, Starts};
use crate::home::household::kitchen::RESOURCES;

const POPULATION: usize = 60;
/// Tasks placed in one search, which is what its time follows. A small problem needs far fewer.
const PLACEMENTS: usize = 160_000;

#[derive(Clone)]
struct Candidate {
    finish: Minutes,
    starts: Starts,
    order: Vec<usize>,
}

impl Problem {
    /// For each task, the longest chain that starts with it.
    fn tails(&self) -> Vec<Minutes> {
        let mut tails = vec![0; self.tasks.len()];
        for task in self.order_by(|_| 0).into_iter().rev() {
            tails[task] = self.tasks[task].minutes
                + self.followers[task]
                    .iter()
                    .map(|follower| tails[*follower])
                    .max()
                    .unwrap_or(0);
        }
        tails
    }

    /// No schedule ends before the longest chain does, or before the busiest resource has done its
    /// work.
    fn lower_bound(&self, tails: &[Minutes]) -> Minutes {
        let busy = |resource: usize| {
            let claims = self
                .tasks
                .iter()
                .map(|task| (task.claim, task.minutes))
                .chain(self.held.iter().copied());
            let work: i64 = claims
                .map(|(claim, minutes)| claim.load.get(resource) * i64::from(minutes))
                .sum();
            Minutes::try_from(
                work.unsigned_abs()
                    .div_ceil(self.capacity.get(resource).max(1).unsigned_abs()),
            )
            .unwrap_or(0)
        };
        self.tasks
            .iter()
            .zip(tails)
            .map(|(task, tail)| task.earliest + tail)
            .chain((0..RESOURCES).map(busy))
            .max()
            .unwrap_or(0)
    }

    fn tightened(&self, order: &[usize]) -> Candidate {
        let starts = self.forwards(&self.by_start(&self.ending_at(&self.forwards(order), 0)));
        Candidate {
            finish: self.finish(&starts),
            order: self.by_start(&starts),
            starts,
        }
    }

    /// Moves one task to anywhere between the nearest tasks on which it depends either way.
    pub(super) fn shift(&self, order: &mut Vec<usize>, random: &mut Rng) {
        let from = random.usize(..order.len());
        let task = order.remove(from);
        let is_tied = |other: &usize| {
            self.tasks[task].after.contains(other) || self.followers[task].contains(other)
        };
        let first = order[..from]
            .iter()
            .rposition(is_tied)
            .map_or(0, |place| place + 1);
        let last = order[from..]
            .iter()
            .position(is_tied)
            .map_or(order.len(), |place| from + place);
        order.insert(random.usize(first..=last), task);
    }

    /// `planned` is kept unless something ends sooner.
    pub fn shortest(&self, planned: &[Minutes]) -> Starts {
        let count = self.tasks.len();
        let tails = self.tails();
        let mut random = Rng::with_seed(1);
        let goal = self.lower_bound(&tails);
        let mut best = self.repeat(planned);
        let mut population = Vec::<Candidate>::new();
        let mut best_finish = self.finish(&best);
        let spread = i64::from(tails.iter().copied().max().unwrap_or(0)) + 1;
        for child in 0..(PLACEMENTS / 3 / count.max(1)).min(4 * count * count) {
            if best_finish <= goal {
                break;
            }
            let order = if child < POPULATION {
                self.order_by(|task| {
                    random.i64(0..=spread * child as i64 / POPULATION as i64)
                        - i64::from(tails[task])
                })
            } else {
                let mut parent = || &population[random.usize(..population.len())].order;
                let mut order = crossed(parent(), parent(), &mut random);
                (0..random.usize(1..=4)).for_each(|_| self.shift(&mut order, &mut random));
                order
            };
            let candidate = self.tightened(&order);
            if candidate.finish < best_finish {
                (best, best_finish) = (candidate.starts.clone(), candidate.finish);
            }
            admit(&mut population, candidate);
        }
        best
    }
}

/// The mother's order up to one cut, the father's up to a second, then the mother's again. That
/// keeps precedence.
fn crossed(mother: &[usize], father: &[usize], random: &mut Rng) -> Vec<usize> {
    let one = random.usize(..=mother.len());
    let other = random.usize(..=mother.len());
    let mut child = Vec::with_capacity(mother.len());
    let mut is_taken = vec![false; mother.len()];
    for (parent, until) in [
        (mother, one.min(other)),
        (father, one.max(other)),
        (mother, mother.len()),
    ] {
        for &task in parent {
            if child.len() < until && !std::mem::replace(&mut is_taken[task], true) {
                child.push(task);
            }
        }
    }
    child
}

/// A child competes with its near twin if it has one, and otherwise with the worst, so that one
/// family cannot take over.
fn admit(population: &mut Vec<Candidate>, child: Candidate) {
    let distance = |other: &Candidate| {
        other
            .starts
            .iter()
            .zip(&child.starts)
            .map(|(one, other)| i64::from((one - other).abs()))
            .sum::<i64>()
    };
    let near = child.starts.len() as i64 * i64::from(child.finish) / NEARNESS;
    let twin = population
        .iter()
        .map(distance)
        .enumerate()
        .min_by_key(|(_, distance)| *distance)
        .filter(|(_, distance)| *distance <= near);
    let worst = || {
        (0..population.len())
            .max_by_key(|place| population[*place].finish)
            .filter(|_| population.len() >= POPULATION)
    };
    match twin.map(|(place, _)| place).or_else(worst) {
        Some(rival) if population[rival].finish >= child.finish => population[rival] = child,
        Some(_) => {}
        None => population.push(child),
    }
}

/// Two schedules are twins if their tasks' starts differ on average by less than this part of their
/// length.
const NEARNESS: i64 = 30;
