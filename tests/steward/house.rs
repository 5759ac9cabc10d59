use crate::support::{home_assistant::connect, *};

fn set(device: &str, state: Value) -> Value {
    json!({ "device": device, "state": state })
}

fn routine(name: &str, steps: &[(&str, Value)]) -> Value {
    json!({ "edits": [{ "op": "save", "name": name, "steps": steps.iter().map(|(tool, arguments)| json!({ "tool": tool, "arguments": arguments })).collect::<Value>() }] })
}

fn approve(home: &TestHome, pending: &Value) -> Value {
    serde_json::from_slice(
        &home
            .run(&format!("approve {} --json", text(&pending["actionId"])))
            .stdout,
    )
    .unwrap()
}

fn at_peak(home: &TestHome) {
    home.write(
        "settings_update",
        json!({ "tariff": { "rate": 0.3, "periods": [{ "rate": 0.5, "from": "16:00", "to": "21:00" }] } }),
    );
}

#[test]
fn a_result_is_what_the_device_says_and_its_token_is_nowhere() {
    let home = TestHome::empty();
    let house = connect(&home);
    let lit = json!({ "device": "hall", "state": { "on": true }, "request_id": "once" });
    expect(
        &home.call("device_set", lit.clone()),
        json!({ "spoken": "The hall is on.", "state": { "on": true }, "effects": [{ "outcome": "delivered" }] }),
    );
    expect(
        &home.call("device_set", lit),
        json!({ "replayed": true, "spoken": "The hall is on." }),
    );
    home.refused("action_undo", json!({}), "invalid");
    expect(
        &home.call("device_set", set("den", json!({ "target_c": 22 }))),
        json!({ "state": { "targetC": 22.22 }, "spoken": "~72 °F" }),
    );
    for (device, state, outcome) in [
        ("shed", json!({ "locked": true }), "jammed"),
        ("attic", json!({ "on": true }), "unavailable"),
        ("den", json!({ "mode": "cool" }), "failed"),
    ] {
        let result = home.call("device_set", set(device, state));
        expect(
            &result,
            json!({ "error": { "code": "unavailable" }, "effects": [{ "outcome": outcome }], "state": { "locked": null, "on": null } }),
        );
        expect(
            &home.call("audit_get", json!({ "action_id": result["actionId"] })),
            json!({ "rows": [{ "event": "executed" }, { "event": "failed" }] }),
        );
    }
    for (device, state) in [
        ("hall", json!({ "brightness": 5 })),
        ("den", json!({ "mode": "dry" })),
        ("den", json!({ "target_f": 95 })),
        ("door", json!({})),
    ] {
        home.refused("device_set", set(device, state), "invalid");
    }
    assert_eq!(house.lock().unwrap().calls.len(), 5);
    house.lock().unwrap().is_down = true;
    expect(
        &home.call("devices_get", json!({})),
        json!({ "error": null, "spoken": "~Home Assistant" }),
    );
    home.write("groceries_add", json!({ "name": "tea" }));
    home.ok("audit verify");
    let seen = [
        home.ok("export"),
        home.call("audit_get", json!({})).to_string(),
        std::fs::read_to_string(home.folder.path().join("log")).unwrap(),
    ];
    assert!(
        seen.iter()
            .all(|text| !text.contains(home_assistant::TOKEN))
    );
}

