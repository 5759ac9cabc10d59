//! Random homes and tariffs through the real guard. Here, since only the table can hold a simulated
//! house other than the demo's.

use fastrand::Rng;
use serde_json::{Value, json};

use super::home::Home;
use crate::store::{Condition, records::SIMULATED_HOUSE};

const LOADS: [(&str, Option<&str>); 4] = [
    ("ev_charger", Some("ev_charger")),
    ("hvac", Some("thermostat")),
    ("water_heater", None),
    ("dishwasher", Some("dishwasher")),
];

/// A home at a random minute of a UTC day, with the rate in cents of each half hour, and that
/// minute.
async fn random_home(random: &mut Rng) -> (Home, Vec<i64>, usize) {
    let minute = random.usize(..1_440);
    let now = jiff::Timestamp::from_second(1_804_550_400 + 60 * minute as i64).unwrap();
    let home = Home::demo_at(now).await;
    let mut cents = vec![30; 48];
    let mut periods = Vec::new();
    let mut at = random.usize(..48);
    let clock = |half: usize| format!("{:02}:{:02}", half % 48 / 2, half % 2 * 30);
    let end = at + 48;
    while let Some(to) = Some(at + random.usize(1..16)).filter(|to| *to <= end) {
        let rate = random.choice([10, 20, 50, 50]).unwrap();
        (at..to).for_each(|half| cents[half % 48] = rate);
        periods.push(json!({ "rate": rate as f64 / 100.0, "from": clock(at), "to": clock(to) }));
        at = to + random.usize(..3);
    }
    let settings = json!({ "timezone": "UTC", "tariff": { "rate": 0.3, "periods": periods } });
    home.run("settings_update", settings).await;
    let mut house: Value =
        serde_json::from_str(include_str!("../../outside/devices/simulated.json")).unwrap();
    for (load, control) in LOADS {
        house["meters"][format!("simulated.{load}_power")]["kw"] =
            (f64::from(random.u16(1_500..9_000)) / 1_000.0).into();
        match control {
            Some("thermostat") => {
                house["devices"]["simulated.thermostat"]["state"]["preset"] =
                    random.choice(["none", "eco"]).into()
            }
            Some(switch) => {
                house["devices"][format!("simulated.{switch}")]["state"]["on"] =
                    random.bool().into()
            }
            None => {}
        }
    }
    let records = home.records().await;
    let item = records.item(&SIMULATED_HOUSE, "");
    records.save(item, &house, Condition::Always).await.unwrap();
    (home, cents, minute)
}

fn sum(rows: &Value, field: &str) -> f64 {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[field].as_f64().unwrap())
        .sum()
}

#[track_caller]
fn near(got: &Value, want: f64) {
    assert!(
        (got.as_f64().unwrap() - want).abs() < 1e-6,
        "{got} is not {want}"
    );
}

#[tokio::test]
async fn a_shift_touches_what_it_names_delivers_the_fall_in_the_total_and_moves_nothing_if_refused()
{
    let mut shifted = 0;
    for seed in 0..60 {
        let (home, cents, minute) = random_home(&mut Rng::with_seed(seed)).await;
        let before = home.call("energy_get", json!({})).await;
        near(&before["totalKw"], sum(&before["circuits"], "powerKw"));
        near(
            &before["hourlyCost"],
            sum(&before["circuits"], "hourlyCost"),
        );
        near(
            &before["tariff"]["ratePerKwh"],
            cents[minute / 30] as f64 / 100.0,
        );
        let plan = home.call("energy_shift", json!({})).await;
        let named = plan["proposedActions"].as_array().unwrap();
        near(
            &plan["projectedReductionKw"],
            sum(&plan["proposedActions"], "beforeKw") - sum(&plan["proposedActions"], "afterKw"),
        );
        let Some(id) = plan["actionId"].as_str() else {
            continue;
        };
        assert_eq!(
            cents.iter().max(),
            Some(&cents[minute / 30]),
            "shifted off peak"
        );
        assert_eq!(
            home.call("action_confirm", json!({ "action_id": id }))
                .await["error"]["code"],
            "needs_person"
        );
        assert_eq!(home.call("energy_get", json!({})).await, before);
        let done = home.approve(id).await.unwrap().report;
        let after = home.call("energy_get", json!({})).await;
        near(
            &done.fields["deliveredReductionKw"],
            before["totalKw"].as_f64().unwrap() - after["totalKw"].as_f64().unwrap(),
        );
        near(
            &done.fields["deliveredReductionKw"],
            plan["projectedReductionKw"].as_f64().unwrap(),
        );
        for old in before["circuits"].as_array().unwrap() {
            assert_eq!(
                after["circuits"].as_array().unwrap().contains(old),
                named.iter().all(|step| step["circuit"] != old["name"])
            );
        }
        shifted += 1;
    }
    assert!(shifted >= 10, "only {shifted} homes had anything to shift");
}

#[tokio::test]
async fn a_schedule_is_what_trying_every_minute_finds() {
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let (home, cents, minute) = random_home(&mut random).await;
        let length = random.usize(10..400);
        let slack = random.usize(..1_500);
        let instant =
            |at: usize| jiff::Timestamp::from_second(1_804_550_400 + 60 * at as i64).unwrap();
        let cost = |start: usize| {
            (start..start + length)
                .map(|at| cents[at / 30 % 48])
                .sum::<i64>()
        };
        let best = (minute..=minute + slack)
            .min_by_key(|start| cost(*start))
            .unwrap();
        let asked = json!({ "op": "schedule", "appliance": "dishwasher", "minutes": length, "ready_by": instant(minute + length + slack), "dry_run": true });
        let plan = home.call("energy_shift", asked).await;
        assert_eq!(
            plan["startsAt"]
                .as_str()
                .unwrap()
                .parse::<jiff::Timestamp>()
                .unwrap(),
            instant(best),
            "seed {seed}"
        );
        near(&plan["estimatedCost"], 1.2 * cost(best) as f64 / 6_000.0);
    }
}

#[tokio::test]
async fn the_car_is_the_ev_charger() {
    let home = Home::demo().await;
    let off = json!({ "device": "the car", "state": { "on": false } });
    let set = home.run("device_set", off).await;
    assert!(set.spoken().contains("EV charger"), "{}", set.spoken());
}
