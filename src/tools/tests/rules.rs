//! Each kind's rules, by the routes that could get round them.

use serde_json::{Value, json};

use super::home::{Home, START, edit};
use crate::{plan::Gate, values::Code};

async fn undo_gate(home: &Home, action_id: &Option<String>) -> Gate {
    let undoing = json!({ "action_id": action_id });
    home.preview("action_undo", undoing)
        .await
        .unwrap()
        .report
        .gate
}

#[tokio::test]
async fn a_spend_cap_never_outlives_its_currency() {
    let home = Home::demo().await;
    let to_won = home
        .run("settings_update", json!({ "currency": "KRW" }))
        .await;
    home.run("settings_update", json!({ "spend_cap": 500_000 }))
        .await;
    assert_eq!(home.undo(&to_won).await.unwrap_err().code, Code::Invalid);
    let cap = &home.export().await["entries"]["settings"]["household"]["spendCap"];
    assert_eq!(*cap, json!({ "currency": "KRW", "minor": 500_000 }));
}

#[tokio::test]
async fn an_undo_keeps_to_the_limit_of_the_list() {
    let home = Home::empty_at(START).await;
    let line = |number: u32| format!("zork{number}q");
    home.run("groceries_add", json!({ "name": "tea" })).await;
    let removal = home
        .edit("groceries_update", json!({ "op": "remove", "name": "tea" }))
        .await;
    for start in (0..1_000).step_by(200) {
        let lines: Vec<String> = (start..start + 200).map(line).collect();
        home.run("groceries_add", json!({ "lines": lines })).await;
    }
    assert_eq!(home.undo(&removal).await.unwrap_err().code, Code::Limit);
}

#[tokio::test]
async fn an_order_that_has_come_to_pass_the_cap_is_shown_again_before_it_runs() {
    let home = Home::demo().await;
    home.run("settings_update", json!({ "spend_cap": 20 }))
        .await;
    let mut waiting = Vec::new();
    for (name, quantity) in [("popcorn", 3), ("apple juice", 3)] {
        let order = json!({ "items": [{ "name": name, "quantity": quantity }] });
        let pending = home.call("order_place", order).await;
        assert_eq!(pending["gate"], "confirm");
        waiting.push(pending["actionId"].as_str().unwrap().to_owned());
    }
    assert!(home.approve(&waiting[0]).await.unwrap().write_applied());
    let second = home.approve(&waiting[1]).await.unwrap();
    assert!(second.has_changed() && !second.write_applied());
    assert_eq!(second.report.gate, Gate::Person);
    assert!(second.spoken().contains("cap"), "{}", second.spoken());
}

#[tokio::test]
async fn a_member_who_leaves_takes_their_policies_and_an_undo_brings_both_back() {
    let home = Home::demo().await;
    let policy = json!({ "tool": "chore_log", "gate": "person", "for_member": "Maya" });
    home.run("policy_set", policy).await;
    let policies = async || {
        home.export().await["entries"]["policy"]
            .as_object()
            .unwrap()
            .len()
    };
    let removal = home
        .edit("members_update", json!({ "op": "remove", "name": "Maya" }))
        .await;
    assert_eq!((removal.report.gate, policies().await), (Gate::Console, 0));
    home.undo(&removal).await.unwrap();
    assert_eq!(policies().await, 1);
}

#[tokio::test]
async fn an_alias_takes_nothing_from_what_is_known_of_a_food() {
    let home = Home::demo().await;
    let alias = |name: &str, means: &str| json!({ "aliases": [{ "name": name, "means": means }] });
    home.run("settings_update", alias("peanuts", "carrots"))
        .await;
    let satay = json!({ "op": "save", "name": "Satay", "ingredients": ["1 cup peanuts"] });
    home.edit("recipes_update", satay).await;
    let planned = home
        .edit(
            "mealplan_update",
            json!({ "op": "set", "date": "today", "recipe": "Satay" }),
        )
        .await;
    assert!(planned.spoken().contains("Sam"), "{}", planned.spoken());
}

#[tokio::test]
async fn undoing_what_tightened_a_rule_needs_an_adult() {
    let home = Home::demo().await;
    let allergy = json!({ "op": "edit", "name": "Maya", "allergies": ["sesame"] });
    for tightened in [
        home.edit("members_update", allergy).await,
        home.run("settings_update", json!({ "spend_cap": 10 }))
            .await,
        home.run("settings_update", json!({ "outing_budget": 5 }))
            .await,
    ] {
        assert_eq!(tightened.report.gate, Gate::Run);
        assert_eq!(undo_gate(&home, &tightened.action_id).await, Gate::Console);
    }
}

