//! The real guard and tools over a table that loses, refuses and tears, with clients that race and crash. One seed decides
//! every fault and every interleaving. `SIMULATION_SEEDS=17..18` replays one, and a wider range runs more.

use std::{
    collections::{BTreeMap, BTreeSet},
    pin::Pin,
    sync::{Arc, Mutex},
    task::{Context, Poll, Waker},
    time::Duration,
};

use async_trait::async_trait;
use fastrand::Rng;
use serde_json::{Value, json};

use super::home::{START, call_as, guard_over};
use crate::{
    guard::{Caller, Guard},
    jobs,
    store::{CommitError, Condition, Item, Key, Range, Table, Write},
    tools::{CREATE, command},
    values::{Error, Result},
};

const HOUSEHOLDS: [&str; 2] = ["a", "b"];
const JOBS: usize = 12;
const AT_ONCE: usize = 6;
/// One in so many.
const FAULTS: u32 = 12;
const CRASHES: u32 = 150;
/// Instances whose clocks are so far ahead that to them every preview and waiting action has lapsed.
const LATE_CLOCKS: u32 = 10;
const LATE_SECONDS: i64 = 700;
const TICK: &str = "tick";

struct Flaky {
    items: Mutex<BTreeMap<Key, Item>>,
    /// `None` while the table is to behave.
    random: Mutex<Option<Rng>>,
    /// Conditions on keys that start so are not checked, to show that the checks below can fail.
    unchecked: &'static [&'static str],
}

/// Lets any other client have a turn.
async fn turn() {
    let mut has_waited = false;
    std::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut has_waited, true) {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
    .await;
}

impl Flaky {
    fn one_in(&self, odds: u32) -> bool {
        self.random
            .lock()
            .unwrap()
            .as_mut()
            .is_some_and(|random| random.u32(..odds) == 0)
    }

    fn apply(&self, writes: &[Write]) -> Result<(), CommitError> {
        let mut items = self.items.lock().unwrap();
        let holds = |key: &Key, condition: &Condition| {
            self.unchecked
                .iter()
                .any(|start| key.sort_key.starts_with(start))
                || condition.holds(items.get(key).map(|item| item.version))
        };
        let is_allowed = |write: &Write| match write {
            Write::Put(Item { key, .. }, condition) | Write::Delete(key, condition) => {
                holds(key, condition)
            }
        };
        if !writes.iter().all(is_allowed) {
            return Err(CommitError::Conflict);
        }
        for write in writes {
            match write {
                Write::Put(item, _) => items.insert(item.key.clone(), item.clone()),
                Write::Delete(key, _) => items.remove(key),
            };
        }
        Ok(())
    }
}

#[async_trait]
impl Table for Flaky {
    async fn get(&self, partition: &str, sort_keys: &[String]) -> Result<Vec<Item>> {
        let (mut sort_keys, mut found) = (sort_keys.to_vec(), Vec::new());
        self.random
            .lock()
            .unwrap()
            .iter_mut()
            .for_each(|random| random.shuffle(&mut sort_keys));
        for sort_key in sort_keys {
            found.extend(
                self.items
                    .lock()
                    .unwrap()
                    .get(&Key::new(partition, sort_key))
                    .cloned(),
            );
            // A stall in mid-read lets whole transactions pass.
            for _ in 0..if self.one_in(4) { 12 } else { 1 } {
                turn().await;
            }
        }
        if self.one_in(2 * FAULTS) {
            Err(Error::unavailable("No answer.").because("lost"))
        } else {
            Ok(found)
        }
    }

    async fn query(&self, partition: &str, range: &Range) -> Result<Vec<Item>> {
        let is_past = |sort_key, after| {
            if range.newest_first {
                sort_key < after
            } else {
                sort_key > after
            }
        };
        let mut found: Vec<Item> = self
            .items
            .lock()
            .unwrap()
            .values()
            .filter(|item| {
                item.key.partition == partition && item.key.sort_key.starts_with(&range.prefix)
            })
            .cloned()
            .collect();
        found.retain(|item| {
            range
                .after
                .clone()
                .is_none_or(|after| is_past(item.key.sort_key.clone(), after))
        });
        if range.newest_first {
            found.reverse();
        }
        Ok(found.into_iter().take(range.limit).collect())
    }

