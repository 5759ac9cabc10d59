//! The real guard, tools and jobs over a [`Flaky`] table, with clients and ticks that race, crash
//! and disagree on the time. One seed decides every fault and every interleaving.
//! `SIMULATION_SEEDS=17..18` replays one, and a wider range runs more.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::Read,
    pin::Pin,
    sync::{Arc, LazyLock},
    task::{Context, Poll, Waker},
};

use fastrand::Rng;
use serde_json::{Value, json};

use super::{
    flaky::{Flaky, Flaw},
    home::{START, call_as, edit, guard_over},
};
use crate::{
    guard::{Caller, Guard},
    home::household::NoFields,
    jobs,
    store::{Item, Key, head},
    tools::handles,
};

const HOUSEHOLDS: [&str; 2] = ["a", "b"];
const CONTESTS: usize = 14;
const AT_ONCE: usize = 6;

/// One turn in so many.
const CRASHES: u32 = 150;
/// Instances whose clocks are so far ahead that to them every preview and waiting action has
/// lapsed.
const LATE_CLOCKS: u32 = 10;
const LATE_SECONDS: i64 = 700;
const TICK: &str = "tick";
const TICKS: usize = 3;
/// Far more than any race that ends needs.
const MOST_TURNS: usize = 200_000;
/// When ticks run once the faults are over, each past any lease that the one before could take.
const CALM_TICKS: [i64; 3] = [1_500, 6_000, 10_000];
/// The demo's devices that start off. A contest for one takes it by its own number.
const DEVICES: [&str; 2] = ["porch light", "coffee plug"];

/// Two demo households.
static START_ITEMS: LazyLock<BTreeMap<Key, Item>> = LazyLock::new(|| {
    let table = Arc::new(Flaky::new(BTreeMap::new(), Flaw::None));
    let command = handles::CREATE_DEMO.command(NoFields {});
    for household in HOUSEHOLDS {
        finish(instance(&table, 0).households().create(household, &command)).unwrap();
    }
    table.items.lock().unwrap().clone()
});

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
        return json!({ "hasRun": jobs::tick(&instance(&table, skew + 120)).await.is_ok() });
    }
    call_as(
        &instance(&table, skew),
        &Caller::owner(household),
        tool,
        arguments,
    )
    .await
}

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    AddLine,
    AddAdult,
    RemoveStock,
    Forget,
    SwitchOn,
}