#[test]
fn opening_anything_needs_a_person_by_every_route() {
    let mut home = TestHome::empty();
    let house = connect(&home);
    home.edit(
        "members_update",
        json!([{ "op": "add", "name": "Ana", "role": "adult" }, { "op": "add", "name": "Kit", "role": "child" }]),
    );
    let unlock = set("door", json!({ "locked": false }));
    home.write(
        "routines_update",
        routine("inner", &[("device_set", unlock.clone())]),
    );
    home.write(
        "routines_update",
        routine(
            "outer",
            &[
                ("device_set", set("hall", json!({ "on": true }))),
                ("routine_run", json!({ "routine": "inner" })),
            ],
        ),
    );
    expect(
        &home.call("device_set", set("garage", json!({ "on": true }))),
        json!({ "gate": "person" }),
    );
    let for_child = home.call(
        "routine_run",
        json!({ "routine": "outer", "member": "Kit" }),
    );
    expect(
        &for_child,
        json!({ "gate": "console", "expiresAt": "2027-03-10T01:10:00Z", "spoken": "~I would unlock the door" }),
    );
    for steps in [
        ("routine_run", json!({ "routine": "outer" })),
        ("action_confirm", json!({ "action_id": "a" })),
        ("device_set", json!({ "member": "Ana" })),
    ] {
        home.refused("routines_update", routine("inner", &[steps]), "invalid");
    }

    assert!(
        home.command(&["pin", "Ana"])
            .stdin(std::fs::File::open(home.file("pin", "4321")).unwrap())
            .status()
            .unwrap()
            .success()
    );
    let pending = home.call("device_set", unlock.clone());
    let trusted = home.ok("token --trusted");
    let by_pin = json!({ "action_id": pending["actionId"], "member": "Ana", "pin": "4321" });
    expect(
        &home.call_as(&trusted, "action_confirm", by_pin.clone()),
        json!({ "error": { "code": "needs_person" } }),
    );
    assert_eq!(house.lock().unwrap().calls, [""; 0]);
    expect(
        &home.write("settings_update", json!({ "unlock_by_pin": true })),
        json!({ "gate": "console" }),
    );
    expect(
        &home.call_as(&trusted, "action_confirm", by_pin),
        json!({ "spoken": "The door is unlocked." }),
    );

    // The server dies while the lock is being told. Nobody tells it again later.
    home.write("device_set", set("door", json!({ "locked": true })));
    let pending = home.call("routine_run", json!({ "routine": "outer" }));
    house.lock().unwrap().calls.clear();
    house.lock().unwrap().hangs = true;
    let dying = Running(
        home.command(&["approve", text(&pending["actionId"])])
            .spawn()
            .unwrap(),
    );
    while house.lock().unwrap().calls.len() < 2 {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    drop(dying);
    house.lock().unwrap().hangs = false;
    home.at("2027-03-09T17:02:00-08:00");
    home.ok("tick");
    assert_eq!(house.lock().unwrap().calls[2..], ["turn_on light.hall"]);
    expect(
        &approve(&home, &pending),
        json!({ "replayed": true, "effects": [{ "name": "hall", "outcome": "delivered" }, { "name": "door", "outcome": "unknown" }] }),
    );
}

#[test]
fn a_routine_is_one_action_that_names_what_failed_and_goes_stale_when_edited() {
    let home = TestHome::empty();
    connect(&home);
    let steps = [
        ("device_set", set("shed", json!({ "locked": true }))),
        ("device_set", set("hall", json!({ "on": true }))),
        ("groceries_add", json!({ "name": "tea" })),
    ];
    home.write("routines_update", routine("night", &steps));
    let pending = home.call("routine_run", json!({ "routine": "night" }));
    let confirming = json!({ "action_id": pending["actionId"] });
    expect(
        &home.call_as(
            &home.ok("token --toolsets core,house"),
            "action_confirm",
            confirming.clone(),
        ),
        json!({ "error": { "code": "forbidden" } }),
    );
    home.write(
        "routines_update",
        routine(
            "night",
            &[&steps[..], &[("groceries_get", json!({}))]].concat(),
        ),
    );
    home.refused("action_confirm", confirming, "preview_changed");
    let ran = home.write("routine_run", json!({ "routine": "night" }));
    expect(
        &ran,
        json!({ "gate": "confirm", "spoken": "~The shed jammed. Please check. The hall is on. I added tea" }),
    );
    expect(
        &home.call("decision_explain", json!({})),
        json!({ "found": true, "trace": ran["trace"] }),
    );
}

#[test]
fn a_shift_reports_what_it_delivered_and_resumes_only_what_nobody_touched() {
    let mut home = TestHome::empty();
    let house = connect(&home);
    at_peak(&home);
    let pending = home.call("energy_shift", json!({}));
    expect(
        &pending,
        json!({ "gate": "person", "projectedReductionKw": 7, "deliveredReductionKw": null, "savingsBasis": "~7 kW × 152.2 peak hours" }),
    );
    house.lock().unwrap().entities["sensor.car"]["state"] = "7040".into();
    expect(
        &approve(&home, &pending),
        json!({ "deliveredReductionKw": 6.84, "measured": [{ "circuit": "car", "beforeKw": 7.04, "afterKw": 0.2 }] }),
    );
    home.refused("action_undo", json!({}), "invalid");
    let tick = |home: &mut TestHome, now: &str| {
        home.at(now);
        home.ok("tick");
        house.lock().unwrap().calls.len()
    };
    assert_eq!(tick(&mut home, "2027-03-09T20:59:00-08:00"), 1);
    house.lock().unwrap().is_down = true;
    assert_eq!(tick(&mut home, "2027-03-09T21:00:00-08:00"), 1);
    house.lock().unwrap().is_down = false;
    assert_eq!(
        [
            tick(&mut home, "2027-03-09T21:05:00-08:00"),
            tick(&mut home, "2027-03-10T17:00:00-08:00")
        ],
        [2, 2]
    );

    let stale = home.call("energy_shift", json!({}));
    home.write("energy_shift", json!({}));
    expect(
        &approve(&home, &stale),
        json!({ "error": { "code": "preview_changed" } }),
    );
    home.write("device_set", set("car", json!({ "on": true })));
    home.write("device_set", set("car", json!({ "on": false })));
    assert_eq!(tick(&mut home, "2027-03-10T21:05:00-08:00"), 5);
}

#[test]
fn the_demo_shifts_restores_and_schedules() {
    let mut home = TestHome::demo();
    let total = |home: &TestHome| {
        home.call("energy_get", json!({}))["totalKw"]
            .as_f64()
            .unwrap()
    };
    let shifted = home.write("energy_shift", json!({}));
    expect(
        &shifted,
        json!({ "projectedReductionKw": 9.6, "deliveredReductionKw": 9.6, "estimatedMonthlySavings": 146.09, "dataSource": "simulated" }),
    );
    let later = home.write(
        "energy_shift",
        json!({ "op": "schedule", "appliance": "dishwasher", "ready_by": "07:00" }),
    );
    expect(
        &later,
        json!({ "startsAt": "2027-03-09T21:00:00-08:00", "estimatedCost": 0.816, "estimatedCostNow": 1.152 }),
    );
    assert_eq!(total(&home), 3.8);
    home.write("energy_shift", json!({ "op": "restore" }));
    assert_eq!(total(&home), 13.4);
    home.at("2027-03-09T21:00:00-08:00");
    home.ok("tick");
    assert_eq!(total(&home), 14.6);
}

#[test]
fn a_tariff_keeps_to_the_clock_and_refuses_overlaps() {
    let mut home = TestHome::empty();
    let period =
        |from, to, days: &[&str]| json!({ "rate": 0.1, "from": from, "to": to, "days": days });
    let tariff = |periods: &[Value]| json!({ "tariff": { "rate": 0.3, "periods": periods } });
    let overlap = home.refused(
        "settings_update",
        tariff(&[
            period("22:00", "06:00", &["sun"]),
            period("05:00", "07:00", &["mon"]),
        ]),
        "invalid",
    );
    expect(
        &overlap,
        json!({ "spoken": "~22:00 to 06:00 on sun, and 0.1 from 05:00 to 07:00 on mon" }),
    );
    home.write(
        "settings_update",
        tariff(&[period("23:00", "02:30", &["sat"])]),
    );
    home.at("2027-03-14T01:00:00-08:00");
    expect(
        &home.call("energy_get", json!({})),
        json!({ "tariff": { "ratePerKwh": 0.1, "changesAt": "2027-03-14T03:30:00-07:00" } }),
    );

    let hours = |month: usize| {
        (0..24)
            .map(|hour| usize::from(month == 6 && (16..21).contains(&hour)))
            .collect::<Vec<_>>()
    };
    let urdb = json!({ "items": [{
        "name": "Summer peak", "energyratestructure": [[{ "rate": 0.1, "adj": 0.02, "max": 300 }, { "rate": 0.2 }], [{ "rate": 0.4 }], [{ "rate": 0 }]],
        "energyweekdayschedule": (0..12).map(hours).collect::<Vec<_>>(), "energyweekendschedule": vec![hours(0); 12], "flatdemandstructure": [[{ "rate": 2 }]],
    }] });
    home.file("tariff.json", urdb.to_string());
    home.ok("import tariff.json --yes");
    let left_out = ["tiers above the first", "demand charges"];
    expect(
        &home.call("energy_get", json!({})),
        json!({ "tariff": { "ratePerKwh": 0.12, "changesAt": "2027-07-01T16:00:00-07:00", "leftOut": left_out } }),
    );
}

#[test]
fn a_routine_says_nothing_that_its_own_commands_would_make_untrue() {
    let home = TestHome::demo();
    let light = |on| ("device_set", set("porch light", json!({ "on": on })));
    home.refused(
        "routines_update",
        routine("a", &[light(true), ("devices_get", json!({}))]),
        "invalid",
    );
    home.refused(
        "routines_update",
        routine(
            "a",
            &[("device_set", set("thermostat", json!({ "target_c": 99 })))],
        ),
        "invalid",
    );
    home.refused(
        "routines_update",
        routine("a", &[("device_set", set("garage", json!({ "on": true })))]),
        "not_found",
    );
    home.write(
        "routines_update",
        routine("flash", &[light(true), light(false)]),
    );
    home.refused("routine_run", json!({ "routine": "flash" }), "invalid");
    home.write(
        "routines_update",
        routine("flash routine", &[("energy_shift", json!({}))]),
    );
    expect(
        &home.write("routine_run", json!({ "routine": "flash routine" })),
        json!({ "deliveredReductionKw": 9.6 }),
    );
}

#[test]
fn a_timer_yields_only_to_its_own_setting_and_never_starts_a_run_too_late() {
    let mut home = TestHome::demo();
    home.write("energy_shift", json!({}));
    home.write(
        "energy_shift",
        json!({ "op": "schedule", "appliance": "dishwasher", "ready_by": "23:30" }),
    );
    home.write("device_set", set("thermostat", json!({ "target_f": 90 })));
    expect(
        &home.write("device_set", set("EV charger", json!({ "on": false }))),
        json!({ "spoken": "~off its timer" }),
    );
    home.at("2027-03-10T08:00:00-08:00");
    home.ok("tick");
    let drawing = json!([{ "name": "HVAC", "powerKw": 3.8 }, { "name": "water heater" }, { "powerKw": 0 }, { "powerKw": 0 }]);
    expect(
        &home.call("energy_get", json!({})),
        json!({ "circuits": drawing }),
    );
}

#[test]
fn scheduling_a_switch_meets_the_gate_of_switching_it() {
    let home = TestHome::empty();
    connect(&home);
    at_peak(&home);
    home.edit(
        "members_update",
        json!([{ "op": "add", "name": "Kit", "role": "child" }]),
    );
    home.ok("home-assistant expose sensor.car --control switch.garage --run-minutes 30");
    let scheduling =
        json!({ "op": "schedule", "appliance": "car", "ready_by": "22:00", "member": "Kit" });
    expect(
        &home.call("energy_shift", scheduling),
        json!({ "gate": "console" }),
    );
}