    async fn commit(&self, writes: &[Write]) -> Result<(), CommitError> {
        let unanswered = || {
            Err(CommitError::Unknown(
                Error::unavailable("No answer.").because("lost"),
            ))
        };
        turn().await;
        if self.one_in(FAULTS) {
            return if self.one_in(2) {
                Err(CommitError::Busy)
            } else {
                unanswered()
            };
        }
        let result = self.apply(writes);
        turn().await;
        if self.one_in(FAULTS) {
            unanswered()
        } else {
            result
        }
    }

    async fn due(&self, now: i64, _: usize) -> Result<Vec<Key>> {
        let is_due = |item: &&Item| item.due_at.is_some_and(|due| due <= now);
        Ok(self
            .items
            .lock()
            .unwrap()
            .values()
            .filter(is_due)
            .map(|item| item.key.clone())
            .collect())
    }

    async fn tidy(&self, _: i64) -> Result<()> {
        Ok(())
    }

    async fn back_off(&self, _: Duration) {
        turn().await;
    }
}

/// Every call has an instance of its own, with its own idea of the time.
fn instance(table: &Arc<Flaky>, skew: i64) -> Guard {
    guard_over(table.clone(), START + jiff::SignedDuration::from_secs(skew))
}

async fn ask(
    table: Arc<Flaky>,
    skew: i64,
    household: &str,
    (tool, arguments): (&str, Value),
) -> Value {
    if tool == TICK {
        return json!({ "hasRun": jobs::tick(&instance(&table, LATE_SECONDS)).await.is_ok() });
    }
    call_as(
        &instance(&table, skew),
        &Caller::owner(household),
        tool,
        arguments,
    )
    .await
}