/// Requests that compete for one outcome, in one household.
struct Contest {
    household: &'static str,
    goal: Goal,
    /// Of the thing that it adds, removes, forgets or switches on.
    name: String,
    requests: Vec<(&'static str, Value)>,
    /// The changes that a person was shown, if any were.
    shown: Option<Value>,
    answers: Vec<Value>,
}

async fn prepare(table: &Arc<Flaky>, random: &mut Rng, number: usize) -> Contest {
    let household = random.choice(HOUSEHOLDS).unwrap();
    let name = match DEVICES.get(number) {
        Some(device) => (*device).to_owned(),
        None => format!("zork{}x", char::from(b'a' + number as u8)),
    };
    let first = async |tool, arguments| ask(table.clone(), 0, household, (tool, arguments)).await;
    let decisions = |pending: &Value, tools: [&'static str; 3]| {
        tools
            .map(|tool| (tool, json!({ "action_id": pending["actionId"] })))
            .into()
    };
    let sort = random.u8(..8);
    let goal = match sort {
        _ if number < DEVICES.len() => Goal::SwitchOn,
        0 | 1 => Goal::AddLine,
        2 => Goal::AddAdult,
        3..6 => Goal::RemoveStock,
        _ => Goal::Forget,
    };
    let (requests, shown) = match goal {
        Goal::SwitchOn => {
            let setting = json!({ "device": name, "state": { "on": true }, "request_id": name });
            (vec![("device_set", setting); 2], None)
        }
        Goal::Forget => {
            first(
                "memory_update",
                edit(json!({ "op": "remember", "text": name })),
            )
            .await;
            let pending = first(
                "memory_update",
                edit(json!({ "op": "forget", "text": name })),
            )
            .await;
            (decisions(&pending, ["action_confirm"; 3]), None)
        }
        Goal::AddLine if sort == 0 => (
            vec![("groceries_add", json!({ "name": name, "request_id": name })); 3],
            None,
        ),
        // The same line as other contests, so that their previews go stale.
        Goal::AddLine => {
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
        Goal::AddAdult => {
            let pending = first(
                "members_update",
                json!({ "edits": [{ "op": "add", "name": name, "role": "adult" }] }),
            )
            .await;
            (decisions(&pending, ["action_confirm"; 3]), None)
        }
        Goal::RemoveStock if sort == 3 => {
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
        Goal::RemoveStock => {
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
    Contest {
        household,
        goal,
        name,
        requests,
        shown: shown.map(|shown| shown["changes"].clone()),
        answers: Vec::new(),
    }
}

type Client = Pin<Box<dyn Future<Output = Value>>>;

/// False if it would not end.
fn race(table: &Arc<Flaky>, random: &mut Rng, contests: &mut [Contest]) -> bool {
    let each = |(number, contest): (usize, &Contest)| {
        contest
            .requests
            .iter()
            .map(|request| (number, contest.household, request.clone()))
            .collect::<Vec<_>>()
    };
    let mut waiting: Vec<_> = contests.iter().enumerate().flat_map(each).collect();
    for _ in 0..TICKS {
        let place = random.usize(..waiting.len() / 2);
        waiting.insert(place, (0, HOUSEHOLDS[0], (TICK, Value::Null)));
    }
    let mut running: Vec<(usize, Client)> = Vec::new();
    for _ in 0..MOST_TURNS {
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
            return true;
        };
        let (number, client) = &mut running[place];
        match client
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            Poll::Ready(answer) if answer["hasRun"].is_boolean() => {}
            Poll::Ready(answer) => contests[*number].answers.push(answer),
            Poll::Pending if random.u32(..CRASHES) == 0 => {}
            Poll::Pending => continue,
        }
        drop(running.swap_remove(place));
    }
    false
}

/// Whether any stored record of the household holds `word`.
fn is_stored(table: &Flaky, household: &str, word: &str) -> bool {
    let items = table.items.lock().unwrap();
    let mut own = items
        .values()
        .filter(|item| item.key.partition == head::partition(household));
    own.any(|item| {
        let mut json = String::new();
        let _ = flate2::read::ZlibDecoder::new(&item.body[2..]).read_to_string(&mut json);
        json.contains(word)
    })
}

/// What is wrong with a household, judged only by what its clients were told and what it now holds.
async fn judge(table: &Arc<Flaky>, household: &'static str, contests: &[Contest]) -> Vec<String> {
    let read = async |tool, arguments| {
        ask(table.clone(), CALM_TICKS[2], household, (tool, arguments)).await
    };
    let devices = read("devices_get", json!({})).await;
    let problems = read("household_summary", json!({})).await["problems"].to_string();

    let list = read("groceries_get", json!({})).await;
    let pantry = read("pantry_query", json!({ "show": "all" })).await;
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
    let mut log = read("audit_get", json!({ "verify": true })).await;
    let mut endings = Vec::new();
    let is_intact = log["intact"] == true;
    // Each device that the log names in a command, with the event of that row.
    let mut rows = BTreeSet::new();
    loop {
        for row in log["rows"].as_array().unwrap() {
            for device in DEVICES
                .iter()
                .filter(|device| row.to_string().contains(**device))
            {
                if row["tool"] == "device_set" {
                    rows.insert((*device, row["event"].as_str().unwrap().to_owned()));
                }
            }
        }
        let ends = log["rows"].as_array().unwrap().iter().filter(|row| {
            ["executed", "rejected", "expired"].contains(&row["event"].as_str().unwrap())
        });
        endings.extend(ends.filter_map(|row| row["actionId"].as_str().map(str::to_owned)));
        let Some(cursor) = log["nextCursor"].as_str() else {
            break;
        };
        log = read("audit_get", json!({ "cursor": cursor })).await;
    }
    let mut teas = 0.0;
    let members = read("household_profile", json!({})).await["members"].take();
    let mut checks = vec![
        ("a broken chain".to_owned(), is_intact),
        (
            "a gate passed".into(),
            !members.to_string().contains("zork"),
        ),
        (
            "decided twice".into(),
            endings.iter().collect::<BTreeSet<_>>().len() == endings.len(),
        ),
    ];
    for contest in contests {
        let listed = amount(list, &contest.name);
        let stocked = amount(pantry, &contest.name);
        let mut check =
            |fault: &str, is_well| checks.push((format!("{}: {fault}", contest.name), is_well));
        if contest.household != household {
            check("in another household", listed + stocked == 0.0);
            continue;
        }
        let told = |status: &'static str| {
            contest
                .answers
                .iter()
                .filter(move |answer| answer["status"] == status && answer["error"].is_null())
        };
        let is_adding = contest.goal == Goal::AddLine;
        let has_happened = match contest.goal {
            Goal::AddLine => listed > 0.0,
            Goal::AddAdult => false,
            Goal::RemoveStock => stocked == 0.0,
            Goal::Forget => {
                let recalled = read("memory_recall", json!({ "query": contest.name })).await;
                let is_forgotten = !recalled["memories"].to_string().contains(&contest.name);
                check(
                    "forgotten and kept",
                    is_forgotten != is_stored(table, household, &contest.name),
                );
                is_forgotten
            }
            Goal::SwitchOn => {
                let mut all = devices["devices"].as_array().unwrap().iter();
                let device = all.find(|device| device["name"] == *contest.name).unwrap();
                let is_on = device["state"]["on"] == true;
                let is_logged =
                    |event: &str| rows.contains(&(contest.name.as_str(), event.to_owned()));
                let was_agreed = is_logged("executed");
                let has_failed = problems.contains(&contest.name) || is_logged("failed");
                check("switched off the record", was_agreed || !is_on);
                check("dropped in silence", is_on || has_failed || !was_agreed);
                was_agreed
            }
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
                contest
                    .shown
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
                && contest.answers.len() == contest.requests.len()
                && contest.answers.iter().all(is_refusal)),
        );
        teas += if is_adding && contest.shown.is_some() {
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

fn faults_of(seed: u64, flaw: Flaw) -> Vec<String> {
    // Only for timeouts to register with. Clients are polled by hand, so that their order is the
    // seed's.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .unwrap();
    let _inside = runtime.enter();
    let table = Arc::new(Flaky::new(START_ITEMS.clone(), flaw));
    let mut random = Rng::with_seed(seed);
    let mut contests: Vec<Contest> = (0..CONTESTS)
        .map(|number| finish(prepare(&table, &mut random, number)))
        .collect();
    random.shuffle(&mut contests);

    table.start_faults(random.fork());
    let has_ended = race(&table, &mut random, &mut contests);
    table.end_faults();
    for seconds in CALM_TICKS {
        finish(jobs::tick(&instance(&table, seconds))).unwrap();
    }

    let mut faults = Vec::new();
    let mut answers = contests.iter().flat_map(|contest| &contest.answers);
    if !has_ended || !answers.any(|answer| answer["status"] == "executed") {
        faults.push("no progress".to_owned());
    }
    // Only tomorrow's reminders and a far-off sweep may still be due.
    let is_owed = |item: &Item| {
        item.due_at
            .is_some_and(|due_at| due_at < START.as_second() + 12 * 3_600)
    };
    for item in table
        .items
        .lock()
        .unwrap()
        .values()
        .filter(|item| is_owed(item))
    {
        faults.push(format!("{} never ends", item.key.sort_key));
    }
    for household in HOUSEHOLDS {
        faults.extend(finish(judge(&table, household, &contests)));
    }
    faults
}

#[test]
fn what_was_shown_happens_once_under_any_faults() {
    let seeds = std::env::var("SIMULATION_SEEDS").unwrap_or("0..30".into());
    let (from, to) = seeds.split_once("..").unwrap();
    for seed in from.parse().unwrap()..to.parse().unwrap() {
        assert_eq!(faults_of(seed, Flaw::None), [""; 0], "seed {seed}");
    }
}

/// The head's condition and the audit row's each stop a lost race alone, so they go together.
#[test]
fn each_flaw_in_the_table_is_noticed() {
    for (flaw, fault) in [
        (Flaw::Unchecked(&["head", "audit#"]), ""),
        (Flaw::Unchecked(&["used#"]), ""),
        (Flaw::Unchecked(&["action#"]), ""),
        (Flaw::Drops("effects#"), "dropped in silence"),
        (Flaw::Drops("erase#"), "forgotten and kept"),
        (Flaw::Stuck, "no progress"),
    ] {
        let is_noticed = |seed| {
            faults_of(seed, flaw)
                .iter()
                .any(|found| found.contains(fault))
        };
        assert!((0..200).any(is_noticed), "{flaw:?} went unnoticed");
    }
}
