//! Random dinners, cooked by random reports, against a plain check of every minute.

use fastrand::Rng;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Cooking, Minute, State, adjust, minute_of, progress, start, timeline::Timeline};
use crate::{
    home::{KINDS, household::Household},
    plan::{Snapshot, asker::Asker},
    values::Result,
};

fn random_steps(random: &mut Rng) -> Vec<Value> {
    let step = |id: usize| {
        let after: Vec<String> = (0..id)
            .filter(|_| random.u8(..5) == 0)
            .map(|before| before.to_string())
            .collect();
        let uses =
            json!({ "cook": random.u8(..2), "oven": random.u8(..3) / 2, "hob": random.u8(..3) });
        json!({ "id": id.to_string(), "minutes": random.u8(..25), "after": after, "uses": uses, "oven_c": random.choice([180, 220]) })
    };
    (0..8).map(step).collect()
}

/// Commits `work` unless it is refused.
fn apply(
    snapshot: &mut Snapshot,
    now: Minute,
    work: impl FnOnce(&mut Household) -> Result<()>,
) -> bool {
    let now = Timestamp::from_second(now * 60 + 17).unwrap();
    let planning = |mut home: Household| {
        work(&mut home)?;
        home.into_plan(Default::default())
    };
    let plan = Household::run(
        snapshot,
        &Default::default(),
        now,
        &Asker::owner(),
        planning,
    )
    .unwrap();
    if let Ok(plan) = &plan {
        snapshot.commit(plan).unwrap();
    }
    plan.is_ok()
}

fn check(cooking: &Cooking, Timeline { spans, .. }: &Timeline, now: Minute) {
    let timed: Vec<_> = cooking.steps.iter().zip(spans).collect();
    for (step, (start, end)) in &timed {
        assert!(
            step.after.iter().all(|before| spans[*before].1 <= *start),
            "{} starts before its input ends",
            step.id
        );
        match step.standing() {
            State::Pending => assert!(*start >= now && end - start == Minute::from(step.minutes)),
            State::Running => {
                assert!(*start == minute_of(step.started.as_ref().unwrap()) && *end >= now)
            }
            State::Done => {}
        }
    }
    for minute in now..spans.iter().map(|span| span.1).max().unwrap() {
        let active: Vec<_> = timed
            .iter()
            .filter(|(_, (start, end))| (*start..*end).contains(&minute))
            .map(|(step, _)| step)
            .collect();
        for (resource, capacity) in &cooking.dinner.kitchen {
            assert!(
                active.iter().map(|step| step.needs(resource)).sum::<u16>() <= *capacity,
                "too little {resource}"
            );
        }
        let heats: Vec<_> = active
            .iter()
            .filter(|step| step.needs("oven") > 0)
            .map(|step| step.oven_c)
            .collect();
        assert!(
            heats.iter().all(|heat| *heat == heats[0]),
            "two temperatures"
        );
    }
}

#[test]
fn no_run_of_reports_breaks_an_order_or_a_capacity_or_moves_a_running_step() {
    let mut accepted = 0;
    for seed in 0..25 {
        let mut random = Rng::with_seed(seed);
        let mut now = 30_000_000;
        let mut snapshot = Snapshot::blank(KINDS);
        let at = |minute: Minute| Timestamp::from_second(minute * 60).unwrap().to_string();
        let dinner = json!({ "serve_at": at(now + 70), "kitchen": { "hob": 2 }, "cooks": ["A", "B"], "steps": random_steps(&mut random) });
        assert!(apply(&mut snapshot, now, |home| start::start(
            home,
            serde_json::from_value(dinner).unwrap()
        )
        .map(drop)));
        let mut known = vec![(None, None); 8];
        for _ in 0..50 {
            now += random.i64(0..7);
            let step = random.usize(..8).to_string();
            let (is_report, input) = match random.u8(..10) {
                0..4 => (true, json!({ "step": step, "op": "start" })),
                4..6 => (true, json!({ "step": step, "op": "done" })),
                6 | 7 => (
                    false,
                    json!({ "step": step, "delay_minutes": random.u8(..15) }),
                ),
                8 => (
                    false,
                    json!({ "cooks": &["C", "B", "A"][..random.usize(1..=3)] }),
                ),
                _ => (false, json!({ "serve_at": at(now + random.i64(0..90)) })),
            };
            accepted += usize::from(apply(&mut snapshot, now, |home| match is_report {
                true => progress::report(home, serde_json::from_value(input).unwrap()).map(drop),
                false => adjust::adjust(home, serde_json::from_value(input).unwrap()).map(drop),
            }));
            apply(&mut snapshot, now, |home| {
                let cooking = Cooking::current(home)?;
                [now, now + 9]
                    .into_iter()
                    .for_each(|then| check(&cooking, &cooking.timeline(then), then));
                for (own, (started, finished)) in cooking.steps.iter().zip(&mut known) {
                    let may_change = is_report && own.id == step;
                    assert!(
                        (own.started == *started || (may_change && started.is_none()))
                            && (own.finished == *finished || may_change)
                    );
                    (*started, *finished) = (own.started.clone(), own.finished.clone());
                }
                Ok(())
            });
        }
    }
    assert!(
        accepted > 700,
        "only {accepted} of the reports were possible"
    );
}