/// Requests that compete for one outcome, in one household.
struct Job {
    household: &'static str,
    /// The list line that it adds, or the pantry item that it removes.
    name: String,
    requests: Vec<(&'static str, Value)>,
    /// The changes that a person was shown, if any were.
    shown: Option<Value>,
    answers: Vec<Value>,
}

async fn prepare(table: &Arc<Flaky>, random: &mut Rng, number: usize) -> Job {
    let (household, name) = (
        random.choice(HOUSEHOLDS).unwrap(),
        format!("zork{}x", char::from(b'a' + number as u8)),
    );
    let first = async |tool, arguments| ask(table.clone(), 0, household, (tool, arguments)).await;
    let decisions = |pending: &Value, tools: [&'static str; 3]| {
        tools
            .map(|tool| (tool, json!({ "action_id": pending["actionId"] })))
            .into()
    };
    let (requests, shown) = match random.u8(..6) {
        0 => (
            vec![("groceries_add", json!({ "name": name, "request_id": name })); 3],
            None,
        ),
        // The same line as other jobs, so that their previews go stale.
        1 => {
            let lines = json!([name, "1 tea"]);
            let preview = first("groceries_add", json!({ "lines": lines, "dry_run": true })).await;
            (
                vec![
                    (
                        "groceries_add",
                        json!({ "lines": lines, "expected_token": preview["previewToken"] })
                    );
                    3
                ],
                Some(preview),
            )
        }
        2 => {
            let pending = first(
                "members_update",
                json!({ "edits": [{ "op": "add", "name": name, "role": "adult" }] }),
            )
            .await;
            (decisions(&pending, ["action_confirm"; 3]), None)
        }
        3 => {
            let added = first(
                "pantry_update",
                json!({ "edits": [{ "op": "set", "name": name, "quantity": 1 }] }),
            )
            .await;
            let mut pending = [Value::Null, Value::Null];
            // Two requests to undo the same thing, each with its own yes.
            for undo in &mut pending {
                *undo = first("action_undo", json!({ "action_id": added["actionId"] })).await;
            }
            let confirming = [0, 1, 0].map(|which| {
                (
                    "action_confirm",
                    json!({ "action_id": pending[which]["actionId"] }),
                )
            });
            (confirming.into(), Some(pending[0].take()))
        }
        _ => {
            first(
                "pantry_update",
                json!({ "edits": [{ "op": "set", "name": name, "quantity": 1 }] }),
            )
            .await;
            let pending = first(
                "pantry_update",
                json!({ "edits": [{ "op": "remove", "name": name }] }),
            )
            .await;
            (
                decisions(
                    &pending,
                    ["action_confirm", "action_reject", "action_confirm"],
                ),
                Some(pending),
            )
        }
    };
    Job {
        household,
        name,
        requests,
        shown: shown.map(|shown| shown["changes"].clone()),
        answers: Vec::new(),
    }
}

type Client = Pin<Box<dyn Future<Output = Value>>>;

fn race(table: &Arc<Flaky>, random: &mut Rng, jobs: &mut [Job]) {
    let each = |(number, job): (usize, &Job)| {
        job.requests
            .iter()
            .map(|request| (number, job.household, request.clone()))
            .collect::<Vec<_>>()
    };
    let mut waiting: Vec<_> = jobs.iter().enumerate().flat_map(each).collect();
    waiting.insert(
        random.usize(..AT_ONCE),
        (0, HOUSEHOLDS[0], (TICK, Value::Null)),
    );
    let mut running: Vec<(usize, Client)> = Vec::new();
    loop {
        while let Some((number, household, request)) = waiting.pop_if(|_| running.len() < AT_ONCE) {
            let skew = if random.u32(..LATE_CLOCKS) == 0 {
                LATE_SECONDS
            } else {
                random.i64(-60..60)
            };
            running.push((
                number,
                Box::pin(ask(table.clone(), skew, household, request)),
            ));
        }
        let Some(place) = random.choice(0..running.len()) else {
            return;
        };
        let (number, client) = &mut running[place];
        match client
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            Poll::Ready(answer) if answer["hasRun"].is_boolean() => {}
            Poll::Ready(answer) => jobs[*number].answers.push(answer),
            Poll::Pending if random.u32(..CRASHES) == 0 => {}
            Poll::Pending => continue,
        }
        drop(running.swap_remove(place));
    }
}

