//! A pantry that nobody keeps: past meals, doubt, the freezer, and corrections.

use serde_json::{Value, json};

use super::{
    home::{Home, START, days, edit},
    shopping::column,
};

impl Home {
    pub async fn pantry(&self, change: Value) {
        self.edit("pantry_update", change).await;
    }

    pub async fn stock_grams(&self, name: &str, grams: u32) {
        self.pantry(json!({ "op": "add", "name": name, "quantity": grams, "unit": "g" }))
            .await;
    }

    pub async fn item(&self, name: &str) -> Value {
        self.call("pantry_query", json!({ "item": name })).await["item"].clone()
    }

    pub async fn said(&self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments).await["spoken"]
            .as_str()
            .unwrap()
            .to_owned()
    }
}

/// 500 g of spaghetti, and a dinner tonight that takes 400.
async fn with_pasta_tonight() -> Home {
    let home = Home::empty_at(START).await;
    home.stock_grams("spaghetti", 500).await;
    home.plan_dinner("today", "Pasta", &["400 g spaghetti"])
        .await;
    home
}

async fn mark(home: &Home, op: &str) {
    home.edit("mealplan_update", json!({ "op": op, "date": "2027-03-09" }))
        .await;
}

#[tokio::test]
async fn a_past_meal_is_eaten_once_whatever_is_said_of_it_later() {
    let mut home = with_pasta_tonight().await;
    assert_eq!(home.item("spaghetti").await["quantity"], 500.0);
    home.skip(days(2));
    assert_eq!(home.item("spaghetti").await["quantity"], 100.0);
    // This stores what was only worked out before.
    home.stock_grams("rice", 1).await;
    let plan = home
        .call("mealplan_get", json!({ "from": "2027-03-09" }))
        .await;
    assert_eq!(plan["plan"][0]["cooked"], false);
    for (op, left) in [
        ("skipped", 500.0),
        ("skipped", 500.0),
        ("cooked", 100.0),
        ("cooked", 100.0),
    ] {
        mark(&home, op).await;
        assert_eq!(home.item("spaghetti").await["quantity"], left, "{op}");
    }
}

#[tokio::test]
async fn a_past_meal_takes_nothing_that_came_or_was_counted_later() {
    let mut home = Home::empty_at(START).await;
    home.stock_grams("rice", 500).await;
    home.plan_dinner("today", "Both", &["400 g spaghetti", "200 g rice"])
        .await;
    home.skip(days(2));
    home.stock_grams("spaghetti", 500).await;
    home.pantry(json!({ "op": "set", "name": "rice", "quantity": 450 }))
        .await;
    for op in ["cooked", "skipped"] {
        mark(&home, op).await;
        assert_eq!(home.item("spaghetti").await["quantity"], 500.0, "{op}");
        assert_eq!(home.item("rice").await["quantity"], 450.0, "{op}");
    }
}

#[tokio::test]
async fn a_meal_was_eaten_however_long_nobody_looked() {
    let mut home = with_pasta_tonight().await;
    home.skip(days(100));
    assert_eq!(home.item("spaghetti").await["quantity"], 100.0);
}

#[tokio::test]
async fn a_meal_that_is_moved_on_after_its_day_needs_nothing_more() {
    let mut home = with_pasta_tonight().await;
    home.skip(days(1));
    home.stock_grams("rice", 1).await;
    home.edit(
        "mealplan_update",
        json!({ "op": "move", "date": "2027-03-09", "to_date": "today" }),
    )
    .await;
    assert!(home.would_add().await.is_empty());
    home.skip(days(1));
    assert_eq!(home.item("spaghetti").await["quantity"], 100.0);
}

#[tokio::test]
async fn shopping_that_is_recorded_late_fed_the_meals_since() {
    let mut home = Home::empty_at(START).await;
    home.plan_dinner("today", "Pasta", &["400 g spaghetti"])
        .await;
    home.skip(days(2));
    let items = json!([{ "name": "spaghetti", "quantity": 500, "unit": "g" }]);
    home.run(
        "shopping_record",
        json!({ "items": items, "date": "2027-03-09" }),
    )
    .await;
    assert_eq!(home.item("spaghetti").await["quantity"], 100.0);
}