#[tokio::test]
async fn a_preview_names_what_changes() {
    let home = Home::demo().await;
    let lines = ["1½ lb flank steak", "1 cup peanuts"];
    for (tool, change, words) in [
        (
            "chores_update",
            json!({ "op": "edit", "name": "dog", "rotation": "least_done" }),
            "least",
        ),
        (
            "chores_update",
            json!({ "op": "edit", "name": "dog", "repeat_from": "done" }),
            "done",
        ),
        (
            "recipes_update",
            json!({ "op": "save", "name": "Steak fajita bowls", "ingredients": lines }),
            "peanuts",
        ),
        (
            "bills_update",
            json!({ "op": "edit", "name": "Internet", "category": "media" }),
            "media",
        ),
    ] {
        let preview = home.preview(tool, edit(change)).await.unwrap();
        let shown = preview.report.change_lines().join("\n");
        assert!(shown.contains(words), "{shown}");
    }
}

#[tokio::test]
async fn an_argument_that_its_op_does_not_take_is_named() {
    let home = Home::demo().await;
    let warnings = async |edits: Value| {
        home.call("pantry_update", json!({ "edits": edits })).await["warnings"].take()
    };
    let using = json!({ "op": "use", "name": "eggs", "quantity": 1 });
    assert_eq!(warnings(json!([using])).await, json!([]));
    let dated = json!({ "op": "use", "name": "rice", "quantity": 1, "expires": "tomorrow" });
    assert_eq!(
        warnings(json!([using, dated])).await,
        json!(["Edit 2: I ignored expires, which the op use does not take."])
    );
}

#[tokio::test]
async fn a_backup_meets_the_same_rules_as_a_tool() {
    let home = Home::demo().await;
    let good = home.export().await;
    let mut crowded = good.clone();
    for number in 0..30 {
        let name = format!("guest{number}");
        crowded["entries"]["member"][&name] =
            json!({ "name": name, "role": "child", "allergies": [] });
    }
    assert_eq!(home.restore(&crowded).await.unwrap_err().code, Code::Limit);
    let mut lost = good.clone();
    lost["entries"]["settings"]["household"]["timezone"] = "Nowhere/Land".into();
    assert_eq!(home.restore(&lost).await.unwrap_err().code, Code::Invalid);
    assert_eq!(home.export().await["entries"], good["entries"]);
}

#[tokio::test]
async fn a_routine_cannot_relax_a_rule_for_one_step_and_put_it_back_unseen() {
    let home = Home::demo().await;
    let sam = |allergies: Value| {
        (
            "members_update",
            edit(json!({ "op": "edit", "name": "Sam", "allergies": allergies })),
        )
    };
    let zone = |zone: &str| ("settings_update", json!({ "timezone": zone }));
    let order = |name: &str| ("order_place", json!({ "items": [{ "name": name }] }));
    for (steps, words) in [
        (
            [
                sam(json!([])),
                order("peanut brittle"),
                sam(json!(["peanuts"])),
            ],
            "Sam",
        ),
        (
            [
                zone("Asia/Tokyo"),
                order("popcorn"),
                zone("America/Los_Angeles"),
            ],
            "Tokyo",
        ),
    ] {
        let steps = steps.map(|(tool, arguments)| json!({ "tool": tool, "arguments": arguments }));
        home.edit(
            "routines_update",
            json!({ "op": "save", "name": "treat", "steps": steps }),
        )
        .await;
        let report = home
            .preview("routine_run", json!({ "routine": "treat" }))
            .await
            .unwrap()
            .report;
        assert_eq!(report.gate, Gate::Console);
        let first = report.change_lines()[0];
        assert!(
            first.contains(words) && first.ends_with("partway through"),
            "{first}"
        );
    }
}

#[tokio::test]
async fn a_meal_that_an_undo_brings_back_is_checked_for_allergies() {
    let home = Home::demo().await;
    let removal = home
        .edit(
            "mealplan_update",
            json!({ "op": "remove", "date": "today" }),
        )
        .await;
    home.edit(
        "members_update",
        json!({ "op": "edit", "name": "Maya", "allergies": ["walnuts"] }),
    )
    .await;
    let spoken = home.undo(&removal).await.unwrap().spoken();
    assert!(spoken.contains("Maya is allergic to walnuts"), "{spoken}");
}

#[tokio::test]
async fn changing_what_a_households_word_for_an_allergy_means_needs_an_adult() {
    let home = Home::demo().await;
    let meaning = |means: &str| json!({ "aliases": [{ "name": "green sauce", "means": means }] });
    home.run("settings_update", meaning("pesto")).await;
    home.edit(
        "members_update",
        json!({ "op": "edit", "name": "Maya", "allergies": ["green sauce"] }),
    )
    .await;
    assert_eq!(
        home.run("settings_update", meaning("milk"))
            .await
            .report
            .gate,
        Gate::Console
    );
}
