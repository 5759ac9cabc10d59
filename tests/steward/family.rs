use std::io::Write;

use crate::support::*;

fn edits(edit: Value) -> Value {
    json!({ "edits": [edit] })
}

#[test]
fn whatever_lowers_a_guard_needs_the_console_and_no_assistant_can_approve_it() {
    let home = TestHome::demo();
    let trusted = home.ok("token --trusted");
    for (tool, arguments) in [
        (
            "policy_set",
            json!({ "tool": "restock_for_meals", "gate": "run" }),
        ),
        (
            "members_update",
            edits(json!({ "op": "add", "name": "Assistant", "role": "adult" })),
        ),
        (
            "members_update",
            edits(json!({ "op": "edit", "name": "Maya", "role": "adult" })),
        ),
        (
            "members_update",
            edits(json!({ "op": "remove", "name": "Leo" })),
        ),
        ("settings_update", json!({ "spend_cap": 41 })),
        (
            "settings_update",
            json!({ "curfew": { "from": "23:00", "to": "06:00" } }),
        ),
        ("settings_update", json!({ "timezone": "Asia/Tokyo" })),
    ] {
        let pending = home.call(tool, arguments);
        expect(&pending, json!({ "gate": "console" }));
        expect(
            &home.call_as(
                &trusted,
                "action_confirm",
                json!({ "action_id": pending["actionId"], "member": "Noor" }),
            ),
            json!({ "error": { "code": "needs_person" } }),
        );
    }
    expect(
        &home.call(
            "settings_update",
            json!({ "spend_cap": 30, "curfew": { "from": "21:00", "to": "06:00" } }),
        ),
        json!({ "writeApplied": true }),
    );
    expect(
        &home.call("action_undo", json!({})),
        json!({ "gate": "console", "gateRule": "relaxing a rule" }),
    );
    expect(
        &home.call(
            "members_update",
            edits(json!({ "op": "edit", "name": "Maya", "allergies": ["walnuts"] })),
        ),
        json!({ "writeApplied": true, "spoken": "~Maya is allergic" }),
    );
    expect(
        &home.call("action_undo", json!({})),
        json!({ "gate": "console", "gateRule": "removing an allergy" }),
    );
    home.refused(
        "settings_update",
        json!({ "timezone": "Mars/Olympus" }),
        "invalid",
    );
}

#[test]
fn a_policy_moves_a_gate_within_its_floor_and_a_claimed_member_only_raises_it() {
    let home = TestHome::demo();
    for (tool, gate) in [
        ("policy_set", "person"),
        ("bills_update", "run"),
        ("pantry_update", "preview"),
        ("groceries_get", "confirm"),
    ] {
        home.refused(
            "policy_set",
            json!({ "tool": tool, "gate": gate }),
            "invalid",
        );
    }
    for policy in [
        json!({ "gate": "confirm" }),
        json!({ "gate": "person", "for_member": "leo" }),
        json!({ "gate": "run", "for_member": "Noor" }),
    ] {
        let mut policy = policy;
        policy["tool"] = "groceries_add".into();
        home.write("policy_set", policy);
    }
    for (member, gate) in [
        (Value::Null, "confirm"),
        ("Noor".into(), "confirm"),
        ("LEO".into(), "person"),
    ] {
        expect(
            &home.call(
                "groceries_add",
                json!({ "name": "candy", "member": member }),
            ),
            json!({ "gate": gate }),
        );
    }
    home.refused(
        "groceries_add",
        json!({ "name": "candy", "member": "Zed" }),
        "not_found",
    );
    home.write(
        "policy_set",
        json!({ "tool": "restock_for_meals", "gate": "run" }),
    );
    expect(
        &home.call("restock_for_meals", json!({})),
        json!({ "writeApplied": true }),
    );
}

#[test]
fn a_pin_passes_the_person_gate_on_a_trusted_token_leaves_no_trace_and_locks() {
    let mut home = TestHome::demo();
    let set_pin = |home: &TestHome| {
        let mut setting = home
            .command(&["pin", "Noor"])
            .stdin(std::process::Stdio::piped())
            .stdout(std::process::Stdio::null())
            .spawn()
            .unwrap();
        writeln!(setting.stdin.take().unwrap(), "7391046285").unwrap();
        assert!(setting.wait().unwrap().success());
    };
    set_pin(&home);
    let trusted = home.ok("token --trusted");
    let confirm = |home: &TestHome, token: &str, id: &Value, pin: &str| {
        home.call_as(
            token,
            "action_confirm",
            json!({ "action_id": id, "member": "Noor", "pin": pin }),
        )
    };
    let tea = crate::planner::plan(&home, "put tea on the list")["actionId"].take();
    let policy = home.call(
        "policy_set",
        json!({ "tool": "chore_log", "gate": "person" }),
    )["actionId"]
        .take();
    expect(
        &confirm(&home, home.token(), &tea, "7391046285"),
        json!({ "spoken": "~not trusted" }),
    );
    expect(
        &confirm(&home, &trusted, &policy, "7391046285"),
        json!({ "error": { "code": "needs_person" } }),
    );
    for _ in 0..5 {
        home.at(TUESDAY);
        expect(
            &confirm(&home, &trusted, &tea, "0000"),
            json!({ "spoken": "~not right" }),
        );
    }
    expect(
        &confirm(&home, &trusted, &tea, "7391046285"),
        json!({ "spoken": "~locked" }),
    );
    set_pin(&home);
    let done = confirm(&home, &trusted, &tea, "73910 46285");
    expect(&done, json!({ "writeApplied": true }));
    let log = std::fs::read_to_string(home.folder.path().join("log")).unwrap();
    assert!(
        !format!(
            "{done}{log}{}{}",
            home.ok("export"),
            home.call("actions_list", json!({ "status": "all" }))
        )
        .contains("73910")
    );
}

