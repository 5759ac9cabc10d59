//! Work that is left for later, when what it needs is failing.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use axum::http::StatusCode;

use crate::support::{
    browser::Browser,
    home_assistant::{Shared, connect},
    *,
};

/// The car stopped charging at five, and is to resume at nine.
fn with_a_shifted_car() -> (TestHome, Shared) {
    let home = TestHome::empty();
    let house = connect(&home);
    let peak = json!({ "rate": 0.5, "from": "16:00", "to": "21:00" });
    home.write(
        "settings_update",
        json!({ "tariff": { "rate": 0.3, "periods": [peak] } }),
    );
    home.write("energy_shift", json!({}));
    assert_eq!(state(&house, "switch.car"), "off");
    (home, house)
}

fn state(house: &Shared, entity: &str) -> Value {
    house.lock().unwrap().entities[entity]["state"].clone()
}

/// `time` is such as `09T21:00`, in March.
fn tick(home: &mut TestHome, time: &str) -> Value {
    home.at(&format!("2027-03-{time}:00-08:00"));
    home.json("tick")
}

fn problems(home: &TestHome) -> Value {
    home.call("household_summary", json!({}))["problems"].take()
}

#[test]
fn a_charger_resumes_after_a_failed_command_and_a_long_outage() {
    let (mut home, house) = with_a_shifted_car();
    house.lock().unwrap().timeouts = 1;
    expect(&tick(&mut home, "09T21:00"), json!({ "failed": 1 }));
    house.lock().unwrap().is_down = true;
    for time in ["09T21:02", "09T21:08", "09T21:40"] {
        tick(&mut home, time);
    }
    assert_eq!(state(&house, "switch.car"), "off");
    house.lock().unwrap().is_down = false;
    tick(&mut home, "09T21:50");
    assert_eq!(state(&house, "switch.car"), "on");
    assert_eq!(problems(&home), json!([]));
}

#[test]
fn a_charger_that_never_resumes_is_told_to_a_person() {
    let (mut home, house) = with_a_shifted_car();
    house.lock().unwrap().timeouts = usize::MAX;
    tick(&mut home, "09T21:00");
    expect(&tick(&mut home, "10T09:30"), json!({ "givenUp": 1 }));
    expect(&problems(&home), json!([{ "text": "~car" }]));
    expect(
        &home.call("brief_get", json!({})),
        json!({ "spoken": "~car" }),
    );
    Browser::signed_in(&home).get("/").says("car");

    let commands = house.lock().unwrap().calls.len();
    tick(&mut home, "10T12:00");
    assert_eq!(house.lock().unwrap().calls.len(), commands);
}

#[test]
fn a_newer_command_replaces_one_that_is_still_being_tried() {
    let (mut home, house) = with_a_shifted_car();
    house.lock().unwrap().timeouts = 1;
    tick(&mut home, "09T21:00");
    for on in [true, false] {
        home.write(
            "device_set",
            json!({ "device": "car", "state": { "on": on } }),
        );
    }
    tick(&mut home, "09T21:10");
    assert_eq!(state(&house, "switch.car"), "off");
    assert_eq!(problems(&home), json!([]));
}

#[test]
fn a_lock_that_was_cut_short_is_not_sent_over_a_later_unlock() {
    let mut home = TestHome::empty();
    let house = connect(&home);
    house.lock().unwrap().entities["lock.door"]["state"] = "unlocked".into();
    house.lock().unwrap().hangs = true;
    let locking = json!({ "device": "door", "state": { "locked": true } }).to_string();
    let cut_short = Running(
        home.command(&["call", "device_set", &locking])
            .spawn()
            .unwrap(),
    );
    while house.lock().unwrap().calls.is_empty() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    drop(cut_short);
    // The lock did turn, though nobody heard.
    house.lock().unwrap().hangs = false;
    house.lock().unwrap().entities["lock.door"]["state"] = "locked".into();

    home.write(
        "device_set",
        json!({ "device": "door", "state": { "locked": false } }),
    );
    tick(&mut home, "09T17:02");
    assert_eq!(
        house.lock().unwrap().calls,
        ["lock lock.door", "unlock lock.door"]
    );
}

