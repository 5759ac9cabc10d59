//! Random commands from the whole catalogue, by every route, with undos in any order and jumps of
//! 40 days. `PROPTEST_CASES=500` runs more of them.

use std::collections::BTreeSet;

use jiff::SignedDuration;
use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{RngAlgorithm, TestRng, TestRunner},
};
use serde_json::{Value, json};

use super::home::{Home, days, edit};
use crate::{
    guard::Outcome,
    home::KINDS,
    plan::{asker::Asker, document},
    tools::{self, tool::Handler},
    values::{Code, Result},
};

/// A tool and its arguments on each line. A word in capitals stands for any of its [`CHOICES`].
const COMMANDS: &str = include_str!("property_commands.txt");
const CHOICES: &[(&str, &[&str])] = &[
    (
        "FOOD",
        &["rice", "onions", "peanuts", "oat milk", "popcorn"],
    ),
    ("DISH", &["Soup", "Satay", "Steak fajita bowls"]),
    ("WHO", &["Sam", "Leo", "Kit"]),
    ("ROLE", &["adult", "child"]),
    (
        "ALLERGIES",
        &["[]", "[\"peanuts\"]", "[\"milk\", \"peanuts\"]"],
    ),
    ("DAY", &["today", "tomorrow"]),
    ("TASK", &["dishes", "refill dog bowl"]),
    ("BILL", &["Water", "Rent"]),
    ("MONEY", &["USD", "KRW", "EUR"]),
    ("AMOUNT", &["5", "60", "500000"]),
    ("COUNT", &["1", "2", "6"]),
    ("GATE", &["run", "confirm", "person"]),
    ("TRUTH", &["true", "false"]),
    (
        "SECRET",
        &["The safe is behind the clock", "Gran comes on Sundays"],
    ),
];

#[derive(Clone, Copy, Debug)]
enum Route {
    Direct,
    Routine,
    Proposal,
}

#[derive(Clone, Debug)]
enum Step {
    Call(Route, String),
    Undo(Index),
    Pass(SignedDuration),
}

fn calls() -> impl Strategy<Value = String> {
    let lines: Vec<&str> = COMMANDS.lines().collect();
    let picks = prop::collection::vec(any::<Index>(), CHOICES.len());
    (prop::sample::select(lines), picks).prop_map(|(line, picks)| {
        let mut line = line.to_owned();
        for ((word, choices), pick) in CHOICES.iter().zip(picks) {
            line = line.replace(word, pick.get::<&str>(choices));
        }
        line
    })
}

fn steps() -> impl Strategy<Value = Step> {
    let route = prop_oneof![6 => Just(Route::Direct), 1 => Just(Route::Routine), 1 => Just(Route::Proposal)];
    prop_oneof![
        14 => (route, calls()).prop_map(|(route, line)| Step::Call(route, line)),
        5 => any::<Index>().prop_map(Step::Undo),
        1 => Just(Step::Pass(SignedDuration::from_hours(5))),
        1 => Just(Step::Pass(days(40))),
    ]
}

/// The call that changes an entry from `before` to `after` and does nothing else.
fn directly(kind: &str, before: &Value, after: &Value) -> Vec<(&'static str, Value)> {
    let removing = edit(json!({ "op": "remove", "name": before["name"] }));
    let call = match (kind, after.is_null()) {
        ("settings", _) => return settings_directly(before, after),
        ("member", false) => {
            let op = if before.is_null() { "add" } else { "edit" };
            let Value::Object(mut member) = after.clone() else {
                unreachable!()
            };
            member.insert("op".into(), op.into());
            ("members_update", edit(member.into()))
        }
        ("member", true) => ("members_update", removing),
        ("alias", _) => {
            let name = if after.is_null() {
                &before["name"]
            } else {
                &after["name"]
            };
            (
                "settings_update",
                json!({ "aliases": [{ "name": name, "means": after["means"] }] }),
            )
        }
        ("policy", false) => ("policy_set", after.clone()),
        ("policy", true) => (
            "policy_set",
            json!({ "tool": before["tool"], "for_member": before["for_member"] }),
        ),
        ("recipe", true) => ("recipes_update", removing),
        ("chore", true) => ("chores_update", removing),
        ("bill", true) => ("bills_update", removing),
        ("routine", true) => ("routines_update", removing),
        ("pantry", true) => ("pantry_update", removing),
        ("memory", true) => (
            "memory_update",
            edit(json!({ "op": "forget", "text": before["text"] })),
        ),
        _ => return Vec::new(),
    };
    vec![call]
}

fn settings_directly(before: &Value, after: &Value) -> Vec<(&'static str, Value)> {
    let mut calls = vec![
        json!({ "currency": after["currency"], "timezone": after["timezone"], "unlock_by_pin": after["unlockByPin"] }),
    ];
    for (field, argument) in [("spendCap", "spend_cap"), ("outingBudget", "outing_budget")] {
        let minor_units = if after["currency"] == "KRW" {
            1.0
        } else {
            100.0
        };
        match after[field]["minor"].as_f64() {
            _ if before[field] == after[field] => {}
            Some(minor) => calls.push(json!({ argument: minor / minor_units })),
            None => calls.push(json!({ "clear": [argument] })),
        }
    }
    calls
        .into_iter()
        .map(|call| ("settings_update", call))
        .collect()
}

struct Run {
    home: Home,
    /// The household after the last step, and another one that was restored from that.
    backup: Value,
    copy: Home,
    done: Vec<Outcome>,
    gates_compared: usize,
}

impl Run {
    async fn new() -> Self {
        let home = Home::demo().await;
        let (backup, copy) = checked_copy(&home).await;
        Self {
            home,
            backup,
            copy,
            done: Vec::new(),
            gates_compared: 0,
        }
    }

