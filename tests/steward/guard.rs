use crate::support::*;

fn clear() -> Value {
    json!({ "edits": [{ "op": "clear" }] })
}

#[test]
fn a_token_commits_what_it_showed_and_only_while_that_holds() {
    let mut home = TestHome::demo();
    let shown = home.refused(
        "restock_for_meals",
        json!({ "days": 2 }),
        "preview_required",
    );
    let with = |shown: &Value| json!({ "days": 2.0, "expected_token": shown["previewToken"], "skip": null });
    home.refused(
        "restock_for_meals",
        json!({ "days": 1, "expected_token": shown["previewToken"] }),
        "preview_changed",
    );
    home.refused(
        "restock_for_meals",
        json!({ "days": 2, "expected_token": format!("{}A", text(&shown["previewToken"])) }),
        "invalid",
    );

    home.write(
        "groceries_add",
        json!({ "name": "bell peppers", "quantity": 2 }),
    );
    let fresh = home.refused("restock_for_meals", with(&shown), "preview_changed");
    home.write("chore_log", json!({ "chore": "plants" }));
    home.at("2027-03-09T17:09:00-08:00");
    expect(
        &home.call("restock_for_meals", with(&fresh)),
        json!({ "writeApplied": true, "changes": fresh["changes"], "added": fresh["added"] }),
    );

    home.at("2027-03-20T17:00:00-07:00");
    home.refused("restock_for_meals", with(&shown), "expired");
    expect(
        &home.call("restock_for_meals", with(&fresh)),
        json!({ "replayed": true, "writeApplied": false, "added": fresh["added"] }),
    );
}

#[test]
fn a_request_id_replays_its_own_request_and_refuses_another() {
    let home = TestHome::empty();
    let request = json!({ "name": "milk", "quantity": 2, "request_id": "r" });
    let first = home.write("groceries_add", request.clone());
    expect(
        &home.call("groceries_add", request),
        json!({ "replayed": true, "actionId": first["actionId"] }),
    );
    home.refused(
        "groceries_add",
        json!({ "name": "milk", "request_id": "r" }),
        "request_id_reused",
    );
    assert_eq!(home.list(), ["2 milk"]);
}

#[test]
fn a_token_never_lowers_a_gate_and_a_confirmation_runs_once() {
    let home = TestHome::demo();
    let mut arguments = clear();
    arguments["dry_run"] = true.into();
    arguments["expected_token"] =
        home.call("groceries_update", arguments.clone())["previewToken"].take();
    let token = arguments["expected_token"].clone();
    arguments["dry_run"] = false.into();
    let pending = home.call("groceries_update", arguments.clone());
    expect(
        &pending,
        json!({ "status": "needs_confirmation", "gate": "confirm", "expiresAt": "2027-03-10T01:10:00Z" }),
    );
    expect(
        &home.call("groceries_update", arguments),
        json!({ "replayed": true, "actionId": pending["actionId"] }),
    );
    assert!(
        home.ok("pending")
            .contains("blueberries: removed, was 2 packs")
    );

    let id = json!({ "action_id": pending["actionId"] });
    let with_spent_token = json!({ "action_id": pending["actionId"], "expected_token": token });
    expect(
        &home.call("action_confirm", with_spent_token),
        json!({ "writeApplied": true, "changes": pending["changes"] }),
    );
    home.write("groceries_add", json!({ "name": "tea" }));
    expect(
        &home.call("action_confirm", id.clone()),
        json!({ "replayed": true }),
    );
    home.refused("action_reject", id.clone(), "not_pending");
    assert_eq!(home.list(), ["tea"]);
    expect(
        &home.call("audit_get", id),
        json!({ "rows": [{ "event": "proposed", "rule": "clearing" }, { "event": "executed" }] }),
    );
}