#[test]
fn a_pin_does_not_schedule_what_it_may_not_open() {
    let home = TestHome::empty();
    connect(&home);
    home.ok("home-assistant expose sensor.car --control switch.garage --run-minutes 30");
    let peak = json!({ "rate": 0.5, "from": "16:00", "to": "21:00" });
    home.write(
        "settings_update",
        json!({ "tariff": { "rate": 0.3, "periods": [peak] } }),
    );
    home.edit(
        "members_update",
        json!([{ "op": "add", "name": "Noor", "role": "adult" }]),
    );
    let pin = std::fs::File::open(home.file("pin", "4321")).unwrap();
    assert!(
        home.command(&["pin", "Noor"])
            .stdin(pin)
            .output()
            .unwrap()
            .status
            .success()
    );

    let token = home.ok("token --trusted");
    let scheduling =
        json!({ "op": "schedule", "appliance": "car", "ready_by": "23:00", "member": "Noor" });
    let pending = home.call_as(&token, "energy_shift", scheduling);
    let approval = json!({ "action_id": pending["actionId"], "member": "Noor", "pin": "4321" });
    expect(
        &home.call_as(&token, "action_confirm", approval),
        json!({ "error": { "code": "needs_person", "message": "~can't open" } }),
    );
}

#[test]
fn an_address_that_hangs_holds_up_no_load() {
    let (mut home, house) = with_a_shifted_car();
    // Each notice is held until the car is charging and several others have arrived.
    let arrived = Arc::new(AtomicUsize::new(0));
    let watched = house.clone();
    let answer = move || async move {
        arrived.fetch_add(1, Ordering::SeqCst);
        while state(&watched, "switch.car") != "on" || arrived.load(Ordering::SeqCst) < 4 {
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
        StatusCode::OK
    };
    let url = http::serve(axum::Router::new().fallback(answer));
    home.ok(&format!("notify ntfy {url}/topic"));
    let reminder =
        |number| json!({ "op": "add", "text": format!("pill {number}"), "at": "today 20:59" });
    home.edit("reminders_update", (0..12).map(reminder).collect());
    expect(
        &tick(&mut home, "09T21:00"),
        json!({ "delivered": 12, "failed": 0 }),
    );
}

#[test]
fn a_reminder_that_cannot_be_delivered_is_dropped_if_cancelled_and_told_if_not() {
    let mut home = TestHome::empty();
    let tries = Arc::new(AtomicUsize::new(0));
    let counted = tries.clone();
    let refuse = move |body: String| async move {
        counted.fetch_add(body.contains("the cat").into(), Ordering::SeqCst);
        StatusCode::BAD_GATEWAY
    };
    let url = http::serve(axum::Router::new().fallback(refuse));
    home.ok(&format!("notify ntfy {url}/topic"));
    for text in ["feed the cat", "lock up"] {
        home.edit(
            "reminders_update",
            json!([{ "op": "add", "text": text, "at": "today 18:00" }]),
        );
    }
    expect(&tick(&mut home, "09T18:00"), json!({ "failed": 2 }));
    home.edit(
        "reminders_update",
        json!([{ "op": "cancel", "text": "cat" }]),
    );
    tick(&mut home, "09T18:05");
    assert_eq!(tries.load(Ordering::SeqCst), 1);
    expect(&tick(&mut home, "11T09:00"), json!({ "givenUp": 1 }));
    expect(&problems(&home), json!([{ "text": "~Lock up" }]));
}

#[test]
fn a_switch_that_may_open_something_is_started_once_however_that_goes() {
    let (mut home, house) = with_a_shifted_car();
    home.write("energy_shift", json!({ "op": "restore" }));
    home.ok("home-assistant expose sensor.car --control switch.garage --run-minutes 30");
    home.write(
        "energy_shift",
        json!({ "op": "schedule", "appliance": "car", "ready_by": "23:00" }),
    );
    house.lock().unwrap().calls.clear();
    house.lock().unwrap().timeouts = 1;
    for time in ["09T21:00", "09T21:02", "09T21:04"] {
        tick(&mut home, time);
    }
    assert_eq!(house.lock().unwrap().calls, ["turn_on switch.garage"]);
    expect(&problems(&home), json!([{ "text": "~garage" }]));
}

#[test]
fn loads_that_were_missed_while_steward_was_down_are_each_named() {
    let mut home = TestHome::demo();
    home.write("energy_shift", json!({}));
    expect(&tick(&mut home, "10T17:00"), json!({ "givenUp": 2 }));
    let spoken = home.call("brief_get", json!({}))["spoken"].take();
    for load in ["HVAC", "EV charger"] {
        let sentence = format!("I couldn't resume the {load} at 9 PM on Tuesday.");
        assert!(text(&spoken).contains(&sentence), "{spoken}");
    }
}
