//! Households as each released format stored them. See `fixtures/`.

use crate::support::*;

fn unfinished() -> (TestHome, Value) {
    let kept: Value =
        serde_json::from_str(include_str!("../../fixtures/format-1/unfinished.json")).unwrap();
    let mut home = TestHome::bare();
    home.file(
        "data/steward.db",
        include_bytes!("../../fixtures/format-1/unfinished.db"),
    );
    home.env
        .insert("STEWARD_SECRET".into(), text(&kept["secret"]).into());
    home.env
        .insert("STEWARD_PUBLIC_URL".into(), "https://home.example".into());
    (home, kept)
}

fn count(home: &TestHome, condition: &str) -> i64 {
    let query = format!("SELECT count(*) FROM items WHERE pk = 'h#demo' AND {condition}");
    home.database()
        .query_row(&query, [], |row| row.get(0))
        .unwrap()
}

/// It has an entry of every kind, past months, an archive, an erased row, a waiting action and a
/// load shift under way.
#[test]
fn a_household_stored_in_format_1_opens_whole_and_carries_on() {
    let kept: Value =
        serde_json::from_str(include_str!("../../fixtures/format-1/expected.json")).unwrap();
    let mut home = TestHome::bare();
    home.file(
        "data/steward.db",
        include_bytes!("../../fixtures/format-1/steward.db"),
    );
    home.env
        .insert("STEWARD_SECRET".into(), text(&kept["secret"]).into());
    expect(&home.json("export"), kept["export"].clone());

    let call = |tool, arguments| home.call_as(text(&kept["token"]), tool, arguments);
    expect(
        &call("budget_get", json!({}))["balances"][1],
        json!({ "member": "Maya", "amount": 6.67 }),
    );
    expect(
        &call("pantry_query", json!({ "item": "crème fraîches" })),
        json!({ "item": { "quantity": 0.333 } }),
    );
    expect(
        &call(
            "groceries_add",
            json!({ "name": "tea", "request_id": "tea" }),
        ),
        json!({ "replayed": true }),
    );
    let approval =
        json!({ "action_id": kept["pendingAction"], "member": "Noor", "pin": kept["pin"] });
    expect(
        &call("action_confirm", approval),
        json!({ "writeApplied": true, "changes": [{ "name": "tea" }] }),
    );
    expect(
        &call(
            "order_place",
            json!({ "items": [{ "name": "popcorn" }], "dry_run": true }),
        ),
        json!({ "total": 3.5 }),
    );

    let paused = call("energy_get", json!({}))["totalKw"].as_f64().unwrap();
    home.at("2027-03-09T21:01:00-08:00");
    home.ok("tick");
    assert!(
        home.call("energy_get", json!({}))["totalKw"]
            .as_f64()
            .unwrap()
            > paused
    );
    assert!(home.ok("audit verify").contains("intact"));
}

#[test]
fn a_lost_row_and_a_former_members_policy_of_format_1_stop_nothing() {
    let (home, _) = unfinished();
    expect(
        &home.call("mealplan_get", json!({ "days": 1 })),
        json!({ "plan": [{ "meal": "Soup", "cooked": true }] }),
    );
    browser::Browser::signed_in(&home).get("/").says("Soup");

    let other = TestHome::bare();
    other.file("backup.json", home.ok("export"));
    other.ok("import backup.json --yes");
    expect(
        &other.call("household_summary", json!({})),
        json!({ "error": null }),
    );

    let removed = home.write(
        "policy_set",
        json!({ "tool": "chore_log", "for_member": "Maya" }),
    );
    expect(
        &removed,
        json!({ "changes": [{ "kind": "policy", "after": null }] }),
    );
}

#[test]
fn work_that_format_1_left_unfinished_is_finished() {
    let (mut home, kept) = unfinished();
    assert!(home.ok("export").contains("under the gnome"));
    home.at("2027-03-09T17:02:00-08:00");
    // The failures are two notices, whose address is a closed port.
    expect(&home.json("tick"), json!({ "failed": 2 }));
    assert!(!home.ok("export").contains("under the gnome"));
    assert_eq!(
        count(&home, "(sk LIKE 'effects#%' OR sk LIKE 'erase#%')"),
        0
    );
    let devices = home.call("devices_get", json!({}));
    let mut devices = devices["devices"].as_array().unwrap().iter();
    assert!(devices.any(|device| holds(
        device,
        &json!({ "name": "porch light", "state": { "on": true } })
    )));

    expect(
        &home.call("actions_list", json!({})),
        json!({ "actions": [{ "actionId": kept["waitingAction"] }] }),
    );
    home.ok(&format!("approve {}", text(&kept["waitingAction"])));
    home.refused(
        "action_undo",
        json!({ "action_id": kept["undoneAction"] }),
        "invalid",
    );
    home.write(
        "action_undo",
        json!({ "action_id": kept["undoableAction"] }),
    );
    assert!(home.ok("audit verify").contains("intact"));
}

