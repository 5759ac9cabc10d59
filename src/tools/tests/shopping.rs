//! What a restock asks, and the list in the shop's terms.

use serde_json::{Value, json};

use super::home::{Home, START, days, edit};

/// One field of each of a result's rows, as text.
pub fn column(rows: &Value, pointer: &str) -> Vec<String> {
    let field = |row: &Value| {
        row.pointer(pointer)
            .and_then(Value::as_str)
            .unwrap_or_default()
            .to_owned()
    };
    rows.as_array().unwrap().iter().map(field).collect()
}

impl Home {
    /// What to take off the shelves.
    pub async fn to_buy(&self) -> Vec<String> {
        column(
            &self.call("groceries_get", json!({})).await["items"],
            "/buy/text",
        )
    }

    pub async fn list(&self, lines: &[&str]) {
        self.run("groceries_add", json!({ "lines": lines })).await;
    }

    pub async fn restock(&self) {
        self.run("restock_for_meals", json!({ "days": 7 })).await;
    }

    pub async fn buy_everything(&self) {
        self.run("shopping_record", json!({ "everything": true }))
            .await;
    }
}

#[tokio::test]
async fn meat_is_said_first_and_the_cupboard_is_asked_about_once() {
    let mut home = Home::empty_at(START).await;
    let lines = ["1 tsp paprika", "1 tsp salt", "2 leeks", "4 pork chops"];
    home.plan_dinner("today", "Chops", &lines).await;
    let preview = home
        .call("restock_for_meals", json!({ "dry_run": true }))
        .await;
    let spoken = preview["spoken"].as_str().unwrap();
    assert!(
        spoken.starts_with("I would add 4 pork chops, 2 leeks"),
        "{spoken}"
    );
    assert!(
        spoken.contains("Do you already have paprika or salt?"),
        "{spoken}"
    );
    home.run("restock_for_meals", json!({ "have": ["salt"] }))
        .await;
    assert_eq!(
        home.to_buy().await,
        ["2 leeks", "4 pork chops", "1 jar of paprika"]
    );
    home.buy_everything().await;

    home.skip(days(60));
    home.plan_dinner("today", "Chops", &lines).await;
    let preview = home
        .call("restock_for_meals", json!({ "dry_run": true }))
        .await;
    assert_eq!(column(&preview["added"], "/name"), ["leeks", "pork chops"]);
    assert_eq!(preview["checkFirst"], json!([]));
}

#[tokio::test]
async fn what_is_put_away_is_what_was_taken_off_the_shelf() {
    let mut home = Home::empty_at(START).await;
    home.plan_dinner(
        "today",
        "Toast",
        &["1 tbsp butter", "3 cloves garlic", "2 eggs"],
    )
    .await;
    home.restock().await;
    home.buy_everything().await;
    assert_eq!(home.item("eggs").await["quantity"], 12.0);
    home.skip(days(1));
    home.plan_dinner("today", "Shortbread", &["2 lb butter", "3 cloves garlic"])
        .await;
    let added = home.would_add().await;
    assert!(
        added.len() == 1 && added[0].ends_with("butter"),
        "{added:?}"
    );
}

#[tokio::test]
async fn a_usual_pack_that_is_a_little_small_will_do_and_nobody_buys_part_of_a_root() {
    let home = Home::empty_at(START).await;
    home.plan_dinner(
        "today",
        "Laksa",
        &["400 g coconut milk", "20 g ginger", "500 g onions"],
    )
    .await;
    home.restock().await;
    assert_eq!(
        home.to_buy().await,
        ["1 ginger", "500 g of onions", "1 can of coconut milk"]
    );
    home.buy_everything().await;
    assert!(home.would_add().await.is_empty());
}

#[tokio::test]
async fn plain_milk_adds_a_carton_to_what_is_counted() {
    let home = Home::empty_at(START).await;
    home.pantry(json!({ "op": "set", "name": "milk", "quantity": 3, "unit": "l" }))
        .await;
    home.list(&["milk"]).await;
    home.buy_everything().await;
    home.plan_dinner("today", "Custard", &["3.5 l milk"]).await;
    assert!(home.would_add().await.is_empty());
}

#[tokio::test]
async fn a_dropped_meal_takes_its_share_and_a_struck_line_stays_off() {
    let mut home = Home::empty_at(START).await;
    home.plan_dinner("today", "Soup", &["2 leeks", "1 fennel bulb"])
        .await;
    home.plan_dinner("tomorrow", "Pie", &["3 leeks", "200 g ham"])
        .await;
    home.restock().await;
    home.edit(
        "mealplan_update",
        json!({ "op": "remove", "date": "tomorrow" }),
    )
    .await;
    let preview = home
        .call("restock_for_meals", json!({ "dry_run": true }))
        .await;
    assert_eq!(preview["unneededLines"], json!(["ham"]));
    home.run("restock_for_meals", json!({ "drop_unneeded": true }))
        .await;
    home.edit(
        "groceries_update",
        json!({ "op": "remove", "name": "fennel" }),
    )
    .await;
    assert_eq!(home.to_buy().await, ["2 leeks"]);
    assert!(home.would_add().await.is_empty());

    home.skip(days(7));
    home.edit(
        "mealplan_update",
        json!({ "op": "set", "date": "today", "recipe": "Soup" }),
    )
    .await;
    assert!(
        home.would_add()
            .await
            .iter()
            .any(|line| line.contains("fennel"))
    );
}