#[tokio::test]
async fn every_read_agrees_that_old_meat_is_doubtful() {
    let mut home = Home::empty_at(START).await;
    home.stock_grams("chicken thighs", 600).await;
    home.pantry(
        json!({ "op": "add", "name": "salmon", "quantity": 1, "location": "Chest freezer" }),
    )
    .await;
    home.skip(days(8));
    home.plan_dinner("today", "Roast", &["500 g chicken thighs", "1 salmon"])
        .await;
    assert_eq!(home.would_add().await, ["500 g chicken thighs"]);
    let doubtful = home
        .call("pantry_query", json!({ "show": "doubtful" }))
        .await;
    assert_eq!(
        doubtful["spoken"],
        "These may be gone or too old by now: chicken thighs."
    );
    let found = home
        .call("recipe_search", json!({ "query": "roast" }))
        .await;
    assert_eq!(found["recipes"][0]["missing"], json!(["chicken thighs"]));
    assert!(
        !home
            .said("brief_get", json!({ "detail": "deep" }))
            .await
            .contains("Use chicken")
    );

    home.run("restock_for_meals", json!({ "have": ["chicken thighs"] }))
        .await;
    assert_eq!(home.item("chicken thighs").await["doubtful"], false);
    assert!(home.would_add().await.is_empty());
}

#[tokio::test]
async fn an_estimate_only_advises_and_a_given_date_is_a_limit() {
    let home = Home::empty_at(START).await;
    home.stock_grams("ground beef", 500).await;
    home.pantry(json!({ "op": "add", "name": "cream", "quantity": 1, "unit": "cup", "expires": "2027-03-12" })).await;
    home.plan_dinner(
        "2027-03-15",
        "Stroganoff",
        &["500 g ground beef", "1 cup cream"],
    )
    .await;
    let preview = home
        .call("restock_for_meals", json!({ "days": 7, "dry_run": true }))
        .await;
    assert_eq!(preview["added"].as_array().unwrap().len(), 1);
    assert_eq!(preview["added"][0]["name"], "cream");
    assert!(
        preview["spoken"]
            .as_str()
            .unwrap()
            .contains("freeze the ground beef"),
        "{preview}"
    );
}

#[tokio::test]
async fn a_correction_keeps_the_date_and_each_lot_has_its_own() {
    let home = Home::empty_at(START).await;
    let cream = json!({ "op": "add", "name": "cream", "quantity": 1, "unit": "cup", "expires": "2027-03-08" });
    home.pantry(cream).await;
    home.pantry(json!({ "op": "set", "name": "cream", "quantity": 200, "unit": "ml" }))
        .await;
    assert_eq!(home.item("cream").await["expires"], "2027-03-08");
    home.pantry(json!({ "op": "add", "name": "cream", "quantity": 300 }))
        .await;
    home.pantry(json!({ "op": "set", "name": "cream", "lot": 2, "expires": "2027-03-20" }))
        .await;
    let lots = home.item("cream").await["lots"].clone();
    assert_eq!(
        [&lots[0]["expires"], &lots[1]["expires"]],
        ["2027-03-08", "2027-03-20"]
    );
}

