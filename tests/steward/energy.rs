//! What the Energy page shows, and thermostats that have ways of their own.

use crate::support::{browser::Browser, home_assistant::connect, *};

fn set(state: Value) -> Value {
    json!({ "device": "den", "state": state })
}

#[test]
fn an_unknown_draw_is_not_zero() {
    let home = TestHome::empty();
    let house = connect(&home);
    home.write("settings_update", json!({ "tariff": { "rate": 0.3 } }));
    house.lock().unwrap().is_down = true;
    expect(
        &home.call("energy_get", json!({})),
        json!({ "totalKw": null, "hourlyCost": null }),
    );
    let page = Browser::signed_in(&home).get("/energy");
    assert_eq!(page.text(".figure").trim(), "No reading");
    assert!(page.text(".warning").contains("Home Assistant"));
    assert!(!page.text("main").contains("an hour"));
}

#[test]
fn a_lagging_meter_is_read_again_and_the_result_is_kept() {
    for (later_watts, minute, sentence) in [
        (
            "200",
            "01",
            "The draw fell by 6.8 kilowatts, of 7 promised.",
        ),
        ("7000", "05", "The draw fell by 0 kilowatts, of 7 promised."),
    ] {
        let mut home = TestHome::empty();
        let house = connect(&home);
        let periods = json!([{ "rate": 0.5, "from": "16:00", "to": "21:00" }]);
        let tariff = json!({ "tariff": { "rate": 0.3, "periods": periods } });
        home.write("settings_update", tariff);
        house.lock().unwrap().meter_lags = true;
        let pending = home.call("energy_shift", json!({}));
        let approving = format!("approve {} --json", text(&pending["actionId"]));
        expect(
            &home.json(&approving),
            json!({ "deliveredReductionKw": null, "spoken": "~hasn't caught up" }),
        );
        Browser::signed_in(&home).get("/energy").says("Waiting");

        house.lock().unwrap().entities["sensor.car"]["state"] = later_watts.into();
        home.at(&format!("2027-03-09T17:{minute}:00-08:00"));
        home.ok("tick");
        expect(
            &home.json(&approving),
            json!({ "replayed": true, "spoken": format!("~{sentence}") }),
        );
        home.at("2027-03-10T09:00:00-08:00");
        Browser::signed_in(&home).get("/energy").says(sentence);
    }
}

#[test]
fn the_tariff_form_opens_filled_and_keeps_every_period() {
    let home = TestHome::empty();
    let periods = json!([
        { "rate": 0.51234, "from": "16:00", "to": "21:00", "days": ["mon", "wed"], "months": [6, 7] },
        { "rate": -0.02, "from": "11:00", "to": "13:00" },
        { "rate": 0.2, "from": "22:00", "to": "24:00", "days": ["sat", "sun"] },
    ]);
    let tariff = json!({ "tariff": { "rate": 0.3, "periods": periods } });
    home.write("settings_update", tariff);
    let stored = || home.json("export")["entries"]["tariff"]["electricity"].clone();
    let before = stored();
    let browser = Browser::signed_in(&home);
    let form = ["\"tariff\""];
    browser.see_through("/energy", &form, &[("rate", "0.35")]);
    assert_eq!(stored()["rate"], 350_000);
    assert_eq!(stored()["periods"], before["periods"]);

    browser
        .see_through("/energy", &form, &[("months-1", "13")])
        .says("is not a month");
    browser.see_through("/energy", &form, &[("rate-2", "")]);
    let kept = json!([before["periods"][0], before["periods"][2]]);
    assert_eq!(stored()["periods"], kept);
}

#[test]
fn a_thermostat_is_set_in_its_own_presets_steps_and_band() {
    let home = TestHome::empty();
    let house = connect(&home);
    let den = |field: &str| house.lock().unwrap().entities["climate.den"][field].clone();
    house.lock().unwrap().entities["climate.den"] = json!({
        "state": "heat", "temperature": 68, "target_temp_step": 2, "supported_features": 3,
        "hvac_modes": ["heat", "heat_cool"], "preset_modes": ["Home", "Away Mode"], "preset_mode": "Home",
    });
    home.write("device_set", set(json!({ "mode": "away mode" })));
    assert_eq!(den("preset_mode"), "Away Mode");
    home.write("device_set", set(json!({ "target_f": 71.5 })));
    assert_eq!(den("temperature"), 72.0);
    for state in [
        json!({ "low_f": 66, "high_f": 76 }),
        json!({ "mode": "heat_cool", "target_f": 70 }),
    ] {
        home.refused("device_set", set(state), "invalid");
    }
    expect(
        &home.call("device_set", set(json!({ "mode": "heat_cool" }))),
        json!({ "spoken": "~Home Assistant said “The den is in holiday mode”." }),
    );

    house.lock().unwrap().entities["climate.den"] = json!({
        "state": "heat_cool", "temperature": 70, "target_temp_low": 66, "target_temp_high": 76,
        "hvac_modes": ["heat", "heat_cool"],
    });
    expect(
        &home.write("device_set", set(json!({ "low_f": 70 }))),
        json!({ "spoken": "~between 70 °F and 76 °F" }),
    );
    expect(
        &home.write("device_set", set(json!({ "target_f": 68 }))),
        json!({ "spoken": "~between 65 °F and 71 °F" }),
    );
    for state in [
        json!({ "low_f": 75 }),
        json!({ "high_f": 99 }),
        json!({ "low_f": 60, "target_f": 70 }),
    ] {
        home.refused("device_set", set(state), "invalid");
    }
    Browser::signed_in(&home).see_through("/devices", &["Cool above"], &[("high-f", "74")]);
    assert_eq!(
        [den("target_temp_low"), den("target_temp_high")],
        [65.0, 74.0]
    );
}