#[test]
fn once_upgraded_a_household_keeps_its_credentials_and_believes_nothing_unsigned() {
    let (mut home, kept) = unfinished();
    let select = "SELECT body FROM items WHERE sk LIKE 'password#%'";
    let unsigned: Vec<u8> = home
        .database()
        .query_row(select, [], |row| row.get(0))
        .unwrap();
    home.call("groceries_add", json!({ "name": "jam" }));
    home.at("2027-03-09T17:02:00-08:00");
    home.ok("tick");
    let is_vouched_for = "(sk LIKE 'doc#%' OR sk LIKE 'row#%' OR sk LIKE 'audit#%')";
    assert_eq!(
        count(
            &home,
            &format!("substr(body, 1, 1) < x'02' AND NOT {is_vouched_for}")
        ),
        0
    );

    let refreshing = [
        ("grant_type", "refresh_token"),
        ("refresh_token", text(&kept["refreshToken"])),
        ("client_id", text(&kept["clientId"])),
        ("client_secret", text(&kept["clientSecret"])),
    ];
    let tokens = http::send(
        http::CLIENT
            .post(format!("{}/oauth/token", home.origin()))
            .form(&refreshing),
    )
    .json();
    expect(
        &home.call_as(text(&tokens["access_token"]), "health", json!({})),
        json!({ "ok": true }),
    );

    let sign_in = || {
        let browser = browser::Browser::new(&home);
        let typed = [("name", "Noor"), ("password", text(&kept["password"]))];
        browser
            .submit(&browser.get("/sign-in"), &["password"], &typed)
            .text("main")
    };
    assert!(sign_in().contains("Soup"));
    let update = "UPDATE items SET body = ? WHERE sk LIKE 'password#%'";
    home.database().execute(update, [unsigned]).unwrap();
    assert!(!sign_in().contains("Soup"));
}

#[test]
fn a_household_stored_in_format_2_opens_whole_and_carries_on() {
    let kept: Value =
        serde_json::from_str(include_str!("../../fixtures/format-2/expected.json")).unwrap();
    let mut home = TestHome::bare();
    home.file(
        "data/steward.db",
        include_bytes!("../../fixtures/format-2/steward.db"),
    );
    home.env
        .insert("STEWARD_SECRET".into(), text(&kept["secret"]).into());
    expect(&home.json("export"), kept["export"].clone());

    let call = |tool, arguments| home.call_as(text(&kept["token"]), tool, arguments);
    expect(
        &call(
            "groceries_add",
            json!({ "name": "tea", "request_id": "tea" }),
        ),
        json!({ "replayed": true }),
    );
    let approval =
        json!({ "action_id": kept["pendingAction"], "member": "Noor", "pin": kept["pin"] });
    expect(
        &call("action_confirm", approval),
        json!({ "writeApplied": true }),
    );
    let paused = call("energy_get", json!({}))["totalKw"].as_f64();

    home.at("2027-03-09T21:01:00-08:00");
    expect(&home.json("tick"), json!({ "lapsed": 1, "failed": 0 }));
    assert!(home.call("energy_get", json!({}))["totalKw"].as_f64() > paused);
    assert!(home.ok("audit verify").contains("intact"));
}

#[test]
fn stock_of_format_1_ages_from_the_first_write_and_earlier_meals_take_none() {
    let (mut home, _) = unfinished();
    let thighs = |home: &TestHome| {
        home.call("pantry_query", json!({ "item": "chicken thighs" }))["item"].take()
    };
    home.at("2027-03-25T12:00:00-07:00");
    expect(&thighs(&home), json!({ "quantity": 4, "doubtful": false }));
    home.write("groceries_add", json!({ "name": "jam" }));
    home.at("2027-03-26T12:00:00-07:00");
    let steak = home.call("pantry_query", json!({ "item": "flank steak" }));
    expect(
        &steak["item"],
        json!({ "quantity": 0.5, "doubtful": false }),
    );
    home.at("2027-04-05T12:00:00-07:00");
    expect(&thighs(&home), json!({ "quantity": 4, "doubtful": true }));
}