#[tokio::test]
async fn loose_words_about_the_pantry_mean_what_a_person_means() {
    let home = Home::empty_at(START).await;
    home.stock_grams("spaghetti", 100).await;
    home.pantry(json!({ "op": "add", "name": "spaghetti", "quantity": 2 }))
        .await;
    assert!(home.item("spaghetti").await["quantity"].as_f64().unwrap() > 900.0);

    home.pantry(json!({ "op": "set", "name": "rice", "low_at": 1, "unit": "cup" }))
        .await;
    assert_eq!(home.item("rice").await["level"], Value::Null);

    home.stock_plenty(&["cilantro", "Horizon 2% milk", "oat milk"])
        .await;
    for name in ["cilantro", "milk"] {
        home.pantry(json!({ "op": "out", "name": name })).await;
    }
    assert_eq!(
        home.said("pantry_query", json!({})).await,
        "You're low on Horizon 2% milk and rice."
    );
    assert!(
        !home
            .said("pantry_query", json!({ "show": "all" }))
            .await
            .contains("cilantro")
    );

    let again = home
        .call(
            "pantry_update",
            edit(json!({ "op": "add", "name": "Horizon 2% milk" })),
        )
        .await;
    assert_eq!(again["changes"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn what_was_bought_and_never_counted_is_trusted_for_as_long_as_it_deserves() {
    let mut home = Home::empty_at(START).await;
    let lines = [
        "2 eggs",
        "2 tbsp sour cream",
        "300 g penne",
        "1 clove garlic",
        "1 tbsp butter",
    ];
    home.plan_dinner("today", "Mix", &lines).await;
    home.restock().await;
    home.buy_everything().await;
    let doubtful = async |home: &Home| {
        column(
            &home
                .call("pantry_query", json!({ "show": "doubtful" }))
                .await["items"],
            "/name",
        )
    };
    home.skip(days(6));
    assert!(doubtful(&home).await.is_empty());
    home.skip(days(1));
    assert_eq!(doubtful(&home).await, ["eggs", "sour cream"]);

    home.pantry(json!({ "op": "set", "name": "eggs", "quantity": 6 }))
        .await;
    home.list(&["butter"]).await;
    home.buy_everything().await;
    home.skip(days(8));
    assert_eq!(doubtful(&home).await, ["butter", "penne", "sour cream"]);
}

#[tokio::test]
async fn after_three_unmarked_meals_a_restock_asks_whether_a_can_is_left() {
    let mut home = Home::empty_at(START).await;
    for week in 0..5 {
        home.plan_dinner("today", "Dal", &["1 can coconut milk"])
            .await;
        let preview = home
            .call("restock_for_meals", json!({ "dry_run": true }))
            .await;
        assert_eq!(
            column(&preview["checkFirst"], "/why").len(),
            usize::from(week == 3),
            "{week}"
        );
        home.restock().await;
        home.buy_everything().await;
        home.skip(days(7));
    }
}

#[tokio::test]
async fn chicken_that_was_ticked_and_never_put_away_is_not_there_next_week() {
    let mut home = Home::empty_at(START).await;
    home.plan_dinner("today", "Roast", &["1 lb chicken thighs", "1 tsp paprika"])
        .await;
    home.restock().await;
    for name in ["chicken thighs", "paprika"] {
        home.edit("groceries_update", json!({ "op": "check", "name": name }))
            .await;
    }
    home.skip(days(1));
    home.edit(
        "mealplan_update",
        json!({ "op": "set", "date": "today", "recipe": "Roast" }),
    )
    .await;
    assert_eq!(home.would_add().await, ["1 lb chicken thighs"]);
}

#[tokio::test]
async fn a_meal_eats_what_is_fresh_and_the_freezer_is_not_assumed() {
    let mut home = Home::empty_at(START).await;
    home.stock_grams("chicken breasts", 500).await;
    home.pantry(json!({ "op": "add", "name": "pork chops", "quantity": 2, "location": "freezer" }))
        .await;
    home.skip(days(11));
    home.stock_grams("boneless skinless chicken breast", 500)
        .await;
    home.pantry(json!({ "op": "add", "name": "pork chops", "quantity": 2 }))
        .await;
    home.plan_dinner("today", "Grill", &["500 g chicken breasts"])
        .await;
    home.skip(days(1));
    home.plan_dinner("today", "Again", &["500 g chicken breasts"])
        .await;
    assert_eq!(home.would_add().await, ["500 g chicken breasts"]);
    assert_eq!(
        column(&home.item("pork chops").await["lots"], "/location"),
        ["", "freezer"]
    );
}

#[tokio::test]
async fn a_count_that_agrees_with_the_record_is_still_a_count() {
    let mut home = with_pasta_tonight().await;
    home.skip(days(2));
    home.pantry(json!({ "op": "set", "name": "spaghetti", "quantity": 100 }))
        .await;
    mark(&home, "skipped").await;
    assert_eq!(home.item("spaghetti").await["quantity"], 100.0);
}

#[tokio::test]
async fn an_undo_takes_back_its_own_change_and_leaves_past_meals_eaten() {
    let mut home = with_pasta_tonight().await;
    home.skip(days(1));
    let rice = home
        .edit(
            "pantry_update",
            json!({ "op": "add", "name": "rice", "quantity": 1 }),
        )
        .await;
    home.stock_grams("spaghetti", 500).await;
    home.undo(&rice).await.unwrap().into_result().unwrap();
    assert_eq!(home.item("rice").await, Value::Null);
    assert_eq!(home.item("spaghetti").await["quantity"], 600.0);
}
