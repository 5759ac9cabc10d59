//! The tick: running every job that is due, several at once and households in turn.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    time::Duration,
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::time::Instant;

use super::lease::{self, Start, Tally};
use crate::{
    guard::Guard,
    logs,
    store::{
        Key, head,
        records::{self, RecordKind},
    },
    values::{ErrorKind, Result},
};

/// More than there is time for. What is left waits for the next tick.
const DUE_AT_ONCE: usize = 20_000;
/// No job is started after this. With the longest run, it fits in the function's timeout.
const STARTING_TIME: Duration = Duration::from_secs(30);
const RUNNING_AT_ONCE: usize = 64;
/// So one household's hanging address leaves room for the others.
const RUNNING_FOR_A_HOUSEHOLD: usize = 8;
/// Jobs make others that are due at once, and long work goes on in slices, so a tick looks again.
const ROUNDS: usize = 4;
/// What moves a device goes first, and upkeep last.
const BY_URGENCY: [RecordKind; 5] = [
    records::EFFECTS_JOB,
    records::TIMERS_JOB,
    records::REMINDERS_JOB,
    records::LAPSE_JOB,
    records::NOTICE_JOB,
];

struct Task {
    household: String,
    sort_key: String,
    start: Start,
}

impl Task {
    fn rank(&self) -> usize {
        let is_its_kind = |kind: &RecordKind| kind.id_in(&self.sort_key).is_some();
        BY_URGENCY
            .iter()
            .position(is_its_kind)
            .unwrap_or(BY_URGENCY.len())
    }
}

#[derive(Default)]
struct Line {
    /// By rank, and within that in the order that they came.
    waiting: BTreeMap<usize, VecDeque<Task>>,
    running: usize,
}

#[derive(Default)]
struct Queue {
    lines: HashMap<String, Line>,
    /// The households that have work waiting, in the order of their turns.
    turns: VecDeque<String>,
}

impl Queue {
    fn push(&mut self, task: Task) {
        let line = self.lines.entry(task.household.clone()).or_default();
        if line.waiting.is_empty() {
            self.turns.push_back(task.household.clone());
        }
        line.waiting.entry(task.rank()).or_default().push_back(task);
    }

    /// For a task that another has just made. Its household goes next, so that a reminder which has
    /// rung is delivered before thousands more are rung.
    fn push_follow_up(&mut self, task: Task) {
        let line = self.lines.entry(task.household.clone()).or_default();
        if line.waiting.is_empty() {
            self.turns.push_front(task.household.clone());
        }
        line.waiting.entry(task.rank()).or_default().push_back(task);
    }

    /// The most urgent task of the next household that has room for one.
    fn start_next(&mut self) -> Option<Task> {
        let has_room = |household: &String| {
            self.lines
                .get(household)
                .is_some_and(|line| line.running < RUNNING_FOR_A_HOUSEHOLD)
        };
        let household = self.turns.remove(self.turns.iter().position(has_room)?)?;
        let line = self.lines.get_mut(&household)?;
        let mut most_urgent = line.waiting.first_entry()?;
        let task = most_urgent.get_mut().pop_front();
        if most_urgent.get().is_empty() {
            most_urgent.remove();
        }
        line.running += 1;
        if !line.waiting.is_empty() {
            self.turns.push_back(household);
        }
        task
    }

    fn finish(&mut self, task: &Task) {
        if let Some(line) = self.lines.get_mut(&task.household) {
            line.running -= 1;
        }
    }
}

/// Safe to run from any number of places at once.
pub async fn tick(guard: &Guard) -> Result<Tally> {
    run_due(guard)
        .await
        .inspect_err(|error| logs::failure("tick failed", error))
}

async fn run_due(guard: &Guard) -> Result<Tally> {
    let last_start = Instant::now() + STARTING_TIME;
    let table = &guard.store.table;
    let mut tally = Tally::default();
    for _ in 0..ROUNDS {
        let due = table.due(guard.now().as_second(), DUE_AT_ONCE).await?;
        if due.is_empty() || Instant::now() > last_start {
            break;
        }
        let mut queue = Queue::default();
        for Key {
            partition,
            sort_key,
        } in due
        {
            let household = head::household_of(&partition)
                .unwrap_or_default()
                .to_owned();
            queue.push(Task {
                household,
                sort_key,
                start: Start::WhenDue,
            });
        }
        run_all(guard, queue, last_start, &mut tally).await;
    }
    table.tidy(guard.now().as_second()).await?;
    Ok(tally)
}

async fn run_all(guard: &Guard, mut queue: Queue, last_start: Instant, tally: &mut Tally) {
    let mut running = FuturesUnordered::new();
    loop {
        while running.len() < RUNNING_AT_ONCE && Instant::now() <= last_start {
            let Some(task) = queue.start_next() else {
                break;
            };
            running.push(run_one(guard, task));
        }
        let Some((task, ran)) = running.next().await else {
            return;
        };
        queue.finish(&task);
        let Some(ran) = ran else {
            tally.failed += 1;
            continue;
        };
        tally.lapsed += ran.tally.lapsed;
        tally.delivered += ran.tally.delivered;
        tally.failed += ran.tally.failed;
        tally.given_up += ran.tally.given_up;
        for sort_key in ran.made {
            queue.push_follow_up(Task {
                household: task.household.clone(),
                sort_key,
                start: Start::AtOnce,
            });
        }
    }
}

/// `None` if it failed.
async fn run_one(guard: &Guard, task: Task) -> (Task, Option<lease::Ran>) {
    let kind = RecordKind::of(&task.sort_key).map_or("unknown", |kind| kind.prefix);
    let error = match lease::run(guard, &task.household, &task.sort_key, task.start).await {
        Ok(ran) => {
            if ran.tally.given_up > 0 {
                tracing::error!(
                    request_id = logs::request_id(),
                    job = kind,
                    cause = "its tries failed until its deadline",
                    "due work was given up"
                );
            }
            return (task, Some(ran));
        }
        Err(error) => error,
    };
    tracing::warn!(request_id = logs::request_id(), job = kind, code = ?error.code, kind = ?error.kind, cause = error.cause, "due work failed");
    let key = Key::new(&head::partition(&task.household), &task.sort_key);
    if matches!(error.kind, ErrorKind::Damaged | ErrorKind::NewerFormat)
        && let Err(error) = lease::postpone_unreadable(guard, &key).await
    {
        logs::failure("due work was not postponed", &error);
    }
    (task, None)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn task(household: &str, sort_key: &str) -> Task {
        Task {
            household: household.into(),
            sort_key: sort_key.into(),
            start: Start::WhenDue,
        }
    }

    #[test]
    fn households_take_turns_and_a_busy_one_starts_its_devices_first_and_leaves_room() {
        let mut queue = Queue::default();
        for number in 0..20 {
            queue.push(task("busy", &format!("outbox#{number}")));
        }
        queue.push(task("busy", "alarm#timers"));
        queue.push(task("quiet", "erase#1"));
        let started: Vec<Task> = std::iter::from_fn(|| queue.start_next()).collect();
        let sort_keys: Vec<&str> = started.iter().map(|task| task.sort_key.as_str()).collect();
        assert_eq!(sort_keys[..3], ["alarm#timers", "erase#1", "outbox#0"]);
        assert_eq!(started.len(), RUNNING_FOR_A_HOUSEHOLD + 1);
        queue.finish(&started[0]);
        assert_eq!(queue.start_next().unwrap().sort_key, "outbox#7");
    }
}