    async fn call(&mut self, route: Route, line: &str) -> Option<Result<Outcome>> {
        let (tool, arguments) = line.split_once(' ').unwrap();
        let arguments: Value = serde_json::from_str(arguments).unwrap();
        if !tools::public(tool).unwrap().writes() {
            let read = self.home.call(tool, arguments).await;
            assert_ne!(read["error"]["code"], "unavailable", "{line}: {read}");
            return None;
        }
        let steps = json!([{ "tool": tool, "arguments": arguments }]);
        let command = match route {
            Route::Direct => {
                return Some(self.home.see_through(tools::command(tool, arguments)).await);
            }
            Route::Proposal => tools::command("planner_proposal", json!({ "steps": steps })),
            Route::Routine => {
                let saving = edit(json!({ "op": "save", "name": "wrapper", "steps": steps }));
                self.home
                    .see_through(tools::command("routines_update", saving))
                    .await
                    .ok()?;
                tools::command("routine_run", json!({ "routine": "wrapper" }))
            }
        };
        let direct = self.home.preview(tool, arguments).await;
        let wrapped = self.home.see_through(command).await;
        if let (Ok(direct), Ok(wrapped)) = (&direct, &wrapped) {
            assert!(
                wrapped.report.gate >= direct.report.gate,
                "{route:?}: {line}"
            );
        }
        Some(wrapped)
    }

    async fn take(&mut self, step: &Step) {
        let result = match step {
            Step::Call(route, line) => self.call(*route, line).await,
            Step::Undo(_) if self.done.is_empty() => None,
            Step::Undo(which) => Some(self.home.undo(which.get(&self.done)).await),
            Step::Pass(time) => {
                assert_eq!(self.home.pass(*time).await["failed"], 0);
                (self.backup, self.copy) = checked_copy(&self.home).await;
                None
            }
        };
        match result {
            Some(Ok(outcome)) if outcome.write_applied() => {
                let (backup, copy) = checked_copy(&self.home).await;
                self.check_gate(&outcome, &backup).await;
                (self.backup, self.copy) = (backup, copy);
                self.done.push(outcome);
            }
            // A refusal is fine, unless it blames Steward or the stored data.
            Some(Err(error)) => assert_ne!(error.code, Code::Unavailable, "{error:?}"),
            _ => {}
        }
    }

    /// Asks the copy, which is still as things were, what each change would have needed by itself.
    async fn check_gate(&mut self, outcome: &Outcome, now: &Value) {
        for kind in KINDS.iter() {
            let sides = [&self.backup, now].map(|backup| &backup["entries"][kind.name]);
            let keys: BTreeSet<&String> = sides
                .iter()
                .filter_map(|side| side.as_object())
                .flat_map(|side| side.keys())
                .collect();
            for key in keys
                .into_iter()
                .filter(|key| sides[0][key] != sides[1][key])
            {
                // A recipe that is renamed has left its key, and is not deleted.
                let mut others = sides[1]
                    .as_object()
                    .into_iter()
                    .flat_map(|side| side.values());
                let had_its_name = |other: &Value| {
                    other["former_names"]
                        .as_array()
                        .is_some_and(|names| names.contains(&sides[0][key]["name"]))
                };
                if sides[1][key].is_null() && others.any(had_its_name) {
                    continue;
                }
                for (tool, arguments) in directly(kind.name, &sides[0][key], &sides[1][key]) {
                    if let Ok(direct) = self.copy.preview(tool, arguments.clone()).await {
                        assert!(
                            outcome.report.gate >= direct.report.gate,
                            "{tool} {arguments} needs more than {:?}",
                            outcome.report
                        );
                        self.gates_compared += 1;
                    }
                }
            }
        }
    }
}

/// The household's backup, and a new household made from it. A restore validates every entry.
async fn checked_copy(home: &Home) -> (Value, Home) {
    // An export leaves out what points to a lost row, so the rows are looked for first.
    let rows_resolve = home.guard.read(&home.owner, &[], |stored| {
        let rows = document::rows_of(KINDS, &stored.everything()?)?;
        stored.want_rows(&rows)?;
        rows.iter()
            .try_for_each(|row| stored.row::<Value>(row).map(drop))
    });
    rows_resolve.await.unwrap();

    let mut backup = home.export().await;
    backup["audit"] = json!([]);
    let copy = Home::empty_at(home.guard.now()).await;
    copy.restore(&backup).await.unwrap();
    let mut again = copy.export().await;
    again["audit"] = json!([]);
    assert_eq!(again, backup);
    (backup, copy)
}

#[test]
fn every_tool_that_plans_has_a_command() {
    let listed: BTreeSet<&str> = COMMANDS
        .lines()
        .map(|line| line.split_once(' ').unwrap().0)
        .collect();
    for tool in tools::listed(&Asker::owner()) {
        let is_needed = matches!(tool.handler, Handler::Write(_)) && tool.name != "action_undo";
        assert!(!is_needed || listed.contains(tool.name), "{}", tool.name);
    }
}

#[test]
fn a_household_holds_together_whatever_is_done_to_it() {
    let cases = std::env::var("PROPTEST_CASES").map_or(8, |cases| cases.parse().unwrap());
    let config = ProptestConfig {
        cases,
        failure_persistence: None,
        max_shrink_iters: 100,
        ..ProptestConfig::default()
    };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .unwrap();
    let gates_compared = std::cell::Cell::new(0);
    let result = runner.run(&prop::collection::vec(steps(), 1..60), |steps| {
        runtime.block_on(async {
            let mut run = Run::new().await;
            for step in &steps {
                run.take(step).await;
            }
            gates_compared.set(gates_compared.get() + run.gates_compared);
        });
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(
        gates_compared.get() >= cases as usize,
        "hardly any gates were compared"
    );
}