#[tokio::test]
async fn a_store_has_its_own_walk_and_the_lines_that_have_no_store() {
    let home = Home::empty_at(START).await;
    home.list(&["2 leeks", "1 l milk"]).await;
    for (name, store) in [("paper towels", "Warehouse"), ("feta", "Deli")] {
        home.run("groceries_add", json!({ "name": name, "store": store }))
            .await;
    }
    let walk =
        json!({ "op": "order_aisles", "store": "warehouse", "aisles": ["household", "dairy"] });
    home.edit("groceries_update", walk).await;
    let list = home
        .call("groceries_get", json!({ "store": "WAREHOUSE" }))
        .await;
    assert_eq!(
        column(&list["items"], "/name"),
        ["paper towels", "milk", "leeks"]
    );
    home.run(
        "shopping_record",
        json!({ "everything": true, "store": "Warehouse" }),
    )
    .await;
    assert_eq!(
        column(
            &home.call("groceries_get", json!({})).await["items"],
            "/store"
        ),
        ["Deli"]
    );
}

#[tokio::test]
async fn a_tick_that_waited_counts_for_what_the_shopper_saw() {
    let home = Home::empty_at(START).await;
    home.list(&["2 leeks", "3 leeks"]).await;
    home.edit(
        "groceries_update",
        json!({ "op": "check", "name": "leeks", "seen": 2 }),
    )
    .await;
    assert_eq!(home.to_buy().await, ["3 leeks"]);
    assert_eq!(home.item("leeks").await["quantity"], 2.0);
}

#[tokio::test]
async fn usuals_fade_and_leave_out_what_is_listed() {
    let mut home = Home::empty_at(START).await;
    for (name, times, then) in [
        ("cocoa", 4, 400),
        ("bananas", 3, 0),
        ("bread", 2, 0),
        ("tea", 1, 0),
    ] {
        for _ in 0..times {
            home.run("shopping_record", json!({ "items": [{ "name": name }] }))
                .await;
            home.skip(days(1));
        }
        home.skip(days(then));
    }
    home.list(&["bread"]).await;
    let usuals = home.call("groceries_suggest", json!({})).await;
    assert_eq!(
        column(&usuals["items"], "/name"),
        ["bananas", "tea", "cocoa"]
    );
    assert!(home.would_add().await.is_empty());
}

#[tokio::test]
async fn an_ambiguous_name_says_which_it_was_and_that_nothing_was_done() {
    let home = Home::empty_at(START).await;
    home.list(&["2 leeks", "soy sauce", "fish sauce"]).await;
    let ticks = json!({ "edits": [{ "op": "check", "name": "leeks" }, { "op": "check", "name": "sauce" }] });
    let spoken = home.said("groceries_update", ticks).await;
    assert!(
        spoken.starts_with("Nothing was done. Edit 2, for “sauce”"),
        "{spoken}"
    );
    let untick = home
        .call("groceries_update", edit(json!({ "op": "put_away" })))
        .await;
    assert_eq!(untick["changes"], json!([]));
}

#[tokio::test]
async fn a_dropped_meal_leaves_what_a_person_added_to_its_line() {
    let home = Home::empty_at(START).await;
    home.plan_dinner("today", "Crumble", &["4 apples"]).await;
    home.restock().await;
    home.list(&["2 apples", "2 milk"]).await;
    home.edit(
        "mealplan_update",
        json!({ "op": "remove", "date": "today" }),
    )
    .await;
    assert_eq!(home.to_buy().await, ["2 apples", "2 cartons of milk"]);
}

#[tokio::test]
async fn buying_the_list_satisfies_it_and_says_what_to_freeze() {
    let home = Home::empty_at(START).await;
    let lines = [
        "3 garlic cloves",
        "8 cloves garlic",
        "14 manicotti tubes",
        "1 lb shrimp",
        "lime wedges, to serve",
    ];
    home.plan_dinner("Sunday", "Bake", &lines).await;
    home.restock().await;
    let bought = home.to_buy().await;
    assert_eq!(
        bought,
        [
            "1 head of garlic",
            "lime wedges",
            "1 lb of shrimp",
            "1 box of manicotti tubes"
        ]
    );
    assert!(
        home.said("shopping_record", json!({ "everything": true }))
            .await
            .contains("Freeze the shrimp")
    );
    let again = home
        .call("restock_for_meals", json!({ "days": 7, "dry_run": true }))
        .await;
    assert_eq!(again["added"], json!([]));
}
