//! The bounds on one request: its work, and the bytes of a page.

use serde_json::{Value, json};

use super::home::{Home, START, edit};
use crate::{
    guard::budget::Budget,
    values::{limits, work},
};

/// Calls a tool with only so much of its request's budget left.
async fn call_with(home: &Home, units: u64, tool: &str, arguments: Value) -> Value {
    let budget = Budget::default();
    budget.spend(work::BUDGET - units);
    budget.run(home.call(tool, arguments)).await
}

#[tokio::test]
async fn edits_past_the_budget_are_refused_whole_and_a_single_one_never_is() {
    let home = Home::demo().await;
    let before = home.export().await;
    let rare = |number| json!({ "op": "add", "text": format!("leap {number}"), "at": "tomorrow 09:00", "repeat": "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=29;BYDAY=MO" });
    let edits = json!({ "edits": (0..20).map(rare).collect::<Vec<_>>() });
    let refused = call_with(&home, 2_000, "reminders_update", edits).await;
    assert_eq!(refused["error"]["code"], "limit", "{refused}");
    assert_eq!(home.export().await, before);
    let single = call_with(&home, 1, "reminders_update", edit(rare(0))).await;
    assert_eq!(single["status"], "executed", "{single}");
}

#[tokio::test]
async fn a_routine_stops_between_steps_and_one_of_fifty_light_steps_runs() {
    let home = Home::demo().await;
    let steps = vec![json!({ "tool": "groceries_add", "arguments": { "name": "tea" } }); 50];
    home.edit(
        "routines_update",
        json!({ "op": "save", "name": "tea", "steps": steps }),
    )
    .await;
    let run = json!({ "routine": "tea", "dry_run": true });
    let refused = call_with(&home, 100, "routine_run", run.clone()).await;
    assert!(
        refused["spoken"]
            .as_str()
            .unwrap()
            .contains("limit on work"),
        "{refused}"
    );
    assert_eq!(home.call("routine_run", run).await["status"], "dry_run");
}

#[tokio::test]
async fn a_recipe_with_very_long_steps_is_read_whole_a_page_at_a_time() {
    let home = Home::demo().await;
    let steps: Vec<String> = (0..20)
        .map(|number| format!("Layer {number}{}.", " and stir".repeat(1_000)))
        .collect();
    home.edit(
        "recipes_update",
        json!({ "op": "save", "name": "tome", "ingredients": ["1 egg"], "steps": steps }),
    )
    .await;
    let mut read = Vec::new();
    let mut ingredients = 0;
    let mut cursor = json!("0");
    while !cursor.is_null() {
        let page = home
            .call("recipe_get", json!({ "recipe": "tome", "cursor": cursor }))
            .await;
        assert!(page["recipe"]["steps"].to_string().len() < limits::PAGE_BYTES + 100);
        read.extend(
            page["recipe"]["steps"]
                .as_array()
                .unwrap()
                .iter()
                .map(|step| step["text"].clone()),
        );
        ingredients += page["recipe"]["ingredients"].as_array().unwrap().len();
        cursor = page["nextCursor"].clone();
    }
    assert_eq!(ingredients, 1);
    assert_eq!(read, steps);
}

#[tokio::test]
async fn two_hundred_meals_by_title_fit_beside_many_recipes() {
    let home = Home::demo().await;
    for first in [0, 200, 400] {
        let save = |number| json!({ "op": "save", "name": format!("stew {number}"), "ingredients": ["1 egg"] });
        let edits: Vec<Value> = (first..first + 200).map(save).collect();
        home.call("recipes_update", json!({ "edits": edits })).await;
    }
    let today = jiff::tz::TimeZone::UTC.to_datetime(START).date();
    let set = |day: jiff::civil::Date| json!({ "op": "set", "date": day, "title": "eating out" });
    let days = today.series(jiff::Span::new().days(1));
    let edits: Vec<Value> = days.skip(14).take(200).map(set).collect();
    let reply = home
        .call("mealplan_update", json!({ "edits": edits }))
        .await;
    assert_eq!(reply["changes"].as_array().unwrap().len(), 200, "{reply}");
}