/// What is wrong with a household, judged only by what its clients were told and what it now holds.
async fn judge(table: &Arc<Flaky>, household: &'static str, jobs: &[Job]) -> Vec<String> {
    let read = async |tool, arguments| ask(table.clone(), 0, household, (tool, arguments)).await;
    let (list, pantry) = (
        read("groceries_get", json!({})).await,
        read("pantry_query", json!({ "show": "all" })).await,
    );
    let (Some(list), Some(pantry)) = (list["items"].as_array(), pantry["items"].as_array()) else {
        return vec!["unreadable".into()];
    };
    let amount = |items: &[Value], name: &str| {
        items
            .iter()
            .filter(|item| item["name"] == name)
            .filter_map(|item| item["quantity"].as_f64())
            .sum::<f64>()
    };
    let (mut log, mut endings) = (
        read("audit_get", json!({ "verify": true })).await,
        Vec::new(),
    );
    let is_intact = log["intact"] == true;
    loop {
        let ends = log["rows"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|row| row["event"] != "proposed");
        endings.extend(ends.filter_map(|row| row["actionId"].as_str().map(str::to_owned)));
        let Some(cursor) = log["nextCursor"].as_str() else {
            break;
        };
        log = read("audit_get", json!({ "cursor": cursor })).await;
    }
    let (mut teas, members) = (
        0.0,
        read("household_profile", json!({})).await["members"].take(),
    );
    let mut checks = vec![
        ("a broken chain".to_owned(), is_intact),
        ("a gate passed".into(), members == json!([])),
        (
            "decided twice".into(),
            endings.iter().collect::<BTreeSet<_>>().len() == endings.len(),
        ),
    ];
    for job in jobs {
        let (listed, stocked) = (amount(list, &job.name), amount(pantry, &job.name));
        let mut check =
            |fault: &str, is_well| checks.push((format!("{}: {fault}", job.name), is_well));
        if job.household != household {
            check("in another household", listed + stocked == 0.0);
            continue;
        }
        let told = |status: &'static str| {
            job.answers
                .iter()
                .filter(move |answer| answer["status"] == status && answer["error"].is_null())
        };
        let is_adding = job.requests[0].0 == "groceries_add";
        let has_happened = if is_adding {
            listed > 0.0
        } else {
            stocked == 0.0
        };
        let actions: BTreeSet<_> = told("executed")
            .map(|answer| answer["actionId"].as_str())
            .collect();
        check(
            "ran twice",
            listed <= 1.0
                && actions.len() <= 1
                && told("executed")
                    .filter(|answer| answer["writeApplied"] == true)
                    .count()
                    <= 1,
        );
        check("acknowledged and lost", actions.is_empty() || has_happened);
        check(
            "off the record",
            actions
                .iter()
                .flatten()
                .all(|id| endings.iter().any(|ended| ended == id)),
        );
        check(
            "rejected and run",
            told("rejected").count() == 0 || !has_happened,
        );
        check(
            "not as shown",
            told("executed").all(|answer| {
                job.shown
                    .as_ref()
                    .is_none_or(|shown| answer["changes"] == *shown)
            }),
        );
        let is_refusal = |answer: &Value| {
            answer["error"]["code"]
                .as_str()
                .is_some_and(|code| code != "outcome_unknown")
        };
        check(
            "refused and run",
            !(is_adding
                && has_happened
                && job.answers.len() == job.requests.len()
                && job.answers.iter().all(is_refusal)),
        );
        teas += if is_adding && job.shown.is_some() {
            listed
        } else {
            0.0
        };
    }
    checks.push(("half of a change".into(), amount(list, "tea") == teas));
    checks
        .into_iter()
        .filter(|(_, is_well)| !is_well)
        .map(|(fault, _)| fault)
        .collect()
}

fn finish<T>(work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        if let Poll::Ready(value) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return value;
        }
    }
}

fn faults_of(seed: u64, unchecked: &'static [&'static str]) -> Vec<String> {
    // Only for the guard's timeouts to register with. The clients are polled by hand, so that their order is the seed's.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .unwrap();
    let _inside = runtime.enter();
    let (table, mut random) = (
        Arc::new(Flaky {
            items: Mutex::default(),
            random: Mutex::default(),
            unchecked,
        }),
        Rng::with_seed(seed),
    );
    for household in HOUSEHOLDS {
        finish(
            instance(&table, 0)
                .households()
                .create(household, &command(CREATE, json!({ "timezone": "UTC" }))),
        )
        .unwrap();
    }
    let mut jobs: Vec<Job> = (0..JOBS)
        .map(|number| finish(prepare(&table, &mut random, number)))
        .collect();
    *table.random.lock().unwrap() = Some(random.fork());
    race(&table, &mut random, &mut jobs);
    *table.random.lock().unwrap() = None;
    HOUSEHOLDS
        .into_iter()
        .flat_map(|household| finish(judge(&table, household, &jobs)))
        .collect()
}

#[test]
fn what_was_shown_happens_once_under_any_faults() {
    let seeds = std::env::var("SIMULATION_SEEDS").unwrap_or("0..30".into());
    let (from, to) = seeds.split_once("..").unwrap();
    for seed in from.parse().unwrap()..to.parse().unwrap() {
        assert_eq!(faults_of(seed, &[]), [""; 0], "seed {seed}");
    }
}

/// The head's condition and the audit row's each stop a lost race alone, so they go together.
#[test]
fn without_any_one_of_the_commits_conditions_it_does_not() {
    for unchecked in [&["head", "audit#"][..], &["used#"], &["action#"]] {
        assert!(
            (0..200).any(|seed| !faults_of(seed, unchecked).is_empty()),
            "nothing went wrong without {unchecked:?}"
        );
    }
}