#[test]
fn chores_come_round_by_the_calendar_and_leave_no_backlog() {
    for (due, repeat, from, done, next) in [
        ("2027-01-31", "monthly", "due", "2027-01-31", "2027-02-28"),
        ("2027-01-31", "monthly", "due", "2027-03-09", "2027-03-31"),
        ("2027-03-12", "weekly", "due", "2027-03-09", "2027-03-19"),
        ("2027-03-12", "weekdays", "due", "2027-03-12", "2027-03-15"),
        (
            "2027-01-05",
            "FREQ=WEEKLY;INTERVAL=2",
            "due",
            "2027-03-09",
            "2027-03-16",
        ),
        (
            "2027-01-05",
            "FREQ=DAILY;INTERVAL=10",
            "done",
            "2027-03-09",
            "2027-03-19",
        ),
        ("2027-03-20", "monthly", "done", "2027-01-31", "2027-02-28"),
        (
            "2027-03-06",
            "FREQ=WEEKLY;INTERVAL=2;BYDAY=SA",
            "done",
            "2027-03-09",
            "2027-03-20",
        ),
        (
            "2027-03-06",
            "FREQ=WEEKLY;INTERVAL=2;BYDAY=SA",
            "done",
            "2027-03-06",
            "2027-03-20",
        ),
    ] {
        let mut home = TestHome::empty();
        home.at(&format!("{done}T23:30:00-08:00"));
        home.write(
            "chores_update",
            edits(json!({ "op": "add", "name": "mop", "due": due, "repeat": repeat, "repeat_from": from })),
        );
        home.write("chore_log", json!({ "chore": "mop" }));
        expect(
            &home.call("chores_get", json!({})),
            json!({ "chores": [{ "due": next }] }),
        );
    }
}

#[test]
fn turns_pass_fairly_and_a_leaver_hands_theirs_on_and_keeps_their_history() {
    let home = TestHome::demo();
    let turn = || {
        home.call("chores_get", json!({}))["chores"]
            .as_array()
            .unwrap()
            .iter()
            .find(|chore| chore["name"] == "dishes")
            .unwrap()["assignee"]
            .clone()
    };
    home.write("chore_log", json!({ "chore": "recycling", "by": "Noor" }));
    home.write("chores_update", edits(json!({ "op": "add", "name": "dishes", "repeat": "daily", "assignees": ["Noor", "Maya", "Sam"], "rotation": "least_done" })));
    assert_eq!(turn(), "Maya");
    home.write("chore_log", json!({ "chore": "dishes" }));
    home.write(
        "chores_update",
        edits(json!({ "op": "skip", "name": "dishes" })),
    );
    assert_eq!(turn(), "Sam");
    home.edit(
        "chores_update",
        json!([{ "op": "rotate", "name": "dishes" }, { "op": "rotate", "name": "dishes" }]),
    );
    home.write(
        "members_update",
        edits(json!({ "op": "remove", "name": "Maya" })),
    );
    assert_eq!(turn(), "Sam");
    expect(
        &home.call("chores_get", json!({})),
        json!({ "history": [{ "by": "Noor" }, { "by": "Maya" }] }),
    );
}

#[test]
fn a_member_who_has_a_policy_leaves_only_by_the_console() {
    let home = TestHome::empty();
    home.edit(
        "members_update",
        json!([{ "op": "add", "name": "Kid", "role": "child" }]),
    );
    home.write(
        "policy_set",
        json!({ "tool": "chores_update", "gate": "console", "for_member": "Kid" }),
    );
    expect(
        &home.call(
            "members_update",
            edits(json!({ "op": "remove", "name": "Kid" })),
        ),
        json!({ "gate": "console" }),
    );
    home.edit(
        "members_update",
        json!([{ "op": "remove", "name": "Kid" }, { "op": "add", "name": "KID", "role": "child" }]),
    );
    let chore = json!({ "edits": [{ "op": "add", "name": "mop" }], "member": "Kid" });
    expect(
        &home.call("chores_update", chore),
        json!({ "gate": "console" }),
    );
}