#[test]
fn a_yes_covers_only_what_was_shown() {
    let home = TestHome::demo();
    let id = home.call("groceries_update", clear())["actionId"].take();
    home.write("groceries_add", json!({ "name": "cake" }));
    let fresh = home.refused(
        "action_confirm",
        json!({ "action_id": id }),
        "preview_changed",
    );
    expect(
        &fresh,
        json!({ "changes": [{ "name": "blueberries" }, { "name": "cake" }] }),
    );
    home.fails(&format!("approve {}", text(&id)), "Things have changed");
    home.write(
        "action_confirm",
        json!({ "action_id": id, "expected_token": fresh["previewToken"] }),
    );
    assert!(home.list().is_empty());
}

#[test]
fn rejected_and_lapsed_actions_stay_dead_and_each_is_recorded_once() {
    let mut home = TestHome::demo();
    let [rejected, touched, forgotten] = [(); 3]
        .map(|()| json!({ "action_id": home.call("groceries_update", clear())["actionId"] }));
    expect(
        &home.call("action_reject", rejected.clone()),
        json!({ "status": "rejected" }),
    );
    home.refused("action_confirm", rejected, "not_pending");
    expect(
        &home.call("actions_list", json!({})),
        json!({ "actions": [{ "actionId": forgotten["action_id"] }, {}] }),
    );
    home.at("2027-03-09T17:10:01-08:00");
    expect(
        &home.call("actions_list", json!({})),
        json!({ "actions": [] }),
    );
    home.refused("action_confirm", touched.clone(), "expired");
    expect(
        &json!([home.json("tick"), home.json("tick")]),
        json!([{ "lapsed": 1 }, { "lapsed": 0 }]),
    );
    for action in [touched, forgotten] {
        home.refused("action_confirm", action.clone(), "expired");
        expect(
            &home.call("audit_get", action),
            json!({ "rows": [{ "event": "proposed" }, { "event": "expired" }] }),
        );
    }
}

#[test]
fn bad_input_is_refused_by_name_and_changes_nothing() {
    let home = TestHome::demo();
    let edits = |edits: Value| json!({ "edits": edits });
    for (tool, arguments, code, named) in [
        (
            "pantry_update",
            edits(
                json!([{ "op": "set", "name": "tea", "quantity": 1 }, { "op": "set", "name": "jam", "quantity": -1 }]),
            ),
            "invalid",
            "~Edit 2",
        ),
        (
            "pantry_update",
            edits(json!([{ "op": "eat", "name": "tea" }])),
            "invalid",
            "~“eat” is not a choice",
        ),
        (
            "pantry_update",
            edits(json!([{ "op": "use", "name": "oil", "quantity": 1 }])),
            "ambiguous",
            "~avocado oil or olive oil",
        ),
        (
            "pantry_update",
            edits(vec![json!({ "op": "set", "name": "tea" }); 201].into()),
            "limit",
            "~200 edits",
        ),
        (
            "groceries_add",
            json!({ "name": "tea", "quantity": "two" }),
            "invalid",
            "~must be a number",
        ),
        (
            "groceries_add",
            json!({ "name": "x".repeat(121) }),
            "limit",
            "~120 characters",
        ),
        (
            "groceries_add",
            json!({ "name": "blueberries", "quantity": 999_999 }),
            "limit",
            "~1,000,000",
        ),
        (
            "groceries_add",
            json!({ "name": "tea", "confirmed": true }),
            "invalid",
            "~confirmed",
        ),
        (
            "groceries_update",
            edits(json!([{ "op": "check", "name": "tea" }])),
            "not_found",
            "~on the list",
        ),
        (
            "mealplan_update",
            edits(json!([{ "op": "set", "date": "2027-02-30", "title": "soup" }])),
            "invalid",
            "~2027-02-30",
        ),
        (
            "restock_for_meals",
            json!({ "days": 15, "dry_run": true }),
            "invalid",
            "~1 to 14",
        ),
        (
            "chore_log",
            json!({ "chore": "dog", "by": "Zed" }),
            "not_found",
            "~Zed",
        ),
    ] {
        expect(
            &home.refused(tool, arguments, code),
            json!({ "spoken": named }),
        );
    }
}
