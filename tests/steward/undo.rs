use crate::support::*;

fn entries(home: &TestHome) -> Value {
    home.json("export")["entries"].take()
}

/// Seeded: after any run of edits, undoing them one by one passes back through every state that the
/// household was in.
#[test]
fn any_edits_followed_by_their_undos_restore_the_household() {
    let edit = |tool: &'static str, edit: Value| (tool, json!({ "edits": [edit] }));
    let mut all = vec![
        ("restock_for_meals", json!({})),
        ("groceries_add", json!({ "name": "blueberries" })),
        ("chore_log", json!({ "chore": "dog" })),
        (
            "settings_update",
            json!({ "brief": "deep", "aliases": [{ "name": "dhania", "means": "cilantro" }] }),
        ),
        (
            "policy_set",
            json!({ "tool": "chore_log", "gate": "confirm" }),
        ),
        edit(
            "pantry_update",
            json!({ "op": "use", "name": "rice", "quantity": 1, "unit": "cup" }),
        ),
        edit(
            "groceries_update",
            json!({ "op": "put_away", "name": "blueberries" }),
        ),
        edit(
            "mealplan_update",
            json!({ "op": "cooked", "date": "today" }),
        ),
        edit(
            "mealplan_update",
            json!({ "op": "move", "date": "tomorrow", "to_date": "Thursday" }),
        ),
        edit(
            "recipes_update",
            json!({ "op": "remove", "name": "fajita" }),
        ),
        edit("members_update", json!({ "op": "remove", "name": "Leo" })),
        edit("chores_update", json!({ "op": "skip", "name": "plants" })),
        edit("reminders_update", json!({ "op": "done", "text": "form" })),
        edit("bills_update", json!({ "op": "pay", "name": "water" })),
        edit(
            "expenses_update",
            json!({ "op": "add", "amount": 5, "date": "2026-11-02" }),
        ),
    ];
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..3 {
        let home = TestHome::demo();
        let mut states = Vec::new();
        home.write("groceries_add", json!({ "name": "blueberries" }));
        random.shuffle(&mut all);
        for (tool, arguments) in &all {
            states.push(entries(&home));
            expect(
                &home.write(tool, arguments.clone()),
                json!({ "writeApplied": true }),
            );
        }
        while let Some(state) = states.pop() {
            home.write("action_undo", json!({}));
            assert_eq!(entries(&home), state, "undoing {}", all[states.len()].0);
        }
        home.ok("audit verify");
    }
}

#[test]
fn undo_keeps_later_unrelated_edits_refuses_conflicts_and_happens_once() {
    let home = TestHome::demo();
    let id = |result: Value| json!({ "action_id": result["actionId"] });
    let more = id(home.write("groceries_add", json!({ "name": "blueberries" })));
    let tea = id(home.write("groceries_add", json!({ "name": "tea" })));
    home.edit(
        "groceries_update",
        json!([{ "op": "check", "name": "blueberries" }, { "op": "set", "name": "tea", "quantity": 4 }]),
    );
    expect(
        &home.refused("action_undo", tea, "invalid"),
        json!({ "spoken": "~tea has been changed since" }),
    );
    expect(
        &home.call_as(
            &home.ok("token --toolsets core"),
            "action_undo",
            more.clone(),
        ),
        json!({ "error": { "code": "forbidden" } }),
    );
    expect(
        &home.call("action_undo", more.clone()),
        json!({ "writeApplied": true, "spoken": "~not anything in the real world" }),
    );
    expect(
        &home.call("groceries_get", json!({})),
        json!({ "items": [{ "quantity": 4 }, { "quantity": 2, "checked": true }] }),
    );
    home.refused("action_undo", more, "invalid");
    home.write("groceries_add", json!({ "name": "jam" }));
    expect(
        &home.call("action_undo", json!({})),
        json!({ "gate": "confirm", "gateRule": "deleting" }),
    );
}
