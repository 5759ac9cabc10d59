//! Scheduling under precedence and limited resources, in whole minutes from 0. It knows nothing of
//! food.

#![expect(
    clippy::indexing_slicing,
    reason = "tasks are numbered from 0, and every table here has one row for each"
)]

mod placing;
mod profile;
mod search;

pub use profile::Load;

use profile::Profile;

pub type Minutes = i32;
/// A start for each task.
pub type Starts = Vec<Minutes>;

/// What something takes while it lasts.
#[derive(Clone, Copy, Default)]
pub struct Claim {
    pub load: Load,
    /// A bit of its own, and the bits of those that it cannot overlap, whatever room there is.
    pub mark: u128,
    pub clashes: u128,
}

#[derive(Clone, Default)]
pub struct Task {
    pub minutes: Minutes,
    pub earliest: Minutes,
    /// With no cycle among them.
    pub after: Vec<usize>,
    /// Within the capacity.
    pub claim: Claim,
    /// The cost of each minute between its end and whatever comes next.
    pub impatience: i64,
}

pub struct Problem {
    tasks: Vec<Task>,
    followers: Vec<Vec<usize>>,
    /// Each task's place in an order that keeps precedence, for breaking ties among tasks that take
    /// no time.
    depth: Vec<usize>,
    capacity: Load,
    /// What is under way at 0, and until when.
    held: Vec<(Claim, Minutes)>,
}

impl Problem {
    pub fn new(tasks: Vec<Task>, capacity: Load, held: Vec<(Claim, Minutes)>) -> Self {
        let mut followers = vec![Vec::new(); tasks.len()];
        for (task, Task { after, .. }) in tasks.iter().enumerate() {
            after
                .iter()
                .for_each(|before| followers[*before].push(task));
        }
        let mut problem = Self {
            depth: vec![0; tasks.len()],
            tasks,
            followers,
            capacity,
            held,
        };
        for (place, task) in problem.order_by(|_| 0).into_iter().enumerate() {
            problem.depth[task] = place;
        }
        problem
    }

    /// Repeatedly takes, of the tasks that are free to go, the one with the least key.
    fn order_by(&self, mut key: impl FnMut(usize) -> i64) -> Vec<usize> {
        let keys: Vec<i64> = (0..self.tasks.len()).map(&mut key).collect();
        let mut waits: Vec<usize> = self.tasks.iter().map(|task| task.after.len()).collect();
        let (mut free, mut order): (Vec<usize>, _) = (
            (0..waits.len()).filter(|task| waits[*task] == 0).collect(),
            Vec::new(),
        );
        while let Some(place) =
            (0..free.len()).min_by_key(|place| (keys[free[*place]], free[*place]))
        {
            let task = free.swap_remove(place);
            order.push(task);
            for follower in &self.followers[task] {
                waits[*follower] -= 1;
                free.extend((waits[*follower] == 0).then_some(follower));
            }
        }
        order
    }

    fn end(&self, starts: &[Minutes], task: usize) -> Minutes {
        starts[task] + self.tasks[task].minutes
    }

    pub fn finish(&self, starts: &[Minutes]) -> Minutes {
        (0..starts.len())
            .map(|task| self.end(starts, task))
            .chain(self.held.iter().map(|(_, until)| *until))
            .max()
            .unwrap_or(0)
    }

    fn by_start(&self, starts: &[Minutes]) -> Vec<usize> {
        let mut order: Vec<usize> = (0..starts.len()).collect();
        order.sort_unstable_by_key(|task| (starts[*task], self.depth[*task]));
        order
    }

    fn last_first(&self, starts: &[Minutes]) -> Vec<usize> {
        let mut order: Vec<usize> = (0..starts.len()).collect();
        order.sort_unstable_by_key(|task| {
            std::cmp::Reverse((self.end(starts, *task), self.depth[*task]))
        });
        order
    }

    /// Each task in turn, as early as it fits.
    fn forwards(&self, order: &[usize]) -> Starts {
        let mut profile = Profile::new(self.capacity, order.len());
        let mut starts = vec![0; order.len()];
        self.held
            .iter()
            .for_each(|(claim, until)| profile.hold(claim, 0, *until));
        for &task in order {
            let Task {
                minutes,
                earliest,
                after,
                claim,
                ..
            } = &self.tasks[task];
            let ready = after.iter().fold(*earliest, |ready, before| {
                ready.max(self.end(&starts, *before))
            });
            starts[task] = profile.place(claim, ready, *minutes);
        }
        starts
    }

    /// Each task in turn, as late as it fits. Some may come out earlier than they can be, unless
    /// `order` is the `last_first` of a schedule that meets the deadline.
    fn backwards(&self, order: &[usize], deadline: Minutes) -> Starts {
        let mut mirror = Profile::new(self.capacity, order.len());
        let mut starts = vec![0; order.len()];
        self.held
            .iter()
            .for_each(|(claim, until)| mirror.hold(claim, deadline - until, *until));
        for &task in order {
            let Task { minutes, claim, .. } = &self.tasks[task];
            let latest_end = self.followers[task]
                .iter()
                .fold(deadline, |latest, follower| latest.min(starts[*follower]));
            starts[task] =
                deadline - mirror.place(claim, deadline - latest_end, *minutes) - minutes;
        }
        starts
    }

    /// Whether these starts keep every order and capacity.
    pub fn allows(&self, starts: &[Minutes]) -> bool {
        let mut profile = Profile::new(self.capacity, starts.len());
        self.held
            .iter()
            .for_each(|(claim, until)| profile.hold(claim, 0, *until));
        self.tasks.iter().zip(starts).all(|(task, start)| {
            let ready = task.after.iter().fold(task.earliest, |ready, before| {
                ready.max(self.end(starts, *before))
            });
            *start >= ready && profile.place(&task.claim, *start, task.minutes) == *start
        })
    }

    /// As early as can be, in the order of an earlier plan. It does not search.
    pub fn repeat(&self, planned: &[Minutes]) -> Starts {
        self.forwards(&self.order_by(|task| planned[task].into()))
    }

    /// The same schedule with each task as late as it can be, to end at `wanted` or as soon after
    /// as it can.
    pub fn ending_at(&self, starts: &[Minutes], wanted: Minutes) -> Starts {
        self.backwards(&self.last_first(starts), self.finish(starts).max(wanted))
    }
}
