//! Among schedules of one length, finding one in which impatient tasks wait least for what follows
//! them.

use fastrand::Rng;

use super::{Minutes, Problem, Starts};

const TRIES_A_TASK: usize = 60;

impl Problem {
    fn waiting(&self, starts: &[Minutes], deadline: Minutes) -> i64 {
        let wait = |task: usize| {
            let next = self.followers[task]
                .iter()
                .map(|follower| starts[*follower])
                .min()
                .unwrap_or(deadline);
            i64::from(next - self.end(starts, task)) * self.tasks[task].impatience
        };
        (0..starts.len()).map(wait).sum()
    }

    /// As [`Self::ending_at`], and then reordered where that neither starts it sooner nor ends it
    /// later.
    pub fn placed(&self, starts: &[Minutes], wanted: Minutes) -> Starts {
        let deadline = self.finish(starts).max(wanted);
        let mut best = self.ending_at(starts, wanted);
        let mut random = Rng::with_seed(2);
        let opening = best.iter().copied().min().unwrap_or(0);
        let mut least = self.waiting(&best, deadline);
        let mut current = self.last_first(&best);
        for _ in 0..TRIES_A_TASK * starts.len() {
            if least == 0 {
                break;
            }
            let mut order = current.clone();
            (0..random.usize(1..=3)).for_each(|_| self.shift(&mut order, &mut random));
            let tried = self.backwards(&order, deadline);
            let waiting = self.waiting(&tried, deadline);
            if waiting <= least
                && tried
                    .iter()
                    .zip(&self.tasks)
                    .all(|(start, task)| *start >= opening.max(task.earliest))
            {
                // An equal one is walked on from, and does not replace a plan that people may have
                // seen.
                if waiting < least {
                    (best, least) = (tried, waiting);
                }
                current = order;
            }
        }
        best
    }
}
