//! `shopping_record`.

use serde_json::{Value, json};

use super::home::{Home, START, days};

const RECEIPT: &str =
    "CORNER MARKET\nBNLS CHKN BRST 2LB 8.00 F\nQQX ZZT 3.00\nTAX 0.50\nTOTAL 11.50\nVISA 11.50";

async fn paste(home: &Home, receipt: &str) -> Value {
    home.call("shopping_record", json!({ "receipt": receipt }))
        .await
}

async fn spent(home: &Home) -> Value {
    home.call("budget_get", json!({})).await["total"].clone()
}

#[tokio::test]
async fn everything_with_an_exception_and_a_substitute_is_one_action() {
    let mut home = Home::empty_at(START).await;
    home.plan_dinner(
        "today",
        "Curry",
        &["500 g chicken thighs", "2 leeks", "2 limes"],
    )
    .await;
    home.restock().await;
    let items = json!([{ "name": "chicken breasts", "instead_of": "chicken thighs" }]);
    let trip = json!({ "everything": true, "except": ["limes"], "items": items, "total": 12.5 });
    let done = home.run("shopping_record", trip.clone()).await;
    assert_eq!(home.to_buy().await, ["2 limes"]);
    assert_eq!(spent(&home).await, 12.5);
    assert!(home.would_add().await.is_empty());

    home.undo(&done).await.unwrap();
    assert_eq!(home.to_buy().await.len(), 3);
    assert_eq!(spent(&home).await, 0.0);

    home.run("shopping_record", trip).await;
    assert_eq!(home.item("chicken breasts").await["quantity"], 500.0);
    home.skip(days(1));
    assert_eq!(home.item("chicken breasts").await["quantity"], 0.0);
}

#[tokio::test]
async fn a_receipt_is_one_trip_however_it_is_pasted() {
    let home = Home::empty_at(START).await;
    assert_eq!(paste(&home, RECEIPT).await["unread"], json!(["QQX ZZT"]));
    let untidy = format!(
        "\u{feff}{}\r\n\r\n",
        RECEIPT.replace('\n', "  \r\n").replace(' ', "\u{a0}")
    );
    assert_eq!(paste(&home, &untidy).await["changes"], json!([]));
    assert_eq!(home.item("chicken breast").await["quantity"], 2.0);
    assert_eq!(spent(&home).await, 11.5);

    let other = Home::empty_at(START).await;
    assert_eq!(paste(&other, &untidy).await["unread"], json!(["QQX ZZT"]));
    assert_eq!(
        other.item("chicken breast").await,
        home.item("chicken breast").await
    );
}

#[tokio::test]
async fn an_unread_line_is_explained_once() {
    let mut home = Home::empty_at(START).await;
    paste(&home, RECEIPT).await;
    home.run(
        "shopping_record",
        json!({ "items": [{ "name": "tahini", "instead_of": "qqx zzt" }] }),
    )
    .await;
    home.skip(days(7));
    home.list(&["tahini"]).await;
    assert_eq!(
        paste(&home, "QQX ZZT 3.10\nTOTAL 3.10").await["unread"],
        json!([])
    );
    assert!(home.to_buy().await.is_empty());
}

#[tokio::test]
async fn a_wrong_sum_is_told_and_other_text_changes_nothing() {
    let home = Home::empty_at(START).await;
    for text in [
        "",
        "Dear Sam,\nSee you at 5.30\nLove, Mum",
        "milk\nbread",
        "Rent 900.00\nGas 40.00",
        "Electricity 84.20\nTotal due 84.20",
        "Milk $3.00\nTotal $3.00\nProceed to checkout",
    ] {
        assert_eq!(
            paste(&home, text).await["error"]["code"],
            "invalid",
            "{text}"
        );
    }
    assert_eq!(spent(&home).await, 0.0);
    let short = paste(&home, "MILK 3.00\nTOTAL 5.25").await;
    assert!(
        short["spoken"]
            .as_str()
            .unwrap()
            .contains("$2.25 less than its total"),
        "{short}"
    );
}

#[tokio::test]
async fn years_of_trips_never_fill_a_food_with_lots() {
    let mut home = Home::empty_at(START).await;
    for week in 0..120 {
        let bought =
            |name: &str| json!({ "name": name, "quantity": 1, "unit": "lb", "price": 2 + week });
        home.run(
            "shopping_record",
            json!({ "items": [bought("rice"), bought("ham")] }),
        )
        .await;
        home.skip(days(7));
    }
    assert_eq!(home.item("rice").await["quantity"], 120.0);
}

#[tokio::test]
async fn a_receipt_after_putting_away_or_after_a_count_stocks_nothing_twice() {
    let mut home = Home::empty_at(START).await;
    home.list(&["2 lb chicken breast"]).await;
    home.buy_everything().await;
    paste(&home, RECEIPT).await;
    assert_eq!(
        paste(&home, &format!("Fwd: receipt\n{RECEIPT}")).await["changes"],
        json!([])
    );
    assert_eq!(home.item("chicken breast").await["quantity"], 2.0);

    home.skip(days(2));
    home.pantry(json!({ "op": "set", "name": "rice", "quantity": 1, "unit": "kg" }))
        .await;
    let late =
        json!({ "items": [{ "name": "rice", "quantity": 1, "unit": "kg" }], "date": "2027-03-10" });
    home.run("shopping_record", late).await;
    assert_eq!(home.item("rice").await["quantity"], 1.0);
}

#[tokio::test]
async fn everything_leaves_what_an_item_says_was_short_and_two_stores_are_two_trips() {
    let home = Home::empty_at(START).await;
    home.plan_dinner("today", "Chili", &["2 lb ground beef", "2 leeks"])
        .await;
    home.restock().await;
    let items = json!([{ "name": "ground beef", "quantity": 1, "unit": "lb" }]);
    home.run(
        "shopping_record",
        json!({ "everything": true, "items": items }),
    )
    .await;
    assert_eq!(home.to_buy().await, ["1 lb of ground beef"]);
    for store in ["Market", "Butcher"] {
        home.run(
            "shopping_record",
            json!({ "everything": true, "store": store, "total": 20 }),
        )
        .await;
    }
    assert_eq!(spent(&home).await, 40.0);
}
